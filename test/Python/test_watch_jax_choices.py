# RUN: env XLA_FLAGS=--xla_force_host_platform_device_count=4 %pytest %s
"""A watch of JAX judges the numbers that an index is picked by."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import sonde
from jax.experimental import pallas
from jax.sharding import NamedSharding, PartitionSpec
from jax_watching import call, jitted_or_not, store
from marks import assert_blamed, find_nan

pytestmark = pytest.mark.filterwarnings(
    "ignore::sonde.NanWarning", "error:the watch cannot judge"
)

CHOOSERS = {
    "argmax": jnp.argmax,
    "argsort": lambda x: jnp.argsort(x)[0],
    "lexsort": lambda x: jnp.lexsort((x, jnp.zeros(2, int)))[0],
    "sort_key_val": lambda x: jax.lax.sort_key_val(x, jnp.arange(2))[1][0],
    "searchsorted": lambda x: jnp.searchsorted(jnp.zeros(3), x)[0],
    "digitize": lambda x: jnp.digitize(x, jnp.arange(3.0))[0],
    "top_k": lambda x: jax.lax.top_k(x, 1)[1],
    "approx_max_k": lambda x: jax.lax.approx_max_k(x, 1)[1],
    "categorical": lambda x: jax.random.categorical(jax.random.key(0), x),
    "choice": lambda x: jax.random.choice(jax.random.key(0), 2, p=jnp.exp(x)),
    "while": lambda x: jax.lax.while_loop(lambda i: i < 0, lambda _: x.argmin(), -1),
}
choosers = pytest.mark.parametrize("choose", CHOOSERS.values(), ids=list(CHOOSERS))


@jitted_or_not
@choosers
def test_a_nan_that_picks_an_index(jit, choose):
    def decode(x):
        return choose(jnp.log(x))  # nan

    watched, masked = sonde.watch(jit(decode)), jnp.array([0.0, 2])
    assert watched(masked) == decode(masked)
    assert watched.first_nan is None
    watched(jnp.array([-1.0, 2]))
    assert_blamed(watched.first_nan, "stablehlo.log", step=1)
    assert watched.first_nan.reached.startswith("the choice of")


def test_an_index_in_a_function_that_is_compiled_ahead_and_sharded():
    mesh, spec = jax.sharding.Mesh(jax.devices(), "x"), PartitionSpec("x")

    @functools.partial(jax.shard_map, mesh=mesh, in_specs=spec, out_specs=spec)
    def decode(x):
        return jnp.log(x).argmax(keepdims=True)  # nan

    x = jnp.ones(8).at[5].set(-1)
    site = find_nan(lambda: jax.jit(decode).lower(x).compile()(x))
    assert_blamed(site, "stablehlo.log", shard=2)


@jitted_or_not
def test_a_mask_may_drop_a_nan(jit):
    def count(x):
        return (jnp.log(x) > 0).argmax() + jnp.nanargmax(jnp.log(x))

    assert call(jit(count), jnp.array([-1.0, 2])) is None


@pytest.mark.parametrize("choose", [jnp.argmax, jax.jit(lambda x: x.argmax())])
def test_an_index_that_is_picked_from_a_numpy_array(choose):
    assert call(choose, np.float32([1, np.nan])).origin == "input"


def _solve(choose):
    def solve(_, x):
        return x.at[choose(x)].set(0).at[0].set(0)

    return lambda x: jax.lax.custom_linear_solve(lambda x: x, x, solve).max()


@pytest.mark.parametrize(
    "wrap",
    [
        jax.custom_batching.sequential_vmap,
        lambda f: jax.lax.composite(f, "my.choice"),
        _solve,
    ],
    ids=["custom_vmap", "composite", "custom_linear_solve"],
)
def test_an_index_in_the_body_of_a_rare_op(wrap):
    def decode(x):
        return wrap(jnp.argmax)(jnp.log(x))  # nan

    assert_blamed(call(jax.jit(decode), jnp.array([-1.0, 2])), "stablehlo.log")


def test_an_index_in_a_kernel_is_not_passed():
    def kernel(source, target):
        target[...] = source[...].argmax()

    choose = pallas.pallas_call(kernel, jnp.int32(0), interpret=True)
    with pytest.warns(RuntimeWarning, match="'argmax' inside 'pallas_call'"):
        call(choose, jnp.array([np.nan, 2]))


@jitted_or_not
@choosers
def test_an_index_in_an_exported_function(jit, choose):
    def decode(x):
        return choose(jnp.log(x))  # nan

    masked = jnp.array([0.0, 2])
    stored = store(jax.export.export(jax.jit(decode))(masked))
    watched = sonde.watch(jit(stored.call))
    assert watched(masked) == decode(masked)
    assert watched.first_nan is None
    watched(jnp.array([-1.0, 2]))
    assert_blamed(watched.first_nan, "stablehlo.log", step=1)


@pytest.mark.filterwarnings("ignore:.*fails with probes")
def test_an_index_in_an_exported_function_of_any_size():
    kind = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n"), jnp.float32)
    decode = jax.export.export(jax.jit(lambda x: jnp.log(x).argmax()))(kind).call
    assert call(decode, jnp.ones(3)) is None
    assert call(decode, -jnp.ones(3)) is not None


def test_an_index_in_a_function_that_was_exported_for_a_mesh_is_not_passed():
    sharding = NamedSharding(jax.sharding.Mesh(jax.devices(), "x"), PartitionSpec("x"))
    x = jax.device_put(jnp.ones(8), sharding)
    exported = jax.export.export(jax.jit(jnp.argmax))(x)
    with pytest.warns(RuntimeWarning, match="exported for several devices"):
        call(exported.call, x)


@choosers
def test_an_index_that_was_compiled_before_the_watch_is_not_passed(choose):
    x = jnp.array([np.nan, 2])
    with pytest.warns(RuntimeWarning, match="cannot judge the choice of an index"):
        call(jax.jit(choose).lower(x).compile(), x)


ON_PURPOSE = {
    "unique": lambda x: jnp.unique(x, size=1),
    "isin": lambda x: jnp.isin(x, jnp.arange(99.0), method="binary_search"),
    "intersect1d": lambda x: jnp.intersect1d(x, x[1:], size=1),
    "setxor1d": lambda x: jnp.setxor1d(x, x[:1], size=1),
    "interp": lambda x: jnp.interp(x, jnp.arange(2.0), jnp.ones(2))[1],
    "nanmedian": jnp.nanmedian,
    "sort": lambda x: jnp.sort(x)[0],
}


@pytest.mark.parametrize("pick", ON_PURPOSE.values(), ids=list(ON_PURPOSE))
def test_a_sort_that_puts_nans_last_on_purpose(pick):
    def find(x):
        return pick(jnp.log(x))

    x = jnp.array([-1.0, 2])
    stored = store(jax.export.export(jax.jit(find))(x))
    for function in find, jax.jit(find), stored.call, jax.jit(find).lower(x).compile():
        assert call(function, x) is None


@jitted_or_not
@pytest.mark.parametrize("pick", [jnp.nanmedian, lambda x: jnp.sort(x)[0]])
def test_the_gradient_of_such_a_sort(jit, pick):
    def score(x):
        return pick(x + jnp.log(jnp.array([-1.0, 2])))

    assert call(jit(jax.grad(score)), jnp.ones(2)) is None


def test_the_indices_that_jax_adds_for_a_gradient():
    x = jnp.array([-1.0, 2])
    gradient = jax.jit(jax.grad(lambda y: jax.lax.sort(y + jnp.log(x))[0]))
    assert call(gradient, x) is None


def test_a_stored_gradient_of_such_a_sort():
    x = jnp.array([-1.0, 2])
    gradient = jax.jit(jax.grad(lambda y: jnp.nanmedian(y + jnp.log(x))))
    with pytest.warns(RuntimeWarning, match="cannot judge the loss"):
        assert call(store(jax.export.export(gradient)(x)).call, x) is None


def test_a_stored_function_with_the_name_of_a_helper():
    @jax.jit
    def _interp(x):
        return jnp.log(x).argmax()  # nan

    x = jnp.array([-1.0, 2])
    stored = store(jax.export.export(jax.jit(lambda x: _interp(x) + 1))(x))
    assert_blamed(call(stored.call, x), "stablehlo.log")


def test_integers_pick_an_index_in_any_function():
    count, x = jax.jit(lambda x: (x > 0).argmax()), jnp.array([np.nan, 2])
    assert call(count.lower(x).compile(), x) is None
    assert call(jax.export.export(count)(x).call, x) is None
