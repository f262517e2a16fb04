#!/usr/bin/python3 -B
"""Replaces a file of PTX with a library for the CPU. Usage: ptx_compiler.py FILE

Each function takes the addresses of its parameters, and that of its result.
"""

import re
import subprocess
import sys
from pathlib import Path

from ptx_instructions import PRELUDE, name, translate

TOKEN = re.compile(
    r"""\s*(?: \.(?:version|target|address_size)[^\n]*
      | (?:\.visible\s+)?\.(?:func|entry)\s+(?:\([^)]*\))?\s*(?P<function>\w+)\s*
        (?:\((?P<parameters>[^)]*)\))?[^{;]*(?P<opening>[{;])
      | (?P<plain>[{}]|[$\w]+:)
      | (?P<statement>[^;]+); )""",
    re.X,
)
OPERAND = re.compile(r"\{[^}]*\}|\([^)]*\)|[^,\s]+")


def declare(text):
    if text.startswith(".pragma"):
        return ""
    if text.startswith(".reg"):
        names = text.split(None, 2)[2]
        if many := re.fullmatch(r"(\S+)<(\d+)>", names):
            names = ", ".join(f"{many[1]}{i}" for i in range(int(many[2])))
        return f"u64 {name(names)};"
    found = re.search(r"\.[bsuf](\d+)\s+(\w+)(?:\[(\d+)\])?\s*(=.*)?$", text, re.S)
    bits, variable, count, value = found.groups()
    return f"_Alignas(16) u{bits} {variable}[{count or 1}]{value or ''};"


def translate_statement(text):
    if text[0] == ".":
        return declare(text)
    negation, guard, opcode, rest = re.match(
        r"(?:@(!?)(\S+)\s+)?(\S+)(.*)", text, re.S
    ).groups()
    code = f"{{ {translate(opcode, OPERAND.findall(rest))} }}"
    return f"if ({negation}{name(guard)}) {code}" if guard else code


def translate_module(ptx):
    yield PRELUDE
    for token in TOKEN.finditer(re.sub("//.*", "", ptx)):
        if token["function"]:
            yield f"void {token['function']}(void **p, void *func_retval0)"
            yield token["opening"]
            if token["opening"] == "{":
                yield "u64 carry;"
                for index, word in enumerate(
                    re.findall(r"\w+_param_\d+", token["parameters"] or "")
                ):
                    yield f"void *{word} = p[{index}];"
        elif token["plain"]:
            yield name(token["plain"]).replace(":", ":;")
        elif token["statement"]:
            yield translate_statement(token["statement"].strip())


if __name__ == "__main__":
    code = "\n".join(translate_module(Path(sys.argv[1]).read_text()))
    flags = ["-shared", "-fPIC", "-w", "-fwrapv", "-frounding-math", "-fno-builtin"]
    command = ["cc", *flags, "-xc", "-", "-lm", "-o", sys.argv[1]]
    sys.exit(subprocess.run(command, input=code, text=True).returncode)
