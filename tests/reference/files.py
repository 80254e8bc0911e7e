"""Writes the files in files/ that NumPy and PyTorch made, or checks those that the tests wrote.

python tests/reference/files.py
ARGAND_WRITTEN=DIR cargo test --test suite flex::f32::files; python tests/reference/files.py DIR

It needs NumPy, PyTorch, safetensors and sigmf.
"""

import sys
from pathlib import Path

import numpy as np
import sigmf
import torch
from safetensors.torch import load_file, save_file
from torch import nn

FOLDER = Path(__file__).with_suffix("")
COUNTED = np.arange(24).reshape(2, 3, 4)
VALUES = COUNTED * (1 - 0.5j) + 0.1
# -0.0, a signalling NaN with a payload, a negative quiet one, and the least subnormal.
BITS_32 = np.array([0x80000000, 0x7F800123, 0xFFC00001, 1], "<u4").view("<c8")
BITS_64 = np.array([1 << 63, 0x7FF0000000000123, 0xFFF8000000000001, 1], "<u8").view("<c16")


class Mixed(nn.Module):
    """Real layers beside complex ones, one of which keeps its weight as real pairs."""

    def __init__(self):
        super().__init__()
        self.lift, self.norm = nn.Linear(2, 3), nn.BatchNorm1d(3)
        self.layers = nn.ModuleList(nn.Linear(3, 3, dtype=torch.complex64) for _ in range(2))
        self.pairs = nn.Parameter(torch.randn(3, 2, 2))
        self.gain = nn.Parameter(torch.randn((), dtype=torch.complex64))

    def forward(self, x):
        z = self.norm(self.lift(x)).to(torch.complex64)
        for layer in self.layers:
            z = layer(z)
        return z @ torch.view_as_complex(self.pairs) * self.gain


def write():
    FOLDER.mkdir(exist_ok=True)
    np.save(FOLDER / "fortran.npy", np.asfortranarray(VALUES).astype(">c16"))
    arrays = {dtype: VALUES.astype(dtype) for dtype in ("<c8", ">c8", "<c16", ">c16")}
    arrays |= {dtype: COUNTED.astype(dtype) for dtype in ("<f2", ">f4", "<f8", "|u1", ">i8")}
    arrays = {
        dtype.replace("<", "le_").replace(">", "be_").strip("|"): arrays[dtype] for dtype in arrays
    }
    arrays |= {
        "fortran_real": np.asfortranarray(COUNTED.astype("<f4")),
        "bool": np.array([True, False]),
        "empty": np.zeros((3, 0, 2), np.complex64),
        "empty_ints": np.zeros(0, int),
        "scalar": np.complex128(1 + 2j),
        "bits_32": BITS_32,
        "bits_64": BITS_64,
        "text": np.array(["a", "b"]),
        "objects": np.array([None]),
        "records": np.zeros(2, [("re", "f4"), ("im", "f4")]),
        "long": np.zeros(2, np.clongdouble),
        "inexact": np.array([2**53 + 1]),
    }
    np.savez_compressed(FOLDER / "compressed.npz", **arrays)
    np.savez(FOLDER / "plain.npz", VALUES)

    torch.manual_seed(0)
    model, x = Mixed(), torch.randn(4, 2)
    nn.init.normal_(model.norm.weight)
    model(x)
    save_file(model.eval().state_dict(), FOLDER / "mixed.safetensors")
    tensors = {"input": x, "output": model(x).detach(), "bits_32": torch.from_numpy(BITS_32)}
    tensors |= {"empty": torch.zeros(0, 2, dtype=torch.complex64)}
    tensors |= {"tiny": torch.zeros(2, dtype=torch.float8_e5m2)}
    save_file(tensors, FOLDER / "tensors.safetensors")


def check(folder):
    assert np.load(folder / "one.npy").tobytes() == BITS_64.tobytes()
    for name in ("plain.npz", "compressed.npz"):
        with np.load(folder / name) as arrays:
            assert np.array_equal(arrays["le_c16"], VALUES)
            assert arrays["bits_32"].tobytes() == BITS_32.tobytes()
            assert arrays["empty"].shape == (3, 0, 2)
    image = np.load(folder / "image.npy")
    assert image.dtype == np.float32 and image.tolist() == [[5, 1]]
    with np.load(folder / "real.npz") as arrays:
        assert [arrays[name].dtype for name in ("mask", "counts", "z")] == ["?", "u2", "c8"]
    recording = sigmf.fromfile(folder / "fm.2.sigmf-meta")
    recording.validate()
    assert np.array_equal(recording.read_samples().T, np.arange(6).reshape(2, 3) + 0.5j)
    tensors = load_file(folder / "tensors.safetensors")
    assert tensors["bits_32"].numpy().tobytes() == BITS_32.tobytes()
    assert np.array_equal(torch.view_as_complex(tensors["le_c16"]).numpy(), VALUES)

    model, state = Mixed(), load_file(folder / "mixed.safetensors")
    model.load_state_dict(state | {"pairs": torch.view_as_real(state["pairs"])})
    expected = load_file(FOLDER / "tensors.safetensors")
    assert torch.allclose(model.eval()(expected["input"]), expected["output"])
    print("NumPy, PyTorch and SigMF read them all")


if __name__ == "__main__":
    check(Path(sys.argv[1])) if sys.argv[1:] else write()
