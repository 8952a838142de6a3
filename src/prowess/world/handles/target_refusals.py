"""The cause of an activation's `target` outcome."""

from math import isnan
from typing import Any, NamedTuple

from prowess.bake import Catalog
from prowess.kernel.layout.enums import NONE
from prowess.world.state.enum_names import TARGET_CAUSE_NAMES

_MESSAGES = {
    "missing": "the target is missing",
    "out_of_range": "the target is out of range: its distance is {distance:g}, the range {range:g}",
    "untargetable": "the target is untargetable: it has {tag}",
    "require_target": "the target does not match `require_target`",
    "out_of_sight": "the target is out of sight",
    "height": "the target is too far above or below",
}


class TargetRefusal(NamedTuple):
    """Why an activation's target was refused. `str` returns a sentence."""

    cause: str
    """`missing`, `out_of_range`, `untargetable`, `require_target`, `out_of_sight` or `height`."""
    distance: float | None = None
    """For `out_of_range`: from the owner's centre to the target's edge, or to the point."""
    range: float | None = None
    tag: str | None = None
    """For `untargetable`: the state that the target is in."""

    def __str__(self) -> str:
        return _MESSAGES[self.cause].format(**self._asdict())


class RefusalRow(NamedTuple):
    """The fields of a `TargetRefusalResult` that describe its cause."""

    cause: int
    distance: float
    range: float
    tag: int


def create_target_refusal(catalog: Catalog, row: Any) -> TargetRefusal:
    """Convert `row`: a `RefusalRow`, a `TargetRefusalResult` or a record of a `recarray`."""
    distance = None if isnan(row.distance) else float(row.distance)
    max_distance = None if isnan(row.range) else float(row.range)
    tag = None if row.tag == NONE else catalog.states[row.tag]
    return TargetRefusal(TARGET_CAUSE_NAMES[row.cause], distance, max_distance, tag)
