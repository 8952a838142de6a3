"""Collectors and indicators."""

import math
import random

import pytest

from prowess.scripted import Arc, Circle, Custom, InputMap, Line, Nearest, with_tag, without_tag
from tests.support.scripted_project import create_world, step_for


def test_collectors_match_reference_geometry():
    world, hero, _ = create_world()
    rng = random.Random(5)
    foes = [world.spawn("Foe", (rng.uniform(-9, 9), rng.uniform(-9, 9))) for _ in range(300)]
    world.spawn("Hero", (0.5, 0.5))
    positions = {foe: complex(foe.position[2], foe.position[0]) for foe in foes}
    by_distance = sorted(foes, key=lambda foe: abs(positions[foe]))
    for _ in range(10):
        x, z = rng.uniform(-5, 5), rng.uniform(-5, 5)
        rotated = {
            foe: position / complex(z, x) * math.hypot(x, z) for foe, position in positions.items()
        }
        near = sorted(foes, key=lambda foe: abs(positions[foe] - complex(z, x)))
        circle = [foe for foe in near if abs(positions[foe] - complex(z, x)) <= 2]
        assert list(Circle(2)(hero, (x, z))) == circle
        assert list(Nearest(count=3)(hero, (x, z))) == near[:3]
        ahead = [f for f in by_distance if rotated[f].real >= abs(rotated[f].imag)]
        assert list(Arc(4, 90)(hero, (x, z))) == [f for f in ahead if abs(positions[f]) <= 4]
        line = {f for f in foes if abs(rotated[f] - min(max(rotated[f].real, 0), 6)) <= 0.5}
        hero.yaw = math.atan2(x, z)
        assert set(Line(6, width=1)(hero)) == line and circle and line


def test_collectors_apply_filters_teams_and_custom_function():
    world, hero, _ = create_world()
    hidden, near, far = world.spawn_many("Foe", 3, [(0, 1), (0, 2), (0, 3)])
    friend = world.spawn("Hero", (0, 4))
    hidden.add_tag("State.Hidden")
    assert list(Nearest(where=without_tag("State.Hidden"))(hero)) == [near]
    assert list(Circle(9, where=[with_tag("State"), lambda a: a["Health"] > 0])(hero)) == [hidden]
    assert list(Circle(9, affects="allies", include_self=True)(hero)) == [hero, friend]
    assert list(Circle(0.5, where=with_tag("State"))(hero)) == []
    assert list(Custom(lambda actor, point: [far, near], count=1)(hero)) == [far]
    assert Circle(2.5)(hero).apply("Cut").all() and (near["Health"], far["Health"]) == (90, 100)
    with pytest.raises(ValueError, match="radius"):
        Circle(math.nan)(hero)


def create_targeting_world():
    world, hero, log = create_world()

    @world.ability("Act")
    async def act(run):
        log.append(choice := await run.choose_targets(Circle(1), range=5))
        if choice:
            run.commit(point=choice.point)
            log.append(run.point)

    return world, hero, log


def test_indicator_clamps_aim_to_range_and_confirms():
    world, hero, log = create_targeting_world()
    near, far = world.spawn_many("Foe", 2, [(0, 5), (0, 10)])
    hero.activate("Act")
    indicator = hero.indicator
    assert (indicator.state, indicator.point, len(indicator.targets)) == ("aiming", (0, 0), 0)
    hero.aim = far
    assert indicator.point == (0, 5) and list(indicator.targets) == [near]
    assert indicator.confirm() and not indicator.confirm()
    assert list(log[0].targets) == [near] and log[1] == (0, 5) and hero["Mana"] == 40
    assert indicator.state == "confirmed" and hero.indicator is None


def test_indicator_cancelled_or_stunned_pays_no_cost():
    _, hero, log = create_targeting_world()
    hero.activate("Act")
    hero.indicator.cancel()
    assert log == [None] and not hero.running
    hero.activate("Act")
    indicator = hero.indicator
    hero.add_tag("State.Stunned")
    assert indicator.state == "cancelled" and hero.indicator is None and hero["Mana"] == 50


def test_indicator_keys_apply_only_while_aiming():
    _, hero, log = create_targeting_world()
    keys = InputMap(hero)
    keys.bind("q", "Act"), keys.bind("click", "Plain")
    keys.bind_confirm("click"), keys.bind_cancel("escape")

    def tap(key):
        return keys.press(key) + keys.release(key)

    assert (tap("q"), tap("escape"), log) == (["activated"], [], [None])
    assert (tap("q"), tap("click"), hero["Mana"]) == (["activated"], [], 40)
    assert tap("click") == ["activated"]


def test_collector_errors_name_the_expected_argument():
    world, hero, _ = create_world()
    with pytest.raises(TypeError, match="with_tag"):
        Circle(3, where="State.Hidden")
    with pytest.raises(TypeError, match="takes an actor"):
        Circle(3)((0, 0))
    world.ability("Other", lambda run: run.choose_targets(Circle))
    with pytest.raises(TypeError, match=r"such as Circle\(3\)"):
        hero.activate("Other")


def test_indicator_closes_when_first_of_cancels_its_coroutine():
    world, hero, log = create_world()

    async def choose(run):
        return await run.choose_targets(lambda actor, point: [actor])

    @world.ability("Act")
    async def act(run):
        log.append(await run.first_of(run.delay(1), choose(run)))
        await run.delay(9)

    hero.activate("Act")
    assert list(hero.indicator.targets) == [hero]
    step_for(world, 1)
    assert log == [(0, None)] and hero.indicator is None
