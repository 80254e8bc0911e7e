//! The sound that is drawn if no file is named.

use core::f64::consts::TAU;

use crate::audio::sound::Sound;

/// Three seconds in which the pitch rises evenly from 100 Hz to 7 kHz.
pub fn chirp() -> Sound {
    let rate = 16_000;
    let sample = |at: u32| {
        let time = f64::from(at) / f64::from(rate);
        (TAU * time * (100.0 + 1150.0 * time)).sin() as f32
    };
    let samples = (0..3 * rate).map(sample).collect();
    Sound { name: "A chirp".into(), rate, channels: 1, samples }
}
