//! Reading a range of a recording's samples.

use std::fs::File;
use std::io::Read;
use std::ops::{Bound, Range, RangeBounds};
use std::path::{Path, PathBuf};

use burn_core::tensor::TensorCreationOptions;
use sha2::{Digest, Sha512};

use super::metadata::Metadata;
use super::pieces::Pieces;
use super::{ARCHIVE, EXTENSIONS, archive, datatype, hexadecimal};
use crate::io::array::Array;
use crate::io::file::{open, pair, text};
use crate::io::{IoResult, in_file, values};
use crate::{ComplexData, ComplexTensor, Error};

/// A recording, whose samples are read when they are asked for, as `[channels, samples]`.
///
/// Integers are scaled to the range from -1 up to 1, as by SigMF's Python module. Their parts become `f32`, or
/// from 32 bits `f64`. Real samples get imaginary parts of zero.
#[derive(Debug)]
pub struct IqFile {
    /// That of the samples.
    path: PathBuf,
    file: File,
    /// The bytes of the samples in the file, with any headers among them.
    dataset: Range<u64>,
    frame: Array,
    len: u64,
    metadata: Metadata,
    json: Option<String>,
}

impl IqFile {
    /// Opens samples that have no metadata, with those of the `channels` interleaved.
    ///
    /// `datatype` is SigMF's: `c` or `r`, then a type of number, then `_be` if it is not little-endian. GNU Radio
    /// writes `cf32`, a USRP `ci16`, a HackRF `ci8` and an RTL-SDR `cu8`.
    pub fn open_raw(
        path: impl AsRef<Path>,
        datatype: &str,
        channels: usize,
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        in_file(path, || {
            let (file, len) = open(path)?;
            Self::new(
                path,
                file,
                0..len,
                (Metadata::default(), datatype::frame(datatype, channels)?),
                None,
            )
        })
    }

    /// Opens a SigMF recording. `path` is either of its files, their name without an extension, or a `.sigmf`
    /// archive.
    pub fn open_sigmf(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if path.extension().is_some_and(|extension| extension == ARCHIVE) {
            return in_file(path, || {
                let (file, len) = open(path)?;
                let [metadata, dataset] = archive::members(&file, len)?;
                let json =
                    text(Pieces::new(&file, [metadata.clone()]), metadata.end - metadata.start)?;
                Self::new(path, file, dataset, described(&json)?, Some(json))
            });
        }
        let [meta, mut data] = pair(path, EXTENSIONS);
        let (description, json) = in_file(&meta, || {
            let json = open(&meta).and_then(|(file, len)| text(file, len))?;
            let (metadata, frame) = described(&json)?;
            match metadata.global.dataset.as_deref() {
                Some(name) if Path::new(name).file_name() == Some(name.as_ref()) => {
                    data.set_file_name(name)
                }
                Some(name) => {
                    return Err(format!(
                        "its dataset `{name}` is not the name of a file beside it"
                    )
                    .into());
                }
                None => {}
            }
            Ok(((metadata, frame), json))
        })?;
        in_file(&data, || {
            let (file, len) = open(&data)?;
            Self::new(&data, file, 0..len, description, Some(json))
        })
    }

    /// The samples of each channel.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether it has no samples.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// How many channels it has.
    pub fn channels(&self) -> usize {
        self.frame.shape[0]
    }

    /// The samples of a second, if the metadata has them.
    pub fn sample_rate(&self) -> Option<f64> {
        self.metadata.global.sample_rate
    }

    /// The centre frequency of the first capture in Hz, if the metadata has it.
    pub fn frequency(&self) -> Option<f64> {
        self.metadata.captures.first()?.frequency
    }

    /// All the metadata of a SigMF recording, as JSON.
    pub fn metadata(&self) -> Option<&str> {
        self.json.as_deref()
    }

    /// Reads a range of the samples, which are counted from the file's first. Reading all of them also checks the
    /// metadata's SHA-512, if it has one.
    pub fn read(&mut self, samples: impl RangeBounds<u64>) -> Result<ComplexData, Error> {
        self.with_range(samples, |array, reader| values::read(array, reader))
    }

