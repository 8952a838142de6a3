"""A small game with montages, projectiles, random rolls, spawns and a tracked array."""

import math
import random
from functools import cache
from pathlib import Path

import numpy as np

import prowess
from prowess import net


@cache
def load_arena_catalog():
    return prowess.load(Path(__file__).with_name("arena"))


class Arena(net.Game):
    mode = "lockstep"
    abilities = ("Dash", "Zap", "Shout", "Hush", "Summon")

    def __init__(self, enemy_count=12, tick_rate=60):
        self.enemy_count, self.tick_rate = enemy_count, tick_rate

    def make_world(self):
        world = prowess.World(load_arena_catalog(), seed=7, threads=1, root_motion=True)
        extent = 3 * math.sqrt(self.enemy_count)
        positions = np.random.default_rng(1).uniform(-extent, extent, (self.enemy_count, 2))
        world.spawn_many("Grunt", self.enemy_count, positions)
        self.distances = np.zeros(self.max_players)
        world.track("distances", self.distances)
        return world

    def join(self, world, seat):
        return world.spawn("Hero", (seat, 0))

    def tick(self, world, players, dt):
        for player in players:
            if player.actor.alive and player.input.move != (0, 0):
                (x, _, z), (dx, dz) = player.actor.position, player.input.move
                step = player.actor["Speed"] * dt
                player.actor.position = (x + dx * step, z + dz * step)
                self.distances[player.seat] += step
        world.step(dt)


class ReplicatedArena(Arena):
    """The same game with replication: it moves in `control`, which a client predicts."""

    mode = "replication"

    def control(self, world, player):
        super().control(world, player)
        (x, _, z), (dx, dz) = player.actor.position, player.input.move
        step = player.actor["Speed"] / self.tick_rate
        player.actor.position = (x + dx * step, z + dz * step)
        self.distances[player.seat] += step * math.hypot(dx, dz)

    def tick(self, world, players, dt):
        world.step(dt)


class Bot:
    """An input generator whose movement and aim change at every call."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.heading = self.aim_angle = self.rng.uniform(0, 6)
        self.is_firing = False

    def __call__(self):
        next_random = self.rng.random
        self.heading += 0.05 + 0.1 * next_random()
        self.aim_angle -= 0.02 + 0.05 * next_random()
        self.is_firing ^= next_random() < 0.1
        aim = (10 * math.sin(self.aim_angle), 10 * math.cos(self.aim_angle))
        ability = self.rng.choice(["Dash", "Dash", "Shout", "Summon"])
        return net.Input(
            buttons=["fire"] * self.is_firing,
            move=(math.sin(self.heading), math.cos(self.heading)),
            aim=aim,
            requests=[net.Request(ability, aim)] * (next_random() < 0.03),
        )
