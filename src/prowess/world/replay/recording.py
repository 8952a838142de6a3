"""Records everything that the game does to a world.

A recording wraps the engine's entry point, so a world without one has no overhead. In-place writes
(queues, bodies, initial base values) are detected by comparison just before the kernel runs.
"""

import ctypes
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from prowess.arguments import check_integer
from prowess.kernel.layout.commands import NO_CAPACITY, Command
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.limits import MAX_FOLLOW_UPS
from prowess.kernel.layout.runtime import Pass, Status
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tasks import InitPhase, Request, TaskType
from prowess.world.replay.body_deltas import DeltaCodec
from prowess.world.replay.event_writer import EventWriter
from prowess.world.replay.schema import (
    MONTAGE_OPERATIONS,
    RECORDED_OPERATIONS,
    STRING_FIELDS,
    EventType,
    SettingFlag,
)
from prowess.world.replay.state_diff import compute_field_digests
from prowess.world.runtime.buffers import get_dtype
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.interrupts import defer_interrupts, run_atomically
from prowess.world.runtime.systems import STAGE_NAMES
from prowess.world.saves import container
from prowess.world.saves.container import FilePath
from prowess.world.state import snapshots
from prowess.world.state.export import export_requests
from prowess.world.state.position_history import install_position_history
from prowess.world.state.row_fields import ROW_FIELDS
from prowess.world.state.schema import BODY_FIELDS, Array, count_rows

_OPERATION_NAMES_BY_COMMAND = {
    int(Command.ACTOR_OPERATION + operation): name
    for name, operation in RECORDED_OPERATIONS.items()
}
_GAME_QUEUES = ("ability_requests", "effect_requests")


class _Arguments(NamedTuple):
    """The fields of `CommandArguments`, as positional arguments of the entry point."""

    actor_handle: int = 0
    asset_index: int = 0
    other_handle: int = 0
    level: int = 0
    amount: float = 0.0
    item_count: int = 0  # `count`, which would shadow tuple.count
    others_address: int = 0
    output_address: int = 0


def _read_array(address: int, count: int, dtype: type = np.int64) -> Array:
    return np.frombuffer(ctypes.string_at(address, 8 * count), dtype)


def _find_changed_rows(current: Array, previous: Array) -> Array:
    integer_dtype = f"i{current.itemsize}"
    return np.flatnonzero(current.view(integer_dtype) != previous.view(integer_dtype))


