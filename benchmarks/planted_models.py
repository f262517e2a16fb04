"""Small real architectures, each with the faults and the right variants of a port.

A function takes `change`, the name of one of those or None. The line of a fault ends
in its name.
"""

import math
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

WIDTH, HEADS, VOCABULARY = 64, 4, 96


class Part(nn.Module):
    change: str | None = None


class Norm(Part):
    def __init__(self) -> None:
        super().__init__()
        self.weight = nn.Parameter(1 + torch.randn(WIDTH) / 10)
        self.bias = nn.Parameter(torch.randn(WIDTH) / 10)

    def forward(self, x: Tensor) -> Tensor:
        if self.change == "fused norm":
            return F.layer_norm(x, (WIDTH,), self.weight, self.bias, 1e-5)
        axis = -2 if self.change == "axis of a mean" else -1
        mean = x.mean(axis, keepdim=True)  # axis of a mean
        correction = int(self.change == "variance")
        variance = x.var(-1, keepdim=True, correction=correction)  # variance
        epsilon = 1e-3 if self.change == "epsilon" else 1e-5
        spread = variance + epsilon  # epsilon
        if self.change == "divided norm":
            return (x - mean) / spread.sqrt() * self.weight + self.bias
        return (x - mean) * spread.rsqrt() * self.weight + self.bias


def rotate(x: Tensor, change: str | None) -> Tensor:
    half = x.shape[-1] // 2
    angles = torch.outer(torch.arange(x.shape[-2]), 100 ** -(torch.arange(half) / half))
    cos, sin = angles.cos().to(x.dtype), angles.sin().to(x.dtype)
    if change == "rotary layout":
        first, second = x[..., 0::2], x[..., 1::2]  # rotary layout
    else:
        first, second = x[..., :half], x[..., half:]
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1)


class Attention(Part):
    def __init__(self, is_causal: bool) -> None:
        super().__init__()
        self.is_causal = is_causal
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.out = nn.Linear(WIDTH, WIDTH)

    def attend(self, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        change = self.change
        if change == "fused attention":
            return F.scaled_dot_product_attention(q, k, v, is_causal=self.is_causal)
        size = WIDTH if change == "scale" else WIDTH // HEADS
        if change == "scaled first":
            scores = (q / math.sqrt(size)) @ k.mT
        else:
            scores = q @ k.mT / math.sqrt(size)  # scale
        if self.is_causal:
            ones = torch.ones(scores.shape[-2:], dtype=torch.bool)
            hidden = ones.triu(2 if change == "mask" else 1)  # mask
            low = -1e4 if change == "finite mask" else -math.inf
            scores = scores.masked_fill(hidden, low)
        axis = -2 if change == "axis of a softmax" else -1
        weights = scores.softmax(axis)  # axis of a softmax
        return weights @ v

    def forward(self, x: Tensor) -> Tensor:
        if self.change == "split projection":
            pieces = zip(self.qkv.weight.chunk(3), self.qkv.bias.chunk(3), strict=True)
            parts = [F.linear(x, *piece) for piece in pieces]
        else:
            parts = self.qkv(x).chunk(3, -1)
        q, k, v = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in parts)
        if self.is_causal:
            q, k = rotate(q, self.change), rotate(k, self.change)
        if self.change == "lost gradient":
            v = v.detach()  # lost gradient
        mixed = self.attend(q, k, v).transpose(1, 2).flatten(2)
        if self.change == "transpose":
            return F.linear(mixed, self.out.weight.T, self.out.bias)  # transpose
        return F.linear(mixed, self.out.weight, self.out.bias)


class Block(Part):
    def __init__(self, is_causal: bool) -> None:
        super().__init__()
        self.norm1, self.norm2 = Norm(), Norm()
        self.attention = Attention(is_causal)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        change = self.change
        x = x + self.attention(self.norm1(x))
        bias = None if change == "bias" else self.up.bias
        h = F.linear(self.norm2(x), self.up.weight, bias)  # bias
        if change == "written GELU":
            h = 0.5 * h * (1 + torch.erf(h / math.sqrt(2)))
        elif change == "activation":
            h = F.silu(h)  # activation
        else:
            kind = "tanh" if change == "kind of GELU" else "none"
            h = F.gelu(h, approximate=kind)  # kind of GELU
        if change == "reordered sum":
            return (x + self.down.bias) + h @ self.down.weight.T
        return self.down(h) if change == "residual" else x + self.down(h)  # residual


