"""The terrain API: obstacles, rays, `move`, projectile ids, and the index under single writes."""

import numpy as np
import pytest

import prowess
from prowess.bake import BakeError

PROJECT = {
    "actors": {
        "Knight": {
            "team": 1, "radius": 0.5, "height": 2, "movement": {"speed": 4}, "abilities": "Fan",
        },
        "Hound": {"team": 2, "radius": 0.3, "movement": {"speed": 3, "collide": True}, "move": {}},
        "Rock": {},
    },
    "abilities": {
        "Fan": {
            "delivery": {
                "shape": "projectile", "speed": 5, "range": 9, "count": 3, "spread": 90,
                "bounce": 1, "on_end": {"spawn": "Rock"},
            }
        }
    },
}  # fmt: skip


@pytest.fixture(scope="module")
def catalog():
    return prowess.load(PROJECT)


@pytest.fixture(params=[prowess.World, prowess.ScriptedWorld])
def world(request, catalog):
    return request.param(catalog)


def test_add_tiles_merges_straight_edges(world):
    world.obstacles.add_tiles([[1, 1, 1], [1, 0, 0]], 2, (10, 0), blocks="sight", zone=3)
    assert {(wall.start, wall.end) for wall in world.obstacles} == {
        ((10, 0), (16, 0)), ((12, 2), (16, 2)), ((10, 4), (12, 4)),
        ((10, 0), (10, 4)), ((12, 2), (12, 4)), ((16, 0), (16, 2)),
    }  # fmt: skip
    assert {(wall.blocks, wall.zone) for wall in world.obstacles} == {(("sight",), 3)}
    assert len(world.obstacles.add_tiles(np.zeros((2, 2), bool))) == 0


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("add_segment", ((0, 0), (0, 0)), "shorter than"),
        ("add_segment", ((0, np.nan), (1, 0)), "finite"),
        ("add_segment", ((0, 0), (1e12, 0)), "1e\\+09"),
        ("add_segments", ([[0, 0, 1, 1]],), r"shape \(n, 2, 2\)"),
        ("add_segments", ([[(0, 0), (1, 0)], [(2, 2), (2, 2)]],), "Segment 1"),
        ("add_circle", ((0, 0), 0), "radius"),
        ("add_circles", ([(0, 0)], [1, 2]), "radius"),
        ("add_tiles", ([True],), "2D"),
        ("add_tiles", ([[True]], -1), "tile_size"),
        ("remove", ([1, 7],), r"id in \[7\]"),
    ],
)
def test_obstacles_with_invalid_argument_raise_and_change_nothing(
    world, method, arguments, message
):
    world.obstacles.add_circle((0, 0), 1)
    checksum = world.checksum()
    with pytest.raises((ValueError, TypeError), match=message):
        getattr(world.obstacles, method)(*arguments)
    assert world.checksum() == checksum


@pytest.mark.parametrize(
    "project",
    [
        {"scenarios": [{"name": "a", "obstacles": [{"segment": [[1, 1], [1, 1]]}]}]},
        {"scenarios": [{"name": "a", "obstacles": [{"circle": [1, 1]}]}]},
        {
            "scenarios": [
                {"name": "a", "obstacles": [{"circle": [1, 1], "radius": 1, "blocks": []}]}
            ]
        },
        {"actors": {"A": {"move": {"range": 2}}}},
        {"abilities": {"A": {"delivery": {"shape": "area", "radius": 1, "bounce": 1}}}},
        {
            "abilities": {
                "A": {
                    "delivery": {"shape": "projectile", "speed": 1, "range": 1, "on_end": "despawn"}
                }
            }
        },
    ],
)
def test_load_with_invalid_terrain_raises(project):
    with pytest.raises(BakeError):
        prowess.load(project)


