# RUN: %pytest %s
"""Single calls of PyTorch, each with the syncs that it causes on a GPU."""

import copy
import io
import re
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import sonde
import torch

pytestmark = pytest.mark.filterwarnings("ignore::sonde.HostSyncWarning")
LINES = (Path(__file__).parent / "Inputs" / "calls.txt").read_text().splitlines()
CASES = [
    [part.strip() for part in line.split("#")]
    for line in LINES
    if line and not line.startswith("#")
]


def make_names(device):
    torch.manual_seed(0)
    tensors = {
        "x": torch.rand(4, 4) + 4 * torch.eye(4),
        "v": torch.rand(4),
        "s": torch.tensor(0.5),
        "n": torch.tensor(2),
        "i": torch.tensor([0, 2, 1, 2]),
        "m": torch.tensor([True, False, True, False]),
    }
    names = {name: tensor.to(device) for name, tensor in tensors.items()}
    names["w"] = names["x"].clone().requires_grad_()
    names.update(device=torch.device(device))
    names.update(torch=torch, nn=torch.nn, F=torch.nn.functional)
    return names | {"np": np, "io": io, "copy": copy}


def prepare(code, device, folder):
    """Returns a function that runs the code from a file, as users' code is."""
    names = make_names(device)
    before, _, code = code.rpartition(" ;; ")
    exec(before, names)
    (folder / "case.py").write_text(code)
    compiled = compile(code, folder / "case.py", "exec")
    return lambda: exec(compiled, names)


@pytest.mark.parametrize(("code", "kinds"), CASES)
def test_with_no_gpu(code, kinds, tmp_path):
    syncs = sonde.check(prepare(code, "cpu", tmp_path))
    assert [sync.kind for sync in syncs] == kinds.split()


# Python calls nothing for an index, nor for a tensor in the place of a number.
NO_CALL = r"x\[[^=]*\]|x\.view\(n, .*|torch\.full\(\(2,\), s, .*"


@pytest.mark.skipif(sys.version_info < (3, 12), reason="it has no sys.monitoring")
@pytest.mark.parametrize(
    "code", [x for x, kinds in CASES if kinds and not re.fullmatch(NO_CALL, x)]
)
def test_on_an_older_thread(code, tmp_path):
    """Such a thread finds no GPU, so a call that asks for one fails there."""
    work, may_start = prepare(code, "cpu", tmp_path), threading.Event()
    with ThreadPoolExecutor(1) as pool, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        done = pool.submit(lambda: may_start.wait() and work())
        with sonde.check():
            may_start.set()
            failure = done.exception()
    is_named = any("older thread" in str(x.message) for x in caught)
    assert is_named or re.search("cuda|accelerator", str(failure), re.IGNORECASE)
