"""Inserting probes and stripping them gives back the module, with its locations."""

from harness import Property, Violation, expect_same, main, opt
from mlir_programs import ALL_FEATURES
from samples import generate_sample, mlir_module, thunder_module

# Each entry has the options of one insertion after another.
INSERTIONS = [
    ["pre=false depth=1"],
    ["post=false kernels=true depth=2"],
    ["ops=*add*,*[a-m]*[f-t]"],
    ["functions={functions} sources=model.py:1-20"],
    ["pre=false ops=*add*", "post=false kernels=true", "depth=2"],
]


def expect_restored(original, probed):
    if "trace.debug" not in probed:
        raise Violation("no probe was inserted")
    expect_same(original, opt(probed, "trace-strip-debug"), "the module differs:")
    return probed.count("trace.debug")


def check_module(module, functions):
    original, once = opt(module), opt(module, "trace-insert-debug")
    twice = opt(once, "trace-insert-debug")
    expect_same(once, twice, "inserting again changes the module:")
    probes = expect_restored(original, twice)
    for insertions in INSERTIONS:
        options = [each.format(functions=functions) for each in insertions]
        probed = opt(module, *(f"trace-insert-debug{{{each}}}" for each in options))
        probes += expect_restored(original, probed)
    return probes


def check(samples):
    return {
        "probes in MLIR": check_module(mlir_module(samples), "*_entry"),
        "probes in traces": check_module(thunder_module(samples), "computation*"),
    }


main(
    strip=Property(
        lambda seed: generate_sample(seed, ALL_FEATURES),
        check,
        count=25,
        at_least={"probes in MLIR": 100, "probes in traces": 50},
    )
)
