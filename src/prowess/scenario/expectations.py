"""Compare a scenario's expectations with an actor's actual state."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from prowess.assets import Expectation

if TYPE_CHECKING:
    from prowess import Actor, World

TOLERANCE = 1e-6

Comparison = tuple[str, Any, Any]
"""(key, expected, actual)."""

# For each expectation key: the result table, and the two columns that form a pair.
_PAIR_COLUMNS = {
    "activations": ("activations", "ability", "outcome"),
    "refused": ("refusals", "effect", "reason"),
    "cues": ("cues", "cue", "kind"),
    "montage_events": ("montage_events", "kind", "name"),
}


def values_match(expected: Any, actual: Any) -> bool:
    if isinstance(expected, list):
        return len(expected) == len(actual) and all(
            map(values_match, expected, actual, strict=True)
        )
    if isinstance(expected, float) and actual is not None:
        return math.isclose(expected, actual, rel_tol=0, abs_tol=TOLERANCE)
    return bool(expected == actual)


def iterate_comparisons(world: World, actor: Actor, expect: Expectation) -> Iterator[Comparison]:
    """Yield all comparisons, results first: only those are readable for a despawned actor."""
    if expect.alive is not None:
        yield "alive", expect.alive, actor.alive
    yield from _compare_results(world, actor, expect)
    yield from _compare_state(actor, expect)
    yield from _compare_motion(actor, expect)


def _compare_results(world: World, actor: Actor, expect: Expectation) -> Iterator[Comparison]:
    for key, (table, key_column, value_column) in _PAIR_COLUMNS.items():
        if (expected := getattr(expect, key)) is not None:
            records = getattr(world.results, table).of(actor)
            pairs = [
                {getattr(record, key_column): getattr(record, value_column)} for record in records
            ]
            # Refusals also list requests that name no effect, which are not applications.
            yield key, expected, [pair for pair in pairs if None not in pair]
    if expect.events is not None:
        yield "events", expect.events, [event.tag for event in world.results.events.of(actor)]


def _compare_state(actor: Actor, expect: Expectation) -> Iterator[Comparison]:
    readers = {
        "attributes": actor.__getitem__,
        "base": actor.base,
        "absorb": actor.absorb,
        "stacks": actor.stacks,
        "remaining": actor.remaining,
        "cooldown": actor.cooldown,
    }
    for key, read in readers.items():
        for name, expected in getattr(expect, key).items():
            yield f"{key}.{name}", expected, read(name)
    for tag in expect.has:
        yield f"has {tag}", True, actor.has(tag)
    for tag in expect.lacks:
        yield f"lacks {tag}", True, not actor.has(tag)
    if expect.running is not None:
        yield (
            "running",
            sorted(expect.running),
            sorted(instance.ability for instance in actor.running),
        )
    if expect.granted is not None:
        yield "granted", sorted(expect.granted), sorted(actor.abilities)


def _compare_motion(actor: Actor, expect: Expectation) -> Iterator[Comparison]:
    if expect.montage is not None:
        montage = actor.montage(expect.montage.slot)
        fields = expect.montage.model_dump(exclude_unset=True, exclude={"slot"})
        for key, expected in fields.items():
            yield f"montage.{key}", expected, getattr(montage, key)
        if not fields:
            yield "montage.playing", True, montage.name is not None
    if expect.root_motion is not None:
        for key, expected in expect.root_motion.model_dump(exclude_none=True).items():
            actual = getattr(actor.root_motion, key)
            actual = [*map(float, actual)] if key == "delta" else actual
            yield f"root_motion.{key}", expected, actual
    if expect.position is not None:
        x, y, z = map(float, actor.position)
        yield "position", expect.position, [x, z] if len(expect.position) == 2 else [x, y, z]
