"""Loading and reloading under a changed catalog."""

import copy

import numpy as np
import pytest

import prowess
from prowess import SaveError, World
from tests.support.save_project import PROJECT


def load_edited_catalog(**edits):
    """Load PROJECT with `edits`, such as effects__Haste__duration=3. None deletes the entry."""
    project = copy.deepcopy(PROJECT)
    for path, value in edits.items():
        *parents, key = path.split("__")
        node = project
        for parent in parents:
            node = node[parent]
        if value is None:
            del node[key]
        else:
            node[key] = value
    return prowess.load(project)


def load_renamed_catalog(**names):
    def rename_node(node):
        if isinstance(node, dict):
            return {rename_node(key): rename_node(value) for key, value in node.items()}
        if isinstance(node, list):
            return [rename_node(child) for child in node]
        return (
            ".".join(names.get(part, part) for part in node.split("."))
            if isinstance(node, str)
            else node
        )

    return prowess.load(rename_node(PROJECT))


def list_effect_names(actor):
    return [instance.effect for instance in actor.effects]


def test_reload_updates_active_effects(game):
    world, hero, _ = game
    world.reload(
        load_edited_catalog(
            effects__Haste__modifiers=[{"attribute": "Speed", "add": "source.Power"}],
            effects__Haste__grant_tags=["Swift"],
            effects__Haste__duration=2,
            effects__Might__modifiers=[{"attribute": "Power", "add": "source.Speed * 3"}],
            states={"State.Low": {"when": "target.Health < 200"}},
        )
    )
    # Might keeps its captured speed. Haste's new capture is read during the reload.
    assert hero["Power"] == pytest.approx(10 + 4 * 3)
    assert hero["Speed"] == pytest.approx(4 + hero["Power"])
    assert hero.has("Swift") and hero.has("State.Low") and "Fast" not in hero.tags
    assert hero.remaining("Haste") == 9
    world.step(9)
    assert (hero["Speed"], hero["Power"] < 11, hero.has("Swift")) == (4, True, False)
    world.validate()


def test_reload_clamps_values_and_initializes_new_attributes(game):
    world, hero, rat = game
    world.reload(
        load_edited_catalog(
            attribute_sets={"New": {"Rage": 1, "Twice": {"derived": "Speed * 2"}}}
            | PROJECT["attribute_sets"],
            attribute_sets__Stats={"Health": {"base": 9, "max": "MaxHealth"}, "Power": 10}
            | {"MaxHealth": {"base": 60, "max": 50}, "Speed": 4},
            actors__Rat__attributes={"Rage": 7},
        )
    )
    assert (hero["Rage"], rat["Rage"], hero["Twice"], hero["Health"]) == (1, 7, 12, 50)
    assert world.actors["Speed"].tolist() == [6, 4]


def test_reload_applies_changed_effect_lifetimes_and_conditions(game):
    world, hero, _ = game
    world.reload(
        load_edited_catalog(
            effects__Haste__inhibited_by="Busy",
            effects__Might={"modifiers": [{"attribute": "Power", "add": 1}]},
            effects__Burn={"duration": "infinite", "grant_abilities": ["Extra"]},
            abilities__Extra={},
        )
    )
    assert list_effect_names(hero) == ["Haste", "Channel.cooldown", "Burn"]
    assert (hero["Speed"], hero["Power"], hero.remaining("Burn")) == (4, 10, np.inf)
    assert "Extra" in hero.abilities
    world.step(2)
    assert (hero["Speed"], hero["Health"], "Extra" in hero.abilities) == (6, 99, False)


def test_reload_keeps_pending_waits_and_starts_new_waits(game):
    world, hero, _ = game
    waits = [{"tag_present": "Fast", "do": [{"effect": "Luck"}]}, {"delay": 30, "do": ["end"]}]
    world.reload(load_edited_catalog(abilities__Channel__waits=waits))
    world.step(1)
    assert "Luck" in list_effect_names(hero) and hero.is_running("Channel")
    world.step(1)
    assert not hero.is_running("Channel")


def test_reload_ends_ability_without_remaining_waits(game):
    world, hero, _ = game
    world.reload(load_edited_catalog(abilities__Channel__waits=None))
    assert not hero.is_running("Channel") and "Burn" not in list_effect_names(hero)


def test_reload_clamps_playhead_to_shortened_montage(game):
    world, hero, _ = game
    player = hero.montage()
    world.step(1.5)
    short = {"clips": [{"name": "swing", "length": 1}], "sections": [{"name": "All", "at": 0}]}
    world.reload(load_edited_catalog(montages={"First": short | {"slot": "Other"}, "Swing": short}))
    assert (player.name, player.section, player.position) == ("Swing", "All", pytest.approx(1))
    world.step(0.1)
    assert not player.playing


