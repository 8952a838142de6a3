"""Bakes an ability's waits and triggers."""

from prowess.assets import Ability, Trigger, Wait
from prowess.assets.loading.source_tree import KeyPath
from prowess.bake.actions import ActionContext, build_action_rows
from prowess.bake.context import BakeContext
from prowess.bake.keywords import TRIGGER_TYPES, WAIT_TYPES
from prowess.bake.magnitudes import (
    MIN_POSITIVE_SECONDS,
    Magnitude,
    bake_magnitude,
    check_minimum,
    is_live,
)
from prowess.bake.scopes import Scope
from prowess.bake.table_builder import ZERO, RowFields
from prowess.kernel.layout.enums import NONE

_TIMED_WAIT_KINDS = ("delay", "input_held", "input_double_tap")


def bake_trigger(context: BakeContext, trigger: Trigger, path: KeyPath) -> RowFields:
    kind, tags = trigger.kind, context.tags
    name = getattr(trigger, kind)
    (tags.exact_event_tags if kind == "event" else tags.trigger_tags).add(name)
    tag = (
        tags.intern_tag(name, path)
        if kind == "event"
        else tags.intern_tested_tag(name, path, exact=True)
    )
    return {"tag": tag, "on": TRIGGER_TYPES[kind]}


def bake_wait(
    context: BakeContext, wait: Wait, ability: Ability, scope: Scope, path: KeyPath
) -> RowFields | None:
    """Return the row of `wait` and append its description, or None if any part is invalid."""
    kind = wait.kind
    condition = _bake_condition(context, wait, ability, scope, (*path, kind))
    action_context = ActionContext(scope.with_request_target(True), ability)
    actions = build_action_rows(context, wait.do, action_context, (*path, "do"))
    if not wait.do:
        context.log.add_note(
            "idle-wait", path, "the wait has no actions", "Add an action under `do`."
        )
    buffer = bake_magnitude(context, wait.buffer, scope, (*path, "buffer"))
    if wait.buffer is not None and not kind.startswith("input_"):
        context.report_useless_key(
            (*path, "buffer"), f"with {kind}", "Remove it; it is valid only for input waits."
        )
        buffer = ZERO
    is_buffer_valid = check_minimum(context, buffer, wait.buffer, (*path, "buffer"), 0.0)
    require = context.tags.bake_query(wait.require, (*path, "require"))
    if condition is None or len(actions) < len(wait.do) or not is_buffer_valid:
        return None
    context.labels.waits.append(_describe_wait(wait, ability))
    return condition | {
        "buffer": buffer,
        "actions": context.tables.add_rows("actions", actions),
        "require": require,
        "kind": WAIT_TYPES[kind],
        "repeat": wait.repeat,
        "is_live": is_live(wait.delay),
    }


def _bake_condition(
    context: BakeContext, wait: Wait, ability: Ability, scope: Scope, path: KeyPath
) -> RowFields | None:
    kind = wait.kind
    value = getattr(wait, kind)
    row: RowFields = {"amount": ZERO, "asset_index": NONE}
    is_valid = True
    if kind in _TIMED_WAIT_KINDS:
        row["amount"] = bake_magnitude(context, value, scope, path)
        minimum = 0.0 if kind == "delay" and not wait.repeat else MIN_POSITIVE_SECONDS
        is_valid = check_minimum(context, row["amount"], value, path, minimum)
    if kind.startswith("tag_"):
        row["asset_index"] = context.tags.intern_tested_tag(value, path, exact=True)
    elif kind == "event":
        row["asset_index"] = context.tags.intern_tag(value, path)
        context.tags.exact_event_tags.add(value)
    elif kind.startswith("attribute_"):
        ((name, threshold),) = value.items()
        row["asset_index"] = context.resolve_asset("attributes", name, (*path, name))
        row["amount"] = bake_magnitude(context, threshold, scope, (*path, name))
        is_valid = row["asset_index"] != NONE
    elif kind == "effect_applied":
        row["asset_index"] = (
            NONE if value == "any" else context.resolve_asset("effects", value, path)
        )
        if is_valid := value == "any" or row["asset_index"] != NONE:
            context.awaited_effects.add(row["asset_index"])
    elif kind.startswith("input_"):
        if ability.input is None:
            hint = "Add `input: BUTTON` to the ability."
            context.report_missing_key(path[:2], f"the {kind} wait requires a button", hint)
        else:
            row["asset_index"] = context.intern_button(ability.input, (*path[:2], "input"))
        is_valid &= row["asset_index"] != NONE
    elif kind == "montage_done" and not ability.montages:
        context.report_missing_key(
            path[:2], "the montage_done wait requires a montage", "Add `montages`."
        )
        is_valid = False
    return row if is_valid else None


def _describe_wait(wait: Wait, ability: Ability) -> str:
    kind = wait.kind
    value = getattr(wait, kind)
    parts = [kind, *([ability.input or ""] if kind.startswith("input_") else [])]
    if isinstance(value, dict):
        parts += [f"{name} {_describe_magnitude(magnitude)}" for name, magnitude in value.items()]
    elif value is not True:
        parts.append(_describe_magnitude(value))
    return " ".join(parts)


def _describe_magnitude(value: Magnitude) -> str:
    if isinstance(value, (int, float)):
        return f"{value:g}"
    if isinstance(value, str):
        return value
    if value.caller is not None:
        return f"caller.{value.caller}"
    return str(value.formula or value.capture or "by level")
