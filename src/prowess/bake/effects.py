"""Bakes authored effects, and the effects generated for ability costs and cooldowns."""

from prowess.assets import Absorb, Cooldown, Effect, Reaction, Stacking
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.models.base import get_field_default
from prowess.bake.actions import ActionContext, bake_actions, resolve_ability_names
from prowess.bake.attributes import check_derived_write
from prowess.bake.context import BakeContext
from prowess.bake.keywords import (
    GRANT_REMOVAL_POLICIES,
    PROC_POLICIES,
    REACTION_CAUSES,
    STACK_DURATION_POLICIES,
    STACK_EXPIRY_POLICIES,
    STACKING_SCOPES,
)
from prowess.bake.magnitudes import MIN_POSITIVE_SECONDS, Magnitude, bake_magnitude, check_minimum
from prowess.bake.modifiers import (
    BakedCalculation,
    bake_calculation,
    build_modifier_row,
    build_modifier_rows,
    store_modifiers,
)
from prowess.bake.scopes import Dependencies, FormulaContext, Scope
from prowess.bake.table_builder import (
    EMPTY_RANGE,
    ONE,
    ZERO,
    BakedMagnitude,
    IndexRange,
    RowFields,
    define_sparse_row,
    make_constant,
)
from prowess.bake.tags import format_query, get_query_tags
from prowess.kernel.layout.enums import (
    NONE,
    QUERY_FALSE,
    QUERY_TRUE,
    UNLIMITED,
    BuiltinTerm,
    Lifetime,
    ModifierOperation,
    StackBy,
    StackDurationPolicy,
    StackExpiryPolicy,
    TermType,
)

_NON_INSTANT_KEYS = {
    *("period", "grant_tags", "grant_abilities", "ongoing", "inhibited_by", "immune_to"),
    *("on_remove", "absorb", "stacking", "reactions", "execute_on_apply", "on_expire", "push"),
}
_EXECUTION_KEYS = {"execute_on_apply", "calculation", "on_execute", "revives"}
_FOLLOW_UP_KEYS = ("conditional", "on_execute", "on_expire", "on_remove")
# An effect that sets no key of one of these groups skips that part of the bake.
_ACTION_KEYS = frozenset((*_FOLLOW_UP_KEYS, "absorb", "stacking", "reactions"))
_CONDITION_KEYS = frozenset(("require", "ongoing", "inhibited_by", "remove_when", "require_source"))
_EffectRow = define_sparse_row(
    {
        "lifetime": Lifetime.INSTANT,
        "stack_by": StackBy.INSTANCE,
        "on_stack": StackDurationPolicy.REFRESH,
        "expiry": StackExpiryPolicy.CLEAR,
        "stack_limit": UNLIMITED,
        "charges": 0,
        "ability_property_mask": 0,
        "ability_modifiers": EMPTY_RANGE,
        "blocks_casters": False,
        **dict.fromkeys(("charges_ability", "live_duration_term"), NONE),
        "chance": ONE,
        **dict.fromkeys(("duration", "period", "push"), ZERO),
        **dict.fromkeys(("periodic", "execute_on_apply", "reset_period", "pushes"), False),
        **dict.fromkeys(("overflow_deny", "overflow_clear"), False),
        **dict.fromkeys(("require", "ongoing"), QUERY_TRUE),
        **dict.fromkeys(("inhibited_by", "remove_when"), QUERY_FALSE),
        **dict.fromkeys(("require_source", "code_calculation"), NONE),
        **dict.fromkeys(
            ("modifiers", "lets", "labels", "grant_tags", "grants", "cues"), EMPTY_RANGE
        ),
        **dict.fromkeys(("remove_effects", "immune_to", "reactions", "overflow"), EMPTY_RANGE),
        **dict.fromkeys(("stack_limit_formula", "strength", "absorb_amount"), ZERO),
        **dict.fromkeys(("strength_term", "absorb_term", "absorb_attribute"), NONE),
        **dict.fromkeys(("revives", "defines_absorbed", "may_be_absorbed"), False),
        **dict.fromkeys(("tags", "absorb_tags", "on_remove"), EMPTY_RANGE),
        **dict.fromkeys(("conditional", "on_execute", "on_expire"), EMPTY_RANGE),
        **dict.fromkeys(
            ("source_terms", "target_terms", "stored_terms", "live_terms"), EMPTY_RANGE
        ),
        "required_keys": EMPTY_RANGE,
        **dict.fromkeys(("has_waiters", "has_immunity", "has_incoming_reaction"), False),
        **dict.fromkeys(("has_received_reaction", "has_dealt_reaction"), False),
    }
)
_COOLDOWN_FIELDS: RowFields = {
    "lifetime": Lifetime.TIMED,
    "stack_by": StackBy.TARGET,
    "on_stack": StackDurationPolicy.KEEP,
    "expiry": StackExpiryPolicy.REMOVE_ONE,
    "charges": 1,  # `bake_ability_modifiers` sets any other number, in both fields
    "stack_limit": 1,
}


