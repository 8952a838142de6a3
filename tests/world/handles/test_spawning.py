"""Spawning and cloning."""

import numpy as np
import pytest

from prowess import ScriptedWorld, World, load
from prowess.world import LimitError
from tests.support.fuzz.projects import KINDS
from tests.support.fuzz.requests import collect_results
from tests.support.fuzz.variants import get_cached_catalog
from tests.support.sample_project import create_sample_world


def test_spawn_applies_kind_and_overrides():
    world = create_sample_world(seed=5, threads=3)
    hero = world.spawn("Hero", (1, 2, 3), attributes={"Power": 7}, yaw=0.5, radius=2, zone=4)
    assert (hero.kind, hero.team, hero.zone, hero.radius, hero.yaw) == ("Hero", 1, 4, 2, 0.5)
    assert hero.position == (1, 2, 3)
    assert (hero["Power"], hero["Fury"], hero.attributes["Mana"]) == (7, 14, 30)
    assert hero.tags == {"Team.Player": 1} and hero.has("Team") and hero.owner is None
    assert (len(world), world.seed, world.threads) == (1, 5, 2)
    assert world.actor(hero.id) == hero and hero in world.actors and len({hero, hero.now}) == 1
    assert (repr(hero), repr(world)) == ("<Hero #1>", "<World: 1 actors at 0 s>")


def test_spawn_without_kind_uses_given_abilities_and_tags():
    actor = create_sample_world().spawn(abilities={"Nova": 3}, tags="State.Stunned")
    assert (actor.kind, actor.abilities, actor.tags) == (None, {"Nova": 3}, {"State.Stunned": 1})


def test_spawn_many_accepts_scalar_or_per_actor_values():
    world = create_sample_world()
    grunts = world.spawn_many(
        "Grunt", 3, [(0, 1), (2, 3), (4, 5)], attributes={"Health": [10, 20, 500]}, team=7
    )
    assert grunts["Health"].tolist() == grunts.base("Health").tolist() == [10, 20, 100]
    assert grunts.position.tolist() == [[0, 0, 1], [2, 0, 3], [4, 0, 5]]
    assert grunts.team.tolist() == [7] * 3 and grunts.kind.names == ["Grunt"] * 3
    assert list(grunts[grunts["Health"] > 10]) == list(grunts[1:]) == list(grunts[[1, 2]])
    assert list(world.select([grunts[2], grunts[0]])) == list(world.select(grunts.ids[[2, 0]]))
    assert len(world.spawn_many("Grunt", 0)) == 0


def read_state(actor):
    effects = [(effect.effect, effect.stacks, effect.level) for effect in actor.effects]
    running = [(run.ability, run.committed) for run in actor.running]
    return actor.attributes, actor.tags, actor.abilities, effects, running


def test_disabled_template_is_paused_and_clones_copy_its_state():
    world = create_sample_world()
    template = world.spawn("Hero", enabled=False)
    template.now.apply("Burn")
    template.now.activate("Channel")
    template.apply("Damage")
    world.step(10)
    assert [row.reason for row in world.results.refusals] == ["disabled"]
    assert (template["Health"], template.remaining("Burn")) == (100, 2)
    assert len(world.within((0, 0), 5)) == 0

    clone, clones = world.clone(template, (1, 1), team=5), world.clone_many(template, 2000)
    assert read_state(clone) == read_state(clones[-1]) == read_state(template)
    assert clone.enabled and clones.enabled.all() and (clone.team, clone.position) == (5, (1, 0, 1))
    assert clone.effects[0].source == clone
    clone.now.remove("Burn")
    world.step(1)
    assert (clone["Health"], template["Health"]) == (100, 100) and (clones["Health"] == 98).all()
    world.step(1)
    assert not clones.is_running("Channel").any() and template.is_running("Channel")
    template.enabled = True
    world.step(0.5)
    assert template["Health"] == 99


def test_spawn_above_max_actors_creates_no_actor():
    world = create_sample_world(max_actors=5)
    template = world.spawn("Hero")
    for spawn_actors in (
        lambda: world.spawn_many("Grunt", 5),
        lambda: world.clone_many(template, 10**9),
    ):
        with pytest.raises(LimitError, match="max_actors"):
            spawn_actors()
    assert len(world) == 1


SPAWN_OPTIONS = [
    {},
    {"position": (1, 2.5), "team": -3, "zone": 2, "yaw": 1, "radius": 0.5},
    {"position": [1.0, 2.0, 3.0], "root_motion_scale": 0.5, "team": None},
    {"position": np.array([4, 5]), "attributes": {"Health": 500, "Power": np.float32(3)}},
    {"attributes": {"Mana": -1.5}, "abilities": {"Act0": 2}, "tags": ["A.x"], "enabled": False},
    {"abilities": {"Act0": 2, "Act1": -1}, "tags": ["A.x", "B.x", "A.x"]},
]


@pytest.mark.parametrize("world_type", [World, ScriptedWorld])
@pytest.mark.parametrize("seed", range(4))
def test_spawn_and_clone_of_one_actor_match_batch_of_one(world_type, seed):
    single, batch = (world_type(get_cached_catalog(seed), seed) for _ in range(2))
    for index in range(150):  # enough to grow the tables
        kind, options = (*KINDS, None)[index % (len(KINDS) + 1)], SPAWN_OPTIONS[index % 11 % 6]
        actor, (other,) = single.spawn(kind, **options), batch.spawn_many(kind, 1, **options)
        if index % 7 == 0:
            assert (
                single.clone(actor, (1, 2), team=4).id
                == batch.clone_many(other, 1, (1, 2), team=4).ids
            )
        assert (actor.id, single.checksum()) == (other.id, batch.checksum())
    assert collect_results(single) == collect_results(batch)
    single.validate()


def test_spawn_above_max_memory_raises_and_despawns_the_actor():
    fork = {"duration": 1, "conditional": ["Fork"] * 2, "cues": [f"C{i}" for i in range(20)]}
    world = World(load({"effects": {"Fork": fork}, "actors": {"Bomb": {"effects": ["Fork"]}}}))
    world.max_memory = 1 << 20
    with pytest.raises(LimitError, match="max_memory"):
        world.spawn("Bomb")
    assert len(world) == 0
    world.validate()
