"""Writes tensors.json: what PyTorch and SciPy give for ops on whole tensors, in complex128.

python tests/reference/tensors.py

Each case of tests/suite/tensors.rs has the shape of its result, its values, and its gradients at
the operands `z` and `w`. The gradient of the result is `weight`, repeated as far as needed.
"""

import json
import random
from pathlib import Path

import numpy as np
import torch
from scipy import signal
from torch import fft
from torch.nn.functional import conv2d, grid_sample, pad

SHAPE = (2, 3, 4)
TUPLES = torch.tensor([[1, 2], [0, 0], [1, 2]])


def assigned(z, where, values):
    z = z.clone()
    z[where] = values
    return z


def dominant(z):
    return z + 8 * torch.eye(3, 4)


def square(z, w):
    return dominant(z + w)[..., :3]


def definite(z, w):
    return square(z, w) + square(z, w).mH


def stacked(factors):
    return torch.cat([factor[..., :3] for factor in factors], 1)


def qr(a):
    """LAPACK's diagonal is real, but of either sign."""
    q, r = torch.linalg.qr(a)
    signs = r.detach().diagonal(dim1=1, dim2=2).real.sign()
    return q * signs[:, None], r * signs[..., None]


def padded(z, widths, mode):
    return torch.complex(pad(z.real, widths, mode), pad(z.imag, widths, mode))


def extreme(z, dim, choose, key):
    """The positions of the extremes. Python's `max` and `min` take the first of equals."""
    lines = z.movedim(dim, -1)
    rows = lines.reshape(-1, z.shape[dim]).tolist()
    found = [choose(range(len(row)), key=lambda at, row=row: key(row[at])) for row in rows]
    return torch.tensor(found).reshape(*lines.shape[:-1], 1).movedim(-1, dim)


def lexicographic(z):
    return z.real, z.imag


def magnitude(z):
    return z.real**2 + z.imag**2, *lexicographic(z)


def chosen(z, dim, choose, key):
    return z.gather(dim, extreme(z, dim, choose, key))


def in_order(z, dim, key, reverse=False):
    """The positions. Python's `sorted` is stable, also in reverse."""
    lines = z.movedim(dim, -1)
    rows = lines.reshape(-1, z.shape[dim]).tolist()
    found = [sorted(range(len(r)), key=lambda at, r=r: key(r[at]), reverse=reverse) for r in rows]
    return torch.tensor(found).reshape(lines.shape).movedim(-1, dim)


def square_modulus(z):
    return magnitude(z)[0]


def running(z, dim, choose, key):
    return torch.cat(
        [chosen(z.narrow(dim, 0, n + 1), dim, choose, key) for n in range(z.shape[dim])], dim
    )


def linear(function, z, dim):
    """A linear function of SciPy's as a matrix, so that PyTorch finds its gradient."""
    matrix = function(np.eye(z.shape[dim], dtype=z.detach().numpy().dtype))
    return (z.movedim(dim, -1).to(torch.complex128) @ (torch.tensor(matrix) + 0j)).movedim(-1, dim)


def resampled(z, dim, length):
    return linear(lambda rows: signal.resample(rows, length, axis=1), z, dim)


def unwrapped(phases, dim):
    constant = phases.detach().numpy()
    return phases + torch.tensor(np.unwrap(constant, axis=dim) - constant)


def sampled(z, w):
    grid = w.real.reshape(2, 2, 3, 2) * 0.875
    return torch.complex(
        *(grid_sample(x[:, None], grid, align_corners=False) for x in (z.real, z.imag))
    )


def recurrence(a, b, dim, h=0, reverse=False):
    a, b = torch.broadcast_tensors(a, b)
    states = {}
    for t in sorted(range(a.shape[dim]), reverse=reverse):
        states[t] = h = a.narrow(dim, t, 1) * h + b.narrow(dim, t, 1)
    return torch.cat([states[t] for t in sorted(states)], dim)


def convolved(z, kernel, padding):
    """Over the last two axes, by the defining sum."""
    pairs = zip(z, kernel.flip(1, 2).expand(len(z), -1, -1), strict=True)
    return torch.cat([conv2d(pad(a, padding)[None], b[None, None]) for a, b in pairs])


def taps(w, length):
    return w.flatten()[:length].real + 3


def stft(x, window, n_fft, hop, **options):
    return torch.stft(x, n_fft, hop, len(window), window, return_complex=True, **options).mT


