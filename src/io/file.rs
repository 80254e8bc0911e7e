//! Opening and replacing files.

use std::fs::{self, File};
use std::io::{BufWriter, Read, Seek};
use std::path::{Path, PathBuf};

use burn_store::burn_pack::AtomicFile;

use super::{IoResult, in_file};
use crate::Error;

/// As many symbolic links are followed as Linux does.
const MAX_LINKS: usize = 40;

/// Opens a regular file, and gives its length. A file of `torch.save` is refused by name, since it
/// would pass for a zip file of no arrays.
pub(super) fn open(path: &Path) -> IoResult<(File, u64)> {
    check_regular(path)?;
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    (&mut file).take(512).read_to_end(&mut start)?;
    file.rewind()?;
    if is_from_torch_save(&start) {
        return Err(
            "it is a pickle from `torch.save`; load it in Python, and save its tensors with \
                    `safetensors.torch.save_file`"
                .into(),
        );
    }
    let len = file.metadata()?.len();
    Ok((file, len))
}

/// That writes a zip file whose first entry is `data.pkl` or, before PyTorch 1.6, a magic number.
fn is_from_torch_save(start: &[u8]) -> bool {
    const PICKLE: &[u8] = b"/data.pkl";
    let name =
        || start.get(30..30 + usize::from(u16::from_le_bytes([*start.get(26)?, *start.get(27)?])));
    (start.starts_with(b"PK\x03\x04") && name().is_some_and(|name| name.ends_with(PICKLE)))
        || start.starts_with(b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19")
}

/// Opening a pipe would wait for its other end, so this comes first.
fn check_regular(path: &Path) -> IoResult<()> {
    match fs::metadata(path)?.file_type() {
        kind if kind.is_file() => Ok(()),
        kind if kind.is_dir() => Err("it is a folder, not a file".into()),
        _ => Err("it is a pipe or a device, not a regular file".into()),
    }
}

/// Writes beside the file that `path` leads to, and moves the whole file there.
pub(super) fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> IoResult<()>,
) -> Result<(), Error> {
    in_file(path, || {
        if path.exists() {
            check_regular(path)?;
        }
        let (scratch, file) = AtomicFile::create(&followed(path)?)?;
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        drop(writer.into_inner()?);
        Ok(scratch.commit()?)
    })
}

/// The end of a chain of symbolic links. Unlike for `canonicalize`, it need not exist yet.
fn followed(path: &Path) -> IoResult<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err("its symbolic links form a loop".into())
}
