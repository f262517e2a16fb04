# RUN: %pytest %s
"""A watch or a check names the work of a thread from before it."""

import functools
import queue
import sys
import threading
from contextlib import contextmanager

import pytest
import sonde
import torch
from torch import argmax

pytestmark = pytest.mark.filterwarnings("error:.*judge")
TOOLS = sonde.watch, sonde.check
model, x = torch.nn.Linear(1, 1), torch.ones(1)


@contextmanager
def older_thread(work):
    """Yields the call that lets it work."""
    orders = queue.SimpleQueue()
    thread = threading.Thread(target=lambda: orders.get() and work(), daemon=True)
    thread.start()
    yield lambda: (torch.ones(1), orders.put(True), thread.join())


def assert_is_named(tool, work):
    with (
        older_thread(work) as run,
        pytest.warns(RuntimeWarning, match="thread"),
        tool(),
    ):
        run()


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    "work",
    [
        lambda: model(x).item(),
        lambda: model(x),
        lambda: x / 0,
        torch.no_grad()(lambda: torch.log(x)),
        lambda: float(torch.log(x)),
        lambda: bool(x),
        lambda: f"{x}",
        lambda: x.tolist(),
        lambda: torch.autograd.backward(torch.sum(model.bias)),
    ],
)
def test_its_work_is_named(tool, work):
    assert_is_named(tool, work)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="it has no sys.monitoring")
@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    "work",
    [
        lambda: torch.log(x),
        lambda: argmax(x),
        x.item,
        lambda: x.sort(),
        lambda: torch.ops.aten.topk(x, 1),
        lambda: torch.nn.functional.cross_entropy(x, x),
        lambda: torch.linalg.inv(x[None]),
        functools.partial(torch.equal, x, x),
    ],
)
def test_a_function_that_it_calls(tool, work):
    assert_is_named(tool, work)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="it has no sys.monitoring")
def test_a_compiled_function_that_it_calls():
    assert_is_named(sonde.watch, torch.compile(lambda: x.argmax()))


def test_an_operator_stays_while_it_may_be_in_use():
    """PyTorch would free the kernel that the thread is running."""
    has_run, may_end = threading.Event(), threading.Event()

    def is_overridden():
        return "aten/matmul/AutogradCPU" in torch.library._impls

    def multiply():
        torch.matmul(x, x)
        has_run.set()
        may_end.wait()

    thread = threading.Thread(target=multiply)
    with sonde.watch():
        thread.start()
        has_run.wait()
    assert is_overridden() and x @ x == 1
    may_end.set()
    thread.join()
    sonde.watch(torch.neg)(x)
    assert not is_overridden()


@pytest.mark.parametrize("tool", TOOLS)
def test_one_that_only_carries_tensors(tool):
    with older_thread(lambda: torch.stack([x, x]).clone()[0].shape) as run, tool():
        run()


@pytest.mark.parametrize("tool", TOOLS)
def test_a_function_leaves_it_alone(tool):
    with older_thread(lambda: model(x).item()) as run:
        tool()(run)()


def test_a_waiver_on_that_thread():
    with older_thread(sonde.allow("a log")(lambda: x.item())) as run, sonde.check():
        run()


def test_a_compiled_module_stays_whole():
    class Layer(torch.nn.Linear):
        def __call__(self, x):
            x = x * 2
            x[0] = 3
            return super().__call__(x).to(torch.float64) + 1

    layer = Layer(1, 1)
    with older_thread(int) as run, sonde.watch():
        result = torch.compile(lambda: layer(x), fullgraph=True, backend="eager")()
        run()
    assert result == layer(x)


@pytest.mark.parametrize("earlier", [sonde.watch, sonde.check])
@pytest.mark.parametrize("later", [sonde.watch, sonde.check])
@pytest.mark.filterwarnings("error")
def test_an_idle_thread_of_an_earlier_block_ends(earlier, later):
    may_end = threading.Event()
    thread = threading.Thread(target=may_end.wait)
    with earlier():
        torch.ones(1)
        thread.start()
    with later(level=2):
        torch.ones(1)
        may_end.set()
        thread.join()
    assert not thread.is_alive()
