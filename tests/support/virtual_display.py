"""An X server with no screen, for tests of real windows."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest


@contextmanager
def start_virtual_display():
    """Yield the environment of a process that uses a new Xvfb."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb or xdotool is not installed")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield os.environ | {"DISPLAY": f":{int(server.stdout.readline())}"}
        finally:
            server.terminate()
