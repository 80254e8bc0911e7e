//! Evaluating an elementwise program. A plain copy may share the storage of its input.

use core::hash::{Hash, Hasher};
use core::ops::Range;
use std::sync::Arc;

use argand_ops::expr::{Kind, Program, Value};
use argand_ops::{Window, require};
use burn_core::tensor::{DType, Shape};
use num_complex::Complex64;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, broadcasts, countable, precision, shown};
use super::primitive::{Empty, Primitive};
use crate::table::Table;
use crate::{element_shape, stored_shape, wide};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MapSpec {
    pub program: Arc<Program>,
    /// The values of the program's scalars.
    #[serde(with = "pairs")]
    pub scalars: Vec<Complex64>,
    /// For each input, the window that it is read through, if any.
    pub windows: Vec<Option<Window>>,
    /// The element shape of the outputs, to which the inputs broadcast.
    pub shape: Vec<usize>,
    /// The type of the outputs' parts. Inputs of another are converted to what this is computed in.
    pub dtype: DType,
    /// Whether the program is too long for one kernel. Only a map or a reduction takes such a one.
    pub is_staged: bool,
}

/// No kernel depends on the values of the scalars.
impl Hash for MapSpec {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { program, scalars, windows, shape, dtype, is_staged } = self;
        (program, scalars.len(), windows, shape, dtype, is_staged).hash(state);
    }
}

/// Complex numbers as pairs, without turning on num-complex's `serde` for the whole application.
mod pairs {
    use serde::{Deserializer, Serializer};

    use super::*;

    pub(super) fn serialize<S: Serializer>(all: &[Complex64], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(all.iter().map(|z| (z.re, z.im)))
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(
        from: D,
    ) -> Result<Vec<Complex64>, D::Error> {
        Ok(Vec::deserialize(from)?.into_iter().map(|(re, im)| Complex64::new(re, im)).collect())
    }
}

impl MapSpec {
    /// A program without scalars or windows.
    pub fn new(program: Program, shape: Vec<usize>, dtype: DType) -> Self {
        let windows = vec![None; program.input_kinds().len()];
        let program = Arc::new(program);
        Self { program, scalars: Vec::new(), windows, shape, dtype, is_staged: false }
    }

    /// Copies one complex input.
    pub fn copy(shape: Vec<usize>, dtype: DType) -> Self {
        Self::new(Program::copy(Kind::Complex), shape, dtype)
    }

    /// Copies what `window` shows of one input.
    pub fn through(window: Window, kind: Kind, dtype: DType) -> Self {
        let copy = Self::new(Program::copy(kind), window.shape().to_vec(), dtype);
        Self { windows: vec![Some(window)], ..copy }
    }

    /// The same, with results that are not rounded to half precision.
    #[must_use]
    pub fn widened(&self) -> Self {
        Self { dtype: wide(self.dtype), ..self.clone() }
    }

    /// Lets `edit` add inputs and nodes to the program. It is given the values of the outputs, and
    /// returns the new outputs.
    #[must_use]
    pub fn edited(&self, edit: impl FnOnce(&mut Program, &[Value]) -> Vec<(Value, Kind)>) -> Self {
        let mut program = Program::clone(&self.program);
        let values: Vec<Value> = program.take_outputs().iter().map(|&(value, _)| value).collect();
        for (value, kind) in edit(&mut program, &values) {
            program.output(value, kind);
        }
        let mut windows = self.windows.clone();
        windows.resize(program.input_kinds().len(), None);
        Self { program: Arc::new(program), windows, ..self.clone() }
    }

    /// Drops what no output needs. Also returns the former positions of the inputs that remain.
    pub(crate) fn pruned(&self) -> (Self, Vec<usize>) {
        let (program, kept) = self.program.pruned();
        let windows = kept.iter().map(|&position| self.windows[position].clone()).collect();
        (Self { program: Arc::new(program), windows, ..self.clone() }, kept)
    }

    /// The same outputs seen through `turn`, which must leave a broadcast axis one long. The inputs
    /// are stored in these shapes.
    pub(crate) fn turned(
        &self,
        stored: impl IntoIterator<Item = Shape>,
        turn: impl Fn(Window) -> Window,
    ) -> Self {
        let inputs = stored.into_iter().zip(self.program.input_kinds()).zip(&self.windows);
        let windows = inputs.map(|((stored, &kind), window)| {
            let whole = || Window::whole(&element_shape(&stored, kind));
            Some(turn(window.clone().unwrap_or_else(whole)))
        });
        let shape = turn(Window::whole(&self.shape)).shape().to_vec();
        Self { windows: windows.collect(), shape, ..self.clone() }
    }

    /// Its outputs within `range` along `axis`, for inputs that are stored in these shapes.
    #[must_use]
    pub fn sliced(
        &self,
        stored: impl IntoIterator<Item = Shape>,
        axis: usize,
        range: Range<usize>,
    ) -> Self {
        self.turned(stored, |all| match all.shape()[axis] {
            1 => all,
            _ => all.sliced(axis, range.clone(), 1),
        })
    }

    pub(crate) fn output_shapes(&self) -> impl Iterator<Item = Shape> {
        self.program.output_kinds().map(|kind| stored_shape(&self.shape, kind))
    }

    /// The check of a primitive that takes outputs of these `kinds`.
    pub(super) fn check_giving(&self, inputs: &[Layout], kinds: &[Kind], table: &Table) -> Checked {
        self.check(inputs, table)?;
        let outputs: Vec<Kind> = self.program.output_kinds().collect();
        require!(kinds == outputs, "the expression gives {outputs:?}, not {kinds:?}");
        Ok(())
    }

    /// The same for one that takes them in one kernel.
    pub(super) fn check_unstaged(
        &self,
        inputs: &[Layout],
        kinds: &[Kind],
        table: &Table,
    ) -> Checked {
        require!(!self.is_staged, "only a map or a reduction can be staged");
        self.check_giving(inputs, kinds, table)
    }
}

impl Primitive for MapSpec {
    fn outputs(&self, _: &[Layout]) -> Vec<Layout> {
        self.output_shapes().map(|shape| (shape, self.dtype)).collect()
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let Self { program, scalars, windows, shape, dtype, .. } = self;
        precision(table, [*dtype])?;
        countable(shape)?;
        program.check(scalars.len())?;
        let counts = [program.input_kinds().len(), windows.len(), inputs.len()];
        require!(counts == [inputs.len(); 3], "it has {counts:?} inputs, windows and tensors");

        for ((input, &kind), window) in inputs.iter().zip(program.input_kinds()).zip(windows) {
            if input.1.is_float() || kind == Kind::Complex {
                precision(table, [input.1])?;
            }
            let own = shown(input, kind, window.as_ref())?;
            require!(broadcasts(&own, shape), "{own:?} does not broadcast to {shape:?}");
        }
        Ok(())
    }

    fn if_empty(&self, _: bool) -> Option<Empty> {
        self.shape.contains(&0).then_some(Empty::ZEROS)
    }
}
