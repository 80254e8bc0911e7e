//! The product of an input's patches with a weight or an output, in slabs.

use core::ops::Range;

use argand_ops::expr::Kind::Complex;
use argand_ops::expr::Program;
use argand_ops::plan::matmul::MAX_TERMS;
use argand_ops::{Frames, Window, nodes};
use burn_core::backend::TensorMetadata;
use burn_core::backend::tensor::FloatTensor;

use crate::extension::apply;
use crate::table::rules::LARGE;
use crate::{
    AssignSpec, Axes, ComplexOps, Factor, MapSpec, MatmulMethod, MatmulSpec, shape_of,
    stored_shape, wide,
};

/// The first labels. Each axis has three more.
const BATCH: usize = 0;
const GROUP: usize = 1;
const INPUT: usize = 2;
const OUTPUT: usize = 3;

/// The labels of an axis.
struct Labels {
    place: usize,
    tap: usize,
    phase: usize,
}

/// An axis of a convolution without padding, in which each place has several results, its `phases`.
#[derive(Clone, Copy)]
pub(super) struct ProductAxis {
    pub(super) places: usize,
    pub(super) taps: usize,
    pub(super) phases: usize,
    pub(super) stride: usize,
    pub(super) dilation: usize,
}

pub(super) struct Product {
    pub(super) batch: usize,
    pub(super) groups: usize,
    pub(super) channels: [usize; 2],
    pub(super) axes: Vec<ProductAxis>,
}

pub(super) struct Operand<T> {
    pub(super) tensor: T,
    pub(super) window: Window,
    pub(super) is_conjugated: bool,
}

impl<T> Operand<T> {
    fn factor(&self, window: Window, axes: Axes) -> Factor {
        Factor { kind: Complex, window: Some(window), axes, is_conjugated: self.is_conjugated }
    }
}

/// A range of the batch, and then of the places along each axis.
type Slab = Vec<Range<usize>>;

impl Product {
    /// The output, from a weight whose window has these axes.
    pub(super) fn output<B: ComplexOps>(
        &self,
        input: Operand<FloatTensor<B>>,
        weight: Operand<FloatTensor<B>>,
        axes: Axes,
    ) -> FloatTensor<B> {
        let piece = |slab: &Slab| {
            let factors =
                [self.patches(&input, slab), weight.factor(weight.window.clone(), axes.clone())];
            apply::<B>(
                self.spec(slab, factors, self.output_axes()),
                [input.tensor.clone(), weight.tensor.clone()],
            )
        };
        let slabs = self.slabs();
        if let [only] = &slabs[..] {
            return piece(only);
        }
        let (shape, beside) = (stored_shape(&self.output_shape(), Complex), &input.tensor);
        slabs.iter().fold(
            B::float_empty(shape, &beside.device(), beside.dtype().into()),
            |all, slab| {
                apply::<B>(
                    AssignSpec { window: self.output_window(slab), kind: Complex },
                    [all, piece(slab)],
                )
            },
        )
    }

    /// The weight. The slabs' terms are added up in the compute precision.
    pub(super) fn weight<B: ComplexOps>(
        &self,
        input: Operand<FloatTensor<B>>,
        output: Operand<FloatTensor<B>>,
    ) -> FloatTensor<B> {
        let terms = self.slabs().into_iter().map(|slab| {
            let factors = [
                output.factor(self.output_window(&slab), self.output_axes()),
                self.patches(&input, &slab),
            ];
            apply::<B>(
                self.spec(&slab, factors, self.weight_axes()),
                [output.tensor.clone(), input.tensor.clone()],
            )
        });
        let (shape, dtype) =
            (shape_of(&self.weight_axes(), &self.lens(&self.whole())), input.tensor.dtype());
        let mut p = Program::default();
        let (sum, term) = (p.input(Complex), p.input(Complex));
        let next = nodes!(p, Add(sum, term));
        p.output(next, Complex);
        let add = MapSpec::new(p, shape.clone(), wide(dtype));
        let sum = terms.reduce(|sum, term| apply::<B>(add.clone(), [sum, term]));
        apply::<B>(MapSpec::copy(shape, dtype), sum)
    }

    pub(super) fn weight_axes(&self) -> Axes {
        self.labelled([vec![GROUP, OUTPUT], vec![INPUT]], |own| [vec![own.tap]])
    }

    /// Those of a weight that goes from outputs to inputs, with each axis cut into taps and phases.
    pub(super) fn transposed_weight_axes(&self) -> Axes {
        self.labelled([vec![GROUP, INPUT], vec![OUTPUT]], |own| [vec![own.tap], vec![own.phase]])
    }

    fn output_axes(&self) -> Axes {
        self.labelled([vec![BATCH], vec![GROUP, OUTPUT]], |own| [vec![own.place, own.phase]])
    }

