"""Transform ground (x, z) to screen (x, y) coordinates, with z pointing down."""

from typing import Any, NamedTuple

import numpy as np

from .arena import Floats

SCREEN_SIZE = (1280, 720)
SCREEN_CENTRE = (SCREEN_SIZE[0] // 2, SCREEN_SIZE[1] // 2 - 20)
PIXELS_PER_UNIT = 14


class Camera(NamedTuple):
    centre: Floats

    def to_screen(self, points: Any) -> Floats:
        return np.asarray((points - self.centre) * PIXELS_PER_UNIT + SCREEN_CENTRE)
