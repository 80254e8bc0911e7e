"""The steps of benches/runtimes/training.rs, in PyTorch."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional


def steps(parameters: list[Tensor], loss: Callable[[], Tensor]) -> Callable[[], object]:
    optimizer = torch.optim.Adam([value.requires_grad_() for value in parameters], 1e-3)

    def step() -> None:
        loss().backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def operator(batch: int, activation: Callable[[Tensor], Tensor]) -> Callable[[], object]:
    """Its pointwise layers use TF32, which is PyTorch's default for convolutions."""
    given, target = (torch.randn(batch, channels, 128, 128) for channels in (3, 1))
    sizes = [(3, 64), *[(64, 64)] * 4, (64, 1)]
    lift, *local, project = layers = [torch.nn.Conv2d(*size, 1) for size in sizes]
    complex_type = given.dtype.to_complex()
    weights = [torch.randn(64, 64, 16, 16, dtype=complex_type) / 8 for _ in range(8)]

    def spectral(x: Tensor, low: Tensor, high: Tensor) -> Tensor:
        bins = torch.fft.rfft2(x)
        mixed = torch.zeros_like(bins)
        for rows, weight in [(slice(16), low), (slice(-16, None), high)]:
            mixed[:, :, rows, :16] = torch.einsum("bixy,ioxy->boxy", bins[:, :, rows, :16], weight)
        return torch.fft.irfft2(mixed, (128, 128))

    def loss() -> Tensor:
        x = lift(given)
        for at, layer in enumerate(local):
            x = activation(spectral(x, weights[2 * at], weights[2 * at + 1]) + layer(x))
        return functional.mse_loss(project(x), target)

    return steps(weights + [value for layer in layers for value in layer.parameters()], loss)


def scan(a: Tensor, h: Tensor) -> Tensor:
    """Brent and Kung's scan of `h[t] += a * h[t - 1]` along axis 1, which beats Hillis and Steele's here."""
    if h.shape[1] == 1:
        return h
    even, odd = h.unflatten(1, (-1, 2)).unbind(2)
    odd = scan(a * a, odd + a * even)
    even = even + a * functional.pad(odd[:, :-1], (0, 0, 1, 0))
    return torch.stack([even, odd], 2).flatten(1, 2)


def recurrence(batch: int) -> Callable[[], object]:
    """Its two products are real ones on interleaved parts, at half the cost of complex ones."""
    given, target = (torch.randn(batch, 4096, 256) for _ in range(2))
    nu, theta, gamma, d = (torch.rand(256) - offset for offset in (3, 0, 2, 0))
    b, c = torch.randn(256, 256, 2) / 16, torch.randn(512, 256) / 16

    def loss() -> Tensor:
        driven = given @ (b * gamma.exp()[:, None]).flatten(1)
        eigenvalues = torch.complex(-nu.exp(), theta.exp()).exp()
        states = scan(eigenvalues, torch.view_as_complex(driven.unflatten(2, (256, 2))))
        return functional.mse_loss(torch.view_as_real(states).flatten(2) @ c + d * given, target)

    return steps([nu, theta, gamma, b, c, d], loss)


def convolution(shape: tuple[int, ...], kernel: tuple[int, int]) -> Callable[[], object]:
    """Without TF32, for the accuracy that ours has."""
    given = torch.randn(shape, dtype=torch.get_default_dtype().to_complex())
    layer = torch.nn.Conv2d(shape[1], shape[1], kernel, dtype=given.dtype)
    step = steps(
        list(layer.parameters()),
        lambda: layer(given.detach().requires_grad_()).abs().square().mean(),
    )

    def accurate() -> None:
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            step()

    return accurate


def link_prediction() -> Callable[[], object]:
    """As in the example, each step uploads its batch."""
    entities, relations = (torch.randn(n, 128, dtype=torch.complex64) / 10 for n in (135, 92))
    facts = torch.stack([torch.randint(n, (256,)) for n in (135, 92, 135)]).cpu()

    def loss() -> Tensor:
        head, relation, tail = facts.to(entities.device)
        tables = [(entities, head), (relations, relation), (entities, tail)]
        h, r, t = (table.index_select(0, numbers) for table, numbers in tables)
        penalty = (h.abs() ** 3 + r.abs() ** 3 + t.abs() ** 3).sum(1).mean()
        return functional.cross_entropy(((h * r) @ entities.mH).real, tail) + 0.005 * penalty

    return steps([entities, relations], loss)


def prepare(work: str, elements: int, device: str, precision: str) -> Callable[[], object]:
    if precision not in ("f32", "f64"):
        raise RuntimeError(f"PyTorch trains no complex {precision} weights")

    def batch(full: int) -> int:
        return max(full * elements >> 26, 1)

    makers: dict[str, Callable[[], Callable[[], object]]] = {
        "train_fno_relu": lambda: operator(batch(32), functional.relu),
        "train_fno_gelu": lambda: operator(batch(32), functional.gelu),
        "train_lru": lambda: recurrence(batch(16)),
        "train_conv_3x3": lambda: convolution((batch(32), 64, 64, 64), (3, 3)),
        "train_conv_1024": lambda: convolution((batch(32), 4, 1, 16384), (1, 1024)),
        "train_link": link_prediction,
    }
    torch.set_default_dtype(torch.float64 if precision == "f64" else torch.float32)
    try:
        with torch.device(device):
            return makers[work]()
    finally:
        torch.set_default_dtype(torch.float32)
