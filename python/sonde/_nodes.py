"""Autograd's graph."""

from collections.abc import Iterable
from typing import Any

import torch

_ACCUMULATOR = torch._C._functions.AccumulateGrad
#: Under any dispatch mode, these compute their gradients by other formulas.
WATCHED_OTHERWISE = frozenset(
    getattr(torch._C._functions, name)
    for name in [
        "CumprodBackward0",
        "LinalgDetBackward0",
        "LinalgLstsqBackward0",
        "LinalgSlogdetBackward0",
        "MaskedFillBackward1",
        "ProdBackward0",
        "ProdBackward1",
        "TrilinearBackward0",
    ]
)


def list_nodes(roots: Iterable[Any], first_number: int = 0) -> list[Any]:
    """Returns the nodes that tensors or edges lead to, from `first_number` on."""
    found = [
        getattr(root, "grad_fn", None) or getattr(root, "node", None) for root in roots
    ]
    nodes = [node for node in dict.fromkeys(found) if node is not None]
    if first_number:
        nodes = [node for node in nodes if node._sequence_nr() >= first_number]
    seen = set(nodes)
    for node in nodes:
        for other, _ in node.next_functions:
            if other is None or other in seen:
                continue
            seen.add(other)
            if not first_number or other._sequence_nr() >= first_number:
                nodes.append(other)
    return nodes


#: The operators that run bodies of Python, with the modes off.
CONTROL_FLOW = frozenset(("cond", "while_loop", "scan", "map_impl"))


def is_leaf(node: Any) -> bool:
    return type(node) is _ACCUMULATOR


def list_leaves(nodes: Iterable[Any]) -> list[torch.Tensor]:
    return [node.variable for node in nodes if type(node) is _ACCUMULATOR]
