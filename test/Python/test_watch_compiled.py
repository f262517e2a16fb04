# RUN: %pytest %s
"""A watch of what `torch.compile` and Thunder run."""

import copy

import pytest
import sonde
import thunder
import torch
from marks import assert_blamed, find_nan, marked, read_report
from torch import nn
from torch._dynamo.utils import counters

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(autouse=True)
def fresh():
    torch.manual_seed(0)
    torch.compiler.reset()


def train(model, sizes=(8, 8)):
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    for size in sizes:
        optimizer.zero_grad()
        model(torch.randn(size, 4)).mean().backward()
        optimizer.step()


def test_forward_with_breaks_and_dynamic_shapes():
    class Root(nn.Module):
        def forward(self, x):
            torch._dynamo.graph_break()
            return (x + 100 * (6 - len(x))).sqrt()  # nan

    model = torch.compile(nn.Sequential(nn.Linear(4, 4), Root()), dynamic=True)
    site = find_nan(train, model, (3, 5, 7))
    assert_blamed(site, "aten.sqrt", module="1", phase="forward", step=2, shape=[7, 4])


@pytest.mark.parametrize("compile", [torch.compile, thunder.jit])
def test_backward_of_a_model_that_was_compiled_before(compile):
    class Length(nn.Module):
        def forward(self, x):
            root = x.relu().mul(x.abs() > 99).sqrt()  # nan
            return root.square()

    model = compile(nn.Sequential(nn.Linear(4, 4), nn.Sequential(Length())))
    model(torch.randn(8, 4)).mean().backward()
    site = find_nan(train, model)
    assert ((site.file, site.line), site.phase) == (marked("nan"), "backward")
    if compile is torch.compile:
        assert site.module == "1.0"


def test_a_nan_that_exists_only_when_compiled():
    # Inductor computes in f32 between a fused kernel's ops, and so does not round.
    def root_of_rest(x):
        return (1 - (x + 1e-4)).sqrt()  # compiled

    x = torch.ones(4, dtype=torch.half)
    assert not root_of_rest(x).isnan().any()
    watched = sonde.watch(torch.compile(root_of_rest))
    assert watched(x).isnan().all()
    assert_blamed(watched.first_nan, "aten.sqrt", "compiled")


def test_results_agree_and_no_probe_stays():
    plain = nn.Sequential(nn.Linear(4, 4), nn.GELU(), nn.LayerNorm(4), nn.Linear(4, 1))
    twin = copy.deepcopy(plain)
    compiled = torch.compile(plain)
    torch.manual_seed(1)
    assert find_nan(train, compiled, level=2) is None
    torch.manual_seed(1)
    train(twin)
    torch.testing.assert_close(plain.state_dict(), twin.state_dict())

    # It is compiled again, and takes no graph with probes from any cache.
    counters.clear()
    assert compiled(torch.ones(8, 4)).shape == (8, 1)
    assert counters["stats"]["unique_graphs"] == 1


def test_it_compiles_once():
    compiled = torch.compile(lambda x: x.exp())
    watched = sonde.watch(compiled)
    counters.clear()
    for function in [compiled, watched] * 3:
        function(torch.ones(2))
    assert counters["stats"]["unique_graphs"] == 2


def test_a_discarded_nan():
    def safe_log(x):
        return torch.where(x > 0, x.log(), 0)

    for compile in torch.compile, thunder.jit:
        watched = sonde.watch(compile(safe_log), level=2)
        assert watched(torch.tensor([-1.0, 1.0])).tolist() == [0, 0]
        assert watched.first_nan is None


def test_stats(tmp_path):
    def function(x):
        return x.exp().sum()

    sonde.watch(torch.compile(function), probes=["stats"], run=tmp_path)(torch.zeros(3))
    probes = [x for x in read_report(tmp_path)["probes"] if "_post_" in x["probe"]]
    assert [(x["op"], x["values"][0]["max"]) for x in probes] == [
        ("aten.exp", 1),
        ("aten.sum", 3),
    ]


def test_a_compiled_optimizer():
    weight = nn.Parameter(torch.ones(4))
    optimizer = torch.optim.Adam([weight], eps=0)

    @torch.compile
    def update():
        optimizer.step()  # nan

    def step():
        (weight * 0).sum().backward()
        update()

    site = find_nan(step)
    assert ((site.file, site.line), site.step) == (marked("nan"), 0)


