import pytest

import prowess
from prowess.presentation import AssetReloader, CueManager

RULES = """
attribute_sets: {Stats: {Speed: 4}}
tables: [{file: buffs.csv, template: {effects: {$Name: {
  duration: 9, cues: [Cue.Buff.$Name], modifiers: {attribute: Speed, add: $Bonus}}}}}]
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "rules.yaml").write_text(RULES)
    (tmp_path / "buffs.csv").write_text("Name,Bonus\nHaste,2\n")
    return tmp_path


def start_game(path, runtime=prowess.World, lenient=False, **options):
    runner = runtime(prowess.load(path, lenient=lenient)).spawn()
    runner.now.apply("Haste")
    return runner, AssetReloader(runner.world, interval=0, **options)


def poll_until_settled(reloader):
    return [reloader.update() for _ in range(3)]


@pytest.mark.parametrize("runtime", [prowess.World, prowess.ScriptedWorld])
def test_update_after_sheet_edit_reloads_once(project, runtime):
    runner, reloader = start_game(project, runtime)
    assert not any(poll_until_settled(reloader))
    (project / "buffs.csv").write_text("Name,Bonus\nHaste,30\n")
    assert poll_until_settled(reloader) == [False, True, False]
    assert runner["Speed"] == 34


def test_update_with_invalid_edit_keeps_catalog_until_fixed(project):
    runner, reloader = start_game(project)
    (project / "buffs.csv").write_text("Name,Bonus\nHaste,lots\n")
    assert not any(poll_until_settled(reloader))
    assert "buffs.csv" in reloader.error and runner["Speed"] == 6
    (project / "buffs.csv").write_text("Name,Bonus\nHaste,1\n")
    assert any(poll_until_settled(reloader))
    assert reloader.error is None and runner["Speed"] == 5


def test_update_after_missing_sheet_is_created_reloads(project, monkeypatch):
    monkeypatch.chdir(project)
    runner, reloader = start_game("rules.yaml")
    monkeypatch.chdir(project.parent)
    (project / "rules.yaml").write_text(RULES.replace("buffs", "boons"))
    assert not any(poll_until_settled(reloader)) and "boons.csv" in reloader.error
    (project / "boons.csv").write_text("Name,Bonus\nHaste,3\n")
    assert any(poll_until_settled(reloader)) and runner["Speed"] == 7


def test_update_after_new_asset_file_reloads(project):
    runner, reloader = start_game(project)
    (project / "notes.txt").write_text("not an asset")
    assert not any(poll_until_settled(reloader))
    (project / "more").mkdir()
    (project / "more" / "slow.yaml").write_text("effects: {Slow: {duration: 1}}")
    assert any(poll_until_settled(reloader)) and "Slow" in runner.world.catalog.effects


@pytest.mark.parametrize("drop_missing", [False, True])
def test_reload_with_used_effect_deleted_follows_drop_missing(project, drop_missing):
    runner, reloader = start_game(project, drop_missing=drop_missing)
    (project / "buffs.csv").write_text("Name,Bonus\nRush,2\n")
    assert reloader.reload() == drop_missing
    assert runner["Speed"] == 4 if drop_missing else "Haste" in reloader.error


def test_reload_of_lenient_catalog_tolerates_only_its_errors(project):
    (project / "draft.yaml").write_text("effects: {Draft: {duraton: 1}}")
    _, reloader = start_game(project, lenient=True)
    assert reloader.reload()
    (project / "other.yaml").write_text("effects: {Other: {perid: 1}}")
    assert not reloader.reload() and "perid" in reloader.error


def test_update_after_catalog_file_is_baked_again_reloads(project):
    prowess.save_catalog(prowess.load(project), project / "game.catalog")
    runner, reloader = start_game(project / "game.catalog")
    (project / "buffs.csv").write_text("Name,Bonus\nHaste,30\n")
    prowess.save_catalog(prowess.load(project), project / "game.catalog")
    assert any(poll_until_settled(reloader)) and runner["Speed"] == 34


def test_cue_manager_after_reload_with_new_tags_delivers_by_name(project):
    runner, reloader = start_game(project)
    cues = []
    CueManager(runner.world).on("Cue.Buff", lambda cue: cues.append(cue.cue))
    (project / "a.yaml").write_text("effects: {Bang: {cues: [Bang.A.B, Bang.C]}}")
    (project / "buffs.csv").write_text("Name,Bonus\nRush,1\nHaste,2\n")
    assert reloader.reload()
    for effect in ("Bang", "Rush", "Haste"):
        runner.apply(effect)
    runner.world.step(0)
    assert cues == ["Cue.Buff.Rush", "Cue.Buff.Haste"]


def test_reloader_with_catalog_from_dict_raises(world):
    with pytest.raises(ValueError, match="not loaded from a file"):
        AssetReloader(world)
