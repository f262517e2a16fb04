#!/usr/bin/env python3
"""Measures what `sonde.watch` adds to a training step, beside PyTorch's own tools.

It needs PyTorch and the `sonde` package.
"""

import argparse
import statistics
import time
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager

import sonde
import torch
from torch import nn

Step = Callable[[], object]


class Transformer(nn.Module):
    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, width)
        layer = nn.TransformerEncoderLayer(
            width, 4, 4 * width, 0, "gelu", batch_first=True, norm_first=True
        )
        self.layers = nn.TransformerEncoder(layer, 4, enable_nested_tensor=False)
        self.head = nn.Linear(width, words)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        logits = self.head(self.layers(self.embedding(tokens)))
        return nn.functional.cross_entropy(logits.flatten(0, 1), tokens.flatten())


def make_step(model: torch.nn.Module, tokens: torch.Tensor) -> Step:
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4)

    def step() -> None:
        optimizer.zero_grad()
        model(tokens).backward()
        optimizer.step()
        if tokens.is_cuda:
            torch.cuda.synchronize()

    return step


def inside(context: Callable[[], AbstractContextManager[object]], step: Step) -> Step:
    def run() -> None:
        with context():
            step()

    return run


def list_peers(step: Step) -> dict[str, Step]:
    return {"detect_anomaly": inside(torch.autograd.detect_anomaly, step)}


def compare(title: str, step: Step, others: dict[str, Step], rounds: int) -> None:
    """The steps take turns, and each ratio is the median of those of the rounds."""
    steps: dict[str, Step] = {"plain": step, "sonde.watch": sonde.watch(step), **others}
    times: dict[str, list[float]] = {name: [] for name in steps}
    for _ in range(3 + rounds):
        for name, run in steps.items():
            start = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - start)
    plain = times.pop("plain")[3:]
    print(f"{title}: {statistics.median(plain) * 1e3:.1f} ms")
    for name, own in times.items():
        ratios = [x / y for x, y in zip(own[3:], plain, strict=True)]
        print(f"  {name:<16}{statistics.median(ratios):.2f} times as long", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    device = parser.parse_args().device
    warnings.filterwarnings("ignore", "Anomaly Detection")
    tokens = torch.randint(512, (8, 128), device=device)
    step = make_step(Transformer(512, 256).to(device), tokens)
    compare("Width 256, eager", step, list_peers(step), 21)
    compiled = torch.compile(Transformer(512, 256).to(device))
    compare("Width 256, compiled", make_step(compiled, tokens), {}, 21)
    step = make_step(
        Transformer(16, 8).to(device), torch.randint(16, (1, 4), device=device)
    )
    compare("Width 8, eager", step, list_peers(step), 51)


if __name__ == "__main__":
    main()
