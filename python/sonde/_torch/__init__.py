"""Watches PyTorch where it runs: eagerly, in Inductor's graphs and in Thunder's traces.

It only gathers. Sonde's passes name the probes, and its library finds the blame.
"""

import torch

_OLDEST, _NEWEST = (2, 9), (2, 16)

# The other modules rest on PyTorch's private interfaces, so this comes first.
if not _OLDEST <= tuple(map(int, torch.__version__.split(".")[:2])) <= _NEWEST:
    from .._tools import ToolError

    raise ToolError(
        "Sonde watches PyTorch {}.{} to {}.{}".format(*_OLDEST, *_NEWEST)
        + f", but this is {torch.__version__}"
    )
