"""`Animator` and `SpriteSheetDriver`."""

import json
from types import SimpleNamespace

import pytest

import prowess
from prowess.presentation import Animator, SpriteSheetDriver


def test_animation_invalid_arguments_raise(world, hero):
    with pytest.raises(TypeError, match="animate"):
        Animator(world).attach(hero, print)
    with pytest.raises(TypeError, match="one Actor"):
        Animator(world).attach(world.spawn_many("Hero", 2), SpriteSheetDriver("ab"))
    with pytest.raises(ValueError, match="0 to 1"):
        SpriteSheetDriver("ab", {"swing": [2]})


def test_sprite_sheet_driver_plays_newest_montage_then_idle(world, hero):
    clips = {"rest": [0, 1], "swing": [2, 3, 4], "wave": [5]}
    driver = SpriteSheetDriver("abSTUw", clips, idle="rest", fps=4)
    Animator(world).attach(hero, driver)
    shown = ""
    for ability in ("Swing", None, None, None, None, None, "Wave", None, None, "Swing", "Wave"):
        if ability:
            hero.now.activate(ability)
        world.step(0)
        shown += driver.image
        world.step(0.25)
    assert shown == "STUUabwwaSw"


def test_sprite_sheet_driver_uses_aseprite_frames(tmp_path):
    tags = [{"name": "cut", "from": 1, "to": 2, "direction": "reverse"}]
    sheet = {"frames": [{"duration": 100}] * 3, "meta": {"frameTags": tags}}
    (tmp_path / "sheet.json").write_text(json.dumps(sheet))
    (tmp_path / "game.yaml").write_text(
        "montages: {Cut: {clips: [{file: sheet.json, tag: cut}]}}\n"
        "abilities: {Cut: {montages: [Cut]}}"
    )
    world = prowess.World(prowess.load(tmp_path / "game.yaml"))
    actor, driver = world.spawn(abilities=["Cut"]), SpriteSheetDriver("abc")
    Animator(world).attach(actor, driver)
    actor.activate("Cut")
    shown = ""
    for _ in range(3):
        world.step(0.1)
        shown += driver.image
    assert shown == "cba"


def test_animator_update_with_alpha_rewinds_part_of_tick(world, hero):
    calls, animator = [], Animator(world, auto=False)
    animator.attach(hero, SimpleNamespace(animate=lambda *arguments: calls.append(arguments)))
    hero.now.activate("Swing")
    world.step(0.25)
    world.step(0.25)
    animator.update(0.5)
    (playback,), time = calls[-1]
    assert (playback.position, playback.clip_time, time) == (0.375, 0.375, 0.375)
