"""The arena's ground plan as (x, z), from which both its model and its obstacles are made."""

import numpy as np


def create_ring(count, radius, phase=0.0):
    angles = (np.arange(count) + phase) * 2 * np.pi / count
    return radius * np.column_stack([np.sin(angles), np.cos(angles)])


RADIUS = 13
WALL_CORNERS = create_ring(24, RADIUS, 0.5)
PILLARS, PILLAR_RADIUS = create_ring(4, 7.5, 0.5), 0.75
GATES = create_ring(3, RADIUS - 2)
