//! Einstein summation over any number of tensors.

use argand_backends::{MatmulMethod, shape_of};
use argand_ops::expr::Kind;
use burn_core::tensor::Tensor;

use super::equation::Equation;
use super::order::{Contraction, Set, order};
use super::{Labelled, apart};
use crate::pending::Pending;
use crate::storage::Storage;
use crate::tensor::operand::sealed::IntoPending;
use crate::{ComplexTensor, MatmulOptions};

const OP: &str = "einsum";

/// A complex or real tensor of any rank, for [`ComplexTensor::einsum`]. Make one with `into`, or
/// let [`einsum!`](crate::einsum!) do so.
#[derive(Clone, Debug)]
pub struct EinsumOperand(Pending, Kind);

macro_rules! operand {
    ($($type:ident: $kind:ident),*) => {$(
        impl<const D: usize> From<$type<D>> for EinsumOperand {
            #[track_caller]
            fn from(tensor: $type<D>) -> Self {
                Self(tensor.into_pending(OP), Kind::$kind)
            }
        }

        impl<const D: usize> From<&$type<D>> for EinsumOperand {
            #[track_caller]
            fn from(tensor: &$type<D>) -> Self {
                tensor.clone().into()
            }
        }
    )*};
}
operand!(ComplexTensor: Complex, Tensor: Real);

impl<const D: usize> ComplexTensor<D> {
    /// Einstein summation, as in PyTorch: `"bij,bjk->bik"` is a batch of matrix products.
    ///
    /// A label that the output lacks is summed, one that repeats in an operand takes its diagonal,
    /// and `...` stands for any axes. Lengths of one broadcast. As in Burn, a scalar has the shape
    /// `[1]`. Nothing is conjugated.
    ///
    /// Operands are multiplied two at a time. For up to eight, the order is the one with the fewest
    /// multiplications, and for more it is chosen greedily.
    ///
    /// ```
    /// # use burn::tensor::Device;
    /// # use burn_argand::{Complex, ComplexTensor};
    /// # let device = Device::flex();
    /// let v = ComplexTensor::<1>::from_data([Complex::new(0.0, 3.0), Complex::new(4.0, 0.0)], &device);
    /// let m = ComplexTensor::eye(2, &device);
    /// let energy = ComplexTensor::<1>::einsum("i,ij,j->", [v.clone().conj().into(), m.into(), v.into()]);
    /// assert_eq!(energy.into_scalar::<f32>(), Complex::new(25.0, 0.0));
    /// ```
    #[track_caller]
    pub fn einsum(equation: &str, operands: impl IntoIterator<Item = EinsumOperand>) -> Self {
        Self::einsum_with(equation, operands, MatmulOptions::new())
    }

    /// [`Self::einsum`] with options for each of its products.
    #[track_caller]
    pub fn einsum_with(
        equation: &str,
        operands: impl IntoIterator<Item = EinsumOperand>,
        MatmulOptions { method }: MatmulOptions,
    ) -> Self {
        let operands: Vec<EinsumOperand> = operands.into_iter().collect();
        let shapes: Vec<&[usize]> = operands.iter().map(|operand| operand.0.shape()).collect();
        let equation = Equation::new(equation, &shapes);
        equation.check_rank(D);
        for operand in &operands {
            operands[0].0.placement().joined(OP, operand.0.placement());
        }
        let Equation { inputs, output, lens } = equation;
        let mut tensors: Vec<_> = operands
            .into_iter()
            .zip(&inputs)
            .map(|(operand, labels)| diagonal(operand, labels))
            .collect();
        let wanted = set(&output);
        if tensors.len() == 1 {
            let only = tensors.remove(0);
            return if only.labels() & !wanted == 0 {
                only.arranged(&output, &lens)
            } else {
                only.summed(apart(output), &lens)
            }
            .into_tensor();
        }

        // A label that only one operand has is summed there first.
        let sets = tensors.iter().map(Labelled::labels);
        let (_, shared) =
            sets.fold((0, wanted), |(seen, shared), own| (seen | own, shared | seen & own));
        let mut done = Vec::new();
        for tensor in tensors {
            let axes = flat([&tensor], shared);
            done.push(Some(if tensor.labels() & !shared == 0 {
                tensor
            } else {
                tensor.summed(axes, &lens)
            }));
        }
        let sets: Vec<Set> = done.iter().flatten().map(Labelled::labels).collect();
        let steps = order(&sets, wanted, &lens);
        for (at, &Contraction { pair, kept }) in steps.iter().enumerate() {
            let [left, right] = pair.map(|number| done[number].take().expect("each is used once"));
            let axes = if at + 1 == steps.len() {
                apart(output.clone())
            } else {
                flat([&left, &right], kept)
            };
            done.push(Some(product(left, right, axes, &lens, method)));
        }
        done.pop().flatten().expect("the last step gives the result").into_tensor()
    }
}

