//! Convolutions on CubeCL and Flex, as products that read overlapping windows in place (implicit GEMM).

mod embedding;
mod product;

use argand_ops::expr::Kind::Complex;
use argand_ops::{Frames, Window};
use burn_core::backend::TensorMetadata;
use burn_core::backend::tensor::FloatTensor;

use self::embedding::{Embedding, embedded};
use self::product::{Operand, Product, ProductAxis};
use crate::extension::{Execute, first, shown};
use crate::{ComplexOps, ConvAxis, ConvOperand, ConvSpec, element_shape};

impl<B: ComplexOps> Execute<B> for ConvSpec {
    fn execute(self, inputs: Vec<FloatTensor<B>>) -> Vec<FloatTensor<B>> {
        let [left, right] = first(inputs);
        vec![match self.result {
            ConvOperand::Input => self.transposed::<B>(left, right),
            _ => self.direct::<B>(left, right),
        }]
    }
}

impl ConvSpec {
    /// The output from the weight, or the weight from the output.
    fn direct<B: ComplexOps>(
        &self,
        input: FloatTensor<B>,
        other: FloatTensor<B>,
    ) -> FloatTensor<B> {
        let padding = |axis: &ConvAxis| Embedding {
            offset: axis.padding as isize,
            step: 1,
            len: axis.span(),
        };
        let input =
            self.operand(ConvOperand::Input, embedded::<B>(input, self.axes.iter().map(padding)));
        let axis = |&ConvAxis { taps, places, stride, dilation, .. }: &ConvAxis| ProductAxis {
            places,
            taps,
            phases: 1,
            stride,
            dilation,
        };
        let product = self.product(self.channels, self.axes.iter().map(axis).collect());
        let other = self.operand(self.given()[1], other);
        match self.result {
            ConvOperand::Weight => product.weight::<B>(input, other),
            _ => product.output::<B>(input, other, product.weight_axes()),
        }
    }

    /// The input, as a convolution of the output with the flipped weight.
    fn transposed<B: ComplexOps>(
        &self,
        weight: FloatTensor<B>,
        output: FloatTensor<B>,
    ) -> FloatTensor<B> {
        let axes: Vec<_> = self.axes.iter().copied().map(TransposedAxis::new).collect();
        let output = embedded::<B>(output, axes.iter().map(|axis| axis.output));
        let weight = embedded::<B>(weight, axes.iter().map(|axis| axis.weight));
        let mut weight = self.operand(ConvOperand::Weight, weight);
        for (at, TransposedAxis { product: ProductAxis { taps, phases, .. }, .. }) in
            axes.iter().enumerate().rev()
        {
            let frames = Frames { of: weight.window, axis: 2 + at, hop: *phases, size: *phases };
            weight.window = Window::framed(frames).sliced(2 + at, 0..*taps, -1);
        }
        let [inputs, outputs] = self.channels;
        let product =
            self.product([outputs, inputs], axes.iter().map(|axis| axis.product).collect());
        let output = self.operand(ConvOperand::Output, output);
        let all = product.output::<B>(output, weight, product.transposed_weight_axes());
        let mut kept = Window::whole(&element_shape(&all.shape(), Complex));
        for (at, (own, axis)) in axes.iter().zip(&self.axes).enumerate() {
            kept = kept.sliced(2 + at, own.skipped..own.skipped + axis.len, 1);
        }
        shown::<B>(all, kept, Complex)
    }

    fn product(&self, channels: [usize; 2], axes: Vec<ProductAxis>) -> Product {
        Product { batch: self.batch, groups: self.groups, channels, axes }
    }

    fn operand<T: TensorMetadata>(&self, role: ConvOperand, tensor: T) -> Operand<T> {
        let window = Window::whole(&element_shape(&tensor.shape(), Complex));
        Operand { tensor, window, is_conjugated: self.conjugated == Some(role) }
    }
}

/// An axis of a transposed convolution, as one of a convolution with a stride of one.
///
/// The polyphase decomposition removes the stride: the results that are a stride apart share their taps.
/// It needs a kernel without dilation, so zeros go between its taps. Where that would waste more, they go
/// between the elements of the output instead.
struct TransposedAxis {
    output: Embedding,
    weight: Embedding,
    product: ProductAxis,
    /// The results before the first that is wanted.
    skipped: usize,
}

impl TransposedAxis {
    fn new(axis: ConvAxis) -> Self {
        let ConvAxis { len, taps, stride, dilation, padding, .. } = axis;
        let (phases, taps, [output_step, weight_step], dilation) = match stride > dilation {
            true => (stride, axis.extent().div_ceil(stride), [1, dilation], 1),
            false => (1, taps, [stride, 1], dilation),
        };
        let (first, reach) = (padding / phases, (taps - 1) * dilation);
        let places = (padding + len).div_ceil(phases) - first;
        Self {
            output: Embedding {
                offset: reach as isize - first as isize,
                step: output_step,
                len: places + reach,
            },
            weight: Embedding { offset: 0, step: weight_step, len: taps * phases },
            product: ProductAxis { places, taps, phases, stride: 1, dilation },
            skipped: padding % phases,
        }
    }
}
