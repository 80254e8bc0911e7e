//! Every family of kernels at sizes that reach each of its regimes, against Flex in `f64`.
//!
//! The fixtures are too small for shared memory and barriers, which is where a browser's compiler differs.

use burn::tensor::{DType, Int, Tensor};
use burn_argand::Order::{Lexicographic, Magnitude};
use burn_argand::linalg::{self, Triangle};
use burn_argand::{
    ComplexTensor, FftTensorExt, Nufft, NufftOptions, OneLess, PreparedIndex, Rank, RealTensorExt,
    Update,
};
use wasm_bindgen_test::{console_log, wasm_bindgen_test};

use crate::site::{EPSILON, Site, assert_near, values};

/// Compares what `$result` is on WebGPU with Flex's, within this many epsilons.
macro_rules! compare {
    ($epsilons:expr, |$site:ident| $($result:expr),+ $(,)?) => {$(
        console_log!("{}", stringify!($result));
        let [found, expected] = [Site::webgpu().await, Site { dtype: DType::F64, ..Site::flex() }]
            .map(|site| { let $site = &site; $result });
        let (found, expected) = (values(found).await, values(expected).await);
        assert_near(&found, &expected, $epsilons * EPSILON, stringify!($result));
    )+};
}

/// A long expression and its gradients, which together would take more than eight buffers.
fn chain(site: &Site) -> ComplexTensor<2> {
    let leaves: Vec<_> =
        (0..9).map(|seed| site.uniform(seed, [40, 50]).autodiff().require_grad()).collect();
    let value = leaves.iter().fold(leaves[0].clone(), |z, leaf| z * leaf + 1).sum_dim(1);
    let grads = value.clone().real().backward();
    let gradients = leaves.iter().map(|leaf| leaf.grad(&grads).unwrap());
    ComplexTensor::cat(gradients.chain([value.without_autodiff()]).collect(), 1)
}

#[wasm_bindgen_test]
async fn expressions() {
    compare!(8.0, |site| chain(site), site.uniform(0, [70, 90]).t() * site.uniform(1, [90, 70]));
}

#[wasm_bindgen_test]
async fn transforms() {
    for len in [64, 1000, 1009, 4096, 30_000] {
        compare!(8.0, |site| site.uniform(0, [3, len]).fft(1));
    }
    compare!(
        8.0,
        |site| site.uniform(0, [48, 80]).ifft2(),
        site.uniform(0, [2, 6000]).real().rfft(1),
        site.uniform(0, [2, 257]).irfft(1, 512).complex(),
    );
}

#[wasm_bindgen_test]
async fn reductions_and_scans() {
    for shape in [[2, 70_000], [300, 200]] {
        for dim in [0, 1] {
            compare!(
                8.0,
                |site| site.uniform(0, shape).sum_dim(dim),
                site.uniform(0, shape).var(dim).complex(),
                site.uniform(0, shape).max_dim_with_indices(dim, Lexicographic).0,
                site.uniform(0, shape).cumsum(dim),
                (site.uniform(0, shape) / 2).linear_scan(site.uniform(1, shape), dim),
            );
        }
    }
}

#[wasm_bindgen_test]
async fn sorts() {
    for shape in [[50, 20], [3, 900], [1, 40_000]] {
        compare!(
            0.1,
            |site| site.uniform(0, shape).sort(1, Lexicographic),
            site.uniform(0, shape).topk(5, 1, Magnitude),
        );
    }
}

#[wasm_bindgen_test]
async fn products() {
    for [batch, rows, inner, columns] in
        [[1, 70, 90, 50], [1, 300, 600, 1], [1, 16, 5000, 16], [200, 8, 8, 8], [40, 130, 20, 130]]
    {
        compare!(8.0, |site| site
            .uniform(0, [batch, rows, inner])
            .matmul(site.uniform(1, [batch, inner, columns])));
    }
}

/// Indices that reach each of the `slots` as often as the others.
fn indices(site: &Site, count: usize, slots: usize) -> Tensor<1, Int> {
    site.ints(&(0..count).map(|at| (at * 7919 % slots) as i32).collect::<Vec<_>>(), [count])
}

