"""Bakes a montage's clips, and samples their root motion at a fixed rate."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from prowess.assets import Clip
from prowess.assets.importers import ImportedClip, open_gltf
from prowess.assets.importers.aseprite import SpriteSheet
from prowess.assets.importers.portable_math import interpolate_linearly
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.models.base import MAX_SECONDS
from prowess.bake.context import BakeContext
from prowess.bake.file_imports import import_from_file
from prowess.bake.table_builder import EMPTY_RANGE, IndexRange, RowFields
from prowess.kernel.layout.enums import FLICKS_PER_SECOND, MOTION_SAMPLE_FLICKS
from prowess.kernel.layout.time_units import convert_to_flicks

MAX_MOTION_SECONDS = 3600

_KEYS_BY_FILE_TYPE = {
    "no file": (),
    "a glTF file": ("animation", "root"),
    "an Aseprite file": ("tag",),
}


def bake_clips(context: BakeContext, clips: list[Clip], path: KeyPath) -> list[RowFields]:
    """Return the rows of the valid `clips` in start order, and append their labels."""
    entries: list[tuple[RowFields, ImportedClip]] = []
    end = 0
    for index, clip in enumerate(clips):
        clip_path = (*path, "clips", index)
        content = _read_clip(context, clip, clip_path)
        if content is None:
            continue
        start = end if clip.start is None else convert_to_flicks(clip.start)
        if start / FLICKS_PER_SECOND + content.length > MAX_SECONDS:
            cause = f"the clip ends after the limit of {MAX_SECONDS:,.0f} seconds"
            context.log.add_error("too-big", clip_path, cause, "Shorten it.")
            continue
        length = convert_to_flicks(content.length)
        end = start + length
        poses = _sample_root_motion(
            context, content.root_motion, length, (*clip_path, "root_motion")
        )
        entries.append(({"start": start, "length": length, "poses": poses}, content))
    entries.sort(key=lambda entry: entry[0]["start"])
    for _, content in entries:
        context.labels.clips.append(content.name)
        context.labels.clip_frames.append(tuple(content.frames))
    return [row for row, _ in entries]


def _read_clip(context: BakeContext, clip: Clip, path: KeyPath) -> ImportedClip | None:
    file_type = "no file"
    if clip.file is not None:
        is_sheet = PurePath(clip.file).suffix.lower() == ".json"
        file_type = "an Aseprite file" if is_sheet else "a glTF file"
    for key in ("animation", "root", "tag"):
        if getattr(clip, key) is not None and key not in _KEYS_BY_FILE_TYPE[file_type]:
            context.report_useless_key(
                (*path, key), f"with {file_type}", "Remove it, or change `file`."
            )

    if clip.file is None:
        imported_clip = None if clip.length is None else ImportedClip(str(path[1]), clip.length)
        if imported_clip is None:
            context.report_missing_key(
                path, "the clip has no length", "Add `length`, or a `file` to import."
            )
    elif file_type == "an Aseprite file":
        imported_clip = import_from_file(
            context, clip.file, path, SpriteSheet, lambda sheet: sheet.get_clip(clip.tag)
        )
    else:
        clip_arguments = clip.animation or clip.name, clip.root, clip.root_motion is True
        imported_clip = import_from_file(
            context,
            clip.file,
            path,
            open_gltf,
            lambda animations: animations.get_clip(*clip_arguments),
        )
    if imported_clip is None:
        return None

    motion = clip.root_motion if isinstance(clip.root_motion, list) else imported_clip.root_motion
    if not motion and clip.root_motion is not False:
        hint = "Write keys of [t, x, y, z, yaw], or use a glTF animation that moves its root."
        context.log.add_error(
            "bad-value", (*path, "root_motion"), "the clip has no root motion", hint
        )
    length = imported_clip.length if clip.length is None else clip.length
    return ImportedClip(clip.name or imported_clip.name, length, motion, imported_clip.frames)


def _sample_root_motion(
    context: BakeContext, keys: Sequence[Sequence[float]], length_flicks: int, path: KeyPath
) -> IndexRange:
    if not keys:
        return EMPTY_RANGE
    if any(later[0] < earlier[0] for earlier, later in pairwise(keys)):
        hint = "Sort the keys by t; each is [t, x, y, z, yaw]."
        context.log.add_error("bad-value", path, "the key times are not in ascending order", hint)
        return EMPTY_RANGE
    key_array = np.array(keys, dtype=np.float64)
    if length_flicks > convert_to_flicks(MAX_MOTION_SECONDS) or not np.all(
        np.abs(key_array) <= MAX_SECONDS
    ):
        cause = (
            f"the root motion is longer than {MAX_MOTION_SECONDS} seconds, "
            f"or has an absolute value above {MAX_SECONDS:g}"
        )
        context.log.add_error(
            "too-big", path, cause, "Loop a shorter clip, or scale the values down."
        )
        return EMPTY_RANGE
    times = np.append(np.arange(0, length_flicks, MOTION_SAMPLE_FLICKS), length_flicks)
    # Interpolate in flicks, so that a key and a sample at the same time coincide exactly.
    key_times = [convert_to_flicks(seconds) for seconds in key_array[:, 0].tolist()]
    columns = [
        interpolate_linearly(times, key_times, column).tolist() for column in key_array[:, 1:].T
    ]
    return context.tables.add_rows("poses", zip(*columns, strict=True))
