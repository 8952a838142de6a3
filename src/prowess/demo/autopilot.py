"""Compute a hero's input from the world's state alone."""

from math import cos, sin

import numpy as np

from prowess import World

from .game import ENEMY_SHARES, Button, Input, find_slots, heroes_of

# Each button is pressed at this interval, whether or not its ability is ready.
PRESS_INTERVAL_TICKS = {
    Button.BOLTS: 50,
    Button.NOVA: 130,
    Button.OVERCHARGE: 110,
    Button.DASH: 170,
}


def compute_autopilot_input(world: World, player: int = 0) -> Input:
    """Circle the middle of the arena, and swing at the nearest enemy."""
    position = np.array(heroes_of(world)[player].position)[::2]
    angle = world.time * 0.35 + 2.4 * player
    move = np.array([sin(angle), cos(angle)]) * 16 - position
    offsets = world.arrays.position[find_slots(world, *ENEMY_SHARES)[::7], ::2] - position
    aim = offsets[np.abs(offsets).sum(axis=1).argmin()] if len(offsets) else move
    buttons = Button.STRIKE + sum(
        button for button, interval in PRESS_INTERVAL_TICKS.items() if world.frame % interval == 40
    )
    if np.abs(move).sum() < 4:
        move *= 0
    return Input(buttons, (float(move[0]), float(move[1])), (float(aim[0]), float(aim[1])))
