# RUN: %pytest %s
"""What a watch stores and costs, and that it leaves a run as it is."""

import gc
import json
import os
import re
import runpy
import signal
import subprocess
import sys
import textwrap
import tracemalloc
import warnings
import weakref
from collections import Counter

import numpy as np
import pytest
import sonde
import torch
from marks import find_nan, read_report
from sonde._torch import handover, sights
from torch import nn
from torch.nn import functional

pytestmark = pytest.mark.filterwarnings("ignore::sonde.NanWarning")


def make_model():
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
    return nn.Sequential(layer, nn.Linear(8, 5))


def train(model, steps=3):
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in range(steps):
        optimizer.zero_grad()
        scores = model(torch.randn(2, 3, 8)).flatten(0, 1)
        labels = torch.randint(5, [6])
        loss = functional.cross_entropy(
            scores, labels, torch.rand(5), label_smoothing=0.1
        )
        (loss + scores.prod() + scores.cumprod(1).mean()).backward()
        optimizer.step()
    return model.state_dict(), torch.get_rng_state()


@pytest.mark.parametrize("probes", [["nan"], ["nan", "stats", "dump"]])
def test_the_bits_of_a_plain_run(probes):
    with sonde.watch(probes=probes):
        watched = train(make_model())
    torch.testing.assert_close(watched, train(make_model()), rtol=0, atol=0)


def test_inference_keeps_its_fast_path():
    model, x = make_model().eval(), torch.randn(2, 3, 8)
    linear, strided = nn.Linear(64, 64), torch.randn(3, 5, 64).transpose(0, 1)
    with torch.inference_mode():
        assert torch.equal(sonde.watch(linear)(strided), linear(strided))
        assert torch.equal(sonde.watch(model)(x), model(x))


def test_one_sync_for_each_step(monkeypatch):
    monkeypatch.setattr(sights, "HOST_DEVICES", frozenset())
    model = nn.Sequential(*(nn.Linear(4, 4) for _ in range(9)))
    optimizer, x = torch.optim.SGD(model.parameters(), 0.1), torch.ones(4)

    @sonde.watch
    def step():
        model(x).sum().backward()
        optimizer.step()

    with pytest.warns(sonde.HostSyncWarning), sonde.check() as found:
        for _ in range(5):
            step()
    assert sum(sync.count for sync in found.syncs) == 5


def test_memory_is_flat():
    weight = torch.ones(2, requires_grad=True)
    optimizer = torch.optim.SGD([weight], 0.0)

    def measure(steps):
        for _ in range(steps):
            (weight + (-weight.detach()).log().nan_to_num()).sum().backward()
            optimizer.step()
        gc.collect()
        sys._clear_type_cache()
        return tracemalloc.get_traced_memory()[0]

    with sonde.watch(level=2):
        measure(10)
        tracemalloc.start()
        early, late = measure(100), measure(1000)
        tracemalloc.stop()
    assert late - early < 20_000


def test_the_run_folder(tmp_path):
    def step():
        torch.div(torch.tensor([1.0, 0.0]), 0, rounding_mode="trunc").sum().item()

    site = find_nan(step, run=tmp_path)
    stored = read_report(tmp_path)
    assert stored["complete"]
    assert stored["first_nan"] == vars(site)
    assert (site.count, site.shape, site.index) == (1, [2], [1])
    program = (tmp_path / "step.mlir").read_text()
    assert f'"{site.probe}"' in program
    assert "holds NaN" in program
    replay = [sys.executable, tmp_path / "nan/reproducer.py"]
    assert subprocess.check_output(replay, text=True) == "tensor([inf, nan])\n"


@pytest.mark.parametrize("host_devices", [{"cpu"}, set()])
def test_stats_and_dumps(tmp_path, monkeypatch, host_devices):
    monkeypatch.setattr(sights, "HOST_DEVICES", host_devices)
    model = nn.Sequential(nn.Identity(), nn.Sequential(nn.Tanh()), nn.Sigmoid())
    options = dict(probes=["stats", "dump"], select=["1", "exp"], steps=range(1, 3))
    watched = sonde.watch(lambda x: model(x).exp(), run=tmp_path, **options)
    for step in range(4):
        watched(torch.arange(3.0) + step)

    hit = {x["op"]: x for x in read_report(tmp_path)["probes"] if x["values"]}
    assert {op: x["hits"] for op, x in hit.items()} == {"aten.tanh": 2, "aten.exp": 2}
    expected = np.tanh([2, 3, 4])
    (seen,) = hit["aten.tanh"]["values"]
    assert (seen["max"], seen["std"]) == pytest.approx(
        (expected.max(), expected.std()), 1e-4
    )
    dumps = [np.load(path) for path in (tmp_path / "dumps").iterdir()]
    assert any(np.allclose(dump, expected) for dump in dumps)


