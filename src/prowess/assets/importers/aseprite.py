"""Importer for Aseprite's JSON export, in the array or the hash layout."""

import re
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from prowess.assets.importers.file_reading import FilePath, parse_json, read_text
from prowess.assets.importers.foreign_formats import reject_foreign_format
from prowess.assets.importers.name_index import NameIndex
from prowess.assets.importers.results import ImportedClip, make_import_problem
from prowess.assets.name_lookup import quote_value

MAX_CLIP_FRAMES = 100_000
_MAX_MILLISECONDS = 10**9
_DIRECTIONS = ("forward", "reverse", "pingpong", "pingpong_reverse")
_FRAME_NAME_END = re.compile(r"\W?([0-9]{0,9})(?:\.[A-Za-z]{1,9})?$")
_EXPORT_HINT = "In Aseprite, use File > Export Sprite Sheet, with JSON Data and Tags enabled."


class SpriteSheet:
    """A parsed sprite sheet, from which any number of clips can be read."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._sheet = parse_json(path, read_text(path))
        reject_foreign_format(path, self._sheet, "an Aseprite export")
        self._durations = _read_durations(path, self._sheet)
        self._sprites = _group_frames(path, self._sheet["frames"])

    def get_clip(self, tag: str | None) -> ImportedClip:
        path, durations = self._path, self._durations
        if tag is None:
            order = list(range(len(durations)))
        else:
            entry = _find_tag(path, self._sheet, tag)
            indices = _find_sprite_frames(path, self._sheet, self._sprites, entry)
            order = [indices[index] for index in _compute_frame_order(path, entry, len(indices))]
        # Sum in milliseconds, so that ten frames of 100 ms are exactly one second.
        start_times = [
            total / 1000 for total in accumulate((durations[i] for i in order), initial=0)
        ]
        frames = list(zip(start_times[:-1], order, strict=True))
        return ImportedClip(tag or path.stem, start_times[-1], frames=frames)


def read_aseprite_clip(path: FilePath, tag: str | None = None) -> ImportedClip:
    """Read the frames of `tag` in playback order, or all frames if `tag` is None."""
    return SpriteSheet(Path(path)).get_clip(tag)


def _read_durations(path: Path, sheet: Any) -> list[float]:
    frames = sheet.get("frames") if isinstance(sheet, dict) else None
    if isinstance(frames, dict):
        frames = list(frames.values())
    if not isinstance(frames, list) or not frames:
        raise make_import_problem(
            path, "is not an Aseprite export: it lists no frames", _EXPORT_HINT
        )
    durations = []
    for index, frame in enumerate(frames):
        duration: Any = frame.get("duration") if isinstance(frame, dict) else None
        if type(duration) not in (int, float) or not 0 < duration <= _MAX_MILLISECONDS:
            cause = (
                f"has the duration {quote_value(duration)} for frame {index}; "
                f"expected milliseconds in (0, {_MAX_MILLISECONDS:,}]"
            )
            raise make_import_problem(path, cause, _EXPORT_HINT)
        durations.append(duration)
    return durations


def _find_tag(path: Path, sheet: dict[str, Any], name: str) -> dict[str, Any]:
    meta = sheet.get("meta")
    tag_entries = meta.get("frameTags") if isinstance(meta, dict) else None
    if not isinstance(tag_entries, list) or not tag_entries:
        raise make_import_problem(
            path, f"has no tags; expected the tag {quote_value(name)}", _EXPORT_HINT
        )
    tags = [
        tag for tag in tag_entries if isinstance(tag, dict) and isinstance(tag.get("name"), str)
    ]
    return tags[NameIndex(path, "tag", [tag["name"] for tag in tags]).get_unique_index(name)]


def _group_frames(path: Path, frames: Any) -> dict[str, list[int]]:
    """Return the sheet's frame indices by sprite title: a frame's name without its number."""
    is_hash = isinstance(frames, dict)
    names = frames if is_hash else [frame.get("filename", "") for frame in frames]
    sprites: dict[str, list[int]] = {}
    last_numbers: dict[str, int] = {}
    for index, name in enumerate(str(name)[-300:] for name in names):
        match = _FRAME_NAME_END.search(name)
        assert match is not None
        title, number = name[: match.start()], int(match[1] or 0)
        if is_hash and number < last_numbers.get(title, 0):
            cause = f"lists the frame {quote_value(name)} after number {last_numbers[title]}"
            hint = "A tool has reordered its keys. Export it again, in the array layout."
            raise make_import_problem(path, cause, hint)
        last_numbers[title] = number
        sprites.setdefault(title, []).append(index)
    return sprites


def _find_sprite_frames(
    path: Path, sheet: dict[str, Any], sprites: dict[str, list[int]], tag: dict[str, Any]
) -> list[int]:
    """Return the sheet's indices of the sprite that has `tag`. Tag ranges restart in each."""
    all_frames = list(range(len(sheet["frames"])))
    tags = [entry for entry in sheet["meta"]["frameTags"] if isinstance(entry, dict)]
    starts = [entry["from"] for entry in tags if type(entry.get("from")) is int]
    last_frames = [entry["to"] for entry in tags if type(entry.get("to")) is int]
    longest_count = max(map(len, sprites.values()))
    has_restart = any(later <= earlier for earlier, later in pairwise(starts))
    if len(sprites) == 1 or max(last_frames, default=0) >= longest_count:
        return all_frames
    owners = [title for title in sprites if title == tag["name"]] or [
        title for title in sprites if tag["name"].startswith(title) or title.endswith(tag["name"])
    ]
    # With no restart, as when only one sprite has tags, a range outside the owner shows it.
    if not has_restart and (len(owners) != 1 or tag.get("from") in sprites[owners[0]]):
        return all_frames
    if len(owners) != 1:
        cause = f"has {len(sprites)} sprites, and does not say which has {quote_value(tag['name'])}"
        hint = "Export one sprite for each sheet, or use --tagname-format {title}_{tag}."
        raise make_import_problem(path, cause, hint)
    return sprites[owners[0]]


