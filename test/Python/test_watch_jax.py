# RUN: env XLA_FLAGS=--xla_force_host_platform_device_count=4 %pytest %s
"""A watch of JAX."""

import contextlib
import functools
import os
import subprocess
import sys
import threading
import types
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import sonde
from jax.experimental import checkify, io_callback
from jax.sharding import NamedSharding, PartitionSpec
from marks import assert_blamed, find_nan, read_report
from sonde._jax import arrays, calls

pytestmark = pytest.mark.filterwarnings("ignore::sonde.NanWarning")
jitted_or_not = pytest.mark.parametrize("jit", [jax.jit, lambda function: function])


def call(function, *args, **options):
    watched = sonde.watch(function, **options)
    watched(*args)
    return watched.first_nan


@jitted_or_not
def test_backward_has_the_forward_line_and_scope(jit):
    def score(counts):
        with jax.named_scope("Model"), jax.named_scope("Log_0"):
            logs = jnp.log(counts)  # nan
        return jnp.where(counts > 0, logs, 0.0).sum()

    site = call(jit(jax.grad(score)), jnp.array([2.0, 0.0]))
    assert_blamed(site, "stablehlo.divide", phase="backward", module="Model/Log_0")
    assert (site.count, site.index) == (1, [1])


@jitted_or_not
def test_discarded_nans_are_no_finding(jit):
    def healthy(x):
        return jnp.where(x > 0, jnp.log(x), 0) + jnp.exp(
            jnp.logaddexp(-jnp.inf, x - jnp.inf)
        )

    assert (
        call(jit(healthy), jnp.array([-1.0, 1.0]), probes=["nan", "stats"], level=2)
        is None
    )


@jitted_or_not
def test_the_infinity_behind_it(jit):
    def softmax(x):
        weights = jnp.exp(x)  # cause
        return weights / weights.sum()  # nan

    site = call(jit(softmax), jnp.array([1, 200], jnp.bfloat16))
    assert_blamed(site, "stablehlo.divide")
    assert_blamed(site.cause, "stablehlo.exponential", "cause")


def test_the_phase_outside_jit_with_no_scope():
    site = call(jax.grad(lambda x: jnp.sqrt(x) * 0), jnp.float32(0))
    assert (site.phase, site.module) == ("backward", "")


def test_a_library_function_has_the_line_of_each_call():
    def twice(x):
        safe = jnp.linalg.norm(x + 1) + jnp.std(x)
        return safe + jnp.std(x * jnp.inf)  # nan

    assert_blamed(call(jax.jit(twice), jnp.ones(3)), "stablehlo.subtract")


def test_steps_signatures_pytrees_and_static_arguments():
    @sonde.watch
    @functools.partial(jax.jit, static_argnames="shift")
    def root(batch, shift):
        return {"root": jnp.sqrt(batch["x"] + shift), "size": len(batch["x"])}  # nan

    for size in 2, 3:
        assert root({"x": jnp.ones(size)}, shift=3)["root"].tolist() == [2] * size
    assert root.first_nan is None
    root({"x": jnp.ones(3)}, shift=-3)
    assert_blamed(root.first_nan, "stablehlo.sqrt", step=2, reached="result['root']")


@jitted_or_not
@pytest.mark.parametrize("use", [lambda x: x, lambda x: x * 2])
def test_an_input_has_its_name(jit, use):
    site = call(jit(lambda batch: use(batch["x"])), {"x": jnp.full(2, jnp.nan)})
    assert (site.origin, site.value) == ("input", "batch['x']")


def test_the_iteration_of_a_scan():
    def descend(x):
        def body(carry, _):
            return carry - 1, jnp.log(carry)  # nan

        return jax.lax.scan(body, x, length=6, unroll=2)[1]

    assert_blamed(call(jax.jit(descend), 2.5), "stablehlo.log", iteration=3)


