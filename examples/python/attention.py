"""A training script whose loss turns into NaN. It does not import Sonde."""

from collections import OrderedDict

import torch
from torch import nn


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query = nn.Linear(8, 8)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        scores = self.query(x) @ x.T
        weights = scores.exp()
        weights = weights / weights.sum(-1, keepdim=True)
        return weights @ x


torch.manual_seed(0)
layers = OrderedDict(embed=nn.Linear(8, 8), attention=Attention(), head=nn.Linear(8, 1))
model = nn.Sequential(layers)
optimizer = torch.optim.Adam(model.parameters(), lr=0.2)
x, target = torch.randn(16, 8), 10 * torch.randn(16, 1)
for _ in range(20):
    loss = nn.functional.mse_loss(model(x), target)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(f"loss {loss:.1f}")
