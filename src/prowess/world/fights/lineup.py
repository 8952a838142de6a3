"""The teams, groups and start positions of an encounter's fighters."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from prowess.assets import UnknownName
from prowess.bake import Catalog
from prowess.bake.baked_encounter import BakedTactics, get_event_effect_name
from prowess.trigonometry import cos, sin

if TYPE_CHECKING:
    from prowess.assets import Build, Fighter

TEAM_SPACING = 10.0
FIGHTER_SPACING = 2.0


class Group(NamedTuple):
    """One entry of a team: `size` identical fighters, whose metrics are summed."""

    name: str
    team: str
    kind: str
    size: int


class Seat(NamedTuple):
    """The identity of one fighter, which is the same in every fight."""

    name: str
    team: str
    kind: str
    group: int


class Lineup:
    """The fighters of `encounter`, by default the catalog's first.

    `leader_kinds` maps a team to the kind that replaces that of its first group. `builds` maps a
    team or a group to the names of the encounter's variants and options that it takes.
    """

    def __init__(
        self,
        catalog: Catalog,
        encounter: str | None,
        leader_kinds: Mapping[str, str] | None = None,
        builds: Mapping[str, Iterable[str]] | None = None,
    ) -> None:
        if not isinstance(catalog, Catalog):
            raise TypeError(f"catalog must be a Catalog from prowess.load(), not {catalog!r:.60}.")
        if not catalog.encounters:
            raise ValueError(
                "The project has no encounter. Add one under `encounters`, "
                "and load the project: a catalog file stores none."
            )
        self.name = next(iter(catalog.encounters)) if encounter is None else encounter
        if self.name not in catalog.encounters:
            raise UnknownName("encounter", self.name, catalog.encounters)
        self._catalog, self.baked_encounter = catalog, catalog.encounters[self.name]
        self.teams = tuple(self.baked_encounter.model.teams)
        leader_kinds = dict(leader_kinds or {})
        for team, kind in leader_kinds.items():
            if team not in self.teams:
                raise UnknownName("team", team, self.teams)
            catalog.kinds.id(kind)
        self.groups: list[Group] = []
        self.fighters: list[Fighter] = []
        """Indexed by group, like `builds`, `tactics` and `event_effects`."""
        self.builds: list[list[Build]] = []
        self.tactics: list[list[BakedTactics]] = []
        self.event_effects: list[list[str]] = []
        self._name_counts: Counter[str] = Counter()
        for team in self.teams:
            self._add_team(team, leader_kinds.get(team))
        self.seats = tuple(
            Seat(f"{name} {number + 1}" if size > 1 else name, team, kind, index)
            for index, (name, team, kind, size) in enumerate(self.groups)
            for number in range(size)
        )
        for name, build_names in (builds or {}).items():
            for build_name in [build_names] if isinstance(build_names, str) else build_names:
                self._add_build(name, build_name)

    def _add_build(self, name: str, build_name: str) -> None:
        builds = self.baked_encounter.model.builds
        if build_name not in builds:
            raise UnknownName("variant or option", build_name, builds)
        for group in {self.seats[index].group for index in self.find_fighter_indices(name)}:
            self.builds[group].append(builds[build_name])
            self.tactics[group].append(self.baked_encounter.builds[build_name])

    def _list_event_effects(self, team: str, fighter: Fighter) -> list[str]:
        names = {team, f"{team}.{fighter.name or fighter.actor}"}
        return [
            get_event_effect_name(self.name, index)
            for index, event in enumerate(self.baked_encounter.model.events)
            if not names.isdisjoint(event.who)
        ]

    def _add_team(self, team: str, leader_kind: str | None) -> None:
        fighters = list(self.baked_encounter.model.teams[team])
        tactics = list(self.baked_encounter.fighters[team])
        self.event_effects += [self._list_event_effects(team, fighter) for fighter in fighters]
        if leader_kind not in (None, fighters[0].actor):
            overrides: dict[str, Any] = {"actor": leader_kind, "name": None, "effects": []}
            overrides |= {key: {} for key in ("attributes", "bonuses", "abilities")}
            fighters[0], tactics[0] = fighters[0].model_copy(update=overrides), BakedTactics()
        self.fighters += fighters
        self.builds += [[fighter] for fighter in fighters]
        self.tactics += [[entry] for entry in tactics]
        for fighter in fighters:
            name = base_name = f"{team}.{fighter.name or fighter.actor}"
            while name in self._name_counts:
                self._name_counts[base_name] += 1
                name = f"{base_name} ({self._name_counts[base_name]})"
            self._name_counts[name] += 1
            self.groups.append(Group(name, team, fighter.actor, fighter.count))

    def find_fighter_indices(self, names: Iterable[str]) -> set[int]:
        """Return the indices of the fighters in the seats, groups and teams `names`."""
        indices_by_name: dict[str, set[int]] = {}
        for index, seat in enumerate(self.seats):
            for name in (seat.name, self.groups[seat.group].name, seat.team):
                indices_by_name.setdefault(name, set()).add(index)
        indices: set[int] = set()
        for name in [names] if isinstance(names, str) else names:
            if name not in indices_by_name:
                raise UnknownName("fighter or team", name, indices_by_name)
            indices |= indices_by_name[name]
        return indices

    def find_agent_indices(self, controlled: Iterable[str] | None) -> tuple[int, ...]:
        """Return the sorted indices of the fighters in `controlled`; with None, of all."""
        seats = self.find_fighter_indices(self.teams if controlled is None else controlled)
        if not seats:
            raise ValueError("`controlled` must name at least one team or fighter.")
        return tuple(sorted(seats))

    def get_start_position(self, index: int) -> tuple[float, float]:
        """Return (x, z). By default, teams form lines on a circle, facing its centre."""
        seat = self.seats[index]
        if (position := self.fighters[seat.group].position) is not None:
            return position[0], position[1]
        teammates = [
            other_index for other_index, other in enumerate(self.seats) if other.team == seat.team
        ]
        lateral_offset = (teammates.index(index) - (len(teammates) - 1) / 2) * FIGHTER_SPACING
        angle = 2 * math.pi * self.teams.index(seat.team) / len(self.teams)
        # Rounded, so that teams on an axis have a coordinate of exactly 0.
        sine, cosine = round(sin(angle), 6), round(cos(angle), 6)
        radius = TEAM_SPACING / 2 / round(sin(math.pi / len(self.teams)), 6)
        return lateral_offset * cosine - radius * sine, -lateral_offset * sine - radius * cosine

    def is_customized(self, group_index: int) -> bool:
        """Return True if the group's fighters start with more than their kind defines."""
        return bool(self.event_effects[group_index]) or any(
            build.attributes or build.bonuses or build.abilities or build.effects
            for build in self.builds[group_index]
        )

    def build_template(self, index: int) -> tuple[Any, ...]:
        """Return the row of the kernel's `fighter_templates` for seat `index`."""
        seat, bounds = self.seats[index], self.baked_encounter.model.bounds
        fighter, kind_index = self.fighters[seat.group], self._catalog.kinds.id(seat.kind)
        limits = [-math.inf, math.inf] * 2
        if isinstance(bounds, list):
            radius, limits = self._catalog.tables["kinds"]["radius"][kind_index], []
            for low, high in np.sort(bounds, 0).T:
                inset = min(max(radius, 1e-4), (high - low) / 2)
                limits += [low + inset, high - inset]
        position, team_number = self.get_start_position(index), self.teams.index(seat.team) + 1
        identity = kind_index, team_number, seat.group, fighter.vital
        return *position, fighter.scatter, *limits, *identity
