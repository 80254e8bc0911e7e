//! Trains complex embeddings of a knowledge graph, and ranks the facts that were held out.

#[path = "../devices.rs"]
mod devices;
mod graph;
mod model;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};

use devices::Runtime;
use graph::Graph;
use model::{ComplEx, Training};

/// Link prediction with ComplEx.
#[derive(Parser)]
struct Args {
    /// A folder with train.txt, valid.txt and test.txt: a head, a relation and a tail on each
    /// line, separated by tabs. Names are compared exactly
    folder: PathBuf,
    /// Where to run [default: a real GPU if there is one, else the CPU]
    #[arg(long)]
    device: Option<Runtime>,
    #[command(flatten)]
    training: Training,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let graph = Graph::read(&args.folder)?;
    let (runtime, device) = Runtime::open_all(args.device.as_slice())?.remove(0);
    println!(
        "{} entities, {} relations and {} training triples, on {runtime}",
        graph.entities,
        graph.relations / 2,
        graph.train.len() / 2,
    );

    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} steps, {eta} left")?;
    let progress = ProgressBar::no_length().with_style(style);
    let model = ComplEx::fit(&graph, &args.training, &device, &progress, |epoch, loss| {
        let seconds = progress.elapsed().as_secs_f32();
        progress.suspend(|| println!("epoch {epoch:>3}  loss {loss:.4}  {seconds:.1} s"));
    });
    progress.finish_and_clear();

    println!("on valid.txt: MRR {:.3}", model.filtered_mrr(&graph, &graph.valid));
    println!("filtered MRR {:.3}", model.filtered_mrr(&graph, &graph.test));
    Ok(())
}
