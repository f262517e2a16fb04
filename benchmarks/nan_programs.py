"""Small programs with a NaN. The line that makes it ends in `# nan`."""

from collections.abc import Callable
from typing import Any

#: Each takes `torch` or `jax.numpy` and an array, and returns a loss.
Program = Callable[[Any, Any], Any]

INPUT = [0.0, 1.0, 2.0, 100.0]


def negative_logarithm(np: Any, x: Any) -> Any:
    shifted = x - 1.5
    scores = np.log(shifted)  # nan
    return (scores * 2).sum()


def overflowing_softmax(np: Any, x: Any) -> Any:
    weights = np.exp(x)
    shares = weights / weights.sum()  # nan
    return shares.sum()


def empty_mean(np: Any, x: Any) -> Any:
    kept = (x > 1000) * 1.0
    mean = (x * kept).sum() / kept.sum()  # nan
    return mean + 1


def entropy_of_zero(np: Any, x: Any) -> Any:
    shares = x / x.sum()
    logarithms = np.log(shares)
    terms = shares * logarithms  # nan
    return -terms.sum()


def length_of_zero(np: Any, x: Any) -> Any:
    squares = (x[:1] * x[:1]).sum()  # nan
    return np.sqrt(squares) * 2


def guarded_logarithm(np: Any, x: Any) -> Any:
    scores = np.log(x)  # nan
    return np.where(x > 0, scores, 0.0).sum()


def discarded_before(np: Any, x: Any) -> Any:
    table = np.log(np.ones_like(x) - 2)
    offsets = np.where(table == table, table, 0.0)
    angles = np.arccos(x + offsets)  # nan
    return angles.sum()


def healthy_mask(np: Any, x: Any) -> Any:
    table = np.sqrt(np.ones_like(x) - 2)
    return (x + np.where(table == table, table, 0.0)).sum()


PROGRAMS: list[Program] = [
    negative_logarithm,
    overflowing_softmax,
    empty_mean,
    entropy_of_zero,
    length_of_zero,
    guarded_logarithm,
    discarded_before,
    healthy_mask,
]
