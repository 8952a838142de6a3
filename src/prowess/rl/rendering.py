"""Draws a fight from above into an RGB array, with +x to the right and +z up."""

import numpy as np
from numpy.typing import NDArray

from prowess.world import Actor, Fights

IMAGE_SIZE = 384
VIEW_MARGIN = 1.05
VIEW_PADDING = 12.0
MIN_RADIUS_PIXELS, BAR_WIDTH_PIXELS = 4.0, 14.0
BACKGROUND, OBSTACLE, DEFEATED = (24, 27, 34), (104, 112, 128), (62, 66, 78)
HEALTH, PROJECTILE = (120, 220, 130), (255, 232, 150)
TEAM_COLORS = ((235, 96, 88), (86, 156, 245), (240, 190, 70), (180, 120, 235), (70, 205, 195))

Color = tuple[int, int, int]
Image = NDArray[np.uint8]


def _draw_capsule(image: Image, start: complex, end: complex, radius: float, color: Color) -> None:
    """Draw the antialiased pixels within `radius` of a segment. Points are column + row * 1j."""
    corners = np.array([[start.imag, start.real], [end.imag, end.real]])
    box = [corners.min(axis=0) - radius - 1, corners.max(axis=0) + radius + 2]
    (top, left), (bottom, right) = np.clip(box, 0, IMAGE_SIZE).astype(int)
    offsets = np.arange(left, right) + 1j * np.arange(top, bottom)[:, None] - start
    fraction = (offsets / (end - start)).real.clip(0, 1) if end != start else 0.0
    coverage = (radius + 0.5 - np.abs(offsets - fraction * (end - start))).clip(0, 1)[..., None]
    region = image[top:bottom, left:right]
    region[:] = region * (1 - coverage) + coverage * color


class FightRenderer:
    """The view is fixed: the encounter's bounds, or else the area around its start positions."""

    def __init__(self, fights: Fights) -> None:
        bounds, encounter = fights.encounter.bounds, fights.encounter
        seats = [fights.fighters(index)[0] for index in range(len(fights.seats))]
        if isinstance(bounds, list):
            points = np.array(bounds, float)
        elif bounds:
            points = np.array([[-bounds, -bounds], [bounds, bounds]])
        else:
            starts = np.array([actor.position for actor in seats])[:, [0, -1]]
            points = np.array([starts.min(0) - VIEW_PADDING, starts.max(0) + VIEW_PADDING])
        self._center = complex(*points.mean(axis=0))
        self._scale = IMAGE_SIZE / (np.ptp(points, axis=0).max() * VIEW_MARGIN)
        has_health = encounter.health and encounter.health[0] in fights.world.catalog.attributes
        self._health_name = encounter.health[0] if has_health else None
        self._full_health = [
            actor[self._health_name] if self._health_name else 0 for actor in seats
        ]
        self._background = np.full((IMAGE_SIZE, IMAGE_SIZE, 3), BACKGROUND, np.uint8)
        for obstacle in fights.world.obstacles:
            ends = self._project(*obstacle.start), self._project(*obstacle.end)
            _draw_capsule(self._background, *ends, max(obstacle.radius * self._scale, 1), OBSTACLE)

    def _project(self, x: float, z: float) -> complex:
        return (complex(x, z) - self._center).conjugate() * self._scale + IMAGE_SIZE / 2 * (1 + 1j)

    def render_fight(self, fights: Fights, index: int) -> Image:
        """Draw the fighters, summons and projectiles of fight `index`."""
        image, world = self._background.copy(), fights.world
        seats = [fights.fighters(seat)[index] for seat in range(len(fights.seats))]
        full_health = {
            actor.id: health for actor, health in zip(seats, self._full_health, strict=True)
        }
        zone, actors, name = seats[0].zone, world.actors, self._health_name
        has_ended = fights.done[index]

        def is_standing(actor: Actor) -> bool:
            return actor.enabled or bool(has_ended and (not name or actor[name] > 0))

        for actor in sorted(actors[actors.zone == zone], key=is_standing):
            center = self._project(actor.position[0], actor.position[-1])
            radius = max(actor.radius * self._scale, MIN_RADIUS_PIXELS)
            color = (
                TEAM_COLORS[(actor.team - 1) % len(TEAM_COLORS)] if is_standing(actor) else DEFEATED
            )
            _draw_capsule(image, center, center, radius, color)
            if is_standing(actor) and name and full_health.get(actor.id, 0) > 0:
                start = center - BAR_WIDTH_PIXELS / 2 - (radius + 4) * 1j
                length = BAR_WIDTH_PIXELS * min(max(actor[name] / full_health[actor.id], 0), 1)
                _draw_capsule(image, start, start + BAR_WIDTH_PIXELS, 1, DEFEATED)
                _draw_capsule(image, start, start + length, 1, HEALTH)
        projectiles = world.projectiles
        for position in projectiles.position[projectiles.zone == zone]:
            center = self._project(position[0], position[-1])
            _draw_capsule(image, center, center, 2, PROJECTILE)
        return image
