"""A comment at the end of a line of a test, such as `# nan`, marks that line."""

import inspect
import json
import subprocess
import sys

import sonde


def marked(word):
    """Returns the file and the line that the running test has marked."""
    frame = sys._getframe()
    while not frame.f_code.co_name.startswith("test_"):
        frame = frame.f_back
    lines, first = inspect.getsourcelines(frame.f_code)
    (index,) = [i for i, line in enumerate(lines) if line.endswith(f"# {word}\n")]
    return frame.f_code.co_filename, first + index


def find_nan(function, *args, **options):
    with sonde.watch(**options) as watched:
        function(*args)
    return watched.first_nan


def assert_blamed(site, op, word="nan", **keys):
    assert site is not None
    assert (site.op, (site.file, site.line)) == (op, marked(word))
    assert {key: getattr(site, key) for key in keys} == keys


def read_report(folder):
    command = [sys.executable, "-m", "sonde", "report", folder, "--format=json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
