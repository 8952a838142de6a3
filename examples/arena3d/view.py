"""The 3D scene: models that follow actors and projectiles, lights, and the camera."""

from math import sin
from pathlib import Path

import layout
from game import ENEMY_KINDS
from hud import Bar
from panda3d.core import AmbientLight, ColorAttrib, DirectionalLight, NodePath, PointLight, Vec3
from visual_effects import EMBER, FROST, RIFT, VENOM, VisualEffects, create_card

from prowess.presentation import Animator, Scene
from prowess.presentation.panda3d import Character, convert_point_to_panda, load_model, update_nodes

MODEL_DIRECTORY = Path(__file__).with_name("models")
CAMERA_OFFSET = Vec3(0, -13.5, 11)
KINDS = ("Knight", *ENEMY_KINDS)
PROJECTILE_COLORS = {"Shards": FROST, "Spit": VENOM}


def load_glowing_model(name):
    model = load_model(MODEL_DIRECTORY / f"{name.lower()}.glb")
    model.set_material_off(1)  # light the vertex colors, with no shader
    model.set_attrib(ColorAttrib.make_vertex(), 1)
    model.set_texture_off(1)
    model.find("**/glow").set_light_off()
    return model


class View:
    def __init__(self, app, game):
        self.root, self.camera, self.game = app.render, app.camera, game
        app.set_background_color(0.035, 0.03, 0.07, 1)
        app.camLens.set_min_fov(40)
        self.build_arena()
        self.models = {kind: load_glowing_model(kind) for kind in KINDS}
        self.animator = Animator(game.world, auto=False)
        self.scene = scene = Scene(game.world)
        self.characters = scene.add_actor_layer(
            self.create_character, Character.destroy, self.update_characters, kinds=KINDS
        )
        scene.add_actor_layer(
            self.create_shadow, NodePath.remove_node, self.update_shadows, kinds=KINDS
        )
        scene.add_actor_layer(self.create_bar, Bar.remove_node, self.update_bars, kinds=ENEMY_KINDS)
        scene.add_projectile_layer(
            self.create_projectile, NodePath.remove_node, self.update_projectiles
        )
        self.effects = VisualEffects(game.world, self.root, game.knight, self.characters)
        self.last_trail_frame = 0

    def add_light(self, light, color):
        light.color = (*color, 1)
        self.root.set_light(node := self.root.attach_new_node(light))
        return node

    def build_arena(self):
        load_glowing_model("arena").reparent_to(self.root)
        self.add_light(AmbientLight("sky"), (0.3, 0.32, 0.44))
        self.add_light(DirectionalLight("moon"), (0.5, 0.54, 0.66)).set_hpr(-35, -38, 0)
        for point in layout.PILLARS:
            position = convert_point_to_panda(point)
            brazier = self.add_light(PointLight("brazier"), (1.5, 0.82, 0.3))
            brazier.node().attenuation = (1, 0, 0.11)
            brazier.set_pos(position + Vec3(0, 0, 3))
            create_card(self.root, "spot", EMBER, 1.7).set_pos(position + Vec3(0, 0, 2.5))
            create_card(self.root, "shadow", (0, 0, 0), 1.5, is_flat=True).set_pos(position)
        for point in layout.GATES:
            glow = create_card(self.root, "spot", RIFT, 3, is_flat=True)
            glow.set_pos(convert_point_to_panda(point))

    def create_character(self, actor):
        character = Character(self.models[actor.kind], idle="Idle", root="root")
        character.reparent_to(self.root)
        self.animator.attach(actor, character)
        return character

    def update_characters(self, layer):
        update_nodes(layer)
        is_running = layer.actors.move.any(axis=1) & ~layer.actors.has("State.Busy")
        for character, runs in zip(layer.objects, is_running, strict=True):
            character.idle = "Run" if runs else "Idle"

    def create_shadow(self, actor):
        return create_card(self.root, "shadow", (0, 0, 0), 1.6 * actor.radius, is_flat=True)

    def update_shadows(self, layer):
        for shadow, (x, _, z) in zip(layer.objects, layer.position, strict=True):
            shadow.set_pos(convert_point_to_panda((x, z)))

    def create_bar(self, actor):
        bar = Bar(self.root, 1.3, 0.09, (0.95, 0.25, 0.22))
        bar.set_billboard_point_eye()
        return bar

    def update_bars(self, layer):
        fractions = layer.actors["Health"] / layer.actors["MaxHealth"]
        rows = zip(layer.objects, layer.position, layer.actors.height, fractions, strict=True)
        for bar, (x, y, z), height, fraction in rows:
            bar.set_pos(convert_point_to_panda((x, y + height + 0.6, z)))
            bar.set_fraction(fraction)
            (bar.show if fraction < 1 else bar.hide)()

    def create_projectile(self, projectile):
        node = create_card(self.root, "spot", PROJECTILE_COLORS[projectile.ability], 0.8)
        create_card(node, "spot", (1, 1, 1), 0.35)
        return node

    def update_projectiles(self, layer):
        update_nodes(layer)
        if self.last_trail_frame != layer.world.frame:
            self.last_trail_frame = layer.world.frame
            for node, ability in zip(layer.objects, layer.kind.names, strict=True):
                self.effects.emit_sparks(node.get_pos(), PROJECTILE_COLORS[ability], 1, 0.6, 0.3)

    def update(self, alpha):
        time = self.game.world.time - (1 - alpha) * self.game.world.dt
        self.scene.update(alpha)
        self.animator.update(alpha)
        self.effects.update(time)
        x, _, z = self.characters.get_position(self.game.knight)
        shake = 0.2 * max(1 - abs(time - self.effects.shake_time) / 0.25, 0) * sin(time * 70)
        focus = convert_point_to_panda((0.8 * x, shake, 0.8 * z + 0.3))
        self.camera.set_pos(focus + CAMERA_OFFSET)
        self.camera.look_at(focus)
