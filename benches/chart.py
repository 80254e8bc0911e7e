"""Draws the README's chart from docs/results/gpu.csv. It needs Matplotlib.

python benches/chart.py
"""

import csv
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parent.parent / "docs"

# The name of each work in the benchmark, and in the chart.
SHOWN = {
    "mul": "a * b",
    "exp": "exp",
    "asin": "asin",
    "chain": "abs(exp(a * conj(b) + c))",
    "sum": "sum",
    "inner_last": "sum(a * conj(b))",
    "cumprod_middle": "cumprod, middle axis",
    "argmax": "argmax",
    "gather": "gather",
    "scatter_add": "scatter-add",
    "scatter_mul": "scatter-multiply",
    "fft_1024": "fft, rows of 1,024",
    "fft_1009": "fft, rows of 1,009",
    "fftfilter_4096": "ifft(fft(x) * k)",
    "matmul_512": "matmul, 512",
    "matmul_4096": "matmul, 4096",
    "matmul_batch4": "matmul, batches of 4x4",
    "solve_8": "solve, batches of 8x8",
    "solve_1024": "solve, 1024",
    "cholesky_32": "cholesky, batches of 32x32",
    "qr_64": "qr, batches of 64x64",
    "train_fno_relu": "training a Fourier operator",
    "train_lru": "training a linear recurrent unit",
}


def speed_ups() -> dict[str, float]:
    """The first row of each work, which is that of CUDA in `f32`."""
    with (DOCS / "results/gpu.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["work"] in SHOWN]
    return {row["work"]: float(row["speed_up"]) for row in reversed(rows) if row["speed_up"]}


def main() -> None:
    found = speed_ups()
    ratios = [found[work] for work in SHOWN]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "chart", "font.size": 9})
    figure, axes = plt.subplots(figsize=(7, 5.2), layout="constrained")
    colours = ["#2a6fb0" if ratio >= 1 else "#c8642d" for ratio in ratios]
    bars = axes.barh(list(SHOWN.values()), [ratio - 1 for ratio in ratios], left=1, color=colours)
    axes.bar_label(bars, [f"{ratio:g}x" for ratio in ratios], padding=3)
    axes.set(
        xscale="log",
        xlim=(0.22, 50),
        title="Speed-up over the faster of PyTorch and JAX: CUDA, f32 parts",
    )
    ticks = [0.5, 1, 2, 4, 8, 16, 32]
    axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
    axes.minorticks_off()
    axes.invert_yaxis()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
