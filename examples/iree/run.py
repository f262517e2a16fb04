"""Runs a program whose probes are a table with IREE, and saves its results.

Usage: run.py PROGRAM.mlir INPUTS.npz RESULTS.npz

INPUTS.npz holds the arguments in order. The table is the last of the results.
"""

import sys

import numpy as np
from iree import compiler, runtime

program, inputs, results = sys.argv[1:]
compiled = compiler.compile_file(
    program,
    target_backends=["llvm-cpu"],
    extra_args=["--iree-llvmcpu-target-cpu=host"],
)
module = runtime.load_vm_flatbuffer(compiled, driver="local-task")
entry = module[module.vm_module.function_names[0]]
outputs = entry(*np.load(inputs).values())
np.savez(results, *(output.to_host() for output in outputs))
