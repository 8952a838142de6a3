"""Bakes actor kinds, their casters, and states."""

from collections.abc import Iterator

from prowess.assets import ActorKind, Caster, Priority, Ranking, SequenceStep, Tactics
from prowess.assets.loading.source_tree import KeyPath
from prowess.bake.attributes import resolve_base_overrides
from prowess.bake.context import BakeContext
from prowess.bake.keywords import CASTER_MODES, CASTER_TARGETS
from prowess.bake.magnitudes import MIN_POSITIVE_SECONDS, bake_magnitude, check_minimum
from prowess.bake.scopes import FormulaContext, Scope
from prowess.bake.table_builder import ONE, ZERO, BakedMagnitude, RowFields
from prowess.bake.terrain import bake_kind_movement
from prowess.kernel.layout.enums import NONE, CasterMode, GrantRemovalPolicy, TargetingMode
from prowess.kernel.layout.fights import MAX_SEQUENCE_STEPS, MAX_SEQUENCES, OPENER_INDEX


def bake_actors(context: BakeContext) -> None:
    profiles = {
        name: resolve_base_overrides(context, values, ("profiles", name))
        for name, values in context.project.profiles.items()
    }
    defaults = {index: row["default"] for index, row in enumerate(context.tables["attributes"])}
    for name, kind in context.project.actors.items():
        path = ("actors", name)
        # `resolve_inheritance` has removed the key from `kind`, and reported an unknown name.
        if (
            parent := context.log.source.root["actors"][name].get("extends")
        ) in context.project.actors:
            context.resolve_asset("actors", parent, (*path, "extends"))
        base_values = dict(defaults)
        if kind.profile is not None:
            context.resolve_asset("profiles", kind.profile, (*path, "profile"))
            base_values |= profiles.get(kind.profile, {})
        base_values |= resolve_base_overrides(context, kind.attributes, (*path, "attributes"))
        row = _bake_actor_kind(context, kind, path)
        row["first_base_value"] = context.tables.add_rows("numbers", base_values.values())[0]
        context.tables.add_row("kinds", row)


def _bake_actor_kind(context: BakeContext, kind: ActorKind, path: KeyPath) -> RowFields:
    tables = context.tables
    grants = [
        {"ability": ability, "level": max(level, 1), "on_removal": GrantRemovalPolicy.CANCEL}
        for name, level in kind.abilities.items()
        if (ability := context.resolve_asset("abilities", name, (*path, "abilities", name))) != NONE
    ]
    casters = [
        bake_caster(context, caster, (*path, "casters", index))
        for index, caster in enumerate(kind.casters)
    ]
    casters += bake_opener(context, kind.opener, (*path, "opener"))
    casters += bake_priorities(context, kind.priorities, (*path, "priorities"))
    return {
        **bake_kind_movement(context, kind, path),
        "foe_score": (
            bake_ranking(context, kind.foe, Scope(FormulaContext.CASTER), (*path, "foe"))
            if isinstance(kind.foe, Ranking)
            else ZERO
        ),
        "radius": kind.radius,
        "root_motion_scale": kind.root_motion_scale,
        "team": kind.team,
        "grants": tables.add_rows("grant_defs", grants),
        "tags": context.tags.bake_granted_tags(kind.tags, (*path, "tags")),
        "effects": tables.add_ids(
            context.resolve_assets("effects", kind.effects, (*path, "effects"))
        ),
        "casters": tables.add_rows("casters", [row for row in casters if row is not None]),
    }


def iterate_cast_abilities(
    owner: ActorKind | Tactics, path: KeyPath
) -> Iterator[tuple[str, KeyPath]]:
    """Yield each ability that the casters, opener and priorities of `owner` name, and its path."""
    for key in ("casters", "opener", "priorities"):
        for index, entry in enumerate(getattr(owner, key, None) or ()):
            if entry.ability is not None:
                yield entry.ability, (*path, key, index)
            for step_index, step in enumerate(getattr(entry, "sequence", None) or ()):
                yield step.ability, (*path, key, index, "sequence", step_index)


