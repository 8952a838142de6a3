"""Sprites, generated at start-up. Shapes span -1 to 1 and face down the screen."""

from collections.abc import Iterable, Sequence
from functools import cache
from math import cos, radians, sin

import numpy as np
import pygame

from prowess.presentation.widgets import Colour

from .arena import Floats
from .atlas import Atlas, create_canvas

Points = list[tuple[float, float]]
Layers = Iterable[tuple[Colour, Points]]

WHITE, BLACK, NIGHT = (255, 255, 255), (0, 0, 0), (7, 8, 16)
CYAN, FIRE, ICE = (90, 235, 255), (255, 140, 40), (130, 200, 255)
GOLD, ROSE, VIOLET = (255, 214, 90), (255, 60, 110), (170, 100, 255)
PLAYER_COLOURS = (CYAN, (130, 255, 150), (255, 170, 235), (255, 240, 170))
SPARK_COLOURS = (CYAN, FIRE, ICE, GOLD, ROSE, VIOLET)
HEADING_COUNT = 24  # pre-rotated sprites per enemy variant
FADE_LEVEL_COUNT = 8  # sprites per spark colour
VARIANTS = PLAIN, SLOWED, BURNING, FLASHING = range(4)


def mix_colours(colour: Colour, other: Colour, fraction: float) -> Colour:
    red, green, blue, _ = pygame.Color(colour).lerp(other, min(max(fraction, 0), 1))
    return red, green, blue


def mirror_points(*points: tuple[float, float]) -> Points:
    return [*points, *((-x, y) for x, y in reversed(points))]


def make_star(tip_count: int, outer_radius: float, inner_radius: float, y: float = 0.0) -> Points:
    corners = (
        (radians(180 * index / tip_count), inner_radius if index % 2 else outer_radius)
        for index in range(2 * tip_count)
    )
    return [(sin(angle) * radius, y + cos(angle) * radius) for angle, radius in corners]


def make_disc(radius: float, y: float = 0.0) -> Points:
    return make_star(10, radius, radius, y)


def make_crescents(start_angle: float, end_angle: float, thicknesses: Sequence[float]) -> Floats:
    """Return a crescent outline for each thickness, widening toward `end_angle`."""
    fractions = np.linspace(0, 1, 24)  # used forward for the outer edge, reversed for the inner
    angles = start_angle + (end_angle - start_angle) * np.r_[fractions, fractions[::-1]]
    radius = 1 - np.outer(thicknesses, np.r_[fractions * 0, np.sin(np.pi * fractions[::-1] ** 2.2)])
    return radius[..., None] * np.column_stack([np.sin(angles), np.cos(angles)])


def render_polygons(size: int, layers: Layers, yaw: float = 0.0) -> pygame.Surface:
    """Return the polygons, rotated by `yaw` and antialiased."""
    supersampled = pygame.Surface((4 * size, 4 * size), pygame.SRCALPHA)
    rotation = np.array([[cos(yaw), -sin(yaw)], [sin(yaw), cos(yaw)]])
    for colour, points in layers:
        pygame.draw.polygon(supersampled, colour, ((points @ rotation + 1) * 2 * size).tolist())
    return pygame.transform.smoothscale(supersampled, (size, size))


def _compute_radial_distance(width: int, height: int) -> np.ndarray:
    """Return each pixel's distance from the centre, scaled to 1 at the sides."""
    return np.hypot(np.linspace(-1, 1, width)[:, None], np.linspace(-1, 1, height))


def _convert_to_surface(colours: Floats) -> pygame.Surface:
    surface = create_canvas((len(colours), len(colours[0])))
    pygame.surfarray.blit_array(surface, colours.astype(np.uint8))
    return surface


@cache
def render_glow(radius: int, colour: Colour) -> pygame.Surface:
    """Return a radial gradient for additive blending."""
    if colour == WHITE:
        light = np.clip(1 - _compute_radial_distance(2 * radius, 2 * radius), 0, 1) ** 2
        return _convert_to_surface(light[..., None] * WHITE)
    tinted = render_glow(radius, WHITE).copy()  # fast enough to run during a frame
    tinted.fill(colour, special_flags=pygame.BLEND_RGB_MULT)
    return tinted


@cache
def render_vignette(size: tuple[int, int], edge_colour: Colour) -> pygame.Surface:
    """Return a gradient from white to `edge_colour`, for multiplicative blending."""
    fraction = np.clip((_compute_radial_distance(*size) - 0.3) / 1.05, 0, 1)[..., None] ** 1.2
    return _convert_to_surface(255 * (1 - fraction) + fraction * edge_colour)


@cache
def render_floor(size: tuple[int, int], tile_size: int) -> pygame.Surface:
    surface = create_canvas((size[0] + tile_size, size[1] + tile_size))
    surface.fill((15, 18, 34))
    for x in range(0, surface.width + 1, tile_size):
        for y in range(0, surface.height + 1, tile_size):
            pygame.draw.rect(surface, (22, 28, 50), (x, y, tile_size + 1, tile_size + 1), 1)
    for x in range(0, surface.width + 1, tile_size):
        for y in range(0, surface.height + 1, tile_size):
            surface.fill((40, 54, 92), (x - 3, y, 7, 1))
            surface.fill((40, 54, 92), (x, y - 3, 1, 7))
    return surface


