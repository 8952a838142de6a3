"""The "Used by" list, against an oracle: the assets that fail when a definition is deleted."""

import copy

import pytest
import yaml

import prowess
from prowess.studio.catalog.index import CatalogIndex
from prowess.studio.editor.workspace import Workspace
from tests.support.fuzz.projects import generate_project

PROJECT = yaml.safe_load("""
attribute_sets: {S: {Health: 100}}
states: {State.Dead: {when: target.Health <= 0}}
profiles: {Tough: {Health: 200}}
effects:
  Enrage: {duration: 1}
  Reset: {conditional: {cooldown: Bolt, reset: true}}
  Silence: {conditional: {cancel: Bolt}}
  Echo: {duration: 1, reactions: {activated: Bolt, do: Enrage}}
  Ready: {chance: 'target.remaining("Bolt.cooldown")'}
  Revive: {require: State.Dead}
  Focus: {duration: 1, ability_modifiers: {abilities: Skill, property: cooldown, add: -1}}
abilities: {Bolt: {tags: Skill.Fire, cooldown: 2}}
actors: {Base: {profile: Tough}, Mage: {extends: Base, abilities: Bolt}, Imp: {}}
encounters:
  Duel: {teams: {Red: Mage, Blue: Imp}, events: [{who: Red, at: 1, do: Enrage}]}
""")
DELETED_KINDS = ("actors", "abilities", "effects", "montages", "calculations", "profiles", "states")


def get_users(index, kind, name):
    return {(user["kind"], user["name"]) for user in index.get_asset_details(kind, name)["users"]}


@pytest.mark.parametrize("project", [PROJECT, generate_project(1)], ids=["authored", "random"])
def test_users_include_each_asset_that_fails_without_the_definition(project):
    index = CatalogIndex(Workspace(prowess.load(project)))
    owners = [(kind, name) for kind in DELETED_KINDS for name in project.get(kind, ())]
    failure_count = 0
    for kind, name in owners:
        reduced = project | {kind: copy.copy(project[kind])}
        del reduced[kind][name]
        labels = [
            f"{error.cause.partition(':')[0]}."
            for error in prowess.check(reduced)[1].errors
            if error.code == "unknown-name" and f"'{name}" in error.cause
        ]
        failed = {
            owner
            for owner in owners
            if any(label.startswith(".".join((*owner, ""))) for label in labels)
        }
        assert failed <= get_users(index, kind, name), (kind, name)
        failure_count += len(failed)
    assert failure_count >= 7


def test_users_include_events_state_tags_and_ability_tags():
    index = CatalogIndex(Workspace(prowess.load(PROJECT)))
    assert get_users(index, "effects", "Enrage") == {("effects", "Echo"), ("encounters", "Duel")}
    assert get_users(index, "states", "State.Dead") == {("effects", "Revive")}
    assert get_users(index, "tags", "Skill") == {("effects", "Focus")}
    assert get_users(index, "actors", "Base") == {("actors", "Mage")}
