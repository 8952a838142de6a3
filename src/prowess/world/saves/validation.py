"""Validates stored tables independently of the catalog. `reconciliation` handles the rest.

A network client validates a small state in every snapshot, so the checks skip empty tables.
"""

from typing import Any

import numpy as np

from prowess.kernel.layout.enums import MAX_BUTTONS, BuiltinTerm, VariableKey
from prowess.kernel.layout.limits import MAX_HOPS, MAX_OBSTACLES, MAX_REPEATS
from prowess.kernel.layout.state import SLOT_BITS, SLOT_MASK
from prowess.kernel.layout.tasks import TaskType
from prowess.world.saves.container import create_corruption_error
from prowess.world.saves.json_values import decode_value
from prowess.world.saves.name_mapping import ASSET_GROUPS, DERIVED_GROUPS, LABEL_GROUPS, NameLists
from prowess.world.state.columns import pack_owner_keys
from prowess.world.state.schema import (
    ITEM_NAME_GROUPS,
    MAX_INT,
    NOTIFICATION_KIND,
    NOTIFICATION_NAME_GROUPS,
    PERSISTENT_VARIABLE_TABLES,
    QUEUES,
    SUBJECT_NAME_GROUPS,
    TABLES,
    Array,
    Columns,
    Field,
    State,
    TableSchema,
    count_rows,
    count_slots,
    has_request_type,
    is_ability_request,
)
from prowess.world.state.terrain import find_invalid_shapes

MAX_NAME_LENGTH = 2000
_MAX_LOOP_LENGTH = 24  # up to this length, a Python loop is faster than two NumPy reductions
_ACTOR_TABLES = [
    table
    for table, schema in TABLES.items()
    if schema.parent == "actors" and table not in ("tags", "states")
]
_ACTOR_REFERENCES = [
    (table, key)
    for table, schema in TABLES.items()
    for key, field in schema.fields.items()
    if field.is_actor_reference
]


def require_valid(condition: Any, reason: str) -> None:
    if not (condition.all() if isinstance(condition, np.ndarray) else condition):
        raise create_corruption_error(reason)


def read_header_value(
    header: dict[str, Any], key: str, value_type: type, minimum: Any = None, maximum: Any = None
) -> Any:
    value = header.get(key)
    is_valid = type(value) is value_type and (minimum is None or minimum <= value <= maximum)
    require_valid(is_valid, f"its header has no valid {key!r}")
    return value


def read_optional_header_value(header: dict[str, Any], key: str, value_type: Any) -> Any:
    """Return the nested value of `key`, or None if the header lacks it."""
    try:
        return decode_value(header.get(key), value_type | None)
    except ValueError:
        raise create_corruption_error(f"its header has no valid {key!r}") from None


def read_names(header: dict[str, Any]) -> NameLists:
    stored_lists = read_header_value(header, "names", dict)
    names = {
        group: read_header_value(stored_lists, group, list)
        for group in (*ASSET_GROUPS, *LABEL_GROUPS, *DERIVED_GROUPS)
    }
    for group, group_names in names.items():
        are_strings = all(
            type(name) is str and len(name) <= MAX_NAME_LENGTH for name in group_names
        )
        require_valid(
            are_strings and len(set(group_names)) == len(group_names),
            f"its list of {group} is not a list of unique names",
        )
    # Built-in keys are validated by index, so no other name may map to them.
    builtin_values = ["event", "<point x>", "<point z>", "<hop>", "<item>", "<ability>"]
    require_valid(
        names["values"][: len(builtin_values)] == builtin_values,
        "its list of values lacks the built-in values",
    )
    require_valid(
        names["terms"][BuiltinTerm.TEAM :][:1] == ["<team>"],
        "its list of terms lacks the built-in terms",
    )
    require_valid(len(names["buttons"]) <= MAX_BUTTONS, f"it has over {MAX_BUTTONS} buttons")
    return names


