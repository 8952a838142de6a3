"""Sample file contents and an assertion helper for the importer tests."""

import json

import pytest

from prowess.assets.importers import ImportProblem

CURVES = "---,1,5,14.9\nHealth,100,1250,2500.5\nSlow,-0.5,,0.125\n"
CURVES_JSON = '[{"Name": "Health", "14.9": 2500.5, "1": 100, "5": 1250}]'
TAGS = """\
[/Script/GameplayTags.GameplayTagsSettings]
InvalidTagCharacters="\\"\\',"
+CommonlyReplicatedTags=Not.Listed
+GameplayTagList=(Tag="State.Stunned",DevComment="can't act; 100% (mostly)")
;+GameplayTagList=(Tag="Commented.Out",DevComment="")
+GameplayTagList=(DevComment="was Tag=\\"Old\\"",Tag="Damage.Fire")
+GameplayTagList=(Tag="Dropped",DevComment="")
-GameplayTagList=(Tag="Dropped",DevComment="")
+GameplayTagList=(Tag="State.Stunned",DevComment="")
"""


def expect_import_problem(read_file, *arguments):
    with pytest.raises(ImportProblem) as caught:
        read_file(*arguments)
    assert arguments[0].name in str(caught.value)
    return caught.value


def make_sheet_json(layout="array", **tag):
    frames = [{"duration": duration} for duration in (50, 100, 200, 300)]
    if layout == "hash":
        frames = dict(zip(["run 9", "run 10", "run 11", "run 12"], frames, strict=True))
    tags = [{"name": "walk on", "from": 1, "to": 3, **tag}]
    return json.dumps({"frames": frames, "meta": {"frameTags": tags}})
