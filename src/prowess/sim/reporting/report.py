"""The HTML report: one self-contained page, without scripts, for any number of studies."""

import math
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from importlib.util import find_spec
from statistics import fmean

from prowess.sim.reporting.cells import METRIC_LABELS, METRIC_UNITS, Cell, EstimateCell, Table
from prowess.sim.reporting.colours import DRAW_COLOUR, get_team_colour
from prowess.sim.reporting.tables import build_tables
from prowess.sim.result import Result
from prowess.sim.studies import Solution, Study, Sweep, Tuning, get_variants, was_interrupted

CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
MISSING_CHARTS_MESSAGE = "The report has no charts. They need Matplotlib, from the 'sim' extra."


def can_draw_charts() -> bool:
    return find_spec("matplotlib") is not None


def _render_cell(cell: Cell, is_name: bool, neutral_value: float | None) -> str:
    """Return a table cell, shaded by its distance from `neutral_value` unless that is None."""
    if not isinstance(cell, EstimateCell):
        return f'<td class="{"name" * is_name}">{escape(cell or "")}</td>'
    value, error = cell.formatted_parts
    style = ""
    if neutral_value is not None and math.isfinite(cell.estimate.value - neutral_value):
        deviation = cell.estimate.value - neutral_value
        if cell.unit != "%":
            deviation = min(max(deviation / (abs(neutral_value) or 1), -0.5), 0.5)
        colour = f"var(--{'accent' if deviation > 0 else 'warm'}) {4 + abs(deviation) * 130:.0f}%"
        style = f' style="background: color-mix(in srgb, {colour}, transparent)"'
    return f"<td{style}>{value} <small>{error}</small></td>"


def _render_bars(table: Table, colours: dict[str, str]) -> list[str]:
    """Return one cell per row, with its value as a bar from zero and its interval as a line."""
    if table.bar_column_index is None:
        return [""] * len(table.rows)
    cells = [row[table.bar_column_index] for row in table.rows]
    estimate_cells = [
        cell if isinstance(cell, EstimateCell) and not math.isnan(cell.estimate.value) else None
        for cell in cells
    ]
    ends = [
        0.0,
        *(
            end
            for estimate_cell in estimate_cells
            if estimate_cell
            for end in estimate_cell.estimate
            if math.isfinite(end)
        ),
    ]
    if any(
        estimate_cell.unit == "%" and not estimate_cell.is_signed
        for estimate_cell in estimate_cells
        if estimate_cell
    ):
        ends.append(1.0)
    low, span = min(ends), max(ends) - min(ends) or 1.0

    def render_span(tag: str, start: float, stop: float) -> str:
        left, right = sorted(100 * min(max((end - low) / span, 0), 1) for end in (start, stop))
        return f'<{tag} style="left:{left:.1f}%;width:{right - left:.1f}%"></{tag}>'

    bar_cells = []
    for row, estimate_cell in zip(table.rows, estimate_cells, strict=True):
        elements = ""
        if estimate_cell is not None:
            value, interval_low, interval_high = estimate_cell.estimate
            elements = render_span("b", 0, value) + render_span("i", interval_low, interval_high)
        colour = colours.get(str(row[0]), "var(--accent)")
        bar_cells.append(f'<td class="bar" style="--colour: {colour}"><div>{elements}</div></td>')
    return bar_cells


def _render_table(table: Table, colours: dict[str, str]) -> str:
    bar_index = (
        len(table.headings) if table.bar_column_index is None else table.bar_column_index + 1
    )
    header_cells = [
        f'<th class="{"name" * (index < table.label_column_count)}">{escape(heading)}</th>'
        for index, heading in enumerate(table.headings)
    ]
    header_cells.insert(bar_index, "" if table.bar_column_index is None else "<th></th>")
    neutral_value = None
    if table.key == "matrix":
        # With draws, an even matchup wins less than half.
        neutral_value = fmean(
            row[-1].estimate.value for row in table.rows if isinstance(row[-1], EstimateCell)
        )
    lines = []
    previous_row: list[Cell] = []
    for row, bar in zip(table.rows, _render_bars(table, colours), strict=True):
        # Leading labels that equal those of the previous row are omitted.
        repeated_count = next(
            (
                index
                for index in range(table.label_column_count - 1)
                if previous_row[: index + 1] != row[: index + 1]
            ),
            table.label_column_count - 1,
        )
        visible_cells: list[Cell] = [*[""] * repeated_count, *row[repeated_count:]]
        cells = [
            _render_cell(cell, index < table.label_column_count, neutral_value)
            for index, cell in enumerate(visible_cells)
        ]
        cells.insert(bar_index, bar)
        starts_group = table.label_column_count > 1 and repeated_count == 0 and previous_row
        lines.append(f'<tr class="{"next" if starts_group else ""}">{"".join(cells)}</tr>')
        previous_row = row
    return (
        f'<div class="scroll"><table class="{table.key}">'
        f"<thead><tr>{''.join(header_cells)}</tr></thead>"
        f"<tbody>{''.join(lines)}</tbody></table></div>"
    )


