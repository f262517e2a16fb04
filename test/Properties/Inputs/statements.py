"""The table of statements that generated programs are made of."""

from collections.abc import Callable
from dataclasses import dataclass

STATEMENTS = []


@dataclass
class Statement:
    # Takes a builder, and returns the values that later statements may use.
    build: Callable
    weight: int
    feature: str | None
    max_depth: int


def statement(weight=1, feature=None, max_depth=99):
    def register(build):
        STATEMENTS.append(Statement(build, weight, feature, max_depth))
        return build

    return register
