"""Imports from the files that assets reference, and converts importer errors to diagnostics."""

from collections.abc import Callable

from prowess.assets.importers import ImportProblem
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.context import BakeContext


def import_from_file[File, Part](
    context: BakeContext,
    file: str,
    path: KeyPath,
    read_file: Callable[..., File],
    extract_item: Callable[[File], Part],
    *read_arguments: object,
) -> Part | None:
    """Return `extract_item(read_file(file, *read_arguments))`, or log an error and return None."""
    path = (*path, "file")
    if "\0" in file:
        context.log.add_error(
            "bad-import", path, f"{quote_value(file)} contains a NUL character", "Correct the path."
        )
        return None
    try:
        return extract_item(
            context.read_cached(
                read_file, context.log.source.resolve_file(path, file), *read_arguments
            )
        )
    except ImportProblem as problem:
        location = f"{file}, line {problem.line}" if problem.line else file
        context.log.add_error("bad-import", path, f"{location}: {problem.cause}", problem.remedy)
        return None
