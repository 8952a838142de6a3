"""`vary` shares unchanged assets with its original. A fresh bake is the reference."""

import copy

import pytest
import yaml

import prowess
from prowess.bake import vary

PROJECT = yaml.safe_load("""
attribute_sets: {S: {Health: 100}}
effects:
  Burn.Small: {duration: 3, period: 1, modifiers: [{attribute: Health, add: -2}]}
  Mark: {duration: 1}
abilities: {Bolt: {cooldown: 2, delivery: {effects: Burn.Small}}}
actors: {Base: {attributes: {Health: 50}}, Mage: {extends: Base, abilities: Bolt}}
encounters:
  Duel: {teams: {Red: Mage, Blue: Base}, events: [{who: Red, at: 1, do: Mark}]}
""")


@pytest.mark.parametrize(
    "keys",
    [
        ("attribute_sets", "S", "Health"),
        ("effects", "Burn.Small", "modifiers", 0, "add"),
        ("abilities", "Bolt", "delivery", "range"),
        ("actors", "Base", "attributes", "Health"),
        ("encounters", "Duel", "events", 0, "at"),
    ],
)
def test_vary_matches_fresh_bake_and_leaves_original_unchanged(keys):
    catalog = prowess.load(PROJECT)
    original_source = repr(catalog.source.root)
    node = edited = copy.deepcopy(PROJECT)
    for key in keys[:-1]:
        node = node[key]
    node[keys[-1]] = 7
    varied, expected = vary(catalog, {".".join(map(str, keys)): 7}), prowess.load(edited)
    assert (varied.fingerprint, varied.project) == (expected.fingerprint, expected.project)
    assert repr(catalog.source.root) == original_source


def test_vary_with_invalid_number_raises_and_leaves_original_unchanged():
    catalog = prowess.load(PROJECT)
    with pytest.raises(prowess.BakeError, match=r"actors\.Base\.radius"):
        vary(catalog, {"actors.Base.radius": -1})
    assert vary(catalog, {}).fingerprint == catalog.fingerprint
