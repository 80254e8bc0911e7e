"""Writes the expected values of the tests, computed with mpmath.

python tests/reference/generate.py

registry.json has every op on every pair of a few values that all precisions hold exactly, with
gradients by numerical differentiation. extremes.json has inputs from the whole exponent range.
"""

import itertools
import json
import math
import random
import struct
from fractions import Fraction
from pathlib import Path

from mpmath import mp, mpc, mpf

mp.prec = 400

# No part is zero, and no pair is tied or at a step of `%`, so every gradient exists.
LEFT = [1.375 + 0.625j, -2.3125 + 1.75j, 0.4375 - 3.125j, -0.8125 - 0.34375j, 3.625 - 1.125j]
RIGHT = [0.75 - 1.1875j, -1.3125 + 2.375j, 2.875 + 0.59375j]
SCALAR = 1.5 - 0.75j
# The loss is the sum of re * WEIGHT.real + im * WEIGHT.imag over the output.
WEIGHT = 0.75 - 0.5j


def by_parts(function):
    return lambda *zs: mpc(function(*(z.real for z in zs)), function(*(z.imag for z in zs)))


def floored(a, b):
    return a if b == 0 else a - b * mp.floor(a / b)


rem = by_parts(floored)
ORDERS = {"magnitude": abs, "lexicographic": lambda z: (z.real, z.imag)}

# An op's name maps to its operands (z is complex, x is real) and its definition.
OPS = {
    "neg": ("z", lambda a: -a),
    "conj": ("z", mp.conj),
    "real": ("z", lambda a: a.real),
    "imag": ("z", lambda a: a.imag),
    "abs": ("z", abs),
    "angle": ("z", mp.arg),
    "sign": ("z", lambda a: a / abs(a)),
    "exp": ("z", mp.exp),
    "floor": ("z", by_parts(mp.floor)),
    "ceil": ("z", by_parts(mp.ceil)),
    "trunc": ("z", by_parts(lambda x: mp.sign(x) * mp.floor(abs(x)))),
    "round": ("z", by_parts(mp.nint)),
    "is_nan": ("z", mp.isnan),
    "is_inf": ("z", mp.isinf),
    "is_finite": ("z", mp.isfinite),
    "from_real": ("x", lambda a: a),
    "from_imag": ("x", lambda a: 1j * a),
    "real_angle": ("x", mp.arg),
    "from_parts": ("xx", lambda a, b: a + 1j * b),
    "from_polar": ("xx", lambda a, b: a * mp.exp(1j * b)),
    "from_phase": ("x", mp.expj),
    "recip": ("z", lambda a: 1 / a),
    "square": ("z", lambda a: a * a),
    "abs_square": ("z", lambda a: abs(a) ** 2),
    "rsqrt": ("z", lambda a: 1 / mp.sqrt(a)),
    "exp2": ("z", lambda a: mp.power(2, a)),
    "sigmoid": ("z", lambda a: 1 / (1 + mp.exp(-a))),
    "log2": ("z", lambda a: mp.log(a, 2)),
    "powc": ("zz", mp.power),
    # The exponent's gradient is the real part of a product, which at one of the `a` nearly vanishes.
    "powf": ("zx", lambda a, b: mp.power(-a, b)),
    "powc_scalar": ("z", lambda a: mp.power(a, SCALAR)),
    "powf_scalar": ("z", lambda a: mp.power(a, -1.25)),
    "powi_scalar": ("z", lambda a: a**5),
    "exp_base": ("z", lambda a: mp.power(SCALAR, a)),
    "mask_where": ("zz", lambda a, b: b if abs(a) > abs(b) else a),
    "mask_fill": ("z", lambda a: SCALAR if abs(a) > 2 else a),
    "is_close": ("zz", lambda a, b: abs(a - b) <= 1 + 0.75 * abs(b)),
    "equal": ("zz", lambda a, b: a == b),
    "not_equal": ("zz", lambda a, b: a != b),
    "chain": ("zz", lambda a, b: abs(mp.exp(a * mp.conj(b) / 8 + b))),
    "scalars": ("z", lambda a: (2 - a * SCALAR) / 4 + 0.5 / (SCALAR + a) - rem(a, mpc(2))),
}
CIRCULAR = ["sin", "cos", "tan", "asin", "acos", "atan"]
for name in ["sqrt", "expm1", "log", "log10", "log1p", *CIRCULAR, *(f"{f}h" for f in CIRCULAR)]:
    OPS[name] = ("z", getattr(mp, name))
for name, function in {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b,
    "rem": rem,
}.items():
    OPS |= {name: ("zz", function), f"{name}_real": ("zx", function)}
    OPS[f"real_{name}"] = ("xz", function)
