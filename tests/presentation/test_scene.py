import random
from math import pi

import numpy as np
import pytest

import prowess
from prowess import net
from prowess.presentation import Scene
from tests.support.net.memory_network import Match

BOLT = {"delivery": {"shape": "projectile", "speed": 6, "range": 2}}
PROJECT = {
    "attribute_sets": {"Vitals": {"Health": 100}},
    "actors": {
        "Hero": {"team": 1, "abilities": ["Bolt", "Dart"], "movement": {"speed": 6}},
        "Rat": {"team": 1, "movement": {"speed": 6}},
    },
    "abilities": {"Bolt": BOLT, "Dart": BOLT},
}


@pytest.fixture(scope="module")
def catalog():
    return prowess.load(PROJECT)


class Sprite:
    def __init__(self, entity):
        self.entity, self.position = entity, None


class Engine:
    """Keeps its sprites only from what the callbacks report."""

    def __init__(self):
        self.sprites, self.created_count, self.row_sprites = set(), 0, []
        self.callbacks = (self.create, self.sprites.remove, self.update)

    def create(self, entity):
        self.created_count += 1
        self.sprites.add(sprite := Sprite(entity))
        return sprite

    def update(self, layer):
        for row in layer.moved_rows:
            layer.objects[row].position = tuple(layer.position[row])
        if layer.previous_rows is not None:
            self.row_sprites = [
                layer.objects[row] if previous < 0 else self.row_sprites[previous]
                for row, previous in enumerate(layer.previous_rows)
            ]
        assert self.row_sprites == list(layer.objects)


def test_update_under_random_play_mirrors_world(world):
    rng, scene, actors, shots = random.Random(3), Scene(world), Engine(), Engine()
    layer = scene.add_actor_layer(*actors.callbacks)
    scene.add_projectile_layer(*shots.callbacks)
    snapshot, data = world.snapshot(), world.to_bytes()
    for _ in range(600):
        actor = rng.choice([*world.actors, None])
        match rng.randrange(14) if actor else 0:
            case 0 | 1 | 2:
                world.spawn(rng.choice(["Hero", "Rat", None]), (rng.random(), rng.random()))
            case 3:
                actor.despawn()
            case 4:
                actor.enabled = not actor.enabled
            case 5 | 6:
                actor.activate(rng.choice(["Bolt", "Dart"]), point=(9, rng.random()))
            case 7:
                snapshot, data = world.snapshot(), world.to_bytes()
            case 8:
                world.restore(snapshot) if rng.random() < 0.5 else world.restore_bytes(data)
            case 9 if actor.kind:
                actor.move = (rng.random(), 0)
            case _:
                world.step(0.05)
        if rng.random() < 0.5:
            continue
        scene.update()
        enabled = world.actors[world.actors.enabled]
        assert {sprite.entity.id: sprite.position for sprite in actors.sprites} == {
            actor.id: actor.position for actor in enabled
        }
        assert all(sprite.entity.alive for sprite in actors.sprites)
        assert layer.kind.names == enabled.kind.names
        assert {(s.entity.id, s.entity.ability, s.position[::2]) for s in shots.sprites} == {
            (shot.id, shot.ability, shot.position) for shot in world.projectiles
        }
    assert shots.created_count > 5
    scene.close()
    assert not actors.sprites and not shots.sprites


@pytest.mark.parametrize("tick_count", [1, 3])
def test_update_with_alpha_interpolates_last_tick(world, hero, tick_count):
    scene = Scene(world)
    layer = scene.add_actor_layer(Sprite)
    hero.move = (1, 0)
    scene.update()
    for _ in range(tick_count):
        world.step(0.5)
    for alpha in (0, 0.25, 1):
        scene.update(alpha)
        assert layer.get_position(hero) == pytest.approx((3 * (tick_count - 1 + alpha), 0, 0))
    scene.update(1)
    assert not len(layer.moved_rows) and layer.previous_rows is None


def test_update_with_ticks_that_do_not_step_holds_still(world, hero):
    scene, hero.move = Scene(world), (1, 0)
    layer = scene.add_actor_layer(Sprite)
    scene.update()
    world.step(1)
    positions = []
    for alpha in (0.25, 0.75, 0.25, 0.75):
        scene.update(alpha)
        positions.append(layer.position[0, 0])
    assert positions == [1.5, 4.5, 6, 6]


