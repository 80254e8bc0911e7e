"""The work of benches/runtimes/linalg.rs, in PyTorch and in JAX."""

import math
from collections.abc import Callable
from typing import Any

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


def in_pytorch(work: str, elements: int, device: str, dtype: torch.dtype) -> Callable[[], object]:
    """Like ours, the `_ex` forms do not wait to ask whether a matrix was bad."""
    op = {
        "lu": torch.linalg.lu_factor_ex,
        "solve": torch.linalg.solve_ex,
        "cholesky": torch.linalg.cholesky_ex,
        "qr": torch.linalg.qr,
        "expm": torch.linalg.matrix_exp,
        "inverse": torch.linalg.inv_ex,
    }[work.split("_")[0]]
    share = timed_share(work, elements, device)
    given = [z[: round(share * len(z))] for z in operands(work, elements, device, dtype)]
    return lambda: op(*given)


def in_jax(work: str, elements: int, device: str, dtype: torch.dtype) -> Callable[[], Any]:
    """Compiled, and with products in full precision."""
    import jax

    jax.config.update("jax_enable_x64", dtype == torch.complex128)
    jax.config.update("jax_default_matmul_precision", "highest")
    ops: dict[str, Callable[..., Any]] = {
        "lu": jax.scipy.linalg.lu_factor,
        "solve": jax.numpy.linalg.solve,
        "cholesky": lambda a: jax.lax.linalg.cholesky(a, symmetrize_input=False),
        "qr": jax.numpy.linalg.qr,
        "expm": jax.scipy.linalg.expm,
        "inverse": jax.numpy.linalg.inv,
    }
    op, target = jax.jit(ops[work.split("_")[0]]), jax.devices(device)[0]
    given = [
        jax.device_put(z.cpu().numpy(), target) for z in operands(work, elements, device, dtype)
    ]
    return lambda: op(*given)
