//! Opening and replacing files.

use std::fs::{self, File};
use std::io::{BufWriter, Read};
use std::path::{Path, PathBuf};

use burn_store::burn_pack::AtomicFile;

use super::source::{Source, refuse_torch_save};
use super::{IoResult, in_file};
use crate::Error;

/// As many symbolic links are followed as Linux does.
const MAX_LINKS: usize = 40;

/// A header of text, or a recording's metadata, has at most this many bytes.
const MAX_TEXT: u64 = 100_000_000;

/// Opens a regular file, and gives its length.
pub(super) fn open(path: &Path) -> IoResult<(File, u64)> {
    check_regular(path)?;
    let mut file = File::open(path)?;
    refuse_torch_save(&mut file)?;
    let len = file.metadata()?.len();
    Ok((file, len))
}

impl<'a> Source<'a, File> {
    pub(super) fn open(path: &'a Path) -> Result<Self, Error> {
        let (reader, len) = in_file(path, || open(path))?;
        Ok(Self { path, reader, len })
    }
}

/// Opening a pipe would wait for its other end, so this comes first.
fn check_regular(path: &Path) -> IoResult<()> {
    match fs::metadata(path)?.file_type() {
        kind if kind.is_file() => Ok(()),
        kind if kind.is_dir() => Err("it is a folder, not a file".into()),
        _ => Err("it is a pipe or a device, not a regular file".into()),
    }
}

/// Decodes all that is left, which may start with a byte order mark.
pub(super) fn text(mut reader: impl Read, len: u64) -> IoResult<String> {
    if len > MAX_TEXT {
        return Err(format!("its {len} bytes are past the limit of {MAX_TEXT} for text").into());
    }
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The two files of a format, from either of them or from the name that they share.
pub(super) fn pair(path: &Path, extensions: [&str; 2]) -> [PathBuf; 2] {
    let has_one = path.extension().is_some_and(|own| extensions.iter().any(|&one| own == one));
    extensions.map(|extension| {
        if has_one { path.with_extension(extension) } else { path.with_added_extension(extension) }
    })
}

/// A whole file that lies beside the one that it is to replace. Dropping it removes it.
#[must_use]
pub(super) struct Staged<'a>(&'a Path, AtomicFile);

impl<'a> Staged<'a> {
    /// Writes beside the file that `path` leads to.
    pub(super) fn new(
        path: &'a Path,
        write: impl FnOnce(&mut BufWriter<File>) -> IoResult<()>,
    ) -> Result<Self, Error> {
        in_file(path, || {
            if path.exists() {
                check_regular(path)?;
            }
            let (scratch, file) = AtomicFile::create(&followed(path)?)?;
            let mut writer = BufWriter::new(file);
            write(&mut writer)?;
            drop(writer.into_inner()?);
            Ok(Self(path, scratch))
        })
    }

    pub(super) fn commit(self) -> Result<(), Error> {
        in_file(self.0, || Ok(self.1.commit()?))
    }
}

pub(super) fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> IoResult<()>,
) -> Result<(), Error> {
    Staged::new(path, write)?.commit()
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
