//! The fields of SigMF's metadata that say where the samples are, and how many there must be.

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
pub(super) struct Metadata {
    pub(super) global: Global,
    #[serde(default)]
    pub(super) captures: Vec<Segment>,
    #[serde(default)]
    annotations: Vec<Segment>,
}

#[derive(Debug, Default, Deserialize)]
pub(super) struct Global {
    #[serde(rename = "core:datatype")]
    pub(super) datatype: String,
    #[serde(rename = "core:num_channels")]
    pub(super) channels: Option<usize>,
    #[serde(rename = "core:sample_rate")]
    pub(super) sample_rate: Option<f64>,
    #[serde(rename = "core:sha512")]
    pub(super) sha512: Option<String>,
    /// The name of the samples' file, if it is not the usual one.
    #[serde(rename = "core:dataset")]
    pub(super) dataset: Option<String>,
    #[serde(rename = "core:metadata_only", default)]
    pub(super) is_metadata_only: bool,
    /// The number of the file's first sample, in a recording that goes over several files.
    #[serde(rename = "core:offset", default)]
    offset: u64,
    #[serde(rename = "core:trailing_bytes", default)]
    pub(super) trailing_bytes: u64,
}

/// A capture or an annotation.
#[derive(Debug, Deserialize)]
pub(super) struct Segment {
    #[serde(rename = "core:sample_start", default)]
    start: u64,
    #[serde(rename = "core:sample_count")]
    count: Option<u64>,
    #[serde(rename = "core:frequency")]
    pub(super) frequency: Option<f64>,
    /// These come before its first sample.
    #[serde(rename = "core:header_bytes", default)]
    header_bytes: u64,
}

impl Metadata {
    /// The first sample of each capture in the file, and the bytes of its header.
    pub(super) fn headers(&self) -> Vec<(u64, u64)> {
        let header = |capture: &Segment| {
            (capture.start.saturating_sub(self.global.offset), capture.header_bytes)
        };
        let mut headers: Vec<_> = self.captures.iter().map(header).collect();
        headers.sort_unstable();
        headers
    }

    /// How many of the file's samples the captures and annotations speak of.
    pub(super) fn reach(&self) -> u64 {
        let end = |segment: &Segment| segment.start.saturating_add(segment.count.unwrap_or(0));
        self.captures
            .iter()
            .chain(&self.annotations)
            .map(end)
            .max()
            .unwrap_or(0)
            .saturating_sub(self.global.offset)
    }
}
