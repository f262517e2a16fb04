"""Finds host syncs in PyTorch, JAX and Thunder programs, and probes Thunder's."""

from ._check import Check, check
from ._debug import DebugResult, debug
from ._probe import Probe
from ._syncs import Frame, HostSync, HostSyncError, HostSyncWarning, Note
from ._tools import ToolError
from ._waivers import allow

__all__ = [
    "Check",
    "DebugResult",
    "Frame",
    "HostSync",
    "HostSyncError",
    "HostSyncWarning",
    "Note",
    "Probe",
    "ToolError",
    "allow",
    "check",
    "debug",
]
