"""A complete frame of `prowess demo` at 20,000 enemies, with the autopilot playing.

It uses the game's window if there is a display, and otherwise SDL's offscreen driver, where
presenting costs almost nothing. `xvfb-run -s "-screen 0 1280x720x24"` provides a display.
"""

import os
import time

import numpy as np

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame

from prowess.demo import game, window
from prowess.demo.autopilot import compute_autopilot_input

ENEMY_COUNT = 20_000
WARMUP_TICKS, TIMED_TICKS = 300, 900
FRAME_BUDGET_MS = 1000 / 60


def measure_frames():
    world = game.new_world(seed=1, initial_enemies=ENEMY_COUNT, max_enemies=ENEMY_COUNT, threads=2)
    view, screen = window.warm_up(world), window.Window()
    for _ in range(WARMUP_TICKS):
        game.tick(world, [compute_autopilot_input(world)])
    view.visual_effects.cues.discard()
    stopwatch, timestamps, enemy_counts = window.Stopwatch(), [], []
    cpu_time = time.process_time()
    for _ in range(TIMED_TICKS):
        player_input = compute_autopilot_input(world)
        start = time.perf_counter()
        screen.poll_events()
        stopwatch.time_call("Simulation", game.tick, world, [player_input])
        simulation_end = time.perf_counter()
        surface = stopwatch.time_call("Drawing", view.draw, stopwatch.format_stats())
        draw_end = time.perf_counter()
        screen.present_frame(surface)
        timestamps.append((start, simulation_end, draw_end, time.perf_counter()))
        enemy_counts.append(len(world) - 2)
    cpu_time = (time.process_time() - cpu_time) / TIMED_TICKS
    driver = pygame.display.get_driver()
    screen.close()
    return np.diff(timestamps) * 1000, cpu_time * 1000, np.mean(enemy_counts), driver


def main():
    stage_times, cpu_time, enemy_count, driver = measure_frames()
    frames, target = stage_times.sum(axis=1), f"at most {FRAME_BUDGET_MS:.1f} ms"
    rows = [
        ("Simulation, steering included", stage_times[:, 0].mean(), ""),
        ("Drawing", stage_times[:, 1].mean(), ""),
        (f"Presenting ({driver})", stage_times[:, 2].mean(), ""),
        ("Whole frame, mean", frames.mean(), target),
        ("Whole frame, 99th percentile", np.percentile(frames, 99), target),
        ("Whole frame, slowest", frames.max(), ""),
        ("CPU time per frame, all threads", cpu_time, ""),
    ]
    print(f"| The demo, {enemy_count:,.0f} enemies on average | Measured | Target |\n|---|---|---|")
    for name, milliseconds, row_target in rows:
        print(f"| {name} | {milliseconds:.1f} ms | {row_target} |")


if __name__ == "__main__":
    main()
