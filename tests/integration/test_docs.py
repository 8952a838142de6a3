"""Runs every `python` block of the README and of each page under docs/.

A page's blocks share a namespace, in a temporary directory that holds a copy of examples/. A `yaml`
block whose first line is `# some/name.yaml` is written to that file, and a console block's
`prowess new DIRECTORY` is executed. Mark a block `py` to skip it.
"""

import re
import shutil
import sys
import types

import pytest

from prowess.cli import cli
from tests.support.paths import REPOSITORY_ROOT

FENCE = re.compile(r"^```(\w*)[^\n]*\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_HEADING = re.compile(r"# ([\w./-]+\.ya?ml)[ \t]*\n")
NEW_PROJECT = re.compile(r"^\$ prowess new (\w+)$", re.MULTILINE)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)[^)]*\)")
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)
PAGES = sorted([*REPOSITORY_ROOT.glob("README.md"), *REPOSITORY_ROOT.glob("docs/**/*.md")])


def get_page_name(page):
    return page.relative_to(REPOSITORY_ROOT).as_posix()


def has_python(page):
    return any(block[1] == "python" for block in FENCE.finditer(page.read_text(encoding="utf-8")))


@pytest.mark.parametrize("page", list(filter(has_python, PAGES)), ids=get_page_name)
def test_page_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(REPOSITORY_ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    # A real module, because dataclasses and Numba look up the module of what they decorate.
    module = types.ModuleType("docs_page")
    monkeypatch.setitem(sys.modules, module.__name__, module)

    text = page.read_text(encoding="utf-8")
    for block in FENCE.finditer(text):
        language, body = block.groups()
        if language == "python":
            # The padding makes a traceback show the page's own lines.
            padding = "\n" * text.count("\n", 0, block.start(2))
            exec(compile(padding + body, str(page), "exec"), module.__dict__)
        elif language == "yaml" and (heading := FILE_HEADING.match(body)):
            file = tmp_path / heading[1]
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(body, encoding="utf-8")
        elif language == "console" and (new := NEW_PROJECT.search(body)):
            cli(["new", new[1]], standalone_mode=False)


def read_prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def get_anchors(page):
    """Return the anchors that GitHub generates for the headings of `page`."""
    titles = HEADING.findall(read_prose(page))
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_page_links_resolve():
    broken = []
    for page in PAGES:
        for path, anchor in LINK.findall(read_prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in get_anchors(target)):
                broken.append(f"{get_page_name(page)}: {path}#{anchor}")
    assert broken == []
