"""Tests of the `tables` key."""

import json

import openpyxl
import pytest

import prowess
from prowess.assets.importers import read_aseprite_clip, read_curve, read_tags

PROJECT = """
attribute_sets: {Vitals: {Health: 100}}
tables:
  - file: %s
    lists: [Tags]
    template:
      effects:
        $Name: {duration: $Time, tags: [$Tags], modifiers: [{attribute: Health, add: -$Damage}]}
"""
ROWS = [["Name", "Damage", "Time", "Tags"], ["Épée", 1250, 2.5, "A.B, C"], [7, 3, None, 12]]
EXPECTED = {
    "Épée": {
        "duration": 2.5,
        "tags": ["A.B", "C"],
        "modifiers": [{"attribute": "Health", "add": "-1250"}],
    },
    "7": {"tags": ["12"], "modifiers": [{"attribute": "Health", "add": "-3"}]},
}


def write_workbook(path, rows):
    workbook = openpyxl.Workbook()
    workbook.active.title = "Weapons"
    for row in rows:
        workbook.active.append(row)
    workbook.save(path)


def check_table(directory, name, content):
    if isinstance(content, list):
        write_workbook(directory / name, content)
    else:
        (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (directory / "game.yaml").write_text(PROJECT % name)
    return prowess.check(directory)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.xlsx", [["Title"], [], *ROWS, ["Total", 1253]]),
        ("t.csv", "name;Damage;Time;Tags\r\nÉpée;1.250;2,5;A.B, C\r\n7;3;;12\r\n".encode("cp1252")),
        (
            "t.csv",
            '---,Damage,Time,Tags\nÉpée,1250,2.500000,"(GameplayTags=((TagName=""A.B""),'
            '(TagName=""C"")))"\n7,3,,12\n',
        ),
        ("t.json", json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]])),
    ],
)
def test_tables_each_format_gives_same_assets(tmp_path, name, content):
    catalog, report = check_table(tmp_path, name, content)
    assert not report.errors
    assert catalog.project.model_dump(exclude_unset=True)["effects"] == EXPECTED
    assert set(catalog.files) == {tmp_path / "game.yaml", tmp_path / name}


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (["Axe", 1, "soon", "C"], "cell Weapons!C4: effects.Axe.duration"),
        (["Axe", None, 1, "C"], "cell Weapons!B4: the cell is empty"),
        (["Axe", "#DIV/0!", 1, "C"], "cell Weapons!B4: the cell has the error #DIV/0!"),
        (["Épée", 1, 1, "C"], "cell Weapons!A4: 'Épée' is already defined by row 2"),
        (["Axe", 1, "=1+1", "C"], "no stored result for the formula in cell C4"),
    ],
)
def test_tables_invalid_cell_names_sheet_and_cell(tmp_path, row, expected):
    _, report = check_table(tmp_path, "t.xlsx", [*ROWS, row])
    (error,) = report.errors
    assert expected in error.cause and tmp_path / "t.xlsx" in report.files


def test_tables_oversized_sheet_is_rejected(tmp_path):
    _, report = check_table(tmp_path, "t.xlsx", [*ROWS, *[[]] * 300, {"XFD": 1}])
    assert "is too large" in report.errors[0].cause


def test_importers_read_workbook_curves_tag_tables_and_several_sprites(tmp_path):
    write_workbook(tmp_path / "c.xlsx", [["---", 0, 5], ["Health", 0, 2.5]])
    assert read_curve(tmp_path / "c.xlsx", "Health", "Weapons") == {0: 0, 5: 2.5}
    (tmp_path / "t.csv").write_text('---,Tag,DevComment\n0,"A.B",""\n1,"A.b",""\n')
    (tmp_path / "t.ini").write_text('RestrictedGameplayTagList=(bAllow=False,Tag="A.B")\n')
    assert read_tags(tmp_path / "t.ini") == ["A.B"]
    (note,) = prowess.load({"tags": [{"file": str(tmp_path / "t.csv")}]}).report.notes
    assert note.code == "tag-case"
    frames = {"Bird_Fly:0": {"duration": 50}, "Hero_Run:0": {"duration": 100}}
    tags = [{"name": name, "from": 0, "to": 0} for name in ("Bird_Fly", "Hero_Run")]
    (tmp_path / "s.json").write_text(json.dumps({"frames": frames, "meta": {"frameTags": tags}}))
    assert read_aseprite_clip(tmp_path / "s.json", "Hero_Run").frames == [(0, 1)]


