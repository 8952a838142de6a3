"""A client's world: the player's own actor is simulated, and every other entity is a copy."""

from collections.abc import Callable
from math import floor
from typing import Any

import numpy as np

from prowess.bake import Catalog
from prowess.kernel.layout.commands import Command
from prowess.kernel.layout.enums import FLICKS_PER_SECOND, NEVER, NONE
from prowess.kernel.layout.state import (
    SLOT_MASK,
    Activity,
    ActorFlag,
    Playback,
    Projectile,
    TagCount,
)
from prowess.world.errors import LimitError
from prowess.world.replication.owned_state import unpack_owned_state
from prowess.world.replication.replica_state import RemoteActors, build_remote_state, merge_states
from prowess.world.replication.schema import POSITION_STEPS, PROJECTILE_KEY, Column, EntitySchema
from prowess.world.results.cue_feed import CueFeed
from prowess.world.results.results import Results, concatenate_cue_tables
from prowess.world.results.tables import Table
from prowess.world.runtime.buffers import get_dtype
from prowess.world.runtime.interrupts import run_atomically
from prowess.world.runtime.obstacle_sets import EMPTY_OBSTACLES
from prowess.world.saves.name_mapping import get_name_lists
from prowess.world.saves.reconciliation import reconcile_state
from prowess.world.saves.save_load import check_variable_counts
from prowess.world.saves.validation import (
    check_obstacle_shapes,
    is_in_range,
    read_state,
    read_tables,
)
from prowess.world.state.columns import expand_ranges, view_as_raw_items
from prowess.world.state.install import install_state
from prowess.world.state.schema import TABLES, Array, Columns, State
from prowess.world.state.terrain import import_obstacles, install_obstacles
from prowess.world.world import MAX_FLICKS, World

_PASSIVE_FLAGS = int(ActorFlag.DISABLED | ActorFlag.UNTARGETABLE)
_STEP = int(Command.STEP)
_FIRST_PREDICTED_PROJECTILE_ID = 1 << 60


class _ReplicaResults(Results):
    _world: ReplicaWorld

    @property
    def cues(self) -> Table:
        return concatenate_cue_tables(self._world, self._world._published_cues, self._actor_filter)

    def count(self, table: str) -> int:
        return len(self.cues) if table == "cues" else super().count(table)


