# RUN: %pytest %s
"""A watch of PyTorch judges the numbers that an index is picked by."""

import subprocess
import sys

import numpy as np
import pytest
import sonde
import torch
from marks import assert_blamed, find_nan
from sonde._torch import sights

pytestmark = pytest.mark.filterwarnings("ignore::sonde.NanWarning")
CHOICE = "the choice of an index"


@pytest.fixture(autouse=True, params=["host", "device"])
def memory(request, monkeypatch):
    """Each test also runs as if the host could not read tensors without waiting."""
    torch.manual_seed(0)
    if request.param == "device":
        monkeypatch.setattr(sights, "HOST_DEVICES", frozenset())


@pytest.mark.parametrize(
    "choose",
    [
        torch.argmax,
        lambda x: x.max(0).indices,
        lambda x: x.topk(1).indices,
        lambda x: x.argsort()[0],
        lambda x: x.kthvalue(1).indices,
        lambda x: x.argsort(stable=True)[0],
        lambda x: torch.argsort(x, stable=True, out=torch.tensor([0, 0]))[0],
        lambda x: x.sort().indices[0],
        lambda x: x.median(0).indices,
        lambda x: x.mode().indices,
        lambda x: torch.max_pool1d_with_indices(x[None], 2)[1],
        lambda x: torch.adaptive_max_pool1d(x[None], 1)[1],
        lambda x: x.cummax(0).indices[1],
        lambda x: torch.searchsorted(torch.zeros(1), x)[1],
        lambda x: torch.bucketize(x, torch.zeros(1))[1],
        lambda x: torch.argmax(x, out=torch.tensor(0)),
        lambda x: torch.min(x, 0, out=(torch.tensor(0.0), torch.tensor(0)))[1],
    ],
)
def test_an_index_that_a_nan_has_chosen(choose):
    def decode(scores):
        return choose(scores.log()).item()  # nan

    site = find_nan(decode, torch.tensor([1.0, -1.0]))
    assert_blamed(site, "aten.log", reached=CHOICE)
    assert find_nan(decode, torch.tensor([1.0, 0.0])) is None


def test_sampling_that_fails_on_a_nan():
    with pytest.raises(RuntimeError, match="probability"), sonde.watch() as watched:
        torch.multinomial(torch.tensor([1.0, -1.0]).sqrt(), 1)  # nan
    assert_blamed(watched.first_nan, "aten.sqrt")


@pytest.mark.parametrize(
    "use",
    [
        lambda order: torch.arange(2.0)[order],
        lambda order: order[:1] == 0,
        lambda order: order.tolist(),
        lambda order: order.numpy(),
        np.from_dlpack,
        lambda order: torch.tensor(list(order)),
        lambda order: torch.tensor(list(order), dtype=torch.float32),
        lambda order: order,
    ],
    ids=["index", "view", "tolist", "numpy", "dlpack", "ints", "floats", "result"],
)
def test_the_indices_of_a_sort_count_when_they_are_used(use):
    @sonde.watch
    def rank(x):
        scores = x.log()  # nan
        order = scores.sort().indices
        scores.zero_()
        return use(order)

    rank(torch.tensor([1.0, -1.0]))
    assert_blamed(rank.first_nan, "aten.log", reached=CHOICE)


def test_indices_that_are_used_some_steps_later():
    optimizer = torch.optim.SGD([torch.ones(1, requires_grad=True)], 0.1)
    with sonde.watch() as watched:
        order = torch.tensor([1.0, -1.0]).log().sort().indices  # nan
        optimizer.step()
        optimizer.step()
        assert watched.first_nan is None
        torch.ones(2)[order]
    assert_blamed(watched.first_nan, "aten.log", reached=CHOICE, step=0)


@pytest.mark.parametrize(
    "pick",
    [
        lambda x: x.nanquantile(0.5),
        lambda x: x.nanmedian(0).values,
        lambda x: x.sort().values[0],
        lambda x: x.topk(1, largest=False).values[0],
        lambda x: x[:, None].max(1).values[0],
        lambda x: x.cummax(0).values[0],
        lambda x: torch.max_pool1d(x[None], 1)[0, 0],
    ],
    ids=["nanquantile", "nanmedian", "sort", "topk", "max", "cummax", "max_pool"],
)
def test_values_that_leave_the_nans_out(pick):
    def train(x):
        pick(x + torch.tensor([1.0, -1.0]).log()).backward()

    assert find_nan(train, torch.ones(2, requires_grad=True)) is None


def test_indices_that_outlive_a_block():
    with sonde.watch() as watched:
        order = torch.tensor([1.0, -1.0]).log().argsort()  # nan
    assert_blamed(watched.first_nan, "aten.log", reached=CHOICE)
    assert order.tolist() == [0, 1]


def test_indices_that_a_script_never_uses(tmp_path):
    text = "import torch\ndef f(): pass\n_, _ = torch.tensor([1, -1]).log().sort()"
    (tmp_path / "train.py").write_text(text)
    command = [sys.executable, "-m", "sonde", "watch", "train.py"]
    assert subprocess.run(command, cwd=tmp_path).returncode == 0


def test_indices_that_a_hook_uses_in_backward():
    def train(x):
        x.register_hook(lambda g: g[torch.tensor([1.0, -1.0]).log().argsort()])  # nan
        x.sum().backward()

    assert_blamed(find_nan(train, torch.ones(2, requires_grad=True)), "aten.log")


def test_indices_that_are_picked_anew():
    def rank(x):
        out = torch.empty(2), torch.empty(2, dtype=torch.long)
        torch.sort(x.log(), out=out)
        return x[torch.sort(x, out=out)[1]]

    assert find_nan(rank, torch.tensor([1.0, -1.0])) is None


@pytest.mark.parametrize("keep", [lambda x: x, lambda x: x[0], torch.detach])
@pytest.mark.parametrize("is_trained", [False, True])
def test_indices_that_a_function_stores(keep, is_trained):
    @sonde.watch
    def rank(x, kept):
        values, order = x.log().sort()  # nan
        kept.append(keep(order))
        return values[0]

    rank(torch.tensor([1.0, -1.0], requires_grad=is_trained), [])
    assert_blamed(rank.first_nan, "aten.log", reached=CHOICE)


@pytest.mark.parametrize(
    "pick", [lambda x: x.nanquantile(0.5), lambda x: x.sort()[0][0]]
)
def test_indices_that_only_autograd_keeps(pick):
    x, watched = torch.tensor([1.0, torch.nan], requires_grad=True), sonde.watch(pick)
    with sonde.watch() as block:
        least = pick(x)
    assert least == watched(x) == 1
    assert block.first_nan is watched.first_nan is None


def test_an_index_in_a_branch():
    def decode(x):
        return torch.cond(x[0] > 0, lambda x: x.log().argmax(), torch.argmin, (x,))

    site = find_nan(decode, torch.tensor([1.0, -1.0]))
    assert (site.op, site.reached) == ("aten.log", CHOICE)
    assert find_nan(decode, torch.tensor([1.0, 0.0])) is None


def test_indices_in_a_variable_that_autograd_keeps_too():
    with sonde.watch() as watched:
        x = torch.tensor([1.0, -1.0], requires_grad=True)
        values, order = x.log().sort()  # nan
    assert_blamed(watched.first_nan, "aten.log", reached=CHOICE)
    assert (values[0], order[0]) == (0, 0)


def test_a_value_in_a_branch():
    def take(x):
        torch.cond(x[0] > 0, lambda x: x.log() * 2, torch.cos, (x,)).tolist()  # nan

    assert_blamed(find_nan(take, torch.tensor([1.0, -1.0])), "aten.log")
