"""Times in PyTorch the work that `cargo bench` timed, and prints the ratios.

cargo bench --features cpu -- --json results.json
python benches/pytorch.py results.json --csv results.csv

With `--jax`, the work is also timed in JAX, and each ratio is to the faster of the two.
Eigenvalues and singular values are left to decompositions.py.

On a CPU, run it with MALLOC_MMAP_THRESHOLD_ and MALLOC_TRIM_THRESHOLD_ at 4000000000, so that
PyTorch reuses memory as this library does.
"""

import argparse
import functools
import gc
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import fields
from typing import Any, NamedTuple

import factorisations
import torch
import torch_ops
from operands import DTYPES, Setting
from report import parse, rounded, write_csv

# A call that takes longer has a wait of its own.
LONG_MS = 30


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


def median_ms(call: torch_ops.Call, wait: Callable[[object], object], setting: Setting) -> float:
    """The median time of a call, as benches/runtimes/timing.rs takes it."""

    def sample(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls - 1):
            call()
        wait(call())
        return (time.perf_counter() - start) * 1e3 / calls

    calls = 1 if all(sample(1) > LONG_MS for _ in range(3)) else setting.calls_per_sync
    sample(calls)
    samples: list[float] = []
    start = time.perf_counter()
    while len(samples) < 3 or time.perf_counter() - start < setting.budget_ms / 1e3:
        samples.append(sample(calls))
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
            torch_ops.prepare(work, setting), lambda _: is_gpu and torch.cuda.synchronize(), setting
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
    """None if JAX has no such work."""
    import jax
    import jax_ops

    if work.startswith("threads_") or not jax_ops.takes(work, setting):
        return None
    return median_ms(jax_ops.prepare(work, setting), jax.block_until_ready, setting)


def peak_bytes(work: str, setting: Setting) -> int:
    """The most memory that a call holds on the GPU, with its inputs."""
    gc.collect()
    before = torch.cuda.memory_allocated()
    call = torch_ops.prepare(work, setting)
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
    for work, result in results:
        theirs = pytorch_ms(work.removesuffix("_unchecked"), setting)
        in_jax = jax_ms(work.removesuffix("_unchecked"), setting) if has_jax else None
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
    parser.add_argument("--jax", action="store_true", help="also time the work in JAX")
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
            print(f"{row.work:<34}{row.ms:10g}{peers}{ratio}", flush=True)
            rows.append(row)
            if row.speed_up and row.work in functions:
                speed_ups.append(row.speed_up)
        if speed_ups:
            mean = statistics.geometric_mean(speed_ups)
            print(f"{f'geometric mean of {len(speed_ups)} functions':<67}{mean:9.2f}x")
    write_csv(args.csv, Row._fields, rows)


if __name__ == "__main__":
    main()
