"""Prints jax_model.mlir: python jax_model.py > jax_model.mlir"""

import jax
import jax.numpy as jnp


@jax.jit
def report(x):
    jax.debug.print("norm {}", jnp.sum(x * x))  # callback, in a loop


def step(x):
    def body(_, carry):
        report(carry)
        return carry * 0.5

    x = jax.lax.fori_loop(0, 3, body, x)
    x = jax.lax.while_loop(lambda v: v[0] > 1, lambda v: v - 1, x)
    return jax.pure_callback(abs, jax.ShapeDtypeStruct((2,), x.dtype), x)  # callback


if __name__ == "__main__":
    from generic_form import print_generic

    print_generic(jax.jit(step).lower(jnp.ones(2)).compiler_ir())
