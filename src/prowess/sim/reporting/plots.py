"""The report's charts, drawn by Matplotlib as inline SVG. The style sheet colours their text."""

import io
import math
import threading
import warnings
from collections.abc import Mapping
from html import escape
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from prowess.sim.confidence_intervals import Estimate
from prowess.sim.reporting.colours import ACCENT, PALETTE, WARM, get_team_colour
from prowess.sim.result import Result
from prowess.sim.traces import ResourceCurve, trace_casts, trace_resources

WIDTH_INCHES, HEIGHT_INCHES = 12.0, 3.4
MAX_BIN_COUNT = 32
MAX_PANELS = 8
MAX_TIMELINE_ROWS = 48
# Placeholders that are replaced by the page's variables, so that a chart follows the dark theme.
TEXT_COLOUR, LINE_COLOUR = "#626b7a", "#e3e6eb"
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "prowess",
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 11.5,
    "axes.titlesize": 12.5,
    "axes.titlelocation": "left",
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "xtick.major.size": 0,
    "xtick.major.pad": 8,
    "ytick.major.size": 0,
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "axes.spines.left"), False),
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), TEXT_COLOUR),
    **dict.fromkeys(("grid.color", "axes.edgecolor"), LINE_COLOUR),
}
_style_lock = threading.Lock()  # Matplotlib's settings are global


def render_chart(draw: Any, description: str, *arguments: Any) -> str:
    """Return the SVG of `draw(figure, *arguments)`, or nothing if that adds no axes."""
    output = io.StringIO()
    with _style_lock, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")
        figure = Figure((WIDTH_INCHES, HEIGHT_INCHES), layout="constrained")
        draw(figure, *arguments)
        if not figure.axes:
            return ""
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(output, format="svg", transparent=True, metadata=metadata)
    svg = output.getvalue().partition("<svg")[2]
    svg = svg.replace(f": {TEXT_COLOUR}", ": var(--soft)")
    svg = svg.replace(f": {LINE_COLOUR}", ": var(--line)")
    return f'<svg role="img" aria-label="{escape(description)}"{svg}'


def _add_legend(figure: Figure, handles: Mapping[str, Any]) -> None:
    figure.legend(
        list(handles.values()), list(handles), loc="outside upper right", ncols=min(len(handles), 4)
    )


def _get_group_colours(result: Result) -> dict[str, str]:
    """Return the team's colour for its first group, and unused colours for the others."""
    team_colours = {team: get_team_colour(result, index) for index, team in enumerate(result.teams)}
    spare = [colour for colour in PALETTE.values() if colour not in team_colours.values()]
    spare_colours = cycle(spare or PALETTE.values())
    return {
        group.name: team_colours.pop(group.team, "") or next(spare_colours)
        for group in result.groups
    }


def draw_duration_histogram(figure: Figure, result: Result) -> None:
    """Draw fight durations, stacked by winner."""
    dt, shortest, longest = result.matchup.model.dt, result.seconds.min(), result.seconds.max()
    if shortest == longest:
        return
    # A bin spans an integer number of frames, so that all bins cover equally many.
    width = dt * max(math.ceil((longest - shortest) / dt / MAX_BIN_COUNT), 1)
    starts = shortest - dt / 2 + width * np.arange(int((longest - shortest) / width + 1e-6) + 2)
    axes, bottoms, handles = figure.subplots(), np.zeros(len(starts) - 1), {}
    for team in sorted(set(result.winner.tolist()), key=lambda team: team % 256):
        shares = np.histogram(result.seconds[result.winner == team], starts)[0] / len(result)
        name = f"{result.get_label(result.teams[team])} wins" if team >= 0 else "Draw"
        handles[name] = axes.bar(
            starts[:-1] + width / 2,
            shares,
            0.94 * width,
            bottoms,
            color=get_team_colour(result, team),
        )
        bottoms = bottoms + shares
    axes.set(xlabel="Length in seconds", ylabel="Fights", ylim=(0, bottoms.max() * 1.05))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _add_legend(figure, handles)


