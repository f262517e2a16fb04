"""Random numbers. The device draws from the CPU's generator."""

import struct
from contextlib import ExitStack
from typing import Any

import torch

from ..._patching import replaced
from ..pytorch.hooks import wrap
from ..pytorch.recorder import Recorder
from .runtime import count_devices, give, simulate

#: The state of a real GPU's generator: a seed and an offset.
_PHILOX = struct.Struct("QQ")


def _seed(seed: int) -> None:
    torch.default_generator.manual_seed(int(seed))


def _get_state(recorder: Recorder, *_: object, **__: object) -> torch.Tensor:
    """Only the CPU's state can be restored, but `DTensor` computes with a GPU's."""
    caller = recorder.capture().places[0].code
    if not caller.co_filename.endswith("torch/distributed/tensor/_random.py"):
        return torch.get_rng_state()
    state = _PHILOX.pack(torch.initial_seed(), 0)
    return torch.tensor(list(state), dtype=torch.uint8, device="cpu")


def _set_state(new_state: torch.Tensor, *_: object, **__: object) -> None:
    if new_state.numel() == _PHILOX.size:
        _seed(hash(_PHILOX.unpack(bytes(new_state.tolist()))))
    else:
        torch.set_rng_state(new_state)


_Generator = torch.Generator


class _CudaGenerator(_Generator):  # type: ignore[misc,valid-type]
    @property
    def device(self) -> torch.device:
        return torch.device("cuda", 0)


class _AnyGenerator(type(_Generator)):  # type: ignore[misc]
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _Generator)

    def __call__(cls, device: Any = "cpu") -> Any:
        is_cuda = isinstance(device, int) or torch.device(device).type == "cuda"
        return _CudaGenerator("cpu") if is_cuda else _Generator(device)


def install(undo: ExitStack) -> None:
    nothing = give(None)
    for module in torch.cuda, torch.cuda.random:
        simulate(
            undo,
            module,
            manual_seed=_seed,
            manual_seed_all=_seed,
            seed=nothing,
            seed_all=nothing,
            initial_seed=torch.initial_seed,
            set_rng_state=_set_state,
        )
        wrap(undo, module, "get_rng_state", _get_state)
    generators = (torch.default_generator,) * count_devices()
    undo.enter_context(replaced(torch.cuda, "default_generators", generators))
    generator = _AnyGenerator("Generator", (_Generator,), {})
    undo.enter_context(replaced(torch, "Generator", generator))
