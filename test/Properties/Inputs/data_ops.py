"""Statements that compute, move or read data."""

from ir import (
    BOOL,
    BUFFER,
    CELL,
    ELEMENTS,
    FLOAT,
    INDEX,
    MATRIX,
    REGION,
    SCALARS,
    SLICE,
    VECTOR,
    Block,
    names,
    typed,
    types,
)
from statements import statement

BINARY = ["arith.addf", "arith.subf", "arith.mulf", "arith.mulf", "arith.maximumf"]


@statement(5)
def binary(b):
    type = b.random.choice([FLOAT, VECTOR, VECTOR, CELL, MATRIX])
    return [b.plain(b.random.choice(BINARY), b.pick(type), b.pick(type))]


@statement(2)
def unary(b):
    size = b.plain("math.absf", b.pick(b.random.choice([FLOAT, VECTOR, SLICE])))
    return [b.plain(b.random.choice(["math.sqrt", "arith.negf"]), size)]


@statement(2, "libm")
def transcendental(b):
    name = b.random.choice(["math.exp", "math.tanh", "math.log1p", "math.sin"])
    return [b.plain(name, b.pick(b.random.choice([FLOAT, VECTOR])))]


@statement(5)
def extract(b, tensor=None):
    tensor = tensor or b.pick(b.random.choice([VECTOR] * 4 + [CELL, MATRIX, SLICE]))
    if tensor.type == SLICE:
        at = [b.constant(0)]
    else:
        at = b.pick_each([INDEX] * tensor.type.count("x"))
    syntax = f"tensor.extract {tensor}[{names(at)}] : {tensor.type}"
    return [b.add_one(syntax, [tensor, *at], FLOAT)]


def compare(b):
    left, right = b.pick_each([FLOAT, FLOAT])
    if b.random.random() < 0.5:
        (left,) = extract(b)
    return b.add_one(f"arith.cmpf olt, {left}, {right} : f32", [left, right], BOOL)


@statement(2)
def select(b):
    type = b.some_types()[0]
    operands = [compare(b), b.pick(type), b.pick(type)]
    syntax = f"arith.select {names(operands)} : {type}"
    return [operands[0], b.add_one(syntax, operands, type)]


@statement(2)
def splat(b):
    number, type = b.pick(FLOAT), b.random.choice([VECTOR, VECTOR, CELL, MATRIX])
    return [b.add_one(f"tensor.splat {number} : {type}", [number], type)]


@statement(2)
def insert(b):
    number, tensor, at = operands = b.pick_each([FLOAT, VECTOR, INDEX])
    syntax = f"tensor.insert {number} into {tensor}[{at}] : {VECTOR}"
    return [b.add_one(syntax, operands, VECTOR)]


@statement()
def extract_row(b):
    matrix, at = operands = b.pick_each([MATRIX, INDEX])
    syntax = f"tensor.extract_slice {matrix}[{at}, 0] [1, 4] [1, 1]"
    return [b.add_one(f"{syntax} : {MATRIX} to {VECTOR}", operands, VECTOR)]


@statement()
def insert_slice(b):
    part, whole, zero = b.pick(SLICE), b.pick(VECTOR), b.constant(0)
    size = b.add_one(f"tensor.dim {part}, {zero} : {SLICE}", [part, zero], INDEX)
    syntax = f"tensor.insert_slice {part} into {whole}[0] [{size}] [1]"
    return [b.add_one(f"{syntax} : {SLICE} into {VECTOR}", [part, whole, size], VECTOR)]


@statement()
def matmul(b):
    name, type = b.random.choice([("matmul", MATRIX), ("matvec", VECTOR)])
    *ins, out = operands = b.pick_each([MATRIX, type, type])
    syntax = f"linalg.{name} ins({typed(ins)}) outs({typed([out])}) -> {type}"
    return [b.add_one(syntax, operands, type)]


