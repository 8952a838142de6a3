"""`prowess demo --host` and `--join`."""

import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from prowess.cli import cli


def invoke_demo(*arguments):
    return CliRunner().invoke(cli, ["demo", "--headless", *arguments])


def test_demo_join_with_printed_code_stays_synchronized():
    command = [sys.executable, "-m", "prowess", "demo", "--host", "--headless"]
    command += ["--enemies", "200", "--seconds", "600"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as host:
        try:
            code = re.search(r"--join (127\.0\.0\.1:\S+)", host.stdout.readline())[1]
            invalid_token_result = invoke_demo("--join", code[:-4] + "xxxx")
            client_result = invoke_demo("--join", code, "--seconds", "3")
        finally:
            host.kill()
    assert invalid_token_result.exit_code == 2 and "token is invalid" in invalid_token_result.output
    assert client_result.exit_code == 0, client_result.output
    assert re.search(r"[1-9]\d* snapshots? applied", client_result.output)
    assert "Slain:" in client_result.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--join", ""], "Invalid join code"),
        (["--host", "--join", "x"], "not both"),
        (["--port", "7777"], "require --host"),
        (["--host", "--name", "Ada"], "requires --join"),
        (["--join", "x", "--enemies", "5"], "host chooses"),
    ],
)
def test_demo_command_rejects_invalid_network_options(arguments, message):
    result = invoke_demo(*arguments)
    assert result.exit_code == 2 and message in result.output
