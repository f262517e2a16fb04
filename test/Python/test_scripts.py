# RUN: %pytest %s
"""`sonde check --script`, JAX's Python loop, and the pytest plugin."""

import json
import subprocess
import sys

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
        ("open('ran', 'w')", ["--epochs=3"], "go after --"),
        ("open('ran', 'w')", ["--rules=none"], "none"),
    ],
)
def test_what_was_not_judged_does_not_pass(tmp_path, text, flags, message):
    done = check(tmp_path, text, *flags)
    assert done.returncode == 2 and message in done.stderr
    assert not (tmp_path / "ran").exists()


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
    found = [(x["line"], x["count"]) for x in json.loads(done.stdout)["syncs"]]
    assert (done.returncode, found) == (0, [(6, 1), (13, 3)])


@jax.jit
def halve(x):
    x = jax.lax.scan(lambda x, _: (x + 1, None), x, length=2)[0]
    return jax.lax.while_loop(lambda x: x.sum() > 1, lambda x: x / 2, x)


@pytest.mark.parametrize(
    ("read", "kind"),
    [
        (float, "scalar-read"),
        (lambda x: x.item(), "scalar-read"),
        (lambda x: np.asarray(x), "d2h-copy"),
        pytest.param(
            np.asarray,
            "d2h-copy",
            marks=pytest.mark.xfail(
                sys.version_info < (3, 12),
                reason="without __buffer__, a name bound before the check is not seen",
                strict=True,
            ),
        ),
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
