"""Matches unnamed list items between catalogs by their content.

Waits, reactions, modifiers, `every` casters and inline deliveries are named after their list index,
which an edit can change. A save therefore stores each item's content: the name of its list,
followed by one `key=value` string for each authored value.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from prowess.bake import Catalog

Contents = dict[str, dict[str, list[str]]]
"""By name group and item name. An item with only its list's name has unknown content."""

INFERRED = "inferred"
"""Marks the content of an item as partly known."""

_TERM_LISTS = {
    "ready": "reactions",
    "proc": "reactions",
    "amount": "modifiers",
    "ability_amount": "ability_modifiers",
}
"""The list of an effect that the index in a term named PREFIX.EFFECT.INDEX refers to."""
# Unrelated items often agree in these keys, and in any number except a delay.
_GENERIC_VALUE = re.compile(
    r"(shape|affects|center|to|at|repeat|homing|include_self)=.*|(?!delay=)\w*=[-+.\de]+", re.DOTALL
)


def _iter_values(key: str, node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        for child_key, child in node.items():
            yield from _iter_values(child_key, child)
    elif isinstance(node, list | tuple):
        for child in node:
            yield from _iter_values(key, child)
    elif node is not None:
        yield f"{key}={float(node) if type(node) is int else node}"


def get_list_name(item_name: str) -> str:
    """Return the name of a wait or timer without the suffix that numbers its duplicates."""
    return re.sub(r"#\d+$", "", item_name)


def _describe_items(names: Sequence[str], items: Sequence[Any]) -> dict[str, list[str]]:
    if len(names) != len(items):  # a lenient bake skipped some
        items = [None] * len(names)
    return {
        name: [get_list_name(name), *_iter_values("", item)]
        for name, item in zip(names, items, strict=True)
    }


def _describe_terms(catalog: Catalog) -> Iterator[tuple[str, list[str]]]:
    effects = catalog.project_data.get("effects", {})
    for name in catalog.term_names:
        list_name, _, index = name.rpartition(".")
        prefix, _, effect = list_name.partition(".")
        if prefix in _TERM_LISTS and effect in effects and index.isdecimal():
            items = effects[effect].get(_TERM_LISTS[prefix], [])
            yield name, [list_name, *_iter_values("", items[int(index) : int(index) + 1])]


def _describe_deliveries(catalog: Catalog) -> Iterator[tuple[str, list[str]]]:
    for name in catalog.delivery_names:
        group, _, owner = name.partition(".")
        assets, keys = catalog.project_data.get(group, {}), list[str]()
        while owner and (not keys or owner not in assets):
            owner, _, key = owner.rpartition(".")
            keys.insert(0, key)
        if owner and any(map(str.isdecimal, keys)):
            node = assets[owner]
            for key in keys:
                is_index = isinstance(node, list) and key.isdecimal() and int(key) < len(node)
                children = node if isinstance(node, dict) else {}
                node = node[int(key)] if is_index else children.get(key)
            yield name, [f"{group}.{owner}", *_iter_values("", node)]


def describe_contents(
    catalog: Catalog, wait_names: dict[str, list[str]], timer_names: dict[str, list[str]]
) -> Contents:
    """Return the content of each item. The names are listed by ability, and by kind."""
    waits: dict[str, list[str]] = {}
    timers: dict[str, list[str]] = {}
    for ability, names in wait_names.items():
        waits |= _describe_items(names, catalog.project_data["abilities"][ability].get("waits", []))
    for kind, names in timer_names.items():
        casters = catalog.project_data["actors"][kind].get("casters", [])
        timers |= _describe_items(names, [item for item in casters if "every" in item])
    return {
        "waits": waits,
        "timers": timers,
        "terms": dict(_describe_terms(catalog)),
        "deliveries": dict(_describe_deliveries(catalog)),
    }


def _match_list(
    stored: dict[str, set[str]], current: dict[str, set[str]], rename: Callable[[str], str]
) -> tuple[dict[str, str], list[str]]:
    """Return the current name of each matched item, and the current items that may not be new."""
    unmatched = dict(current)
    matches: dict[str, str] = {}
    identical_items: dict[frozenset[str], list[str]] = defaultdict(list)
    for name, values in reversed(current.items()):
        identical_items[frozenset(values)].append(name)
    for name, values in stored.items():
        if values and (names := identical_items.get(frozenset(values))):
            matches[name] = names.pop()
            del unmatched[matches[name]]

    candidates = []
    for name, values in stored.items():
        for current_name, current_values in () if name in matches else unmatched.items():
            if common := values & current_values:
                specific = [value for value in common if not _GENERIC_VALUE.fullmatch(value)]
                if specific or rename(name) == current_name:
                    # What an item does identifies it better than when it does it.
                    name_count = sum(not value.startswith("delay=") for value in specific)
                    similarity = (
                        0 if INFERRED in values else len(common) / len(values | current_values)
                    )
                    score = name_count, similarity, rename(name) == current_name
                    candidates.append((score, name, current_name))
    for _, name, current_name in sorted(candidates, key=lambda item: item[0], reverse=True):
        if name not in matches and current_name in unmatched:
            matches[name] = current_name
            del unmatched[current_name]

    if all(values and INFERRED not in values for values in (*stored.values(), *current.values())):
        return matches, []
    # Without content only the order is left, and nothing shows which of the others are new.
    remaining = [name for name in stored if name not in matches]
    return matches | dict(zip(remaining, unmatched, strict=False)), [
        *unmatched
    ] if remaining else []


def match_items(
    stored: dict[str, list[str]], current: dict[str, list[str]], rename: Callable[[str], str]
) -> tuple[dict[str, str], list[str]]:
    """Match the items of one name group, list by list. `rename` updates the asset names in text."""
    current_lists: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for name, (list_name, *values) in current.items():
        current_lists[list_name][name] = set(values)
    current_values = {value for content in current.values() for value in content}

    def update_text(text: str) -> str:
        # A rename may have matched an unrelated word.
        renamed = rename(text)
        return text if renamed not in current_values and text in current_values else renamed

    stored_lists: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for name, (list_name, *values) in stored.items():
        stored_lists[update_text(list_name)][name] = set(map(update_text, values))
    matches: dict[str, str] = {}
    uncertain_names: list[str] = []
    for list_name, items in stored_lists.items():
        list_matches, names = _match_list(items, current_lists[list_name], rename)
        matches |= list_matches
        uncertain_names += names
    return matches, uncertain_names
