"""Compares `sonde run` with eager PyTorch, and fails if any result is wrong.

With no arguments it tries every op, which takes about half an hour.
"""

import argparse
import random
import sys
import warnings
from collections import Counter
from fnmatch import fnmatch

import torch
from calls import list_calls, list_ops
from cases import make_cases
from judge import AGREES, BOTH_FAIL, OTHER_KERNEL, REFUSED, judge, judge_alone
from own_calls import list_own_calls

FLOATS = torch.float32, torch.float16, torch.bfloat16
SAMPLES = {torch.float32: 6, torch.float16: 3, torch.bfloat16: 2}
SAMPLES |= {torch.int64: 1, torch.uint8: 1, torch.bool: 1}
STAGES = "first", "last"
UNKNOWN, WRONG = "are of calls that Sonde does not know", "wrong"


def plan_op(op, seed):
    """Yields a label, a call and which of its traces to run."""
    for dtype in filter(op.supported_dtypes("cpu").__contains__, SAMPLES):
        calls, extra = list_calls(op, dtype, seed)
        for index, call in enumerate(calls[: SAMPLES[dtype]] + extra):
            yield f"{op.full_name} {dtype} #{index}", call, STAGES[index % 2]
        if dtype == torch.float32 and op.supports_autograd and calls:
            yield f"{op.full_name} {dtype} #0", calls[0], "training"


def plan_own(dtypes):
    for index, dtype in enumerate(dtypes):
        for name, call in list_own_calls(dtype).items():
            yield f"{name} {dtype}", call, STAGES[index % 2]


def classify(verdict):
    if verdict.startswith(REFUSED):
        return UNKNOWN if "does not know it" in verdict else REFUSED
    return verdict if verdict in (AGREES, BOTH_FAIL, OTHER_KERNEL) else WRONG


def is_known(plan):
    """Returns whether Thunder traces the op, and Sonde has a lowering for it."""
    for entry in plan[:4]:
        for case in make_cases(*entry):
            return classify(judge_alone(case)) != UNKNOWN
    return False


def run_plan(plan, counts):
    for entry in plan:
        torch.manual_seed(0)
        for label, verdict in judge(list(make_cases(*entry))).items():
            counts[kind := classify(verdict)] += 1
            if kind in (WRONG, REFUSED):
                print(f"{label}: {verdict}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of OpInfo names")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", type=int, metavar="N", help="one call of N ops")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)

    counts = Counter()
    generator = random.Random(options.seed)
    ops = [
        op
        for name, op in list_ops().items()
        if any(fnmatch(name, pattern) for pattern in options.patterns)
    ]
    for op in generator.sample(ops, options.quick) if options.quick else ops:
        plan = list(plan_op(op, options.seed))
        if options.quick:
            run_plan(generator.sample(plan, min(len(plan), 1)), counts)
        elif is_known(plan):
            run_plan(plan, counts)
    if any(fnmatch("own", pattern) for pattern in options.patterns):
        run_plan(plan_own(FLOATS[:2] if options.quick else FLOATS), counts)
    for kind in AGREES, OTHER_KERNEL, BOTH_FAIL, REFUSED, UNKNOWN, WRONG:
        print(counts[kind], kind)
    sys.exit(counts[WRONG] > 0)


if __name__ == "__main__":
    main()
