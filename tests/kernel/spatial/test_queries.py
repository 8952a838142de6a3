"""Spatial queries and deliveries match brute force for each distribution of actors."""

import math
from functools import cache

import numpy as np
import pytest

import prowess

ACTOR_COUNT = 400
CALLER_PARAMETERS = {
    name: {"caller": name} for name in ("radius", "range", "count", "angle", "pierce")
}
SHAPE_PARAMETERS = {
    "area": ("radius", "count"),
    "arc": ("radius", "angle"),
    "nearest": ("range", "count"),
    "projectile": ("radius", "range", "pierce"),
}
TEAM_FILTERS = ("enemies", "allies", "all")
LAYOUTS = (
    "uniform",
    "coincident",
    "clusters",
    "grid",
    "line",
    "outliers",
    "large radii",
    "large offset",
    "zones",
)


@cache
def load_catalog():
    abilities = {
        f"{shape} {affects}": {
            "instancing": "per_execution",
            "delivery": {"shape": shape, "affects": affects, "effects": ["Touch"]}
            | {name: CALLER_PARAMETERS[name] for name in parameter_names}
            | ({"speed": 10} if shape == "projectile" else {}),
        }
        for shape, parameter_names in SHAPE_PARAMETERS.items()
        for affects in TEAM_FILTERS
    }
    return prowess.load(
        {
            "effects": {"Touch": {"cues": ["Touched"]}},
            "abilities": abilities,
            "actors": {"Any": {"abilities": list(abilities)}},
        }
    )


class BruteForceScene:
    def __init__(self, layout):
        self.rng = rng = np.random.default_rng(LAYOUTS.index(layout))
        positions, radius = (
            rng.uniform(-20, 20, (ACTOR_COUNT, 2)),
            rng.choice([0, 0.5, 1], ACTOR_COUNT),
        )
        if layout == "coincident":
            positions[40:] = 3
        elif layout == "clusters":
            positions = positions[rng.integers(5, size=ACTOR_COUNT)] + positions * 1e-3
        elif layout == "grid":
            positions = np.round(positions / 2) * 2
        elif layout == "line":
            positions[:, 0] = 1
        elif layout == "outliers":
            positions[::25] *= 10.0 ** rng.integers(3, 13, (16, 1))
        elif layout == "large radii":
            positions[::40] *= 1e4
            radius[::40] = np.hypot(*positions[::40].T) * rng.uniform(0.99995, 1.00005, 10)
        elif layout == "large offset":
            positions = np.round(positions * 8) / 8 + 2.0**30
        self.positions, self.radius, self.team = (
            positions,
            radius,
            rng.choice([0, 1, 2, 5, -3], ACTOR_COUNT),
        )
        self.zone = rng.choice([0, 1, 1 << 15] if layout == "zones" else [0], ACTOR_COUNT)
        self.yaw = rng.uniform(-7, 7, ACTOR_COUNT)
        self.world = prowess.World(load_catalog())
        self.actors = self.world.spawn_many(
            "Any",
            ACTOR_COUNT,
            positions,
            radius=radius,
            team=self.team,
            zone=self.zone,
            yaw=self.yaw,
        )
        self.actors[5::17].despawn()
        self.actors[6::17].enabled = False
        self.is_present = ~np.isin(np.arange(ACTOR_COUNT) % 17, (5, 6))

    def choose_origins(self, count):
        return self.rng.choice(np.flatnonzero(self.is_present), count, replace=False).tolist()

    def get_eligible_mask(self, origin_index, affects):
        allied = (self.team == self.team[origin_index]) & (self.team != 0)
        team_matches = {"enemies": ~allied, "allies": allied, "all": True}[affects]
        others = np.arange(ACTOR_COUNT) != origin_index
        return team_matches & others & self.is_present & (self.zone == self.zone[origin_index])

    def query_arc(self, origin_index, affects, max_distance, angle=360):
        x, z = (self.positions - self.positions[origin_index]).T
        distance_squared = x * x + z * z
        inside = self.get_eligible_mask(origin_index, affects) & (
            np.sqrt(distance_squared) - self.radius <= max_distance
        )
        relative_angle = (np.arctan2(x, z) - self.yaw[origin_index] + math.pi) % math.tau - math.pi
        inside &= (np.abs(relative_angle) <= math.radians(angle) / 2) | (distance_squared == 0)
        return self.sort_ids(inside, distance_squared)

    def query_sweep(self, origin_index, affects, radius, length):
        x, z = (self.positions - self.positions[origin_index]).T
        sine, cosine = math.sin(self.yaw[origin_index]), math.cos(self.yaw[origin_index])
        forward_offset, lateral_offset, max_distance = (
            x * sine + z * cosine,
            x * cosine - z * sine,
            radius + self.radius,
        )
        hit_distance = forward_offset - np.sqrt(np.maximum(max_distance**2 - lateral_offset**2, 0))
        overlaps = np.hypot(x, z) <= max_distance
        intersects = overlaps | (
            (forward_offset > 0)
            & (np.abs(lateral_offset) <= max_distance)
            & (hit_distance <= length)
        )
        return self.sort_ids(
            intersects & self.get_eligible_mask(origin_index, affects),
            np.where(overlaps, 0, hit_distance),
        )

    def sort_ids(self, mask, sort_keys):
        indices = np.flatnonzero(mask)
        return self.actors.ids[indices[np.argsort(sort_keys[indices], kind="stable")]].tolist()

    def collect_hits(self, step_seconds):
        targets_by_source = {}
        for dt in step_seconds:
            self.world.step(dt)
            hits = self.world.results.hits
            for source, target in zip(hits.actor.ids, hits.target.ids, strict=True):
                targets_by_source.setdefault(int(source), []).append(int(target))
        return targets_by_source


