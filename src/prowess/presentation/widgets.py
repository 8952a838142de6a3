"""Pygame widgets. Each receives its actor in `draw`, so it stores no handle."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import lru_cache
from math import ceil, cos, isfinite, sin, tau

from prowess import extras
from prowess.presentation.bindings import Cooldown, buffs_of, cooldown_of
from prowess.world import Actor

try:
    import pygame
except ModuleNotFoundError:
    extras.require_extra("demo", "pygame")
    raise

__all__ = ["Bar", "BuffRow", "CooldownIcon"]

Colour = tuple[int, int, int]
Box = pygame.Rect | tuple[int, int, int, int]

TEXT_COLOUR = (236, 240, 248)
PANEL_COLOUR = (16, 19, 30)
BORDER_COLOUR = (62, 70, 96)
TRAIL_PER_SECOND = 0.5  # fraction of the bar's width


@lru_cache(maxsize=64)
def _get_font(size: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(None, size)


@lru_cache(maxsize=1024)
def render_text(text: str, size: int, colour: Colour = TEXT_COLOUR) -> pygame.Surface:
    """Return outlined text in pygame's default font. The surface is cached: do not modify it."""
    try:
        font = _get_font(size)
        font.get_height()
    except pygame.error:  # `pygame.quit` has invalidated the cached fonts
        _get_font.cache_clear()
        font = _get_font(size)
    text = text.replace("\0", "")
    foreground, outline = font.render(text, True, colour), font.render(text, True, (6, 7, 12))
    image = pygame.Surface((foreground.width + 2, foreground.height + 2), pygame.SRCALPHA)
    image.fblits([(outline, offset) for offset in ((0, 1), (2, 1), (1, 0), (1, 2), (2, 2))])
    image.blit(foreground, (1, 1))
    return image


def draw_text(
    surface: pygame.Surface, text: str, size: int, colour: Colour = TEXT_COLOUR, **anchor: object
) -> pygame.Rect:
    """Draw a line of text, positioned by one `Rect` attribute, such as `center=(40, 20)`."""
    image = render_text(text, size, colour)
    return surface.blit(image, image.get_rect(**anchor))


def _mix_colours(colour: Colour, other: Colour, fraction: float) -> pygame.Color:
    return pygame.Color(colour).lerp(other, fraction)


