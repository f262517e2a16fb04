# RUN: %pytest %s
"""Code that PyTorch's modes do not see. It is judged, or named as not judged."""

import functools
import importlib.util
import subprocess
import sys
import sysconfig
import types
from types import ModuleType

import pytest
import sonde
import torch
from marks import marked
from torch._C import DisableTorchFunction
from torch._subclasses import FakeTensorMode, fake_tensor
from torch.utils._pytree import tree_map_only
from transformers.utils import is_tracing

pytestmark = pytest.mark.filterwarnings("ignore::sonde.HostSyncWarning")
# What pybind11 would make of it. PyTorch's headers take too long to compile.
EXTENSION = """\
#include <Python.h>
static PyObject *same(PyObject *module, PyObject *x) { return Py_NewRef(x); }
static PyMethodDef functions[] = {
    {"launch", same, METH_O, "launch(arg0: torch.Tensor) -> torch.Tensor"},
    {"other", same, METH_O, "other(arg0: object) -> object"},
    {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "mine", 0, 0, functions};
PyObject *PyInit_mine(void) { return PyModuleDef_Init(&module); }
"""
LIBRARY = """\
import torch
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode, is_fake
def read(x):
    if not isinstance(x, FakeTensor): x.item()
    if not is_fake(x): x.item()
    if not isinstance(x, torch._subclasses.FakeTensor): x.item()
def infer_shapes():
    with FakeTensorMode():
        assert isinstance(torch.ones(1), FakeTensor)
"""


def kinds(syncs):
    return [sync.kind for sync in syncs]


def test_a_function_of_an_extension(tmp_path, monkeypatch):
    path, headers = tmp_path / "mine.so", sysconfig.get_path("include")
    command = ["cc", "-shared", "-fPIC", "-I", headers, "-xc", "-", "-o", path]
    subprocess.run(command, input=EXTENSION, text=True, check=True)
    spec = importlib.util.spec_from_file_location("mine", path)
    mine = importlib.util.module_from_spec(spec)
    with sonde.check(level=2):
        spec.loader.exec_module(mine)
        x = torch.ones(2, device="cuda")
        mine.launch(torch.ones(2))
        mine.other(x)
        with sonde.allow("it only launches a kernel"):
            mine.launch(x)
    launch = mine.launch
    with pytest.raises(sonde.ToolError, match=r"'mine\.launch'"), sonde.check(level=2):
        spec.loader.exec_module(mine)
        mine.launch(x)
    monkeypatch.setitem(sys.modules, "mine", mine)
    with pytest.raises(sonde.ToolError, match=r"'mine\.launch'"), sonde.check(level=2):
        mine.launch(x)
    assert mine.launch is launch
    user = types.ModuleType("user")
    user.imported = launch
    monkeypatch.setitem(sys.modules, "user", user)
    with pytest.raises(sonde.ToolError, match=r"'mine\.launch'"), sonde.check(level=2):
        user.imported(x)
    assert user.imported is launch
    holder, bound = types.SimpleNamespace(own=launch), functools.partial(launch, x)
    calls = lambda: launch(x), lambda: holder.own(x), lambda: bound()
    calls += (lambda: list(map(launch, [x])),)
    for call in calls if sys.version_info >= (3, 12) else ():
        with pytest.raises(sonde.ToolError, match=r"'mine\.launch'"):
            sonde.check(call, level=2)
        assert sonde.check(sonde.allow("it only launches")(call), level=2) == []
    assert sonde.check(lambda: mine.launch(torch.ones(2)), level=2) == []


def test_a_stream_of_any_device():
    """With a real GPU, `torch.accelerator` gives such a one."""
    wait = torch.Stream.synchronize
    on_gpu = torch.Stream(stream_id=0, device_index=0, device_type=1)
    on_cpu, event = torch.Stream("cpu"), torch.Event("cpu")
    with sonde.check() as found:
        on_cpu.synchronize()
        event.synchronize()
        on_gpu.synchronize()  # sync
    assert [(x.kind, x.line) for x in found.syncs] == [("wait", marked("sync")[1])]
    assert torch.Stream.synchronize is wait


@pytest.mark.parametrize("is_imported", [False, True])
def test_a_program_that_switches_torch_function_off(is_imported):
    class Refusing(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, *_, **__):
            raise AssertionError

    def read(x):
        off = DisableTorchFunction if is_imported else torch._C.DisableTorchFunction
        with Refusing(), off():
            x.tolist()
            x.cpu()
            torch.tensor([1.0], device=x.device)
            assert type(torch.exp(x)) is torch.Tensor

    syncs = sonde.check(read, torch.ones(2).as_subclass(Logged))
    assert kinds(syncs) == ["d2h-copy", "d2h-copy", "h2d-copy"]
    assert vars(torch._C)["DisableTorchFunction"] is DisableTorchFunction


def test_an_operator_from_cpp():
    relu = torch.ops._test.leaky_relu
    assert sonde.check(lambda: relu(torch.ones(2)), level=2) == []
    with pytest.raises(sonde.ToolError, match=r"'_test\.leaky_relu'"):
        sonde.check(lambda x: relu(x), torch.ones(2), level=2)