def istft(z, window, n_fft, hop, **options):
    return torch.istft(z.mT, n_fft, hop, len(window), window, **options)


CASES = {
    "permute": lambda z, w: z.permute(2, 0, 1),
    "swap_dims": lambda z, w: z.transpose(0, 1),
    "movedim": lambda z, w: z.movedim((0, 2), (1, 0)),
    "transpose": lambda z, w: z.mT,
    "t": lambda z, w: (z + w).mT,
    "adjoint": lambda z, w: z.mH * w.mT,
    "flip": lambda z, w: z.flip(0, 2),
    "expand": lambda z, w: z[:, :, 1:2].expand(2, 2, 3, 3),
    "flatten": lambda z, w: z.mT.flatten(1, 2),
    "squeeze": lambda z, w: z[:1, :, 3:].squeeze(),
    "squeeze_dim": lambda z, w: z[:1, :, 3:].squeeze(-1),
    "squeeze_dims": lambda z, w: z[:1, 1:2].squeeze((0, 1)),
    "unsqueeze": lambda z, w: z[None, None],
    "unsqueeze_dims": lambda z, w: z[None, ..., None, None],
    "rank_8": lambda z, w: (
        z.reshape(2, 1, 3, 1, 2, 1, 1, 2).permute(7, 6, 5, 4, 3, 2, 1, 0).cumsum(5).sum(3, True)
    ),
    "repeat": lambda z, w: z[:, :1].repeat(1, 2, 2),
    "repeat_dim": lambda z, w: z[:1].repeat(2, 1, 1),
    "zeros_like": lambda z, w: torch.zeros_like(z) + torch.ones_like(z) * w,
    "slice": lambda z, w: z[1:, :2, 1:3],
    "slice_steps": lambda z, w: z[:, ::2, 1:].flip(2)[:, :, ::2],
    "slice_of_slice": lambda z, w: z.mT[:, 1:].flip(1)[:, 1:, ::2],
    "narrow": lambda z, w: z.narrow(2, 1, 3),
    "slice_assign": lambda z, w: assigned(z, (..., slice(1, 3)), w[..., :2]),
    "slice_assign_steps": lambda z, w: assigned(z, (..., slice(1, 4, 2)), w[..., :2].flip(2)),
    "slice_fill": lambda z, w: assigned(z, (slice(1, 2), slice(0, 3, 2)), 2 - 1j),
    "cat": lambda z, w: torch.cat([z[..., :1], w[..., :0], w], -1),
    "cat_first": lambda z, w: torch.cat([z.mT, w.mT[:1]], 0),
    "stack": lambda z, w: torch.stack([z[:1], w[:1]], -1),
    "chunk": lambda z, w: z.chunk(3, 2)[1],
    "split": lambda z, w: z.split(2, 1)[1],
    "split_with_sizes": lambda z, w: z.split([1, 3], 2)[1],
    "roll": lambda z, w: z.roll((1, -5), (1, 2)),
    "pad": lambda z, w: pad(z[:1], (1, 0, 0, 1), value=1.5),
    "pad_reflect": lambda z, w: padded(z[:1], (2, 1, 0, 1), "reflect"),
    "pad_edge": lambda z, w: padded(z[:1], (2, 1, 1, 0), "replicate"),
    "tril": lambda z, w: z.tril(-1),
    "triu": lambda z, w: z.triu(1),
    "eye": lambda z, w: z[0, :, :3] * torch.eye(3),
    "diag": lambda z, w: z.diagonal(0, -2, -1),
    "gather_nd": lambda z, w: z[tuple(TUPLES.T)],
    "scatter_nd": lambda z, w: z.index_put(tuple(TUPLES.T), w[0], accumulate=True),
    "view_as_real": lambda z, w: torch.view_as_real(z[:1]),
    "view_as_complex": lambda z, w: torch.view_as_complex(z.imag[..., 1:3].contiguous()),
    "trace": lambda z, w: z.diagonal(0, -2, -1).sum(-1, True),
    "dot": lambda z, w: z.flatten().dot(w.flatten())[None],
    "vdot": lambda z, w: z.flatten().vdot(w.flatten())[None],
    "sum_fused": lambda z, w: (z * w[:1].conj()).exp().sum(2, True),
    "sum_dims": lambda z, w: z.sum((0, 2), True),
    "sum": lambda z, w: z.sum()[None],
    "mean_dims": lambda z, w: z.mean((1, 2), True),
    "mean": lambda z, w: z.mean()[None],
    "prod_dims": lambda z, w: z.prod(0, True).prod(2, True),
    "prod": lambda z, w: z[:1].prod()[None],
    "max": lambda z, w: chosen(z.flatten(), 0, max, magnitude),
    "min": lambda z, w: chosen(z.flatten(), 0, min, lexicographic),
    "max_dims": lambda z, w: chosen(z.movedim(1, 0).flatten(1), 1, max, magnitude)[None],
    "min_dims": lambda z, w: chosen(z.flatten(1), 1, min, magnitude)[..., None],
    "cumsum_fused": lambda z, w: (z.flip(1) * w).cumsum(1),
    "linear_scan_broadcast": lambda z, w: recurrence(z[:1, :1], w, 1),
    "linear_scan_broadcast_b": lambda z, w: recurrence(z, w[:, :, :1], 2),
    "linear_scan_initial": lambda z, w: recurrence(z, w, 2, w[:1, :, 1:2]),
    "linear_scan_reverse": lambda z, w: recurrence(z[:, :1], w, 1, z[:, 2:], reverse=True),
    "linear_scan_real_b": lambda z, w: recurrence(z, w.real, 2, w.imag[..., :1]),
    "linear_scan_real_a": lambda z, w: recurrence(z.real, w, 1),
    "linear_scan_real": lambda z, w: recurrence(z.real, w.imag, 1),
    "diag_embed": lambda z, w: z[0].mT.diag_embed(),
    "take": lambda z, w: z[:, TUPLES],
    "select_dim": lambda z, w: z.select(1, -1),
    "iter_dim": lambda z, w: torch.cat([part[:, None] for part in z.unbind(1)[::-1]], 0),
    "mask_select": lambda z, w: z.mT.masked_select(w.mT.real > 0),
    "references": lambda z, w: (z * w - z) / (w + 3) + w.real * -z + 2 / z,
    "sum_of_tensors": lambda z, w: z + w + z,
    "product_of_tensors": lambda z, w: z * w * z,
    "mul_complex": lambda z, w: z.real * (2 - 1j),
    "vdot_all": lambda z, w: z * z.flatten().vdot(w.flatten()),
    "dot_all": lambda z, w: (z * w.real).sum((0, 1, 2), True),
    "vdot_dims": lambda z, w: (z.conj() * w[:, :1]).sum((0, 2), True),
    "l2_norm_all": lambda z, w: z / torch.linalg.vector_norm(z),
    "l2_norm_dims": lambda z, w: torch.linalg.vector_norm(z, dim=(0, 2), keepdim=True),
    "sum_dims_squeeze": lambda z, w: z.sum((0, 2)),
    "max_abs": lambda z, w: chosen(z.flatten(), 0, max, magnitude).abs(),
    "var_mean": lambda z, w: sum(torch.var_mean(z, 2, keepdim=True)),
    "cross": lambda z, w: torch.linalg.cross(z, w[:1], dim=1),
    "grid_sample_2d": sampled,
}
ALONG = {
    "diff": lambda z, w, dim: z.diff(dim=dim),
    "unwrap_phase": lambda z, w, dim: unwrapped((z + 0.125).angle(), dim),
    "unwrap_real": lambda z, w, dim: unwrapped(z.real * 8, dim),
    "cummax": lambda z, w, dim: running(z, dim, max, lexicographic),
    "cummin": lambda z, w, dim: running(z, dim, min, lexicographic),
    "sort": lambda z, w, dim: z.gather(dim, in_order(z, dim, lexicographic)),
    "argsort": lambda z, w, dim: in_order(z, dim, square_modulus),
    "topk": lambda z, w, dim: z.gather(
        dim, in_order(z, dim, square_modulus, True).narrow(dim, 0, 2)
    ),
    "median": lambda z, w, dim: z.gather(dim, in_order(z, dim, lexicographic).narrow(dim, 1, 1)),
    "cov": lambda z, w, dim: torch.stack([torch.cov(m) for m in z.movedim(dim, 2)]),
    "corrcoef": lambda z, w, dim: torch.stack([torch.corrcoef(m) for m in z.movedim(dim, 2)]),
    "sum_dim": lambda z, w, dim: z.sum(dim, True),
    "mean_dim": lambda z, w, dim: z.mean(dim, True),
    "prod_dim": lambda z, w, dim: z.prod(dim, True),
    "var": lambda z, w, dim: z.var(dim, keepdim=True),
    "var_bias": lambda z, w, dim: z.var(dim, correction=0, keepdim=True),
    "std": lambda z, w, dim: z.std(dim, keepdim=True),
    "l2_norm": lambda z, w, dim: torch.linalg.vector_norm(z, dim=dim, keepdim=True),
    "max_dim": lambda z, w, dim: chosen(z, dim, max, lexicographic),
    "min_dim": lambda z, w, dim: chosen(z, dim, min, magnitude),
    "argmax": lambda z, w, dim: extreme(z, dim, max, magnitude),
    "argmin": lambda z, w, dim: extreme(z, dim, min, lexicographic),
    "cumsum": lambda z, w, dim: z.cumsum(dim),
    "cumprod": lambda z, w, dim: z.cumprod(dim),
    "linear_scan": recurrence,
}
CASES |= {
    "fft": lambda z, w: fft.fft(z, dim=1),
    "fft_padded": lambda z, w: fft.fft((z * w[:1])[:, :1], 11, norm="ortho"),
    "ifft": lambda z, w: fft.ifft(z, dim=0),
    "ifft_cut": lambda z, w: fft.ifft(z + w, 3, norm="forward"),
    "fft2": lambda z, w: fft.fft2(z),
    "ifft2": lambda z, w: fft.ifft2(z.mT),
    "fftn": lambda z, w: fft.fftn(z),
    "fftn_with": lambda z, w: fft.fftn(z, (2, 3), (2, 0), "forward"),
    "ifftn": lambda z, w: fft.ifftn(z, dim=(-1, 0)),
    "ifftn_with": lambda z, w: fft.ifftn(z, (1, 5), (0, 1), "ortho"),
    "rfft": lambda z, w: fft.rfft(z.real),
    "rfft_odd": lambda z, w: fft.rfft(z.imag, dim=1),
    "rfft_padded": lambda z, w: fft.rfft(z.real, 6, 1, "forward"),
    "rfft2": lambda z, w: fft.rfft2(z.real),
    "rfftn": lambda z, w: fft.rfftn(z.real, dim=(2, 0, 1)),
    "rfftn_with": lambda z, w: fft.rfftn(z.real, (2, 7), (1, 2), "ortho"),
    "irfft": lambda z, w: fft.irfft(z, 6),
    "irfft_odd": lambda z, w: fft.irfft(z * w, 5, 1),
    "irfft_cut": lambda z, w: fft.irfft(z, 2),
    "irfft_padded": lambda z, w: fft.irfft(z[:, :1], 8, 0, "ortho"),
    "irfft_default": lambda z, w: fft.irfft(z, dim=1),
    "irfft2": lambda z, w: fft.irfft2(z, (2, 7)),
    "irfftn": lambda z, w: fft.irfftn(z, (3, 2, 4), (2, 0, 1)),
    "irfftn_with": lambda z, w: fft.irfftn(z, dim=(0, 1), norm="forward"),
    "hfft": lambda z, w: fft.hfft(z, 4, 1),
    "hfft_odd": lambda z, w: fft.hfft(z, 5, norm="forward"),
    "ihfft": lambda z, w: fft.ihfft(z.real),
    "ihfft_odd": lambda z, w: fft.ihfft(z.real, 5, norm="ortho"),
    "fftshift": lambda z, w: fft.fftshift(z, (1, 2)) + fft.fftshift(w.imag, (0, 1)),
    "ifftshift": lambda z, w: fft.ifftshift(z, (1, 2)) + fft.ifftshift(w.imag, (0, 1)),
    "convolve_full": lambda z, w: convolved(z[:1], w[:1, :1, :3], (2, 2)),
    "convolve_same": lambda z, w: convolved(z, w[:1, :2, :3], (1, 1, 1, 0)),
    "convolve_valid": lambda z, w: convolved(z.real, w.imag[..., :2], (0, 0)),
    "stft": lambda z, w: stft(z.real.reshape(2, 12), taps(w, 4), 4, 3),
    "stft_uncentred": lambda z, w: stft(
        z.real.reshape(1, 24), taps(w, 4), 7, 4, center=False, normalized=True
    ),
    "stft_complex": lambda z, w: stft(z.reshape(2, 12), taps(w, 3), 4, 5, pad_mode="constant"),
    "istft": lambda z, w: istft(z, taps(w, 6), 6, 2, length=9),
    "istft_uncentred": lambda z, w: istft(z, taps(w, 7), 7, 3, center=False, normalized=True),
    "istft_complex": lambda z, w: istft(z, taps(w, 3), 4, 1, onesided=False, return_complex=True),
    "stft_alone": lambda z, w: stft(z.real.flatten(), taps(w, 4), 4, 3),
    "stft_batched": lambda z, w: stft(z.reshape(4, 6), taps(w, 4), 4, 3).unflatten(0, (2, 2)),
    "istft_alone": lambda z, w: istft(z[0], taps(w, 6), 6, 2),
    "istft_batched": lambda z, w: istft(z, taps(w, 6), 6, 2)[None],
    "fft2_with": lambda z, w: fft.fft2(z, (2, 6), norm="ortho"),
    "ifft2_with": lambda z, w: fft.ifft2(z, (4, 3), norm="forward"),
    "rfft2_with": lambda z, w: fft.rfft2(z.real, (2, 5), norm="ortho"),
    "irfft2_with": lambda z, w: fft.irfft2(z, norm="ortho"),
    "fft2_real": lambda z, w: fft.fft2(z.real),
    "convolve_real_kernel": lambda z, w: convolved(z, w.real[..., :2] + 0j, (0, 0)),
    "convolve_real_signal": lambda z, w: convolved(z.real + 0j, w[..., :2], (0, 0)),
    "hilbert": lambda z, w: linear(signal.hilbert, z.real, 2),
    "hilbert_odd": lambda z, w: linear(signal.hilbert, z.real, 1),
    "resample_up": lambda z, w: torch.cat([resampled(z, 2, n) for n in (5, 6, 4)], 2),
    "resample_down": lambda z, w: torch.cat([resampled(z, 2, n) for n in (1, 2, 3)], 2),
    "resample_odd": lambda z, w: torch.cat([resampled(z, 1, n) for n in (2, 4, 5)], 1),
    "resample_real": lambda z, w: torch.cat([resampled(z.real, 2, n) for n in (1, 2, 3, 5, 6)], 2),
    "resample_real_odd": lambda z, w: torch.cat([resampled(z.real, 1, n) for n in (2, 4, 5)], 1),
}
CASES |= {
    "einsum_macro": lambda z, w: torch.einsum("bij,bkj->ik", z, w.real + 0j),
    "solve_real": lambda z, w: torch.linalg.solve(square(z, w), w.real + 0j),
    "matmul": lambda z, w: z @ w.mT,
    "matmul_adjoint": lambda z, w: z.mH @ w[:1].conj(),
    "matmul_self": lambda z, w: z @ z.mH,
    "matmul_pending": lambda z, w: (z * w).conj() @ -w.mT.flip(2),
    "matmul_expanded": lambda z, w: z[:1, :, :1].expand(2, 3, 3) @ w,
    "matmul_crossed": lambda z, w: z.reshape(2, 1, 3, 4) @ w.reshape(1, 3, 4, 2),
    "matmul_real": lambda z, w: z @ (w.imag.mT + 0j),
    "matmul_complex": lambda z, w: (w[:1].real + 0j) @ z.mH,
    "matvec": lambda z, w: (z @ w[:, 0, :, None])[..., 0],
    "outer": lambda z, w: z[:, :1, :, None] * w[:1, :, None, :2].conj(),
    "kron": lambda z, w: torch.kron(z[:, :2, :2].contiguous(), w[:1, :, 1:].mT.contiguous()),
    "tensordot": lambda z, w: torch.tensordot(z, w.permute(2, 1, 0), ([0, 2], [2, 0])),
    "tensordot_all": lambda z, w: torch.tensordot(z, w.real + 0j, 3)[None],
    "einsum_implicit": lambda z, w: torch.einsum("bja, bjC", z, w),
    "einsum_ellipsis": lambda z, w: torch.einsum("...j,...kj->k...", z, w.reshape(3, 2, 4)),
    "einsum_ellipsis_summed": lambda z, w: torch.einsum("i...,...->i", z[:, None], w[:1]),
    "einsum_diagonal": lambda z, w: torch.einsum("bii->ib", z[..., 1:]),
    "einsum_trace": lambda z, w: torch.einsum("bii", z[..., 1:].imag),
    "einsum_scalar": lambda z, w: torch.einsum(",ijk->kij", z.sum(), w),
    "einsum_three": lambda z, w: torch.einsum("aij,bkk,cij->ca", z, w[..., :3], z.conj()),
    "solve": lambda z, w: torch.linalg.solve(z[..., :3], w),
    "solve_vectors": lambda z, w: torch.linalg.solve(z[:1, :, 1:].mH, w[..., :1])[..., 0],
    "solve_broadcast": lambda z, w: torch.linalg.solve(z[..., :3].conj(), w[:1].conj()),
    "inverse": lambda z, w: torch.linalg.inv((z + w)[..., 1:] + 6 * torch.eye(3)),
    "lu": lambda z, w: torch.cat(torch.linalg.lu(square(z, w).flip(1)), 2),
    "lu_wide": lambda z, w: torch.cat(torch.linalg.lu(dominant(z + w).flip(1)), 2),
    "lu_tall": lambda z, w: stacked(torch.linalg.lu(dominant(z + w).mT.flip(1))),
    "lu_solve_adjoint": lambda z, w: torch.linalg.solve(square(z, w).flip(1).mH, w[:1]),
    "solve_lower": lambda z, w: torch.linalg.solve_triangular(square(z, w), w, upper=False),
    "solve_upper": lambda z, w: torch.linalg.solve_triangular(square(z, w)[:1], w, upper=True),
    "cholesky": lambda z, w: torch.linalg.cholesky(definite(z, w)),
    "cholesky_upper": lambda z, w: torch.linalg.cholesky(definite(z, w), upper=True),
    "cholesky_solve": lambda z, w: torch.linalg.solve(definite(z, w), w),
    "qr": lambda z, w: stacked(qr(square(z, w))),
    "qr_wide": lambda z, w: torch.cat(qr(dominant(z + w)), 2),
    "qr_tall": lambda z, w: stacked(qr(dominant(z + w).mT)),
    "qr_full": lambda z, w: pad(stacked(qr(dominant(z + w).mT)), (0, 0, 0, 1)),
    "det": lambda z, w: torch.linalg.det((z + w)[..., :3])[:, None, None],
    "slogdet": lambda z, w: torch.stack(torch.linalg.slogdet(square(z, w).flip(1)), 1)[:, None],
    "expm": lambda z, w: torch.linalg.matrix_exp((z + w)[..., :3]),
    "matrix_power": lambda z, w: torch.linalg.matrix_power(square(z, w) / 8, -3),
    "matrix_power_zero": lambda z, w: (torch.eye(3) + 0 * z[..., :3]) @ w,
}
for name, function in ALONG.items():
    for dim in [1, 2]:
        CASES[f"{name} {dim}"] = lambda z, w, function=function, dim=dim: function(z, w, dim)


