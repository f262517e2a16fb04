"""C++ wraps some numbers in tensors. Python gets those as numbers again."""

from typing import Any

import torch

NUMBERS = {
    bool: torch.bool,
    int: torch.int64,
    float: torch.float64,
    complex: torch.complex128,
}


def takes_numbers(function: Any) -> bool:
    """Few ops take one back in the place of a tensor."""
    schema = getattr(function, "_schema", None)
    allows = torch._C._should_allow_numbers_as_tensors
    return schema is None or bool(allows(schema.name.partition("::")[2]))


def restore_tensors(function: Any, args: Any) -> list[Any]:
    return [
        torch.tensor(x, dtype=NUMBERS[type(x)], device="cpu")
        if type(x) in NUMBERS and isinstance(argument.type, torch.TensorType)
        else x
        for x, argument in zip(args, function._schema.arguments, strict=False)
    ]
