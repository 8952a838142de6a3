"""The example projects match the checksums from tools/generate_golden_checksums.py."""

import json
import os
import subprocess
import sys

from tools import generate_golden_checksums as goldens

UPDATE_HINT = (
    "If the rules or the examples changed intentionally, run: "
    "python -m tools.generate_golden_checksums --write"
)


def test_example_checksums_match_golden_values():
    assert goldens.compute_checksums() == json.loads(goldens.GOLDENS_PATH.read_text()), UPDATE_HINT


def test_example_checksums_match_golden_values_without_jit():
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    output = subprocess.check_output([sys.executable, "-m", goldens.__name__], env=env, timeout=600)
    assert json.loads(output) == json.loads(goldens.GOLDENS_PATH.read_text()), UPDATE_HINT
