"""Lengthens a few lists of a project, so that single kernel steps add many rows to the tables."""

import random

import prowess

REPEAT_COUNT = 40
WIDENED_LIST_COUNT = 3
REPEATABLE_KEYS = frozenset(
    """modifiers conditional on_execute on_expire reactions waits triggers self_effects
    while_active on_activate effects notifies casters ability_modifiers montage_events do""".split()
)


def _iter_lists(node):
    children = node.items() if isinstance(node, dict) else enumerate(node)
    for key, child in children:
        if key in REPEATABLE_KEYS and isinstance(child, list):
            yield node, key
        if isinstance(child, dict | list):
            yield from _iter_lists(child)


def widen_lists(project, seed):
    """Edit `project` in place. A list stays as it is if the bake rejects its repeated items."""
    for node, key in random.Random(seed).sample(list(_iter_lists(project)), WIDENED_LIST_COUNT):
        original_items = node[key]
        node[key] = original_items * REPEAT_COUNT
        if prowess.check(project)[0] is None:
            node[key] = original_items
    return project
