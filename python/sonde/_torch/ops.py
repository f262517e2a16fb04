"""What has to be known of an op before it runs."""

import enum
from dataclasses import dataclass
from typing import Any

import torch


class Kind(enum.Enum):
    COMPUTES = enum.auto()
    #: Its result may share its operand's memory, and then holds nothing new.
    VIEWS = enum.auto()
    #: Its result holds whatever the memory held.
    ALLOCATES = enum.auto()
    #: Another rank writes its results, at some time after it returns.
    RECEIVES = enum.auto()


#: A position among an op's arguments, or the name of a keyword.
Slot = int | str


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    kind: Kind = Kind.COMPUTES
    is_elementwise: bool = False
    #: Unlike `reshape`, it never copies.
    is_always_view: bool = False
    #: Whether each element of its result is a copy of an operand's.
    moves: bool = False
    is_loss: bool = False
    #: Whether it picks an index by the values of its arguments. A NaN among those
    #: spoils the index, which cannot show that.
    chooses: bool = False
    #: Whether it gives those values too. The program may have no use for the index.
    gives_values: bool = False
    #: The arguments that it writes, and those whose elements it does not read.
    written: tuple[Slot, ...] = ()
    unread: tuple[Slot, ...] = ()
    #: Whether it does the same to the tensors at each position of its lists.
    is_for_each: bool = False
    #: Whether it is more to a watch than its operands and results.
    is_notable: bool = False
    #: The ATen operator, where there is one.
    function: Any = None


_ALLOCATORS = frozenset(
    [
        "empty",
        "empty_like",
        "empty_strided",
        "empty_permuted",
        "new_empty",
        "new_empty_strided",
    ]
)
# These take only the shape, or the place, of their first argument.
_IGNORE_FIRST = frozenset(
    [
        "copy",
        "copy_",
        "fill",
        "fill_",
        "zero_",
        "uniform_",
        "normal_",
        "random_",
        "bernoulli_",
        "exponential_",
        "_foreach_copy_",
        "_foreach_zero_",
        "new_zeros",
        "new_ones",
        "new_full",
    ]
)
# Their schemas do not say that they are views.
_VIEWS = frozenset(
    ["_unsafe_view", "wait_tensor", "unsafe_split", "unsafe_chunk", "set_"]
)
# Nor do these say that they write their running mean and variance.
_UPDATE_STATISTICS = "native_batch_norm", "cudnn_batch_norm", "miopen_batch_norm"
_ELEMENTWISE = frozenset(["_to_copy", "copy_", "clone", "convert_element_type"])
_MOVERS = frozenset(
    [
        "clone",
        "copy",
        "copy_",
        "_to_copy",
        "cat",
        "stack",
        "index_put",
        "index_put_",
        "_index_put_impl_",
        "index_copy",
        "index_copy_",
        "scatter",
        "scatter_",
        "slice_scatter",
        "select_scatter",
        "masked_fill",
        "masked_fill_",
        "masked_scatter_",
        "index_fill_",
        "put_",
    ]
)
INDEX_CHOOSERS = frozenset(
    ["argmax", "argmin", "argsort", "multinomial", "searchsorted", "bucketize"]
)
# Some overloads of these give only values.
VALUE_CHOOSERS = frozenset(
    ["max", "min", "topk", "kthvalue", "sort", "median", "mode", "cummax", "cummin"]
    + [f"max_pool{rank}d_with_indices" for rank in (2, 3)]
    + [f"{x}_max_pool{rank}d" for x in ("adaptive", "fractional") for rank in (2, 3)]
    + ["_low_memory_max_pool_with_offsets"]  # Inductor's form.
)
READS_NUMBER = "aten._local_scalar_dense", "aten.item"
COPIES = "aten._to_copy", "aten.copy_"
TAKES_DATA = "aten.lift_fresh"
UPDATES_SCALE = "aten._amp_update_scale_"


def _find_kind(function: Any, name: str) -> Kind:
    results = function._schema.returns
    if name in _VIEWS or torch.Tag.inplace_view in function.tags:
        return Kind.ALLOCATES if name.startswith("resize") else Kind.VIEWS
    if "c10d" in function.namespace:
        return Kind.RECEIVES
    if name in _ALLOCATORS:
        return Kind.ALLOCATES
    if results and all(x.alias_info and not x.alias_info.is_write for x in results):
        return Kind.VIEWS
    return Kind.COMPUTES