class EffectBuilder:
    """An effect's row before `link_effects` sets the fields that depend on other assets."""

    __slots__ = ("_dependencies", "all_tags", "is_generated", "row")

    def __init__(self, all_tags: list[str], is_generated: bool = False) -> None:
        self.row = _EffectRow()
        self.all_tags = all_tags
        self.is_generated = is_generated
        self._dependencies: Dependencies | None = None

    @property
    def has_dependencies(self) -> bool:
        """False until `dependencies` is read. Most costs and cooldowns never need them."""
        return self._dependencies is not None

    @property
    def dependencies(self) -> Dependencies:
        if self._dependencies is None:
            self._dependencies = Dependencies()
        return self._dependencies


def bake_effects(context: BakeContext) -> list[EffectBuilder]:
    project = context.project
    calculations = {
        name: bake_calculation(context, name, calculation)
        for name, calculation in project.calculations.items()
    }
    builders = []
    for name, effect in project.effects.items():
        path = ("effects", name)
        effect = _remove_useless_keys(context, effect, path)
        calculation = None
        if effect.calculation is not None:
            context.resolve_asset("calculations", effect.calculation, (*path, "calculation"))
            calculation = calculations.get(effect.calculation)
        builders.append(_bake_effect(context, effect, calculation, path))
    for name, key in context.generated_effects:
        ability, key_path = project.abilities[name], ("abilities", name, key)
        if key == "cost" and isinstance(ability.cost, dict):
            builders.append(_bake_cost(context, ability.cost, key_path))
        elif ability.cooldown is not None:
            builders.append(_bake_cooldown(context, ability.cooldown, key_path))
    return builders


def _remove_useless_keys(context: BakeContext, effect: Effect, path: KeyPath) -> Effect:
    rules: list[tuple[set[str], str, str]] = []
    if effect.duration is None:
        rules.append((_NON_INSTANT_KEYS, "on an instant effect", "Add a `duration`, or remove it."))
    elif effect.period is None:
        hint = "Add a `period`, or remove it."
        rules.append((_EXECUTION_KEYS, "on an effect that never executes", hint))
    if effect.duration == "infinite":
        hint = "Set `duration` in seconds, or remove this key."
        rules.append(({"on_expire", "push"}, "on an infinite effect", hint))
    defaults = {}
    for keys, reason, hint in rules:
        for key in sorted(keys & effect.model_fields_set):
            default = get_field_default(Effect, key)
            if getattr(effect, key) != default:
                context.report_useless_key((*path, key), reason, hint)
                defaults[key] = default
    return effect.model_copy(update=defaults) if defaults else effect