@pytest.mark.parametrize("backend", ["eager", "aot_eager"])
def test_other_back_ends(backend):
    def root(x):
        return x.sqrt() + 1  # nan

    watched = sonde.watch(torch.compile(root, backend=backend))
    watched(-torch.ones(2))
    assert_blamed(watched.first_nan, "aten.sqrt")


def test_thunder_forward():
    def softmax(x):
        weights = x.exp()  # cause
        return weights / weights.sum()  # nan

    watched = sonde.watch(thunder.jit(softmax))
    watched(torch.ones(2))
    watched(torch.tensor([1, 1e3]))
    site = watched.first_nan
    assert ((site.file, site.line), site.step) == (marked("nan"), 1)
    assert_blamed(site.cause, "torch.exp", "cause")


def test_thunder_names_modules():
    class Norm(nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = nn.Sequential(nn.Tanh(), nn.LayerNorm(4, eps=0))

        def forward(self, x):
            return self.layers(x)  # nan

    watched = sonde.watch(thunder.jit(Norm()))
    watched(torch.zeros(4))
    site = watched.first_nan
    assert ((site.file, site.line), site.module) == (marked("nan"), "layers.1")


@pytest.mark.parametrize("probes", [["nan"], ["nan", "stats"]])
@pytest.mark.parametrize("compile", [torch.compile, thunder.jit])
@pytest.mark.parametrize(
    "choose",
    [
        torch.argmax,
        torch.argsort,
        lambda x: torch.sort(x)[1],
        lambda x: torch.max(x, 0)[1] + 1,
    ],
)
def test_an_index_that_a_nan_has_chosen(compile, probes, choose):
    def decode(scores):
        return choose(scores.log())  # nan

    watched = sonde.watch(compile(decode), probes=probes)
    watched(torch.tensor([1.0, 0.0]))
    assert watched.first_nan is None
    watched(torch.tensor([1.0, -1.0]))
    site = watched.first_nan
    assert ((site.file, site.line), site.reached) == (
        marked("nan"),
        "the choice of an index",
    )


@pytest.mark.parametrize("probes", [["nan"], ["nan", "stats"]])
@pytest.mark.parametrize("compile", [torch.compile, thunder.jit])
def test_a_sort_whose_indices_are_only_saved(compile, probes):
    least = compile(lambda x, y: torch.sort(x + y.log())[0][0])
    x, y = torch.ones(2, requires_grad=True), torch.tensor([1.0, -1.0])
    assert find_nan(lambda: least(x, y).backward(), probes=probes) is None


def test_a_graph_that_is_given_the_indices():
    def rank(x):
        torch.compile(lambda order: order + 1)(x.log().sort().indices)  # nan

    assert_blamed(find_nan(rank, torch.tensor([1.0, -1.0])), "aten.log")


def test_indices_whose_view_is_saved():
    least = torch.compile(lambda x, y: (x + y.log()).kthvalue(1).values)
    x, y = torch.ones(2, requires_grad=True), torch.tensor([1.0, -1.0])
    assert find_nan(lambda: least(x, y).backward()) is None


def test_an_index_in_a_compiled_branch_is_not_passed():
    @torch.compile
    def decode(x):
        return torch.cond(x[0] > 0, lambda x: x.argmax(), lambda x: x.argmin(), (x,))

    with pytest.warns(RuntimeWarning, match="inside a compiled branch"):
        find_nan(decode, torch.ones(2))


@pytest.mark.parametrize("probes", [["nan"], ["nan", "stats"]])
def test_the_indices_of_a_pooling(probes):
    def pool(x, y):
        x = (x + y.log()).view(1, 1, 2, 4)  # nan
        return nn.functional.max_pool2d(x, 2, return_indices=True)

    x, y = torch.ones(8, requires_grad=True), torch.tensor([1.0] * 7 + [-1.0])
    first = torch.compile(lambda: pool(x, y)[0].flatten()[0])
    assert find_nan(lambda: first().backward(), probes=probes) is None
    site = find_nan(torch.compile(lambda: pool(x, y)[1]), probes=probes)
    assert_blamed(site, "aten.log", reached="the choice of an index")
