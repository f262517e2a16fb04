# RUN: %pytest %s
"""Two real runs are compared, and the op at fault is named."""

import linecache
import os
import subprocess
import sys

import jax
import jax.numpy as jnp
import pytest
import sonde
import torch
import torch.nn.functional as F
from torch import nn


def get_line(diff):
    site = diff.first_divergence
    return linecache.getline(site.file, site.line).strip()


def randn(*shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(sum(shape)))


def attend(x, wq, wk):
    q = x @ wq.T
    k = x @ wk.T
    return (q @ k.T / 4).softmax(-1)


def test_a_missing_transpose_is_blamed_on_its_own_line():
    def port(x, wq, wk):
        q = x @ wq.T
        k = x @ wk
        return (q @ k.T / 4).softmax(-1)

    diff = sonde.compare(attend, port, randn(8, 16), randn(16, 16), randn(16, 16).T)
    assert (diff.verdict, get_line(diff)) == ("differ", "k = x @ wk")
    with pytest.raises(AssertionError, match="First difference: 'aten.mm'"):
        diff.assert_agrees()


def normalize(x, w):
    h = x @ w
    centred = h - h.mean(-1, keepdim=True)
    return centred * torch.rsqrt(centred.square().mean(-1, keepdim=True) + 1e-5)


def test_cancellation_in_bf16_is_no_difference_and_8_percent_is_one():
    inputs = 1 + randn(16, 32) / 8, 0.25 + randn(32, 32) / 16

    def narrow(x, w):
        return normalize(x.bfloat16(), w.bfloat16()).float()

    def scaled(x, w):
        return normalize(x.bfloat16() * 1.08, w.bfloat16()).float()

    sonde.compare(normalize, narrow, *inputs).assert_agrees()
    assert "1.08" in get_line(sonde.compare(normalize, scaled, *inputs))


def test_a_port_to_jax_with_transposed_weights():
    def reference(x, w):
        h = F.linear(x, w).tanh()
        return h / (h.var(-1, keepdim=True) + 1e-5).sqrt()

    def port(x, w, ddof):
        h = jnp.tanh(x @ w)
        spread = h.var(-1, keepdims=True, ddof=ddof)
        return h / jnp.sqrt(spread + 1e-5)

    x, w = randn(8, 16), randn(12, 16) / 4
    right, wrong = (
        sonde.compare(
            reference,
            jax.jit(port, static_argnums=2),
            x,
            w,
            candidate_inputs=(x, w.T, ddof),
        )
        for ddof in (1, 0)
    )
    right.assert_agrees()
    assert get_line(wrong).startswith("spread =")


def test_the_gradients_of_a_port_to_jax():
    def reference(x, w):
        loss = (x @ w.requires_grad_()).tanh().square().mean()
        return loss, *torch.autograd.grad(loss, w)

    def compare(squash):
        def loss(x, w):
            hidden = squash(x @ w)
            return jnp.square(hidden).mean()

        port = jax.jit(jax.value_and_grad(loss, 1))
        return sonde.compare(reference, port, randn(6, 4), randn(4, 5))

    wrong = jax.custom_vjp(lambda x: jnp.tanh(x))
    wrong.defvjp(lambda x: (jnp.tanh(x),) * 2, lambda y, g: (g * (1 - y),))
    compare(jnp.tanh).assert_agrees()
    # Releases of JAX differ in whether the rule has its own line, or its call's.
    assert get_line(compare(wrong)).startswith(("wrong.defvjp", "hidden ="))
    stopped = compare(lambda x: jax.lax.stop_gradient(jnp.tanh(x)))
    assert stopped.verdict == "differ"


def test_a_gradient_that_is_kept_and_returned_counts_once():
    def reference(w):
        loss = w.requires_grad_().tanh().sum()
        loss.backward()
        return loss, w.grad

    def port(w):
        return jax.value_and_grad(lambda w: jnp.tanh(w).sum())(w)

    sonde.compare(reference, port, randn(4, 5)).assert_agrees()


def make_model():
    torch.manual_seed(0)
    layers = nn.Linear(8, 16), nn.BatchNorm1d(16), nn.GELU(), nn.Dropout(0.2)
    return nn.Sequential(*layers, nn.Linear(16, 4))


