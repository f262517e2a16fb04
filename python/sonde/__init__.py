"""Finds host syncs, and the op behind a NaN, in PyTorch, JAX and Thunder programs."""

from ._check import Check, check
from ._debug import DebugResult, debug
from ._probe import Probe
from ._site import NanError, NanWarning, Site
from ._syncs import Frame, HostSync, HostSyncError, HostSyncWarning, Note
from ._tools import ToolError
from ._waivers import allow
from ._watch import Watch, Watched, watch

__all__ = [
    "Check",
    "DebugResult",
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
    "debug",
    "watch",
]
