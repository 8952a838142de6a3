"""Catalog files: a baked project that loads without YAML, pydantic or the source art."""

import json
import os
from annotationlib import Format
from functools import cached_property
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from prowess.bake import Catalog, Report
from prowess.bake.table_builder import TableBuilder
from prowess.bake.validation.tables import find_catalog_violation
from prowess.version import VERSION
from prowess.world.errors import SaveError
from prowess.world.saves import container
from prowess.world.saves.json_values import decode_value, encode_value

MAX_CATALOG_BYTES = 1 << 30

_SPECIAL_FIELDS = (
    "tables",
    "report",
    "project",
    "path",
    "scenarios",
    "source",
    "encounters",
    "locations",
    "usages",
)
_STORED_FIELDS = {
    name: annotation
    for name, annotation in get_type_hints(Catalog, format=Format.FORWARDREF).items()
    if name not in _SPECIAL_FIELDS
}


class _FileCatalog(Catalog):
    """Builds `project` and `source` on first use, since only tools read them."""

    project_json: bytes

    @cached_property
    def project_data(self) -> dict[str, Any]:
        return json.loads(self.project_json)

    def __getattr__(self, name: str) -> Any:
        if name not in ("project", "source"):
            raise AttributeError(f"'Catalog' object has no attribute {name!r}")
        from prowess.assets import Project
        from prowess.assets.loading.source_tree import NodeBudget, SourceTree, copy_tree

        project = Project.model_validate_json(self.project_json)
        vars(self).update(project=project, source=SourceTree(copy_tree(project, NodeBudget())))
        return vars(self)[name]


def _describe_layout(tables: dict[str, np.ndarray]) -> str:
    return f"{VERSION} {[(name, table.itemsize) for name, table in tables.items()]}"


def save_catalog(catalog: Catalog, path: str | os.PathLike[str]) -> None:
    """Write `catalog` to `path` atomically, without its scenarios and encounters."""
    if violation := find_catalog_violation(catalog):
        raise SaveError(f"The catalog cannot be written: {violation}.")
    header = {name: encode_value(getattr(catalog, name)) for name in _STORED_FIELDS}
    header["layout"] = _describe_layout(catalog.tables)
    columns = {name: table.view(np.uint8) for name, table in catalog.tables.items()}
    project = json.dumps(catalog.project_data)
    columns["project"] = np.frombuffer(project.encode(), np.uint8)
    container.write_file(path, container.encode_container("catalog", header, columns))


def load_catalog(path: str | os.PathLike[str]) -> Catalog:
    """Read and validate a catalog file. Raise SaveError if it is invalid."""
    try:
        data = container.read_file("catalog", path, MAX_CATALOG_BYTES)
        return _build_catalog(path, *container.decode_container("catalog", data, MAX_CATALOG_BYTES))
    except SaveError as error:
        raise SaveError(f"{path} cannot be loaded: {error}. Run `prowess bake` again.") from None


def _build_catalog(
    path: str | os.PathLike[str], header: dict[str, Any], columns: dict[str, Any]
) -> Catalog:
    tables = TableBuilder().pack_tables()
    if header.get("layout") != _describe_layout(tables):
        raise SaveError(f"it was not baked by this release of Prowess, {VERSION}")
    catalog = object.__new__(_FileCatalog)
    try:
        values = {name: decode_value(header[name], hint) for name, hint in _STORED_FIELDS.items()}
        for name, table in tables.items():
            tables[name] = np.frombuffer(columns[name].tobytes(), table.dtype)
        values["project_json"] = columns["project"].tobytes()
    except (KeyError, ValueError) as error:
        raise container.create_corruption_error(f"a field is missing or invalid: {error}") from None
    report = Report([], (Path(os.path.abspath(path)),))
    vars(catalog).update(
        values, tables=tables, report=report, path=None, scenarios=(), encounters={}, locations={}
    )
    if violation := find_catalog_violation(catalog):
        raise container.create_corruption_error(violation)
    return catalog
