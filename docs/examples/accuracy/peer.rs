//! PyTorch's values on the same inputs, from pytorch.py.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use num_complex::Complex64;
use serde_json::json;

use crate::measure::sweep::Sweep;

pub struct Peer {
    child: Child,
    answers: BufReader<ChildStdout>,
    pub version: String,
    /// `cpu`, and `cuda` if there is a card.
    pub devices: Vec<String>,
}

impl Peer {
    pub fn start(python: &str) -> Result<Self> {
        let mut child = Command::new(python)
            .args(["-c", include_str!("pytorch.py")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run {python}"))?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut peer = Self { child, answers, version: String::new(), devices: Vec::new() };
        (peer.version, peer.devices) = serde_json::from_str(&peer.answer()?)?;
        Ok(peer)
    }

    /// `None` if PyTorch lacks the function in this precision. Numbers travel as their bits.
    pub fn run(&mut self, sweep: &Sweep, device: &str) -> Result<Option<Vec<Complex64>>> {
        let parts = sweep.operands.iter().flatten().flat_map(|z| [z.re, z.im]);
        let bits: Vec<i64> = parts.map(|x| x.to_bits() as i64).collect();
        let request = json!([sweep.function.name, sweep.dtype.name(), device, bits]).to_string();
        writeln!(self.child.stdin.as_mut().expect("it is piped"), "{request}")?;
        let found: Option<Vec<[i64; 2]>> = serde_json::from_str(&self.answer()?)?;
        let number = |parts: [i64; 2]| {
            let [re, im] = parts.map(|bits| f64::from_bits(bits as u64));
            Complex64::new(re, im)
        };
        Ok(found.map(|found| found.into_iter().map(number).collect()))
    }

    fn answer(&mut self) -> Result<String> {
        let mut line = String::new();
        ensure!(
            self.answers.read_line(&mut line)? > 0,
            "the PyTorch script ended: see its error above"
        );
        Ok(line)
    }
}
