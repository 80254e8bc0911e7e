//! `kernel::Complex`, on the host and in a kernel, from one source.

use burn::tensor::DType;
use burn_argand::kernel::{Complex, Real};
use burn_argand::{ComplexTensor, Order};
use cubecl::prelude::*;
use num_complex::Complex64;

use crate::Tests;
use crate::devices::Runtime;
use crate::site::{Site, Values, assert_equal, assert_identical, c};

pub fn add(tests: &mut Tests) {
    match tests.site.dtype {
        DType::F32 => add_for::<f32>(tests),
        DType::F64 => add_for::<f64>(tests),
        _ => {}
    }
}

fn add_for<F: Real>(tests: &mut Tests) {
    if tests.site.runtime == Runtime::Flex {
        tests.add("kernel::scalar::on_the_host", on_the_host::<F>);
    } else {
        #[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
        device::add::<F>(tests);
    }
    // wgpu promises neither a fused multiply-add nor a correctly rounded division.
    if tests.site.runtime != Runtime::Wgpu {
        tests.add(
            "kernel::scalar::tensors_round_as_the_host_does",
            tensors_round_as_the_host_does::<F>,
        );
    }
}

const A: Complex64 = c(7.0, -1.0);
const B: Complex64 = c(2.0, 2.0);

/// The value of each formula at `A` and `B`.
const EXPECTED: [Complex64; 12] = [
    c(9.0, 1.0),
    c(5.0, -3.0),
    c(16.0, 12.0),
    c(1.5, -2.0),
    c(1.0, 1.0),
    c(-7.0, -1.0),
    c(1.5, -1.5),
    c(0.5, -1.0),
    c(0.0, 1.0),
    c(-6.0, 0.0),
    c(9.0, 1.0),
    c(1.0, 1.0),
];

#[cube]
fn formula<F: Real>(a: Complex<F>, b: Complex<F>, #[comptime] which: usize) -> Complex<F> {
    let mut z = a;
    if comptime!(which == 0) {
        z = a + b;
    } else if comptime!(which == 1) {
        z = a - b;
    } else if comptime!(which == 2) {
        z = a * b;
    } else if comptime!(which == 3) {
        z = a / b;
    } else if comptime!(which == 4) {
        z = a % b;
    } else if comptime!(which == 5) {
        z = -a.conj();
    } else if comptime!(which == 6) {
        z = ((a + 1i32 - 0.5f32) * 3i32 / b.re) % 9.75f32;
    } else if comptime!(which == 7) {
        z += b;
        z *= b;
        z -= b;
        z /= b;
        z %= Complex::<F>::new(F::new(2.5), F::new(-0.5)) * 3i32;
        z -= Complex::<F>::new(F::new(0.0), F::new(0.5));
    } else if comptime!(which == 8) {
        z = b.dividing(b.im).subtracted_from(F::new(0.5)) * 2i32;
    } else if comptime!(which == 9) {
        z = Complex::<F>::default().exp() * (a - b * 2i32).imag() - 1i32;
    } else if comptime!(which == 10) {
        z = a.max_pair(b, Order::Magnitude) + a.min_pair(b, Order::Lexicographic);
    } else {
        let same = (a == z) & (a != b);
        let ordered = a.greater(b, Order::Magnitude) & b.lower_equal(a, Order::Lexicographic);
        z = Complex::<F>::zero() + Complex::<F>::new(truth::<F>(same), truth::<F>(ordered));
    }
    z
}

#[cube]
fn truth<F: Real>(condition: bool) -> F {
    select(condition, F::new(1.0), F::new(0.0))
}

fn narrow<F: Real>(z: Complex64) -> Complex<F> {
    let [re, im] = [z.re, z.im].map(|part| F::from(part).unwrap());
    num_complex::Complex::new(re, im).into()
}

fn widen<F: Real>(z: Complex<F>) -> Complex64 {
    let z = num_complex::Complex::from(z);
    c(z.re.to_f64().unwrap(), z.im.to_f64().unwrap())
}

