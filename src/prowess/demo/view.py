"""Render the game from one player's viewpoint, without modifying the world."""

from math import atan2, degrees, sin, tau

import numpy as np
from numpy.typing import ArrayLike

try:
    import pygame
except ModuleNotFoundError:
    from prowess import extras

    extras.require_extra("demo", "pygame")
    raise

from prowess import Actor, World
from prowess.presentation.widgets import Colour

from .arena import ARENA_RADIUS, Floats
from .atlas import create_canvas
from .camera import PIXELS_PER_UNIT, SCREEN_SIZE, Camera
from .game import ENEMY_SHARES, SPAWN_POINTS, find_slots, heroes_of
from .hud import Hud
from .sprites import (
    BLACK,
    BURNING,
    CYAN,
    FIRE,
    FLASHING,
    GOLD,
    HEADING_COUNT,
    NIGHT,
    PLAIN,
    PLAYER_COLOURS,
    SLOWED,
    VARIANTS,
    VIOLET,
    WHITE,
    build_enemy_atlas,
    make_crescents,
    mix_colours,
    render_floor,
    render_glow,
    render_hero,
    render_vignette,
)
from .visual_effects import VisualEffects

TILE_SIZE = 5 * PIXELS_PER_UNIT
BLADE_INTENSITIES = [layer / 10 for layer in range(1, 11)]  # from the inner layer outward
# For each clip of the combo: start angle, end angle, radius, and duration in seconds.
SWINGS = {"forehand": (-1.5, 1.5, 7, 0.3), "backhand": (1.5, -1.5, 7, 0.3), "slam": (-2, 7, 5, 0.4)}


