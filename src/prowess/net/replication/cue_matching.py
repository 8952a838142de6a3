"""Matches the predicted cues of a client's own actor with the server's, so each shows once."""

from dataclasses import dataclass

import numpy as np

from prowess.net.cue_reconciliation import CueBatch, Update, hash_cues
from prowess.world import Table

MATCH_WINDOW_SECONDS = 0.3
"""The most by which a late input can move a cue on the server."""


@dataclass(eq=False, slots=True)
class _ShownCue:
    tick: int
    id: int
    is_confirmed: bool
    prediction_run: int
    """The last run of the prediction that emitted it."""


class CueMatcher:
    def __init__(self, tick_rate: int) -> None:
        self._window_ticks = max(1, round(MATCH_WINDOW_SECONDS * tick_rate))
        self._shown: dict[int, list[_ShownCue]] = {}
        self._next_id = self._prediction_run = self._first_predicted_tick = 0

    def restart_prediction(self, first_tick: int) -> None:
        """Call before resimulating from `first_tick`, which emits the same cues again."""
        self._prediction_run += 1
        self._first_predicted_tick = first_tick

    def _match_cue(self, key: int, tick: int, is_confirmed: bool) -> _ShownCue | None:
        candidates = [
            cue
            for cue in self._shown.get(key, ())
            if abs(cue.tick - tick) <= self._window_ticks
            and (
                not cue.is_confirmed
                if is_confirmed
                else cue.prediction_run != self._prediction_run
                and not (cue.is_confirmed and cue.tick < self._first_predicted_tick)
            )
        ]
        if not candidates:
            return None
        return min(candidates, key=lambda cue: cue.tick if is_confirmed else abs(cue.tick - tick))

    def add_cues(
        self, update: Update, tick: int, cues: Table, own_id: int, is_confirmed: bool
    ) -> None:
        """Add to `update` those of the predicted or confirmed `cues` that have not been shown."""
        is_own = cues.actor.ids == own_id
        is_new = np.ones(len(cues), bool) if is_confirmed else is_own.copy()
        ids = self._next_id + np.arange(len(cues))
        self._next_id += len(cues)
        if is_own.any():
            for row, key in zip(
                np.flatnonzero(is_own), hash_cues(cues)[is_own].tolist(), strict=True
            ):
                cue = self._match_cue(key, tick, is_confirmed)
                is_new[row] = cue is None
                if cue is None:
                    cue = _ShownCue(tick, int(ids[row]), False, -1)
                    self._shown.setdefault(key, []).append(cue)
                if not cue.is_confirmed:
                    cue.tick, cue.is_confirmed = tick, is_confirmed
                if not is_confirmed:
                    cue.prediction_run = self._prediction_run
        if is_new.any():
            update.batches.append(CueBatch(tick, ids[is_new], cues[is_new]))

    def withdraw_unconfirmed(self, update: Update, confirmed_tick: float) -> None:
        """Withdraw predicted cues that the server's, complete up to `confirmed_tick`, lack."""
        last_tick = confirmed_tick - self._window_ticks
        for key, cues in list(self._shown.items()):
            update.withdrawn += [
                cue.id for cue in cues if cue.tick < last_tick and not cue.is_confirmed
            ]
            cues[:] = [cue for cue in cues if cue.tick >= last_tick]
            if not cues:
                del self._shown[key]
