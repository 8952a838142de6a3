"""Read-only records of an actor's state."""

import copy
import dataclasses
import math

import pytest

from tests.support.sample_project import create_duel


def test_explain_lists_modifiers_and_clamp():
    _, hero, grunt = create_duel()
    hero.now.apply("Slow", grunt, 1)
    hero.now.apply("Slow", grunt, 2)
    explanation = hero.explain("Speed")
    assert [(m.amount, m.source, m.counts) for m in explanation.modifiers] == [
        (0.8, grunt, False),
        (0.5, grunt, True),
    ]
    assert (explanation.current, explanation.clamped, hero.explain("Fury").derived) == (
        5,
        False,
        True,
    )
    hero.now.remove("Slow")
    hero.now.apply("Haste")
    assert str(hero.explain("Speed")).splitlines() == [
        "Speed = 25",
        "  base 10",
        "  add 20 from Haste",
        "  30 is clamped to [-inf, 25]",
    ]


def test_effects_report_times_and_inactive_reason():
    world, hero, grunt = create_duel()
    hero.now.apply("Burn", grunt, 3, {"Amount": 2})
    hero.now.apply("Haste")
    hero.now.activate("Bolt", grunt)
    hero.now.add_tag("State.Stunned")
    world.step(0.75)
    burn, haste, cooldown = hero.effects
    assert (burn.source, burn.level, burn.values) == (grunt, 3, {"Amount": 2})
    assert (burn.duration, burn.remaining, burn.elapsed, burn.next_period) == (2, 1.25, 0.75, 0.25)
    assert (burn.off, burn.grant_tags) == (None, ("State.Hot",))
    assert (haste.off, haste.remaining, haste.next_period) == ("inhibited", math.inf, None)
    assert (cooldown.is_cooldown, cooldown.off) == (True, "charges")


def test_running_ability_reports_pending_waits():
    world, hero, grunt = create_duel()
    hero.activate("Channel", grunt, (1, 2), values={"Amount": 3})
    world.step(0)
    world.step(0.5)
    [run] = hero.running
    assert (run.target, run.point, run.values, run.elapsed) == (grunt, (1, 2), {"Amount": 3}, 0.5)
    assert [(wait.kind, wait.remaining) for wait in run.waits] == [("delay", 1.5), ("event", None)]
    assert "Event.Go" in str(run) and "a commit" in str(run)
    hero.send("Event.Go")
    world.step(0)
    [run] = hero.running
    assert (run.committed, run.owned_tags, len(run.waits)) == (True, ("State.Casting",), 1)


def test_effect_record_after_later_changes_keeps_its_fields_and_is_a_dataclass():
    world, hero, _ = create_duel()
    snapshot = world.snapshot()
    hero.now.apply("Burn", world.spawn("Grunt"), values={"Amount": 3})
    world.step(0.75)
    (record,) = hero.effects
    world.restore(snapshot)
    successor = world.spawn("Grunt")
    hero.now.apply("Might")
    assert (record.effect, record.remaining, record.next_period) == ("Burn", 1.25, 0.25)
    assert (record.values, record.grant_tags) == ({"Amount": 3}, ("State.Hot",))
    assert record.source.id == successor.id and not record.source.alive
    assert copy.copy(record) == record != dataclasses.replace(record, stacks=2)
    assert repr(record).startswith("ActiveEffect(effect='Burn', ")
    with pytest.raises(AttributeError):
        record.stacks = 2
