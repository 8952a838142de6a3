"""Bakes the action lists of abilities, waits, follow-ups and reactions."""

from dataclasses import dataclass

from prowess.assets import Ability, Action, Delivery, TagQuery
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.models.actions import ARGUMENTLESS_ACTIONS
from prowess.assets.name_lookup import quote_value
from prowess.bake.context import BakeContext
from prowess.bake.deliveries import bake_delivery, check_has_stacking, get_delivery_effects
from prowess.bake.keywords import ABILITY_ACTION_TYPES, SPAWN_LOCATIONS
from prowess.bake.magnitudes import bake_magnitude, bake_values
from prowess.bake.scopes import Scope
from prowess.bake.table_builder import (
    EMPTY_RANGE,
    ONE,
    ZERO,
    IndexRange,
    RowFields,
    define_sparse_row,
    make_constant,
)
from prowess.bake.tags import format_query
from prowess.bake.timed_events import is_event_effect
from prowess.kernel.layout.enums import (
    COOLDOWN_RESET_SECONDS,
    NONE,
    UNLIMITED,
    ActionSource,
    ActionTarget,
    ActionType,
    BuiltinTerm,
    TermType,
)

_UNLIMITED_AMOUNT = make_constant(UNLIMITED)
_AMOUNT_KEYS = {
    "effect": ("stacks", ONE),
    "apply": ("stacks", ONE),
    "send": ("magnitude", ZERO),
    "event": ("magnitude", ZERO),
    "remove": ("stacks", _UNLIMITED_AMOUNT),
    "remove_tagged": ("count", _UNLIMITED_AMOUNT),
    "cooldown": ("add", make_constant(COOLDOWN_RESET_SECONDS)),
    "spawn": ("lifetime", ZERO),
}
_ASSET_ACTIONS = {
    "apply": (ActionType.APPLY, "effects"),
    "remove": (ActionType.REMOVE, "effects"),
    "activate": (ActionType.ACTIVATE, "abilities"),
    "spawn": (ActionType.SPAWN, "actors"),
}
_ActionRow = define_sparse_row(
    {
        "when": ONE,
        "amount": ZERO,
        "to": ActionTarget.SELF,
        "source": ActionSource.INHERITED,
        "spawn_location": SPAWN_LOCATIONS["self"],
        **dict.fromkeys(("ids", "values"), EMPTY_RANGE),
        **dict.fromkeys(("asset_index", "source_filter", "target_filter"), NONE),
        **dict.fromkeys(("credits_owner", "targets_aim"), False),
    }
)
_REQUIRED_ABILITY_KEYS = {
    "deliver": "delivery",
    **dict.fromkeys(("stop_montage", "jump", "link"), "montages"),
}


@dataclass(slots=True)
class ActionContext:
    """The owner of an action list: an ability, a reaction, a state, or else an effect."""

    scope: Scope
    ability: Ability | None = None
    reaction_kind: str | None = None
    is_instant: bool = False
    is_state: bool = False

    @property
    def is_follow_up(self) -> bool:
        return self.ability is None and self.reaction_kind is None

    def get_action_target(self, to: str | None) -> ActionTarget:
        if to == "owner":
            return ActionTarget.OWNER
        if to == "source_owner":
            return ActionTarget.SOURCE_OWNER
        if self.ability is not None and to == "target":
            return ActionTarget.TARGET
        other_role = "target" if self.reaction_kind in ("dealt", "activated") else "source"
        return ActionTarget.SOURCE if to == other_role else ActionTarget.SELF


def bake_filter_terms(
    context: BakeContext,
    source_tags: str | TagQuery | None,
    target_tags: str | TagQuery | None,
    scope: Scope,
    path: KeyPath,
) -> RowFields:
    """Return the `source_filter` and `target_filter` fields of a modifier or an action."""
    row = {"source_filter": NONE, "target_filter": NONE}
    for role, query in (("source", source_tags), ("target", target_tags)):
        if query is not None:
            query_index = context.tags.bake_query(query, (*path, f"{role}_tags"))
            text, reads_source = f"filter({format_query(query)})", role == "source"
            term = context.terms.intern_actor_term(
                text, TermType.QUERY, query_index, reads_source=reads_source, is_filter=True
            )
            dependencies = scope.dependencies
            (dependencies.source_terms if reads_source else dependencies.target_terms).add(term)
            row["source_filter" if reads_source else "target_filter"] = term
    return row


