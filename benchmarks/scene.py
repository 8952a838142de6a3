"""The time of `Scene.update` for 10,000 moving sprites."""

import time
from collections.abc import Callable

import arcade
import numpy as np

import prowess
from benchmarks.measure import format_target_status, print_table
from prowess.presentation import Layer, Scene
from prowess.presentation.arcade import ActorSprites

SPRITE_COUNT = 10_000
TARGET_MILLISECONDS = 2
PROJECT = {
    "attribute_sets": {"Vitals": {"Health": 100}},
    "actors": {"Bat": {"movement": {"speed": 3}}},
}


def add_array_layer(scene: Scene) -> None:
    """Add a layer that copies positions to an instance buffer, as a batching engine needs."""
    buffer = np.zeros((SPRITE_COUNT, 2), np.float32)

    def copy_positions(layer: Layer) -> None:
        buffer[:, 0], buffer[:, 1] = layer.position[:, 0], layer.position[:, 2]

    scene.add_actor_layer(lambda actor: object(), update=copy_positions)


def add_arcade_layer(scene: Scene, sort: bool = False) -> None:
    texture = arcade.make_circle_texture(8, arcade.color.RED)
    ActorSprites(scene, lambda actor: texture, 16, rotate=True, sort=sort)


def time_scene(add_layer: Callable[[Scene], object], replaced_count: int) -> float:
    """Return the median milliseconds of an update, with `replaced_count` spawns and despawns."""
    world, rng = prowess.World(prowess.load(PROJECT), threads=1), np.random.default_rng(1)
    scene, seconds = Scene(world), []
    add_layer(scene)
    for _ in range(200):
        count = SPRITE_COUNT - len(world)
        if count:
            world.spawn_many("Bat", count, rng.uniform(-50, 50, (count, 2))).move = (1, 0.5)
        world.step(1 / 60)
        start_time = time.thread_time()
        scene.update(0.5)
        seconds.append(time.thread_time() - start_time)
        world.actors[rng.choice(SPRITE_COUNT, replaced_count, replace=False)].despawn()
    return float(np.median(seconds)) * 1e3


def main() -> None:
    rows = []
    layers = {
        "A NumPy buffer": add_array_layer,
        "An Arcade SpriteList": add_arcade_layer,
        "An Arcade SpriteList, sorted by depth": lambda scene: add_arcade_layer(scene, sort=True),
    }
    for name, add_layer in layers.items():
        for replaced_count in (0, 100):
            milliseconds = time_scene(add_layer, replaced_count)
            status = format_target_status(milliseconds, TARGET_MILLISECONDS)
            rows.append(
                (name, replaced_count, f"{milliseconds:.2f}", f"{TARGET_MILLISECONDS}: {status}")
            )
    print_table(["Sprites in", "Replaced each frame", "ms", "Target"], rows)


if __name__ == "__main__":
    main()
