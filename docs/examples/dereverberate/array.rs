//! The recordings of an array of microphones, as one sound with a channel for each.

use core::f64::consts::TAU;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use burn::tensor::{DType, Device, Tensor, TensorData};
use burn_argand::{ConvolveMode, RealTensorExt};
use hound::{SampleFormat, WavSpec, WavWriter};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::audio::sound::Sound;

const RATE: usize = 16_000;

/// Joins the channels of files that were recorded together. There is one at least.
pub fn read(paths: &[PathBuf]) -> Result<Sound> {
    let all: Vec<_> = paths.iter().map(|path| Sound::read(path)).collect::<Result<_>>()?;
    let (rate, len) = (all[0].rate, all[0].samples.len() / all[0].channels);
    for (own, path) in all.iter().zip(paths) {
        let own_len = own.samples.len() / own.channels;
        ensure!(
            (own.rate, own_len) == (rate, len),
            "{} has {own_len} samples at {} Hz, but {} has {len} at {rate} Hz",
            path.display(),
            own.rate,
            paths[0].display(),
        );
    }
    let at = |time: usize| {
        all.iter().flat_map(move |own| &own.samples[time * own.channels..][..own.channels])
    };
    let (samples, channels) =
        ((0..len).flat_map(at).copied().collect(), all.iter().map(|own| own.channels).sum());
    Ok(Sound { name: "As recorded".into(), rate, channels, samples })
}

/// Six seconds of a buzzing voice, and what four microphones hear of it in a room whose echoes fall by
/// 60 dB in 0.7 s.
pub fn synthetic_room(device: &Device) -> (Vec<f32>, Sound) {
    let (len, echoes, microphones) = (6 * RATE, RATE * 7 / 10, 4);
    let mut rng = StdRng::seed_from_u64(0);
    let mut voice = Vec::new();
    while voice.len() < len {
        let (pitch, glide) = (rng.random_range(100.0..220.0), rng.random_range(-150.0..150.0));
        let (syllable, pause) =
            (rng.random_range(RATE / 10..RATE / 4), rng.random_range(RATE / 20..RATE / 4));
        for at in 0..syllable {
            let time = at as f64 / RATE as f64;
            let harmonic =
                |k: u8| (TAU * f64::from(k) * time * (pitch + glide * time)).sin() / f64::from(k);
            let buzz = (1..25).map(harmonic).sum::<f64>() + rng.random_range(-0.5..0.5);
            voice.push((0.1 * buzz * (TAU / 2.0 * at as f64 / syllable as f64).sin()) as f32);
        }
        voice.resize(voice.len() + pause, 0.0);
    }
    voice.truncate(len);

    let mut response = |at: usize| match at % echoes {
        0 => 1.0,
        1..400 => 0.0,
        delay => rng.random_range(-0.07..0.07) * 1e-3f32.powf(delay as f32 / echoes as f32),
    };
    let responses = TensorData::new(
        (0..microphones * echoes).map(&mut response).collect(),
        [microphones, echoes],
    );
    let spoken = Tensor::<2>::from_data(TensorData::new(voice.clone(), [1, len]), device).complex();
    let heard = spoken.fft_convolve(
        Tensor::<2>::from_data(responses, device).complex(),
        &[1],
        ConvolveMode::Full,
    );
    (voice, from_tensor("In the room", RATE as u32, heard.narrow(1, 0, len).real()))
}

/// As `[microphones, samples]`.
pub fn to_tensor(sound: &Sound, options: (&Device, DType)) -> Tensor<2> {
    let data = TensorData::new(
        sound.samples.clone(),
        [sound.samples.len() / sound.channels, sound.channels],
    );
    Tensor::<2>::from_data(data, options).transpose()
}

pub fn from_tensor(name: &str, rate: u32, tensor: Tensor<2>) -> Sound {
    let [channels, _] = tensor.dims();
    Sound {
        name: name.into(),
        rate,
        channels,
        samples: tensor.transpose().into_data().iter().collect(),
    }
}

/// As floats, which cannot clip.
pub fn write(sound: &Sound, path: &Path) -> Result<()> {
    let write = || {
        let (channels, sample_rate) = (sound.channels.try_into()?, sound.rate);
        let spec = WavSpec {
            channels,
            sample_rate,
            bits_per_sample: 32,
            sample_format: SampleFormat::Float,
        };
        let mut writer = WavWriter::create(path, spec)?;
        sound.samples.iter().try_for_each(|&sample| writer.write_sample(sample))?;
        anyhow::Ok(writer.finalize()?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// How much stronger the `voice` is than all else that the first microphone holds, in decibels.
pub fn clarity(voice: &[f32], sound: &Sound) -> f32 {
    let heard = sound.samples.iter().step_by(sound.channels);
    let rest: f32 = heard.zip(voice).map(|(heard, spoken)| (heard - spoken).powi(2)).sum();
    10.0 * (voice.iter().map(|spoken| spoken * spoken).sum::<f32>() / rest).log10()
}
