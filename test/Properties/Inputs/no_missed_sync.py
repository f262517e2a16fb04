"""The static check reports every read of device data that an execution makes."""

import json

from harness import Property, Violation, join, main, run
from interpreter import Interpreter
from mlir_programs import ALL_FEATURES, generate_mlir

RUNS_OF_EACH = 6


def check(programs):
    report = run("sonde", "check", "--format", "json", "-", text=join(programs))
    reported = {(sync["file"], sync["line"]) for sync in json.loads(report)["syncs"]}
    syncs, harmless = set(), set()
    for program in programs:
        interpreter = Interpreter(program.seed)
        for _ in range(RUNS_OF_EACH):
            interpreter.run(program.entry)
        syncs |= interpreter.device_reads
        harmless |= interpreter.host_reads - interpreter.device_reads

    if missed := [str(op) for op in syncs if (op.file, op.line) not in reported]:
        raise Violation("\n".join(["the check misses:", *sorted(missed)]))
    return {
        "executed syncs": len(syncs),
        "reads of host data": len(harmless),
        "reads left alone": sum((op.file, op.line) not in reported for op in harmless),
    }


main(
    syncs=Property(
        lambda seed: generate_mlir(seed, ALL_FEATURES, size=14),
        check,
        count=200,
        at_least={"executed syncs": 3, "reads left alone": 3},
    )
)
