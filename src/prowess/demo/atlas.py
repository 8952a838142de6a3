"""Draw tens of thousands of small sprites in one call; one blit each would exceed a frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame
from numba import njit
from numpy.typing import NDArray

RED_BLUE_MASK, GREEN_MASK = 0xFF00FF, 0x00FF00
PIXEL_DTYPE = np.dtype([("x", np.int16), ("y", np.int16), ("colour", np.uint32)])


@njit
def _blend_additive(background: int, light: int) -> int:
    red_blue, green = (
        (background & RED_BLUE_MASK) + (light & RED_BLUE_MASK),
        (background & GREEN_MASK) + (light & GREEN_MASK),
    )
    overflow = red_blue & 0x1000100 | green & 0x10000
    return red_blue & RED_BLUE_MASK | green & GREEN_MASK | overflow - (overflow >> 8)


@njit
def _draw_sprites(
    pixels: Any, offsets: Any, sprite_pixels: Any, sprites: Any, positions: Any, is_additive: bool
) -> None:
    # With unsigned coordinates, one comparison also rejects negative positions.
    height, width = np.uint64(pixels.shape[0]), np.uint64(pixels.shape[1])
    for sprite, (left, top) in zip(sprites, positions):  # noqa: B905 (Numba takes no `strict`)
        for pixel in sprite_pixels[offsets[sprite] : offsets[sprite + 1]]:
            x, y = np.uint64(left + pixel.x), np.uint64(top + pixel.y)
            if x < width and y < height:
                pixels[y, x] = (
                    _blend_additive(pixels[y, x], pixel.colour) if is_additive else pixel.colour
                )


class Atlas:
    """Sprites stored as lists of visible pixels. `is_additive` selects additive blending.

    Edges blend to black instead of the background, which is faster and similar on a dark floor.
    """

    def __init__(self, images: Sequence[pygame.Surface], is_additive: bool = False) -> None:
        pixel_lists = []
        for image in images:
            alpha = pygame.surfarray.array_alpha(image).astype(int)
            ys, xs = np.nonzero(alpha.T > (12 if is_additive else 70))
            rgb = pygame.surfarray.array3d(image)[xs, ys] * alpha[xs, ys, None] // 255
            offset_x, offset_y = xs - image.width // 2, ys - image.height // 2
            pixel_lists.append(
                np.rec.fromarrays([offset_x, offset_y, rgb @ (1 << 16, 1 << 8, 1)], PIXEL_DTYPE)
            )
        self._sprite_offsets = np.cumsum([0, *map(len, pixel_lists)]).astype(np.uint32)
        self._pixels = np.concatenate(pixel_lists)
        self._is_additive = is_additive

    def draw(self, canvas: pygame.Surface, sprites: NDArray[Any], positions: NDArray[Any]) -> None:
        """Draw each sprite index centred on its (x, y), on a surface from `create_canvas`."""
        sprites = np.clip(sprites, 0, len(self._sprite_offsets) - 2).astype(np.int64)
        pixels, positions = (
            pygame.surfarray.pixels2d(canvas).T,
            positions.astype(np.int64, order="C"),
        )
        _draw_sprites(
            pixels, self._sprite_offsets, self._pixels, sprites, positions, self._is_additive
        )


def create_canvas(size: tuple[int, int]) -> pygame.Surface:
    return pygame.Surface(size, 0, 32, (0xFF0000, GREEN_MASK, 0xFF, 0))
