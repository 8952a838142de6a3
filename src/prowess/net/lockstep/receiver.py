"""The client's side of lockstep: loads the server's world, and feeds the predictor its frames."""

import logging

from prowess.net.cue_reconciliation import CueHistory, Update
from prowess.net.lockstep.prediction import Predictor
from prowess.net.messages import (
    ClientStats,
    Command,
    Frames,
    Message,
    PredictionTarget,
    ProtocolError,
    Resync,
    State,
)
from prowess.net.simulation import Simulation

log = logging.getLogger("prowess.net")


class LockstepReceiver:
    def __init__(self, simulation: Simulation, stats: ClientStats) -> None:
        self._simulation, self._stats = simulation, stats
        self._cue_history = CueHistory(simulation.world, simulation.tick_rate)
        self._predictor: Predictor | None = None
        self.reset()

    def reset(self) -> None:
        self.is_ready = self._is_resyncing = False

    @property
    def received_tick(self) -> int:
        return self._predictor.received_tick if self._predictor else 0

    @property
    def confirmed_tick(self) -> int:
        return self._predictor.confirmed.tick if self._predictor else 0

    @property
    def id_limit(self) -> int:
        return self._predictor.confirmed.id_limit if self._predictor else 0

    def encode_command(self, command: Command) -> Command:
        return command

    def create_acknowledgement(self) -> Message | None:
        return None

    def handle_message(self, message: Message, seat: int, now: float) -> None:
        if isinstance(message, Frames):
            for frame in message.frames:
                for command in frame.values():
                    self._simulation.validate_command(command)
            if self.is_ready and self._predictor:
                self._predictor.add_server_frames(message)
        elif isinstance(message, State):
            if self._predictor:
                # Invalidate the handles of predicted actors, whose ids the new world may reuse.
                self._predictor.discard_predictions()
            self._predictor = Predictor(
                self._simulation, message, seat, self._cue_history, self._stats
            )
            self.is_ready, self._is_resyncing = True, False
        else:
            raise ProtocolError(f"unexpected {type(message).__name__} message")

    def rewind(self, update: Update, seat: int) -> None:
        if self._predictor:
            self._predictor.discard_predictions()
            self._cue_history.withdraw_predicted_cues(update, self._simulation.tick)

    def advance(self, update: Update, target: PredictionTarget) -> Message | None:
        """Return a `Resync` request after a desync."""
        simulation, predictor = self._simulation, self._predictor
        assert predictor is not None
        # Limit the ticks per update: a large backlog, as after a join, takes several updates.
        predictor.advance_to_tick(
            min(target.tick, simulation.tick + simulation.max_prediction_ticks), target.commands
        )
        self._cue_history.publish_cues(update, simulation.tick, self.confirmed_tick)
        if predictor.desync_tick is None or self._is_resyncing:
            return None
        log.warning("Desync at tick %d: requesting a resync.", predictor.desync_tick)
        self._is_resyncing = True
        return Resync(predictor.desync_tick)

    def finish_update(self, update: Update) -> None:
        pass