@pytest.mark.parametrize("layout", LAYOUTS)
def test_within_and_nearest_match_brute_force(layout):
    scene = BruteForceScene(layout)
    world = scene.world
    for affects in TEAM_FILTERS:
        origin_indices = scene.choose_origins(15)
        for origin_index in origin_indices:
            actor, max_distance = scene.actors[origin_index], scene.rng.choice([0, 2, 5.5, 30])
            found = world.within(actor, max_distance, affects=affects)
            assert found.ids.tolist() == scene.query_arc(origin_index, affects, max_distance)
            for count in (3, 50):
                found = world.nearest(actor, count, affects=affects)
                assert (
                    found.ids.tolist() == scene.query_arc(origin_index, affects, math.inf)[:count]
                )
        found = world.nearest_each(scene.actors[origin_indices], radius=4, affects=affects)
        assert found.ids.tolist() == [
            [*scene.query_arc(a, affects, 4), 0][0] for a in origin_indices
        ]
    assert world._engine.bvh_state.is_valid


@pytest.mark.parametrize("shape", SHAPE_PARAMETERS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_delivery_hits_match_brute_force(layout, shape):
    scene, expected = BruteForceScene(layout), {}
    for index, origin_index in enumerate(scene.choose_origins(60)):
        affects, max_distance = TEAM_FILTERS[index % 3], float(scene.rng.choice([0, 2, 5.5, 12]))
        count, angle = int(scene.rng.choice([1, 4, 40, 1000])), scene.rng.uniform(1, 400)
        if shape == "projectile":
            values = {"radius": max_distance / 8, "range": 17.3, "pierce": count - 1}
            target_ids = scene.query_sweep(origin_index, affects, max_distance / 8, 17.3)[:count]
        elif shape == "arc":
            values = {"radius": max_distance, "angle": angle}
            target_ids = scene.query_arc(origin_index, affects, max_distance, angle)
        else:
            values = {SHAPE_PARAMETERS[shape][0]: max_distance, "count": count}
            target_ids = scene.query_arc(origin_index, affects, max_distance)[:count]
        scene.actors[origin_index].activate(f"{shape} {affects}", values=values)
        expected |= {scene.actors[origin_index].id: target_ids} if target_ids else {}
    assert len(expected) > 10
    assert scene.collect_hits([0, 0.05, 0.6, 0.3, 5]) == expected


def test_point_query_after_move_and_spawn_finds_current_positions():
    scene = BruteForceScene("uniform")
    world = scene.world
    for _ in range(6):
        assert len(world.within((100, 100), 1)) == 0
    scene.actors[0].move_to((100, 100.5))
    new_actor = world.spawn("Any", (100, 100), team=1)
    assert list(world.within((100, 100), 1)) == [new_actor, scene.actors[0]]
    assert list(world.nearest_each([(100, 101), (100, 99)])) == [scene.actors[0], new_actor]
    assert len(world.within((100, 100), 1, zone=1)) == len(world.nearest((0, 0), 0)) == 0
    assert len(world.nearest_each(np.empty((0, 2)))) == 0


@pytest.mark.parametrize(("team_at_application", "team_at_expiry"), [(0, 0), (1, 2)])
@pytest.mark.parametrize("extra_actor_count", [0, 400])
def test_projectile_affecting_allies_hits_source_regardless_of_team(
    extra_actor_count, team_at_application, team_at_expiry
):
    delivery = {"shape": "projectile", "affects": "allies", "speed": 10, "range": 9}
    effects = {"Orb": {"duration": 1, "on_expire": [{"deliver": delivery | {"effects": ["Heal"]}}]}}
    world = prowess.World(prowess.load({"effects": effects | {"Heal": {"cues": ["Healed"]}}}))
    source = world.spawn(position=(0, 5), radius=1, team=team_at_application)
    effect_targets = world.spawn_many(None, 20, team=team_at_expiry)
    world.spawn_many(None, extra_actor_count, (0, 50), team=team_at_expiry)
    effect_targets.now.apply("Orb", source=source)
    source.team = team_at_expiry
    world.step(1)
    world.step(1)
    assert list(world.results.hits.target) == [source] * 20


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("count", [769, 3072, 5000])
def test_area_hits_after_bvh_refit_and_rebuild_match_brute_force(count, threads):
    rng = np.random.default_rng(count)
    positions = rng.uniform(0, 150, (count, 2))
    world = prowess.World(load_catalog(), threads=threads)
    actors = world.spawn_many("Any", count, positions, radius=0)
    for displacement in (0, 0.4, 0.4, 40, 0.4):
        positions += rng.normal(0, displacement, positions.shape)
        actors.position = positions
        actors[::5].activate("area all", values={"radius": 4, "count": 1000})
        world.step(0)
        distances = np.linalg.norm(positions[::5, None] - positions, axis=2)
        origin_indices, target_indices = np.nonzero((distances > 0) & (distances <= 4))
        expected = zip(actors.ids[5 * origin_indices], actors.ids[target_indices], strict=True)
        hits = world.results.hits
        assert sorted(zip(hits.actor.ids, hits.target.ids, strict=True)) == sorted(expected)
