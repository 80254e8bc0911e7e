"""The work of benches/runtimes, in JAX under `jit`, with products in full precision."""

import functools
import os
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import jax_training
import operands
from jax import Array, lax
from operands import Setting

# It would otherwise take most of the GPU's memory from PyTorch.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
jax.config.update("jax_default_matmul_precision", "highest")

PLANE = (1, 2)


def chain(a: Array, b: Array, c: Array) -> Array:
    return abs(jnp.exp(a * b.conj() + c))


def chain_gradients(*given: Array) -> object:
    result, pullback = jax.vjp(chain, *given)
    return result, pullback(jnp.ones_like(result))


def stft(x: Array, window: Array) -> Array:
    """Centred, with a hop of a quarter of the window."""
    blocks = jnp.pad(x, len(window) // 2, "reflect").reshape(-1, len(window) // 4)
    frames = jnp.concatenate([blocks[at : len(blocks) - 3 + at] for at in range(4)], 1)
    return jnp.fft.rfft(frames * window)


def power_step(vector: Array, matrix: Array) -> Array:
    image = matrix @ vector
    return image / jnp.linalg.norm(image)


def split_step(wave: Array, dispersion: Array) -> Array:
    return jnp.fft.ifft(jnp.fft.fft(wave * jnp.exp(abs(wave) ** 2 * 0.01j)) * dispersion)


def beamformer(spectra: Array, steering: Array, identity: Array) -> Array:
    solved = jnp.linalg.solve(spectra @ spectra.conj().mT / 200 + identity * 1e-3, steering)
    return (solved / (steering.conj() * solved).sum(1, keepdims=True)).conj().mT @ spectra


def state_space_loss(logs: Array, weights: Array, given: Array, steps: Array) -> Array:
    poles = -jnp.exp(logs * 0.1) * 0.01
    kernel = (weights * jnp.expm1(poles) / poles * jnp.exp(poles * steps)).sum(1, keepdims=True)
    return (jnp.fft.irfft(jnp.fft.rfft(kernel.real, 2048) * jnp.fft.rfft(given, 2048)) ** 2).mean()


# The other ops are functions of the same name.
OPS: dict[str, Callable[..., Any]] = {
    "mul": jnp.multiply,
    "small_mul": jnp.multiply,
    "small_real": jnp.multiply,
    "div": jnp.divide,
    "recip": jnp.reciprocal,
    "abs_square": lambda z: z.real**2 + z.imag**2,
    "rsqrt": lax.rsqrt,
    "sigmoid": jax.nn.sigmoid,
    "from_phase": lambda x: lax.complex(jnp.cos(x), jnp.sin(x)),
    "powc": jnp.power,
    "powf": jnp.power,
    "powf_scalar": lambda z: z**2.5,
    "powi_scalar": lambda z: z**5,
    "exp_base": lambda z: 2.5**z,
    "mask_where": lambda a, b, mask: jnp.where(mask, b, a),
    "mask_fill": lambda z, mask: jnp.where(mask, 0, z),
    "is_close": jnp.isclose,
    "all_close": jnp.allclose,
    "chain": chain,
    "chain_backward": chain_gradients,
    "gather": lambda slots, indices: slots[indices],
    "scatter_add": lambda slots, indices, values: slots.at[indices].add(values),
    "scatter_mul": lambda slots, indices, values: slots.at[indices].multiply(values),
    "sum": lambda z: z.sum(1),
    "l2_norm": jnp.linalg.norm,
    "argmax": lambda z: abs(z).argmax(),
    "inner": lambda a, b: (a * b.conj()).sum(1),
    "cumsum": lambda z: z.cumsum(1),
    "cumprod": lambda z: z.cumprod(1),
    "linear_scan": jax_training.linear_scan,
    "linear_scan_fixed": lambda z: jax_training.linear_scan(z[:1, :1], z),
    "transpose": lambda z: z.mT,
    "sort_magnitude": lambda z: jnp.take_along_axis(z, abs(z).argsort(1), 1),
    "fft": jnp.fft.fft,
    "rfft": jnp.fft.rfft,
    "irfft": jnp.fft.irfft,
    "fft2": jnp.fft.fft2,
    "fftfilter": lambda z, kernel: jnp.fft.ifft(jnp.fft.fft(z) * kernel),
    "stft": stft,
    "matmul_adjoint": lambda a, b: a.conj().mT @ b,
    "matmul_tf": functools.partial(jnp.matmul, precision="tensorfloat32"),
    "matmul_spectral": functools.partial(jnp.einsum, "bixy,ioxy->boxy"),
    "matmul_gate": functools.partial(jnp.einsum, "ij,ljr->lir"),
    "lu": jax.scipy.linalg.lu_factor,
    "solve": jnp.linalg.solve,
    "cholesky": functools.partial(lax.linalg.cholesky, symmetrize_input=False),
    "qr": jnp.linalg.qr,
    "expm": jax.scipy.linalg.expm,
    "inverse": jnp.linalg.inv,
    # XLA would undo a plain split and join.
    "images_cat": lambda z: jnp.concatenate(jnp.split(z, [101], 2)[::-1], 2),
    "images_roll": lambda z: jnp.roll(z, 101, 2),
    "images_fftshift": lambda z: jnp.fft.fftshift(z, PLANE),
    "images_fft2": jnp.fft.fft2,
    "images_fft2_centred": lambda z: jnp.fft.fftshift(
        jnp.fft.fft2(jnp.fft.ifftshift(z, PLANE)), PLANE
    ),
    "loop_power": power_step,
    "loop_split_step": split_step,
    "loop_gather_scatter": lambda slots, at, z: slots.at[at].add(z[at]),
    "program_mvdr": beamformer,
    "program_s4": jax.grad(state_space_loss, (0, 1)),
}


def takes(work: str, setting: Setting) -> bool:
    """JAX has no complex `f16`. Its scatter would take minutes on crowded slots, or in `f64`."""
    if "scatter" in work:
        is_even = work in ("scatter_add", "scatter_mul", "loop_gather_scatter")
        return is_even and setting.precision == "f32"
    return setting.precision in ("f32", "f64")


def prepare(work: str, setting: Setting) -> Callable[[], object]:
    """One call of the work."""
    jax.config.update("jax_enable_x64", setting.precision == "f64")
    jax.config.update("jax_default_device", jax.devices(setting.device)[0])
    if work.startswith("train"):
        return jax_training.prepare(work, setting.elements)
    name, tensors = operands.of(work, setting)
    op, given = OPS.get(name) or getattr(jnp, name), [jnp.from_dlpack(z) for z in tensors]
    if work.endswith("captured"):
        steps = operands.repeats(work)
        loop = jax.jit(lambda z, k: lax.fori_loop(0, steps, lambda _, z: op(z, k), z, unroll=10))
        return lambda: loop(*given)
    call = operands.repeated(work, jax.jit(op), given)
    # Ours and PyTorch's give the answer to the host.
    return (lambda: bool(call())) if work == "all_close" else call
