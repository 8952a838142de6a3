"""Validated access to an actor's position, yaw, radius, team and zone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import (
    MAX_COORDINATE,
    MAX_INTEGER,
    Floats,
    check_integer,
    check_integers,
    check_number,
    check_numbers,
    check_points,
)
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.interrupts import run_atomically
from prowess.world.state.columns import split_into_blocks

MAX_SINGLE_UPDATES = 16  # a write to more bodies invalidates the whole BVH
MIN_BYTE_GATHER_COUNT = 200  # from here, gathering positions as raw bytes is faster than as rows
_FLOAT_FIELD_LIMITS = {
    "yaw": (-1e9, 1e9),
    "radius": (0.0, MAX_COORDINATE),
    "root_motion_scale": (0.0, 1e9),
}
_INTEGER_FIELD_LIMITS = {"team": (-MAX_INTEGER, MAX_INTEGER), "zone": (0, MAX_INTEGER)}


def check_body_field(name: str, value: Any, count: int) -> Any:
    """Validate `value` for the field `name` of `count` bodies, and return it as an array."""
    if name == "position":
        return check_points(value, count, name)
    if name in _INTEGER_FIELD_LIMITS:
        return check_integers(value, count, name, *_INTEGER_FIELD_LIMITS[name])
    return check_numbers(value, count, name, *_FLOAT_FIELD_LIMITS[name])


def check_scalar_field(name: str, value: Any) -> float:
    """Validate `value` for the field `name` of one body. Raise KeyError for another name."""
    if name in _INTEGER_FIELD_LIMITS:
        return check_integer(value, name, *_INTEGER_FIELD_LIMITS[name])
    return check_number(value, name, *_FLOAT_FIELD_LIMITS[name])


def view_positions(bodies: NDArray[Any]) -> Floats:
    """Return a writable view of the (x, y, z) of each of `bodies`."""
    return bodies.view(float).reshape(-1, bodies.itemsize // 8)[:, :3]


def _write_positions(rows: NDArray[Any], slots: Any, points: Floats) -> None:
    for axis_index, axis in enumerate("xz" if points.shape[-1] == 2 else "xyz"):
        rows[axis][slots] = points[..., axis_index]


def write_body_field(engine: Engine, slots: Any, name: str, value: Any) -> None:
    """Write `value`, which `check_body_field` has validated, to the field `name` of `slots`."""
    rows = engine.shared["bodies"].rows
    if np.may_share_memory(value, rows):
        value = value.copy()
    if name != "position":
        rows[name][slots] = value
    elif isinstance(slots, slice) and value.ndim == 2:
        # In blocks, so that each body is fetched from memory once and not for each axis.
        for block in split_into_blocks(len(value)):
            _write_positions(rows[slots], block, value[block])
    else:
        _write_positions(rows, slots, value)
    if name == "yaw":
        return
    changed_slots = range(*slots.indices(len(rows))) if isinstance(slots, slice) else slots
    if len(changed_slots) > MAX_SINGLE_UPDATES:
        engine.invalidate_bvh()
    else:
        for slot in changed_slots:
            engine.mark_body_changed(slot)


def create_scalar_property(name: str, doc: str) -> Any:
    def get_field(actor: Any) -> Any:
        return getattr(actor._get_body(), name)

    def set_field(actor: Any, value: Any) -> None:
        if name != "yaw":
            actor._engine.mark_body_changed(actor._slot)  # first: a signal handler can raise
        setattr(actor._get_body(), name, check_scalar_field(name, value))

    return property(get_field, set_field, doc=doc)


def create_array_property(name: str) -> Any:
    def get_field(actors: Any) -> Any:
        bodies = actors._engine.shared["bodies"].rows
        if name != "position":
            return actors._gather_column(bodies[name])
        positions = view_positions(bodies)
        if len(actors.ids) < MIN_BYTE_GATHER_COUNT:
            return actors._gather_column(positions)
        return actors._gather_column(positions.view("V24")[:, 0]).view(float).reshape(-1, 3)

    @run_atomically
    def set_field(actors: Any, value: Any) -> None:
        write_body_field(
            actors._engine,
            actors._get_live_slots(),
            name,
            check_body_field(name, value, len(actors)),
        )

    return property(
        get_field, set_field, doc=f"A copy of each actor's {name}. Assign to write every actor's."
    )
