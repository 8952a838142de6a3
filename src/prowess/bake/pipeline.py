"""The bake pipeline: load, select, bake each asset type, and build the catalog."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from prowess.assets import Project, Scenario
from prowess.assets.diagnostics import ProblemLog
from prowess.assets.importers import read_tags
from prowess.assets.loading.file_tracking import collect_file_reads
from prowess.assets.loading.garbage_collection import disable_garbage_collection
from prowess.assets.loading.loader import LoadedProject, ProjectLike, load_project
from prowess.assets.loading.revalidation import copy_edited_assets, revalidate_project
from prowess.assets.loading.source_tree import NodeBudget, SizeLimitError, copy_tree
from prowess.assets.overrides import find_override_keys, override_number
from prowess.bake.abilities import bake_abilities
from prowess.bake.ability_modifiers import bake_ability_modifiers
from prowess.bake.actors import bake_actors
from prowess.bake.attributes import bake_attributes
from prowess.bake.baked_encounter import BakedEncounter
from prowess.bake.caster_blockers import link_caster_blockers
from prowess.bake.catalog import Catalog, Names
from prowess.bake.context import ASSET_NOUNS, AssetKey, BakeContext, Usage
from prowess.bake.effects import bake_effects
from prowess.bake.encounters import bake_encounters
from prowess.bake.file_imports import import_from_file
from prowess.bake.inheritance import resolve_inheritance
from prowess.bake.linking import link_effects, link_shared_terms
from prowess.bake.lint import lint_project
from prowess.bake.live_magnitudes import link_live_magnitudes
from prowess.bake.locations import AssetLocations
from prowess.bake.montages import bake_montages
from prowess.bake.report import BakeError, Report
from prowess.bake.scenarios import bake_scenarios
from prowess.bake.states import bake_states
from prowess.bake.terrain import intern_point_y
from prowess.bake.texts import bake_texts
from prowess.bake.timed_events import expand_timed_events
from prowess.bake.topological_sort import find_reachable

_SELECTABLE_KINDS = (
    "attribute_sets",
    "effects",
    "abilities",
    "calculations",
    "montages",
    "profiles",
)


def load(project: ProjectLike, *, lenient: bool = False, scripted: bool = False) -> Catalog:
    """Bake a file, a directory, a `Project` or a dict. Raise `BakeError` with all problems.

    `lenient` skips or zeroes invalid parts instead, and lists them in `Catalog.report`.
    `scripted` allows calculations that name Python functions.
    """
    catalog, report = check(project, lenient=lenient, scripted=scripted)
    if catalog is None:
        raise BakeError(report)
    return catalog


def check(
    project: ProjectLike,
    *,
    lenient: bool = False,
    scripted: bool = False,
    unsaved: Mapping[Path, bytes] | None = None,
) -> tuple[Catalog | None, Report]:
    """Bake like `load`, but return (catalog, report). The catalog is None if the bake failed.

    `unsaved` maps file paths, existing or new, to contents that are used instead of the files.
    """
    with disable_garbage_collection(), collect_file_reads() as files:
        catalog, report = _bake_loaded_project(load_project(project, unsaved), lenient, scripted)
    report = replace(report, files=tuple(files))
    return None if catalog is None else replace(catalog, report=report), report


def vary(catalog: Catalog, numbers: Mapping[str, float]) -> Catalog:
    """Bake the project of `catalog` again with overrides: `{"effects.Burn.duration": 4}`.

    No file is written. `prowess.assets.overrides` describes the keys of `numbers`.
    """

    def override_numbers(root: Any) -> None:
        for path, value in numbers.items():
            override_number(root, path, value)

    edited_paths = [find_override_keys(catalog.source.root, path) for path in numbers]
    varied_catalog = _bake_edited_source(catalog, override_numbers, edited_paths)
    for path in numbers:
        _check_not_derived(varied_catalog, path)
    return varied_catalog


def override_agent_settings(
    catalog: Catalog, encounter: str, settings: Mapping[str, Any]
) -> Catalog:
    """Bake the project of `catalog` again, with `settings` in the `agents` of `encounter`."""

    def override_settings(root: Any) -> None:
        node = root["encounters"][encounter]
        merged = {**(node.get("agents") or {}), **settings}
        agents = {key: value for key, value in merged.items() if value is not None}
        node.set_entry("agents", copy_tree(agents, NodeBudget()), 0)

    return _bake_edited_source(catalog, override_settings, [["encounters", encounter]])


def _bake_edited_source(
    catalog: Catalog, edit: Callable[[Any], None], edited_paths: list[list[str]]
) -> Catalog:
    """Bake again after `edit`, which changes only entries at or below `edited_paths`."""
    with disable_garbage_collection():
        root = copy_edited_assets(catalog.source.root, edited_paths)
        edit(root)
        log = ProblemLog(replace(catalog.source, root=root, blank_keys=[]))
        project = revalidate_project(log, catalog.source.root, catalog.project)
        loaded = LoadedProject(project, log, catalog.path, is_complete=True)
        varied_catalog, report = _bake_loaded_project(
            loaded, lenient=True, scripted=bool(catalog.code_calculations)
        )
    # Tolerate the errors of the original lenient bake, but no new ones.
    if varied_catalog is None or not set(report.errors) <= set(catalog.report.errors):
        raise BakeError(report)
    return varied_catalog


def _check_not_derived(catalog: Catalog, path: str) -> None:
    """Raise ValueError if `path` sets the base value of a derived attribute, which is ignored."""
    for set_name, attributes in catalog.project.attribute_sets.items():
        for name, attribute in attributes.items():
            definition_path = f"attribute_sets.{set_name}.{name}"
            sets_base = (
                path == f"{definition_path}.base"
                or path.endswith((f".attributes.{name}", f".bonuses.{name}"))
                or (path.startswith("profiles.") and path.endswith(f".{name}"))
            )
            if sets_base and attribute.derived is not None:
                raise ValueError(
                    f"{path} would have no effect: {name} is derived as {attribute.derived!r}. "
                    f"Set an attribute that it reads, or a number in {definition_path}.derived."
                )


def _bake_loaded_project(
    loaded: LoadedProject, lenient: bool, scripted: bool
) -> tuple[Catalog | None, Report]:
    log = loaded.log
    # The names in an unreadable file would all be reported as unknown.
    if not loaded.is_complete:
        return None, Report.from_problems(log.problems)
    try:
        project = resolve_inheritance(expand_timed_events(loaded.project, log), log)
        loaded = replace(loaded, project=project)
        trial_context = None
        if project.catalog is not None:
            trial_context = BakeContext(project, project, ProblemLog(log.source), scripted)
            project = _select_assets(trial_context, log)
        context = BakeContext(project, loaded.project, log, scripted)
        output = _bake_assets(context)
    except SizeLimitError as error:
        log.add_error_at("too-big", 0, str(error), "Bake part of the project, with `catalog`.")
        return None, Report.from_problems(log.problems)
    lint_project(context)
    report = Report.from_problems(log.problems)
    if report.errors and not lenient:
        return None, report
    usages = (trial_context or context).get_all_usages()
    return _build_catalog(context, loaded, report, output, usages), report


class _BakeOutput(NamedTuple):
    """The outputs of a bake other than tables. Invalid scenarios and encounters are omitted."""

    tags: list[str]
    scenarios: list[Scenario]
    encounters: dict[str, BakedEncounter]
    texts: dict[str, dict[str, str]]


def _bake_assets(context: BakeContext) -> _BakeOutput:
    _declare_names(context)
    dependent_attributes = bake_attributes(context)
    bake_montages(context)
    builders = bake_effects(context)
    bake_abilities(context)
    bake_actors(context)
    encounters = bake_encounters(context)
    state_dependencies = bake_states(context)
    bake_ability_modifiers(context, builders)
    link_live_magnitudes(context, builders)
    link_caster_blockers(context, builders)
    link_effects(context, builders, state_dependencies)
    scenarios = bake_scenarios(context)
    tags = context.tags.write_table()
    catalog_info = {
        "attribute_count": len(context.asset_indices["attributes"]),
        "tag_count": len(tags),
        **link_shared_terms(context),
        "point_y_key": intern_point_y(context),
        "snapshot_terms": context.tables.add_ids(list(context.snapshot_columns)),
        "dependent_attributes": dependent_attributes,
    }
    context.tables.add_row("catalog_info", catalog_info)
    return _BakeOutput(tags, scenarios, encounters, bake_texts(context))


def _declare_names(context: BakeContext) -> None:
    project = context.project
    for index, entry in enumerate(project.tags):
        path = ("tags", index)
        if isinstance(entry, str):
            names = [entry]
        else:
            names = import_from_file(context, entry.file, path, read_tags, list) or []
        for name in names:
            context.tags.intern_tag(name, path)
        context.tags.granted.update(names)
    for index, name in enumerate(project.buttons):
        context.intern_button(name, ("buttons", index))
    for name in project.values:
        context.intern_caller_value(name)


def _select_assets(trial_context: BakeContext, log: ProblemLog) -> Project:
    """Return the assets that `catalog` selects, with the dependencies that a trial bake finds."""
    project = trial_context.project
    _bake_assets(trial_context)
    dependencies = trial_context.get_dependencies()
    for (ability, _), effect in trial_context.generated_effects.items():
        dependencies["effects", effect].add(("abilities", ability))

    selected: set[AssetKey] = {("actors", name) for name in project.actors}
    selected |= {("states", name) for name in project.states}
    selected |= {("encounters", name) for name in project.encounters}
    for kind, names in project.catalog or ():
        for index, name in enumerate(names):
            if name not in (known_assets := getattr(project, kind)):
                log.report_unknown_name(
                    ASSET_NOUNS[kind], name, known_assets, ("catalog", kind, index)
                )
            selected.add((kind, name))
    selected = find_reachable(selected, dependencies)
    selected_assets = {
        kind: {
            name: asset
            for name, asset in getattr(project, kind).items()
            if (kind, name) in selected
        }
        for kind in _SELECTABLE_KINDS
    }
    return project.model_copy(update=selected_assets)


def _build_catalog(
    context: BakeContext,
    loaded: LoadedProject,
    report: Report,
    output: _BakeOutput,
    usages: tuple[Usage, ...],
) -> Catalog:
    def build_names(kind: str) -> Names:
        return Names(ASSET_NOUNS[kind], context.asset_indices[kind])

    labels = context.labels
    return Catalog(
        tables=context.tables.pack_tables(),
        report=report,
        project=loaded.project,
        path=loaded.path,
        scenarios=tuple(output.scenarios),
        attributes=build_names("attributes"),
        tags=Names("tag", output.tags),
        effects=build_names("effects"),
        abilities=build_names("abilities"),
        kinds=build_names("actors"),
        montages=build_names("montages"),
        slots=Names("slot", context.slots),
        buttons=Names("button", context.buttons),
        values=Names("caller value", context.caller_values),
        states=build_names("states"),
        code_calculations=Names("code calculation", context.code_calculations),
        section_names=tuple(labels.sections),
        notify_names=tuple(labels.notifies),
        clip_names=tuple(labels.clips),
        clip_frames=tuple(labels.clip_frames),
        term_names=tuple(context.terms.names),
        wait_descriptions=tuple(labels.waits),
        delivery_names=tuple(labels.deliveries),
        let_names=labels.lets,
        ability_buttons={
            name: ability.input
            for name, ability in context.project.abilities.items()
            if ability.input is not None
        },
        texts=output.texts,
        source=loaded.log.source,
        encounters=output.encounters,
        locations=AssetLocations(
            loaded.log.source,
            context.project,
            context.attribute_set_names,
            context.generated_effects,
        ),
        usages=usages,
    )