def _bake_effect(
    context: BakeContext, effect: Effect, calculation: BakedCalculation | None, path: KeyPath
) -> EffectBuilder:
    builder = EffectBuilder(effect.tags + effect.grant_tags)
    row, keys = builder.row, effect.model_fields_set
    let_terms = calculation.scope.let_terms if calculation else {}
    dependencies = builder.dependencies
    scope = Scope(FormulaContext.EFFECT, dependencies)
    _bake_timing(context, effect, row, scope, path)
    _bake_tags(context, effect, builder, path)
    if not _CONDITION_KEYS.isdisjoint(keys):
        _bake_conditions(context, effect, builder, path)

    if effect.duration is not None and effect.period is None:
        scope.formula_context = FormulaContext.HELD_MODIFIER
    scope.let_terms = let_terms
    modifiers = build_modifier_rows(context, effect.modifiers, scope, path)
    if calculation is not None:
        modifiers += calculation.modifiers
        dependencies.merge_from(calculation.scope.dependencies)
        row.update(lets=calculation.lets, code_calculation=calculation.code_calculation_index)
        row["defines_absorbed"] = "absorbed" in let_terms
    # If an invalid period was dropped, the modifiers must not become held modifiers.
    if effect.period is None or row["periodic"]:
        row["modifiers"] = store_modifiers(context, modifiers)

    if effect.grant_abilities:
        row["grants"] = _bake_grants(context, effect, (*path, "grant_abilities"))
    if effect.revives:
        row["revives"] = True
    if not _ACTION_KEYS.isdisjoint(keys):
        scope.formula_context = FormulaContext.FOLLOW_UP
        _bake_action_keys(context, effect, row, scope, path)
    return builder


def _bake_grants(context: BakeContext, effect: Effect, path: KeyPath) -> IndexRange:
    grants = []
    for index, grant in enumerate(effect.grant_abilities):
        ability = context.resolve_asset("abilities", grant.ability, (*path, index))
        level = 0 if grant.level is None else max(grant.level, 1)
        on_removal = GRANT_REMOVAL_POLICIES[grant.on_removal]
        if ability != NONE:
            grants.append({"ability": ability, "level": level, "on_removal": on_removal})
    return context.tables.add_rows("grant_defs", grants)


def _bake_action_keys(
    context: BakeContext, effect: Effect, row: RowFields, scope: Scope, path: KeyPath
) -> None:
    action_context = ActionContext(scope, is_instant=effect.duration is None)
    for key in _FOLLOW_UP_KEYS:
        if actions := getattr(effect, key):
            row[key] = bake_actions(context, actions, action_context, (*path, key))
    if effect.absorb is not None:
        row.update(_bake_absorb(context, effect.absorb, scope.dependencies, (*path, "absorb")))
    if effect.stacking is not None:
        row.update(_bake_stacking(context, effect.stacking, action_context, (*path, "stacking")))
    if effect.reactions:
        reactions = [
            _bake_reaction(context, reaction, scope, (*path, "reactions", index))
            for index, reaction in enumerate(effect.reactions)
        ]
        row["reactions"] = context.tables.add_rows("reactions", reactions)


def _bake_timing(
    context: BakeContext, effect: Effect, row: RowFields, scope: Scope, path: KeyPath
) -> None:
    if effect.chance is not None:
        row["chance"] = bake_magnitude(context, effect.chance, scope, (*path, "chance"))
    if effect.duration == "infinite":
        row["lifetime"] = Lifetime.INFINITE
    elif effect.duration is not None:
        row["lifetime"] = Lifetime.TIMED
        row["duration"] = bake_magnitude(context, effect.duration, scope, (*path, "duration"))
    if effect.period is not None:
        period = bake_magnitude(context, effect.period, scope, (*path, "period"))
        if check_minimum(context, period, effect.period, (*path, "period"), MIN_POSITIVE_SECONDS):
            row.update(periodic=True, period=period, execute_on_apply=effect.execute_on_apply)
    if effect.push is not None:
        distance_path = (*path, "push", "distance")
        row.update(
            pushes=True, push=bake_magnitude(context, effect.push.distance, scope, distance_path)
        )
        scope.dependencies.source_terms |= {BuiltinTerm.ORIGIN_X, BuiltinTerm.ORIGIN_Z}
        scope.dependencies.stored_terms |= {
            BuiltinTerm.PUSH_X,
            BuiltinTerm.PUSH_Z,
            BuiltinTerm.PUSHED,
        }


