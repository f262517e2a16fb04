"""Probes change no bit of any result, whether they call the runtime or fill a table."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import Property, Violation, import_thunder, main, opt, run
from mlir_programs import generate_mlir, with_main
from thunder_programs import generate_thunder

ALL_PROBES = ["--probe", "nan,stats,dump,time"]
FOUND_A_NAN = 1


def results_of(program, *options):
    with TemporaryDirectory() as name:
        command = ["sonde", "run", "-", "--random-inputs", "-o", name, *options]
        run(*command, text=program, statuses=(0, FOUND_A_NAN))
        folder = Path(name)
        if options and not any(folder.glob("dumps/*.npy")):
            raise Violation("no probe was hit")
        return {file.name: np.load(file) for file in folder.glob("*.npy")}


def bits(array):
    return array.dtype, array.shape, array.tobytes()


def compare(plain, probed):
    for name, array in plain.items():
        if name not in probed or bits(array) != bits(probed[name]):
            raise Violation(f"probes change {name}:\n{array!r}\n{probed.get(name)!r}")
    # NaNs and zeros would agree however they were computed.
    telling = sum((np.isfinite(each) & (each != 0)).sum() for each in plain.values())
    return Counter({"results": len(plain), "finite nonzero elements": int(telling)})


def compare_with_calls(program):
    return compare(results_of(program), results_of(program, *ALL_PROBES))


def compare_with_table(module):
    lowered = opt(module, "trace-insert-debug", "trace-lower-debug{to=results}")
    plain, probed = results_of(module), results_of(lowered)
    if len(probed) != len(plain) + 1:
        raise Violation("no table is returned")
    return compare(plain, probed)


def of_mlir(compare, count, size):
    return Property(
        lambda seed: generate_mlir(seed, ["libm"], size),
        lambda programs: compare(with_main(programs)),
        count,
        at_least={"finite nonzero elements": 3},
    )


def of_traces(compare, count, size):
    return Property(
        lambda seed: generate_thunder(seed, ["libm"], size),
        lambda traces: sum(map(compare, traces), Counter()),
        count,
        at_least={"finite nonzero elements": 3},
    )


# A table takes several times as long to compile, so it gets fewer programs.
main(
    mlir_calls=of_mlir(compare_with_calls, count=10, size=10),
    mlir_table=of_mlir(compare_with_table, count=2, size=6),
    trace_calls=of_traces(compare_with_calls, count=3, size=24),
    trace_table=of_traces(
        lambda trace: compare_with_table(import_thunder(trace)), count=2, size=12
    ),
)
