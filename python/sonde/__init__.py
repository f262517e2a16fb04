"""Finds host syncs, NaNs and wrong numbers in PyTorch, JAX and Thunder programs."""

from ._check import Check, check
from ._compare import compare
from ._debug import DebugResult, debug
from ._diff import Diff, diff
from ._probe import Probe
from ._site import NanError, NanWarning, Site
from ._syncs import Frame, HostSync, HostSyncError, HostSyncWarning, Note
from ._tools import ToolError
from ._waivers import allow
from ._watch import Watch, Watched, watch

__all__ = [
    "Check",
    "DebugResult",
    "Diff",
    "Frame",
    "HostSync",
    "HostSyncError",
    "HostSyncWarning",
    "NanError",
    "NanWarning",
    "Note",
    "Probe",
    "Site",
    "ToolError",
    "Watch",
    "Watched",
    "allow",
    "check",
    "compare",
    "debug",
    "diff",
    "watch",
]
