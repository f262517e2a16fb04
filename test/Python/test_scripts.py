# RUN: %pytest %s
"""`sonde check --script`, JAX's Python loop, and the pytest plugin."""

import json
import subprocess
import sys
from collections import Counter

import jax
import numpy as np
import pytest
import sonde
from marks import marked

pytestmark = pytest.mark.filterwarnings("ignore::sonde.HostSyncWarning")
TRAINING = """\
import itertools, torch
device = "cuda" if torch.cuda.is_available() else "cpu"
model = torch.nn.Linear(2, 2).to(device)
optimizer, scaler = torch.optim.SGD(model.parameters()), torch.amp.GradScaler()
for step in itertools.count():
    loss = model(torch.ones(2, device=device)).mean() / 1e3
    scaler.scale(loss).backward()
    scaler.step(optimizer)
    scaler.update()
    print("<b>", loss.item())
"""


def run(folder, *command):
    command = [sys.executable, "-m", *command]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def check(folder, text, *flags):
    (folder / "train.py").write_text(text)
    return run(folder, "sonde", "check", "--script", "train.py", *flags)


def test_a_script_that_never_ends(tmp_path):
    done = check(tmp_path, TRAINING, "--steps=3", "--level=2")
    lines = [
        x.split(": host sync")[0] for x in done.stdout.splitlines()[3:] if x[0] != " "
    ]
    assert done.returncode == 1 and "3 times: branch by" in done.stdout
    assert lines[:5] == [
        "At each step:",
        "train.py:8: error",
        "train.py:10: error",
        "Once, or in set-up:",
        "train.py:3: error",
    ]


def test_a_baseline_names_the_line_of_the_library(tmp_path):
    page = check(tmp_path, TRAINING, "--steps=2", "--format=html", "--write-baseline=b")
    assert page.stdout.startswith("<!doctype") and "<b>" not in page.stdout
    assert "print(&quot;&lt;b&gt;&quot;" in page.stdout
    baseline = json.loads((tmp_path / "b").read_text())
    upload, scaler, _ = baseline["syncs"]
    assert scaler["library"].startswith("grad_scaler.py: ")
    del upload["library"]
    scaler["library"] = "other.py: x.item()"
    (tmp_path / "b").write_text(json.dumps(baseline))
    done = check(tmp_path, TRAINING, "--steps=2", "--format=json", "--baseline", "b")
    report = json.loads(done.stdout)
    assert [(x["line"], x["count"], x["each_step"]) for x in report["syncs"]] == [
        (8, 2, True)
    ]


def test_an_op_that_only_cuda_has(tmp_path):
    text = """\
import torch
torch.library.define("mine::fast", "(Tensor x) -> Tensor")
torch.library.impl("mine::fast", "cuda", lambda x: x)
x = torch.ones(2).cuda()
torch.ops.mine.fast(x)
"""
    done = check(tmp_path, text, "--format=json")
    report = json.loads(done.stdout)
    assert done.returncode == 2 and [x["line"] for x in report["syncs"]] == [4]
    assert [(x["line"], "'mine.fast'" in x["text"]) for x in report["errors"]] == [
        (5, True)
    ]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("import sys; sys.exit(int(sys.argv[1]))", ["--", "3"], "after SystemExit: 3"),
        ("print(1)", [], "ran nothing of PyTorch or JAX"),
        ("import torch; torch.ones(1).item()", [], "put nothing on a GPU"),
        ("import os; os._exit(3)", [], "after SystemExit: 3"),
        ("import os, sys; os.execl(sys.executable, 'python', '-V')", [], "hands over"),
        (
            "import threading; threading.Thread(target=[].pop).start()",
            [],
            "a thread was not judged, after IndexError",
        ),
        ("open('ran', 'w')", ["--epochs=3"], "go after --"),
        ("open('ran', 'w')", ["--rules=none"], "none"),
    ],
)
def test_what_was_not_judged_does_not_pass(tmp_path, text, flags, message):
    done = check(tmp_path, text, *flags)
    assert done.returncode == 2 and message in done.stderr
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("start", "work", "waiver", "status"),
    [
        ("spawn", "import torch; torch.ones(2).sum().item()", "", 2),
        ("spawn", "import jax; float(jax.numpy.ones(2).sum())", "", 2),
        ("fork", "import torch; torch.tensor([1, 2]).tolist()", "", 0),
        ("fork", "import torch; torch.ones(2).sum()", "sonde.allow('no GPU'), ", 0),
    ],
)
def test_a_pool_of_processes(tmp_path, start, work, waiver, status):
    text = f"""\
import multiprocessing, sonde
def work():
    {work}
if __name__ == "__main__":
    import torch
    torch.ones(2, device="cuda")
    with {waiver}multiprocessing.get_context("{start}").Pool(1) as pool:
        pool.apply(work)
"""
    done = check(tmp_path, text)
    assert done.returncode == status
    assert ("a child process" in done.stderr) == bool(status)


