"""Watches JAX where it runs.

A healthy call runs the user's own executable, and only its results are looked at. If
those hold a NaN, or the step is measured, the call runs again with a table of probes.
"""

import jax

_OLDEST, _NEWEST = (0, 9), (0, 12)

# The other modules rest on JAX's private interfaces, so this comes first.
if not _OLDEST <= jax.__version_info__[:2] <= _NEWEST:
    from .._tools import ToolError

    raise ToolError(
        "Sonde watches JAX {}.{} to {}.{}".format(*_OLDEST, *_NEWEST)
        + f", but this is {jax.__version__}"
    )