def test_branches_and_conditions(tmp_path):
    def halve(x):
        x = jax.lax.while_loop(lambda x: jnp.linalg.norm(x) > 1, lambda x: x / 2, x)

        def root():
            return jnp.sqrt(x)  # nan

        return jax.lax.cond(x[0] < 0, root, lambda: x)

    site = call(
        jax.jit(halve), jnp.array([-7.0, 0]), probes=["nan", "stats"], run=tmp_path
    )
    assert_blamed(site, "stablehlo.sqrt")
    probes = read_report(tmp_path)["probes"]
    assert {x["hits"] for x in probes if x["op"] == "stablehlo.reduce"} == {4}


def test_vmap_remat_and_custom_vjp():
    @jax.custom_vjp
    def same(x):
        return x

    def custom(x):
        same.defvjp(lambda x: (x, x), lambda x, g: (g * jnp.sqrt(-x),))
        return same(x) * 2

    def length(x):
        root = jnp.sqrt(x * 0)  # remat
        return root * 0

    x = jnp.array([-1.0, 1.0])
    site = call(jax.jit(jax.vmap(jax.grad(custom))), x)
    assert (site.op, site.phase) == ("stablehlo.sqrt", "backward")
    # Releases of JAX differ in whether the rule has its own line, or its call's.
    assert site.line - custom.__code__.co_firstlineno in (1, 2)
    site = call(jax.jit(jax.vmap(jax.grad(jax.checkpoint(length)))), x)
    assert_blamed(site, "stablehlo.multiply", "remat", phase="backward")


@pytest.mark.parametrize("platforms", [{"cpu"}, set()])
def test_a_block_keeps_donation(monkeypatch, platforms):
    monkeypatch.setattr(arrays, "HOST_PLATFORMS", platforms)

    @functools.partial(jax.jit, donate_argnums=0)
    def step(weights):
        return weights - 1 + 0 * jnp.log(weights)  # nan

    def train(weights):
        for _ in range(5):
            earlier, weights = weights, step(weights)
            assert earlier.is_deleted()

    step(jnp.ones(3))
    assert_blamed(find_nan(train, jnp.full(3, 2.5)), "stablehlo.log", step=3)


@pytest.mark.parametrize(
    "read",
    [
        float,
        str,
        np.from_dlpack,
        jax.device_get,
        np.asarray,
        np.isnan,
        lambda x: x.item(),
    ],
)
def test_the_host_reads(read):
    def step():
        read(jnp.log(-1.0) + 1)  # nan

    assert_blamed(find_nan(step), "stablehlo.log", reached="the host")


def test_numpy_still_refuses_a_deleted_array():
    with sonde.watch():
        gone = jnp.ones(2)
        gone.delete()
        with pytest.raises(RuntimeError, match="deleted"):
            np.asarray(gone)


def test_level_2_raises_in_numpy():
    with sonde.watch(level=2):
        logs = jnp.log(-1.0)
        with pytest.raises(sonde.NanError):
            np.asarray(logs)
        assert np.asarray(jnp.ones(2)).tolist() == [1, 1]


@jitted_or_not
def test_a_nan_that_is_only_printed(capsys, jit):
    def step(x):
        def body(carry, _):
            jax.debug.print("loss {}", jnp.log(carry))  # nan
            return carry - 2, None

        return jax.lax.scan(body, x, length=2)[0]

    assert_blamed(find_nan(jit(step), 1.0), "stablehlo.log", iteration=1)
    assert capsys.readouterr().out == "loss 0.0\nloss nan\n"


@pytest.mark.parametrize("kind", ["debug", "io"])
def test_side_effects_happen_once(kind):
    seen = []

    @functools.partial(jax.jit, donate_argnums=0)
    def step(x):
        if kind == "debug":
            jax.debug.callback(seen.append, x, ordered=True)
        else:
            io_callback(seen.append, None, x)
        return jnp.log(x)  # nan

    watched, x = sonde.watch(step), jnp.array([1.0])
    assert watched(x) == 0
    assert x.is_deleted()
    watched(jnp.array([-1.0]))
    jax.effects_barrier()
    assert seen == [1, -1]
    assert_blamed(watched.first_nan, "stablehlo.log", step=1)


