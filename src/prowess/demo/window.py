"""The game loop: in a window at 60 ticks per second, or headless with no frame limit."""

import gc
import os
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from math import inf
from statistics import fmean
from time import perf_counter, sleep

import pygame

from prowess import World
from prowess.presentation import FixedStepLoop

from .autopilot import compute_autopilot_input
from .camera import SCREEN_CENTRE, SCREEN_SIZE
from .game import DT, Button, Input, tick
from .sprites import CYAN, render_crosshair, render_hero
from .view import View

KEY_BINDINGS = {
    pygame.K_j: Button.STRIKE,
    pygame.K_k: Button.BOLTS,
    pygame.K_q: Button.NOVA,
    pygame.K_e: Button.OVERCHARGE,
    pygame.K_SPACE: Button.DASH,
}
MOUSE_BINDINGS = {pygame.BUTTON_LEFT: Button.STRIKE, pygame.BUTTON_RIGHT: Button.BOLTS}
FULLSCREEN_FLAGS = pygame.FULLSCREEN | pygame.SCALED
MAX_TICKS_PER_FRAME = 3


def check_display() -> None:
    """Raise if there is no display: SDL would open an invisible window that cannot be closed."""
    pygame.display.init()
    is_offscreen = pygame.display.get_driver() in ("offscreen", "dummy")
    if is_offscreen and not os.environ.get("SDL_VIDEODRIVER"):
        raise pygame.error("there is no display")


class Window:
    """The screen, the keyboard and the mouse."""

    def __init__(self) -> None:
        self.is_open, self.is_paused = True, False
        self._tapped_buttons = 0
        self._set_mode(fullscreen=False)

    def _set_mode(self, fullscreen: bool) -> None:
        pygame.display.quit()  # a window cannot change between plain and scaled
        pygame.display.init()
        if pygame.display.get_driver() in ("x11", "offscreen"):
            # Otherwise SDL presents through OpenGL, which takes half a frame with no GPU.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        pygame.display.set_caption("Prowess: Swarm")
        pygame.display.set_icon(render_hero(CYAN, 135))
        self._is_fullscreen = fullscreen
        self._screen = pygame.display.set_mode(SCREEN_SIZE, FULLSCREEN_FLAGS if fullscreen else 0)
        with suppress(pygame.error):  # some video drivers have no cursors
            pygame.mouse.set_cursor((15, 15), render_crosshair())

    def poll_events(self) -> None:
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else 0
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                self.is_open = False
            elif key == pygame.K_p:
                self.is_paused = not self.is_paused
            elif key == pygame.K_F11:
                self._set_mode(not self._is_fullscreen)
            elif not self.is_paused:
                # Latch the press, because the button may be released before the next tick.
                click = event.button if event.type == pygame.MOUSEBUTTONDOWN else 0
                self._tapped_buttons |= KEY_BINDINGS.get(key, 0) | MOUSE_BINDINGS.get(click, 0)

    def read_input(self) -> Input:
        """Return the player's input for one tick."""
        keys, clicks = pygame.key.get_pressed(), pygame.mouse.get_pressed()
        buttons, self._tapped_buttons = self._tapped_buttons, 0
        buttons |= sum(button for key, button in KEY_BINDINGS.items() if keys[key])
        buttons |= sum(button for click, button in MOUSE_BINDINGS.items() if clicks[click - 1])
        move_x = (keys[pygame.K_d] | keys[pygame.K_RIGHT]) - (
            keys[pygame.K_a] | keys[pygame.K_LEFT]
        )
        move_z = (keys[pygame.K_s] | keys[pygame.K_DOWN]) - (keys[pygame.K_w] | keys[pygame.K_UP])
        x, y = pygame.mouse.get_pos()
        return Input(int(buttons), (move_x, move_z), (x - SCREEN_CENTRE[0], y - SCREEN_CENTRE[1]))

    def present_frame(self, surface: pygame.Surface) -> None:
        self._screen.blit(surface)
        pygame.display.flip()

    def close(self) -> None:
        pygame.display.quit()


class Stopwatch:
    """Mean durations of the last 60 calls, by name."""

    def __init__(self) -> None:
        self._durations: dict[str, deque[float]] = {}

    def time_call[T](self, name: str, function: Callable[..., T], *args: object) -> T:
        start = perf_counter()
        result = function(*args)
        self._durations.setdefault(name, deque(maxlen=60)).append(perf_counter() - start)
        return result

    def format_stats(self) -> dict[str, str]:
        return {
            name: f"{fmean(durations) * 1000:.1f} ms" for name, durations in self._durations.items()
        }


def warm_up(world: World) -> View:
    """Run one tick and draw once, so that compilation is excluded from the timings."""
    view = View(world)
    tick(world, [Input()])
    view.draw()
    # Otherwise garbage collection stalls frames while it scans the compiler's objects.
    gc.collect()
    gc.freeze()
    return view


def play(world: World, seconds: float = inf, use_autopilot: bool = False) -> pygame.Surface:
    """Play in a window until it is closed or `seconds` have passed. Return the last frame."""
    view, stopwatch, window = warm_up(world), Stopwatch(), Window()

    def run_tick(dt: float) -> None:
        if not window.is_paused:
            player_input = compute_autopilot_input(world) if use_autopilot else window.read_input()
            stopwatch.time_call("Simulation", tick, world, [player_input])

    clock, loop = pygame.Clock(), FixedStepLoop(run_tick, 1 / DT, MAX_TICKS_PER_FRAME)
    try:
        while window.is_open and world.time < seconds:
            window.poll_events()
            loop.advance()
            clock.tick()
            frame_rate = "paused" if window.is_paused else f"{clock.get_fps():.0f} per second"
            window.present_frame(
                stopwatch.time_call(
                    "Drawing", view.draw, stopwatch.format_stats() | {"Frames": frame_rate}
                )
            )
            sleep(loop.seconds_until_tick)
    finally:
        window.close()
    return view.canvas


def play_headless(world: World, seconds: float) -> pygame.Surface:
    """Run the autopilot with no window. Return the last frame."""
    view, stopwatch = warm_up(world), Stopwatch()
    while world.time < seconds:
        stopwatch.time_call("Simulation", tick, world, [compute_autopilot_input(world)])
        # Only the last second's sparks and numbers can be visible in the last frame.
        if world.time > seconds - 1:
            stopwatch.time_call("Drawing", view.draw, stopwatch.format_stats())
        else:
            view.visual_effects.cues.discard()
    return view.canvas