def _compute_frame_order(path: Path, tag: dict[str, Any], frame_count: int) -> list[int]:
    prefix = f"has a tag {quote_value(tag['name'])} with"
    first, last = tag.get("from"), tag.get("to")
    if not (type(first) is int and type(last) is int and 0 <= first <= last < frame_count):
        cause = (
            f"{prefix} frames {quote_value(first)} to {quote_value(last)}; "
            f"the valid range is 0 to {frame_count - 1}"
        )
        raise make_import_problem(path, cause, "Export all frames, with Ignore Empty disabled.")
    direction = tag.get("direction", "forward")
    if direction not in _DIRECTIONS:
        hint = f"Use one of: {', '.join(_DIRECTIONS)}."
        raise make_import_problem(
            path, f"{prefix} the unknown direction {quote_value(direction)}", hint
        )

    frames = list(range(first, last + 1))
    if direction.endswith("reverse"):
        frames.reverse()
    repeat_text = str(tag.get("repeat", 0))
    if not (repeat_text.isdecimal() and len(repeat_text) < 9):
        cause = f"{prefix} the invalid repeat count {quote_value(repeat_text)}"
        raise make_import_problem(path, cause, "Use a non-negative integer of at most 8 digits.")
    repeat = int(repeat_text)
    if repeat * len(frames) > MAX_CLIP_FRAMES:
        cause = (
            f"{prefix} {repeat * len(frames):,} frames after repeats (limit {MAX_CLIP_FRAMES:,})"
        )
        raise make_import_problem(
            path, cause, "Lower its repeat count, and loop a section instead."
        )

    if not direction.startswith("pingpong") or len(frames) == 1:
        return frames * max(repeat, 1)
    # Ping-pong shows each end frame once per reversal. Aseprite counts each direction as a repeat.
    cycle = frames + frames[-2:0:-1]
    output_count = repeat * (len(frames) - 1) + 1 if repeat else len(cycle)
    return [cycle[index % len(cycle)] for index in range(output_count)]
