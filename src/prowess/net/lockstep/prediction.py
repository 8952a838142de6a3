"""Client-side prediction and rollback."""

from collections import deque
from typing import NamedTuple

from prowess.net.cue_reconciliation import CueHistory
from prowess.net.messages import (
    IDLE_COMMAND,
    MAX_REQUESTS,
    ClientStats,
    Command,
    Frame,
    Frames,
    RequestCode,
    State,
)
from prowess.net.simulation import Checkpoint, Simulation

LATE_REQUEST_TIMEOUT_SECONDS = 0.25
"""How long a request that missed its tick stays in the prediction."""


class _PredictedFrame(NamedTuple):
    frame: Frame
    checkpoint: Checkpoint
    checksum: int | None


class Predictor:
    """Simulates ahead of the last confirmed tick, and rolls back after a misprediction."""

    def __init__(
        self,
        simulation: Simulation,
        state: State,
        seat: int,
        cue_history: CueHistory,
        stats: ClientStats,
    ) -> None:
        simulation.load_state(state)
        self._simulation, self._seat = simulation, seat
        self._cue_history, self._stats = cue_history, stats
        self.confirmed = simulation.create_checkpoint()
        self.received_tick = state.tick
        """The last tick up to which all server frames have been received."""
        self.desync_tick: int | None = None
        self._last_confirmed_frame: Frame = dict.fromkeys(state.actor_ids, IDLE_COMMAND)
        self._server_frames: dict[int, Frame] = {}
        self._server_checksums: dict[int, int] = {}
        self._predictions: deque[_PredictedFrame] = deque()
        self._late_requests: list[tuple[int, RequestCode]] = []

    def add_server_frames(self, batch: Frames) -> None:
        last_tick = batch.first_tick + len(batch.frames) - 1
        if last_tick <= self.received_tick:
            return
        for tick, frame in enumerate(batch.frames, batch.first_tick):
            if tick > self.received_tick:
                self._server_frames[tick] = frame
        if batch.checksum is not None:
            self._server_checksums[last_tick] = batch.checksum
        while self.received_tick + 1 in self._server_frames:
            self.received_tick += 1

    def advance_to_tick(self, target_tick: int, local_commands: dict[int, Command]) -> None:
        """Confirm or roll back predictions against server frames, then run to `target_tick`."""
        simulation, predictions = self._simulation, self._predictions
        while predictions and predictions[0].frame == self._server_frames.get(
            predictions[0].checkpoint.tick
        ):
            _, self.confirmed, checksum = predictions.popleft()
            self._confirm_tick(self.confirmed.tick, checksum, local_commands)
        if predictions and self.received_tick > self.confirmed.tick:
            self._stats.rollbacks += 1
            self._stats.resimulated_ticks += len(predictions)
            self.discard_predictions()
        if simulation.tick < min(target_tick, self.received_tick):
            while simulation.tick < min(target_tick, self.received_tick):
                self._run_frame(self._server_frames[simulation.tick + 1])
                self._confirm_tick(
                    simulation.tick, simulation.compute_checksum_if_due(), local_commands
                )
            self.confirmed = simulation.create_checkpoint()
        while simulation.tick < target_tick:
            frame = self._predict_frame(simulation.tick + 1, local_commands)
            self._run_frame(frame)
            predictions.append(
                _PredictedFrame(
                    frame, simulation.create_checkpoint(), simulation.compute_checksum_if_due()
                )
            )

    def discard_predictions(self) -> None:
        self._simulation.restore_checkpoint(self.confirmed)
        self._predictions.clear()

    def _predict_frame(self, tick: int, local_commands: dict[int, Command]) -> Frame:
        """Return the server's frame if received, or predict that others repeat their input."""
        if tick in self._server_frames:
            return self._server_frames[tick]
        previous_frame = (
            self._predictions[-1].frame if self._predictions else self._last_confirmed_frame
        )
        frame = {seat: command.drop_requests() for seat, command in previous_frame.items()}
        if self._seat in frame and tick in local_commands:
            late_requests = (
                () if self._predictions else tuple(request for _, request in self._late_requests)
            )
            requests = (late_requests + local_commands[tick].requests)[:MAX_REQUESTS]
            frame[self._seat] = local_commands[tick]._replace(requests=requests)
        return frame

    def _run_frame(self, frame: Frame) -> None:
        self._simulation.run_frame(frame)
        self._cue_history.record_tick(self._simulation.tick)

    def _update_late_requests(self, tick: int, sent: Command, confirmed: Command) -> None:
        """Track requests that missed their tick: the server still executes them on arrival."""
        oldest_tick = tick - LATE_REQUEST_TIMEOUT_SECONDS * self._simulation.tick_rate
        late_requests = [entry for entry in self._late_requests if entry[0] >= oldest_tick]
        late_requests += [(tick, request) for request in sent.requests]
        for request in confirmed.requests:
            if match := next((entry for entry in late_requests if entry[1] == request), None):
                late_requests.remove(match)
        self._late_requests = late_requests

    def _confirm_tick(
        self, tick: int, checksum: int | None, local_commands: dict[int, Command]
    ) -> None:
        self._last_confirmed_frame = self._server_frames.pop(tick)
        self._update_late_requests(
            tick,
            local_commands.get(tick, IDLE_COMMAND),
            self._last_confirmed_frame.get(self._seat, IDLE_COMMAND),
        )
        expected_checksum = self._server_checksums.pop(tick, None)
        if expected_checksum is None or self.desync_tick is not None:
            return
        if checksum == expected_checksum:
            self._stats.checksums_matched += 1
        else:
            self._stats.desyncs += 1
            self.desync_tick = tick
