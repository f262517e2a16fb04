"""Sorts tokens by expert, splits them by count and expands a bias per expert."""

import torch
from torch import nn


class ExpertSplit(nn.Module):
    def __init__(self):
        super().__init__()
        self.experts = nn.ModuleList(nn.Linear(4, 4) for _ in range(2))
        self.bias = nn.Parameter(torch.zeros(2, 4))

    def forward(self, x, choice):
        counts = torch.stack([(choice == e).sum() for e in range(2)])
        ordered = x[choice.argsort()]
        sizes = counts.tolist()  # SYNC d2h-copy
        parts = [f(p) for f, p in zip(self.experts, ordered.split(sizes), strict=True)]
        bias = self.bias.repeat_interleave(counts, dim=0)  # SYNC dynamic-shape
        return torch.cat(parts) + bias


torch.manual_seed(0)
model = ExpertSplit()
example_inputs = (torch.randn(5, 4), torch.tensor([1, 0, 1, 1, 0]))
