"""One typed method for each kernel command, hiding the entry point's positional arguments."""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Floats, Integers
from prowess.kernel.layout.commands import NO_CAPACITY, ActorOperation, Command
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.runtime import FrameState, Partition, Status
from prowess.kernel.layout.state import CELL_WORDS
from prowess.kernel.layout.tasks import TaskType
from prowess.kernel.layout.terrain import RAY_FLOATS
from prowess.world.runtime.buffers import Buffer
from prowess.world.runtime.interrupts import hold_lock, run_atomically
from prowess.world.runtime.storage import Storage

DIRECT_REQUEST_BATCH_SIZE = 8192
"""The maximum number of direct requests that are queued before the kernel processes them."""
WORD_BYTES = 8

# Plain integers, because reading an enum member costs as much as a short kernel call.
_STAGE_VALUE = int(Command.STAGE_VALUE)
_DIRECT_REQUEST, _ACTOR_OPERATION = int(Command.DIRECT_REQUEST), int(Command.ACTOR_OPERATION)
_BEGIN_PREVIEW, _END_PREVIEW = int(Command.BEGIN_PREVIEW), int(Command.END_PREVIEW)
_CAN_ACTIVATE = _ACTOR_OPERATION + int(ActorOperation.CAN_ACTIVATE)
_READ_OPERATIONS = frozenset(
    {*range(ActorOperation.SET_BUTTON), ActorOperation.GET_PLAYBACK, ActorOperation.GET_WEIGHT}
)
_START_WAIT = _ACTOR_OPERATION + int(ActorOperation.START_WAIT)
_CANCEL_WAIT = _ACTOR_OPERATION + int(ActorOperation.CANCEL_WAIT)

Variables = Iterable[tuple[int, float]]
"""The (key, value) pairs of a request."""
VariableColumns = Sequence[tuple[int, Floats]]
"""(key, values) pairs, where `values` is a scalar array or has one value for each actor."""
RequestColumns = Mapping[str, NDArray[Any]]
"""Values for the `Request` fields `level` and `amount`: a scalar array, or one for each actor."""


def get_address(array: NDArray[Any]) -> int:
    """Return the address of a contiguous array. `array.ctypes` is several times slower."""
    if array.size and array.flags.writeable:
        return ctypes.addressof(ctypes.c_char.from_buffer(array.data))
    return int(array.ctypes.data)


class HandleArray:
    """A contiguous array of handles with its cached address, which NumPy is slow to compute."""

    __slots__ = ("_has_null_handle", "address", "count", "handles")

    def __init__(self, handles: Integers) -> None:
        self.handles = handles
        self.count = len(handles)
        self.address: int = handles.ctypes.data
        self._has_null_handle: bool | None = None

    def has_null_handle(self) -> bool:
        if self._has_null_handle is None:
            self._has_null_handle = bool(np.count_nonzero(self.handles) < self.count)
        return self._has_null_handle