@statement(2)
def generic(b):
    source = b.pick(b.random.choice([VECTOR, VECTOR, SLICE]))
    is_reduction = source.type == SLICE or b.random.random() < 0.3
    out = b.pick(CELL if is_reduction else VECTOR)
    captured, at = b.pick_each([VECTOR, INDEX])
    with b.inside(b.labelled_block([FLOAT, FLOAT])) as body:
        element, other = body.arguments
        if b.random.random() < 0.5:
            syntax = f"tensor.extract {captured}[{at}] : {VECTOR}"
            factor = b.add_one(syntax, [captured, at], FLOAT)
            element = b.plain("arith.mulf", element, factor)
        b.end("linalg.yield", [b.plain("arith.addf", element, other)])
    index, iterator = ("", "reduction") if is_reduction else ("i", "parallel")
    syntax = (
        "linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, "
        f'affine_map<(i) -> ({index})>], iterator_types = ["{iterator}"]}} '
        f"ins({typed([source])}) outs({typed([out])}) {REGION} -> {out.type}"
    )
    return [b.add_one(syntax, [source, out], out.type, [body])]


@statement(2)
def load(b, buffer=None):
    buffer, at = operands = buffer or b.pick(BUFFER), b.pick(INDEX)
    return [b.add_one(f"memref.load {buffer}[{at}] : {BUFFER}", operands, FLOAT)]


@statement()
def store(b):
    number, buffer, at = operands = b.pick_each([FLOAT, BUFFER, INDEX])
    return b.add(f"memref.store {number}, {buffer}[{at}] : {BUFFER}", operands)


@statement()
def copy_to_new_buffer(b):
    source, copy = b.pick(BUFFER), b.add_one(f"memref.alloc() : {BUFFER}", [], BUFFER)
    b.add(f"memref.copy {source}, {copy} : {BUFFER} to {BUFFER}", [source, copy])
    return [copy]


@statement(2, "device")
def device_buffer(b):
    if b.random.random() < 0.5:
        return [b.add_one(f"gpu.alloc () : {BUFFER}", [], BUFFER)]
    tensor = b.pick(VECTOR)
    syntax = f"bufferization.to_buffer {tensor} : {VECTOR} to {BUFFER}"
    return [b.add_one(syntax, [tensor], BUFFER)]


@statement(3, "trace")
def unpack(b, sequence=None):
    sequence = sequence or b.pick(b.random.choice([*ELEMENTS]))
    elements = ELEMENTS[sequence.type]
    syntax = f"trace.unpack_sequence {typed([sequence])} -> {', '.join(elements)}"
    return b.add(syntax, [sequence], elements)


@statement(12, "device")
def read_latest(b, values=None):
    """Shows where the latest values are, which a later op would blur."""
    for value in values or b.scope[-3:]:
        if value.type in ELEMENTS:
            read_latest(b, unpack(b, value))
        elif value.type == BUFFER:
            load(b, value)
        elif value.type not in SCALARS:
            extract(b, value)
    return []


def symbol(b, callee, operands, type, regions=()):
    syntax = f'trace.symbol "{callee}"({names(operands)})'
    syntax += f" : ({types(operands)}) -> {type}" + f" {REGION}" * len(regions)
    return b.add_one(syntax, operands, type, regions, callee)


@statement(1, "trace")
def decomposed_symbol(b):
    operands = b.pick_each([VECTOR, VECTOR])
    with b.inside(Block([])) as body:
        b.end("trace.yield", [symbol(b, "prims.add", operands, VECTOR)])
    return [symbol(b, "torch.add", operands, VECTOR, [body])]


@statement(2, "trace")
def transfer_symbol(b):
    callee = b.random.choice(["Tensor.item", "Tensor.cpu", "Tensor.cuda"])
    source, result = (CELL, FLOAT) if callee == "Tensor.item" else (VECTOR, VECTOR)
    return [symbol(b, callee, [b.pick(source)], result)]


@statement(1, "unregistered")
def unregistered(b):
    operands = b.pick_each([VECTOR, FLOAT])
    syntax = f'"npu.scale"({names(operands)}) : ({types(operands)}) -> {VECTOR}'
    return [b.add_one(syntax, operands, VECTOR)]