def list_counts(done):
    return [(x["line"], x["count"]) for x in json.loads(done.stdout)["syncs"]]


def test_what_runs_after_the_last_line(tmp_path):
    text = """\
import atexit, concurrent.futures, threading, torch
x = torch.ones(2, device="cuda" if torch.version.cuda else "cpu")
def log():
    threading.main_thread().join()
    x.tolist()
threading.Thread(target=log).start()
concurrent.futures.ThreadPoolExecutor().submit(lambda: x.cpu())
atexit.register(lambda: print(x))
"""
    done = check(tmp_path, text, "--format=json")
    assert (done.returncode, sorted(list_counts(done))) == (0, [(5, 1), (7, 1), (8, 1)])


def test_a_script_that_ends_its_process_is_judged(tmp_path):
    text = "import os, torch; torch.ones(2).cuda(); os._exit(0)"
    assert check(tmp_path, text, "--level=2").returncode == 1


def test_steps_wait_for_each_optimizer_and_for_no_thread(tmp_path):
    text = """\
import threading, torch
threading.Thread(target=threading.Event().wait).start()
models = [torch.nn.Linear(2, 1, device="cuda") for _ in range(2)]
optimizers = [torch.optim.SGD(model.parameters()) for model in models]
while True:
    for model, optimizer in zip(models, optimizers):
        loss = model(torch.ones(2, device="cuda"))
        loss.backward()
        optimizer.step()
    loss.item()
"""
    assert list_counts(check(tmp_path, text, "--steps=2", "--format=json")) == [(10, 2)]


def test_each_group_has_its_own_backend(tmp_path):
    text = """\
import torch, torch.distributed as dist, torch.distributed.fsdp as fsdp
dist.init_process_group("nccl", store=dist.HashStore(), rank=0, world_size=1)
gloo, x = dist.new_group(backend="gloo"), torch.ones(2, device="cuda")
assert (dist.get_backend(gloo), dist.get_backend(dist.new_group())) == ("gloo", "nccl")
dist.all_gather_object([None], 1, group=gloo)
dist.barrier(gloo)
dist.all_reduce(torch.ones(2), group=gloo)
dist.all_reduce(x, group=gloo)
dist.all_reduce(x)
fsdp.fully_shard(torch.nn.Linear(2, 1, device="cuda"))(x).item()
"""
    done = check(tmp_path, text, "--format=json")
    assert (done.returncode, list_counts(done)) == (0, [(8, 1), (10, 1)])


def test_ddp_with_gloo(tmp_path):
    text = """\
import torch, torch.distributed as dist
dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
for device in "cpu", "cuda":
    model = torch.nn.Linear(2, 2, device=device)
    model = torch.nn.parallel.DistributedDataParallel(model)
    for _ in range(5):
        loss = model(torch.ones(2, device=device)).sum()
        loss.backward()
"""
    syncs = json.loads(check(tmp_path, text, "--format=json").stdout)["syncs"]
    assert [(x["op"], x["count"]) for x in syncs if x["line"] == 8] == [
        ("gloo.allreduce_", 5)
    ]


