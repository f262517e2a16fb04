"""Traces a call with Thunder, and notes what eager PyTorch gives for it."""

import re
from dataclasses import dataclass, field

import thunder
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._pytree import tree_leaves
from values import vary

RAISES = "raises"
# Any other error means that no program can make the call, whatever its values.
VALUE_ERRORS = re.compile(
    "overflow|out of (bounds|range)|ZeroDivision|negative integer"
)


@dataclass
class Case:
    label: str
    # A forward, and in training its backward.
    traces: list
    inputs: dict
    # The arrays of the run folder by name, or RAISES.
    expected: object
    # The same from PyTorch's other kernels for the call.
    alternative: object
    # The same from inputs widened to f64, where that can be had.
    precise: dict = field(default_factory=dict)


def name_arrays(role, values):
    return {
        f"{role}_{index}": torch.as_tensor(
            value, dtype=torch.float64 if isinstance(value, float) else None
        )
        .detach()
        .to_dense()
        for index, value in enumerate(tree_leaves(values))
        if isinstance(value, (torch.Tensor, int, float))
    }


def evaluate(function, tensors):
    try:
        return function(*(x.clone() for x in tensors))
    except Exception:
        return RAISES


def spread(x):
    """Returns a copy with gaps, which PyTorch cannot load as vectors."""
    return torch.stack([x, x], dim=-1)[..., 0]


def evaluate_plainly(function, tensors):
    with sdpa_kernel(SDPBackend.MATH), torch.backends.mkldnn.flags(enabled=False):
        return evaluate(lambda *values: function(*map(spread, values)), tensors)


def is_valid(function, tensors):
    try:
        function(*(x.clone() for x in tensors))
    except Exception as error:
        return bool(VALUE_ERRORS.search(str(error)))
    return True


def widen(x):
    return x.double() if x.is_floating_point() else x


def run_traces(traces):
    """Returns a function that has PyTorch make each call of the traces."""
    forward, *backward = (trace.python_callable() for trace in traces)

    def run(*tensors):
        results = forward(*tensors)
        if not backward:
            return name_arrays("result", results)
        outputs = results[0]["flat_output"]
        arrays = name_arrays("result", outputs)
        ones = [torch.ones_like(x) if torch.is_tensor(x) else None for x in outputs]
        saved = [list(part) for part in results[1]]
        grads = backward[0](saved, ones)
        # Autograd would give each gradient the type of its tensor.
        pairs = zip(grads, results[0]["flat_args"], strict=True)
        return arrays | name_arrays(
            "grad", [g if g is None else g.to(x) for g, x in pairs]
        )

    return run


def trace_call(function, tensors, is_training):
    jitted = thunder.jit(function, disable_torch_autograd=not is_training)
    leaves = [
        x.clone().requires_grad_(is_training and x.is_floating_point()) for x in tensors
    ]
    _, taken, _ = thunder.compile_data(jitted).get_computation_and_inputs(*leaves)
    places = [[x is y for y in leaves].index(True) for x in taken]
    return thunder.last_traces(jitted), thunder.last_backward_traces(jitted), places


def make_cases(label, call, stage):
    """Yields a case for each variant of the values, or none if Thunder fails.

    The first trace holds the call itself. Later ones may hold other calls in its
    place, and then those are what has to be computed.
    """
    function = call.as_function()
    tensors = [x.detach().contiguous().clone() for x in call.tensors]
    if not is_valid(function, tensors):
        return
    try:
        forward, backward, places = trace_call(function, tensors, stage == "training")
    except Exception:
        return
    traces = forward[:1] if stage == "first" else forward[-1:] + backward[-1:]
    names = [argument.name for argument in traces[0].args]
    if len(names) != len(places):
        return
    run = None if stage == "first" else run_traces(traces)

    def whole_call(*values):
        return name_arrays("result", function(*values))

    def reference(*values):
        before = [x.clone() for x in values]
        arrays = run(*(values[i] for i in places)) if run else whole_call(*values)
        for name, i in zip(names, places, strict=True):
            if not values[i].isclose(before[i], 0, 0, equal_nan=True).all():
                arrays[f"after_{name}"] = values[i]
        return arrays

    # Some of the traces that Thunder prints fail, though their call is sound.
    if evaluate(reference, tensors) is RAISES is not evaluate(whole_call, tensors):
        return
    texts = [str(trace) for trace in traces]
    for variant, values in vary(tensors, call.is_elementwise).items():
        precise = evaluate(reference, [widen(x) for x in values])
        yield Case(
            f"{label} {stage} {variant}",
            texts,
            {name: values[i] for name, i in zip(names, places, strict=True)},
            evaluate(reference, values),
            evaluate_plainly(reference, values),
            {} if precise is RAISES else precise,
        )
