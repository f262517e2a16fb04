"""Prints step.py.txt with Lightning Thunder: python model.py > step.py.txt"""

import torch


def step(x: torch.Tensor, w: torch.Tensor, scale: torch.Tensor) -> torch.Tensor:
    y = torch.tanh(x @ w)
    return y * scale.item()


if __name__ == "__main__":
    import thunder

    jitted = thunder.jit(step)
    jitted(torch.randn(2, 4), torch.randn(4, 3, requires_grad=True), torch.ones(()))
    forward = thunder.last_traces(jitted)[-1]
    backward = thunder.last_backward_traces(jitted)[-1]
    print(f"{forward}\n\n{backward}".replace(__file__, "model.py"))
