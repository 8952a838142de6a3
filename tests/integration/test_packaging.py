"""Prowess as distributed: without its extras, and without its source files."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import prowess
from prowess import extras
from tests.support.paths import REPOSITORY_ROOT

PACKAGE_DIRECTORY = Path(prowess.__file__).parent
OPTIONAL_MODULES = [
    "pygame",
    "aioquic",
    "cryptography",
    "pyarrow",
    "starlette",
    "uvicorn",
    "watchfiles",
]
OPTIONAL_MODULES += ["gymnasium", "pettingzoo", "ray", "numba", "llvmlite"]


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, timeout=120
    )


@pytest.mark.parametrize(
    ("extra", "code"),
    [
        ("demo", "import prowess.presentation.widgets"),
        ("demo", "import prowess.demo.view"),
        ("demo", "from prowess.cli import cli; cli(['demo', '--headless'])"),
        ("demo", "import prowess.demo.game"),
        ("compiler", "import prowess.compiled"),
        ("net", "from prowess import net; net.host(None)"),
        ("cluster", "import prowess.sim.cluster"),
        ("rl", "import prowess.rl"),
        ("studio", "from prowess import studio; studio.open_project('.')"),
        ("studio", "from prowess.cli import cli; cli(['studio'])"),
    ],
)
def test_missing_extra_error_shows_install_command(extra, code):
    result = run_python(
        f"import sys; sys.modules.update(dict.fromkeys({OPTIONAL_MODULES}))\n{code}"
    )
    assert result.returncode != 0
    assert f'pip install ".[{extra}]"' in result.stderr.splitlines()[-1]


def test_missing_extra_error_lists_requirements(tmp_path, monkeypatch):
    metadata_directory = tmp_path / "prowess-1.0.dist-info"
    metadata_directory.mkdir()
    (metadata_directory / "METADATA").write_text(
        "Name: prowess\nRequires-Dist: numba\n"
        'Requires-Dist: absent-one<2,>=1; extra == "net"\nRequires-Dist: other; extra == "sim"\n'
    )
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ModuleNotFoundError, match=r'pip install "absent-one<2,>=1"\)$'):
        extras.require_extra("net", "json", "absent_one")


def test_workbook_without_xlsx_extra_is_a_bake_problem(tmp_path):
    import openpyxl

    openpyxl.Workbook().save(tmp_path / "stats.xlsx")
    (tmp_path / "game.yaml").write_text(
        "attribute_sets: {Vitals: {Health: 1}}\n"
        "effects: {Heal: {modifiers: [{attribute: Health,\n"
        "  add: {curve: {file: stats.xlsx, row: A}}}]}}"
    )
    result = run_python(
        "import sys, prowess; sys.modules['python_calamine'] = None\n"
        f"print(prowess.check({str(tmp_path)!r})[1])"
    )
    assert "stats.xlsx" in result.stdout and 'pip install ".[xlsx]"' in result.stdout


def test_gymnasium_environments_work_without_pettingzoo():
    result = run_python(
        "import sys; sys.modules['pettingzoo'] = None\n"
        "from prowess.rl import *\n"
        f"env = VectorFightEnv({str(REPOSITORY_ROOT / 'examples/arena')!r}, 'Duel', num_envs=4)\n"
        "env.reset(seed=1); print(len(env.step(env.action_space.sample())[1]))\n"
        "from prowess.rl import ParallelFightEnv"
    )
    assert result.stdout == "4\n"
    assert "ParallelFightEnv needs PettingZoo" in result.stderr.splitlines()[-1]


def test_source_digest_tracks_kernel_in_zip_archive(tmp_path):
    def compute_digest(name, change=""):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for file in PACKAGE_DIRECTORY.rglob("*.py"):
                suffix = change if file == PACKAGE_DIRECTORY / "kernel/layout/enums.py" else ""
                text = file.read_text(encoding="utf-8") + suffix
                archive.writestr(file.relative_to(PACKAGE_DIRECTORY.parent).as_posix(), text)
        (tmp_path / name).replace(tmp_path / "game.zip")
        code = (
            "from prowess.kernel.compiler import sources;"
            "print(sources.__file__, sources.compute_source_digest())"
        )
        file, digest = run_python(code, PYTHONPATH=str(tmp_path / "game.zip")).stdout.rsplit(
            maxsplit=1
        )
        assert "game.zip" in file
        return digest

    assert (
        compute_digest("first")
        == compute_digest("again")
        != compute_digest("changed", "NEW_RULE = 1\n")
    )
