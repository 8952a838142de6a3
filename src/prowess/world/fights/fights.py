"""Many independent fights of one encounter in one world, run by the kernel's fight controller."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import (
    MAX_INTEGER,
    Floats,
    Integers,
    check_integer,
    check_integers,
    check_number,
)
from prowess.assets import UnknownName
from prowess.bake import Catalog
from prowess.bake.baked_encounter import BakedTactics
from prowess.kernel.layout.enums import FLICKS_PER_SECOND, NONE
from prowess.kernel.layout.fights import METRIC_BUCKET_COUNT, SPAWN_ITEM_WORDS
from prowess.kernel.layout.state import SLOT_MASK, DirtyFlag
from prowess.kernel.layout.tasks import TaskType
from prowess.kernel.layout.time_units import convert_to_flicks
from prowess.world.errors import LimitError
from prowess.world.fights.lineup import Lineup
from prowess.world.fights.metrics import Tallies, read_metrics
from prowess.world.fights.tactics import TacticsBuilder
from prowess.world.handles.actors import Actors, DirectActors, Mask
from prowess.world.handles.world_settings import MAX_ACTORS
from prowess.world.runtime.commands import DIRECT_REQUEST_BATCH_SIZE, HandleArray
from prowess.world.runtime.interrupts import run_atomically
from prowess.world.state import snapshots
from prowess.world.world import MAX_FLICKS, World, create_time_limit_error

MAX_FIGHTERS = 4_000_000
PREALLOCATED_TABLES = (
    "activations",
    "endings",
    "hits",
    "changes",
    "motions",
    "jobs",
    "candidates",
    "compaction_queue",
    "expired_effects",
    "scratch",
)
PREALLOCATED_QUEUES = ("delivery_queue.", "hit_queue.", "inbox.")
HEAP_WORDS_PER_FIGHTER = 160  # capacity for a fighter's first effects
INITIAL_COLUMN_COUNT = 256
UNBOUNDED_RADIUS = 1e15


class Fights:
    """One fight for each seed. The result of a fight depends only on its seed.

    `lineup` replaces the kind of a team's first group: `{"Red": "Mage"}`. The seats, groups or
    teams in `controlled` have no priority list, and those in `rooted` do not move, so that external
    code can control them. `bonuses` adds to their base values: `{"Red": {"Power": 2}}`. `builds`
    assigns variants or options of the encounter: `{"Red": ["Weapon.Staff"]}`. `time_variation`
    replaces the encounter's. With `tallies=False`, only winners and durations are recorded.

    Advance them with `step` or `run`. `world.step(fights.dt)` does the same, and also runs systems.
    """

    def __init__(
        self,
        catalog: Catalog,
        encounter: str | None = None,
        seeds: Any = (0,),
        *,
        lineup: Mapping[str, str] | None = None,
        controlled: Iterable[str] = (),
        rooted: Iterable[str] = (),
        bonuses: Mapping[str, Mapping[str, float]] | None = None,
        builds: Mapping[str, Iterable[str]] | None = None,
        time_variation: float | None = None,
        tallies: bool = True,
    ) -> None:
        self._lineup = resolved_lineup = Lineup(catalog, encounter, lineup, builds)
        self.name, self.teams, self.seats = (
            resolved_lineup.name,
            resolved_lineup.teams,
            resolved_lineup.seats,
        )
        self.groups = tuple(resolved_lineup.groups)
        self.encounter = resolved_lineup.baked_encounter.model
        self.dt = self.encounter.dt
        self._bonuses: dict[int, list[tuple[int, float]]] = {}
        for name, attribute_bonuses in (bonuses or {}).items():
            pairs = [
                (catalog.attributes.id(attribute), check_number(bonus, attribute))
                for attribute, bonus in attribute_bonuses.items()
            ]
            for attribute, _ in pairs:
                if catalog.tables["attributes"]["derived"][attribute]:
                    raise ValueError(
                        f"{catalog.attributes[attribute]} is derived, so a bonus has no effect. "
                        "Add to an attribute that it reads."
                    )
            for seat in resolved_lineup.find_fighter_indices(name):
                self._bonuses.setdefault(seat, []).extend(pairs)
        self._customized_seats = [
            index
            for index, seat in enumerate(self.seats)
            if index in self._bonuses or resolved_lineup.is_customized(seat.group)
        ]
        if np.ndim(seeds) != 1:
            raise TypeError(
                f"seeds must be a list or range with one seed per fight, not {seeds!r:.60}."
            )
        count = len(seeds)
        if not 0 < count * len(self.seats) <= MAX_FIGHTERS:
            raise LimitError(
                f"{count:,} seeds make {count * len(self.seats):,} fighters. "
                f"Pass at least one seed, and {MAX_FIGHTERS:,} fighters at most."
            )
        self.world = World(
            catalog, threads=1, root_motion=True, record_changes=tallies, max_actors=MAX_ACTORS
        )
        self._engine = self.world._engine
        self._ids = np.zeros((len(self.seats), count), np.int64)
        self._zones = np.arange(count) - count
        self.seeds: Integers = np.zeros(count, np.int64)
        self._initialize_controller(tallies)
        if time_variation is None:
            time_variation = self.encounter.time_variation
        self._controller.time_variation = convert_to_flicks(
            check_number(time_variation, "time_variation", 0, self.encounter.time_limit)
        )
        self._write_tactics(
            resolved_lineup.find_fighter_indices(controlled),
            resolved_lineup.find_fighter_indices(rooted),
        )
        self._write_templates()
        self._add_obstacles()
        self.world.add_result_system(self._check_fight_ends)
        self._engine.fights_token = object()
        self._initial_snapshot = self.world.snapshot()
        self.reset(np.arange(count), seeds)

    def __len__(self) -> int:
        return len(self.seeds)

    def __repr__(self) -> str:
        return f"<{len(self):,} fights of {self.name}, {self.live:,} in progress>"

    def _reserve_capacity(
        self, fighter_count: int, tactics_count: int, max_caster_count: int
    ) -> None:
        """Grow all tables in one call: fights in lockstep fill them all in the same frame."""
        storage = self._engine.storage
        slot_count = fighter_count + 2
        row_counts = dict.fromkeys(
            ("handles", "fighters", "fighter_records", "free_slots"), slot_count
        )
        row_counts |= {
            "direct_requests.rows": min(slot_count, DIRECT_REQUEST_BATCH_SIZE),
            "heap": HEAP_WORDS_PER_FIGHTER * slot_count,
        }
        row_counts |= {
            "caster_outcomes": slot_count * max_caster_count,
            "fights": len(self),
            "tactics": tactics_count,
            "fighter_templates": len(self.seats),
        }
        row_counts |= {
            "metric_buckets": METRIC_BUCKET_COUNT,
            "metric_columns": INITIAL_COLUMN_COUNT,
        }
        for table, row_count in row_counts.items():
            storage.request_capacity(table, row_count + 1)
        for table, buffer in storage.partitions[0].items():
            if table in PREALLOCATED_TABLES or table.startswith(PREALLOCATED_QUEUES):
                rows_per_slot = 8 if table.endswith("variables") else 2
                buffer.header.requested_count = rows_per_slot * slot_count + 1024
        self._engine.grow_tables()

    def _set_row_count(self, table: str, row_count: int) -> NDArray[Any]:
        self._engine.shared[table].header.count = row_count
        return self._engine.shared[table].used_rows

    def _initialize_controller(self, records_metrics: bool) -> None:
        engine, baked, model = self._engine, self._lineup.baked_encounter, self.encounter
        engine.catalog_flags.dirty_on_any_change |= DirtyFlag.CHANGED
        if records_metrics:
            for name, rows_per_column in (("metric_columns", 1), ("metrics", len(self))):
                engine.shared[name].margin = engine.storage.margin * rows_per_column
                engine.shared[name].resize(INITIAL_COLUMN_COUNT * rows_per_column)
        engine.shared["fight_controller"].header.count = 1
        row = engine.shared["fight_controller"].rows
        row["fight_count"], row["records_metrics"] = len(self), records_metrics
        row["dt_seconds"] = convert_to_flicks(model.dt) / FLICKS_PER_SECOND
        row["dt"] = convert_to_flicks(model.dt)
        row["time_limit"] = convert_to_flicks(model.time_limit)
        row["retarget_interval"] = convert_to_flicks(model.rethink)
        row["health"] = [baked.health]
        row["defeated"], row["victorious"] = [baked.defeated], [baked.victorious]
        if model.on_time_limit is not None:
            row["timeout_winner"] = self.teams.index(model.on_time_limit) + 1
        radius = model.bounds if isinstance(model.bounds, float | int) else UNBOUNDED_RADIUS
        row["bounds"] = min(radius, UNBOUNDED_RADIUS)
        self._controller = engine.storage.get_row(engine.shared["fight_controller"])

    def _add_obstacles(self) -> None:
        self._engine.shared["terrain"].rows["ignores_zones"] = True
        if self.encounter.obstacles:
            self.world.obstacles.add_assets(self.encounter.obstacles)
        if isinstance(self.encounter.bounds, list):
            (x0, z0), (x1, z1) = self.encounter.bounds
            corners = [(x0, z0), (x1, z0), (x1, z1), (x0, z1), (x0, z0)]
            self.world.obstacles.add_segments(list(pairwise(corners)), blocks="movement")
            if not self.encounter.obstacles:
                terrain = self._engine.shared["terrain"].rows
                terrain["open_room_revision"] = terrain["revision"]
                terrain["room_min_x"], terrain["room_max_x"] = sorted((x0, x1))
                terrain["room_min_z"], terrain["room_max_z"] = sorted((z0, z1))

    def _write_tactics(self, controlled: set[int], rooted: set[int]) -> None:
        catalog, baked = self.world.catalog, self._lineup.baked_encounter
        builder = TacticsBuilder(self._engine)
        defaults = {kind: baked.tactics.get(kind, BakedTactics()) for kind in catalog.kinds}
        tactics_rows = [
            builder.build_row(kind, [defaults[kind]], False, False) for kind in defaults
        ]
        for index, seat in enumerate(self.seats):
            layers = [defaults[seat.kind], *self._lineup.tactics[seat.group]]
            tactics_rows.append(
                builder.build_row(seat.kind, layers, index in controlled, index in rooted)
            )
        builder.write_appended_casters()
        self._controller.max_caster_count = max(stop - start for *_, (start, stop) in tactics_rows)
        self._reserve_capacity(self._ids.size, len(tactics_rows), self._controller.max_caster_count)
        self._set_row_count("tactics", len(tactics_rows))[:] = tactics_rows
        self._set_row_count("metric_buckets", METRIC_BUCKET_COUNT)
        self._set_row_count("fights", len(self))

    def _write_templates(self) -> None:
        rows = [self._lineup.build_template(index) for index in range(len(self.seats))]
        self._set_row_count("fighter_templates", len(rows))[:] = rows

    def _spawn_fighters(self, fight_indices: Integers) -> None:
        """Spawn the fighters one fight after another, so that each fight's rows are adjacent."""
        engine = self._engine
        items = np.empty((len(fight_indices), len(self.seats), SPAWN_ITEM_WORDS), np.int64)
        items[..., 0] = np.arange(len(self.seats))
        items[..., 1] = self.seeds[fight_indices, None]
        items[..., 2] = self._zones[fight_indices, None]
        engine.spawn_fighters(items.reshape(-1, SPAWN_ITEM_WORDS))
        ids = items[..., 0].copy()
        self._ids[:, fight_indices] = ids.T
        for seat_index in self._customized_seats:
            self._write_base_values(seat_index, ids[:, seat_index])
        handles = HandleArray(ids.reshape(-1))
        engine.run_direct_requests(TaskType.INITIALIZE, handles, 0, 0, NONE, {}, ())
        for seat_index in self._customized_seats:
            actors = DirectActors(self.world, ids[:, seat_index].copy())
            self._apply_builds(self.seats[seat_index].group, actors)

    def _write_base_values(self, seat_index: int, ids: Integers) -> None:
        attributes = self.world.catalog.attributes
        base_values = self._engine.shared["values"].rows["base"]
        offsets = (ids & SLOT_MASK) * len(attributes)
        builds = self._lineup.builds[self.seats[seat_index].group]
        for name, value in (item for build in builds for item in build.attributes.items()):
            base_values[offsets + attributes.id(name)] = value
        for name, value in (item for build in builds for item in build.bonuses.items()):
            base_values[offsets + attributes.id(name)] += value
        for attribute, bonus in self._bonuses.get(seat_index, ()):
            base_values[offsets + attribute] += bonus

    def _apply_builds(self, group_index: int, actors: DirectActors) -> None:
        """Grant the abilities and apply the effects of a group's builds, then start its events."""
        builds = self._lineup.builds[group_index]
        for ability, level in (item for build in builds for item in build.abilities.items()):
            actors.grant(ability, max(level, 1))
        effects = [effect for build in builds for effect in build.effects]
        for effect in effects + self._lineup.event_effects[group_index]:
            actors.apply(effect)

    @run_atomically
    def reset(self, which: Any, seeds: Any) -> None:
        """Replace the fights `which` (indices or a mask) with new ones, one for each of `seeds`."""
        snapshots.check_idle(self._engine, "reset()")
        which = np.arange(len(self))[which].reshape(-1)
        seeds = check_integers(seeds, len(which), "seeds", 0, 2**63 - 1)
        if len(set(which.tolist())) != len(which):
            raise ValueError(f"reset() was given the same fight twice: {which.tolist()!r:.60}.")
        if len(which) == 0:
            return
        self.seeds[which] = seeds
        self._engine.fights_token = object()  # invalidates snapshots of the previous fighters
        # A new zone, so that projectiles of the previous fight cannot hit the new fighters.
        self._zones[which] = (self._zones[which] + len(self)) % (
            MAX_INTEGER // len(self) * len(self)
        )
        self._engine.clear_fights(which)
        self._spawn_fighters(which)
        self._engine.start_fights(which)
        self._engine.invalidate_bvh()

    @run_atomically
    def restart(self, seeds: Any) -> Fights:
        """Replace all fights with new ones. This is much faster than creating a new `Fights`."""
        seeds = check_integers(seeds, len(self), "seeds", 0, 2**63 - 1)
        self._engine.fights_token = self._initial_snapshot._fights_token
        self.world.restore(self._initial_snapshot)
        self.reset(slice(None), seeds)
        return self

    def _check_fight_ends(self, world: World) -> None:
        self._engine.update_fights()

    def step(self, frames: int = 1) -> None:
        """Run `frames` frames of every unfinished fight, without the GIL and without systems."""
        engine, controller = self._engine, self._controller
        snapshots.check_idle(engine, "step()")
        frames = check_integer(frames, "frames")
        max_duration = controller.time_limit + controller.time_variation + controller.dt
        duration = min(frames * controller.dt, max_duration)
        if engine.clock.now + duration > MAX_FLICKS:
            raise create_time_limit_error(engine.clock.now + duration)
        controller.remaining_frames, controller.owns_zones = frames, True
        controller.may_skip = True
        pause_mask, engine.config.pause_mask = engine.config.pause_mask, 0
        try:
            engine.run_fights()
        finally:
            controller.owns_zones, engine.config.pause_mask = False, pause_mask
            controller.may_skip = controller.is_skipping = False

    def run(self) -> Fights:
        """Run all fights to their end."""
        while self.live:
            # In short batches, so that Python can handle Ctrl-C between them.
            self.step(1 + 2_000_000 // self._ids.size)
        return self

    @property
    def _fight_rows(self) -> NDArray[Any]:
        self._engine.check_not_busy()
        return self._engine.shared["fights"].used_rows

    @property
    def live(self) -> int:
        """The number of unfinished fights."""
        return int(self._controller.active_fight_count)

    @property
    def done(self) -> Mask:
        return ~self._fight_rows["is_active"]

    @property
    def timed_out(self) -> Mask:
        """For each fight, whether it ended at its time limit."""
        return self._fight_rows["timed_out"].copy()

    @property
    def winner(self) -> Integers:
        """For each fight, an index into `teams`; -1 for a draw or an unfinished fight."""
        return self._fight_rows["winner"].astype(np.int64) - 1

    @property
    def seconds(self) -> Floats:
        """The duration of each fight so far, in seconds."""
        rows = self._fight_rows
        now = np.where(rows["is_active"], self._engine.clock.now, rows["end_time"])
        return (now - rows["start_time"]) / FLICKS_PER_SECOND

    def fighters(self, seat: int | str) -> Actors:
        """Return the actor in `seat` of each fight. A defeated fighter is not `enabled`."""
        return Actors(self.world, self._ids[self._get_fighter_index(seat)].copy())

    def foes(self, seat: int | str) -> Actors:
        """Return the target of `seat` in each fight. A missing target is not `alive`."""
        slots = self._ids[self._get_fighter_index(seat)] & SLOT_MASK
        return Actors(self.world, self._engine.shared["fighters"].rows["target_handle"][slots])

    def _get_fighter_index(self, seat: int | str) -> int:
        if not isinstance(seat, str):
            return check_integer(seat, "seat", 0, len(self.seats) - 1)
        names = [other.name for other in self.seats]
        if seat not in names:
            raise UnknownName("seat", seat, names)
        return names.index(seat)

    @property
    def tallies(self) -> Tallies:
        """A copy of all recorded metrics, with the columns sorted."""
        self._engine.check_not_busy()
        if not self._controller.records_metrics:
            raise ValueError(
                "These fights record no metrics: they were created with tallies=False."
            )
        return read_metrics(self._engine, self.groups, len(self))