def test_shards():
    auto = (jax.sharding.AxisType.Auto,) * 2
    mesh = jax.make_mesh((2, 2), ("x", "y"), axis_types=auto)
    spec = PartitionSpec(("x", "y"))

    def share(part):
        logs = jnp.log(part)  # nan
        return jnp.where(part > 0, part, 1) * jax.lax.psum(logs.sum(), ("x", "y"))

    function = jax.jit(jax.shard_map(share, mesh=mesh, in_specs=spec, out_specs=spec))
    x = jax.device_put(jnp.ones(8).at[5].set(-1), NamedSharding(mesh, spec))
    watched = sonde.watch(function)
    assert watched(x).sharding == function(x).sharding
    assert_blamed(watched.first_nan, "stablehlo.log", shard=2, index=[1])
    site = call(jax.jit(lambda x: jnp.sqrt(x)), x)
    assert (site.shard, site.index) == (None, [5])


def test_pmap_of_a_library_is_a_function_and_a_sharded_op_is_not():
    assert find_nan(jax.pmap(jnp.log), -jnp.ones(2)).op == "stablehlo.log"
    mesh, spec = jax.sharding.Mesh(jax.devices(), "x"), PartitionSpec("x")

    def share(part):
        return jnp.where(part > 0, jnp.log(part), 0)

    function = jax.shard_map(share, mesh=mesh, in_specs=spec, out_specs=spec)
    assert find_nan(function, -jnp.ones(4)) is None


def test_a_nan_that_probes_make_vanish(tmp_path):
    answers = iter([np.nan, 1])

    def unsteady(x):
        return jax.pure_callback(lambda: np.float32(next(answers)), x) + 1

    site = call(jax.jit(unsteady), jnp.float32(0), run=tmp_path)
    assert site.origin == "vanished"
    assert read_report(tmp_path)["vanished_nan"]


@jitted_or_not
def test_stats_and_dumps(tmp_path, jit):
    def model(x):
        with jax.named_scope("Block"):
            x = jax.lax.scan(lambda x, _: (jnp.tanh(x), None), x, length=2)[0]
        return x + jax.random.normal(jax.random.key(0), x.shape)

    options = dict(probes=["stats", "dump"], select=["Block"], steps=[1], run=tmp_path)
    watched = sonde.watch(jit(model), **options)
    for step in range(3):
        x = jnp.arange(3.0) + step
        assert (watched(x) == jit(model)(x)).all()
    probes = [
        x
        for x in read_report(tmp_path)["probes"]
        if "post_stablehlo_tanh" in x["probe"]
    ]
    once = np.tanh([1, 2, 3])
    for probe, expected in zip(probes, [once, np.tanh(once)], strict=True):
        (seen,) = probe["values"]
        assert seen["mean"] == pytest.approx(expected.mean())
        np.testing.assert_allclose(np.load(tmp_path / seen["dump"]), expected, 1e-6)


def test_each_op_outside_jit_is_measured_once(tmp_path):
    donate = jax.jit(lambda x, _: x + 1, donate_argnums=0)
    weight, mask = jnp.float32(1), jnp.float32(-np.inf)
    with sonde.watch(probes=["nan", "stats"], run=tmp_path):
        mask = jnp.floor(mask)
        for _ in range(2):
            gradient = jax.grad(jnp.sin)(weight)
            weight = donate(weight, (jnp.tanh(weight), gradient, mask))
    hits = Counter()
    for probe in read_report(tmp_path)["probes"]:
        if "_post_" in probe["probe"]:
            hits[probe["op"].removeprefix("stablehlo.")] += probe["hits"]
    assert hits == dict(floor=1, sine=2, cosine=2, multiply=2, tanh=2, add=2)


def test_a_nan_that_passes_through_many_ops(monkeypatch):
    monkeypatch.setattr(calls, "_MAX_DEPTH", 3)

    def model(x):
        x = jnp.log(x)  # nan
        for _ in range(9):
            x = x + 1
        return x

    assert_blamed(call(model, -1.0), "stablehlo.log", reached="result")


