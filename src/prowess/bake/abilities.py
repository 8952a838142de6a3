"""Bakes abilities into the `abilities` table."""

from prowess.assets import Ability
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.actions import ActionContext, bake_actions, bake_end_actions
from prowess.bake.context import BakeContext, intern_name
from prowess.bake.deliveries import bake_delivery, bake_targetable_states
from prowess.bake.magnitudes import Magnitude, bake_magnitude, bake_values, check_minimum
from prowess.bake.scopes import FormulaContext, Scope
from prowess.bake.table_builder import (
    EMPTY_RANGE,
    ONE,
    BakedMagnitude,
    RowFields,
    define_sparse_row,
)
from prowess.bake.waits import bake_trigger, bake_wait
from prowess.kernel.layout.enums import NONE, QUERY_FALSE, QUERY_TRUE

_AbilityRow = define_sparse_row(
    {
        **dict.fromkeys(("delivery", "ended_event"), NONE),
        **dict.fromkeys(("require", "require_target"), QUERY_TRUE),
        **dict.fromkeys(("cooldown_query", "cancelled_by", "blocked_by"), QUERY_FALSE),
        **dict.fromkeys(("scripted", "delivers_on_commit", "reads_target"), False),
        **dict.fromkeys(("per_execution", "explicit_commit", "stay_active"), False),
        **dict.fromkeys(("has_modified_rate", "has_variable_charges"), False),
        **dict.fromkeys(("values", "numbers", "on_activate", "triggers", "waits"), EMPTY_RANGE),
        **dict.fromkeys(
            ("self_effects", "while_active", "montages", "notify_bindings"), EMPTY_RANGE
        ),
        **dict.fromkeys(("tags", "owned_tags", "cancel_abilities", "block_abilities"), EMPTY_RANGE),
        "targetable_states": EMPTY_RANGE,
        "charges": ONE,
        "stop_montage_on_end": True,
        "root_motion_scale": 1.0,
    }
)
_REFERENCE_KEYS = (
    ("effects", "self_effects"),
    ("effects", "while_active"),
    ("montages", "montages"),
)
# An ability that sets no key of one of these groups skips that part of the bake.
_BEHAVIOR_KEYS = frozenset(
    ("values", "on_activate", "triggers", "waits", "self_effects", "while_active", "montages")
)
_POLICY_KEYS = frozenset(("instancing", "commit", "stay_active"))
_MONTAGE_KEYS = frozenset(
    ("montage_events", "montage_ended_event", "stop_montage_on_end", "root_motion_scale")
)


def bake_abilities(context: BakeContext) -> None:
    # Ability formulas capture nothing, so they can share one scope.
    scope = Scope(FormulaContext.ABILITY)
    for name, ability in context.project.abilities.items():
        context.tables["abilities"].append(_bake_ability(context, name, ability, scope))


def _bake_ability(context: BakeContext, name: str, ability: Ability, scope: Scope) -> RowFields:
    path, row, keys = ("abilities", name), _AbilityRow(), ability.model_fields_set
    if ability.input is not None:
        context.intern_button(ability.input, (*path, "input"))
    if ability.delivery is not None:
        row["delivery"] = bake_delivery(
            context, ability.delivery, scope, (*path, "delivery"), bake_end_actions
        )
        row["delivers_on_commit"] = row["delivery"] != NONE
    waits: list[RowFields] = []
    triggers: list[RowFields] = []
    if has_behavior := not _BEHAVIOR_KEYS.isdisjoint(keys):
        waits = [
            wait_row
            for index, wait in enumerate(ability.waits)
            if (wait_row := bake_wait(context, wait, ability, scope, (*path, "waits", index)))
        ]
        triggers = [
            bake_trigger(context, trigger, (*path, "triggers", index))
            for index, trigger in enumerate(ability.triggers)
        ]
    if not _POLICY_KEYS.isdisjoint(keys):
        row["per_execution"] = ability.instancing == "per_execution"
        row["explicit_commit"] = ability.commit == "explicit"
        row["stay_active"] = ability.stay_active
    row["cost"] = _bake_cost(context, name, ability)
    row["cooldown"] = _get_generated_effect_index(context, name, "cooldown")
    if ability.cooldown is not None and ability.cooldown.charges != 1.0:
        charges_path = (*path, "cooldown", "charges")
        row["charges"] = _bake_charges(context, ability.cooldown.charges, scope, charges_path)
    if has_behavior:
        _bake_behavior(context, name, ability, row, scope.with_request_target(True))
        row["triggers"] = context.tables.add_rows("triggers", triggers)
        row["waits"] = context.tables.add_rows("waits", waits)
    _bake_tags(context, ability, row, path)
    if not _MONTAGE_KEYS.isdisjoint(keys):
        row |= _bake_montage_keys(context, ability, path)
    return row


