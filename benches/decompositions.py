"""Times the eigenvalues and singular values of `cargo bench` in PyTorch and JAX, with residuals.

cargo bench --features cuda -- eig svd --json results.json
python benches/decompositions.py results.json --csv results.csv

The speed-up is over the faster default driver. PyTorch's approximate `gesvda` stands beside them.
"""

import argparse
import functools
import math
import os
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import factorisations
import numpy as np
import torch
from report import parse, rounded, write_csv

DTYPES = {"f32": torch.complex64, "f64": torch.complex128}

# On a GPU the peers' `eig` loops over the batch. So this many matrices of each side are timed,
# and stand for all.
LOOPED = {4: 1024, 8: 1024, 32: 32, 64: 32, 256: 1}

# A time in milliseconds and a residual, or neither if the peer fails.
Outcome = tuple[float | None, float | None]


class Row(NamedTuple):
    runtime: str
    precision: str
    elements: int
    work: str
    speed_up: float | None
    ms: float
    residual: float
    pytorch_ms: float | None
    pytorch_residual: float | None
    jax_ms: float | None
    jax_residual: float | None
    gesvda_ms: float | None
    gesvda_residual: float | None
    first_call_ms: int
    peak_over_input: float | None


def shape(work: str, elements: int) -> tuple[int, int, int]:
    count, rows, columns = factorisations.shape(work.replace("single", "256"), elements)
    return 1 if work.endswith("single") else count, rows, columns


def residual(a: torch.Tensor, factors: list[torch.Tensor]) -> float:
    """The worst of the batch, as in benches/runtimes/decompositions.rs."""
    a, *wide = (z.to(a.device, torch.complex128) for z in [a, *factors])
    if len(wide) == 3:
        difference = a - (wide[0] * wide[1][:, None]) @ wide[2]
    else:
        difference = a @ wide[1] - wide[1] * wide[0][:, None]
    return float((torch.linalg.matrix_norm(difference) / torch.linalg.matrix_norm(a)).max())


def median_ms(call: Callable[[], Any], wait: Callable[[Any], Any]) -> tuple[float, Any]:
    """Also gives the result. Calls that take under 10 ms share a wait in tens, as ours do."""

    def sample(calls: int) -> float:
        start = time.perf_counter()
        wait([call() for _ in range(calls)])
        return 1e3 * (time.perf_counter() - start) / calls

    result = call()
    wait(result)
    first = sample(1)
    samples = [sample(10) for _ in range(5)] if first < 10 else [first, sample(1), sample(1)]
    return statistics.median(samples), result


def in_pytorch(op: str, a: torch.Tensor, driver: str | None = None) -> Outcome:
    options = {"full_matrices": False, "driver": driver} if op == "svd" else {}
    call = functools.partial(getattr(torch.linalg, op), a, **options)
    try:
        ms, factors = median_ms(call, lambda _: a.is_cuda and torch.cuda.synchronize())
    except RuntimeError as error:
        print(f"PyTorch's {driver or op} fails on {list(a.shape)}: {str(error)[:80]}")
        return None, None
    return ms, residual(a, list(factors))


def in_jax(op: str, a: torch.Tensor) -> Outcome:
    # It would otherwise take most of the GPU's memory from PyTorch.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    jax.config.update("jax_enable_x64", a.dtype == torch.complex128)
    jax.config.update("jax_default_matmul_precision", "highest")
    options = {"svd": {"full_matrices": False}, "eigh": {"symmetrize_input": False}}.get(op, {})
    compiled = jax.jit(functools.partial(getattr(jax.numpy.linalg, op), **options))
    given = jax.device_put(a.cpu().numpy(), jax.devices(a.device.type)[0])
    ms, factors = median_ms(lambda: compiled(given), jax.block_until_ready)
    return ms, residual(a, [torch.from_numpy(np.array(factor)) for factor in factors])


@functools.cache
def peers(work: str, elements: int, precision: str, is_gpu: bool) -> list[Outcome]:
    """PyTorch, and on a GPU also JAX and `gesvda`."""
    op, (count, rows, columns) = work.split("_")[0], shape(work, elements)
    timed = min(count, LOOPED.get(rows, 1)) if op == "eig" and is_gpu else count
    device = "cuda" if is_gpu else "cpu"
    a = torch.randn(timed, rows, columns, dtype=DTYPES[precision], device=device)
    if op == "eigh":
        a = a + a.mH
    outcomes = [
        in_pytorch(op, a),
        in_jax(op, a) if is_gpu else (None, None),
        in_pytorch(op, a, "gesvda") if is_gpu and op == "svd" else (None, None),
    ]
    return [(ms and rounded(ms * count / timed), off and rounded(off)) for ms, off in outcomes]


def compare(column: dict[str, Any]) -> Iterator[Row]:
    precision, elements = column["precision"], column["elements"]
    for result in column["results"]:
        if result["residual"] is None or precision not in DTYPES:
            continue
        work, peak = result["work"], result["peak_bytes"]
        pytorch, jax, gesvda = peers(work, elements, precision, column["is_gpu"])
        faster = min(filter(None, [pytorch[0], jax[0]]), default=None)
        size = math.prod(shape(work, elements)) * DTYPES[precision].itemsize
        yield Row(
            column["runtime"],
            precision,
            elements,
            work,
            faster and rounded(faster / result["ms"]),
            rounded(result["ms"]),
            rounded(result["residual"]),
            *pytorch,
            *jax,
            *gesvda,
            round(result["first_ms"]),
            peak and rounded(peak / size),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares decompositions with PyTorch and JAX.")
    args, columns = parse(parser)
    rows: list[Row] = []
    print(*Row._fields)
    for column in columns:
        for row in compare(column):
            print(*row, flush=True)
            rows.append(row)
    write_csv(args.csv, Row._fields, rows)


if __name__ == "__main__":
    main()
