"""Export studies as an HTML report, a JSON summary, or CSV or Parquet rows."""

import json
import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from prowess import extras
from prowess.atomic_write import open_atomically
from prowess.sim.confidence_intervals import Estimate
from prowess.sim.reporting.cells import Cell, EstimateCell
from prowess.sim.reporting.report import render_report
from prowess.sim.reporting.tables import build_tables
from prowess.sim.result import METRICS, RATE_METRICS, Result
from prowess.sim.studies import Solution, Study, Tuning, get_variants, was_interrupted
from prowess.sim.work_units import PER_FIGHT_MEASURES

ROW_SUFFIXES = (".csv", ".parquet")
SUFFIXES = (".html", ".json", *ROW_SUFFIXES)
LABEL_FIELDS = ("variant", "who", "measure", "ability", "effect", "detail", "per")
FIELDS = (*LABEL_FIELDS, *Estimate._fields)
FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def _collect_variants(studies: Sequence[Study]) -> dict[str, Result]:
    variants: dict[str, Result] = {}
    for study in studies:
        for name, result in get_variants(study).items():
            variants[f"{name} ({len(variants) + 1})" if name in variants else name] = result
    return variants


def _convert_to_json_number(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def _iterate_statistic_rows(studies: Sequence[Study]) -> Iterator[tuple[Any, ...]]:
    for name, result in _collect_variants(studies).items():
        no_labels = ("", "", "", "")
        yield name, "", "draw_rate", *no_labels, *map(_convert_to_json_number, result.draw_rate())
        for who in result.matchup.names:
            for metric in METRICS if who in result.teams else RATE_METRICS:
                estimate = result.estimate(metric, who)
                yield name, who, metric, *no_labels, *map(_convert_to_json_number, estimate)
        for detail in result.details():
            labels = (
                name,
                detail.group,
                detail.measure,
                detail.ability,
                detail.effect,
                detail.detail,
            )
            yield *labels, "fight", *map(_convert_to_json_number, detail.per_fight)
            yield *labels, "second", *map(_convert_to_json_number, detail.per_second)
            if detail.measure in ("damage", "healing", "let"):
                yield *labels, "time", *map(_convert_to_json_number, detail.per_time)


def statistics(*studies: Study) -> list[dict[str, Any]]:
    """Return one row per estimate of every variant, with its interval."""
    return [dict(zip(FIELDS, row, strict=True)) for row in _iterate_statistic_rows(studies)]


def _serialize_cell(cell: Cell) -> Any:
    if isinstance(cell, EstimateCell):
        return {
            key: _convert_to_json_number(number) for key, number in cell.estimate._asdict().items()
        }
    return cell


def summary(*studies: Study) -> dict[str, Any]:
    """Return the report's tables and the `statistics` rows as JSON-compatible data."""
    tables = [
        {
            "key": table.key,
            "title": table.title,
            "note": table.note,
            "columns": table.headings,
            "rows": [list(map(_serialize_cell, row)) for row in table.rows],
        }
        for study in studies
        for table in build_tables(study)
    ]
    variants = {
        name: {"title": result.title, "fights": len(result), "first_seed": int(result.seeds[0])}
        for name, result in _collect_variants(studies).items()
    }
    solutions = [
        {"path": study.path, **study.value._asdict(), "is_met": study.is_met}
        for study in studies
        if isinstance(study, Solution)
    ]
    return {
        "interrupted": any(map(was_interrupted, studies)),
        "variants": variants,
        "solutions": solutions,
        "tunings": [
            {"numbers": study.numbers, "diff": study.diff}
            for study in studies
            if isinstance(study, Tuning)
        ],
        "tables": tables,
        "statistics": statistics(*studies),
    }


def _build_arrow_table(studies: Sequence[Study], each_fight: bool, for_spreadsheet: bool) -> Any:
    import pyarrow as pa

    def escape_formula(cell: Any) -> Any:
        """Quote a name that a spreadsheet would evaluate as a formula."""
        is_formula = for_spreadsheet and isinstance(cell, str) and cell.startswith(FORMULA_PREFIXES)
        return f"'{cell}" if is_formula else cell

    if not each_fight:
        types = {name: pa.string() if name in LABEL_FIELDS else pa.float64() for name in FIELDS}
        rows = [
            dict(zip(FIELDS, map(escape_formula, row), strict=True))
            for row in _iterate_statistic_rows(studies)
        ]
        return pa.Table.from_pylist(rows, pa.schema(types))
    tables = []
    for name, result in _collect_variants(studies).items():
        columns = {
            "variant": pa.repeat(escape_formula(name), len(result)),
            "seed": result.seeds,
            "winner": pa.array([None, *map(escape_formula, result.teams)]).take(
                np.int32(1) + result.winner
            ),
            "seconds": result.seconds,
        }
        # A team's only entry is omitted: it equals the team, whose name all variants share.
        teams = [group.team for group in result.groups]
        names = [
            *result.teams,
            *(group.name for group in result.groups if teams.count(group.team) > 1),
        ]
        columns |= {
            escape_formula(f"{who}.{measure}"): result.total(measure, who)
            for who in names
            for measure in PER_FIGHT_MEASURES
        }
        tables.append(pa.table(columns))
    return pa.concat_tables(tables, promote_options="default") if tables else pa.table({})


def check_output_path(path: Path, each_fight: bool = False) -> str:
    """Return the lower-case suffix of `path`. Raise if `save` could not write it."""
    suffix, allowed = path.suffix.lower(), ROW_SUFFIXES if each_fight else SUFFIXES
    if suffix not in allowed:
        raise ValueError(f"{path}: the name must end in one of {', '.join(allowed)}.")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise ValueError(
            f"{path} cannot be written. Name a file in an existing, writable directory."
        )
    if suffix in ROW_SUFFIXES:
        extras.require_extra("sim", "pyarrow")
    return suffix


def save(
    path: str | os.PathLike[str],
    *studies: Study,
    each_fight: bool = False,
    command: str | None = None,
) -> None:
    """Write `studies` in the format of the suffix of `path`, replacing the file atomically.

    CSV and Parquet contain the `statistics` rows, or with `each_fight` one row per fight.
    """
    path = Path(path)
    suffix = check_output_path(path, each_fight)
    if not studies:
        raise TypeError("save() needs at least one study, such as lab.run().")
    with open_atomically(path) as file:
        if suffix == ".html":
            file.write(render_report(studies, command).encode("utf-8", "backslashreplace"))
        elif suffix == ".json":
            file.write((json.dumps(summary(*studies), indent=1) + "\n").encode())
        else:
            import pyarrow.csv
            import pyarrow.parquet

            write_table = pyarrow.csv.write_csv if suffix == ".csv" else pyarrow.parquet.write_table
            write_table(_build_arrow_table(studies, each_fight, suffix == ".csv"), file)