def _bake_behavior(
    context: BakeContext, name: str, ability: Ability, row: RowFields, scope: Scope
) -> None:
    path = ("abilities", name)
    row["values"] = bake_values(context, ability.values, scope, (*path, "values"), name)
    row["on_activate"] = bake_actions(
        context, ability.on_activate, ActionContext(scope, ability), (*path, "on_activate")
    )
    row["reads_target"] = name in context.target_reading_abilities
    for actions in (ability.on_activate, *[wait.do for wait in ability.waits]):
        for action in actions:
            row["delivers_on_commit"] &= action.deliver is not True
    for kind, key in _REFERENCE_KEYS:
        if names := getattr(ability, key):
            row[key] = context.tables.add_ids(context.resolve_assets(kind, names, (*path, key)))


def _get_generated_effect_index(context: BakeContext, ability: str, key: str) -> int:
    effect = context.generated_effects.get((ability, key))
    return NONE if effect is None else context.asset_indices["effects"][effect]


def _bake_charges(
    context: BakeContext, charges: Magnitude, scope: Scope, path: KeyPath
) -> BakedMagnitude:
    amount = bake_magnitude(context, charges, scope, path)
    if amount.is_constant:
        check_minimum(context, amount, charges, path, 1.0)
    return amount


def _bake_cost(context: BakeContext, name: str, ability: Ability) -> int:
    if not isinstance(ability.cost, str):
        return _get_generated_effect_index(context, name, "cost")
    path = ("abilities", name, "cost")
    index = context.resolve_asset("effects", ability.cost, path)
    effect = context.project.effects.get(ability.cost)
    if index != NONE and (effect is None or effect.duration is not None):
        cause = f"{quote_value(ability.cost)} is not an instant effect defined under `effects`"
        hint = "Use an instant effect, or write amounts: {Mana: 10}."
        context.log.add_error("bad-value", path, cause, hint)
        return NONE
    return index


def _bake_tags(context: BakeContext, ability: Ability, row: RowFields, path: KeyPath) -> None:
    tags = context.tags
    if ability.cooldown is not None and (names := ability.cooldown.tags):
        row["cooldown_query"] = tags.bake_any_query(names, (*path, "cooldown", "tags"))
    if ability.require is not None:
        row["require"] = tags.bake_query(ability.require, (*path, "require"))
    if names := ability.cancelled_by:
        tags.condition_tags.update(names)
        row["cancelled_by"] = tags.bake_any_query(names, (*path, "cancelled_by"))
    if names := ability.blocked_by + names:
        row["blocked_by"] = tags.bake_any_query(names, (*path, "blocked_by"))
    delivery, query = ability.delivery, ability.require_target
    hit_query = delivery.hit_required_tags if delivery and delivery.shape == "target" else None
    if query is not None or hit_query is not None:
        row["require_target"] = tags.bake_query(query, (*path, "require_target"))
        row["targetable_states"] = bake_targetable_states(context, query, hit_query)
    if ability.owned_tags:
        row["owned_tags"] = tags.bake_granted_tags(ability.owned_tags, (*path, "owned_tags"))
    if ability.tags:
        row["tags"] = tags.bake_tag_list(ability.tags, (*path, "tags"))
    for key in ("cancel_abilities", "block_abilities"):
        if names := getattr(ability, key):
            row[key] = tags.bake_asset_filter("ability", names, (*path, key))


def _bake_montage_keys(context: BakeContext, ability: Ability, path: KeyPath) -> RowFields:
    tags, montages_by_name = context.tags, context.project.montages
    montages = [montages_by_name[name] for name in ability.montages if name in montages_by_name]
    for key in () if ability.montages else ("montage_events", "montage_ended_event"):
        if getattr(ability, key):
            context.report_useless_key(
                (*path, key), "without `montages`", "Add `montages`, or remove it."
            )

    bindings = []
    state_names = {state.name: None for montage in montages for state in montage.notify_states}
    notify_names = {
        notify.name: None for montage in montages for notify in montage.notifies
    } | state_names
    for index, binding in enumerate(ability.montage_events):
        binding_path = (*path, "montage_events", index)
        if binding.event is None and binding.end_event is None:
            context.report_missing_key(
                binding_path, "the notify is not bound to an event", "Add `event` or `end_event`."
            )
            continue
        if montages and binding.notify not in notify_names:
            context.log.report_unknown_name(
                "notify of its montages", binding.notify, notify_names, (*binding_path, "notify")
            )
        elif montages and binding.end_event is not None and binding.notify not in state_names:
            reason = f"because {quote_value(binding.notify)} is a notify, not a notify state"
            context.report_useless_key(
                (*binding_path, "end_event"), reason, "Remove it, or use a notify state."
            )
        row = {
            "event": tags.intern_optional_tag(binding.event, binding_path),
            "end_event": tags.intern_optional_tag(binding.end_event, binding_path),
        }
        bindings.append({"name": intern_name(context.notify_name_ids, binding.notify), **row})
    return {
        "notify_bindings": context.tables.add_rows("notify_bindings", bindings),
        "ended_event": tags.intern_optional_tag(
            ability.montage_ended_event, (*path, "montage_ended_event")
        ),
        "stop_montage_on_end": ability.stop_montage_on_end,
        "root_motion_scale": ability.root_motion_scale,
    }
