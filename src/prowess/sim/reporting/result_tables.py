"""The tables of one result: its outcome, and its breakdowns."""

from collections.abc import Iterator

from prowess.bake.baked_encounter import EVENT_INFIX
from prowess.sim.confidence_intervals import estimate_mean
from prowess.sim.reporting.cells import METRIC_LABELS, Cell, EstimateCell, Table, build_metric_cell
from prowess.sim.result import OUTCOME_METRICS, RATE_METRICS, Detail, Result

REASON_LABELS = {
    "when": "condition not met",
    "cost": "cannot pay",
    "cooldown": "on cooldown",
    "target": "no target in reach",
}


def build_overview_tables(result: Result) -> Iterator[Table]:
    is_unwinnable = bool(result.timed_out.all() and (result.winner < 0).all())
    metrics = ("dps", "dtps") if is_unwinnable else OUTCOME_METRICS
    rows: list[list[Cell]] = [
        [
            result.get_label(team),
            *(build_metric_cell(result, metric, team) for metric in metrics),
            str(result.best(team)),
            str(result.worst(team)),
        ]
        for team in result.teams
    ]
    if not is_unwinnable:
        rows.append(["Draw", EstimateCell(result.draw_rate(), "%"), None, None, None])
    headings = [
        "Team",
        *(METRIC_LABELS[metric] for metric in metrics),
        "Best seed",
        "Worst seed",
    ]
    mean_duration = build_metric_cell(result, "seconds", result.teams[0])
    note = f"{len(result):,} fights of {mean_duration} on average."
    note += " All reached the time limit." * is_unwinnable
    yield Table("teams", "Outcome", note, headings, rows, bar_column_index=1)
    rows = [
        [
            group.name,
            *(build_metric_cell(result, metric, group.name) for metric in RATE_METRICS),
            EstimateCell(estimate_mean(result.total("left", group.name)), is_precise=False),
        ]
        for group in result.groups
    ]
    headings = ["Fighter", *(METRIC_LABELS[metric] for metric in RATE_METRICS), "Health left"]
    yield Table("fighters", "Fighters", "", headings, rows, bar_column_index=1)


def _sort_details_descending(result: Result, measure: str) -> list[Detail]:
    order = {group.name: index for index, group in enumerate(result.groups)}
    return sorted(
        result.details(measure), key=lambda detail: (order[detail.group], -detail.per_fight.value)
    )


def _get_cause(detail: Detail) -> tuple[str, str, str]:
    return detail.group, detail.ability, detail.effect


def _is_crit_flag(detail: Detail) -> bool:
    name = detail.detail.lower().replace("_", "")
    return name in ("crit", "critical", "iscrit", "iscritical") and 0 <= detail.per_time.value <= 1


def _build_hit_table(result: Result) -> Table:
    crit_rates = {
        _get_cause(detail): EstimateCell(detail.per_time, "%", is_precise=False)
        for detail in result.details("let")
        if _is_crit_flag(detail)
    }
    rows: list[list[Cell]] = [
        [
            *(detail.group, detail.ability or "(no ability)", detail.effect),
            f"{detail.times:,.1f}",
            EstimateCell(detail.per_time, is_precise=False),
            crit_rates.get(_get_cause(detail)),
        ]
        for measure in ("damage", "healing")
        for detail in _sort_details_descending(result, measure)
        if detail.effect != "*"
    ]
    headings = ["Fighter", "Ability", "Effect", "Hits", "Average hit", "Crit rate"]
    note = "In each fight. The crit rate is the mean of a `let` value named crit."
    if not crit_rates:
        headings, rows = headings[:-1], [row[:-1] for row in rows]
    return Table("hits", "Hits", note, headings, rows, label_column_count=3, bar_column_index=4)


def _build_target_table(result: Result) -> Table:
    rows: list[list[Cell]] = [
        [
            detail.group,
            detail.detail,
            EstimateCell(detail.per_second),
            EstimateCell(detail.per_fight, is_precise=False),
        ]
        for detail in _sort_details_descending(result, "dealt")
    ]
    headings = ["Fighter", "Target", METRIC_LABELS["dps"], "A fight"]
    return Table("targets", "Damage by target", "", headings, rows, 2, bar_column_index=2)


def _build_let_table(result: Result) -> Table:
    hit_keys = {_get_cause(detail) for detail in result.details("damage")}
    rows: list[list[Cell]] = [
        [
            *(detail.group, detail.ability or "(no ability)", detail.effect, detail.detail),
            EstimateCell(detail.per_time, "%" * _is_crit_flag(detail)),
            f"{detail.times:,.1f}",
        ]
        for detail in result.details("let")
        if not _is_crit_flag(detail) or _get_cause(detail) not in hit_keys
    ]
    note = "The mean of each `let` value over its executions. For a condition, that is its rate."
    headings = ["Fighter", "Ability", "Effect", "Name", "Mean", "Times"]
    return Table("lets", "Calculated values", note, headings, rows, label_column_count=4)


