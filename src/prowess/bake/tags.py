"""Assigns depth-first tag indices, and bakes tag queries as chains of tests."""

from collections.abc import Iterable

from prowess.assets import TagQuery
from prowess.assets.diagnostics import ProblemLog
from prowess.assets.loading.source_tree import MAX_DEPTH, KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.table_builder import EMPTY_RANGE, IndexRange, TableBuilder
from prowess.kernel.layout.enums import NONE, QUERY_FALSE, QUERY_TRUE


class TagReference:
    """A placeholder for a tag's index, which is assigned only after all tags are known."""

    __slots__ = ("ancestry", "index", "name")

    def __init__(self, name: str, parent: TagReference | None) -> None:
        self.name = name
        self.index = NONE
        self.ancestry: tuple[str, ...] = (*parent.ancestry, name) if parent else (name,)

    def __index__(self) -> int:
        return self.index


def get_tag_ancestry(name: str) -> list[str]:
    """Return `name` with its ancestors, root first: [A, A.B] for A.B."""
    parts = name.split(".", MAX_DEPTH)
    return [".".join(parts[: depth + 1]) for depth in range(len(parts))]


def format_query(query: str | TagQuery) -> str:
    """Return a canonical string for `query`."""
    if isinstance(query, str):
        return query
    parts = {"all": query.all or None, "any": query.any, "none": query.none or None}
    clauses = ((key, items) for key, items in parts.items() if items is not None)
    texts = [f"{key}({', '.join(map(format_query, items))})" for key, items in clauses]
    return " ".join(texts) or "all()"


def get_query_tags(query: str | TagQuery | None) -> list[str]:
    if query is None or isinstance(query, str):
        return [query] if query else []
    return [
        tag
        for item in (*query.all, *(query.any or ()), *query.none)
        for tag in get_query_tags(item)
    ]


def get_query_tags_by_polarity(query: str | TagQuery | None, is_positive: bool) -> list[str]:
    """Return the tags that can make `query` true by being added, or else by being removed."""
    if not isinstance(query, TagQuery):
        return [query] if query and is_positive else []
    items = [(item, is_positive) for item in (*query.all, *(query.any or ()))]
    items += [(item, not is_positive) for item in query.none]
    return [tag for item in items for tag in get_query_tags_by_polarity(*item)]


