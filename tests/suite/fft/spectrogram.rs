//! The spectrogram example.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use burn::tensor::DType;
use hound::{SampleFormat, WavSpec, WavWriter};

use self::chirp::chirp;
use crate::audio::picture;
use crate::audio::sound::Sound;
use crate::devices::Runtime;
use crate::site::Site;
use crate::{Tests, add};

#[path = "../../../docs/examples/spectrogram/chirp.rs"]
mod chirp;

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        tests.add_thorough(true, "fft::spectrogram::the_chirp_rises", the_chirp_rises);
        if tests.site.runtime == Runtime::Flex {
            add!(tests, files_as_people_save_them);
        }
    }
}

fn loudest(levels: &[f32]) -> (usize, f32) {
    levels.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
}

fn the_chirp_rises(site: &Site) {
    let (spectrogram, error) = chirp().analyse(512, &site.device).unwrap();
    assert!(error < 1e-6, "{error}");
    for frame in [10, 125, 250, 360] {
        let pitch = 100.0 + 2300.0 * (frame * 128) as f64 / 16_000.0;
        let (bin, _) = loudest(&spectrogram.decibels[frame]);
        assert!((bin as f64 * spectrogram.hertz / 256.0 - pitch).abs() < 20.0, "{frame}: {bin}");
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chirp.png");
    picture::save(&[&spectrogram], &path).unwrap();
    let reader = png::Decoder::new(Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
    assert_eq!(reader.info().size(), (1100, 600));
}

/// A sine of half scale at an eighth of the rate, in opposite phases on neighbouring channels.
fn write_sine(path: &Path, spec: WavSpec, len: u32) {
    let mut writer = WavWriter::create(path, spec).unwrap();
    for (at, channel) in
        (0..len).flat_map(|at| (0..spec.channels).map(move |channel| (at, channel)))
    {
        let sample =
            0.5 * (core::f64::consts::TAU * (f64::from(at) / 8.0 + f64::from(channel) / 2.0)).sin();
        match spec.sample_format {
            SampleFormat::Float => writer.write_sample(sample as f32),
            SampleFormat::Int => writer.write_sample(
                (sample * 2f64.powi(i32::from(spec.bits_per_sample) - 1)).round() as i32,
            ),
        }
        .unwrap();
    }
    writer.finalize().unwrap();
}

fn files_as_people_save_them(site: &Site) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sine.wav");
    let spec = |channels, bits_per_sample, sample_format| WavSpec {
        channels,
        sample_rate: 8_000,
        bits_per_sample,
        sample_format,
    };
    let mono = spec(1, 16, SampleFormat::Int);
    for spec in [
        spec(1, 8, SampleFormat::Int),
        mono,
        spec(2, 24, SampleFormat::Int),
        spec(6, 32, SampleFormat::Float),
    ] {
        write_sine(&path, spec, 400);
        let (spectrogram, _) = Sound::read(&path).unwrap().analyse(64, &site.device).unwrap();
        let (bin, level) = loudest(&spectrogram.decibels[10]);
        assert!(bin == 8 && (level + 6.02).abs() < 0.05, "{spec:?}: {bin} {level}");
    }
    write_sine(&path, mono, 3);
    assert!(Sound::read(&path).unwrap().analyse(64, &site.device).unwrap().1 < 1e-6);

    let whole = fs::read(&path).unwrap();
    write_sine(&path, mono, 0);
    for bytes in [&fs::read(&path).unwrap(), &whole[..whole.len() - 1], b"ID3 and so on"] {
        fs::write(&path, bytes).unwrap();
        let message = format!("{:#}", Sound::read(&path).err().unwrap());
        assert!(message.contains("sine.wav as a WAV file: "), "{message}");
    }
}