def is_in_range(column: Array, minimum: Any, maximum: Any) -> bool:
    """Return True if every value is within the inclusive bounds. NaN is out of range."""
    if len(column) > _MAX_LOOP_LENGTH:
        return bool(minimum <= column.min().item() and column.max().item() <= maximum)
    for value in column.tolist():
        if not minimum <= value <= maximum:
            return False
    return True


def _read_column(name: str, column: Array, field: Field, names: NameLists) -> Array:
    kind, minimum, maximum = field.dtype[0], field.minimum, field.maximum
    if kind == "?":
        kind, minimum, maximum = "u", 0, 1
    elif field.name_group:
        maximum = len(names[field.name_group]) - 1
    if column.dtype.kind != kind:
        raise create_corruption_error(f"{name} has the wrong type")
    if minimum is not None and not is_in_range(column, minimum, maximum):
        raise create_corruption_error(f"{name} has a value outside {minimum} to {maximum}")
    return column.astype(field.dtype, copy=False)


def _read_table(table: str, schema: TableSchema, columns: Columns, names: NameLists) -> Columns:
    rows: Columns = {}
    row_count = None
    for key, field in schema.fields.items():
        name = f"{table}.{key}"
        stored = columns.pop(name, None)
        if stored is not None:
            column = rows[key] = _read_column(name, stored, field, names)
        else:
            count = 0 if field.default is None else row_count or 0
            column = rows[key] = np.full(count, field.default or 0, field.dtype)
        if row_count is None:
            row_count = len(column)
        elif len(column) != row_count:
            raise create_corruption_error(f"the columns of {table} differ in length")
    return rows


def read_tables(columns: Columns, tables: dict[str, TableSchema], names: NameLists) -> State:
    """Remove the columns of `tables` from `columns`, check their ranges, and return them."""
    state: State = {}
    stored_tables = {name.partition(".")[0] for name in columns}
    for table, schema in tables.items():
        if table not in stored_tables:
            state[table] = schema.empty_columns.copy()
            continue
        rows = state[table] = _read_table(table, schema, columns, names)
        if schema.parent and len(owners := rows["owner"]):
            require_valid(
                (len(owners) == 1 or (owners[1:] >= owners[:-1]).all())
                and owners[-1] < count_rows(state[schema.parent]),
                f"{table}.owner is unsorted or out of range",
            )
    return state


def _is_unique(numbers: Array) -> bool:
    if len(numbers) < 2:
        return True
    numbers = np.sort(numbers, kind="stable")
    return bool((numbers[1:] != numbers[:-1]).all())


def _check_variables(table: str, rows: Columns, names: NameLists) -> None:
    """Check the keys, and the values that the kernel uses as indices or counts."""
    keys, values = rows["key"], rows["value"]
    if not len(keys):
        return
    require_valid(
        is_in_range(keys, -len(names["values"]), len(names["terms"]) - 1), f"{table} has a bad key"
    )
    x_owners, z_owners = (
        rows["owner"][keys == key] for key in (VariableKey.POINT_X, VariableKey.POINT_Z)
    )
    require_valid(np.array_equal(x_owners, z_owners), f"{table} has a point with one coordinate")
    for key, minimum, maximum in (
        (VariableKey.ABILITY, -1, len(names["abilities"]) - 1),
        (VariableKey.HOP, 0, MAX_HOPS),
        (VariableKey.ITEM, -1, 2**40),
        (BuiltinTerm.TEAM, -MAX_INT - 1, MAX_INT),
    ):
        key_values = values[keys == key]
        if not len(key_values):
            continue
        if key == BuiltinTerm.TEAM:
            key_values = key_values[~np.isnan(key_values)]
        require_valid(
            is_in_range(key_values, minimum, maximum), f"{table} has a value out of range"
        )


