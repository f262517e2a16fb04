#!/usr/bin/env python3
"""Measures what `sonde.watch` adds to a jitted step, beside JAX's own tools.

It needs JAX and the `sonde` package.
"""

import statistics
import time
import warnings
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import sonde
from jax import Array
from jax.experimental import checkify

WIDTH, HEADS, LAYERS, WORDS = 256, 4, 4, 512


def make_weights() -> dict[str, Any]:
    sizes = {"qkv": (1, 3), "mix": (1, 1), "up": (1, 4), "down": (4, 1)}
    key = jax.random.key(0)
    layers = {
        name: jax.random.normal(key, (LAYERS, rows * WIDTH, columns * WIDTH)) / 50
        for name, (rows, columns) in sizes.items()
    }
    return {"words": jax.random.normal(key, (WORDS, WIDTH)) / 50, "layers": layers}


def run_layer(x: Array, weights: dict[str, Any]) -> tuple[Any, None]:
    parts = jnp.split(jax.nn.standardize(x) @ weights["qkv"], 3, -1)
    heads = [part.reshape(*x.shape[:2], HEADS, -1) for part in parts]
    seen = jax.nn.dot_product_attention(*heads, is_causal=True)
    x += seen.reshape(x.shape) @ weights["mix"]
    hidden = jax.nn.gelu(jax.nn.standardize(x) @ weights["up"])
    return x + hidden @ weights["down"], None


def compute_loss(weights: dict[str, Any], tokens: Array) -> Array:
    x, _ = jax.lax.scan(run_layer, weights["words"][tokens], weights["layers"])
    scores = jax.nn.log_softmax(x @ weights["words"].T)
    return -jnp.take_along_axis(scores, tokens[..., None], -1).mean()


def make_step() -> Callable[..., Any]:
    """Returns a new function, for which JAX has compiled nothing."""

    def step(weights: dict[str, Any], tokens: Array) -> object:
        gradients = jax.grad(compute_loss)(weights, tokens)
        return jax.tree.map(lambda x, y: x - 1e-3 * y, weights, gradients)

    return step


def make_steps() -> dict[str, Callable[..., Any]]:
    checked = jax.jit(checkify.checkify(make_step(), checkify.float_checks))
    debugged = jax.jit(make_step())

    def with_checkify(*args: object) -> object:
        error, weights = checked(*args)
        error.get()
        return weights

    def with_debug_nans(*args: object) -> object:
        with jax.debug_nans(True):
            return debugged(*args)

    return {
        "plain": jax.jit(make_step()),
        "sonde.watch": sonde.watch(jax.jit(make_step())),
        "plain, donating": jax.jit(make_step(), donate_argnums=0),
        "sonde.watch, donating": sonde.watch(jax.jit(make_step(), donate_argnums=0)),
        "checkify": with_checkify,
        "jax_debug_nans": with_debug_nans,
    }


def main() -> None:
    tokens = jax.random.randint(jax.random.key(1), (8, 128), 0, WORDS)
    # This fills the caches that all would share.
    jax.jit(make_step())(make_weights(), tokens)
    steps = make_steps()
    weights = {name: make_weights() for name in steps}
    times: dict[str, list[float]] = {name: [] for name in steps}
    for _ in range(23):
        for name, step in steps.items():
            start = time.perf_counter()
            weights[name] = jax.block_until_ready(step(weights[name], tokens))
            times[name].append(time.perf_counter() - start)
    plain = times["plain"]
    usual = statistics.median(plain) * 1e3
    print(f"A step takes {usual:.0f} ms, the first {plain[0]:.1f} s")
    for name, own in times.items():
        ratio = statistics.median(
            x / y for x, y in zip(own[2:], plain[2:], strict=True)
        )
        print(
            f"  {name:<24}{ratio:.2f} times as long, the first {own[0] / plain[0]:.2f}"
        )

    warnings.simplefilter("ignore", sonde.NanWarning)
    start = time.process_time()
    steps["sonde.watch"](jax.tree.map(lambda x: x * 1e30, make_weights()), tokens)
    print(f"Blame of a NaN takes {time.process_time() - start:.0f} s of CPU time")


if __name__ == "__main__":
    main()
