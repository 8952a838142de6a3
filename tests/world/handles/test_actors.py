"""`Actors`: batched requests and reads."""

import numpy as np
import pytest

from tests.support.sample_project import create_duel, create_sample_world


def read_state(actor):
    effects = [(effect.effect, effect.stacks, effect.level) for effect in actor.effects]
    running = [(run.ability, run.committed) for run in actor.running]
    return actor.attributes, actor.tags, actor.abilities, effects, running


REQUESTS = {
    "activate": lambda actor, other: actor.activate("Bolt", other),
    "activate at a point": lambda actor, other: actor.activate("Slash", point=(1, 2), level=2),
    "commit": lambda actor, other: actor.commit("Channel"),
    "end": lambda actor, other: actor.end("Channel"),
    "cancel": lambda actor, other: actor.cancel("Channel"),
    "grant": lambda actor, other: actor.grant("Nova", 4),
    "revoke": lambda actor, other: actor.revoke("Channel"),
    "apply": lambda actor, other: actor.apply("Damage", other, values={"Amount": -3}),
    "apply at a level": lambda actor, other: actor.apply("Slow", level=2),
    "remove": lambda actor, other: actor.remove("Might", stacks=1),
    "remove_tagged": lambda actor, other: actor.remove_tagged(["Debuff"], count=1),
    "add_tag": lambda actor, other: actor.add_tag("State.Stunned"),
    "remove_tag": lambda actor, other: actor.remove_tag("Team.Player"),
    "send": lambda actor, other: actor.send("Event.Go", other, 2.0),
    "set_base": lambda actor, other: actor.set_base("Power", 3),
}


@pytest.mark.parametrize("name", REQUESTS)
def test_request_has_same_result_queued_direct_single_and_batched(name):
    world, _, grunt = create_duel()
    heroes = world.spawn_many("Hero", 7)
    for effect in ("Might", "Might", "Burn", "Burn"):
        heroes.now.apply(effect)
    heroes.now.activate("Channel")
    request = REQUESTS[name]
    request(heroes[1], grunt)
    request(heroes[2:4], grunt)
    assert request(heroes[4].now, grunt)
    assert request(heroes[5:].now, grunt).all()
    world.step(0)
    untouched, first, *others = map(read_state, heroes)
    assert first != untouched
    assert others == [first] * 5
    world.validate()


@pytest.mark.parametrize("direct", [False, True])
def test_batch_request_uses_per_actor_source_level_and_values(direct):
    world, count = create_sample_world(), 9000  # more than one chunk of direct requests
    heroes = world.spawn_many("Hero", count, attributes={"Power": np.arange(count) % 7})
    grunts = world.spawn_many("Grunt", count)
    actor = grunts.now if direct else grunts
    actor.apply("Strike", heroes)
    actor.apply("Damage", values={"Amount": -(np.arange(count) % 5)})
    actor.apply("Slow", level=1 + np.arange(count) % 2)
    actor.set_base("Mana", np.arange(count))
    world.step(0)
    assert (grunts["Health"] == 100 - np.arange(count) % 7 - np.arange(count) % 5).all()
    assert (grunts["Speed"] == np.where(np.arange(count) % 2, 5, 8)).all()
    assert (grunts["Mana"] == np.arange(count)).all()


def test_batch_reads_match_single_actor_reads():
    world, _, grunt = create_duel()
    heroes = world.spawn_many("Hero", 3)
    heroes[0].now.apply("Burn")
    heroes[1].now.add_tag("State.Stunned")
    heroes[:2].now.activate("Channel")
    for _ in range(2):
        heroes[2].now.activate("Bolt", grunt)
    heroes.set_button("fire", [True, False, True])
    heroes[2:].release("fire")
    heroes[1].press("fire")
    for read, name, expected in [
        ("has", "State.Hot", [True, False, False]),
        ("stacks", "Burn", [1, 0, 0]),
        ("remaining", "Burn", [2, 0, 0]),
        ("cooldown", "Bolt", [0, 0, 1]),
        ("charges", "Bolt", [2, 2, 0]),
        ("is_running", "Channel", [True, True, False]),
        ("is_down", "fire", [True, True, False]),
    ]:
        assert getattr(heroes, read)(name).tolist() == expected
        assert [getattr(hero, read)(name) for hero in heroes] == expected
    checksum_before = world.checksum()
    reasons = ["activated", "blocked", "cooldown"]
    assert heroes.can_activate("Bolt", grunt).reasons.names == reasons
    assert [hero.can_activate("Bolt", grunt) for hero in heroes] == reasons
    assert heroes[0].can_activate("Bolt") == "target"
    assert world.checksum() == checksum_before
    outcomes = heroes.now.activate("Bolt", grunt)
    assert list(heroes[outcomes]) == [heroes[0]]
    assert (outcomes.reasons == "cooldown").tolist() == [False, False, True]
