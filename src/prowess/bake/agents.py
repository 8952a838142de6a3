"""Validates an encounter's `agents`, and bakes their formulas."""

import re

from prowess.assets import AgentSettings
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.models.magnitudes import Magnitude
from prowess.bake.baked_encounter import MAX_OBSERVED_COUNT, BakedAgents, BakedFeature
from prowess.bake.context import BakeContext
from prowess.bake.magnitudes import bake_magnitude
from prowess.bake.scopes import FormulaContext, Scope
from prowess.bake.table_builder import ZERO, BakedMagnitude
from prowess.kernel.layout.agents import FeatureType
from prowess.kernel.layout.enums import Opcode

BUILTIN_FEATURES = {
    "position_x": FeatureType.X,
    "position_z": FeatureType.Z,
    "offset_x": FeatureType.OFFSET_X,
    "offset_z": FeatureType.OFFSET_Z,
    "move_x": FeatureType.MOVE_X,
    "move_z": FeatureType.MOVE_Z,
    "target_rank": FeatureType.TARGET_RANK,
    "team": FeatureType.TEAM,
}
_KIND_FEATURE = re.compile(r"""is_kind\(\s*["']?(.+?)["']?\s*\)""")


def _bake_formula(
    context: BakeContext, formula: Magnitude | None, path: KeyPath
) -> tuple[BakedMagnitude, bool]:
    """Return the baked formula, and whether it depends on `target`."""
    scope = Scope(FormulaContext.CASTER)
    baked = bake_magnitude(context, formula, scope, path)
    opcodes = {instruction[0] for instruction in context.tables["code"][slice(*baked.code)]}
    if scope.nearby_counts or Opcode.RANDOM in opcodes:
        cause = "random(), enemies_within() and allies_within() cannot be used in `agents`"
        context.log.add_error("bad-value", path, cause, "Read an attribute or tag instead.")
    return baked, bool(opcodes & {Opcode.READ_TARGET, Opcode.DISTANCE})


def _bake_feature(context: BakeContext, feature: Magnitude, path: KeyPath) -> BakedFeature:
    text = feature.strip() if isinstance(feature, str) else ""
    if match := _KIND_FEATURE.fullmatch(text):
        return BakedFeature(FeatureType.IS_KIND, context.resolve_asset("actors", match[1], path))
    if text not in BUILTIN_FEATURES:
        return BakedFeature(FeatureType.FORMULA, 0, *_bake_formula(context, feature, path))
    is_relative = text.startswith("offset")
    if is_relative and path[-2] != "others":
        cause = f"`{text}` is relative to the agent, so it is valid only in `others`"
        context.log.add_error("bad-value", path, cause, f"Use position_{text[-1]}.")
    return BakedFeature(BUILTIN_FEATURES[text], 0, ZERO, is_relative)


def bake_agents(context: BakeContext, settings: AgentSettings, path: KeyPath) -> BakedAgents:
    if not 0 <= settings.others <= MAX_OBSERVED_COUNT:
        cause = f"{settings.others:,} is outside 0 to {MAX_OBSERVED_COUNT:,}"
        context.log.add_error("bad-value", (*path, "others"), cause, "Use a count in that range.")
    context.resolve_assets("attributes", settings.attributes or [], (*path, "attributes"))
    context.resolve_assets("effects", settings.effects, (*path, "effects"))
    features = {
        group: {
            label: _bake_feature(context, feature, (*path, "observe", group, label))
            for label, feature in group_features.items()
        }
        for group, group_features in settings.observe or ()
    }
    if settings.observe is not None and not (features["own"] or features["others"]):
        hint = "Add a feature, such as `own: {health: source.Health}`."
        context.report_missing_key((*path, "observe"), "the observation has no feature", hint)
    rewards = {
        key: _bake_formula(context, getattr(settings.reward, key), (*path, "reward", key))[0]
        for key in (("own", "allies", "enemies") if settings.reward else ())
    }
    sight = _bake_formula(context, settings.sight, (*path, "sight"))[0]
    return BakedAgents(settings, sight, features, rewards)