class TagRegistry:
    """Every tag that the project references, and how each is used."""

    def __init__(self, tables: TableBuilder, log: ProblemLog) -> None:
        self._tables = tables
        self._log = log
        self._tags_by_name: dict[str, TagReference] = {}
        self._query_cache: dict[tuple[bool, str], int] = {}
        self.tested: dict[str, KeyPath] = {}
        self.tested_exactly: dict[str, KeyPath] = {}
        self.asset_filter_tags: dict[str, dict[str, KeyPath]] = {"effect": {}, "ability": {}}
        self.granted: set[str] = set()
        self.condition_tags: set[str] = set()
        self.trigger_tags: set[str] = set()
        self.exact_event_tags: set[str] = set()
        self.hierarchical_event_tags: set[str] = set()
        self.usages: list[tuple[str, str, KeyPath]] = []

    def intern_tag(self, name: str, path: KeyPath) -> TagReference:
        self.usages.append(("tags", name, path))
        if name in self._tags_by_name:
            return self._tags_by_name[name]
        parts = name.split(".")
        if (
            len(parts) > MAX_DEPTH
            or "," in name
            or any(not part or part != part.strip() for part in parts)
        ):
            hint = "Write dot-separated names, as in State.Stunned; list several as [A, B]."
            self._log.add_error("bad-tag", path, f"{quote_value(name)} is not a valid tag", hint)
        tag = None
        for ancestor in get_tag_ancestry(name):
            tag = self._tags_by_name.setdefault(ancestor, TagReference(ancestor, tag))
        return self._tags_by_name[name]

    def intern_optional_tag(self, name: str | None, path: KeyPath) -> TagReference | int:
        return NONE if name is None else self.intern_tag(name, path)

    def bake_tag_list(self, names: list[str], path: KeyPath) -> IndexRange:
        if not names:
            return EMPTY_RANGE
        unique_names = dict.fromkeys(names) if len(names) > 1 else names
        return self._tables.add_rows("ids", [self.intern_tag(name, path) for name in unique_names])

    def bake_granted_tags(self, names: list[str], path: KeyPath) -> IndexRange:
        """Bake a list of tags that are granted to actors."""
        self.granted.update(names)
        return self.bake_tag_list(names, path)

    def record_asset_filter(self, noun: str, names: list[str], path: KeyPath) -> None:
        for name in names:
            self.asset_filter_tags[noun].setdefault(name, path)

    def bake_asset_filter(self, noun: str, names: list[str], path: KeyPath) -> IndexRange:
        """Bake a list of tags that select effects or abilities, according to `noun`."""
        self.record_asset_filter(noun, names, path)
        return self.bake_tag_list(names, path)

    def intern_tested_tag(self, name: str, path: KeyPath, *, exact: bool = False) -> TagReference:
        """Intern a tag that actors are tested for."""
        self.tested.setdefault(name, path)
        if exact:
            self.tested_exactly.setdefault(name, path)
        return self.intern_tag(name, path)

    def bake_query(
        self, query: str | TagQuery | None, path: KeyPath, default: int = QUERY_TRUE
    ) -> int:
        if query is None:
            return default
        key = isinstance(query, str), format_query(query)
        if key not in self._query_cache:
            self._query_cache[key] = self._bake_query_steps(query, QUERY_TRUE, QUERY_FALSE, path)
        else:
            self.usages += [("tags", name, path) for name in get_query_tags(query)]
        return self._query_cache[key]

    def bake_any_query(self, names: list[str], path: KeyPath) -> int:
        if len(names) <= 1:
            return self.bake_query(names[0], path) if names else QUERY_FALSE
        return self.bake_query(TagQuery.model_construct(all=[], any=names, none=[]), path)

    def _bake_query_steps(
        self, query: str | TagQuery, if_true: int, if_false: int, path: KeyPath
    ) -> int:
        """Return the first step of `query`. Steps are built last to first, so jumps are known."""
        if isinstance(query, str):
            step = {
                "tag": self.intern_tested_tag(query, path),
                "if_owned": if_true,
                "if_not_owned": if_false,
            }
            return self._tables.add_row("query_steps", step)
        next_step = if_true
        for item in reversed(query.none):
            next_step = self._bake_query_steps(item, if_false, next_step, path)
        if query.any is not None:
            on_match, next_step = next_step, if_false
            for item in reversed(query.any):
                next_step = self._bake_query_steps(item, on_match, next_step, path)
        for item in reversed(query.all):
            next_step = self._bake_query_steps(item, next_step, if_false, path)
        return next_step

    def matches_any(self, names: Iterable[str], tested: set[str]) -> bool:
        """Return True if any of `names` is in `tested`, or is a descendant of a tag in it."""
        return bool(tested) and any(
            not tested.isdisjoint(self._tags_by_name[name].ancestry) for name in names
        )

    def _report_case_conflicts(self, names: list[str]) -> None:
        spellings: dict[tuple[str, str], str] = {}
        for name in names:
            parent, _, leaf = name.rpartition(".")
            if (other := spellings.setdefault((parent, leaf.casefold()), name)) != name:
                path = next(
                    path for _, tag, path in self.usages if name in self._tags_by_name[tag].ancestry
                )
                cause = f"the tags {quote_value(other)} and {quote_value(name)} differ only in case"
                hint = "Use one spelling: they are two tags here, but one in Unreal."
                self._log.add_note("tag-case", path, cause, hint)

    def write_table(self) -> list[str]:
        """Assign the tag indices, write the `tags` table, and return the names in index order."""
        names = sorted(self._tags_by_name, key=lambda name: name.split("."))
        self._report_case_conflicts(names)
        stops = {}
        for index, name in enumerate(names):
            self._tags_by_name[name].index = index
            stops.update(dict.fromkeys(self._tags_by_name[name].ancestry, index + 1))
        for name in names:
            row = {
                "stop": stops[name],
                "is_watched": self.matches_any([name], self.condition_tags),
                "has_triggers": name in self.trigger_tags,
                "has_listeners": name in self.exact_event_tags
                or self.matches_any([name], self.hierarchical_event_tags),
            }
            self._tables.add_row("tags", row)
        return names
