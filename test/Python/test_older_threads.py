# RUN: %pytest %s
"""A watch or a check names the work of a thread from before it."""

import queue
import threading
from contextlib import contextmanager

import pytest
import sonde
import torch
from cuda.labels import read_programs
from torch import argmax

pytestmark = pytest.mark.filterwarnings("error:.*judge")
TOOLS = sonde.watch, sonde.check
PROGRAMS = read_programs()
model, x = torch.nn.Linear(1, 1), torch.ones(1)


@contextmanager
def older_thread(work):
    """Yields the call that lets it work."""
    orders = queue.SimpleQueue()
    thread = threading.Thread(target=lambda: orders.get() and work(), daemon=True)
    thread.start()
    yield lambda: (torch.ones(1), orders.put(True), thread.join())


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
    with (
        older_thread(work) as run,
        pytest.warns(RuntimeWarning, match="thread"),
        tool(),
    ):
        run()


@pytest.mark.parametrize(
    "work",
    [
        lambda: argmax(torch.log(x)),
        lambda: x.log().sort(),
        lambda: torch.ops.aten.topk(x, 1),
    ],
)
def test_a_function_that_picks_an_index(work):
    with (
        older_thread(work) as run,
        pytest.warns(RuntimeWarning, match="thread"),
        sonde.watch(),
    ):
        run()


@pytest.mark.filterwarnings("ignore::sonde.NanWarning")
def test_a_nan_that_it_hands_on():
    made = []
    with older_thread(lambda: made.append(torch.log(-x))) as run, sonde.watch() as seen:
        run()
        made[0].sum().item()
    assert seen.first_nan.origin == "input"


@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.filterwarnings("ignore")
def test_a_check_finds_the_same_beside_it(name):
    program, labels = PROGRAMS[name]
    with older_thread(int) as run:
        with sonde.check() as found:
            program()
        run()
    assert {(x.line, x.kind) for x in found.syncs} == set(labels.items())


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
    with sonde.watch():
        result = torch.compile(lambda: layer(x), fullgraph=True, backend="eager")()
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