def text(tensor):
    """The parts as text, since JSON readers do not all round numbers correctly."""
    numbers = tensor.detach().to(torch.complex128).flatten().tolist()
    return [f"{z.real + 0:.17g} {z.imag + 0:.17g}" for z in numbers]


def draw(rng, count):
    """Distinct values that every precision holds exactly."""
    grid = [complex(re, im) / 4 for re in range(-5, 6) for im in range(-5, 6) if re and im]
    return torch.tensor(rng.sample(grid, count), dtype=torch.complex128)


def main():
    rng = random.Random(0)
    leaves = [draw(rng, 24).reshape(SHAPE).requires_grad_() for _ in range(2)]
    weight = draw(rng, 7)
    table = {"z": text(leaves[0]), "w": text(leaves[1]), "weight": text(weight)}
    for name, function in CASES.items():
        result = function(*leaves).to(torch.complex128)
        gradients = []
        if result.requires_grad:
            weights = weight[torch.arange(result.numel()) % len(weight)].reshape(result.shape)
            gradients = torch.autograd.grad(result, leaves, weights, allow_unused=True)
        lists = [[] if each is None else text(each) for each in [result, *gradients]]
        table[name] = {"shape": list(result.shape), "lists": lists}
    lines = (f"{json.dumps(k)}: {json.dumps(v, separators=(',', ':'))}" for k, v in table.items())
    Path(__file__).with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


main()
