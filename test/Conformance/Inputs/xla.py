"""Checks the table in StableHLO, as a watch of JAX has XLA run it."""

import warnings

import jax
import jax.numpy as jnp
import sonde
from suite import check_back_end


class Ops:
    neg, sqrt, exp, sum, where = jnp.negative, jnp.sqrt, jnp.exp, jnp.sum, jnp.where
    add, sub, mul, div = jnp.add, jnp.subtract, jnp.multiply, jnp.divide

    @staticmethod
    def is_positive(x):
        return x > 0

    @staticmethod
    def call(function, x):
        return jax.jit(function)(x)

    @staticmethod
    def loop(count, step, x):
        return jax.lax.fori_loop(0, count, lambda _, value: step(value), x)


def run(function, array, folder):
    jitted = jax.jit(function, static_argnums=0)
    sonde.watch(jitted, probes=["nan", "stats"], run=folder)(Ops, array)


warnings.simplefilter("ignore", sonde.NanWarning)
check_back_end(run, has_f64=False)
