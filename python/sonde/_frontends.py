"""Gets the program out of a function that JAX or Thunder has compiled.

Neither library is imported unless the user's program has done so.
"""

import sys
from collections.abc import Mapping, Sequence
from typing import Any


def print_jax(model: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str | None:
    """Returns the StableHLO of a jitted or lowered function, or else None."""
    jax = sys.modules.get("jax")
    if jax is None:
        return None
    if isinstance(model, jax.stages.Compiled):
        raise TypeError("a compiled JAX function has no IR; pass the lowered one")
    if not isinstance(model, jax.stages.Lowered):
        if isinstance(model, jax.stages.Wrapped):
            model = model.lower(*args, **kwargs)
        elif isinstance(model, jax.stages.Traced):
            model = model.lower()
        else:
            return None
    elif args or kwargs:
        raise TypeError("a lowered JAX function takes no inputs")
    module = model.compiler_ir().operation
    return str(module.get_asm(print_generic_op_form=True, enable_debug_info=True))


def get_compile_data(model: Any) -> Any:
    """Returns what Thunder keeps on a function that it has jitted, or else None."""
    thunder = sys.modules.get("thunder")
    return thunder.compile_data(model) if thunder else None


def print_thunder(
    model: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> str | None:
    """Returns the traces of a jitted function, or else None.

    With no inputs, they are those of its last call, if it has had one.
    """
    data = get_compile_data(model)
    if data is None:
        return None
    stats = sys.modules["thunder"].compile_stats(model)
    if not args and not kwargs and stats.last_traces:
        stages = stats.last_traces, stats.last_backward_traces
    else:
        entry = data.get_computation_and_inputs(*args, **kwargs)[0]
        stages = entry.computation_traces, entry.backward_traces
    return "\n".join(f"{traces[-1]}\n" for traces in stages if traces)
