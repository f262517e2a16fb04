"""Calls that OpInfo's samples lack, or have only in forms that Thunder cannot trace."""

import torch
import torch.nn.functional as F
from calls import Call

attention = F.scaled_dot_product_attention


def write_after(function):
    """Shows whether the function's result shares elements with its input."""

    def write(x):
        y = function(x)
        y.add_(1)
        return x + 0, y + 0

    return write


def set_rows(x):
    y = x.clone()
    y[[0, 1]] = 5.0
    return y


def list_own_calls(dtype):
    """Returns the calls by name. Each takes its tensors as arguments."""
    torch.manual_seed(0)

    def floats(*shape, scale=1):
        return (torch.randn(shape) * scale).to(dtype)

    def below(limit, *shape):
        return torch.randint(limit, shape)

    matrix, stack, image = floats(4, 6), floats(2, 3, 3), floats(2, 4, 5, 7)
    heads = [floats(2, 2, 5, 8) for _ in range(3)]
    long_heads = [floats(1, 1, 520, 2) for _ in range(3)]
    channels = [floats(4), floats(4).abs(), floats(4), floats(4)]
    mask = torch.rand(5, 5) < 0.6
    mask[1] = False
    calls = {
        "attention masked": (attention, *heads, mask),
        "attention biased": (attention, *heads, floats(5, 5)),
        "attention large": (attention, *(x * 300 for x in heads)),
        "attention causal": (lambda *x: attention(*x, is_causal=True), *long_heads),
        "attention unbatched": (attention, *(x[0] for x in heads), mask),
        "attention scaled": (lambda *x: attention(*x, scale=0.5), *heads),
        "baddbmm without input": (
            lambda *x: torch.baddbmm(*x, beta=0),
            stack,
            stack,
            stack,
        ),
        "addmm without input": (lambda *x: torch.addmm(*x, beta=0), *[stack[0]] * 3),
        "softplus": (F.softplus, torch.arange(-30, 30).to(dtype)),
        "silu in place": (lambda x: F.silu(x, inplace=True), matrix),
        "mask times number": (lambda x: (x > 0) * 1000, matrix),
        "mask times number, used": (
            lambda x: (
                ((x > 0) * 1000).T.amax(1),
                ((x > 0) * 300).sum(),
                (x > 0) * 200 * x,
            ),
            matrix,
        ),
        "mask times number, copied": (
            lambda x: torch.zeros_like((x > 0) * 1000),
            matrix,
        ),
        "mask times float": (lambda x: ((x > 0) * -1e9 + x).softmax(-1), matrix),
        "repeat, then write": (write_after(lambda x: x.repeat(2, 1)), matrix),
        "floor, then write": (write_after(torch.floor), below(9, 4)),
        "view, then write": (write_after(lambda x: x.T[1:].unsqueeze(0)), matrix),
        "rows set by a list": (set_rows, matrix),
        "rows by booleans": (lambda x: x[[True, False, True, True]].sum(0), matrix),
        "smoothed labels": (
            lambda *x: F.cross_entropy(*x, ignore_index=2, label_smoothing=0.1),
            matrix,
            torch.tensor([0, 2, 5, 2]),
            floats(6).abs(),
        ),
        "fill too large": (lambda x: x.masked_fill(x > 0, -1e9), matrix),
        "full too large": (lambda x: torch.full_like(x, 1e9), matrix),
        "clamp too large": (lambda x: x.clamp(max=1e9), matrix),
        "pad too large": (lambda x: F.pad(x, (1, 1), value=1e9), matrix),
        "where too large": (lambda x: torch.where(x > 0, x, -1e9), matrix),
        "cross entropy": (F.cross_entropy, matrix, below(6, 4)),
        "nll loss": (
            lambda x, y: F.nll_loss(x, y, ignore_index=-100),
            matrix,
            below(6, 4),
        ),
        "batch norm": (lambda *x: F.batch_norm(*x, training=True), image, *channels),
        "instance norm": (F.instance_norm, image, *channels),
        "shrink": (lambda x: F.interpolate(x, (2, 3)), image),
        "enlarge": (
            lambda x: F.interpolate(x, scale_factor=1.7, mode="nearest-exact"),
            image,
        ),
        "bilinear": (
            lambda x: F.interpolate(x, scale_factor=1.5, mode="bilinear"),
            image,
        ),
        "subscripts": (lambda x, i, j: x[:, i, j], image, below(4, 3), below(5, 3)),
        "flip": (lambda x: x.flip((0, 2)), image),
        "index add": (
            lambda x, i, y: x.index_add(0, i, y),
            matrix,
            below(4, 2),
            floats(2, 6),
        ),
        "scatter": (lambda x, i: x.scatter(1, i, 2.0), matrix, below(6, 4, 2)),
        "one hot": (lambda i: F.one_hot(i, num_classes=5), below(5, 5)),
        "einsum": (lambda x, y: torch.einsum("bij,bjk->bik", x, y), stack, stack),
        "casts": (
            lambda x: (x.to(torch.float16), x.to(torch.int32), x.to(torch.bool)),
            matrix,
        ),
        "max pool 1d": (lambda x: F.max_pool1d(x, 2, 1, 1), image[0]),
        "max pool 2d": (lambda x: F.max_pool2d(x, 3, 2, 1), image),
        "max pool 3d": (lambda x: F.max_pool3d(x, 2), image),
        "average pool": (lambda x: F.avg_pool2d(x, 3, 2, 1), image),
        "topk": (lambda x: x.topk(3)[0], matrix),
        "item": (lambda x: x.sum().item(), matrix),
    }
    return {
        name: Call(function, tuple(tensors), {})
        for name, (function, *tensors) in calls.items()
    }
