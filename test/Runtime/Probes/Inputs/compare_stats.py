"""Runs the stats and dump probes on arrays of each kind, and compares with NumPy."""

import json
import subprocess
import sys

import numpy as np

random = np.random.default_rng(0)


def decode_fp8(name, bits):
    """Follows the OCP and Graphcore definitions of the formats."""
    mantissa = 3 if "E4" in name else 2
    bias = {"f8E4M3FN": 7, "f8E5M2": 15, "f8E4M3FNUZ": 8, "f8E5M2FNUZ": 16}[name]
    exponent = (bits.astype(int) & 127) >> mantissa
    fraction = (bits & (2**mantissa - 1)) / 2**mantissa
    values = (fraction + (exponent > 0)) * 2.0 ** (np.maximum(exponent, 1) - bias)
    if name == "f8E5M2":
        values = np.where(exponent == 31, np.where(fraction, np.nan, np.inf), values)
    else:
        values[bits == 128 if "UZ" in name else bits & 127 == 127] = np.nan
    return np.where(bits & 128, -values, values)


def widen(name, array):
    if name == "bf16":
        return (array.astype(np.uint32) << 16).view(np.float32).astype(float)
    if name.startswith("f8"):
        return decode_fp8(name, array)
    if array.dtype.kind == "c":
        return np.abs(array.astype(complex))
    return array.astype(float)


def make_cases():
    normal = random.normal(size=(301, 257))
    special = normal.copy()
    special.flat[random.choice(special.size, 40)] = [np.nan, np.inf, -np.inf, 0] * 10
    for name, dtype in ("f64", "f8"), ("f32", "f4"), ("f16", "f2"):
        for array in normal, special, normal[:3, :5], normal[:0], normal[0, 0]:
            yield name, np.asarray(array, dtype)
    yield "f32", (1e6 + normal).astype("f4")
    yield "f32", (normal * 1e30).astype("f4")
    yield "f32", (normal * 1e-30).astype("f4")
    yield "f32", np.linspace(-1e5, 3e5, 10**6, dtype="f4")
    yield "f32", np.full(10**5, 0.1, "f4")
    yield "f32", np.full(3, np.nan, "f4")
    yield "f64", 1e9 + normal * 1e-3
    yield "bf16", (special.astype("f4").view("u4") >> 16).astype("u2")
    for name in "f8E4M3FN", "f8E5M2", "f8E4M3FNUZ", "f8E5M2FNUZ":
        yield name, np.arange(256, dtype="u1").reshape(16, 16)
    for name, dtype in ("complex<f32>", "c8"), ("complex<f64>", "c16"):
        yield name, (special + 1j * normal).astype(dtype)
    for dtype in "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8":
        limits = np.iinfo(dtype)
        name = f"{'ui' if limits.min == 0 else 'i'}{limits.bits}"
        yield name, random.integers(limits.min, limits.max, (70, 50), dtype)
    yield "i1", normal > 1


def write_program(cases):
    """Probes each array, and then each matrix through a transposed view."""
    parameters, body, observed = [], [], []
    for index, (name, array) in enumerate(cases):
        type = f"memref<{''.join(f'{size}x' for size in array.shape)}{name}>"
        parameters.append(f"%a{index}: {type}")
        body.append(f'trace.debug pre "a{index}" of "t" operands(%a{index}) : {type}')
        observed.append((name, array))
        if array.ndim == 2 and array.size:
            rows, columns = array.shape
            view = f"memref<{columns}x{rows}x{name}, strided<[1, {columns}]>>"
            body += [
                f"%t{index} = memref.transpose %a{index} (i, j) -> (j, i)"
                f" : {type} to {view}",
                f'trace.debug pre "t{index}" of "t" operands(%t{index}) : {view}',
            ]
            observed.append((name, array.T))
    with open("stats.mlir", "w") as file:
        print(f"func.func @f({', '.join(parameters)}) {{", file=file)
        print(*body, "return }", sep="\n", file=file)
    return observed


def compare(name, array, got):
    values = widen(name, array)
    finite = values[np.isfinite(values)]
    counts = np.isnan(values).sum(), np.isinf(values).sum(), (values == 0).sum()
    if (got["nan"], got["inf"], got["zero"]) != counts:
        yield f"counts are not {counts}"
    dump = np.load("out/" + got["dump"])
    if dump.shape != array.shape or dump.tobytes() != array.tobytes():
        yield "the dump differs"
    if finite.size == 0:
        if got["mean"] is not None:
            yield "there is a mean"
        return
    extremes = finite.min(), finite.max()
    if not np.allclose((got["min"], got["max"]), extremes, 1e-15, 0):
        yield f"the range is not {extremes}"
    rounding = 1e-14 * abs(finite.mean())
    for key, want in ("mean", finite.mean()), ("std", finite.std()):
        if not abs(got[key] - want) <= 1e-6 * finite.std() + rounding:
            yield f"{key} is not {want}"


def main():
    cases = list(make_cases())
    np.savez("inputs.npz", *(array for _, array in cases))
    observed = write_program(cases)
    run = "sonde run stats.mlir --input inputs.npz --probe stats,dump -o out"
    subprocess.run(run.split(), check=True)
    report = subprocess.check_output(["sonde", "report", "out", "--format", "json"])
    faults, hashes = 0, set()
    for (name, array), probe in zip(
        observed, json.loads(report)["probes"], strict=True
    ):
        got = probe["values"][0]
        hashes.add((array.tobytes(), got["hash"]))
        for fault in compare(name, array, got):
            faults += 1
            print(f"{probe['probe']}, {got}: {fault}")
    contents, digests = map(set, zip(*hashes, strict=True))
    assert len(contents) == len(digests) == len(hashes), "a hash is not of the bytes"
    print(f"{len(observed)} values, {faults} wrong")
    return faults > 0


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        sys.exit(main())