def test_a_copy_in_torchscript():
    def follow(x):
        return x.float().to(x.device)

    def fetch(x):
        return x.cpu()

    follow, fetch = torch.jit.script(follow), torch.jit.script(fetch)
    assert sonde.check(follow, torch.ones(2), level=2) == []
    assert sonde.check(lambda: fetch(torch.ones(2)), level=2) == []
    with pytest.raises(sonde.ToolError, match="'fetch' holds 'aten::cpu'"):
        sonde.check(fetch, torch.ones(2), level=2)


class Logged(torch.Tensor):
    @classmethod
    def __torch_function__(cls, func, types, args=(), kwargs=None):
        if func is torch.exp:
            args[0].as_subclass(torch.Tensor).cpu()
        return super().__torch_function__(func, types, args, kwargs)


class Wrapper(torch.Tensor):
    def __new__(cls, inner):
        wrapper = cls._make_wrapper_subclass(cls, inner.shape, device=inner.device)
        wrapper.inner = inner
        return wrapper

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        args = tree_map_only(cls, lambda x: x.inner, args)
        if func is torch.ops.aten.exp.default:
            args[0].tolist()
        return cls(func(*args))


@pytest.mark.parametrize("wrap", [lambda x: x.as_subclass(Logged), Wrapper])
def test_the_body_of_a_subclass(wrap):
    x = wrap(torch.ones(2))
    syncs = sonde.check(lambda: [torch.exp(x.sin()) for _ in range(3)])
    assert [(sync.kind, sync.count) for sync in syncs] == [("d2h-copy", 3)]


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x.to(torch.bfloat16),
        lambda x: x.to("cuda", torch.bfloat16),
        lambda x: torch.zeros_like(x, device="cuda"),
    ],
)
def test_the_body_of_a_subclass_that_gets_a_device(convert):
    class Reading(Wrapper):
        @classmethod
        def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
            args[0].inner.sum().item()
            return Wrapper(func(args[0].inner, **kwargs))

    with sonde.check() as found:
        assert convert(Reading(torch.ones(2, device="cuda"))).inner.is_cuda
    assert [(sync.kind, sync.count) for sync in found.syncs] == [("scalar-read", 1)]


def test_a_switch_from_before_the_check():
    def read(x, off=DisableTorchFunction):
        with off():
            x.tolist()

    with pytest.raises(sonde.ToolError, match="'tolist' was not judged"):
        sonde.check(read, torch.ones(2), level=2)


def test_a_wrapper_is_where_its_parts_are():
    with sonde.check() as found:
        Wrapper(torch.ones(2)).exp()
        assert Wrapper(torch.ones(2, device="cuda", requires_grad=True)).is_cuda
        Wrapper(torch.ones(2, device="cuda")).exp()
    assert [(sync.kind, sync.count) for sync in found.syncs] == [("d2h-copy", 1)]


def test_a_part_that_a_wrapper_keeps_on_the_host():
    with sonde.check() as found:
        wrapper, sizes = Wrapper(torch.ones(2, device="cuda")), torch.tensor([2])
        wrapper.sizes = sizes
        wrapper.sin()
        sizes.item()
        assert torch.Tensor._make_wrapper_subclass(Wrapper, [2], device="cuda").is_cuda
    assert found.syncs == []


def test_a_library_does_not_learn_that_tensors_are_fake(monkeypatch):
    with FakeTensorMode():
        x = torch.ones(1)
    early, late = ModuleType("early"), ModuleType("late")
    monkeypatch.setitem(sys.modules, "early", early)
    monkeypatch.setitem(sys.modules, "late", late)
    exec(LIBRARY, vars(early))
    with sonde.check() as found:
        exec(LIBRARY, vars(late))
        for library in early, late:
            library.read(x)
            library.infer_shapes()
        assert not is_tracing(x)
    assert kinds(found.syncs) == ["scalar-read"] * 3
    assert [sync.count for sync in found.syncs] == [2] * 3
    assert is_tracing(x)
    assert early.FakeTensor is late.FakeTensor is fake_tensor.FakeTensor is type(x)


@pytest.mark.parametrize(
    ("shape", "count"),
    [((200, 200), 0), ((99, 16, 16), 0), ((16, 17, 17), 0), ((17, 17, 17), 1)],
)
def test_magma_takes_some_batches(shape, count):
    def factor(x):
        return torch.linalg.det(x)

    assert sonde.check(factor, torch.rand(shape)) == []
    assert len(sonde.check(factor, torch.rand(shape), cases=["magma"])) == count


def test_grouped_products_before_hopper():
    def multiply(x, offsets):
        return torch._grouped_mm(x, x.new_ones(1, 8, 8), offsets)

    inputs = torch.ones(8, 8).bfloat16(), torch.tensor([8]).int()
    assert sonde.check(multiply, *inputs) == []
    assert kinds(sonde.check(multiply, *inputs, cases=["before-hopper"])) == [
        "d2h-copy"
    ]
