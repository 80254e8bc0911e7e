//! Finding a recording in a SigMF archive. That is a tar file, whose members are read where they lie.

use std::fs::File;
use std::ops::Range;

use super::EXTENSIONS;
use crate::io::{IoResult, listed};

/// Where its metadata and its samples are, in an archive of `len` bytes.
pub(super) fn members(file: &File, len: u64) -> IoResult<[Range<u64>; 2]> {
    let damaged = |cause| format!("it is truncated, or no SigMF archive: {cause}");
    let (mut archive, mut found) = (tar::Archive::new(file), Vec::new());
    for entry in archive.entries_with_seek().map_err(damaged)? {
        let entry = entry.map_err(damaged)?;
        let name = entry.path()?.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let bytes =
            entry.raw_file_position()..entry.raw_file_position().saturating_add(entry.size());
        // macOS adds such a member for the attributes of each file.
        if entry.header().entry_type().is_file() && !name.starts_with("._") {
            if bytes.end > len {
                return Err(format!(
                    "it is truncated: `{name}` ends at byte {}, and there are {len}",
                    bytes.end
                )
                .into());
            }
            found.push((name, bytes));
        }
    }
    let [metadata, samples] = EXTENSIONS.map(|extension| {
        found.iter().filter(|(name, _)| name.ends_with(extension)).collect::<Vec<_>>()
    });
    match (&metadata[..], &samples[..]) {
        ([(_, metadata)], [(_, samples)]) => Ok([metadata.clone(), samples.clone()]),
        _ => {
            let names: Vec<_> = found.iter().map(|(name, _)| name).collect();
            Err(format!(
                "it must hold one recording, but has {}; unpack it with `tar`",
                listed(&names)
            )
            .into())
        }
    }
}
