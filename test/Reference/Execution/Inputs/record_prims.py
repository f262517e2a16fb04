"""Records each of Thunder's computing prims on edge cases, beside PyTorch's values.

Usage: record_prims.py ARCHIVE
"""

import sys

import torch
import torch.nn.functional as F
from recorder import Recorder
from thunder import prims

INF, NAN = float("inf"), float("nan")
FLOATS = [NAN, INF, -INF, 0.0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 1.5, 2.5, -3.7, 0.01]
FLOATS += [0.999, 1e-6, 9.25, -20.5, 30, 88.5, -100, 1000]
INTEGERS = [0, 1, -1, 2, -2, 3, -7, 9, 100, -128, 127]
NARROW_FLOATS = [torch.float16, torch.bfloat16]
FLOAT_TYPES = [torch.float32, torch.float64, *NARROW_FLOATS]
INTEGER_TYPES = [torch.int64, torch.int32, torch.int8, torch.uint8]

UNARY_REAL = "abs neg sign signbit"
UNARY_FLOAT = """acos acosh asin asinh atan atanh ceil cos cosh digamma erf erfc erfcinv
    erfinv exp exp2 expm1 floor isfinite lgamma log log10 log1p log2 ndtri reciprocal
    round rsqrt sin sinh sqrt tan tanh trunc"""
COMPARISONS = "eq ge gt le lt ne maximum minimum"
REFERENCES = {
    "erfcinv": lambda x: -torch.special.ndtri(x / 2) / 2**0.5,
    "ndtri": torch.special.ndtri,
    "zeta": torch.special.zeta,
    "div": lambda x, y: torch.div(
        x, y, rounding_mode=None if x.is_floating_point() else "trunc"
    ),
}

torch.manual_seed(0)
recorder = Recorder()
add = recorder.add


def short(dtype):
    return str(dtype).removeprefix("torch.")


def add_elementwise(case, names, *operands):
    names = names.split()
    ops = [getattr(prims, name) for name in names]
    if operands[0].dtype in NARROW_FLOATS:
        # Few prims take these, so Thunder widens them first.
        names = [name for name in names if name not in ("erfcinv", "ndtri")]
        ops = [getattr(torch, name) for name in names]

    def compute(name, values):
        op = REFERENCES.get(name) or getattr(torch, name)
        dtype = values[0].dtype
        if dtype.itemsize > 2 or not dtype.is_floating_point or name == "nextafter":
            return op(*values)
        result = op(*(value.float() for value in values))
        return result.to(dtype) if result.is_floating_point() else result

    add(
        case,
        lambda *values: tuple(op(*values) for op in ops),
        *operands,
        reference=lambda *values: [compute(name, values) for name in names],
        labels=names,
    )


def all_pairs(values, others=None):
    return [
        side.flatten()
        for side in torch.meshgrid(
            values, values if others is None else others, indexing="ij"
        )
    ]


