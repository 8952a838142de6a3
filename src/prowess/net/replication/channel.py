"""The server's replication state for one connection."""

from collections.abc import Hashable
from math import inf

import numpy as np

from prowess.arguments import Integers
from prowess.net.codec import encode_message
from prowess.net.messages import (
    MAX_UNRELIABLE_BYTES,
    Acknowledgement,
    CueRecords,
    EntityRecords,
    Message,
    OwnState,
)
from prowess.net.replication.baselines import Baselines
from prowess.net.replication.lag_compensation import Rewind
from prowess.net.replication.payloads import encode_delta
from prowess.net.transport import Transport

HISTORY_LENGTH = 32
"""The snapshots for which a packet can be acknowledged, or an own state be a baseline."""
PACKET_OVERHEAD_BYTES = 30
REORDER_SNAPSHOTS = 2  # a packet is lost if the client has a snapshot that is this much newer
CONGESTED_LOSS_RATE = 0.3
"""Above this, the link cannot carry the byte budget. Less is taken as random loss."""
MIN_BUDGET_SCALE = 0.05


class Channel:
    def __init__(self, transport: Transport, peer: Hashable, serial: int) -> None:
        self._transport, self.peer = transport, peer
        self.byte_credit = 0.0
        self.budget_scale, self._loss_rate = 1.0, 0.0
        self.rewind = Rewind()
        self.viewpoint = (0.0, 0.0, -1, 0)
        """The x, z, zone and team of the player's actor, as last seen alive."""
        self.relevance_radius = inf
        self.obstacle_version: tuple[int, int] | None = None
        self.obstacle_ids: Integers = np.empty(0, np.int64)
        self.last_acknowledged_serial = serial
        self._sequence = self._cue_message_count = self._baseline_serial = 0
        self._packets: dict[int, tuple[int, Integers]] = {}
        self._own_states: dict[int, bytes] = {}

    def add_credit(self, byte_count: float, max_debt: float, max_credit: float) -> None:
        """Add a share of `byte_count` that follows the link's capacity, so that priorities hold."""
        factor = 0.93 if self._loss_rate > CONGESTED_LOSS_RATE else 1.03
        self.budget_scale = scale = min(max(self.budget_scale * factor, MIN_BUDGET_SCALE), 1.0)
        credit = max(self.byte_credit, -max_debt) + byte_count * scale
        self.byte_credit = min(credit, max_credit * scale)

    def send_message(self, message: Message, reliable: bool) -> None:
        """An unreliable message that does not fit a packet is sent reliably."""
        data = encode_message(message)
        self.byte_credit -= len(data) + PACKET_OVERHEAD_BYTES
        self._transport.send(self.peer, data, reliable or len(data) > MAX_UNRELIABLE_BYTES)

    def send_cues(self, tick: int, payload: bytes) -> None:
        self._cue_message_count += 1
        self.send_message(CueRecords(tick, payload), True)

    def send_own_state(self, serial: int, tick: int, data: bytes) -> None:
        self._own_states[serial] = data
        if serial - (oldest := next(iter(self._own_states))) >= HISTORY_LENGTH:
            del self._own_states[oldest]
        is_recent = serial - self._baseline_serial < HISTORY_LENGTH
        baseline = self._own_states.get(self._baseline_serial, b"") if is_recent else b""
        age = serial - self._baseline_serial if baseline else 0
        delta = encode_delta(data, baseline)
        self.send_message(OwnState(serial, tick, age, self._cue_message_count, delta), False)

    def send_records(self, serial: int, tick: int, pair_keys: Integers, payload: bytes) -> None:
        self._sequence += 1
        self._packets[self._sequence] = serial, pair_keys.copy()
        while serial - self._packets[oldest := next(iter(self._packets))][0] > HISTORY_LENGTH:
            del self._packets[oldest]
        self.send_message(EntityRecords(self._sequence, serial, tick, payload), False)

    def handle_acknowledgement(self, message: Acknowledgement, baselines: Baselines) -> None:
        if message.own_serial > self._baseline_serial and message.own_serial in self._own_states:
            self._baseline_serial = self.last_acknowledged_serial = message.own_serial
        self.rewind.requested_ticks = message.view_delay
        mask = int.from_bytes(message.mask, "little")
        for sequence, (serial, pair_keys) in list(self._packets.items()):
            is_received = sequence <= message.sequence and mask >> message.sequence - sequence & 1
            if is_received:
                baselines.acknowledge(serial, pair_keys)
            if is_received or serial < self._baseline_serial - REORDER_SNAPSHOTS:
                del self._packets[sequence]
                self._loss_rate += ((not is_received) - self._loss_rate) * 0.03
