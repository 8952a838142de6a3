"""Writes art/sprites.png, art/sprites.json and art/tiles.png: python generate_art.py [DIRECTORY]

Each block of art/patterns.txt has the heading `NAME STYLE [mirror]`, then a letter of `PALETTE` for
each pixel. This script outlines, shades and animates them, and computes the tiles and effects.
"""

import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image

ART_DIRECTORY = Path(__file__).with_name("art")
HEX_COLORS = """
    k181425 m262b44 n3a4466 d5a6988 s8b9bb4 lc0cbdc wffffff bead4aa fe8b796 tc28569 ub86f50 v733e39
    x3e2731 Ra22633 re43b44 of77622 yfeae34 Yfee761 g63c74d G3e8948 h265c42 c2ce8f5 a0099db A124e89
    qf6757a pb55088 P68386c
"""
PALETTE = {entry[0]: (*bytes.fromhex(entry[1:]), 255) for entry in HEX_COLORS.split()}
PALETTE["."] = (0, 0, 0, 0)
HERO_COLORS = ["aA", "yu", "pP", "ls"]
GEM_COLORS = {"Volley": "Ggw", "Chain": "oyY", "Ignite": "Rrq", "Expanse": "Aac"}
LIGHTS = {  # the colour, and the radius in tiles
    "Camera": ((230, 205, 170), 10),
    "Hero": ((45, 40, 30), 5),
    "Torch": ((255, 150, 60), 4.5),
    "Altar": ((255, 60, 60), 5),
    "Gate": ((255, 60, 60), 3),
    "Lich": ((70, 130, 190), 7),
    "Firebolt": ((90, 50, 15), 2.5),
}
SHEET_WIDTH, TILE_SIZE = 1024, 16


def parse_patterns():
    """Yield the name, style and rows of each pattern."""
    for block in (ART_DIRECTORY / "patterns.txt").read_text(encoding="utf-8").split("\n\n"):
        heading, *rows = block.splitlines()
        name, style = heading.removesuffix(" mirror").rsplit(" ", 1)
        yield name, style, [row + row[::-1] for row in rows] if "mirror" in heading else rows


def paint_rows(rows, old_letters="", new_letters=""):
    table = str.maketrans(old_letters, new_letters)
    return np.array([[PALETTE[letter] for letter in row.translate(table)] for row in rows], float)


def pad_image(image, size):
    return np.pad(image, ((size, size), (size, size), (0, 0)))


def composite_images(bottom, top):
    images = (Image.fromarray(image.clip(0, 255).astype(np.uint8)) for image in (bottom, top))
    return np.asarray(Image.alpha_composite(*images), float)


def compute_distances(height, width):
    """Return each pixel's distance from the centre, which is 1 at the edges."""
    y, x = np.mgrid[:height, :width] + 0.5
    return np.hypot(2 * x / width - 1, 2 * y / height - 1)


def fill_mask(alpha, color):
    return (
        np.dstack([np.full((*alpha.shape, 3), color[:3]), alpha * 255.0]) * (alpha > 0)[..., None]
    )


def outline_image(image):
    """Return `image` lit from the top left, with a dark outline."""
    image = pad_image(image, 1)
    is_solid = image[..., 3] > 0
    above, below, left, right = (
        np.roll(is_solid, step, axis) for axis in (0, 1) for step in (1, -1)
    )
    image[is_solid & ~above, :3] += 22
    image[is_solid & above & ~(right & below), :3] *= 0.8
    image[~is_solid & (above | below | left | right)] = PALETTE["k"]
    return image


