"""The pygame widgets."""

import subprocess
import sys

import pygame

from prowess.presentation.widgets import Bar, BuffRow, CooldownIcon


def render_widget(widget, actor):
    surface = pygame.Surface((204, 80))
    widget.draw(surface, actor)
    return pygame.surfarray.array3d(surface).astype(int)


def test_bar_fill_is_proportional_to_value(hero):
    hero.now.set_base("Health", 25)
    pixels = render_widget(Bar((0, 0, 204, 20), "Health", "MaxHealth", (255, 0, 0), label=""), hero)
    assert (pixels[:, 12] == (255, 0, 0)).all(axis=1).sum() == 50


def test_cooldown_icon_sweeps_clockwise(world, hero):
    white = pygame.Surface((8, 8))
    white.fill("white")
    icon = CooldownIcon((0, 0, 60, 60), "Swing", "Q", icon=white)
    assert render_widget(icon, hero)[10, 10, 0] == 255
    hero.now.activate("Swing")
    world.step(1)
    pixels = render_widget(icon, hero)
    assert pixels[50, 10, 0] > 100 > pixels[10, 10, 0]


def test_buff_row_excludes_cooldowns(hero):
    hero.now.activate("Swing")
    hero.now.apply("Burn")
    hero.now.apply("Glow")
    for tagged, expected in ((None, [True, True, False]), ("Debuff", [True, False, False])):
        pixels = render_widget(BuffRow((0, 0), 30, tagged=tagged), hero)
        assert [pixels[x : x + 30].any() for x in (0, 35, 70)] == expected


def test_presentation_needs_pygame_only_for_widgets():
    code = "import sys; sys.modules['pygame'] = None; import prowess.presentation; print('core');"
    code += "import prowess.presentation.widgets"
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert process.stdout == "core\n" and ".[demo]" in process.stderr
