"""Tests of the curve table importer."""

from pathlib import Path

import pytest

from prowess import load
from prowess.assets.importers import read_curve
from tests.support.importer_samples import CURVES, CURVES_JSON, expect_import_problem

HEALTH = {1: 100, 5: 1250, 14.9: 2500.5}


@pytest.mark.parametrize(
    "content",
    [
        CURVES,
        CURVES.replace("\n", "\r\n").encode("utf-8-sig"),
        CURVES.replace(",", "\t").encode("utf-16"),
        CURVES.replace(",", ";").replace(".", ","),
        "sep=;\n" + CURVES.replace(",", ";"),
        "Balance; v2,,,\n,,,\n" + CURVES.replace("\n", ",,\n"),
        CURVES.replace("---", ""),
        CURVES.replace(",", " , ").rstrip(),
        ',---,1,5,"14,9"\n,"Health",100,1250,"2500,5"\n',
        "Name,,1,5,14.9\nHealth,,100,1250,2500.5\n",
    ],
)
def test_read_curve_csv_dialects_return_same_curve(write_file, content):
    assert read_curve(write_file("stats.csv", content), "Health") == HEALTH


def test_read_curve_matches_row_after_unicode_normalization(write_file):
    assert read_curve(write_file("t.csv", "---,1\nE\u0301te\u0301,5\n"), "\u00c9t\u00e9") == {1: 5}


def test_load_reads_curve_table_once_per_bake(write_file, monkeypatch):
    table = write_file("t.csv", CURVES)
    curves = {row: {"curve": {"file": str(table), "row": row}} for row in ("Health", "Slow")}
    project = {"effects": {row: {"duration": curve} for row, curve in curves.items()}}
    load(project)  # The first load also opens package metadata, to find pydantic plugins.
    opened_paths, original_open = [], Path.open
    with monkeypatch.context() as patch:
        patch.setattr(
            Path,
            "open",
            lambda *arguments: opened_paths.append(arguments[0]) or original_open(*arguments),
        )
        initial_fingerprint = load(project).fingerprint
    assert opened_paths == [table]
    write_file("t.csv", CURVES.replace("100", "101"))
    assert load(project).fingerprint != initial_fingerprint


def test_read_curve_skips_empty_cells(write_file):
    assert read_curve(write_file("stats.csv", CURVES), "Slow") == {1: -0.5, 14.9: 0.125}


def test_read_curve_json_is_sorted_by_level(write_file):
    curve = read_curve(write_file("stats.json", CURVES_JSON), "Health")
    assert list(curve.items()) == list(HEALTH.items())


def test_read_curve_modified_file_returns_new_values(write_file):
    assert read_curve(write_file("stats.csv", "-,1\nA,2\n"), "A") == {1: 2}
    assert read_curve(write_file("stats.csv", "-,1\nA,3\n"), "A") == {1: 3}


@pytest.mark.parametrize(
    ("content", "cause", "line"),
    [
        ('---,1\nHealth,"1,250"\n', "ambiguous thousands or decimal", 2),
        ("---;1\nHealth;1.250\n", "ambiguous thousands or decimal", 2),
        ("---,1\nHealth,nan\n", "not a number", 2),
        ("---,1\nHealth,1e999\n", "not a number", 2),
        ("---,1,two\nMana,1,2\nHealth,3,4\n", "heading 'two'", 1),
        ("---,1\nHealth,1,5\n", "column that has no level", 2),
        ("---,1,1\nHealth,1,5\n", "two values for one level", 2),
        ("---,1\nHealth,1\nHealth,2\n", "2 times", 3),
        ("---,1,2,3\nHealth,10,2", "truncated", 2),
        ("---,1\nHealth,\n", "no values", 2),
        ("---,1,5,10\nFire,1,2,3\nHealth,7.5,35\n", "2 cells for 3 levels", 3),
        ("just some words\n", "not a curve table", None),
    ],
)
def test_read_curve_invalid_table_raises_with_line(write_file, content, cause, line):
    problem = expect_import_problem(read_curve, write_file("stats.csv", content), "Health")
    assert cause in problem.cause
    assert problem.line == line


def test_read_curve_unknown_row_lists_available_rows(write_file):
    remedy = expect_import_problem(read_curve, write_file("stats.csv", CURVES), "Helth").remedy
    assert remedy == "Did you mean 'Health'? Available rows: 'Health', 'Slow'."


@pytest.mark.parametrize(
    "content",
    [
        'Name,1,5\nDégâts,"1,250",2.5\n',
        "Name;1;5\nDégâts;1.250;2,5\n",
        "Name;1;5\nDégâts;1\xa0250;2,5\n".encode("cp1252"),
    ],
)
def test_read_curve_thousands_separator_follows_decimal_mark(write_file, content):
    assert read_curve(write_file("stats.csv", content), "Dégâts") == {1: 1250, 5: 2.5}