def test_update_with_yaw_across_pi_turns_shorter_way(world, hero):
    scene, hero.yaw = Scene(world), 3.0
    layer = scene.add_actor_layer(Sprite)
    scene.update()
    hero.yaw = -3.0
    world.step(0.1)
    scene.update(0.5)
    assert abs(layer.yaw[0]) == pytest.approx(pi)


def test_update_after_teleport_does_not_interpolate(world, hero):
    scene = Scene(world, teleport_distance=5)
    layer = scene.add_actor_layer(Sprite)
    scene.update()
    hero.position = (0, 6, 0)
    world.step(0.1)
    scene.update(0.5)
    assert layer.get_position(hero.id) == (0, 6, 0)


def test_layers_with_filters_hold_only_matches(world, hero):
    scene, rat = Scene(world), world.spawn("Rat")
    world.spawn("Rat", zone=1), world.spawn(None, (-5, -5))
    rats = scene.add_actor_layer(Sprite, kinds="Rat", zone=0)
    darts = scene.add_projectile_layer(Sprite, abilities=["Dart"])
    hero.activate("Bolt", point=(0, 9))
    hero.activate("Dart", point=(9, 0))
    world.step(0)
    scene.update()
    assert list(rats.actors) == [rat] and rats.get_object(hero) is None
    assert darts.kind.names == ["Dart"] and darts.yaw == pytest.approx([pi / 2])
    with pytest.raises(prowess.UnknownName, match="Rat"):
        scene.add_actor_layer(Sprite, kinds=["Rta"])


def test_update_after_reload_with_reordered_kinds_keeps_objects(world, hero):
    scene = Scene(world)
    layer = scene.add_actor_layer(Sprite, kinds="Hero")
    world.spawn("Rat")
    scene.update()
    sprite = layer.get_object(hero)
    world.reload(prowess.load(PROJECT | {"actors": dict(reversed(PROJECT["actors"].items()))}))
    scene.update()
    assert list(layer.objects) == [sprite]


def test_update_after_create_raises_leaks_no_object(world):
    scene, engine, failures = Scene(world), Engine(), [False, False, True]
    first = world.spawn("Rat")

    def create(actor):
        if failures and failures.pop(0):
            raise OSError("missing texture")
        return engine.create(actor)

    scene.add_actor_layer(create, *engine.callbacks[1:])
    scene.update()
    first.despawn()
    rats = world.spawn_many("Rat", 3)
    with pytest.raises(OSError, match="missing texture"):
        scene.update()
    scene.update()
    assert {sprite.entity for sprite in engine.sprites} == set(rats)


def test_clear_then_update_creates_objects_again(world, hero):
    scene, engine = Scene(world), Engine()
    layer = scene.add_actor_layer(*engine.callbacks)
    scene.update()
    layer.clear()
    assert not engine.sprites and layer.get_object(hero) is None
    scene.update()
    assert engine.created_count == 2 and len(engine.sprites) == 1


@pytest.mark.parametrize("network_mode", ["replication", "lockstep"])
def test_update_on_sessions_at_144_hertz_moves_actors_evenly(catalog, network_mode):
    class Race(net.Game):
        mode, tick_rate = network_mode, 30

        def make_world(self):
            world = prowess.World(catalog, threads=1)
            world.spawn("Rat").move = (1, 0)
            return world

        def join(self, world, seat):
            return world.spawn("Hero")

    match = Match(Race, delay=0.03)
    (client,) = match.join_clients()
    sessions, engines = (match.server, client), (Engine(), Engine())
    scenes = [Scene(session.world) for session in sessions]
    layers = [s.add_actor_layer(*e.callbacks) for s, e in zip(scenes, engines, strict=True)]
    samples = []
    for _ in range(3 * 144):
        match.network.now += 1 / 144
        for session, scene in zip(sessions, scenes, strict=True):
            session.update(net.Input(move=(1, 0)) if session is client else None, match.network.now)
            scene.update(session.alpha)
        samples.append(np.concatenate([layer.position[:, 0] for layer in layers]))
    assert np.diff(samples[-144:], axis=0) * 144 == pytest.approx(6, rel=0.25)
    assert [len(engine.sprites) for engine in engines] == [2, 2]
    assert engines[1].created_count == 2
