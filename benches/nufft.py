"""Times the non-uniform FFTs of `cargo bench` in cuFINUFFT, or on a CPU in FINUFFT.

cargo bench --features cuda -- nufft --json results.json
python benches/nufft.py results.json --csv results.csv

On a GPU it needs `cufinufft` and `cupy`, and takes the fastest `gpu_method`. Otherwise it needs
`finufft`. A plan is compared with `makeplan` and `setpts` for the fastest method of type 1, and
the normal operator with the two types one after the other.
"""

import argparse
import functools
import importlib
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from report import parse, rounded, write_csv

SPOKE = 512
DTYPES = {"f32": np.complex64, "f64": np.complex128}

# The batch and the modes, on a GPU and on a CPU, as in benches/runtimes/nufft.rs.
WORKLOADS: dict[str, list[tuple[int, tuple[int, ...]]]] = {
    "1d": [(1, (2**20,)), (1, (2**10,))],
    "2d": [(1, (2048,) * 2), (1, (512,) * 2)],
    "3d": [(1, (256,) * 3), (1, (64,) * 3)],
    "spokes": [(1, (256,) * 3), (1, (64,) * 3)],
    "coils": [(16, (320,) * 2), (4, (320,) * 2)],
}


class Row(NamedTuple):
    runtime: str
    precision: str
    work: str
    ms: float
    peer_ms: float
    speed_up: float
    first_call_ms: int
    peak_mib: int | None


def points_of(workload: str, rank: int, elements: int) -> Any:
    rng = np.random.default_rng(0)
    count = 2**18 if workload == "coils" else elements // 4
    if workload not in ("spokes", "coils"):
        return rng.uniform(-np.pi, np.pi, (rank, count))
    directions = rng.normal(size=(rank, count // SPOKE, 1))
    radii = np.linspace(-np.pi, np.pi, SPOKE, endpoint=False)
    return (directions / np.linalg.norm(directions, axis=0) * radii).reshape(rank, -1)


def median_ms(call: Callable[[], Any], wait: Callable[[], Any]) -> float:
    """Ten calls share a wait, as ours do."""

    def sample() -> float:
        start = time.perf_counter()
        for _ in range(10):
            call()
        wait()
        return 1e2 * (time.perf_counter() - start)

    sample()
    return statistics.median(sample() for _ in range(5))


@functools.cache
def peer(workload: str, elements: int, precision: str, is_gpu: bool) -> dict[str, float]:
    """The time of each kind of work, under the start of its name."""
    names = ("cupy", "cufinufft") if is_gpu else ("numpy", "finufft")
    arrays, library = map(importlib.import_module, names)
    wait = arrays.cuda.Device().synchronize if is_gpu else lambda: None
    (batch, modes), dtype = WORKLOADS[workload][not is_gpu], np.dtype(DTYPES[precision])
    points = points_of(workload, len(modes), elements).astype(np.finfo(dtype).dtype)
    tolerance = 1e-12 if precision == "f64" else 1e-5 if is_gpu else 1e-4
    rows = [arrays.asarray(row) for row in points]
    shapes = [(batch, points.shape[1]), (batch, *modes)]

    def planned(kind: int, options: dict[str, int]) -> Any:
        plan = library.Plan(kind, modes, batch, tolerance, dtype=dtype, **options)
        plan.setpts(*rows)
        return plan

    def fastest(kind: int, methods: list[int]) -> tuple[float, dict[str, int]]:
        given, result = (
            arrays.random.random(shape).astype(dtype) for shape in shapes[:: 3 - 2 * kind]
        )
        times = []
        for options in [{"gpu_method": method} for method in methods] if is_gpu else [{}]:
            try:
                call = functools.partial(planned(kind, options).execute, given, result)
                times.append((median_ms(call, wait), options))
            except RuntimeError as error:
                print(f"type {kind} of {workload} fails with {options}: {error}")
        return min(times, key=lambda timed: timed[0])

    (first, options), (second, _) = fastest(1, [1, 2, 3]), fastest(2, [1, 2])
    # Plans are kept, so that their destruction is not timed.
    kept: list[Any] = []
    plan = median_ms(lambda: kept.append(planned(1, options)), wait)
    return {
        "nufft1": first,
        "nufft2": second,
        "nufft_plan": plan,
        "nufft_deterministic": first,
        "nufft_normal": first + second,
    }


def compare(column: dict[str, Any]) -> Iterator[Row]:
    for result in column["results"]:
        work, ms, peak = result["work"], result["ms"], result["peak_bytes"]
        if work.startswith("nufft"):
            kind, _, workload = work.rpartition("_")
            theirs = peer(workload, column["elements"], column["precision"], column["is_gpu"])[kind]
            times = map(rounded, [ms, theirs, theirs / ms])
            mib = round(peak / 2**20) if peak and column["is_gpu"] else None
            yield Row._make(
                [
                    column["runtime"],
                    column["precision"],
                    work,
                    *times,
                    round(result["first_ms"]),
                    mib,
                ]
            )


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares non-uniform FFTs with (cu)FINUFFT.")
    args, columns = parse(parser)
    rows: list[Row] = []
    print(*Row._fields)
    for column in columns:
        own = list(compare(column))
        print("\n".join(" ".join(map(str, row)) for row in own))
        for kind in ("nufft1", "nufft2"):
            if ratios := [row.speed_up for row in own if row.work.startswith(kind)]:
                print(f"{kind}: a geometric mean of {statistics.geometric_mean(ratios):.2f}")
        rows += own
    write_csv(args.csv, Row._fields, rows)


if __name__ == "__main__":
    main()
