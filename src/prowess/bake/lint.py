"""Lint checks: notes about valid assets that are probably mistakes."""

from collections import defaultdict
from collections.abc import Collection

from prowess.assets import Ability, Effect, MagnitudeForm, Modifier, Stacking
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.models.base import get_field_default
from prowess.assets.name_lookup import quote_value
from prowess.bake.actors import iterate_cast_abilities
from prowess.bake.context import BakeContext
from prowess.bake.locked_heals import lint_locked_heals
from prowess.bake.missing_values import lint_missing_values
from prowess.bake.tags import get_tag_ancestry
from prowess.kernel.layout.enums import ActionType

_HeldModifiers = list[tuple[Effect, Modifier, KeyPath]]


def lint_project(context: BakeContext) -> None:
    held_modifiers: _HeldModifiers = [
        (effect, modifier, ("effects", name, "modifiers", index))
        for name, effect in context.project.effects.items()
        if _has_held_modifiers(effect)
        for index, modifier in enumerate(effect.modifiers)
    ]
    _lint_held_add_on_pool(context, held_modifiers)
    _lint_summed_slows(context, held_modifiers)
    _lint_never_ending_abilities(context)
    _lint_ungranted_tags(context)
    _lint_unmatched_asset_tags(context)
    _lint_ungranted_caster_abilities(context)
    _lint_chance_and_duration(context)
    _lint_redundant_keys(context)
    lint_missing_values(context)
    lint_locked_heals(context)


def _has_held_modifiers(effect: Effect) -> bool:
    return effect.duration is not None and effect.period is None


def _is_negative(magnitude: float | str | MagnitudeForm | None) -> bool:
    """Return True if `magnitude` looks negative. A formula is judged by its leading sign only."""
    if type(magnitude) is MagnitudeForm:
        curve = list(magnitude.curve.values()) if isinstance(magnitude.curve, dict) else []
        parts = [magnitude.formula, magnitude.coefficient, *(magnitude.levels or ()), *curve]
        return any(map(_is_negative, parts))
    if isinstance(magnitude, str):
        return magnitude.lstrip("( ").startswith("-")
    return isinstance(magnitude, float) and magnitude < 0


def _lint_held_add_on_pool(context: BakeContext, held_modifiers: _HeldModifiers) -> None:
    if not held_modifiers:
        return
    project = context.project
    executed_modifiers = [
        asset.modifiers for asset in project.effects.values() if not _has_held_modifiers(asset)
    ]
    executed_modifiers += [asset.modifiers for asset in project.calculations.values()]
    decreased_attributes = {
        modifier.attribute
        for modifiers in executed_modifiers
        for modifier in modifiers
        if _is_negative(modifier.add)
    }
    for ability in project.abilities.values():
        decreased_attributes.update(ability.cost if isinstance(ability.cost, dict) else ())
    for _, modifier, path in held_modifiers:
        if (
            modifier.attribute in decreased_attributes
            and modifier.add
            and not _is_negative(modifier.add)
        ):
            name = quote_value(modifier.attribute)
            cause = f"executions lower the base of {name}, so this held bonus is never consumed"
            hint = "For a consumable pool, add to it with an instant effect."
            context.log.add_note("held-add-on-pool", path, cause, hint)


def _lint_summed_slows(context: BakeContext, held_modifiers: _HeldModifiers) -> None:
    # For each attribute: the reduction of the factor by each slow, or each group's strongest.
    reductions: dict[str, dict[object, float]] = defaultdict(dict)
    last_paths: dict[str, KeyPath] = {}
    for effect, modifier, path in held_modifiers:
        if not isinstance(modifier.multiply, float) or not 0 < modifier.multiply < 1:
            continue
        slows, key = reductions[modifier.attribute], modifier.group or path
        # Unless the effect stacks by target, a second application adds a second slow.
        applies_once = modifier.group or (effect.stacking and effect.stacking.by == "target")
        slows[key] = max(slows.get(key, 0.0), (1 - modifier.multiply) * (1 if applies_once else 2))
        last_paths[modifier.attribute] = path
    for attribute, slows in reductions.items():
        if sum(slows.values()) >= 1 - 1e-9:
            cause = (
                f"`multiply` factors on {quote_value(attribute)} combine additively and can reach 0"
            )
            hint = "Use `compound`, or a `group` so that only the strongest applies."
            context.log.add_note("slows-sum-to-zero", last_paths[attribute], cause, hint)


def _can_end_itself(ability: Ability) -> bool:
    actions = [*ability.on_activate, *(action for wait in ability.waits for action in wait.do)]
    return (
        any(action.end or action.cancel is True or action.despawn for action in actions)
        or any(trigger.tag_present for trigger in ability.triggers)
        or bool(ability.cancelled_by)
    )


def _lint_never_ending_abilities(context: BakeContext) -> None:
    project, tables = context.project, context.tables
    endless_abilities = [
        (index, name, ability)
        for index, (name, ability) in enumerate(project.abilities.items())
        if (ability.waits or ability.stay_active) and not _can_end_itself(ability)
    ]
    if not endless_abilities:
        return
    cancelling_tags = {
        tag for asset in project.abilities.values() for tag in asset.cancel_abilities
    }
    cancelled = {
        ability
        for action in tables["actions"]
        if action["kind"] == ActionType.CANCEL_ABILITIES
        for ability in tables["ids"][slice(*action["ids"])]
    }
    revoked = {
        grant.ability
        for effect in project.effects.values()
        for grant in effect.grant_abilities
        if grant.on_removal == "cancel"
    }
    for index, name, ability in endless_abilities:
        can_end = index in cancelled or name in revoked
        if not can_end and not context.tags.matches_any(ability.tags, cancelling_tags):
            hint = "Add a wait with `do: end`, unless the game's code ends it."
            context.log.add_note(
                "never-ends", ("abilities", name), "no asset ends or cancels this ability", hint
            )


