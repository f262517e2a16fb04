# RUN: %pytest %s
"""A watch or a check names the child processes that compute, and no others."""

import multiprocessing
import os
import shlex
import subprocess
import sys
import tempfile
import threading
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from os import system
from pathlib import Path

import pytest
import sonde
import torch

FORK = multiprocessing.get_context("fork")
PYTHON = shlex.quote(sys.executable)
COMPUTES = ["a child process that runs PyTorch"]
pytestmark = pytest.mark.filterwarnings("ignore:.*fork")


@pytest.fixture(params=[sonde.watch, sonde.check])
def tool(request):
    return request.param


@contextmanager
def naming(tool, expected):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with tool():
            torch.ones(1)
            yield
    texts = [str(x.message) for x in caught if "judge" in str(x.message)]
    assert len(texts) == len(expected), texts
    assert all(part in text for part, text in zip(expected, texts, strict=True))


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """An empty `torch` is quick to import. Its version is unknown, so it counts."""
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch/__init__.py").write_text("from . import _C")
    (tmp_path / "torch/_C.py").touch()
    (tmp_path / "child.py").write_text("import torch")
    monkeypatch.chdir(tmp_path)


def compute():
    return torch.log(torch.tensor(-1.0))


def compute_on_a_thread():
    thread = threading.Thread(target=compute)
    thread.start()
    thread.join()


def tokenize():
    weights = torch.stack([torch.tensor([0.5]), torch.rand(1)])
    return torch.tensor([1, 2]).tolist(), weights.half().tolist()


def call(work):
    work()


def in_process(work, context=FORK):
    process = context.Process(target=work)
    process.start()
    process.join()
    return process.exitcode


def in_fork(work):
    if not (pid := os.fork()):
        try:
            work()
        finally:
            os._exit(0)
    os.waitpid(pid, 0)


def in_pool(work):
    with FORK.Pool(1) as pool:
        pool.map(call, [work])


def in_grandchild(work):
    in_process(lambda: in_fork(work))


@pytest.mark.parametrize("start", [in_process, in_fork, in_pool, in_grandchild])
@pytest.mark.parametrize("work", [compute, compute_on_a_thread, tokenize])
def test_a_fork(tool, start, work):
    with naming(tool, [] if work is tokenize else COMPUTES):
        start(work)


def test_a_fork_server_that_is_older():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch"])
    in_process(int, context)
    for tool in sonde.watch, sonde.check:
        with naming(tool, COMPUTES):
            assert in_process(compute, context) == 0


def test_a_python_counts_only_outside_its_own_watch():
    text = """\
import os, sonde, torch
from sonde._processes import children
torch.ones(2).tolist()
with sonde.watch():
    torch.ones(2).log()
assert "PyTorch" not in open(children.wires[0]).read()
torch.ones(2).log()
"""
    with naming(sonde.watch, COMPUTES):
        subprocess.run([sys.executable, "-c", text], check=True)


def test_a_fork_under_a_tool_of_its_own(tool):
    for own in sonde.watch, sonde.check:
        with naming(tool, [] if own is tool else COMPUTES):
            assert in_process(own()(compute)) == 0


@pytest.mark.parametrize(
    "start",
    [
        lambda: subprocess.run([sys.executable, "child.py"]),
        lambda: subprocess.run([sys.executable, "child.py"], close_fds=False),
        lambda: subprocess.run([sys.executable, "child.py"], env={}),
        lambda: subprocess.run(f"{PYTHON} child.py", shell=True, env={b"A": b""}),
        lambda: subprocess.run(
            [sys.executable, "-c", f"import os; os.system('{PYTHON} child.py')"]
        ),
        lambda: os.system(f"true && {PYTHON} child.py"),
        lambda: os.spawnl(os.P_WAIT, sys.executable, sys.executable, "child.py"),
        lambda: os.waitpid(
            os.posix_spawn(sys.executable, [sys.executable, "child.py"], {}), 0
        ),
    ],
)
def test_another_python(stand_in, tool, start):
    with naming(tool, COMPUTES):
        start()


@pytest.mark.parametrize(
    "command", [f"{PYTHON} -u -I", f"env -i {PYTHON}", f"PYTHONPATH=. {PYTHON}"]
)
def test_a_python_that_is_out_of_reach(stand_in, command):
    with naming(sonde.watch, ["ignores the PYTHONPATH"]):
        os.system(f"{command} -c pass")


@pytest.mark.parametrize(
    ("path", "expected"), [("$PWD", ["ignores the PYTHONPATH"]), ("$PYTHONPATH:.", [])]
)
@pytest.mark.parametrize(("name", "top"), [("job.sh", ""), ("job", "#!/bin/sh\n")])
def test_a_shell_script_that_sets_the_path(stand_in, name, top, path, expected):
    Path(name).write_text(f"{top}export PYTHONPATH={path}\n{PYTHON} -c pass\n")
    with naming(sonde.watch, expected):
        subprocess.run(["sh", name], check=True)