def test_what_was_not_judged_is_said():
    with pytest.warns(RuntimeWarning, match="judged nothing"), sonde.watch():
        pass
    with pytest.warns(RuntimeWarning, match="'blcks' has matched no"):
        find_nan(torch.ones, 1, probes=["stats"], select=["blcks"])
    with pytest.raises(ValueError, match="not 'time'"):
        sonde.watch(probes=["time"])


def test_a_failure_undoes_everything(tmp_path):
    def get_state():
        hooks = sys.modules["torch.optim.optimizer"]._global_optimizer_pre_hooks
        matmul = torch._C._dispatch_dump("aten::matmul")
        modes = torch._C._len_torch_dispatch_stack()
        return (
            dict(vars(torch.Tensor)),
            dict(vars(torch.autograd)),
            dict(hooks),
            matmul,
            modes,
        )

    def fail(gradient):
        raise KeyError

    before, x = get_state(), torch.ones(2, requires_grad=True)
    x.register_hook(fail)
    with pytest.raises(KeyError), sonde.watch(run=tmp_path):
        x.prod().backward()
    assert get_state() == before
    assert read_report(tmp_path)["complete"]


def test_a_failing_node_leaves_no_mode():
    x = torch.ones(2, requires_grad=True) * 2
    with sonde.watch():
        product = x.prod()
        x.add_(1)
        with pytest.raises(RuntimeError, match="inplace"):
            product.backward()
        del product
        gc.collect()
        assert torch._C._len_torch_dispatch_stack() == 1
    assert torch._C._len_torch_dispatch_stack() == 0


def test_the_inputs_of_gradients_are_not_kept():
    with sonde.watch():
        x = torch.ones(2, requires_grad=True)
        torch.autograd.grad(x.sum(), x)
        reference = weakref.ref(x)
        del x
        assert reference() is None


def run_script(folder, text, *flags, launcher=()):
    (folder / "train.py").write_text(textwrap.dedent(text).lstrip())
    command = [sys.executable, *launcher, "-m", "sonde", "watch", "train.py", *flags]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_the_command(tmp_path):
    script = """
        import sys, torch
        print(torch.tensor(float(sys.argv[1])).log().item())
    """
    done = run_script(tmp_path, script, "--format=json", "--", "-1")
    site = json.loads(done.stdout)["first_nan"]
    assert (done.returncode, site["op"], site["line"]) == (1, "aten.log", 2)
    assert run_script(tmp_path, script, "--", "1").returncode == 0
    failed = run_script(tmp_path, script, "--", "one")
    assert failed.returncode == 2
    assert "ValueError" in failed.stderr
    assert run_script(tmp_path, "print(1)").returncode == 2


def run_sonde(*words):
    command = [sys.executable, "-m", "sonde", *words]
    return subprocess.run(command, capture_output=True, text=True)


def descend(shifts, has_optimizer=True):
    model = nn.Linear(2, 2)
    optimizer = torch.optim.SGD(model.parameters(), 0) if has_optimizer else None
    for shift in shifts:
        loss = (model(torch.ones(3, 2)).t() + shift).sqrt().sum()
        loss.backward()
        if optimizer:
            optimizer.step()
    return f"{loss:.1f}"


@pytest.mark.parametrize("has_optimizer", [False, True])
@pytest.mark.parametrize("shift", [9, -9])
def test_stats_changes_no_count_and_no_name(tmp_path, has_optimizer, shift):
    sites = []
    for probes in ["nan"], ["nan", "stats"]:
        shifts = 9, 9, shift, 9, 9
        sites.append(
            find_nan(descend, shifts, has_optimizer, probes=probes, run=tmp_path)
        )
        assert read_report(tmp_path)["ranks"][0]["steps"] == 5
    assert len({site and site.probe for site in sites}) == 1


def test_a_chosen_step_with_no_optimizer(tmp_path):
    find_nan(descend, [9] * 5, False, probes=["stats"], steps=[3], run=tmp_path)
    assert json.loads((tmp_path / "steps.jsonl").read_text())["step"] == 3


def test_a_long_run_stores_few_hits(tmp_path):
    find_nan(descend, [9] * 50, probes=["stats"], max_hits=2, run=tmp_path)
    lines = (tmp_path / "hits.jsonl").read_text().splitlines()
    assert max(Counter(json.loads(x)["probe"] for x in lines).values()) == 3
    assert len((tmp_path / "steps.jsonl").read_text().splitlines()) == 50


