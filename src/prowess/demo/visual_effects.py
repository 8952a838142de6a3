"""Cue visuals: flashes, sparks, shock waves and damage numbers. None affects the simulation."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np
import pygame

from prowess import World
from prowess.presentation import CueManager
from prowess.presentation.widgets import Colour, render_text
from prowess.world import Table

from .arena import Floats
from .camera import PIXELS_PER_UNIT, Camera
from .sprites import (
    BLACK,
    CYAN,
    FADE_LEVEL_COUNT,
    GOLD,
    ICE,
    ROSE,
    SPARK_COLOURS,
    WHITE,
    build_spark_atlas,
    mix_colours,
)

MAX_SPARKS = 5000
SPARK_DTYPE = np.dtype(
    [
        ("origin", float, 2),
        ("velocity", float, 2),
        ("start_time", float),
        ("lifetime", float),
        ("colour", int),
    ]
)
FLASH_SECONDS, NUMBER_SECONDS, WAVE_SECONDS = 0.09, 0.8, 0.5
MAX_NUMBERS_PER_BATCH = 6


class DamageNumber(NamedTuple):
    start_time: float
    position: Floats
    image: pygame.Surface


class ShockWave(NamedTuple):
    start_time: float
    position: Floats
    radius: float
    colour: Colour


class VisualEffects:
    def __init__(self, world: World) -> None:
        self.world = world
        self.cues = cues = CueManager(world, auto=False)
        self.shake_start_time = -1.0
        self.last_wound_times: dict[int, float] = {}
        self._rng = np.random.default_rng(0)
        self._sparks, self._next_spark_index = np.zeros(MAX_SPARKS, SPARK_DTYPE), 0
        self._flashes: deque[tuple[float, Any]] = deque(maxlen=32)
        self._numbers: deque[DamageNumber] = deque(maxlen=48)
        self._waves: deque[ShockWave] = deque(maxlen=16)

        # A nova raises thousands of these in one tick, so they use batch handlers.
        cues.on("Cue.Hit", self._on_hits, batch=True)
        cues.on("Cue.Death", self._on_deaths, batch=True)
        cues.on("Cue.Wound", lambda cue: self.last_wound_times.update({cue.actor.id: world.time}))
        cues.on("Cue.Nova", lambda cue: self._start_wave(cue, 18, ICE))
        cues.on("Cue.Quake", self._on_quake)
        cues.on("Cue.Overcharge", lambda cue: self._start_wave(cue, 5, GOLD), kind="added")

    def _on_hits(self, hits: Table) -> None:
        self._flashes.append((self.world.time, hits.actor.ids))
        for hit in hits[self._rng.permutation(len(hits))[:MAX_NUMBERS_PER_BATCH]]:
            size, colour = (36, GOLD) if hit.values["crit"] else (23, WHITE)
            image = render_text(f"{hit.values['damage']:.0f}", size, colour)
            self._numbers.append(DamageNumber(self.world.time, np.array(hit.position[::2]), image))

    def _on_deaths(self, deaths: Table) -> None:
        self.emit_sparks(
            deaths.position[:1000, ::2].repeat(2, axis=0), ROSE, speed=3.5, lifetime=0.7
        )

    def _on_quake(self, cue: Any) -> None:
        if cue.actor.alive:
            self._start_wave(cue, 8 * cue.actor["Reach"], CYAN)

    def _start_wave(self, cue: Any, radius: float, colour: Colour) -> None:
        position = np.array(cue.position[::2])
        self._waves.append(ShockWave(self.world.time, position, radius, colour))
        self.emit_sparks(
            np.tile(position, (int(radius * 16), 1)), colour, speed=radius, lifetime=0.8
        )
        self.shake_start_time = self.world.time

    def emit_sparks(self, positions: Floats, colour: Colour, speed: float, lifetime: float) -> None:
        """Emit a spark from each (x, z), overwriting the oldest when the buffer is full."""
        count = len(positions)
        rows = (self._next_spark_index + np.arange(count)) % MAX_SPARKS
        self._next_spark_index += count
        sparks = self._sparks
        sparks["origin"][rows] = positions
        sparks["velocity"][rows] = self._rng.normal(0, speed, (count, 2))
        sparks["lifetime"][rows] = lifetime * self._rng.uniform(0.4, 1, count)
        sparks["start_time"][rows] = self.world.time
        sparks["colour"][rows] = SPARK_COLOURS.index(colour)

    def get_flash_mask(self, ids: Any) -> Any:
        """Return a mask of the `ids` that were hit within the last `FLASH_SECONDS`."""
        now = self.world.time
        recent = [hit_ids for time, hit_ids in self._flashes if 0 <= now - time < FLASH_SECONDS]
        return np.isin(ids, np.concatenate(recent)) if recent else np.zeros(len(ids), bool)

    def draw_lights(self, canvas: pygame.Surface, camera: Camera) -> None:
        now = self.world.time
        for wave in self._waves:
            if 0 <= (age := (now - wave.start_time) / WAVE_SECONDS) < 1:
                _draw_wave(canvas, camera.to_screen(wave.position), wave, age)
        sparks = self._sparks
        start_times = sparks["start_time"]
        live = np.flatnonzero((start_times <= now) & (now < start_times + sparks["lifetime"]))
        lifetime = sparks["lifetime"][live]
        remaining = 1 - (now - start_times[live]) / lifetime
        eased_time = lifetime * (1 - remaining**2) / 2
        positions = sparks["origin"][live] + sparks["velocity"][live] * eased_time[:, None]
        fades = np.minimum(remaining * FADE_LEVEL_COUNT, FADE_LEVEL_COUNT - 1).astype(int)
        build_spark_atlas().draw(
            canvas, sparks["colour"][live] * FADE_LEVEL_COUNT + fades, camera.to_screen(positions)
        )

    def draw_numbers(self, canvas: pygame.Surface, camera: Camera) -> None:
        for number in self._numbers:
            if 0 <= (age := (self.world.time - number.start_time) / NUMBER_SECONDS) < 1:
                x, y = camera.to_screen(number.position)
                image = number.image.copy()
                image.set_alpha(int(255 * min(3 - 3 * age, 1)))
                canvas.blit(image, image.get_rect(center=(x, y - 44 * age**0.5)))


def _draw_wave(canvas: pygame.Surface, centre: Floats, wave: ShockWave, age: float) -> None:
    radius = wave.radius * PIXELS_PER_UNIT * (1 - (1 - age) ** 4) + 4
    light = pygame.Surface((2 * radius + 2, 2 * radius + 2), 0, canvas)
    light_centre = light.get_rect().center
    # From the rim inward, each ring dimmer than the last.
    for depth in range(int(radius * 0.35) // 3 + 1):
        colour = mix_colours(wave.colour, WHITE, 0.7) if depth == 0 else wave.colour
        strength = (1 - age) * (1 if depth == 0 else 0.6 * (1 - depth * 3 / (radius * 0.36)) ** 2)
        pygame.draw.circle(
            light, mix_colours(BLACK, colour, strength), light_centre, radius - 3 * depth, 4
        )
    canvas.blit(light, light.get_rect(center=centre.tolist()), special_flags=pygame.BLEND_RGB_ADD)
