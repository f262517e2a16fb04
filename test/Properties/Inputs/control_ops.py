"""Statements that branch, loop and call. Each of them ends when it is run."""

from data_ops import compare
from ir import BOOL, INDEX, REGION, Block, names, typed, types
from statements import statement


def condition(b):
    return compare(b) if b.random.random() < 0.7 else b.pick(BOOL)


def is_below(b, left, right):
    return b.add_one(f"arith.cmpi ult, {left}, {right} : index", [left, right], BOOL)


def assign(arguments, values):
    return ", ".join(f"{a} = {v}" for a, v in zip(arguments, values, strict=True))


def add_if(b, test, results, arms):
    syntax = f"scf.if {test} -> ({', '.join(results)}) {REGION} else {REGION}"
    return b.add(syntax, [test], results, arms)


@statement(3, max_depth=1)
def scf_if(b):
    results = b.some_types()
    return add_if(b, condition(b), results, [b.arm(results), b.arm(results)])


@statement(1, max_depth=1)
def index_switch(b):
    results, index = b.some_types(), b.pick(INDEX)
    syntax = f"scf.index_switch {index} -> {', '.join(results)} "
    syntax += f"case 0 {REGION} default {REGION}"
    return b.add(syntax, [index], results, [b.arm(results), b.arm(results)])


@statement(3, max_depth=1)
def scf_for(b):
    carried = b.some_types()
    inits = b.pick_each(carried)
    start, stop, step = bounds = [b.constant(0), b.pick(INDEX), b.constant(1)]
    with b.inside(Block(b.values([INDEX, *carried]))) as body:
        b.grow_and_end("scf.yield", carried)
    counter, *state = body.arguments
    syntax = (
        f"scf.for {counter} = {start} to {stop} step {step} "
        f"iter_args({assign(state, inits)}) -> ({types(inits)}) {REGION}"
    )
    return b.add(syntax, bounds + inits, carried, [body])


@statement(1, max_depth=1)
def scf_while(b):
    carried, forwarded = b.some_types(), b.some_types()
    inits, stop = [b.constant(0), *b.pick_each(carried)], b.pick(INDEX)
    with b.inside(Block(b.values([INDEX, *carried]))) as before:
        b.grow(b.random.randint(0, 2))
        values = [before.arguments[0], *b.pick_each(forwarded)]
        more = is_below(b, values[0], stop)
        b.add(f"scf.condition({more}) {typed(values)}", [more, *values])
    with b.inside(b.labelled_block([INDEX, *forwarded])) as after:
        b.grow(b.random.randint(0, 2))
        counter = b.plain("arith.addi", after.arguments[0], b.constant(1))
        b.end("scf.yield", [counter, *b.pick_each(carried)])
    syntax = (
        f"scf.while ({assign(before.arguments, inits)}) : ({types(inits)}) "
        f"-> ({types(values)}) {REGION} do {REGION}"
    )
    return b.add(syntax, inits, [INDEX, *forwarded], [before, after])


def jump(b, block, values):
    b.add(f"cf.br {block.label}({typed(values)})", values, detail=[(block, values)])


def fork(b, test, *edges):
    targets = ", ".join(
        block.label + f"({typed(values)})" * bool(values) for block, values in edges
    )
    b.add(f"cf.cond_br {test}, {targets}", [test], detail=edges)


def continue_in(b, block):
    b.function.blocks.append(block)
    b.block = block
    return block.arguments


@statement(2, max_depth=0)
def cf_branch(b):
    merged = b.some_types()
    side, join = b.labelled_block([]), b.labelled_block(merged)
    fork(b, condition(b), (side, []), (join, b.pick_each(merged)))
    b.function.blocks.append(side)
    with b.inside(side):
        b.grow(b.random.randint(0, 3))
        jump(b, join, b.pick_each(merged))
    return continue_in(b, join)


@statement(1, max_depth=0)
def cf_loop(b):
    carried, stop = b.some_types(), b.pick(INDEX)
    body, exit = b.labelled_block([INDEX, *carried]), b.labelled_block(carried)
    jump(b, body, [b.constant(0), *b.pick_each(carried)])
    b.function.blocks.append(body)
    with b.inside(body):
        b.grow(b.random.randint(1, 3))
        counter = b.plain("arith.addi", body.arguments[0], b.constant(1))
        again, out = [counter, *b.pick_each(carried)], b.pick_each(carried)
        fork(b, is_below(b, counter, stop), (body, again), (exit, out))
    return continue_in(b, exit)


def call_with(b, callee, fuel):
    arguments = b.pick_each(argument.type for argument in callee.arguments[1:])
    return b.call(callee, [fuel, *arguments])


@statement(4, max_depth=1)
def call(b):
    """A call that could close a cycle uses up fuel, each function's first argument."""
    callee, fuel = b.random.choice(b.helpers), b.function.arguments[0]
    if b.function not in b.helpers[b.helpers.index(callee) :]:
        return call_with(b, callee, fuel)
    with b.inside(Block([])) as recurse:
        less = b.plain("arith.subi", fuel, b.constant(1))
        b.end("scf.yield", call_with(b, callee, less))
    arms = [recurse, b.arm(callee.result_types)]
    return add_if(b, is_below(b, b.constant(0), fuel), callee.result_types, arms)


@statement(2, "unregistered", max_depth=1)
def unregistered_region(b):
    operands, results = b.pick_each(b.some_types()), b.some_types()
    has_one_region = b.random.random() < 0.3
    with b.inside(b.labelled_block(value.type for value in operands)) as body:
        # MLIR looks for no callee outside such an op, so its body must not call.
        b.depth += has_one_region
        b.grow(b.random.randint(1, 3))
        values = b.pick_each(results)
        b.add(f'"npu.yield"({names(values)}) : ({types(values)}) -> ()', values)
    regions = REGION if has_one_region else REGION + ", {}"
    syntax = f'"npu.scope"({names(operands)}) ({regions})'
    syntax += f" : ({types(operands)}) -> ({types(values)})"
    return b.add(syntax, operands, results, [body])