def test_collectives_and_unused_parameters(tmp_path):
    text = """\
import torch, torch.distributed as dist
from torch.distributed._functional_collectives import all_reduce
dist.init_process_group("nccl", store=dist.HashStore(), rank=0, world_size=1)
gloo, x = dist.new_group(backend="gloo"), torch.ones(2, device="cuda")
models = [torch.nn.Linear(2, 2, device="cuda") for _ in range(2)]
models[1].unused = torch.nn.Parameter(x.clone())
wrap = torch.nn.parallel.DistributedDataParallel
used, unused = (wrap(model, find_unused_parameters=True) for model in models)
for _ in range(3):
    dist.reduce_scatter(x, [x.clone()], group=gloo)
    all_reduce(x, "sum", gloo).wait()
    all_reduce(x, "sum", dist.group.WORLD).wait()
    used(x).sum().backward()
    unused(x).sum().backward()
"""
    counts = list_counts(check(tmp_path, text, "--format=json"))
    assert counts == [(8, 2), (10, 3), (11, 3), (14, 3)]


def test_distributed_tensors(tmp_path):
    text = """\
import torch, torch.distributed as dist
from torch.distributed import fsdp, tensor
from torch.distributed.tensor import parallel
dist.init_process_group("nccl", store=dist.HashStore(), rank=0, world_size=1)
mesh = dist.init_device_mesh("cuda", (1,))
model = torch.nn.Sequential(*[torch.nn.Linear(2, 2, device="cuda") for _ in range(3)])
plan = {"0": parallel.ColwiseParallel(), "1": parallel.RowwiseParallel()}
parallel.parallelize_module(model, mesh, plan)
fsdp.fully_shard(model[2], mesh=mesh)
optimizer = torch.optim.AdamW(model.parameters())
for _ in range(3):
    model(torch.ones(2, device="cuda")).sum().backward()
    optimizer.step()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1).item()
    torch.equal(model[0].weight, model[0].weight)
    (model[0].weight + 1).to_local().tolist()
tensor.randn(2, device_mesh=mesh).uniform_()
torch.empty_like(model[0].weight, device="cpu").to_local().tolist()
torch.cuda.nccl.version()
"""
    done = check(tmp_path, text, "--format=json")
    counts = list_counts(done)
    assert done.returncode == 0 and {line for line, _ in counts} == {14, 15, 16, 17}
    assert [x for x in counts if x[0] in (14, 16)] == [(14, 3), (16, 3)]


def test_the_body_of_a_custom_operator(tmp_path):
    text = """\
import torch
@torch.library.custom_op("mine::scale", mutates_args=())
def scale(x: torch.Tensor) -> torch.Tensor:
    return x * x.sum().item()
@torch.library.custom_op("mine::copy", mutates_args=(), device_types="cpu")
def copy(x: torch.Tensor) -> torch.Tensor:
    return x.clone()
@copy.register_kernel("cuda")
def _(x):
    return x + len(x.tolist())
scale.register_autograd(lambda _, gradient: scale(gradient))
for device in "cpu", "cuda", "cuda", "cuda":
    x = torch.ones(2, device=device, requires_grad=True)
    scale(x).sum().backward()
    copy(x.detach())
"""
    done = check(tmp_path, text, "--format=json")
    assert (done.returncode, done.stderr) == (0, "")
    counts = Counter()
    for line, count in list_counts(done):
        counts[line] += count
    assert counts == {4: 6, 10: 3}


