"""The models of planted_models.py in JAX, with their weights as Flax lays them out."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import planted_models
import torch
from planted_models import HEADS, WIDTH

#: The faults that a port has a line for.
FAULTS = ["epsilon", "kind of GELU", "scale", "transpose", "variance"]


def convert_weights(model: torch.nn.Module, dtype: Any) -> dict[str, Any]:
    weights = {}
    for name, tensor in model.state_dict().items():
        if tensor.dim() == 4:
            tensor = tensor.permute(2, 3, 1, 0)
        elif tensor.dim() == 2 and name not in ("tokens.weight", "places"):
            tensor = tensor.T
        weights[name] = jnp.asarray(tensor.numpy(), dtype)
    return weights


class Port:
    def __init__(self, weights: dict[str, Any], change: str | None) -> None:
        self.weights, self.change = weights, change

    def dense(self, x: Any, name: str) -> Any:
        return x @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def convolve(self, x: Any, name: str, stride: int, padding: str) -> Any:
        kernel, order = self.weights[f"{name}.weight"], ("NHWC", "HWIO", "NHWC")
        if self.change == "transpose" and name.endswith("second"):
            order = "NHWC", "WHIO", "NHWC"
        convolve, steps = jax.lax.conv_general_dilated, (stride, stride)
        h = convolve(x, kernel, steps, padding, dimension_numbers=order)  # transpose
        return h + self.weights[f"{name}.bias"]

    def normalize(self, x: Any, name: str, axes: tuple[int, ...]) -> Any:
        correction = int(self.change == "variance")
        variance = x.var(axes, keepdims=True, ddof=correction)  # variance
        spread = variance + (1e-3 if self.change == "epsilon" else 1e-5)  # epsilon
        h = (x - x.mean(axes, keepdims=True)) * jax.lax.rsqrt(spread)
        return h * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def attend(self, x: Any, name: str, is_causal: bool) -> Any:
        parts = self.dense(x, f"{name}.qkv").reshape(*x.shape[:2], 3, HEADS, -1)
        q, k, v = parts[:, :, 0], parts[:, :, 1], parts[:, :, 2]
        if is_causal:
            q, k = rotate(q), rotate(k)
        size = WIDTH if self.change == "scale" else WIDTH // HEADS
        scores = jnp.einsum("bqhd,bkhd->bhqk", q, k) / math.sqrt(size)  # scale
        if is_causal:
            scores = jnp.where(jnp.tri(x.shape[1], dtype=bool), scores, -1e9)
        mixed = jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(scores), v)
        kernel = self.weights[f"{name}.out.weight"]
        order = "btc,dc->btd" if self.change == "transpose" else "btc,cd->btd"
        h = jnp.einsum(order, mixed.reshape(x.shape), kernel)  # transpose
        return h + self.weights[f"{name}.out.bias"]

    def transform(self, x: Any, is_causal: bool) -> Any:
        for name in "blocks.0", "blocks.1":
            h = self.normalize(x, f"{name}.norm1", (-1,))
            x = x + self.attend(h, f"{name}.attention", is_causal)
            h = self.dense(self.normalize(x, f"{name}.norm2", (-1,)), f"{name}.up")
            h = jax.nn.gelu(h, self.change == "kind of GELU")  # kind of GELU
            x = x + self.dense(h, f"{name}.down")
        return self.normalize(x, "norm", (-1,))

    def run_gpt(self, tokens: Any) -> Any:
        x = self.transform(self.weights["tokens.weight"][tokens], is_causal=True)
        return self.dense(x, "head").reshape(tokens.size, -1)

    def run_vit(self, images: Any) -> Any:
        x = self.convolve(images.transpose(0, 2, 3, 1), "patches", 4, "VALID")
        x = x.reshape(len(x), -1, WIDTH) + self.weights["places"]
        return self.dense(self.transform(x, is_causal=False).mean(1), "head")

    def run_conv_net(self, images: Any) -> Any:
        x = jax.nn.relu(self.convolve(images.transpose(0, 2, 3, 1), "stem", 1, "SAME"))
        window = 1, 2, 2, 1
        x = jax.lax.reduce_window(x, -jnp.inf, jax.lax.max, window, window, "VALID")
        for name in "blocks.0", "blocks.1":
            h = self.convolve(x, f"{name}.first", 1, "SAME")
            h = jax.nn.relu(self.normalize(h, name, (0, 1, 2)))
            h = self.convolve(h, f"{name}.second", 1, "SAME")
            h = h * (0.54 if self.change == "scale" else 0.5)  # scale
            x = jax.nn.relu(x + h)
        return self.dense(x.mean((1, 2)), "head")


def rotate(x: Any) -> Any:
    half = x.shape[-1] // 2
    angles = jnp.outer(jnp.arange(x.shape[1]), 100 ** -(jnp.arange(half) / half))
    cos, sin = (f(angles)[:, None].astype(x.dtype) for f in (jnp.cos, jnp.sin))
    first, second = x[..., :half], x[..., half:]
    halves = first * cos - second * sin, second * cos + first * sin
    return jnp.concatenate(halves, -1)


def make_forward(model: torch.nn.Module, change: str | None) -> Any:
    """Returns a jitted function of the weights and a batch."""
    forward = {
        planted_models.Gpt: Port.run_gpt,
        planted_models.Vit: Port.run_vit,
        planted_models.ConvNet: Port.run_conv_net,
    }[type(model)]
    return jax.jit(lambda weights, batch: forward(Port(weights, change), batch))
