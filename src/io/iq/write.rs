//! Writing recordings, as `cf32_le`.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha512};

use super::{ARCHIVE, EXTENSIONS, hexadecimal};
use crate::io::file::{Staged, pair, replace};
use crate::io::write::columns::write_columns;
use crate::io::{IoResult, in_file};
use crate::{ComplexData, Error};

/// The metadata of [`write_sigmf`].
#[derive(Clone, Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct SigmfOptions {
    sample_rate: Option<f64>,
    frequency: Option<f64>,
    datetime: Option<String>,
    description: Option<String>,
}

impl SigmfOptions {
    /// Only what the samples themselves say.
    pub fn new() -> Self {
        Self::default()
    }

    /// The samples of a second.
    pub fn sample_rate(self, sample_rate: f64) -> Self {
        Self { sample_rate: Some(sample_rate), ..self }
    }

    /// The centre frequency, in Hz.
    pub fn frequency(self, frequency: f64) -> Self {
        Self { frequency: Some(frequency), ..self }
    }

    /// The time of the first sample, such as `2026-03-01T12:00:00Z`.
    pub fn datetime(self, datetime: impl Into<String>) -> Self {
        Self { datetime: Some(datetime.into()), ..self }
    }

    /// What was recorded.
    pub fn description(self, description: impl Into<String>) -> Self {
        Self { description: Some(description.into()), ..self }
    }

    fn check(&self) -> IoResult<()> {
        match (self.sample_rate, self.frequency) {
            (Some(rate), _) if !(rate.is_finite() && rate > 0.0) => {
                Err(format!("the sample rate {rate} must be finite and above zero").into())
            }
            (_, Some(frequency)) if !frequency.is_finite() => {
                Err(format!("the frequency {frequency} must be finite").into())
            }
            _ => Ok(()),
        }
    }
}

/// Writes `[samples]` or `[channels, samples]` as raw `cf32_le`, which rounds the parts to `f32`.
pub fn write_iq(path: impl AsRef<Path>, data: &ComplexData) -> Result<(), Error> {
    replace(path.as_ref(), |writer| channels(data).and_then(|_| write_columns(writer, data)))
}

/// [`write_iq`] to a `.sigmf-data` file, with its `.sigmf-meta`. `path` is either, or their name without an
/// extension.
pub fn write_sigmf(
    path: impl AsRef<Path>,
    data: &ComplexData,
    options: SigmfOptions,
) -> Result<(), Error> {
    let path = path.as_ref();
    let channels =
        in_file(path, || match path.extension().is_some_and(|extension| extension == ARCHIVE) {
            true => Err("that is the name of an archive; leave out the extension".into()),
            false => options.check().and(channels(data)),
        })?;
    let ([meta, dataset], mut hasher) = (pair(path, EXTENSIONS), Sha512::new());
    let samples = Staged::new(&dataset, |writer| {
        let mut writer = BufWriter::new(Hashed(writer, &mut hasher));
        write_columns(&mut writer, data)?;
        Ok(writer.flush()?)
    })?;
    let global = core_fields([
        ("datatype", json!("cf32_le")),
        ("version", json!("1.2.0")),
        ("num_channels", json!(channels)),
        ("sha512", json!(hexadecimal(&hasher.finalize()))),
        ("sample_rate", json!(options.sample_rate)),
        ("description", json!(options.description)),
    ]);
    let capture = core_fields([
        ("sample_start", json!(0)),
        ("frequency", json!(options.frequency)),
        ("datetime", json!(options.datetime)),
    ]);
    let metadata = json!({ "global": global, "captures": [capture], "annotations": [] });
    let metadata = Staged::new(&meta, |writer| Ok(writeln!(writer, "{metadata:#}")?))?;
    samples.commit()?;
    metadata.commit()
}

fn channels(data: &ComplexData) -> IoResult<usize> {
    match data.shape()[..] {
        [_] => Ok(1),
        [channels, _] if channels > 0 => Ok(channels),
        ref shape => {
            Err(format!("a recording is [samples] or [channels, samples], not {shape:?}").into())
        }
    }
}

/// Those that have a value, in SigMF's own namespace.
fn core_fields<const N: usize>(fields: [(&str, Value); N]) -> Map<String, Value> {
    fields
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (format!("core:{name}"), value))
        .collect()
}

/// Hashes what it writes.
struct Hashed<'a, W>(W, &'a mut Sha512);

impl<W: Write> Write for Hashed<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&len| self.1.update(&bytes[..len]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
