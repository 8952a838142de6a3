"""The simulation. The rules are in `rules`; this builds the arena and passes on the input."""

from math import atan2, dist
from pathlib import Path
from typing import NamedTuple

import layout
import numpy as np

import prowess

RULES_DIRECTORY = Path(__file__).with_name("rules")
BUTTONS = ("slash", "shards", "leap", "roll")
ENEMY_KINDS = ("Golem", "Drake")
FLYING_HEIGHT = 2.6


class Input(NamedTuple):
    move: tuple[float, float] = (0, 0)
    buttons: frozenset[str] = frozenset()


class Game:
    def __init__(self, seed=0):
        self.world = world = prowess.World(prowess.load(RULES_DIRECTORY), seed)
        corners = layout.WALL_CORNERS
        world.obstacles.add_segments(np.stack([corners, np.roll(corners, 1, axis=0)], axis=1))
        world.obstacles.add_circles(layout.PILLARS, layout.PILLAR_RADIUS, blocks="movement")
        for x, z in layout.GATES:
            world.spawn("GolemGate", (x, 0, z))
            world.spawn("DrakeGate", (x, FLYING_HEIGHT, z))
        self.knight = world.spawn("Knight")
        self._initial_state = world.to_bytes()

    def restart(self):
        self.world.restore_bytes(self._initial_state)

    def count_enemies_left(self):
        actors = self.world.actors
        return int(actors["Reserves"].sum() + np.isin(actors.kind, ENEMY_KINDS).sum())

    def get_result(self):
        if self.knight.has("State.Dead"):
            return "Defeat"
        return None if self.count_enemies_left() else "Victory"

    def find_target(self, prefer_drakes):
        enemies = self.world.within(self.knight, 2 * layout.RADIUS, affects="enemies")
        preferred = enemies[(enemies.kind == "Drake") == prefer_drakes]
        return next(iter(preferred if len(preferred) else enemies), None)

    def tick(self, player_input, dt):
        knight, (move, buttons) = self.knight, player_input
        for button in BUTTONS:
            (knight.press if button in buttons else knight.release)(button)
        knight.move = facing = move
        # Attacks turn toward an enemy, and root motion then follows the knight's yaw.
        if buttons & {"slash", "shards"} and "roll" not in buttons:
            knight.aim = target = self.find_target(prefer_drakes="shards" in buttons)
            if target:
                facing = np.subtract(target.position, knight.position)[::2]
        # A roll or a leap interrupts an attack, but not the other.
        is_busy = knight.has("State.Committed" if buttons & {"roll", "leap"} else "State.Busy")
        if any(facing) and not (is_busy or knight.has("State.Dead")):
            knight.yaw = atan2(*facing)
        self.world.step(dt)


def compute_autopilot_input(game):
    knight, target = game.knight, game.find_target(prefer_drakes=False)
    if target is None:
        return Input()
    offset = np.subtract(target.position, knight.position)[::2]
    distance = dist(offset, (0, 0))
    if target.kind == "Golem" and distance < 3.2 and 0 < target.remaining("Windup") < 0.3:
        return Input(tuple(offset), frozenset({"roll"}))
    if 3 < distance < 7 and not knight.cooldown("Leap"):
        return Input(tuple(offset), frozenset({"leap"}))
    if not knight.cooldown("Shards"):
        return Input(buttons=frozenset({"shards"}))
    return Input(tuple(offset), frozenset({"slash"} if distance < 2.8 else ()))