def _lint_ungranted_tags(context: BakeContext) -> None:
    owned = dict.fromkeys(
        ancestor for tag in sorted(context.tags.granted) for ancestor in get_tag_ancestry(tag)
    )
    for name, path in context.tags.tested.items():
        if name not in owned:
            match = context.log.find_closest_name(name, owned, cutoff=0.85)
            suggestion = f"Did you mean {quote_value(match)}? " if match else ""
            hint = f"{suggestion}If the game's code adds it, list it under `tags`."
            cause = f"the tag {quote_value(name)} is tested, but nothing grants it"
            context.log.add_note("never-granted", path, cause, hint)
    for name, path in context.tags.tested_exactly.items():
        if name in owned and name not in context.tags.granted:
            cause = (
                "waits and triggers match tags exactly, "
                f"and only descendants of {quote_value(name)} are granted"
            )
            context.log.add_note(
                "never-granted", path, cause, "Use the full name of the granted tag."
            )


def _lint_unmatched_asset_tags(context: BakeContext) -> None:
    if not any(context.tags.asset_filter_tags.values()):
        return
    effects, abilities = context.full_project.effects, context.full_project.abilities
    cooldowns = [asset.cooldown.tags for asset in abilities.values() if asset.cooldown]
    assets_by_noun: dict[str, tuple[Collection[str], list[list[str]]]] = {
        "effect": (
            effects,
            [*(effect.tags + effect.grant_tags for effect in effects.values()), *cooldowns],
        ),
        "ability": (abilities, [asset.tags for asset in abilities.values()]),
    }
    for noun, (assets, tag_lists) in assets_by_noun.items():
        tags = sorted({tag for tag_list in tag_lists for tag in tag_list})
        defined_tags = dict.fromkeys(ancestor for tag in tags for ancestor in get_tag_ancestry(tag))
        for name, path in context.tags.asset_filter_tags[noun].items():
            if name in defined_tags:
                continue
            hint = f"Add it to the `tags` of each {noun} that should match."
            if name in assets:
                hint = f"This key takes tags: add {quote_value(name)} to that {noun}'s `tags`."
            elif match := context.log.find_closest_name(name, defined_tags, cutoff=0.85):
                hint = f"Did you mean {quote_value(match)}?"
            cause = f"no {noun} has the tag {quote_value(name)}"
            context.log.add_note("matches-nothing", path, cause, hint)


def _lint_ungranted_caster_abilities(context: BakeContext) -> None:
    for name, kind in context.project.actors.items():
        for ability, path in iterate_cast_abilities(kind, ("actors", name)):
            if ability in context.project.abilities and not context.can_be_granted(name, ability):
                cause = f"nothing grants {quote_value(ability)} to this kind"
                hint = "Add it to `abilities`, unless the game's code grants it."
                context.log.add_note("never-granted", path, cause, hint)


def _lint_redundant_keys(context: BakeContext) -> None:
    def report_key(path: KeyPath, reason: str, hint: str) -> None:
        if not context.log.source.was_pruned(path[:2]):
            context.log.add_note("idle-key", path, f"this key has no effect {reason}", hint)

    for name, effect in context.project.effects.items():
        if (stacking := effect.stacking) is None or effect.duration is None:
            continue
        path = ("effects", name, "stacking")
        if stacking.period == "reset" and effect.period is None:
            report_key((*path, "period"), "without `period`", "Add a `period`, or remove it.")
        for key in ("duration", "expiry") if effect.duration == "infinite" else ():
            if getattr(stacking, key) != get_field_default(Stacking, key):
                report_key(
                    (*path, key), "on an infinite effect", "Set a finite `duration`, or remove it."
                )
    for name, ability in context.project.abilities.items():
        if not ability.waits or ability.commit == "explicit":
            continue
        for index, wait in enumerate(ability.waits):
            if any(action.commit for action in wait.do):
                reason = "because the ability already commits on activation"
                report_key(
                    ("abilities", name, "waits", index, "do"), reason, "Add `commit: explicit`."
                )


def _lint_chance_and_duration(context: BakeContext) -> None:
    for name, effect in context.project.effects.items():
        path, chance, duration = ("effects", name), effect.chance, effect.duration
        if isinstance(chance, float) and chance > 1:
            cause = f"a chance of {chance:g} always succeeds"
            hint = "Write a fraction from 0 to 1, such as 0.25 for 25%."
            context.log.add_note("chance-over-one", (*path, "chance"), cause, hint)
        has_no_duration = isinstance(duration, float) and duration <= 0
        if has_no_duration and not context.log.source.was_pruned(path):
            cause = f"an effect with a duration of {duration:g} is always rejected"
            hint = "Omit `duration` for an instant effect, or write `infinite`."
            context.log.add_note("never-lands", (*path, "duration"), cause, hint)
