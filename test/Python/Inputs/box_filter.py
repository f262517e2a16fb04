"""Keeps confident boxes, lists their classes and moves the result to the host."""

import torch
from torch import nn


class BoxFilter(nn.Module):
    def forward(self, boxes, scores, labels):
        keep = scores > 0.5
        where = keep.nonzero()  # SYNC dynamic-shape
        kept = boxes[keep]  # SYNC dynamic-shape
        classes = torch.unique(labels)  # SYNC dynamic-shape
        on_host = kept.cpu()  # SYNC d2h-copy
        area = (on_host[:, 2] * on_host[:, 3]).sum().item()
        return where, classes, on_host, area


torch.manual_seed(0)
model = BoxFilter()
example_inputs = (
    torch.rand(4, 4),
    torch.tensor([0.9, 0.2, 0.7, 0.1]),
    torch.tensor([3, 1, 3, 2]),
)
