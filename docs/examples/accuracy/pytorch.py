"""Evaluates the functions of measure/functions.rs for peer.rs, which asks with one line of JSON each."""

import json
import sys
import warnings
from collections.abc import Callable

import torch

Function = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]

DTYPES = {"f16": torch.complex32, "f32": torch.complex64, "f64": torch.complex128}
# The others are methods of the same name.
FUNCTIONS: dict[str, Function] = {
    "mul": torch.mul,
    "div": torch.div,
    "recip": lambda z, _: z.reciprocal(),
    "abs_square": lambda z, _: z.abs().square(),
    "sign": lambda z, _: z.sgn(),
    "from_phase": lambda z, _: torch.polar(torch.ones_like(z.imag), z.imag),
    "from_polar": lambda z, _: torch.polar(z.real, z.imag),
    "powc": torch.pow,
    "powf": lambda z, x: z.pow(x.real),
    "powi_3": lambda z, _: z.pow(3),
    "powi_-31": lambda z, _: z.pow(-31),
    "exp_base": lambda z, _: torch.pow(2.5, z),
}


def evaluate(name: str, precision: str, device: str, bits: list[int]) -> object:
    """The bits of each value's parts, or None if PyTorch refuses."""
    if precision not in DTYPES:
        return None
    pairs = torch.tensor(bits, device=device).view(torch.complex128).to(DTYPES[precision])
    a, b = pairs[0::2].contiguous(), pairs[1::2].contiguous()
    try:
        values = FUNCTIONS[name](a, b) if name in FUNCTIONS else getattr(a, name)()
    except RuntimeError:
        if precision != "f16":
            raise
        return None
    return torch.view_as_real(values.to(torch.complex128)).view(torch.int64).tolist()


def main() -> None:
    warnings.filterwarnings("ignore", "ComplexHalf support is experimental")
    devices = ["cuda", "cpu"] if torch.cuda.is_available() else ["cpu"]
    print(json.dumps([torch.__version__, devices]), flush=True)
    for line in sys.stdin:
        print(json.dumps(evaluate(*json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
