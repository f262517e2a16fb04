"""All that a project's lit tests need: `sonde` on the PATH."""

import lit.formats

config = globals()["config"]
config.name = "Example"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