def test_a_cuda_kernel_that_cannot_be_seen(tmp_path):
    text = """\
import sonde, torch
torch.library.define("mine::both", "(Tensor x) -> Tensor")
torch.library.impl("mine::both", ["cpu", "cuda"], torch.clone)
x = torch.ones(2, device="cuda")
with sonde.allow("it only launches a kernel"):
    torch.ops.mine.both(x)
torch.ops.mine.both(x)
"""
    done = check(tmp_path, text, "--format=json")
    (error,) = json.loads(done.stdout)["errors"]
    assert (done.returncode, error["line"]) == (2, 7)


def test_ddp_with_nccl(tmp_path):
    text = """\
import torch, torch.distributed as dist
def main(rank):
    dist.init_process_group("nccl", "file://STORE", rank=rank, world_size=1)
    torch.cuda.set_device(rank)
    model = torch.nn.Linear(2, 2, device=rank)
    model = torch.nn.parallel.DistributedDataParallel(model, device_ids=[rank])
    optimizer = torch.optim.Adam(model.parameters())
    for _ in range(3):
        loss = model(torch.ones(2, device=rank)).sum()
        loss.backward()
        optimizer.step()
        dist.all_reduce(loss.detach())
        dist.barrier(device_ids=[rank])
    dist.destroy_process_group()
torch.multiprocessing.spawn(main, nprocs=torch.cuda.device_count())
""".replace("STORE", str(tmp_path / "store"))
    done = check(tmp_path, text, "--format=json")
    assert (done.returncode, list_counts(done)) == (0, [(6, 1), (13, 3), (9, 1)])


@jax.jit
def halve(x):
    x = jax.lax.scan(lambda x, _: (x + 1, None), x, length=2)[0]
    return jax.lax.while_loop(lambda x: x.sum() > 1, lambda x: x / 2, x)


@pytest.mark.parametrize(
    ("read", "kind"),
    [
        (float, "scalar-read"),
        (lambda x: x.item(), "scalar-read"),
        (np.asarray, "d2h-copy"),
        (np.isnan, "d2h-copy"),
        (lambda x: np.asarray(x.astype("bfloat16")), "d2h-copy"),
        (jax.device_get, "d2h-copy"),
        (print, "print"),
        (lambda x: f"{x:.2f}", "print"),
        (jax.block_until_ready, "wait"),
        (lambda x: jax.block_until_ready([x, x]), "wait"),
    ],
)
def test_the_loop_around_jax(read, kind):
    def loop(x):
        for _ in range(3):
            x = halve(x)
            read(x.sum())

    syncs = sonde.check(loop, jax.numpy.ones(3))
    assert [(s.kind, s.count) for s in syncs] == [(kind, 3), ("loop-bound", 3)]


@pytest.mark.parametrize(
    ("solve", "kinds"),
    [
        (jax.numpy.linalg.eig, ["callback"]),
        (lambda x: jax.lax.linalg.qr(x, pivoting=True), ["callback"]),
        (jax.numpy.linalg.eigh, []),
    ],
)
def test_a_solver_of_jax_that_a_gpu_leaves_to_the_host(solve, kinds):
    syncs = sonde.check(lambda x: solve(x), jax.numpy.eye(2))
    assert [x.kind for x in syncs] == kinds


def test_a_block_sees_jax():
    x = jax.numpy.ones(3)
    with sonde.check() as found:
        if jax.random.normal(jax.random.key(0), x.shape).sum() > x[0]:  # read
            x = x + 1
    assert [(s.kind, (s.file, s.line)) for s in found.syncs] == [
        ("branch", marked("read"))
    ]
    assert sonde.check(halve, x) == []
    assert len(sonde.check(halve, x, cases=["xla-control-flow"])) == 1


def test_a_function_that_is_compiled_ahead_of_time():
    x = jax.numpy.ones(3)
    syncs = sonde.check(lambda: halve.lower(x).compile()(x))
    assert [sync.kind for sync in syncs] == ["loop-bound"]
    earlier = halve.lower(x).compile()
    with pytest.raises(sonde.ToolError, match="lower it during the check"):
        sonde.check(lambda: earlier(x))


