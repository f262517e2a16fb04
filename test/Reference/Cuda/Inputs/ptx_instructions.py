"""The PTX instructions that Sonde's kernels use, as C.

Every register is a uint64_t. An approximate instruction is computed exactly, and
any that is not here is an error.
"""

import re

PRELUDE = """#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
typedef uint8_t u8, b8; typedef uint16_t u16, b16;
typedef uint32_t u32, b32; typedef uint64_t u64, b64;
typedef int8_t s8; typedef int16_t s16; typedef int32_t s32; typedef int64_t s64;
typedef unsigned __int128 u128; typedef __int128 s128;
typedef _Float16 f16; typedef float f32; typedef double f64; typedef _Bool pred;
#define FLOAT(type, raw) ((union { u64 bits; type value; }){.bits = raw}.value)
#define BITS(type, size, x) ((union { size bits; type value; }){.value = x}.bits)
#define AT(type, at) (*(type *)((at) % sizeof(type) ? abort(), 0 : (at)))
extern u64 emulatedBlock, emulatedThread;
void emulateExit(_Bool); u32 emulateShuffle(u32, u32);
"""

SPECIAL = {"%tid.x": "emulatedThread", "%ctaid.x": "emulatedBlock"}
SIGNS = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
TESTS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
TO_INTEGER = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
ROUNDING = {"rz": "FE_TOWARDZERO", "rm": "FE_DOWNWARD", "rp": "FE_UPWARD"}
FLOATS = {
    "abs": "fabs{f}({0})",
    "neg": "-{0}",
    "div": "{0} / {1}",
    "rcp": "1 / {0}",
    "sqrt": "sqrt{f}({0})",
    "rsqrt": "1 / sqrt{f}({0})",
    "ex2": "exp2{f}({0})",
    "lg2": "log2{f}({0})",
    "fma": "fma{f}({0}, {1}, {2})",
    "min": "fmin{f}({0}, {1})",
    "max": "fmax{f}({0}, {1})",
    "copysign": "copysign{f}({1}, {0})",
}
INTEGERS = {
    "abs": "{0} < 0 ? -{0} : {0}",
    "neg": "-{0}",
    "div": "{1} ? (s128){0} / {1} : -1",
    "rem": "{1} ? (s128){0} % {1} : -1",
    "min": "{0} < {1} ? {0} : {1}",
    "max": "{0} > {1} ? {0} : {1}",
    "clz": "{0} ? __builtin_clzll({0}) - (64 - {bits}) : {bits}",
}


def name(word):
    return SPECIAL.get(word) or word.replace("%", "_").replace("$", "_")


def read(kind, word):
    raw = f"0x{word[2:]}" if re.match("0[fd]", word) else name(word)
    return f"FLOAT({kind}, {raw})" if kind[0] == "f" else f"(({kind})({raw}))"


def write(kind, word, value):
    if kind[0] == "f":
        return f"{name(word)} = BITS({kind}, u{kind[1:]}, {value});"
    return f"{name(word)} = ({kind})({value});"


def convert(flags, to, source, value):
    for flag in set(flags) & set(TO_INTEGER):
        value = f"{TO_INTEGER[flag]}({value})"
    if to[0] == "f":
        return f"fmin(fmax({value}, 0), 1)" if "sat" in flags else value
    if source[0] != "f":
        assert "sat" not in flags
        return value
    end = 2 ** (int(to[1:]) - (to[0] == "s"))
    low = -end if to[0] == "s" else 0
    inside = f"{value} <= {low}.0 ? (s128){low}.0 : (s128){value}"
    return f"isnan({value}) ? 0 : {value} >= {end}.0 ? (s128){end - 1}u : {inside}"


def compare(test, a, b):
    if test in ("nan", "num"):
        return f"{'!' * (test == 'num')}({a} != {a} || {b} != {b})"
    ordered = f"({a} == {a} && {b} == {b})"
    holds = f"{a} {TESTS[test[:2]]} {b}"
    return f"!{ordered} || {holds}" if test[2:] == "u" else f"{ordered} && {holds}"


def access(op, flags, kind, words):
    address, registers = (words[1], words[0]) if op == "ld" else words
    stored, size = kind.replace("f", "u"), int(kind[1:]) // 8
    lines = [f"u64 at = (u64){name(address.strip('[]'))};"]
    for index, register in enumerate(registers.strip("{}").split(", ")):
        cell = f"AT({stored}, at + {index * size})"
        lines.append(
            write(stored, register, cell)
            if op == "ld"
            else f"{cell} = {read(stored, register)};"
        )
    return " ".join(lines)


