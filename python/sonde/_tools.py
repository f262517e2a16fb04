"""Runs Sonde's tools.

They run as processes, so that their LLVM and OpenMP never meet those of PyTorch
or JAX, and a program that fails in them cannot end the interpreter.
"""

import subprocess
from pathlib import Path

NATIVE = Path(__file__).parent / "_native"


class ToolError(RuntimeError):
    """One of Sonde's tools could not do its work. The text is its message."""


def find_tool() -> str:
    path = NATIVE / "bin" / "sonde"
    if not path.exists():
        raise ToolError(f"{path} is missing; install the package with pip")
    return str(path)


def run_tool(
    *arguments: str, text: str = "", folder: Path | None = None, may_find: bool = False
) -> str:
    """Returns what `sonde` prints, given `text` on standard input.

    If it `may_find`, a report counts whatever its status.
    """
    done = subprocess.run(
        [find_tool(), *arguments],
        input=text,
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode != 0 and not (may_find and done.stdout):
        status = f"the tool ended with status {done.returncode}"
        raise ToolError(done.stderr.strip() or status)
    return done.stdout