def test_tables_csv_error_in_first_column_is_not_a_comment(tmp_path):
    _, report = check_table(tmp_path, "t.csv", "Name,Damage,Time,Tags\n# note\n#REF!,1,1,C\n")
    assert [error.cause for error in report.errors] == ["cell A3: the cell has the error #REF!"]


def check_effect_template(directory, effect_template, csv_text, lists="[]"):
    (directory / "t.csv").write_text(csv_text)
    (directory / "game.yaml").write_text(
        "attribute_sets: {Vitals: {Health: 100, Power: 4}}\n"
        f"tables:\n  file: t.csv\n  lists: {lists}\n"
        f"  template:\n    effects:\n      $Name: {effect_template}\n"
    )
    return prowess.check(directory)


@pytest.mark.parametrize(
    ("formula", "cell", "expected"),
    [
        ("-$X", "5 + source.Power", -9),
        ("-$X", "5+source.Power*level", -9),
        ("$X * 2", "1 if level > 0 else 7", 2),
        ("24 / $X", "2*3", 4),
        ("$X ** 2", "-3", 9),
        ("10 - $X", "-0.5", 10.5),
    ],
)
def test_table_with_formula_cell_keeps_its_precedence(tmp_path, formula, cell, expected):
    template = f"{{modifiers: {{attribute: Health, add: {formula}}}}}"
    catalog, _ = check_effect_template(tmp_path, template, f"Name,X\nHit,{cell}\n")
    assert prowess.World(catalog).spawn().preview("Hit").changes == {"Health": expected}


def test_table_with_hyphens_in_names_and_text_adds_no_parentheses(tmp_path):
    template = "{text: Range - $Y, tags: [Skill-$X]}"
    catalog, _ = check_effect_template(tmp_path, template, "Name,X,Y\nHit,Fire-Bolt,2 - 3\n")
    assert "Skill-Fire-Bolt" in catalog.tags and catalog.texts["effects"]["Hit"] == "Range - 2 - 3"


@pytest.mark.parametrize(
    ("csv_text", "lists", "expected"),
    [
        ("Name\tX\nHit\t1,5; 2,5\n", "[X]", [1.5, 2.5]),
        ("Name\tX\nHit\t1,5\n", "[X]", [1, 5]),
        ("---,X\nHit,(5)\n", "[X]", [5]),
        ('---,X\nHit,"(1.000000,-2.500000)"\n', "[]", [1, -2.5]),
    ],
)
def test_table_with_list_of_numbers_reads_each(tmp_path, csv_text, lists, expected):
    template = "{modifiers: {attribute: Health, add: {levels: $X}}}"
    catalog, _ = check_effect_template(tmp_path, template, csv_text, lists)
    assert catalog.project.effects["Hit"].modifiers[0].add.levels == expected


def test_table_with_list_cell_takes_no_decimal_mark_from_it(tmp_path):
    template, text = "{duration: $Y, chance: {levels: $X}}", 'Name,X,Y\nHit,"0,1",1.250\n'
    catalog, _ = check_effect_template(tmp_path, template, text, "[X]")
    assert catalog.project.effects["Hit"].duration == 1.25


def test_table_with_accounting_negative_reports_cell(tmp_path):
    _, report = check_table(tmp_path, "t.csv", "Name,Damage,Time,Tags\nHeal,(5),,\n")
    assert "B2" in report.errors[0].cause and "Write -5 or 5." in report.errors[0].remedy


def test_json_table_with_syntax_error_reports_its_line(tmp_path):
    _, report = check_table(tmp_path, "t.json", '[\n{"Name": "A"},\n{"Name" "B"}]')
    assert "t.json:3: " in report.errors[0].cause


def test_project_with_stray_spine_file_names_its_format(tmp_path):
    (tmp_path / "game.yaml").write_text("attribute_sets: {Vitals: {Health: 100}}")
    (tmp_path / "hero.json").write_text('{"skeleton": {}, "bones": []}')
    (error,) = prowess.check(tmp_path)[1].errors
    assert "is a Spine skeleton" in error.cause
