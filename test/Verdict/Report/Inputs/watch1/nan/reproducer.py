"""Runs the op that made the NaN again, on the CPU."""

from pathlib import Path

import numpy as np
import torch


def load(index, dtype):
    """NumPy holds only the bits of some types."""
    array = np.load(Path(__file__).with_name(f"arg{index}.npy"))
    return torch.from_numpy(array).view(dtype)


result = torch.ops.aten.sqrt.default(load(0, torch.float32))
print(result)
