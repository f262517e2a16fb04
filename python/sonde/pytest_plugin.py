"""Fails the tests that make the host wait: those with the marker, or all of them.

Collection and fixtures find the simulated GPU too, but their syncs fail no test.
"""

from collections.abc import Generator
from contextlib import ExitStack, nullcontext
from typing import Any

import pytest

from ._check import Check
from ._recording import keep_patches, record

_Wrapper = Generator[None, Any, Any]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--sonde", action="store_true", help="fail each test that has a host sync"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "sonde(**options): run the test under sonde.check, at level 2"
    )
    if config.getoption("sonde"):
        undo = ExitStack()
        undo.enter_context(keep_patches())
        config.add_cleanup(undo.close)


def _find_options(item: pytest.Item) -> dict[str, Any] | None:
    """Returns None for a test that is not checked."""
    marker = item.get_closest_marker("sonde")
    if marker is None and not item.config.getoption("sonde"):
        return None
    options = {"level": 2, **(marker.kwargs if marker else {})}
    return None if options["level"] in (0, "0") else options


def _simulate_for(item: pytest.Item) -> _Wrapper:
    with record() if _find_options(item) else nullcontext():
        return (yield)


@pytest.hookimpl(wrapper=True)  # type: ignore[untyped-decorator]
def pytest_collection(session: pytest.Session) -> _Wrapper:
    with record() if session.config.getoption("sonde") else nullcontext():
        return (yield)


@pytest.hookimpl(wrapper=True)  # type: ignore[untyped-decorator]
def pytest_runtest_protocol(item: pytest.Item) -> _Wrapper:
    # Undoing them between the phases would undo what a fixture has patched.
    with keep_patches() if _find_options(item) else nullcontext():
        return (yield)


@pytest.hookimpl(wrapper=True)  # type: ignore[untyped-decorator]
def pytest_runtest_setup(item: pytest.Item) -> _Wrapper:
    return (yield from _simulate_for(item))


@pytest.hookimpl(wrapper=True)  # type: ignore[untyped-decorator]
def pytest_runtest_call(item: pytest.Item) -> _Wrapper:
    options = _find_options(item)
    with Check(**options) if options else nullcontext():
        return (yield)


@pytest.hookimpl(wrapper=True)  # type: ignore[untyped-decorator]
def pytest_runtest_teardown(item: pytest.Item) -> _Wrapper:
    return (yield from _simulate_for(item))