def _bake_tags(context: BakeContext, effect: Effect, builder: EffectBuilder, path: KeyPath) -> None:
    tags, row = context.tags, builder.row
    if builder.all_tags:
        row["grant_tags"] = tags.bake_granted_tags(effect.grant_tags, (*path, "grant_tags"))
        row["labels"] = tags.bake_tag_list(builder.all_tags, (*path, "tags"))
        row["tags"] = (row["labels"][0], row["labels"][0] + len(effect.tags))
    for key in ("remove_effects", "immune_to"):
        if names := getattr(effect, key):
            row[key] = tags.bake_asset_filter("effect", names, (*path, key))
    if effect.cues:
        row["cues"] = tags.bake_tag_list(effect.cues, (*path, "cues"))


def _bake_conditions(
    context: BakeContext, effect: Effect, builder: EffectBuilder, path: KeyPath
) -> None:
    tags, row = context.tags, builder.row
    row["require"] = tags.bake_query(effect.require, (*path, "require"))
    row["ongoing"] = tags.bake_query(effect.ongoing, (*path, "ongoing"))
    row["inhibited_by"] = tags.bake_any_query(effect.inhibited_by, (*path, "inhibited_by"))
    row["remove_when"] = tags.bake_query(effect.remove_when, (*path, "remove_when"), QUERY_FALSE)
    tags.condition_tags.update(
        get_query_tags(effect.ongoing), effect.inhibited_by, get_query_tags(effect.remove_when)
    )
    if effect.require_source is not None:
        query = tags.bake_query(effect.require_source, (*path, "require_source"))
        text = f"has({format_query(effect.require_source)})"
        row["require_source"] = context.terms.intern_actor_term(
            text, TermType.QUERY, query, reads_source=True
        )
        builder.dependencies.source_terms.add(row["require_source"])


def _bake_stacking(
    context: BakeContext, stacking: Stacking, action_context: ActionContext, path: KeyPath
) -> RowFields:
    row: RowFields = {
        "stack_by": STACKING_SCOPES[stacking.by],
        "on_stack": STACK_DURATION_POLICIES[stacking.duration],
        "reset_period": stacking.period == "reset",
        "expiry": STACK_EXPIRY_POLICIES[stacking.expiry],
    }
    scope = Scope(FormulaContext.EFFECT, action_context.scope.dependencies)
    if stacking.limit is not None:
        limit = bake_magnitude(context, stacking.limit, scope, (*path, "limit"))
        if not limit.is_constant:
            row["stack_limit_formula"] = limit
        elif check_minimum(context, limit, stacking.limit, (*path, "limit"), 1):
            row["stack_limit"] = min(int(limit.constant), UNLIMITED)
    if stacking.strength is not None:
        row["strength"] = bake_magnitude(context, stacking.strength, scope, (*path, "strength"))
        row["strength_term"] = context.terms.add_stored_term(f"strength.{path[1]}")
        scope.dependencies.stored_terms.add(row["strength_term"])
    if (overflow := stacking.overflow) is not None:
        if stacking.limit is None:
            context.report_useless_key(
                (*path, "overflow"), "without `limit`", "Add a `limit`, or remove it."
            )
        actions = bake_actions(
            context, overflow.effects, action_context, (*path, "overflow", "effects")
        )
        row.update(overflow=actions, overflow_deny=overflow.deny, overflow_clear=overflow.clear)
    return row


def _bake_absorb(
    context: BakeContext, absorb: Absorb, dependencies: Dependencies, path: KeyPath
) -> RowFields:
    attribute = context.resolve_asset("attributes", absorb.attribute, (*path, "attribute"))
    scope = Scope(FormulaContext.EFFECT, dependencies)
    amount = bake_magnitude(context, absorb.amount, scope, (*path, "amount"))
    if attribute == NONE:
        return {}
    check_derived_write(context, attribute, (*path, "attribute"))
    term = context.terms.add_stored_term(f"absorb.{path[1]}")
    dependencies.stored_terms.add(term)
    return {
        "absorb_attribute": attribute,
        "absorb_amount": amount,
        "absorb_term": term,
        "absorb_tags": context.tags.bake_asset_filter("effect", absorb.effects, (*path, "effects")),
    }


