"""Traces functions with Thunder, and stores what PyTorch gives, for cases.py."""

import copy
import os
import re
import sysconfig

import numpy as np
import thunder
import torch


def to_numpy(value):
    if not isinstance(value, torch.Tensor):
        return np.array(value)
    value = value.detach().clone()
    if value.dtype == torch.bfloat16:
        value = value.view(torch.uint16)
    return value.numpy()


class Recorder:
    def __init__(self):
        self.arrays = {}

    def add(self, name, function, *args, reference=None, labels=None, **options):
        """Expects what `reference`, or else `function`, gives without Thunder.

        The gradients are those of the sum of all outputs.
        """
        assert f"{name}/trace/last" not in self.arrays, name
        jitted = thunder.jit(function, **options)
        _, inputs, _ = thunder.compile_data(jitted).get_computation_and_inputs(*args)
        traces = thunder.last_traces(jitted)
        backward = thunder.last_backward_traces(jitted)[-1:]
        self.add_trace(name, "last", [traces[-1], *backward])
        names = [argument.name for argument in traces[-1].args]
        if names == [argument.name for argument in traces[0].args]:
            self.add_trace(name, "first", traces[:1])
        before = [to_numpy(value) for value in inputs]

        outputs = (reference or function)(*args)
        outputs = outputs if isinstance(outputs, (tuple, list)) else [outputs]
        expected = {
            f"result_{index}" + (f" {labels[index]}" if labels else ""): output
            for index, output in enumerate(outputs)
        }
        for variable, old, new in zip(names, before, inputs, strict=True):
            self.arrays[f"{name}/input/{variable}"] = old
            if to_numpy(new).tobytes() != old.tobytes():
                expected[f"after_{variable}"] = new
        if backward:
            sum(out.sum() for out in outputs if out.requires_grad).backward()
            for index, value in enumerate(inputs):
                if getattr(value, "grad", None) is not None:
                    expected[f"grad_{index}"] = copy.copy(value.grad)
        for key, value in expected.items():
            self.arrays[f"{name}/expected/{key}"] = to_numpy(value)

    def add_call(self, name, call, result, **inputs):
        """Writes the trace of a prim that Thunder cannot run on the CPU."""
        lines = [f"def computation({', '.join(inputs)}):"]
        for variable, value in inputs.items():
            dtype = "f32" if value.is_floating_point() else "i64"
            lines.append(f'  # {variable}: "cpu {dtype}{list(value.shape)}"')
            self.arrays[f"{name}/input/{variable}"] = to_numpy(value)
        self.add_trace(name, "last", [*lines, f"  y = {call}", "  return (y,)"])
        self.arrays[f"{name}/expected/result_0"] = to_numpy(result)

    def add_trace(self, name, stage, traces):
        text = "\n".join(map(str, traces))
        for folder in sysconfig.get_path("purelib"), os.path.dirname(__file__):
            text = text.replace(f"# {folder}/", "# ")
        text = re.sub(r" \(took \d+ milliseconds\)", "", text)
        self.arrays[f"{name}/trace/{stage}"] = np.frombuffer(text.encode(), np.uint8)

    def save(self, path):
        np.savez_compressed(path, **self.arrays)
