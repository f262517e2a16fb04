"""Exporting an imported trace gives its text back, and importing that the same IR."""

from harness import Property, expect_same, import_thunder, join, main, opt, run
from thunder_programs import generate_thunder


def export_thunder(module):
    return run("sonde-translate", "--export-thunder", text=module)


def check(traces):
    text = join(traces)
    module = import_thunder(text)
    exported = export_thunder(module)
    expect_same(text, exported, "exporting changes the text:")
    expect_same(module, import_thunder(exported), "importing again changes the IR:")

    # The exporter makes up this text, so here there is no original to compare with.
    probed = export_thunder(opt(module, "trace-annotate-unpack", "trace-insert-debug"))
    again = import_thunder(probed)
    expect_same(probed, export_thunder(again), "a probed trace is not stable:")
    stripped = export_thunder(opt(again, "trace-strip-debug"))
    expect_same(text, stripped, "a probed trace holds another program:")
    return {
        "calls": module.count("trace.symbol"),
        "unpacks": module.count("trace.unpack_sequence"),
        "dels": module.count("trace.del"),
        "probes": again.count("trace.debug"),
    }


main(
    round_trip=Property(
        lambda seed: generate_thunder(seed, ["libm", "unregistered"]),
        check,
        count=100,
        at_least={"calls": 20, "unpacks": 1, "dels": 2, "probes": 20},
    )
)
