//! What a format is read from: a file, or the bytes of one in memory.

use core::fmt::{self, Debug, Formatter};
use std::io::{Cursor, Read, Seek};
use std::path::Path;

use super::{IoResult, in_file};
use crate::Error;

/// Burn's reader of these files refuses complex tensors, and ignores the flag of a lazy conjugate.
const TORCH_SAVE: &str = "it is a pickle from `torch.save`, whose complex tensors Burn cannot read; convert it \
    in Python with `state = torch.load(path, map_location=\"cpu\", weights_only=True)` and then \
    `safetensors.torch.save_file({k: v.resolve_conj().contiguous().clone() for k, v in state.items()}, new_path)`, \
    after `torch.view_as_real` of any complex128 tensor";

pub(super) trait Reader: Read + Seek + Send + Sync {}
impl<T: Read + Seek + Send + Sync> Reader for T {}

impl Debug for dyn Reader {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

pub(super) struct Source<'a, R> {
    /// What errors call it.
    pub(super) path: &'a Path,
    pub(super) reader: R,
    pub(super) len: u64,
}

impl<B: AsRef<[u8]>> Source<'static, Cursor<B>> {
    pub(super) fn from_bytes(bytes: B) -> Result<Self, Error> {
        let (path, len) = (Path::new("<bytes>"), bytes.as_ref().len() as u64);
        let mut reader = Cursor::new(bytes);
        in_file(path, || refuse_torch_save(&mut reader))?;
        Ok(Self { path, reader, len })
    }
}

/// A file of `torch.save` is refused by name, since it would pass for a zip file of no arrays.
pub(super) fn refuse_torch_save(reader: &mut (impl Read + Seek)) -> IoResult<()> {
    let mut start = Vec::new();
    reader.take(512).read_to_end(&mut start)?;
    reader.rewind()?;
    if is_from_torch_save(&start) { Err(TORCH_SAVE.into()) } else { Ok(()) }
}

/// That writes a zip file whose first entry is `data.pkl` or, before PyTorch 1.6, a magic number.
fn is_from_torch_save(start: &[u8]) -> bool {
    const PICKLE: &[u8] = b"/data.pkl";
    let name =
        || start.get(30..30 + usize::from(u16::from_le_bytes([*start.get(26)?, *start.get(27)?])));
    (start.starts_with(b"PK\x03\x04") && name().is_some_and(|name| name.ends_with(PICKLE)))
        || start.starts_with(b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19")
}
