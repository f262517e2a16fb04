"""Times a diff of pretrained GPT-2, eager against compiled."""

import subprocess
import tempfile
import time
from pathlib import Path

import sonde
import torch
from sonde._tools import find_tool
from transformers import AutoModelForCausalLM


def main() -> None:
    model = AutoModelForCausalLM.from_pretrained("openai-community/gpt2").eval()
    torch.manual_seed(0)
    tokens = torch.randint(model.config.vocab_size, (1, 64))
    compiled = torch.compile(model)
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        start = time.perf_counter()
        diff = sonde.compare(
            lambda x: model(x, use_cache=False).logits,
            lambda x: compiled(x, use_cache=False).logits,
            tokens,
            run=folder,
        )
        print(
            f"Compiling, recording and comparing: {time.perf_counter() - start:.0f} s"
        )
        print(f"{diff.verdict}, with {diff.paired} pairs")

        runs = [Path(folder, name) for name in ("reference", "candidate")]
        # A process that is forked from this one would start with its memory.
        command = ["/usr/bin/time", "--format=The diff alone: %e s, %M kB"]
        subprocess.run(
            [*command, find_tool(), "diff", *runs], stdout=subprocess.DEVNULL
        )


if __name__ == "__main__":
    main()