def _render_tile(
    rect: pygame.Rect, name: str, colour: Colour, icon: pygame.Surface | None
) -> pygame.Surface:
    tile = pygame.Surface(rect.size, pygame.SRCALPHA)
    inner_rect = tile.get_rect()
    pygame.draw.rect(
        tile, _mix_colours(PANEL_COLOUR, colour, 0.18), inner_rect, border_radius=rect.width // 7
    )
    if icon is None:
        draw_text(tile, name[:2], rect.height * 3 // 5, colour, center=inner_rect.center)
    else:
        has_same_size = icon.size == rect.size
        tile.blit(icon if has_same_size else pygame.transform.scale(icon, rect.size))
    return tile


def _darken_sector(tile: pygame.Surface, start_fraction: float, end_fraction: float) -> None:
    """Darken the sector between two fractions of a clockwise turn from the top."""
    if end_fraction <= start_fraction:
        return
    (x, y), radius = tile.get_rect().center, 2 * max(tile.size)
    angles = [
        tau * (start_fraction + (end_fraction - start_fraction) * step / 8) for step in range(9)
    ]
    shade = pygame.Surface(tile.size)
    shade.fill("white")
    corners = [(x + radius * sin(angle), y - radius * cos(angle)) for angle in angles]
    pygame.draw.polygon(shade, (70, 70, 84), [(x, y), *corners])
    tile.blit(shade, special_flags=pygame.BLEND_RGB_MULT)


def _format_seconds(remaining: float) -> str:
    if not isfinite(remaining):
        return ""
    return f"{ceil(remaining * 10 - 1e-6) / 10:.1f}" if remaining < 9.9 else str(ceil(remaining))


@dataclass
class Bar:
    """An attribute out of a maximum: a number, or another attribute. Losses leave a trail."""

    rect: Box
    attribute: str
    maximum: str | float
    colour: Colour = (226, 68, 84)
    label: str | None = None
    """The text before the numbers. The default is the attribute's name; "" hides all text."""
    _trail_fraction: float = field(default=0.0, init=False, repr=False)
    _last_draw_time: float = field(default=0.0, init=False, repr=False)

    def draw(self, surface: pygame.Surface, actor: Actor) -> None:
        rect, value = pygame.Rect(self.rect), actor[self.attribute]
        maximum = actor[self.maximum] if isinstance(self.maximum, str) else self.maximum
        fraction = min(max(value / maximum, 0.0), 1.0) if maximum > 0 else 0.0
        elapsed = abs(actor.world.time - self._last_draw_time)
        self._last_draw_time = actor.world.time
        self._trail_fraction = max(fraction, self._trail_fraction - elapsed * TRAIL_PER_SECOND)
        corner_radius = rect.height // 4
        pygame.draw.rect(surface, PANEL_COLOUR, rect, border_radius=corner_radius)
        inner_rect = rect.inflate(-4, -4)
        for fill_fraction, height, colour in (
            (self._trail_fraction, inner_rect.height, _mix_colours(self.colour, TEXT_COLOUR, 0.7)),
            (fraction, inner_rect.height, pygame.Color(self.colour)),
            (fraction, inner_rect.height // 3, _mix_colours(self.colour, TEXT_COLOUR, 0.2)),
        ):
            filled = (*inner_rect.topleft, ceil(inner_rect.width * fill_fraction), height)
            pygame.draw.rect(surface, colour, filled, border_radius=max(corner_radius - 2, 0))
        pygame.draw.rect(surface, BORDER_COLOUR, rect, 1, corner_radius)
        if self.label != "":
            size, centre_y = rect.height * 5 // 6, rect.centery + 1
            draw_text(
                surface, self.label or self.attribute, size, midleft=(rect.left + 8, centre_y)
            )
            draw_text(
                surface,
                f"{ceil(value)} / {ceil(maximum)}",
                size,
                midright=(rect.right - 8, centre_y),
            )


@dataclass
class CooldownIcon:
    """An ability's icon, with a cooldown sweep and timer; dim when unaffordable or blocked."""

    rect: Box
    ability: str
    key: str = ""
    """The button to show under it."""
    _: KW_ONLY
    icon: pygame.Surface | None = None
    colour: Colour = (120, 200, 255)
    _duration_cache: tuple[object, float] = field(default=(None, 0.0), init=False, repr=False)

    def _get_cooldown(self, actor: Actor) -> Cooldown:
        """Return the cooldown. Its duration is cached, because finding it scans all effects."""
        remaining = actor.cooldown(self.ability)
        cache_key = (actor.id, self.ability, round(actor.world.time + remaining, 6))
        if cache_key != self._duration_cache[0]:
            self._duration_cache = (cache_key, cooldown_of(actor, self.ability).duration)
        return Cooldown(remaining, self._duration_cache[1], actor.charges(self.ability))

    def draw(self, surface: pygame.Surface, actor: Actor) -> None:
        rect, cooldown = pygame.Rect(self.rect), self._get_cooldown(actor)
        running = actor.is_running(self.ability)
        # An ability that only lacks a target or a caller value is displayed as ready.
        ready = actor.can_activate(self.ability).reason in (None, "target", "missing_value")
        tile = _render_tile(rect, self.ability, self.colour, self.icon)
        if cooldown.remaining > 0:
            tile.fill((150, 150, 160), special_flags=pygame.BLEND_RGB_MULT)  # under the numerals
            _darken_sector(tile, 1 - cooldown.fraction, 1)
        elif not (ready or running):
            _darken_sector(tile, 0, 1)
        surface.blit(tile, rect)
        border_colour = TEXT_COLOUR if running else self.colour if ready else BORDER_COLOUR
        pygame.draw.rect(surface, border_colour, rect, 2, rect.width // 7)
        if cooldown.remaining > 0:
            draw_text(
                surface, _format_seconds(cooldown.remaining), rect.height // 2, center=rect.center
            )
        if cooldown.charges > 1:
            corner = (rect.right - 4, rect.top + 4)
            draw_text(surface, str(cooldown.charges), rect.height // 3, topright=corner)
        draw_text(
            surface, self.key, max(rect.height // 3, 14), midtop=(rect.centerx, rect.bottom + 3)
        )


@dataclass
class BuffRow:
    """An actor's active effects from left to right, each with its stacks and remaining time."""

    position: tuple[int, int]
    size: int = 32
    _: KW_ONLY
    tagged: str | None = None
    """Show only the effects with this tag or a descendant."""
    icons: Mapping[str, pygame.Surface] = field(default_factory=dict)
    colours: Mapping[str, Colour] = field(default_factory=dict)
    limit: int = 12

    def draw(self, surface: pygame.Surface, actor: Actor) -> None:
        buffs = buffs_of(actor, self.tagged)
        rect = pygame.Rect(self.position, (self.size, self.size))
        for buff in buffs[: self.limit]:
            colour = self.colours.get(buff.effect, (255, 206, 96))
            tile = _render_tile(rect, buff.effect, colour, self.icons.get(buff.effect))
            _darken_sector(tile, 0, 1 - buff.fraction if buff.on else 1)
            surface.blit(tile, rect)
            pygame.draw.rect(surface, colour if buff.on else BORDER_COLOUR, rect, 1, self.size // 7)
            if buff.stacks > 1:
                draw_text(surface, str(buff.stacks), self.size // 2, bottomright=rect.bottomright)
            rect.x += self.size + self.size // 6
        if len(buffs) > self.limit:
            draw_text(
                surface, f"+{len(buffs) - self.limit}", self.size * 2 // 3, midleft=rect.midleft
            )
