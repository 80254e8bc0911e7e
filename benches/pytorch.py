"""Times in PyTorch the work that `cargo bench` timed, and prints the ratios.

cargo bench --features cpu -- --json results.json
python benches/pytorch.py results.json --csv results.csv

With `--jax`, linear algebra and sorts are also timed in JAX. A ratio is to the faster of the two.
Eigenvalues and singular values are left to decompositions.py.

On a CPU, run it with MALLOC_MMAP_THRESHOLD_ and MALLOC_TRIM_THRESHOLD_ at 4000000000, so that
PyTorch reuses memory as this library does.
"""

import argparse
import functools
import gc
import math
import os
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import factorisations
import programs
import torch
import training
from report import parse, rounded, write_csv

Call = Callable[[], object]

DTYPES = {"f16": torch.complex32, "f32": torch.complex64, "f64": torch.complex128}
SMALL = 1024
ALONG = ("sum", "prod", "l2_norm", "argmax", "inner", "cum", "linear_scan", "transpose")


@dataclass(frozen=True)
class Setting:
    device: str
    precision: str
    elements: int
    updates: int
    slots: int
    calls_per_sync: int
    budget_ms: int


class Row(NamedTuple):
    """A line of the CSV file. A cell is empty where PyTorch refuses, or nothing was measured."""

    runtime: str
    fusion: str
    precision: str
    elements: int
    work: str
    ms: float
    pytorch_ms: float | None
    jax_ms: float | None
    speed_up: float | None
    percent_of_copy: int
    first_call_ms: int
    peak_mib: int | None
    pytorch_peak_mib: float | None


