"""One entry point per DVC stage: load params, call the library, write outputs."""

import gc
import os

# Imports and rows make millions of objects and no garbage. At the default of 700, looking for it
# takes a quarter of the time that torch needs to load.
gc.set_threshold(100_000)

# OpenMP's threads spin while they wait, and on a core that another process shares, they spin
# through the time of the thread that they wait for. It reads these once, when torch is imported.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    os.environ.setdefault("KMP_BLOCKTIME", "0")  # The same, for Intel's and LLVM's OpenMP.