def build_action_rows(
    context: BakeContext, actions: list[Action], action_context: ActionContext, path: KeyPath
) -> list[RowFields]:
    """Return the rows of `actions`, omitting invalid ones."""
    rows = [
        _bake_action(context, action, action_context, (*path, index))
        for index, action in enumerate(actions)
    ]
    return [row for row in rows if row is not None]


def bake_actions(
    context: BakeContext, actions: list[Action], action_context: ActionContext, path: KeyPath
) -> IndexRange:
    if not actions:
        return EMPTY_RANGE
    return context.tables.add_rows(
        "actions", build_action_rows(context, actions, action_context, path)
    )


def bake_end_actions(
    context: BakeContext, actions: list[Action], scope: Scope, path: KeyPath
) -> IndexRange:
    """Bake a projectile's `on_end`, whose actions run at a point and not on an actor."""
    rows = []
    for index, action in enumerate(actions):
        action_path = (*path, index)
        has_shape = isinstance(action.deliver, Delivery) and action.deliver.shape != "target"
        if not has_shape and action.spawn is None:
            hint = "Use `spawn`, or `deliver` with the shape area, arc, nearest or projectile."
            context.report_useless_key((*action_path, action.kind), "in `on_end`", hint)
            continue
        for key in ("to", "at", "source_tags", "target_tags"):
            if key in action.model_fields_set and (key, action.at) != ("at", "point"):
                hint = "Remove it: `on_end` runs where the projectile is spent."
                context.report_useless_key((*action_path, key), "in `on_end`", hint)
        action = action.model_copy(update={"source_tags": None, "target_tags": None})
        rows.append(_bake_action(context, action, ActionContext(scope), action_path))
    return context.tables.add_rows("actions", [row for row in rows if row is not None])


def _bake_action(
    context: BakeContext, action: Action, action_context: ActionContext, path: KeyPath
) -> RowFields | None:
    scope, kind = action_context.scope, action.kind
    row = _ActionRow()
    has_filters = action.source_tags is not None or action.target_tags is not None
    if has_filters and action_context.ability is not None:
        for key in ("source_tags", "target_tags"):
            if getattr(action, key) is not None:
                hint = "Use `when: source.has('Tag')`, or the wait's `require`."
                context.report_useless_key((*path, key), "in an ability", hint)
        has_filters = False
    if action.when is not None:
        row["when"] = bake_magnitude(context, action.when, scope, (*path, "when"))
    if kind in _AMOUNT_KEYS:
        key, default = _AMOUNT_KEYS[kind]
        row["amount"] = bake_magnitude(context, getattr(action, key), scope, (*path, key), default)
    if action.values:
        row["values"] = bake_values(context, action.values, scope, (*path, "values"), None)
    if action.to is not None:
        row["to"] = action_context.get_action_target(action.to)
    if kind in ("spawn", "deliver"):
        row["spawn_location"] = SPAWN_LOCATIONS[action.at]
        row |= _bake_credit(context, action, action_context, path)
    if has_filters:
        row |= bake_filter_terms(context, action.source_tags, action.target_tags, scope, path)
    if action.to == "source_owner":
        context.top_owner_term = context.terms.intern_actor_term(
            "<top owner>", TermType.TOP_OWNER, NONE, reads_source=True
        )
        if action_context.is_follow_up:
            scope.dependencies.source_terms.add(context.top_owner_term)
    if action.stacks is not None and kind in ("effect", "apply"):
        if not check_has_stacking(context, getattr(action, kind), (*path, "stacks")):
            row["amount"] = ONE
    if kind == "activate":
        row["targets_aim"] = is_event_effect(context.project, path)
    operands = _bake_operands(context, action, kind, action_context, (*path, kind))
    if operands is None:
        return None
    row |= operands
    return row


