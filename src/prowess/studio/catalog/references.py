"""The references between assets, from the names that the bake resolved."""

from collections.abc import Iterator

from prowess.assets.loading.source_tree import KeyPath
from prowess.bake import Catalog

AssetKey = tuple[str, str]


def iterate_references(catalog: Catalog) -> Iterator[tuple[AssetKey, str, KeyPath]]:
    """Yield each referenced asset, with the text and the path of the reference."""
    project = catalog.project
    for kind, text, path in catalog.usages:
        yield (kind, text), text, path
        if kind == "tags" and text in project.states:
            yield ("states", text), text, path
        elif kind == "effects" and text not in project.effects:  # a generated cost or cooldown
            yield ("abilities", text.rpartition(".")[0]), text, path
