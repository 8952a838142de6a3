"""Montage events and root motion."""

import random
from itertools import pairwise

import pytest

import prowess
from tests.support.scenario_runner import create_scenario_world

SECONDS_PER_FLICK = 1 / 705_600_000


def generate_montage(rng):
    def generate_time():
        return rng.choice([rng.randrange(8) / 8, rng.randrange(1000) / 1000])

    def generate_clip(name, length):
        times = [0, *sorted(rng.uniform(0.01, length - 0.01) for _ in range(2)), length]
        keys = [
            [key_time, *(rng.uniform(-1, 1) if key_time else 0 for _ in range(4))]
            for key_time in times
        ]
        return {"name": name, "length": length, "root_motion": keys}

    starts = sorted({0, *(generate_time() for _ in range(3))})
    names = [f"S{index}" for index in range(len(starts))]
    intervals = [sorted({generate_time(), generate_time()} | {1})[:2] for _ in range(3)]
    return {
        "rate": rng.choice([1, 1, 0.37, 2.5]),
        "blend_out": rng.choice([0, 0.1, 0.45]),
        "clips": [generate_clip("first", 0.375), generate_clip("second", 0.625)],
        "sections": [
            {"name": name, "at": start_time}
            | rng.choice([{}, {"next": rng.choice([*names, "end"])}])
            for name, start_time in zip(names, starts, strict=True)
        ],
        "notifies": [
            {"name": f"N{index}", "at": rng.choice([generate_time(), generate_time(), 1])}
            for index in range(4)
        ],
        "notify_states": [
            {"name": f"W{index}", "from": start, "to": stop}
            for index, (start, stop) in enumerate(intervals)
        ],
    }


def play_montage(catalog, step_lengths):
    world = prowess.World(catalog, root_motion=True)
    actor = world.spawn(abilities=["Play"], yaw=0.4)
    actor.activate("Play")
    events = []
    for flicks in [0, *step_lengths]:
        world.step(flicks * SECONDS_PER_FLICK)
        events += [(event.kind, event.name) for event in world.results.montage_events]
    return events, actor.montage().position, (*actor.position, actor.yaw)


@pytest.mark.parametrize("seed", range(40))
def test_playback_is_independent_of_step_length(seed):
    rng = random.Random(seed)
    project = {"montages": {"M": generate_montage(rng)}, "abilities": {"Play": {"montages": ["M"]}}}
    catalog, total_flicks = prowess.load(project), 3 * 705_600_000
    events, position, pose = play_montage(catalog, [total_flicks])
    assert events[0] == ("started", "M") and pose != (0, 0, 0, 0.4)
    boundaries = sorted(rng.randrange(total_flicks) for _ in range(30))
    irregular_steps = [stop - start for start, stop in pairwise([0, *boundaries, total_flicks])]
    for step_lengths in (irregular_steps, [total_flicks // 24] * 24, [total_flicks // 180] * 180):
        assert play_montage(catalog, step_lengths) == (
            events,
            position,
            pytest.approx(pose, abs=1e-9),
        )


def test_blending_out_event_reports_interruption():
    world = create_scenario_world("montages_edge_cases")
    completed, stopped = world.spawn("Player"), world.spawn("Player")
    completed.now.activate("Fade")
    stopped.now.activate("Fade")
    stopped.montage().stop()
    world.step(0.5)
    blends = [row for row in world.results.montage_events if row.kind == "blending_out"]
    assert [(row.actor, row.interrupted) for row in blends] == [(completed, False), (stopped, True)]