def test_a_scope_stays_text(tmp_path):
    scope = "<script>alert('x')</script> \"q\" \\ é 名\nend"

    @jax.jit
    def step(x):
        with jax.named_scope(scope):
            return jnp.log(x)

    site = call(step, -1.0, probes=["nan", "stats"], run=tmp_path)
    assert site.module == read_report(tmp_path)["first_nan"]["module"] == scope
    report = ["sonde", "report", tmp_path, "--format=html"]
    page = subprocess.run(report, stdout=subprocess.PIPE).stdout.decode()
    assert "<script>alert" not in page and "é 名" in page
    parse = ["sonde-opt", "--allow-unregistered-dialect", tmp_path / "step.mlir"]
    subprocess.run(parse, stdout=subprocess.DEVNULL, check=True)


def test_level_2_raises_and_undoes_everything():
    execute = jax._src.pjit._pjit_call_impl_python
    paths = [*sys.path], os.environ.get("PYTHONPATH")
    root = jax.jit(lambda x: jnp.sqrt(x))
    with pytest.raises(sonde.NanError, match=r"stablehlo\.sqrt"), sonde.watch(level=2):
        root(-1.0)
    assert jax._src.pjit._pjit_call_impl_python is execute
    assert (sys.path, os.environ.get("PYTHONPATH")) == paths
    assert jnp.isnan(root(-1.0))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda function, x: jax.jit(function),
        lambda function, x: jax.pmap(function),
        lambda function, x: jax.vmap(jax.jit(function)),
        lambda function, x: jax.jit(checkify.checkify(function)),
        lambda function, x: jax.jit(function, donate_argnums=0).lower(x).compile(),
        lambda function, x: jax.export.export(jax.jit(function))(x).call,
        lambda function, x: jax.jit(jax.export.export(jax.jit(function))(x).call),
    ],
    ids=["jit", "pmap", "vmap", "checkify", "lower", "export", "jitted export"],
)
def test_any_function_that_the_user_compiles_is_judged(wrap):
    table = jnp.array([1, np.nan])

    def log(x):
        return {"log": jnp.log(x * jnp.nansum(table))}  # nan

    def train():
        step = wrap(log, jnp.ones(2))
        step(jnp.ones(2))
        step(-jnp.ones(2))

    assert_blamed(find_nan(train), "stablehlo.log", step=1)


def test_a_function_that_was_compiled_before_the_watch():
    def root(x):
        return {"root": jnp.sqrt(x)}

    compiled = jax.jit(root).lower(4.0).compile()
    with sonde.watch() as watched:
        assert compiled(4.0) == {"root": 2}
        compiled(-1.0)
    site = watched.first_nan
    assert (site.origin, site.step) == ("input", 1)
    assert site.value == "a result of jit(root), which was not lowered during the watch"
    with pytest.warns(RuntimeWarning, match="not lowered during the watch"):
        call(compiled, 4.0, probes=["stats"])
    show = jax.jit(lambda x: jax.debug.print("{}", x)).lower(1.0).compile()
    with pytest.warns(RuntimeWarning, match="the NaN that `jax.debug` got"):
        call(show, np.nan)


@jitted_or_not
def test_a_block_watches_other_threads(jit):
    @jit
    def log(x):
        return jnp.log(x)  # nan

    def work(x):
        float(log(x))

    with ThreadPoolExecutor(2) as pool:
        for _ in range(2):
            list(pool.map(work, [1.0] * 4))
            with pytest.warns(sonde.NanWarning) as warned:
                site = find_nan(lambda: list(pool.map(work, [1.0, -1.0, -1.0, 1.0])))
            assert_blamed(site, "stablehlo.log")
            assert len(warned) == 1


def test_level_2_raises_again_what_a_thread_has_met():
    root = jax.jit(lambda x: jnp.sqrt(x))
    with (
        ThreadPoolExecutor(1) as pool,
        pytest.raises(sonde.NanError),
        sonde.watch(level=2),
    ):
        error = pool.submit(root, -1.0).exception()
    assert isinstance(error, sonde.NanError)


