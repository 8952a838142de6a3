"""Terms: the values that formulas read from actors, and that effects store as variables."""

from typing import SupportsIndex

from prowess.bake.table_builder import TableBuilder
from prowess.kernel.layout.enums import NONE, BuiltinTerm, TermType

# Saves store these names, and the catalog fingerprint covers them.
_BUILTIN_TERM_NAMES = {
    BuiltinTerm.ORIGIN_X: "<origin x>",
    BuiltinTerm.ORIGIN_Z: "<origin z>",
    BuiltinTerm.TEAM: "<team>",
    BuiltinTerm.DISTANCE: "<distance>",
    BuiltinTerm.PUSH_X: "<push x>",
    BuiltinTerm.PUSH_Z: "<push z>",
    BuiltinTerm.PUSHED: "<pushed>",
    BuiltinTerm.RANGE: "<range>",
    BuiltinTerm.RADIUS: "<radius>",
    BuiltinTerm.ANGLE: "<angle>",
    BuiltinTerm.COUNT: "<count>",
    BuiltinTerm.SPEED: "<speed>",
    BuiltinTerm.SPREAD: "<spread>",
    BuiltinTerm.PIERCE: "<pierce>",
    BuiltinTerm.BLAST: "<blast>",
    BuiltinTerm.HOPS: "<hops>",
}
_BUILTIN_TERM_TYPES = {
    BuiltinTerm.ORIGIN_X: (TermType.X, True),
    BuiltinTerm.ORIGIN_Z: (TermType.Z, True),
    BuiltinTerm.TEAM: (TermType.TEAM, True),
    BuiltinTerm.DISTANCE: (TermType.DISTANCE, False),
}
_INHERITED_TERM_TYPES = (TermType.GAINED, TermType.PROC, TermType.CHAIN, TermType.MARKER)


def add_unique_name(names: dict[str, None], name: str) -> str:
    """Add `name` to the ordered set `names`, with a #n suffix if it exists. Return the result."""
    unique_name, suffix = name, 1
    while unique_name in names:
        suffix += 1
        unique_name = f"{name}#{suffix}"
    names[unique_name] = None
    return unique_name


class TermRegistry:
    """The `terms` table. Term names contain no table indices, so saves can match terms by name."""

    def __init__(self, tables: TableBuilder) -> None:
        self._tables = tables
        self._term_cache: dict[tuple[int, SupportsIndex, bool, bool, bool], int] = {}
        self.names: dict[str, None] = {}
        for builtin_term in BuiltinTerm:
            term_type, reads_source = _BUILTIN_TERM_TYPES.get(
                builtin_term, (TermType.STORED, False)
            )
            self._add_term(_BUILTIN_TERM_NAMES[builtin_term], term_type, NONE, reads_source, False)

    def intern_actor_term(
        self,
        text: str,
        term_type: TermType,
        asset_index: SupportsIndex,
        *,
        reads_source: bool = False,
        is_live: bool = False,
        is_filter: bool = False,
    ) -> int:
        """Return the index of the term that reads this value from an actor, adding it if new."""
        key = term_type, asset_index, reads_source, is_live, is_filter
        if key not in self._term_cache:
            name = f"{'live ' if is_live else ''}{'source' if reads_source else 'target'}.{text}"
            self._term_cache[key] = self._add_term(
                name, term_type, asset_index, reads_source, is_filter
            )
        return self._term_cache[key]

    def add_stored_term(self, name: str) -> int:
        """Add a term whose value the kernel writes, and return its index."""
        return self._add_term(name, TermType.STORED, NONE, False, False)

    def add_marker_term(self, name: str, term_type: TermType, asset_index: int = NONE) -> int:
        """Add a term that the kernel writes and that messages carry, and return its index."""
        return self._add_term(name, term_type, asset_index, False, False)

    def _add_term(
        self,
        name: str,
        term_type: int,
        asset_index: SupportsIndex,
        reads_source: bool,
        is_filter: bool,
    ) -> int:
        add_unique_name(self.names, name)
        row = {"asset_index": asset_index, "term_type": term_type, "reads_source": reads_source}
        is_inherited = term_type in _INHERITED_TERM_TYPES
        return self._tables.add_row(
            "terms", {**row, "is_filter": is_filter, "is_inherited": is_inherited}
        )
