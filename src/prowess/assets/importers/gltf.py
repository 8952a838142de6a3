"""Importer for a glTF animation's length and root motion."""

import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from prowess.assets.importers.gltf_file import (
    FloatArray,
    GltfFile,
    GltfFormatError,
    check_format,
    get_item,
)
from prowess.assets.importers.gltf_sampling import (
    TIME_EPSILON,
    Track,
    compute_rotation_matrices,
    compute_unwrapped_yaw,
)
from prowess.assets.importers.name_index import NameIndex
from prowess.assets.importers.portable_math import compute_polar_rotation, multiply_matrices
from prowess.assets.importers.results import REEXPORT_HINT, ImportedClip, make_import_problem
from prowess.assets.name_lookup import quote_value

MAX_SECONDS = 3600
MAX_DEPTH = 256
_SAMPLES_PER_SECOND = 30
_DEFAULT_TRANSFORM = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
# The JSON is not validated, so a field of the wrong type raises wherever it is first used.
_MALFORMED_DATA_ERRORS = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)


class GltfAnimations:
    """A parsed glTF file, from which any number of clips can be read."""

    def __init__(self, path: Path) -> None:
        with _translate_format_errors(path):
            self._file = GltfFile(path)

    def get_clip(self, animation: str | None, root: str | None, root_motion: bool) -> ImportedClip:
        with _translate_format_errors(self._file.path):
            clip = _Animation(self._file, animation)
            node = (
                None
                if root is None
                else _build_name_index(self._file, "node").get_unique_index(root)
            )
            return ImportedClip(
                clip.name, clip.length, clip.sample_root_motion(node) if root_motion else []
            )


@contextmanager
def _translate_format_errors(path: Path) -> Iterator[None]:
    try:
        # NumPy's warnings are either harmless or covered by an explicit check.
        with np.errstate(all="ignore"):
            yield
    except GltfFormatError as error:
        raise make_import_problem(path, f"is corrupt: {error}", REEXPORT_HINT) from None
    except (*_MALFORMED_DATA_ERRORS, struct.error) as error:
        cause = "is corrupt: a required glTF field is missing or malformed"
        raise make_import_problem(path, cause, REEXPORT_HINT) from error


def _build_name_index(file: GltfFile, noun: str) -> NameIndex:
    """Index the file's nodes or animations by name. An unnamed entry is named by its index."""
    entries = enumerate(file.json.get(f"{noun}s", []))
    return NameIndex(file.path, noun, [str(entry.get("name") or index) for index, entry in entries])


def _round_to_float32_decimal(time: float) -> float:
    """Return the shortest decimal with the same float32 value: 0.4 for 0.4000000059604645."""
    return float(str(np.float32(time)))


