"""Keeps a training step free of host syncs, but for one that is intended."""

import sonde
import torch
from torch import nn

model = nn.Sequential(nn.Linear(8, 32), nn.GELU(), nn.Linear(32, 4))
optimizer = torch.optim.AdamW(model.parameters())


def step(x: torch.Tensor, labels: torch.Tensor, *, strict: bool) -> None:
    optimizer.zero_grad()
    loss = nn.functional.cross_entropy(model(x), labels)
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0, error_if_nonfinite=strict)
    optimizer.step()
    with sonde.allow("the log shows the loss"):
        print(f"loss {loss:.0f}")


torch.manual_seed(0)
batch = torch.randn(16, 8), torch.randint(4, (16,))
for strict in True, False:
    try:
        sonde.check(step, *batch, kwargs={"strict": strict}, level=2)
        print("no host sync")
    except sonde.HostSyncError as error:
        print(error)