def _render_plot(study: Study, table: Table) -> str:
    if isinstance(study, Tuning) and table.key == "tuning":
        return f"<pre>{escape(study.diff)}</pre>"
    if not can_draw_charts():
        return ""
    from prowess.sim.reporting import plots

    if isinstance(study, Result) and table.key == "teams":
        return plots.render_chart(plots.draw_duration_histogram, "Fights by length", study)
    if isinstance(study, Result) and table.key == "fighters":
        return plots.render_chart(plots.draw_dps_histogram, "Fights by damage per second", study)
    if isinstance(study, Sweep):
        estimates = [result.estimate(study.metric, study.who) for result in study.results]
        points = dict(zip(study.values, estimates, strict=True))
        reference_value = study.baseline.estimate(study.metric, study.who).value
        who, unit = study.baseline.get_label(study.who), METRIC_UNITS.get(study.metric, "")
        title = f"{METRIC_LABELS[study.metric]} of {who}; dashed: baseline"
    elif isinstance(study, Solution):
        points, reference_value, unit = study.tried, study.wanted, "%"
        title = f"Win rate of {study.who}; dashed: target"
    else:
        return ""
    arguments = (points, (study.path, title), unit, reference_value)
    return plots.render_chart(plots.draw_estimate_curve, title, *arguments)


def _render_time_charts(result: Result) -> list[tuple[str, str, str]]:
    """Return the title, note and body of the sections that show fights over time."""
    if not can_draw_charts():
        return []
    from prowess.sim.reporting import plots

    seed = int(result.rank_seeds()[len(result) // 2])
    resources = plots.render_chart(plots.draw_resources, "Attributes over time", result)
    timeline = plots.render_chart(plots.draw_timeline, "Casts over time", result, seed)
    note = "The mean, and the middle 80%, of a sample of the fights that are still running."
    sections = [
        ("Resources over time", note, resources),
        ("Cast timeline", f"The median fight, seed {seed}.", timeline),
    ]
    return [section for section in sections if section[2]]


def _get_row_colours(study: Study) -> dict[str, str]:
    if not isinstance(study, Result):
        return {}
    teams = {team: get_team_colour(study, index) for index, team in enumerate(study.teams)}
    labels = {study.get_label(team): colour for team, colour in teams.items()}
    return (
        {"Draw": DRAW_COLOUR} | labels | {group.name: teams[group.team] for group in study.groups}
    )


def render_report(studies: Sequence[Study], command: str | None = None) -> str:
    """Return the page. `command` is the `prowess sim` command line that reopens these fights."""
    study_tables = [(study, table) for study in studies for table in build_tables(study)]
    # Summary tables come first, then the breakdowns.
    study_tables.sort(key=lambda pair: isinstance(pair[0], Result) and pair[1].key != "teams")
    results = [result for study in studies for result in get_variants(study).values()]
    title = escape(results[0].title if results else "Balance report")
    contents = []
    for study, table in study_tables:
        parts = [_render_table(table, _get_row_colours(study)), _render_plot(study, table)]
        body = "".join(parts if isinstance(study, Result) else reversed(parts))
        if table.key == "teams" and command:
            body += f"<p>To watch a fight: <code>{escape(command)} --open SEED</code></p>"
        contents.append((table.title, table.note, body))
        if isinstance(study, Result) and table.key == "fighters":
            contents += _render_time_charts(study)
    links, sections = [], []
    for index, (heading, note, body) in enumerate(contents):
        links.append(f'<a href="#s{index}">{escape(heading)}</a>')
        sections.append(
            f'<section id="s{index}"><h2>{escape(heading)}</h2>'
            f"<p>{escape(note)}</p>{body}</section>"
        )
    chart_warning = "" if can_draw_charts() else f"<p>{escape(MISSING_CHARTS_MESSAGE)}</p>"
    interruption_warning = (
        '<p class="warning">The run was interrupted. This is what had finished.</p>'
    )
    style = files("prowess.sim.reporting").joinpath("report.css").read_text("utf-8")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{CONTENT_SECURITY_POLICY}">
<title>{title}</title><style>{style}</style></head>
<body><main><h1>{title}</h1>
<p>Each ± is a 95% confidence interval. Variants were fought on the same seeds.</p>
{interruption_warning * any(map(was_interrupted, studies))}{chart_warning}
<nav>{"".join(links)}</nav>
{"".join(sections)}
</main></body></html>
"""
