"""`Actor`: requests, reads, body fields, despawning and stale handles."""

import pytest

from prowess.world import GoneError
from tests.support.sample_project import create_duel, create_sample_world


def test_queued_request_runs_at_step_and_direct_request_immediately():
    world, hero, grunt = create_duel()
    assert hero.activate("Bolt", grunt) is None
    assert (grunt["Health"], hero["Mana"]) == (100, 30)
    world.step(0.1)
    assert (grunt["Health"], hero["Mana"]) == (90, 20)
    assert hero.now.activate("Bolt", grunt) == "activated"
    assert (grunt["Health"], hero.charges("Bolt"), hero.cooldown("Bolt")) == (80, 0, 1)
    refused = hero.now.activate("Bolt", grunt)
    assert not refused and refused.reason == "cooldown"
    assert (world.time, world.dt, world.frame) == (0.1, 0.1, 1)


def test_remove_by_handle_removes_one_instance():
    _, hero, _ = create_duel()
    first, second = hero.now.apply("Burn").handle, hero.now.apply("Burn").handle
    assert hero.now.remove(first) == "done"
    assert [effect.handle for effect in hero.effects] == [second]
    assert hero.now.remove(first) == "nothing"
    assert hero.now.apply("Damage").handle is None


def test_body_fields_and_aim_are_writable_on_actor_and_actors():
    world, hero, grunt = create_duel()
    hero.position, hero.yaw, hero.team, hero.zone, hero.radius = (1, 2, 3), 1.5, 3, 2, 0.25
    hero.move_to((5, 6))
    assert (hero.position, hero.yaw, hero.team, hero.zone) == ((5, 2, 6), 1.5, 3, 2)
    actors = world.actors
    actors.move_to([(1, 1), (2, 2)])
    actors.yaw, actors.radius, actors.zone = [1, 2], 3, [0, 1]
    assert (grunt.position, grunt.yaw, grunt.radius, grunt.zone) == ((2, 0, 2), 2, 3, 1)
    for aim in (grunt, (3.0, 4.0), None):
        hero.aim = aim
        assert hero.aim == aim
    actors.aim = actors[::-1]
    assert (hero.aim, grunt.aim) == (grunt, hero)
    actors.aim = [(1, 2), (3, 4)]
    assert grunt.aim == (3, 4)


def test_despawned_actor_rejects_requests_and_raises_on_reads():
    world, hero, grunt = create_duel()
    hero.apply("Burn", grunt)
    grunt.apply("Burn")
    grunt.activate("Bolt", hero)
    actors = world.actors
    world.despawn(grunt)
    grunt.despawn()
    world.step(0)
    assert (len(world), grunt.alive, actors.alive.tolist()) == (1, False, [True, False])
    assert [row.reason for row in world.results.refusals] == ["gone"]
    assert [row.outcome for row in world.results.activations] == ["gone"]
    assert hero.stacks("Burn") == 1 and hero.effects[0].source == grunt
    assert grunt.now.apply("Burn") == grunt.can_activate("Bolt") == "gone"
    assert hero.now.activate("Bolt", grunt) == "target"
    assert hero.now.apply("Strike", grunt) and hero["Health"] == 90
    for read in (lambda: grunt["Health"], lambda: grunt.has("Team"), lambda: actors["Health"]):
        with pytest.raises(GoneError):
            read()


def test_stale_handle_does_not_resolve_to_reused_slot():
    world = create_sample_world()
    hero, despawned = world.spawn("Hero"), world.spawn_many("Grunt", 3000)
    slots, first = set(despawned.slots.tolist()), despawned[0]
    hero.now.apply("Burn", first)
    despawned.despawn()
    for _ in range(4):
        world.step(4)
    spawned = world.spawn_many("Grunt", 1500)
    assert set(spawned.slots.tolist()) <= slots and spawned.ids.min() > despawned.ids.max()
    assert not despawned.alive.any() and not first.alive
    assert (despawned.now.apply("Damage").reasons == "gone").all()
    despawned.despawn()
    assert hero.now.apply("Strike", first) == "gone"
    world.step(1)
    assert (spawned["Health"] == 100).all() and hero["Health"] == 96
    world.validate()


def test_null_handle_is_not_alive():
    world, hero, _ = create_duel()
    hero.preview("Damage")
    found = world.nearest_each([(50, 50)], radius=1)
    assert not found.alive[0] and not found[0].alive
    for read in (lambda: found["Health"], lambda: found[0]["Health"], lambda: found.position):
        with pytest.raises(GoneError):
            read()


def test_restore_invalidates_handles_spawned_after_snapshot():
    world, hero, grunt = create_duel()
    snapshot = world.snapshot()
    discarded, discarded_batch = world.spawn("Wolf"), world.spawn_many("Wolf", 200)
    grunt.despawn()
    world.restore(snapshot)
    respawned = world.spawn("Wolf")
    assert respawned.id == discarded.id and respawned != discarded
    assert hero.alive and grunt.alive and not discarded.alive and not discarded_batch.alive.any()
    for submit_request in (lambda: discarded.apply("Burn"), lambda: hero.apply("Burn", discarded)):
        with pytest.raises(GoneError):
            submit_request()
    with pytest.raises(GoneError):
        discarded_batch.apply("Burn")