/// The slow paths round differently, so this also fails if ordinary values are sent down one.
fn tensors_round_as_the_host_does<F: Real>(site: &Site) {
    let [left, right] = [6, 7].map(|seed| site.uniform(seed, 2000, 8.0));
    let (a, b) = (site.vector(&left), site.vector(&right));
    let check = |found: Vec<_>, host: fn(Complex<F>, Complex<F>) -> Complex<F>| {
        let pairs = left.iter().zip(&right);
        let expected: Vec<_> = pairs.map(|(&a, &b)| widen(host(narrow(a), narrow(b)))).collect();
        assert_identical(&found, &expected);
    };
    check((a.clone() * b.clone()).values(), |a, b| a * b);
    check((a.clone() / b.clone()).values(), |a, b| a / b);
    macro_rules! functions {
        ($($name:ident)*) => {$(check(a.clone().$name().values(), |a, _| a.$name());)*};
    }
    functions!(recip square sqrt rsqrt exp exp2 expm1 sigmoid log log2 log10 log1p);
    functions!(sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh);
    check(a.clone().powc(b.clone()).values(), Complex::powc);
    check(a.clone().powf(b.clone().real()).values(), |a, b| a.powf(b.re));
    let polar = ComplexTensor::from_polar(a.real(), b.real());
    check(polar.values(), |a, b| Complex::from_polar(a.re, b.re));
}

fn on_the_host<F: Real>(_: &Site) {
    let (a, b) = (narrow::<F>(A), narrow::<F>(B));
    let found: Vec<_> = (0..EXPECTED.len()).map(|which| widen(formula(a, b, which))).collect();
    assert_equal(&found, &EXPECTED);
    assert_eq!(widen((a + 1i8) * 2i16 - 3i64 + 0.5f64), c(13.5, -2.0));
}

#[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
mod device {
    use burn_argand::kernel::SharedComplex;

    use super::*;
    use crate::kernel::raw::{self, Buffer};

    pub fn add<F: Real>(tests: &mut Tests) {
        tests.add("kernel::scalar::in_a_kernel", in_a_kernel::<F>);
        // CubeCL's SPIR-V for shared memory is invalid there, and crashes the driver.
        let name = tests.site.table.name();
        let is_unusable = name.contains("llvmpipe") && name.contains("spirv");
        tests.add_or_ignore(is_unusable, "kernel::scalar::in_shared_memory", in_shared_memory::<F>);
    }

    #[cube(launch)]
    #[allow(clippy::needless_range_loop)]
    fn formulas<F: Real>(values: &mut [Vector<F, Const<2>>], #[comptime] count: usize) {
        let a = Complex::<F>::from_vector(values[0]);
        let b = Complex::<F>::from_vector(values[1]);
        #[unroll]
        for which in 0..count {
            values[which] = formula::<F>(a, b, which).to_vector::<F>();
        }
    }

    fn in_a_kernel<F: Real>(site: &Site) {
        let values = Buffer::new(site, site.dtype, &[A, B].repeat(EXPECTED.len() / 2));
        let (count, dim) = (CubeCount::new_1d(1), CubeDim::new_1d(1));
        formulas::launch::<F>(&raw::client(site), count, dim, values.arg(1), EXPECTED.len());
        assert_equal(&values.read(), &EXPECTED);
    }

    /// Each of two units takes the other's value.
    #[cube(launch)]
    fn swap<F: Real>(values: &mut [Vector<F, Const<2>>]) {
        let mut shared = SharedComplex::<F>::new(2usize);
        let unit = UNIT_POS as usize;
        shared.write(unit, Complex::<F>::from_vector(values[unit]));
        sync_cube();
        values[unit] = shared.read(unit ^ 1).to_vector::<F>();
    }

    fn in_shared_memory<F: Real>(site: &Site) {
        let values = Buffer::new(site, site.dtype, &[A, B]);
        let (count, dim) = (CubeCount::new_1d(1), CubeDim::new_1d(2));
        swap::launch::<F>(&raw::client(site), count, dim, values.arg(1));
        assert_equal(&values.read(), &[B, A]);
    }
}
