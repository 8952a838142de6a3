"""The sprite sheet, and the drawing of its images and font."""

import json
import textwrap
from functools import lru_cache

import arcade
from game import DIRECTORY
from PIL import Image

WHITE, GREY, DARK = (255, 255, 255), (139, 155, 180), (24, 20, 37)
RED, GREEN, BLUE, GOLD = (228, 59, 68), (99, 199, 77), (0, 153, 219), (254, 200, 80)
SHEET = arcade.load_spritesheet(DIRECTORY / "art/sprites.png")
FRAMES = {
    name: [SHEET.get_texture(arcade.LBWH(*rectangle)) for rectangle in rectangles]
    for name, rectangles in json.loads((DIRECTORY / "art/sprites.json").read_text()).items()
}


def get_frame(name, time=0.0, fallback="Skeleton"):
    frames = FRAMES.get(name) or FRAMES[fallback]
    return frames[int(time * 8) % len(frames)]


def draw_image(texture, x, y, scale=1, color=WHITE):
    rectangle = arcade.XYWH(x, y, texture.width * scale, texture.height * scale)
    arcade.draw_texture_rect(texture, rectangle, color=arcade.types.Color(*color), pixelated=True)


@lru_cache(256)
def render_line(line):
    image, x = Image.new("RGBA", (6 * len(line) + 2, 12)), 0
    for glyph in (get_frame(f"Font.{char}", fallback="Font.?").image for char in line):
        image.alpha_composite(glyph, (x, 0))
        x += glyph.width - 1
    return arcade.Texture(image.crop((0, 0, x + 2 - x % 2, 12)))


def draw_text(text, x, top, color=WHITE, scale=1, align=0.5, column_count=110):
    """Draw `text` below `top`. With `align` 0, 0.5 or 1, `x` is its left, centre or right."""
    lines = (line for part in text.splitlines() for line in textwrap.wrap(part, column_count))
    for index, texture in enumerate(map(render_line, lines)):
        center_x = x + texture.width * scale * (0.5 - align)
        draw_image(texture, center_x, top - (6 + 12 * index) * scale, scale, color)


def draw_panel(x, y, width, height, border=(58, 68, 102)):
    arcade.draw_lbwh_rectangle_filled(x, y, width, height, (*DARK, 240))
    arcade.draw_lbwh_rectangle_outline(x + 0.5, y + 0.5, width - 1, height - 1, border)
    return arcade.LBWH(x, y, width, height)


def draw_bar(x, y, width, height, fraction, color):
    arcade.draw_lbwh_rectangle_filled(x - 1, y - 1, width + 2, height + 2, (10, 8, 16))
    arcade.draw_lbwh_rectangle_filled(x, y, width * min(fraction, 1), height, color)