def _bake_reaction_subjects(
    context: BakeContext, kind: str, names: list[str], path: KeyPath
) -> IndexRange:
    """Return the states, abilities or tags that a reaction with the cause `kind` matches."""
    if kind == "gaining":
        return context.tables.add_ids(context.resolve_assets("states", names, path))
    if kind == "activated":
        indices = context.asset_indices["abilities"]
        abilities = resolve_ability_names(context, names, path)
        return context.tables.add_ids([indices[name] for name in abilities])
    return context.tags.bake_tag_list(names, path)


def _bake_reaction(
    context: BakeContext, reaction: Reaction, scope: Scope, path: KeyPath
) -> RowFields:
    kind = reaction.kind
    names = getattr(reaction, kind)
    if kind == "event":
        context.tags.hierarchical_event_tags.update(names)
    elif kind not in ("gaining", "activated"):
        context.tags.record_asset_filter("effect", names, (*path, kind))
    if not reaction.do and not reaction.block:
        context.report_missing_key(
            path, "the reaction has no effect", "Add `do`, or `block: true`."
        )
    ready_time_term = NONE
    if reaction.cooldown is not None:
        ready_time_term = context.terms.add_stored_term(f"ready.{path[1]}.{path[-1]}")
        scope.dependencies.stored_terms.add(ready_time_term)
    return {
        "when": bake_magnitude(context, reaction.when, scope, (*path, "when"), ONE),
        "chance": bake_magnitude(context, reaction.chance, scope, (*path, "chance"), ONE),
        "cooldown": bake_magnitude(context, reaction.cooldown, scope, (*path, "cooldown")),
        "tags": _bake_reaction_subjects(context, kind, names, (*path, kind)),
        "actions": bake_actions(
            context, reaction.do, ActionContext(scope, reaction_kind=kind), (*path, "do")
        ),
        "ready_time_term": ready_time_term,
        "cause": REACTION_CAUSES[kind],
        "block": reaction.block,
        "procs": PROC_POLICIES[reaction.procs],
        "proc_term": NONE,
        "name": f"proc.{path[1]}.{path[-1]}",
    }


def _bake_generated_magnitude(
    context: BakeContext, builder: EffectBuilder, magnitude: Magnitude, path: KeyPath, negated: bool
) -> BakedMagnitude:
    if isinstance(magnitude, float):
        return make_constant(0.0 - magnitude if negated else magnitude)
    scope = Scope(FormulaContext.ABILITY, builder.dependencies)
    return bake_magnitude(context, magnitude, scope, path, negated=negated)


def _bake_cost(context: BakeContext, amounts: dict[str, Magnitude], path: KeyPath) -> EffectBuilder:
    builder = EffectBuilder([], True)
    rows = []
    for name, magnitude in amounts.items():
        amount_path = (*path, name)
        attribute = context.resolve_asset("attributes", name, amount_path)
        amount = _bake_generated_magnitude(context, builder, magnitude, amount_path, True)
        if attribute != NONE:
            check_derived_write(context, attribute, amount_path)
            rows.append(build_modifier_row(attribute, ModifierOperation.ADD, amount))
    builder.row["modifiers"] = store_modifiers(context, rows)
    return builder


def _bake_cooldown(context: BakeContext, cooldown: Cooldown, path: KeyPath) -> EffectBuilder:
    builder = EffectBuilder(cooldown.tags, True)
    row = builder.row
    row |= _COOLDOWN_FIELDS
    if cooldown.tags:
        tags = context.tags.bake_granted_tags(cooldown.tags, (*path, "tags"))
        row["labels"] = row["grant_tags"] = tags
    row["duration"] = _bake_generated_magnitude(
        context, builder, cooldown.duration, (*path, "duration"), False
    )
    return builder
