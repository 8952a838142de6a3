"""Plays a replay back. A replay is untrusted, so each event is validated against the world."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from prowess.assets import UnknownName
from prowess.bake import Catalog
from prowess.kernel.layout.enums import FLICKS_PER_SECOND, NONE
from prowess.kernel.layout.limits import MAX_SECONDS
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tasks import TaskType
from prowess.world.errors import LimitError, SaveError
from prowess.world.handles.actors import Actors
from prowess.world.handles.body_fields import write_body_field
from prowess.world.replay.body_deltas import DeltaCodec
from prowess.world.replay.reading import Event, ReplayReader, iter_events
from prowess.world.replay.schema import (
    EVENT_TABLES,
    MONTAGE_OPERATIONS,
    RECORDED_OPERATIONS,
    RULES_VERSION,
    EventType,
    SettingFlag,
)
from prowess.world.replay.state_diff import DesyncError, compute_field_digests, format_field_list
from prowess.world.saves import container
from prowess.world.saves.container import MAX_BYTES, BytesLike, FilePath
from prowess.world.saves.migration import migrate_requests
from prowess.world.saves.name_mapping import Drop, NameMapping, Rename
from prowess.world.saves.save_load import check_variable_counts, decode_save, prefix_save_errors
from prowess.world.saves.validation import check_obstacle_shapes, is_in_range, require_valid
from prowess.world.state import terrain
from prowess.world.state.columns import select_rows
from prowess.world.state.install import import_requests
from prowess.world.state.position_history import MAX_REWIND_STEPS, advance_position_history
from prowess.world.state.schema import (
    BODY_FIELDS,
    MAX_FLOAT,
    Array,
    Columns,
    State,
    count_rows,
    has_request_type,
    is_ability_request,
)
from prowess.world.world import World

_SPAWN_EVENT_TYPES = (
    EventType.SETTINGS,
    EventType.CREATE,
    EventType.BODY_WRITES,
    EventType.BODY_DELTAS,
    EventType.BASE_WRITES,
    EventType.DIRECT_REQUESTS,
)


class Replay:
    """A recording, decoded from `Recording.to_bytes()`. `Replay.load` reads one from a file."""

    def __init__(
        self, data: BytesLike, *, max_bytes: int = MAX_BYTES, _path: str | None = None
    ) -> None:
        if not isinstance(data, BytesLike):
            raise TypeError(f"Replay() takes bytes, not {data!r:.60}. For a file, use Replay.load.")
        self._display_name = _path or "This replay"
        with prefix_save_errors(f"{self._display_name} cannot be loaded"):
            self._reader = reader = ReplayReader(data, max_bytes)
        self.project: Path | None = None
        """The project's path at the time of recording, if it was a file or directory."""
        if _path and reader.project:
            self.project = Path(os.path.normpath(Path(_path).resolve().parent / reader.project))
        self.fingerprint = reader.fingerprint
        """The fingerprint of the catalog that it was recorded with."""
        self.steps = reader.step_count
        self.is_complete = reader.is_complete
        """False if the recording was never stopped, as after a crash."""

    @classmethod
    def load(cls, path: FilePath, *, max_bytes: int = MAX_BYTES) -> Replay:
        with prefix_save_errors(f"{os.fspath(path)} cannot be loaded"):
            data = container.read_file("replay", path, max_bytes)
        return cls(data, max_bytes=max_bytes, _path=os.fspath(path))

    def __repr__(self) -> str:
        return f"<Replay of {self.steps:,} steps>"

    def frames(
        self,
        catalog: Catalog,
        *,
        threads: int | None = None,
        check: bool = True,
        rename: Rename = None,
        drop: Drop = None,
    ) -> Iterator[World]:
        """Yield the same world at the start of the recording, and after each step.

        With `check`, raise `DesyncError` at the first checksum that differs. `rename` and `drop`
        are as for `World.load`.
        """
        world = World(catalog, threads=threads)
        with prefix_save_errors(f"{self._display_name} cannot be played"):
            try:
                yield from _Playback(self._reader, world, check, rename, drop).iter_frames()
            except (LimitError, UnknownName) as error:
                raise SaveError(f"at frame {world.frame}: {error}".rstrip(".")) from None

    def play(
        self,
        catalog: Catalog,
        *,
        threads: int | None = None,
        check: bool = True,
        rename: Rename = None,
        drop: Drop = None,
    ) -> World:
        """Play every event, and return the world as it was when the recording ended."""
        return deque(
            self.frames(catalog, threads=threads, check=check, rename=rename, drop=drop), 1
        )[0]


