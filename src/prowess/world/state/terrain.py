"""Installs obstacles in the kernel's tables, and converts terrain state to and from columns."""

import numpy as np

from prowess.kernel.layout.commands import Command
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.limits import MAX_OBSTACLE_COORDINATE, MIN_OBSTACLE_SIZE
from prowess.kernel.layout.state import SLOT_MASK
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.obstacle_sets import (
    EMPTY_LAYER,
    EMPTY_OBSTACLES,
    OBSTACLE_DTYPE,
    ObstacleLayer,
    ObstacleSet,
    Rows,
)
from prowess.world.state.schema import TABLES, Array, Columns, State, count_rows, count_slots


def _write_layer(engine: Engine, layer_index: int, first_row: int, layer: ObstacleLayer) -> None:
    buffer, row_count = engine.shared["obstacles"], first_row + len(layer.rows)
    if row_count >= buffer.header.limit:
        engine.storage.request_capacity("obstacles", row_count + 1)
        engine.grow_tables()
    buffer.bytes[first_row * buffer.itemsize : row_count * buffer.itemsize] = layer.rows.view(
        np.uint8
    )
    buffer.header.count = row_count
    engine._run_command(Command.INDEX_OBSTACLES, first_row, layer_index)


def _write_changes(engine: Engine, old: ObstacleSet | None, new: ObstacleSet) -> None:
    """Update the kernel's tables from `old`, or from unknown contents if that is None."""
    terrain = engine.shared["terrain"].rows
    terrain["blocks"] = 0
    if old is None or new.base is not old.base:
        _write_layer(engine, 0, 0, new.base)
        old = EMPTY_OBSTACLES
    if new.recent is not old.recent:
        _write_layer(engine, 1, len(new.base.rows), new.recent)
    blocks = engine.shared["obstacles"].rows["blocks"]
    for row in old.removed_rows ^ new.removed_rows:
        blocks[row] = 0 if row in new.removed_rows else new.base.rows["blocks"][row]
    terrain["revision"], terrain["blocks"] = new.revision, new.base.blocks | new.recent.blocks


def install_obstacles(engine: Engine, obstacles: ObstacleSet) -> None:
    """Make `obstacles` current. Only a layer that differs is copied and indexed."""
    if obstacles is engine.obstacles:
        return
    try:
        _write_changes(engine, engine.obstacles, obstacles)
    except BaseException:
        _write_changes(engine, None, engine.obstacles)
        raise
    engine.obstacles = obstacles


def add_obstacle_rows(engine: Engine, rows: Rows) -> None:
    """Give `rows` the next ids, and add them."""
    rows["id"] = engine.clock.obstacle_count + 1 + np.arange(len(rows))
    install_obstacles(engine, engine.obstacles.add_rows(rows))
    engine.clock.obstacle_count += len(rows)


def find_invalid_shapes(obstacles: Rows | Columns) -> Array:
    """Return a mask of those that are neither a segment nor a circle of the minimum size."""
    lengths = np.hypot(
        obstacles["end_x"] - obstacles["start_x"], obstacles["end_z"] - obstacles["start_z"]
    )
    radii = obstacles["radius"]
    is_circle = (lengths == 0) & (radii >= MIN_OBSTACLE_SIZE) & (radii <= MAX_OBSTACLE_COORDINATE)
    return ~(is_circle | (radii == 0) & (lengths >= MIN_OBSTACLE_SIZE))


def export_obstacles(rows: Rows) -> Columns:
    return {key: rows[key].astype(field.dtype) for key, field in TABLES["obstacles"].fields.items()}


def import_obstacles(columns: Columns) -> Rows:
    rows = np.zeros(count_rows(columns), OBSTACLE_DTYPE)
    for key, column in columns.items():
        rows[key] = column
    return rows


def export_moves(engine: Engine, actor_ids: Array) -> Columns:
    """Return the nonzero `move` of each living actor. `owner` indexes `actor_ids`."""
    owners = np.flatnonzero(actor_ids > 0)
    movers, slots = engine.shared["movers"].rows, actor_ids[owners] & SLOT_MASK
    x, z = movers["move_x"][slots], movers["move_z"][slots]
    is_moving = (x != 0) | (z != 0)
    return {"owner": owners[is_moving].astype(np.int32), "x": x[is_moving], "z": z[is_moving]}


def count_mover_rows(engine: Engine, state: State) -> int:
    return count_slots(state) if engine.catalog_flags.has_movement else 0


def install_stored_obstacles(engine: Engine, columns: Columns) -> None:
    rows = import_obstacles(columns)
    if not np.array_equal(rows, engine.obstacles.rows):
        install_obstacles(engine, ObstacleSet(ObstacleLayer(rows) if len(rows) else EMPTY_LAYER))


def install_terrain_state(engine: Engine, state: State) -> None:
    """Install the moves, and number projectiles from a file that has no ids."""
    movers, moves = engine.shared["movers"], state["moves"]
    movers.header.count = count_mover_rows(engine, state)
    movers.bytes[: movers.header.count * movers.itemsize] = 0
    if count_rows(moves):
        _install_moves(engine, state)
    ids = engine.shared["projectiles"].used_rows["id"]
    if missing_count := len(ids) - int(np.count_nonzero(ids)):
        ids[ids == 0] = engine.clock.projectile_count + 1 + np.arange(missing_count)
        engine.clock.projectile_count += missing_count


def _install_moves(engine: Engine, state: State) -> None:
    movers, moves = engine.shared["movers"], state["moves"]
    # A kind may have lost its `movement` since the save.
    kinds = state["actors"]["kind"][moves["owner"]]
    can_move = (kinds != NONE) & np.append(engine.catalog.tables["kinds"]["has_movement"], 0)[kinds]
    can_move = can_move.astype(bool)
    slots = state["actors"]["id"][moves["owner"][can_move]] & SLOT_MASK
    movers.rows["move_x"][slots] = moves["x"][can_move]
    movers.rows["move_z"][slots] = moves["z"][can_move]


def check_terrain_invariants(engine: Engine) -> None:
    """Raise AssertionError if the kernel's obstacles are stale, or a `move` is longer than 1."""
    expected, installed = engine.obstacles.rows, engine.shared["obstacles"].used_rows
    if engine.shared["terrain"].rows["blocks"][0] or len(expected):
        installed = installed[installed["blocks"] != 0]
        for key in TABLES["obstacles"].fields:
            if not np.array_equal(installed[key], expected[key]):
                raise AssertionError(
                    f"The kernel's obstacles differ from the world's in `{key}`. "
                    "Please report this bug."
                )
    if engine.catalog_flags.has_movement:
        moves = export_moves(engine, engine.shared["handles"].used_rows)
        if not (np.hypot(moves["x"], moves["z"]) <= 1 + 1e-9).all():
            raise AssertionError("An actor's `move` is longer than 1. Please report this bug.")
