"""The options of `prowess sim`, and their parsers."""

import math
from collections.abc import Callable
from typing import Any

import click

from prowess.cli.options import PATH, json_option, lenient_option

MAX_SWEEP_STEPS = 1000


class _ParsedType(click.ParamType):  # type: ignore[type-arg]
    """A parameter type whose `parse` function returns the value or raises ValueError."""

    def __init__(self, name: str, parse: Callable[[str], Any], example: str) -> None:
        self.name, self._parse, self._example = name, parse, example

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except ValueError:
            self.fail(f"{value!r} is not {self.name}, such as {self._example}.", param, ctx)


def _parse_number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _parse_fraction(text: str) -> float:
    fraction = _parse_number(text[:-1]) / 100 if text.endswith("%") else _parse_number(text)
    if not 0 < fraction < 1:
        raise ValueError(text)
    return fraction


def _parse_sweep_values(text: str) -> list[float]:
    if ":" not in text:
        return [_parse_number(part) for part in text.split(",")]
    first, last, step = map(_parse_number, text.split(":"))
    if step == 0 or not 0 <= (last - first) / step <= MAX_SWEEP_STEPS:
        raise ValueError(text)
    steps = math.floor((last - first) / step + 1e-9)
    return [float(f"{round(first + step * index, 12):.12g}") for index in range(steps + 1)]


def _parse_bounds(text: str) -> tuple[float, float]:
    low, high = map(_parse_number, text.split(":"))
    return low, high


def _make_pair_parser(parse: Callable[[str], Any]) -> Callable[[str], tuple[str, Any]]:
    def parse_pair(text: str) -> tuple[str, Any]:
        name, _, value = text.rpartition("=")
        if not name:
            raise ValueError(text)
        return name, parse(value)

    return parse_pair


def _parse_weight_step(text: str) -> tuple[str, float | None]:
    return _make_pair_parser(_parse_number)(text) if "=" in text else (text, None)


def _parse_reference(text: str) -> str:
    module, _, name = text.partition(":")
    if not all(part.isidentifier() for part in f"{module}.{name}".split(".")):
        raise ValueError(text)
    return text


def _parse_fight_selector(text: str) -> int | str:
    return text if text in ("best", "worst") else int(text)


_EXAMPLE_PATH = "actors.Mage.attributes.Power"
_FRACTION = _ParsedType("SHARE", _parse_fraction, "0.5% or 0.005")
_BOUNDS = _ParsedType("PATH=LOW:HIGH", _make_pair_parser(_parse_bounds), f"{_EXAMPLE_PATH}=15:30")
_METRICS = ["win_rate", "time_to_kill", "seconds", "dps", "hps", "dtps"]
option = click.option
_OPTIONS = [
    option("-e", "--encounter", metavar="NAME", help="Default: the project's first."),
    option(
        "--lineup",
        multiple=True,
        type=_ParsedType("TEAM=KIND", _make_pair_parser(str), "Red=Mage"),
        help="Replace the kind of a team's first entry.",
    ),
    option(
        "--policy",
        "policies",
        multiple=True,
        type=_ParsedType(
            "WHO=MODULE:NAME", _make_pair_parser(_parse_reference), "Red=agent:policy"
        ),
        help="Let an importable Policy or function play a team or fighter.",
    ),
    option(
        "--build",
        "builds",
        multiple=True,
        metavar="NAME",
        help="Give --who a variant, or a slot's option: SLOT.OPTION.",
    ),
    option(
        "--set",
        "numbers",
        multiple=True,
        type=_ParsedType("PATH=NUMBER", _make_pair_parser(_parse_number), f"{_EXAMPLE_PATH}=22"),
        help="Override a number in the assets, for this run only.",
    ),
    option(
        "-n",
        "--fights",
        type=click.IntRange(1, 2**31 - 1),
        metavar="N",
        help="Fights per variant. Default: 10,000.",
    ),
    option("--error", type=_FRACTION, help="Run until the metric's interval is within this."),
    option(
        "--metric",
        type=click.Choice(_METRICS),
        help="The metric for --error and the studies. Default: win_rate, or dps if nobody can win.",
    ),
    option("--who", metavar="NAME", help="The metric's team or fighter. Default: the first team."),
    option(
        "--seed",
        type=click.IntRange(0, 2**62),
        default=0,
        metavar="N",
        help="Different seeds produce independent fights.",
    ),
    option(
        "--matrix/--no-matrix",
        default=None,
        help="Simulate each pair of the roster. Default: on for a report.",
    ),
    option(
        "--sweep",
        "sweeps",
        multiple=True,
        type=_ParsedType(
            "PATH=FROM:TO:STEP",
            _make_pair_parser(_parse_sweep_values),
            f"{_EXAMPLE_PATH}=18:26:2, or =18,20,25",
        ),
        help="Try each value of a number. PATH=A,B,C lists them.",
    ),
    option("--compare", type=PATH, metavar="PROJECT", help="Compare with a changed version."),
    option("--weights", is_flag=True, help="Measure the stat weight of each attribute."),
    option(
        "--weigh",
        "weight_steps",
        multiple=True,
        type=_ParsedType("ATTRIBUTE[=STEP]", _parse_weight_step, "Power=2"),
        help="Measure only these stat weights.",
    ),
    option("--normalize", metavar="ATTRIBUTE", help="Express the weights in points of this."),
    option(
        "--variants/--no-variants",
        default=None,
        help="Rank the encounter's variants. Default: on for a report.",
    ),
    option(
        "--search", is_flag=True, help="Find the best option for each of the encounter's slots."
    ),
    option(
        "--tune",
        "tuned_ranges",
        multiple=True,
        type=_BOUNDS,
        help="Tune these numbers until the roster's matchups are even, and print a diff.",
    ),
    option(
        "--solve",
        type=_BOUNDS,
        help="Find the value that yields --win-rate.",
    ),
    option("--win-rate", type=_FRACTION, default="50%", help="For --solve. Default: 50%."),
    option(
        "-o",
        "--out",
        multiple=True,
        type=PATH,
        metavar="FILE",
        help="Write a report (.html) or the statistics (.json, .csv, .parquet).",
    ),
    option(
        "--each-fight",
        multiple=True,
        type=PATH,
        metavar="FILE",
        help="Write a row for each fight (.csv, .parquet).",
    ),
    option(
        "--details/--no-details",
        default=None,
        help="Print the breakdowns. Default: with no other study.",
    ),
    option(
        "--open",
        "selected_fight",
        type=_ParsedType("SEED|best|worst", _parse_fight_selector, "1234"),
        help="Watch one fight in the studio.",
    ),
    option("--browser/--no-browser", default=True, help="For --open: start a browser."),
    option(
        "--workers", type=click.IntRange(1, 1024), metavar="N", help="Default: one for each core."
    ),
    option("--cluster", metavar="ADDRESS", help="Run on Ray: HOST:PORT, ray://HOST:PORT or auto."),
    json_option,
    lenient_option,
]


def add_sim_options(command: Callable[..., None]) -> Callable[..., None]:
    for decorator in reversed(_OPTIONS):
        command = decorator(command)
    return command