def test_one_model_eager_and_compiled_with_its_state_put_back():
    model = make_model()
    compiled = torch.compile(model)
    diff = sonde.compare(
        lambda x: model(x).square().mean().backward(),
        lambda x: compiled(x).square().mean().backward(),
        randn(8, 8),
    )
    diff.assert_agrees()
    assert diff.paired > 10
    assert model[0].weight.grad is None
    assert not model[1].running_mean.any()


def test_a_lost_gradient_is_a_difference():
    first, second = nn.Linear(4, 4), nn.Linear(4, 4)
    model = nn.Sequential(first, second)

    def cut(x):
        h = first(x).detach()
        second(h).square().sum().backward()

    diff = sonde.compare(lambda x: model(x).square().sum().backward(), cut, randn(3, 4))
    assert sorted(x.seen_at.value for x in diff.missing) == [
        "gradient of 0.bias",
        "gradient of 0.weight",
    ]
    assert get_line(diff) == "h = first(x).detach()"


def test_a_written_argument_counts():
    diff = sonde.compare(lambda x: x.add_(1) * 0, lambda x: (x + 1) * 0, randn(4))
    assert diff.first_divergence.value == "after_x"


def write_row(x, row):
    y = x.exp()
    y[row] += 1e-3
    return y


@pytest.mark.parametrize(
    ("reference", "candidate"),
    [
        (lambda x: x.exp() * 1.0, lambda x: x.exp() * 0.0),
        (lambda x: x.exp() * 0.0, lambda x: x.exp() * 1.0),
        (lambda x: x.sum().item() / 64, lambda x: x.sum().item() / 8),
        (lambda x: x.exp().numpy() * 2, lambda x: x.exp().numpy() * 3),
        (lambda x: len(x.exp()), lambda x: len(x.exp()) - 1),
        (lambda x: (x.relu_(), x), lambda x: (x.relu_(), x + 1)),
        (lambda x: write_row(x, 1), lambda x: write_row(x, 2)),
    ],
)
def test_zeros_host_numbers_and_writes_through_views_are_judged(reference, candidate):
    x = randn(8, 8)
    sonde.compare(reference, reference, x).assert_agrees()
    assert sonde.compare(reference, candidate, x).verdict == "differ"


def test_one_wrong_element_among_many():
    def spoil(x):
        y = x @ x
        y[5, 7] += 0.01
        return y.tanh() + y

    diff = sonde.compare(lambda x: (x @ x).tanh() + x @ x, spoil, randn(128, 128))
    assert get_line(diff) == "y[5, 7] += 0.01"


def test_a_loss_that_a_block_only_prints(tmp_path):
    x = randn(8, 8)
    for name, reduce in ("a", torch.sum), ("b", torch.mean):
        with sonde.watch(probes=["dump"], run=tmp_path / name):
            print(reduce(x.square()).item())
            x.tanh()
    assert sonde.diff(tmp_path / "a", tmp_path / "b").verdict == "differ"


def test_an_op_with_no_digits_left_does_not_pass():
    x = randn(8, 8) * 300
    diff = sonde.compare(lambda x: x.bfloat16().sin(), lambda x: x.bfloat16().cos(), x)
    assert diff.verdict != "agree"


def test_rounding_that_one_op_blows_up_does_not_pass():
    def rotate(x, dtype):
        positions = torch.arange(len(x)).to(dtype)
        rates = (10000 ** (-torch.arange(16) / 16)).to(dtype)
        return x * (positions[:, None] * rates).cos().bfloat16()

    diff = sonde.compare(
        lambda x: rotate(x, torch.float32),
        lambda x: rotate(x, torch.bfloat16),
        randn(512, 16).bfloat16(),
    )
    assert diff.verdict == "undecided"
    assert "'aten.cos'" in diff.doubts[0]


def test_a_wrong_scale_is_not_undone_by_a_saturated_softmax():
    def attend_at(scale):
        return lambda x, w: (x.bfloat16() @ w.bfloat16() * scale).softmax(-1)

    def reference(x, w):
        return (x @ w * 1).softmax(-1)

    inputs = randn(16, 32) * 4, randn(32, 32)
    assert sonde.compare(reference, attend_at(0.7), *inputs).verdict != "agree"


