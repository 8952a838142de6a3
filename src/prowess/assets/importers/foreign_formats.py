"""Recognition of other tools' files, so that an error can name what a file is."""

from pathlib import Path
from typing import Any

from prowess.assets.importers.results import make_import_problem

_GLTF_HINT = "Export it as glTF 2.0 (.glb or .gltf)."
_SHEET_HINT = "Use a sprite sheet's JSON from Aseprite's File > Export Sprite Sheet."


def identify_json_format(data: Any) -> str | None:
    """Return a phrase such as "a Spine skeleton" if `data` is the export of a known tool."""
    if not isinstance(data, dict):
        return None
    meta = data.get("meta")
    application = str(meta.get("app", "")).lower() if isinstance(meta, dict) else ""
    formats = {
        "a TexturePacker atlas": "texturepacker" in application,
        "an Aseprite export": "aseprite" in application,
        "a Spine skeleton": "skeleton" in data and "bones" in data,
        "a DragonBones skeleton": "armature" in data,
        "a Tiled map or tileset": "tiledversion" in data,
        "a glTF file": "asset" in data and "nodes" in data,
    }
    return next((name for name, is_match in formats.items() if is_match), None)


def reject_foreign_format(path: Path, data: Any, expected: str) -> None:
    """Raise ImportProblem if the JSON `data` is the export of a known tool, and not `expected`."""
    if (name := identify_json_format(data)) not in (None, expected):
        raise make_import_problem(path, f"is {name}, not {expected}", f"Use {expected}.")


def reject_unsupported_file(path: Path, data: bytes) -> None:
    """Raise ImportProblem if `data` is in a known format that no importer reads."""
    suffix, start = path.suffix.lower(), data[:1024]
    formats = {
        ("an Aseprite source file", _SHEET_HINT): suffix in (".ase", ".aseprite"),
        ("a PNG image", _SHEET_HINT): start.startswith(b"\x89PNG"),
        ("a TexturePacker file", _SHEET_HINT): start.startswith(b"<?xml")
        and b"texturepacker" in start.lower(),
        ("a Spine or libGDX file", _SHEET_HINT): suffix in (".skel", ".atlas", ".spine"),
        ("an FBX file", _GLTF_HINT): start.startswith((b"Kaydara FBX", b"; FBX ")),
        ("a Blender file", _GLTF_HINT): suffix == ".blend",
        ("an Unreal asset", "Export it from Unreal as CSV, JSON or glTF."): suffix == ".uasset",
    }
    for (name, hint), is_match in formats.items():
        if is_match:
            raise make_import_problem(path, f"is {name}", hint)
