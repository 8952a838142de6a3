"""The vertical spans of actors."""

from prowess.kernel.intrinsics import inline_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import Body
from prowess.kernel.layout.tables import Tables


@inline_function
def has_height(tables: Tables, body: Body) -> bool:
    return body.kind != NONE and tables.kinds[body.kind].has_height


@inline_function
def get_height(tables: Tables, body: Body) -> float:
    return tables.kinds[body.kind].height if body.kind != NONE else 0.0


@inline_function
def get_middle_y(tables: Tables, body: Body) -> float:
    return body.y + get_height(tables, body) / 2


@inline_function
def compute_vertical_gap(tables: Tables, body: Body, min_y: float, max_y: float) -> float:
    """Return the gap between the span of `body` and [`min_y`, `max_y`]; negative on overlap."""
    return max(body.y - max_y, min_y - body.y - get_height(tables, body))
