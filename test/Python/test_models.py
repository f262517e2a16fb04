# RUN: %pytest %s
"""Whole models: what is found, and that recording changes nothing."""

import copy
import weakref

import pytest
import sonde
import torch
import transformers
from torch import nn
from torch.utils.checkpoint import checkpoint

pytestmark = pytest.mark.filterwarnings("ignore")


def train(model, optimizer, x):
    torch.manual_seed(0)
    optimizer.zero_grad()
    loss = model(x).square().mean()
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 0.1)
    optimizer.step()
    return loss, torch.get_rng_state()


def assert_same(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


@pytest.mark.parametrize("name", ["SGD", "AdamW", "NAdam", "RMSprop", "Adagrad"])
def test_training_has_no_sync_and_is_unchanged(name):
    model = nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4), nn.Dropout(), nn.GELU())
    models = model, copy.deepcopy(model)
    plain, watched = [(m, getattr(torch.optim, name)(m.parameters())) for m in models]
    x = torch.randn(8, 4)
    for _ in range(2):  # The second step finds the optimizer's state in place.
        assert_same(sonde.check(level=2)(train)(*watched, x), train(*plain, x))
    assert_same(watched[0].state_dict(), plain[0].state_dict())
    assert_same(watched[1].state_dict()["state"], plain[1].state_dict()["state"])


def test_attention_keeps_its_fast_path():
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
    model = nn.TransformerEncoder(layer, 1).eval().requires_grad_(False)
    x, padding = torch.randn(2, 3, 8), torch.tensor([[0, 0, 1], [0, 1, 1]]).bool()
    with sonde.check() as found:
        result = model(x, src_key_padding_mask=padding)
    assert_same(result, model(x, src_key_padding_mask=padding))
    assert "left_aligned" in found.syncs[0].op


def test_a_move_shares_its_elements_as_it_would_unrecorded():
    x, w = torch.zeros(2), torch.ones(2, requires_grad=True)
    with sonde.check():
        x.cpu().add_(1)
        moved = w.to(x.device)
        (moved * 3).sum().backward()
    assert x.tolist() == [1, 1]
    assert moved.grad.tolist() == [3, 3]


def test_no_tensor_is_kept_alive():
    with sonde.check():
        reference = weakref.ref(torch.ones(2) + 1)
        assert reference() is None


def test_a_plain_attribute_stays_on_the_host():
    class Scaled(nn.Module):
        def __init__(self):
            super().__init__()
            self.plain = torch.tensor(2.0)
            self.register_buffer("moved", torch.tensor([2.0]))

        def forward(self):
            return self.plain.item() * self.moved.item()

    assert [sync.type for sync in sonde.check(Scaled())] == ["tensor<1xf32>"]


def test_batches_come_from_the_host():
    data = torch.utils.data.TensorDataset(torch.ones(4, 2), torch.ones(4))
    with sonde.check() as found:
        for x, labels in torch.utils.data.DataLoader(data, 2, shuffle=True):
            labels.sum().item()
            x.to("cuda")
    assert [(sync.kind, sync.count) for sync in found.syncs] == [("h2d-copy", 2)]


def test_python_that_runs_in_backward():
    class Logged(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return x * 2

        @staticmethod
        def backward(ctx, gradient):
            print(gradient)
            return gradient * 2

    def recomputed(x):
        return x.sin() * x.max().item()

    def hook(gradient):
        gradient.tolist()

    x = torch.ones(2, requires_grad=True)
    x.register_hook(hook)
    loss = Logged.apply(checkpoint(recomputed, x, use_reentrant=True)).sum()
    found = [(s.kind, s.frames[0].function) for s in sonde.check(loss.backward)]
    assert found == [
        ("print", "backward"),
        ("scalar-read", "recomputed"),
        ("d2h-copy", "hook"),
    ]


def test_compiled_functions_run_eagerly():
    def read(x):
        return x * x.max().item()

    for compiled in torch.compile(read), torch.jit.script(read):
        assert [s.kind for s in sonde.check(compiled, torch.ones(2))] == ["scalar-read"]


def test_generate():
    config = transformers.GPT2Config(
        n_layer=1, n_head=1, n_embd=8, vocab_size=50, bos_token_id=0, eos_token_id=1
    )
    torch.manual_seed(0)
    model = transformers.GPT2LMHeadModel(config).eval()
    ids = torch.tensor([[5, 6, 7]])
    options = {"attention_mask": torch.ones_like(ids), "min_length": 9, "max_length": 9}
    with sonde.check() as found:
        tokens = model.generate(ids, **options)
    assert_same(tokens, model.generate(ids, **options))
    assert {sync.file for sync in found.syncs} == {__file__}
    # Only the test for the end of the text runs for each token.
    assert [(s.kind, s.count) for s in found.syncs if s.in_loop] == [("branch", 6)]