def check_requests(state: State, names: NameLists) -> None:
    rows, variables = state["requests"], state["request_values"]
    if not count_rows(rows):
        return
    _check_variables("request_values", variables, names)
    for group, request_types in SUBJECT_NAME_GROUPS.items():
        subjects = rows["subject"][has_request_type(rows, request_types)]
        require_valid(
            is_in_range(subjects, 0, len(names[group]) - 1), f"a request names unknown {group}"
        )
    for group, request_types in ITEM_NAME_GROUPS.items():
        items = variables["value"][
            has_request_type(rows, request_types)[variables["owner"]]
            & (variables["key"] == VariableKey.ITEM)
        ]
        require_valid(
            is_in_range(items, 0, len(names[group]) - 1), f"a request lists unknown {group}"
        )


def _check_queues(state: State) -> None:
    rows = state["requests"]
    if not count_rows(rows):
        return
    in_ability_queue, in_effect_queue = (
        rows["queue"] == QUEUES.index(queue) for queue in ("ability_requests", "effect_requests")
    )
    is_ability_type = is_ability_request(rows)
    is_delivery_or_spawn = has_request_type(rows, (TaskType.DELIVER, TaskType.SPAWN))
    require_valid(
        ~has_request_type(rows, (TaskType.INITIALIZE,)),
        "a request is of a kind that is never queued",
    )
    is_valid = is_ability_type[in_ability_queue].all()
    is_valid &= not (is_ability_type | is_delivery_or_spawn)[in_effect_queue].any()
    is_valid &= not (rows["captured"] & (in_ability_queue | in_effect_queue)).any()
    require_valid(is_valid, "a request is in the wrong queue")
    # These run even for a despawned actor, using its slot and its partition.
    is_own_request = (rows["actor"] == rows["sender"]) & (rows["actor"] & SLOT_MASK > 0)
    require_valid(is_own_request[is_delivery_or_spawn], "a delivery or spawn has no actor")


def _check_projectiles(state: State) -> None:
    projectiles, clock = state["projectiles"], state["clock"]
    frames, ids = projectiles["frame"], projectiles["id"]
    if not len(ids):
        return
    require_valid(projectiles["sender"] & SLOT_MASK > 0, "a projectile has no sender")
    require_valid(
        (frames[1:] >= frames[:-1]).all() and is_in_range(frames, 0, clock["frame"][0]),
        "projectiles.frame is unsorted or in the future",
    )
    require_valid(
        _is_unique(ids[ids != 0]) and is_in_range(ids, 0, clock["projectile_count"][0]),
        "projectiles.id has a duplicate or was never allocated",
    )


def _check_actors(state: State, names: NameLists) -> None:
    actors, clock = state["actors"], state["clock"]
    count, ids = count_rows(actors), np.abs(actors["id"])
    require_valid(count_rows(clock) == 1, "it has no clock")
    slots, slot_count = ids & SLOT_MASK, count_slots(state)
    require_valid(slot_count <= min(SLOT_MASK, clock["spawned"][0] + 1), "it has too many actors")
    require_valid(
        (slots[1:] > slots[:-1]).all() and is_in_range(slots, 1, slot_count - 1),
        "an actor's id does not match its slot",
    )
    require_valid(
        is_in_range(ids >> SLOT_BITS, 1, clock["spawned"][0]), "an actor was never spawned"
    )
    expected_count = count * len(names["attributes"])
    require_valid(
        count_rows(state["attributes"]) == expected_count,
        f"it has {count_rows(state['attributes']):,} attribute values, not {expected_count:,}",
    )
    is_despawned, free_slots = actors["id"] < 0, state["graves"]
    if count_rows(free_slots) or is_despawned.any():
        slots_match = np.array_equal(np.sort(free_slots["slot"]), slots[is_despawned])
        require_valid(slots_match, "its free slots do not match its despawned actors")
        require_valid(
            ~(is_despawned & (actors["disabled"] | actors["doomed"])),
            "a despawned actor is disabled or scheduled to despawn",
        )
        for table in _ACTOR_TABLES:
            require_valid(~is_despawned[state[table]["owner"]], f"a despawned actor has {table}")
    for table, key in _ACTOR_REFERENCES:
        ids = state[table][key]
        if len(ids) and not is_in_range(ids & SLOT_MASK, 0, slot_count - 1):
            raise create_corruption_error(f"{table}.{key} refers to an unallocated slot")