def test_a_script_has_one_report(tmp_path):
    script = """
        import threading, torch
        def log():
            threading.main_thread().join()
            torch.tensor(-1.0).log().item()
        threading.Thread(target=log).start()
    """
    done = run_script(tmp_path, script)
    assert (done.returncode, (done.stdout + done.stderr).count("First NaN")) == (1, 1)
    assert "'aten.log' at train.py:4" in done.stderr


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("raise KeyboardInterrupt", 2),
        ("threading.Thread(target=[].pop).start()", 2),
        ("os.execl('/bin/true', 'true')", 2),
        ("torch.tensor(-1.0).log().item(); os._exit(0)", 1),
    ],
)
def test_a_script_that_is_cut_short(tmp_path, ending, status):
    script = f"import os, threading, torch; torch.ones(1); {ending}"
    assert run_script(tmp_path, script).returncode == status
    folder = tmp_path / "sonde-run"
    assert run_sonde("report", folder).returncode == status


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_run_opens(tmp_path, number):
    script = f"""
        import os, torch
        torch.tensor(-1.0).log().item()
        os.kill(os.getpid(), {number})
    """
    assert run_script(tmp_path, script).returncode == -number
    report = read_report(tmp_path / "sonde-run")
    assert (report["complete"], report["first_nan"]["line"]) == (False, 2)


def test_a_run_never_passes_before_it_ends(tmp_path, monkeypatch):
    """The watch reads its own run, and may be killed while it does."""
    statuses = []
    attach_headers = handover.attach_headers

    def look_at_run(*args):
        statuses.append(run_sonde("report", tmp_path).returncode)
        statuses.append(run_sonde("diff", tmp_path, tmp_path).returncode)
        return attach_headers(*args)

    monkeypatch.setattr(handover, "attach_headers", look_at_run)
    find_nan(descend, [9, 9], probes=["nan", "dump"], run=tmp_path)
    assert statuses == [2, 2]
    assert run_sonde("report", tmp_path).returncode == 0


def test_a_full_disk_that_the_script_ignores(tmp_path):
    script = """
        import contextlib, resource, torch
        _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, most))
        with contextlib.suppress(Exception):
            torch.tensor(-1.0).log().item()
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
    """
    assert run_script(tmp_path, script).returncode == 2
    assert run_sonde("report", tmp_path / "sonde-run").returncode == 2


def test_names_stay_text(tmp_path):
    name = "</script><script>\"'\\\n\x1b[2J\x9bé模"
    source = tmp_path / f"{name.replace('/', '')}.py"
    line = "return x.log()  # </script><b>\"'\x1b[2J é模"
    source.write_text(f"def forward(x):\n    {line}\n", encoding="utf-8")
    layer, model = nn.Module(), nn.Sequential()
    layer.forward = runpy.run_path(str(source))["forward"]
    model.add_module(name, layer)
    folder = tmp_path / "run"
    with pytest.warns(sonde.NanWarning) as warned:
        site = find_nan(
            lambda: model(-torch.ones(1)).item(), probes=["nan", "stats"], run=folder
        )
    assert (site.module, site.file, site.code) == (name, str(source), line)

    text, page = (
        run_sonde("report", folder, f"--format={x}") for x in ("text", "html")
    )
    program = run_sonde("opt", "--mlir-print-debuginfo", folder / "step.mlir")
    assert (text.returncode, page.returncode, program.returncode) == (1, 1, 0)
    assert "é模" in text.stdout and not re.search(
        '</script><(b|script)>\\\\?"', page.stdout
    )
    shown = warned[0]
    warning = warnings.formatwarning(
        shown.message, UserWarning, shown.filename, shown.lineno
    )
    for output in text.stdout, program.stdout, str(site), warning:
        assert "\x1b" not in output and "\x9b" not in output and "\\\n" not in output


@pytest.mark.parametrize("wrapper", ["DistributedDataParallel", "fully_shard"])
def test_ranks(tmp_path, monkeypatch, wrapper):
    script = f"""
        import torch
        from torch.distributed.fsdp import fully_shard
        from torch.nn.parallel import DistributedDataParallel
        torch.distributed.init_process_group("gloo")
        model = {wrapper}(torch.nn.Linear(4, 4))
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        for step in range(4):
            is_bad = (step, torch.distributed.get_rank()) == (2, 1)
            (model(torch.ones(4)) * (not is_bad)).square().sum().sqrt().backward()
            optimizer.step()
        torch.distributed.destroy_process_group()
    """
    monkeypatch.setitem(os.environ, "GLOO_SOCKET_IFNAME", "lo")
    launcher = "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"
    done = run_script(tmp_path, script, launcher=(*launcher, "--nproc-per-node=2"))
    report = read_report(tmp_path / "sonde-run")
    site = report["first_nan"]
    assert site, done.stderr
    assert (site["rank"], site["line"], site["step"]) == (1, 9, 2)
    assert (site["phase"], len(report["ranks"])) == ("backward", 2)