def test_a_waiver_holds_in_a_jitted_function_and_for_one_call(tmp_path):
    text = """\
import jax, sonde
@jax.jit
def waived(x):
    with sonde.allow("it converges"):
        return jax.lax.while_loop(lambda x: x < 9, lambda x: x + 1, x * 2)
@jax.jit
def other(x):
    return jax.lax.while_loop(lambda x: x < 9, lambda x: x + 1, x)
with sonde.allow("warm-up"):
    other(1)
for _ in range(2):
    waived(1), other(1)
"""
    done = check(tmp_path, text, "--format=json")
    report = json.loads(done.stdout)
    assert list_counts(done) == [(8, 2)] and report["stale_waivers"] == []
    assert [(x["line"], x["count"]) for x in report["waived"]] == [(8, 1), (5, 2)]


def test_a_jax_script(tmp_path):
    text = """\
import jax
step = jax.jit(lambda w: w - jax.grad(lambda w: (w * w).sum())(w) / 9)
w = jax.numpy.ones(2)
while True:
    w = step(w)
    print(w)
"""
    report = json.loads(check(tmp_path, text, "--steps=4", "--format=json").stdout)
    assert [(x["line"], x["count"]) for x in report["syncs"]] == [(6, 4)]


def test_a_jax_script_finds_a_gpu(tmp_path):
    text = """\
import jax
jax.config.update("jax_platforms", "cuda")
assert jax.default_backend() == "gpu" and jax.device_count("cuda")
print(jax.device_put(1.0, jax.devices("gpu")[0]) + 1)
"""
    done = check(tmp_path, text, "--format=json")
    assert (done.returncode, list_counts(done)) == (0, [(4, 1)])


def test_the_gpu_of_jax_ends_with_the_check():
    sonde.check(lambda: jax.device_put(1.0, jax.devices("gpu")[0]) + 1)
    assert jax.default_backend() == "cpu"
    with pytest.raises(RuntimeError, match="gpu"):
        jax.devices("gpu")


def test_the_plugin_fails_the_test_itself(tmp_path):
    (tmp_path / "test_mine.py").write_text("""\
import pytest, torch
@pytest.mark.sonde
def test_marked():
    torch.ones(1, device="cuda").item()
@pytest.mark.sonde(level=1)
def test_only_warned():
    torch.ones(1, device="cuda").item()
x = torch.ones(1)
def test_unmarked():
    x.item()
""")
    command = "pytest", "-p", "sonde.pytest_plugin", "-q"
    assert "1 failed, 2 passed" in run(tmp_path, *command).stdout
    assert "2 failed, 1 passed" in run(tmp_path, *command, "--sonde").stdout


def test_collection_and_fixtures_find_the_gpu(tmp_path):
    (tmp_path / "test_mine.py").write_text("""\
import pytest, torch
from torch.utils.flop_counter import FlopCounterMode
@pytest.fixture
def x(monkeypatch):
    monkeypatch.setattr(torch, "load", lambda: "mocked")
    with FlopCounterMode(display=False) as counter:
        yield torch.ones(2, 2).cuda()
    assert counter.get_total_flops() == 16
@pytest.fixture
def model():
    return torch.nn.Linear(2, 2)
@pytest.mark.sonde
def test_fine(x):
    assert (x @ x).is_cuda and torch.load() == "mocked"
def test_no_mode_is_left():
    assert not any("Flop" in str(mode) for mode in MODES())
def test_waits_for_a_model(model):
    model.bias.tolist()
@pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs a GPU")
def test_waits_on_a_gpu():
    torch.ones(2).cuda()
MODES = torch.utils._python_dispatch._get_current_dispatch_mode_stack
""")
    command = "pytest", "-p", "sonde.pytest_plugin", "-q"
    assert "3 passed, 1 skipped in" in run(tmp_path, *command).stdout
    output = run(tmp_path, *command, "--sonde").stdout
    assert "2 failed, 2 passed in" in output
    assert output.count("FAILED test_mine.py::test_waits") == 2
