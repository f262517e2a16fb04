"""Averages unmasked tokens with fixed shapes; it reads only a tensor on the host."""

import torch
from torch import nn


class MaskedMean(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(10, 4)

    def forward(self, ids, mask):
        h = self.embed(ids)
        if h.size(1) > 2 and h.dim() == 3:
            h = h.masked_fill(~mask.unsqueeze(-1), 0.0)
        count = mask.sum(1, keepdim=True).clamp(min=1)
        mean = torch.where(count > 1, h.sum(1) / count, h[:, 0])
        scale = torch.tensor(4.0, device="cpu").rsqrt().item()
        return mean.repeat_interleave(2, dim=0) * scale


torch.manual_seed(0)
model = MaskedMean()
example_inputs = (
    torch.tensor([[1, 2, 3], [4, 5, 0]]),
    torch.tensor([[True, True, True], [True, True, False]]),
)
