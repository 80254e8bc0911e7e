//! The cases of tests/reference/tensors.py. The browser's tests run them too.

use burn::tensor::ops::{GridSampleOptions, PadMode};
use burn::tensor::{Int, Tensor, s};
use burn_argand::Order::{Lexicographic, Magnitude};
use burn_argand::linalg::{Cholesky, Lu, Triangle};
use burn_argand::{
    ComplexTensor, ConvolveMode, FftNorm, FftOptions, FftTensorExt, MatmulTensorExt,
    NumericTensorExt, RealTensorExt, ScanOptions, StftOptions, Update, einsum, linalg,
};
use num_complex::Complex64;

use crate::reference;
use crate::site::{assert_each, c};

pub type Z = ComplexTensor<3>;

/// A result of any rank: its shape, and its elements in a row.
type Flat = (Vec<usize>, ComplexTensor<1>);

type Case = (&'static str, fn(Z, Z, isize) -> Flat);

/// The bound on an error, in epsilons of the largest expected modulus. Moving elements has none.
const FOLD_ERROR: f64 = 4.0;
const FACTOR_ERROR: f64 = 16.0;

macro_rules! cases {
    ($($name:literal: |$z:pat_param, $w:pat_param $(, $dim:ident)?| $result:expr,)*) => {
        &[$(($name, |$z, $w, _dim| {
            $(let $dim = _dim;)?
            let result = $result;
            (result.dims().to_vec(), result.reshape([-1]))
        })),*]
    };
}

const SHAPES: &[Case] = cases! {
    "permute": |z, _| z.permute([-1, 0, 1]),
    "swap_dims": |z, _| z.swap_dims(0, 1),
    "movedim": |z, _| z.movedim(vec![0, 2], vec![1, 0]),
    "transpose": |z, _| z.transpose(),
    "t": |z, w| (z + w).t(),
    "adjoint": |z, w| z.adjoint() * w.t(),
    "flip": |z, _| z.flip([0, -1]),
    "expand": |z, _| z.narrow(2, 1, 1).expand([2, -1, 3, 3]),
    "flatten": |z, _| z.t().flatten::<2>(1, -1),
    "squeeze": |z, _| z.slice(s![..1, .., 3..]).squeeze::<1>(),
    "squeeze_dim": |z, _| z.slice(s![..1, .., 3..]).squeeze_dim::<2>(-1),
    "squeeze_dims": |z, _| z.slice(s![..1, 1..2]).squeeze_dims::<1>(&[0, 1]),
    "unsqueeze": |z, _| z.unsqueeze::<5>(),
    "unsqueeze_dims": |z, _| z.unsqueeze_dims::<6>(&[0, -1, -1]),
    "rank_8": |z, _| {
        let turned = z.reshape([2, 1, 3, 1, 2, 1, 1, 2]).permute([7, 6, 5, 4, 3, 2, 1, 0]);
        turned.cumsum(5).sum_dim(3)
    },
    "repeat": |z, _| z.narrow(1, 0, 1).repeat(&[1, 2, 2]),
    "repeat_dim": |z, _| z.narrow(0, 0, 1).repeat_dim(0, 2),
    "zeros_like": |z, w| z.zeros_like() + z.ones_like() * w,
    "slice": |z, _| z.slice(s![1.., ..2, 1..-1]),
    "slice_steps": |z, _| z.slice(s![.., ..;2, 1..;-2]),
    "slice_of_slice": |z, _| z.t().slice_dim(1, s![1..;-1]).slice(s![.., 1.., ..;2]),
    "narrow": |z, _| z.narrow(-1, 1, 3),
    "slice_assign": |z, w| z.slice_assign(s![.., .., 1..3], w.narrow(2, 0, 2)),
    "slice_assign_steps": |z, w| z.slice_assign(s![.., .., ..;-2], w.narrow(2, 0, 2)),
    "slice_fill": |z, _| z.slice_fill(s![1, ..;2], c(2.0, -1.0)),
    "cat": |z, w| Z::cat(vec![z.narrow(2, 0, 1), w.clone().narrow(2, 0, 0), w], -1),
    "cat_first": |z, w| Z::cat(vec![z.t(), w.t().narrow(0, 0, 1)], 0),
    "stack": |z, w| Z::stack::<4>(vec![z.narrow(0, 0, 1), w.narrow(0, 0, 1)], -1),
    "chunk": |z, _| z.chunk(3, 2).remove(1),
    "split": |z, _| z.split(2, 1).remove(1),
    "split_with_sizes": |z, _| z.split_with_sizes(vec![1, 3], -1).remove(1),
    "roll": |z, _| z.roll(&[1, -5], &[1, 2]),
    "pad": |z, _| z.narrow(0, 0, 1).pad([(0, 1), (1, 0)], 1.5),
    "pad_reflect": |z, _| z.narrow(0, 0, 1).pad([(0, 1), (2, 1)], PadMode::Reflect),
    "pad_edge": |z, _| z.narrow(0, 0, 1).pad([(1, 0), (2, 1)], PadMode::Edge),
    "tril": |z, _| z.tril(-1),
    "triu": |z, _| z.triu(1),
    "eye": |z, _| {
        let eye = ComplexTensor::eye(3, (&z.device(), z.dtype()));
        z.slice(s![0, .., ..3]).squeeze() * eye
    },
    "diag": |z, _| z.diag::<2>(),
    "gather_nd": |z, _| z.clone().gather_nd::<2, 2>(tuples(&z)),
    "scatter_nd": |z, w| z.scatter_nd(tuples(&w), w.narrow(0, 0, 1).squeeze::<2>(), Update::Add),
    "view_as_real": |z, _| ComplexTensor::from_real(z.narrow(0, 0, 1).view_as_real::<4>()),
    "diag_embed": |z, _| z.select_dim::<2>(0, 0).t().diag_embed::<3>(),
    "take": |z, _| z.clone().take::<2, 4>(1, tuples(&z)),
    "select_dim": |z, _| z.select_dim::<2>(1, -1),
    "iter_dim": |z, _| Z::cat(z.iter_dim(1).rev().collect(), 0),
    "mask_select": |z, w| z.t().mask_select(w.t().real().greater_elem(0)),
    "view_as_complex": |z, _| ComplexTensor::<2>::view_as_complex(z.imag().narrow(2, 1, 2)),
};

const FOLDS: &[Case] = cases! {
    "trace": |z, _| z.trace::<2>(),
    "dot": |z, w| z.reshape([-1]).dot(w.reshape([-1])),
    "vdot": |z, w| z.reshape([-1]).vdot(w.reshape([-1])),
    "sum_fused": |z, w| (z * w.narrow(0, 0, 1).conj()).exp().sum_dim(2),
    "sum_dims": |z, _| z.sum_dims(&[-1, 0]),
    "sum": |z, _| z.sum(),
    "mean_dims": |z, _| z.mean_dims(&[1, 2]),
    "mean": |z, _| z.mean(),
    "prod_dims": |z, _| z.prod_dims(&[0, 2]),
    "prod": |z, _| z.narrow(0, 0, 1).prod(),
    "max": |z, _| z.max(Magnitude),
    "min": |z, _| z.min(Lexicographic),
    "max_dims": |z, _| z.max_dims(&[0, 2], Magnitude),
    "min_dims": |z, _| z.min_dims(&[1, 2], Magnitude),
    "cumsum_fused": |z, w| (z.flip([1]) * w).cumsum(1),
    "references": |z, w| (&z * &w - &z) / (&w + 3) + &w.real() * -&z + 2 / &z,
    "sum_of_tensors": |z, w| [&z, &w, &z].into_iter().sum::<Z>(),
    "product_of_tensors": |z, w| [z.clone(), w, z].into_iter().product::<Z>(),
    "mul_complex": |z, _| z.real().mul_complex(c(2.0, -1.0)),
    "vdot_all": |z, w| &z * z.clone().vdot_all(&w),
    "dot_all": |z, w| z.dot_all(w.real()),
    "vdot_dims": |z, w| z.vdot_dims(w.narrow(1, 0, 1), &[0, -1]),
    "l2_norm_all": |z, _| z.clone() / z.l2_norm_all(),
    "l2_norm_dims": |z, _| Z::from_real(z.l2_norm_dims(&[2, 0])),
    "sum_dims_squeeze": |z, _| z.sum_dims_squeeze::<1, _>(&[0, 2]),
    "max_abs": |z, _| z.max_abs().complex(),
    "var_mean": |z, _| {
        let (variance, mean) = z.var_mean(2);
        mean + variance
    },
    "cross": |z, w| z.cross(w.narrow(0, 0, 1), 1),
    "grid_sample_2d": |z, w| {
        let grid = (w * 0.875).real().reshape([2, 2, 3, 2]);
        z.unsqueeze_dim::<4>(1).grid_sample_2d(grid, GridSampleOptions::default())
    },
    "linear_scan_real_b": |z, w| {
        let options = ScanOptions::new().initial(w.clone().imag().narrow(2, 0, 1));
        z.linear_scan_with(w.real(), 2, options)
    },
    "linear_scan_real_a": |z, w| z.real().linear_scan(&w, 1),
    "linear_scan_real": |z, w| Z::from_real(z.real().linear_scan(w.imag(), 1)),
    "linear_scan_broadcast": |z, w| z.slice(s![0, 0]).linear_scan(w, 1),
    "linear_scan_broadcast_b": |z, w| z.linear_scan(w.narrow(2, 0, 1), 2),
    "linear_scan_initial": |z, w| {
        let options = ScanOptions::new().initial(w.clone().slice(s![0, .., 1]));
        z.linear_scan_with(w, 2, options)
    },
    "linear_scan_reverse": |z, w| {
        let options = ScanOptions::new().initial(z.clone().narrow(1, 2, 1)).reverse();
        z.narrow(1, 0, 1).linear_scan_with(w, 1, options)
    },
};

/// Each of these runs along the middle axis, and along the last.
const ALONG: &[Case] = cases! {
    "sum_dim": |z, _, dim| z.sum_dim(dim),
    "mean_dim": |z, _, dim| z.mean_dim(dim),
    "prod_dim": |z, _, dim| z.prod_dim(dim),
    "var": |z, _, dim| Z::from_real(z.var(dim)),
    "var_bias": |z, _, dim| Z::from_real(z.var_bias(dim)),
    "std": |z, _, dim| Z::from_real(z.std(dim)),
    "l2_norm": |z, _, dim| Z::from_real(z.l2_norm(dim)),
    "max_dim": |z, _, dim| z.max_dim(dim, Lexicographic),
    "min_dim": |z, _, dim| z.min_dim_with_indices(dim, Magnitude).0,
    "argmax": |z, w, dim| whole(z.argmax(dim, Magnitude), &w),
    "argmin": |z, w, dim| whole(z.argmin(dim, Lexicographic), &w),
    "diff": |z, _, dim| z.diff(dim),
    "unwrap_phase": |z, _, dim| Z::from_real((z + 0.125).unwrap_phase(dim)),
    "unwrap_real": |z, _, dim| Z::from_real((z * 8).real().unwrap_phase(dim)),
    "cummax": |z, _, dim| z.cummax(dim, Lexicographic),
    "cummin": |z, _, dim| z.cummin(dim, Lexicographic),
    "sort": |z, _, dim| z.sort(dim, Lexicographic),
    "argsort": |z, w, dim| whole(z.argsort(dim, Magnitude), &w),
    "topk": |z, _, dim| z.topk(2, dim, Magnitude),
    "median": |z, _, dim| z.median(dim, Lexicographic),
    "cov": |z, _, dim| z.cov(dim, 1),
    "corrcoef": |z, _, dim| z.corrcoef(dim),
    "cumsum": |z, _, dim| z.cumsum(dim),
    "cumprod": |z, _, dim| z.cumprod(dim),
    "linear_scan": |z, w, dim| z.linear_scan(w, dim),
};

const FOURIER: &[Case] = cases! {
    "fft": |z, _| z.fft(1),
    "fft_padded": |z, w| (z * w.narrow(0, 0, 1)).narrow(1, 0, 1).fft_with(-1, scaled(&[11], FftNorm::Ortho)),
    "ifft": |z, _| z.ifft(0),
    "ifft_cut": |z, w| (z + w).ifft_with(2, scaled(&[3], FftNorm::Forward)),
    "fft2": |z, _| z.fft2(),
    "ifft2": |z, _| z.transpose().ifft2(),
    "fftn": |z, _| z.fftn(&[0, 1, 2]),
    "fftn_with": |z, _| z.fftn_with(&[2, 0], scaled(&[2, 3], FftNorm::Forward)),
    "ifftn": |z, _| z.ifftn(&[-1, 0]),
    "ifftn_with": |z, _| z.ifftn_with(&[0, 1], scaled(&[1, 5], FftNorm::Ortho)),
    "rfft": |z, _| z.real().rfft(2),
    "rfft_odd": |z, _| z.imag().rfft(1),
    "rfft_padded": |z, _| z.real().rfft_with(1, scaled(&[6], FftNorm::Forward)),
    "rfft2": |z, _| z.real().rfft2(),
    "rfftn": |z, _| z.real().rfftn(&[2, 0, 1]),
    "rfftn_with": |z, _| z.real().rfftn_with(&[1, 2], scaled(&[2, 7], FftNorm::Ortho)),
    "irfft": |z, _| Z::from_real(z.irfft(2, 6)),
    "irfft_odd": |z, w| Z::from_real((z * w).irfft(1, 5)),
    "irfft_cut": |z, _| Z::from_real(z.irfft(2, 2)),
    "irfft_padded": |z, _| Z::from_real(z.narrow(1, 0, 1).irfft_with(0, scaled(&[8], FftNorm::Ortho))),
    "irfft_default": |z, _| Z::from_real(z.irfft_with(1, FftOptions::new())),
    "irfft2": |z, _| Z::from_real(z.irfft2([2, 7])),
    "irfftn": |z, _| Z::from_real(z.irfftn(&[2, 0, 1], &[3, 2, 4])),
    "irfftn_with": |z, _| Z::from_real(z.irfftn_with(&[0, 1], FftOptions::new().norm(FftNorm::Forward))),
    "hfft": |z, _| Z::from_real(z.hfft(1, 4)),
    "hfft_odd": |z, _| Z::from_real(z.hfft_with(2, scaled(&[5], FftNorm::Forward))),
    "ihfft": |z, _| z.real().ihfft(2),
    "ihfft_odd": |z, _| z.real().ihfft_with(2, scaled(&[5], FftNorm::Ortho)),
    "fftshift": |z, w| z.fftshift(&[1, 2]) + w.imag().fftshift(&[0, 1]),
    "ifftshift": |z, w| z.ifftshift(&[1, 2]) + w.imag().ifftshift(&[0, 1]),
    "convolve_full": |z, w| z.narrow(0, 0, 1).fft_convolve(w.slice(s![..1, ..1, ..3]), &[2], ConvolveMode::Full),
    "convolve_same": |z, w| z.fft_convolve(w.slice(s![..1, ..2, ..3]), &[1, 2], ConvolveMode::Same),
    "convolve_valid": |z, w| Z::from_real(z.real().fft_convolve(w.imag().narrow(2, 0, 2), &[1, 2], ConvolveMode::Valid)),
    "stft": |z, w| z.real().reshape([2, 12]).stft(taps(w, 4), StftOptions::new(4).hop_length(3)),
    "stft_uncentred": |z, w| {
        let options = StftOptions::new(7).hop_length(4).center(false).norm(FftNorm::Ortho);
        z.real().reshape([1, 24]).stft(taps(w, 4), options)
    },
    "stft_complex": |z, w| {
        let options = StftOptions::new(4).hop_length(5).pad_mode(PadMode::Constant(0.0));
        z.reshape([2, 12]).stft(taps(w, 3), options)
    },
    "istft": |z, w| ComplexTensor::from_real(z.istft(taps(w, 6), StftOptions::new(6).hop_length(2).length(9))),
    "istft_uncentred": |z, w| {
        let options = StftOptions::new(7).hop_length(3).center(false).norm(FftNorm::Ortho);
        ComplexTensor::from_real(z.istft(taps(w, 7), options))
    },
    "stft_alone": |z, w| z.real().reshape([24]).stft(taps(w, 4), StftOptions::new(4).hop_length(3)),
    "stft_batched": |z, w| z.reshape([2, 2, 6]).stft(taps(w, 4), StftOptions::new(4).hop_length(3)),
    "istft_alone": |z, w| z.select_dim::<2>(0, 0).istft(taps(w, 6), StftOptions::new(6).hop_length(2)).complex(),
    "istft_batched": |z, w| z.unsqueeze::<4>().istft(taps(w, 6), StftOptions::new(6).hop_length(2)).complex(),
    "fft2_with": |z, _| z.fft2_with(scaled(&[2, 6], FftNorm::Ortho)),
    "ifft2_with": |z, _| z.ifft2_with(scaled(&[4, 3], FftNorm::Forward)),
    "rfft2_with": |z, _| z.real().rfft2_with(scaled(&[2, 5], FftNorm::Ortho)),
    "irfft2_with": |z, _| Z::from_real(z.irfft2_with(FftOptions::new().norm(FftNorm::Ortho))),
    "fft2_real": |z, _| z.real().fft2(),
    "convolve_real_kernel": |z, w| z.fft_convolve(w.real().narrow(2, 0, 2), &[1, 2], ConvolveMode::Valid),
    "convolve_real_signal": |z, w| z.real().fft_convolve(w.narrow(2, 0, 2), &[1, 2], ConvolveMode::Valid),
    "hilbert": |z, _| z.real().hilbert(-1),
    "hilbert_odd": |z, _| z.real().hilbert(1),
    "resample_up": |z, _| Z::cat([5, 6, 4].map(|len| z.clone().resample(2, len)).into(), 2),
    "resample_down": |z, _| Z::cat([1, 2, 3].map(|len| z.clone().resample(2, len)).into(), 2),
    "resample_odd": |z, _| Z::cat([2, 4, 5].map(|len| z.clone().resample(1, len)).into(), 1),
    "resample_real": |z, _| Z::cat([1, 2, 3, 5, 6].map(|len| z.clone().real().resample(2, len).complex()).into(), 2),
    "resample_real_odd": |z, _| Z::cat([2, 4, 5].map(|len| z.clone().real().resample(1, len).complex()).into(), 1),
    "istft_complex": |z, w| z.istft_complex(taps(w, 3), StftOptions::new(4)),
};

const PRODUCTS: &[Case] = cases! {
    "matmul": |z, w| z.matmul(w.t()),
    "matmul_adjoint": |z, w| z.adjoint().matmul(w.narrow(0, 0, 1).conj()),
    "matmul_self": |z, _| z.clone().matmul(z.adjoint()),
    "matmul_pending": |z, w| (z * w.clone()).conj().matmul(-w.t().flip([2])),
    "matmul_expanded": |z, w| z.slice(s![..1, .., ..1]).expand([2, 3, 3]).matmul(w),
    "matmul_crossed": |z, w| z.reshape([2, 1, 3, 4]).matmul(w.reshape([1, 3, 4, 2])),
    "matmul_real": |z, w| z.matmul(w.imag().transpose()),
    "matmul_complex": |z, w| w.narrow(0, 0, 1).real().matmul_complex(z.adjoint()),
    "matvec": |z, w| linalg::matvec(z, w.slice(s![.., 0]).squeeze::<2>()),
    "outer": |z, w| linalg::outer::<3, 4>(z.narrow(1, 0, 1), w.slice(s![..1, .., ..2]).conj()),
    "kron": |z, w| z.slice(s![.., ..2, ..2]).kron(w.slice(s![..1, .., 1..]).t()),
    "tensordot": |z, w| z.tensordot::<3, 2>(w.permute([2, 1, 0]), &[0, -1], &[2, 0]),
    "tensordot_all": |z, w| z.tensordot::<3, 1>(w.real(), &[0, 1, 2], &[0, 1, 2]),
    "einsum_implicit": |z, w| ComplexTensor::<2>::einsum("bja, bjC", [z.into(), w.into()]),
    "einsum_ellipsis": |z, w| Z::einsum("...j,...kj->k...", [z.into(), w.reshape([3, 2, 4]).into()]),
    "einsum_ellipsis_summed": |z, w| ComplexTensor::<1>::einsum("i...,...->i", [z.into(), w.narrow(0, 0, 1).into()]),
    "einsum_diagonal": |z, _| ComplexTensor::<2>::einsum("bii->ib", [z.narrow(2, 1, 3).into()]),
    "einsum_trace": |z, _| ComplexTensor::<1>::einsum("bii", [z.narrow(2, 1, 3).imag().into()]),
    "einsum_scalar": |z, w| Z::einsum(",ijk->kij", [z.sum().into(), w.into()]),
    "einsum_three": |z, w| ComplexTensor::<2>::einsum("aij,bkk,cij->ca", [(&z).into(), w.narrow(2, 0, 3).into(), z.conj().into()]),
    "einsum_macro": |z, w| einsum!("bij,bkj->ik", &z, w.real()),
    "solve_real": |z, w| linalg::solve(square(z, w.clone()), w.real()),
    "solve": |z, w| linalg::solve(z.narrow(2, 0, 3), w),
    "solve_vectors": |z, w| linalg::solve(z.slice(s![..1, .., 1..]).adjoint(), w.narrow(2, 0, 1).squeeze::<2>()),
    "solve_broadcast": |z, w| linalg::solve(z.narrow(2, 0, 3).conj(), w.narrow(0, 0, 1).conj()),
    "inverse": |z, w| {
        // The bound on the error is one for well-conditioned matrices.
        let eye = ComplexTensor::eye(3, (&z.device(), z.dtype())).unsqueeze::<3>();
        linalg::inverse((z + w).narrow(2, 1, 3) + 6 * eye)
    },
};

/// The operands of these are well-conditioned, since the bound on their errors is one for residuals.
const FACTORS: &[Case] = cases! {
    "lu": |z, w| { let (p, l, u) = linalg::lu(square(z, w).flip([1])); Z::cat(vec![p, l, u], 2) },
    "lu_wide": |z, w| { let (p, l, u) = linalg::lu(dominant(z + w).flip([1])); Z::cat(vec![p, l, u], 2) },
    "lu_tall": |z, w| { let (p, l, u) = linalg::lu(dominant(z + w).t().flip([1])); Z::cat(vec![p.narrow(2, 0, 3), l, u], 1) },
    "lu_solve_adjoint": |z, w| Lu::new(square(z, w.clone()).flip([1])).solve_adjoint(w.narrow(0, 0, 1)),
    "solve_lower": |z, w| linalg::solve_triangular(square(z, w.clone()), w, Triangle::Lower),
    "solve_upper": |z, w| linalg::solve_triangular(square(z, w.clone()).narrow(0, 0, 1), w, Triangle::Upper),
    "cholesky": |z, w| linalg::cholesky(definite(z, w), false),
    "cholesky_upper": |z, w| linalg::cholesky(definite(z, w), true),
    "cholesky_solve": |z, w| Cholesky::new(definite(z, w.clone())).solve(w),
    "qr": |z, w| { let (q, r) = linalg::qr(square(z, w), true); Z::cat(vec![q, r], 1) },
    "qr_wide": |z, w| { let (q, r) = linalg::qr(dominant(z + w), false); Z::cat(vec![q, r], 2) },
    "qr_tall": |z, w| { let (q, r) = linalg::qr(dominant(z + w).t(), true); Z::cat(vec![q, r], 1) },
    "qr_full": |z, w| { let (q, r) = linalg::qr(dominant(z + w).t(), false); Z::cat(vec![q.narrow(2, 0, 3), r], 1) },
    "det": |z, w| linalg::det((z + w).narrow(2, 0, 3)),
    "slogdet": |z, w| { let (phase, log_abs) = linalg::slogdet(square(z, w).flip([1])); Z::cat(vec![phase, Z::from_real(log_abs)], 2) },
    "expm": |z, w| linalg::expm((z + w).narrow(2, 0, 3)),
    "matrix_power": |z, w| linalg::matrix_power(square(z, w) / 8, -3),
    "matrix_power_zero": |z, w| linalg::matrix_power(z.narrow(2, 0, 3), 0).matmul(w),
};

fn dominant(z: Z) -> Z {
    let eye = ComplexTensor::eye(4, (&z.device(), z.dtype())).narrow(0, 0, 3);
    z + 8 * eye.unsqueeze::<3>()
}

fn square(z: Z, w: Z) -> Z {
    dominant(z + w).narrow(2, 0, 3)
}

fn definite(z: Z, w: Z) -> Z {
    let a = square(z, w);
    a.clone() + a.adjoint()
}

fn scaled(lengths: &[usize], norm: FftNorm) -> FftOptions {
    FftOptions::new().lengths(lengths).norm(norm)
}

/// A window without zeros.
fn taps(w: Z, len: usize) -> Tensor<1> {
    (w.reshape([-1]).narrow(0, 0, len) + 3).real()
}

fn tuples(beside: &Z) -> Tensor<2, Int> {
    Tensor::from_data([[1, 2], [0, 0], [1, 2]], &beside.device())
}

fn whole(positions: Tensor<3, Int>, beside: &Z) -> Z {
    Z::from_real(positions.float().cast(beside.dtype()))
}

/// One op along one axis.
pub struct Instance {
    pub name: &'static str,
    /// Its name in the reference.
    pub key: String,
    pub dim: isize,
    pub is_fourier: bool,
    op: fn(Z, Z, isize) -> Flat,
    epsilons: f64,
}

pub fn all() -> impl Iterator<Item = Instance> {
    let groups: [(_, _, &[isize]); 6] = [
        (SHAPES, 0.0, &[0]),
        (FOLDS, FOLD_ERROR, &[0]),
        (ALONG, FOLD_ERROR, &[1, 2]),
        (FOURIER, FOLD_ERROR, &[0]),
        (PRODUCTS, FOLD_ERROR, &[0]),
        (FACTORS, FACTOR_ERROR, &[0]),
    ];
    groups.into_iter().flat_map(|(cases, epsilons, dims)| {
        cases.iter().flat_map(move |&(name, op)| {
            dims.iter().map(move |&dim| {
                let key = if dim == 0 { name.into() } else { format!("{name} {dim}") };
                let is_fourier = FOURIER.iter().any(|case| case.0 == name);
                Instance { name, key, dim, is_fourier, op, epsilons }
            })
        })
    })
}

impl Instance {
    /// The result and its gradients, each with the values that it should have. `upload` makes a vector.
    pub fn run(
        &self,
        upload: impl Fn(&[Complex64]) -> ComplexTensor<1>,
    ) -> Vec<(ComplexTensor<1>, Vec<Complex64>)> {
        let (shape, lists) = reference::tensor_case(&self.key);
        let [z, w, weight] = ["z", "w", "weight"].map(reference::tensor_inputs);
        let leaves =
            [z, w].map(|values| upload(&values).reshape([2, 3, 4]).autodiff().require_grad());
        let (found_shape, result) = (self.op)(leaves[0].clone(), leaves[1].clone(), self.dim);
        assert_eq!(found_shape, shape);

        let mut found = vec![result.clone().eval()];
        if lists.len() > 1 {
            let weights: Vec<_> = weight.into_iter().cycle().take(lists[0].len()).collect();
            let weights = upload(&weights).autodiff().into_interleaved();
            let grads = (result.into_interleaved() * weights).backward();
            let gradient =
                |leaf: Z| leaf.grad(&grads).map_or_else(|| upload(&[]), |z| z.reshape([-1]));
            found.extend(leaves.map(gradient));
        }
        found.into_iter().zip(lists).collect()
    }

    #[track_caller]
    pub fn assert_near(&self, found: &[Complex64], expected: &[Complex64], epsilon: f64) {
        let largest = expected.iter().map(|z| z.norm()).fold(0.0, f64::max);
        let bound = self.epsilons * epsilon * largest;
        assert_each(found, expected, |at, z| (z - expected[at]).norm() <= bound);
    }
}