class ReplicaWorld(World):
    """A `World` that a network client writes. Its hits apply nothing, and nothing spawns in it."""

    _supports_code = True  # the server runs the code, and its results are replicated

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog, threads=1)
        engine = self._engine
        engine.config.is_replica = True
        engine.catalog_flags.has_tactics = False
        self._names = get_name_lists(catalog)
        self._no_new_waits = np.zeros(len(catalog.tables["waits"]), bool)
        self.predicted_id = 0
        """The id of the actor that this client simulates, or 0."""
        self._remote_projectile_count = 0
        self._animated_slots: Array = np.empty(0, np.int64)
        self._plays_remote_montages = False
        self._published_cues: list[Table] = []
        self._prediction_feed = CueFeed(self, catalog.tags)
        self._cue_feeds.clear()

    @property
    def results(self) -> Results:
        """The last predicted tick's results, except `cues`: those of the last session update."""
        return _ReplicaResults(self)

    def _validate_state(self, state: State) -> State:
        columns = {
            f"{table}.{key}": column
            for table, rows in state.items()
            for key, column in rows.items()
        }
        state = read_state(columns, self._names)
        check_variable_counts(self._engine, state)
        reconcile_state(state, self.catalog, self._no_new_waits)
        return state

    @run_atomically
    def install_snapshot(
        self,
        clock: dict[str, int],
        owned_data: bytes,
        remote: tuple[Array, Array, list[tuple[Array, Array]]],
        schema: EntitySchema,
        find_ids: Callable[[Array], Array],
        lead_seconds: float,
    ) -> None:
        """Replace the state with untrusted data, or raise ValueError and change nothing.

        `clock` has `now`, `frame`, `spawned` and `slot_count`. `remote` has the ids, fields and
        lists of the other actors, whose timers stop for the `lead_seconds` of the prediction.
        """
        engine, actors, now = self._engine, RemoteActors(*remote), clock["now"]
        if now > MAX_FLICKS:
            raise ValueError(f"the time {now} is over the limit of {MAX_FLICKS}")
        owned = unpack_owned_state(owned_data, find_ids) if owned_data else {}
        actor_count = len(actors.ids) + bool(owned)
        owned_and_clock = owned | {
            "clock": {
                "now": np.array([now]),
                "frame": np.array([clock["frame"]]),
                "spawned": np.array([max(clock["spawned"], clock["slot_count"])]),
                "vacant": np.array([clock["slot_count"] - 1 - actor_count]),
                "projectile_count": np.array([_FIRST_PREDICTED_PROJECTILE_ID]),
            }
        }
        remote_state = build_remote_state(actors, schema, now, find_ids)
        state = self._validate_state(merge_states(owned_and_clock, remote_state, bool(owned)))
        self._shift_remote_times(state, bool(owned), round(lead_seconds * FLICKS_PER_SECOND))
        try:
            install_state(engine, state, np.zeros(actor_count, np.int32), keeps_obstacles=True)
        except LimitError as error:
            raise ValueError(str(error)) from None
        self._remote_projectile_count = 0
        self.predicted_id = int(owned["actors"]["id"][0]) if owned else 0
        self._deactivate_remote_actors(actors, schema)

    def _shift_remote_times(self, state: State, has_owned_actor: bool, flicks: int) -> None:
        for table, keys in (
            ("effects", ("since", "end")),
            ("runs", ("since",)),
            ("playbacks", ("since", "played_at")),
        ):
            rows = state[table]
            if start := len(rows["owner"]) - rows["owner"].searchsorted(int(has_owned_actor)):
                for key in keys:
                    rows[key][-start:] = np.minimum(rows[key][-start:] + flicks, NEVER)

    def _deactivate_remote_actors(self, actors: RemoteActors, schema: EntitySchema) -> None:
        """Write the replicated tags, and exclude the actors from every pass of a frame."""
        engine, slots = self._engine, actors.ids & SLOT_MASK
        shape = (len(schema.tag_masks), schema.tag_word_count, len(slots))
        words = actors.fields[schema.first_tag_column :].reshape(shape)
        words = np.bitwise_or.reduce(words & schema.tag_masks[:, :, None])
        tag_bits = engine.storage.get_rows_by_slot("tag_bits").view(np.int32)
        tag_bits[slots, : schema.tag_word_count] = words.T
        flags = engine.shared["actor_flags"].rows
        remote_flags = flags[slots] & _PASSIVE_FLAGS
        for index in np.flatnonzero(self.catalog.tables["states"]["untargetable"]).tolist():
            word, bit = divmod(len(self.catalog.tags) + index, 32)
            remote_flags[words[word] >> bit & 1 != 0] |= int(ActorFlag.UNTARGETABLE)
        self._animated_slots = slots[flags[slots] & int(ActorFlag.MONTAGES) != 0]
        flags[slots] = remote_flags
        engine.shared["next_timer_times"].rows[slots] = NEVER
        self._plays_remote_montages = False
        self._restore_tag_counts(slots)

    def _view_heap(self, item_type: Any) -> Array:
        dtype = get_dtype(item_type)
        return view_as_raw_items(self._engine.shared["heap"].bytes, dtype.itemsize).view(dtype)

    def _restore_tag_counts(self, slots: Array) -> None:
        """The replicated counts were installed as loose, and the rebuild added the grants again."""
        heap_lists = self._engine.shared["actor_headers"].rows["tag_counts"]
        counts = heap_lists["count"][slots]
        if np.count_nonzero(counts):
            rows, indices = (
                self._view_heap(TagCount),
                expand_ranges(heap_lists["start"][slots], counts),
            )
            rows["count"][indices] = np.maximum(rows["loose"][indices], 1)

    def _find_playback_rows(self, slots: Array) -> Array:
        """Not cached, because `Game.control` can free another actor's lists."""
        slots = slots[self._engine.shared["handles"].rows[slots] > 0]
        activity_rows = self._engine.shared["actor_headers"].rows["activity"][slots]
        heap_lists = self._view_heap(Activity)["playbacks"][activity_rows]
        return expand_ranges(heap_lists["start"], heap_lists["count"])

    def _advance_remote_montages(self, flicks: int) -> None:
        """Move the playheads within their sections. Notifies and root motion are the server's."""
        playbacks, indices = (
            self._view_heap(Playback),
            self._find_playback_rows(self._animated_slots),
        )
        rows = playbacks[indices]
        positions = rows["position"] + flicks * rows["rate"] * np.logical_not(rows["paused"])
        last_positions = self.catalog.tables["sections"]["stop"][rows["section"]] - 1
        last_positions = np.maximum(last_positions, rows["position"])
        playbacks["position"][indices] = np.minimum(positions, last_positions)
        playbacks["played_at"][indices] += flicks

    def extend_id_range(self, max_number: int, slot_count: int) -> None:
        """Make handles readable, as not `alive`, for ids that no snapshot has contained yet."""
        engine = self._engine
        engine.clock.spawn_count = max(engine.clock.spawn_count, max_number)
        if slot_count >= engine.shared["handles"].header.limit:
            engine.storage.request_capacity("handles", slot_count + 1)
            engine.grow_tables()

    def resume_remote_montages(self) -> None:
        """Call after the prediction has caught up, so that other actors' montages play on."""
        self._plays_remote_montages = len(self._animated_slots) > 0

    def predict_step(self, dt: float) -> list[Table]:
        """Step without systems or other players' projectiles, and return the step's cues."""
        engine = self._engine
        self._hide_remote_projectiles()
        flicks = floor(dt * self._time_scale * FLICKS_PER_SECOND + 0.5) * self._has_shared_clock
        if status := engine.call_kernel(_STEP, min(flicks, MAX_FLICKS - engine.clock.now)):
            engine.run_frame(status)
        if self._plays_remote_montages:
            self._advance_remote_montages(flicks)
        return (
            self._prediction_feed.take()
            if engine.storage.partitions[0]["cues"].header.count
            else []
        )

    def set_options(self, time_scale: float, root_motion: bool, has_shared_clock: bool) -> None:
        self.time_scale, self.root_motion = time_scale, root_motion
        self._set_clock("shared" if has_shared_clock else "per_actor")

    def _hide_remote_projectiles(self) -> None:
        self._engine.shared["projectiles"].header.count -= self._remote_projectile_count
        self._remote_projectile_count = 0

    def write_transforms(self, slots: Array, transforms: Array) -> None:
        """Write x, z, y and yaw, the rows of `transforms`, to the bodies in `slots`."""
        bodies = self._engine.shared["bodies"].rows
        for key, column in zip(("x", "z", "y", "yaw"), transforms, strict=True):
            bodies[key][slots] = column
        self._engine.invalidate_bvh()

    def create_projectile_rows(self, keys: Array, fields: Array, source_ids: Array) -> Array:
        """Return rows for `show_projectiles` from untrusted fields, or raise ValueError."""
        rows = np.zeros(len(keys), get_dtype(Projectile))
        if not len(rows):
            return rows
        if not (
            is_in_range(fields[Column.KIND], 0, len(self.catalog.delivery_names) - 1)
            and is_in_range(fields[Column.ABILITY], NONE, len(self.catalog.abilities) - 1)
        ):
            raise ValueError("a projectile has an unknown delivery or ability")
        rows["id"], rows["source"], rows["sender"] = keys - PROJECTILE_KEY, source_ids, source_ids
        rows["delivery"], rows["ability"] = fields[Column.KIND], fields[Column.ABILITY]
        rows["team"], rows["zone"] = fields[Column.TEAM], fields[Column.ZONE]
        rows["radius"] = fields[Column.RADIUS] / POSITION_STEPS
        rows["speed"] = fields[Column.SPEED] / POSITION_STEPS
        rows["remaining_distance"] = fields[Column.RANGE] / POSITION_STEPS
        rows["remaining_hits"] = 1
        return rows

    def show_projectiles(self, rows: Array, transforms: Array) -> None:
        """Add other actors' projectiles until the next step, which does not simulate them."""
        self._hide_remote_projectiles()
        if not len(rows):
            return
        rows["x"], rows["z"], rows["y"], yaws = transforms
        rows["heading_x"], rows["heading_z"] = np.sin(yaws), np.cos(yaws)
        engine, buffer = self._engine, self._engine.shared["projectiles"]
        start, stop = buffer.header.count, buffer.header.count + len(rows)
        if stop >= buffer.header.limit:
            engine.storage.request_capacity("projectiles", stop + 1)
            engine.grow_tables()
        buffer.bytes[start * buffer.itemsize : stop * buffer.itemsize] = rows.view(np.uint8)
        buffer.header.count, self._remote_projectile_count = stop, len(rows)

    def change_obstacles(self, removed_ids: Array | None, added: Columns) -> None:
        """Apply untrusted changes, or raise ValueError. None removes every obstacle."""
        columns = {f"obstacles.{key}": column for key, column in added.items()}
        added = read_tables(columns, {"obstacles": TABLES["obstacles"]}, self._names)["obstacles"]
        check_obstacle_shapes(added)
        obstacles = self._engine.obstacles
        obstacles = (
            EMPTY_OBSTACLES
            if removed_ids is None
            else obstacles.remove_ids(np.unique(np.append(removed_ids, added["id"])))
        )
        if len(added["id"]):
            obstacles = obstacles.add_rows(import_obstacles(added))
        install_obstacles(self._engine, obstacles)

    def publish_cues(self, tables: list[Table], has_advanced: bool) -> None:
        """Give an update's cues to the feeds and to `results`, then run the result systems."""
        self._published_cues = tables
        for feed in self._cue_feeds:
            feed._add_tables(tables)
        if self._systems.result_systems and (tables or has_advanced):
            self._systems.run_result_systems(self)
