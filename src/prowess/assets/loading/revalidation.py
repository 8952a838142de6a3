"""Validation of an edited copy of a project, which shares the original's other assets."""

from pydantic import ValidationError

from prowess.assets.diagnostics import ProblemLog
from prowess.assets.loading.source_tree import MappingNode, NodeBudget, copy_tree
from prowess.assets.loading.validation import validate_project
from prowess.assets.models.project import Project

# Not actors or encounters, whose models in a catalog include what they inherit.
_SHARED_SECTIONS = ("effects", "abilities", "calculations", "montages")


def _copy_mapping(mapping: MappingNode) -> MappingNode:
    copy = MappingNode()
    copy.update(mapping)
    copy.positions.update(mapping.positions)
    return copy


def copy_edited_assets(root: MappingNode, edited_paths: list[list[str]]) -> MappingNode:
    """Return a copy of `root` in which the assets on `edited_paths` can be changed."""
    copy = _copy_mapping(root)
    for key, section in root.items():
        if isinstance(section, MappingNode):
            copy[key] = _copy_mapping(section)
    for key, *names in edited_paths:
        if names and isinstance(root[key], MappingNode) and names[0] in root[key]:
            copy[key][names[0]] = copy_tree(root[key][names[0]], NodeBudget())
        else:
            copy[key] = copy_tree(root[key], NodeBudget())
    return copy


def revalidate_project(log: ProblemLog, old_root: MappingNode, old_project: Project) -> Project:
    """Validate `log.source`, reusing the model of each node that it shares with `old_root`."""
    data = dict(log.source.root)
    for key in data.keys() & _SHARED_SECTIONS:
        old_nodes, models = old_root[key], getattr(old_project, key)
        data[key] = {
            name: models[name] if node is old_nodes.get(name) else node
            for name, node in data[key].items()
        }
    try:
        return Project.model_validate(data)
    except ValidationError:
        # Reporting prunes the tree, which must leave the shared nodes unchanged.
        log.source.root = copy_tree(log.source.root, NodeBudget())
        return validate_project(log)
