"""A runner for `sonde bisect --run` that uses iree-compile and IREE's runtime."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from iree import runtime

CANNOT_RUN = 125
COMPILER = [
    str(Path(sys.executable).with_name("iree-compile")),
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=vmvx",
]


def main(program: str, entry: str, inputs: str, outputs: str) -> int:
    compiled = subprocess.run([*COMPILER, program], stdout=subprocess.PIPE, check=False)
    if compiled.returncode != 0:
        return CANNOT_RUN
    module = runtime.load_vm_flatbuffer(compiled.stdout, driver="local-sync")
    count = len(list(Path(inputs).iterdir()))
    results = module[entry](*(np.load(f"{inputs}/arg{i}.npy") for i in range(count)))
    for index, result in enumerate(
        results if isinstance(results, tuple) else [results]
    ):
        np.save(f"{outputs}/result_{index}.npy", np.asarray(result))
    return 0


sys.exit(main(*sys.argv[1:]))