def test_a_formula_that_cancels_does_not_pass_for_one_that_does_not():
    def by_squares(x):
        return (x * x).mean(-1) - x.mean(-1) ** 2

    def variance(x):
        return x.var(-1, unbiased=False)

    sonde.compare(variance, by_squares, randn(8, 64)).assert_agrees()
    assert sonde.compare(variance, by_squares, randn(8, 64) + 1000).verdict != "agree"


FLIP_LAST = torch.tensor([1.0] * 15 + [-1.0])


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        (
            lambda x, w: x.abs().log1p(),
            lambda x, w: x.abs().double().log1p().float(),
            lambda x, w: (1 + x.abs()).log(),
        ),
        (
            lambda x, w: x * torch.tensor([1.0] * 16),
            lambda x, w: x * 3 / 3,
            lambda x, w: x * torch.tensor([1.0] * 15 + [-1.0]),
        ),
        (
            lambda x, w: w @ x,
            lambda x, w: w.flip(1) @ x.flip(0),
            lambda x, w: w @ x * FLIP_LAST,
        ),
        (
            lambda x, w: x.sum(0),
            lambda x, w: x.flip(0).sum(0),
            lambda x, w: (x * FLIP_LAST).sum(0),
        ),
    ],
)
def test_a_fault_in_a_column_far_below_the_rest(reference, right, wrong):
    inputs = randn(64, 16) * torch.logspace(0, -9, 16), randn(32, 64)
    sonde.compare(reference, right, *inputs).assert_agrees()
    assert sonde.compare(reference, wrong, *inputs).verdict == "differ"


@pytest.mark.parametrize(
    ("reference", "candidate"),
    [
        (
            lambda x: (2 * x) * (1 + torch.erf(3 * x)),
            lambda x: x * (2 * torch.erfc(-3 * x)),
        ),
        (lambda x: torch.sigmoid(x * 12), lambda x: 0.5 + 0.5 * torch.tanh(x * 6)),
    ],
)
def test_the_tails_of_a_function_may_be_computed_in_another_way(reference, candidate):
    def train(function):
        return lambda x: function(x).sum().backward()

    x = randn(64, 64).requires_grad_()
    sonde.compare(reference, candidate, x).assert_agrees()
    sonde.compare(train(reference), train(candidate), x).assert_agrees()


def test_a_size_of_one_counts_in_a_result_only():
    def kept(x):
        return x.sum(-1, keepdim=True)

    x = randn(8, 8)
    assert sonde.compare(kept, lambda x: x.sum(-1), x).verdict == "differ"
    sonde.compare(kept, lambda x: x.sum(-1)[:, None], x).assert_agrees()


def test_a_value_that_a_block_only_keeps(tmp_path):
    x = randn(8, 8)
    for name, finish in ("a", torch.exp), ("b", lambda y: y):
        with sonde.watch(probes=["dump"], run=tmp_path / name):
            finish(x.sin())
            x.cos()
    assert sonde.diff(tmp_path / "a", tmp_path / "b").verdict == "undecided"


def test_memory_that_was_never_written_is_not_compared():
    def fill(x):
        y = torch.empty_like(x)
        for row in range(len(x)):
            y[row] = x[row] * 2
        return y

    sonde.compare(fill, lambda x: x * 2, randn(4, 8)).assert_agrees()


def test_gradients_may_be_added_up_in_parts():
    model = nn.Linear(8, 4)

    def in_parts(x):
        for part in x.chunk(4):
            model(part).square().sum().backward()

    def whole(x):
        model(x).square().sum().backward()

    sonde.compare(whole, in_parts, randn(16, 8)).assert_agrees()


def test_the_losses_of_parts_of_a_batch_are_no_difference():
    def accumulate(parts, divisor):
        def run(x, w):
            for part in x.chunk(parts):
                ((part @ w).tanh().square().sum() / divisor).backward()

        return run

    inputs = randn(16, 8), randn(8, 8).requires_grad_()
    sonde.compare(accumulate(1, 16), accumulate(4, 16), *inputs).assert_agrees()
    assert (
        sonde.compare(accumulate(1, 16), accumulate(4, 4), *inputs).verdict == "differ"
    )


