"""Computes a loss, branches on tensor values, logs the loss and prints a tensor."""

import torch
from torch import nn


class GuardedLoss(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.last = 0.0

    def forward(self, x, flags):
        y = self.proj(x)
        if flags[0] == 1:  # SYNC branch
            y = y * 2
        if x.shape[0] > 1:
            y = y - y.mean(0)
        loss = y.square().mean()
        self.last = loss.item()  # SYNC scalar-read
        print(loss)  # SYNC print
        print(y.shape)
        return loss


torch.manual_seed(0)
model = GuardedLoss()
example_inputs = (torch.randn(3, 4), torch.tensor([1, 0]))
