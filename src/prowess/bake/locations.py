"""The file and line of each asset's definition."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from prowess.assets import Project
from prowess.assets.loading.source_tree import KeyPath, Location, SourceTree
from prowess.bake.context import ASSET_NOUNS

_KINDS = (*ASSET_NOUNS, "encounters", "scenarios")


@dataclass(eq=False, repr=False)
class AssetLocations(Mapping[str, dict[str, Location]]):
    """Locations by kind and name. Only tools read them, so each kind is resolved on first use."""

    source: SourceTree
    project: Project
    attribute_set_names: dict[str, str]
    generated_effects: dict[tuple[str, str], str]
    _cache: dict[str, dict[str, Location]] = field(default_factory=dict)

    def __iter__(self) -> Iterator[str]:
        return iter(_KINDS)

    def __len__(self) -> int:
        return len(_KINDS)

    def __getitem__(self, kind: str) -> dict[str, Location]:
        if kind not in _KINDS:
            raise KeyError(kind)
        if kind not in self._cache:
            paths = self._iterate_paths(kind)
            self._cache[kind] = {name: self.source.get_location(path) for name, path in paths}
        return self._cache[kind]

    def _iterate_paths(self, kind: str) -> Iterator[tuple[str, KeyPath]]:
        if kind == "attributes":
            for name, set_name in self.attribute_set_names.items():
                yield name, ("attribute_sets", set_name, name)
        elif kind == "scenarios":
            for index, scenario in enumerate(self.project.scenarios):
                yield scenario.name, (kind, index)
        else:
            yield from ((name, (kind, name)) for name in getattr(self.project, kind))
        if kind == "effects":
            for (ability, key), effect in self.generated_effects.items():
                yield effect, ("abilities", ability, key)
