"""Writes the kernel's agent tables, and converts actions to its inputs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import check_integers
from prowess.kernel.layout.agents import SAVED_COUNT_CAPACITY
from prowess.world.runtime.engine import Engine


def install_tables(engine: Engine, tables: Mapping[str, Any]) -> None:
    """Replace each table's rows. An integer stands for that many zeroed rows."""
    row_counts = {
        name: rows if isinstance(rows, int) else len(rows) for name, rows in tables.items()
    }
    if any(count >= engine.shared[name].header.limit for name, count in row_counts.items()):
        for name, row_count in row_counts.items():
            engine.storage.request_capacity(name, row_count + 1)
        engine.grow_tables()
    for name, rows in tables.items():
        buffer = engine.shared[name]
        buffer.header.count = row_counts[name]
        if isinstance(rows, int):
            buffer.bytes[: rows * buffer.itemsize] = 0
        elif len(rows):
            buffer.used_rows[:] = rows


def install_agent_tables(
    engine: Engine, tables: Mapping[str, Any], config: Mapping[str, Any], squad_count: int
) -> None:
    agent_row_count = squad_count * len(tables["agent_specs"])
    seat_row_count = squad_count * config["seat_count"] + 1
    scratch_row_counts = {
        "seat_states": seat_row_count,
        "seat_blocks": seat_row_count * config["block_size"],
        "seat_values": seat_row_count * len(tables["seat_formulas"]),
        "agent_states": agent_row_count,
        "holding_agents": agent_row_count,
        "observed_seats": agent_row_count * config["max_block_count"],
        "observed_distances": config["max_block_count"],
        "saved_row_counts": SAVED_COUNT_CAPACITY,
    }
    install_tables(engine, scratch_row_counts | dict(tables))
    buffer = engine.shared["agent_config"]
    buffer.bytes[:] = 0
    for field, value in {**config, "squad_count": squad_count}.items():
        buffer.rows[field][:1] = [value]


def check_actions(
    actions: Any, count: int, action_count: int, input_fields: tuple[str, ...]
) -> NDArray[Any]:
    """Return `count` actions as an array.

    With `input_fields`, an action is those numbers, and then a score for each discrete action.
    """
    values = np.asarray(actions)
    if not input_fields:
        if values.size != count:
            raise ValueError(
                f"Expected {count:,} actions, one for each agent, not {values.size:,}."
            )
        return check_integers(values.reshape(-1), count, "Actions", 0, action_count - 1)
    size = len(input_fields) + action_count
    if (
        values.shape[-1:] != (size,)
        or values.size != count * size
        or values.dtype.kind not in "fiu"
    ):
        raise ValueError(
            f"Actions must be numbers of shape ({count}, {size}), not {values.dtype} of shape "
            f"{values.shape}: {', '.join(input_fields)}, and {action_count} scores."
        )
    if not np.isfinite(values).all():
        raise ValueError("Actions must be finite, but some are NaN or infinite.")
    return values


def write_actions(
    states: NDArray[Any], actions: Any, masks: NDArray[np.int8], input_fields: tuple[str, ...]
) -> None:
    """Write `actions` to rows of `agent_states`, which are indexed by squad and agent."""
    values = check_actions(actions, states.size, masks.shape[-1], input_fields)
    if not input_fields:
        states["action_index"] = values.reshape(states.shape)
        return
    values = values.reshape(*states.shape, -1)
    for column, field in enumerate(input_fields):
        states[field] = values[..., column].clip(-1, 1)
    states["action_index"] = np.where(masks, values[..., len(input_fields) :], -np.inf).argmax(-1)
