"""Programs of any size, as lines of text."""

from collections.abc import Iterator

TENSOR = "tensor<4xf32>"
READ = f"""\
  %c0 = arith.constant 0 : index
  %read = tensor.extract {{value}}[%c0] : {TENSOR}
  return %read : f32
}}}}"""


def long_function(ops: int) -> Iterator[str]:
    """One unpack, a chain of arithmetic and one sync, so that no pass is idle."""
    yield f"func.func @main(%v0: {TENSOR}, %saved: tuple<{TENSOR}>) -> f32 {{"
    yield f'  %w = "trace.unpack_sequence"(%saved) : (tuple<{TENSOR}>) -> {TENSOR}'
    for i in range(ops):
        op = ("addf", "mulf", "subf")[i % 3]
        yield f"  %v{i + 1} = arith.{op} %v{i}, %w : {TENSOR}"
    yield READ.format(value=f"%v{ops}")


def call_graph(functions: int, calls_each: int) -> Iterator[str]:
    """Each function calls the next, which gives calls_each ** functions paths."""
    signature = f"({TENSOR}) -> {TENSOR}"
    for i in range(functions):
        yield f"func.func private @f{i}(%v0: {TENSOR}) -> {TENSOR} {{"
        calls = calls_each if i + 1 < functions else 0
        for j in range(calls):
            yield f"  %v{j + 1} = call @f{i + 1}(%v{j}) : {signature}"
        yield f"  return %v{calls} : {TENSOR}\n}}"
    yield f"func.func @main(%x: {TENSOR}) -> f32 {{"
    yield f"  %y = call @f0(%x) : {signature}"
    yield READ.format(value="%y")


def thunder_trace(ops: int) -> Iterator[str]:
    yield 'def computation(t0):\n  # t0: "cpu f32[4]"'
    for i in range(1, ops + 1):
        yield f'  t{i} = torch.add(t{i - 1}, 1, alpha=1)  # t{i}: "cpu f32[4]"'
    yield f"  return (t{ops},)"


def wide_step(saved: int) -> Iterator[str]:
    """A forward that saves many tensors, and a backward that unpacks them."""
    names = ", ".join(f"t{i}" for i in range(1, saved + 1))
    yield from list(thunder_trace(saved))[:-1]
    outputs = f"'output': (t{saved},), 'flat_args': [t0], 'flat_output': (t{saved},)"
    yield f"  return {{{outputs}}}, (({names},), ())"
    yield "def backward_fn(saved_for_backward, cotangents):"
    yield "  C0, _, = saved_for_backward\n  g, = cotangents"
    yield f"  {names}, = C0"
    yield '  y = torch.mul(g, t1)  # y: "cpu f32[4]"'
    yield "  return (y,)"


def probed_loop(hits: int) -> Iterator[str]:
    yield f"""\
func.func @main(%x: {TENSOR}) {{
  %n = arith.constant {hits} : index
  affine.for %i = 0 to %n {{
    trace.debug post "p" of "t" results(%x) : {TENSOR}
  }}
  return
}}"""
