"""Says what may be hidden in a function of which only XLA's executable is left."""

from typing import Any
from weakref import WeakKeyDictionary

from . import choices

_hidden: WeakKeyDictionary[Any, list[str]] = WeakKeyDictionary()


def list_hidden_sinks(compiled: Any) -> list[str]:
    if compiled not in _hidden:
        text = compiled.as_text()
        has = {
            "the loss": not text or "jvp(" in text,
            "the choice of an index": not text or choices.has_compiled_choice(text),
        }
        _hidden[compiled] = [name for name, is_there in has.items() if is_there]
    return _hidden[compiled]
