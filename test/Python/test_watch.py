# RUN: %pytest %s
"""What a watch of eager PyTorch blames, and what it leaves alone."""

import copy
import ctypes
import io
import math
import pickle

import numpy as np
import pytest
import sonde
import torch
from marks import assert_blamed, find_nan
from sonde._torch import sights
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

pytestmark = pytest.mark.filterwarnings("ignore::sonde.NanWarning")


@pytest.fixture(autouse=True, params=["host", "device"])
def memory(request, monkeypatch):
    """Each test also runs as if the host could not read tensors without waiting."""
    torch.manual_seed(0)
    if request.param == "device":
        monkeypatch.setattr(sights, "HOST_DEVICES", frozenset())


class Apply(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def around(function):
    inner = nn.Sequential(nn.Linear(4, 4), Apply(function))
    return nn.Sequential(inner, nn.Linear(4, 1))


def train(model, optimizer=None, steps=3):
    optimizer = optimizer or torch.optim.SGD(model.parameters(), 0.1)
    for _ in range(steps):
        optimizer.zero_grad()
        model(torch.randn(8, 4)).mean().backward()
        optimizer.step()


def test_forward():
    shifts = iter([99, 99, -99])

    def root(x):
        return (x + next(shifts)).sqrt()  # nan

    site = find_nan(train, around(root))
    assert_blamed(site, "aten.sqrt", module="0.1", phase="forward", step=2)
    assert site.reached == "the loss"
    assert str(site).endswith(f"test_watch.py:{site.line} in 0.1, forward, step 2")


def test_backward_has_the_forward_line():
    def length(x):
        root = (x - x).sqrt()  # nan
        return root * 0

    site = find_nan(train, around(length))
    assert_blamed(site, "aten.div", module="0.1", phase="backward", step=0)


def test_the_infinity_behind_it():
    def softmax(x):
        weights = (x * 1e4).exp()  # cause
        return weights / weights.sum(-1, keepdim=True)  # nan

    site = find_nan(train, around(softmax))
    assert_blamed(site, "aten.div")
    assert_blamed(site.cause, "aten.exp", "cause")


def test_an_infinite_loss():
    def step(x):
        large = x.exp()  # nan
        large.sum().backward()

    site = find_nan(step, torch.tensor([1e3], requires_grad=True))
    assert_blamed(site, "aten.exp", infinite=True, reached="the loss")


def test_a_module_of_pytorch_has_the_line_that_calls_it():
    norm = nn.Sequential(nn.LayerNorm(4, eps=0))

    def step():
        return norm(torch.ones(4)).sum().item()  # nan

    assert_blamed(find_nan(step), "aten.native_layer_norm", module="0")


def test_inputs_and_parameters_have_names():
    model = around(torch.relu)
    watched = sonde.watch(lambda batch: model(batch["x"]))
    watched({"x": torch.full([2, 4], math.nan)})
    assert (watched.first_nan.op, watched.first_nan.value) == ("input", "batch['x']")

    model[1].bias.data[0] = math.nan
    site = find_nan(train, model)
    assert (site.origin, site.value, site.module) == ("input", "1.bias", "1")


def test_a_batch_from_numpy():
    def step():
        batch = torch.from_numpy(np.float32([1, np.nan]))
        return (batch * 2).sum().item()  # nan

    assert_blamed(find_nan(step), "input", read_by="aten.mul")


@pytest.mark.parametrize(
    "read", [float, repr, lambda x: x.tolist(), lambda x: x.numpy(), np.asarray, bool]
)
def test_the_host_reads(read):
    def step():
        read(torch.tensor(-1.0).log())  # nan

    assert_blamed(find_nan(step), "aten.log", reached="the host")


def test_hooks():
    def scale(x):
        x.register_hook(lambda gradient: (gradient * 0) / 0)  # nan
        return x

    assert_blamed(find_nan(train, around(scale)), "aten.div", phase="backward")


def test_a_custom_function():
    class Root(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return x.clone()

        @staticmethod
        def backward(ctx, gradient):
            return (-gradient.abs()).sqrt()  # nan

    site = find_nan(train, around(Root.apply))
    assert_blamed(site, "aten.sqrt", phase="backward", module="0.1")


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing(reentrant):
    def length(x):
        root = (x - x).sqrt()  # nan
        return root * 0

    model = around(lambda x: checkpoint(length, x, use_reentrant=reentrant))
    assert_blamed(find_nan(train, model), "aten.div", phase="backward", module="0.1")


def test_autocast():
    def square(x):
        with torch.autocast("cpu", torch.float16):
            scores = (x * 1e4) @ torch.full([4, 4], 1e3)  # cause
            return (scores - scores).float()  # nan

    site = find_nan(train, around(square))
    assert_blamed(site, "aten.sub")
    assert_blamed(site.cause, "aten.mm", "cause")


def test_in_place_through_a_view():
    def spoil(x):
        y = x.clone()
        y[:, 1].sub_(99).log_()  # nan
        return y.t().t()

    assert_blamed(find_nan(train, around(spoil)), "aten.log_")


@pytest.mark.parametrize(
    "kind", [{"foreach": False}, {"foreach": True}, {"fused": True}]
)
def test_optimizers(kind):
    model = around(lambda x: x * 0)
    optimizer = torch.optim.Adam(model.parameters(), eps=0, **kind)

    def step():
        model(torch.randn(8, 4)).mean().backward()
        optimizer.step()  # nan

    op = (
        "_fused_adam_"
        if "fused" in kind
        else "_foreach_" * kind["foreach"] + "addcdiv_"
    )
    assert_blamed(find_nan(step), f"aten.{op}", step=0, reached="'0.0.weight'")


@pytest.mark.parametrize("foreach", [False, True])
def test_an_optimizer_after_healthy_steps(foreach):
    weight = torch.ones(2, requires_grad=True)
    optimizer = torch.optim.Adam([weight], foreach=foreach)

    def descend():
        for scale in 1, 1, 1e30, 1:
            (weight * scale).sum().backward()
            optimizer.step()  # nan
            optimizer.param_groups[0]["betas"] = 0.9, 0.999 * (scale == 1)

    site = find_nan(descend)
    assert_blamed(site, "aten._foreach_mul_" if foreach else "aten.mul_", step=3)
    assert ("addcmul_" in site.cause.op, site.cause.step) == (True, 2)


@torch.library.custom_op("sonde_test::root", mutates_args=())
def custom_root(x: torch.Tensor) -> torch.Tensor:
    return x.sqrt()


def test_a_custom_operator():
    def step():
        custom_root(torch.tensor([-1.0])).item()  # nan

    assert_blamed(find_nan(step), "sonde_test.root")


def test_a_discarded_nan_hides_no_other():
    def mixed(x):
        safe = torch.where(x > 0, x.detach().log(), 0)
        return safe + (x - 99).sqrt()  # nan

    assert_blamed(find_nan(train, around(mixed)), "aten.sqrt")


def test_a_nan_that_waits_in_a_buffer():
    state = torch.ones(4)
    counter = iter(range(9))

    def remember(x):
        step = next(counter)
        if step == 1:
            state.neg_().sqrt_()  # nan
        return x * state if step == 3 else x

    site = find_nan(train, around(remember), None, 5)
    assert_blamed(site, "aten.sqrt_", step=1)


def fill_later(x):
    out = torch.empty(8, 4)
    out.numpy().fill(np.nan)
    out[:4], out[4:] = x[:4], x[4:]
    return out


def attend(x):
    mask = torch.full([8, 8], -math.inf).triu(1)
    return (x @ x.T + mask).softmax(-1) @ x


@pytest.mark.parametrize(
    "healthy",
    [
        lambda x: x + torch.where(x > 0, x.detach().log(), 0),
        lambda x: x + x.detach().sqrt().nan_to_num(),
        lambda x: x * torch.isnan(x.detach().log()).logical_not(),
        lambda x: functional.scaled_dot_product_attention(
            *[x[None, None]] * 3, is_causal=True
        )[0, 0],
        fill_later,
        attend,
    ],
)
def test_healthy(healthy):
    torch.use_deterministic_algorithms(True)  # `empty` then gives NaNs.
    try:
        assert find_nan(train, around(healthy), level=2) is None
    finally:
        torch.use_deterministic_algorithms(False)


def train_scaled(model, steps):
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    scaler = torch.amp.GradScaler("cpu", init_scale=2.0**24, backoff_factor=1 / 16)
    for _ in range(steps):
        optimizer.zero_grad()
        with torch.autocast("cpu", torch.float16):
            loss = model(torch.randn(8, 4)).float().square().mean()
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(model.parameters(), 1).item()
        scaler.step(optimizer)
        scaler.update()
    assert scaler.get_scale() < 2**24


def test_a_step_that_the_scaler_skips():
    assert find_nan(train_scaled, around(torch.tanh), 6, level=2) is None


def test_the_scaler_excuses_no_loss():
    shifts = iter([99] * 4 + [-99])

    def root(x):
        return (x + next(shifts)).sqrt()  # nan

    assert_blamed(find_nan(train_scaled, around(root), 5), "aten.sqrt", step=4)


@pytest.mark.parametrize("fault", ["forward", "backward", "update"])
def test_level_2_saves_the_weights(fault):
    functions = {
        "forward": torch.log,
        "backward": lambda x: (x - x).sqrt(),
        "update": lambda x: x * 0,
    }
    model = around(functions[fault])
    before = [parameter.clone() for parameter in model.parameters()]
    with (
        pytest.raises(sonde.NanError, match="First NaN") as raised,
        sonde.watch(level=2),
    ):
        train(model, torch.optim.Adam(model.parameters(), eps=0))
    assert raised.value.site.step == 0
    assert all(map(torch.equal, before, model.parameters()))


def test_steps_with_no_optimizer():
    weight = torch.tensor([2.5], requires_grad=True)

    def descend():
        for _ in range(5):
            weight.sqrt().sum().backward()  # nan
            with torch.no_grad():
                weight.sub_(1)

    assert_blamed(find_nan(descend), "aten.sqrt", step=3)


def test_steps_with_two_optimizers_and_accumulation():
    weights = [torch.tensor([x], requires_grad=True) for x in (9.0, 2.5)]
    optimizers = [torch.optim.SGD([weight], 0.5) for weight in weights]

    def descend():
        for _ in range(5):
            for weight, optimizer in zip(weights, optimizers, strict=True):
                optimizer.zero_grad()
                for _ in range(2):
                    (weight.detach().sqrt() + weight).backward()  # nan
                optimizer.step()

    assert_blamed(find_nan(descend), "aten.sqrt", step=3)


def test_each_call_of_a_function_is_a_step():
    @sonde.watch
    def root(x):
        return {"root": x.sqrt()}  # nan

    for number in 4.0, 1.0:
        assert root(torch.tensor(number)) == {"root": math.sqrt(number)}
        assert root.first_nan is None
    with pytest.warns(sonde.NanWarning, match="aten.sqrt"):
        root(torch.tensor(-1.0))
    assert_blamed(root.first_nan, "aten.sqrt", step=2, reached="the result")


def test_the_backward_of_a_watched_model():
    def length(x):
        root = (x - x).sqrt()  # nan
        return root * 0

    model = sonde.watch(around(length))
    train(model)
    assert_blamed(model.first_nan, "aten.div", phase="backward", module="0.1", step=0)


def test_function_transforms():
    def length(x):
        return (x * x).sum().sqrt()  # cause

    watched = sonde.watch(torch.func.vmap(torch.func.grad(length)))
    watched(torch.zeros(2, 3))
    assert_blamed(watched.first_nan.cause, "aten.div", "cause", phase="backward")


def test_a_parameter_that_no_optimizer_updates():
    model = around(torch.relu)
    average = copy.deepcopy(model)

    def step():
        train(model, steps=1)
        share = torch.tensor(0.0) / 0  # nan
        with torch.no_grad():
            average[1].weight.lerp_(model[1].weight, share)

    assert_blamed(find_nan(step), "aten.div", reached="a parameter")


def test_a_result_inside_an_object():
    @sonde.watch
    def predict(x):
        return torch.distributions.Normal(x.log(), 1, validate_args=False)  # nan

    predict(-torch.ones(1))
    assert_blamed(predict.first_nan, "aten.log")


def test_an_infinite_loss_with_no_backward():
    def validate():
        functional.mse_loss(torch.tensor(1e30), torch.tensor(0.0)).item()  # nan

    assert_blamed(find_nan(validate), "aten.mse_loss", infinite=True)


def test_a_loss_that_a_raw_kernel_wrote():
    def step():
        loss = torch.ones(1, requires_grad=True) * 1
        ctypes.c_float.from_address(loss.data_ptr()).value = math.nan
        loss.backward()

    assert find_nan(step).reached == "the loss"


def test_a_sparse_gradient():
    table = nn.Embedding.from_pretrained(torch.zeros(5, 3), freeze=False, sparse=True)

    def step():
        squares = table(torch.tensor([1])).square()  # nan
        squares.sum().sqrt().backward()

    assert_blamed(find_nan(step), "aten.mul", phase="backward")


def test_running_statistics():
    def step(norm):
        norm(-torch.ones(8, 2).neg().log())  # nan
        norm.eval()(torch.ones(4, 2)).sum().item()

    assert_blamed(find_nan(step, nn.BatchNorm1d(2)), "aten.log")


def test_one_element_of_several_nans():
    def step(x):
        root = x.sqrt()
        (root / x)[1].item()  # nan

    site = find_nan(step, torch.tensor([-1.0, 0.0]))
    assert site.op == ("aten.div" if sights.HOST_DEVICES else "aten.sqrt")


def test_a_pickled_nan_is_an_input():
    def step(stored):
        pickle.loads(stored).sum().item()

    assert find_nan(step, pickle.dumps(torch.tensor([math.nan]))).origin == "input"


def test_a_scaler_that_never_recovers():
    def length(x):
        return (x - x).float().sqrt()  # cause

    site = find_nan(train_scaled, around(length), 9)
    assert (site.step, site.phase) == (7, "backward")


@pytest.mark.parametrize(
    "healthy",
    [
        lambda: nn.LazyLinear(2)(torch.ones(2, 4)),
        lambda: torch.autograd.functional.jacobian(
            torch.sin, torch.ones(3), vectorize=True
        ),
        lambda: torch.func.jacfwd(torch.linalg.svdvals)(torch.randn(3, 3)),
    ],
)
def test_unusual_tensors(healthy):
    assert find_nan(healthy, level=2) is None


def test_a_watched_model_can_be_moved_and_copied():
    model = sonde.watch(nn.Linear(2, 2), level=2).to("cpu").eval()
    model(torch.ones(2))
    for twin in model, copy.deepcopy(model), pickle.loads(pickle.dumps(model)):
        with pytest.raises(sonde.NanError):
            twin(torch.full([2], math.nan))


@pytest.mark.parametrize("shape", [(1,), (2, 1), (9,)])
def test_a_resized_tensor_keeps_its_nan(shape):
    def resize(x):
        return x.log().resize_(shape).tolist()  # nan

    assert_blamed(find_nan(resize, torch.tensor([-1.0, 1.0])), "aten.log")


def test_a_checkpoint():
    def save(norm):
        norm(-torch.ones(8, 2).neg().log())  # nan
        torch.save(norm.state_dict(), io.BytesIO())

    assert_blamed(find_nan(save, nn.BatchNorm1d(2)), "aten.log", reached="the host")


def test_weights_that_are_gone_when_the_watch_ends():
    def update():
        weight = torch.ones(2, requires_grad=True)
        weight.sum().backward()
        weight.data -= (-weight.grad).sqrt()  # nan

    def load():
        weight = -torch.ones(1, 1)
        nn.Linear(1, 1, bias=False).load_state_dict({"weight": weight.log()})  # cause

    assert_blamed(find_nan(update), "aten.sqrt")
    assert_blamed(find_nan(load), "aten.log", "cause")


@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="PyTorch has dropped it")
def test_the_constants_of_torchscript():
    def step():
        torch.jit.trace(lambda x: (x - 2).log(), torch.full([1], 3))(
            torch.ones(1)
        ).item()

    assert find_nan(step).op == "aten.log"
