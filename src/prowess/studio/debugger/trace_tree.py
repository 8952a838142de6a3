"""One frame's trace rows as sentences, each under the hit or reaction that caused it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from prowess import Actor, Catalog
from prowess.studio.catalog.descriptions import format_number
from prowess.studio.debugger.misses import LabelFunction, explain_miss, find_delivery
from prowess.text import format_count

_ENTRY_KINDS = {"changed": "change", "hit": "hit", "missed": "refusal", "reacted": "proc"}
_APPLICATION_KINDS = ("applied", "stacked", "changed")


@dataclass(eq=False)
class TraceNode:
    row: Any
    children: list[TraceNode] = field(default_factory=list)

    def has_child(self, row: Any) -> bool:
        key = row.actor, row.effect, row.attribute, row.target
        return any(
            (c.row.actor, c.row.effect, c.row.attribute, c.row.target) == key for c in self.children
        )

    def iterate_subtree(self, depth: int = 0) -> Iterator[tuple[Any, int]]:
        yield self.row, depth
        for child in self.children:
            yield from child.iterate_subtree(depth + 1)


def _get_named_effects(actions: list[Any]) -> set[str]:
    return {
        name for action in actions for name in (action.effect, action.apply, action.remove) if name
    }


class _TreeBuilder:
    """Requests between actors pass through queues, so a row's cause is found by what it names."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._causes: dict[tuple[str, str], list[TraceNode]] = defaultdict(list)
        """For each role and effect name, the nodes that can be a cause."""

    def _find_reaction_cause(self, row: Any) -> TraceNode | None:
        effect = self._catalog.project.effects[row.effect]
        if any(reaction.incoming for reaction in effect.reactions):
            # It runs before its cause, so it belongs to the hit that has yet to apply that.
            for node in self._find_hits(row, row.cause_effect):
                if not {row.effect, row.cause_effect} & {
                    child.row.effect for child in node.children
                }:
                    return node
            if all(reaction.incoming for reaction in effect.reactions):
                return None
        applications = self._causes["application", row.cause_effect]
        # A reaction to what the holder received runs at once. One to what it dealt is queued.
        if applications and applications[-1].row.actor == row.actor:
            last_node = applications[-1]
            if last_node.row.source == row.source and not last_node.has_child(row):
                return last_node
        dealt = (node for node in applications if node.row.actor == row.source)
        return next(
            (node for node in dealt if node.row.source == row.actor and not node.has_child(row)),
            None,
        )

    def _find_hits(self, row: Any, effect: str) -> list[TraceNode]:
        hits = self._causes["hit", effect]
        return [
            node for node in hits if (node.row.target, node.row.source) == (row.actor, row.source)
        ]

    def _find_parent(self, row: Any) -> TraceNode | None:
        if row.kind == "reacted":
            return self._find_reaction_cause(row)
        if row.kind in ("hit", "missed"):
            owner = find_delivery(self._catalog, row.delivery)[0]
            nodes = self._causes["owner", owner] if row.delivery.startswith("effects.") else []
            return next(
                (
                    node
                    for node in reversed(nodes)
                    if row.actor in (node.row.actor, node.row.source)
                ),
                None,
            )
        is_application = row.kind in _APPLICATION_KINDS
        nodes = self._find_hits(row, row.effect) if is_application else []
        if row.depth or not (is_application or row.kind == "expired"):
            actions = self._causes["action", row.effect]
            # An action can also reach a third actor, such as its holder's owner.
            nearby = [node for node in actions if row.actor in (node.row.actor, node.row.source)]
            nodes = (
                nearby
                + nodes
                + [node for node in actions if is_application and node.row.actor == row.source]
            )
        return next((node for node in nodes if not node.has_child(row)), None)

    def _register_cause(self, node: TraceNode) -> None:
        row = node.row
        if row.kind == "hit":
            if delivery := find_delivery(self._catalog, row.delivery)[1]:
                for name in delivery.effect_names:
                    self._causes["hit", name].append(node)
            return
        if (effect := self._catalog.project.effects.get(row.effect)) is None:
            return
        actions = {"expired": effect.on_expire, "removed": effect.on_remove}.get(row.kind, [])
        if row.kind in _APPLICATION_KINDS:
            self._causes["application", row.effect].append(node)
            actions = effect.conditional + effect.on_execute
        elif row.kind == "reacted":
            actions = [action for reaction in effect.reactions for action in reaction.do]
        if any(action.deliver for action in actions):
            self._causes["owner", row.effect].append(node)
        for name in _get_named_effects(actions):
            self._causes["action", row.effect if name == "self" else name].append(node)

    def build_roots(self, rows: list[Any]) -> list[TraceNode]:
        roots: list[TraceNode] = []
        for row in rows:
            parent, node = self._find_parent(row), TraceNode(row)
            (parent.children if parent else roots).append(node)
            self._register_cause(node)
        return roots


def _format_row(row: Any, catalog: Catalog, get_label: LabelFunction) -> str:
    actor = get_label(row.actor)
    source = get_label(row.source) if row.source else actor
    source_text = f" by {source}" if row.source and row.source != row.actor else ""
    stacks = format_count(int(row.amount), "stack") if row.kind != "missed" else ""
    match row.kind:
        case "changed":
            change = f"{'gains' if row.amount >= 0 else 'loses'} {format_number(abs(row.amount))}"
            return f"{actor} {change} {row.attribute} from {row.effect}{source_text}"
        case "applied":
            return f"{row.effect} is applied to {actor}{source_text}" + f" ({stacks})" * (
                row.amount > 1
            )
        case "stacked":
            return f"{row.effect} is applied to {actor} again{source_text} ({stacks})"
        case "unstacked":
            return f"{row.effect} on {actor} drops to {stacks}"
        case "expired":
            return f"{row.effect} expires on {actor}"
        case "removed":
            return f"{row.effect} is removed from {actor}"
        case "reacted":
            return f"{actor}'s {row.effect} reacts" + f" to {row.cause_effect}" * bool(
                row.cause_effect
            )
    owner, delivery = find_delivery(catalog, row.delivery)
    if row.kind == "hit":
        return f"{source} hits {get_label(row.target)} with {owner}"
    subject = "nobody else" if delivery and delivery.hops and row.source != row.actor else "nobody"
    return f"{source}'s {owner} hits {subject}: {explain_miss(row, delivery, get_label)}"


def iterate_trace_entries(
    rows: list[Any], catalog: Catalog, get_label: LabelFunction
) -> Iterator[tuple[str, str, list[Actor], int]]:
    """Yield the kind, text, actors and tree depth of each of `rows`, causes first."""
    authored_effects = catalog.project.effects
    rows = [
        row
        for row in rows
        if (
            bool(row.amount)
            if row.kind == "changed"
            else row.effect is None or row.effect in authored_effects
        )
    ]
    for root in _TreeBuilder(catalog).build_roots(rows):
        for row, depth in root.iterate_subtree():
            actors = [actor for actor in (row.actor, row.source, row.target) if actor is not None]
            yield (
                _ENTRY_KINDS.get(row.kind, "effect"),
                _format_row(row, catalog, get_label),
                actors,
                depth,
            )
