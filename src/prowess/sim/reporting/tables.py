"""Convert studies to tables."""

from collections.abc import Iterator
from itertools import combinations

from prowess.sim.reporting.cells import (
    METRIC_LABELS,
    METRIC_UNITS,
    Cell,
    EstimateCell,
    Table,
    build_change_cell,
    build_metric_cell,
)
from prowess.sim.reporting.result_tables import build_breakdown_tables, build_overview_tables
from prowess.sim.result import OUTCOME_METRICS, RATE_METRICS, Result
from prowess.sim.studies import (
    BuildRanking,
    Comparison,
    Matrix,
    Solution,
    Study,
    Sweep,
    Tuning,
    Weights,
)

BALANCE_TOLERANCE = 0.05


def _build_matrix_table(study: Matrix) -> Table:
    unit = METRIC_UNITS.get(study.metric, "")
    rows: list[list[Cell]] = [
        [
            kind,
            *(EstimateCell(study.estimate(kind, other), unit) for other in study.kinds),
            EstimateCell(study.overall(kind), unit),
        ]
        for kind in study.kinds
    ]
    first_result = next(iter(study.results.values()))
    first_team, second_team = first_result.teams[:2]
    note = (
        f"{METRIC_LABELS[study.metric]} of the row, as {first_team}, against the column, as "
        f"{second_team}, in {len(first_result):,} fights. "
        + "A draw is no win. " * (study.metric == "win_rate")
        + "Overall is against the others, from both sides."
    )
    return Table("matrix", "Matchups", note, ["Kind", *study.kinds, "Overall"], rows)


def _get_reported_metrics(metric: str, baseline: Result) -> list[str]:
    if metric == "win_rate":
        return [metric, "dps"]
    return [metric] if baseline.timed_out.all() else [metric, "win_rate"]


def _build_sweep_table(study: Sweep) -> Table:
    rows: list[list[Cell]] = [[f"{value:.12g}"] for value in study.values]
    headings = ["Value"]
    for metric in _get_reported_metrics(study.metric, study.baseline):
        headings += [METRIC_LABELS[metric], f"Change in {METRIC_LABELS[metric].lower()}"]
        for row, result, change in zip(rows, study.results, study.changes(metric), strict=True):
            row += [
                build_metric_cell(result, metric, study.who),
                build_change_cell(change, metric),
            ]
    who = study.baseline.get_label(study.who)
    note = f"For {who}, in {len(study.baseline):,} fights, beside the project as it is."
    return Table("sweep", f"Sweep of {study.path}", note, headings, rows)


def _build_comparison_table(study: Comparison) -> Table:
    shared_names = [
        name for name in study.before.matchup.names if name in study.after.matchup.names
    ]
    rows: list[list[Cell]] = []
    for who in shared_names:
        for metric in OUTCOME_METRICS if who in study.before.teams else RATE_METRICS:
            before, after = (
                build_metric_cell(result, metric, who) for result in (study.before, study.after)
            )
            change = study.change(metric, who)
            significance_mark = "" if change.low - 1e-9 <= 0 <= change.high + 1e-9 else "*"
            if before.estimate.value or after.estimate.value or metric == "win_rate":
                rows.append(
                    [
                        study.before.get_label(who),
                        METRIC_LABELS[metric],
                        before,
                        after,
                        build_change_cell(change, metric),
                        significance_mark,
                    ]
                )
    note = f"{len(study.before):,} fights each. A * marks a change whose interval leaves out 0."
    headings = ["Who", "Figure", "Before", "After", "Change", ""]
    return Table("comparison", "Comparison", note, headings, rows, label_column_count=2)


def _build_weights_table(study: Weights) -> Table:
    metrics = _get_reported_metrics(study.metric, study.baseline)
    rows: list[list[Cell]] = []
    for name in sorted(study.steps, key=lambda name: -abs(study.change(name).value)):
        points = [build_change_cell(study.per_point(name, metric), metric) for metric in metrics]
        step = build_change_cell(study.change(name), study.metric)
        rows.append([name, f"{study.steps[name]:+g}", step, *points])
        rows[-1].append(EstimateCell(study.normalized(name), is_signed=True))
    headings = ["Attribute", "Step", f"{METRIC_LABELS[study.metric]} a step"]
    headings += [f"{METRIC_LABELS[metric]} a point" for metric in metrics]
    headings.append(f"In {study.get_reference()}")
    who = study.baseline.get_label(study.who)
    note = f"What more of each is worth to {who}, in {len(study.baseline):,} fights."
    if variation := study.baseline.matchup.time_variation:
        note += f" Their length varies by {variation:g} s, so that part of a cast counts."
    return Table("weights", "Stat weights", note, headings, rows, bar_column_index=2)


