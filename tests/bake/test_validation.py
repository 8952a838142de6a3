"""Tests of catalog files and their validation."""

import dataclasses
import pickle
import subprocess
import sys

import pytest

import prowess
from prowess.bake.validation.bytecode import STACK_EFFECTS
from prowess.bake.validation.declarations import DECLARATIONS
from prowess.bake.validation.rules import ByKind
from prowess.bake.validation.tables import iterate_field_rules
from prowess.kernel.layout.enums import Opcode
from prowess.world.saves import catalog_file
from tests.support.paths import CONFORMANCE_FILES, REPOSITORY_ROOT

SWARM = REPOSITORY_ROOT / "examples" / "swarm"


def test_declarations_cover_every_field_and_enum_member():
    undeclared = [
        f"{name}.{field}"
        for name, table in prowess.load(SWARM).tables.items()
        for field, _, rule in iterate_field_rules(name, table)
        if rule is None
    ]
    undeclared += [
        f"{name}.{field} for {member!r}"
        for name, rules in DECLARATIONS.items()
        for field, rule in rules.items()
        if isinstance(rule, ByKind)
        for member in set(type(next(iter(rule.rules)))) - rule.rules.keys()
    ]
    assert not undeclared + list(set(Opcode) - STACK_EFFECTS.keys())


@pytest.mark.parametrize("project", [SWARM, *CONFORMANCE_FILES], ids=lambda path: path.stem)
def test_catalog_file_round_trip_keeps_fingerprint_and_assets(tmp_path, project):
    catalog = prowess.load(project, lenient=True, scripted=True)
    prowess.save_catalog(catalog, tmp_path / "game.catalog")
    loaded = pickle.loads(pickle.dumps(prowess.load(tmp_path / "game.catalog")))
    assert loaded.fingerprint == catalog.fingerprint
    assert loaded.project.model_dump()["effects"] == catalog.project.model_dump()["effects"]


@pytest.mark.parametrize(
    ("table", "field"),
    [("modifiers", "attribute"), ("abilities", "cost"), ("code", "op"), ("effects", "cues")],
)
def test_load_edited_catalog_file_raises_save_error(tmp_path, monkeypatch, table, field):
    catalog = prowess.load(SWARM)
    rows = catalog.tables[table].copy()
    rows[field][0] = 100_000
    with monkeypatch.context() as patch:
        patch.setattr(catalog_file, "find_catalog_violation", lambda _: None)
        edited = dataclasses.replace(catalog, tables=catalog.tables | {table: rows})
        prowess.save_catalog(edited, tmp_path / "game.catalog")
    with pytest.raises(prowess.SaveError, match=rf"{table}\[0\].{field}"):
        prowess.load(tmp_path / "game.catalog")


def test_load_catalog_file_imports_neither_yaml_nor_pydantic(tmp_path):
    path = str(tmp_path / "game.catalog")
    subprocess.run([sys.executable, "-m", "prowess", "bake", SWARM, "-o", path], check=True)
    program = (
        "import sys, prowess.scripted, prowess.presentation, prowess.net;"
        "world = prowess.World(prowess.load(sys.argv[1]));"
        "world.spawn(world.catalog.kinds[0]); world.step(0.1);"
        "world.save(sys.argv[1] + '.save');"
        "assert not {'yaml', 'pydantic'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program, path], check=True)
