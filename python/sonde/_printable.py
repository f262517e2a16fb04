"""Users' text, made fit for a terminal."""

_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")


def printable(text: str) -> str:
    """Each control character becomes a space, as in the reports of the tools."""
    return text.translate(_CONTROLS)
