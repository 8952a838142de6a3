"""Seeded checks of sweeps, sight, collisions and navigation against plain references."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

import prowess
from benchmarks.terrain import generate_maze
from prowess.world import Fights

PROJECT = {
    "attribute_sets": {"Stats": {"Speed": 4, "Health": 10}},
    "actors": {
        "Walker": {"movement": {"speed": "source.Speed"}},
        "Soldier": {"movement": {"speed": "source.Speed", "collide": True}},
        "Hero": {"team": 1},
        "Hound": {"team": 2, "move": {"speed": "source.Speed", "range": 0.5}},
        "Biter": {"abilities": "Bite", "priorities": {"ability": "Bite"}, "radius": 0.4},
        "Stalker": {
            "abilities": "Bite",
            "priorities": {"ability": "Bite"},
            "radius": 0.4,
            "movement": {"speed": 4, "collide": True},
            "move": {"range": 0.5},
        },
    },
    "effects": {"Wound": {"modifiers": {"attribute": "Health", "add": -10}}},
    "abilities": {"Bite": {"cooldown": 1, "delivery": {"range": 1, "effects": "Wound"}}},
}


@pytest.fixture(scope="module")
def catalog():
    return prowess.load(PROJECT)


def compute_side(start, end, point):
    (x0, z0), (x1, z1), (x, z) = (map(Fraction, map(float, p)) for p in (start, end, point))
    return (x1 - x0) * (z - z0) - (z1 - z0) * (x - x0)


def segments_meet(first, second):
    """Exact, with the ends included."""
    boxes_overlap = (first.min(0) <= second.max(0)).all() and (second.min(0) <= first.max(0)).all()
    return boxes_overlap and all(
        compute_side(*line, ends[0]) * compute_side(*line, ends[1]) <= 0
        for line, ends in ((first, second), (second, first))
    )


def compute_distances(points, segments):
    """Return the distance from each point (rows) to each segment (columns)."""
    offsets, axes = points[:, None] - segments[:, 0], segments[:, 1] - segments[:, 0]
    fractions = ((offsets * axes).sum(-1) / (axes * axes).sum(-1)).clip(0, 1)
    return np.linalg.norm(offsets - fractions[..., None] * axes, axis=-1)


def generate_room(rng, offset):
    """Return the walls of a star-shaped room, which has acute and reflex corners."""
    angles = (np.arange(14) + rng.uniform(0, 0.9, 14)) * 2 * np.pi / 14
    corners = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(4, 14, (14, 1))
    return np.stack([corners, np.roll(corners, -1, 0)], 1) + offset


def is_inside(points, walls):
    (x0, z0), (x1, z1), (x, z) = walls[:, 0].T, walls[:, 1].T, points.T[..., None]
    return (((z0 > z) != (z1 > z)) & (x < x0 + (z - z0) * (x1 - x0) / (z1 - z0))).sum(1) % 2 == 1


@pytest.mark.parametrize("seed", range(4))
def test_can_see_on_integer_points_matches_exact_reference(catalog, seed):
    rng, world = np.random.default_rng(seed), prowess.World(catalog)
    starts = rng.integers(-12, 12, (40, 2))
    walls = np.stack([starts, starts + rng.integers(-3, 4, (40, 2))], 1)
    walls = np.append(walls[(walls[:, 0] != walls[:, 1]).any(1)], [[[9e8, 0], [9e8, 5]]], 0)
    world.obstacles.add_segments(walls[:30])
    for wall in walls[30:]:
        world.obstacles.add_segment(*wall)
    rays = rng.integers(-16, 16, (150, 2, 2))
    expected = [not any(segments_meet(ray, wall) for wall in walls) for ray in rays]
    assert world.can_see(rays[:, 0], rays[:, 1]).tolist() == expected
    assert (world.raycast(rays[:, 0], rays[:, 1]).obstacle == 0).tolist() == expected
    assert [world.can_see(*map(tuple, ray.astype(float).tolist())) for ray in rays] == expected


@pytest.mark.parametrize("radius", [0.1, 0.7])
def test_raycast_with_radius_stops_at_first_touch(catalog, radius):
    rng, world = np.random.default_rng(7), prowess.World(catalog)
    starts, centres = rng.uniform(-20, 20, (30, 2)), rng.uniform(-20, 20, (8, 2))
    walls = np.stack([starts, starts + rng.normal(0, 2, (30, 2))], 1)
    world.obstacles.add_segments(walls)
    world.obstacles.add_circles(centres, 1.5)

    def compute_clearance(points):
        to_circles = np.linalg.norm(points[:, None] - centres, axis=-1) - 1.5
        return np.hstack([compute_distances(points, walls), to_circles]).min(1) - radius

    starts = rng.uniform(-25, 25, (400, 2))
    starts = starts[compute_clearance(starts) > 0]
    hits = world.raycast(starts, starts + rng.normal(0, 12, starts.shape), radius=radius)
    assert 50 < (hits.obstacle != 0).sum() < len(starts)
    assert compute_clearance(hits.point[hits.obstacle != 0]) == pytest.approx(0, abs=1e-8)
    for fraction in np.linspace(0, 1, 80):
        assert compute_clearance(starts + fraction * (hits.point - starts)).min() > -1e-8


def test_step_into_long_wall_slides_by_projection(catalog):
    rng = np.random.default_rng(1)
    for angle in rng.uniform(0, 2 * np.pi, 8):
        along, normal = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        world, joints = prowess.World(catalog), np.arange(-30, 31)[:, None] * along
        world.obstacles.add_segments(np.stack([joints[:-1], joints[1:]], 1))
        radii, heights = rng.choice([0, 0.5], 50), rng.uniform(0.6, 3, 50)
        walkers = world.spawn_many("Walker", 50, heights[:, None] * normal, radius=radii)
        walkers.move = rng.normal(size=(50, 2))
        world.step(3)
        ends, steps = walkers.position[:, ::2], walkers.move * 12
        assert ends @ along == pytest.approx(steps @ along, abs=1e-6)
        assert ends @ normal == pytest.approx(np.maximum(heights + steps @ normal, radii), abs=1e-6)


@pytest.mark.parametrize("offset", [0, 1e4, 1e8])
@pytest.mark.parametrize("seed", range(3))
def test_crowd_at_any_speed_stays_inside_room(catalog, seed, offset):
    rng, world = np.random.default_rng(seed), prowess.World(catalog)
    walls, count = generate_room(rng, offset), 240
    world.obstacles.add_segments(walls)
    radii, speeds = rng.choice([0, 0, 0.2, 0.9], count), 10 ** rng.uniform(0, 6, count)
    positions = rng.uniform(-1, 1, (count, 2)) + offset
    crowd = world.spawn_many(
        "Soldier", count, positions, radius=radii, attributes={"Speed": speeds}
    )
    for frame in range(150):
        if frame % 30 == 0:
            crowd.move = rng.normal(size=(count, 2))
        elif frame % 30 == 15:  # all press exactly into one corner
            crowd.move = walls[rng.integers(len(walls)), 0] - crowd.position[:, ::2]
        world.step(1 / 20)
        points = crowd.position[:, ::2]
        assert is_inside(points - offset, walls - offset).all()
        assert (compute_distances(points, walls).min(1) > radii - 1e-8 - 1e-12 * offset).all()
    world.validate()


@pytest.mark.parametrize("count", [2, 9, 150])
def test_collisions_match_all_pairs_reference(catalog, count):
    rng, world = np.random.default_rng(count), prowess.World(catalog)
    points, zones = rng.uniform(-1, 1, (count, 2)) * count**0.5 / 3, rng.integers(0, 2, count)
    radii = rng.choice([0, 0.3, 0.5, 0.5, 0.5, 0.5, 1, 4], count)
    crowd = world.spawn_many("Soldier", count, points, radius=radii, zone=zones)
    expected = points.copy()
    for first, second in combinations(range(count), 2):
        offset = points[first] - points[second]
        overlap = radii[first] + radii[second] - np.linalg.norm(offset)
        if overlap > 0 and zones[first] == zones[second]:
            expected[[first, second]] += (
                np.outer([1, -1], offset) * overlap / 2 / np.linalg.norm(offset)
            )
    world.step(0.1)
    assert crowd.position[:, ::2] == pytest.approx(expected, abs=1e-8)


def test_collisions_of_large_stack_spread_it_along_x(catalog):
    world = prowess.World(catalog)
    crowd = world.spawn_many("Soldier", 3000, radius=0.5)
    world.step(0.1)
    assert crowd.position[:, 0].sum() == 0 and np.ptp(crowd.position[:, 0]) > 100


@pytest.mark.parametrize("dt", [1 / 60, 0.25])
@pytest.mark.parametrize("radius", [0, 0.3, 0.45])
@pytest.mark.parametrize("angle", [0, 0.5])
def test_tactics_in_maze_reach_foe_from_every_tile(catalog, angle, radius, dt):
    world, is_solid = prowess.World(catalog), generate_maze(4)
    tile_size = 1.5 if angle else 1.0
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    world.obstacles.add_tiles(is_solid, tile_size)
    walls = np.array([(wall.start, wall.end) for wall in world.obstacles]) @ rotation
    world.obstacles.clear()
    world.obstacles.add_segments(walls)
    points = (np.argwhere(~is_solid)[:, ::-1] + 0.5) * tile_size @ rotation
    hero = world.spawn("Hero", points[0])
    hounds = world.spawn_many("Hound", len(points), points, radius=radius)
    for _ in range(round(20 / dt)):
        world.step(dt)
    assert np.linalg.norm(hounds.position - hero.position, axis=1).max() <= 0.5 + 1e-6


@pytest.mark.parametrize("seed", range(6))
def test_tactics_skip_narrow_door_and_find_wide_one(catalog, seed):
    rng, world = np.random.default_rng(seed), prowess.World(catalog)
    door = rng.uniform(4, 8)
    spans = [(-10, -0.4), (0.4, door), (door + 1.15, 10)]
    world.obstacles.add_segments([[(low, 0.3), (high, 0.3)] for low, high in spans])
    world.obstacles.add_tiles([[True]], 20, (-10, -10))
    world.obstacles.add_circle((3, -4), 1.5)
    world.spawn("Hero", (0, 5))
    hounds = world.spawn_many("Hound", 10, rng.uniform(-9, -1, (10, 2)), radius=0.5)
    for _ in range(300):
        world.step(1 / 30)
    assert np.linalg.norm(hounds.position - (0, 0, 5), axis=1).max() <= 0.5 + 1e-6


@pytest.mark.parametrize("kind", ["Biter", "Stalker"])
def test_fights_with_wall_and_rectangle_go_round_and_depend_only_on_seed(kind):
    fighter = {"actor": kind, "position": [0, -4], "scatter": 3, "move": {"speed": 4, "range": 0.5}}
    encounter = {
        "teams": {"Red": fighter | {"count": 3}, "Blue": {"actor": "Hero", "position": [0, 4]}},
        "obstacles": [{"segment": [[-6, 0], [4, 0]]}],
        "bounds": [[-6, -5], [6, 5]],
        "time_limit": 20,
    }
    catalog = prowess.load(PROJECT | {"encounters": {"Yard": encounter}})
    fights = Fights(catalog, seeds=range(8)).run()
    assert (fights.winner == 0).all() and (fights.seconds > 2).all()
    assert (np.abs(fights.fighters(0).position) <= (5.6, 0, 4.6)).all()
    alone = Fights(catalog, seeds=[5]).run()
    assert alone.fighters(1).position[0].tolist() == fights.fighters(1).position[5].tolist()


def test_chaser_at_rounded_edge_of_range_does_not_jump():
    chaser_kind = {"team": 2, "movement": {"speed": 3}, "move": {"range": 1}}
    world = prowess.World(prowess.load({"actors": {"Hero": {"team": 1}, "Chaser": chaser_kind}}))
    world.spawn("Hero", (0, 0), radius=0)
    # Its squared distance exceeds 1, and the square root of that rounds to 1.
    chaser = world.spawn("Chaser", (1, 2**-26))

    world.step(0.1)

    assert chaser.position == pytest.approx((1, 0, 0), abs=1e-3)
    world.validate()
