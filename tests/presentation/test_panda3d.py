from math import pi

import pytest
from panda3d.core import NodePath, Vec3

import prowess
from prowess.presentation import Animator, Scene
from prowess.presentation.panda3d import (
    Character,
    convert_heading_to_yaw,
    convert_point_from_panda,
    convert_point_to_panda,
    load_model,
    update_nodes,
)
from tests.support.paths import REPOSITORY_ROOT

MODELS = REPOSITORY_ROOT / "examples" / "arena3d" / "models"


@pytest.fixture(scope="module")
def catalog():
    clip = {"file": str(MODELS / "knight.glb"), "root": "root", "root_motion": True}
    montages = {
        "Leap": {"clips": clip | {"animation": "Leap"}},
        "Roll": {"clips": clip | {"animation": "Roll"}, "blend_in": 0.5},
    }
    abilities = {name: {"montages": name} for name in montages}
    return prowess.load(
        {
            "actors": {"Hero": {"abilities": list(abilities), "movement": {"speed": 0}}},
            "abilities": {
                name: ability | {"waits": {"montage_done": True, "do": "end"}}
                for name, ability in abilities.items()
            },
            "montages": montages,
        }
    )


@pytest.fixture(scope="module")
def model():
    return load_model(MODELS / "knight.glb")


def get_joint_position(character, joint):
    """Return the joint's position in the scene, in the axes of Prowess."""
    node = character.panda_actor.expose_joint(None, "modelRoot", joint)
    character.panda_actor.update(force=True)
    return convert_point_from_panda(node.get_net_transform().pos)


@pytest.mark.parametrize("yaw", [0, 1, -2.5])
def test_character_with_root_motion_is_where_its_own_animation_would_put_it(world, model, yaw):
    hero, scene, animator = world.spawn("Hero", (1, 2), yaw=yaw), Scene(world), Animator(world)
    following, reference = Character(model, idle="Idle", root="root"), Character(model, idle="Idle")
    layer = scene.add_actor_layer(lambda actor: following, Character.destroy, update_nodes)
    scene.update()
    reference.set_transform(following.get_transform())
    for character in (following, reference):
        animator.attach(hero, character)
    hero.now.activate("Leap")
    for _ in range(25):
        world.step(1 / 60)
    scene.update()
    assert layer.position[0, 1] > 2
    assert get_joint_position(following, "sword") == pytest.approx(
        get_joint_position(reference, "sword"), abs=0.01
    )
    scene.close()
    assert following.is_empty()


def test_update_nodes_with_yaw_faces_same_way_and_keeps_handedness(world, model):
    world.spawn("Hero", (1, 2, 3), yaw=pi / 2)
    scene = Scene(world)
    layer = scene.add_actor_layer(lambda _: Character(model, idle="Idle"), update=update_nodes)
    scene.update()
    (character,) = layer.objects
    assert character.get_pos() == convert_point_to_panda((1, 2, 3)) == Vec3(1, 3, 2)
    assert character.get_quat().get_forward().almost_equal(convert_point_to_panda((1, 0)))
    assert convert_heading_to_yaw(character.get_h()) == pytest.approx(pi / 2)
    # Facing +x, the right hand is toward -z.
    assert get_joint_position(character, "right_arm")[2] == pytest.approx(3 - 0.4, abs=0.01)


def test_character_blends_montage_weight_and_idle_fade(world, hero, model):
    character = Character(model, idle="Idle", fade_seconds=1)
    Animator(world).attach(hero, character)
    character.idle = "Run"
    hero.now.activate("Roll")
    world.step(0.25)
    controls = {
        clip: character.panda_actor.get_anim_control(clip) for clip in ("Idle", "Run", "Roll")
    }
    weights = [control.get_part().get_control_effect(control) for control in controls.values()]
    assert weights == pytest.approx([0.375, 0.125, 0.5])
    assert controls["Roll"].full_fframe == pytest.approx(7.5)


def test_character_with_unknown_names_lists_known_ones(model):
    with pytest.raises(prowess.UnknownName, match="Idle"):
        Character(model, idle="idle")
    with pytest.raises(prowess.UnknownName, match="root"):
        Character(model, idle="Idle", root="Root")
    with pytest.raises(ValueError, match="no skeletal animation"):
        Character(NodePath("crate"), idle="Idle")