def animate_image(image, style):
    """Return the frames of a looping animation."""
    image, frames = pad_image(image, 2), []
    height, width, _ = image.shape
    for phase in (0, 1, 0, -1) if style != "still" else (0,):
        frame = image.copy()
        if style == "walk" and phase:
            leg = np.s_[: width // 2 - 1] if phase > 0 else np.s_[width // 2 - 1 :]
            frame[:-4] = np.roll(image[:-4], -1, 0)
            frame[-5] = image[-5]
            frame[-3, leg] = 0
        elif style == "squash":
            frame[: height // 2] = image[(np.arange(height // 2) - phase).clip(0)]
        elif style == "flap":
            for x in range(width):
                frame[:, x] = np.roll(image[:, x], phase * int(abs(x + 0.5 - width / 2) / 3), 0)
        elif style == "float":
            frame = np.roll(image, phase, 0)
        elif style == "flicker":
            frame[:12] = np.roll(image[:12], min(phase, 0), 0) * (1 + phase / 6, 1, 1, 1)
        frames.append(outline_image(frame))
    return frames


def place_on_floor(image, hover_height=0):
    """Add a shadow, and pad `image` so that its centre, the actor's position, is near its feet."""
    image = np.pad(image, ((0, hover_height), (0, 0), (0, 0)))
    height, width, _ = image.shape
    shadow = np.zeros((height, width))
    shadow[-6:, 3:-3] = compute_distances(6, width - 6) < 1
    image = composite_images(fill_mask(shadow * 0.4, PALETTE["k"]), image)
    return np.pad(image, ((0, max(height - 18, 0)), (0, 0), (0, 0)))


def create_actor_animations(name, image, style):
    hover_height = {"flap": 4, "float": 2}.get(style, 0)
    frames = [place_on_floor(frame, hover_height) for frame in animate_image(image, style)]
    flash = frames[0].copy()
    flash[flash[..., 3] == 255] = 255
    return {name: frames, f"{name}.flash": [flash]}


def add_glow(image, color):
    image = pad_image(image, 4)
    alpha = (1 - compute_distances(*image.shape[:2])).clip(0) * 0.9
    return composite_images(fill_mask(alpha, color), image)


def create_light(color, radius):
    """Return a light at a quarter of its size. The game multiplies the scene by 1 + its colour."""
    size = round(radius * TILE_SIZE / 2)
    intensity = (1 - compute_distances(size, size) ** 1.5).clip(0) ** 1.5
    return np.dstack([intensity[..., None] * color, np.full((size, size), 255)])


def create_burst(size, letters, rng, fill_alpha=0.0, particle_count=0, particle_size=1):
    """Return the frames of an expanding ring and particles, whose colours follow `letters`."""
    distances, frames = compute_distances(size, size), []
    noise = rng.random((size // 2, size // 2)).repeat(2, 0).repeat(2, 1)
    angles, speeds = rng.random(particle_count) * 2 * np.pi, 0.3 + rng.random(particle_count) * 0.6
    colors = np.array([PALETTE[letter] for letter in letters], float)
    for progress in np.linspace(0.1, 1, 8):
        radius = 1 - (1 - progress) ** 4 * 0.8
        depth = (radius - distances) * 2.5 + progress * 0.8 + noise * 0.25 - 0.3
        frame = colors[(depth * len(colors)).astype(int).clip(0, len(colors) - 1)]
        is_visible = (distances < radius) & (depth < 2.3 - 1.6 * progress)
        frame[..., 3] *= is_visible * fill_alpha * (1.15 - depth * 0.5).clip(0.2, 1)
        extent = max(1, round(particle_size * (1.2 - progress)))
        for angle, speed in zip(angles, speeds * progress**0.5 * size / 2, strict=True):
            x, y = int(size / 2 + np.cos(angle) * speed), int(size / 2 + np.sin(angle) * speed)
            frame[y : y + extent, x : x + extent] = colors[int(progress * 0.9 * len(colors))]
        frames.append(frame * (frame[..., 3:] > 0))
    return frames


def create_font():
    """Return a glyph for each line of art/font.txt: its character, then its rows of pixels."""
    glyphs = {"Font. ": [np.zeros((1, 4, 4))]}
    for line in (ART_DIRECTORY / "font.txt").read_text(encoding="utf-8").splitlines():
        char, *rows = line.split()
        glyph = outline_image(paint_rows(rows, "#", "w"))
        glyph[glyph[..., 0] > 128] = 255
        glyphs[f"Font.{char}"] = [glyph]
    return glyphs


def create_animations():
    animations, rng = {}, np.random.default_rng(1)
    for name, style, rows in parse_patterns():
        if name == "Hero":
            for seat, letters in enumerate(HERO_COLORS):
                image = paint_rows(rows, "aA", letters)
                animations |= create_actor_animations(f"Hero{seat}", image, style)
        elif name == "Gem":
            for gem, letters in GEM_COLORS.items():
                image = paint_rows(rows, "Aac", letters)
                animations |= create_actor_animations(f"{gem} Gem", image, style)
                animations[f"Icon.{gem}"] = [outline_image(image)]
                LIGHTS[f"{gem} Gem"] = PALETTE[letters[1]][:3], 2.5
        elif style == "icon":
            animations[name] = [outline_image(paint_rows(rows))]
        elif name == "Hex":
            for ability, letters in {
                "Hex": "pq",
                "Pulse": "rq",
                "Barrage": "ac",
                "Tempest": "gg",
            }.items():
                color = PALETTE[letters[0]]
                animations[ability] = [add_glow(paint_rows(rows, "pq", letters), color)]
                LIGHTS[ability] = np.multiply(color[:3], 0.4), 1.5
        elif name in ("Firebolt", "Shoot"):
            animations[name] = [
                add_glow(paint_rows(rows), PALETTE["o" if style == "glow" else "l"])
            ]
        else:
            animations |= create_actor_animations(name, paint_rows(rows), style)
        if name == "Skeleton":
            for kind, letters in {"Risen": "ldc", "Guard": "sng"}.items():
                animations |= create_actor_animations(kind, paint_rows(rows, "btr", letters), style)
        elif name == "Heart":
            animations["Icon.Vigor"] = [outline_image(paint_rows(rows))]
    animations["Icon.Pyromancy"] = animations["Icon.Firebolt"]
    animations["Icon.Winter"] = animations["Icon.Frost Nova"]
    lights = LIGHTS | dict.fromkeys(("Wand", "Robe", "Ring", "Heart"), ((150, 130, 80), 1.5))
    animations |= {f"{name}.light": [create_light(*light)] for name, light in lights.items()}
    animations["Cue.Burst.Explosion"] = create_burst(72, "wYyorRx", rng, 0.9, 30, 3)
    animations["Cue.Burst.Frost"] = create_burst(96, "wccaaA", rng, 0.7, 50, 3)
    animations["Cue.Burst.Smoke"] = create_burst(36, "wlsd", rng, 0, 22, 5)
    animations["Cue.Burst.Dust"] = create_burst(16, "wca", rng, 0, 7, 3)
    animations["Cue.Burst.Sparkle"] = create_burst(48, "wYYy", rng, 0, 26, 2)
    animations["Empty"] = animations["Telegraph"] = [np.zeros((1, 1, 4))]
    vignette = ((compute_distances(72, 128) - 0.55) / 0.9).clip(0, 1) ** 1.6
    animations["Vignette"] = [np.dstack([np.full((72, 128, 3), 255), vignette * 255])]
    return animations | create_font()


def create_masonry(color, brick_width, brick_height, rng):
    """Return a tile of bevelled stones, with alternate courses offset."""
    y, x = np.mgrid[:TILE_SIZE, :TILE_SIZE]
    course = y // brick_height
    x = (x + course % 2 * brick_width // 2) % TILE_SIZE
    shade = 1 + rng.uniform(-0.05, 0.05, (TILE_SIZE, TILE_SIZE))[course, x // brick_width]
    shade += (rng.random(shade.shape) < 0.08) * rng.choice((-0.07, 0.07), shade.shape)
    shade[y % brick_height == 0] += 0.12
    shade[(y % brick_height == brick_height - 1) | (x % brick_width == brick_width - 1)] = 0.74
    return np.dstack([shade[..., None] * color, np.full(shade.shape, 255)])


def stamp_pattern(pattern, x, y, tile=None):
    """Return `tile` with the space-separated rows of `pattern` drawn at (`x`, `y`)."""
    image, top = paint_rows(pattern.split()), np.zeros((TILE_SIZE, TILE_SIZE, 4))
    top[y : y + len(image), x : x + image.shape[1]] = image
    return top if tile is None else composite_images(tile, top)


def create_tiles():
    """Return the tiles by the ids that crypt.tmx uses."""
    rng, floor_color, wall_color = np.random.default_rng(2), (84, 88, 116), (122, 116, 146)
    sizes = [(16, 16), (16, 8), (8, 8), (16, 16), (16, 16), (16, 8)]
    tiles = {index: create_masonry(floor_color, *size, rng) for index, size in enumerate(sizes)}
    tiles[3] = stamp_pattern("n...... .n..... .nn...n ...nnn. ...n... ..n....", 4, 4, tiles[3])
    tiles[4] = stamp_pattern("..G..... .hGh..G. hGGhhhGh", 3, 12, tiles[4])
    tiles[5] = stamp_pattern(".h...G. hGh.hGh .hhGhh. ...h...", 5, 5, tiles[5])
    shadow = np.linspace(0.6, -0.7, TILE_SIZE).clip(0)[:, None].repeat(TILE_SIZE, 1)
    tiles[6] = fill_mask(shadow, PALETTE["k"])
    tiles[8] = stamp_pattern("s...... ss..... ..s.... ...s... ....ss. ....s..", 4, 5)
    tiles[9] = stamp_pattern(".sd...... sddn..... nnnn...d. .......nn ...dn....", 3, 6)
    tiles[10] = stamp_pattern(".sss. sssss snsns sssdd .sns.", 6, 6)
    candles = "..Y..... ..o..... ..b...Y. ..b...o. Y.b...b. o.b...b. b.t...t. tttt.ttt"
    tiles[12] = stamp_pattern(candles, 4, 4)
    for index, border_x in ((13, 3), (14, None), (15, 12)):
        tiles[index] = carpet = np.full((TILE_SIZE, TILE_SIZE, 4), (78.0, 50, 96, 255))
        carpet[::2, ::2, :3] *= 0.92
        if border_x is None:
            y, x = np.abs(np.mgrid[:TILE_SIZE, :TILE_SIZE] - 7.5)
            carpet[x + y == 5] = (110, 74, 120, 255)
        else:
            carpet[:, border_x] = (190, 130, 70, 255)
            margin = np.s_[:, :2] if border_x < 8 else np.s_[:, -2:]
            carpet[margin] = tiles[0][margin]
    for index in (16, 17, 18):
        tiles[index] = create_masonry(wall_color, 8, 4, rng)
        tiles[index][..., :3] *= np.linspace(1.1, 0.7, TILE_SIZE)[:, None, None]
    tiles[18] = stamp_pattern("hGh.hG .G...h .h...G .G.... .h....", 5, 0, tiles[18])
    banner = "vvvvvvvv .RRRRRR. .RrrrrR. .RryyrR. .RyrryR. .RyrryR. .RryyrR. .RrrrrR. .RrRRrR."
    banner += " .RR..RR. .R....R."
    tiles[19] = stamp_pattern(banner, 4, 1)
    for index, flame in enumerate((".o.. .oo.", "..o. .oy.", ".... .oo.", "o... .yo.")):
        tiles[20 + index] = stamp_pattern(f"{flame} oyYo oYwo .yY. mddm .vu. .vu. .mm.", 6, 2)
    for edge_mask in range(16):  # the top of a wall, with an edge on any of its four sides
        tiles[32 + edge_mask] = top = np.full((TILE_SIZE, TILE_SIZE, 4), (51.0, 44, 59, 255))
        for width, color in ((4, (86, 84, 116)), (3, (146, 142, 172)), (1, (108, 104, 136))):
            edges = np.s_[:width], np.s_[:, -width:], np.s_[-width:], np.s_[:, :width]
            for bit, edge in enumerate(edges):
                if edge_mask >> bit & 1:
                    top[edge] = (*color, 255)
    corner = tiles[32].copy()
    corner[:4, :4] = tiles[32 + 9][:4, :4]
    return tiles | {24 + index: np.rot90(corner, -index) for index in range(4)}


def save_image(image, path):
    Image.fromarray(image.clip(0, 255).astype(np.uint8)).save(path, optimize=True)


def write_sprite_sheet(animations, output_directory):
    """Pack the frames in rows, and write each one's [x, y, width, height]."""
    sheet, rectangles, x, y, row_height = np.zeros((SHEET_WIDTH, SHEET_WIDTH, 4)), {}, 0, 0, 0
    for name, frames in sorted(animations.items(), key=lambda item: -len(item[1][0])):
        for frame in frames:
            height, width, _ = frame.shape
            if x + width > SHEET_WIDTH:
                x, y, row_height = 0, y + row_height, 0
            sheet[y : y + height, x : x + width] = frame
            rectangles.setdefault(name, []).append([x, y, width, height])
            x, row_height = x + width, max(row_height, height)
    save_image(sheet[: y + row_height], output_directory / "sprites.png")
    lines = (f"{json.dumps(name)}: {frames}" for name, frames in sorted(rectangles.items()))
    (output_directory / "sprites.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def write_tileset(tiles, output_directory):
    tileset = np.zeros((6, TILE_SIZE, 8, TILE_SIZE, 4))
    for index, tile in tiles.items():
        tileset[index // 8, :, index % 8] = tile
    save_image(tileset.reshape(6 * TILE_SIZE, 8 * TILE_SIZE, 4), output_directory / "tiles.png")


if __name__ == "__main__":
    output_directory = Path(sys.argv[1]) if len(sys.argv) > 1 else ART_DIRECTORY
    write_sprite_sheet(create_animations(), output_directory)
    write_tileset(create_tiles(), output_directory)
