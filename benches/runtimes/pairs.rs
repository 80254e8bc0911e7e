//! Some of the same work on two of Burn's real tensors, by the textbook formulas that users write
//! without this crate. They overflow, and Burn's `matmul` rounds to TF32.

use burn::tensor::{Device, Distribution, IndexingUpdateOp, Int, Tensor};

use super::fold::Form;
use super::index::Spread;
use super::matmul::side;
use super::work::{CHAIN_BACKWARD, Call, Setting, Work};

#[derive(Clone)]
struct Pair<const D: usize>(Tensor<D>, Tensor<D>);

impl<const D: usize> Pair<D> {
    fn normal(device: &Device, setting: Setting, shape: [usize; D]) -> Self {
        let part =
            || Tensor::random(shape, Distribution::Normal(0.0, 0.7), (device, setting.dtype));
        Self(part(), part())
    }

    fn each(self, op: impl Fn(Tensor<D>) -> Tensor<D>) -> Self {
        Self(op(self.0), op(self.1))
    }

    fn product(self, Self(c, d): Self, times: fn(Tensor<D>, Tensor<D>) -> Tensor<D>) -> Self {
        let Self(a, b) = self;
        Self(times(a.clone(), c.clone()) - times(b.clone(), d.clone()), times(a, d) + times(b, c))
    }

    fn mul(self, other: Self) -> Self {
        self.product(other, Tensor::mul)
    }

    fn conj(self) -> Self {
        Self(self.0, -self.1)
    }

    fn abs_square(self) -> Tensor<D> {
        self.0.square() + self.1.square()
    }

    fn angle(self) -> Tensor<D> {
        self.1.atan2(self.0)
    }

    fn polar(modulus: Tensor<D>, angle: Tensor<D>) -> Self {
        Self(modulus.clone() * angle.clone().cos(), modulus * angle.sin())
    }

    fn exp(self) -> Self {
        Self::polar(self.0.exp(), self.1)
    }
}

fn chain([a, b, c]: [Pair<3>; 3]) -> Tensor<3> {
    let product = a.mul(b.conj());
    Pair(product.0 + c.0, product.1 + c.1).exp().abs_square().sqrt()
}

/// Each line has a name and its call. The share of the copy is left out.
macro_rules! work {
    ($($name:expr => $call:ident($($argument:expr),*);)*) => {
        &[$(Work {
            name: $name,
            bytes: |_| 0,
            prepare: |device, setting| $call(device, setting, $($argument),*),
        }),*]
    };
}

pub const PAIRS: &[Work] = work! {
    "mul" => shaped(Form::Long, |[a, b]| a.mul(b));
    "div" => shaped(Form::Long, |[a, b]| {
        let norm = b.clone().abs_square();
        a.mul(b.conj()).each(|part| part / norm.clone())
    });
    "abs" => shaped(Form::Long, |[a]| a.abs_square().sqrt());
    "angle" => shaped(Form::Long, |[a]| a.angle());
    "sqrt" => shaped(Form::Long, |[a]| Pair::polar(a.clone().abs_square().sqrt().sqrt(), a.angle() / 2));
    "exp" => shaped(Form::Long, |[a]| a.exp());
    "log" => shaped(Form::Long, |[a]| Pair(a.clone().abs_square().log() / 2, a.angle()));
    "chain" => shaped(Form::Long, chain);
    CHAIN_BACKWARD => shaped(Form::Long, |inputs| {
        let result = chain(inputs.map(|input| input.each(|part| part.autodiff().require_grad())));
        (result.backward(), result)
    });
    "sum" => shaped(Form::Long, |[z]| z.each(|part| part.sum().unsqueeze()));
    "sum_last" => shaped(Form::Last, |[z]| z.each(|part| part.sum_dim(2)));
    "sum_middle" => shaped(Form::Middle, |[z]| z.each(|part| part.sum_dim(1)));
    "inner_last" => shaped(Form::Last, |[a, b]| a.mul(b.conj()).each(|part| part.sum_dim(2)));
    "cumsum_last" => shaped(Form::Last, |[z]| z.each(|part| part.cumsum(2)));
    "gather" => indexed(|slots, indices, _| slots.gather(0, indices));
    "scatter_add" => indexed(|slots, indices, values| slots.scatter(0, indices, values, IndexingUpdateOp::Add));
    "matmul_4096" => product(|setting| [1, side(setting, 4096), side(setting, 4096)]);
    "matmul_batch16" => product(|setting| [(setting.elements / 1024).max(1), 16, 16]);
};

fn shaped<const N: usize, T: 'static>(
    device: &Device,
    setting: Setting,
    form: Form,
    op: fn([Pair<3>; N]) -> T,
) -> Call {
    // A last axis of one would keep Burn from reading in vectors.
    let shape = match form.shape(setting.elements) {
        [outer, len, 1] => [1, outer, len],
        shape => shape,
    };
    let inputs = core::array::from_fn(|_| Pair::normal(device, setting, shape));
    Box::new(move || Box::new(op(inputs.clone())))
}

fn indexed(
    device: &Device,
    setting: Setting,
    op: fn(Tensor<1>, Tensor<1, Int>, Tensor<1>) -> Tensor<1>,
) -> Call {
    let [slots, values] =
        [setting.slots, setting.updates].map(|len| Pair::normal(device, setting, [len]));
    let indices = Spread::Even.indices(device, setting);
    Box::new(move || {
        let (slots, values) = (slots.clone(), values.clone());
        Box::new(Pair(
            op(slots.0, indices.clone(), values.0),
            op(slots.1, indices.clone(), values.1),
        ))
    })
}

fn product(device: &Device, setting: Setting, shape: fn(Setting) -> [usize; 3]) -> Call {
    let [a, b] = [(); 2].map(|()| Pair::normal(device, setting, shape(setting)));
    Box::new(move || Box::new(a.clone().product(b.clone(), Tensor::matmul)))
}
