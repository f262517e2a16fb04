"""The model of the benchmarks."""

import math
from collections.abc import Callable

import torch
from torch import Tensor


def make_gpt(
    vocab: int, steps: int, width: int, heads: int, depth: int
) -> Callable[[Tensor], tuple[Tensor, Tensor]]:
    """A decoder with its attention written out, which gives logits and a loss."""
    nn, functional = torch.nn, torch.nn.functional
    parts = nn.ModuleDict(
        {
            "word": nn.Embedding(vocab, width),
            "place": nn.Embedding(steps, width),
            "norm": nn.LayerNorm(width),
            "head": nn.Linear(width, vocab, bias=False),
        }
    )
    layers = [
        [
            nn.LayerNorm(width),
            nn.Linear(width, 3 * width),
            nn.Linear(width, width),
            nn.LayerNorm(width),
            nn.Linear(width, 4 * width),
            nn.Linear(4 * width, width),
        ]
        for _ in range(depth)
    ]

    def forward(tokens: Tensor) -> tuple[Tensor, Tensor]:
        future = torch.tril(torch.ones(steps, steps)) == 0
        h = parts["word"](tokens) + parts["place"](torch.arange(steps))
        for norm_a, qkv, mix, norm_b, up, down in layers:
            q, k, v = [
                part.view(-1, steps, heads, width // heads).transpose(1, 2)
                for part in qkv(norm_a(h)).split(width, dim=-1)
            ]
            score = q @ k.transpose(2, 3) / (width // heads) ** 0.5
            seen = functional.softmax(score.masked_fill(future, -math.inf), dim=-1) @ v
            h = h + mix(seen.transpose(1, 2).contiguous().view(-1, steps, width))
            h = h + down(functional.gelu(up(norm_b(h))))
        logits = parts["head"](parts["norm"](h))
        return logits, functional.cross_entropy(logits.view(-1, vocab), tokens.view(-1))

    return forward