    fn labelled<const N: usize>(
        &self,
        leading: [Vec<usize>; 2],
        each: fn(Labels) -> [Vec<usize>; N],
    ) -> Axes {
        let labels = |at: usize| Labels { place: 4 + 3 * at, tap: 5 + 3 * at, phase: 6 + 3 * at };
        leading.into_iter().chain((0..self.axes.len()).map(labels).flat_map(each)).collect()
    }

    fn lens(&self, slab: &Slab) -> Vec<usize> {
        let axes = self
            .axes
            .iter()
            .zip(&slab[1..])
            .flat_map(|(axis, places)| [places.len(), axis.taps, axis.phases]);
        [slab[0].len(), self.groups].into_iter().chain(self.channels).chain(axes).collect()
    }

    fn spec(&self, slab: &Slab, factors: [Factor; 2], result: Axes) -> MatmulSpec {
        let (result, method) = (Factor::plain(Complex, result), MatmulMethod::default());
        MatmulSpec { lens: self.lens(slab), factors, result, method }
    }

    /// What each tap meets at each place of the slab.
    fn patches<T>(&self, input: &Operand<T>, slab: &Slab) -> Factor {
        let mut window = input.window.clone().sliced(0, slab[0].clone(), 1);
        for (at, own) in self.axes.iter().enumerate().rev() {
            let (axis, size) = (2 + at, (own.taps - 1) * own.dilation + 1);
            window = Window::framed(Frames { of: window, axis, hop: own.stride, size })
                .sliced(axis, slab[1 + at].clone(), 1)
                .sliced(axis + 1, 0..size, own.dilation as isize);
        }
        let axes = self
            .labelled([vec![BATCH], vec![GROUP, INPUT]], |own| [vec![own.place], vec![own.tap]]);
        input.factor(window, axes)
    }

    fn output_shape(&self) -> Vec<usize> {
        shape_of(&self.output_axes(), &self.lens(&self.whole()))
    }

    fn output_window(&self, slab: &Slab) -> Window {
        let mut window = Window::whole(&self.output_shape()).sliced(0, slab[0].clone(), 1);
        for (at, (axis, places)) in self.axes.iter().zip(&slab[1..]).enumerate() {
            window = window.sliced(2 + at, places.start * axis.phases..places.end * axis.phases, 1);
        }
        window
    }

    fn whole(&self) -> Slab {
        [self.batch]
            .into_iter()
            .chain(self.axes.iter().map(|axis| axis.places))
            .map(|len| 0..len)
            .collect()
    }

    /// A product that is large enough for tensor cores stores every patch, and a long sum stores its parts.
    /// For a slab, that takes no more than the whole input and output, unless the product would get small.
    fn slabs(&self) -> Vec<Slab> {
        let product = |len: fn(&ProductAxis) -> usize| self.axes.iter().map(len).product::<usize>();
        let ([inputs, outputs], whole) = (self.channels, self.whole());
        let (columns, terms) =
            (outputs * product(|axis| axis.phases), inputs * product(|axis| axis.taps));
        let scratch = if columns < LARGE.0 { 0 } else { terms } + columns * (terms / MAX_TERMS);
        let places = self.batch * product(|axis| axis.places);
        let read = inputs.saturating_mul(product(|axis| axis.stride));
        let room = places
            .saturating_mul(read.saturating_add(columns))
            .max(2 * LARGE.2 / LARGE.0 / self.groups);
        cut(whole, room.checked_div(scratch).unwrap_or(places).max(1))
    }
}

/// Even pieces of at most `most` places, cut along as few of the first axes as will do.
fn cut(slab: Slab, most: usize) -> Vec<Slab> {
    let places: usize = slab.iter().map(Range::len).product();
    let Some(axis) = slab.iter().position(|range| range.len() > 1).filter(|_| places > most) else {
        return vec![slab];
    };
    let (range, len) = (slab[axis].clone(), slab[axis].len());
    let step = len.div_ceil(len.div_ceil((most / (places / len)).max(1)));
    let piece = |start: usize| {
        let mut piece = slab.clone();
        piece[axis] = start..range.end.min(start + step);
        cut(piece, most)
    };
    range.clone().step_by(step).flat_map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slabs_hold_each_place_once() {
        let places = |slab: &Slab| {
            let [a, b, c] = [0, 1, 2].map(|axis| slab[axis].clone());
            (0..3 * 5 * 7).filter(move |at| {
                a.contains(&(at / 35)) && b.contains(&(at / 7 % 5)) && c.contains(&(at % 7))
            })
        };
        for most in 1..=110 {
            let slabs = cut(vec![0..3, 0..5, 0..7], most);
            assert!(slabs.iter().all(|slab| (1..=most).contains(&places(slab).count())));
            assert!(slabs.iter().flat_map(places).eq(0..3 * 5 * 7), "{slabs:?}");
        }
    }
}
