//! A sound, and its short-time spectrum.

use core::f64::consts::TAU;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use burn::tensor::ops::PadMode;
use burn::tensor::{Device, Tensor, TensorData};
use burn_argand::{FftTensorExt, RealTensorExt, StftOptions};
use hound::{SampleFormat, WavReader};

pub struct Sound {
    pub name: String,
    pub rate: u32,
    pub channels: usize,
    /// From -1 to 1, with the channels interleaved.
    pub samples: Vec<f32>,
}

pub struct Spectrogram {
    pub name: String,
    pub seconds: f64,
    /// The frequency of the last bin.
    pub hertz: f64,
    /// The bins of each frame. A sine at full scale has 0.
    pub decibels: Vec<Vec<f32>>,
}

/// The periodic Hann window.
pub fn hann(frame: usize) -> TensorData {
    let tap = |at: usize| 0.5 - 0.5 * (TAU * at as f64 / frame as f64).cos();
    TensorData::new((0..frame).map(tap).collect(), [frame])
}

impl Sound {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let reader = WavReader::open(path)?;
            let spec = reader.spec();
            let full_scale = 2f32.powi(i32::from(spec.bits_per_sample) - 1);
            let samples: Vec<f32> = match spec.sample_format {
                SampleFormat::Float => reader.into_samples().collect::<Result<_, _>>()?,
                SampleFormat::Int => {
                    let scaled = |sample: i32| sample as f32 / full_scale;
                    reader
                        .into_samples()
                        .map(|sample| sample.map(scaled))
                        .collect::<Result<_, _>>()?
                }
            };
            ensure!(!samples.is_empty() && spec.sample_rate > 0, "it has no samples, or no rate");
            ensure!(samples.iter().all(|sample| sample.is_finite()), "a sample is not finite");
            let name = path.file_name().unwrap_or_default().display().to_string();
            Ok(Self { name, rate: spec.sample_rate, channels: spec.channels.into(), samples })
        };
        read().with_context(|| format!("cannot read {} as a WAV file", path.display()))
    }

    /// The spectrogram with Hann frames of `frame` samples, and the relative error of its inverse.
    pub fn analyse(&self, frame: usize, device: &Device) -> Result<(Spectrogram, f32)> {
        let len = self.samples.len() / self.channels;
        let data = TensorData::new(self.samples.clone(), [len, self.channels]);
        let signal = Tensor::<2>::from_data(data, device).transpose();
        let window = Tensor::<1>::from_data(hann(frame), device);
        let options = StftOptions::new(frame).pad_mode(PadMode::Constant(0.0)).length(len);

        let spectrum = signal.clone().stft(window.clone(), options);
        let back = spectrum.clone().try_istft(window, options)?;
        let norm = |x: Tensor<2>| x.complex().reshape([-1]).l2_norm(0).into_scalar::<f32>();
        let error = norm(back - signal.clone()) / norm(signal).max(f32::MIN_POSITIVE);

        // A sine's peak is half the sum of the window, which is a quarter of the frame.
        let bins = spectrum.dims()[2];
        let peak = frame as f64 / 4.0 * (self.channels as f64).sqrt();
        let levels = (spectrum / peak).l2_norm(0).into_data().iter::<f32>().collect::<Vec<_>>();
        let in_decibels = |frame: &[f32]| frame.iter().map(|level| 20.0 * level.log10()).collect();
        let spectrogram = Spectrogram {
            name: self.name.clone(),
            seconds: len as f64 / f64::from(self.rate),
            hertz: f64::from(self.rate) * (bins - 1) as f64 / frame as f64,
            decibels: levels.chunks(bins).map(in_decibels).collect(),
        };
        Ok((spectrogram, error))
    }
}