fn set<'a>(labels: impl IntoIterator<Item = &'a usize>) -> Set {
    labels.into_iter().fold(0, |set, label| set | 1 << label)
}

/// One axis over the `kept` labels of the tensors, in their order. It leaves no limit on the rank.
fn flat<const N: usize>(tensors: [&Labelled; N], mut kept: Set) -> Vec<Vec<usize>> {
    let mut labels: Vec<usize> = tensors.iter().flat_map(|tensor| tensor.axes.concat()).collect();
    labels.retain(|label| {
        let is_kept = kept & 1 << label != 0;
        kept &= !(1 << label);
        is_kept
    });
    vec![labels]
}

/// The operand, along the diagonal of each label that repeats.
fn diagonal(EinsumOperand(tensor, kind): EinsumOperand, labels: &[usize]) -> Labelled {
    if labels.is_empty() {
        return Labelled { tensor, kind, axes: apart([]) };
    }
    let firsts: Vec<usize> =
        (0..labels.len()).filter(|&axis| !labels[..axis].contains(&labels[axis])).collect();
    let distinct: Vec<usize> = firsts.iter().map(|&axis| labels[axis]).collect();
    if distinct == labels {
        return Labelled::of(tensor, kind, distinct);
    }
    let shape: Vec<usize> = firsts.iter().map(|&axis| tensor.shape()[axis]).collect();
    let place = |axis: usize| {
        distinct.iter().position(|&label| label == labels[axis]).expect("it was listed")
    };
    let shown = tensor.into_complex(kind).viewed(|window| window.rearranged(&shape, place));
    Labelled::of(shown, Kind::Complex, distinct)
}

#[track_caller]
fn product(
    mut left: Labelled,
    right: Labelled,
    axes: Vec<Vec<usize>>,
    lens: &[usize],
    method: MatmulMethod,
) -> Labelled {
    if (left.kind, right.kind) == (Kind::Real, Kind::Real) {
        left =
            Labelled { tensor: left.tensor.into_complex(Kind::Real), kind: Kind::Complex, ..left };
    }
    left.times(OP, right, axes, lens, method)
}

impl Labelled {
    fn labels(&self) -> Set {
        set(self.axes.iter().flatten())
    }

    /// Its sum over the labels that `axes` lacks, which is its product with a real one.
    #[track_caller]
    fn summed(self, axes: Vec<Vec<usize>>, lens: &[usize]) -> Self {
        let placement = self.tensor.placement();
        let element = (Kind::Real, placement.dtype());
        let one = Storage::filled(&[1], 1.0.into(), element, &placement.device).into_tensor::<1>();
        product(self, Self::new(OP, one, [0]), axes, lens, MatmulMethod::default())
    }

    /// Shows its labels, of which an axis has one at most, as these axes.
    fn arranged(self, labels: &[usize], lens: &[usize]) -> Self {
        let axes = apart(labels.to_vec());
        let place = |axis: usize| axes.iter().position(|own| *own == self.axes[axis]).unwrap_or(0);
        let shape = shape_of(&axes, lens);
        let tensor =
            self.tensor.into_complex(self.kind).viewed(|window| window.rearranged(&shape, place));
        Self { tensor, kind: Kind::Complex, axes }
    }
}
