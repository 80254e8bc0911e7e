"""The steps of benches/runtimes/training.rs, in JAX. Each whole step is one compiled function."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

Call = Callable[[], object]

RNG = np.random.default_rng(0)


def real(*shape: int) -> Array:
    return jnp.asarray(RNG.standard_normal(shape, np.float32), float)


def complex_valued(*shape: int) -> Array:
    return lax.complex(real(*shape), real(*shape))


def steps(parameters: Any, loss: Callable[..., Array], *batch: Any) -> Call:
    """Adam, without its correction of the first steps."""

    @functools.partial(jax.jit, donate_argnums=0)
    def step(state: Any, *batch: Array) -> Any:
        values, means, squares = state
        gradients = jax.grad(loss)(values, *batch)
        means = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g.conj(), means, gradients)
        squares = jax.tree.map(lambda s, g: 0.999 * s + 0.001 * abs(g) ** 2, squares, gradients)
        values = jax.tree.map(
            lambda v, m, s: v - 1e-3 * m / (s**0.5 + 1e-8), values, means, squares
        )
        return values, means, squares

    state = (
        parameters,
        *(
            jax.tree.map(start, parameters)
            for start in (jnp.zeros_like, lambda v: jnp.ones(v.shape))
        ),
    )

    def call() -> object:
        nonlocal state
        state = step(state, *batch)
        return state

    return call


def operator(batch: int, activation: Callable[[Array], Array]) -> Call:
    """Its pointwise layers use TF32, as PyTorch's do."""

    def pointwise(x: Array, weight: Array, bias: Array) -> Array:
        return jnp.einsum("bixy,io->boxy", x, weight, precision="tensorfloat32") + bias

    def spectral(x: Array, weight: Array) -> Array:
        bins = jnp.fft.rfft2(x)
        kept = jnp.concatenate([bins[:, :, :16, :16], bins[:, :, -16:, :16]], 2)
        low, high = jnp.split(jnp.einsum("bixy,ioxy->boxy", kept, weight), 2, 2)
        mixed = jnp.concatenate([low, jnp.zeros((batch, 64, 96, 16)), high], 2)
        return jnp.fft.irfft2(mixed, (128, 128))

    def loss(parameters: Any, given: Array, target: Array) -> Array:
        (lift, *local, project), weights = parameters
        x = pointwise(given, *lift)
        for layer, weight in zip(local, weights, strict=True):
            x = activation(spectral(x, weight) + pointwise(x, *layer))
        return ((pointwise(x, *project) - target) ** 2).mean()

    layers = [(real(i, o) / 8, real(o, 1, 1)) for i, o in [(3, 64), *[(64, 64)] * 4, (64, 1)]]
    weights = [complex_valued(64, 64, 32, 16) / 8 for _ in range(4)]
    return steps((layers, weights), loss, real(batch, 3, 128, 128), real(batch, 1, 128, 128))


def linear_scan(a: Array, b: Array) -> Array:
    """`h[t] = a[t] * h[t - 1] + b[t]` along axis 1. Other axes of `a` may broadcast."""
    pairs = jnp.broadcast_to(a, (len(a), b.shape[1], *a.shape[2:])), b
    return lax.associative_scan(lambda x, y: (x[0] * y[0], y[0] * x[1] + y[1]), pairs, axis=1)[1]


def recurrence(batch: int) -> Call:
    def loss(parameters: Any, given: Array, target: Array) -> Array:
        nu, theta, gamma, b, c, d = parameters
        driven = lax.complex(*(given @ (part * jnp.exp(gamma)) for part in b))
        states = linear_scan(jnp.exp(lax.complex(-jnp.exp(nu), jnp.exp(theta))), driven)
        return ((states.real @ c[0] + states.imag @ c[1] + d * given - target) ** 2).mean()

    nu, theta, gamma, d = (real(1, 1, 256) / 4 - offset for offset in (3, 0, 2, 0))
    parameters = [nu, theta, gamma[0], real(2, 256, 256) / 16, real(2, 256, 256) / 16, d]
    return steps(parameters, loss, real(batch, 4096, 256), real(batch, 4096, 256))


def convolution(shape: tuple[int, ...], kernel: tuple[int, int]) -> Call:
    """The input is among the parameters, since the others compute its gradient too."""

    def loss(parameters: Any) -> Array:
        given, weight, bias = parameters
        return (abs(lax.conv(given, weight, (1, 1), "VALID") + bias) ** 2).mean()

    shapes = [shape, (shape[1], shape[1], *kernel), (shape[1], 1, 1)]
    return steps([complex_valued(*own) / 32 for own in shapes], loss)


def link_prediction() -> Call:
    """As in the example, each step uploads its batch."""

    def loss(parameters: Any, facts: Array) -> Array:
        (entities, relations), (head, relation, tail) = parameters, facts
        h, r, t = entities[head], relations[relation], entities[tail]
        penalty = (abs(h) ** 3 + abs(r) ** 3 + abs(t) ** 3).sum(1).mean()
        scores = jax.nn.log_softmax(((h * r) @ entities.conj().T).real)
        return 0.005 * penalty - jnp.take_along_axis(scores, tail[:, None], 1).mean()

    facts = np.stack([RNG.integers(n, size=256, dtype=np.int32) for n in (135, 92, 135)])
    return steps([complex_valued(n, 128) / 10 for n in (135, 92)], loss, facts)


def prepare(work: str, elements: int) -> Call:
    def batch(full: int) -> int:
        return max(full * elements >> 26, 1)

    makers: dict[str, Callable[[], Call]] = {
        "train_fno_relu": lambda: operator(batch(32), jax.nn.relu),
        "train_fno_gelu": lambda: operator(
            batch(32), functools.partial(jax.nn.gelu, approximate=False)
        ),
        "train_lru": lambda: recurrence(batch(16)),
        "train_conv_3x3": lambda: convolution((batch(32), 64, 64, 64), (3, 3)),
        "train_conv_1024": lambda: convolution((batch(32), 4, 1, 16384), (1, 1024)),
        "train_link": link_prediction,
    }
    return makers[work]()
