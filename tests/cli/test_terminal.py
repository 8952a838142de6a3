"""Tables and styles in the terminal."""

import click
import pytest

from prowess.cli.terminal import print_line, print_table


@pytest.mark.parametrize(
    ("column_count", "expected_lines"),
    [
        (
            80,
            [
                "Ability   Damage per second",
                "─" * 27,
                "火球            12.5 ± 0.25",
                "Éclair                    3",
            ],
        ),
        (
            21,
            [
                "Ability    Damage per",
                "               second",
                "─" * 21,
                "火球      12.5 ± 0.25",
                "Éclair              3",
            ],
        ),
        (
            5,
            [
                "Ability   Damage",
                "             per",
                "          second",
                "─" * 16,
                "火球      12.5 ±",
                "            0.25",
                "Éclair         3",
            ],
        ),
    ],
)
def test_print_table_aligns_and_wraps_to_terminal_width(
    column_count, expected_lines, capsys, monkeypatch
):
    monkeypatch.setenv("COLUMNS", str(column_count))
    print_table(["Ability", "Damage per second"], [["火球", "12.5 ± 0.25"], ["E\u0301clair", "3"]])
    output = capsys.readouterr().out.replace("E\u0301", "É")
    assert output.splitlines() == ["", *expected_lines]


@pytest.mark.parametrize(
    ("no_color", "expected"), [("", "\x1b[31m\x1b[1mfailed\x1b[0m: 1\n"), ("1", "failed: 1\n")]
)
def test_print_line_styles_text_unless_no_color_is_set(no_color, expected, capsys, monkeypatch):
    monkeypatch.setenv("NO_COLOR", no_color)
    with click.Context(click.Command("check"), color=True):
        print_line(("failed", "bold red"), ": 1")
    assert capsys.readouterr().out == expected
