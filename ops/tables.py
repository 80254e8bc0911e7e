"""Writes the constants of the real functions to src/scalar/real/tables.rs. It needs mpmath and rustfmt.

python ops/tables.py
"""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mpmath import mp, mpf

mp.prec = 1400

SINGLE, DOUBLE = 24, 53
NODES = 96


def rounded(x: mpf, digits: int) -> mpf:
    with mp.workprec(digits):
        return +x


def listed(values: list[mpf]) -> str:
    return "&[" + ", ".join(repr(float(value)) for value in values) + "]"


def per_format(name: str, doc: str, values: Callable[[int], list[mpf]]) -> str:
    fields = f"single: {listed(values(SINGLE))}, double: {listed(values(DOUBLE))}"
    return f"/// {doc}\npub(crate) const {name}: Coefficients = Coefficients {{ {fields} }};"


@dataclass(frozen=True)
class Series:
    """`whole(x)` is `head(x)` plus `x^power` times a polynomial in `x^step`."""

    whole: Callable[[mpf], mpf]
    head: Callable[[mpf], mpf]
    power: int
    step: int
    interval: tuple[float, float]

    def fit(self, terms: int, digits: int) -> tuple[list[mpf], mpf]:
        """Least squares of the relative error at Chebyshev's nodes, and the worst such error.

        Each coefficient is rounded before the next is fitted, which makes up for that rounding.
        """
        low, high = self.interval
        nodes = [low + (high - low) * mp.sinpi((k + 0.5) / (2 * NODES)) ** 2 for k in range(NODES)]
        rows = [
            [x ** (self.power + self.step * k) / self.whole(x) for k in range(terms)] for x in nodes
        ]
        errors = [1 - self.head(x) / self.whole(x) for x in nodes]
        found = []
        for k in range(terms):
            matrix = mp.matrix([row[k:] for row in rows])
            found.append(rounded(mp.lu_solve(matrix, errors)[0], digits))
            errors = [error - found[k] * row[k] for error, row in zip(errors, rows, strict=True)]
        return found, max(abs(error) for error in errors)

    def shortest(self, digits: int) -> list[mpf]:
        """The fewest terms whose error is below a fifth of an ULP."""
        with mp.workprec(300):
            fits = (self.fit(terms, digits) for terms in range(digits // 12, 30))
            return next(found for found, error in fits if error < mp.ldexp(0.2, -digits))


def pieces(x: mpf, digits: int, spare: int) -> list[mpf]:
    """Two terms. The first leaves `spare` bits, so that its multiples are exact without fma."""
    first = rounded(x, digits - spare)
    return [first, rounded(x - first, digits)]


def quadrant_pieces(quadrant: mpf, digits: int) -> list[mpf]:
    """Four terms. Subtracting multiples of the first two from an angle is exact."""
    spare = 12 if digits == SINGLE else 20
    unit = mp.ldexp(1, mp.mag(quadrant) - 1 - digits)
    coarse = mp.nint(quadrant / unit) * unit
    return pieces(coarse, digits, spare) + pieces(quadrant - coarse, digits, spare)


def words(name: str, doc: str, x: mpf) -> str:
    digits = (f"0x{int(mp.ldexp(x, 32 * k)) % 2**32:08x}" for k in range(39))
    return f"/// {doc}\npub(crate) const {name}: [u32; 39] = [{', '.join(digits)}];"


def main() -> None:
    series = {
        "EXP": ("(e^x - 1 - x) / x^2`", Series(mp.expm1, lambda x: x, 2, 1, (-0.348, 0.348))),
        "SINH": ("(sinh x - x) / x^3`, in `x^2`", Series(mp.sinh, lambda x: x, 3, 2, (0, 0.348))),
        "COSH": ("(cosh x - 1) / x^2`, in `x^2`", Series(mp.cosh, lambda x: 1, 2, 2, (0, 0.348))),
        "SIN": ("(sin x - x) / x^3`, in `x^2`", Series(mp.sin, lambda x: x, 3, 2, (0, 0.8))),
        "COS": ("(cos x - 1) / x^2`, in `x^2`", Series(mp.cos, lambda x: 1, 2, 2, (0, 0.8))),
        "LOG": ("(ln(1 + x) - x) / x^2`", Series(mp.log1p, lambda x: x, 2, 1, (-0.293, 0.415))),
        "ATAN": ("(atan x - x) / x^3`, in `x^2`", Series(mp.atan, lambda x: x, 3, 2, (0, 0.501))),
    }
    ln_2, half_pi = mp.log(2), mp.pi / 2
    pairs = {
        "LN_2": ("ln 2", ln_2),
        "LOG2_E": ("1 / ln 2", 1 / ln_2),
        "LOG10_E": ("1 / ln 10", 1 / mp.log(10)),
        "LOG10_2": ("ln 2 / ln 10", mp.log10(2)),
        "HALF_PI": ("pi / 2", half_pi),
        "PER_HALF_PI": ("2 / pi", 1 / half_pi),
        "HALF_PI_OVER_LN_2": ("pi / (2 ln 2)", half_pi / ln_2),
        "LN_2_OVER_HALF_PI": ("2 ln 2 / pi", ln_2 / half_pi),
    }
    short = "in two pieces, the first so short that its multiples are exact without fma."
    four = "in four pieces, for Cody and Waite's reduction."
    in_words = "in base 2^32, starting with its integer part."
    items = [
        "//! Written by ops/tables.py.",
        '#![expect(clippy::approx_constant, reason = "they come with their rounding errors")]',
        "use super::series::Coefficients;",
        *(
            per_format(
                name, f"`{doc}, for `x` from {fit.interval[0]} to {fit.interval[1]}.", fit.shortest
            )
            for name, (doc, fit) in series.items()
        ),
        *(
            per_format(name, f"`{doc}` and its rounding error.", partial(pieces, x, spare=0))
            for name, (doc, x) in pairs.items()
        ),
        per_format(
            "SHORT_LN_2", f"`ln 2` {short}", lambda d: pieces(ln_2, d, 9 if d == SINGLE else 12)
        ),
        per_format("SHORT_QUARTER_PI", f"`pi / 4` {short}", partial(pieces, half_pi / 2, spare=3)),
        per_format("QUADRANT_E", f"`pi / 2` {four}", partial(quadrant_pieces, half_pi)),
        per_format(
            "QUADRANT_2", f"`pi / (2 ln 2)` {four}", partial(quadrant_pieces, half_pi / ln_2)
        ),
        words("TURNS_E", f"`1 / (2 pi)` {in_words}", 1 / (2 * mp.pi)),
        words("TURNS_2", f"`ln 2 / (2 pi)` {in_words}", ln_2 / (2 * mp.pi)),
    ]
    path = Path(__file__).parent / "src/scalar/real/tables.rs"
    path.write_text("\n\n".join(items) + "\n")
    subprocess.run(["rustfmt", "--edition", "2024", path], check=True)


if __name__ == "__main__":
    main()
