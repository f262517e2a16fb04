"""Prints a module in generic form, with paths that hold on any machine."""

import re
from pathlib import Path


def print_generic(module):
    text = module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)
    text = text.replace(f"{Path(__file__).resolve().parent}/", "")
    print(re.sub(r'"[^"]*/site-packages/', '"site-packages/', text))
