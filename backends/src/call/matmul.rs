//! Products of tensors with labelled axes. See [`argand_ops::plan::matmul`].

use argand_ops::expr::Kind;
use argand_ops::{Window, require};
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, OP, countable, exactly, precision, shown, text};
use super::primitive::{Empty, Primitive};
use crate::table::Table;
use crate::{MatmulMethod, stored_shape};

/// For each axis of an array, the labels that it runs over in row-major order. One with none has a
/// length of one.
pub type Axes = Vec<Vec<usize>>;

/// The element shape of an array with these axes.
pub fn shape_of(axes: &Axes, lens: &[usize]) -> Vec<usize> {
    let len = |labels: &Vec<usize>| {
        labels.iter().map(|&label| lens[label]).fold(1, usize::saturating_mul)
    };
    axes.iter().map(len).collect()
}

/// How a tensor is read or written. No label appears in it twice.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Factor {
    pub kind: Kind,
    /// Only complex elements are seen through one.
    pub window: Option<Window>,
    /// Those of the window, if there is one.
    pub axes: Axes,
    pub is_conjugated: bool,
}

impl Factor {
    /// A whole tensor, as it is.
    pub fn plain(kind: Kind, axes: Axes) -> Self {
        Self { kind, window: None, axes, is_conjugated: false }
    }

    pub(super) fn is_plain(&self) -> bool {
        self.window.is_none() && !self.is_conjugated
    }

    /// The shape that its labels give it.
    pub(super) fn check_labels(&self, lens: &[usize]) -> Checked<Vec<usize>> {
        let terms =
            lens.iter().try_fold(1isize, |all, &len| all.checked_mul(len.max(1).try_into().ok()?));
        require!(terms.is_some(), "the lengths {lens:?} make too many terms");
        let mut labels = self.axes.concat();
        labels.sort_unstable();
        require!(
            labels.is_sorted_by(|a, b| a < b) && labels.iter().all(|&label| label < lens.len()),
            "{:?} are not distinct labels of {lens:?}",
            self.axes
        );
        let shape = shape_of(&self.axes, lens);
        countable(&shape)?;
        Ok(shape)
    }

    pub(super) fn check(&self, input: &Layout, lens: &[usize]) -> Checked {
        let window = self.window.as_ref();
        require!(self.kind == Kind::Complex || window.is_none(), "a real factor has no window");
        let (own, shape) = (shown(input, self.kind, window)?, self.check_labels(lens)?);
        require!(own == shape, "the labels give {shape:?}, but the tensor is {own:?}");
        Ok(())
    }
}

/// The product of two tensors of one precision, summed over the labels that the result lacks.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct MatmulSpec {
    /// The length of each label.
    pub lens: Vec<usize>,
    /// One at least is complex.
    pub factors: [Factor; 2],
    /// A [plain](Factor::plain) one. It is real only if both factors are complex.
    pub result: Factor,
    pub method: MatmulMethod,
}

impl MatmulSpec {
    /// The element shape of the result.
    pub fn output_shape(&self) -> Vec<usize> {
        shape_of(&self.result.axes, &self.lens)
    }
}

impl Primitive for MatmulSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        vec![(stored_shape(&self.output_shape(), self.result.kind), inputs[0].1)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let inputs: &[_; 2] = exactly(inputs)?;
        let Self { lens, factors, result, method } = self;
        let precision = precision(table, inputs.each_ref().map(|input| input.1))?;
        table.check_method(OP, precision, *method).map_err(text)?;
        let kinds = [factors[0].kind, factors[1].kind, result.kind];
        let reals = kinds.iter().filter(|&&kind| kind == Kind::Real).count();
        require!(reals <= 1 && result.is_plain(), "no product of {kinds:?} gives {result:?}");
        result.check_labels(lens)?;
        factors.iter().zip(inputs).try_for_each(|(factor, input)| factor.check(input, lens))
    }

    fn if_empty(&self, _: bool) -> Option<Empty> {
        self.lens.contains(&0).then_some(Empty::ZEROS)
    }
}
