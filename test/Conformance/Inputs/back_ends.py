"""Checks one of the back ends that take upstream MLIR.

Usage: back_ends.py calls | table | narrowed | iree SCRIPT | summaries LIBRARY
"""

import ctypes
import json
import subprocess
import sys

import numpy as np
from suite import check_back_end
from upstream_ops import Ops


def sonde(*arguments, text=None):
    done = subprocess.run(
        ["sonde", *map(str, arguments)], input=text, text=True, stdout=subprocess.PIPE
    )
    assert done.returncode in (0, 1)
    return done.stdout


def write_program(function, array, folder, passes=""):
    path = folder.with_name("program.mlir")
    pipeline = f"-p=builtin.module(trace-insert-debug{passes})"
    text = Ops().build(function, array)[0]
    sonde("opt", pipeline, "--mlir-print-debuginfo", "-o", path, text=text)
    np.savez(folder.with_name("x.npz"), array)
    return path, folder.with_name("x.npz")


def write_with_table(function, array, folder):
    lowering = f",trace-lower-debug{{to=results manifest={folder}.json}}"
    return write_program(function, array, folder, lowering)


def run_calls(function, array, folder):
    program, inputs = write_program(function, array, folder)
    sonde("run", program, "--input", inputs, "--probe=nan,stats", "-o", folder)


def run_table(function, array, folder):
    program, inputs = write_with_table(function, array, folder)
    sonde("run", program, "--input", inputs, "-o", folder)


def run_narrowed(function, array, folder):
    """The table is narrowed on its way from the program."""
    run_table(function, array, folder)
    with np.errstate(over="ignore"):
        np.save(f"{folder}.npy", np.load(folder / "result_1.npy").astype(np.float32))
    sonde("collect", f"{folder}.json", f"{folder}.npy", "-o", folder)


def run_iree(function, array, folder):
    """IREE narrows every f64 of the program, and so computes the table in f32."""
    program, inputs = write_with_table(function, array, folder)
    command = [sys.executable, sys.argv[2], program, inputs, f"{folder}.npz"]
    subprocess.run(command, check=True)
    sonde("collect", f"{folder}.json", f"{folder}.npz", "-o", folder)


class Summary(ctypes.Structure):
    _fields_ = (
        ("counts", ctypes.c_int64 * 5),
        ("moments", ctypes.c_double * 4),
        ("flags", ctypes.c_bool * 2),
        ("hash", ctypes.c_uint64),
    )


class SeenValue(ctypes.Structure):
    _fields_ = (
        ("element_type", ctypes.c_char_p),
        ("rank", ctypes.c_size_t),
        ("sizes", ctypes.POINTER(ctypes.c_int64)),
        ("summary", ctypes.POINTER(Summary)),
        ("elements", ctypes.c_void_p),
        ("strides", ctypes.c_void_p),
    )


def summarize(value):
    flat = value.array.ravel()
    nans, infinities = np.isnan(flat), np.isinf(flat)
    finite = flat[np.isfinite(flat)].astype(np.longdouble)
    counts = nans.sum(), infinities.sum(), (flat == 0).sum()
    summary = Summary((*counts, nans.argmax(), infinities.argmax()))
    if finite.size:
        summary.moments = finite.min(), finite.max(), finite.mean(), finite.std()
    sizes = (ctypes.c_int64 * value.array.ndim)(*value.array.shape)
    return SeenValue(value.element.encode(), len(sizes), sizes, ctypes.pointer(summary))


def run_summaries(function, array, folder):
    """NumPy runs the program, and hands its own summaries to the C API."""
    ops = Ops(is_flat=True)
    text, result = ops.build(function, array)
    passes = (
        f"trace-insert-debug{{pre=false}},trace-export-plan{{output={folder}.json}}"
    )
    sonde("opt", f"-p=builtin.module({passes})", text=text)
    plan = folder.with_suffix(".json").read_bytes()
    hits = ops.computed + [[result]] * (result.element != "i1")
    assert len(hits) == len(json.loads(plan)["probes"])

    library = ctypes.CDLL(sys.argv[2])
    library.sondeRunCreate.restype = ctypes.c_void_p
    run = ctypes.c_void_p(library.sondeRunCreate())

    def call(name, *arguments):
        getattr(library, name).restype = ctypes.c_char_p
        error = getattr(library, name)(run, *arguments)
        assert error is None, error

    size, number = ctypes.c_size_t, ctypes.c_size_t()
    call("sondeRunSetOption", b"probes", b"nan,stats")
    call("sondeRunOpen", bytes(folder))
    call("sondeRunAddPlan", plan, ctypes.byref(number))
    for probe, values in enumerate(hits):
        seen = (SeenValue * len(values))(*map(summarize, values))
        call("sondeRunAddHit", number, size(probe), seen, size(len(seen)), None)
    call("sondeRunClose")


name = sys.argv[1]
check_back_end(globals()[f"run_{name}"], has_f64=name not in ("narrowed", "iree"))
