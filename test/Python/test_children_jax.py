# RUN: %pytest %s
"""A watch or a check names the child processes and older threads that run JAX."""

import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor

import jax.numpy as jnp
import pytest
import sonde

pytestmark = pytest.mark.filterwarnings("error:.*judge")


def compute():
    return float(jnp.log(-1.0))


def test_an_older_pool_that_has_compiled_its_work():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(compute).result()
        for tool in sonde.watch, sonde.watch, sonde.check:
            with tool():
                jnp.ones(1)
                pool.submit(float).result()
            with pytest.warns(RuntimeWarning, match="that runs JAX"), tool():
                jnp.ones(1)
                pool.submit(compute).result()


def test_an_older_thread_in_a_check():
    has_begun = threading.Event()
    thread = threading.Thread(target=lambda: has_begun.wait() and compute())
    thread.start()
    with pytest.warns(RuntimeWarning, match="older thread"), sonde.check():
        has_begun.set()
        thread.join()


def test_another_python():
    with pytest.warns(RuntimeWarning, match="that runs JAX"), sonde.watch():
        jnp.ones(1)
        subprocess.run([sys.executable, "-c", "import jax; jax.numpy.ones(1) + 1"])


def test_a_python_that_only_makes_and_reads_an_array():
    text = "import jax, numpy; jax.device_put(numpy.ones(1)).tolist()"
    with pytest.warns(RuntimeWarning, match="that runs JAX"), sonde.check():
        subprocess.run([sys.executable, "-c", text], check=True)


def test_a_fork_of_a_script(tmp_path):
    (tmp_path / "train.py").write_text("""\
import multiprocessing, jax.numpy as jnp
def work():
    float(jnp.log(-1.0))
with multiprocessing.get_context("fork").Pool(1) as pool:
    pool.apply(work)
jnp.ones(1)
""")
    for words in ["watch"], ["check", "--script"]:
        command = [sys.executable, "-m", "sonde", *words, "train.py"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 2 and "a child process that runs JAX" in done.stderr
