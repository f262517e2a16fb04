"""What each pass and pipeline makes verifies, and parses again once it is printed."""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Property, Violation, main, opt, run
from mlir_programs import ALL_FEATURES, with_main
from samples import generate_sample, mlir_module, thunder_module

REFERENCE = Path(__file__).resolve().parents[3] / "docs/reference/passes.md"
INSERT, ATTACH = "trace-insert-debug", "trace-attach-headers"
TO_LINALG = "convert-trace-to-linalg"
ON_ANY_PROGRAM = [
    ["trace-annotate-unpack", "trace-check-host-sync{level=1 show-placement}"],
    ["trace-reduce-host-sync"],
    ["trace-inline-calls", INSERT + "{outermost=all}"],
    [INSERT + "{depth=2 kernels}", "trace-annotate-unpack", "trace-reduce-host-sync"],
    [INSERT, "trace-strip-debug"],
    [INSERT, "trace-export-plan{output=/dev/null}"],
]
ON_RUNNABLE_PROGRAMS = [
    [INSERT, "trace-lower-debug"],
    [INSERT, "trace-lower-debug{to=results}"],
]
ON_RUNNABLE_TRACES = [[TO_LINALG], [INSERT + "{depth=1}", TO_LINALG]]


def expect_valid(module, passes):
    output = opt(module, *passes)
    try:
        opt(output)
    except Violation as refusal:
        raise Violation(f"the output of {passes} is refused:\n{refusal}") from None
    return output


def attach_headers(samples):
    probed = opt(with_main([sample.mlir for sample in samples[:2]]), INSERT)
    with TemporaryDirectory() as folder:
        options = ["--random-inputs", "--probe", "stats", "-o", folder]
        run("sonde", "run", "-", *options, text=probed)
        return expect_valid(probed, [f"{ATTACH}{{run={folder}}}"]).count(" header ")


def check_any(samples):
    mlir, thunder = mlir_module(samples), thunder_module(samples)
    for passes in ON_ANY_PROGRAM:
        expect_valid(thunder, passes)
        expect_valid(mlir, passes)
    reads = "tensor.extract "
    left = opt(mlir, "trace-reduce-host-sync").count(reads)
    return {"removed reads": mlir.count(reads) - left}


def check_lowerings(samples):
    mlir, thunder = mlir_module(samples), thunder_module(samples)
    for passes in ON_RUNNABLE_PROGRAMS:
        expect_valid(mlir, passes)
    for passes in ON_RUNNABLE_PROGRAMS + ON_RUNNABLE_TRACES:
        expect_valid(thunder, passes)
    return {"headers": attach_headers(samples)}


def check_pipeline(samples, plain, probed):
    """Only the shortest sample gets probes, which make a program many times larger."""
    outputs, shortest = [], min(samples, key=lambda sample: len(str(sample)))
    for module in mlir_module, thunder_module:
        outputs.append(expect_valid(module(samples), plain))
        outputs.append(expect_valid(module([shortest]), probed))
    return "".join(outputs)


def check_cpu(samples):
    cpu = "trace-cpu-pipeline"
    return {
        "functions": check_pipeline(samples, [cpu], [INSERT, cpu]).count("llvm.func")
    }


def check_gpu(samples):
    plain, probed = (
        [f"trace-gpu-pipeline{{toolkit=none {x}}}"] for x in ("", "probes")
    )
    return {"kernels": check_pipeline(samples, plain, probed).count(".entry ")}


def expect_every_pass_is_checked():
    pipelines = ON_ANY_PROGRAM + ON_RUNNABLE_PROGRAMS + ON_RUNNABLE_TRACES + [[ATTACH]]
    checked = {each.partition("{")[0] for passes in pipelines for each in passes}
    documented = set(re.findall(r"^### `-(.*)`", REFERENCE.read_text(), re.MULTILINE))
    if checked != documented:
        sys.exit(f"FAILED: either not checked or not a pass: {checked ^ documented}")


def samples_with(features):
    return lambda seed: generate_sample(seed, features)


expect_every_pass_is_checked()
main(
    passes=Property(samples_with(ALL_FEATURES), check_any, 20, {"removed reads": 1}),
    lowerings=Property(samples_with(["libm"]), check_lowerings, 4, {"headers": 5}),
    cpu=Property(samples_with(["libm"]), check_cpu, 8, {"functions": 5}),
    gpu=Property(samples_with([]), check_gpu, 4, {"kernels": 5}),
)
