//! Reading a file in pieces.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

/// Reads ranges of a file one after another.
pub(super) struct Pieces<'a> {
    file: &'a File,
    /// What is left, from the last to the first.
    ranges: Vec<Range<u64>>,
}

impl<'a> Pieces<'a> {
    pub(super) fn new(
        file: &'a File,
        ranges: impl IntoIterator<Item = Range<u64>, IntoIter: DoubleEndedIterator>,
    ) -> Self {
        Self { file, ranges: ranges.into_iter().rev().filter(|range| !range.is_empty()).collect() }
    }
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(range) = self.ranges.last_mut() else { return Ok(0) };
        self.file.seek(SeekFrom::Start(range.start))?;
        let len = self.file.take(range.end - range.start).read(buffer)?;
        range.start += len as u64;
        self.ranges.pop_if(|range| range.is_empty());
        Ok(len)
    }
}
