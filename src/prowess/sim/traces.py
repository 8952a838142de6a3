"""Time series, which come from running some of a result's fights again."""

import math
from typing import NamedTuple

import numpy as np

from prowess.arguments import Floats
from prowess.sim.result import Result
from prowess.world import Actors

MAX_SAMPLED_FIGHTS = 128
MAX_SAMPLE_COUNT = 160
MIN_ACTIVE_FRACTION = 0.1  # a curve ends when fewer of the fights remain
MAX_TIMELINE_CASTS = 5000
MAX_TIMELINE_FRAMES = 100_000


class ResourceCurve(NamedTuple):
    """An attribute of one group over time, in the fights that are still running."""

    group: str
    attribute: str
    seconds: Floats
    mean: Floats
    low: Floats
    """The 10th percentile; `high` is the 90th."""
    high: Floats


class Cast(NamedTuple):
    seconds: float
    fighter: str
    ability: str


def trace_resources(result: Result) -> list[ResourceCurve]:
    """Return a curve for each attribute of a group whose base value changes in the fights."""
    keys = dict.fromkeys(
        (detail.group, detail.detail)
        for measure in ("taken", "spent", "gained")
        for detail in result.details(measure)
    )
    count = min(MAX_SAMPLED_FIGHTS, result.matchup.unit_size)
    fights = result.matchup.create_fights(result.seeds[:count], tallies=False)
    duration = float(np.quantile(result.seconds[:count], 1 - MIN_ACTIVE_FRACTION))
    frame_count = math.ceil(duration / fights.dt / MAX_SAMPLE_COUNT)
    fighters: dict[str, list[int]] = {}
    for index, seat in enumerate(fights.seats):
        fighters.setdefault(fights.groups[seat.group].name, []).append(index)
    times: list[float] = []
    samples: dict[tuple[str, str], list[tuple[float, ...]]] = {key: [] for key in keys}
    while fights.live >= len(fights) * MIN_ACTIVE_FRACTION:
        is_active = ~fights.done
        times.append(float(fights.seconds[is_active][0]))
        for (group, attribute), rows in samples.items():
            actors = [fights.fighters(index)[is_active] for index in fighters[group]]
            values = np.concatenate([_read_values(seat, attribute) for seat in actors])
            rows.append((values.mean(), *np.quantile(values, (0.1, 0.9))))
        fights.step(frame_count)
    return [
        ResourceCurve(*key, np.array(times), *np.transpose(rows)) for key, rows in samples.items()
    ]


def _read_values(actors: Actors, attribute: str) -> Floats:
    """Return the attribute's current values, with 0 for a despawned actor."""
    values, is_alive = np.zeros(len(actors)), actors.alive
    values[is_alive] = actors[is_alive][attribute]
    return values


def trace_casts(result: Result, seed: int) -> list[Cast]:
    """Return the first 5,000 activations of the fight with `seed`, without those of summons."""
    fights = result.replay(seed)
    names = {fights.fighters(index)[0].id: seat.name for index, seat in enumerate(fights.seats)}
    casts: list[Cast] = []
    for _ in range(MAX_TIMELINE_FRAMES):
        if not fights.live or len(casts) >= MAX_TIMELINE_CASTS:
            break
        fights.step()
        casts += [
            Cast(fights.world.time, names[row.actor.id], str(row.ability))
            for row in fights.world.results.activations
            if row.outcome == "activated" and row.actor.id in names
        ]
    return casts[:MAX_TIMELINE_CASTS]
