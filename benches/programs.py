"""The loops, images and programs of benches/runtimes, in PyTorch."""

from collections.abc import Callable

import torch
from torch import Tensor

Call = Callable[[], object]
Random = Callable[..., Tensor]

PREFIXES = ("loop_", "images_", "program_")
STEPS = 100


def iterated(start: Tensor, step: Callable[[Tensor], Tensor]) -> Call:
    def call() -> Tensor:
        z = start
        for _ in range(STEPS):
            z = step(z)
        return z

    return call


def power_iteration(random: Random) -> Call:
    matrix = random(256, 256)

    def step(vector: Tensor) -> Tensor:
        image = matrix @ vector
        return image / torch.linalg.vector_norm(image)

    return iterated(random(256, 1), step)


def split_step(random: Random, is_captured: bool) -> Call:
    wave, dispersion = random(4096), random(4096).sgn()

    def step(wave: Tensor) -> Tensor:
        return torch.fft.ifft(
            torch.fft.fft(wave * (wave.abs().square() * 0.01j).exp()) * dispersion
        )

    if not (is_captured and wave.is_cuda):
        return iterated(wave, step)
    step(wave)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        wave.copy_(step(wave))
    # The closure keeps the graph's tensors alive.
    return iterated(wave, lambda _: graph.replay() or dispersion)


def gather_and_scatter(random: Random) -> Call:
    values = random(1024).sgn()
    indices = torch.randint(1024, (1024,), device=values.device)
    return iterated(
        random(1024), lambda slots: slots.scatter_add(0, indices, values.gather(0, indices))
    )


def beamformer(random: Random) -> Call:
    spectra, steering = random(257, 8, 200), random(257, 8, 1)
    identity = torch.eye(8, dtype=spectra.dtype, device=spectra.device)

    def call() -> Tensor:
        solved = torch.linalg.solve(spectra @ spectra.mH / 200 + identity * 1e-3, steering)
        return (solved / (steering.conj() * solved).sum(1, keepdim=True)).mH @ spectra

    return call


def state_space_layer(random: Random) -> Call:
    logs, weights = (random(64, 32, 1).requires_grad_() for _ in range(2))
    given = random(64, 1, 1024).real.contiguous()
    steps = torch.arange(1024, dtype=given.dtype, device=given.device)

    def call() -> object:
        poles = -(logs * 0.1).exp() * 0.01
        kernel = (weights * poles.expm1() / poles * (poles * steps).exp()).sum(1, keepdim=True).real
        output = torch.fft.irfft(torch.fft.rfft(kernel, 2048) * torch.fft.rfft(given, 2048), 2048)
        return torch.autograd.grad(output.square().mean(), [logs, weights])

    return call


def on_images(random: Random, op: str, elements: int) -> Call:
    z, plane = random(max(elements >> 19, 1), 320, 384), (1, 2)
    calls: dict[str, Call] = {
        "cat": lambda: torch.cat(z.split([101, 283], 2), 2),
        "roll": lambda: z.roll(101, 2),
        "fftshift": lambda: torch.fft.fftshift(z, plane),
        "fft2": lambda: torch.fft.fft2(z),
        "fft2_centred": lambda: torch.fft.fftshift(
            torch.fft.fft2(torch.fft.ifftshift(z, plane)), plane
        ),
    }
    return calls[op]


def prepare(work: str, elements: int, random: Random) -> Call:
    """`random` gives standard normal elements of a shape."""
    if work.startswith("images_"):
        return on_images(random, work.removeprefix("images_"), elements)
    if work.startswith("loop_split_step"):
        return split_step(random, work.endswith("captured"))
    makers = {
        "loop_power": power_iteration,
        "loop_gather_scatter": gather_and_scatter,
        "program_mvdr": beamformer,
        "program_s4": state_space_layer,
    }
    return makers[work](random)