class Gpt(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Embedding(VOCABULARY, WIDTH)
        nn.init.normal_(self.tokens.weight, std=0.3)
        self.blocks = nn.Sequential(Block(is_causal=True), Block(is_causal=True))
        self.norm, self.head = Norm(), nn.Linear(WIDTH, VOCABULARY)

    def forward(self, tokens: Tensor) -> Tensor:
        logits: Tensor = self.head(self.norm(self.blocks(self.tokens(tokens))))
        return logits.flatten(0, 1)

    @staticmethod
    def make_batch() -> tuple[Tensor, Tensor]:
        return torch.randint(VOCABULARY, (2, 12)), torch.randint(VOCABULARY, (24,))


class Vit(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, WIDTH, 4, stride=4)
        self.places = nn.Parameter(torch.randn(16, WIDTH) / 10)
        self.blocks = nn.Sequential(Block(is_causal=False), Block(is_causal=False))
        self.norm, self.head = Norm(), nn.Linear(WIDTH, 10)

    def forward(self, images: Tensor) -> Tensor:
        x = self.patches(images).flatten(2).mT + self.places
        logits: Tensor = self.head(self.norm(self.blocks(x)).mean(1))
        return logits

    @staticmethod
    def make_batch() -> tuple[Tensor, Tensor]:
        return torch.randn(4, 3, 16, 16), torch.randint(10, (4,))


class ConvBlock(Part):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = (nn.Conv2d(16, 16, 3, padding=1) for _ in range(2))
        self.weight = nn.Parameter(1 + torch.randn(16) / 10)
        self.bias = nn.Parameter(torch.randn(16) / 10)

    def normalize(self, h: Tensor) -> Tensor:
        if self.change == "written norm":
            variance, mean = torch.var_mean(h, (0, 2, 3), correction=0, keepdim=True)
            h = (h - mean) * (variance + 1e-5).rsqrt()
            return h * self.weight[:, None, None] + self.bias[:, None, None]
        epsilon = 1e-2 if self.change == "epsilon" else 1e-5
        affine = self.weight, self.bias
        return F.batch_norm(h, None, None, *affine, True, eps=epsilon)  # epsilon

    def forward(self, x: Tensor) -> Tensor:
        change, weight = self.change, self.second.weight
        if change == "channels last":
            x = x.contiguous(memory_format=torch.channels_last)
        h = self.normalize(self.first(x))
        if change == "clamped":
            h = h.clamp(min=0)
        elif change == "activation":
            h = F.leaky_relu(h, 0.2)  # activation
        else:
            h = F.relu(h)
        if change == "lost gradient":
            h = h.detach()  # lost gradient
        if change == "transpose":
            weight = weight.transpose(2, 3)  # transpose
        bias = None if change in ("bias", "separate bias") else self.second.bias
        h = F.conv2d(h, weight, bias, padding=1)  # bias
        if change == "separate bias":
            h = h + self.second.bias[:, None, None]
        h = h * (0.54 if change == "scale" else 0.5)  # scale
        return F.relu(h if change == "residual" else x + h)  # residual


class ConvNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, 16, 3, padding=1)
        self.blocks = nn.Sequential(ConvBlock(), ConvBlock())
        self.head = nn.Linear(16, 10)

    def forward(self, images: Tensor) -> Tensor:
        x = self.blocks(F.max_pool2d(F.relu(self.stem(images)), 2))
        logits: Tensor = self.head(x.mean((2, 3)))
        return logits

    make_batch = staticmethod(Vit.make_batch)


_OF_BLOCKS = ["activation", "bias", "epsilon", "lost gradient", "residual", "scale"]
_OF_TRANSFORMERS = [
    *_OF_BLOCKS,
    "axis of a mean",
    "axis of a softmax",
    "kind of GELU",
    "transpose",
    "variance",
]
_RIGHT_IN_TRANSFORMERS = [
    "divided norm",
    "fused attention",
    "fused norm",
    "reordered sum",
    "scaled first",
    "split projection",
    "written GELU",
]
#: Each model with its faults and its right variants.
MODELS: dict[Callable[[], Any], tuple[list[str], list[str]]] = {
    Gpt: (
        [*_OF_TRANSFORMERS, "mask", "rotary layout"],
        [*_RIGHT_IN_TRANSFORMERS, "finite mask"],
    ),
    Vit: (_OF_TRANSFORMERS, _RIGHT_IN_TRANSFORMERS),
    ConvNet: (
        [*_OF_BLOCKS, "transpose"],
        ["channels last", "clamped", "separate bias", "written norm"],
    ),
}
