"""Analyses what actions can lead to: recursive reactions, and deliveries that fire themselves."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from prowess.bake.context import BakeContext
from prowess.bake.deliveries import get_delivery_effects
from prowess.bake.table_builder import ZERO, IndexRange, RowFields
from prowess.bake.tags import get_tag_ancestry
from prowess.bake.topological_sort import find_reachable
from prowess.kernel.layout.enums import (
    NONE,
    ActionType,
    DeliveryParameter,
    DeliveryShape,
    Opcode,
    ProcPolicy,
    ReactionCause,
    TermType,
)

type Node = tuple[Literal["effect", "ability", "delivery", "event"], int | str]
"""An asset by index, or an event by tag name."""
type Graph = dict[Node, list[Node]]
type Cause = tuple[Literal["effect", "ability", "event"], int | str]
"""What a reaction listens for: an effect tag, an ability index or an event tag."""

_FOLLOW_UP_KEYS = ("conditional", "on_execute", "on_expire", "on_remove", "overflow")
_EFFECT_ACTIONS = (ActionType.FOLLOW_UP, ActionType.EFFECT, ActionType.APPLY)


def _list_action_nodes(context: BakeContext, ranges: Iterable[IndexRange]) -> list[Node]:
    nodes: list[Node] = []
    for action_range in ranges:
        for action in context.tables["actions"][slice(*action_range)]:
            kind, asset = action["kind"], action["asset_index"]
            if kind in _EFFECT_ACTIONS:
                nodes.append(("effect", asset))
            elif kind == ActionType.ACTIVATE:
                nodes.append(("ability", asset))
            elif kind == ActionType.DELIVER_FROM_ACTOR:
                nodes.append(("delivery", asset))
            elif kind == ActionType.SEND:
                nodes.append(("event", asset.name))
    return nodes


def _build_effect_graph(context: BakeContext) -> Graph:
    """Return the edges of follow-ups and of deliveries."""
    graph: Graph = {
        ("effect", index): _list_action_nodes(context, (row[key] for key in _FOLLOW_UP_KEYS))
        for index, row in enumerate(context.tables["effects"])
    }
    for index, row in enumerate(context.tables["deliveries"]):
        graph["delivery", index] = [
            *(("effect", effect) for effect in get_delivery_effects(context, index)),
            *_list_action_nodes(context, [row["on_end"]]),
        ]
    return graph


def _add_ability_edges(context: BakeContext, graph: Graph) -> None:
    tables = context.tables
    for index, row in enumerate(tables["abilities"]):
        action_ranges = [wait["actions"] for wait in tables["waits"][slice(*row["waits"])]]
        nodes = graph["ability", index] = _list_action_nodes(
            context, [row["on_activate"], *action_ranges]
        )
        for key in ("self_effects", "while_active"):
            nodes += [("effect", effect) for effect in tables["ids"][slice(*row[key])]]
        if row["cost"] != NONE:  # a cost raises no reactions, but its follow-ups do
            nodes += graph["effect", row["cost"]]
        if row["delivery"] != NONE:
            nodes.append(("delivery", row["delivery"]))


def _list_causes(context: BakeContext, reaction: RowFields) -> list[Cause]:
    items = context.tables["ids"][slice(*reaction["tags"])]
    if reaction["cause"] == ReactionCause.GAINING:
        return []
    if reaction["cause"] == ReactionCause.ACTIVATED:
        return [("ability", ability) for ability in items]
    is_event = reaction["cause"] == ReactionCause.EVENT
    return [("event", tag.name) if is_event else ("effect", tag.name) for tag in items]


def _index_nodes_by_cause(context: BakeContext, nodes: Iterable[Node]) -> dict[Cause, list[Node]]:
    nodes_by_cause: dict[Cause, list[Node]] = defaultdict(list)
    for node in nodes:
        kind, asset = node
        if kind == "ability":
            nodes_by_cause["ability", asset].append(node)
        elif isinstance(asset, str):
            for name in get_tag_ancestry(asset):
                nodes_by_cause["event", name].append(node)
        elif kind == "effect":
            for tag in context.tables["ids"][slice(*context.tables["effects"][asset]["labels"])]:
                for name in get_tag_ancestry(tag.name):
                    nodes_by_cause["effect", name].append(node)
    return nodes_by_cause


def _invert_graph(graph: Graph) -> Graph:
    parents: Graph = defaultdict(list)
    for node, children in graph.items():
        for child in children:
            parents[child].append(node)
    return parents


def _calls_gained(context: BakeContext, reaction: RowFields) -> bool:
    terms = context.tables["terms"]
    return any(
        op == Opcode.LOAD_VARIABLE and key >= 0 and terms[key]["term_type"] == TermType.GAINED
        for op, key, _, _ in context.tables["code"][slice(*reaction["when"].code)]
    )


def link_reactions(context: BakeContext) -> None:
    """Set each reaction's `is_exempt`, `is_recursive` and `proc_term`."""
    reactions = context.tables["reactions"]
    if not reactions:
        return
    graph = _build_effect_graph(context)
    _add_ability_edges(context, graph)
    parents = _invert_graph(graph)
    start_nodes = [_list_action_nodes(context, [row["actions"]]) for row in reactions]
    all_nodes = {*graph, *parents, *(node for nodes in start_nodes for node in nodes)}
    nodes_by_cause = _index_nodes_by_cause(context, all_nodes)
    ancestors_by_cause = {
        cause: find_reachable(nodes_by_cause.get(cause, ()), parents)
        for cause in {cause for row in reactions for cause in _list_causes(context, row)}
    }
    observed_nodes = set[Node]().union(*ancestors_by_cause.values())
    if any(row["cause"] == ReactionCause.GAINING for row in reactions):
        observed_nodes = all_nodes  # any execution may raise it
    for index, (row, nodes) in enumerate(zip(reactions, start_nodes, strict=True)):
        is_exempt = row["cause"] == ReactionCause.GAINING or _calls_gained(context, row)
        row["is_exempt"] = is_exempt
        row["is_recursive"] = not is_exempt and any(
            not ancestors_by_cause[cause].isdisjoint(nodes) for cause in _list_causes(context, row)
        )
        # The chain omits an entry that no later reaction could test, which saves its memory.
        is_tested = not is_exempt or row["procs"] == ProcPolicy.NONE
        if is_tested and not observed_nodes.isdisjoint(nodes):
            row["proc_term"] = context.terms.add_marker_term(row["name"], TermType.PROC, index)


def link_chains(context: BakeContext) -> None:
    """Mark each cycle of deliveries that contains `hops`: its actions continue one chain."""
    deliveries, parameters = context.tables["deliveries"], context.tables["delivery_parameters"]
    chain_indices = [
        index
        for index, row in enumerate(deliveries)
        if parameters[row["first_parameter"] + DeliveryParameter.HOPS] != ZERO
        and row["shape"] != DeliveryShape.PROJECTILE
    ]
    if not chain_indices:
        return
    graph = _build_effect_graph(context)
    parents = _invert_graph(graph)
    names = list(context.labels.deliveries)
    for index in chain_indices:
        node: Node = ("delivery", index)
        if deliveries[index]["chain_term"] != NONE or node not in parents:
            continue
        if cycle := find_reachable(graph[node], graph) & find_reachable([node], parents):
            term = context.terms.add_marker_term(f"chain.{names[index]}", TermType.CHAIN)
            for kind, member in cycle:
                if kind == "delivery":
                    deliveries[int(member)].update(chain_term=term, is_chained=False)
