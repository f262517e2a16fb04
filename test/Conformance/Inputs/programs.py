"""The programs that every back end gets, and the verdicts that it has to give.

`ops` builds or runs them. A comment at the end of a line says that its op is:

    nan        blamed for the NaN that leaves the program
    cause      the maker of the infinity behind that NaN
    discarded  the maker of a NaN that does not leave
    infinity   the maker of an infinity that leaves, if no NaN does
    reads      the reader of an input that brings the NaN in
    summary    the one whose summary is checked; it negates the input
"""

import numpy as np

PROGRAMS = {}
MIXED = np.float32([-1, 0, 2, 100])


def given(array):
    def add(function):
        PROGRAMS[function.__name__] = function, array
        return function

    return add


@given(MIXED)
def healthy(ops, x):
    return ops.sum(ops.mul(x, x))


@given(MIXED)
def passed_on(ops, x):
    root = ops.sqrt(x)  # nan
    return ops.sum(ops.neg(root))


@given(MIXED)
def masked_out(ops, x):
    root = ops.sqrt(x)  # discarded
    return ops.where(ops.is_positive(x), root, x)


@given(MIXED)
def harmless_then_real(ops, x):
    root = ops.sqrt(x)  # discarded
    safe = ops.where(ops.is_positive(x), root, x)
    ratio = ops.div(x, x)  # nan
    return ops.add(safe, ratio)


@given(MIXED)
def overflow_then_nan(ops, x):
    large = ops.exp(x)  # cause
    negated = ops.neg(large)
    return ops.add(large, negated)  # nan


@given(MIXED)
def overflow_alone(ops, x):
    large = ops.exp(x)  # infinity
    return ops.neg(large)


@given(np.float32([1, np.nan, 3]))
def bad_input(ops, x):
    negated = ops.neg(x)  # reads
    return ops.sum(negated)


@given(np.float32([1e10, 2]))
def late_iteration(ops, x):
    def step(value):
        larger = ops.mul(value, x)  # cause
        nothing = ops.sub(larger, larger)  # nan
        return ops.add(larger, nothing)

    return ops.loop(6, step, x)


@given(MIXED)
def dropped_in_each_iteration(ops, x):
    def step(value):
        root = ops.sqrt(value)  # discarded
        return ops.where(ops.is_positive(value), root, value)

    return ops.loop(3, step, x)


@given(MIXED)
def made_by_callee(ops, x):
    def callee(value):
        return ops.sqrt(value)  # nan

    return ops.neg(ops.call(callee, x))


@given(MIXED)
def dropped_by_caller(ops, x):
    def callee(value):
        return ops.sqrt(value)  # discarded

    return ops.where(ops.is_positive(x), ops.call(callee, x), x)


def summarized(ops, x):
    negated = ops.neg(x)  # summary
    return ops.is_positive(negated)


_noise = np.random.default_rng(0).standard_normal(5000)
for name, array in {
    "far_from_zero": np.float32(1000 + _noise / 100),
    "far_from_zero_f64": 2e9 + 2 * _noise,
    "huge": np.float32(_noise * 5e37),
    "huge_f64": _noise * 1e300,
    "tiny": np.float32(_noise * 1e-30),
    "one_outlier": np.float32(np.append(_noise, -1e9)),
    "all_equal": np.full(77, 0.1, np.float32),
    "starts_with_specials": np.float32(np.append([np.inf, -np.inf], 500 + _noise)),
    "more_zeros_than_f32_counts": np.pad(np.float32([4, 5]), (0, 2**24 + 1)),
}.items():
    PROGRAMS[name] = summarized, array
