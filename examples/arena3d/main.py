"""A knight against golems and drakes, in Panda3D: python examples/arena3d/main.py"""

import argparse
import sys

from direct.showbase.ShowBase import ShowBase
from game import Game, Input, compute_autopilot_input
from hud import ABILITY_KEYS, Hud
from panda3d.core import AntialiasAttrib, Filename, load_prc_file_data
from view import View

from prowess.presentation import AssetReloader, FixedStepLoop

MOVE_KEYS = {"w": (0, 1), "s": (0, -1), "a": (-1, 0), "d": (1, 0)}
MOVE_KEYS |= {"arrow_up": (0, 1), "arrow_down": (0, -1)}
MOVE_KEYS |= {"arrow_left": (-1, 0), "arrow_right": (1, 0)}
CONFIGURATION = """
window-title Prowess: Arena
win-size 1280 720
audio-library-name null
framebuffer-multisample true
multisamples 4
"""
HEADLESS_CONFIGURATION = """
window-type offscreen
load-display p3tinydisplay
"""


class App(ShowBase):
    def __init__(self, game, use_autopilot):
        super().__init__()
        self.game, self.use_autopilot = game, use_autopilot
        self.disable_mouse()
        self.render.set_antialias(AntialiasAttrib.M_multisample)
        self.view, self.hud = View(self, game), Hud(self, game)
        self.loop, self.reloader = FixedStepLoop(self.tick), AssetReloader(game.world)
        self.held_keys, self.tapped_keys = set(), set()
        # Raw events name a key by its position, whatever the layout and the modifier keys.
        for key in (*MOVE_KEYS, *ABILITY_KEYS.values()):
            self.accept(f"raw-{key}", self.press_key, [key])
            self.accept(f"raw-{key}-up", self.held_keys.discard, [key])
        self.accept("r", game.restart)
        self.accept("p", self.toggle_pause)
        self.accept("escape", sys.exit)

    def toggle_pause(self):
        self.loop.paused = not self.loop.paused

    def press_key(self, key):
        self.held_keys.add(key)
        self.tapped_keys.add(key)  # it may be released before the next tick

    def read_input(self):
        keys, self.tapped_keys = self.held_keys | self.tapped_keys, set()
        directions = [(0, 0), *(MOVE_KEYS[key] for key in keys & MOVE_KEYS.keys())]
        buttons = frozenset(ability.lower() for ability, key in ABILITY_KEYS.items() if key in keys)
        return Input(tuple(map(sum, zip(*directions, strict=True))), buttons)

    def tick(self, dt):
        player_input = (
            compute_autopilot_input(self.game) if self.use_autopilot else self.read_input()
        )
        self.game.tick(player_input, dt)

    def run_frame(self, seconds=None):
        self.reloader.update()
        self.loop.advance(seconds)
        self.view.update(self.loop.alpha)
        self.hud.update(self.loop.paused, self.reloader.error)

    def run_frame_task(self, task):
        self.run_frame()
        return task.cont


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--auto", action="store_true", help="let the autopilot play")
    parser.add_argument(
        "--headless", type=float, metavar="SECONDS", help="the same, with no window"
    )
    parser.add_argument("--screenshot", metavar="PNG", help="with --headless, save the last frame")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    is_headless = options.headless is not None
    load_prc_file_data("", CONFIGURATION + HEADLESS_CONFIGURATION * is_headless)
    game = Game(options.seed)
    app = App(game, options.auto or is_headless)
    if not is_headless:
        app.task_mgr.add(app.run_frame_task)
        app.run()
    while game.world.time < options.headless and not game.get_result():
        app.run_frame(1 / 20)
    if options.screenshot:
        app.graphics_engine.render_frame()
        app.graphics_engine.render_frame()
        app.win.save_screenshot(Filename.from_os_specific(options.screenshot))
    print(f"{game.get_result() or 'Unfinished'} after {game.world.time:.0f} s.")


if __name__ == "__main__":
    main()
