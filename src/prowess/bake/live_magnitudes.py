"""Links live durations, and reports each `live` that can do nothing."""

from collections import defaultdict

from prowess.assets.loading.source_tree import KeyPath
from prowess.bake.context import BakeContext
from prowess.bake.effects import EffectBuilder
from prowess.kernel.layout.abilities import AbilityProperty
from prowess.kernel.layout.enums import NONE, Opcode

_CLOCK_OPCODES = {Opcode.ELAPSED, Opcode.TIME, Opcode.TIME_LEFT}
_CHANGING_OPCODES = {*_CLOCK_OPCODES, Opcode.READ, Opcode.DISTANCE, Opcode.STACKS}
_APPLICATION_KEYS = ("chance", "conditional", "push", "stacking", "absorb")


def link_live_magnitudes(context: BakeContext, builders: list[EffectBuilder]) -> None:
    is_periodic_by_calculation: dict[str | int | None, bool] = defaultdict(bool)
    for effect in context.full_project.effects.values() if context.live_magnitudes else ():
        is_periodic_by_calculation[effect.calculation] |= effect.period is not None
    for path, opcodes, has_live_term in context.live_magnitudes:
        is_changing = has_live_term or not opcodes.isdisjoint(_CHANGING_OPCODES)
        if path[0] == "abilities" and path[-1] in ("duration", "delay"):
            ability = context.tables["abilities"][context.asset_indices["abilities"][str(path[1])]]
            ability_property = (
                AbilityProperty.DELAY if path[-1] == "delay" else AbilityProperty.COOLDOWN
            )
            numbers = context.tables["ability_numbers"][slice(*ability["numbers"])]
            is_changing |= Opcode.LOAD_VARIABLE in opcodes or any(
                is_modified and number_property == ability_property
                for _, number_property, _, is_modified in numbers
            )
            if path[-1] == "duration" and ability["cooldown"] != NONE:
                _link_duration(context, builders[ability["cooldown"]], f"{path[1]}.cooldown")
        elif path[0] == "effects" and path[2:] == ("duration",):
            effect_index = context.asset_indices["effects"][str(path[1])]
            _link_duration(context, builders[effect_index], str(path[1]))
        elif not _is_read_again(context, path, is_periodic_by_calculation):
            hint = "Remove it. It works in lasting effects, cooldowns and delays."
            context.report_useless_key((*path, "live"), "where a number is read only once", hint)
            continue
        else:
            is_changing = has_live_term or (
                _is_held(context, path) and not opcodes.isdisjoint(_CLOCK_OPCODES)
            )
        if not is_changing:
            reason = "because the magnitude keeps no value that could be read again"
            context.report_useless_key((*path, "live"), reason, "Remove it.")


def _link_duration(context: BakeContext, builder: EffectBuilder, effect_name: str) -> None:
    term = context.terms.add_stored_term(f"duration.{effect_name}")
    builder.row["live_duration_term"] = term
    builder.dependencies.stored_terms.add(term)
    builder.dependencies.reads_elapsed_time = True  # so that stage 2 visits it


def _is_held(context: BakeContext, path: KeyPath) -> bool:
    return path[0] == "effects" and (
        path[2] == "ability_modifiers"
        or (path[2] == "modifiers" and context.project.effects[str(path[1])].period is None)
    )


def _is_read_again(
    context: BakeContext, path: KeyPath, is_periodic_by_calculation: dict[str | int | None, bool]
) -> bool:
    if path[0] == "calculations":
        return is_periodic_by_calculation.get(path[1], True)
    return (
        path[0] == "effects"
        and context.project.effects[str(path[1])].duration is not None
        and path[2] not in _APPLICATION_KEYS
    )
