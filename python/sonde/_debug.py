"""Runs a Thunder trace in Sonde, with Python callbacks around each call."""

import functools
import re
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ._frontends import get_compile_data
from ._probe import Probe
from ._tools import run_tool

Callback = Callable[..., str | None]


class DebugResult(NamedTuple):
    #: What the function returns, with no autograd history.
    results: Any
    #: Thunder's text, with each callback's header above its debug call.
    trace: str


def _save(value: Any, path: Path) -> None:
    import numpy as np
    import torch

    if isinstance(value, torch.Tensor):
        bits = value.view(torch.uint16) if value.dtype == torch.bfloat16 else value
        value = bits.numpy(force=True)
    np.save(path, value)


def _load(path: Path, proxy: Any) -> Any:
    """Returns the value of one of the trace's variables."""
    import numpy as np
    import thunder
    import torch

    if not isinstance(proxy, thunder.TensorProxy):
        return np.load(path).item() if path.exists() else proxy
    tensor = torch.from_numpy(np.load(path))
    if proxy.dtype == thunder.dtypes.bfloat16:
        tensor = tensor.view(torch.bfloat16)
    return tensor.to(thunder.devices.to_torch_device(proxy.device))


def _call(
    pre: Callback | None,
    post: Callback | None,
    is_post: bool,
    probe: Probe,
    values: list[Any],
) -> str:
    count = len(probe.results)
    header = None
    if is_post and post:
        output = values[0] if count == 1 else tuple(values[:count]) or None
        header = post(probe, output, *values[count:])
    elif pre:
        header = pre(probe, *values)
    if not isinstance(header, str | None):
        kind = type(header).__name__
        raise TypeError(f"the callback of {probe.name} returned {kind}, and not a str")
    return header or ""


def _optimize(program: str, passes: str, folder: Path) -> str:
    flags = "--mlir-print-debuginfo", f"-p=builtin.module({passes})"
    return run_tool("opt", *flags, text=program, folder=folder)


def debug(
    fn: Any,
    *inputs: Any,
    kwargs: Mapping[str, Any] | None = None,
    pre: Callback | None = None,
    post: Callback | None = None,
) -> DebugResult:
    """Runs the forward trace of a function from `thunder.jit` on the CPU.

    `pre(probe, *operands)` runs before each call of the trace, and
    `post(probe, output, *operands)` after it. They get copies as NumPy arrays, and
    return the probe's header or None. What one of them raises ends the run and
    reaches the caller. Inputs and buffers change as in a call of `fn`.
    """
    data = get_compile_data(fn)
    if data is None:
        raise TypeError("sonde.debug takes what thunder.jit returns")
    import torch

    from ._bridge import run_with_callbacks

    entry, arguments, context = data.get_computation_and_inputs(*inputs, **kwargs or {})
    trace = entry.computation_traces[-1]
    outputs = trace.output[0]["flat_output"] if entry.backward_fn else trace.output
    named = {
        p.name: x for p, x in zip(trace.args, arguments, strict=True) if x is not None
    }

    with tempfile.TemporaryDirectory(prefix="sonde-") as name:
        folder = Path(name)
        (folder / "inputs").mkdir()
        for variable, value in named.items():
            _save(value, folder / "inputs" / f"{variable}.npy")
        program = run_tool("translate", "--import-thunder", text=f"{trace}\n")
        passes = "trace-annotate-unpack"
        if pre or post:
            passes += (
                f",trace-insert-debug{{pre={pre is not None} post={post is not None}}}"
            )
        program = _optimize(program, passes, folder)
        (folder / "trace.mlir").write_text(program, encoding="utf-8")

        # PyTorch's generator decides the random ops, so its seed repeats a run.
        is_random = re.search(r'symbol "[^"]*(uniform|rand|multinomial)', program)
        seed = int(torch.randint(2**62, ())) if is_random else 0
        flags = [
            "trace.mlir",
            "-o=run",
            f"--seed={seed}",
            *["--input=inputs"] * bool(named),
        ]
        run_with_callbacks(flags, name, functools.partial(_call, pre, post))

        run = folder / "run"
        results = [_load(run / f"result_{i}.npy", x) for i, x in enumerate(outputs)]
        for proxy in trace.args:
            if (after := run / f"after_{proxy.name}.npy").exists():
                with torch.no_grad():
                    named[proxy.name].copy_(_load(after, proxy))
        if pre or post:
            program = _optimize(program, "trace-attach-headers{run=run}", folder)
    text = run_tool("translate", "--export-thunder", text=program)
    return DebugResult(entry.epilogue_fn(*context, *results), text)
