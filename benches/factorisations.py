"""The matrices of benches/runtimes/linalg.rs."""

import math

import torch

OPS = ("lu_", "solve_", "cholesky_", "qr_", "expm_", "inverse_")

# On a GPU, PyTorch's QR loops over the batch. So this many matrices are timed, and stand for all.
LOOPED = 32


def shape(work: str, elements: int) -> tuple[int, int, int]:
    size = work.split("_")[1]
    if size == "tall":
        return 1, max(elements >> 10, 32), 32
    share = {"8": 16, "32": 16, "256": 32}.get(size, 64)
    side = min(int(size), max(elements >> 12, 8))
    return max(elements // share // side**2, 1), side, side


def timed_share(work: str, elements: int, device: str) -> float:
    """The part of the batch that PyTorch is given."""
    is_looped = work.startswith("qr_") and device == "cuda"
    return min(LOOPED / shape(work, elements)[0], 1) if is_looped else 1


def operands(work: str, elements: int, device: str, dtype: torch.dtype) -> list[torch.Tensor]:
    count, rows, columns = shape(work, elements)
    a, b = (torch.randn(count, rows, n, dtype=dtype, device=device) for n in (columns, 1))
    if work.startswith(("cholesky", "expm")):
        a /= math.sqrt(rows)
    if work.startswith("cholesky"):
        a = a @ a.mH + torch.eye(rows, device=device)
    return [a, b] if work.startswith("solve") else [a]
