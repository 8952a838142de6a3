"""Draws the map, the actors and their cues. A tile is one world unit."""

import math
import random

import arcade
from drawing import (
    BLUE,
    FRAMES,
    GOLD,
    GREEN,
    RED,
    WHITE,
    draw_bar,
    draw_image,
    draw_text,
    get_frame,
)

from prowess.presentation import Scene, buffs_of
from prowess.presentation.arcade import ActorSprites, ProjectileSprites, WorldSprite

TILE_SIZE, AMBIENT_LIGHT, ORANGE = 16, (120, 116, 160), (247, 118, 34)
TINTS = {"State.WindUp": (255, 150, 130), "State.Chilled": (120, 200, 255)}


def create_light(name, position=(0, 0)):
    texture = get_frame(f"{name}.light", fallback="Empty")
    return WorldSprite(texture, 4, position[0] * TILE_SIZE, position[1] * TILE_SIZE)


class WorldView:
    def __init__(self, session):
        self.session, self.camera, tiled_map = session, arcade.Camera2D(), session.game.map
        self.time, self.hurt_time, self.hit_times, self.bursts, self.numbers = 0, -1, {}, [], []
        self.tiles = arcade.load_tilemap(tiled_map.path).sprite_lists
        self.scene = scene = Scene(session.world, teleport_distance=2)
        self.actors = ActorSprites(scene, lambda actor: get_frame(actor.kind), TILE_SIZE, sort=True)
        self.shots = ProjectileSprites(
            scene, lambda shot: get_frame(shot.ability, 0, "Hex"), TILE_SIZE
        )
        self.lights = [
            arcade.SpriteList(),
            ActorSprites(scene, lambda actor: create_light(actor.kind), TILE_SIZE),
            ProjectileSprites(scene, lambda shot: create_light(shot.ability), TILE_SIZE),
        ]
        self.camera_light = create_light("Camera")
        self.lights[0].append(self.camera_light)
        self.lights[0].extend(create_light(*item[:2]) for item in tiled_map.get_objects("Lights"))

    def show_cue(self, cue):
        x, y = cue.position[0] * TILE_SIZE, cue.position[2] * TILE_SIZE
        if frames := FRAMES.get(cue.cue):
            scale = cue.values.get("radius", 0) * 2 * TILE_SIZE / frames[0].width or 1
            self.bursts.append((self.time, frames, x, y, scale))
        elif cue.cue in ("Cue.Heal", "Cue.Burn") and cue.change:
            style = (GREEN, 1) if cue.cue == "Cue.Heal" else (ORANGE, 2 / 3)
            self.numbers.append((self.time, f"{abs(cue.change):.0f}", x, y, *style))
        elif cue.cue == "Cue.Damage":
            style = (GOLD, 1) if cue.values["critical"] else (WHITE, 2 / 3)
            if cue.actor == self.session.actor:
                style, self.hurt_time = (RED, 1), self.time
            x, y = x + random.uniform(-20, 20), y + random.uniform(-4, 16)
            self.numbers.append((self.time, f"{cue.values['hit']:.0f}", x, y, *style))
            if self.time > self.hit_times.get(cue.actor.id, -1) + 0.25:  # limits the flash rate
                self.hit_times[cue.actor.id] = self.time

    def update(self, dt):
        self.time += dt
        self.scene.update(self.session.alpha)
        self.tiles["Decor"].update_animation(dt)
        self.bursts = [burst for burst in self.bursts if self.time - burst[0] < 0.4]
        self.numbers = [number for number in self.numbers if self.time - number[0] < 0.6]
        layer, moved_rows = self.actors.layer, self.actors.layer.moved_rows
        hero_names = {actor: f"Hero{seat}" for seat, actor in self.session.players.items()}
        for row, (actor, sprite) in enumerate(zip(layer.actors, layer.objects, strict=True)):
            name = "Bones" if actor.has("State.Dead") else hero_names.get(actor, actor.kind)
            name += ".flash" if self.time < self.hit_times.get(actor.id, -1) + 0.07 else ""
            is_idle = actor in hero_names and row not in moved_rows
            sprite.texture = get_frame(name, 0 if is_idle else self.time + row / 8)
            sprite.scale_x = math.copysign(1, math.sin(layer.yaw[row]))
            sprite.color = next((tint for tag, tint in TINTS.items() if actor.has(tag)), WHITE)
        if sprite := layer.get_object(self.session.actor):
            shake = math.sin(self.time * 70) * max(self.hurt_time + 0.25 - self.time, 0) * 10
            self.camera.position = self.camera_light.position = (
                sprite.center_x + shake,
                sprite.center_y,
            )

    def draw(self):
        layer = self.actors.layer
        self.camera.use()
        for name in ("Floor", "Walls", "Decor"):
            self.tiles[name].color = AMBIENT_LIGHT
            self.tiles[name].draw(pixelated=True)
        for lights in self.lights:
            lights.draw(blend_function=(arcade.gl.DST_COLOR, arcade.gl.ONE))
        for actor in layer.actors[layer.kind == "Telegraph"]:
            (x, y), radius = layer.get_object(actor).position, actor["Radius"] * TILE_SIZE
            color = BLUE if actor.team == 1 else RED
            arcade.draw_circle_outline(x, y, radius, color)
            for fraction in 0, *(fuse.fraction for fuse in buffs_of(actor)):
                arcade.draw_circle_filled(x, y, radius * (1 - fraction), (*color, 75))
        self.shots.draw(pixelated=True)
        self.actors.draw(pixelated=True)
        fractions = layer.actors["Health"] / layer.actors["MaxHealth"]
        for sprite, fraction, kind in zip(layer.objects, fractions, layer.kind, strict=True):
            if 0 < fraction < 1 and kind != "Lich":
                x, y = sprite.center_x - 6, sprite.center_y + sprite.height / 2
                draw_bar(x, y, 12, 1, fraction, GREEN if kind == "Hero" else RED)
        for start_time, frames, *placement in self.bursts:
            draw_image(frames[int((self.time - start_time) / 0.4 * len(frames))], *placement)
        for start_time, text, x, y, *style in self.numbers:
            draw_text(text, x, y + 14 + 18 * math.sqrt(self.time - start_time), *style)
