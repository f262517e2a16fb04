"""Puts zeros, infinities, NaN, extremes and bad indices into a call's tensors."""

import torch

INF, NAN = float("inf"), float("nan")


def list_extremes(dtype):
    if dtype == torch.bool:
        return [False, True]
    if not dtype.is_floating_point:
        # PyTorch crashes on the least integer divided by -1.
        return [torch.iinfo(dtype).max, torch.iinfo(dtype).min + 1]
    limits = torch.finfo(dtype)
    return [limits.max, limits.min, limits.tiny, limits.tiny * limits.eps]


def list_specials(dtype):
    if not dtype.is_floating_point:
        return [0, 1, 2, 3, 7, 64, *[-1, -2] * dtype.is_signed, *list_extremes(dtype)]
    # Between 88.7 and 89.4, `cosh` overflows only where PyTorch uses vectors.
    ordinary = [1, -1, 0.5, -0.5, 2, -3, 12, -12, 25, 88, 100, -104]
    return [0.0, -0.0, INF, -INF, NAN, *ordinary, *list_extremes(dtype)]


def draw(x, choices):
    return torch.tensor(choices, dtype=x.dtype)[torch.randint(len(choices), x.shape)]


def sprinkled(x, choices, share):
    return torch.where(torch.rand(x.shape) < share, draw(x, choices), x)


def with_one(x, choices):
    chosen = torch.arange(x.numel()).reshape(x.shape) == torch.randint(x.numel(), ())
    return torch.where(chosen, draw(x, choices), x)


def in_all(tensors, applies, change):
    return [change(x) if x.numel() and applies(x) else x for x in tensors]


def in_one(tensors, applies, change):
    places = [i for i, x in enumerate(tensors) if x.numel() and applies(x)]
    chosen = places[torch.randint(len(places), ())] if places else None
    return [change(x) if i == chosen else x for i, x in enumerate(tensors)]


def is_mask(x):
    return x.dtype == torch.bool


def is_index(x):
    return x.dtype in (torch.int64, torch.int32)


def vary(tensors, is_elementwise):
    """Returns named lists of tensors that have the types and shapes of `tensors`.

    Outside elementwise ops only one element is extreme. Whether several of them
    overflow depends on the order of a sum, which differs between PyTorch's kernels.
    """
    floats = torch.is_floating_point
    sizes = [size for x in tensors for size in x.shape] or [1]
    variants = {
        "zeros": in_all(tensors, floats, lambda x: sprinkled(x, [0.0, -0.0], 0.7)),
        "large": in_all(tensors, floats, lambda x: x * 30),
        "infinity": in_one(tensors, floats, lambda x: with_one(x, [INF, -INF])),
        "nan": in_one(tensors, floats, lambda x: with_one(x, [NAN])),
        "mixed": in_all(tensors, floats, lambda x: sprinkled(x, [0, INF, -INF], 0.2)),
        "masked": in_one(tensors, floats, lambda x: torch.full_like(x, -INF)),
        "extreme": in_one(
            tensors, floats, lambda x: with_one(x, list_extremes(x.dtype))
        ),
        "false": in_all(tensors, is_mask, torch.zeros_like),
        "past": in_one(tensors, is_index, lambda x: with_one(x, sizes)),
        "negative": in_one(
            tensors, is_index, lambda x: with_one(x, [-1, -max(sizes) - 1])
        ),
    }
    if is_elementwise:
        variants["specials"] = in_all(
            tensors,
            lambda x: not x.is_complex(),
            lambda x: draw(x, list_specials(x.dtype)),
        )
    changed = {
        name: variant
        for name, variant in variants.items()
        if any(new is not old for new, old in zip(variant, tensors, strict=True))
    }
    return {"plain": tensors, **changed}
