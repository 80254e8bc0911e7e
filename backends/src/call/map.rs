//! What each primitive is asked to do, as plain data.

use core::hash::{Hash, Hasher};
use core::ops::Range;
use std::sync::Arc;

use argand_ops::expr::{Kind, Program, Value};
use argand_ops::kernels::fold::Scan;
use argand_ops::plan::fft::Transform;
use argand_ops::{Fold, Window};
use burn_core::backend::TensorMetadata;
use burn_core::tensor::{DType, Shape};
use num_complex::Complex64;
use serde::{Deserialize, Serialize};

use crate::table::Strategy;
use crate::{Update, element_shape, stored_shape};

/// The type that parts of `dtype` are computed in.
pub fn wide(dtype: DType) -> DType {
    if dtype == DType::F64 { dtype } else { DType::F32 }
}

/// An elementwise computation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MapSpec {
    /// What to compute.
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
}

/// A reduction, which keeps its axes with a length of one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReduceSpec {
    /// The elements. The kind of its one output is that of the results.
    pub map: MapSpec,
    /// The axes to reduce, in ascending order.
    pub axes: Vec<usize>,
    /// How elements combine. One that chooses needs an element for each result.
    pub fold: Fold,
    /// See [`Fold`].
    pub divisor: f64,
    /// The type of the positions, unless they need a wider one.
    pub index: DType,
}

impl Hash for ReduceSpec {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.map, &self.axes, self.fold, self.index).hash(state);
    }
}

impl ReduceSpec {
    /// With a divisor of one.
    pub fn new(map: MapSpec, axes: Vec<usize>, fold: Fold) -> Self {
        Self { map, axes, fold, divisor: 1.0, index: DType::I32 }
    }

    /// The element shape of the results.
    pub fn output_shape(&self) -> Vec<usize> {
        let mut shape = self.map.shape.clone();
        self.axes.iter().for_each(|&axis| shape[axis] = 1);
        shape
    }

    /// How many elements go into each result.
    pub fn line_len(&self) -> usize {
        self.axes.iter().map(|&axis| self.map.shape[axis]).product()
    }

    /// All axes, with the reduced ones last.
    pub(crate) fn line_order(&self) -> Vec<usize> {
        let kept = (0..self.map.shape.len()).filter(|axis| !self.axes.contains(axis));
        kept.chain(self.axes.iter().copied()).collect()
    }

    /// The kind and type of the results, and of their positions if the fold chooses.
    pub(crate) fn outputs(&self) -> Vec<(Kind, DType)> {
        let values = self.map.program.output_kinds().map(|kind| (kind, self.map.dtype));
        let least = if i32::try_from(self.line_len()).is_ok() { DType::I32 } else { DType::I64 };
        let index = if self.index.size() >= least.size() { self.index } else { least };
        values.chain(self.fold.chooses().then_some((Kind::Real, index))).collect()
    }
}

/// A scan.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ScanSpec {
    /// The elements: one complex output, or for an affine fold `b` and then `a`.
    pub map: MapSpec,
    /// How to scan them. An exclusive scan has no gradient.
    pub scan: Scan,
}

/// Fourier transforms along distinct axes.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct FftSpec {
    /// The elements. Its one output is of the kind that the first transform reads.
    pub map: MapSpec,
    /// In the order in which they apply. Only the first may read reals, and only the last write them.
    pub transforms: Vec<Transform>,
}

impl FftSpec {
    /// The element shape of the result.
    pub fn output_shape(&self) -> Vec<usize> {
        self.transforms.iter().fold(self.map.shape.clone(), |shape, next| next.output_shape(&shape))
    }

    pub(crate) fn input_kind(&self) -> Kind {
        self.transforms[0].form.input_kind()
    }

    pub(crate) fn output_kind(&self) -> Kind {
        self.transforms[self.transforms.len() - 1].form.output_kind()
    }

    /// Each transform with the shape of its input.
    pub(crate) fn steps(&self) -> impl Iterator<Item = (&Transform, Vec<usize>)> {
        self.transforms.iter().scan(self.map.shape.clone(), |shape, transform| {
            Some((transform, core::mem::replace(shape, transform.output_shape(shape))))
        })
    }
}

/// The elements that an assignment replaces.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct AssignSpec {
    /// It shows each of them once.
    pub window: Window,
    /// How the tensor and the values are stored.
    pub kind: Kind,
}

/// The axis along which tensors are joined or split.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct AxisSpec {
    /// The axis.
    pub axis: usize,
    /// How the elements are stored.
    pub kind: Kind,
}

impl AxisSpec {
    /// The length of each piece.
    pub(crate) fn sizes(self, pieces: &[impl TensorMetadata]) -> Vec<usize> {
        pieces.iter().map(|piece| element_shape(&piece.shape(), self.kind)[self.axis]).collect()
    }

    /// The stored shape that pieces of these stored shapes make together.
    pub(crate) fn joined(self, pieces: impl IntoIterator<Item = Shape>) -> Shape {
        let join = |mut whole: Shape, piece: Shape| {
            whole[self.axis] += piece[self.axis];
            whole
        };
        pieces.into_iter().reduce(join).expect("there is a piece")
    }

    /// The consecutive pieces of these `sizes`, among elements of this `shape`.
    pub(crate) fn windows(
        self,
        shape: Vec<usize>,
        sizes: &[usize],
    ) -> impl Iterator<Item = Window> {
        sizes.iter().scan(0, move |end, size| {
            *end += size;
            Some(Window::whole(&shape).sliced(self.axis, *end - size..*end, 1))
        })
    }
}

/// Which row of the dispatch table a scatter takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Choice {
    /// The first that fits its size.
    #[default]
    Fastest,
    /// The first that gives the same bits on every run.
    Deterministic,
    /// This one.
    Forced(Strategy),
}

impl Choice {
    pub(crate) fn is_deterministic(self) -> bool {
        match self {
            Self::Forced(strategy) => strategy.is_deterministic(),
            _ => self == Self::Deterministic,
        }
    }
}

/// A read by index.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct GatherSpec {
    /// The axis that the indices choose along.
    pub dim: usize,
    /// Whether its gradient, which is a scatter, must have the same bits on every run.
    pub is_deterministic: bool,
}

impl GatherSpec {
    /// A scatter by the same indices.
    pub(crate) fn scatter(self, update: Update) -> ScatterSpec {
        let choice = if self.is_deterministic { Choice::Deterministic } else { Choice::Fastest };
        ScatterSpec { dim: self.dim, update, choice }
    }
}

/// An update by index.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct ScatterSpec {
    /// The axis that the indices choose along.
    pub dim: usize,
    /// How each value meets its slot.
    pub update: Update,
    /// The row of the dispatch table to use.
    pub choice: Choice,
}
