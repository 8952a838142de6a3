"""The `move` direction and the height of actors."""

from itertools import starmap
from math import sqrt
from typing import Any

import numpy as np

from prowess.arguments import Floats, check_ground_point, check_points
from prowess.kernel.layout.commands import ActorOperation, Command
from prowess.kernel.layout.enums import NONE
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.interrupts import run_atomically

_SET_MOVE = int(ActorOperation.SET_MOVE)
_SET_MOVE_COMMAND = int(Command.ACTOR_OPERATION) + _SET_MOVE


def _read_kind_field(engine: Engine, field: str, slots: Any) -> Any:
    """Return `field` of the kind of each of `slots`; 0 for an actor without a kind."""
    values = np.append(engine.catalog.tables["kinds"][field], 0)
    return values[engine.shared["bodies"].rows["kind"][slots]]


def _create_movement_error(engine: Engine, kind_index: int) -> ValueError:
    name = "An actor without a kind" if kind_index == NONE else engine.catalog.kinds[kind_index]
    return ValueError(f"{name} has no `movement`. Add `movement: {{speed: 4}}` to the kind.")


def _get_move(actor: Any) -> tuple[float, float]:
    slot, engine = actor._get_live_slot(), actor._engine
    if not engine.catalog_flags.has_movement:
        return 0.0, 0.0
    movers = engine.shared["movers"].rows
    return float(movers["move_x"][slot]), float(movers["move_z"][slot])


def _set_move(actor: Any, direction: Any) -> None:
    x, z = check_ground_point(direction, "move")
    engine, kind_index = actor._engine, actor._get_body().kind
    if kind_index == NONE or not engine.catalog.tables["kinds"]["has_movement"][kind_index]:
        raise _create_movement_error(engine, kind_index)
    length = max(sqrt(x * x + z * z), 1.0)
    commands = (
        (_SET_MOVE_COMMAND, actor.id, 0, 0, NONE, x / length),
        (_SET_MOVE_COMMAND, actor.id, 0, 1, NONE, z / length),
    )
    # `starmap` runs no bytecode between the calls, so no handler or thread runs there either.
    if status := min(starmap(engine.call_kernel, commands)):
        engine.handle_capacity_status(status)


def _get_moves(actors: Any) -> Floats:
    slots, engine = actors._get_live_slots(), actors._engine
    if not engine.catalog_flags.has_movement:
        return np.zeros((len(actors), 2))
    movers = engine.shared["movers"].rows
    return np.column_stack([movers["move_x"][slots], movers["move_z"][slots]])


@run_atomically
def _set_moves(actors: Any, directions: Any) -> None:
    points = check_points(directions, len(actors), "move")
    slots, engine = actors._get_live_slots(), actors._engine
    can_move = _read_kind_field(engine, "has_movement", slots)
    if not can_move.all():
        kinds = engine.shared["bodies"].rows["kind"][slots]
        raise _create_movement_error(engine, int(kinds[can_move.argmin()]))
    x, z = points[..., 0], points[..., -1]
    lengths = np.maximum(np.sqrt(x * x + z * z), 1.0)
    engine.run_actor_operation_batch(_SET_MOVE, actors.ids, 0, 0, x / lengths)
    engine.run_actor_operation_batch(_SET_MOVE, actors.ids, 0, 1, z / lengths)


ACTOR_MOVE: Any = property(
    _get_move, _set_move, doc="The lasting (x, z) direction of walking, cut to length 1."
)
ACTORS_MOVE: Any = property(
    _get_moves, _set_moves, doc="A copy of each actor's move. Assign to write every actor's."
)
ACTOR_HEIGHT: Any = property(
    lambda actor: float(_read_kind_field(actor._engine, "height", actor._get_live_slot())),
    doc="The `height` of the actor's kind.",
)
ACTORS_HEIGHT: Any = property(
    lambda actors: _read_kind_field(actors._engine, "height", actors._get_live_slots()),
    doc="The `height` of each actor's kind.",
)
