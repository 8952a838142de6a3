"""Tests of the gameplay tag importer."""

import pytest

from prowess.assets.importers import read_tags
from tests.support.importer_samples import CURVES, TAGS, expect_import_problem


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_read_tags_returns_unique_tags_in_file_order(write_file, encoding):
    path = write_file("tags.ini", TAGS.replace("\n", "\r\n").encode(encoding))
    assert read_tags(path) == ["State.Stunned", "Damage.Fire"]


def test_read_tags_truncated_or_unrelated_file_raises(write_file):
    assert (
        expect_import_problem(
            read_tags, write_file("tags.ini", TAGS[: TAGS.index("mostly)") + 7])
        ).line
        == 4
    )
    assert (
        "no gameplay tags" in expect_import_problem(read_tags, write_file("tags.ini", CURVES)).cause
    )
