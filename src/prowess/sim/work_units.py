"""Work units: a seed range of one matchup, and the arrays that running it returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Floats
from prowess.assets import Encounter, UnknownName
from prowess.bake import Catalog
from prowess.world import (
    Column,
    Fights,
    Group,
    Lineup,
    PolicyFunction,
    Tallies,
    create_policy_fights,
)

PER_FIGHT_MEASURES = ("damage", "healing", "taken", "standing", "left")
"""The measures stored per fight and group. The others are stored as sums over fights."""
MAX_FIGHTERS_PER_UNIT = 1024  # small enough to fit in a core's private cache
MAX_FIGHTER_FRAMES_PER_UNIT = 20_000_000  # so that a unit finishes within seconds
MAX_POOLED_MATCHUPS = 40  # a pooled world takes a few megabytes per worker


@dataclass(frozen=True, eq=False)
class Matchup:
    """All inputs of a fight except its seed. The catalog is baked, so no file is needed."""

    catalog: Catalog
    encounter: str
    lineup: Mapping[str, str] = field(default_factory=dict)
    bonuses: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    builds: Mapping[str, Sequence[str]] = field(default_factory=dict)
    time_variation: float | None = None
    """Replaces the encounter's."""
    policies: Mapping[str, PolicyFunction] = field(default_factory=dict)

    def create_fights(self, seeds: Any, **options: Any) -> Fights:
        return create_policy_fights(
            self.catalog,
            self.encounter,
            seeds,
            self.policies,
            lineup=self.lineup,
            bonuses=self.bonuses,
            builds=self.builds,
            time_variation=self.time_variation,
            **options,
        )

    @cached_property
    def groups(self) -> list[Group]:
        return Lineup(self.catalog, self.encounter, self.lineup, self.builds).groups

    @property
    def model(self) -> Encounter:
        """The encounter asset."""
        return self.catalog.encounters[self.encounter].model

    @property
    def teams(self) -> list[str]:
        return list(dict.fromkeys(group.team for group in self.groups))

    @property
    def names(self) -> list[str]:
        """The names of all teams and groups."""
        return [*self.teams, *(group.name for group in self.groups)]

    def get_group_indices(self, who: str | None) -> list[int]:
        """Return the indices in `groups` of the team or group `who`, by default the first team."""
        who = who or self.teams[0]
        group_indices = [
            index for index, group in enumerate(self.groups) if who in (group.name, group.team)
        ]
        if not group_indices:
            raise UnknownName("team or fighter", who, self.names)
        return group_indices

    def get_team(self, who: str | None) -> str:
        return self.groups[self.get_group_indices(who)[0]].team

    @property
    def unit_size(self) -> int:
        """Fights per unit. It is independent of the worker count, and so is every float sum."""
        fighter_count = sum(group.size for group in self.groups)
        fighter_frames = fighter_count * self.model.time_limit / self.model.dt
        return max(
            1,
            min(
                MAX_FIGHTERS_PER_UNIT // fighter_count,
                int(MAX_FIGHTER_FRAMES_PER_UNIT / fighter_frames),
            ),
        )


@dataclass(frozen=True)
class Unit:
    matchup: Matchup
    seeds: range


@dataclass(frozen=True)
class Batch:
    """The result of one unit."""

    winner: NDArray[np.int8]
    seconds: Floats
    timed_out: NDArray[np.bool_]
    totals: Floats
    """Indexed by fight, group and `PER_FIGHT_MEASURES`."""
    columns: list[Column]
    moments: Floats
    """For each column, over the fights: the sums of x, x * x, x * seconds, n, n * n and x * n.

    x is its total in a fight, and n its count.
    """


def _append_subtotals(tallies: Tallies) -> tuple[list[Column], Floats, Floats]:
    """Append sums by ability and by attribute, whose variances cannot be derived later."""
    subtotal_rows: dict[Column, list[int]] = {}
    for index, column in enumerate(tallies.columns):
        if column.measure in ("damage", "healing"):
            subtotal_rows.setdefault(column._replace(effect="*", detail="*"), []).append(index)
        elif column.measure in ("spent", "gained", "wasted", "overkill"):
            subtotal_rows.setdefault(column._replace(ability="*", effect="*"), []).append(index)
    totals, counts = (
        np.vstack([table, *(table[rows].sum(axis=0) for rows in subtotal_rows.values())])
        for table in (tallies.totals, tallies.counts)
    )
    return [*tallies.columns, *subtotal_rows], totals, counts


_fights_pool: WeakKeyDictionary[Matchup, list[Fights]] = WeakKeyDictionary()


def _acquire_fights(unit: Unit) -> Fights:
    """Return pooled `Fights` for `unit` if possible: creating a world holds the GIL for long."""
    seeds = np.arange(len(unit.seeds)) + unit.seeds.start
    try:
        pooled = _fights_pool[unit.matchup].pop()
    except KeyError, IndexError:
        return unit.matchup.create_fights(seeds)
    return pooled.restart(seeds) if len(pooled) == len(seeds) else unit.matchup.create_fights(seeds)


def fight(unit: Unit) -> Batch:
    """Run `unit`. The result is deterministic, so a unit is safe to retry on any machine."""
    fights = _acquire_fights(unit).run()
    tallies, seconds = fights.tallies, fights.seconds
    group_indices = {group.name: index for index, group in enumerate(fights.groups)}
    totals = np.zeros((len(fights), len(group_indices), len(PER_FIGHT_MEASURES)))
    for column, amounts in zip(tallies.columns, tallies.totals, strict=True):
        if column.measure in PER_FIGHT_MEASURES:
            totals[:, group_indices[column.group], PER_FIGHT_MEASURES.index(column.measure)] += (
                amounts
            )
    columns, amounts, counts = _append_subtotals(tallies)
    terms = (
        amounts,
        amounts * amounts,
        amounts * seconds,
        counts,
        counts * counts,
        amounts * counts,
    )
    moments = np.column_stack([term.sum(axis=1) for term in terms])
    batch = Batch(
        fights.winner.astype(np.int8), seconds, fights.timed_out, totals, columns, moments
    )
    if unit.matchup in _fights_pool or len(_fights_pool) < MAX_POOLED_MATCHUPS:
        _fights_pool.setdefault(unit.matchup, []).append(fights)
    return batch
