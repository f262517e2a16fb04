"""An ordinary training script for a GPU. It does not import Sonde."""

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)
data = TensorDataset(torch.randn(256, 8), torch.randint(4, (256,)))
loader = DataLoader(data, batch_size=32)
model = nn.Sequential(nn.Linear(8, 32), nn.GELU(), nn.Linear(32, 4)).to(device)
optimizer = torch.optim.AdamW(model.parameters())

total = 0.0
for batch in loader:
    x, labels = (tensor.to(device) for tensor in batch)
    losses = nn.functional.cross_entropy(model(x), labels, reduction="none")
    loss = losses[labels != 0].mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    total += loss.item()
print(f"mean loss {total / len(loader):.1f}")
