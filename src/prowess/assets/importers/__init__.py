"""Importers for glTF, Aseprite, and Unreal's curve tables and tag lists.

Each returns plain data. Any invalid file content raises `ImportProblem`.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from prowess.assets.importers.aseprite import read_aseprite_clip
from prowess.assets.importers.curves import read_curve
from prowess.assets.importers.file_reading import FilePath
from prowess.assets.importers.results import ImportedClip, ImportProblem
from prowess.assets.importers.tags import read_tags

if TYPE_CHECKING:
    from prowess.assets.importers.gltf import GltfAnimations

__all__ = [
    "ImportProblem",
    "ImportedClip",
    "read_aseprite_clip",
    "read_curve",
    "read_gltf_clip",
    "read_tags",
]


def read_gltf_clip(
    path: FilePath, animation: str | None, root: str | None = None, root_motion: bool = False
) -> ImportedClip:
    """Read one animation of a glTF or GLB file. `animation` may be None if there is only one.

    `root` names the node that provides the root motion; the default is the topmost animated node.
    """
    return open_gltf(Path(path)).get_clip(animation, root, root_motion)


def open_gltf(path: Path) -> GltfAnimations:
    # Deferred, so that projects without glTF files do not pay the import time.
    from prowess.assets.importers.gltf import GltfAnimations

    return GltfAnimations(path)