class _Playback:
    def __init__(
        self, replay: ReplayReader, world: World, check: bool, rename: Rename, drop: Drop
    ) -> None:
        self.replay, self.world, self.engine = replay, world, world._engine
        self.should_check_digests = check
        self.rename, self.drop = rename, drop
        self.name_mapping = NameMapping(replay.names, world.catalog, rename, drop)
        self.is_renumbered = not self.name_mapping.is_identity
        self.codecs: dict[str, DeltaCodec] = defaultdict(DeltaCodec)
        # Actors of a dropped kind are created, so that later ids match, and then despawned.
        self.dropped_actor_ids = np.empty(0, np.int64)
        self.digests: dict[str, int] = {}
        self.last_matched_frame: int | None = None
        self.stage_events: dict[str, list[Event]] = defaultdict(list)
        # Actors that were created, but do not have their initial effects yet.
        self.uninitialized_actor_ids = np.empty(0, np.int64)
        self.event_handlers: dict[int, Callable[[Event, Columns], None]] = {
            EventType.RESTORE: self._play_restore,
            EventType.STEP: self._play_step,
            EventType.CHECK: self._check_digests,
            EventType.QUEUED_REQUESTS: self._play_queued_requests,
            EventType.DIRECT_REQUESTS: self._play_direct_requests,
            EventType.CREATE: self._play_create,
            EventType.BASE_WRITES: self._play_base_writes,
            EventType.BODY_WRITES: self._play_body_writes,
            EventType.BODY_DELTAS: self._play_body_deltas,
            EventType.ACTOR_OPERATION: self._play_actor_operation,
            EventType.SETTINGS: self._play_settings,
            EventType.ADD_OBSTACLES: self._play_added_obstacles,
            EventType.REMOVE_OBSTACLES: self._play_removed_obstacles,
            EventType.DESTROY_PROJECTILES: self._play_destroyed_projectiles,
            EventType.REWINDS: self._play_rewinds,
        }

    def iter_frames(self) -> Iterator[World]:
        for index, tables in enumerate(self.replay.iter_segments()):
            self._load_segment(tables)
            yield from self._play_segment(index == 0)
        self._check_spawns_initialized()

    def _load_segment(self, tables: State) -> None:
        self.tables = tables
        self.usable_request_mask = np.ones(count_rows(tables["requests"]), bool)
        if self.is_renumbered:
            self.usable_request_mask = migrate_requests(tables, self.name_mapping)
            self.name_mapping.check_no_missing_assets()
        check_variable_counts(self.engine, tables)

    def _resolve_name(self, group: str, name: Any) -> str | None:
        """Return the current name for the recorded `name`, or None if it is dropped."""
        require_valid(name is not None, f"an event names none of the {group}")
        return self.name_mapping.resolve_name(group, name)

    def _play_segment(self, is_first: bool) -> Iterator[World]:
        events = iter_events(self.tables, self.replay.string_table)
        event = next(events, None)
        while event:
            current, event = event, next(events, None)
            while event and event.stage:
                if event.stage not in self.stage_events:
                    self.world.add_stage_system(
                        event.stage, partial(self._play_stage_events, event.stage)
                    )
                self.stage_events[event.stage].append(event)
                event = next(events, None)
            self._play_event(current)
            if current.kind == EventType.STEP or is_first:
                if event and event.kind == EventType.CHECK:
                    self._play_event(event)
                    event = next(events, None)
                is_first = False
                yield self.world

    def _check_spawns_initialized(self) -> None:
        require_valid(len(self.uninitialized_actor_ids) == 0, "it leaves a spawn unfinished")

    def _play_stage_events(self, stage: str, _: World) -> None:
        events, self.stage_events[stage] = self.stage_events[stage], []
        for event in events:
            self._play_event(event)
        self._check_spawns_initialized()

    def _play_event(self, event: Event) -> None:
        if event.kind not in _SPAWN_EVENT_TYPES:
            self._check_spawns_initialized()
        table_name = EVENT_TABLES.get(EventType(event.kind))
        self.event_handlers[event.kind](
            event, select_rows(self.tables[table_name], event.rows) if table_name else {}
        )

    def _create_actor_mismatch_error(self, detail: str) -> DesyncError:
        frame = self.world.frame
        message = f"Frame {frame} differs in actors.id: {detail}.{self._describe_rules_version()}"
        return DesyncError(message, frame, ("actors.id",))

    def _describe_rules_version(self) -> str:
        """Return a sentence to append to a desync message, or "" if the versions are equal."""
        if self.replay.rules_version == RULES_VERSION:
            return ""
        return (
            f" The replay was recorded under rules version {self.replay.rules_version}, and this "
            f"release has version {RULES_VERSION}. Play it with check=False, or record it again."
        )

    def _check_actor_ids(self, ids: Array) -> None:
        slot_count = self.engine.shared["handles"].header.count
        if not is_in_range(ids & SLOT_MASK, 0, slot_count - 1) or not is_in_range(ids, 0, 2**62):
            raise self._create_actor_mismatch_error(
                "the recording names an actor that was never spawned"
            )

    def _play_restore(self, _: Event, rows: Columns) -> None:
        save = decode_save(rows["bytes"].data, self.world.catalog, self.rename, self.drop)
        self.world._initialize_from_save(save)
        self.world.time_scale, self.last_matched_frame = 1.0, None

    def _play_step(self, event: Event, _: Columns) -> None:
        require_valid(
            0 <= event.number <= MAX_SECONDS * FLICKS_PER_SECOND,
            f"a step has the invalid length {event.number:,} flicks",
        )
        self.world.step(event.number / FLICKS_PER_SECOND)

    def _play_added_obstacles(self, _: Event, rows: Columns) -> None:
        check_obstacle_shapes(rows)
        terrain.add_obstacle_rows(self.engine, terrain.import_obstacles(rows))

    def _play_removed_obstacles(self, _: Event, rows: Columns) -> None:
        terrain.install_obstacles(self.engine, self.engine.obstacles.remove_ids(rows["other"]))

    def _play_rewinds(self, event: Event, rows: Columns) -> None:
        max_distance = float(rows["amount"].max(initial=0))
        require_valid(
            0 <= event.number <= MAX_REWIND_STEPS and max_distance <= 1e9,
            f"a rewind of {event.number:,} steps within {max_distance:g} units is out of range",
        )
        advance_position_history(
            self.engine, rows["actor"], rows["other"], event.number, max_distance
        )

    def _play_destroyed_projectiles(self, _: Event, rows: Columns) -> None:
        self.engine.destroy_projectiles(np.unique(rows["other"]))

    def _play_settings(self, event: Event, _: Columns) -> None:
        self.world.root_motion = bool(event.number & SettingFlag.ROOT_MOTION)
        self.world.record_changes = bool(event.number & SettingFlag.RECORD_CHANGES)

    def _rename_field(self, field: str) -> str:
        table, _, key = field.partition(".")
        if table != "attributes":
            return field
        attribute, _, key = key.rpartition(".")
        attribute = self.name_mapping.get_current_name(table, attribute) or attribute
        return f"{table}.{attribute}.{key}"

    def _check_digests(self, _: Event, rows: Columns) -> None:
        if not self.should_check_digests:
            return
        names = [self.replay.string_table[string_index] for string_index in rows["field"].tolist()]
        if self.rename:
            names = list(map(self._rename_field, names))
        self.digests.update(zip(names, rows["crc"].tolist(), strict=True))
        actual_digests, frame = compute_field_digests(self.engine), self.world.frame
        fields = tuple(
            field
            for field in actual_digests | self.digests
            if actual_digests.get(field, 0) != self.digests.get(field, 0)
        )
        if fields:
            message = f"Frame {frame} differs from the recording in {format_field_list(fields)}."
            if self.last_matched_frame is not None and self.last_matched_frame < frame - 1:
                message += (
                    f" The last check before it, at frame {self.last_matched_frame}, matched."
                )
            if self.is_renumbered:
                message += " Assets were added, removed or reordered, which alone can cause that."
            elif self.replay.fingerprint != self.world.catalog.fingerprint:
                message += " The catalog is not the one that it was recorded with."
            raise DesyncError(message + self._describe_rules_version(), frame, fields)
        self.last_matched_frame = frame

    def _append_requests(self, queue: str, event: Event, rows: Columns, mask: Array) -> int:
        """Append the requests in `mask` to `queue`, and return the index of the first row."""
        self._check_actor_ids(rows["actor"])
        self._check_actor_ids(rows["other"])
        values = self.tables["request_values"]
        bounds = np.array([event.start, event.start + event.row_count], values["owner"].dtype)
        values = select_rows(values, slice(*np.searchsorted(values["owner"], bounds)))
        values["owner"] = values["owner"] - event.start
        mask = mask & self.usable_request_mask[event.rows]
        requests, variables = import_requests({"requests": rows, "request_values": values}, mask)
        first_row = self.engine.shared[f"{queue}.rows"].header.count
        requests["variable_start"] += self.engine.shared[f"{queue}.variables"].header.count
        for name, items in ((f"{queue}.rows", requests), (f"{queue}.variables", variables)):
            buffer = self.engine.shared[name]
            start = buffer.header.count
            if start + len(items) >= buffer.header.limit:
                self.engine.storage.request_capacity(name, start + len(items) + 1)
                self.engine.grow_tables()
            buffer.bytes[start * buffer.itemsize :][: items.nbytes] = items.view(np.uint8)
            buffer.header.count += len(items)
        return int(first_row)

    def _play_queued_requests(self, event: Event, rows: Columns) -> None:
        require_valid(
            ~has_request_type(rows, (TaskType.INITIALIZE,)), "it queues an INITIALIZE request"
        )
        is_ability = is_ability_request(rows)
        for queue, mask in (("ability_requests", is_ability), ("effect_requests", ~is_ability)):
            if mask.any():
                self._append_requests(queue, event, rows, mask)

    def _play_direct_requests(self, event: Event, rows: Columns) -> None:
        is_initialize = has_request_type(rows, (TaskType.INITIALIZE,))
        if is_initialize.any() or len(self.uninitialized_actor_ids):
            require_valid(is_initialize, "it leaves a spawn unfinished")
            if not np.array_equal(rows["actor"], self.uninitialized_actor_ids[: event.row_count]):
                raise self._create_actor_mismatch_error(
                    "a spawn has other ids than in the recording"
                )
            self.uninitialized_actor_ids = self.uninitialized_actor_ids[event.row_count :]
        first_row = self._append_requests(
            "direct_requests", event, rows, np.ones(event.row_count, bool)
        )
        if self.engine.shared["direct_requests.rows"].header.count > first_row:
            self.engine.start_direct_requests(first_row)
        if len(self.dropped_actor_ids) and not len(self.uninitialized_actor_ids):
            Actors(self.world, self.dropped_actor_ids).despawn()
            self.dropped_actor_ids = self.dropped_actor_ids[:0]

    def _play_create(self, event: Event, _: Columns) -> None:
        engine, template = self.engine, event.number
        if engine.clock.alive_count + event.row_count > engine.config.max_actors:
            raise LimitError(f"it spawns more than max_actors ({engine.config.max_actors:,})")
        self._check_actor_ids(np.array([template]))
        if template:
            self._check_spawns_initialized()
            if engine.view_cache.handles[template & SLOT_MASK] == template:
                engine.create_actors(NONE, template, event.row_count)
            elif self.drop:  # the template's kind may have been dropped
                self.world.spawn_many(None, event.row_count).despawn()
            else:
                raise self._create_actor_mismatch_error("the recording clones a despawned actor")
        else:
            name = None if event.name is None else self._resolve_name("kinds", event.name)
            kind = NONE if name is None else self.world.catalog.kinds.id(name)
            ids = engine.create_actors(kind, 0, event.row_count)
            self.uninitialized_actor_ids = np.append(self.uninitialized_actor_ids, ids)
            if name is None and event.name is not None:
                self.dropped_actor_ids = np.append(self.dropped_actor_ids, ids)

    def _play_base_writes(self, event: Event, rows: Columns) -> None:
        attributes, slots = self.world.catalog.attributes, rows["actor"]
        require_valid(
            np.isin(slots, self.uninitialized_actor_ids & SLOT_MASK),
            "it writes an initial base value of an initialised actor",
        )
        require_valid(
            is_in_range(rows["amount"], -MAX_FLOAT, MAX_FLOAT), "it has a base that is not finite"
        )
        if (name := self._resolve_name("attributes", event.name)) is None:
            return
        value_indices = slots * len(attributes) + attributes.id(name)
        self.engine.shared["values"].rows["base"][value_indices] = rows["amount"]

    def _play_body_deltas(self, event: Event, rows: Columns) -> None:
        slots = np.cumsum(rows["gap"], dtype=np.int64)
        require_valid(
            event.name in BODY_FIELDS and len(slots) > 0 and slots[-1] <= SLOT_MASK,
            f"it has invalid deltas of the body field {event.name!r:.60}",
        )
        self._check_actor_ids(slots)
        amounts = self.codecs[event.name].decode_values(slots, rows["code"])
        self._play_body_writes(event, {"actor": slots, "amount": amounts})

    def _play_body_writes(self, event: Event, rows: Columns) -> None:
        require_valid(
            event.name in BODY_FIELDS and is_in_range(rows["actor"], 1, SLOT_MASK),
            f"it has an invalid write to the body field {event.name!r:.60}",
        )
        field = BODY_FIELDS[event.name]
        is_valid = field.minimum is None or is_in_range(
            rows["amount"], field.minimum, field.maximum
        )
        require_valid(is_valid, f"it has a {event.name} that is out of range")
        self._check_actor_ids(rows["actor"])
        write_body_field(self.engine, rows["actor"], event.name, rows["amount"])

    def _play_actor_operation(self, event: Event, rows: Columns) -> None:
        operation_name, catalog, ids = event.name, self.world.catalog, np.array(rows["actor"])
        limits = {"ADVANCE": (0, MAX_SECONDS), "RESEED": (-(2**62), 2**62)}
        is_valid = is_in_range(rows["amount"], *limits.get(operation_name, (-MAX_FLOAT, MAX_FLOAT)))
        require_valid(
            operation_name in RECORDED_OPERATIONS and is_valid,
            f"it has an invalid actor operation {operation_name!r:.60}",
        )
        self._check_actor_ids(ids)
        asset_index, subject = 0, event.subject
        if operation_name == "SET_BUTTON" or (subject and operation_name in MONTAGE_OPERATIONS):
            group = "buttons" if operation_name == "SET_BUTTON" else "slots"
            if (subject := self._resolve_name(group, subject)) is None:
                return
        if operation_name == "AIM":
            self._check_actor_ids(rows["other"])
            asset_index = int(event.number != 0)
        elif operation_name == "SET_BUTTON":
            asset_index = catalog.buttons.id(subject)
        elif operation_name in MONTAGE_OPERATIONS:
            asset_index = NONE if subject is None else catalog.slots.id(subject)
        if operation_name not in ("JUMP", "LINK"):
            others = np.array(rows["other"])
            self.engine.run_actor_operation_batch(
                RECORDED_OPERATIONS[operation_name], ids, asset_index, others, rows["amount"]
            )
        elif event.section is not None:
            actors = Actors(self.world, ids)
            players = actors[actors.alive].montage(subject)
            if operation_name == "JUMP":
                players.jump(event.section)
            else:
                players.link(event.section, event.next)
