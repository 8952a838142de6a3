"""Decodes the kernel's metric columns."""

from collections.abc import Sequence
from typing import NamedTuple

from prowess.arguments import Floats
from prowess.bake import Catalog
from prowess.kernel.layout.enums import FLICKS_PER_SECOND, NONE
from prowess.kernel.layout.fights import CONDITION_FALSE, TARGET_KIND_SHIFT, Measure
from prowess.world.fights.lineup import Group
from prowess.world.runtime.engine import Engine
from prowess.world.state.enum_names import MEASURE_NAMES, OUTCOME_NAMES, PROBLEM_KIND_NAMES


class Column(NamedTuple):
    """The key of a metric. `detail` is an attribute, a reason, a `let` name or a target."""

    group: str
    measure: str
    ability: str
    effect: str
    detail: str


class Tallies(NamedTuple):
    """Metrics by column and fight. Durations are in seconds, and complete once a fight is over."""

    columns: list[Column]
    totals: Floats
    counts: Floats


def _decode_column(catalog: Catalog, groups: Sequence[Group], key: int, cause: int) -> Column:
    measure, group_index, code = Measure(key & 0xFF), key >> 8 & 0xFFFFFF, key >> 32
    ability_index, effect_index = (cause >> 32) - 1, (cause & 0xFFFFFFFF) - 1
    detail = ""
    if measure in (Measure.REFUSED, Measure.RESISTED):
        detail = "when" if code == CONDITION_FALSE else OUTCOME_NAMES[code]
    elif measure == Measure.LET:
        detail = catalog.values[code]
    elif measure == Measure.DEALT:
        kind_number, target_index = divmod(code, 1 << TARGET_KIND_SHIFT)
        detail = groups[target_index].name
        if kind_number:
            detail += f"'s {catalog.kinds[kind_number - 1]}"
    elif measure == Measure.STOPPED:
        detail = PROBLEM_KIND_NAMES[code]
    elif Measure.DAMAGE <= measure <= Measure.WASTED or measure == Measure.LEFT:
        detail = catalog.attributes[code]
    return Column(
        groups[group_index].name,
        MEASURE_NAMES[measure],
        "" if ability_index == NONE else catalog.abilities[ability_index],
        "" if effect_index == NONE else catalog.effects[effect_index],
        detail,
    )


def read_metrics(engine: Engine, groups: Sequence[Group], fight_count: int) -> Tallies:
    """Return a copy of the metrics, with the columns sorted."""
    keys = engine.shared["metric_columns"].used_rows
    columns = [
        _decode_column(engine.catalog, groups, key, cause) for key, cause, _ in keys.tolist()
    ]
    order = sorted(range(len(columns)), key=columns.__getitem__)
    metrics = engine.shared["metrics"].used_rows.reshape(len(columns), fight_count)
    totals = metrics["total"][order]
    is_duration = keys["key"][order] & 0xFF <= Measure.REFUSED
    totals[is_duration] /= FLICKS_PER_SECOND
    return Tallies([columns[index] for index in order], totals, metrics["count"][order])
