# RUN: %pytest %s
"""Functions from JAX and Thunder."""

import copy

import jax
import numpy as np
import pytest
import sonde
import thunder
import torch
from torch import nn

pytestmark = pytest.mark.filterwarnings("ignore")


def logged(x):
    jax.debug.print("{}", x)
    return x + 1


def test_jax():
    x = jax.numpy.ones(3)
    line = logged.__code__.co_firstlineno + 1
    for call in [jax.jit(logged).lower(x)], [jax.jit(logged), x], [logged, x]:
        (sync,) = sonde.check(*call)
        assert (sync.file, sync.line) == (__file__, line)
    assert sonde.check(jax.jit(jax.numpy.sin), x, level=2) == []
    with pytest.raises(TypeError, match="pass the lowered one"):
        sonde.check(jax.jit(logged).lower(x).compile())


def scaled(x):
    return x * x.sum().item()


def test_thunder():
    jitted = thunder.jit(scaled)
    (sync,) = sonde.check(jitted, torch.ones(3))
    assert (sync.file, sync.line) == (__file__, scaled.__code__.co_firstlineno + 1)
    jitted(torch.ones(3))
    assert sonde.check(jitted) == [sync]
    assert sonde.check(thunder.jit(nn.Linear(3, 3)), torch.ones(3), level=2) == []


def test_the_decorator_checks_compiled_functions():
    with pytest.raises(sonde.HostSyncError, match=r"test_compiled\.py"):
        sonde.check(level=2)(jax.jit(logged))(jax.numpy.ones(3))
    with pytest.raises(sonde.HostSyncError, match=r"test_compiled\.py"):
        sonde.check(level=2)(thunder.jit(scaled))(torch.ones(3))
    with pytest.raises(sonde.HostSyncError, match="print"), sonde.check(level=2):
        logged(jax.numpy.ones(3))


def test_allow_in_compiled_functions():
    @sonde.allow("a whole function")
    def with_jax(x):
        return logged(x)

    def with_thunder(x):
        with sonde.allow("one line"):
            x.min().item()
        return x * x.sum().item()

    assert sonde.check(with_jax, jax.numpy.ones(3)) == []
    (sync,) = sonde.check(thunder.jit(with_thunder), torch.ones(3))
    assert sync.line == with_thunder.__code__.co_firstlineno + 3


def test_random_ops_follow_the_seed():
    dropout, masks = thunder.jit(nn.Dropout()), []
    for seed in 0, None, 0:
        if seed is not None:
            torch.manual_seed(seed)
        masks.append(sonde.debug(dropout, torch.ones(64)).results.tolist())
    assert masks[0] == masks[2] != masks[1]


def test_callbacks_see_each_call():
    seen = []

    def post(probe, output, *operands):
        seen.append((probe, output, operands))
        return f'max {output.max():g}\n"é" """'

    def multiply_add(a, b):
        return (a.T + b) * b

    a, b = torch.arange(6.0).view(2, 3), torch.tensor([1.0, 2.0])
    result, trace = sonde.debug(
        thunder.jit(multiply_add), a, b, pre=lambda _, *xs: f"{len(xs)} in", post=post
    )
    assert torch.equal(result, multiply_add(a, b))
    probe, output, operands = seen[-1]
    assert (probe.name, probe.op) == ("debug_post_mul3", "torch.mul")
    assert (probe.file, probe.operands[1]) == (__file__, "b")
    np.testing.assert_array_equal(seen[0][1], a.T)
    np.testing.assert_array_equal(output, result)
    np.testing.assert_array_equal(operands[0], a.T + b)
    assert "  # 2 in\n  debug_pre_mul3(" in trace
    assert '  # max 14\n  # "é" """\n  debug_post_mul3(' in trace
    compile(trace, "trace", "exec")


def test_results_keep_their_structure_and_types():
    def function(x, *, scale):
        values, indices = x.topk(2)
        return {"top": (values * scale, indices), "none": None}, [x > 1, 3, x[:0]]

    outputs = []
    x, named = torch.tensor([1.0, 3.0, 2.0], dtype=torch.bfloat16), {"scale": 2}
    results, _ = sonde.debug(
        thunder.jit(function), x, kwargs=named, post=lambda _, y, *xs: outputs.append(y)
    )
    torch.testing.assert_close(results, function(x, **named))
    values, indices = next(output for output in outputs if isinstance(output, tuple))
    assert (values.tolist(), indices.tolist()) == ([3, 2], [1, 2])


def test_a_module_updates_its_buffers():
    model = nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3))
    twin, x = copy.deepcopy(model), torch.randn(5, 3)
    torch.testing.assert_close(sonde.debug(thunder.jit(model), x).results, twin(x))
    torch.testing.assert_close(model.state_dict(), twin.state_dict())


def test_an_exception_reaches_the_caller():
    error, x = KeyboardInterrupt(), torch.zeros(2)

    def fail(*_):
        raise error

    jitted = thunder.jit(lambda x: x.add_(1))
    with pytest.raises(KeyboardInterrupt) as raised:
        sonde.debug(jitted, x, post=fail)
    assert raised.value is error
    assert x.tolist() == [0, 0]
    with pytest.raises(TypeError, match=r"debug_pre_.* not a str"):
        sonde.debug(jitted, x, pre=lambda *_: 1)


def test_a_failing_program_is_an_exception():
    lookup = thunder.jit(lambda i, table: nn.functional.embedding(i, table))
    with pytest.raises(IndexError, match="out of range"):
        sonde.debug(lookup, torch.tensor([9]), torch.ones(2, 2), post=lambda *_: None)


@pytest.mark.parametrize("compile", [lambda x: x, torch.compile])
def test_callbacks_see_the_real_run_and_its_backward(compile):
    def root(x):
        return x.sqrt()

    def step(x):
        compile(root)(x).sum().backward()
        return x.grad

    seen = {}

    def post(probe, output, *operands):
        seen[probe.op, probe.phase] = probe.line, output
        return f"in {probe.phase}"

    result, trace = sonde.debug(
        step, torch.tensor([4.0], requires_grad=True), post=post
    )
    line = root.__code__.co_firstlineno + 1
    assert seen["aten.sqrt", "forward"] == (line, 2)
    assert seen["aten.div", "backward"] == (line, 0.25)
    assert result == 0.25
    assert "# in backward\n  debug_post_div" in trace
