"""The example's steps in PyTorch, on a GPU if there is one, with the time that each takes.

python docs/examples/tensor_network/pytorch.py
"""

import argparse
import statistics
import time

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def gates(sites: int, field: float, duration: complex) -> list[torch.Tensor]:
    """Those of half a step and of a whole one."""
    x, z, one = torch.eye(2).flip(0), torch.diag(torch.tensor([1.0, -1.0])), torch.eye(2)
    shares = torch.full((sites, 1, 1), field / 2)
    shares[[0, -1]] = field
    terms = torch.kron(z, z) + shares[:-1] * torch.kron(x, one) + shares[1:] * torch.kron(one, x)
    negated = terms.to(DEVICE, torch.complex64)
    return [torch.linalg.matrix_exp(negated * duration * part) for part in (0.5, 1)]


def layer(state: torch.Tensor, weights: torch.Tensor, gate: torch.Tensor, first: int) -> None:
    sites, bond = state.shape[:2]
    lefts, rights = slice(first, sites - 1, 2), slice(first + 1, sites, 2)
    joined = state[lefts].reshape(-1, 2 * bond, bond) @ state[rights].reshape(-1, bond, 2 * bond)
    evolved = gate[lefts, None] @ joined.reshape(-1, bond, 4, bond)
    _, values, vh = torch.linalg.svd((evolved * weights[lefts]).reshape(joined.shape))
    values, vh = values[:, :bond, None], vh[:, :bond]
    norm = torch.linalg.matrix_norm(values, keepdim=True)
    state[lefts] = (evolved.reshape(joined.shape) @ vh.mH / norm).reshape(-1, bond, 2, bond)
    state[rights] = vh.reshape(-1, bond, 2, bond)
    weights[rights] = (values / norm)[..., None]


def main() -> None:
    parser = argparse.ArgumentParser(description="Times TEBD in PyTorch.")
    parser.add_argument("--sites", type=int, default=64)
    parser.add_argument("--bond", type=int, default=64)
    parser.add_argument("--steps", type=int, default=80)
    args = parser.parse_args()
    state = torch.zeros(args.sites, args.bond, 2, args.bond, dtype=torch.complex64, device=DEVICE)
    weights = torch.zeros(args.sites, args.bond, 1, 1, device=DEVICE)
    state[:, 0, :, 0], weights[:, 0] = 0.5**0.5, 1
    times, entropy = [], 0.0
    for field, duration, steps in [(1.5, 0.1, 40), (1.5, 0.025, 20), (0.5, 0.05j, args.steps)]:
        half, whole = gates(args.sites, field, duration)
        for _ in range(steps):
            start = time.perf_counter()
            for gate, first in [(half, 0), (whole, 1), (half, 0)]:
                layer(state, weights, gate, first)
            entropy = torch.special.entr(weights[args.sites // 2] ** 2).sum().item()
            times.append(1e3 * (time.perf_counter() - start))
    print(f"the entropy in the middle ends at {entropy:.4f}")
    print(f"a step of three layers takes {statistics.median(times[-args.steps :]):.1f} ms")


if __name__ == "__main__":
    main()