def _bake_credit(
    context: BakeContext, action: Action, action_context: ActionContext, path: KeyPath
) -> RowFields:
    """Return the `source` and `credits_owner` fields of a `spawn` or a `deliver`."""
    is_spawn = action.spawn is not None
    is_state_delivery = not is_spawn and action_context.is_state
    valid_credit = "owner" if is_spawn else "source" if is_state_delivery else None
    if action.credit not in (None, valid_credit):
        hint = "Use `credit: owner` on a `spawn`, or `credit: source` on a state's `deliver`."
        context.report_useless_key((*path, "credit"), f"with the value {action.credit} here", hint)
    is_from_holder = (is_state_delivery and action.credit != "source") or (
        is_spawn and (action_context.is_state or action_context.reaction_kind is not None)
    )
    return {
        "source": ActionSource.HOLDER if is_from_holder else ActionSource.INHERITED,
        "credits_owner": is_spawn and action.credit == "owner",
    }


def _bake_operands(
    context: BakeContext, action: Action, kind: str, action_context: ActionContext, path: KeyPath
) -> RowFields | None:
    """Return the `kind` field, with `asset_index` or `ids`. Return None if they are invalid."""
    value = getattr(action, kind)
    if kind == "despawn":
        return {"kind": ActionType.DESPAWN}
    if value is True or kind in ("jump", "link"):
        return _bake_ability_action(context, action, action_context.ability, path)
    if kind == "remove" and value == "self":
        if action_context.ability is None and not action_context.is_instant:
            return {"kind": ActionType.REMOVE_SELF}
        context.report_useless_key(
            path, "outside an effect with a duration", "Name an effect; in an ability, use `end`."
        )
        return None
    if kind in _ASSET_ACTIONS:
        action_type, asset_kind = _ASSET_ACTIONS[kind]
        asset_index = context.resolve_asset(asset_kind, value, path)
        return None if asset_index == NONE else {"kind": action_type, "asset_index": asset_index}
    if kind == "effect":
        return _bake_effect_action(context, value, action.to, action_context, path)
    if kind in ("send", "event"):
        return {"kind": ActionType.SEND, "asset_index": context.tags.intern_tag(value, path)}
    if kind == "remove_tagged":
        return {
            "kind": ActionType.REMOVE_TAGGED,
            "ids": context.tags.bake_asset_filter("effect", value, path),
        }
    if kind == "cancel":
        ids = [
            context.asset_indices["abilities"][name]
            for name in resolve_ability_names(context, value, path)
        ]
        if not ids:
            return None
        return {"kind": ActionType.CANCEL_ABILITIES, "ids": context.tables.add_ids(ids)}
    if kind == "cooldown":
        return _bake_cooldown_action(context, action, value, path)
    return _bake_deliver_action(context, value, action.credit, action_context, path)


def _bake_effect_action(
    context: BakeContext, name: str, to: str | None, action_context: ActionContext, path: KeyPath
) -> RowFields | None:
    known_names = context.asset_indices["effects"]
    if (
        name not in known_names
        and name.islower()
        and context.log.find_closest_name(name, ARGUMENTLESS_ACTIONS)
    ):
        context.log.report_unknown_name(
            "action or effect", name, [*ARGUMENTLESS_ACTIONS, *known_names], path
        )
        return None
    effect = context.resolve_asset("effects", name, path)
    if effect == NONE:
        return None
    if not action_context.is_follow_up:
        return {"kind": ActionType.EFFECT, "asset_index": effect}
    # Every execution captures the terms of a state's actions, so omit those that go unused.
    if not action_context.is_state or action_context.get_action_target(to) == ActionTarget.SELF:
        action_context.scope.dependencies.inheriting_effects.add(effect)
    return {"kind": ActionType.FOLLOW_UP, "asset_index": effect}


def _bake_deliver_action(
    context: BakeContext,
    asset: Delivery,
    credit: str | None,
    action_context: ActionContext,
    path: KeyPath,
) -> RowFields | None:
    delivery = bake_delivery(context, asset, action_context.scope, path, bake_end_actions)
    if delivery == NONE:
        return None
    dependencies = action_context.scope.dependencies
    if not action_context.is_state or credit == "source":
        dependencies.source_terms.add(BuiltinTerm.TEAM)
        dependencies.inheriting_effects.update(get_delivery_effects(context, delivery))
    return {"kind": ActionType.DELIVER_FROM_ACTOR, "asset_index": delivery}


