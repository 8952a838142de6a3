"""docs/api.md lists every exported name, and nothing else. Tools can read their signatures."""

import inspect
import pydoc
import re
from importlib import import_module
from pathlib import Path

import pytest

import prowess
from tests.support.paths import REPOSITORY_ROOT

PAGE = (REPOSITORY_ROOT / "docs/api.md").read_text(encoding="utf-8")
_, *SECTIONS = re.split(r"^## (.*)$", PAGE, flags=re.MULTILINE)
NAMES_BY_MODULE = {
    module: re.findall(r"`(\w+)`", "".join(re.findall(r"^\| \[[^|]*", text, re.MULTILINE)))
    for module, text in zip(SECTIONS[::2], SECTIONS[1::2], strict=True)
}


def find_exporting_modules():
    package = Path(prowess.__file__).parent
    for file in sorted(package.rglob("*.py")):
        if "\n__all__ = " in file.read_text(encoding="utf-8"):
            parts = file.relative_to(package.parent).with_suffix("").parts
            yield ".".join(parts).removesuffix(".__init__")


@pytest.mark.parametrize("name", list(find_exporting_modules()))
def test_api_index_lists_every_export(name):
    def is_listed(export):
        listed_modules = [
            import_module(listed_module)
            for listed_module, names in NAMES_BY_MODULE.items()
            if export in names
        ]
        return any(
            getattr(listed_module, export, None) is getattr(module, export)
            for listed_module in listed_modules
        )

    module = import_module(name)
    assert [export for export in module.__all__ if not is_listed(export)] == []


@pytest.mark.parametrize("name", NAMES_BY_MODULE)
def test_api_index_lists_only_exported_names(name):
    assert NAMES_BY_MODULE[name]
    assert sorted(set(NAMES_BY_MODULE[name]) - set(import_module(name).__all__)) == []


@pytest.mark.parametrize("name", NAMES_BY_MODULE)
def test_exports_have_readable_signatures_and_help(name):
    """A module needs `from __future__ import annotations` if signatures use typing-only imports."""
    module = import_module(name)
    exports = [getattr(module, export) for export in module.__all__]
    methods = [
        method
        for owner in filter(inspect.isclass, exports)
        for key, method in inspect.getmembers_static(owner)
        if key == "__init__" or not key.startswith("_")
    ]
    methods = [getattr(method, "__func__", method) for method in methods]
    for function in filter(inspect.isfunction, exports + methods):
        assert isinstance(inspect.signature(function), inspect.Signature)
    assert all(pydoc.render_doc(owner) for owner in filter(inspect.isclass, exports))
