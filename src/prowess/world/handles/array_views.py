"""NumPy views of the state, for a game's own NumPy and Numba code."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from prowess.arguments import Floats, Integers
from prowess.world.handles.body_fields import view_positions
from prowess.world.handles.coded_arrays import CodedArray
from prowess.world.runtime.engine import Engine, create_weak_callback
from prowess.world.runtime.exported_arrays import ExportedArrays


class ArrayViews(NamedTuple):
    """Views with one row for each slot. Get new ones after a spawn or step, which may reallocate.

    `position` and `yaw` are writable until then. Attributes change only through requests, so that
    clamps, derived values and states stay consistent.
    """

    ids: Integers
    """The `id` of the actor in each slot; 0 or less where there is none."""
    base: Floats
    """Indexed by slot and attribute, like `current`. The column is `catalog.attributes.id(...)`."""
    current: Floats
    position: Floats
    yaw: Floats
    radius: Floats
    team: NDArray[Any]
    zone: NDArray[Any]
    kind: NDArray[Any]


def _make_read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def get_array_views(engine: Engine) -> ArrayViews:
    engine.check_not_busy()
    engine.has_exported_arrays = True
    engine.invalidate_bvh()
    shared, attribute_count = engine.shared, engine.storage.attribute_count
    slot_count = shared["handles"].header.count
    values = (
        shared["values"].rows[: slot_count * attribute_count].reshape(slot_count, attribute_count)
    )
    if engine.exported_arrays is None:
        engine.exported_arrays = ExportedArrays(
            shared["bodies"], create_weak_callback(engine.invalidate_bvh)
        )
    bodies = engine.exported_arrays.memory.view(shared["bodies"].rows.dtype)[:slot_count]
    rows = shared["bodies"].rows[:slot_count]
    return ArrayViews(
        _make_read_only(shared["handles"].rows[:slot_count]),
        _make_read_only(values["base"]),
        _make_read_only(values["current"]),
        engine.exported_arrays.add_view(view_positions(bodies)),
        engine.exported_arrays.add_view(bodies["yaw"]),
        _make_read_only(rows["radius"]),
        _make_read_only(rows["team"]),
        _make_read_only(rows["zone"]),
        CodedArray.from_codes(_make_read_only(rows["kind"]), engine.catalog.kinds),
    )