def _build_solution_table(study: Solution) -> Table:
    value, low, high = study.value
    who = study.check.get_label(study.who) if study.check else study.who
    note = f"{who} wins {study.wanted:.1%} at {value:.12g} (between {low:.12g} and {high:.12g})."
    if not study.is_met:
        note = f"No value tried gives {who} {study.wanted:.1%}; {value:.12g} comes nearest."
    if study.check is not None:
        note += f" On fresh seeds it gives {build_metric_cell(study.check, 'win_rate', study.who)}."
    rows: list[list[Cell]] = [
        [f"{tried:.12g}", EstimateCell(rate, "%")] for tried, rate in study.tried.items()
    ]
    return Table(
        "solution", f"Solving {study.path}", note, ["Value", "Win rate"], rows, bar_column_index=1
    )


def _build_ranking_table(study: BuildRanking) -> Table:
    metric, who, best = study.metric, study.who, study.results[study.best]
    rows: list[list[Cell]] = [
        [
            " + ".join(names),
            build_metric_cell(result, metric, who),
            build_change_cell(study.change(names), metric),
            None
            if result is best
            else build_change_cell(result.estimate_difference(best, metric, who), metric),
        ]
        for names, result in study.results.items()
    ]
    rows.append(["(baseline)", build_metric_cell(study.baseline, metric, who), None, None])
    note = f"For {best.get_label(who)}, best first, in {len(best):,} fights."
    if study.tried_count:
        note += (
            f" The best of {study.tried_count:,} builds, selected in "
            f"{study.search_fight_count:,} fights on other seeds."
        )
    key, title = ("search", "Best builds") if study.tried_count else ("variants", "Variants")
    headings = ["Build", METRIC_LABELS[metric], "From the baseline", "From the best"]
    if metric != "dps":
        headings.append(METRIC_LABELS["dps"])
        for row, result in zip(rows, (*study.results.values(), study.baseline), strict=True):
            row.append(build_metric_cell(result, "dps", who))
    return Table(key, title, note, headings, rows, bar_column_index=2)


def _build_tuning_tables(study: Tuning) -> Iterator[Table]:
    rows: list[list[Cell]] = [[path, f"{value:.12g}"] for path, value in study.numbers.items()]
    yield Table("tuning", "Tuned numbers", "", ["Number", "Value"], rows)
    if study.before is None or study.after is None:
        return
    rows = [
        [" vs ".join(pair)]
        + [EstimateCell(matrix.score(*pair), "%") for matrix in (study.before, study.after)]
        for pair in combinations(study.after.kinds, 2)
    ]
    note = (
        "On fresh seeds, from both sides, with a draw as half a win. "
        f"The least even is {100 * study.imbalance:.1f} points from 50%."
    )
    if study.imbalance > BALANCE_TOLERANCE:
        note += " Widen the ranges, or tune numbers that affect that pair."
    headings = ["Matchup", "Before", "After"]
    yield Table("tuned_matchups", "Tuned matchups", note, headings, rows, bar_column_index=2)


def build_tables(study: Study, details: bool = True) -> list[Table]:
    """Return the non-empty tables of `study`. Without `details`, omit a result's breakdowns."""
    match study:
        case Result():
            tables = [
                *build_overview_tables(study),
                *(build_breakdown_tables(study) if details else ()),
            ]
        case Matrix():
            tables = [_build_matrix_table(study)]
        case Sweep():
            tables = [_build_sweep_table(study)]
        case Comparison():
            tables = [_build_comparison_table(study)]
        case Weights():
            tables = [_build_weights_table(study)]
        case Solution():
            tables = [_build_solution_table(study)]
        case BuildRanking():
            tables = [_build_ranking_table(study)]
        case Tuning():
            tables = list(_build_tuning_tables(study))
        case _:
            raise TypeError(f"Expected the result of one of Lab's methods, not {study!r:.60}.")
    return [table for table in tables if table.rows]