def _bake_steps(
    context: BakeContext, priority: Priority, sequence_index: int, path: KeyPath
) -> list[RowFields]:
    """Return a caster for each step of `priority.sequence`, whose list is at `path`."""
    steps = priority.sequence or []
    if len(steps) > MAX_SEQUENCE_STEPS:
        cause = f"{len(steps):,} steps exceed the limit of {MAX_SEQUENCE_STEPS}"
        context.log.add_error("too-big", path, cause, "Split the sequence.")
        return []
    rows = []
    for index, step in enumerate(steps):
        when, target = priority.when if index == 0 else None, step.target or priority.target
        entry = Priority(ability=step.ability, when=when, target=target)
        if row := bake_caster(context, entry, (*path, index)):
            rows.append(row | {"sequence_index": sequence_index, "is_strict": priority.strict})
    return [row | {"step_index": index, "step_count": len(rows)} for index, row in enumerate(rows)]


def bake_opener(context: BakeContext, steps: list[SequenceStep], path: KeyPath) -> list[RowFields]:
    return _bake_steps(context, Priority(sequence=steps), OPENER_INDEX, path) if steps else []


def bake_priorities(
    context: BakeContext, priorities: list[Priority], path: KeyPath
) -> list[RowFields]:
    rows: list[RowFields] = []
    sequence_count = 0
    for index, priority in enumerate(priorities):
        sequence_path = (*path, index, "sequence")
        if priority.sequence is None:
            rows += filter(None, [bake_caster(context, priority, (*path, index))])
        elif sequence_count == MAX_SEQUENCES:
            cause = f"the list exceeds the limit of {MAX_SEQUENCES} sequences"
            context.log.add_error("too-big", sequence_path, cause, "Merge or remove some.")
        elif priority.sequence:
            sequence_count += 1
            rows += _bake_steps(context, priority, sequence_count, sequence_path)
        elif not context.log.source.was_pruned(sequence_path):
            context.report_missing_key(sequence_path, "the sequence has no step", "Add one.")
    return rows


def bake_caster(context: BakeContext, caster: Priority | Caster, path: KeyPath) -> RowFields | None:
    scope, ability_name = Scope(FormulaContext.CASTER), caster.ability or ""
    ability = context.resolve_asset("abilities", ability_name, (*path, "ability"))
    is_valid = ability != NONE
    row: RowFields = {
        "ability": ability,
        "when": bake_magnitude(context, caster.when, scope, (*path, "when"), ONE),
        "nearby_counts": context.tables.add_rows("nearby_counts", scope.nearby_counts),
        "every": ZERO,
        "score": ZERO,
        "button": NONE,
        "mode": CasterMode.PRIORITY,
        **dict.fromkeys(("step_count", "step_index", "sequence_index", "is_strict"), 0),
    }
    if isinstance(caster, Caster):
        row["mode"] = CASTER_MODES[caster.kind]
        if button := caster.input or caster.held:
            row["button"] = context.intern_button(button, (*path, caster.kind))
            is_valid &= row["button"] != NONE
        elif caster.every is not None:
            every_path = (*path, "every")
            # The interval is evaluated before a target is selected, so it uses ability scope.
            row["every"] = bake_magnitude(
                context, caster.every, Scope(FormulaContext.ABILITY), every_path
            )
            is_valid &= check_minimum(
                context, row["every"], caster.every, every_path, MIN_POSITIVE_SECONDS
            )
    if isinstance(caster.target, Ranking):
        row["score"] = bake_ranking(context, caster.target, scope, (*path, "target"))
        row["aim"] = TargetingMode.LOWEST
    else:
        row["aim"] = CASTER_TARGETS[caster.target]

    searches_for_target = row["aim"] in (TargetingMode.NEAREST, TargetingMode.LOWEST)
    if (
        is_valid
        and searches_for_target
        and context.tables["abilities"][ability]["delivery"] == NONE
    ):
        # No delivery means any enemy, but an invalid delivery must not widen the search to that.
        is_valid = context.project.abilities[ability_name].delivery is None
    return row if is_valid else None


def bake_ranking(
    context: BakeContext, ranking: Ranking, scope: Scope, path: KeyPath
) -> BakedMagnitude:
    """Bake `ranking` as a score to minimize."""
    key = ranking.kind
    formula = getattr(ranking, key)
    return bake_magnitude(context, formula, scope, (*path, key), negated=key == "highest")
