"""Bakes a kind's height, movement and tactics, and validates obstacles."""

from math import dist

from prowess.assets import ActorKind, Movement, Obstacle
from prowess.assets.loading.source_tree import KeyPath
from prowess.bake.context import BakeContext
from prowess.bake.magnitudes import bake_magnitude, check_minimum
from prowess.bake.scopes import FormulaContext, Scope
from prowess.bake.table_builder import BakedMagnitude, RowFields
from prowess.kernel.layout.enums import NONE, Opcode, TermType
from prowess.kernel.layout.limits import MIN_OBSTACLE_SIZE
from prowess.kernel.layout.terrain import POINT_Y_NAME
from prowess.kernel.layout.time_units import convert_to_flicks


def check_obstacles(context: BakeContext, obstacles: list[Obstacle], path: KeyPath) -> bool:
    """Report the obstacles that have no size or block nothing. Return True if there is none."""
    error_count = context.log.error_count
    for index, obstacle in enumerate(obstacles):
        item_path = (*path, index)
        size = dist(*obstacle.segment) if obstacle.segment else obstacle.radius
        if size is None:
            context.report_missing_key(item_path, "a circle requires `radius`", "Add `radius`.")
        elif size < MIN_OBSTACLE_SIZE:
            noun, key = ("length", "segment") if obstacle.segment else ("radius", "radius")
            cause = f"the {noun} {size:g} is below the minimum of {MIN_OBSTACLE_SIZE:g}"
            context.log.add_error("bad-value", (*item_path, key), cause, "Enlarge or remove it.")
        if not obstacle.blocks:
            hint = "List movement, projectiles or sight."
            context.log.add_error("bad-value", (*item_path, "blocks"), "the list is empty", hint)
    return context.log.error_count == error_count


def check_move_tactic(context: BakeContext, move: Movement, has_speed: bool, path: KeyPath) -> None:
    """`has_speed` is True if the actor's kind provides a speed."""
    if move.min_range > move.range:
        cause = f"{move.min_range:g} exceeds `range`, which is {move.range:g}"
        context.log.add_error("bad-value", (*path, "min_range"), cause, "Increase `range`.")
    if move.speed is None and not has_speed:
        hint = "Add `speed`, or give the kind `movement: {speed: ...}`."
        context.report_missing_key(path, "`move` has no speed", hint)


def _find_read_attribute(context: BakeContext, magnitude: BakedMagnitude) -> int:
    """Return the attribute whose current value is the whole of `magnitude`, or NONE."""
    code = context.tables["code"][slice(*magnitude.code)]
    if len(code) != 1 or code[0][0] != Opcode.READ:
        return NONE
    term = context.tables["terms"][code[0][1]]
    return int(term["asset_index"]) if term["term_type"] == TermType.CURRENT else NONE


def bake_kind_movement(context: BakeContext, kind: ActorKind, path: KeyPath) -> RowFields:
    """Return the fields of `ActorKind` for `height`, `movement`, `move` and `rethink`."""
    scope, move = Scope(FormulaContext.CASTER), kind.move or Movement()
    speed_path = (*path, "move", "speed")
    authored_speed, speed = move.speed, bake_magnitude(context, move.speed, scope, speed_path)
    if kind.movement is not None:
        authored_speed, speed_path = kind.movement.speed, (*path, "movement", "speed")
        speed = bake_magnitude(context, authored_speed, scope, speed_path)
    if authored_speed is not None:
        check_minimum(context, speed, authored_speed, speed_path, 0.0)
    if kind.move is not None:
        check_move_tactic(context, kind.move, kind.movement is not None, (*path, "move"))
    has_tactics = kind.move is not None or kind.foe is not None
    if kind.rethink and not has_tactics:
        context.report_useless_key((*path, "rethink"), "without `foe` or `move`", "Add one.")
    return {
        "height": kind.height or 0.0,
        "has_height": kind.height is not None,
        "has_movement": kind.movement is not None or kind.move is not None,
        "collides": kind.movement is not None and kind.movement.collide,
        "speed": speed,
        "speed_attribute": _find_read_attribute(context, speed),
        "has_tactics": has_tactics,
        "follows_foe": kind.move is not None,
        "min_range": move.min_range,
        "max_range": move.range,
        "rethink_flicks": convert_to_flicks(kind.rethink),
    }


def intern_point_y(context: BakeContext) -> int:
    """Return the variable key of a point's y, or 0 if no kind or delivery has a height.

    Only such catalogs have the key, so the requests of all others keep their stored form.
    """
    rows = [*context.tables["kinds"], *context.tables["deliveries"]]
    return context.intern_caller_value(POINT_Y_NAME) if any(r["has_height"] for r in rows) else 0
