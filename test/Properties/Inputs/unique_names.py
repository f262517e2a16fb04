"""No two probes of a module have one name, however alike the names of its ops are."""

import random
import re
from collections import Counter
from textwrap import indent

from harness import Property, Violation, join, main, opt

# With a number after them, or with `_` for punctuation, many of these are the same.
SUFFIXES = ["", "", "1", "11", "2", "_", "_1", ".1", "_1_", "1_1", "1.1", "-1", "01"]
CALLEES = ["log", "torch.log", "prims.log", "a_log", "pre_log", "lög"]
OP_NAMES = ["a.log", "a.b.log", "a_b.log", "a.b_log"]
INSERTIONS = [
    [""],
    ["depth=2"],
    ["pre=false", "post=false depth=1", "depth=2"],
    ["ops=*1", "post=false", ""],
]
PROBE_NAME = re.compile(r'trace\.debug +(?:pre|post) "([^"]*)"')


def braced(lines):
    return "{\n" + indent(join(lines), "  ") + "\n}"


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.old_names = set()

    def old_probe(self, phase, target, word):
        """A probe from an earlier pass, named as a new one might be."""
        stem = re.sub(r"\W", "_", word) + self.random.choice(["", "_"])
        name = f"debug_{phase}_{stem}{self.random.randint(1, 40)}"
        if name in self.old_names or self.random.random() < 0.75:
            return []
        self.old_names.add(name)
        return [f'trace.debug {phase} "{name}" of "{target}"']

    def op(self, depth):
        suffix = self.random.choice(SUFFIXES)
        body = self.ops(depth + 1) if depth < 2 and self.random.random() < 0.2 else []
        if self.random.random() < 0.5:
            name = self.random.choice(CALLEES) + suffix
            word = re.sub(r"^(torch|prims)\.", "", name)
            region = braced([*body, "trace.yield"]) if body else ""
            text = f'trace.symbol "{name}"() : () -> () {region}'
        else:
            word = name = self.random.choice(OP_NAMES) + suffix
            end = '"a.end"() : () -> ()'
            region = f"({braced([*body, end])})" if body else ""
            text = f'"{name}"() {region} : () -> ()'
        before, after = (self.old_probe(each, name, word) for each in ("pre", "post"))
        return [*before, text, *after]

    def ops(self, depth=0):
        count = self.random.randint(1, 6)
        return [line for _ in range(count) for line in self.op(depth)]

    def module(self, depth=0):
        # Every module has the same names for its functions.
        first = 'trace.symbol "log1"() : () -> ()'
        parts = [
            f"func.func @f{number}() {braced([first, *self.ops(), 'return'])}"
            for number in range(self.random.randint(1, 3))
        ]
        if depth < 2 and self.random.random() < 0.5:
            parts.insert(self.random.randrange(2), self.module(depth + 1))
        return f"module {braced(parts)}"


def check(modules):
    # Apart, so that each module counts from 1, where names are most alike.
    text, probes = "\n// -----\n".join(modules), 0
    for insertions in INSERTIONS:
        passes = [f"trace-insert-debug{{{options}}}" for options in insertions]
        output = opt(text, *passes, flags=["--split-input-file"])
        for module in output.split("// -----"):
            names = Counter(PROBE_NAME.findall(module))
            if repeated := [name for name, count in names.items() if count > 1]:
                raise Violation(f"{', '.join(passes)} repeats {repeated}")
            probes += len(names)
    old = len(PROBE_NAME.findall(text))
    return {"old probes": old, "new probes": probes - old * len(INSERTIONS)}


main(
    names=Property(
        lambda seed: Generator(seed).module(),
        check,
        count=40,
        at_least={"old probes": 4, "new probes": 100},
    )
)