def test_restore_bytes_preserves_jump_to_empty_section():
    sections = [{"name": "Up", "at": 0}, {"name": "Fork", "at": 2, "next": "Up"}]
    catalog = load_edited_catalog(montages__Swing__sections=[*sections, {"name": "Down", "at": 2}])
    world = World(catalog)
    hero = world.spawn("Hero")
    hero.now.activate("Channel")
    world.step(1)
    hero.montage().jump("Fork")
    world.restore_bytes(world.to_bytes())
    world.step(0.25)
    assert (hero.montage().section, hero.montage().position) == ("Up", 0.25)


def test_reload_with_missing_assets_raises_and_preserves_world(game):
    world, hero, _ = game
    before = world.checksum(), world.catalog
    no_channel = {"abilities__Channel": None, "actors__Hero__abilities": ["Bolt"]}
    with pytest.raises(SaveError, match=r"the effect 'Might'.*rename=\{.*drop=\[") as error_info:
        world.reload(load_edited_catalog(effects__Might=None, effects__Luck=None, **no_channel))
    assert set(error_info.value.missing) == {"Might", "Channel"}
    with pytest.raises(SaveError, match=r"'Might' \(renamed to 'Typo'\)"):
        world.reload(load_edited_catalog(effects__Might=None), rename={"Might": "Typo"})
    assert (world.checksum(), world.catalog, hero["Power"]) == (*before, 14)


def test_load_with_rename_maps_every_asset_type(tmp_path, game):
    world, hero, rat = game
    hero.apply("Burn")
    world.save(tmp_path / "old")
    names = {"Haste": "Rush", "Channel": "Focus", "Bolt": "Dart", "Speed": "Pace", "Hero": "Knight"}
    names |= {"Swing": "Slash", "Blessed": "Holy", "Burn": "Scorch"}
    loaded = World.load(
        tmp_path / "old", load_renamed_catalog(**names), rename=names | {"Unknown": "Name"}
    )
    knight = loaded.actor(hero.id)
    assert (knight.kind, knight.cooldown("Focus"), knight.montage().name) == ("Knight", 7, "Slash")
    assert (knight["Pace"], knight["Power"], knight.has("Holy.Twice")) == (6, 14, True)
    for stepped_world in (world, loaded):
        stepped_world.step(2)
    assert loaded.actor(rat.id)["Pace"] == rat["Speed"] == 6
    assert knight["Health"] == hero["Health"] and not knight.is_running("Focus")


def test_reload_with_drop_removes_dependent_state(game):
    world, hero, rat = game
    catalog = load_edited_catalog(
        abilities={}, actors={"Hero": {}}, effects__Haste=None, tags=["Fast"]
    )
    world.reload(catalog, drop=["Channel", "Bolt", "Haste", "Rat", "Blessed.Twice"])
    assert (list_effect_names(hero), hero.tags, hero["Speed"], hero.abilities) == (
        ["Might"],
        {},
        4,
        {},
    )
    assert not rat.alive and len(world.projectiles) == 0 and not hero.montage().playing
    world.validate()


def test_reload_with_drop_by_asset_type_affects_only_that_type(game):
    world, hero, _ = game
    world.reload(world.catalog, drop={"effects": ["Haste"]}, rename={"effects": {"Might": None}})
    assert list_effect_names(hero) == ["Channel.cooldown", "Burn"]
    with pytest.raises(prowess.UnknownName, match="effects"):
        world.reload(world.catalog, drop={"effect": ["Burn"]})
    with pytest.raises(TypeError, match="list of names"):
        world.reload(world.catalog, drop={"Burn": True})


def test_reload_preserves_handles_systems_and_templates(game):
    world, hero, _ = game
    template, rats, observed_speeds = world.clone(hero), world.spawn_many("Rat", 200), []
    template.enabled = False
    world.step(2)
    world.add_stage_system("effects", lambda world: observed_speeds.append(hero["Speed"]))
    world.reload(
        load_edited_catalog(attribute_sets={"A": {"First": 0}} | PROJECT["attribute_sets"])
    )
    rats.apply("Haste")
    world.step(1)
    assert observed_speeds == [6] and (rats["Speed"] == 6).all() and rats[5]["Speed"] == 6
    assert template.remaining("Haste") == 9 and len(world.results.refusals) == 0


def test_scripted_world_reload_keeps_code_and_save_rejects_running_code(catalog):
    world = prowess.ScriptedWorld(catalog)
    hero, calls = world.spawn("Hero"), []
    data = world.to_bytes()

    @world.ability("Bolt")
    async def bolt(run):
        calls.append("start")
        try:
            await run.delay(1)
        finally:
            calls.append("stop")

    world.reload(load_edited_catalog(abilities={"Aaa": {}} | PROJECT["abilities"]))
    hero.activate("Bolt")
    with pytest.raises(RuntimeError, match="Bolt"):
        world.to_bytes()
    world.restore_bytes(data)
    assert calls == ["start", "stop"] and not hero.is_running("Bolt")
