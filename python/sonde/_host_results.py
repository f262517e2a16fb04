"""Dumps the numbers and NumPy arrays that a watched function returns."""

import ctypes
import sys
from typing import Any

from ._judge import Judge
from ._run import describe_value
from ._structures import find_in

_KINDS = {"f": "f", "i": "i", "u": "ui"}


def _add_array(judge: Judge, name: str, array: Any) -> None:
    dtype = array.dtype
    if dtype.kind == "b":
        element_type = "i1"
    elif dtype.kind in _KINDS and dtype.isnative and dtype.itemsize <= 8:
        element_type = f"{_KINDS[dtype.kind]}{8 * dtype.itemsize}"
    else:
        return
    elements = array.ctypes.data
    value = describe_value(element_type, array.shape, None, elements, array.strides)
    judge.add_result(name, value)


def add_host_results(judge: Judge, result: Any) -> None:
    numpy = sys.modules.get("numpy")
    arrays = (numpy.ndarray, numpy.generic) if numpy else ()
    for name, item in find_in(result, (int, float, *arrays), "result"):
        if numpy and isinstance(item, arrays):
            _add_array(judge, name, numpy.asarray(item))
            continue
        is_whole = isinstance(item, int) and abs(item) < 2**63
        number = ctypes.c_int64(item) if is_whole else ctypes.c_double(item)
        element_type, address = "i64" if is_whole else "f64", ctypes.addressof(number)
        judge.add_result(name, describe_value(element_type, (), None, address))
