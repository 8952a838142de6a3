"""The arena."""

import layout
import numpy as np
from modelling.glb import Model

FLOOR, INLAY, WALL = np.array([[84, 98, 128], [132, 122, 104], [84, 88, 120]])
RIFT, COALS = (226, 96, 255, 255), (255, 190, 90, 255)


def convert_to_gltf(point, y):
    return np.array([-point[0], y, point[1]])


def add_floor(model, rng):
    """Add rings of flagstones, with gaps that show the dark ground."""
    model.add_prism(None, (0, -0.55, 0), (29, 1, 29), (40, 38, 58), sides=24)
    model.add_prism(None, (0, -0.05, 0), (2.7, 0.1, 2.7), INLAY, sides=12)
    for ring, radius in enumerate(np.arange(1.45, layout.RADIUS, 1.45)):
        count = 12 + 6 * ring
        for index in range(count):
            start, end = (index + ring / 2 + np.array([0.02, 0.98])) * 2 * np.pi / count
            polar = [(start, radius), (start, radius + 1.39), (end, radius + 1.39), (end, radius)]
            corners = np.array([(r * np.sin(angle), 0, r * np.cos(angle)) for angle, r in polar])
            color = (INLAY if ring == 2 else FLOOR) * rng.uniform(0.82, 1.05)
            model.add_polygon(None, corners, color)


def build_arena():
    model, rng = Model(), np.random.default_rng(1)
    add_floor(model, rng)
    add = model.add_prism
    for index, point in enumerate(layout.create_ring(24, layout.RADIUS + 0.4)):
        # The wall is low on the camera's side.
        height, turn = 0.7 + 2.2 * max(point[1] / layout.RADIUS, 0), (0, -15 * index, 0)
        color = WALL * rng.uniform(0.8, 1)
        add(None, convert_to_gltf(point, height / 2), (3.6, height, 1), color, turn=turn)
        add(None, convert_to_gltf(point, height + 0.25), (1.4, 0.5, 1.1), WALL * 1.2, turn=turn)
    for point in layout.PILLARS:
        for y, width, height, color, taper in (
            (0.15, 1.6, 0.3, WALL, 0.9),
            (0.95, 1.1, 1.3, WALL * 1.35, 0.8),
            (1.75, 0.8, 0.35, INLAY, 1.7),
            (2.1, 0.8, 0.4, COALS, 0.3),
        ):
            add(None, convert_to_gltf(point, y), (width, height, width), color, sides=8, top=taper)
    for point in layout.GATES:
        add(None, convert_to_gltf(point, 0), (2.7, 0.04, 2.7), RIFT, sides=6)
        add(None, convert_to_gltf(point, 0), (2.4, 0.08, 2.4), (44, 20, 70, 255), sides=6)
    return model
