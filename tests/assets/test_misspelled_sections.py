"""A misspelled top-level key."""

import prowess


def test_misspelled_section_is_the_only_error(tmp_path):
    (tmp_path / "a.yaml").write_text("actors: {Imp: {effects: [Burn, Slow]}}\neffects: {Slow: {}}")
    (tmp_path / "b.yaml").write_text("# Effects\nefects: {Burn: {duration: 1}}")
    [error] = prowess.check(tmp_path)[1].errors
    assert (error.code, error.line, error.remedy) == ("unknown-key", 2, "Did you mean 'effects'?")