def draw_dps_histogram(figure: Figure, result: Result) -> None:
    rates = {group.name: result.total("damage", group.name) for group in result.groups}
    rates = {name: damage / result.seconds for name, damage in rates.items() if damage.any()}
    rates = dict(list(rates.items())[:MAX_PANELS])
    if not rates:
        return
    values = np.concatenate(list(rates.values()))
    padding = 0.0 if np.ptp(values) > 1e-6 * values.max() else values.max() / 10
    edges = np.linspace(values.min() - padding, values.max() + padding, 2 * MAX_BIN_COUNT)
    axes, colours, handles = figure.subplots(), _get_group_colours(result), {}
    for name, group_rates in rates.items():
        shares = np.histogram(group_rates, edges)[0] / len(result)
        handles[name] = axes.stairs(shares, edges, fill=True, alpha=0.65, color=colours[name])
    axes.set(xlabel="Damage per second in one fight", ylabel="Fights")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _add_legend(figure, handles)


def draw_resources(figure: Figure, result: Result) -> None:
    """Draw a panel for each attribute, with a line and a band for each group."""
    curves_by_attribute: dict[str, list[ResourceCurve]] = {}
    for curve in trace_resources(result):
        curves_by_attribute.setdefault(curve.attribute, []).append(curve)
    panels = list(curves_by_attribute.items())[:MAX_PANELS]
    if not panels:
        return
    column_count = min(len(panels), 2)
    row_count = math.ceil(len(panels) / column_count)
    figure.set_figheight(HEIGHT_INCHES * row_count)
    colours, handles = _get_group_colours(result), {}
    for index, (attribute, curves) in enumerate(panels):
        axes = figure.add_subplot(row_count, column_count, index + 1)
        for group, _, seconds, mean, low, high in curves[:MAX_PANELS]:
            (handles[group],) = axes.plot(seconds, mean, color=colours[group])
            axes.fill_between(seconds, low, high, color=colours[group], alpha=0.18, linewidth=0)
        axes.set(title=attribute, xlabel="Seconds")
        axes.margins(x=0)
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    _add_legend(figure, handles)


def draw_timeline(figure: Figure, result: Result, seed: int) -> None:
    times: dict[tuple[str, str], list[float]] = {}
    for cast in trace_casts(result, seed):
        times.setdefault((cast.fighter, cast.ability), []).append(cast.seconds)
    if not times:
        return
    seats = result.replay(seed).seats
    order = [seat.name for seat in seats]
    group_colours = _get_group_colours(result)
    colours = {seat.name: group_colours[result.groups[seat.group].name] for seat in seats}
    rows = sorted(times, key=lambda row: order.index(row[0]))[:MAX_TIMELINE_ROWS]
    figure.set_figheight(0.9 + 0.3 * len(rows))
    axes = figure.subplots()
    axes.eventplot(
        [times[row] for row in rows],
        lineoffsets=list(range(len(rows))),
        colors=[colours[fighter] for fighter, _ in rows],
        linelengths=0.7,
        linewidths=2.5,
    )
    axes.set_yticks(range(len(rows)), [f"{fighter}: {ability}" for fighter, ability in rows])
    axes.set(xlabel="Seconds", ylim=(len(rows) - 0.4, -0.6))
    axes.margins(x=0.01)


def draw_estimate_curve(
    figure: Figure,
    points: Mapping[float, Estimate],
    labels: tuple[str, str],
    unit: str,
    reference_value: float,
) -> None:
    """Draw estimates and intervals, with a horizontal line at `reference_value`."""
    rows = sorted((x, *estimate) for x, estimate in points.items() if math.isfinite(estimate.value))
    if not rows:
        return
    axes, (x, values, low, high) = figure.subplots(), np.transpose(rows)
    axes.fill_between(x, low, high, color=ACCENT, alpha=0.2, linewidth=0)
    axes.plot(x, values, "o-", color=ACCENT)
    if math.isfinite(reference_value):
        axes.axhline(reference_value, color=WARM, linestyle="--")
    axes.set(xlabel=labels[0], title=labels[1])
    if unit == "%":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
