"""Sparks, rings and numbers for the cues. They follow the world's time, so they pause with it."""

import random
from functools import cache

from panda3d.core import (
    CardMaker,
    ColorBlendAttrib,
    PNMImage,
    TextNode,
    Texture,
    TransparencyAttrib,
    Vec3,
    Vec4,
)

from prowess.presentation import CueManager
from prowess.presentation.panda3d import convert_point_to_panda, convert_yaw_to_heading

FROST, EMBER, VENOM = (0.35, 0.8, 1), (1, 0.45, 0.12), (0.6, 1, 0.25)
RIFT, BLOOD, WHITE = (0.75, 0.3, 1), (1, 0.22, 0.2), (1, 1, 1)
TEXTURE_SIZE = 128
# The opacity at (x, y), and at the distance r from the centre.
SHAPES = {
    "spot": lambda x, y, r: max(1 - r, 0) ** 2,
    "shadow": lambda x, y, r: min(max(1 - r, 0) * 2.5, 1),
    "ring": lambda x, y, r: (0.12 + r**9) * min(max(1 - r, 0) * 30, 1),
    "arc": lambda x, y, r: r**6 * max(y, 0) * min(max(1 - r, 0) * 30, 1) * 1.6,
}


@cache
def create_texture(shape):
    image, texture = PNMImage(TEXTURE_SIZE, TEXTURE_SIZE, 4), Texture(shape)
    image.fill(1)
    for row in range(TEXTURE_SIZE):
        for column in range(TEXTURE_SIZE):
            x, y = (2 * column + 1) / TEXTURE_SIZE - 1, 1 - (2 * row + 1) / TEXTURE_SIZE
            image.set_alpha(column, row, SHAPES[shape](x, y, (x * x + y * y) ** 0.5))
    texture.load(image)
    texture.wrap_u = texture.wrap_v = Texture.WM_clamp
    return texture


def create_card(parent, shape, color, radius, *, is_flat=False):
    """Return a glow that faces the camera or lies flat. The shape `shadow` darkens instead."""
    maker = CardMaker(shape)
    maker.set_frame(-radius, radius, -radius, radius)
    node = parent.attach_new_node(shape)
    card = node.attach_new_node(maker.generate())
    card.set_texture(create_texture(shape))
    card.set_color(*color, 0.55 if shape == "shadow" else 1)
    card.set_transparency(TransparencyAttrib.M_alpha)
    card.set_light_off()
    card.set_depth_write(False)
    card.set_bin("fixed", 0 if shape == "shadow" else 1)
    if shape != "shadow":
        blend = ColorBlendAttrib
        card.set_attrib(blend.make(blend.M_add, blend.O_incoming_alpha, blend.O_one))
    if is_flat:
        card.set_pos_hpr((0, 0, 0.06), (0, -90, 0))
    else:
        card.set_billboard_point_eye()
    return node


class VisualEffects:
    def __init__(self, world, parent, knight, characters):
        self.characters = characters
        self.world, self.root, self.knight = world, parent.attach_new_node("effects"), knight
        self.cues, self.particles, self.shake_time = CueManager(world, auto=False), [], -1
        self.cues.on("Cue.Damage", self.show_damage)
        self.cues.on("Cue.Swing", self.show_swing)
        self.cues.on("Cue.Windup", self.show_windup, kind="added")
        self.cues.on("Cue.Impact", self.show_impact)
        self.cues.on("Cue.Spawn", lambda cue: self.show_burst(cue, RIFT))
        self.cues.on(
            "Cue.Death", lambda cue: self.show_burst(cue, VENOM if cue.position[1] else EMBER)
        )

    def add_particle(
        self, node, position, lifetime, *, velocity=(0, 0, 0), gravity=0, scales=(1, 1)
    ):
        start, start_time, velocity = Vec3(position), self.world.time, Vec3(*velocity)

        def animate(time):
            age = max(time - start_time, 0)
            progress = age / lifetime
            node.set_pos(start + velocity * age - Vec3(0, 0, gravity * age * age / 2))
            node.set_scale(scales[0] + (scales[1] - scales[0]) * (1 - (1 - progress) ** 3))
            node.set_alpha_scale(1 - progress**3)

        self.particles.append((node, start_time, lifetime, animate))

    def emit_sparks(self, position, color, count, speed, lifetime=0.5):
        for _ in range(count):
            velocity = Vec3(*(random.gauss(0, speed / 2) for _ in range(3))) + Vec3(0, 0, speed / 2)
            spark = create_card(self.root, "spot", color, random.uniform(0.15, 0.35))
            self.add_particle(
                spark, position, lifetime, velocity=velocity, gravity=2 * speed, scales=(1.3, 0.6)
            )

    def show_damage(self, cue):
        if not cue.change:
            return
        position = convert_point_to_panda(cue.position) + Vec3(
            0, 0, 0.4 if cue.position[1] else 1.3
        )
        is_wound = cue.actor == self.knight
        self.emit_sparks(position, BLOOD if is_wound else FROST, 8, 6)
        text = TextNode("number")
        text.text, text.align, text.shadow = f"{-cue.change:.0f}", TextNode.A_center, (0.05, 0.05)
        text.text_color = Vec4(*BLOOD, 1) if is_wound else Vec4(1, 0.93, 0.6, 1)
        number = self.root.attach_new_node(text)
        number.set_billboard_point_eye()
        number.set_light_off()
        number.set_depth_test(False)
        number.set_bin("fixed", 3)
        velocity = (random.uniform(-4, 4), 0, random.uniform(4, 7))
        self.add_particle(number, position, 0.8, velocity=velocity, gravity=6, scales=(0.4, 0.8))
        if is_wound:
            self.shake_time = self.world.time

    def show_swing(self, cue):
        arc = create_card(self.root, "arc", FROST, cue.actor.describe("Slash").radius, is_flat=True)
        arc.set_h(convert_yaw_to_heading(cue.actor.yaw))
        position = convert_point_to_panda(cue.position) + Vec3(0, 0, 1.1)
        self.add_particle(arc, position, 0.2, scales=(0.8, 1.15))

    def show_windup(self, cue):
        """Mark the ground that the smash will hit."""
        if character := self.characters.get_object(cue.actor):
            radius = cue.actor.describe("Smash").radius
            ring = create_card(character, "ring", BLOOD, radius, is_flat=True)
            seconds = cue.actor.remaining("Windup") + 0.1
            self.add_particle(ring, Vec3(), seconds, scales=(0.2, 1.1))

    def show_impact(self, cue):
        color, radius = (FROST, 3.5) if cue.cue == "Cue.Impact.Leap" else (EMBER, 2.2)
        position = convert_point_to_panda(cue.position)
        ring = create_card(self.root, "ring", color, radius, is_flat=True)
        self.add_particle(ring, position, 0.45, scales=(0.3, 1.1))
        self.emit_sparks(position, color, 18, 9)
        self.shake_time = self.world.time

    def show_burst(self, cue, color):
        position = convert_point_to_panda(cue.position) + Vec3(0, 0, 0.9)
        self.add_particle(create_card(self.root, "spot", color, 3), position, 0.35, scales=(0.4, 1))
        self.emit_sparks(position, color, 26, 7, 0.8)

    def update(self, time):
        self.cues.update()
        particles, self.particles = self.particles, []
        for particle in particles:
            node, start_time, lifetime, animate = particle
            if start_time <= self.world.time and time < start_time + lifetime:
                animate(time)
                self.particles.append(particle)
            else:
                node.remove_node()
