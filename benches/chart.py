"""Draws the README's chart from the tables of docs/performance.md. It needs Matplotlib.

python benches/chart.py
"""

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
    "train_fno_relu": "training a Fourier operator",
    "train_lru": "training a linear recurrent unit",
}


def speed_ups() -> dict[str, float]:
    """The first speed-up that the page gives for each work, which is CUDA's in `f32`."""
    found: dict[str, float] = {}
    for line in (DOCS / "performance.md").read_text(encoding="utf-8").splitlines():
        cells = [cell.strip(" `") for cell in line.strip("|").split("|")]
        ratios = [cell for cell in cells[1:] if cell.endswith("x")]
        if cells[0] in SHOWN and ratios:
            found.setdefault(cells[0], float(ratios[0][:-1]))
    return found


def main() -> None:
    found = speed_ups()
    ratios = [found[work] for work in SHOWN]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "chart", "font.size": 9})
    figure, axes = plt.subplots(figsize=(7, 4.6), layout="constrained")
    colours = ["#2a6fb0" if ratio >= 1 else "#c8642d" for ratio in ratios]
    bars = axes.barh(list(SHOWN.values()), [ratio - 1 for ratio in ratios], left=1, color=colours)
    axes.bar_label(bars, [f"{ratio:g}x" for ratio in ratios], padding=3)
    axes.set(xscale="log", xlim=(0.35, 45), title="Speed-up over PyTorch: CUDA, f32 parts")
    ticks = [0.5, 1, 2, 4, 8, 16, 32]
    axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
    axes.minorticks_off()
    axes.invert_yaxis()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
