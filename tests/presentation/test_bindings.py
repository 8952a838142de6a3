"""`Bindings` and `cooldown_of`."""

import pytest

import prowess
from prowess.presentation import Bindings, cooldown_of


def test_bindings_unknown_attribute_raises(world, hero):
    with pytest.raises(prowess.UnknownName, match="Health"):
        Bindings(world).attribute(hero, "Helth", print)


def test_watch_array_reports_element_change(world, hero):
    actors, values = world.spawn_many("Hero", 2), []
    Bindings(world).watch(
        hero, lambda _: actors["Health"], lambda health: values.append(health.tolist())
    )
    world.step(0.1)
    actors[1].apply("Hit")
    world.step(0.1)
    assert values == [[100, 100], [100, 95]]


def test_bindings_report_initial_value_and_changes(world, hero):
    bindings, health, burning, buffs, cooldown_fractions = Bindings(world), [], [], [], []
    subscription = bindings.attribute(hero, "Health", health.append)
    bindings.tag(hero, "State", burning.append)
    bindings.effects(hero, buffs.append, tagged="Debuff")
    bindings.cooldown(hero, "Swing", lambda cooldown: cooldown_fractions.append(cooldown.fraction))
    for effect in ("Hit", "Burn", "Burn", "Glow"):
        hero.now.apply(effect)
    hero.now.activate("Swing")
    world.step(0)
    for _ in range(5):
        world.step(0.5)
    assert health == [100, 95]
    assert burning == [False, True, False]
    assert [[(buff.stacks, buff.fraction) for buff in row] for row in buffs] == [
        [],
        [(2, 1)],
        [(2, 0.5)],
        [],
    ]
    assert cooldown_fractions == [0, 1, 0.75, 0.5, 0.25, 0]
    hero.despawn()
    world.step(0.5)
    assert not subscription.active


def test_cooldown_of_reports_shared_cooldowns_and_charges(world, hero):
    for ability in ("Swing", "Blink"):
        hero.now.activate(ability)
    assert cooldown_of(hero, "Blink") == (0, 0, 1)
    hero.now.activate("Blink")
    world.step(0.5)
    assert cooldown_of(hero, "Twin")[:2] == (1.5, 2)
    assert cooldown_of(hero, "Blink") == (1.5, 2, 0)
