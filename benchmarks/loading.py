"""The time to bake a large spreadsheet, and to start a game from a catalog file."""

import csv
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import openpyxl

import prowess
from benchmarks.measure import BENCHMARK_DIRECTORY, format_target_status, print_table

PROJECT = """
attribute_sets: {S: {Health: 100, Mana: 50}}
tables:
  - file: spells.%s
    template:
      effects:
        $Name.Hit: {modifiers: [{attribute: Health, add: -source.Mana * $Damage}]}
      abilities:
        $Name:
          cost: {Mana: $Cost}
          cooldown: $Cooldown
          delivery: {shape: target, effects: [$Name.Hit]}
"""
FIRST_FRAME = "import sys, prowess; prowess.World(prowess.load(sys.argv[1])).step(1 / 60)"


def measure_rows(directory: Path) -> Iterator[tuple[object, ...]]:
    rows = [["Name", "Damage", "Cost", "Cooldown"], *([f"S{i}", i, 5, 1.5] for i in range(5000))]
    with (directory / "spells.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.worksheets[0].append(row)
    workbook.save(directory / "spells.xlsx")
    workloads = {}
    for suffix in ("csv", "xlsx"):
        (project := directory / f"{suffix}.yaml").write_text(PROJECT % suffix)
        workloads[f"Load and bake 5,000 rows of {suffix}"] = partial(prowess.load, project), 2.0
    path = directory / "swarm.catalog"
    prowess.save_catalog(prowess.load(BENCHMARK_DIRECTORY / "swarm.yaml"), path)
    start_game = partial(subprocess.run, [sys.executable, "-c", FIRST_FRAME, path], check=True)
    workloads["Process start to first frame, from a catalog file"] = start_game, 0.25
    for title, (run, target) in workloads.items():
        seconds = min(timeit.repeat(run, number=1, repeat=3))
        yield title, f"{seconds:.2f}", target, format_target_status(seconds, target)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print_table(["Work", "Seconds", "Target", ""], measure_rows(Path(name)))
