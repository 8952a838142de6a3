"""Bakes montages: slots, sections and notify markers."""

from typing import NamedTuple

from prowess.assets import Montage, Section
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.clips import bake_clips
from prowess.bake.context import BakeContext, intern_name
from prowess.bake.magnitudes import bake_magnitude, check_minimum
from prowess.bake.scopes import FormulaContext, Scope
from prowess.bake.table_builder import EMPTY_RANGE, ONE, IndexRange, RowFields
from prowess.kernel.layout.enums import FLICKS_PER_SECOND, NONE, MontageEventType
from prowess.kernel.layout.time_units import convert_to_flicks


def bake_montages(context: BakeContext) -> None:
    slot_groups = _assign_slot_groups(context)
    for name, montage in context.project.montages.items():
        path = ("montages", name)
        clips = bake_clips(context, montage.clips, path)
        if not montage.clips and not context.log.source.was_pruned((*path, "clips")):
            context.report_missing_key(
                path, "the montage has no clips", "Add `clips: [{name, length}]`."
            )
        rate = bake_magnitude(context, montage.rate, Scope(FormulaContext.ABILITY), (*path, "rate"))
        is_rate_valid = check_minimum(context, rate, montage.rate, (*path, "rate"), 0.0)
        length = max((clip["start"] + clip["length"] for clip in clips), default=0)
        # A skipped clip was already reported, so do not report markers past the shortened end.
        has_all_clips = 0 < len(clips) == len(montage.clips)
        has_all_clips &= not context.log.source.was_pruned((*path, "clips"))
        timeline = _TimelineBuilder(context, length, has_all_clips, path)
        slot = intern_name(context.slots, montage.slot)
        row = {
            "length": length,
            "blend_in": convert_to_flicks(montage.blend_in),
            "blend_out": convert_to_flicks(montage.blend_out),
            "rate": rate if is_rate_valid else ONE,
            "sections": timeline.bake_sections(name, montage.sections),
            "markers": timeline.bake_notify_markers(montage),
            "clips": context.tables.add_rows("clips", clips),
            "slot": slot,
            "group": slot_groups.get(slot, slot),
            "has_root_motion": any(clip["poses"] != EMPTY_RANGE for clip in clips),
        }
        context.tables.add_row("montages", row)


def _assign_slot_groups(context: BakeContext) -> dict[int, int]:
    """Return the group of each grouped slot. A group's index is that of its first slot."""
    slot_groups: dict[int, int] = {}
    for group, names in context.project.slot_groups.items():
        group_index = NONE
        for name in dict.fromkeys(names):
            slot = intern_name(context.slots, name)
            if slot in slot_groups:
                cause = f"the slot {quote_value(name)} is already in another group"
                context.log.add_error(
                    "duplicate-name", ("slot_groups", group), cause, "List it in one group only."
                )
            else:
                group_index = slot_groups[slot] = slot if group_index == NONE else group_index
    return slot_groups


class _SectionMarker(NamedTuple):
    start: int
    section: Section | None
    """None for the unnamed range before the first section."""
    path: KeyPath