def test_thunder_against_eager():
    thunder = pytest.importorskip("thunder")

    def port(x, wq, wk):
        q = x @ wq.T
        k = x @ wk
        return (q @ k.T / 4).softmax(-1)

    inputs = randn(8, 16), randn(16, 16) / 4, randn(16, 16).T / 4
    sonde.compare(attend, thunder.jit(attend), *inputs).assert_agrees()
    assert get_line(sonde.compare(attend, thunder.jit(port), *inputs)) == "k = x @ wk"


def train(folder, rate, **options):
    model = make_model()
    optimizer = torch.optim.AdamW(model.parameters(), rate, **options)
    with sonde.watch(probes=["dump"], run=folder):
        for _ in range(3):
            optimizer.zero_grad()
            model(randn(8, 8)).square().mean().backward()
            optimizer.step()
    return folder


def test_every_step_of_a_block_and_its_updates(tmp_path):
    first = train(tmp_path / "a", 0.01, foreach=False)
    sonde.diff(first, train(tmp_path / "b", 0.01, foreach=True)).assert_agrees()
    diff = sonde.diff(first, train(tmp_path / "b", 0.011, foreach=False))
    assert (get_line(diff), diff.first_divergence.step) == ("optimizer.step()", 0)


def test_what_was_not_recorded_is_undecided(tmp_path):
    x = randn(64, 64)
    for name, factor in ("a", 3), ("b", 3.0000002):
        sonde.watch(lambda x, k=factor: x * k, probes=["stats"], run=tmp_path / name)(x)
    diff = sonde.diff(tmp_path / "a", tmp_path / "b")
    assert diff.verdict == "undecided"
    assert "dump probe" in diff.doubts[0]
    with pytest.raises(TypeError):
        bool(diff)
    with pytest.raises(sonde.ToolError):
        sonde.diff(tmp_path / "a", tmp_path / "none")


def test_the_page_has_the_modules(tmp_path):
    model = make_model().eval()
    diff = sonde.compare(model, torch.autocast("cpu")(model), randn(8, 8))
    diff.assert_agrees()
    diff.write_html(tmp_path / "diff.html")
    page = (tmp_path / "diff.html").read_text()
    assert '"module":"4"' in page
    assert "within tolerance; largest" in page
    assert "elements are out of tolerance" not in page


def test_a_division_by_a_constant_is_well_conditioned():
    def narrow(x):
        return x.bfloat16() @ x.bfloat16() / 4.4

    site = sonde.compare(lambda x: x @ x / 4, narrow, randn(32, 32)).first_divergence
    assert (site.op, site.allowed_error < 0.05) == ("aten.div", True)


DATA_PARALLEL = """
import os, sys, torch, sonde
import torch.distributed as dist
torch.manual_seed(0)
layers = torch.nn.Linear(8, 16), torch.nn.Tanh(), torch.nn.Linear(16, 4)
model = torch.nn.Sequential(*layers)
x = torch.randn(8, 8)
if "RANK" in os.environ:
    dist.init_process_group("gloo", "file://" + os.path.abspath(sys.argv[1] + ".store"),
                            rank=int(os.environ["RANK"]), world_size=2)
    model = torch.nn.parallel.DistributedDataParallel(model)
    x = x.chunk(2)[dist.get_rank()]
factor = 1.5 if sys.argv[1] == "wrong" and dist.get_rank() == 1 else 1.0

@sonde.watch(probes=["dump"], run=sys.argv[1])
def step(x):
    y = model(x) * factor
    loss = y.square().mean()
    loss.backward()
    return loss

step(x)
"""


def test_one_process_against_two_ranks(tmp_path):
    (tmp_path / "train.py").write_text(DATA_PARALLEL)
    launches = [("one", {})] + [
        (name, {"RANK": rank, "WORLD_SIZE": "2", "GLOO_SOCKET_IFNAME": "lo"})
        for name in ("right", "wrong")
        for rank in "01"
    ]
    started = [
        subprocess.Popen(
            [sys.executable, "train.py", name], cwd=tmp_path, env=os.environ | more
        )
        for name, more in launches
    ]
    assert [process.wait(timeout=200) for process in started] == [0] * 5
    sonde.diff(tmp_path / "one", tmp_path / "right").assert_agrees()
    diff = sonde.diff(tmp_path / "one", tmp_path / "wrong")
    assert (diff.rank, get_line(diff)) == (1, "y = model(x) * factor")
