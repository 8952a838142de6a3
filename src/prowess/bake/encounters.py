"""Validates encounters, and bakes their formulas and priority lists into the catalog."""

from prowess.assets import AgentSettings, Build, Encounter, Fighter, Ranking, Tactics
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.actors import bake_opener, bake_priorities, bake_ranking, iterate_cast_abilities
from prowess.bake.agents import bake_agents
from prowess.bake.attributes import resolve_base_overrides
from prowess.bake.baked_encounter import BakedEncounter, BakedTactics, get_event_effect_name
from prowess.bake.context import BakeContext
from prowess.bake.magnitudes import bake_magnitude
from prowess.bake.scopes import FormulaContext, Scope
from prowess.bake.table_builder import ZERO
from prowess.bake.terrain import check_move_tactic, check_obstacles
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.fights import MAX_FIGHTERS
from prowess.kernel.layout.time_units import convert_to_flicks

MAX_TEAMS = 32
MAX_FRAMES = 10_000_000
MIN_FRAME_SECONDS = 1e-4
MIN_BOUNDS_SIZE = 1e-3


def bake_encounters(context: BakeContext) -> dict[str, BakedEncounter]:
    """Return the valid encounters by name."""
    valid_encounters = {}
    for name, encounter in context.project.encounters.items():
        path = ("encounters", name)
        error_count = context.log.error_count
        _check_teams_and_timing(context, encounter, path)
        _check_terrain(context, encounter, path)
        _check_events_and_slots(context, name, path)
        baked = _bake_encounter(context, encounter, path)
        has_errors = context.log.error_count > error_count
        if not (has_errors or context.log.source.was_pruned(path)) and all(
            encounter.teams.values()
        ):
            valid_encounters[name] = baked
    return valid_encounters


def _check_teams_and_timing(context: BakeContext, encounter: Encounter, path: KeyPath) -> None:
    log, teams = context.log, encounter.teams
    if len(teams) < 2:
        hint = "Add a team, such as one training dummy."
        context.report_missing_key(
            (*path, "teams"), f"a fight needs two teams, found {len(teams)}", hint
        )
    for team, fighters in teams.items():
        if not fighters:
            context.report_missing_key(
                (*path, "teams", team), "the team has no fighter", "Add one."
            )
    fighter_count = sum(fighter.count for fighters in teams.values() for fighter in fighters)
    if len(teams) > MAX_TEAMS or fighter_count > MAX_FIGHTERS // 2:
        cause = (
            f"the fight has {len(teams):,} teams and {fighter_count:,} fighters "
            f"(limits {MAX_TEAMS} and {MAX_FIGHTERS // 2:,})"
        )
        log.add_error("too-big", (*path, "teams"), cause, "Reduce the teams or their `count`.")
    if encounter.on_time_limit is not None and encounter.on_time_limit not in teams:
        log.report_unknown_name("team", encounter.on_time_limit, teams, (*path, "on_time_limit"))
    if encounter.dt < MIN_FRAME_SECONDS:
        cause = f"{encounter.dt:g} s is below the minimum of {MIN_FRAME_SECONDS:g} s"
        log.add_error("bad-value", (*path, "dt"), cause, "Increase it.")
    elif convert_to_flicks(encounter.time_limit) < convert_to_flicks(encounter.dt):
        cause = f"{encounter.time_limit:g} s is less than one frame of {encounter.dt:g} s"
        log.add_error("bad-value", (*path, "time_limit"), cause, "Increase it.")
    elif encounter.time_variation >= encounter.time_limit:
        cause = f"{encounter.time_variation:g} s must be below {encounter.time_limit:g} s"
        log.add_error("bad-value", (*path, "time_variation"), cause, "Raise `time_limit`.")
    elif encounter.time_limit / encounter.dt > MAX_FRAMES:
        cause = f"{encounter.time_limit:g} s exceeds the limit of {MAX_FRAMES:,} frames"
        log.add_error("too-big", (*path, "time_limit"), cause, "Decrease it, or increase `dt`.")


def _check_events_and_slots(context: BakeContext, name: str, path: KeyPath) -> None:
    encounter = context.project.encounters[name]
    names = [*encounter.teams] + [
        f"{team}.{fighter.name or fighter.actor}"
        for team, fighters in encounter.teams.items()
        for fighter in fighters
    ]
    for index, event in enumerate(encounter.events):
        event_path = (*path, "events", index)
        # The reference keeps the effect in a bake of selected assets.
        context.resolve_asset("effects", get_event_effect_name(name, index), event_path)
        if isinstance(event.at, float | int) and event.at < 0:
            cause = f"{event.at:g} s is before the start of the fight"
            context.log.add_error("bad-value", (*event_path, "at"), cause, "Write 0 or more.")
        for who in event.who:
            if who not in names:
                context.log.report_unknown_name("team or fighter", who, names, (*event_path, "who"))
    for slot, options in encounter.slots.items():
        if not options:
            context.report_missing_key((*path, "slots", slot), "the slot has no option", "Add one.")


def _bake_builds(
    context: BakeContext, encounter: Encounter, path: KeyPath
) -> dict[str, BakedTactics]:
    paths: list[KeyPath] = [(*path, "variants", name) for name in encounter.variants]
    paths += [
        (*path, "slots", slot, name)
        for slot, options in encounter.slots.items()
        for name in options
    ]
    builds = encounter.builds
    if len(builds) < len(paths):
        cause = "a variant has the name of a slot's option, as Slot.Option"
        context.log.add_error("duplicate-name", (*path, "variants"), cause, "Rename it.")
    return {
        name: _bake_tactics(context, build, None, build_path)
        for (name, build), build_path in zip(builds.items(), paths, strict=False)
    }