def test_a_thread_with_its_own_watch_is_left_to_that():
    root = sonde.watch(jax.jit(lambda x: jnp.sqrt(x)))
    with ThreadPoolExecutor(1) as pool:
        assert find_nan(lambda: (jnp.ones(1), pool.submit(root, -1.0).result())) is None
    assert root.first_nan.op == "stablehlo.sqrt"


def test_a_call_may_outlast_the_block():
    has_begun, has_ended = threading.Event(), threading.Event()

    def wait(x):
        has_begun.set()
        has_ended.wait()
        return x

    step = jax.jit(lambda x: io_callback(wait, x, x) + 1)
    with ThreadPoolExecutor(1) as pool:
        with sonde.watch():
            result = pool.submit(step, jnp.float32(1))
            has_begun.wait()
        has_ended.set()
        assert result.result() == 2


@pytest.mark.parametrize("level", [1, 2])
def test_a_function_covers_the_threads_that_it_gives_work(level):
    @jax.jit
    def log(x):
        return jnp.log(x)  # nan

    def in_thread():
        thread = threading.Thread(target=lambda: pool.submit(log, -1.0).exception())
        thread.start()
        thread.join()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(log, 1.0).result()
        watched = sonde.watch(in_thread, level=level)
        with pytest.raises(sonde.NanError) if level == 2 else contextlib.nullcontext():
            watched()
    assert_blamed(watched.first_nan, "stablehlo.log")


def test_a_function_leaves_other_threads_alone():
    has_begun, log = threading.Event(), jax.jit(lambda x: jnp.log(x))
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(lambda: (has_begun.wait(), log(-1.0)))
        assert call(lambda: (log(1.0), has_begun.set(), other.exception())) is None


_PARENT = """
import multiprocessing, subprocess, sys
from concurrent.futures import ProcessPoolExecutor
import jax.numpy as jnp

def work():
    return float(jnp.log(-1.0))

if __name__ == "__main__":
    if sys.argv[1] == "subprocess":
        subprocess.run([sys.executable, "-c", "import jax; jax.numpy.ones(1)"])
    else:
        context = multiprocessing.get_context(sys.argv[1])
        with ProcessPoolExecutor(1, context) as pool:
            pool.submit(work if sys.argv[2:] else float).result()
    jnp.ones(1)
"""


@pytest.mark.parametrize(
    ("words", "status"),
    [("subprocess", 2), ("spawn jax", 2), ("fork jax", 2), ("spawn", 0)],
)
def test_a_child_process_that_runs_jax_is_not_passed(tmp_path, words, status):
    (tmp_path / "parent.py").write_text(_PARENT)
    command = [sys.executable, "-m", "sonde", "watch", "parent.py", "--"]
    ran = subprocess.run(command + words.split(), cwd=tmp_path, capture_output=True)
    assert ran.returncode == status, ran.stderr
    assert (b"a child process that runs JAX" in ran.stderr) == bool(status)


def _scanned(function):
    return jax.jit(lambda x: jax.lax.map(function, x[None]))


@pytest.mark.parametrize(
    "wrap",
    [
        jax.grad,
        lambda f, **options: jax.jit(jax.grad(f, **options)),
        lambda f, **options: jax.jit(jax.value_and_grad(f, **options)),
        lambda f, **options: jax.value_and_grad(jax.jit(f), **options),
        lambda f, **options: lambda x: jax.vmap(jax.grad(f, **options))(x[None]),
        lambda f, **options: lambda x: jax.pmap(jax.grad(f, **options))(x[None]),
        lambda f, **options: _scanned(jax.grad(f, **options)),
    ],
    ids=["eager", "jit", "returned", "of jit", "vmap", "pmap", "scan"],
)
def test_an_infinite_loss_with_finite_gradients(wrap):
    def loss(x):
        penalty = jnp.exp(jax.lax.stop_gradient(x))  # nan
        return x + penalty, {"best": jnp.minimum(jnp.inf, -jnp.inf * penalty)}

    step = sonde.watch(wrap(loss, has_aux=True))
    step(jnp.float32(1))
    assert step.first_nan is None
    step(jnp.float32(100))
    keys = dict(infinite=True, reached="the loss", step=1)
    assert_blamed(step.first_nan, "stablehlo.exponential", **keys)


