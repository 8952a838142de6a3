"""The duel example, played through its own event handling."""

import runpy
import sys

import pygame
import pytest

from tests.support.paths import REPOSITORY_ROOT

DUEL = REPOSITORY_ROOT / "examples" / "duel"


@pytest.fixture
def game(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.syspath_prepend(DUEL)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield runpy.run_path(str(DUEL / "main.py"))
    del sys.modules["abilities"]


class Player:
    """Aims at a rival that stands still, at a distance."""

    def __init__(self, game, distance):
        self.duel = duel = game["Duel"](seed=1)
        duel.world.remove_system(duel.rival.update)
        duel.hero.move_to((6 - distance, 0))
        self.mouse = game["convert_to_screen"](6, 0)
        self.step_for(0.1)

    def step_for(self, seconds):
        for _ in range(round(seconds * 20)):
            self.duel.update(0.05, self.mouse)

    def click(self, button, seconds=0):
        self.duel.handle_event(pygame.Event(pygame.MOUSEBUTTONDOWN, button=button))
        self.step_for(seconds)
        self.duel.handle_event(pygame.Event(pygame.MOUSEBUTTONUP, button=button))

    def tap(self, key):
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            self.duel.handle_event(pygame.Event(kind, key=key))

    def collect_damage(self, seconds):
        """Return the damage of each hit in `seconds`, without crit bonuses or burns."""
        hits = []
        for _ in range(round(seconds * 20)):
            self.step_for(0.05)
            cues = [cue for cue in self.duel.world.results.cues if "damage" in cue.values]
            hits += [round(cue.values["damage"] / (1 + cue.values["crit"])) for cue in cues]
        return hits


def test_slash_second_click_adds_backhand(game):
    player = Player(game, 1.5)
    player.click(1)
    assert player.collect_damage(1.5) == [7]
    player.click(1), player.click(1)
    assert player.collect_damage(1.5) == [7, 11]


def test_fireball_damage_increases_while_held(game):
    player = Player(game, 5)
    player.click(3)
    (tapped,) = player.collect_damage(2)
    player.click(3, 1)
    assert tapped < 6 and player.collect_damage(1) == [16]


def test_meteor_applies_damage_only_when_confirmed(game):
    player = Player(game, 5)
    player.tap(pygame.K_q), player.click(3)
    assert player.collect_damage(1.5) == [] and player.duel.hero["Mana"] == 60
    player.tap(pygame.K_q), player.click(1)
    assert player.collect_damage(1.5) == [18] and not player.duel.meteors


def test_parry_stuns_attacker_and_dash_moves_actor(game):
    player = Player(game, 1.5)
    hero, foe = player.duel.hero, player.duel.foe
    foe.activate("Slash"), player.tap(pygame.K_e)
    player.step_for(0.4)
    assert hero["Health"] == 150 and foe.has("State.Stunned") and not foe.running
    player.mouse = game["convert_to_screen"](-9, 0)
    player.step_for(0.05), player.tap(pygame.K_SPACE), player.step_for(1)
    assert hero.position[0] == pytest.approx(4.5 - 3.6)


def test_rival_defeats_idle_player(game):
    duel, screen = game["Duel"](seed=3), pygame.Surface(game["SIZE"])
    while not duel.result_text and duel.world.time < 90:
        duel.update(0.05, (0, 0))
        if duel.world.frame % 8 == 0:
            duel.draw(screen)
    duel.draw(screen)
    assert duel.result_text == "You lose"


def test_main_draws_frames_and_exits_on_escape(game, monkeypatch):
    frames = []

    def flip():
        frames.append(pygame.display.get_surface().get_at(game["CENTRE"]))
        key = pygame.K_r if len(frames) == 1 else pygame.K_ESCAPE
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key))

    monkeypatch.setattr(pygame.display, "flip", flip)
    game["main"]()
    pygame.display.quit()
    assert frames == [(28, 33, 48)] * 2
