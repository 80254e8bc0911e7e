//! How a cube divides the lines of a pass among its units, and lays them out in shared memory.

use super::{LineMemory, Pass};
use crate::plan::CUBE_UNITS;

/// Units that read shared memory together, and how many complex `f32` values it serves at once.
const BANKS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RadixStage {
    pub(crate) radix: usize,
    /// The length of the transforms that earlier stages have made.
    pub(crate) before: usize,
    /// How many butterflies a line has.
    pub(crate) count: usize,
    /// Whether it belongs to the second FFT of a convolution.
    pub(crate) is_second: bool,
}

impl RadixStage {
    /// The length of the transforms that it makes.
    pub(crate) fn after(self) -> usize {
        self.before * self.radix
    }

    /// The padding after each of those in shared memory, which avoids bank conflicts.
    pub(crate) fn gap(self) -> usize {
        let collides = self.before < BANKS && self.radix.is_multiple_of(2) && self.radix > 2;
        if collides { self.before } else { 0 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CubeLayout {
    /// Those of a second FFT run backward, so that its first starts from the registers of the last.
    pub(crate) stages: Vec<RadixStage>,
    pub(crate) lines: usize,
    /// The units of one line.
    pub(crate) width: usize,
    /// The shared values of one line, or zero if there is nothing to exchange.
    pub(crate) pitch: usize,
    /// Whether neighbouring units read neighbouring lines, and not along one line.
    pub(crate) reads_strided: bool,
    pub(crate) writes_strided: bool,
}

impl CubeLayout {
    /// If it `postprocesses`, whole lines pass through shared memory after the last stage too.
    pub(crate) fn new(
        memory: LineMemory,
        pass: &Pass,
        (reads_strided, writes_strided): (bool, bool),
        postprocesses: bool,
    ) -> Self {
        let len = pass.len();
        let mut stages = stages(pass.radices.iter(), len, false);
        if pass.is_convolution {
            stages.extend(self::stages(pass.radices.iter().rev(), len, true));
        }
        let exchanged = stages.iter().filter(|stage| stage.after() < len);
        let padded = exchanged.map(|stage| len + len / stage.after() * stage.gap());
        let padded = padded.chain(postprocesses.then_some(len)).max().unwrap_or(0);

        let is_strided = reads_strided || writes_strided;
        let pitch = |lines: usize| match padded {
            0 => 0,
            // Each line then starts in the bank where the last one's neighbouring units end.
            _ if is_strided && lines > 1 => {
                (padded - 1).next_multiple_of(BANKS) + BANKS.div_ceil(lines)
            }
            _ => padded,
        };
        let (values, units) = match memory {
            LineMemory::Shared { values } => (values, CUBE_UNITS),
            _ => (0, CUBE_UNITS / 2),
        };
        let butterflies = stages[0].count;
        // Small cubes wait less at their barriers. Strided lines must together fill cache lines.
        let mut lines = ((units / 2) / butterflies).max(1);
        if is_strided {
            lines = lines.next_power_of_two().max(BANKS);
        }
        while lines > 1 && lines * pitch(lines) > values {
            lines /= 2;
        }
        let width = butterflies.div_ceil(butterflies.div_ceil(units / lines));
        Self { stages, lines, width, pitch: pitch(lines), reads_strided, writes_strided }
    }

    pub(crate) fn units(&self) -> usize {
        self.lines * self.width
    }
}

fn stages<'a>(
    radices: impl Iterator<Item = &'a usize>,
    len: usize,
    is_second: bool,
) -> Vec<RadixStage> {
    let mut before = 1;
    let stage = |&radix: &usize| {
        let stage = RadixStage { radix, before, count: len / radix, is_second };
        before = stage.after();
        stage
    };
    radices.map(stage).collect()
}
