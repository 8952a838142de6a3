"""Notes each ability whose effects need a caller value that no asset supplies."""

from collections.abc import Iterator

from prowess.assets.name_lookup import quote_value
from prowess.bake.context import BakeContext
from prowess.bake.table_builder import EMPTY_RANGE, IndexRange, RowFields
from prowess.kernel.layout.enums import NONE, ActionType, TriggerType, VariableKey, WaitType

_Keys = frozenset[int]
_Applications = Iterator[tuple[int, _Keys]]
"""Effects, each with the caller keys that are supplied to it."""

_FOLLOW_UP_LISTS = ("conditional", "on_execute", "on_expire", "on_remove", "overflow")


def _get_binding_keys(context: BakeContext, rows: IndexRange) -> _Keys:
    return frozenset(binding["key"] for binding in context.tables["bindings"][slice(*rows)])


def _iter_delivery(context: BakeContext, delivery_index: int, keys: _Keys) -> _Applications:
    delivery = context.tables["deliveries"][delivery_index]
    effects = context.tables["ids"][slice(*delivery["effects"])]
    for effect in (*effects, *sorted(context.added_effects.get(delivery_index, ()))):
        yield effect, keys
    yield from _iter_actions(context, delivery["on_end"], keys, NONE)


def _iter_actions(
    context: BakeContext, rows: IndexRange, keys: _Keys, own_delivery: int
) -> _Applications:
    for action in context.tables["actions"][slice(*rows)]:
        kind, action_keys = action["kind"], keys | _get_binding_keys(context, action["values"])
        if kind in (ActionType.FOLLOW_UP, ActionType.EFFECT, ActionType.APPLY):
            yield action["asset_index"], action_keys
        elif kind == ActionType.DELIVER_FROM_ACTOR:
            yield from _iter_delivery(context, action["asset_index"], action_keys)
        elif kind == ActionType.DELIVER and own_delivery != NONE:
            yield from _iter_delivery(context, own_delivery, action_keys)


def _iter_ability(context: BakeContext, ability: RowFields, keys: _Keys) -> _Applications:
    tables, delivery = context.tables, ability["delivery"]
    keys |= {
        row["key"]
        for row in tables["ability_values"][slice(*ability["values"])]
        if row["is_defined"]
    }
    if any(
        row["on"] == TriggerType.EVENT for row in tables["triggers"][slice(*ability["triggers"])]
    ):
        keys |= {VariableKey.EVENT}
    effects = [ability["cost"], ability["cooldown"]]
    for field in ("self_effects", "while_active"):
        effects += tables["ids"][slice(*ability[field])]
    yield from ((effect, keys) for effect in effects if effect != NONE)
    if ability["delivers_on_commit"]:
        yield from _iter_delivery(context, delivery, keys)
    yield from _iter_actions(context, ability["on_activate"], keys, delivery)
    for wait in tables["waits"][slice(*ability["waits"])]:
        wait_keys = keys | {VariableKey.EVENT} if wait["kind"] == WaitType.EVENT else keys
        yield from _iter_actions(context, wait["actions"], wait_keys, delivery)


def _find_missing_keys(context: BakeContext, applications: _Applications) -> dict[int, int]:
    """Return each required key that some path does not supply, with an effect that needs it."""
    missing: dict[int, int] = {}
    always_supplied: dict[int, _Keys] = {}
    pending = list(applications)[::-1]
    while pending:
        index, keys = pending.pop()
        if index in always_supplied and always_supplied[index] <= keys:
            continue
        keys = always_supplied[index] = keys & always_supplied.get(index, keys)
        effect = context.tables["effects"][index]
        for key in context.tables["ids"][slice(*effect["required_keys"])]:
            if key not in keys:
                missing.setdefault(key, index)
        keys |= _get_binding_keys(context, effect["lets"])
        keys |= {context.tables["catalog_info"][0]["absorbed_key"]}
        for field in _FOLLOW_UP_LISTS:
            pending += _iter_actions(context, effect[field], keys, NONE)
    return missing


def lint_missing_values(context: BakeContext) -> None:
    tables, value_names = context.tables, list(context.caller_values)
    if all(effect["required_keys"] == EMPTY_RANGE for effect in tables["effects"]):
        return
    declared_keys = frozenset(map(context.intern_caller_value, context.project.values))
    # An `activate` action passes on its cause's values, which can be any that an asset supplies.
    inheritable_keys = declared_keys | {VariableKey.EVENT}
    inheritable_keys |= {binding["key"] for binding in tables["bindings"]}
    activated = {
        row["asset_index"] for row in tables["actions"] if row["kind"] == ActionType.ACTIVATE
    }
    effect_names = list(context.asset_indices["effects"])
    for index, name in enumerate(context.project.abilities):
        keys = inheritable_keys if index in activated else declared_keys
        applications = _iter_ability(context, tables["abilities"][index], keys)
        for key, effect in _find_missing_keys(context, applications).items():
            cause = (
                f"{quote_value(effect_names[effect])} needs the caller value "
                f"{quote_value(value_names[-1 - key])}, which nothing in this ability supplies"
            )
            hint = (
                "Add it to the ability's `values`. "
                "If the game's code passes it, list it under the project's `values`."
            )
            context.log.add_note("missing-value", ("abilities", name), cause, hint)
