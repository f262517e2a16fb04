"""Prints torch_model.mlir: python torch_model.py > torch_model.mlir"""

import torch


class Router(torch.nn.Module):
    def forward(self, x, counts, index):
        scale = x.abs().amax().item()  # scalar-read
        kept = x[x > 0]  # dynamic-shape
        where = torch.nonzero(counts)  # dynamic-shape
        rows = x[index]
        top = torch.topk(x, 2).values
        return x * scale, kept, where, rows, top * x.shape[0]


if __name__ == "__main__":
    from generic_form import print_generic
    from torch_mlir import fx

    inputs = (torch.randn(4), torch.tensor([2, 0, 1]), torch.tensor([3, 0]))
    print_generic(fx.export_and_import(Router(), *inputs, output_type="raw"))
