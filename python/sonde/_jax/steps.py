"""Says which step a call belongs to."""

import threading
from collections import Counter
from typing import Any


class Steps:
    """Each call of a watched function is a step. Within the first, or in a block,
    so is each call of one jitted function, and outside `jit` each backward pass."""

    def __init__(self) -> None:
        self.num_calls = 0
        self._counts: Counter[Any] = Counter()
        self._num_backwards = 0
        self._threads_in_backward: set[int] = set()

    def count_jitted(self, function: str) -> int:
        self._counts[function] += 1
        return self.num_calls or self._counts[function] - 1

    def count_op(self) -> int:
        return self.num_calls or self._num_backwards

    def follows_backward(self, is_backward: bool) -> bool:
        """Takes each call, and says if it is its thread's first after a backward."""
        thread = threading.get_ident()
        if is_backward:
            self._threads_in_backward.add(thread)
        elif thread in self._threads_in_backward:
            self._threads_in_backward.remove(thread)
            self._num_backwards += 1
            return True
        return False
