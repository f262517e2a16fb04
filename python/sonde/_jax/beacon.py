"""A plugin of JAX, which leaves a file beside itself for each process that runs JAX.

That process may not be able to import Sonde.
"""

import os
from contextlib import suppress
from pathlib import Path


def initialize() -> None:
    with suppress(FileNotFoundError):  # The watch has ended.
        Path(__file__).with_name(f"{os.getpid()}.pid").touch()
