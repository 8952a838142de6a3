"""Editing, renaming and undoing, through the HTTP API."""

import copy
import random
import shutil

import pytest

import prowess
from prowess import studio
from prowess.studio.editor.asset_edits import get_assets
from prowess.studio.editor.asset_values import iterate_entries
from prowess.studio.editor.file_edits import ProjectEdit
from prowess.studio.editor.form_schema import EDITABLE_KINDS
from tests.support.paths import REPOSITORY_ROOT

BLOCK_TEXT = """\
# head
a:
  - name: x  # first
    at: 1
  # between
  - name: y
    tags:
    - p
    - {q: [1, 2]}
b: {c: [1, {d: 2}], e: f}  # tail
g:
  h: |
    text
  i:
    j: [
      1,
      2
    ]
"""


def read_files(directory):
    return {file: file.read_text() for file in directory.rglob("*.yaml")}


def update_asset(client, kind, name, changes, status=200, endpoint="write"):
    base = client.call_api("edit/open", kind=kind, name=name)["value"]
    value = {key: item for key, item in (base | changes).items() if item is not None}
    request = {"operation": "update", "kind": kind, "name": name, "base": base, "value": value}
    return client.call_api(f"edit/{endpoint}", status, **request)


@pytest.mark.parametrize(
    ("kind", "name", "changes", "old_text", "new_text"),
    [
        ("abilities", "Bolt", {"cooldown": {"duration": 3.5}}, "cooldown: 2", "cooldown: 3.5"),
        ("abilities", "Bolt", {"cost": {"Mana": {"levels": [10, 25, 30]}}}, "10, 20", "10, 25"),
        ("abilities", "Bolt", {"cooldown": None}, "    cooldown: 2\n", ""),
        (
            "abilities",
            "Bolt",
            {"blocked_by": ["A", "B"]},
            "d_by: State.Stunned\n    d",
            "d_by: [A, B]\n    d",
        ),
        ("abilities", "Swing", {"cooldown": {"duration": 1}}, "end}\n", "end}\n    cooldown: 1\n"),
        ("effects", "Hurt", {"modifiers": [{"attribute": "Health", "add": -9}]}, "-10", "-9"),
        ("attributes", "Speed", {"base": 5}, "Speed: 4", "Speed: 5"),
        ("attributes", "Speed", {"min": 0}, "Speed: 4", "Speed: {base: 4, min: 0}"),
    ],
)
def test_update_changes_only_the_edited_text_and_can_be_undone(
    client, project, kind, name, changes, old_text, new_text
):
    before = read_files(project)
    [file] = update_asset(client, kind, name, changes)["files"]
    after = before | {project / file: before[project / file].replace(old_text, new_text)}
    assert read_files(project) == after != before
    client.call_api("edit/revert", direction="undo")
    assert read_files(project) == before
    client.call_api("edit/revert", direction="redo")
    assert read_files(project) == after


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_replace_documents_with_random_changes_round_trips(tmp_path, newline):
    (tmp_path / "a.yaml").write_bytes(BLOCK_TEXT.replace("\n", newline).encode())
    generator = random.Random(0)
    for _ in range(400):
        edit = ProjectEdit(tmp_path)
        [document] = copy.deepcopy(edit.read_documents("a.yaml"))
        for index in range(generator.randint(1, 3)):
            nodes = [
                item
                for _, item in iterate_entries(document)
                if isinstance(item, dict | list) and item
            ]
            node = generator.choice(nodes)
            key = generator.choice(list(node) if isinstance(node, dict) else range(len(node)))
            value = copy.deepcopy(generator.choice([7, "a: b", [], [3, 4], {"k": {"l": [5]}}]))
            operation = generator.choice(["set", "insert", "delete" if len(node) > 1 else "set"])
            if operation == "delete":
                del node[key]
            elif operation == "insert" and isinstance(node, list):
                node.insert(key + generator.randint(0, 1), value)
            else:
                node[key if operation == "set" else f"new{index}"] = value
        edit.replace_documents("a.yaml", [document])  # It parses its result and compares the data.
        assert all(data.startswith(b"# head") for data in edit.contents.values())


@pytest.mark.parametrize(
    ("changes", "path", "expected_text"),
    [
        ({"cooldown": {"duration": -1}}, ["cooldown", "duration"], "0 or more seconds, not -1"),
        ({"cost": {"Mana": 1, "Mana\0": 2}}, ["cost", "Mana\0"], "Mana is listed twice"),
        ({"self_effects": ["Stun", "Slwo"]}, ["self_effects", 1], "no effect is named 'Slwo'"),
    ],
)
def test_invalid_update_names_its_field_and_writes_nothing(
    client, project, changes, path, expected_text
):
    before = read_files(project)
    preview = update_asset(client, "abilities", "Bolt", changes, endpoint="preview")
    errors = preview["field_errors"] + [[row["path"], row["cause"]] for row in preview["problems"]]
    assert (errors[0][0], preview["can_write"]) == (path, False)
    assert expected_text in update_asset(client, "abilities", "Bolt", changes, 400)["error"]
    assert read_files(project) == before


def test_update_and_undo_after_external_change_return_conflict(client, project):
    base = client.call_api("edit/open", kind="effects", name="Stun")["value"]
    update_asset(client, "effects", "Hurt", {"tags": ["Damage"]})
    file = project / "abilities.yaml"
    file.write_text(text := file.read_text().replace("duration: 1,", "duration: 10,"))
    request = {"operation": "update", "kind": "effects", "name": "Stun", "base": base}
    client.call_api("edit/write", 409, **request, value=base | {"duration": 2})
    client.call_api("edit/revert", 409, direction="undo")
    assert file.read_text() == text


