"""Records whole models, forward and backward, beside PyTorch's values.

Usage: record_models.py ARCHIVE [--pretrained]
"""

import sys

import torch
import torch.nn.functional as F
from recorder import Recorder
from torch import nn

torch.manual_seed(0)
recorder = Recorder()


class EncoderLayer(nn.Module):
    def __init__(self):
        super().__init__()
        self.qkv, self.norms = (
            nn.Linear(16, 48),
            nn.ModuleList(nn.LayerNorm(16) for _ in "ab"),
        )
        self.feed = nn.Sequential(nn.Linear(16, 32), nn.GELU("tanh"), nn.Linear(32, 16))

    def forward(self, h, is_word):
        q, k, v = self.qkv(h).unflatten(-1, (3, 2, 8)).permute(2, 0, 3, 1, 4).unbind(0)
        seen = F.scaled_dot_product_attention(q, k, v, is_word[:, None, None])
        h = self.norms[0](h + seen.transpose(1, 2).flatten(2))
        return self.norms[1](h + self.feed(h))


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.head = nn.Embedding(30, 16, padding_idx=0), nn.Linear(16, 3)
        self.layers = nn.ModuleList(EncoderLayer() for _ in range(2))

    def forward(self, tokens, labels):
        h = self.words(tokens)
        for layer in self.layers:
            h = layer(h, tokens != 0)
        return F.cross_entropy(self.head(h.mean(1)), labels, label_smoothing=0.1)


class Recurrent(nn.Module):
    """An LSTM under a GRU, each written out."""

    def __init__(self):
        super().__init__()
        self.gates, self.blend = nn.Linear(5 + 8, 4 * 8), nn.Linear(8 + 8, 2 * 8)
        self.candidate = nn.Linear(8 + 8, 8)

    def forward(self, sequence):
        h = c = g = torch.zeros(sequence.shape[1], 8)
        states = []
        for x in sequence.unbind(0):
            i, f, o, u = self.gates(torch.cat([x, h], 1)).chunk(4, 1)
            c = f.sigmoid() * c + i.sigmoid() * u.tanh()
            h = o.sigmoid() * c.tanh()
            r, z = self.blend(torch.cat([h, g], 1)).sigmoid().chunk(2, 1)
            g = z * g + (1 - z) * self.candidate(torch.cat([h, r * g], 1)).tanh()
            states.append(g)
        return torch.stack(states)


class Mixture(nn.Module):
    """Top-2 routing among four gated experts, with a loss that balances them."""

    def __init__(self):
        super().__init__()
        self.norm, self.router = nn.RMSNorm(8), nn.Linear(8, 4, bias=False)
        self.up = nn.Parameter(torch.randn(4, 8, 24) / 3)
        self.down = nn.Parameter(torch.randn(4, 12, 8) / 3)

    def forward(self, x):
        h = self.norm(x)
        scores = self.router(h).softmax(-1)
        weights, chosen = scores.topk(2)
        gate, value = torch.einsum("td,edh->teh", h, self.up).chunk(2, -1)
        outputs = torch.einsum("teh,ehd->ted", F.silu(gate) * value, self.down)
        picked = outputs.gather(1, chosen[..., None].expand(-1, -1, 8))
        load = torch.zeros_like(scores).scatter(1, chosen, 1.0).mean(0)
        mixed = (picked * (weights / weights.sum(-1, keepdim=True))[..., None]).sum(1)
        return x + mixed, (load * scores.mean(0)).sum()


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(3, 8, 3, 2, 1),
            nn.BatchNorm2d(8),
            nn.ReLU(),
            nn.MaxPool2d(3, 2, 1),
        )
        self.block = nn.Sequential(
            nn.Conv2d(8, 8, 3, padding=1, groups=2), nn.GroupNorm(2, 8), nn.SiLU()
        )
        self.head = nn.Linear(8, 4)

    def forward(self, image):
        h = self.stem(image)
        h = F.interpolate(h + self.block(h), scale_factor=2.0)
        return self.head(F.adaptive_avg_pool2d(h, 1).flatten(1)).tanh()


def record_models():
    tokens = torch.tensor([[3, 9, 29, 1, 0, 0], [7, 7, 2, 15, 4, 8]])
    recorder.add("encoder", Encoder(), tokens, torch.tensor([2, 0]))
    recorder.add("recurrent", Recurrent(), torch.randn(6, 3, 5))
    recorder.add("mixture", Mixture(), torch.randn(10, 8))
    recorder.add("residual", Residual(), torch.randn(2, 3, 16, 16))


class Sentences(nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, tokens, mask):
        h = self.model(tokens, mask, return_dict=False)[0]
        return F.normalize((h * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))


def record_pretrained():
    import transformers

    name = "sentence-transformers/all-MiniLM-L6-v2"
    text = ["Where did the numbers go wrong?", "The host waits."]
    batch = transformers.AutoTokenizer.from_pretrained(name)(
        text, padding=True, return_tensors="pt"
    )
    model = Sentences(transformers.AutoModel.from_pretrained(name)).eval()
    recorder.add("minilm", model, batch["input_ids"], batch["attention_mask"])


if __name__ == "__main__":
    record_pretrained() if "--pretrained" in sys.argv else record_models()
    recorder.save(sys.argv[1])
