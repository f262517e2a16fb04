"""Tells the collectives that Gloo would run from those that NCCL would."""

from typing import Any
from weakref import WeakKeyDictionary

import torch
import torch.distributed as dist

#: The backend that the program has asked for, of each group whose NCCL is simulated.
backends: WeakKeyDictionary[Any, str] = WeakKeyDictionary()


def find_backend(group: Any) -> str | None:
    group = group or dist.group.WORLD
    return backends.get(group) if isinstance(group, dist.ProcessGroup) else None


def is_gloo_kernel(name: str, args: Any) -> bool:
    """DDP starts its collectives from C++, so they show only as kernels."""
    if not name.startswith("c10d.") or name == "c10d.barrier":
        return False
    boxed = next((x for x in args if isinstance(x, torch.ScriptObject)), None)
    if boxed is None:
        return False  # `check_for_nan` has no group.
    group = dist.ProcessGroup.unbox(boxed)
    return not find_backend(group) and group._get_backend_name() == "gloo"
