//! What products and solves are asked to do, in terms of labels. See [`argand_ops::plan::matmul`].

use argand_ops::Window;
use argand_ops::expr::Kind;
use serde::{Deserialize, Serialize};

use crate::table::Strategy;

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
    /// How its elements are stored.
    pub kind: Kind,
    /// Only complex elements are seen through one.
    pub window: Option<Window>,
    /// Those of the window, if there is one.
    pub axes: Axes,
    /// Whether it is read as its conjugate.
    pub is_conjugated: bool,
}

impl Factor {
    /// A whole tensor, as it is.
    pub fn plain(kind: Kind, axes: Axes) -> Self {
        Self { kind, window: None, axes, is_conjugated: false }
    }
}

/// The rarer choices of a product, which hold for its gradients too.
#[derive(Clone, Copy, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Method {
    /// Whether `f32` factors may be rounded to the eleven bits of TF32.
    pub is_coarse: bool,
    /// The row of the dispatch table to use.
    pub forced: Option<Strategy>,
}

/// The product of two tensors of one precision, summed over the labels that the result lacks.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ProductSpec {
    /// The length of each label.
    pub lens: Vec<usize>,
    /// One at least is complex.
    pub factors: [Factor; 2],
    /// A [plain](Factor::plain) one. It is real only if both factors are complex.
    pub result: Factor,
    /// How to compute it.
    pub method: Method,
}

impl ProductSpec {
    /// The element shape of the result.
    pub fn output_shape(&self) -> Vec<usize> {
        shape_of(&self.result.axes, &self.lens)
    }
}

/// Finds `x` in `matrices * x = given`, which are complex.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct SolveSpec {
    /// The lengths of the batch's labels, and then of the equations, the unknowns and the
    /// right-hand sides.
    pub lens: Vec<usize>,
    /// Over the batch, the equations and the unknowns.
    pub matrices: Factor,
    /// A [plain](Factor::plain) one, over the batch, the equations and, unless it holds vectors, the
    /// right-hand sides.
    pub given: Factor,
}

impl SolveSpec {
    /// It has the whole batch, and then the axes of `given` with unknowns for equations.
    pub fn result(&self) -> Factor {
        let equations = self.lens.len() - 3;
        let axes =
            (0..self.given.axes.len()).map(|axis| vec![axis + usize::from(axis >= equations)]);
        Factor::plain(Kind::Complex, axes.collect())
    }

    /// The element shape of the result.
    pub fn output_shape(&self) -> Vec<usize> {
        shape_of(&self.result().axes, &self.lens)
    }
}
