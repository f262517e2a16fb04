import sonde
import thunder
import torch

print(sonde.__file__)
print([sync.kind for sync in sonde.check(torch.Tensor.item, torch.ones(1))])
jitted = thunder.jit(lambda x: x + 1)
print(sonde.debug(jitted, torch.ones(1), post=lambda _, y, x: f"sum {y.sum()}").trace)