class Recording:
    """Returned by `world.record`. With a path, it is written to that file as it runs."""

    def __init__(
        self,
        engine: Engine,
        path: FilePath | None,
        every: int,
        encode_save: Callable[[], list[container.BytesLike]],
        on_stop: Callable[[], None],
    ) -> None:
        snapshots.check_idle(engine, "record()")
        self.path = None if path is None else Path(path).absolute()
        if self.path and not self.path.parent.is_dir():
            raise FileNotFoundError(f"There is no directory {self.path.parent} to record into.")
        if self.path and self.path.is_dir():
            raise IsADirectoryError(f"{self.path} is a directory. Name a file to record into.")
        self._engine, self._catalog = engine, engine.catalog
        self._encode_save, self._on_stop = encode_save, on_stop
        self._check_interval = check_integer(every, "every", 1)
        self._call_kernel: Callable[..., int] = engine.call_kernel
        self._writer = EventWriter(self.path, engine.catalog)
        self._codecs: dict[str, DeltaCodec] = defaultdict(DeltaCodec)
        self._digests: dict[str, int] = {}
        self.steps = 0
        """The number of recorded steps."""
        self._record_full_state()
        self._writer.create_file()
        engine.call_kernel, self._is_active = self._intercept_command, True

    def __repr__(self) -> str:
        return f"<Recording of {self.steps:,} steps>"

    def __enter__(self) -> Recording:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    @defer_interrupts
    def stop(self) -> None:
        """End the recording, and complete its file. After an OSError, call it again to retry."""
        with self._writer.lock:
            if self._is_active:
                self._record_pending_changes()
                self._engine.call_kernel, self._is_active = self._call_kernel, False
                self._on_stop()
            self._writer.close_file()
        if self._writer.has_overflowed:
            raise OSError(
                f"{self.path} is playable but incomplete: it could not be written for so long "
                "that the recording's later steps were discarded."
            )

    @defer_interrupts
    def save(self, path: FilePath) -> None:
        """Write what has been recorded so far."""
        with self._writer.lock:
            self._record_pending_changes()
            self._writer.save_copy(path)

    @defer_interrupts
    def to_bytes(self) -> bytes:
        with self._writer.lock:
            self._record_pending_changes()
            return b"".join(self._writer.read_chunks(None))

    def _record_pending_changes(self) -> None:
        if self._is_active and self._engine.fatal_error is None:
            snapshots.check_idle(self._engine, "Saving a recording")
            self._record_in_place_writes()
            self._record_queued_requests()
            self._record_digests()

    def _record_state_replacement(self, replace: Callable[[], None]) -> None:
        """Call `replace`, which replaces the whole state, and record the result as a save."""
        self._engine.call_kernel = self._call_kernel
        try:
            replace()
        finally:
            self._engine.call_kernel = self._intercept_command
        with self._writer.lock:
            self._record_full_state()
            self._writer.mark_boundary()

    def _record_full_state(self) -> None:
        install_position_history(self._engine, None)  # the save does not contain it
        data = np.frombuffer(b"".join(self._encode_save()), np.uint8)
        self._append_rows("saves", bytes=data)
        self._add_event(EventType.RESTORE, len(data))
        self._created_actors: list[tuple[Array, Array]] = []
        self._uninitialized_count = 0
        self._settings = self._get_setting_flags()
        self._capture_baseline()
        self._record_digests()

    def _add_event(
        self, event_type: EventType, count: int = 0, number: int = 0, **strings: str | None
    ) -> None:
        if event_type != EventType.STEP:
            strings["stage"] = STAGE_NAMES.get(self._engine.frame_state.current_pass)
        self._writer.add_event(event_type, count, number, *map(strings.get, STRING_FIELDS))

    def _append_rows(self, table: str, **columns: Any) -> None:
        self._writer.append_rows(table, columns)

    def _record_writes(
        self, event_type: EventType, actors: Any, others: Any, amounts: Any, **event: Any
    ) -> None:
        if len(actors):
            others = np.broadcast_to(others, len(actors))
            self._append_rows("writes", actor=actors, other=others, amount=amounts)
            self._add_event(event_type, len(actors), **event)

    def _record_requests(self, event_type: EventType, rows: Array, variables: Array) -> None:
        if len(rows):
            tables, first_index = export_requests(rows, variables), self._writer.count_requests()
            self._append_rows("requests", **tables["requests"])
            if count_rows(values := tables["request_values"]):
                self._append_rows(
                    "request_values", **values | {"owner": values["owner"] + first_index}
                )
            if self._uninitialized_count:
                is_finished = rows["task_type"] == TaskType.INITIALIZE
                is_finished &= rows["amount"] != InitPhase.START
                self._uninitialized_count -= int(is_finished.sum())
            self._add_event(event_type, len(rows))

    def _record_added_obstacles(self, obstacles: dict[str, Array]) -> None:
        self._append_rows("added_obstacles", **obstacles)
        self._add_event(EventType.ADD_OBSTACLES, count_rows(obstacles))

    def _record_removed_obstacles(self, ids: Array) -> None:
        self._record_writes(EventType.REMOVE_OBSTACLES, 0 * ids, ids, 0 * ids)

    def _record_rewinds(
        self, ids: Array, step_counts: Array, max_step_count: int, max_distance: float
    ) -> None:
        with self._writer.lock:
            self._record_body_changes()
            distances = np.full(len(ids), max_distance)
            self._append_rows("writes", actor=ids, other=step_counts, amount=distances)
            self._add_event(EventType.REWINDS, len(ids), max_step_count)

    def _record_digests(self) -> None:
        digests = dict.fromkeys(self._digests, 0) | compute_field_digests(self._engine)
        changed = {name: crc for name, crc in digests.items() if self._digests.get(name) != crc}
        self._append_rows(
            "digests",
            field=list(map(self._writer.intern_string, changed)),
            crc=list(changed.values()),
        )
        self._add_event(EventType.CHECK, len(changed))
        self._digests = digests

    def _get_body_words(self) -> Array:
        bodies, slots = self._engine.shared["bodies"], self._engine.shared["handles"].header.count
        return bodies.bytes[bodies.itemsize : slots * bodies.itemsize].view(np.int64)

    def _capture_baseline(self) -> None:
        """Call when the kernel returns control: later changes are the game's own writes."""
        self._previous_bodies, self._has_game_control = self._get_body_words().copy(), True
        self._recorded_queue_lengths = [
            self._engine.shared[f"{queue}.rows"].header.count for queue in _GAME_QUEUES
        ]

    def _record_body_changes(self) -> None:
        current = self._get_body_words()
        if not np.array_equal(current, self._previous_bodies):
            dtype = self._engine.shared["bodies"].rows.dtype
            for name in BODY_FIELDS:
                field = ROW_FIELDS["actors"][name]
                column = current.view(dtype)[field]
                rows = _find_changed_rows(column, self._previous_bodies.view(dtype)[field])
                if len(rows):
                    codes = self._codecs[name].encode_values(rows + 1, column[rows])
                    self._append_rows("deltas", gap=np.diff(rows, prepend=-1), code=codes)
                    self._add_event(EventType.BODY_DELTAS, len(rows), name=name)
            self._previous_bodies[:] = current

    def _get_base_values(self, slots: Array) -> Array:
        attribute_count = len(self._catalog.attributes)
        return self._engine.shared["values"].rows["base"][
            slots * attribute_count + np.arange(attribute_count)[:, None]
        ]

    def _get_setting_flags(self) -> int:
        config = self._engine.config
        return (
            SettingFlag.ROOT_MOTION * config.applies_root_motion
            | SettingFlag.RECORD_CHANGES * config.records_changes
        )

    def _record_in_place_writes(self) -> None:
        if self._settings != self._get_setting_flags():
            self._settings = self._get_setting_flags()
            self._add_event(EventType.SETTINGS, number=self._settings)
        self._record_body_changes()
        for slots, initial_bases in self._created_actors:
            bases = zip(
                self._catalog.attributes, self._get_base_values(slots), initial_bases, strict=True
            )
            for attribute, current, previous in bases:
                rows = _find_changed_rows(current, previous)
                self._record_writes(
                    EventType.BASE_WRITES, slots[rows], 0, current[rows], name=attribute
                )
        self._created_actors = []

    def _record_queued_requests(self) -> None:
        shared = self._engine.shared
        for queue_index, queue in enumerate(_GAME_QUEUES):
            if shared[f"{queue}.rows"].header.count > self._recorded_queue_lengths[queue_index]:
                rows = shared[f"{queue}.rows"].used_rows[
                    self._recorded_queue_lengths[queue_index] :
                ]
                self._record_requests(
                    EventType.QUEUED_REQUESTS, rows, shared[f"{queue}.variables"].used_rows
                )
                self._recorded_queue_lengths[queue_index] += len(rows)

    @run_atomically
    def _intercept_command(self, command: int, *arguments: Any) -> int:
        writer, frame_state = self._writer, self._engine.frame_state
        with writer.lock:
            writer.is_at_boundary = False
            result = self._dispatch_command(command, _Arguments(*arguments))
            is_idle = frame_state.current_pass == Pass.IDLE and not frame_state.is_busy
            if is_idle and self._uninitialized_count <= 0:
                writer.mark_boundary()
        return result

    def _dispatch_command(self, command: int, args: _Arguments) -> int:
        if command == Command.RUN_FRAME_PARALLEL:
            return self._intercept_frame(command, args)
        if not self._engine.frame_state.is_busy:
            if command in (Command.STEP, Command.RESUME_FRAME):
                return self._intercept_frame(command, args)
            if command in _OPERATION_NAMES_BY_COMMAND:
                return self._intercept_actor_operation(command, args)
            if command == Command.DESTROY_PROJECTILES:
                ids = _read_array(args.actor_handle, args.item_count)
                self._record_writes(EventType.DESTROY_PROJECTILES, 0 * ids, ids, 0 * ids)
            if command == Command.CREATE_ACTORS:
                return self._intercept_create(args)
            if command == Command.START_DIRECT_REQUESTS:
                shared, first_row = self._engine.shared, args.actor_handle
                self._record_in_place_writes()
                self._record_requests(
                    EventType.DIRECT_REQUESTS,
                    shared["direct_requests.rows"].used_rows[first_row:],
                    shared["direct_requests.variables"].used_rows,
                )
            elif (
                Command.DIRECT_REQUEST <= command < Command.ACTOR_OPERATION and args.item_count == 0
            ):
                return self._intercept_direct_request(command, args)
        return self._call_kernel(command, *args)

    def _intercept_frame(self, command: int, args: _Arguments) -> int:
        if self._has_game_control:
            self._record_in_place_writes()
            self._record_queued_requests()
        result = self._call_kernel(command, *args)
        if result in (-Status.BUSY, -Status.NESTED, -Status.TIME_LIMIT):
            return result
        self._has_game_control = False
        if command == Command.STEP:
            self._add_event(EventType.STEP, number=args.actor_handle)
            self.steps += 1
            self._uninitialized_count = 0
        if result in (Status.DONE, -Status.PAUSE):
            self._capture_baseline()
        if (
            self._engine.frame_state.current_pass == Pass.IDLE
            and self.steps % self._check_interval == 0
        ):
            self._record_digests()
        return result

    def _intercept_direct_request(self, command: int, args: _Arguments) -> int:
        self._record_in_place_writes()
        variables = self._engine.shared["staged_variables"].used_rows.copy()
        row = np.zeros(1, get_dtype(Request))
        row["task_type"] = command - Command.DIRECT_REQUEST
        row["actor_handle"] = row["sender"] = args.actor_handle
        row["asset_index"], row["other_handle"] = args.asset_index, args.other_handle
        row["level"], row["amount"] = args.level, args.amount
        row["variable_count"] = len(variables)
        row["ability"], row["budget"] = NONE, MAX_FOLLOW_UPS
        result = self._call_kernel(command, *args)
        if result != NO_CAPACITY:
            self._record_requests(EventType.DIRECT_REQUESTS, row, variables)
        return result

    def _intercept_create(self, args: _Arguments) -> int:
        kind_index, template = args.asset_index, args.other_handle
        self._record_body_changes()
        created_count = self._call_kernel(Command.CREATE_ACTORS, *args)
        if created_count > 0:
            name = None if kind_index == NONE else self._catalog.kinds[kind_index]
            self._add_event(EventType.CREATE, created_count, template, name=name)
            self._previous_bodies = self._get_body_words().copy()
            if not template:
                self._uninitialized_count += created_count
                slots = _read_array(args.output_address, created_count) & SLOT_MASK
                self._created_actors.append((slots, self._get_base_values(slots)))
        return created_count

    def _intercept_actor_operation(self, command: int, args: _Arguments) -> int:
        operation_name, catalog = _OPERATION_NAMES_BY_COMMAND[command], self._catalog
        other, count = args.other_handle, args.item_count
        actors = _read_array(args.actor_handle, count) if count else np.array([args.actor_handle])
        amounts = (
            _read_array(args.output_address, count, float) if count else np.array([args.amount])
        )
        event: dict[str, Any] = {"name": operation_name}
        if operation_name == "AIM":
            event["number"] = args.asset_index
        elif operation_name == "SET_BUTTON":
            event["subject"] = catalog.buttons[args.asset_index]
        elif operation_name in MONTAGE_OPERATIONS and args.asset_index != NONE:
            event["subject"] = catalog.slots[args.asset_index]
        if operation_name in ("JUMP", "LINK"):
            # The pair of every montage has the same two section names, or NONE.
            section_pair = _read_array(other, 2 * len(catalog.montages)).reshape(-1, 2).max(0)
            names = [None if row == NONE else catalog.section_names[row] for row in section_pair]
            (event["section"], event["next"]), other = names, 0
        result = self._call_kernel(command, *args)
        done_count = result if count else 1
        others = _read_array(args.others_address, done_count) if args.others_address else other
        self._record_writes(
            EventType.ACTOR_OPERATION, actors[:done_count], others, amounts[:done_count], **event
        )
        return result
