"""Fails the tests that make the host wait: those with the marker, or all of them."""

from collections.abc import Generator
from typing import Any

import pytest

from ._check import Check


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--sonde", action="store_true", help="fail each test that has a host sync"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "sonde(**options): run the test under sonde.check, at level 2"
    )


@pytest.hookimpl(wrapper=True)  # type: ignore[untyped-decorator]
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, Any]:
    marker = item.get_closest_marker("sonde")
    if marker is None and not item.config.getoption("sonde"):
        return (yield)
    with Check(**{"level": 2, **(marker.kwargs if marker else {})}):
        return (yield)
