"""Tensor subclasses, and the tensors that they wrap."""

import torch


def _is_from(package: str, kind: type) -> bool:
    return any(base.__module__.startswith(package) for base in kind.__mro__)


def is_fake(kind: type) -> bool:
    """Its body works on shapes, so the rules judge its calls whole."""
    return _is_from("torch._subclasses.", kind)


def is_distributed(tensor: torch.Tensor) -> bool:
    return _is_from("torch.distributed.", type(tensor))


def is_wrapper(tensor: torch.Tensor) -> bool:
    kind = type(tensor)
    is_plain = kind.__torch_dispatch__ is torch.Tensor.__torch_dispatch__
    return not is_plain and not is_fake(kind)


def _list_attributes(wrapper: torch.Tensor) -> list[object]:
    state = object.__getstate__(wrapper)
    # A class with slots, such as `DTensor`, has a second dictionary for those.
    groups = state if isinstance(state, tuple) else [state]
    members = (x for group in groups if isinstance(group, dict) for x in group.values())
    return [y for x in members for y in (x if isinstance(x, list | tuple) else [x])]


def list_parts(wrapper: torch.Tensor) -> list[torch.Tensor]:
    """Returns the tensors that it holds, and those that these hold."""
    parts = [wrapper]
    for part in parts:
        for item in _list_attributes(part) if is_wrapper(part) else ():
            if isinstance(item, torch.Tensor) and not any(item is x for x in parts):
                parts.append(item)
    return parts[1:]
