"""The inspector's data: an actor's attributes, effects, tags, abilities and montages."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from prowess import Actor
from prowess.studio.catalog.descriptions import (
    describe_magnitude,
    describe_tag_query,
    format_number,
    join_words,
)
from prowess.studio.catalog.phrases import REFUSAL_DESCRIPTIONS
from prowess.studio.catalog.timelines import build_montage_timeline
from prowess.studio.debugger.misses import LabelFunction
from prowess.world import ActiveEffect, RunningAbility


def _convert_to_json_number(value: float) -> float | None:
    return value if math.isfinite(value) else None


def summarize_actor(actor: Actor, get_label: LabelFunction) -> dict[str, Any]:
    return {
        "id": str(actor.id),
        "label": get_label(actor),
        "kind": actor.kind,
        "team": actor.team,
        "enabled": actor.enabled,
        "position": actor.position,
        "radius": actor.radius,
    }


def inspect_actor(actor: Actor, target: Actor | None, get_label: LabelFunction) -> dict[str, Any]:
    catalog = actor.world.catalog
    effects, running = actor.effects, actor.running
    return summarize_actor(actor, get_label) | {
        "attributes": [_inspect_attribute(actor, name, get_label) for name in catalog.attributes],
        "effects": [_inspect_effect(actor, effect, get_label) for effect in effects],
        "tags": _inspect_tags(actor, effects, running),
        "abilities": _inspect_abilities(actor, target, effects, running),
        "montages": [
            {
                "timeline": build_montage_timeline(catalog, player.name),
                **{key: getattr(player, key) for key in ("position", "section", "rate", "paused")},
            }
            for player in actor.montages
        ],
    }


def _inspect_attribute(actor: Actor, name: str, get_label: LabelFunction) -> dict[str, Any]:
    explanation = actor.explain(name)
    return {
        "name": name,
        "current": _convert_to_json_number(explanation.current),
        "base": _convert_to_json_number(explanation.base),
        "derived": bool(explanation.derived),
        "min": _convert_to_json_number(explanation.min),
        "max": _convert_to_json_number(explanation.max),
        "unclamped": _convert_to_json_number(explanation.unclamped)
        if explanation.clamped
        else None,
        "modifiers": [
            {
                "effect": modifier.effect,
                "operation": modifier.operation,
                "amount": _convert_to_json_number(modifier.amount),
                "source": get_label(modifier.source),
                "counts": bool(modifier.counts),
            }
            for modifier in explanation.modifiers
        ],
    }


def _filter_owned_tags(actor: Actor, tags: Iterable[str]) -> list[str]:
    return [tag for tag in tags if tag in actor.world.catalog.tags and actor.has(tag)]


def _inspect_effect(actor: Actor, effect: ActiveEffect, get_label: LabelFunction) -> dict[str, Any]:
    asset = actor.world.catalog.project.effects.get(effect.effect)
    inactive_reason = "charges are left" if effect.off == "charges" else effect.off
    if asset and effect.off == "inhibited":
        inactive_reason = (
            f"inhibited by {join_words(_filter_owned_tags(actor, asset.inhibited_by))}"
        )
    elif asset and asset.ongoing and effect.off == "ongoing":
        inactive_reason = f"it needs {describe_tag_query(asset.ongoing)}"
    return {
        "name": effect.effect,
        "source": get_label(effect.source),
        "level": effect.level,
        "stacks": effect.stacks,
        "duration": _convert_to_json_number(effect.duration),
        "remaining": _convert_to_json_number(effect.remaining),
        "next_period": None
        if effect.next_period is None
        else _convert_to_json_number(effect.next_period),
        "off": inactive_reason,
        "is_cooldown": bool(effect.is_cooldown),
    }


def _inspect_tags(
    actor: Actor, effects: list[ActiveEffect], running: list[RunningAbility]
) -> list[dict[str, Any]]:
    project = actor.world.catalog.project
    grants = [(effect.grant_tags, effect.effect) for effect in effects if not effect.off]
    grants += [(run.owned_tags, f"{run.ability}, while it runs") for run in running]
    grants += [
        ((tag,), f"the state {describe_magnitude(state.when)}")
        for tag, state in project.states.items()
        if state.when is not None
    ]
    grants += [
        (tuple(state.grant_tags), f"{player.name}'s {state.name}")
        for player in actor.montages
        for state in project.montages[player.name].notify_states
        if state.from_ <= player.position < state.to
    ]
    if actor.kind is not None:
        grants.append((tuple(project.actors[actor.kind].tags), f"being a {actor.kind}"))
    granters = defaultdict(list)
    for tags, granter in grants:
        for tag in tags:
            granters[tag].append(granter)
    return [
        {
            "name": tag,
            "count": count,
            "granters": granters[tag][:count] + ["a request"] * (count > len(granters[tag])),
        }
        for tag, count in actor.tags.items()
    ]


def _describe_refusal(
    actor: Actor, name: str, reason: Any, level: int, target: Actor | None
) -> str:
    ability = actor.world.catalog.project.abilities[name]
    if reason == "cooldown":
        return f"on cooldown for {format_number(actor.cooldown(name))} s"
    if reason == "cost" and isinstance(ability.cost, dict):
        costs = [
            f"{format_number(amount)} {attribute} (has {format_number(actor[attribute])})"
            for attribute, amount in actor.describe(name, level, target).cost.items()
        ]
        return f"it costs {join_words(costs)}"
    if reason == "blocked":
        tags = _filter_owned_tags(actor, [*ability.blocked_by, *ability.cancelled_by])
        return f"blocked by {join_words(tags) or 'a running ability'}"
    if reason == "missing_tags" and ability.require:
        return f"it needs {describe_tag_query(ability.require)}"
    if reason == "target" and target is None:
        return "it needs a target"
    if reason.detail and reason.detail.cause == "require_target" and ability.require_target:
        return f"it needs a target with {describe_tag_query(ability.require_target)}"
    return str(reason.detail or REFUSAL_DESCRIPTIONS.get(reason, reason))


def _inspect_abilities(
    actor: Actor, target: Actor | None, effects: list[ActiveEffect], running: list[RunningAbility]
) -> list[dict[str, Any]]:
    cooldown_durations = {
        effect.effect: effect.duration for effect in effects if effect.is_cooldown
    }
    abilities = []
    for name, level in actor.abilities.items():
        cooldown = actor.world.catalog.project.abilities[name].cooldown
        outcome = actor.can_activate(name, target)
        abilities.append(
            {
                "name": name,
                "level": level,
                "cooldown": _convert_to_json_number(actor.cooldown(name)),
                "cooldown_length": _convert_to_json_number(
                    cooldown_durations.get(f"{name}.cooldown", 0)
                ),
                "charges": actor.charges(name)
                if cooldown and actor.describe(name).charges not in (1, None)
                else None,
                "refusal": None
                if outcome
                else _describe_refusal(actor, name, outcome, level, target),
                "runs": [_inspect_running_ability(run) for run in running if run.ability == name],
            }
        )
    return abilities


def _inspect_running_ability(run: RunningAbility) -> dict[str, Any]:
    waits = [
        wait.text.replace(wait.kind, wait.kind.replace("_", " "), 1)
        + (f" ({format_number(wait.remaining)} s left)" if wait.remaining is not None else "")
        + (", held back by its requirement" if wait.held_back else "")
        for wait in run.waits
    ]
    if not run.committed:
        waits.append("a commit")
    return {"elapsed": run.elapsed, "waits": waits or ["an end request"]}