class View:
    def __init__(self, world: World, player: int = 0, horde_label: str = "enemies") -> None:
        self.world, self.player = world, player
        self.canvas = create_canvas(SCREEN_SIZE)
        self.visual_effects = VisualEffects(world)
        self._hud = Hud(horde_label)
        self._sprite_kinds = np.zeros(len(world.catalog.kinds), np.int16)
        self._sprite_kinds[[world.catalog.kinds.id(kind) for kind in ENEMY_SHARES]] = range(
            len(ENEMY_SHARES)
        )
        self._vignettes = [
            render_vignette(SCREEN_SIZE, edge_colour)
            for edge_colour in ((70, 70, 120), (130, 60, 96))
        ]
        self._last_drawn_frame = -1

    def draw(self, stats: dict[str, str] | None = None) -> pygame.Surface:
        """Return the frame, with `stats` listed under the score. The surface is reused."""
        world, canvas, effects = self.world, self.canvas, self.visual_effects
        effects.cues.update()
        heroes = heroes_of(world)
        local_hero = heroes[self.player]
        shake = 0.25 * max(1 - abs(world.time - effects.shake_start_time) / 0.2, 0)
        shake_offset = shake * np.array([sin(world.time * 97), sin(world.time * 71)])
        camera = Camera(np.array(local_hero.position[::2]) + shake_offset)

        self._draw_ground(camera)
        horde = self._draw_horde(camera)
        for player, hero in enumerate(heroes):
            self._draw_light(
                camera,
                hero.position[::2],
                230,
                mix_colours(_get_hero_colour(hero, player), NIGHT, 0.7),
            )
        time_since_wound = abs(world.time - effects.last_wound_times.get(local_hero.id, -1))
        is_hurt = time_since_wound < 0.12 or local_hero.has("State.Dead")
        canvas.blit(self._vignettes[is_hurt], special_flags=pygame.BLEND_RGB_MULT)
        self._draw_bolts(camera)
        effects.draw_lights(canvas, camera)
        for player, hero in enumerate(heroes):
            self._draw_hero(camera, hero, _get_hero_colour(hero, player))
        effects.draw_numbers(canvas, camera)
        self._hud.draw(canvas, local_hero, horde, stats or {})
        self._last_drawn_frame = world.frame
        return canvas

    def _emit_sparks(
        self, positions: Floats, colour: Colour, speed: float, lifetime: float
    ) -> None:
        if self.world.frame != self._last_drawn_frame:  # not while paused
            self.visual_effects.emit_sparks(positions, colour, speed, lifetime)

    def _draw_light(self, camera: Camera, position: ArrayLike, radius: int, colour: Colour) -> None:
        corner = (camera.to_screen(position) - radius).tolist()
        self.canvas.blit(render_glow(radius, colour), corner, special_flags=pygame.BLEND_RGB_ADD)

    def _draw_ground(self, camera: Camera) -> None:
        origin = camera.to_screen((0, 0))
        self.canvas.blit(
            render_floor(SCREEN_SIZE, TILE_SIZE),
            (np.floor(origin) % TILE_SIZE - TILE_SIZE).tolist(),
        )
        for width, colour in ((9, (34, 30, 78)), (2, VIOLET)):
            radius = (ARENA_RADIUS + 1.2) * PIXELS_PER_UNIT + width // 2
            pygame.draw.circle(self.canvas, colour, origin.tolist(), radius, width)
        for spawn_point in SPAWN_POINTS:
            self._draw_light(camera, spawn_point, 170, VIOLET)

    def _draw_horde(self, camera: Camera) -> Floats:
        """Draw the visible enemies, and return the (x, z) of all enemies."""
        world, arrays = self.world, self.world.arrays
        slots = find_slots(world, *ENEMY_SHARES)
        # Store all x, then all z: NumPy is slow along a last axis of length two.
        horde = np.array([axis[slots] for axis in arrays.position.T[::2]]).T
        x, y = positions = camera.to_screen(horde).T.astype(np.int16)
        visible = np.flatnonzero(
            (x > -20) & (x < SCREEN_SIZE[0] + 20) & (y > -20) & (y < SCREEN_SIZE[1] + 20)
        )
        kinds = self._sprite_kinds.take(arrays.kind[slots[visible]])
        # Draw the last kind on top, and each kind from top to bottom for cache locality.
        order = np.argsort(kinds * np.int16(1000) + y[visible] // 16, kind="stable")
        visible, kinds = visible[order], kinds[order]
        slots = slots[visible]
        actors = world.select(arrays.ids[slots])

        burning = actors.has("State.Burning")
        variants = np.where(actors.has("State.Slowed"), SLOWED, PLAIN)
        variants[burning] = BURNING
        variants[self.visual_effects.get_flash_mask(actors.ids)] = FLASHING
        # Alternate between two headings, with a phase that depends on the slot.
        yaws = arrays.yaw[slots] / tau * HEADING_COUNT + ((slots + world.frame // 5) & 1)
        headings = np.floor(yaws).astype(int) % HEADING_COUNT
        sprites = (variants + len(VARIANTS) * kinds) * HEADING_COUNT + headings
        build_enemy_atlas(tuple(ENEMY_SHARES)).draw(
            self.canvas, sprites, positions.take(visible, axis=1).T
        )
        self._emit_sparks(
            horde[visible[burning & ((slots + world.frame) % 24 == 0)]], FIRE, 1.5, 0.5
        )
        return horde

    def _draw_bolts(self, camera: Camera) -> None:
        bolts = self.world.projectiles
        for position, heading in zip(bolts.position, bolts.heading, strict=True):
            self._draw_light(camera, position, 46, FIRE)
            side = heading[::-1] * (0.28, -0.28)
            dart = np.array(
                [position + heading * 0.6, position + side, position - heading * 3, position - side]
            )
            pygame.draw.polygon(self.canvas, (255, 244, 200), camera.to_screen(dart).tolist())
        self._emit_sparks(bolts.position.repeat(2, axis=0), GOLD, 1.2, 0.5)

    def _draw_hero(self, camera: Camera, hero: Actor, colour: Colour) -> None:
        position, aim = np.array(hero.position[::2]), hero.aim
        yaw = atan2(*(aim - position)) if isinstance(aim, tuple) else hero.yaw
        if hero.is_running("Dash"):
            yaw = hero.yaw
            self._emit_sparks(np.tile(position, (14, 1)), CYAN, 3, 0.6)
        if hero.has("State.Overcharged"):
            self._emit_sparks(np.tile(position, (3, 1)), GOLD, 7, 0.5)
        centre, swing = camera.to_screen(position).tolist(), hero.montage("Arms")
        if clip := swing.clip:
            self._draw_swing(centre, clip, swing.clip_time, yaw, hero["Reach"], colour)
        self._draw_light(camera, position, 56, mix_colours(colour, NIGHT, 0.3))
        if hero.has("State.Immune"):
            pygame.draw.aacircle(self.canvas, WHITE, centre, 27, 2)
        image = render_hero(colour, round(degrees(yaw) / 5) * 5 % 360)
        self.canvas.blit(image, image.get_rect(center=centre))

    def _draw_swing(
        self, centre: list[float], clip: str, time: float, yaw: float, reach: float, colour: Colour
    ) -> None:
        start_angle, end_angle, radius, seconds = SWINGS[clip]
        if not 0 < (progress := time / seconds) < 1:
            return
        radius = int(radius * reach * PIXELS_PER_UNIT)
        head = yaw + start_angle + (end_angle - start_angle) * (1 - (1 - progress) ** 4)
        tail = yaw + start_angle + (end_angle - start_angle) * progress**2.5 * 0.8
        light = pygame.Surface((2 * radius + 2, 2 * radius + 2), 0, self.canvas)
        blades = make_crescents(
            tail, head, [0.62 - 0.55 * intensity for intensity in BLADE_INTENSITIES]
        )
        for intensity, blade in zip(
            BLADE_INTENSITIES, (blades * radius + radius + 1).tolist(), strict=True
        ):
            tint = mix_colours(colour, WHITE, intensity**4)
            pygame.draw.polygon(
                light, mix_colours(BLACK, tint, intensity**1.5 * (2 - 2 * progress)), blade
            )
        self.canvas.blit(light, light.get_rect(center=centre), special_flags=pygame.BLEND_RGB_ADD)


def _get_hero_colour(hero: Actor, player: int) -> Colour:
    if hero.has("State.Dead"):
        return (90, 94, 116)
    return GOLD if hero.has("State.Overcharged") else PLAYER_COLOURS[player % len(PLAYER_COLOURS)]