for order, key in ORDERS.items():
    OPS |= {
        f"greater_{order}": ("zz", lambda a, b, key=key: key(a) > key(b)),
        f"greater_equal_{order}": ("zz", lambda a, b, key=key: key(a) >= key(b)),
        f"lower_{order}": ("zz", lambda a, b, key=key: key(a) < key(b)),
        f"lower_equal_{order}": ("zz", lambda a, b, key=key: key(a) <= key(b)),
        f"max_{order}": ("zz", lambda a, b, key=key: max(a, b, key=key)),
        f"min_{order}": ("zz", lambda a, b, key=key: min(a, b, key=key)),
    }


def nearest(x):
    """Rounds once to f64, subnormals included."""
    sign, mantissa, exponent, _ = mpf(x)._mpf_
    return float((-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent))


def pair(z):
    """The parts as text, since JSON readers do not all round numbers correctly."""
    return f"{nearest(mpc(z).real)} {nearest(mpc(z).imag)}"


def gradient(function, operands, position, is_real):
    """dL/dre + i dL/dim by central differences, which at this precision are exact in f64."""
    step = mpf(2) ** -120

    def loss(shift):
        moved = [z + shift * (at == position) for at, z in enumerate(operands)]
        return (mpc(function(*moved)) * mp.conj(WEIGHT)).real

    def slope(direction):
        value = (loss(step * direction) - loss(-step * direction)) / (2 * step)
        return value if abs(value) > 1e-40 else 0

    return pair(mpc(slope(1), 0 if is_real else slope(1j)))


def registry():
    for left, right in itertools.product(LEFT, RIGHT):
        assert left.real % right.real and left.imag % right.imag and abs(left) != abs(right)
    ops = {}
    for name, (kinds, function) in OPS.items():
        ops[name] = []
        for left in LEFT:
            for right in RIGHT[: 1 if len(kinds) == 1 else None]:
                given = zip(kinds, [left, right], strict=False)
                operands = [mpc(z.real if kind == "x" else z) for kind, z in given]
                value = function(*operands)
                wanted = [] if isinstance(value, bool) else enumerate(kinds)
                slopes = [gradient(function, operands, at, kind == "x") for at, kind in wanted]
                ops[name].append([pair(value), *slopes])
    lists = {"left": LEFT, "right": RIGHT, "scalar": [SCALAR], "weight": [WEIGHT]}
    return {name: [pair(z) for z in values] for name, values in lists.items()} | ops


def extremes(precision, lowest, highest, digits):
    """Each case is the operands and then the result."""
    rng = random.Random(precision)

    def rounded(x):
        return struct.unpack("f", struct.pack("f", x))[0] if precision == "f32" else x

    def number(low=lowest, high=highest):
        mantissa = rng.choice([-1, 1]) * rng.uniform(1, 2)
        return rounded(math.ldexp(mantissa, rng.randint(low, high)))

    def anywhere():
        if rng.random() < 0.5:
            return mpc(number(), number())
        centre = rng.choice([lowest + 3, highest - 3, rng.randint(lowest + 3, highest - 3), 0])
        return mpc(number(centre - 3, centre + 3), number(centre - 3, centre + 3))

    def nearly_parallel():
        """The quotient's imaginary part, and the product's real part, cancel."""
        b = mpc(number(-2, 2), number(-2, 2))
        a = b * number(-2, 2)
        return [mpc(rounded(float(a.real)), rounded(float(a.imag))), b]

    def exponent():
        limit = highest * math.log(2)
        re = rng.choice([rng.uniform(-limit, limit), number(-10, 2), limit + rng.uniform(-2, 9)])
        turns = rounded(float(mp.pi / 2 * rng.randint(1, 2 ** rng.randint(1, digits))))
        return [mpc(rounded(re), rng.choice([number(), number(-2, 24), turns]))]

    makers = {
        "abs": lambda: [anywhere()],
        "angle": lambda: [anywhere()],
        "sign": lambda: [anywhere()],
        "exp": exponent,
        "mul": lambda: [anywhere(), anywhere()],
        "div": lambda: nearly_parallel() if rng.random() < 0.25 else [anywhere(), anywhere()],
        "rem": lambda: [anywhere(), anywhere()],
    }
    # The f64 that is nearest a multiple of pi / 2, from Muller's "Elementary Functions".
    hardest = [[mpc(0, math.ldexp(6381956970095103, 797))]] if precision == "f64" else []
    result = {}
    for name, make in makers.items():
        cases = []
        queue = list(hardest) if name == "exp" else []
        while len(cases) < 48:
            operands = queue.pop() if queue else make()
            value = mpc(OPS[name][1](*operands))
            if max(abs(value.real), abs(value.imag)) < mpf(2) ** (highest + 1):
                cases.append([pair(z) for z in [*operands, value]])
        result[f"{name} {precision}"] = cases
    return result


def write(name, table):
    lines = (
        f"{json.dumps(key)}: {json.dumps(rows, separators=(',', ':'))}"
        for key, rows in table.items()
    )
    (Path(__file__).parent / name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


write("registry.json", registry())
mp.prec = 2400
write("extremes.json", extremes("f32", -149, 127, 24) | extremes("f64", -1074, 1023, 53))
