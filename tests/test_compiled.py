"""`prowess.compiled`: kernel queries from a game's Numba functions."""

import gc

import numba
import numpy as np
import pytest

import prowess
from prowess.compiled import can_activate, cooldown, has, is_running, remaining, rules_of, stacks
from tests.support.paths import REPOSITORY_ROOT

SWARM = REPOSITORY_ROOT / "benchmarks" / "swarm.yaml"


@numba.njit
def update_actors(arrays, rules, speed, burning, strike, dt, strikes):
    for slot in range(len(arrays.ids)):
        actor = arrays.ids[slot]
        if actor > 0:
            if has(rules, actor, burning):
                arrays.position[slot, 0] += arrays.current[slot, speed] * dt
            strikes[slot] = can_activate(rules, actor, strike, arrays.ids[1])


def test_numba_system_queries_kernel_moves_actors_and_selects_requests():
    catalog = prowess.load(SWARM)
    world = prowess.World(catalog)
    fighters = world.spawn_many("Fighter", 4)
    fighters[3].despawn()
    fighters = fighters[:3]
    fighters[2].now.add_tag("State.Stunned")
    indices = catalog.attributes.id("Speed"), catalog.tags.id("State.Burning")

    @world.add_request_system
    def run_system(world):
        arrays = world.arrays
        strikes = np.zeros(len(arrays.ids), bool)
        update_actors(arrays, rules_of(world), *indices, 0, world.dt, strikes)
        world.select(arrays.ids[strikes]).activate("Strike", target=fighters[0])

    world.step(0.25)
    assert world.results.activations.counts("outcome") == {"activated": 2}
    world.step(0.25)
    assert len(world.results.activations) == 0
    assert fighters.position[:, 0] == pytest.approx([5 * 0.4 * 0.25, 0, 0])


def test_queries_return_actor_state_after_world_is_deleted():
    catalog = prowess.load(SWARM)
    world = prowess.World(catalog)
    hero = world.spawn("Fighter")
    hero.now.activate("Strike", target=hero)
    rules, actor, burn = rules_of(world), hero.id, catalog.effects.id("Burn")
    del world, hero
    gc.collect()
    assert stacks(rules, actor, burn) == 1
    assert remaining(rules, actor, burn) == 3
    assert cooldown(rules, actor, 0) == 1
    assert not is_running(rules, actor, 0)


def test_query_with_invalid_id_or_index_raises():
    world = prowess.World(prowess.load(SWARM))
    hero = world.spawn("Fighter")
    rules = rules_of(world)
    with pytest.raises(IndexError):
        has(rules, hero.id, 10_000)
    for invalid_id in (0, -5, hero.id + 500, hero.id + (1 << 40)):
        with pytest.raises(prowess.GoneError):
            has(rules, invalid_id, 0)