class KernelCommands(ABC):
    """Encodes commands for the kernel's entry point. `Engine` handles the statuses they return.

    The methods do not validate their arguments. Arrays must be contiguous, with 8-byte items.
    """

    call_kernel: Callable[..., int]
    storage: Storage
    shared: dict[str, Buffer]
    frame_state: FrameState
    main_partition: Partition

    @abstractmethod
    def check_not_busy(self) -> None: ...

    @abstractmethod
    def grow_tables(self) -> None: ...

    @abstractmethod
    def grow_tables_for_task(self) -> None: ...

    @abstractmethod
    def raise_if_overloaded(self) -> None: ...

    @abstractmethod
    def handle_capacity_status(self, status: int, /) -> None: ...

    @abstractmethod
    def finish_direct_request(self, status: int, /) -> int: ...

    @abstractmethod
    def finish_interrupted_request(self) -> None: ...

    def _run_command(self, *arguments: float) -> int:
        """Run a command that is never resumed. Grow the tables and retry on NO_CAPACITY."""
        while True:
            result = self.call_kernel(*arguments)
            if result >= 0:
                return result
            self.handle_capacity_status(result)
            if result != NO_CAPACITY:
                return 0

    def _grow_tables_if_needed(self) -> None:
        """Follows a batch command, which may have run out of capacity even on its last item."""
        if self.main_partition.needs_capacity:
            self.main_partition.needs_capacity = False
            self.grow_tables()

    # Requests

    def stage_variables(self, variables: Variables) -> None:
        """Set the variables of the next request. If that is not submitted, clear them."""
        for key, value in variables:
            if status := self.call_kernel(_STAGE_VALUE, 0, key, 0, 0, value):
                self.handle_capacity_status(status)

    def queue_uniform_requests(
        self,
        request_type: int,
        actors: HandleArray,
        asset_index: int,
        other: int | HandleArray,
        level: int,
    ) -> None:
        """Queue one request for each of `actors`.

        `other` is the source, target or instigator: 0, one handle, or one for each actor.
        """
        other, others_address = (0, other.address) if type(other) is HandleArray else (other, 0)
        while actors.count:
            result = self.call_kernel(
                request_type, actors.address, asset_index, other, level, 0.0, actors.count,
                others_address,
            )  # fmt: skip
            if result >= 0:
                return
            self.handle_capacity_status(result)
            if result != NO_CAPACITY:
                return

    @hold_lock
    def queue_requests(
        self,
        request_type: int,
        actors: HandleArray,
        asset_index: int,
        other: int | HandleArray,
        level: int,
        columns: RequestColumns,
        variables: VariableColumns,
    ) -> None:
        """As `queue_uniform_requests`, with per-actor values. It queues all rows or none."""
        if not actors.count:
            return
        other, others_address = (other, 0) if isinstance(other, int) else (0, other.address)
        arguments = (
            request_type, actors.address, asset_index, other, level, 0.0, actors.count,
            others_address,
        )  # fmt: skip
        queue = "ability_requests" if request_type < TaskType.APPLY else "effect_requests"
        previous_count = self.shared[f"{queue}.rows"].header.count
        try:
            self.stage_variables((key, 0.0) for key, _ in variables)
            first_row = self._run_command(*arguments)
            self._write_columns(queue, first_row, slice(0, actors.count), columns, variables)
        except BaseException:
            # Roll back: the rows still hold placeholders instead of their values.
            self.shared[f"{queue}.rows"].header.count = previous_count
            self.shared["staged_variables"].header.count = 0
            raise

    def run_direct_requests(
        self,
        request_type: int,
        actors: HandleArray,
        asset_index: int,
        other: int | HandleArray,
        level: int,
        columns: RequestColumns,
        variables: VariableColumns,
    ) -> NDArray[np.int8]:
        """As `queue_requests`, but run the requests now and return their outcome codes."""
        other, others_address = (other, 0) if isinstance(other, int) else (0, other.address)
        outcomes, outcome_table = np.empty(actors.count, np.int8), self.shared["direct_outcomes"]
        for start in range(0, actors.count, DIRECT_REQUEST_BATCH_SIZE):
            batch = slice(start, min(start + DIRECT_REQUEST_BATCH_SIZE, actors.count))
            count, offset = batch.stop - start, WORD_BYTES * start
            end_row = self.shared["direct_requests.rows"].header.count + count
            if end_row > outcome_table.header.limit:
                self.storage.request_capacity("direct_outcomes", end_row)
                self.grow_tables()
            self.stage_variables((key, 0.0) for key, _ in variables)
            first_row = self._run_command(
                _DIRECT_REQUEST + request_type, actors.address + offset, asset_index, other, level,
                0.0, count, others_address and others_address + offset,
            )  # fmt: skip
            if columns or variables:
                self._write_columns("direct_requests", first_row, batch, columns, variables)
            outer_row_count, outcome_table.header.count = outcome_table.header.count, end_row
            try:
                self.start_direct_requests(first_row)
            finally:
                outcome_table.header.count = outer_row_count
            outcomes[batch] = outcome_table.rows[first_row:end_row]
        return outcomes

    def _write_columns(
        self,
        queue: str,
        first_row: int,
        batch: slice,
        columns: RequestColumns,
        variables: VariableColumns,
    ) -> None:
        """Write the per-actor values of `batch` into the rows of `queue` from `first_row` on."""
        rows = self.shared[f"{queue}.rows"].used_rows[first_row:]
        for field, column in columns.items():
            rows[field] = column[batch] if column.ndim else column
        first_variable = rows["variable_start"][0]
        values = self.shared[f"{queue}.variables"].used_rows["value"][first_variable:]
        for index, (_, column) in enumerate(variables):
            values[index :: len(variables)] = column[batch] if column.ndim else column

    def start_direct_requests(self, first_row: int) -> int:
        """Run the rows of `direct_requests` from `first_row` on, and return the last outcome."""
        return self._run_to_completion(Command.START_DIRECT_REQUESTS, first_row)

    def resume_direct_requests(self) -> int:
        """Run the direct request on the task stack to completion, and return its outcome."""
        return self._run_to_completion(Command.RESUME_DIRECT_REQUESTS, 0)

    def _run_to_completion(self, command: int, first_row: int) -> int:
        try:
            return self.finish_direct_request(self.call_kernel(command, first_row))
        except BaseException:
            self.finish_interrupted_request()
            raise

    def begin_preview(
        self,
        task_type: int,
        handle: int,
        asset_index: int,
        other: int,
        level: int,
        variables: Variables,
        first_row: int,
    ) -> None:
        """Copy the actor to slot 0, and push a task for `resume_direct_requests` to run.

        In an ability's preview, the copy receives `deferred_requests` from `first_row` on.
        """
        self.stage_variables(variables)
        self._run_command(_BEGIN_PREVIEW, handle, asset_index, other, level, task_type, first_row)

    def end_preview(self) -> None:
        """Free the copy in slot 0."""
        self._run_command(_END_PREVIEW)

    def compute_state_digest(self) -> int:
        """Return the int64 digest of the clock and the actors. The caller must hold the lock."""
        self._run_command(Command.COMPUTE_DIGEST)
        return self.frame_state.state_digest

    # Actors

    def create_actors(self, kind_index: int, template_handle: int, count: int) -> Integers:
        """Return the handles of `count` uninitialised actors of a kind, or clones of a template."""
        handles = np.zeros(count, np.int64)
        slots = self.shared["handles"].header
        if count > slots.limit - slots.count:
            self.storage.request_capacity("handles", slots.count + count)
            if count > DIRECT_REQUEST_BATCH_SIZE:
                # Capacity for a few effects each, which is not resident until it is used.
                heap_words = self.shared["heap"].header.count + count * 4 * CELL_WORDS
                self.storage.request_capacity("heap", heap_words)
            self.grow_tables()
        created_count = 0
        while created_count < count:
            created_count += self._run_command(
                Command.CREATE_ACTORS, 0, kind_index, template_handle, 0, 0.0,
                count - created_count, 0, get_address(handles) + WORD_BYTES * created_count,
            )  # fmt: skip
            self._grow_tables_if_needed()
        return handles

    def run_actor_operation(
        self, operation: int, handle: int, asset_index: int = 0, other: int = 0, amount: float = 0.0
    ) -> float:
        """Run an `ActorOperation` on one actor, and return its result."""
        self._run_command(_ACTOR_OPERATION + operation, handle, asset_index, other, NONE, amount)
        return float(self.frame_state.command_result)

    def run_actor_operation_batch(
        self,
        operation: int,
        handles: Integers,
        asset_index: int = 0,
        other: int | Integers = 0,
        amounts: float | Floats = 0.0,
        level: int = NONE,
    ) -> Floats:
        """Run an `ActorOperation` on each of `handles`, and return the results."""
        is_partial_safe = len(handles) < 2 or operation in _READ_OPERATIONS
        run_batch = self._run_batch if is_partial_safe else self._run_batch_atomically
        return run_batch(operation, handles, asset_index, other, amounts, level)

    def _run_batch(
        self,
        operation: int,
        handles: Integers,
        asset_index: int,
        other: int | Integers,
        amounts: float | Floats,
        level: int,
    ) -> Floats:
        results = np.empty(len(handles))  # the kernel replaces each amount with its result
        results[:] = amounts
        other, others_address = (other, 0) if isinstance(other, int) else (0, other.ctypes.data)
        done_count = 0
        while done_count < len(handles):
            offset = WORD_BYTES * done_count
            done_count += self._run_command(
                _ACTOR_OPERATION + operation, handles.ctypes.data + offset, asset_index, other,
                level, 0.0, len(handles) - done_count, others_address and others_address + offset,
                results.ctypes.data + offset,
            )  # fmt: skip
            self._grow_tables_if_needed()
        return results

    _run_batch_atomically = run_atomically(_run_batch)

    def run_section_operation(
        self, operation: int, handles: Integers, slot_index: int, section_pairs: Integers
    ) -> Floats:
        """Run JUMP_TO_SECTION or LINK_SECTIONS on each of `handles`, and return the results.

        `section_pairs` holds a section and its successor for each montage of the catalog.
        """
        address = section_pairs.ctypes.data
        return self.run_actor_operation_batch(operation, handles, slot_index, address)

    def check_activation(
        self,
        handle: int,
        ability_index: int,
        target_handle: int,
        level: int,
        variables: Sequence[tuple[int, float]],
    ) -> int:
        """Return the outcome code that an activation would have."""
        arguments = (_CAN_ACTIVATE, handle, ability_index, target_handle, level)
        if variables:
            self._query_with_variables(variables, self._run_command, *arguments)
        else:
            self._run_command(*arguments)
        return int(self.frame_state.command_result)

    def check_activation_batch(
        self,
        handles: Integers,
        ability_index: int,
        targets: int | Integers,
        level: int,
        variables: Variables,
    ) -> Floats:
        """As `check_activation` for each of `handles`. A despawned actor's code is negative."""
        arguments = (ActorOperation.CAN_ACTIVATE, handles, ability_index, targets, 0.0, level)
        return self._query_with_variables(variables, self.run_actor_operation_batch, *arguments)

    @hold_lock
    def _query_with_variables[T](
        self, variables: Variables, query: Callable[..., T], *arguments: Any
    ) -> T:
        """Unlike a request, a query does not consume the staged variables, so clear them."""
        try:
            self.stage_variables(variables)
            return query(*arguments)
        finally:
            self.shared["staged_variables"].header.count = 0

    def start_wait(
        self, handle: int, wait_index: int, ability_instance_id: int, first_notification: int
    ) -> int:
        """Start row `wait_index` of `waits` for ability code.

        `first_notification` is the first notification that the wait may see now, or NONE.
        Return how often the wait will fire for notifications before that one.
        """
        self._run_command(_START_WAIT, handle, wait_index, ability_instance_id, first_notification)
        return int(self.frame_state.command_result)

    def cancel_wait(self, handle: int, wait_index: int) -> None:
        self._run_command(_CANCEL_WAIT, handle, wait_index)

    # Spatial queries. Their parameters are in `main_partition.spatial_query`.

    def run_spatial_query(self) -> Integers:
        """Return the handles that match the query, nearest first."""
        match_count = self._run_command(Command.SPATIAL_QUERY)
        self._grow_tables_if_needed()
        return self.storage.partitions[0]["candidates"].rows["handle"][:match_count].copy()

    def find_nearest(self, origins: Integers | Floats) -> Integers:
        """Return the nearest match for each origin, or 0.

        `origins` is a vector of handles, or a matrix of (x, z) points.
        """
        matches: Integers = np.zeros(len(origins), np.int64)
        are_points = origins.ndim == 2
        origin_bytes = WORD_BYTES * (2 if are_points else 1)
        done_count = 0
        while done_count < len(origins):
            address = origins.ctypes.data + origin_bytes * done_count
            handles_address, points_address = (0, address) if are_points else (address, 0)
            done_count += self._run_command(
                Command.FIND_NEAREST, handles_address, 0, 0, 0, 0.0, len(origins) - done_count,
                points_address, matches.ctypes.data + WORD_BYTES * done_count,
            )  # fmt: skip
            self._grow_tables_if_needed()
        return matches

    def cast_rays(
        self, command: int, rays: Floats, blocks: int, radius: float, results: Floats
    ) -> None:
        """Run TEST_SIGHT or CAST_RAYS on at least one ray, and fill `results`."""
        count = rays.size // RAY_FLOATS
        self._run_command(
            command, rays.ctypes.data, blocks, 0, 0, radius, count, 0, results.ctypes.data
        )

    def destroy_projectiles(self, ids: Integers) -> int:
        """Remove the projectiles with the sorted `ids`, and return how many there were."""
        if not len(ids):
            return 0
        command = Command.DESTROY_PROJECTILES
        return self._run_command(command, ids.ctypes.data, 0, 0, 0, 0.0, len(ids))

    # Fights and agents

    def clear_fights(self, fight_indices: Integers) -> None:
        self._run_fight_command(Command.CLEAR_FIGHTS, fight_indices)

    def spawn_fighters(self, items: Integers) -> None:
        """Spawn a fighter for each row (seat index, seed, zone). Its handle replaces the index."""
        self._run_fight_command(Command.SPAWN_FIGHTERS, items)

    def start_fights(self, fight_indices: Integers) -> None:
        self._run_fight_command(Command.START_FIGHTS, fight_indices)

    @run_atomically
    def _run_fight_command(self, command: int, items: Integers) -> None:
        done_count = 0
        while done_count < len(items):
            address = get_address(items) + items.strides[0] * done_count
            done_count += self._run_command(command, address, 0, 0, 0, 0.0, len(items) - done_count)
            self._grow_tables_if_needed()

    @run_atomically
    def update_fights(self) -> None:
        """Run the fight controller on the results of the frame that has just ended."""
        while self.call_kernel(Command.UPDATE_FIGHTS):
            self.check_not_busy()
            self.grow_tables_for_task()
        self.raise_if_overloaded()

    @run_atomically
    def run_fights(self) -> None:
        """Run the fight controller's `remaining_frames` frames, without the GIL."""
        while status := self.call_kernel(Command.RUN_FIGHTS):
            if status == -Status.BUSY:
                self.check_not_busy()
            self.grow_tables_for_task()
        self.raise_if_overloaded()

    def run_agent_command(
        self, command: int, output_address: int = 0, masks_address: int = 0, option: int = 0
    ) -> None:
        """Run a command of agents, without the GIL. Usually that takes one call."""
        status = 0
        try:
            status = self.call_kernel(command, output_address, masks_address, option)
        finally:
            if status:
                self._finish_agent_command(status, command, output_address, masks_address, option)

    @run_atomically
    def _finish_agent_command(self, status: int, *arguments: int) -> None:
        while status:
            if status == -Status.BUSY:
                self.check_not_busy()
            self.grow_tables_for_task()
            status = self.call_kernel(*arguments)
        self.raise_if_overloaded()
