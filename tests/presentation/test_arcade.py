import subprocess
import sys

import arcade
import numpy as np
import pytest

import prowess
from prowess.presentation import Scene
from prowess.presentation.arcade import ActorSprites, ProjectileSprites, WorldSprite
from tests.support.virtual_display import start_virtual_display

PROJECT = {
    "attribute_sets": {"Vitals": {"Health": 1}},
    "actors": {"Bat": {"abilities": "Spit"}, "Rat": {}},
    "effects": {"Hit": {}},
    "abilities": {
        "Spit": {"delivery": {"shape": "projectile", "speed": 2, "range": 3, "effects": "Hit"}}
    },
}
TEXTURES = {
    "Bat": arcade.make_soft_square_texture(8, (255, 0, 0), 255, 255),
    "Rat": arcade.make_soft_square_texture(4, (0, 0, 255), 255, 255),
}


@pytest.fixture
def scene():
    return Scene(prowess.World(prowess.load(PROJECT)))


def get_texture(actor):
    return TEXTURES[actor.kind]


def create_sprite(actor):
    return WorldSprite(get_texture(actor))


@pytest.mark.parametrize("create", [get_texture, create_sprite])
def test_actor_sprites_under_random_changes_match_actors(scene, create):
    world, rng = scene.world, np.random.default_rng(1)
    sprites = ActorSprites(scene, create, 16, rotate=True, sort=True)
    for _ in range(12):
        world.spawn_many(rng.choice(list(TEXTURES)), 150)
        world.actors[rng.random(len(world)) < 0.3].despawn()
        actors = world.actors
        actors.position = rng.uniform(-9, 9, (len(actors), 2))
        actors.yaw = rng.uniform(-3, 3, len(actors))
        scene.update()

        assert len(sprites) == len(actors) and set(sprites) == set(sprites.layer.objects)
        assert (np.diff([sprite.center_y for sprite in sprites]) <= 0).all()
        for actor in actors:
            sprite = sprites.layer.get_object(actor)
            assert sprite.position == pytest.approx(np.array(actor.position[::2]) * 16, abs=1e-4)
            assert sprite.angle == pytest.approx(np.degrees(actor.yaw), abs=1e-4)
            assert (sprite.texture, sprite.size) == (get_texture(actor), get_texture(actor).size)
    scene.close()
    assert list(sprites) == []


def test_actor_sprites_after_move_collide_at_new_position(scene):
    sprites, bat = ActorSprites(scene, get_texture, 10), scene.world.spawn("Bat")
    scene.update()
    bat.position = (5, 3)
    scene.update()
    assert arcade.get_sprites_at_point((0, 0), sprites) == []
    (sprite,) = arcade.get_sprites_at_point((52, 32), sprites)
    assert (sprite.left, sprite.top) == (46, 34)


def test_actor_sprites_with_modified_sprite_do_not_reuse_it(scene):
    sprites, bat = ActorSprites(scene, get_texture), scene.world.spawn("Bat")
    scene.update()
    sprites[0].color = (255, 0, 0)
    bat.despawn()
    scene.world.spawn("Bat")
    scene.update()
    assert sprites[0].color == arcade.color.WHITE


def test_world_sprite_after_despawn_is_ordinary_sprite_at_last_position(scene):
    sprites, bat = ActorSprites(scene, create_sprite), scene.world.spawn("Bat", (2, 7))
    scene.update()
    sprite = sprites[0]
    bat.despawn()
    scene.world.spawn("Rat", (9, 9))
    scene.update()
    sprite.center_x += 1
    assert (sprite.position, sprite.sprite_lists, sprites[0].position) == ((3, 7), [], (9, 9))


def test_projectile_sprites_in_flight_point_along_heading(scene):
    world, sprites = scene.world, ProjectileSprites(scene, lambda _: TEXTURES["Rat"], 10)
    world.spawn("Bat").now.activate("Spit", point=(5, 0))
    world.step(1)
    scene.update()
    assert (sprites[0].position, sprites[0].angle) == ((20, 0), 90)
    world.step(1)
    scene.update()
    assert len(sprites) == 0


def test_actor_sprites_with_invalid_use_raise(scene):
    scene.world.spawn("Bat")
    sprites = ActorSprites(scene, get_texture)
    scene.update()
    with pytest.raises(TypeError, match="Despawn the entity"):
        sprites[0].remove_from_sprite_lists()
    ActorSprites(scene, lambda actor: arcade.Sprite(get_texture(actor)))
    with pytest.raises(TypeError, match="Texture or a new WorldSprite"):
        scene.update()


WINDOW_SCRIPT = """
import arcade, prowess
from prowess.presentation import Scene
from prowess.presentation.arcade import ActorSprites, Controls
from tests.presentation.test_arcade import PROJECT, get_texture

window = arcade.Window(64, 64, antialiasing=False)
scene = Scene(prowess.World(prowess.load(PROJECT)))
sprites = ActorSprites(scene, get_texture, 10, sort=True)
scene.world.spawn_many("Bat", 600, (5, 5))
scene.update()
scene.world.actors.despawn()
rat, bat = scene.world.spawn("Rat", (2, 2.9)), scene.world.spawn("Bat", (2, 3))
scene.update()
window.clear()
sprites.draw()
assert [arcade.get_pixel(*point)[:3] for point in ((20, 29), (20, 33), (50, 50))] == [
    (0, 0, 255), (255, 0, 0), (0, 0, 0)
]

controls, camera = Controls(window, {arcade.key.Q: "cast"}), arcade.Camera2D(position=(100, 0))
for event, *arguments in [
    ("on_key_press", arcade.key.Q, 0), ("on_key_release", arcade.key.Q, 0),
    ("on_key_press", arcade.key.LEFT, 0), ("on_mouse_drag", 32, 52, 0, 0, 1, 0),
]:
    window.dispatch_event(event, *arguments)
window.dispatch_events()
buttons, move, aim = controls.read(camera, 10)
assert (buttons, move, [round(value, 3) for value in aim]) == ({"cast"}, (-1, 0), [10, 2])
assert controls.read(camera, 10)[:2] == (set(), (-1, 0))
window.dispatch_event("on_deactivate")
window.dispatch_events()
assert controls.read(camera, 10).move == (0, 0)
"""


def test_adapter_in_window_draws_sprites_and_reads_input(pytestconfig):
    with start_virtual_display() as environment:
        command = [sys.executable, "-c", WINDOW_SCRIPT]
        subprocess.run(command, env=environment, cwd=pytestconfig.rootpath, check=True, timeout=120)
