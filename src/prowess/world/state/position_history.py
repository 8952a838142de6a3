"""Recent positions of every actor, from which the kernel rewinds the targets of remote players.

Snapshots share a history, which is immutable. Saves and checksums leave it out.
"""

from typing import NamedTuple

import numpy as np

from prowess.kernel.layout.spatial import REWIND_WORDS, RewindWord
from prowess.world.runtime.buffers import get_address
from prowess.world.runtime.engine import Engine
from prowess.world.state.schema import Array

MAX_REWIND_STEPS = 120


class PositionHistory(NamedTuple):
    positions: tuple[Array, ...]
    """Each slot's x and z before each recent step, newest first."""
    max_displacements: tuple[float, ...]
    """The largest displacement between each two consecutive entries of `positions`."""
    handles: Array
    track_lengths: Array
    """For each slot, the steps since its actor spawned or teleported."""
    rewinds: Array
    """`REWIND_WORDS` words for each rewinding actor, sorted by handle."""


def install_position_history(engine: Engine, history: PositionHistory | None) -> None:
    """Point the kernel at `history`, which the engine keeps alive."""
    rewinds = engine.config.rewinds
    rewinds.row_count, engine.position_history = 0, history
    if history is not None and len(history.rewinds):
        # Written here, because a copied or unpickled snapshot has its arrays elsewhere.
        addresses = np.array([get_address(positions) for positions in history.positions])
        step_counts = history.rewinds[:, RewindWord.STEP_COUNT]
        history.rewinds[:, RewindWord.POSITIONS_ADDRESS] = addresses[step_counts]
        rewinds.rows_address = get_address(history.rewinds)
        rewinds.positions_address = get_address(history.positions[0])
        rewinds.track_lengths_address = get_address(history.track_lengths)
        rewinds.slot_count, rewinds.row_count = len(history.handles), len(history.rewinds)


def _append_positions(engine: Engine, max_step_count: int, max_distance: float) -> PositionHistory:
    previous: PositionHistory | None = engine.position_history
    handles = engine.shared["handles"].used_rows.copy()
    bodies = engine.shared["bodies"].rows[: len(handles)]
    positions, track_lengths = np.empty(len(handles), np.complex64), np.zeros(len(handles), np.int8)
    no_rewinds = np.empty((0, REWIND_WORDS), np.int64)
    # A coordinate beyond the range of float32 yields a distance that is not finite: a teleport.
    with np.errstate(over="ignore", invalid="ignore"):
        positions.real, positions.imag = bodies["x"], bodies["z"]
        if previous is None:
            return PositionHistory((positions,), (), handles, track_lengths, no_rewinds)
        common = slice(min(len(handles), len(previous.handles)))
        squares = np.square((positions[common] - previous.positions[0][common]).view(np.float32))
        squared_distances = squares[0::2] + squares[1::2]
    is_tracked = (squared_distances <= max_distance * max_distance) & (
        handles[common] == previous.handles[common]
    )
    is_tracked &= handles[common] > 0
    lengths = np.minimum(previous.track_lengths[common], MAX_REWIND_STEPS) + 1
    np.multiply(lengths, is_tracked, out=track_lengths[common])
    np.putmask(squared_distances, ~is_tracked, 0)
    max_displacement = (
        float(squared_distances.max()) ** 0.5 * 1.001
    )  # allows for the rounding of float32
    return PositionHistory(
        (positions, *previous.positions[:max_step_count]),
        (max_displacement, *previous.max_displacements[: max_step_count - 1]),
        handles, track_lengths, no_rewinds,
    )  # fmt: skip


def advance_position_history(
    engine: Engine, ids: Array, step_counts: Array, max_step_count: int, max_distance: float
) -> None:
    """Record the positions, and rewind the targets of the actors `ids` by their `step_counts`.

    A displacement over `max_distance` in one step is a teleport, which is never rewound. With a
    `max_step_count` of 0, discard the history.
    """
    if max_step_count == 0:
        return install_position_history(engine, None)
    history = _append_positions(engine, max_step_count, max_distance)
    order = np.argsort(ids)
    step_counts = step_counts[order].clip(0, len(history.max_displacements))
    rewinds = np.empty((len(ids), REWIND_WORDS), np.int64)
    rewinds[:, RewindWord.HANDLE], rewinds[:, RewindWord.STEP_COUNT] = ids[order], step_counts
    displacements = np.cumsum((0.0, *history.max_displacements))
    rewinds[:, RewindWord.MAX_DISPLACEMENT] = displacements[step_counts].view(np.int64)
    return install_position_history(engine, history._replace(rewinds=rewinds[step_counts > 0]))
