//! The async forms of reads, and the async twins of the `try_` forms.

use std::thread;

use burn::tensor::{DType, Tensor};
use burn_argand::linalg::{self, Cholesky, Lu, SvdOptions, Triangle};
use burn_argand::nn::ComplexEmbeddingConfig;
use burn_argand::{ComplexTensor, Error, Nufft, NufftOptions, PreparedIndex, StftOptions, Update};

use crate::site::{NAN, Site, Values, assert_equal, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(tests, reads, indices, crowded_indices, matrices, windows_and_points);
    }
}

/// Awaits on another thread, as an executor may. So the future must be `Send`, and borrow nothing.
fn awaited<T: Send + 'static>(future: impl Future<Output = T> + Send + 'static) -> T {
    thread::spawn(|| cubecl::future::block_on(future)).join().unwrap()
}

/// Asserts that each future fails, with a message that has these words.
macro_rules! assert_fail {
    ($words:expr; $($future:expr),+ $(,)?) => {$(
        let error: Error = awaited($future).err().expect(stringify!($future));
        assert!(error.to_string().contains($words), "{}: {error}", stringify!($future));
    )+};
}

fn reads(site: &Site) {
    let values = [c(1.0, 2.0), c(-3.0, 0.5)];
    let z = awaited(ComplexTensor::<1>::try_from_data_async(values, site.options()));
    let z = z.unwrap();
    assert_eq!(awaited(z.to_data_async()).unwrap().to_vec(), values);
    assert_eq!(awaited(z.try_to_data_async()).unwrap().dtype(), DType::F32);
    assert_eq!(awaited(z.to_data_as_async::<f64>()).unwrap(), values.into());
    assert_eq!(awaited(z.try_to_vec_as_async()).unwrap(), values);
    assert_eq!(awaited(z.clone().sum().try_into_scalar_async()), Ok(c(-2.0, 2.5)));
    assert_eq!(awaited(z.clone().all_close_async(z.clone(), None, None)), Ok(true));
    assert_eq!(awaited(z.clone().all_close_async(-z.clone(), None, None)), Ok(false));
    let chosen = awaited(z.clone().mask_select_async(z.real().lower_elem(0)));
    assert_equal(&chosen.unwrap().values(), &values[1..]);
}

fn indices(site: &Site) {
    let z = || site.vector(&[c(1.0, 2.0), c(3.0, 4.0)]);
    let (turned, bad) = (|| site.ints(&[1, 0], [2]), || site.ints(&[0, 2], [2]));
    let gathered = awaited(z().try_gather_async(0, turned()));
    assert_equal(&gathered.unwrap().values(), &[c(3.0, 4.0), c(1.0, 2.0)]);
    let scattered = awaited(z().try_scatter_async(0, turned(), z(), Update::Add));
    assert_equal(&scattered.unwrap().values(), &[c(4.0, 6.0); 2]);

    let embedding = ComplexEmbeddingConfig::new(2, 3).init(site.options());
    assert_fail!(
        "index 2 is out of range";
        z().try_gather_async(0, bad()),
        z().try_select_async(0, bad()),
        z().try_take_async::<1, 1>(0, bad()),
        z().try_gather_nd_async::<2, 1>(site.ints(&[0, 2], [2, 1])),
        z().try_scatter_async(0, bad(), z(), Update::Mul),
        z().try_select_assign_async(0, bad(), z(), Update::Assign),
        z().try_scatter_nd_async(site.ints(&[0, 2], [2, 1]), z(), Update::Add),
        PreparedIndex::try_new_async(bad(), 2),
        embedding.try_forward_async(site.ints(&[0, 2], [1, 2])),
    );
    assert_fail!("index 0 is out of range"; site.vector(&[]).try_gather_async(0, bad()));
}

/// A blocking scatter samples so many indices before it chooses its strategy.
fn crowded_indices(site: &Site) {
    const COUNT: usize = 1 << 16;
    let scatter = |last: i64| {
        let indices = site.ints(&[vec![0; COUNT - 1], vec![last]].concat(), [COUNT]);
        let [slots, ones] = [4096, COUNT].map(|len| ComplexTensor::ones([len], site.options()));
        slots.try_scatter_async(0, indices, ones, Update::Add)
    };
    let sums = awaited(scatter(1)).unwrap().values();
    assert_equal(&sums[..3], &[c(COUNT as f64, 0.0), c(2.0, 0.0), c(1.0, 0.0)]);
    assert_fail!("index -1 is out of range"; scatter(-1));
}

fn matrices(site: &Site) {
    let diagonal =
        |last: f64| site.complex(&[c(4.0, 0.0), c(0.0, 0.0), c(0.0, 0.0), c(last, 0.0)], [2, 2]);
    let b = || site.vector(&[c(4.0, 8.0), c(1.0, 0.0)]);
    let x = awaited(linalg::try_solve_async(diagonal(0.5), b()));
    assert_equal(&x.unwrap().values(), &[c(1.0, 2.0), c(2.0, 0.0)]);
    let (w, _) = awaited(linalg::try_eigh_async(diagonal(1.0))).unwrap();
    assert_equal(&w.values(), &[c(1.0, 0.0), c(4.0, 0.0)]);

    assert_fail!(
        "singular";
        linalg::try_solve_async(diagonal(0.0), b()),
        linalg::try_inverse_async(diagonal(0.0)),
        linalg::try_solve_triangular_async(diagonal(0.0), b(), Triangle::Lower),
        Lu::try_new_async(diagonal(0.0)),
    );
    assert_fail!(
        "not positive definite";
        linalg::try_cholesky_async(diagonal(-1.0), false),
        linalg::try_eigh_generalized_async(diagonal(1.0), diagonal(-1.0)),
        Cholesky::try_new_async(diagonal(-1.0)),
    );
    assert_fail!(
        "is not finite";
        linalg::try_eigh_async(diagonal(NAN)),
        linalg::try_eig_async(diagonal(NAN)),
        linalg::try_svd_async(diagonal(NAN), SvdOptions::new()),
    );
}

fn windows_and_points(site: &Site) {
    let frames = |bins| ComplexTensor::<2>::ones([3, bins], site.options());
    let (zeros, options) = (|| Tensor::zeros([4], site.options()), StftOptions::new(4));
    assert_fail!(
        "the window cannot be inverted";
        frames(3).try_istft_async::<1>(zeros(), options),
        frames(4).try_istft_complex_async::<1>(zeros(), options),
    );

    let plan =
        |x: f64| Nufft::try_new_async(site.real(&[0.0, x], [1, 2]), [4], NufftOptions::default());
    let samples = awaited(plan(0.0)).unwrap().forward(frames(4));
    site.assert_close(&samples.values(), &[c(4.0, 0.0); 6], 3e-5 / site.epsilon());
    assert_fail!("point 1 is not finite"; plan(NAN));
}