def _build_output_table(result: Result, measure: str, metric: str) -> Table:
    """Return `measure` by ability, with a row per effect for an ability that has several."""
    details = _sort_details_descending(result, measure)
    casts = {
        (detail.group, detail.ability): EstimateCell(detail.per_fight, is_precise=False)
        for detail in result.details("casts")
    }
    rows: list[list[Cell]] = []
    for total in (detail for detail in details if detail.effect == "*"):
        key = (total.group, total.ability)
        parts = [
            detail
            for detail in details
            if (detail.group, detail.ability) == key and detail.effect != "*"
        ]
        has_several_attributes = len({detail.detail for detail in parts}) > 1
        for part in parts if len(parts) == 1 else [total, *parts]:
            effect = (
                "all"
                if part is total
                else part.effect + has_several_attributes * f" ({part.detail})"
            )
            cast_cell = casts.get(key) if part is total or len(parts) == 1 else None
            cells = [
                EstimateCell(part.per_second),
                EstimateCell(part.per_fight, is_precise=False),
                cast_cell,
            ]
            rows.append([part.group, part.ability or "(no ability)", effect, *cells])
    headings = ["Fighter", "Ability", "Effect", METRIC_LABELS[metric], "A fight", "Casts"]
    note = "Overkill and overhealing are left out. A summon's counts as its owner's."
    title = f"{measure.title()} by ability and effect"
    return Table(measure, title, note, headings, rows, label_column_count=3, bar_column_index=3)


def _build_resource_table(result: Result) -> Table:
    measures = ("spent", "gained", "wasted", "overkill")
    cells_by_key: dict[tuple[str, str], dict[str, EstimateCell]] = {}
    for measure in measures:
        for detail in result.details(measure):
            if detail.effect == "*":
                cells_by_key.setdefault((detail.group, detail.detail), {})[measure] = EstimateCell(
                    detail.per_fight, is_precise=False
                )
    order = [group.name for group in result.groups]
    keys = sorted(cells_by_key, key=lambda key: (order.index(key[0]), key[1]))
    rows: list[list[Cell]] = [[*key, *map(cells_by_key[key].get, measures)] for key in keys]
    note = "In each fight. Wasted is what a maximum cut off, overhealing included."
    headings = ["Fighter", "Attribute", *map(str.title, measures)]
    return Table(
        "resources", "Resources", note, headings, rows, label_column_count=2, bar_column_index=4
    )


def _build_uptime_table(result: Result) -> Table:
    event_prefix = result.matchup.encounter + EVENT_INFIX
    rows: list[list[Cell]] = [
        [
            detail.group,
            detail.effect,
            EstimateCell(detail.per_second, "%", is_precise=False),
            f"{detail.times:,.1f}",
        ]
        for detail in _sort_details_descending(result, "uptime")
        if not detail.effect.startswith(event_prefix)
    ]
    note = "The share of the fight for which the effect was on that fighter."
    headings = ["Fighter", "Effect", "Uptime", "Times"]
    return Table(
        "uptimes", "Uptimes", note, headings, rows, label_column_count=2, bar_column_index=2
    )


def _format_reason(detail: Detail) -> str:
    return REASON_LABELS.get(detail.detail, detail.detail.replace("_", " "))


def _build_refusal_table(result: Result) -> Table:
    order = [group.name for group in result.groups]
    refused = _sort_details_descending(result, "refused")
    rows: list[list[Cell]] = [
        [
            detail.group,
            detail.ability,
            _format_reason(detail),
            EstimateCell(detail.per_second, "%", is_precise=False),
        ]
        for detail in sorted(
            refused, key=lambda detail: (order.index(detail.group), detail.ability)
        )
    ]
    note = "The share of the fight for which each entry of a priority list was held back, and why."
    headings = ["Fighter", "Ability", "Reason", "Of the time"]
    return Table(
        "refusals",
        "Why abilities were refused",
        note,
        headings,
        rows,
        label_column_count=3,
        bar_column_index=3,
    )


def _build_failure_table(result: Result, measure: str, title: str) -> Table:
    rows: list[list[Cell]] = [
        [
            detail.group,
            detail.effect or detail.ability,
            _format_reason(detail),
            EstimateCell(detail.per_fight, is_precise=False),
        ]
        for detail in _sort_details_descending(result, measure)
    ]
    return Table(
        measure,
        title,
        "",
        ["On", "Effect", "Reason", "A fight"],
        rows,
        label_column_count=3,
        bar_column_index=3,
    )


def build_breakdown_tables(result: Result) -> list[Table]:
    return [
        _build_output_table(result, "damage", "dps"),
        _build_hit_table(result),
        _build_target_table(result),
        _build_let_table(result),
        _build_output_table(result, "healing", "hps"),
        _build_uptime_table(result),
        _build_resource_table(result),
        _build_refusal_table(result),
        _build_failure_table(result, "resisted", "Effects refused"),
        _build_failure_table(result, "stopped", "Stopped by a limit"),
    ]
