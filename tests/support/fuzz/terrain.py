"""Random terrain for generated projects and frames, drawn from separate random streams."""

import random


def _iter_deliveries(node):
    if isinstance(node, dict) and "shape" in node:
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _iter_deliveries(child)


def _add_random_fields(rng, asset, probability, **choices):
    asset.update(
        {key: rng.choice(values) for key, values in choices.items() if rng.random() < probability}
    )


def add_terrain_keys(project, seed):
    """Give the kinds and deliveries of an odd `seed` movement, tactics, heights and bounces."""
    rng = random.Random(f"terrain {seed}")
    for kind in project["actors"].values() if seed % 2 else ():
        speeds = [3, "source.Power / 4", "6 * random()"]
        kind["movement"] = {"speed": rng.choice(speeds), "collide": rng.random() < 0.7}
        _add_random_fields(
            rng, kind, 0.3, height=[0, 2], foe=["nearest", {"lowest": "target.Health"}],
            move=[{}, {"range": 3, "min_range": 2}],
        )  # fmt: skip
    for delivery in list(_iter_deliveries(project)) if seed % 2 else ():
        _add_random_fields(rng, delivery, 0.2, height=[0.5, "source.Power / 9"])
        if delivery["shape"] == "projectile":
            burst = {"deliver": {"shape": "area", "radius": 1, "effects": delivery["effects"]}}
            has_burst = [burst] * (len(delivery["effects"]) == 1)
            _add_random_fields(rng, delivery, 0.4, bounce=[1, 3], hops=[1, 2], on_end=[has_burst])
        else:
            _add_random_fields(rng, delivery, 0.2, ignore_obstacles=[True])
    return project


def change_terrain(world, seed):
    """Add or remove an obstacle, write moves or destroy projectiles, if every kind can move."""
    if not all(world.catalog.tables["kinds"]["has_movement"]):
        return
    rng, actors = random.Random(f"terrain {seed} {world.frame}"), world.actors
    extent, choice = len(actors) ** 0.5 + 1, rng.randrange(10)
    start, end = ((rng.uniform(-extent, extent), rng.uniform(-extent, extent)) for _ in range(2))
    blocks = rng.sample(["movement", "projectiles", "sight"], rng.randint(1, 3))
    if choice < 2 and len(world.obstacles) > 4:
        world.obstacles.remove(rng.choice(world.obstacles.ids))
    elif choice == 0:
        world.obstacles.add_segment(start, end, blocks=blocks)
    elif choice == 1:
        world.obstacles.add_circle(start, rng.uniform(0.1, 1), blocks=blocks)
    elif choice == 2:
        world.projectiles[::3].destroy()
    elif choice == 3:
        for actor in actors[rng.randrange(3) :: 3][:8]:
            if actor.kind is not None:
                actor.move = start
