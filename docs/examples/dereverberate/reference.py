"""The method of wpe.rs in NumPy, in f64. With --time, also how long PyTorch takes for it.

python docs/examples/dereverberate/reference.py channel-*.wav --compare dereverberated.wav --time
"""

import argparse
import statistics
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import wavfile

FRAME, HOP, TAPS, DELAY, ITERATIONS = 512, 128, 10, 3, 3
FLOOR, LOADING, TINY = 1e-6, 1e-5, 1e-20


def read(path: Path) -> Any:
    """As [channels, samples], from 16-bit integers or from floats."""
    samples = wavfile.read(path)[1]
    return np.atleast_2d(samples.T) / np.float64(2**15 if samples.dtype == np.int16 else 1)


def cleaned(xp: Any, observed: Any, one: Any) -> Any:
    """`xp` is NumPy or PyTorch, and `observed` is [bins, microphones, frames]."""
    frames, lags = observed.shape[2], DELAY + TAPS - 1
    delayed = xp.concatenate([0 * observed[..., :lags], observed], axis=2)
    past = xp.concatenate([delayed[..., tap : tap + frames] for tap in range(TAPS)], axis=1)
    estimate = observed
    for _ in range(ITERATIONS):
        power = (abs(estimate) ** 2).mean(axis=1, keepdims=True)
        weighted = past / xp.maximum(power, FLOOR * xp.amax(power, axis=2, keepdims=True) + TINY)
        covariance = weighted @ past.conj().swapaxes(1, 2)
        loading = LOADING * covariance.diagonal(0, 1, 2).real.mean(axis=1)[:, None, None] + TINY
        taps = xp.linalg.solve(
            covariance + loading * one, weighted @ observed.conj().swapaxes(1, 2)
        )
        estimate = observed - taps.conj().swapaxes(1, 2) @ past
    return estimate


def in_numpy(sound: Any) -> Any:
    window, margin = np.hanning(FRAME + 1)[:-1], FRAME // 2
    padded = np.pad(sound, [(0, 0), (margin, margin)])
    frames = np.lib.stride_tricks.sliding_window_view(padded, FRAME, axis=1)[:, ::HOP]
    spectrum = np.fft.rfft(frames * window).transpose(2, 0, 1)
    frames = np.fft.irfft(cleaned(np, spectrum, np.eye(TAPS * len(sound))).transpose(1, 2, 0))
    total, weight = np.zeros_like(padded), np.zeros(padded.shape[1])
    for at in range(frames.shape[1]):
        total[:, at * HOP : at * HOP + FRAME] += frames[:, at] * window
        weight[at * HOP : at * HOP + FRAME] += window**2
    return total[:, margin:-margin] / weight[margin:-margin]


def pytorch_ms(samples: Any) -> float:
    """The median in f32, on a GPU if there is one."""
    import torch

    device = "cuda" if torch.cuda.is_available() else "cpu"
    sound = torch.tensor(samples, dtype=torch.float32, device=device)
    window, one = (
        torch.hann_window(FRAME, device=device),
        torch.eye(TAPS * len(sound), device=device),
    )
    times = []
    for _ in range(11):
        start = time.perf_counter()
        spectrum = torch.stft(sound, FRAME, window=window, pad_mode="constant", return_complex=True)
        estimate = cleaned(torch, spectrum.transpose(0, 1), one).transpose(0, 1)
        torch.istft(estimate, FRAME, window=window, length=sound.shape[1])[0, 0].item()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description="Dereverberates WAV files in NumPy.")
    parser.add_argument("wav", type=Path, nargs="+")
    parser.add_argument("--compare", type=Path, help="the example's output for the same files")
    parser.add_argument("--save", type=Path, help="keep every 1,009th sample in this .npy file")
    parser.add_argument("--time", action="store_true", help="time the same in PyTorch")
    args = parser.parse_args()
    sound = np.concatenate([read(path) for path in args.wav])
    expected = in_numpy(sound)
    if args.compare:
        error = np.linalg.norm(read(args.compare) - expected) / np.linalg.norm(expected)
        print(f"{args.compare} differs from NumPy's result by {error:.1e} of its norm")
    if args.save:
        np.save(args.save, expected[:, ::1009])
    if args.time:
        print(f"PyTorch takes {pytorch_ms(sound):.1f} ms")


if __name__ == "__main__":
    main()
