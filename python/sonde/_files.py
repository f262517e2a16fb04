"""Writes a file whole or not at all."""

import shutil
import uuid
from pathlib import Path


def replace_file(path: Path, text: str) -> None:
    if path.exists() and not path.is_file():
        path.write_text(text, encoding="utf-8")
        return
    target = path.resolve()
    draft = target.with_name(f"{uuid.uuid4().hex}.sonde-draft")
    try:
        draft.touch()
        # With the old mode, a private file stays so, and a read-only one refuses.
        if target.exists():
            shutil.copymode(target, draft)
        draft.write_text(text, encoding="utf-8")
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
