"""Finds the host syncs in text generation, with no GPU."""

import collections
import warnings

import sonde
from transformers import AutoModelForCausalLM, AutoTokenizer

name = "distilbert/distilgpt2"
model = AutoModelForCausalLM.from_pretrained(name)
prompt = AutoTokenizer.from_pretrained(name)("The probe said", return_tensors="pt")

warnings.simplefilter("ignore", sonde.HostSyncWarning)
with sonde.check() as found:
    model.generate(**prompt, max_new_tokens=10)

counts: collections.Counter[tuple[str, str | None]] = collections.Counter()
for sync in found.syncs:
    counts[sync.kind, sync.frames[0].function] += sync.count
for (kind, function), count in counts.items():
    print(f"{count:3} {kind:12} {function}")
