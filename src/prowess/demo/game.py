"""The simulation: inputs and reinforcements. It needs no pygame.

All of its state is in the world, so `tick` produces the same result after a restore, and on every
machine with the same inputs.
"""

from collections.abc import Sequence
from enum import IntFlag
from functools import cache
from math import isfinite, sqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np

import prowess
from prowess import Actor, Actors, Catalog, World

from .arena import ARENA_RADIUS, Floats, Integers, build_wall, compute_yaw

RULES_DIRECTORY = Path(__file__).with_name("rules")
DT = 1 / 60
ENEMY_SHARES = {"Crawler": 0.86, "Stinger": 0.136, "Brute": 0.004}
SPAWN_POINTS = np.array([(0, -66), (63, -20), (39, 53), (-39, 53), (-63, -20)], float)
WAVE_INTERVAL_TICKS, WAVE_SIZE = 4, 90
HERO_RADIUS = 0.9


class Button(IntFlag):
    STRIKE = 1
    BOLTS = 2
    NOVA = 4
    OVERCHARGE = 8
    DASH = 16


class Input(NamedTuple):
    """One player's input for one tick. Directions are (x, z), of any length."""

    buttons: int = 0
    move: tuple[float, float] = (0.0, 0.0)
    aim: tuple[float, float] = (0.0, 0.0)


@cache
def load_catalog() -> Catalog:
    return prowess.load(RULES_DIRECTORY)


def new_world(
    players: int = 1,
    seed: int = 0,
    *,
    initial_enemies: int | None = None,
    max_enemies: int | None = None,
    threads: int | None = None,
) -> World:
    """Return a new game. `initial_enemies` and `max_enemies` override the rules' values."""
    world = World(load_catalog(), seed, threads)
    world.obstacles.add_segments(build_wall(ARENA_RADIUS + HERO_RADIUS), blocks="movement")
    for seat in range(players):
        add_hero(world, seat)
    sizes = {
        name: size
        for name, size in (("Horde", initial_enemies), ("MaxHorde", max_enemies))
        if size is not None
    }
    count = int(world.spawn("Director", zone=1, attributes=sizes)["Horde"])
    rng = np.random.default_rng(world.seed % 2**64)
    _spawn_enemies(world, _sample_ring(rng, count, 0.25) * ARENA_RADIUS, rng)
    return world


def add_hero(world: World, seat: int) -> Actor:
    """Spawn a hero. Players may join at any time, and leave by despawning their heroes."""
    return world.spawn("Hero", (3 * (seat % 4), 3 * (seat // 4)))


def find_slots(world: World, *kinds: str) -> Integers:
    """Return the rows of `world.arrays` that contain actors of `kinds`."""
    arrays, kind_mask = world.arrays, np.zeros(len(world.catalog.kinds), bool)
    kind_mask[[world.catalog.kinds.id(kind) for kind in kinds]] = True
    return np.flatnonzero(kind_mask.take(arrays.kind) & (arrays.ids > 0))


def heroes_of(world: World) -> Actors:
    """Return each player's hero, in join order."""
    return world.select(np.sort(world.arrays.ids[find_slots(world, "Hero")]))


def tick(world: World, inputs: Sequence[Input]) -> None:
    """Simulate `DT` seconds, with one input for each player."""
    heroes = heroes_of(world)
    if len(inputs) != len(heroes):
        raise ValueError(f"Expected one input for each player ({len(heroes)}), got {len(inputs)}.")
    for hero, player_input in zip(heroes, inputs, strict=True):
        apply_input(hero, player_input)
    update_horde(world)
    world.step(DT)


def update_horde(world: World) -> None:
    """Spawn reinforcements. The rules steer the horde."""
    if world.frame % WAVE_INTERVAL_TICKS == 0:
        _spawn_reinforcements(world, len(find_slots(world, *ENEMY_SHARES)))


def _normalize_direction(x: float, z: float) -> tuple[float, float]:
    length = sqrt(x * x + z * z)
    return (x / length, z / length) if isfinite(length) and length > 0 else (0.0, 0.0)


def apply_input(hero: Actor, player_input: Input) -> None:
    """Pass one tick's buttons, movement and aim to a hero."""
    for name, button in Button.__members__.items():
        (hero.press if player_input.buttons & button.value else hero.release)(name.lower())
    x, _, z = hero.position
    move, aim = _normalize_direction(*player_input.move), _normalize_direction(*player_input.aim)
    hero.move = move
    if any(facing := move if any(move) else aim) and not (
        hero.has("State.Dead") or hero.is_running("Dash")
    ):
        hero.yaw = compute_yaw(*facing)  # the direction of a dash
    hero.aim = (x + 100 * aim[0], z + 100 * aim[1]) if any(aim) else None


def _spawn_reinforcements(world: World, enemy_count: int) -> None:
    director = world.select(world.arrays.ids[find_slots(world, "Director")])[0]
    count = min(int(director["Horde"]) - enemy_count, WAVE_SIZE)
    if count > 0:
        rng = np.random.default_rng([world.seed % 2**64, world.frame])
        origins = SPAWN_POINTS[rng.integers(len(SPAWN_POINTS), size=count)]
        _spawn_enemies(world, origins + 4 * _sample_ring(rng, count, 0.0), rng)


def _sample_ring(rng: np.random.Generator, count: int, inner_radius: float) -> Floats:
    """Return random points between `inner_radius` and radius 1, without trigonometry."""
    points = rng.random((2 * count + 64, 2)) * 2 - 1
    squared_radii = (points * points).sum(axis=1)
    return points[(inner_radius * inner_radius <= squared_radii) & (squared_radii <= 1)][:count]


def _spawn_enemies(world: World, points: Floats, rng: np.random.Generator) -> None:
    kind_indices = np.searchsorted(
        np.cumsum(list(ENEMY_SHARES.values()))[:-1], rng.random(len(points))
    )
    for index, kind in enumerate(ENEMY_SHARES):
        if len(positions := points[kind_indices == index]):
            world.spawn_many(kind, len(positions), positions)