class _TimelineBuilder:
    """Bakes the sections and notify markers of a montage of known length."""

    def __init__(
        self, context: BakeContext, length: int, has_all_clips: bool, path: KeyPath
    ) -> None:
        self._context = context
        self._length = length
        self._has_all_clips = has_all_clips
        self._path = path

    def _report_past_end(self, path: KeyPath, description: str) -> None:
        if self._has_all_clips:
            cause = (
                f"{description}, because the montage ends at {self._length / FLICKS_PER_SECOND:g} s"
            )
            self._context.log.add_error("bad-value", path, cause, "Move it earlier, or add a clip.")

    def bake_sections(self, montage_name: str, sections: list[Section]) -> IndexRange:
        context = self._context
        markers = self._collect_section_markers(sections)
        if not markers or markers[0].start > 0:
            markers.insert(0, _SectionMarker(0, None, ()))
        first_row_index = len(context.tables["sections"])
        section_indices = {
            section.name: first_row_index + offset
            for offset, (_, section, _) in enumerate(markers)
            if section
        }
        valid_names = {"end": None} | {section.name: None for section in sections}
        stops = [*(marker.start for marker in markers[1:]), self._length]
        rows: list[RowFields] = []
        for (start, section, path), stop in zip(markers, stops, strict=True):
            next_index = first_row_index + len(rows) + 1 if len(rows) + 1 < len(markers) else NONE
            if section is not None and section.next is not None:
                if section.next not in valid_names:
                    context.log.report_unknown_name(
                        "section", section.next, valid_names, (*path, "next")
                    )
                next_index = (
                    NONE if section.next == "end" else section_indices.get(section.next, next_index)
                )
            rows.append({"start": start, "stop": stop, "next": next_index})
            context.labels.sections.append(section.name if section else None)
        self._break_empty_loops(rows, first_row_index, [marker.path for marker in markers])
        # Register skipped sections too, so that a jump to one is not a second error.
        context.section_indices[montage_name] = (
            dict.fromkeys((section.name for section in sections), NONE) | section_indices
        )
        return context.tables.add_rows("sections", rows)

    def _collect_section_markers(self, sections: list[Section]) -> list[_SectionMarker]:
        """Return the markers by time. Of those at one time, only the last listed has a length."""
        markers: list[_SectionMarker] = []
        names = {"end"}
        for index, section in enumerate(sections):
            path, time_flicks = (*self._path, "sections", index), convert_to_flicks(section.at)
            if section.name in names:
                cause = f"the section name {quote_value(section.name)} is already used or reserved"
                hint = "Rename it; `end` is reserved for links."
                self._context.log.add_error("duplicate-name", path, cause, hint)
            elif time_flicks > self._length or self._length == 0:
                self._report_past_end(path, f"the section {quote_value(section.name)} never plays")
            else:
                markers.append(_SectionMarker(time_flicks, section, path))
            names.add(section.name)
        return sorted(markers, key=lambda marker: marker.start)

    def _break_empty_loops(
        self, rows: list[RowFields], first_row_index: int, paths: list[KeyPath]
    ) -> None:
        unvisited = {index for index, row in enumerate(rows) if row["start"] == row["stop"]}
        for start in sorted(unvisited):
            visited, index = set(), start
            while index in unvisited:
                unvisited.remove(index)
                visited.add(index)
                previous_index, index = index, rows[index]["next"] - first_row_index
            if index in visited:
                cause = "the section is part of a zero-length loop"
                hint = "Move the next marker later, or change `next`."
                self._context.log.add_error("bad-value", paths[previous_index], cause, hint)
                rows[previous_index]["next"] = NONE

    def bake_notify_markers(self, montage: Montage) -> IndexRange:
        context = self._context
        markers: list[tuple[str, RowFields]] = []

        def add_marker(
            name: str,
            event_type: MontageEventType,
            time_flicks: int,
            span: IndexRange = (0, 0),
            tags: IndexRange = EMPTY_RANGE,
        ) -> None:
            row = {
                "time_flicks": time_flicks,
                "start": span[0],
                "stop": span[1],
                "grant_tags": tags,
                "event_type": event_type,
            }
            markers.append((name, {**row, "name": intern_name(context.notify_name_ids, name)}))

        for index, notify in enumerate(montage.notifies):
            if convert_to_flicks(notify.at) > self._length:
                path = (*self._path, "notifies", index)
                self._report_past_end(path, f"the notify {quote_value(notify.name)} never fires")
            else:
                add_marker(notify.name, MontageEventType.NOTIFY, convert_to_flicks(notify.at))
        for index, state in enumerate(montage.notify_states):
            path = (*self._path, "notify_states", index)
            start, stop = (
                convert_to_flicks(state.from_),
                min(convert_to_flicks(state.to), self._length),
            )
            tags = context.tags.bake_granted_tags(state.grant_tags, (*path, "grant_tags"))
            if convert_to_flicks(state.to) <= start:
                cause = (
                    f"the notify state {quote_value(state.name)} has an empty range, "
                    f"from {state.from_:g} to {state.to:g}"
                )
                context.log.add_error("bad-value", path, cause, "Make `to` later than `from`.")
            elif stop <= start:
                self._report_past_end(
                    path, f"the notify state {quote_value(state.name)} never begins"
                )
            else:
                add_marker(state.name, MontageEventType.NOTIFY_BEGIN, start, (start, stop), tags)
                add_marker(state.name, MontageEventType.NOTIFY_END, stop, (start, stop), tags)
        markers.sort(key=lambda marker: (marker[1]["time_flicks"], marker[1]["event_type"]))
        context.labels.notifies.extend(name for name, _ in markers)
        return context.tables.add_rows("markers", [row for _, row in markers])
