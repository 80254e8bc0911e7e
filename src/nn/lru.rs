//! The linear recurrent unit, of Orvieto et al. (2023).

use argand_backends::wide;
use burn::config::Config;
use burn::module::{Module, Param};
use burn::tensor::{Distribution, Tensor, TensorCreationOptions};
use burn_core as burn;

use super::{ComplexInitializer, check_features, initializer};
use crate::storage::Storage;
use crate::{Complex, ComplexParam, ComplexTensor, MatmulTensorExt, RealTensorExt, ScanOptions};

/// Makes an [`Lru`].
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct LruConfig {
    /// The features of the input and of the output.
    pub d_model: usize,
    /// The length of the complex state.
    pub d_state: usize,
    /// The eigenvalues start uniformly on the ring from this modulus to `r_max`.
    #[config(default = 0.0)]
    pub r_min: f64,
    /// At most 1. The nearer it is, the longer the memory.
    #[config(default = 1.0)]
    pub r_max: f64,
    /// Their phases start between zero and this.
    #[config(default = "core::f64::consts::TAU")]
    pub max_phase: f64,
}

/// A diagonal linear recurrence over a real sequence `u`, computed by one scan:
///
/// ```text
/// lambda = exp(-exp(nu_log) + i exp(theta_log))
/// h[t]   = lambda * h[t-1] + exp(gamma_log) * (b u[t])
/// y[t]   = real(c h[t]) + d * u[t]
/// ```
///
/// Half precision is computed in `f32`, since it would round a modulus of 0.999 to one.
#[derive(Module, Debug)]
#[non_exhaustive]
pub struct Lru {
    /// `[d_state]`.
    pub nu_log: Param<Tensor<1>>,
    /// `[d_state]`.
    pub theta_log: Param<Tensor<1>>,
    /// `[d_state]`. It starts where the state has the variance of `b u`.
    pub gamma_log: Param<Tensor<1>>,
    /// `[d_state, d_model]`.
    pub b: ComplexParam<2>,
    /// `[d_model, d_state]`.
    pub c: ComplexParam<2>,
    /// `[d_model]`.
    pub d: Param<Tensor<1>>,
}

impl LruConfig {
    /// Makes the layer, with the paper's initial values.
    #[track_caller]
    pub fn init(&self, options: impl Into<TensorCreationOptions>) -> Lru {
        let (options, &Self { d_model, d_state, r_min, r_max, max_phase }) = (options.into(), self);
        assert!(
            0.0 <= r_min
                && r_min <= r_max
                && r_max <= 1.0
                && max_phase > 0.0
                && max_phase.is_finite(),
            "Lru: the moduli {r_min} to {r_max} must rise within 0 to 1, and the phase {max_phase} be above 0"
        );
        let normal = |shape, variance: f64| {
            ComplexInitializer::Normal { std: variance.sqrt() }.init(shape, 1, 1, options.clone())
        };
        let b = normal([d_state, d_model], 1.0 / d_model.max(1) as f64);
        let c = normal([d_model, d_state], 2.0 / d_state.max(1) as f64);

        // The margin keeps the logarithms finite.
        let dtype = b.val().dtype();
        let uniform = |low: f64, high: f64| {
            let [low, high] = [low, high].map(|bound| bound.clamp(1e-6, 1.0 - 1e-6));
            let options = (&options.device, wide(dtype));
            ComplexTensor::random([d_state], Distribution::Uniform(low, high), options).re()
        };
        let (square, phase) =
            (uniform(r_min * r_min, r_max * r_max), uniform(0.0, 1.0) * max_phase);
        let real = |value: ComplexTensor<1>| initializer::real(value.cast(dtype));
        Lru {
            nu_log: real((square.clone().log() * -0.5).log()),
            theta_log: real(phase.log()),
            gamma_log: real((-square).log1p() * 0.5),
            b,
            c,
            d: initializer::real(ComplexTensor::random(
                [d_model],
                Distribution::Normal(0.0, 1.0),
                options,
            )),
        }
    }
}

impl Lru {
    /// Keeps the shape `[batch, length, d_model]`. The state starts at zero.
    #[track_caller]
    pub fn forward(&self, input: Tensor<3>) -> Tensor<3> {
        self.run(input, ScanOptions::new()).0
    }

    /// [`Self::forward`] from a `state` of `[batch, d_state]`. It also gives the last state, so a
    /// sequence may come in pieces.
    #[track_caller]
    pub fn forward_with_state(
        &self,
        input: Tensor<3>,
        state: ComplexTensor<2>,
    ) -> (Tensor<3>, ComplexTensor<2>) {
        let ([batch, length, _], [d_state]) = (input.dims(), self.nu_log.dims());
        let (found, wanted) = (state.dims(), [batch, d_state]);
        assert!(found == wanted, "Lru: the state is {found:?}, not {wanted:?}");
        if length == 0 {
            return (self.forward(input), state);
        }
        let (dtype, first) = (state.dtype(), state.cast(wide(input.dtype())));
        let (output, states) = self.run(input, ScanOptions::new().initial(first.unsqueeze_dim(1)));
        (output, states.narrow(1, length - 1, 1).squeeze_dim(1).cast(dtype))
    }

    /// The output, and every state.
    #[track_caller]
    fn run(&self, input: Tensor<3>, options: ScanOptions<3>) -> (Tensor<3>, ComplexTensor<3>) {
        check_features("Lru", &input.dims(), 2, self.d.dims()[0]);
        let (dtype, precision) = (input.dtype(), wide(input.dtype()));
        let input = Storage::real("Lru", input).cast(precision).into_tensor::<3>();
        let real = |vector: &Param<Tensor<1>>| {
            let row = Storage::real("Lru", vector.val()).reshape(&[1, 1, vector.dims()[0]]);
            row.cast(precision).into_tensor::<3>()
        };
        let [b, c] = [&self.b, &self.c].map(|matrix| matrix.val().cast(precision).unsqueeze::<3>());

        // Even the real `exp`s are this crate's, since those of wgpu's drivers are far off.
        let [nu, theta, gamma] =
            [&self.nu_log, &self.theta_log, &self.gamma_log].map(|log| real(log).complex().exp());
        let lambda = (theta * Complex::new(0.0, 1.0) - nu).exp();
        let driven = input.clone().matmul_complex(b.transpose() * gamma);
        let states = lambda.linear_scan_with(driven, 1, options);
        let read = states.clone().real_of_matmul(c.transpose());
        let output = (input.complex() * real(&self.d) + read).real();
        (Storage::real("Lru", output).cast(dtype).into_tensor(), states)
    }
}
