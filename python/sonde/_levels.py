"""What to do about a finding."""

import os

_LEVELS = {"0": 0, "off": 0, "1": 1, "warn": 1, "2": 2, "error": 2}


def parse_level(level: int | str | None) -> int:
    name = "level"
    if level is None:
        name, level = "SONDE_LEVEL", os.environ.get("SONDE_LEVEL") or 1
    if str(level) not in _LEVELS:
        raise ValueError(f"{name} is {level!r}, and not one of {', '.join(_LEVELS)}")
    return _LEVELS[str(level)]
