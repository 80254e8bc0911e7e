"""The inputs of each work of benches/runtimes, which PyTorch and JAX both take from here."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import factorisations
import torch
from torch import Tensor

# The name of an op, and what it is called with.
Work = tuple[str, list[Tensor]]

DTYPES = {"f16": torch.complex32, "f32": torch.complex64, "f64": torch.complex128}
ALONG = ("sum", "prod", "l2_norm", "argmax", "inner", "cum", "linear_scan", "transpose")

# The operands of the elementwise works that take more than one complex tensor: z is complex, x real and m a mask.
ELEMENTWISE = {
    **dict.fromkeys(["mul", "div", "powc", "is_close", "all_close", "small_mul"], "zz"),
    **dict.fromkeys(["chain", "chain_backward"], "zzz"),
    "small_real": "xx",
    "powf": "zx",
    "from_phase": "x",
    "mask_where": "zzm",
    "mask_fill": "zm",
}


@dataclass(frozen=True)
class Setting:
    device: str
    precision: str
    elements: int
    updates: int
    slots: int
    calls_per_sync: int
    budget_ms: int

    def random(self, *shape: int) -> Tensor:
        values = torch.randn(shape, dtype=torch.complex64, device=self.device)
        return values.to(DTYPES[self.precision])


def elementwise(work: str, setting: Setting) -> Work:
    op = work.removesuffix("_1000")

    def operand(kind: str) -> Tensor:
        z = setting.random(1024 if op.startswith("small") else setting.elements)
        return z if kind == "z" else z.real.contiguous() if kind == "x" else z.real > 0

    return op, [operand(kind) for kind in ELEMENTWISE.get(op, "z")]


def indexed(work: str, setting: Setting) -> Work:
    variant = work.rsplit("_", 1)[-1]
    count = int(variant) if variant.isdigit() else setting.slots
    slots, values = setting.random(count).sgn(), setting.random(setting.updates).sgn()
    indices = torch.randint(count, (setting.updates,), device=setting.device)
    if variant == "skewed":
        indices[torch.rand(setting.updates, device=setting.device) < 0.9] = 0
    if variant == "hot":
        indices %= 64
    if work == "gather":
        return work, [slots, indices]
    is_sorted = variant in ("deterministic", "prepared")
    op = "scatter_deterministic" if is_sorted else work[: len("scatter_add")]
    return op, [slots, indices, values]


def along(work: str, setting: Setting) -> Work:
    op, n = work.removesuffix("_last").removesuffix("_middle"), setting.elements
    shapes = {
        "": (1, n, 1),
        "_last": (-1, min(n, 4096), 1),
        "_middle": (-1, min(n, 4096), min(max(n // 4096, 1), 1024)),
    }
    square = (1, -1, 1 << (n.bit_length() - 1) // 2)
    shape = square if op == "transpose" else shapes[work[len(op) :]]
    count = 2 if op in ("inner", "linear_scan") else 1
    # PyTorch has faster scans for a vector and for a last axis.
    return op, [setting.random(n).sgn().view(shape).squeeze(2) for _ in range(count)]


def fourier(work: str, setting: Setting) -> Work:
    op, size = work.split("_")
    length = min(int(size), setting.elements)
    if op == "fft2":
        length = min(length, 1 << (setting.elements.bit_length() - 1) // 2)
    line = (length, length) if op == "fft2" else (length,)
    z = setting.random(setting.elements // math.prod(line), *line)
    given = {
        "rfft": [z.real],
        "irfft": [z[:, : length // 2 + 1]],
        "fftfilter": [z, z[:1].clone()],
        "stft": [z.view(-1).real[: z.numel() // 4], z[0].real],
    }
    return op, [operand.contiguous() for operand in given.get(op, [z])]


def sorting(work: str, setting: Setting) -> Work:
    length = min(int("".join(filter(str.isdigit, work)) or setting.updates), setting.updates)
    return work.rstrip("_0123456789"), [setting.random(setting.updates // length, length)]


def products(work: str, setting: Setting) -> Work:
    """A real factor is made complex for the peers, which is not timed."""
    form = work.rstrip("0123456789")
    n, size = setting.elements, int(work[len(form) :] or 0)
    side = min(max(n >> 13, 8), size if form == "matmul_" else 4096)
    modes, columns = min(max(n >> 19, 1), 32), 1 << (n.bit_length() - 1) // 2
    count, inner, right = n // max(size, 1) ** 2, max(n // 128, 1), min(1 << size, n // 2)
    shapes: dict[str, list[tuple[int, ...]]] = {
        "matmul_long": [(32, inner), (inner, 32)],
        "matmul_vector": [(n // columns, columns), (columns, 1)],
        "matmul_batch": [(max(count // 4, 1), size, size)] * 2,
        "matmul_spectral": [(32, 64, modes, modes), (64, 64, modes, modes)],
        "matmul_gate": [(2, 2), (n // 2 // right, 2, right)],
    }
    is_plain = form.removeprefix("matmul_") not in ("adjoint", "tf", "spectral", "gate")
    given = [setting.random(*shape) for shape in shapes.get(form, [(side, side)] * 2)]
    return "matmul" if is_plain else form, given


def program(work: str, setting: Setting) -> Work:
    """The first operand of a loop is its state."""
    random, op = setting.random, work.removesuffix("_captured")
    if op == "loop_power":
        return op, [random(256, 1), random(256, 256)]
    if op == "loop_split_step":
        return op, [random(4096), random(4096).sgn()]
    if op == "loop_gather_scatter":
        indices = torch.randint(1024, (1024,), device=setting.device)
        return op, [random(1024), indices, random(1024).sgn()]
    if op == "program_mvdr":
        identity = torch.eye(8, dtype=DTYPES[setting.precision], device=setting.device)
        return op, [random(257, 8, 200), random(257, 8, 1), identity]
    if op == "program_s4":
        given = random(64, 1, 1024).real.contiguous()
        steps = torch.arange(1024, dtype=given.dtype, device=given.device)
        return op, [random(64, 32, 1), random(64, 32, 1), given, steps]
    return op, [random(max(setting.elements >> 19, 1), 320, 384)]


def of(work: str, setting: Setting) -> Work:
    """For any work but training."""
    if work.startswith(factorisations.OPS):
        dtype = DTYPES[setting.precision]
        given = factorisations.operands(work, setting.elements, setting.device, dtype)
        return work.split("_")[0], given
    families = [
        (("loop_", "images_", "program_"), program),
        (("gather", "scatter"), indexed),
        (("sort",), sorting),
        (("matmul",), products),
        (("fft", "rfft", "irfft", "stft"), fourier),
        (ALONG, along),
    ]
    family = next((one for names, one in families if work.startswith(names)), elementwise)
    return family(work, setting)


def repeats(work: str) -> int:
    """How often one call of the work runs its op."""
    if work.startswith("loop_"):
        return 100
    return 1000 if work.startswith("small") and work.endswith("_1000") else 1


def repeated(work: str, op: Callable[..., Any], given: Sequence[Any]) -> Callable[[], object]:
    """One call of the work. Each step of a loop starts from the last one's result."""
    count, is_loop, (first, *rest) = repeats(work), work.startswith("loop_"), given

    def call() -> object:
        result = op(first, *rest)
        for _ in range(count - 1):
            result = op(result if is_loop else first, *rest)
        return result

    return call
