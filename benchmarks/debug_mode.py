"""Puts `sonde.watch` beside `DebugMode`, which came with PyTorch 2.10."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from nan_programs import Program
from nan_tools import count_right, detect_anomaly, find_line_in, run_torch, watch_torch
from torch.utils._debug_mode import DebugMode
from watching import Transformer, compare, inside, make_step


def note_nan(op: Any, types: Any, args: Any, kwargs: Any, result: Any) -> Any:
    if isinstance(result, torch.Tensor) and result.isnan().any():
        return {"nan": True}
    return None


@contextmanager
def checking_for_nan(**options: bool) -> Iterator[Any]:
    """DebugMode only logs ops, so its users look for a NaN in a hook."""
    with DebugMode(**options) as mode, DebugMode.dispatch_hooks(log_hook=note_nan):
        yield mode


def debug_mode(program: Program) -> int | None:
    with checking_for_nan(record_stack_trace=True) as mode:
        run_torch(program)
    for call in mode.operators:
        if call.log:
            return find_line_in(call.fwd_stack_trace or call.stack_trace)
    return None


def main() -> None:
    warnings.simplefilter("ignore")
    print(f"PyTorch {torch.__version__}")
    step = make_step(Transformer(512, 256), torch.randint(512, (8, 128)))
    peers = {
        "detect_anomaly": inside(torch.autograd.detect_anomaly, step),
        "DebugMode": inside(DebugMode, step),
        "and a NaN hook": inside(checking_for_nan, step),
    }
    compare("Width 256, eager", step, peers, 21)
    count_right(
        {
            "sonde.watch": watch_torch,
            "detect_anomaly": detect_anomaly,
            "DebugMode and a NaN hook": debug_mode,
        }
    )


if __name__ == "__main__":
    main()
