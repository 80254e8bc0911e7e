"""The example's reconstruction from a Cartesian grid, in NumPy and in f64.

python docs/examples/mri/reference.py kspace.npy --compare image.npy

It forms ESPIRiT's matrices from the images of the kernels, as the paper does.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

PATCH, CALIBRATION, THRESHOLD, FADE = 6, 24, 0.02, (0.85, 0.95)
LAMBDA, ITERATIONS = 0.01, 30


def centred(transform: Any, z: Any) -> Any:
    return np.fft.fftshift(transform(np.fft.ifftshift(z, (-2, -1)), norm="ortho"), (-2, -1))


def coil_maps(kspace: Any) -> Any:
    coils, *size = kspace.shape
    rows, columns = (slice(n // 2 - CALIBRATION // 2, n // 2 + CALIBRATION // 2) for n in size)
    middle = kspace[:, rows, columns]
    patches = np.lib.stride_tricks.sliding_window_view(middle, (coils, PATCH, PATCH))
    _, values, vh = np.linalg.svd(patches.reshape(-1, coils * PATCH**2), full_matrices=False)
    matrices = np.zeros((*size, coils, coils), complex)
    for kernel in vh[values > THRESHOLD * values[0]].reshape(-1, coils, PATCH, PATCH):
        image = np.fft.fftshift(np.fft.ifft2(kernel, size, norm="forward"), (1, 2)) / PATCH
        matrices += np.einsum("cyx,dyx->yxcd", image, image.conj())
    values, vectors = np.linalg.eigh(matrices)
    maps = np.moveaxis(vectors[..., -1], -1, 0)
    return maps * np.exp(-1j * np.angle(maps[0])) * np.interp(values[..., -1], FADE, (0, 1))


def reconstruct(kspace: Any) -> Any:
    maps, mask = coil_maps(kspace), kspace.any(axis=0)

    def adjoint(samples: Any) -> Any:
        return (maps.conj() * centred(np.fft.ifft2, samples)).sum(axis=0)

    residual = direction = adjoint(kspace)
    image = np.zeros_like(residual)
    for _ in range(ITERATIONS):
        product = adjoint(mask * centred(np.fft.fft2, maps * direction)) + LAMBDA * direction
        square = np.vdot(residual, residual).real
        step = square / np.vdot(direction, product).real
        image, residual = image + step * direction, residual - step * product
        direction = residual + np.vdot(residual, residual).real / square * direction
    return image * np.linalg.norm(maps, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description="Reconstructs an MRI slice in NumPy.")
    parser.add_argument("kspace", type=Path, help="a .npy file of [coils, rows, columns]")
    parser.add_argument("--compare", type=Path, help="the example's --array for the same file")
    parser.add_argument("--save", type=Path, help="keep every 7th row and column in this .npy file")
    args = parser.parse_args()
    expected = reconstruct(np.load(args.kspace).astype(complex))
    if args.compare:
        error = np.linalg.norm(np.load(args.compare) - expected) / np.linalg.norm(expected)
        print(f"{args.compare} differs from NumPy's result by {error:.1e} of its norm")
    if args.save:
        np.save(args.save, expected[::7, ::7])


if __name__ == "__main__":
    main()
