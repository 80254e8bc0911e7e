//! Draws the spectrogram of a WAV file or of a chirp, and checks that `istft` gives the sound back.

mod audio;
mod canvas;
#[path = "spectrogram/chirp.rs"]
mod chirp;
mod devices;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use audio::picture;
use audio::sound::Sound;
use devices::Runtime;

/// Draws a spectrogram.
#[derive(Parser)]
struct Args {
    /// A WAV file, whose channels are averaged in power [default: a chirp from 100 Hz to 7 kHz]
    wav: Option<PathBuf>,
    /// The PNG file to write
    #[arg(long, short, default_value = "spectrogram.png")]
    output: PathBuf,
    /// The samples of a frame. More tell frequencies apart better, and times worse
    #[arg(long, default_value_t = 512, value_parser = clap::value_parser!(u32).range(8..=1 << 16))]
    frame: u32,
    /// Where to run [default: a real GPU if there is one, else the CPU]
    #[arg(long)]
    device: Option<Runtime>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let sound = args.wav.as_deref().map_or_else(|| Ok(chirp::chirp()), Sound::read)?;
    let (runtime, device) = Runtime::open_all(args.device.as_slice())?.remove(0);
    let (spectrogram, error) = sound.analyse(args.frame as usize, &device)?;
    picture::save(&[&spectrogram], &args.output)?;

    let (frames, bins) = (spectrogram.decibels.len(), spectrogram.decibels[0].len());
    println!(
        "{:.2} s at {} Hz: {frames} frames of {bins} bins, on {runtime}",
        spectrogram.seconds, sound.rate
    );
    println!("istft round-trip error {error:.1e}");
    println!("wrote {}", args.output.display());
    Ok(())
}
