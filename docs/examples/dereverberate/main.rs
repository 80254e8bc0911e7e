//! Takes the echoes of a room out of the recordings of a microphone array.

mod array;
#[path = "../audio/mod.rs"]
mod audio;
#[path = "../canvas.rs"]
mod canvas;
#[path = "../devices.rs"]
mod devices;
#[path = "../outputs.rs"]
mod outputs;
#[path = "../target.rs"]
mod target;
mod wpe;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;

use target::Target;

/// Dereverberates speech by weighted prediction error.
#[derive(Parser)]
struct Args {
    /// WAV files that were recorded together, with a channel for each microphone [default: a synthetic room]
    wav: Vec<PathBuf>,
    /// The WAV file to write, with a cleaned channel for each microphone
    #[arg(long, short, default_value = "dereverberated.wav")]
    output: PathBuf,
    /// The PNG file for both spectrograms
    #[arg(long, default_value = "dereverberated.png")]
    picture: PathBuf,
    /// Run it this many times more, and print the median time
    #[arg(long, value_name = "N", default_value_t = 0)]
    repeat: u16,
    #[command(flatten)]
    target: Target,
}

fn main() -> Result<()> {
    let args = Args::parse();
    outputs::ensure_apart([&args.output, &args.picture], &args.wav)?;
    let (runtime, device, dtype) = args.target.open()?;
    let (voice, recorded) = match args.wav.is_empty() {
        true => array::synthetic_room(&device),
        false => (Vec::new(), array::read(&args.wav)?),
    };

    let given = array::to_tensor(&recorded, (&device, dtype));
    let timed = || {
        let start = Instant::now();
        let result = wpe::dereverberate(given.clone())?;
        device.sync()?;
        anyhow::Ok((result, start.elapsed()))
    };
    let (result, first) = timed()?;
    let cleaned = array::from_tensor("Dereverberated", recorded.rate, result);
    array::write(&cleaned, &args.output)?;
    let (before, after) =
        (recorded.analyse(wpe::FRAME, &device)?.0, cleaned.analyse(wpe::FRAME, &device)?.0);
    audio::picture::save(&[&before, &after], &args.picture)?;

    println!(
        "{:.2} s from {} microphones took {first:.1?} on {runtime}",
        before.seconds, recorded.channels
    );
    let mut times = (0..args.repeat).map(|_| Ok(timed()?.1)).collect::<Result<Vec<_>>>()?;
    times.sort();
    if let Some(median) = times.get(times.len() / 2) {
        println!("and then {median:.1?} each time, with its kernels compiled");
    }
    if !voice.is_empty() {
        let [before, after] = [&recorded, &cleaned].map(|sound| array::clarity(&voice, sound));
        println!("the voice was {before:.1} dB above its echoes, and is now {after:.1} dB above");
    }
    println!("wrote {} and {}", args.output.display(), args.picture.display());
    Ok(())
}