def _bake_ability_action(
    context: BakeContext, action: Action, ability: Ability | None, path: KeyPath
) -> RowFields | None:
    """Bake an action that operates on the ability that contains it."""
    kind = action.kind
    if ability is None:
        hint = "An effect can use {remove: self}, {cancel: Ability} or {deliver: {shape: ...}}."
        context.report_useless_key(path, "outside an ability", hint)
        return None
    if kind in _REQUIRED_ABILITY_KEYS and not getattr(ability, _REQUIRED_ABILITY_KEYS[kind]):
        if not context.log.source.was_pruned(path[:2]):
            context.report_useless_key(
                path, f"in an ability without `{_REQUIRED_ABILITY_KEYS[kind]}`", "Add that key."
            )
        return None
    if kind in ("jump", "link"):
        return _bake_section_action(context, action, ability, path)
    return {"kind": ABILITY_ACTION_TYPES[kind]}


def _bake_section_action(
    context: BakeContext, action: Action, ability: Ability, path: KeyPath
) -> RowFields | None:
    kind = action.kind
    if action.link is not None:
        next_names = [] if action.link.next == "end" else [action.link.next]
        names = [action.link.section, *next_names]
    else:
        names = [action.jump or ""]
    montages = [
        context.section_indices[name]
        for name in ability.montages
        if name in context.section_indices
    ]
    known_names = {name: None for sections in montages for name in sections}
    unknown_names = [name for name in names if name not in known_names]
    for name in unknown_names if montages else ():
        context.log.report_unknown_name(
            "section of the ability's montages", name, known_names, path
        )
    # For each montage: the section and, for a link, its successor. NONE if the montage lacks them.
    ids_per_montage = 2 if kind == "link" else 1
    ids = []
    for sections in montages:
        section_indices = (
            [sections[name] for name in names] if sections.keys() >= set(names) else []
        )
        ids += section_indices + [NONE] * (ids_per_montage - len(section_indices))
    if unknown_names:
        return None
    return {"kind": ABILITY_ACTION_TYPES[kind], "ids": context.tables.add_ids(ids)}


def _bake_cooldown_action(
    context: BakeContext, action: Action, names: list[str], path: KeyPath
) -> RowFields | None:
    if action.reset and action.add is not None:
        cause = "add and reset are mutually exclusive"
        context.log.add_error("conflicting-keys", path, cause, "Keep one.")
        return None
    if not action.reset and action.add is None:
        hint = "Add `add: SECONDS` or `reset: true`."
        context.report_missing_key(path[:-1], "the action has neither `add` nor `reset`", hint)
        return None
    abilities = resolve_ability_names(context, names, path)
    effects = [context.generated_effects.get((name, "cooldown")) for name in abilities]
    ids = [context.asset_indices["effects"][effect] for effect in effects if effect]
    if abilities and not ids:
        context.report_useless_key(
            path, "because no matching ability has a cooldown", "Add a `cooldown` to one."
        )
    return {"kind": ActionType.COOLDOWN, "ids": context.tables.add_ids(ids)} if ids else None


def resolve_ability_names(context: BakeContext, names: list[str], path: KeyPath) -> list[str]:
    """Resolve each of `names` as an ability name, else as an ability tag or a cooldown tag."""
    abilities, abilities_by_tag = context.asset_indices["abilities"], context.abilities_by_tag
    ability_names: dict[str, None] = {}
    for name in names:
        if name not in abilities and name not in abilities_by_tag:
            hint = context.log.suggest_name(name, [*abilities, *abilities_by_tag])
            hint = hint or "Define the ability, or add the tag to one."
            cause = f"no ability is named or tagged {quote_value(name)}"
            context.log.add_error("unknown-name", path, cause, hint)
        else:
            context.weak_usages.append(("abilities" if name in abilities else "tags", name, path))
        ability_names.update(
            dict.fromkeys([name] if name in abilities else abilities_by_tag.get(name, ()))
        )
    context.get_dependencies()[path[0], path[1]].update(
        ("abilities", name) for name in ability_names
    )
    return list(ability_names)
