"""Input binding with `InputMap`."""

import pytest

import prowess
from prowess.scripted import InputMap
from tests.support.scripted_project import create_world, step_for


@pytest.mark.parametrize(
    ("on", "times"),
    [
        ("press", [0, 1, 3, 3.5]),
        ("release", [0.25, 2, 3.25, 3.75]),
        ("hold", [1.5]),
        ("double_tap", [3.5]),
    ],
)
def test_input_map_activates_on_each_input_kind(on, times):
    world, hero, log = create_world()
    world.ability("Many", lambda run: log.append((world.time, run.point)))
    hero.aim = (1, 2)
    keys = InputMap(hero)
    keys.bind(32, "Many", on, 0.5 if on in ("hold", "double_tap") else None)
    for down, up in [(0.25, 0.75), (1, 1), (0.25, 0.25), (0.25, 1)]:
        keys.press(32), keys.press(32)
        step_for(world, down)
        keys.release(32)
        step_for(world, up)
    assert log == [(time, (1, 2)) for time in times]


def test_input_map_delivers_tap_shorter_than_frame():
    world, hero, log = create_world()

    @world.ability("Other")
    async def other(run):
        while True:
            await run.input_released()
            log.append("up")
            await run.input_pressed()
            log.append("down")

    keys = InputMap(hero)
    keys.bind("e", "Other")
    for _ in range(2):
        keys.press("e"), keys.release("e")
    step_for(world, 2)
    assert log == ["up", "down", "up"] and not hero.is_down("alt")


def test_input_map_ends_on_release_and_close_releases_buttons():
    world, hero, _ = create_world()
    keys = InputMap(hero)
    keys.bind("t", "Timed", end_on_release=True), keys.bind("e", "Other")
    keys.press("t"), keys.press("e")
    assert hero.is_running("Timed") and hero.is_down("alt")
    keys.release("t")
    keys.close()
    world.step(0)
    assert not hero.running and not hero.is_down("alt")


def test_input_map_rejects_invalid_bindings_and_ignores_despawned_actor():
    world, hero, _ = create_world()
    keys = InputMap(hero)
    with pytest.raises(prowess.UnknownName, match="double_tap"):
        keys.bind("x", "Act", on="doubletap")
    with pytest.raises(ValueError, match="hold and double_tap"):
        keys.bind("x", "Act", seconds=1)
    keys.bind("x", "Act", on="hold")
    keys.press("x")
    hero.despawn()
    step_for(world, 1)
    assert keys.release("x") == keys.press("x") == []


def test_input_map_reports_removed_ability_and_close_is_idempotent():
    world = prowess.ScriptedWorld(prowess.load({"abilities": {"Old": {}}}))
    keys = InputMap(world.spawn(abilities=["Old"]))
    keys.bind("x", "Old")
    world.reload(prowess.load({}), drop=["Old"])
    with pytest.raises(prowess.UnknownName, match="Old"):
        keys.press("x")
    keys.close()
    keys.close()
