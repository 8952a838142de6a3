"""The HUD: health, mana, cooldowns, buffs, the score, timings and a minimap."""

import numpy as np
import pygame

from prowess import Actor
from prowess.presentation.widgets import BORDER_COLOUR, Bar, BuffRow, CooldownIcon, draw_text

from .arena import ARENA_RADIUS, Floats
from .atlas import create_canvas
from .camera import PIXELS_PER_UNIT, SCREEN_SIZE
from .sprites import CYAN, ICONS, NIGHT, ROSE, render_icon

KEY_LABELS = {"Strike": "LMB", "Bolts": "RMB", "Nova": "Q", "Overcharge": "E", "Dash": "SPACE"}
BUFF_ICONS = {
    "Momentum": "Dash",
    "Barrage": "Bolts",
    "Overcharged": "Overcharge",
    "Grace": "Shield",
}
MUTED_COLOUR = (150, 162, 192)
MAP_SIZE = 150
WIDTH, HEIGHT = SCREEN_SIZE


def _draw_panel(canvas: pygame.Surface, rect: tuple[int, int, int, int]) -> None:
    panel = pygame.Surface(rect[2:], pygame.SRCALPHA)
    pygame.draw.rect(panel, (*NIGHT, 226), panel.get_rect(), border_radius=10)
    pygame.draw.rect(panel, BORDER_COLOUR, panel.get_rect(), 1, 10)
    canvas.blit(panel, rect)


class Hud:
    def __init__(self, horde_label: str) -> None:
        self._horde_label = horde_label
        left, top = WIDTH // 2 - 304, HEIGHT - 92
        self._widgets: list[Bar | BuffRow | CooldownIcon] = [
            Bar((left, top + 2, 270, 30), "Health", "MaxHealth", (52, 190, 120)),
            Bar((left, top + 38, 270, 26), "Mana", 100, (60, 126, 240)),
            BuffRow(
                (left - 10, top - 54),
                36,
                tagged="Buff",
                icons={buff: render_icon(name, 36) for buff, name in BUFF_ICONS.items()},
                colours={buff: ICONS[name][0] for buff, name in BUFF_ICONS.items()},
            ),
        ]
        for index, (ability, key) in enumerate(KEY_LABELS.items()):
            rect, colour = (left + 288 + 66 * index, top, 56, 56), ICONS[ability][0]
            icon = render_icon(ability, 56)
            self._widgets.append(CooldownIcon(rect, ability, key, icon=icon, colour=colour))

    def draw(
        self, canvas: pygame.Surface, hero: Actor, horde: Floats, stats: dict[str, str]
    ) -> None:
        _draw_panel(canvas, (WIDTH // 2 - 318, HEIGHT - 102, 636, 90))
        for widget in self._widgets:
            widget.draw(canvas, hero)

        seconds = int(hero.world.time)
        lines = {"Slain": f"{hero['Kills']:,.0f}", "Falls": f"{hero['Falls']:.0f}"}
        lines |= {"Time": f"{seconds // 60}:{seconds % 60:02}"} | stats
        _draw_panel(canvas, (14, 14, 196, 70 + 21 * len(lines)))
        draw_text(canvas, f"{len(horde):,}", 50, ROSE, topleft=(26, 27))
        draw_text(canvas, self._horde_label, 20, MUTED_COLOUR, topright=(198, 43))
        for index, (name, value) in enumerate(lines.items()):
            draw_text(canvas, name, 21, MUTED_COLOUR, topleft=(27, 74 + 21 * index))
            draw_text(canvas, value, 21, topright=(198, 74 + 21 * index))

        _draw_map(canvas, hero, horde)
        if hero.has("State.Dead"):
            _draw_banner(canvas, "Overwhelmed", "You rise again in a moment")
        elif seconds < 6:
            _draw_banner(
                canvas, "Hold back the horde", "WASD to move, the mouse to aim, P to pause"
            )


def _draw_banner(canvas: pygame.Surface, headline: str, detail: str) -> None:
    _draw_panel(canvas, (WIDTH // 2 - 210, 14, 420, 86))
    draw_text(canvas, headline, 46, center=(WIDTH // 2, 46))
    draw_text(canvas, detail, 23, MUTED_COLOUR, center=(WIDTH // 2, 79))


def _draw_map(canvas: pygame.Surface, hero: Actor, horde: Floats) -> None:
    zoom, minimap = (MAP_SIZE / 2 - 2) / ARENA_RADIUS, create_canvas((MAP_SIZE, MAP_SIZE))
    cells = np.clip(horde * zoom + MAP_SIZE / 2, 0, MAP_SIZE - 1).astype(int)
    density = np.bincount(cells[:, 0] * MAP_SIZE + cells[:, 1], minlength=MAP_SIZE * MAP_SIZE)
    shades = np.array([0, 0x6A1836, 0xA02450, 0xD83468, 0xFF6A90], np.uint32)
    pygame.surfarray.blit_array(
        minimap, shades.take(density, mode="clip").reshape(MAP_SIZE, MAP_SIZE)
    )
    pygame.draw.aacircle(minimap, BORDER_COLOUR, (MAP_SIZE / 2, MAP_SIZE / 2), MAP_SIZE / 2 - 2, 1)
    position = (np.array(hero.position[::2]) * zoom + MAP_SIZE / 2).tolist()
    viewport = pygame.Rect(
        0, 0, WIDTH / PIXELS_PER_UNIT * zoom, HEIGHT / PIXELS_PER_UNIT * zoom
    ).move_to(center=position)
    pygame.draw.rect(minimap, MUTED_COLOUR, viewport, 1)
    pygame.draw.aacircle(minimap, CYAN, position, 3)
    _draw_panel(canvas, (WIDTH - MAP_SIZE - 30, 14, MAP_SIZE + 16, MAP_SIZE + 16))
    canvas.blit(minimap, (WIDTH - MAP_SIZE - 22, 22), special_flags=pygame.BLEND_RGB_MAX)