def get_actor_times(state: State) -> Array:
    """Return each actor's own time, which stops while the actor is disabled."""
    controls, disabled = state["controls"], state["actors"]["disabled"]
    disabled_times = np.zeros(len(disabled), np.int64)
    disabled_times[controls["owner"]] = controls["frozen_at"]
    return np.where(disabled, disabled_times, state["clock"]["now"][0])


def _check_actor_lists(state: State, names: NameLists) -> None:
    next_ids, now = state["actors"]["next_id"], state["clock"]["now"][0]
    for table, key in (("effects", "id"), ("runs", "id"), ("playbacks", "run")):
        if count_rows(rows := state[table]):
            require_valid(
                rows[key] <= next_ids[rows["owner"]], f"{table} has an id that was never allocated"
            )
    for table, key in (("effects", "id"), ("runs", "id"), ("loose_tags", "tag")):
        require_valid(
            count_rows(state[table]) < 2 or _is_unique(pack_owner_keys(state[table], key)),
            f"an actor has a duplicate {table}.{key}",
        )
    require_valid(_is_unique(state["controls"]["owner"]), "an actor has two sets of controls")
    require_valid(
        is_in_range(state["controls"]["frozen_at"], 0, now), "an actor is disabled in the future"
    )
    waits, notifications, effects = state["waits"], state["notes"], state["effects"]
    if count_rows(waits):
        require_valid(
            np.isin(pack_owner_keys(waits, "run"), pack_owner_keys(state["runs"], "id")),
            "a wait has no ability",
        )
    if count_rows(notifications):
        groups = [NOTIFICATION_NAME_GROUPS[kind] for kind in NOTIFICATION_KIND.members]
        limits = np.array([len(names[group]) for group in groups])[notifications["kind"]]
        require_valid(notifications["subject"] < limits, "notes.subject has a value out of range")
    # Overdue stacks expire one at a time, so too many would stall a step.
    is_overdue = (effects["stacks"] > MAX_REPEATS) & (effects["end"] < now)
    if is_overdue.any():
        owners = effects["owner"][is_overdue]
        require_valid(
            effects["end"][is_overdue] >= get_actor_times(state)[owners],
            f"an expired effect has over {MAX_REPEATS:,} stacks",
        )
    playbacks = state["playbacks"]
    if count_rows(playbacks):
        is_in_past = playbacks["played_at"] <= get_actor_times(state)[playbacks["owner"]]
        require_valid(
            is_in_past & (playbacks["since"] <= playbacks["played_at"]),
            "playbacks.played_at is before its start or in the future",
        )


def check_obstacle_shapes(obstacles: Columns) -> None:
    require_valid(count_rows(obstacles) <= MAX_OBSTACLES, "it has too many obstacles")
    require_valid(~find_invalid_shapes(obstacles), "an obstacle is neither a segment nor a circle")


def _check_terrain(state: State) -> None:
    if len(ids := state["obstacles"]["id"]):
        check_obstacle_shapes(state["obstacles"])
        require_valid(
            (np.diff(ids) > 0).all() and is_in_range(ids, 1, state["clock"]["obstacle_count"][0]),
            "obstacles.id is unsorted or was never allocated",
        )
    require_valid(_is_unique(state["moves"]["owner"]), "an actor has two moves")


def read_state(columns: Columns, names: NameLists) -> State:
    state = read_tables(columns, TABLES, names)
    _check_actors(state, names)
    _check_actor_lists(state, names)
    for table in PERSISTENT_VARIABLE_TABLES:
        _check_variables(table, state[table], names)
    check_requests(state, names)
    _check_queues(state)
    _check_projectiles(state)
    _check_terrain(state)
    return state
