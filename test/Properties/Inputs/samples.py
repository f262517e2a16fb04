"""Pairs an MLIR program with a Thunder trace, for properties that hold of both."""

from typing import NamedTuple

from harness import import_thunder, join
from ir import Program
from mlir_programs import generate_mlir
from thunder_programs import generate_thunder


class Sample(NamedTuple):
    mlir: Program
    thunder: str

    def __str__(self):
        return f"{self.mlir}\n\n{self.thunder}"


def generate_sample(seed, features=(), size=10):
    return Sample(
        generate_mlir(seed, features, size), generate_thunder(seed, features, size)
    )


def mlir_module(samples):
    return join(sample.mlir for sample in samples)


def thunder_module(samples):
    return import_thunder(join(sample.thunder for sample in samples))
