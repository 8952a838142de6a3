"""The result of a bake: read-only tables, and the names of their rows."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from prowess.assets import UnknownName
from prowess.assets.loading.source_tree import KeyPath, Location, SourceTree
from prowess.bake.baked_encounter import BakedEncounter
from prowess.bake.report import Report
from prowess.kernel.layout.enums import FLICKS_PER_SECOND

if TYPE_CHECKING:
    from prowess.assets import Project, Scenario


class ClipSpan(NamedTuple):
    name: str
    start: float
    length: float
    root_motion: bool


class Names(Sequence[str]):
    """Names by table index. `ids` maps each back to its index."""

    __slots__ = ("_names", "ids", "noun")

    def __init__(self, noun: str, names: Iterable[str]) -> None:
        self.noun = noun
        self._names = tuple(names)
        self.ids = {name: index for index, name in enumerate(self._names)}

    def id(self, name: str) -> int:
        """Return the index of `name`. Raise `UnknownName`, with a suggestion, if it is missing."""
        try:
            return self.ids[name]
        except KeyError, TypeError:
            raise UnknownName(self.noun, name, self._names) from None

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[str, ...]: ...
    def __getitem__(self, index: int | slice) -> str | tuple[str, ...]:
        return self._names[index]

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self.ids

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Names | tuple) and self._names == tuple(other)

    def __hash__(self) -> int:
        return hash(self._names)

    def __repr__(self) -> str:
        return repr(self._names)


@dataclass(frozen=True, eq=False, repr=False)
class Catalog:
    """A baked project. It is immutable, so any number of worlds can share it."""

    tables: dict[str, np.ndarray]
    report: Report
    project: Project
    path: Path | None
    scenarios: tuple[Scenario, ...]

    attributes: Names
    tags: Names
    effects: Names
    abilities: Names
    kinds: Names
    montages: Names
    slots: Names
    buttons: Names
    values: Names
    """Caller value names. The variable key of each is -1 - its index."""
    states: Names
    code_calculations: Names

    section_names: tuple[str | None, ...]
    notify_names: tuple[str, ...]
    clip_names: tuple[str, ...]
    clip_frames: tuple[tuple[tuple[float, int], ...], ...]
    """For each clip from a sprite sheet: (start time in seconds, frame index) pairs."""
    term_names: tuple[str, ...]
    wait_descriptions: tuple[str, ...]
    delivery_names: tuple[str, ...]
    let_names: dict[int, str]
    """The name of each `let`, by term index."""
    ability_buttons: dict[str, str]
    """The `input` of each ability that has one."""
    texts: dict[str, dict[str, str]]
    """The `text` of each ability, effect and kind that has one, by top-level key and name."""
    source: SourceTree = field(default_factory=SourceTree)
    """The project's source data, with locations."""
    encounters: dict[str, BakedEncounter] = field(default_factory=dict)
    locations: Mapping[str, dict[str, Location]] = field(default_factory=dict)
    usages: tuple[tuple[str, str, KeyPath], ...] = ()
    """(kind, name, key path) for each reference to an asset or tag, in selected assets or not."""

    @property
    def files(self) -> tuple[Path, ...]:
        """The absolute path of each file that the catalog was read from, for hot reloading."""
        return self.report.files

    @cached_property
    def project_data(self) -> dict[str, Any]:
        """The assets as JSON data without defaults. Unlike `project`, it never needs pydantic."""
        excluded_keys = {"scenarios", "encounters"}
        return self.project.model_dump(mode="json", exclude_defaults=True, exclude=excluded_keys)

    def clips(self, montage: str) -> list[ClipSpan]:
        """Return the clips of `montage` in start order, with imported lengths resolved."""
        start, stop = self.tables["montages"][self.montages.id(montage)]["clips"].item()
        rows = zip(self.clip_names[start:stop], self.tables["clips"][start:stop], strict=True)
        return [
            ClipSpan(
                name,
                int(row["start"]) / FLICKS_PER_SECOND,
                int(row["length"]) / FLICKS_PER_SECOND,
                bool(row["poses"]["stop"] > row["poses"]["start"]),
            )
            for name, row in rows
        ]

    def location(self, kind: str, name: str) -> Location:
        """Return the file and line that define `name`, as in `location("effects", "Burn")`.

        Both are None for assets built in Python. `kind` is a top-level project key, or the name of
        a catalog name list such as "attributes" or "kinds".
        """
        kind = "actors" if kind == "kinds" else kind
        if kind not in self.locations:
            raise UnknownName("kind of asset", kind, self.locations)
        if name not in self.locations[kind]:
            raise UnknownName(f"entry of {kind}", name, self.locations[kind])
        return self.locations[kind][name]

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 digest of the tables and names, which identifies the baked content."""
        digest = hashlib.sha256()
        for table in self.tables.values():
            digest.update(f"{len(table)}:{table.itemsize}:".encode())
            digest.update(table.view(np.uint8).data)
        values = (vars(self).get(catalog_field.name) for catalog_field in fields(self))
        name_lists = [tuple(value) for value in values if isinstance(value, Names)]
        labels = (self.section_names, self.notify_names, self.clip_names, self.term_names)
        digest.update(ascii((name_lists, labels, self.clip_frames)).encode())
        return digest.hexdigest()

    def __repr__(self) -> str:
        kinds = ("attributes", "tags", "effects", "abilities", "kinds", "montages")
        return f"<Catalog: {', '.join(f'{len(getattr(self, kind))} {kind}' for kind in kinds)}>"