def _is_elementwise(function: Any, name: str) -> bool:
    plain = getattr(torch.ops.aten, name.removeprefix("_foreach_").rstrip("_"), None)
    overloads = [getattr(plain, x) for x in plain.overloads()] if plain else []
    return (
        torch.Tag.pointwise in function.tags
        or name in _ELEMENTWISE
        or name.startswith("_foreach_")
        and any(torch.Tag.pointwise in x.tags for x in overloads)
    )


def _describe_operator(function: Any) -> Op:
    full_name = str(function.overloadpacket)
    name = full_name.rpartition(".")[2]
    kind = _find_kind(function, name)
    written: list[Slot] = []
    unread: list[Slot] = []
    for position, argument in enumerate(function._schema.arguments):
        slot = argument.name if argument.kwarg_only else position
        is_written = bool(argument.alias_info and argument.alias_info.is_write)
        is_output = argument.is_out or name in ("set_", "resize_") and position == 0
        if function.namespace == "c10d" and "Tensor" in str(argument.type):
            is_output = argument.name.startswith("output")
            is_written = not argument.name.startswith("input") and name != "send"
        if is_written and kind is not Kind.VIEWS:
            written.append(slot)
        if is_output or kind is Kind.ALLOCATES:
            unread.append(slot)
    if name in _UPDATE_STATISTICS:
        written += [3, 4]
    if name in _IGNORE_FIRST or name.endswith("_like"):
        unread.append(0)
    is_for_each = name.startswith(("_foreach_", "_fused_ada", "_fused_sgd", "_amp_for"))
    is_own = function.namespace in ("aten", "prims")
    gives_values = name in VALUE_CHOOSERS and len(function._schema.returns) > 1
    return Op(
        full_name,
        kind,
        is_elementwise=_is_elementwise(function, name),
        is_always_view=function.is_view and not function._can_decompose(),
        moves=name in _MOVERS,
        is_loss=("_loss" in name or "cross_entropy" in name) and "backward" not in name,
        chooses=is_own and (name in INDEX_CHOOSERS or gives_values),
        gives_values=gives_values,
        written=tuple(written),
        unread=tuple(unread),
        is_for_each=is_for_each,
        is_notable=is_for_each
        or full_name in (*READS_NUMBER, *COPIES, TAKES_DATA, UPDATES_SCALE),
        function=function,
    )


#: By the `id` of an operator, whose own hash is slow. Operators are never freed.
KNOWN: dict[int, Op] = {}


def describe(function: Any) -> Op:
    if id(function) not in KNOWN:
        if isinstance(function, torch._ops.OpOverload):
            KNOWN[id(function)] = _describe_operator(function)
        else:
            return Op(f"{getattr(function, 'namespace', 'python')}.{function.__name__}")
    return KNOWN[id(function)]


def spreads_gradient(op: Op) -> bool:
    """In backward, such an op takes the gradient of values to where they came from."""
    words = "scatter", "unsqueeze", "_backward", "offsets_to_indices"
    return op.function is None or any(word in op.name for word in words)


def describe_call(callee: str) -> Op:
    """Describes a call of a Thunder trace, which has no schema."""
    name = callee.rpartition(".")[2].removeprefix("torch_").removesuffix("_prim_impl")
    if name in _ALLOCATORS:
        return Op(callee, Kind.ALLOCATES)
    if name.endswith("_"):
        return Op(callee)
    packet = getattr(torch.ops.aten, name, None) if name.isidentifier() else None
    names = (
        packet.overloads() if isinstance(packet, torch._ops.OpOverloadPacket) else []
    )
    is_elementwise = any(torch.Tag.pointwise in getattr(packet, x).tags for x in names)
    return Op(
        callee,
        Kind.VIEWS,
        is_elementwise=is_elementwise,
        moves=name in _MOVERS,
        chooses=name in INDEX_CHOOSERS | VALUE_CHOOSERS,
        gives_values=name in VALUE_CHOOSERS,
    )