class _Animation:
    def __init__(self, file: GltfFile, name: str | None) -> None:
        self.file = file
        name_index = _build_name_index(file, "animation")
        if name is None and len(name_index.names) != 1:
            hint = f"Select one with `animation`. {name_index}"
            raise make_import_problem(file.path, f"has {len(name_index.names)} animations", hint)
        self.name = name_index.names[0] if name is None else name
        index = name_index.get_unique_index(self.name)
        animation = file.json["animations"][index]

        self.nodes = file.json.get("nodes", [])
        self.parents = {
            child: parent
            for parent, node in enumerate(self.nodes)
            for child in node.get("children", [])
        }
        self.samplers: dict[tuple[int, str], dict[str, Any]] = {}
        self.times: dict[int, FloatArray] = {}
        for channel in animation["channels"]:
            sampler = get_item(animation["samplers"], channel["sampler"], "sampler")
            if sampler["input"] not in self.times:
                times = self.times[sampler["input"]] = file.read_accessor(sampler["input"], 1)[:, 0]
                check_format(bool((np.diff(times) >= 0).all()), "key times are out of order")
            target = channel["target"]
            if target["path"] in _DEFAULT_TRANSFORM and "node" in target:
                get_item(self.nodes, target["node"], "node")
                self.samplers[target["node"], target["path"]] = sampler
        self.length = _round_to_float32_decimal(
            max([0.0, *(times[-1] for times in self.times.values())])
        )

    def sample_root_motion(
        self, root: int | None
    ) -> list[tuple[float, float, float, float, float]]:
        """Return (t, x, y, z, yaw) keys, or [] if neither `root` nor its ancestors have keys."""
        root = self._find_topmost_animated_node() if root is None else root
        chain = [] if root is None else self._get_ancestor_chain(root)
        tracks = {key: self._read_track(*key) for key in self.samplers if key[0] in chain}
        if not tracks:
            return []
        if self.length > MAX_SECONDS:
            cause = (
                f"has an animation {quote_value(self.name)} of {self.length:g} s, "
                f"too long for root motion (limit {MAX_SECONDS} s)"
            )
            raise make_import_problem(self.file.path, cause, "Check that its times are in seconds.")

        times = self._compute_sample_times(list(tracks.values()))
        position = np.zeros((len(times), 3, 1))
        # Track orientation separately from scale, which can be non-uniform or cross zero.
        basis = orientation = np.tile(np.eye(3), (len(times), 1, 1))
        for node in chain:
            offset, local_basis, local_orientation = self._sample_local_pose(node, tracks, times)
            position = position + multiply_matrices(basis, offset[..., None])
            basis = multiply_matrices(basis, local_basis)
            orientation = multiply_matrices(orientation, local_orientation)
        left, up, forward = (position - position[0])[..., 0].T
        keys = np.column_stack(
            [times, -left, up, forward, -compute_unwrapped_yaw(times, orientation)]
        )
        check_format(bool(np.isfinite(keys).all()), "the root motion is not finite")
        # Rounding removes float32 noise, and adding zero converts -0.0 to 0.0.
        keys[:, 1:] = keys[:, 1:].round(7) + 0.0
        return [(t, x, y, z, yaw) for t, x, y, z, yaw in keys.tolist()]

    def _get_ancestor_chain(self, node: int) -> list[int]:
        """Return the path from the top of the hierarchy down to `node`, inclusive."""
        chain = [node]
        while chain[-1] in self.parents:
            chain.append(self.parents[chain[-1]])
            check_format(
                len(chain) <= MAX_DEPTH,
                f"the node hierarchy has a cycle or exceeds {MAX_DEPTH} levels",
            )
        return chain[::-1]

    def _find_topmost_animated_node(self) -> int | None:
        channels = [key for key in self.samplers if key[1] != "scale"]
        chains = {node: self._get_ancestor_chain(node) for node, _ in channels}
        # At equal depth, prefer more animated descendants: a skeleton over a prop or a camera.
        descendant_counts = Counter(parent for chain in chains.values() for parent in chain)
        channels.sort(key=lambda key: (len(chains[key[0]]), -descendant_counts[key[0]]))
        # Exporters write keys for every bone, so check that the values actually change.
        animated_nodes = (
            node
            for node, channel_path in channels
            if self._read_track(node, channel_path).is_animated
        )
        return next(animated_nodes, channels[0][0] if channels else None)

    def _read_track(self, node: int, channel_path: str) -> Track:
        sampler = self.samplers[node, channel_path]
        times = self.times[sampler["input"]]
        values = self.file.read_accessor(sampler["output"], len(_DEFAULT_TRANSFORM[channel_path]))
        interpolation = sampler.get("interpolation", "LINEAR")
        rows_per_key = {"LINEAR": 1, "STEP": 1, "CUBICSPLINE": 3}[interpolation]
        expected_count = rows_per_key * len(times)
        check_format(
            len(values) == expected_count,
            f"a channel has {len(values)} values; expected {expected_count}",
        )
        return Track(times, values, interpolation)

    def _compute_sample_times(self, tracks: list[Track]) -> FloatArray:
        """Return a regular grid, every key time, and a time just before each STEP key."""
        tolerance = 20 * TIME_EPSILON
        grid = np.arange(0, (self.length - tolerance) * _SAMPLES_PER_SECOND) / _SAMPLES_PER_SECOND
        steps = [track.times - 2 * tolerance for track in tracks if track.interpolation == "STEP"]
        keys = np.concatenate([*steps, *(track.times for track in tracks)])
        off_grid = (
            np.abs(keys - np.round(keys * _SAMPLES_PER_SECOND) / _SAMPLES_PER_SECOND) > tolerance
        )
        keys = keys[off_grid & (keys > 0) & (keys < self.length - tolerance)]
        return np.unique(np.concatenate([[0.0, self.length], grid, keys]))

    def _sample_local_pose(
        self, index: int, tracks: dict[tuple[int, str], Track], times: FloatArray
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return the node's offset, basis and orientation in its parent's space at `times`."""
        node = self.nodes[index]
        if node.get("matrix") and not any(
            (index, channel_path) in tracks for channel_path in _DEFAULT_TRANSFORM
        ):
            matrix = np.array(node["matrix"], float).reshape(4, 4).T
            check_format(bool(np.isfinite(matrix).all()), "a node's matrix is not finite")
            return matrix[:3, 3], matrix[:3, :3], compute_polar_rotation(matrix[:3, :3])

        def sample_channel(channel_path: str) -> FloatArray:
            if (index, channel_path) in tracks:
                return tracks[index, channel_path].sample_values(times)
            default_value = _DEFAULT_TRANSFORM[channel_path]
            return np.array(node.get(channel_path) or default_value, float).reshape(
                1, len(default_value)
            )

        rotation = compute_rotation_matrices(sample_channel("rotation"))
        scale = sample_channel("scale")[:, None, :]
        return (
            sample_channel("translation"),
            rotation * scale,
            rotation * np.where(scale < 0, -1, 1),
        )