_BEETLE = mirror_points((0.1, 0.45), (0.3, 0.95), (0.55, 0.3), (0.6, -0.2), (0.3, -0.75), (0, -0.9))
_HORNS = [(0, 0.42), (0.18, 0.5), (0.2, 0.9), (0.46, 0.52), (0.42, 0.3)]
_SHELL = [
    (0.85, 0.3),
    (0.56, 0),
    (0.82, -0.3),
    (0.48, -0.32),
    (0.55, -0.7),
    (0.22, -0.56),
    (0, -0.8),
]
_DART = mirror_points((0, 1), (0.7, -0.65), (0, -0.25))
# For each kind: its size in pixels, its colour and its outline.
_ENEMY_STYLES = {
    "Crawler": (11, (150, 26, 74), _BEETLE),
    "Stinger": (12, (150, 90, 240), _DART),
    "Brute": (36, (235, 60, 120), mirror_points(*_HORNS, *_SHELL)),
}


@cache
def build_enemy_atlas(kinds: tuple[str, ...]) -> Atlas:
    """Return an atlas indexed by kind, then variant, then heading."""
    images = []
    for size, base_colour, shape in (_ENEMY_STYLES[kind] for kind in kinds):
        for colour in (base_colour, mix_colours(ICE, (40, 110, 255), 0.35), FIRE, WHITE):
            layers = [
                (mix_colours(colour, NIGHT, 0.15), shape),
                (mix_colours(colour, (255, 170, 190), 0.45), make_disc(0.24)),
            ]
            if size > 20:
                plates = [
                    (mix_colours(colour, NIGHT, 0.8), _transform_points(shape, 0, -0.03, 0.7))
                ]
                eye = [
                    (colour, make_disc(0.22, 0.08)),
                    (mix_colours(colour, WHITE, 0.8), make_disc(0.12, 0.1)),
                ]
                layers = [(NIGHT, make_disc(0.8)), layers[0], *plates, *eye]
            images += [
                render_polygons(size, layers, radians(360 * index / HEADING_COUNT))
                for index in range(HEADING_COUNT)
            ]
    return Atlas(images)


@cache
def build_spark_atlas() -> Atlas:
    """Return an atlas indexed by colour, then by increasing brightness."""
    images = []
    for colour in SPARK_COLOURS:
        for fade in range(FADE_LEVEL_COUNT):
            size = 5 + fade // 2 * 2
            image = pygame.Surface((size, size), pygame.SRCALPHA)
            image.fill(mix_colours(colour, WHITE, fade / 24))
            light = (
                np.clip(1.1 - _compute_radial_distance(size, size), 0, 1) ** 1.5
                * (fade + 2)
                / (FADE_LEVEL_COUNT + 1)
            )
            pygame.surfarray.pixels_alpha(image)[:] = light * 255
            images.append(image)
    return Atlas(images, is_additive=True)


@cache
def render_hero(colour: Colour, degrees: int) -> pygame.Surface:
    hull = mirror_points(
        (0, 0.9), (0.3, 0.25), (0.75, -0.2), (0.6, -0.62), (0.25, -0.35), (0, -0.55)
    )
    rim = _transform_points(hull, 0, 0, 1.15)
    core = mirror_points((0, 0.55), (0.2, -0.05), (0, -0.3))
    return render_polygons(46, [(NIGHT, rim), (colour, hull), (WHITE, core)], radians(degrees))


def render_crosshair() -> pygame.Surface:
    return render_polygons(31, [(NIGHT, make_star(4, 1, 0.36)), (WHITE, make_star(4, 0.85, 0.2))])


def _transform_points(points: Points, x: float, y: float, scale: float) -> Points:
    return [(x + px * scale, y + py * scale) for px, py in points]


_BOLT = mirror_points((0, -1), (0.3, -0.5), (0, 1))
_CHEVRON: Points = [(-0.5, -1), (0.1, -1), (0.8, 0), (0.1, 1), (-0.5, 1), (0.2, 0)]
_FLASH = [(0.25, -0.75), (-0.45, 0.12), (-0.05, 0.12), (-0.25, 0.75), (0.45, -0.15), (0.05, -0.15)]
ICONS = {
    "Strike": (
        CYAN,
        [_transform_points(make_crescents(0.5, 3.8, [0.5])[0].tolist(), -0.1, 0.05, 0.68)],
    ),
    "Bolts": (
        FIRE,
        [_transform_points(_BOLT, x, 0.4 * abs(x) - 0.1, 0.55) for x in (-0.42, 0, 0.42)],
    ),
    "Nova": (ICE, [make_star(8, 0.75, 0.28)]),
    "Shield": (WHITE, [mirror_points((0, -0.7), (0.55, -0.5), (0.5, 0.25), (0, 0.72))]),
    "Overcharge": (GOLD, [_FLASH]),
    "Dash": (PLAYER_COLOURS[1], [_transform_points(_CHEVRON, x, 0, 0.5) for x in (-0.35, 0.22)]),
}


def render_icon(name: str, size: int) -> pygame.Surface:
    colour, shapes = ICONS[name]
    return render_polygons(size, [(colour, shape) for shape in shapes])
