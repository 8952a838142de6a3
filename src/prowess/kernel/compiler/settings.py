"""Environment variables that control how the kernel is compiled."""

import os

JIT_DISABLED = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")
CHECK_BOUNDS = os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")

FAULT_SYMBOL = "prowess_faults"
"""The global that a failed bounds check sets to 1. The target defines it."""
