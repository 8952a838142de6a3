"""Plays the tutorial's `play.py`, assembled from its page."""

import re
from collections import defaultdict

import pygame

from prowess.cli import cli
from prowess.scenario import run_scenario
from tests.support.paths import REPOSITORY_ROOT


def test_play_with_held_keys_moves_casts_and_draws(tmp_path, monkeypatch):
    page = (REPOSITORY_ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    cli(["new", "game"], standalone_mode=False)
    rules = re.search(r"```yaml\n(# game/frost.yaml.*?)```", page, re.DOTALL)[1]
    (tmp_path / "game" / "frost.yaml").write_text(rules, encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", page.partition("`play.py`")[2], re.DOTALL)
    namespace = {"__name__": "play"}
    exec("\n".join(block for block in blocks if "assert" not in block), namespace)

    class FastClock:
        frame_count = 0

        def tick(self, frame_rate):
            self.frame_count += 1
            if self.frame_count == 60:
                pygame.event.post(pygame.Event(pygame.QUIT))
            return 50

    held_keys = defaultdict(bool, {pygame.K_d: True, pygame.K_SPACE: True})
    monkeypatch.setattr(pygame, "Clock", FastClock)
    monkeypatch.setattr(pygame.key, "get_pressed", lambda: held_keys)
    try:
        game = namespace["play"]()
        x, _, z = game.mage.position
        assert (round(x, 3), z, game.world.frame) == (31.5, 10, 180)
        assert game.mage["Mana"] < 20
        assert pygame.display.get_surface().get_at((int(x * 30), 300)) == pygame.Color("gold")
    finally:
        pygame.quit()
    catalog = game.world.catalog
    assert all(run_scenario(catalog, scenario).passed for scenario in catalog.scenarios)