def move(kind, to, source):
    stored = kind.replace("f", "u")
    if "{" not in to + source:
        return write(stored, to, read(stored, source))
    parts = (to if "{" in to else source).strip("{}").split(", ")
    bits = int(kind[1:]) // len(parts)
    if "{" in to:
        return " ".join(
            write(f"u{bits}", part, f"{read(stored, source)} >> {index * bits}")
            for index, part in enumerate(parts)
            if part != "_"
        )
    shifted = (f"(u64){read(f'u{bits}', p)} << {i * bits}" for i, p in enumerate(parts))
    return write(stored, to, " | ".join(shifted))


def compute_integer(op, flags, kind, to, words):
    bits = 1 if kind == "pred" else int(kind[1:])
    values = [read(kind, word) for word in words]
    wide = "s128" if kind[0] == "s" else "u128"
    if op in ("shl", "shr"):
        count = f"({read('u32', words[1])} > 64 ? 64 : {read('u32', words[1])})"
        return write(
            kind, to, f"({wide}){values[0]} {'<<' if op == 'shl' else '>>'} {count}"
        )
    if op == "shf":
        assert flags[1] == "wrap"
        pair, count = f"((u64){values[1]} << 32 | {values[0]})", f"({values[2]} & 31)"
        return write(
            kind,
            to,
            f"{pair} << {count} >> 32" if flags[0] == "l" else f"{pair} >> {count}",
        )
    if op == "bfe":
        start, length = map(int, words[1:])
        top = f"({kind})({values[0]} << {bits - start - length})"
        return write(kind, to, f"{top} >> {bits - length}")
    if op == "not":
        return write(kind, to, "!~"[bits > 1] + values[0])
    if op in INTEGERS:
        return write(kind, to, INTEGERS[op].format(*values, bits=bits))
    if op in ("mul", "mad", "madc"):
        product = (
            f"(({wide}){values[0]} * {values[1]}{f' >> {bits}' * ('hi' in flags)})"
        )
        if "wide" in flags:
            kind = f"{kind[0]}{2 * bits}"
        if op == "mul":
            return write(kind, to, product)
        op, values = "add" + op[3:], [product, read(kind, words[2])]
    if "cc" in flags or op in ("addc", "subc"):
        sign = SIGNS[op[:3]]
        total = f"(u128)(u{bits}){values[0]} {sign} (u{bits}){values[1]}"
        total += f" {sign} carry" * (len(op) == 4)
        carry = f" carry = total >> {bits} & 1;" * ("cc" in flags)
        return f"u128 total = {total}; {write(kind, to, 'total')}{carry}"
    return write(kind, to, f"{values[0]} {SIGNS[op]} {values[1]}")


def translate(opcode, words):
    op, *flags = opcode.split(".")
    if op in ("ret", "exit", "trap", "fence"):
        return {"ret": "return;", "fence": ""}.get(
            op, f"emulateExit({op == 'trap':d});"
        )
    if op == "bra":
        return f"goto {name(words[0])};"
    if op == "call":
        result = words.pop(0).strip("()") if words[0][0] == "(" else "0"
        return f"{words[0]}((void *[]){{{''.join(words[1:]).strip('()')}}}, {result});"

    kind, to, sources = flags.pop(), words[0], words[1:]
    if op in ("ld", "st"):
        return access(op, flags, kind, words)
    if op in ("mov", "cvta"):
        return move(kind, to, sources[0])
    if op == "setp":
        assert len(sources) == 2
        return write("pred", to, compare(flags[0], *(read(kind, w) for w in sources)))
    if op == "selp":
        first, second = (move(kind, to, word) for word in sources[:2])
        return f"if ({read('pred', sources[2])}) {first} else {second}"
    if opcode == "shfl.sync.bfly.b32":
        assert sources[2:] == ["31", "-1"]
        return write(
            kind, to, f"emulateShuffle({name(sources[0])}, {name(sources[1])})"
        )
    if opcode == "atom.global.exch.b32":
        cell = f"AT(u32, (u64){sources[0].strip('[]')})"
        return f"{write(kind, to, cell)} {cell} = {name(sources[1])};"
    if op == "cvt":
        target = flags.pop()
        code = write(target, to, convert(flags, target, kind, read(kind, sources[0])))
    elif kind[0] == "f":
        assert not {"sat", "NaN"} & set(flags)
        form = FLOATS.get(op) or f"{{0}} {SIGNS[op]} {{1}}"
        values = [read(kind, word) for word in sources]
        code = write(kind, to, form.format(*values, f="f" * (kind != "f64")))
    else:
        return compute_integer(op, flags, kind, to, sources)
    for flag in set(flags) & set(ROUNDING):
        code = f"fesetround({ROUNDING[flag]}); {code} fesetround(FE_TONEAREST);"
    return code
