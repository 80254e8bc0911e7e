"""The work of benches/runtimes, in PyTorch."""

import functools
from collections.abc import Callable

import factorisations
import operands
import torch
import torch_training
from operands import Setting
from torch import Tensor

Call = Callable[[], object]
PLANE = (1, 2)


def chain(a: Tensor, b: Tensor, c: Tensor) -> Tensor:
    return (a * b.conj() + c).exp().abs()


def chain_gradients(*given: Tensor) -> object:
    """Starts from a gradient of ones, as Burn's `backward` does."""
    result = chain(*(leaves := [z.requires_grad_() for z in given]))
    return torch.autograd.grad(result, leaves, torch.ones_like(result))


def scatter_mul(slots: Tensor, indices: Tensor, values: Tensor) -> Tensor:
    """PyTorch has no complex scatter-multiply, so this goes through modulus and angle."""
    modulus = slots.abs().scatter_reduce_(0, indices, values.abs(), "prod")
    angle = slots.angle().scatter_add_(0, indices, values.angle())
    return torch.polar(modulus, angle)


def scatter_deterministic(slots: Tensor, indices: Tensor, values: Tensor) -> Tensor:
    torch.use_deterministic_algorithms(True)
    try:
        return slots.index_add(0, indices, values)
    finally:
        torch.use_deterministic_algorithms(False)


def linear_scan(a: Tensor, b: Tensor) -> Tensor:
    """PyTorch has no such op, so this is a loop along the axis."""
    a, states = a.expand_as(b), b.clone()
    for t in range(1, b.shape[1]):
        states[:, t].addcmul_(a[:, t], states[:, t - 1])
    return states


def matmul_tf32(a: Tensor, b: Tensor) -> Tensor:
    torch.backends.cuda.matmul.allow_tf32 = True
    try:
        return a @ b
    finally:
        torch.backends.cuda.matmul.allow_tf32 = False


def power_step(vector: Tensor, matrix: Tensor) -> Tensor:
    image = matrix @ vector
    return image / torch.linalg.vector_norm(image)


def split_step(wave: Tensor, dispersion: Tensor) -> Tensor:
    return torch.fft.ifft(torch.fft.fft(wave * (wave.abs().square() * 0.01j).exp()) * dispersion)


def beamformer(spectra: Tensor, steering: Tensor, identity: Tensor) -> Tensor:
    solved = torch.linalg.solve(spectra @ spectra.mH / 200 + identity * 1e-3, steering)
    return (solved / (steering.conj() * solved).sum(1, keepdim=True)).mH @ spectra


def state_space_layer(logs: Tensor, weights: Tensor, given: Tensor, steps: Tensor) -> object:
    leaves = [logs.requires_grad_(), weights.requires_grad_()]
    poles = -(logs * 0.1).exp() * 0.01
    kernel = (weights * poles.expm1() / poles * (poles * steps).exp()).sum(1, keepdim=True).real
    output = torch.fft.irfft(torch.fft.rfft(kernel, 2048) * torch.fft.rfft(given, 2048), 2048)
    return torch.autograd.grad(output.square().mean(), leaves)


# The other ops are functions of the same name. Like ours, the `_ex` forms do not wait to ask whether a matrix was bad.
OPS: dict[str, Callable[..., object]] = {
    "small_mul": torch.mul,
    "small_real": torch.mul,
    "recip": torch.reciprocal,
    "abs_square": lambda z: z.abs().square(),
    "sign": torch.sgn,
    "from_phase": lambda x: torch.polar(x.new_ones(()), x),
    "powc": torch.pow,
    "powf": torch.pow,
    "powf_scalar": lambda z: z.pow(2.5),
    "powi_scalar": lambda z: z.pow(5),
    "exp_base": lambda z: torch.pow(2.5, z),
    "mask_where": lambda a, b, mask: torch.where(mask, b, a),
    "mask_fill": lambda z, mask: z.masked_fill(mask, 0),
    "is_close": torch.isclose,
    "all_close": torch.allclose,
    "chain": chain,
    "chain_backward": chain_gradients,
    "gather": lambda slots, indices: slots.gather(0, indices),
    "scatter_add": lambda slots, indices, values: slots.scatter_add(0, indices, values),
    "scatter_mul": scatter_mul,
    "scatter_deterministic": scatter_deterministic,
    "sum": lambda z: z.sum(1) if len(z) > 1 else z.sum(),
    "l2_norm": torch.linalg.vector_norm,
    "argmax": lambda z: z.abs().argmax(),
    "inner": lambda a, b: (a * b.conj()).sum(1),
    "cumsum": lambda z: z.cumsum(1),
    "cumprod": lambda z: z.cumprod(1),
    "linear_scan": linear_scan,
    "linear_scan_fixed": lambda z: linear_scan(z[:1, :1], z),
    "transpose": lambda z: z.mT.contiguous(),
    "sort": lambda x: x.sort(dim=1, stable=True),
    "sort_magnitude": lambda z: z.gather(1, z.abs().argsort(dim=1, stable=True)),
    "fft": torch.fft.fft,
    "rfft": torch.fft.rfft,
    "irfft": torch.fft.irfft,
    "fft2": torch.fft.fft2,
    "fftfilter": lambda z, kernel: torch.fft.ifft(torch.fft.fft(z) * kernel),
    "stft": lambda x, window: torch.stft(x, len(window), window=window, return_complex=True),
    "matmul_adjoint": lambda a, b: a.mH @ b,
    "matmul_tf": matmul_tf32,
    "matmul_spectral": functools.partial(torch.einsum, "bixy,ioxy->boxy"),
    "matmul_gate": functools.partial(torch.einsum, "ij,ljr->lir"),
    "lu": torch.linalg.lu_factor_ex,
    "solve": torch.linalg.solve_ex,
    "cholesky": torch.linalg.cholesky_ex,
    "qr": torch.linalg.qr,
    "expm": torch.linalg.matrix_exp,
    "inverse": torch.linalg.inv_ex,
    "images_cat": lambda z: torch.cat(z.split([101, 283], 2), 2),
    "images_roll": lambda z: z.roll(101, 2),
    "images_fftshift": lambda z: torch.fft.fftshift(z, PLANE),
    "images_fft2": torch.fft.fft2,
    "images_fft2_centred": lambda z: torch.fft.fftshift(
        torch.fft.fft2(torch.fft.ifftshift(z, PLANE)), PLANE
    ),
    "loop_power": power_step,
    "loop_split_step": split_step,
    "loop_gather_scatter": lambda slots, at, z: slots.scatter_add(0, at, z.gather(0, at)),
    "program_mvdr": beamformer,
    "program_s4": state_space_layer,
}


def captured(step: Callable[..., object], given: list[Tensor]) -> Callable[..., object]:
    """A CUDA graph that writes each state over the last."""
    step(*given)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        given[0].copy_(step(*given))
    return lambda *_: graph.replay()


def prepare(work: str, setting: Setting) -> Call:
    """One call of the work."""
    if work.startswith("train"):
        return torch_training.prepare(work, setting.elements, setting.device, setting.precision)
    name, given = operands.of(work, setting)
    op = OPS.get(name) or getattr(torch, name)
    if name == "sort":
        # PyTorch has no lexicographic order.
        given = [given[0].real.contiguous()]
    if name == "qr":
        share = factorisations.timed_share(work, setting.elements, setting.device)
        given = [given[0][: round(share * len(given[0]))].clone()]
    if work.endswith("captured") and setting.device == "cuda":
        op = captured(op, given)
    return operands.repeated(work, op, given)
