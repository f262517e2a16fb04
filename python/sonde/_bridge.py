"""Runs a probed program in `sonde run`, with callbacks in this process."""

import io
import os
import socket
import struct
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._probe import Probe
from ._tools import NATIVE, find_tool, raise_for_status

_NUMBER = struct.Struct("q")
_DTYPES = {
    "i1": "bool",
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"complex<f{bits}>": f"complex{2 * bits}" for bits in (32, 64)},
}


#: Takes whether the probe is a post probe, the probe and its values.
Handler = Callable[[bool, Probe, list[Any]], str]


class _Reader:
    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream = stream

    def _read(self, size: int) -> bytearray:
        data = bytearray(size)
        if self._stream.readinto(data) != size:
            raise EOFError
        return data

    def _number(self) -> int:
        return int(_NUMBER.unpack(self._read(_NUMBER.size))[0])

    def _text(self) -> str:
        return self._read(self._number()).decode(errors="replace")

    def _array(self) -> Any:
        element = self._text()
        if not element:
            return None
        shape = [self._number() for _ in range(self._number())]
        data = self._read(self._number())
        if element == "bf16":  # NumPy has no such type.
            bits = np.frombuffer(data, np.uint16).astype(np.uint32) << 16
            return bits.view(np.float32).reshape(shape)
        return np.frombuffer(data, _DTYPES[element]).reshape(shape)

    def read_hit(self) -> tuple[bool, Probe, list[Any]] | None:
        """Returns None once the program has ended."""
        try:
            is_post = bool(self._number())
            name, op, file, line = (
                self._text(),
                self._text(),
                self._text(),
                self._number(),
            )
            split = self._number()
            values = [(self._text(), self._array()) for _ in range(self._number())]
        except EOFError:
            return None
        names = tuple(variable for variable, _ in values)
        probe = Probe(
            name=name,
            op=op,
            file=file or None,
            line=line or None,
            results=names[:split],
            operands=names[split:],
        )
        return is_post, probe, [array for _, array in values]


def run_with_callbacks(arguments: Sequence[str], folder: str, handle: Handler) -> None:
    # The flag would split a path at its commas.
    os.symlink(NATIVE / "lib" / "libsonde_bridge.so", os.path.join(folder, "bridge.so"))
    command = [find_tool(), "run", "--shared-libs=./bridge.so", *arguments]
    settings = {k: v for k, v in os.environ.items() if not k.startswith("SONDE_")}
    # Under a launcher the run would go into a folder of its rank.
    settings |= {"RANK": "0", "WORLD_SIZE": "1"}
    ours, theirs = socket.socketpair()
    with ours, theirs, tempfile.TemporaryFile() as messages:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**settings, "SONDE_BRIDGE": str(theirs.fileno())},
            pass_fds=[theirs.fileno()],
            stdout=subprocess.DEVNULL,
            stderr=messages,
        )
        theirs.close()
        try:
            with ours.makefile("rb") as stream:
                reader = _Reader(stream)
                while hit := reader.read_hit():
                    header = (
                        handle(*hit).replace("\0", "\ufffd").encode(errors="replace")
                    )
                    ours.sendall(_NUMBER.pack(len(header)) + header)
        except BaseException:
            process.kill()
            raise
        finally:
            process.wait()
        messages.seek(0)
        raise_for_status(process.returncode, messages.read().decode(errors="replace"))
