"""Detects nondeterminism in a game's code by rolling back and resimulating on every frame."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from prowess.arguments import check_integer
from prowess.world.replay.state_diff import (
    DesyncError,
    describe_difference,
    export_named_columns,
    find_differing_fields,
    format_field_list,
)
from prowess.world.state.schema import Columns
from prowess.world.state.snapshots import Snapshot
from prowess.world.world import World


class _Frame(NamedTuple):
    snapshot_before: Snapshot
    inputs: tuple[Any, ...]
    state_after: Columns


class SyncTest:
    """Each `step` runs a frame, then rolls back `distance` frames and resimulates them.

    `advance(world, *inputs)` runs one frame of the game, including `world.step`. The default is
    `world.step` itself, with `dt` as the input.
    """

    def __init__(
        self, world: World, advance: Callable[..., object] | None = None, distance: int = 7
    ) -> None:
        if not isinstance(world, World) or not (advance is None or callable(advance)):
            raise TypeError(
                "SyncTest takes a World and a function that runs one frame of it, not "
                f"{world!r:.60} and {advance!r:.60}."
            )
        self.world = world
        self._advance: Callable[..., object] = advance or type(world).step
        self._frames: deque[_Frame] = deque(maxlen=check_integer(distance, "distance", 1, 1000))

    def _export_state(self) -> Columns:
        engine = self.world._engine
        return engine.tracked_arrays.export_columns() | export_named_columns(engine)

    def step(self, *inputs: Any) -> None:
        """Run one frame. Raise `DesyncError` at the first resimulated frame that differs."""
        world = self.world
        if self._frames and (
            fields := find_differing_fields(self._frames[-1].state_after, self._export_state())
        ):
            self._frames.clear()
            raise DesyncError(
                f"After frame {world.frame}, {format_field_list(fields)} changed between two steps "
                "of the test, where a rollback would lose it. Make that change in `advance`.",
                world.frame,
                fields,
            )
        snapshot = world.snapshot()
        self._advance(world, *inputs)
        self._frames.append(_Frame(snapshot, inputs, self._export_state()))
        world.restore(self._frames[0].snapshot_before)
        for index, frame in enumerate(list(self._frames)):
            # A new snapshot keeps the handles valid that the game creates during resimulation.
            self._frames[index] = (
                frame._replace(snapshot_before=world.snapshot()) if index else frame
            )
            self._advance(world, *frame.inputs)
            self._check_state_matches(frame.state_after)

    def _check_state_matches(self, expected: Columns) -> None:
        world, actual = self.world, self._export_state()
        if fields := find_differing_fields(expected, actual):
            self._frames.clear()
            difference = describe_difference(world._engine, fields[0], expected, actual)
            raise DesyncError(
                f"Frame {world.frame} differs after a rollback, in {format_field_list(fields)}. "
                f"{difference} Look for state outside the world (track it with world.track), "
                "unseeded random numbers, or the wall clock.",
                world.frame,
                fields,
            )