def _check_terrain(context: BakeContext, encounter: Encounter, path: KeyPath) -> None:
    check_obstacles(context, encounter.obstacles, (*path, "obstacles"))
    for index, obstacle in enumerate(encounter.obstacles):
        if obstacle.zone:
            hint = "Remove it: every fight has all the obstacles."
            context.report_useless_key((*path, "obstacles", index, "zone"), "in an encounter", hint)
    if not isinstance(encounter.bounds, list):
        return
    intervals = [sorted(axis) for axis in zip(*encounter.bounds, strict=True)]
    if (size := min(high - low for low, high in intervals)) < MIN_BOUNDS_SIZE:
        cause = f"a side of {size:g} is below the minimum of {MIN_BOUNDS_SIZE:g}"
        context.log.add_error("bad-value", (*path, "bounds"), cause, "Give opposite corners.")
    for team, fighters in encounter.teams.items():
        for index, fighter in enumerate(fighters):
            coordinates = zip(fighter.position or (), intervals, strict=False)
            if not all(low <= value <= high for value, (low, high) in coordinates):
                cause = f"{fighter.position} is outside `bounds`, which are {encounter.bounds}"
                position_path = (*path, "teams", team, index, "position")
                context.log.add_error("bad-value", position_path, cause, "Move it inside.")


def _resolve_health_attributes(
    context: BakeContext, encounter: Encounter, path: KeyPath
) -> list[int]:
    if (
        "health" not in encounter.model_fields_set
        and "Health" not in context.asset_indices["attributes"]
    ):
        if encounter.defeated is None and encounter.victorious is None:
            hint = "Name the attribute that damage lowers: `health: HitPoints`."
            context.report_missing_key(path, "no attribute is named 'Health'", hint)
        return []
    return context.resolve_assets("attributes", encounter.health, (*path, "health"))


def _bake_encounter(context: BakeContext, encounter: Encounter, path: KeyPath) -> BakedEncounter:
    health = _resolve_health_attributes(context, encounter, path)
    defeated = encounter.defeated
    if defeated is None and health:
        defeated = f"target[{list(context.asset_indices['attributes'])[health[0]]!r}] <= 0"
    context.resolve_assets("actors", encounter.roster, (*path, "roster"))
    scope = Scope(FormulaContext.STATE)
    return BakedEncounter(
        encounter,
        bake_agents(context, encounter.agents or AgentSettings(), (*path, "agents")),
        context.tables.add_ids(health),
        bake_magnitude(context, defeated, scope, (*path, "defeated")),
        bake_magnitude(context, encounter.victorious, scope, (*path, "victorious")),
        {
            kind: _bake_tactics(context, tactics, kind, (*path, "tactics", kind))
            for kind, tactics in encounter.tactics.items()
        },
        {
            team: [
                _bake_tactics(context, fighter, fighter.actor, (*path, "teams", team, index))
                for index, fighter in enumerate(fighters)
            ]
            for team, fighters in encounter.teams.items()
        },
        _bake_builds(context, encounter, path),
    )


def _bake_tactics(
    context: BakeContext, tactics: Tactics, kind: str | None, path: KeyPath
) -> BakedTactics:
    """`kind` is None for a variant or an option, which any fighter can take."""
    kind_path = (*path, "actor") if isinstance(tactics, Fighter) else path
    if kind is not None and context.resolve_asset("actors", kind, kind_path) != NONE:
        for ability, entry_path in iterate_cast_abilities(tactics, path):
            if ability in context.project.abilities:
                _check_granted(context, ability, kind, entry_path)
    if isinstance(tactics, Build):
        resolve_base_overrides(context, tactics.attributes, (*path, "attributes"))
        resolve_base_overrides(context, tactics.bonuses, (*path, "bonuses"))
        context.resolve_assets("effects", tactics.effects, (*path, "effects"))
        for ability in tactics.abilities:
            context.resolve_asset("abilities", ability, (*path, "abilities", ability))
    scope = Scope(FormulaContext.CASTER)
    move = score = opener = priorities = None
    if (movement := tactics.move) is not None:
        actor_kind = context.project.actors.get(kind or "")
        has_speed = actor_kind is None or bool(actor_kind.movement or actor_kind.move)
        check_move_tactic(context, movement, has_speed, (*path, "move"))
        speed = bake_magnitude(context, movement.speed, scope, (*path, "move", "speed"))
        move = (speed, movement.min_range, movement.range)
    if isinstance(tactics.foe, Ranking):
        score = bake_ranking(context, tactics.foe, scope, (*path, "foe"))
    elif tactics.foe is not None:
        score = ZERO
    if tactics.opener is not None:
        rows = bake_opener(context, tactics.opener, (*path, "opener"))
        opener = context.tables.add_rows("casters", rows)
    if tactics.priorities is not None:
        rows = bake_priorities(context, tactics.priorities, (*path, "priorities"))
        priorities = context.tables.add_rows("casters", rows)
    return BakedTactics(move, score, opener, priorities)


def _check_granted(context: BakeContext, ability: str, kind: str, path: KeyPath) -> None:
    if not context.can_be_granted(kind, ability):
        cause = f"{quote_value(kind)} is never granted {quote_value(ability)}"
        hint = "Add it to that kind's `abilities`."
        context.log.add_error("useless-key", (*path, "ability"), cause, hint)