@jitted_or_not
@pytest.mark.parametrize("bad", [jnp.inf, jnp.nan])
def test_a_loss_from_an_input_or_a_constant(jit, bad):
    site = call(jit(jax.grad(lambda x, y: x + y)), jnp.float32(1), jnp.float32(bad))
    assert (site.origin, site.infinite) == ("input", bad == jnp.inf)
    site = call(jit(jax.grad(lambda x: x + bad)), jnp.float32(1))
    assert site.infinite == (bad == jnp.inf)


def test_a_loss_that_was_traced_before_the_watch():
    step = jax.jit(jax.value_and_grad(lambda x, y: x + y))
    step(1.0, 1.0)
    with pytest.warns(RuntimeWarning, match="traced before the watch"):
        call(step, 1.0, jnp.inf)


@jitted_or_not
@pytest.mark.parametrize(
    "choose",
    [
        jnp.argmax,
        lambda x: jax.lax.top_k(x, 1)[1],
        lambda x: jax.random.categorical(jax.random.key(0), x),
        lambda x: jax.lax.while_loop(lambda i: i < 0, lambda _: x.argmin(), -1),
    ],
    ids=["argmax", "top_k", "categorical", "while"],
)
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


@pytest.mark.parametrize(
    "derive", [jax.jacfwd, lambda f: lambda x: jax.jvp(f, (x,), (x,))]
)
def test_a_forward_derivative_that_outlives_the_block(derive):
    def root(x):
        return jnp.sqrt(x)  # nan

    with sonde.watch() as watched:
        kept = derive(root)(-jnp.ones(2))
    assert np.isnan(kept).any()
    assert_blamed(watched.first_nan, "stablehlo.sqrt")


def test_a_complex_nan_beside_an_infinity():
    site = call(jax.jit(lambda x: jax.lax.complex(x, x * 0)), np.float32("inf"))
    assert site.op == "stablehlo.multiply"


def test_a_gradient_that_is_never_used():
    def root(x):
        return jnp.sqrt(x) * 0  # nan

    def step():
        loss, _ = jax.value_and_grad(root)(0.0)
        assert not jnp.isnan(loss)

    assert_blamed(find_nan(step), "stablehlo.multiply", reached="a gradient")


def test_gradients_outside_jit():
    @jax.jit
    def loss(weight):
        return jnp.sqrt(weight)  # nan

    def descend(weight):
        for _ in range(5):
            weight = weight - 1 - 0 * jax.grad(loss)(weight)

    site = find_nan(descend, jnp.float32(2.5))
    assert_blamed(site, "stablehlo.sqrt", step=3, reached="the loss")


def test_a_result_inside_an_object_and_a_numpy_input():
    def step(buffer):
        logs = jnp.log(buffer)  # nan
        buffer[:] = 1
        return types.SimpleNamespace(logs=logs)

    assert_blamed(call(step, np.float32([-1])), "stablehlo.log", reached="result.logs")


def test_a_moved_array_is_judged():
    def step():
        float(jax.device_put(jnp.log(-1.0), jax.devices()[1]))

    assert find_nan(step).reached == "the host"


def test_the_settings_of_the_user_do_not_stop_it():
    def step():
        with jax.disable_jit(), jax.numpy_dtype_promotion("strict"):
            float(jnp.log(jnp.float32(-1)))  # nan

    assert_blamed(find_nan(step), "stablehlo.log")


def test_a_function_with_no_op():
    assert call(jax.jit(lambda: jnp.nan)) is not None


def test_what_it_cannot_judge_is_said():
    with pytest.warns(RuntimeWarning, match="watch the transformed one"):
        jax.grad(sonde.watch(jnp.sqrt))(0.0)
    first, second = (jax.device_put(1.0, device) for device in jax.devices()[:2])
    with pytest.warns(RuntimeWarning, match="fails with probes"):
        call(lambda: (first + 1, second + 1), probes=["stats"])
