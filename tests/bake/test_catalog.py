"""Catalog queries that editors and debuggers use."""

import prowess

PROJECT = {
    "attribute_sets": {"Vitals": {"Health": 100, "Power": 4}},
    "actors": {"Mage": {"abilities": ["Zap", "Hex"], "tags": ["Stunned"]}},
    "effects": {
        "Hurt": {"modifiers": {"attribute": "Health", "add": "-source.Power"}, "cues": "Cue.Hurt"}
    },
    "abilities": {
        "Zap": {"require": "Stunned", "delivery": {"effects": "Hurt"}},
        "Hex": {"require": "Stunned", "montages": "Wave"},
    },
    "montages": {"Wave": {"clips": [{"name": "Up", "length": 1}, {"name": "Down", "length": 0.5}]}},
}


def test_usages_list_every_reference_to_name():
    usages = prowess.load(PROJECT).usages

    def find_references(kind, name):
        return {path[:3] for *asset_key, path in usages if asset_key == [kind, name]}

    assert find_references("effects", "Hurt") == {("abilities", "Zap", "delivery")}
    assert find_references("attributes", "Power") == {("effects", "Hurt", "modifiers")}
    assert find_references("tags", "Stunned") == {
        ("actors", "Mage", "tags"),
        ("abilities", "Zap", "require"),
        ("abilities", "Hex", "require"),
    }


def test_clips_are_contiguous():
    assert prowess.load(PROJECT).clips("Wave") == [("Up", 0, 1, False), ("Down", 1, 0.5, False)]


def test_check_with_unsaved_text_overrides_files(tmp_path):
    (tmp_path / "a.yaml").write_text("effects: {Old: {}}")
    unsaved = {tmp_path / "a.yaml": b"effects: {A: {}}", tmp_path / "b.yaml": b"effects: {B: {}}"}
    catalog, _ = prowess.check(tmp_path, unsaved=unsaved)
    assert list(catalog.effects) == ["A", "B"]
    assert list(prowess.load(tmp_path).effects) == ["Old"]
