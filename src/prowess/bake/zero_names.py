"""Finds the formula names that can only be 0 where they stand."""

from prowess.assets import Project
from prowess.assets.loading.source_tree import KeyPath

_USE_TIME = "Use `time` for the seconds since the world or the fight began."


def get_always_zero_reason(
    project: Project, name: str, path: KeyPath, is_caster: bool, is_live: bool
) -> str | None:
    """Return a hint if the built-in `name` is always 0 in the formula at `path`."""
    is_interval = path[0] == "actors" and path[-1] == "every"
    if name == "hop" and (is_caster or is_interval):
        return "Only the effects of a delivery with `hops` have a hop. Remove it."
    if name == "distance" and is_interval:
        return "`every` is read before a target is selected. Use `distance` in `when`."
    if name != "elapsed":
        return None
    if is_caster or is_interval:
        return f"Nothing has started yet. {_USE_TIME}"
    if path[0] == "effects":
        return _get_effect_reason(project, path, is_live)
    return _get_ability_reason(project, path, is_live) if path[0] == "abilities" else None


def _get_effect_reason(project: Project, path: KeyPath, is_live: bool) -> str | None:
    effect, key = project.effects[str(path[1])], path[2]
    if effect.duration is None or key in ("chance", "conditional", "push"):
        return f"It is read as the effect is applied. {_USE_TIME}"
    is_held = key == "ability_modifiers" or (key == "modifiers" and effect.period is None)
    # Beside a live modifier, a non-live one may keep its value from application on purpose.
    has_live_modifier = any(
        getattr(getattr(modifier, modifier.kind), "live", False) for modifier in effect.modifiers
    )
    is_read_once = is_held and effect.stacking is None and not has_live_modifier
    if not is_live and (key == "duration" or is_read_once):
        return "It is read once, at application. Write {formula: ..., live: true}."
    return None


def _get_ability_reason(project: Project, path: KeyPath, is_live: bool) -> str | None:
    ability, key = project.abilities[str(path[1])], path[2]
    if key == "waits":
        is_read_once = path[4] == "delay" and not ability.waits[int(path[3])].repeat
    elif key in ("cost", "cooldown"):
        is_read_once = ability.commit != "explicit" or path[-1] == "charges"
    else:
        is_read_once = key == "on_activate"
    return (
        f"It is read as the ability starts. {_USE_TIME}" if is_read_once and not is_live else None
    )
