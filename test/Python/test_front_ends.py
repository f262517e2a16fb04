# RUN: %pytest %s
"""One call has one answer as a recording, in Thunder and in torch-mlir. And the
command reads what those projects print. The kinds are model-labelled."""

import json
import subprocess
import sys

import jax
import pytest
import sonde
import thunder
import torch
from torch_mlir import fx

pytestmark = pytest.mark.filterwarnings("ignore")

# After each call come its kinds, and the front ends that lack it or lower it away.
CALLS = [
    ("v.masked_fill(m, s)", "scalar-read", "torch-mlir"),
    ("v.masked_fill(m, 0.0)", "", ""),
    ("v.index_fill(0, i, s)", "scalar-read", "torch-mlir"),
    ("v.histc(4)", "scalar-read", ""),
    ("v.histc(4, 0, 1)", "", ""),
    ("v.nanmedian()", "scalar-read", ""),
    ("torch.searchsorted(v, v, sorter=i)", "scalar-read", ""),
    ("torch.searchsorted(v, v)", "", ""),
    ("torch.linalg.matrix_norm(x, 2)", "error-check", ""),
    ("torch.linalg.matrix_norm(x)", "", ""),
    ("torch.linalg.norm(x, 2)", "error-check", ""),
    ("torch.linalg.norm(v, 2)", "", ""),
    ("torch.linalg.matrix_power(x, -1)", "error-check", "torch-mlir"),
    ("torch.linalg.inv_ex(x, check_errors=True)[0]", "error-check", ""),
    ("torch.linalg.matrix_exp(x)", "d2h-copy", ""),
    ("torch.cholesky_inverse(x)", "error-check", ""),
    ("torch.normal(v, v)", "error-check", "thunder"),
    ("x[[0, 1]]", "h2d-copy", ""),
    ("x[:, [0, 1]]", "h2d-copy", ""),
    ("x[i][1:, 2:3]", "", ""),
    ("x[m]", "dynamic-shape", "thunder"),
    ("put(x, i, 1.0)", "h2d-copy", ""),
    ("put(x, i, s)", "", ""),
    ("put(x, m, 1.0)", "", ""),
    ("put(x, (m, i[:2]), 0.0)", "dynamic-shape", ""),
    ("v.repeat_interleave(i)", "dynamic-shape", "thunder"),
    ("v.repeat_interleave(i, output_size=5)", "", "thunder"),
    ("torch.nn.functional.one_hot(i, 3)", "", ""),
    ("v.unique()", "dynamic-shape", "thunder"),
]
INPUTS = (
    torch.eye(4) + 1,
    torch.arange(4.0),
    torch.tensor(0.5),
    torch.tensor([0, 2, 1, 2]),
    torch.tensor([True, False, True, False]),
)


def put(tensor, index, value):
    copy = tensor.clone()
    copy[index] = value
    return copy


class Model(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return self.function(*inputs)


def check_file(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    command = [sys.executable, "-m", "sonde", "check", path, "--format=json"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    assert report["errors"] == report["not_judged"] == []
    return report["syncs"]


@pytest.mark.parametrize("front_end", ["recording", "thunder", "torch-mlir"])
@pytest.mark.parametrize(("code", "kinds", "lacking"), CALLS)
def test_a_call(code, kinds, lacking, front_end, tmp_path):
    if front_end == lacking:
        pytest.skip("the call does not reach this front end")
    function = eval(f"lambda x, v, s, i, m: {code}")
    if front_end == "torch-mlir":
        module = fx.export_and_import(Model(function), *INPUTS).operation
        syncs = check_file(
            tmp_path / "a.mlir", module.get_asm(print_generic_op_form=True)
        )
        found = [sync["kind"] for sync in syncs]
    else:
        model = thunder.jit(function) if front_end == "thunder" else function
        found = [sync.kind for sync in sonde.check(model, *INPUTS)]
    assert found == kinds.split()


def test_the_usual_form_of_torch_mlir(tmp_path):
    text = str(fx.export_and_import(Model(torch.nonzero), INPUTS[1]))
    (sync,) = check_file(tmp_path / "a.mlir", text)
    assert "torch.aten.nonzero" in text.splitlines()[sync["line"] - 1]


@pytest.mark.parametrize("form", ["text", "bytecode"])
def test_the_usual_forms_of_jax(tmp_path, form):
    def eig(x):
        return jax.numpy.linalg.eig(x)

    x = jax.numpy.eye(2)
    exported = jax.export.export(
        jax.jit(eig),
        platforms=["cuda"],
        disabled_checks=[
            jax.export.DisabledSafetyCheck.custom_call("cuhybrid_eig_real")
        ],
    )(x)
    content = (
        exported.mlir_module() if form == "text" else exported.mlir_module_serialized
    )
    (sync,) = check_file(tmp_path / "a", content)
    assert (sync["file"], sync["line"]) == (__file__, eig.__code__.co_firstlineno + 1)


def test_thunderfx_takes_no_move_for_a_download(tmp_path):
    from thunder.dynamo import thunderfx

    for target, kinds in (
        (lambda x, y: x.to(y.device, torch.half) + y, []),
        (lambda x, y: x.to("cpu", torch.half) * 2, ["d2h-copy"]),
    ):
        compiled = thunderfx(target)
        compiled(INPUTS[1], INPUTS[1] + 1)
        (trace,) = compiled.last_traces
        assert [x["kind"] for x in check_file(tmp_path / "a.py", str(trace))] == kinds