def test_update_in_project_with_errors_can_fix_them(client, project):
    file = project / "abilities.yaml"
    file.write_text(file.read_text().replace("[Hurt, Slow]", "[Hurt, Slwo]"))
    update_asset(client, "abilities", "Bolt", {"delivery": {"effects": ["Hurt"]}})
    assert client.call_api("catalog")["errors"] == 0


def test_update_of_list_with_invalid_entry_is_refused(client, project):
    file = project / "abilities.yaml"
    file.write_text(text := file.read_text().replace("{name: Hit, at: 0.5}", "{name: Hit}"))
    changes = {"notifies": [{"name": "Step", "at": 1}]}
    assert "text editor" in update_asset(client, "montages", "Slash", changes, 400)["error"]
    assert file.read_text() == text


def test_delete_of_used_asset_is_refused_and_of_duplicate_restores_files(client, project):
    before = read_files(project)
    error = client.call_api("edit/write", 400, operation="delete", kind="effects", name="Slow")
    assert "abilities.Bolt" in error["error"]
    for kind, name in [("effects", "Slow"), ("attributes", "Mana"), ("montages", "Slash")]:
        client.call_api("edit/write", operation="duplicate", kind=kind, name=name, new_name="Copy")
        assets = get_assets(prowess.load(project), kind)
        assert assets["Copy"] == assets[name]
        client.call_api("edit/write", operation="delete", kind=kind, name="Copy")
    assert read_files(project) == before


def test_rename_updates_references_and_running_sandbox(client, project):
    before = read_files(project)
    imp = client.call_api("sandbox/spawn", kind="Imp")
    client.call_api("sandbox/act", actor=imp, action={"apply": "Slow"})
    renames = [("effects", "Slow", "Chill"), ("attributes", "Health", "Life")]
    for kind, name, new_name in renames:
        client.call_api("edit/write", operation="rename", kind=kind, name=name, new_name=new_name)
    assert read_files(project) == {
        file: text.replace("Slow:", "Chill:").replace("Slow]", "Chill]").replace("Health", "Life")
        for file, text in before.items()
    }
    assert client.call_api("sandbox/view", actor=imp)["actor"]["effects"][0]["name"] == "Chill"
    assert client.call_api("sandbox/save", name="renamed")["exact"]


def test_rename_of_default_health_attribute_writes_it_in_encounters(client, project):
    (project / "duel.yaml").write_text("encounters:\n  Duel:\n    teams: {A: Mage, B: Imp}\n")
    request = {"operation": "rename", "kind": "attributes", "name": "Health", "new_name": "Life"}
    client.call_api("edit/write", **request)
    assert prowess.load(project).project.encounters["Duel"].health == ["Life"]


def test_edit_of_extending_actor_writes_no_inherited_key(client, project):
    file = project / "elite.yaml"
    file.write_text("actors: {Elite: {extends: Mage}}")
    assert client.call_api("edit/open", kind="actors", name="Elite")["value"] == {"extends": "Mage"}
    update_asset(client, "actors", "Elite", {"radius": 2})
    client.call_api("edit/write", operation="rename", kind="actors", name="Mage", new_name="Sage")
    assert file.read_text() == "actors: {Elite: {extends: Sage, radius: 2}}"


def test_rename_of_recipe_assets_keeps_rules(tmp_path, create_client):
    project = shutil.copytree(REPOSITORY_ROOT / "examples" / "recipes", tmp_path / "recipes")
    catalog, generator = prowess.load(project), random.Random(0)
    with studio.open_project(project, browser=False) as running_studio:
        client = create_client(running_studio)
        for kind in EDITABLE_KINDS:
            names = list(get_assets(catalog, kind))
            for name in generator.sample(names, min(len(names), 2)):
                request = {"operation": "rename", "kind": kind, "name": name}
                client.call_api("edit/write", **request, new_name=f"{name}Two")
                assert f"{name}Two" in get_assets(running_studio.workspace.catalog, kind)
        assert client.call_api("catalog")["notes"] == len(catalog.report.notes)


def test_table_gives_authored_and_described_numbers_at_level(client):
    update_asset(client, "abilities", "Bolt", {"cooldown": {"duration": "source.Speed / 8"}})
    bolt = client.call_api("table", kind="abilities", level=3)["rows"][0]["cells"]
    assert (bolt["cooldown"]["value"], bolt["cooldown"]["result"]) == ("source.Speed / 8", 0.5)
    assert (bolt["cost.Mana"]["value"], bolt["cost.Mana"]["path"][2:]) == (30, ["levels", 2])


def test_actor_details_show_overridden_attribute(client):
    update_asset(client, "actors", "Imp", {"attributes": {"Health": 30}})
    health = client.call_api("asset?kind=actors&name=Imp")["attributes"][0]
    assert health == {"name": "Health", "value": "30", "origin": "its own"}


def test_rename_updates_placeholders_but_not_prose(client, project):
    text = "Slow Health: {effects.Slow.duration} {attributes.Health:.0f} {modifiers.Health|abs}"
    template = 'effects:\n  Cut:\n    text: "%s"\n    modifiers: {attribute: %s, add: -1}\n'
    (project / "cut.yaml").write_text(template % (text, "Health"))
    for kind, name, new_name in [("effects", "Slow", "Chill"), ("attributes", "Health", "Life")]:
        client.call_api("edit/write", operation="rename", kind=kind, name=name, new_name=new_name)
    expected = text.replace(".Slow", ".Chill").replace(".Health", ".Life")
    assert (project / "cut.yaml").read_text() == template % (expected, "Life")