def scatter_mul(slots: torch.Tensor, indices: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    """PyTorch has no complex scatter-multiply, so this goes through modulus and angle."""
    modulus = slots.abs().scatter_reduce_(0, indices, values.abs(), "prod")
    angle = slots.angle().scatter_add_(0, indices, values.angle())
    return torch.polar(modulus, angle)


def repeated(a: torch.Tensor, b: torch.Tensor) -> None:
    for _ in range(1000):
        torch.mul(a, b)


def chain(a: torch.Tensor, b: torch.Tensor, c: torch.Tensor) -> torch.Tensor:
    return (a * b.conj() + c).exp().abs()


def chain_gradients(leaves: list[torch.Tensor]) -> object:
    """Starts from a gradient of ones, as Burn's `backward` does."""
    result = chain(*leaves)
    return torch.autograd.grad(result, leaves, torch.ones_like(result))


def random(length: int, setting: Setting) -> torch.Tensor:
    values = torch.randn(length, dtype=torch.complex64, device=setting.device)
    return values.to(DTYPES[setting.precision])


def deterministic(call: Call) -> object:
    torch.use_deterministic_algorithms(True)
    try:
        return call()
    finally:
        torch.use_deterministic_algorithms(False)


def indexed(work: str, setting: Setting) -> Call:
    """The work of benches/runtimes/index.rs."""
    variant = work.rsplit("_", 1)[-1]
    count = int(variant) if variant.isdigit() else setting.slots
    slots, values = random(count, setting).sgn(), random(setting.updates, setting).sgn()
    indices = torch.randint(count, (setting.updates,), device=setting.device)
    if variant == "skewed":
        indices[torch.rand(setting.updates, device=setting.device) < 0.9] = 0
    if variant == "hot":
        indices %= 64
    if work == "gather":
        return lambda: slots.gather(0, indices)
    if work == "scatter_mul":
        return lambda: scatter_mul(slots, indices, values)
    if variant in ("deterministic", "prepared"):
        return lambda: deterministic(lambda: slots.index_add(0, indices, values))
    return lambda: slots.scatter_add(0, indices, values)


def linear_scan(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """PyTorch has no such op, so this is a loop along the axis."""
    a, states = a.expand_as(b), b.clone()
    for t in range(1, b.shape[1]):
        states[:, t].addcmul_(a[:, t], states[:, t - 1])
    return states


def along(op: str, form: str, setting: Setting) -> Call:
    """The work of benches/runtimes/fold.rs."""
    n = setting.elements
    shapes = {
        "": (1, n, 1),
        "last": (-1, min(n, 4096), 1),
        "middle": (-1, min(n, 4096), min(max(n // 4096, 1), 1024)),
    }
    shape = (1, -1, 1 << (n.bit_length() - 1) // 2) if op == "transpose" else shapes[form]
    # PyTorch has faster scans for a vector and for a last axis.
    a, b = (random(n, setting).sgn().view(shape).squeeze(2) for _ in range(2))
    calls: dict[str, Call] = {
        "sum": lambda: a.sum(1) if form else a.sum(),
        "prod": a.prod,
        "l2_norm": lambda: torch.linalg.vector_norm(a),
        "argmax": lambda: a.abs().argmax(),
        "inner": lambda: (a * b.conj()).sum(1),
        "cumsum": lambda: a.cumsum(1),
        "cumprod": lambda: a.cumprod(1),
        "linear_scan": lambda: linear_scan(a, b),
        "linear_scan_fixed": lambda: linear_scan(b[:1, :1], b),
        "transpose": lambda: a.mT.contiguous(),
    }
    return calls[op]


def fourier(work: str, setting: Setting) -> Call:
    """The work of benches/runtimes/fft.rs."""
    op, size = work.split("_")
    length = min(int(size), setting.elements)
    if op == "fft2":
        length = min(length, 1 << (setting.elements.bit_length() - 1) // 2)
    line = (length, length) if op == "fft2" else (length,)
    z = random(setting.elements // math.prod(line) * math.prod(line), setting).view(-1, *line)
    x, kernel = z.real.contiguous(), z[:1].clone()
    bins = z[:, : length // 2 + 1].contiguous()
    calls: dict[str, Call] = {
        "fft": lambda: torch.fft.fft(z),
        "rfft": lambda: torch.fft.rfft(x),
        "irfft": lambda: torch.fft.irfft(bins, length),
        "fft2": lambda: torch.fft.fft2(z),
        "fftfilter": lambda: torch.fft.ifft(torch.fft.fft(z) * kernel),
        "stft": lambda: torch.stft(
            x.view(-1)[: x.numel() // 4], length, window=x[0], return_complex=True
        ),
    }
    return calls[op]


def rows_to_sort(work: str, setting: Setting) -> torch.Tensor:
    """The input of benches/runtimes/sort.rs."""
    length = min(int("".join(filter(str.isdigit, work)) or setting.updates), setting.updates)
    return random(setting.updates // length * length, setting).view(-1, length)


def sorting(work: str, setting: Setting) -> Call:
    """PyTorch has no lexicographic order, so there it sorts only the real parts."""
    z = rows_to_sort(work, setting)
    x = z.real.contiguous()
    if "magnitude" in work:
        return lambda: z.gather(1, z.abs().argsort(dim=1, stable=True))
    return lambda: x.sort(dim=1, stable=True)


def with_tf32(call: Call) -> object:
    torch.backends.cuda.matmul.allow_tf32 = True
    try:
        return call()
    finally:
        torch.backends.cuda.matmul.allow_tf32 = False


def products(work: str, setting: Setting) -> Call:
    """The work of benches/runtimes/matmul.rs."""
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
    chosen = shapes.get(form, [(side, side)] * 2)
    a, b = (random(math.prod(shape), setting).view(shape) for shape in chosen)
    calls: dict[str, Call] = {
        "matmul_adjoint": lambda: a.mH @ b,
        "matmul_tf": lambda: with_tf32(lambda: a @ b),
        "matmul_spectral": lambda: torch.einsum("bixy,ioxy->boxy", a, b),
        "matmul_gate": lambda: torch.einsum("ij,ljr->lir", a, b),
    }
    # PyTorch needs a real factor made complex, which is not timed.
    return calls.get(form, lambda: a @ b)


def prepare(work: str, setting: Setting) -> Call:
    """One call of the work, as benches/runtimes defines it."""
    if work.startswith("train"):
        return training.prepare(work, setting.elements, setting.device, setting.precision)
    if work.startswith(programs.PREFIXES):
        return programs.prepare(
            work, setting.elements, lambda *shape: random(math.prod(shape), setting).view(shape)
        )
    if work.startswith(("gather", "scatter")):
        return indexed(work, setting)
    if work.startswith(factorisations.OPS):
        return factorisations.in_pytorch(
            work, setting.elements, setting.device, DTYPES[setting.precision]
        )
    if work.startswith("sort"):
        return sorting(work, setting)
    if work.startswith("matmul"):
        return products(work, setting)
    if "ft" in work:
        return fourier(work, setting)
    if work.startswith(ALONG):
        op = work.removesuffix("_last").removesuffix("_middle")
        return along(op, work[len(op) + 1 :], setting)
    length = SMALL if work.startswith("small") else setting.elements
    a, b, c = (random(length, setting) for _ in range(3))
    x = b.real.contiguous()
    ones, mask = torch.ones_like(x), x > 0
    if work == "chain_backward":
        leaves = [z.requires_grad_() for z in (a, b, c)]
        return lambda: chain_gradients(leaves)
    calls: dict[str, Call] = {
        "mul": lambda: a * b,
        "small_mul": lambda: a * b,
        "small_mul_1000": lambda: repeated(a, b),
        "small_real": lambda: x * ones,
        "small_real_1000": lambda: repeated(x, ones),
        "div": lambda: a / b,
        "recip": a.reciprocal,
        "abs_square": lambda: a.abs().square(),
        "sign": a.sgn,
        "from_phase": lambda: torch.polar(ones, x),
        "powc": lambda: a.pow(b),
        "powf": lambda: a.pow(x),
        "powf_scalar": lambda: a.pow(2.5),
        "powi_scalar": lambda: a.pow(5),
        "exp_base": lambda: torch.pow(2.5, a),
        "mask_where": lambda: torch.where(mask, b, a),
        "mask_fill": lambda: a.masked_fill(mask, 0),
        "is_close": lambda: a.isclose(b),
        "all_close": lambda: a.allclose(b),
        "chain": lambda: chain(a, b, c),
    }
    # The others are methods of the same name.
    return calls.get(work) or getattr(a, work)


def median_ms(call: Call, wait: Callable[[object], object], setting: Setting) -> float:
    """The median time of a call, as benches/runtimes/timing.rs takes it."""

    def sample() -> float:
        start = time.perf_counter()
        for _ in range(setting.calls_per_sync - 1):
            call()
        wait(call())
        return (time.perf_counter() - start) * 1e3 / setting.calls_per_sync

    sample()
    samples: list[float] = []
    start = time.perf_counter()
    while len(samples) < 3 or time.perf_counter() - start < setting.budget_ms / 1e3:
        samples.append(sample())
    return statistics.median(samples)


@functools.cache
def pytorch_ms(work: str, setting: Setting) -> float | None:
    """None if PyTorch refuses."""
    # These stand-ins take too long: a CAS loop on crowded slots, and a call for each element.
    is_unlike = work.startswith(("scatter_mul_", "threads_")) or work == "linear_scan"
    if setting.precision not in DTYPES or is_unlike:
        return None
    is_gpu = setting.device == "cuda"
    try:
        ms = median_ms(
            prepare(work, setting), lambda _: is_gpu and torch.cuda.synchronize(), setting
        )
    except RuntimeError:
        if setting.precision != "f16":
            raise
        return None
    return ms / timed_share(work, setting)


def timed_share(work: str, setting: Setting) -> float:
    return factorisations.timed_share(work, setting.elements, setting.device)


@functools.cache
def jax_ms(work: str, setting: Setting) -> float | None:
    """None unless the work is linear algebra or a lexicographic sort, in one of JAX's precisions."""
    is_sort = work.startswith("sort") and "magnitude" not in work
    if not (is_sort or work.startswith(factorisations.OPS)) or setting.precision not in (
        "f32",
        "f64",
    ):
        return None
    # It would otherwise take most of the GPU's memory from PyTorch.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    if is_sort:
        jax.config.update("jax_enable_x64", setting.precision == "f64")
        z = jax.device_put(
            rows_to_sort(work, setting).cpu().numpy(), jax.devices(setting.device)[0]
        )
        return median_ms(
            functools.partial(jax.jit(jax.numpy.sort), z), jax.block_until_ready, setting
        )
    call = factorisations.in_jax(work, setting.elements, setting.device, DTYPES[setting.precision])
    return median_ms(call, jax.block_until_ready, setting)


def peak_bytes(work: str, setting: Setting) -> int:
    """The most memory that a call holds on the GPU, with its inputs."""
    gc.collect()
    before = torch.cuda.memory_allocated()
    call = prepare(work, setting)
    call()
    torch.cuda.reset_peak_memory_stats()
    call()
    return int(torch.cuda.max_memory_allocated() - before)


def compare(column: dict[str, Any], has_jax: bool) -> Iterator[Row]:
    """A row for each result of one runtime, with the peers' times for the same work."""
    sizes = (column[field.name] for field in fields(Setting)[1:])
    setting = Setting("cuda" if column["is_gpu"] else "cpu", *sizes)
    # decompositions.py and nufft.py compare the others.
    results = [(own["work"], own) for own in column["results"] if own.get("residual") is None]
    results = [(work, result) for work, result in results if not work.startswith("nufft")]
    # PyTorch has no scan of its own, so ours is compared with two.
    results += [(f"{work}_pairing", result) for work, result in results if work == "train_lru"]
    for work, result in results:
        theirs = pytorch_ms(work.removesuffix("_unchecked"), setting)
        in_jax = jax_ms(work, setting) if has_jax else None
        faster = min(filter(None, [theirs, in_jax]), default=None)
        peak = result["peak_bytes"] if column["is_gpu"] else None
        is_whole = timed_share(work, setting) == 1
        yield Row(
            runtime=column["runtime"],
            fusion="on" if column["has_fusion"] else "off",
            precision=setting.precision,
            elements=setting.elements,
            work=work,
            ms=rounded(result["ms"]),
            pytorch_ms=theirs and rounded(theirs),
            jax_ms=in_jax and rounded(in_jax),
            speed_up=faster and rounded(faster / result["ms"]),
            percent_of_copy=round(100 * result["share_of_copy"]),
            first_call_ms=round(result["first_ms"]),
            peak_mib=peak and round(peak / 2**20),
            pytorch_peak_mib=(
                round(peak_bytes(work, setting) / 2**20) if peak and theirs and is_whole else None
            ),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares `cargo bench` with PyTorch.")
    parser.add_argument(
        "--jax", action="store_true", help="also time linear algebra and sorts in JAX"
    )
    args, columns = parse(parser)
    if any(column["is_gpu"] for column in columns) and not torch.cuda.is_available():
        parser.error("the results are from a GPU, but this PyTorch has no CUDA device")

    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads")
    rows: list[Row] = []
    for column in columns:
        print(f"\n{column['runtime']} {column['precision']}, on {column['device']}")
        print(f"{'work':<34}{'ours, ms':>10}{'PyTorch, ms':>13}{'JAX, ms':>10}{'speed-up':>10}")
        functions = {result["work"] for result in column["results"] if result["is_function"]}
        speed_ups = []
        for row in compare(column, args.jax):
            peers = f"{row.pytorch_ms or 'refused':>13}{row.jax_ms or '':>10}"
            ratio = f"{row.speed_up:9g}x" if row.speed_up else ""
            print(f"{row.work:<34}{row.ms:10g}{peers}{ratio}")
            rows.append(row)
            if row.speed_up and row.work in functions:
                speed_ups.append(row.speed_up)
        if speed_ups:
            mean = statistics.geometric_mean(speed_ups)
            print(f"{f'geometric mean of {len(speed_ups)} functions':<67}{mean:9.2f}x")
    write_csv(args.csv, Row._fields, rows)


if __name__ == "__main__":
    main()