    /// [`Self::read`] into a tensor. With `&device` it has that precision, and with `(&device, dtype)` this one.
    pub fn load(
        &mut self,
        samples: impl RangeBounds<u64>,
        options: impl Into<TensorCreationOptions>,
    ) -> Result<ComplexTensor<2>, Error> {
        self.with_range(samples, |array, reader| values::load(array, reader, options.into()))
    }

    fn new(
        path: &Path,
        file: File,
        dataset: Range<u64>,
        (metadata, frame): (Metadata, Array),
        json: Option<String>,
    ) -> IoResult<Self> {
        let others = metadata
            .headers()
            .iter()
            .map(|&(_, bytes)| bytes)
            .fold(metadata.global.trailing_bytes, u64::saturating_add);
        let (held, size) = (dataset.end - dataset.start, frame.bytes());
        let Some(bytes) = held.checked_sub(others) else {
            return Err(format!(
                "it is truncated: its headers take {others} bytes, and there are {held}"
            )
            .into());
        };
        if !bytes.is_multiple_of(size) {
            return Err(format!("it is truncated, or has another datatype: {bytes} bytes are no whole number of samples of {size} bytes").into());
        }
        let (len, reach) = (bytes / size, metadata.reach());
        if reach > len {
            return Err(format!(
                "it is truncated: the metadata speaks of {reach} samples, and there are {len}"
            )
            .into());
        }
        Ok(Self { path: path.to_owned(), file, dataset, frame, len, metadata, json })
    }

    fn with_range<T>(
        &self,
        samples: impl RangeBounds<u64>,
        read: impl FnOnce(&Array, &mut dyn Read) -> IoResult<T>,
    ) -> Result<T, Error> {
        let start = match samples.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match samples.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        in_file(&self.path, || {
            if start > end || end > self.len {
                return Err(
                    format!("it has {} samples, and so no range {start}..{end}", self.len).into()
                );
            }
            let shape = Array::new(
                &[self.channels(), (end - start).try_into()?],
                self.frame.kind,
                self.frame.dtype,
            )?
            .shape;
            let result = read(
                &Array { shape, ..self.frame.clone() },
                &mut Pieces::new(&self.file, self.bytes_of(start..end)),
            )?;
            if end - start == self.len {
                self.check_digest()?;
            }
            Ok(result)
        })
    }

    /// Where these samples lie, between the headers of their captures.
    fn bytes_of(&self, samples: Range<u64>) -> Vec<Range<u64>> {
        let (mut pieces, mut from, mut origin) = (Vec::new(), samples.start, self.dataset.start);
        for (next, header) in self.metadata.headers().into_iter().chain([(self.len, 0)]) {
            let to = next.clamp(from, samples.end);
            pieces.push(origin + from * self.frame.bytes()..origin + to * self.frame.bytes());
            (from, origin) = (to, origin + header);
        }
        pieces
    }

    fn check_digest(&self) -> IoResult<()> {
        let Some(expected) = &self.metadata.global.sha512 else { return Ok(()) };
        let (mut all, mut hasher, mut buffer) =
            (Pieces::new(&self.file, [self.dataset.clone()]), Sha512::new(), vec![0; 1 << 16]);
        while let len @ 1.. = all.read(&mut buffer)? {
            hasher.update(&buffer[..len]);
        }
        match hexadecimal(&hasher.finalize()).eq_ignore_ascii_case(expected) {
            true => Ok(()),
            false => {
                Err("it is truncated or damaged: its SHA-512 is not the one in the metadata".into())
            }
        }
    }
}

fn described(json: &str) -> IoResult<(Metadata, Array)> {
    let metadata: Metadata = serde_json::from_str(json)
        .map_err(|cause| format!("it is truncated, or no SigMF metadata: {cause}"))?;
    if metadata.global.is_metadata_only {
        return Err("it has only metadata, and no samples".into());
    }
    let frame = datatype::frame(&metadata.global.datatype, metadata.global.channels.unwrap_or(1))?;
    Ok((metadata, frame))
}
