"""The demo game: simulation, rendering and `prowess demo`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pygame
import pytest
from click.testing import CliRunner

from prowess.cli import cli
from prowess.demo import game, window
from prowess.demo.arena import ARENA_RADIUS, compute_yaw
from prowess.demo.atlas import Atlas, create_canvas
from prowess.demo.autopilot import compute_autopilot_input
from prowess.demo.game import Button, Input, heroes_of, new_world, tick
from prowess.demo.view import View


def run_autopilot(world, tick_count):
    for _ in range(tick_count):
        tick(
            world,
            [compute_autopilot_input(world, player) for player in range(len(heroes_of(world)))],
        )
    return world


def count_enemies(world):
    return len(game.find_slots(world, *game.ENEMY_SHARES))


def test_demo_rules_pass_scenarios():
    result = CliRunner().invoke(cli, ["test", str(game.RULES_DIRECTORY)])
    assert result.exit_code == 0 and "7 passed" in result.output, result.output


def test_autopilot_activates_all_abilities():
    world, activated = new_world(initial_enemies=4000), set()
    for _ in range(600):
        run_autopilot(world, 1)
        activations = world.results.activations
        activated.update(activations[activations.outcome == "activated"].ability.names)
        assert list(world.results.problems) == []
    assert activated >= set(world.catalog.abilities) - {"Rise"}
    assert heroes_of(world)[0]["Kills"] > 500


def test_horde_grows_to_limit():
    world = new_world(players=0, initial_enemies=19_700)
    assert count_enemies(world) == 19_700
    assert count_enemies(run_autopilot(world, 90)) == 20_000


def test_tick_is_deterministic_across_rollback_and_threads():
    expected_world = run_autopilot(new_world(2, seed=5, initial_enemies=6000, threads=1), 260)
    world = run_autopilot(new_world(2, seed=5, initial_enemies=6000, threads=2), 200)
    view, snapshot = View(world, player=1), world.snapshot()
    for _ in range(30):
        tick(world, [Input(31, (1, 0), (0, 1)), Input(Button.STRIKE)])
    view.draw()
    world.restore(snapshot)
    view.draw()
    assert run_autopilot(world, 60).checksum() == expected_world.checksum()


def test_tick_moves_each_hero_by_own_input_at_its_speed():
    world = new_world(2, initial_enemies=0, max_enemies=0)
    for _ in range(60):
        tick(world, [Input(move=(0, -500)), Input(move=(np.nan, 1), aim=(np.inf, 0))])
    assert heroes_of(world).position[:, ::2] == pytest.approx(np.array([(0, -11), (3, 0)]))
    with pytest.raises(ValueError, match="one input for each player"):
        tick(world, [Input()])


def test_dash_follows_move_direction_within_arena():
    world = new_world(initial_enemies=0, max_enemies=0)
    hero = heroes_of(world)[0]
    for start, end in ((0, 14), (ARENA_RADIUS - 2, ARENA_RADIUS)):
        hero.position = (start, 0)
        tick(world, [Input(Button.DASH, move=(1, 0), aim=(0, 1))])
        for _ in range(25):
            tick(world, [Input()])
        assert hero.position[::2] == pytest.approx((end, 0), abs=0.3)


def test_compute_yaw_approximates_atan2():
    for x, z in np.random.default_rng(0).normal(size=(500, 2)):
        assert compute_yaw(x, z) == pytest.approx(np.arctan2(x, z), abs=0.005)


@pytest.mark.parametrize("is_additive", [False, True])
def test_atlas_draw_matches_blit_with_clipping(is_additive):
    image = pygame.Surface((5, 3), pygame.SRCALPHA)
    image.fill((200, 90, 130))
    positions = np.random.default_rng(1).integers(-6, 30, (60, 2))
    canvas, expected = create_canvas((24, 20)), create_canvas((24, 20))
    Atlas([image], is_additive).draw(canvas, np.zeros(60), positions)
    for x, y in positions.tolist():
        expected.blit(image, (x - 2, y - 1), special_flags=pygame.BLEND_RGB_ADD * is_additive)
    assert pygame.image.tobytes(canvas, "RGB") == pygame.image.tobytes(expected, "RGB")


def test_view_after_nova_draws_flash_then_slowed_sprites():
    world = new_world(initial_enemies=0, max_enemies=0)
    world.spawn_many("Brute", 4, [(10, 0), (-10, 0), (0, 10), (0, -10)])
    view = View(world)

    def count_enemy_pixels():
        pixels = pygame.surfarray.array3d(view.draw())[400:880, 110:560].astype(int)
        red, blue = pixels[..., 0], pixels[..., 2]
        return {"red": (red > blue + 70).sum(), "white": (pixels.min(axis=2) > 190).sum()}

    initial_counts = count_enemy_pixels()
    tick(world, [Input(Button.NOVA)])
    assert count_enemy_pixels()["white"] > initial_counts["white"] + 500
    for _ in range(70):
        tick(world, [Input()])
    assert count_enemy_pixels()["red"] == 0 < initial_counts["red"]


def test_window_reports_tap_between_ticks_once(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    screen = window.Window()
    try:
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            pygame.event.post(pygame.Event(kind, key=pygame.K_q))
        screen.poll_events()
        assert [screen.read_input().buttons for _ in range(2)] == [Button.NOVA, 0]
        pygame.event.post(pygame.Event(pygame.QUIT))
        screen.poll_events()
        assert not screen.is_open
    finally:
        screen.close()


@pytest.mark.parametrize("mode", ["--headless", "--auto"])
def test_demo_command_with_autopilot_saves_screenshot(mode, tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    path = tmp_path / "shot.png"
    options = ["--enemies", "3000", "--seconds", "0.5", "--screenshot", str(path)]
    result = CliRunner().invoke(cli, ["demo", mode, *options])
    assert result.exit_code == 0 and "Enemies left: 3,000" in result.output, result.output
    pixels = pygame.surfarray.array3d(pygame.image.load(path)).astype(int)
    assert pixels.shape == (1280, 720, 3)
    assert (pixels[..., 0] > pixels[..., 1] + 50).sum() > 10_000


def test_demo_command_rejects_invalid_screenshot_path(tmp_path):
    result = CliRunner().invoke(cli, ["demo", "--screenshot", str(tmp_path / "no" / "shot.png")])
    assert result.exit_code == 2 and "directory that exists" in result.output


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_demo_command_without_display_suggests_headless():
    display_variables = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR")
    env = {name: value for name, value in os.environ.items() if name not in display_variables}
    command = [sys.executable, "-m", "prowess", "demo", "--seconds", "0"]
    process = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert process.returncode == 2 and "--headless" in process.stderr


def test_demo_simulation_does_not_import_pygame():
    code = "import sys, prowess.demo.autopilot; sys.exit('pygame' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_demo_package_copy_is_self_contained(tmp_path):
    shutil.copytree(Path(window.__file__).parent, tmp_path / "mygame")
    code = f"""
import sys
sys.path.insert(0, {str(tmp_path)!r})
from mygame import game, online
assert "mygame" in game.load_catalog().path.parts and "prowess.demo" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