def test_queries_respect_zones_and_blocks(world):
    wall = world.obstacles.add_segment((2, -1), (2, 1), blocks=["sight"], zone=1)
    first, hidden, near = world.spawn_many("Rock", 3, [(0, 0), (3, 0), (0, 4)], zone=1)
    assert world.can_see((0, 0), (3, 0)) and not world.can_see((0.0, 0.0), (3.0, 0.0), zone=1)
    assert world.can_see(first, world.actors).tolist() == [True, False, True]
    assert not world.can_see(first, world.spawn("Rock"))
    assert world.raycast(first, hidden, blocks="movement") is None
    assert world.raycast(first, hidden) == (wall, pytest.approx(2), pytest.approx((2, 0)), (-1, 0))
    assert list(world.within(first, 9)) == [hidden, near]
    assert list(world.within((0.0, 0.0), 9.0, zone=1, visible=True)) == [first, near]
    assert list(world.nearest(first, visible=True)) == [near]
    assert list(world.nearest_each(world.select([first]), visible=True)) == [near]


def test_restore_after_random_doors_matches_each_snapshot(world):
    rng, history = np.random.default_rng(0), []
    rays = rng.uniform(0, 60, (2, 200, 2))
    for _ in range(60):
        world.obstacles.add_circles(rng.uniform(0, 60, (rng.choice([1, 1, 1, 200]), 2)), 0.2)
        world.obstacles.remove(rng.choice(world.obstacles.ids, len(world.obstacles) // 4, False))
        fresh = prowess.World(world.catalog)
        fresh.restore_bytes(world.to_bytes())
        history.append((world.snapshot(), fresh.checksum(), fresh.raycast(*rays).obstacle.tolist()))
        snapshot, checksum, obstacles = history[
            -1 if rng.random() < 0.6 else rng.integers(len(history))
        ]
        world.restore(snapshot)
        assert (world.checksum(), world.raycast(*rays).obstacle.tolist()) == (checksum, obstacles)
    assert history[-1][0].nbytes == history[0][0].nbytes


def test_move_is_cut_to_length_one_and_cloned(world):
    knights = world.spawn_many("Knight", 2)
    knights.move = [(3, 4), (0.5, 0)]
    assert world.clone(knights[0]).move == (0.6, 0.8) and knights.height.tolist() == [2, 2]
    world.step(1)
    assert knights.position[:, ::2] == pytest.approx(np.array([(2.4, 3.2), (2, 0)]))
    assert knights.yaw.tolist() == [0, 0]
    with pytest.raises(ValueError, match="Rock has no `movement`"):
        world.spawn("Rock").move = (1, 0)
    with pytest.raises(ValueError, match="Rock has no `movement`"):
        world.actors.move = (1, 0)


def test_destroy_projectile_keeps_other_ids_and_skips_on_end(world):
    world.spawn("Knight").activate("Fan", point=(0, 6, 5))
    world.step(0)
    world.step(1)
    assert world.projectiles.id.tolist() == [1, 2, 3] and world.projectiles.y[1] == pytest.approx(6)
    assert (world.projectiles.destroy([2, 99]), world.projectiles.destroy(2)) == (1, 0)
    assert world.projectiles.id.tolist() == [1, 3]
    world.step(2)
    assert len(world.results.spawns) == 2
    world.validate()


def test_projectile_ids_do_not_depend_on_threads(catalog):
    sources = []
    for threads in (1, 2):
        world = prowess.World(catalog, threads=threads)
        world.spawn_many("Knight", 20_000)[::-97].activate("Fan")
        world.step(0)
        sources.append(dict(zip(world.projectiles.id, world.projectiles.source.ids, strict=True)))
    assert sources[0] == sources[1]


def test_replay_and_save_reproduce_terrain(catalog):
    world = prowess.World(catalog)
    world.obstacles.add_segment((-4, 3), (4, 3))
    knight = world.spawn("Knight")
    world.spawn_many("Hound", 5, (0, 6))
    with world.record() as recording:
        for frame in range(40):
            knight.move = (frame % 3 - 1, 0.5)
            knight.activate("Fan")
            door = world.obstacles.add_circle((frame % 7, 5), 0.4)
            world.step(0.1)
            world.projectiles[::4].destroy()
            if frame % 4:
                world.obstacles.remove(door)
    replayed, loaded = prowess.Replay(recording.to_bytes()).play(catalog), prowess.World(catalog)
    loaded.restore_bytes(world.to_bytes())
    for copy in (world, replayed, loaded):
        copy.step(0.3)
    assert world.to_bytes() == replayed.to_bytes() == loaded.to_bytes()


def test_within_between_single_writes_matches_linear_scan(catalog):
    rng, world = np.random.default_rng(0), prowess.World(catalog)
    actors = list(world.spawn_many("Rock", 300, rng.uniform(0, 40, (300, 2))))
    for _ in range(1500):
        point, choice = tuple(rng.uniform(-5, 45, 2).tolist()), rng.integers(6)
        actor = actors[rng.integers(len(actors))]
        if choice == 0:
            actors.append(world.spawn("Rock", point, team=int(rng.integers(3))))
        elif choice == 1:
            actors.remove(actor)
            actor.despawn()
        elif choice == 2:
            actor.radius, actor.zone = rng.uniform(0, 3), int(rng.random() < 0.2)
        else:
            actor.position = point
        everyone = world.actors
        distances = np.linalg.norm(everyone.position[:, ::2] - point, axis=1)
        order = np.argsort(distances, kind="stable")
        order = order[(distances - everyone.radius <= 6)[order] & (everyone.zone == 0)[order]]
        assert world.within(point, 6.0).ids.tolist() == everyone.ids[order].tolist()
        assert world.nearest(point, 3, radius=6).ids.tolist() == everyone.ids[order[:3]].tolist()


def test_within_sees_writes_through_kept_arrays(catalog):
    world = prowess.World(catalog)
    world.spawn_many("Rock", 200)
    positions = world.arrays.position

    def count_near(x):
        return [len(world.within((x, 0.0), 1.0)) for _ in range(8)][-1]

    assert count_near(0.0) == 200
    positions[5] = (50, 0, 0)
    assert count_near(50.0) == 1
    positions[:, 0][6:8] = 50
    assert count_near(50.0) == 3
    positions += (100, 0, 0)
    assert count_near(100.0) == 197


@pytest.mark.parametrize("radius", [0, 0.4])
def test_long_rays_alone_and_in_arrays_hit_nearest_obstacle(catalog, radius):
    world, rng = prowess.World(catalog), np.random.default_rng(0)
    centers, (starts, ends) = rng.uniform(0, 600, (1500, 2)), rng.uniform(0, 600, (2, 200, 2))
    ids = world.obstacles.add_circles(centers, 1.0)
    hits = world.raycast(starts, ends, radius=radius)
    for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        offsets, length = centers - start, np.linalg.norm(end - start)
        if np.linalg.norm(offsets, axis=1).min() > 1 + radius:
            along = offsets @ (end - start) / length
            chords = (1 + radius) ** 2 - (offsets**2).sum(1) + along**2
            distances = np.where((chords > 0) & (along > 0), along - np.sqrt(abs(chords)), np.inf)
            assert hits.obstacle[index] == ids[distances.argmin()] * (distances.min() < length)
        expected = [np.asarray(field[index]).tolist() for field in hits]
        hit = world.raycast(start.tolist(), tuple(end), radius=radius)
        assert np.asarray(hit or 0, object).tolist() == (
            [*expected[:2], *map(tuple, expected[2:])] if expected[0] else 0
        )
    assert 100 < np.count_nonzero(hits.obstacle) < 200


def test_within_of_actor_uses_its_team_and_zone_and_skips_it(catalog):
    world, rng = prowess.World(catalog), np.random.default_rng(0)
    teams, zones = rng.integers(0, 3, (2, 90))
    for actor in world.spawn_many(None, 90, rng.uniform(0, 9, (90, 2)), team=teams, zone=zones):
        for affects in ("all", "allies", "enemies"):
            expected = world.nearest(actor, 90, radius=4, affects=affects)
            assert world.within(actor, 4, affects=affects).ids.tolist() == expected.ids.tolist()
            assert actor not in expected


@pytest.mark.parametrize("count", [1, 3])
def test_nearest_visible_in_large_world_matches_linear_scan(catalog, count):
    world, rng = prowess.World(catalog), np.random.default_rng(0)
    world.obstacles.add_circles(rng.uniform(0, 300, (2000, 2)), 1.5)
    positions = rng.uniform(0, 300, (600, 2))
    actors = world.spawn_many(None, 600, positions, radius=rng.choice([0, 6], 600))
    for point in rng.uniform(-20, 320, (150, 2)):
        order = np.argsort(((positions - point) ** 2).sum(1))
        expected = actors.ids[order[world.can_see(point, positions)[order]]][:count]
        assert world.nearest(point, count, visible=True).ids.tolist() == expected.tolist()