def test_other_programs(tool):
    with naming(tool, []):
        subprocess.run(["true", "-I/usr/include/python3.12", "-Iinclude"], check=True)
        assert os.popen("echo $0 | tr a-z A-Z").read() == "/BIN/SH\n"


@pytest.mark.parametrize("has_own_site", [False, True])
def test_a_child_finds_what_it_would_have(tool, tmp_path, monkeypatch, has_own_site):
    if has_own_site:
        (tmp_path / "sitecustomize.py").write_text("print('own')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("SET_BY_C", "no")
    os.putenv("SET_BY_C", "yes")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    text = "import os, sys; print(sorted(os.environ.items()), sys.path)"

    def run():
        done = subprocess.run([sys.executable, "-c", text], capture_output=True)
        return done.stdout, done.stderr, os.system("exit 3"), dict(os.environ)

    plain = run()
    with naming(tool, []):
        assert run() == plain
    assert not [*tmp_path.glob("sonde-*.*")]


def test_a_child_that_computes_goes_on_with_no_lookout():
    def work():
        modes = torch._C._len_torch_dispatch_stack()
        compute()
        assert torch._C._len_torch_dispatch_stack() == modes - 1
        assert sys.getprofile() is None

    with naming(sonde.watch, COMPUTES):
        assert in_process(work) == 0


@pytest.mark.parametrize(
    ("command", "expected"),
    [([sys.executable, "-c", "open(0).read()"], ["still running"]), (["cat"], [])],
)
def test_a_child_that_outlasts_it(tool, command, expected):
    with naming(tool, expected):
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    assert child.communicate() == (None, b"")


@pytest.mark.parametrize(
    "start", [lambda x: system(x), lambda x: subprocess.run(x, shell=True)]
)
def test_a_job_in_the_background(tool, start, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    try:
        with naming(tool, ["still running"]):
            start(f"(read line < {shlex.quote(str(gate))}; true) &")
    finally:
        gate.write_text("\n")


@pytest.mark.parametrize(
    "give",
    [
        lambda pool, _, gate: pool.apply_async(gate.read_text).get,
        lambda pool, _, gate: pool.imap(call, [gate.read_text]).next,
        lambda _, executor, gate: executor.submit(gate.read_text).result,
    ],
)
def test_the_work_of_a_pool_that_outlasts_it(tool, give, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    with FORK.Pool(1) as pool, ProcessPoolExecutor(1, FORK) as executor:
        try:
            with naming(tool, ["still running"]):
                wait = give(pool, executor, gate)
        finally:
            gate.write_text("\n")
        wait()


@pytest.mark.parametrize(
    "give",
    [
        lambda pool, _, work: pool.apply(work),
        lambda pool, _, work: pool.apply_async(func=work).get(),
        lambda pool, _, work: pool.starmap(call, [[work]]),
        lambda pool, _, work: list(pool.imap_unordered(call, [work])),
        lambda _, executor, work: list(executor.map(call, [work])),
    ],
)
def test_an_older_pool(give):
    with FORK.Pool(1) as pool, ProcessPoolExecutor(1, FORK) as executor:
        executor.submit(int).result()
        for tool in sonde.watch, sonde.watch, sonde.check:
            for work, expected in (tokenize, []), (compute, COMPUTES):
                with naming(tool, expected):
                    give(pool, executor, work)


def test_workers_that_stay(tool):
    loader = torch.utils.data.DataLoader(
        [1.0],
        collate_fn=lambda _: compute(),
        num_workers=1,
        persistent_workers=True,
        multiprocessing_context=FORK,
    )
    with naming(tool, []):
        pool = FORK.Pool(1)
        assert len(list(loader)) == 1
    pool.terminate()


@pytest.mark.parametrize(
    "work",
    [
        lambda labels: (labels + 1).sum(),
        lambda labels: labels.tolist(),
        lambda labels: torch.ones(1, device="cuda"),
        lambda labels: torch.cuda.is_available() or torch.ones(1).item(),
    ],
)
def test_a_check_counts_all_work_that_may_be_on_the_gpu(work):
    with naming(sonde.check, COMPUTES):
        labels = torch.arange(2, device="cuda")
        in_fork(lambda: work(labels))


def test_level_2_and_a_waiver():
    with pytest.raises(sonde.ToolError, match=COMPUTES[0]):
        sonde.check(in_pool, compute, level=2)
    with naming(sonde.check, []), sonde.allow("it uses no GPU"):
        in_pool(compute)


@pytest.mark.parametrize("words", [["watch"], ["check", "--script"]])
def test_a_fork_that_reaches_the_end_of_a_script(tmp_path, words):
    (tmp_path / "train.py").write_text("""\
import os, sys, torch
x = torch.ones(1, device="cuda" if torch.cuda.is_available() else "cpu")
if not os.fork():
    x.log()
    sys.exit(7)
print(os.waitstatus_to_exitcode(os.wait()[1]), file=open("status", "w"))
""")
    command = [sys.executable, "-m", "sonde", *words, "train.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and COMPUTES[0] in done.stderr
    assert (tmp_path / "status").read_text() == "7\n"
