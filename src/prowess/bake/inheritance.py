"""Resolves `extends`: merges each actor kind, and its encounter tactics, with its parent's."""

from collections import defaultdict
from typing import Any

from prowess.assets import ActorKind, Project, Tactics
from prowess.assets.diagnostics import ProblemLog
from prowess.bake.topological_sort import sort_topologically


def _get_set_fields(model: ActorKind | Tactics) -> dict[str, Any]:
    return {key: getattr(model, key) for key in model.model_fields_set}


def _merge_kinds(parent: ActorKind, child: ActorKind) -> ActorKind:
    fields = _get_set_fields(child) | {
        "extends": None,
        "attributes": parent.attributes | child.attributes,
        "abilities": parent.abilities | child.abilities,
    }
    for key in ("tags", "effects", "casters"):
        inherited = getattr(parent, key)
        fields[key] = inherited + [item for item in getattr(child, key) if item not in inherited]
    return parent.model_copy(update=fields)


def _inherit_tactics(tactics: dict[str, Tactics], name: str, kind: ActorKind) -> None:
    """Copy the parent's entry in `tactics` to the kind `name`, except the keys that it defines."""
    inherited = _get_set_fields(tactics[kind.extends or ""])
    fields = {key: value for key, value in inherited.items() if key not in kind.model_fields_set}
    tactics[name] = Tactics(**fields | _get_set_fields(tactics.get(name, Tactics())))


def resolve_inheritance(project: Project, log: ProblemLog) -> Project:
    """Return `project` with no `extends` left."""
    if all(kind.extends is None for kind in project.actors.values()):
        return project
    kinds = dict(project.actors)
    encounters = {
        name: encounter.model_copy(update={"tactics": dict(encounter.tactics)})
        for name, encounter in project.encounters.items()
        if encounter.tactics
    }
    encounters_by_kind: dict[str, set[str]] = defaultdict(set)
    for encounter_name, encounter in encounters.items():
        for name in encounter.tactics:
            encounters_by_kind[name].add(encounter_name)
    order, cycles = sort_topologically(
        {name: [kind.extends] if kind.extends in kinds else [] for name, kind in kinds.items()}
    )
    for name in order:
        kind, path = kinds[name], ("actors", name, "extends")
        if kind.extends is None:
            continue
        if name in cycles:
            log.add_error("cycle", path, f"inheritance cycle: {cycles[name]}", "Remove one link.")
        elif kind.extends not in kinds:
            log.report_unknown_name("actor kind", kind.extends, kinds, path)
        else:
            kinds[name] = _merge_kinds(kinds[kind.extends], kind)
            for encounter_name in encounters_by_kind[kind.extends]:
                _inherit_tactics(encounters[encounter_name].tactics, name, kind)
                encounters_by_kind[name].add(encounter_name)
    return project.model_copy(
        update={"actors": kinds, "encounters": project.encounters | encounters}
    )
