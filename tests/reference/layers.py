"""Writes layers.safetensors: PyTorch's equivalent of each layer, in float64.

python tests/reference/layers.py

A case holds its inputs, and under `start` its weights, all of which bfloat16 and float16 hold
exactly. The loss is the sum of the output's parts times `seed`. `sgd` and `adam` are the states
after ten steps, and `inference` is the output after those of SGD. Complex tensors are stored by
`view_as_real`.
"""

import copy
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn
from torch.nn import functional

COMPLEX = torch.complex128
RATE = 2**-7


def draw(*shape, dtype=COMPLEX):
    parts = torch.randint(-63, 64, (*shape, 2)) / 64
    return torch.view_as_complex(parts) if dtype.is_complex else parts[..., 0].contiguous()


def parameter(*shape, dtype=COMPLEX):
    return nn.Parameter(draw(*shape, dtype=dtype))


def parts(z):
    return torch.view_as_real(z.resolve_conj()) if z.is_complex() else z


def inverse_root(covariance):
    values, vectors = torch.linalg.eigh(covariance + 1e-5 * torch.eye(2))
    return vectors @ torch.diag_embed(values.rsqrt()) @ vectors.mT


class Norm(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.weight, self.bias = parameter(features, 2, 2, dtype=torch.float64), parameter(features)

    def affine(self, white):
        pairs = torch.einsum("fij,...fj->...fi", self.weight, white)
        return torch.view_as_complex(pairs.contiguous()) + self.bias


class LayerNorm(Norm):
    def forward(self, z):
        x = parts(z - z.mean(-1, keepdim=True))
        return self.affine(x @ inverse_root(x.mT @ x / z.shape[-1]))


class BatchNorm(Norm):
    def __init__(self, features):
        super().__init__(features)
        self.register_buffer("running_mean", torch.zeros(features, dtype=COMPLEX))
        self.register_buffer("running_var", torch.eye(2).repeat(features, 1, 1) / 2)

    def forward(self, z):
        z = z.movedim(1, -1)
        rows = z.reshape(-1, z.shape[-1])
        mean, covariance = self.running_mean, self.running_var
        if self.training:
            mean = rows.mean(0)
            covariance = torch.stack([torch.cov(parts(c).T, correction=0) for c in rows.T])
            with torch.no_grad():
                self.running_mean.lerp_(mean, 0.1)
                self.running_var.lerp_(covariance * len(rows) / (len(rows) - 1), 0.1)
        white = torch.einsum("fij,...fj->...fi", inverse_root(covariance), parts(z - mean))
        return self.affine(white).movedim(-1, 1)


class ModRelu(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.bias = nn.Parameter(-draw(features, dtype=torch.float64).abs())

    def forward(self, z):
        return torch.polar(functional.relu(z.abs() + self.bias[:, None]), z.angle())


class Spectral1d(nn.Module):
    def __init__(self, *shape):
        super().__init__()
        self.weights1 = parameter(*shape)

    def forward(self, x):
        bins = torch.fft.rfft(x)[..., : self.weights1.shape[-1]]
        return torch.fft.irfft(torch.einsum("bix,iox->box", bins, self.weights1), x.shape[-1])


class Spectral2d(nn.Module):
    def __init__(self, *shape):
        super().__init__()
        self.weights1, self.weights2 = parameter(*shape), parameter(*shape)

    def forward(self, x):
        _, outputs, rows, columns = self.weights1.shape
        bins = torch.fft.rfft2(x)
        mixed = bins.new_zeros(len(x), outputs, *bins.shape[2:])
        for kept, weights in [(slice(rows), self.weights1), (slice(-rows, None), self.weights2)]:
            block = bins[:, :, kept, :columns]
            mixed[:, :, kept, :columns] = torch.einsum("bixy,ioxy->boxy", block, weights)
        return torch.fft.irfft2(mixed, x.shape[2:])


class Lru(nn.Module):
    def __init__(self, features, state):
        super().__init__()
        for name in ("nu_log", "theta_log", "gamma_log"):
            setattr(self, name, parameter(state, dtype=torch.float64))
        self.b, self.c = parameter(state, features), parameter(features, state)
        self.d = parameter(features, dtype=torch.float64)

    def forward(self, u):
        eigenvalues = torch.exp(-self.nu_log.exp() + 1j * self.theta_log.exp())
        state, outputs = 0, []
        for step in u.unbind(1):
            state = eigenvalues * state + self.gamma_log.exp() * (step.to(COMPLEX) @ self.b.T)
            outputs.append((state @ self.c.T).real + self.d * step)
        return torch.stack(outputs, 1)


class Headed(nn.Module):
    """A function without parameters, behind a linear layer that gives it some to train."""

    def __init__(self, function):
        super().__init__()
        self.weight, self.bias, self.function = parameter(4, 4), parameter(4), function

    def forward(self, z):
        return self.function(functional.linear(z, self.weight, self.bias), z)


def of_parts(function, *arguments, **options):
    """PyTorch pools and interpolates only real tensors."""
    return Headed(
        lambda z, _: torch.complex(*(function(x, *arguments, **options) for x in (z.real, z.imag)))
    )


def by_magnitude(pool, *arguments, **options):
    def chosen(z, _):
        _, at = pool(z.abs(), *arguments, return_indices=True, **options)
        return z.flatten(2).gather(2, at.flatten(2)).view(at.shape)

    return Headed(chosen)


class Padded(nn.Conv2d):
    """Has padding that differs from side to side."""

    def forward(self, z):
        return super().forward(functional.pad(z, (0, 2, 1, 3)))


class Embedding(nn.Embedding):
    """PyTorch's own has no complex gradient."""

    def forward(self, indices):
        return self.weight[indices]


def drawn(module, dtype=COMPLEX):
    for name, value in module.named_parameters():
        setattr(module, name, parameter(*value.shape, dtype=dtype))
    return module


def cases():
    real = torch.float64
    wide = {"stride": (2, 1), "dilation": (1, 2), "groups": 2}
    return {
        "linear": (drawn(nn.Linear(5, 3)), draw(2, 4, 5)),
        "conv1d": (drawn(nn.Conv1d(2, 3, 4, padding="same")), draw(2, 2, 9)),
        "conv1d_strided": (drawn(nn.Conv1d(2, 2, 3, 2, 1, 3, bias=False)), draw(1, 2, 16)),
        "conv1d_long": (drawn(nn.Conv1d(1, 2, 35, dilation=2)), draw(1, 1, 110)),
        "conv2d": (drawn(nn.Conv2d(2, 3, 3, padding=1)), draw(2, 2, 4, 5)),
        "conv2d_grouped": (drawn(Padded(4, 2, (3, 2), **wide)), draw(1, 4, 6, 5)),
        "embedding": (drawn(Embedding(5, 3)), torch.tensor([[4, 0, 4], [1, 4, 2]])),
        "layer_norm": (LayerNorm(6), draw(2, 3, 6)),
        "batch_norm": (BatchNorm(3), draw(4, 3, 5)),
        "mod_relu": (ModRelu(3), draw(2, 3, 5)),
        "split_relu": (Headed(lambda z, _: torch.view_as_complex(parts(z).relu())), draw(3, 4)),
        "cardioid": (Headed(lambda z, _: z * (1 + z.angle().cos()) / 2), draw(3, 4)),
        "mse": (Headed(lambda z, x: (z - x).abs().square().mean()[None]), draw(3, 4)),
        "l1": (Headed(lambda z, x: functional.l1_loss(z, x, reduction="sum")[None]), draw(3, 4)),
        "spectral1d": (Spectral1d(2, 3, 4), draw(2, 2, 15, dtype=real)),
        "spectral2d": (Spectral2d(2, 3, 2, 4), draw(2, 2, 5, 6, dtype=real)),
        "lru": (Lru(3, 4), draw(2, 9, 3, dtype=real)),
        "pointwise": (drawn(nn.Conv2d(2, 3, 1), real), draw(2, 2, 3, 4, dtype=real)),
        "pointwise_odd": (drawn(nn.Conv1d(2, 3, 1), real), draw(2, 2, 5, dtype=real)),
    }


def u_net_cases():
    f, line, image, volume = functional, (2, 2, 4), (1, 2, 7, 4), (1, 1, 3, 5, 4)
    ceiled = {"ceil_mode": True}
    spread = {"stride": (3, 2), "padding": (2, 1), "output_padding": (1, 2), "dilation": (2, 3)}
    layers = {
        "conv3d": (drawn(nn.Conv3d(1, 2, (2, 3, 2), (1, 2, 1), (1, 1, 0))), volume),
        "transposed1d": (drawn(nn.ConvTranspose1d(2, 3, 4, 2, 1)), line),
        "transposed2d": (drawn(nn.ConvTranspose2d(2, 4, (3, 2), groups=2, **spread)), image),
        "transposed3d": (drawn(nn.ConvTranspose3d(1, 1, 2, 2, bias=False)), volume),
        "avg_pool1d": (of_parts(f.avg_pool1d, 3, 2, 1, **ceiled), line),
        "avg_pool2d": (of_parts(f.avg_pool2d, 3, 2, 1, count_include_pad=False, **ceiled), image),
        "avg_pool3d": (of_parts(f.avg_pool3d, 2), volume),
        "max_pool1d": (by_magnitude(f.max_pool1d, 2, 3, 1, **ceiled), line),
        "max_pool2d": (by_magnitude(f.max_pool2d, 3, 2, 1, **ceiled), image),
        "max_pool3d": (by_magnitude(f.max_pool3d, 2), volume),
        "nearest": (of_parts(f.interpolate, scale_factor=2), image),
        "nearest_exact": (of_parts(f.interpolate, scale_factor=1.7, mode="nearest-exact"), image),
        "nearest_to": (of_parts(f.interpolate, (5, 7)), image),
        "bilinear": (of_parts(f.interpolate, scale_factor=1.5, mode="bilinear"), image),
        "bilinear_slightly": (of_parts(f.interpolate, scale_factor=1.2, mode="bilinear"), image),
        "trilinear": (
            of_parts(f.interpolate, (4, 1, 7), mode="trilinear", align_corners=True),
            volume,
        ),
        "bicubic": (of_parts(f.interpolate, (9, 3), mode="bicubic"), image),
    }
    return {name: (layer, draw(*shape)) for name, (layer, shape) in layers.items()}


def record(module, x):
    seed = draw(*parts(copy.deepcopy(module)(x)).shape, dtype=torch.float64)
    found = {"input": x, "seed": seed}

    def keep(prefix, tensors):
        found.update({f"{prefix}.{name}": value.detach().clone() for name, value in tensors})

    keep("start", module.state_dict().items())
    once, leaf = copy.deepcopy(module), x.clone().requires_grad_(x.dtype != torch.int64)
    found["output"] = once(leaf)
    (parts(found["output"]) * seed).sum().backward()
    keep("gradient", [(name, value.grad) for name, value in once.named_parameters()])
    if leaf.requires_grad:
        found["input_gradient"] = leaf.grad

    for name in ("adam", "sgd"):
        trained = copy.deepcopy(module)
        optimizer = {"adam": torch.optim.Adam, "sgd": torch.optim.SGD}[name]
        optimizer = optimizer(trained.parameters(), RATE)
        for _ in range(10):
            optimizer.zero_grad()
            (parts(trained(x)) * seed).sum().backward()
            optimizer.step()
        keep(name, trained.state_dict().items())
    found["inference"] = trained.eval()(x)
    return found


def main():
    torch.manual_seed(0)
    torch.set_default_dtype(torch.float64)
    tensors = {}
    for group in (cases, u_net_cases):
        for case, (module, x) in group().items():
            for name, value in record(module, x).items():
                tensors[f"{case}.{name}"] = parts(value.detach()).contiguous().clone()
    save_file(tensors, Path(__file__).with_suffix(".safetensors"))


if __name__ == "__main__":
    main()