def record_elementwise():
    for dtype in FLOAT_TYPES:
        x = torch.tensor(FLOATS, dtype=dtype)
        add_elementwise(f"unary_{short(dtype)}", f"{UNARY_REAL} {UNARY_FLOAT}", x)
        names = f"{COMPARISONS} add atan2 div fmod mul nextafter pow remainder sub"
        add_elementwise(f"binary_{short(dtype)}", names, *all_pairs(x))
    for name, x in ("empty", torch.empty(0, 3)), ("scalar", torch.tensor(0.25)):
        add_elementwise(f"unary_{name}", f"{UNARY_REAL} {UNARY_FLOAT}", x)
        add_elementwise(f"binary_{name}", f"{COMPARISONS} add div pow", x, x + 1)
    s = torch.tensor([0.5, 1, 1.01, 2, 3.5, 20, NAN], dtype=torch.float64)
    q = torch.tensor([-2, -1.5, 0, 0.01, 1, 7.5, 1000], dtype=torch.float64)
    add_elementwise("zeta", "zeta", *all_pairs(s, q))

    bits = "bitwise_and bitwise_or bitwise_xor"
    for dtype in INTEGER_TYPES:
        x = torch.tensor(INTEGERS).to(dtype)
        add_elementwise(f"unary_{short(dtype)}", f"{UNARY_REAL} bitwise_not", x)
        shifts = "bitwise_left_shift bitwise_right_shift"
        names = f"{COMPARISONS} {bits} add {shifts} mul pow sub"
        add_elementwise(f"binary_{short(dtype)}", names, *all_pairs(x))
        add_elementwise(
            f"divide_{short(dtype)}", "div fmod remainder", *all_pairs(x, x[1:])
        )
    flags = torch.tensor([False, True])
    add_elementwise("binary_bool", f"{COMPARISONS} {bits} add mul", *all_pairs(flags))

    x = torch.tensor([*FLOATS, 1e-42])
    add("frexp", torch.frexp, x)
    add("lerp", lambda x, w: torch.lerp(x, x.flip(0), w), x, torch.rand(len(x)))
    add(
        "numbers",
        lambda x: (
            prims.sub(2.0, x),
            prims.div(1.0, x),
            torch.remainder(x, 3),
            torch.floor_divide(x, 2),
            x > 0.5,
        ),
        x,
        reference=lambda x: (2 - x, 1 / x, x % 3, x // 2, x > 0.5),
    )
    powers = [2, 3, 0.5, -0.5, -1, -2, 0, 1.7]
    add("powers", lambda x: tuple(x**power for power in powers), x, labels=powers)
    add("subnormal", lambda x: x.exp().log(), torch.tensor([-88.0, -95, -100, -110]))
    add(
        "where",
        lambda x, n: (torch.where(x > 0, x, 1), torch.where(n > 0, n, -n)),
        x,
        torch.tensor(INTEGERS),
    )
    z = torch.complex(torch.randn(5), torch.randn(5))
    add(
        "complex",
        lambda z: (torch.real(z), torch.imag(z), z.abs(), z * z + 1 / z, z == z),
        z,
    )
    add(
        "complex_views",
        lambda x: torch.view_as_real(torch.view_as_complex(x) * 2j),
        torch.randn(3, 2),
    )


def record_activations():
    """Where a decomposition disagrees with its parent, the parent is right."""
    names = [
        "celu",
        "elu",
        "gelu",
        "hardshrink",
        "hardswish",
        "hardtanh",
        "leaky_relu",
        "logsigmoid",
        "mish",
        "relu",
        "relu6",
        "selu",
        "sigmoid",
        "silu",
        "softplus",
        "softshrink",
        "softsign",
        "tanhshrink",
    ]
    ops = [getattr(F, name) for name in names]
    x = torch.tensor(FLOATS)
    add("activations", lambda x: tuple(op(x) for op in ops), x, labels=names)
    finite = x[x.abs() < 50].requires_grad_()
    add(
        "activation_grads",
        lambda x: tuple(op(x + 0.1) for op in ops),
        finite,
        labels=names,
    )
    add(
        "clamps",
        lambda x: (
            x.clamp(-1, 2),
            x.clamp(min=0),
            x.nan_to_num(),
            F.threshold(x, 1, 5),
        ),
        x,
    )
    rows = torch.tensor(
        [[1, 2, 3], [-INF, 0, 1], [-INF, -INF, -INF], [NAN, 1, 2], [INF, 0, 1]]
    )
    add("softmax", lambda x: (x.softmax(1), x.log_softmax(1), x.logsumexp(1)), rows)


def record_conversions():
    types = [*FLOAT_TYPES, *INTEGER_TYPES, torch.int16, torch.bool]
    for dtype in types:
        x = torch.tensor([0, 1, -1, 2.7, -2.7, 100, 0.3]).to(dtype)
        add(
            f"convert_{short(dtype)}",
            lambda x: tuple((x + x).to(t) for t in types),
            x,
            labels=types,
        )
    add(
        "convert_nan",
        lambda x: (x.long(), x.int(), x.bool(), x.half(), x.bfloat16()),
        torch.tensor([NAN, INF, -INF, 1e30]),
    )
    add(
        "methods",
        lambda x: (x.double(), x.half().float(), x.long(), x.clone(), x.to("cpu") + 1),
        torch.randn(3) * 9,
    )
    views = [torch.int32, torch.uint8, torch.int16, torch.int64]
    add(
        "bitcast",
        lambda x: tuple(x.view(t) for t in views),
        torch.randn(3, 4),
        labels=views,
    )
    add(
        "item",
        lambda x, n: (x * x.sum().item(), n.item()),
        torch.randn(3),
        torch.tensor([-4]),
    )


def record_creation():
    def create(x):
        return (
            torch.full((2, 3), -INF),
            torch.full((), 7, dtype=torch.uint8),
            torch.zeros(0, 2),
            torch.ones_like(x),
            torch.arange(5, -4, -2),
            torch.arange(0, 1, 0.25),
            torch.tensor([[1, 2], [3, 4]]),
            torch.tensor([0.5, NAN]),
            torch.zeros_like(torch.empty(2, 3)),
        )

    add("creation", create, torch.randn(3))


def record_shapes():
    def move(x):
        return (
            x.reshape(4, 6),
            x.view(-1),
            x.permute(2, 0, 1),
            x.transpose(0, 2).reshape(6, 4),
            x[1:, ::2, -3:],
            x[:, 2:2],
            x[0, :, None, 1],
            x.flip(0, 2),
            x[:1].squeeze(0),
            x[:, :1].expand(5, 2, 3, 4),
            torch.cat([x, x[:, :0], x[:, :1]], 1),
            torch.stack([x, x], -1),
            x.transpose(1, 2).contiguous(),
            x.flipud(),
            x.fliplr(),
            x.repeat(2, 1, 2),
            x[0].tril(1),
            F.pad(x, (1, -2, -1, 2), value=3),
            F.pad(x, (-1, -1)),
        )

    for dtype in torch.float32, torch.bfloat16, torch.uint8, torch.bool:
        add(f"shapes_{short(dtype)}", move, torch.randint(3, (2, 3, 4)).to(dtype))
    add(
        "unfold",
        lambda x: (prims.unfold(x, 1, 2, 3), prims.unfold(x, 0, 2, 1)),
        torch.randn(3, 9),
        reference=lambda x: (x.unfold(1, 2, 3), x.unfold(0, 2, 1)),
    )
    add(
        "shapes_scalar",
        lambda x: (x.reshape(1, 1), x.expand(2), x[None].squeeze(0), x.flip(0) + 1),
        torch.tensor(2.0),
    )
    add(
        "shapes_empty",
        lambda x: (x.reshape(3, 0), x.T, x.flip(0), F.pad(x, (0, 0, 1, 1))),
        torch.empty(0, 3),
    )
    add(
        "slice_grads",
        lambda x: (x[1::2, :-1] ** 2, torch.cat([x, x * x])),
        torch.randn(6, 3, requires_grad=True),
    )


def record_reductions():
    def reduce(x):
        whole = x.sum(), x.prod(), x.amax(), x.amin(), x.argmax(), x.argmin()
        rows = x.sum(-1), x.prod(-1), x.amax(-1), x.amin(0), x.argmax(-1), x.argmin(0)
        return *whole, *rows, x.cumsum(-1), x.cumsum(0), x.any(), x.all()

    def spread(x):
        return (
            x.mean(),
            x.var(),
            x.std(-1),
            x.var(0, correction=0),
            *torch.var_mean(x[::2], -1),
        )

    ties = torch.tensor([[2, -3, 2, -3], [0, 0, 0, 0], [-1, 3, 1, 3]])
    for dtype in *FLOAT_TYPES, *INTEGER_TYPES:
        add(f"reduce_{short(dtype)}", reduce, ties.to(dtype))
    odd = torch.tensor([[1, NAN, 3, NAN], [-INF, -INF, -INF, -INF], [INF, 0, -INF, 1]])
    for name, x in ("nan", odd), ("scalar", torch.tensor(-2.0)):
        add(f"reduce_{name}", reduce, x)
    for name, x in (
        ("nan", odd),
        ("offset", torch.randn(3, 500) + 1e4),
        ("single", torch.randn(3, 1)),
    ):
        add(f"spread_{name}", spread, x)
    add(
        "reduce_empty",
        lambda x: (x.sum(0), x.sum(1), x.prod(0), x.amax(1), x.var(0), x.cumsum(0)),
        torch.empty(0, 3),
    )
    add(
        "reduce_bool", lambda x: (x.sum(1), x.amax(0), x.amin(1), x.cumsum(1)), ties > 0
    )
    add(
        "reduce_long",
        lambda x: (x.sum(), x.mean(0), x.max(1)[0]),
        torch.full((2, 50_000), 0.1),
    )


def record_sorting():
    def order(x):
        return (
            *torch.sort(x, dim=-1, stable=True),
            *torch.sort(x, dim=0, descending=True, stable=True),
            torch.argsort(x, dim=-1, descending=True, stable=True),
        )

    add("sort_nan", order, torch.tensor([FLOATS, FLOATS[::-1], FLOATS]))
    add("sort_ties", order, torch.randint(-3, 3, (5, 77)))
    add("sort_uint8", order, torch.randint(256, (1, 16), dtype=torch.uint8))
    add("sort_empty", order, torch.empty(0, 3))
    add("sort_scalar", order, torch.tensor(1.0))
    add(
        "topk",
        lambda x: (*x.topk(3), *x.topk(2, 0, False), *x.topk(0)),
        torch.randn(4, 9),
    )
    add(
        "topk_grads", lambda x: x.topk(3)[0] ** 2, torch.randn(4, 9, requires_grad=True)
    )


def record_indexing():
    def pick(x, rows, each):
        return (
            x.index_select(0, rows),
            x.gather(1, each),
            x.gather(0, each[:, :2]),
            torch.take_along_dim(x, each, 1),
            x[rows - 3],
            x[:, rows],
            x[rows, rows],
            x.index_select(1, rows[:0]),
            x.index_select(0, rows[0]),
        )

    def put(x, rows, each):
        unique = rows[1:]
        return (
            x.index_add(0, rows, x),
            x.index_copy(0, unique, x[:2]),
            x.scatter_add(1, each, x),
            x.scatter(1, each[:, :1], x),
            x.scatter(0, each[:1], 5),
            x.index_put((rows, rows - 4), x[0, :3], True),
            x.index_put((unique,), x[:2]),
        )

    def assign(x, rows):
        y = x + 1
        y[0] = 5
        y[1:, ::2] = x[:2, :2]
        y[rows[1:], -1] = x[0, :2]
        y[..., None, 1] = x[:, :1]
        y[x > 4] = 0
        return y

    rows, each = (
        torch.tensor([2, 0, 2]),
        torch.tensor([[0, 2, 2, 1], [1, 1, 1, 1], [2, 0, 1, 0]]),
    )
    for dtype in torch.float32, torch.bfloat16, torch.int64:
        x = torch.randint(-9, 9, (3, 4)).to(dtype)
        add(f"pick_{short(dtype)}", pick, x, rows, each)
        add(f"put_{short(dtype)}", put, x, rows, each)
        add(f"assign_{short(dtype)}", assign, x, rows)
    x = torch.randn(3, 4, requires_grad=True)
    add(
        "pick_grads",
        lambda x, r, e: (x[r] ** 2, x.gather(1, e) ** 2, x.scatter_add(1, e, x) ** 2),
        x,
        rows,
        each,
    )
    for name, options in (
        ("plain", {}),
        ("padded", {"padding_idx": 1, "scale_grad_by_freq": True}),
    ):
        table = torch.randn(3, 5, requires_grad=True)
        add(
            f"embedding_{name}",
            lambda i, w, options=options: F.embedding(i, w, **options) ** 2,
            each,
            table,
        )
    for reduction in "mean", "sum", "none":
        logits, weight = torch.randn(4, 3, requires_grad=True), torch.rand(3)
        add(
            f"cross_entropy_{reduction}",
            lambda x, t, w, how=reduction: F.cross_entropy(x, t, w, reduction=how),
            logits,
            torch.tensor([2, -100, 0, 2]),
            weight,
        )
    add(
        "cross_entropy_image",
        F.cross_entropy,
        torch.randn(2, 3, 3, 4, requires_grad=True),
        each.repeat(2, 1, 1),
    )


def record_in_place():
    def through_views(x, y):
        x.view(-1)[1:5].mul_(2)
        row = y.t()[1]
        y.add_(x)
        row.neg_()
        return x.sum(0), row + 1, y * 1

    def copies(x, y):
        old = x.clone()
        x.copy_(y)
        F.relu(y, inplace=True)
        return old, x + y

    add("in_place_views", through_views, torch.randn(2, 3), torch.randn(2, 3))
    add("in_place_copies", copies, torch.randn(2, 3), torch.tensor([[1.0, 0, -1]] * 2))


def record_sharing():
    """A write shows in exactly the tensors that share its elements in PyTorch."""
    views = {
        "split_transposed": lambda x: x.t().reshape(2, 3, 4),
        "joined_transposed": lambda x: x.t().reshape(24),
        "joined_slice": lambda x: x[:, ::2].reshape(-1),
        "joined_gaps": lambda x: x[:, :4].reshape(-1),
        "split_slice": lambda x: x[1:3, :4].reshape(2, 2, 2),
        "twice_transposed": lambda x: x.t().t().contiguous(),
        "diagonal": lambda x: x.t().diagonal(-1),
        "narrow": lambda x: x.narrow(1, -3, 2),
        "bits": lambda x: x.view(torch.int32)[1],
        "complex": lambda x: torch.view_as_complex(x.view(4, 3, 2))[1:],
        "real": lambda x: torch.view_as_real(torch.view_as_complex(x.view(4, 3, 2)))[
            ..., 1
        ],
    }

    def write_through(view):
        def write(x):
            y = x * 2
            view(y).add_(1)
            return y

        return write

    for name, view in views.items():
        add(f"sharing_{name}", write_through(view), torch.randn(4, 6))

    def keeps_order(x):
        y = x.t() * 2
        y.reshape(-1).add_(1)
        y.t().reshape(-1).mul_(3)
        return y

    add("sharing_order", keeps_order, torch.randn(4, 6))


def record_whole_calls():
    def forward(x):
        return (
            *torch.min(x, 1),
            *torch.min(x, 0, True),
            torch.min(x),
            torch.min(x, x.flip(0)),
            x.roll(4),
            x.roll((1, -5), (0, 1)),
            x.clip(0, 1),
            x.clamp_min(0),
            x.clamp_max(x.flip(1)),
            x.new_ones(2, 1),
            x.new_zeros((3,), dtype=torch.int64),
        )

    def trained(b, x, w):
        y = torch.addmm(b, x, w, beta=0.5, alpha=2) + torch.addmm(x @ w, x, w)
        return (
            y.half() * 2,
            y.double().cpu(),
            y.detach() * y,
            b.dot(b),
            y.swapaxes(0, 1) @ x,
        )

    add("whole_calls", forward, torch.tensor([[2, NAN, -1], [0.5, 0.5, 3]]))
    shapes = [(3,), (2, 4), (4, 3)]
    add(
        "whole_calls_grads",
        trained,
        *(torch.randn(s, requires_grad=True) for s in shapes),
    )


def record_products():
    shapes = [
        [(3,), (3,)],
        [(3,), (3, 2)],
        [(2, 3), (3,)],
        [(3,), (4, 3, 2)],
        [(4, 2, 3), (3,)],
        [(5, 1, 2, 3), (4, 3, 2)],
        [(2, 0), (0, 3)],
        [(0, 3), (3, 2)],
        [(2, 1), (1, 3)],
        [(70, 33), (33, 41)],
        [(3, 40, 50), (50, 30)],
        [(1, 300), (300, 90)],
    ]
    operands = [
        torch.randint(-3, 4, shape).float() for pair in shapes for shape in pair
    ]

    def multiply(*xs):
        return tuple(xs[i] @ xs[i + 1] for i in range(0, len(xs), 2))

    for dtype in *FLOAT_TYPES, torch.int64:
        add(
            f"matmul_{short(dtype)}",
            multiply,
            *(x.to(dtype) for x in operands),
            labels=shapes,
        )
    big = torch.randint(-3, 4, (64, 64)).float()
    add(
        "matmul_strided",
        lambda x: (x.T @ x, x[::2, ::2] @ x[1::2], x[:1].expand(64, 64) @ x.T),
        big,
    )
    add(
        "matmul_nan",
        torch.matmul,
        torch.tensor([[NAN, 1], [INF, 1]]),
        torch.tensor([[0.0, 1], [1, 1]]),
    )
    x, w, b = (
        torch.randn(shape, requires_grad=True) for shape in [(2, 3, 4), (5, 4), (5,)]
    )
    add(
        "linear",
        lambda x, w, b: (F.linear(x, w, b) ** 2, F.linear(x[0, 0], w)),
        x,
        w,
        b,
    )
    rows, stack, ends = torch.randn(5, 3), torch.randn(3, 3, 2), torch.tensor([2, 2, 5])
    groups = [slice(0, 2), slice(2, 2), slice(2, 5)]
    for name, a, b, result in (
        (
            "rows",
            rows,
            stack,
            torch.cat([rows[g] @ w for g, w in zip(groups, stack, strict=True)]),
        ),
        (
            "columns",
            stack.mT,
            rows.T,
            torch.cat(
                [w.T @ rows.T[:, g] for g, w in zip(groups, stack, strict=True)], 1
            ),
        ),
        ("inner", rows.T, rows, torch.stack([rows[g].T @ rows[g] for g in groups])),
    ):
        recorder.add_call(
            f"grouped_mm_{name}",
            "prims._grouped_mm(a, b, ends)",
            result,
            a=a,
            b=b,
            ends=ends,
        )


def record_windows():
    convolutions = {
        "1d": (
            F.conv1d,
            (2, 4, 9),
            (6, 2, 3),
            {"stride": 2, "padding": 2, "groups": 2},
        ),
        "2d": (
            F.conv2d,
            (2, 3, 7, 6),
            (6, 3, 3, 2),
            {"stride": (2, 1), "padding": 1, "dilation": (1, 2)},
        ),
        "depthwise": (F.conv2d, (1, 6, 5, 5), (6, 1, 3, 3), {"groups": 6}),
        "3d": (F.conv3d, (1, 2, 4, 3, 4), (6, 2, 2, 1, 3), {"padding": (0, 1, 1)}),
    }
    for name, (op, *shapes, options) in convolutions.items():
        operands = [torch.randn(shape, requires_grad=True) for shape in [*shapes, (6,)]]
        add(
            f"conv_{name}",
            lambda *xs, op=op, options=options: op(*xs, **options).tanh(),
            *operands,
        )
    x, w, b = torch.randn(2, 4, 3, 3), torch.randn(4, 3, 2, 3), torch.randn(6)
    options = (2, 3), (1, 0), (2, 1), True, (1, 2), 2
    call = f"prims.convolution(x, w, b, {str(options)[1:]}"
    recorder.add_call(
        "conv_transposed", call, torch.convolution(x, w, b, *options), x=x, w=w, b=b
    )
    add("conv_empty", F.conv2d, torch.empty(0, 2, 4, 4), torch.randn(3, 2, 2, 2))

    def pool(x):
        return (
            F.max_pool2d(x, 2),
            F.max_pool2d(x, 3, 2, 1),
            F.max_pool2d(x, (2, 3), 1, 0, 2),
            F.max_pool3d(x[None], 2),
            F.avg_pool2d(x, 3, 2, 1),
            F.adaptive_avg_pool2d(x, (3, 2)) ** 2,
        )

    add("pool_grads", pool, torch.randn(2, 2, 7, 6, requires_grad=True))
    x = torch.randn(2, 2, 7, 6)
    x[0, 0, 1, 1], x[1, 1] = NAN, -INF
    add("pool_nan", pool, x)


def record_symbolic():
    def compute(x, w, n):
        y = torch.cat([x @ w, x @ w], 0).softmax(1)
        return (
            y.T.reshape(-1) * n,
            y[1:].amax(0),
            x.var(1),
            x.shape[0] // 2 + n % 4,
            y.sort(1)[0],
        )

    add(
        "symbolic",
        compute,
        torch.randn(5, 3),
        torch.randn(3, 4),
        -7,
        cache="symbolic values",
    )


if __name__ == "__main__":
    for name, record in list(globals().items()):
        if name.startswith("record_"):
            record()
    recorder.save(sys.argv[1])