/// The result of a scatter, and the gradient of its sum by the values.
fn scattered(site: &Site, count: usize, update: Update) -> ComplexTensor<1> {
    let (slots, order) = (site.uniform(0, [count / 4]), indices(site, count, count / 4));
    let values = site.uniform(1, [count]).autodiff().require_grad();
    let result = slots.autodiff().scatter(0, order.autodiff(), values.clone(), update);
    let gradient = values.grad(&result.clone().sum().real().backward()).unwrap();
    ComplexTensor::cat(vec![result.without_autodiff(), gradient], 0)
}

#[wasm_bindgen_test]
async fn indexing() {
    for count in [200, 20_000] {
        for update in [Update::Add, Update::Mul, Update::Max(Lexicographic)] {
            compare!(4.0, |site| scattered(site, count, update));
        }
        compare!(
            4.0,
            |site| site.uniform(0, [50, 3]).select(0, indices(site, count, 50)),
            site.uniform(0, [count]).select_assign(
                0,
                &PreparedIndex::new(indices(site, count, count), count),
                site.uniform(1, [count]),
                Update::Assign
            ),
        );
    }
}

/// Registers, a part of a cube, a whole cube, and blocks.
const SIDES: [usize; 4] = [4, 12, 40, 70];

/// Two matrices with a condition number of about five.
fn regular(site: &Site, side: usize) -> ComplexTensor<3> {
    let eye = ComplexTensor::eye(side, site.options()).unsqueeze::<3>();
    site.uniform(0, [2, side, side]) / (side as f64).sqrt() + 2 * eye
}

fn definite(site: &Site, side: usize) -> ComplexTensor<3> {
    regular(site, side) + regular(site, side).adjoint()
}

#[wasm_bindgen_test]
async fn factorisations() {
    for side in SIDES {
        let rhs = |site: &Site| site.uniform(1, [2, side, 3]);
        compare!(
            32.0,
            |site| linalg::solve(regular(site, side), rhs(site)),
            linalg::solve_triangular(regular(site, side), rhs(site), Triangle::Upper),
            linalg::inverse(regular(site, side)),
            linalg::slogdet(regular(site, side)).0,
            linalg::cholesky(definite(site, side), false),
            linalg::qr(regular(site, side), true).0,
            linalg::expm(regular(site, side)),
        );
    }
    // Past 256 columns, an LU solves within its own buffer.
    compare!(
        64.0,
        |site| linalg::solve(regular(site, 260), site.uniform(1, [2, 260])),
        linalg::qr(site.uniform(0, [1, 2100, 9]), true).0,
    );
}

/// Vectors are sensitive where values are close, so these put the factors together again.
#[wasm_bindgen_test]
async fn decompositions() {
    for side in SIDES {
        compare!(
            8.0 * side as f64,
            |site| {
                let (w, v) = linalg::eigh(definite(site, side));
                (v.clone() * w).matmul(v.adjoint())
            },
            {
                let (u, s, vh) = linalg::svd(regular(site, side));
                (u * s).matmul(vh)
            },
            {
                let (w, v) = linalg::eig(regular(site, side));
                (v.clone() * w).matmul(linalg::inverse(v))
            },
            linalg::eigvalsh(definite(site, side)).complex(),
            linalg::svdvals(regular(site, side)).complex(),
            linalg::lstsq(site.uniform(0, [1, 3 * side, side]), site.uniform(1, [1, 3 * side, 2])),
        );
    }
}

async fn non_uniform<const N: usize, const D: usize>(modes: [usize; N], image: [usize; D])
where
    Rank<N>: OneLess<D>,
{
    const TOLERANCE: f64 = 1e-5;
    let options = || NufftOptions::default().tolerance(TOLERANCE);
    let plan = |site: &Site| Nufft::new((site.uniform(0, [N, 500]) * 4).real(), modes, options());
    compare!(
        3.0 * TOLERANCE / EPSILON,
        |site| plan(site).forward(site.uniform(1, image)),
        plan(site).adjoint::<D>(site.uniform(1, [2, 500])),
        plan(site).normal(site.uniform(1, image)),
        plan(site).density(2).complex(),
    );
}

#[wasm_bindgen_test]
async fn non_uniform_transforms() {
    non_uniform([100], [2, 100]).await;
    non_uniform([20, 15], [2, 20, 15]).await;
    non_uniform([8, 6, 7], [2, 8, 6, 7]).await;
}
