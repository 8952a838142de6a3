"""The combat log: each frame's results, as sentences."""

from collections import deque
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import Any

from prowess import Actor, World
from prowess.studio.catalog.descriptions import format_number
from prowess.studio.catalog.phrases import REFUSAL_DESCRIPTIONS
from prowess.studio.debugger.misses import (
    LabelFunction,
    explain_projectile_miss,
    find_delivery,
    has_projectile_hit,
)
from prowess.studio.debugger.trace_tree import iterate_trace_entries

MAX_ENTRIES = 3000
MAX_ROWS_PER_TABLE = 40
"""The maximum entries per result table and frame. Further rows are only counted."""
MAX_TRACE_ROWS = 160


def _format_activation(row: Any, get_label: LabelFunction) -> str:
    if row.outcome:
        return f"{get_label(row.actor)} {row.outcome} {row.ability}"
    reason = row.outcome.detail or REFUSAL_DESCRIPTIONS.get(row.outcome, row.outcome)
    return f"{get_label(row.actor)} cannot use {row.ability}: {reason}"


def _format_refusal(row: Any, get_label: LabelFunction) -> str:
    reason = REFUSAL_DESCRIPTIONS.get(row.reason, row.reason)
    reason = "blocked by a reaction" if row.reason == "blocked" else reason
    return f"{row.effect or 'A request'} fails on {get_label(row.actor)}: {reason}"


def _format_change(row: Any, get_label: LabelFunction) -> str:
    verb = "gains" if row.change >= 0 else "loses"
    source_text = f" by {get_label(row.source)}" if row.source and row.source != row.actor else ""
    change = f"{verb} {format_number(abs(row.change))} {row.attribute}"
    return f"{get_label(row.actor)} {change} from {row.effect}{source_text}"


def _format_event(row: Any, get_label: LabelFunction) -> str:
    magnitude_text = f" ({format_number(row.magnitude)})" if row.magnitude else ""
    return f"{get_label(row.actor)} receives {row.tag}{magnitude_text}"


def _format_ending(row: Any, get_label: LabelFunction) -> str:
    return f"{get_label(row.actor)}'s {row.ability} {'is cancelled' if row.cancelled else 'ends'}"


def _format_hit(row: Any, get_label: LabelFunction) -> str:
    owner = find_delivery(row.actor.world.catalog, row.delivery)[0]
    return f"{get_label(row.actor)} hits {get_label(row.target)} with {owner}"


def _format_montage_event(row: Any, get_label: LabelFunction) -> str:
    subject = "" if row.name == row.montage else f" {row.name}"
    return f"{get_label(row.actor)}'s {row.montage}: {row.kind.replace('_', ' ')}{subject}"


# The entry kind and formatter of each result table, in the usual order of occurrence.
_TABLE_FORMATTERS: dict[str, tuple[str, Callable[[Any, LabelFunction], str]]] = {
    "activations": ("ability", _format_activation),
    "montage_events": ("montage", _format_montage_event),
    "hits": ("hit", _format_hit),
    "changes": ("change", _format_change),
    "refusals": ("refusal", _format_refusal),
    "events": ("event", _format_event),
    "cues": ("cue", lambda row, get_label: f"{row.cue} {row.kind} on {get_label(row.actor)}"),
    "endings": ("ability", _format_ending),
    "spawns": ("spawn", lambda row, get_label: f"{get_label(row.actor)} appears"),
    "despawns": ("spawn", lambda row, get_label: f"{get_label(row.actor)} is gone"),
    "problems": ("problem", lambda row, get_label: f"{get_label(row.actor)}: {row.message}"),
}


class CombatLog:
    def __init__(self, get_label: LabelFunction) -> None:
        self._get_label = get_label
        self._entries: deque[dict[str, Any]] = deque(maxlen=MAX_ENTRIES)
        self._entry_count = 0
        self._projectiles: dict[int, Any] = {}
        """The last seen row of each projectile by id, or None once it has hit."""
        self._previous_time = 0.0

    def add_entry(
        self, world: World, kind: str, text: str, actors: Iterable[Actor] = (), depth: int = 0
    ) -> None:
        self._entry_count += 1
        self._entries.append(
            {
                "number": self._entry_count,
                "frame": world.frame,
                "time": world.time,
                "kind": kind,
                "depth": depth,
                "text": text,
                "actors": [str(actor.id) for actor in actors],
            }
        )

    def record_results(self, world: World, actor: Actor | None) -> None:
        """Add the last frame's results: all of them, or only those that involve `actor`."""
        results = world.results if actor is None else world.results.about(actor)
        for table, (kind, format_row) in _TABLE_FORMATTERS.items():
            if world.record_trace and table in ("hits", "changes"):  # The trace has both.
                if table == "hits":
                    self._record_trace(world, results)
                continue
            if not (count := results.count(table)):
                continue
            for row in getattr(results, table)[:MAX_ROWS_PER_TABLE]:
                if table == "changes" and not row.change:
                    continue
                is_refused = table == "activations" and not row.outcome
                actors = [cell for cell in row if isinstance(cell, Actor)]
                self.add_entry(
                    world,
                    "refusal" if is_refused else kind,
                    format_row(row, self._get_label),
                    actors,
                )
            if count > MAX_ROWS_PER_TABLE:
                self.add_entry(
                    world, kind, f"and {count - MAX_ROWS_PER_TABLE:,} more in this frame"
                )

    def _record_trace(self, world: World, results: Any) -> None:
        count = results.count("trace")
        rows = list(results.trace[:MAX_TRACE_ROWS]) if count else []
        for entry in iterate_trace_entries(rows, world.catalog, self._get_label) if rows else ():
            self.add_entry(world, *entry)
        if count > MAX_TRACE_ROWS:
            self.add_entry(world, "effect", f"and {count - MAX_TRACE_ROWS:,} more in this frame")

    def record_projectile_misses(self, world: World) -> None:
        """Add an entry for each projectile that has ended since the last frame without a hit."""
        dt, self._previous_time = world.time - self._previous_time, world.time
        table = world.projectiles
        if not (len(table) or self._projectiles):
            return
        if len(table) > MAX_ROWS_PER_TABLE:
            self._projectiles = {}
            return
        hits = list(world.results.hits[:MAX_TRACE_ROWS])
        previous, self._projectiles = self._projectiles, {}
        for row in table:
            has_hit = previous.pop(row.id, row) is None or has_projectile_hit(row, hits, dt)
            self._projectiles[row.id] = None if has_hit else row
        for row in filter(None, previous.values()):
            if not has_projectile_hit(row, hits, dt):
                owner = find_delivery(world.catalog, row.delivery)[0]
                text = f"A projectile of {self._get_label(row.source)}'s {owner} hits nobody"
                self.add_entry(
                    world, "refusal", f"{text}: {explain_projectile_miss(row, dt)}", [row.source]
                )

    def record_attribute_changes(
        self, actor: Actor, before: dict[str, float], after: dict[str, float]
    ) -> None:
        """Add entries for changed attributes, in a world that does not record `changes`."""
        for name, value in after.items():
            if value != before.get(name, value):
                change = f"{name} goes from {format_number(before[name])} to {format_number(value)}"
                self.add_entry(
                    actor.world, "change", f"{self._get_label(actor)}'s {change}", [actor]
                )

    def get_entries_after(self, entry_number: int) -> list[dict[str, Any]]:
        return list(
            takewhile(lambda entry: entry["number"] > entry_number, reversed(self._entries))
        )[::-1]
