"""Plants one fault at a time in real traces, and checks that diff names its op.

Usage: plant_faults.py COUNT SEED CASE_FOLDER...
"""

import json
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

# A call with one f32 result, and the comments below it that decompose it.
STATEMENT = re.compile(
    r'^  (\w+) = [\w.]+\((.*)\)  # \1: "cpu f32\[.*\n(?:    +#.*\n)*', re.MULTILINE
)


def replace_words(text, replacements):
    pattern = "|".join(map(re.escape, replacements))
    return re.sub(
        rf"(?<![\w.])({pattern})(?![\w.])", lambda m: replacements[m[0]], text
    )


def get_operands(statement, types):
    names = dict.fromkeys(re.findall(r"\w+", statement[2]))
    return [name for name in names if name in types]


def change_constant(statement, types):
    if constant := re.search(r"(?<![\w.])\d+\.\d+(e-?\d+)?", statement[2]):
        changed = repr(float(constant[0]) * 1.05 + 0.01)
        return replace_words(statement[0], {constant[0]: changed})
    return None


def swap_operands(statement, types):
    names = get_operands(statement, types)
    if len(names) == 2 and types[names[0]] == types[names[1]]:
        return replace_words(statement[0], dict(zip(names, names[::-1], strict=True)))
    return None


def round_operand(statement, types):
    """Returns the two casts that round an operand to bf16, and the new statement."""
    for name in get_operands(statement, types)[:1]:
        casts = [
            f"{to} = prims.convert_element_type({source}, dtypes.{dtype})"
            f'  # {to}: "cpu {brief}{types[name]}"\n'
            for source, to, dtype, brief in [
                (name, "narrow", "bfloat16", "bf16"),
                ("narrow", "rounded", "float32", "f32"),
            ]
        ]
        return casts, replace_words(statement[0], {name: "rounded"})
    return [], ""


def lower_precision_before(statement, types):
    casts, text = round_operand(statement, types)
    return "".join(f"  {cast}" for cast in casts) + text


def lower_precision_inside(statement, types):
    casts, text = round_operand(statement, types)
    call, inside = statement[0].partition("\n")[0], text.partition("\n")[2]
    return inside and f"{call}\n" + "".join(f"    # {cast}" for cast in casts) + inside


def run(program, case, folder):
    Path("program.py").write_text(program)
    command = f"sonde run program.py --probe dump --threads 1 -o {folder}".split()
    subprocess.run(
        [*command, "--input", case / "inputs.npz"],
        check=True,
        stdout=subprocess.DEVNULL,
    )


def diff(first, second, *flags):
    command = ["sonde", "diff", first, second, "--format", "json", *flags]
    return json.loads(
        subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    )


def read_value(folder, name, is_backward):
    """Returns the dump of a variable, and the name of its probe."""
    lines = Path(folder, "probes.jsonl").read_text().splitlines()
    start = Path(f"{folder}.py").read_text().split("def backward")[0].count("\n")
    for probe in map(json.loads, lines):
        made = probe["results"] and probe["values"][0].get("variable") == name
        if made and (probe.get("trace_line", probe["line"]) > start) == is_backward:
            (file,) = Path(folder, "dumps").glob(f"{probe['id']}-*-value0.npy")
            return file.read_bytes(), probe["name"]
    raise LookupError(name)


def list_faults(text):
    plants = (
        change_constant,
        swap_operands,
        lower_precision_before,
        lower_precision_inside,
    )
    for start in [match.start() for match in re.finditer("^def ", text, re.MULTILINE)]:
        end = text.find("\ndef ", start) % (len(text) + 1)
        types = dict(re.findall(r'(\w+): "cpu f32(\[.*?\])"', text[start:end]))
        is_backward = text.startswith("def backward", start)
        for statement in STATEMENT.finditer(text, start, end):
            for plant in plants:
                if new := plant(statement, types):
                    program = text[: statement.start()] + new + text[statement.end() :]
                    yield plant.__name__, (program, statement[1], is_backward)


def main(count, seed, *cases):
    faults = {}
    for case in map(Path, cases):
        text = (case / "last.py.txt").read_text()
        Path(f"{case.name}-run.py").write_text(text)
        run(text, case, f"{case.name}-run")
        run(text, case, "again")
        same = diff(f"{case.name}-run", "again")
        assert same["identical"] == same["paired"] > 0, case
        assert not any(side["unpaired"] for side in same["runs"]), case
        for kind, fault in list_faults(text):
            faults.setdefault(kind, []).append((case, *fault))

    random.seed(int(seed))
    tally = Counter()
    for kind, places in faults.items():
        for case, program, name, is_backward in random.sample(places, int(count) // 4):
            Path("faulty.py").write_text(program)
            run(program, case, "faulty")
            right, _ = read_value(f"{case.name}-run", name, is_backward)
            wrong, probe = read_value("faulty", name, is_backward)
            found = diff(f"{case.name}-run", "faulty")
            if right != wrong and not found["first_divergence"]:
                tally["needing a tolerance of 0"] += 1
                found = diff(f"{case.name}-run", "faulty", "--rtol=0", "--atol=0")
            named = [site["probe"] for site in found["adds_error"]]
            first = (found["first_divergence"] or {}).get("probe")
            if right == wrong:
                tally["harmless" if not first else "missed"] += 1
            elif (
                first == probe and named == [probe] and not found["runs"][0]["unpaired"]
            ):
                tally[
                    "named in a backward" if is_backward else "named in a forward"
                ] += 1
            else:
                tally["missed"] += 1
                print(f"{case.name}, {kind} of {name}, {probe}: {first}, {named[:5]}")
    print(*(f"{number} {what}" for what, number in sorted(tally.items())), sep="\n")
    return tally["missed"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
