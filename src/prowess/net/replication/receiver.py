"""The client's side of replication: installs snapshots, predicts its actor, interpolates others."""

from math import exp, inf, pi, tau

import numpy as np

from prowess.arguments import Floats, Integers
from prowess.net.cue_reconciliation import Update
from prowess.net.game import Player
from prowess.net.messages import (
    Acknowledgement,
    ClientStats,
    Command,
    CueRecords,
    EntityRecords,
    Message,
    ObstacleChanges,
    OwnState,
    PredictionTarget,
    ProtocolError,
)
from prowess.net.replication.channel import HISTORY_LENGTH
from prowess.net.replication.cue_matching import CueMatcher
from prowess.net.replication.entity_table import EntityTable
from prowess.net.replication.payloads import decode_delta, decode_obstacles, split_own_state
from prowess.net.replication.records import Records, decode_records, merge_records
from prowess.net.replication.varints import decode_varints
from prowess.net.simulation import Simulation
from prowess.world.replication import (
    CUE_WIDTH,
    OWN_SLOT,
    PROJECTILE_KEY,
    Column,
    CueColumn,
    ReplicaWorld,
    build_cues,
    create_ids,
    get_numbers,
)

INTERPOLATION_SNAPSHOTS = 2
"""How many snapshot intervals other actors are shown behind the newest snapshot."""
SMOOTHING_SECONDS = 0.1  # the time constant with which a correction of the own actor fades
MAX_SMOOTHED_DISTANCE = 4.0
ACKNOWLEDGED_PACKETS = 512
MAX_MERGED_PACKETS = 256
LARGE_SNAPSHOT_PACKETS = 8
"""After decoding this many, an update leaves the install to the next, which evens frame times."""
MAX_SERIAL = 2**40
_OWN_SLOTS = np.array([OWN_SLOT])


class Receiver:
    def __init__(self, simulation: Simulation, stats: ClientStats) -> None:
        assert isinstance(simulation.world, ReplicaWorld)
        self._simulation, self._world, self._stats = simulation, simulation.world, stats
        self._table = EntityTable(simulation.schema.column_count, simulation.tick_rate)
        self._cue_matcher = CueMatcher(simulation.tick_rate)
        self._actor_slots: Integers = np.empty(0, np.int64)
        self._entity_slots = self._actor_slots
        self._segments: Floats = np.zeros((10, 0))
        self._projectiles = np.empty(0)
        self._own_transform: Floats | None = None
        self._own_error = np.zeros(4)
        self._own_id = self.confirmed_tick = 0
        self._last_time = self._install_time = 0.0
        self.reset()

    def reset(self) -> None:
        """Forget the connection. The world keeps its last state until the next snapshot."""
        self._table.remove_all()
        self._own_states: dict[int, bytes] = {}
        self._own_state: OwnState | None = None
        self._cue_messages: list[CueRecords] = []
        self._pending_records: dict[int, Records] = {}
        """By sequence number, so that a duplicated packet counts once."""
        self._pending_snapshot = (0, 0)
        """The serial number and tick of `_pending_records`."""
        self._has_uninstalled_records = False
        self._sequence = self._sequence_mask = self._cue_message_count = self._complete_tick = 0
        self._render_offset: float | None = None
        self._render_tick, self._view_delay = 0.0, 0
        self._has_obstacles = self._is_stale = self._has_advanced = False

    @property
    def received_tick(self) -> int:
        return self._own_state.tick if self._own_state else 0

    @property
    def id_limit(self) -> int:
        return self._world.id_limit

    def encode_command(self, command: Command) -> Command:
        """Name actors by number, since the server's ids differ."""
        return command.map_targets(lambda aim: (get_numbers(aim[0]),) if len(aim) == 1 else aim)

    def create_acknowledgement(self) -> Message | None:
        if self._own_state is None:
            return None
        mask = self._sequence_mask
        mask_bytes = mask.to_bytes((mask.bit_length() + 7) // 8, "little")
        return Acknowledgement(self._own_state.serial, self._sequence, mask_bytes, self._view_delay)

    def handle_message(self, message: Message, seat: int, now: float) -> None:
        """Store a message from the server. Invalid data raises `ValueError`."""
        if isinstance(message, OwnState | EntityRecords) and (
            max(message.serial, message.tick) > MAX_SERIAL
        ):
            raise ProtocolError(f"a serial number or tick is over {MAX_SERIAL}")
        if isinstance(message, OwnState):
            self._add_own_state(message, now)
        elif isinstance(message, EntityRecords):
            self._add_records(message, now)
        elif isinstance(message, CueRecords):
            self._cue_messages.append(message)
        elif isinstance(message, ObstacleChanges):
            removed_ids, added = decode_obstacles(message.payload)
            self._world.change_obstacles(None if message.replaces_all else removed_ids, added)
            self._has_obstacles = True
        else:
            raise ProtocolError(f"unexpected {type(message).__name__} message")

    def _add_own_state(self, message: OwnState, now: float) -> None:
        baseline = self._own_states.get(message.serial - message.baseline_age, b"")
        is_late = self._own_state is not None and message.serial <= self._own_state.serial
        if is_late or (message.baseline_age and not baseline):
            return
        self._own_states[message.serial] = decode_delta(message.payload, baseline)
        if len(self._own_states) > HISTORY_LENGTH:
            del self._own_states[next(iter(self._own_states))]
        self._own_state, self._is_stale = message, True
        self._follow_server_tick(message.tick, now)

    def _follow_server_tick(self, tick: int, now: float) -> None:
        """Keep the render time a steady delay behind the arriving snapshots."""
        simulation = self._simulation
        delay_ticks = INTERPOLATION_SNAPSHOTS * simulation.batch_ticks
        offset = tick - delay_ticks - now * simulation.tick_rate
        if self._render_offset is None or abs(offset - self._render_offset) > 2 * delay_ticks:
            self._render_offset = offset
            self._render_tick = max(self._render_tick, tick - delay_ticks)
        self._render_offset += (offset - self._render_offset) * 0.05

    def _add_records(self, message: EntityRecords, now: float) -> None:
        if message.serial <= self._table.newest_serial - HISTORY_LENGTH:
            return
        records = decode_records(message.payload, len(self._table.fields))
        snapshot = message.serial, message.tick
        if snapshot != self._pending_snapshot or len(self._pending_records) >= MAX_MERGED_PACKETS:
            self._apply_pending_records()
        self._pending_snapshot = snapshot
        self._pending_records[message.sequence] = records
        shift = min(max(message.sequence - self._sequence, 0), ACKNOWLEDGED_PACKETS)
        self._sequence = max(self._sequence, message.sequence)
        age = min(self._sequence - message.sequence, ACKNOWLEDGED_PACKETS)
        # Repeat about half a second of packets, so that a lost acknowledgement costs nothing.
        packet_count = self._simulation.game.byte_budget // 900 // 2
        bit_count = min(max(packet_count, 16), ACKNOWLEDGED_PACKETS)
        self._sequence_mask = (self._sequence_mask << shift | 1 << age) & (1 << bit_count) - 1

    def _apply_pending_records(self) -> None:
        if self._pending_records:
            records = merge_records(list(self._pending_records.values()))
            self._pending_records.clear()
            self._table.apply_records(records, *self._pending_snapshot, self._render_tick)
            self._has_uninstalled_records = True

    def _can_defer_install(self, now: float) -> bool:
        """Return True if new records can wait for a later update."""
        max_delay = 2 * self._simulation.batch_ticks / self._simulation.tick_rate
        return self._has_advanced and now - self._install_time < max_delay

    @property
    def is_ready(self) -> bool:
        return self._has_obstacles and self._own_state is not None

    def rewind(self, update: Update, seat: int) -> None:
        if self.is_ready:
            self._apply_pending_records()
            self._install_snapshot(seat, self.received_tick)
            self._own_error[:] = 0
            self._show_entities(inf)

    def advance(self, update: Update, target: PredictionTarget) -> None:
        """Bring the world to `target`. Invalid data from the server raises `ProtocolError`."""
        simulation, (seat, target_tick, commands, now) = self._simulation, target
        if self._own_transform is not None and self._own_error.any():
            self._world.write_transforms(_OWN_SLOTS, self._own_transform[:, None])
        should_wait = not self._is_stale or len(self._pending_records) >= LARGE_SNAPSHOT_PACKETS
        self._apply_pending_records()
        if self._has_uninstalled_records and should_wait and self._can_defer_install(now):
            self._segments = self._table.select_segments(self._entity_slots)
        elif self._has_uninstalled_records or self._is_stale:
            self._install_time = now
            self._reconcile(update, seat, min(simulation.tick, target_tick), commands)
        self._predict_ticks(update, seat, target_tick, commands)
        self._own_error *= exp((self._last_time - now) / SMOOTHING_SECONDS)
        self._own_error[np.abs(self._own_error) < 1e-4] = 0
        self._last_time = now
        render_tick = now * simulation.tick_rate + (self._render_offset or 0.0)
        self._render_tick = max(self._render_tick, min(render_tick, self.received_tick))
        self._show_entities(self._render_tick)
        if commands:
            self._view_delay = max(round(next(reversed(commands)) - self._render_tick), 0)
        self._publish_cues(update)

    def _reconcile(
        self, update: Update, seat: int, tick: int, commands: dict[int, Command]
    ) -> None:
        """Install the newest snapshot, and predict again up to `tick`."""
        old_id, old_transform, old_tick = self._own_id, self._own_transform, self._simulation.tick
        self._install_snapshot(seat, tick)
        self._cue_matcher.restart_prediction(self.received_tick + 1)
        self._stats.rollbacks += 1
        self._stats.resimulated_ticks += max(tick - self.received_tick, 0)
        self._show_actors(self._table.interpolate(self._segments, self._render_tick))
        self._predict_ticks(update, seat, tick, commands)
        self._world.resume_remote_montages()
        transform = self._read_own_transform()
        is_comparable = old_id == self._own_id and old_tick == self._simulation.tick
        if is_comparable and old_transform is not None and transform is not None:
            correction = old_transform - transform
            correction[3] = (correction[3] + pi) % tau - pi
            self._stats.corrections += bool(np.abs(correction).max() > 1e-3)
            self._own_error += correction
        if not is_comparable or np.abs(self._own_error[:3]).max() > MAX_SMOOTHED_DISTANCE:
            self._own_error[:] = 0

    def _install_snapshot(self, seat: int, predicted_tick: int) -> None:
        assert self._own_state is not None
        simulation, world, table = self._simulation, self._world, self._table
        header, owned_data = split_own_state(self._own_states[self._own_state.serial])
        if not 0 < header.actor_number < PROJECTILE_KEY:
            raise ProtocolError(f"the own actor's number {header.actor_number} is out of range")
        table.own_number = header.actor_number
        table.max_number = max(table.max_number, header.actor_number)
        slots, keys, segments = table.select_alive()
        count = int(np.count_nonzero(keys < PROJECTILE_KEY))
        ids, fields = create_ids(keys[:count], slots[:count]), table.fields.take(slots, axis=1)
        clock = {"now": header.now, "frame": header.frame}
        clock |= {"spawned": table.max_number, "slot_count": table.slot_count}
        lead_ticks = max(predicted_tick - self.received_tick, 0) * header.has_shared_clock
        try:
            world.set_options(header.time_scale, header.root_motion, header.has_shared_clock)
            source_ids = table.find_ids(fields[Column.OWNER, count:].astype(np.int64))
            projectiles = world.create_projectile_rows(keys[count:], fields[:, count:], source_ids)
            world.install_snapshot(
                clock,
                owned_data,
                (ids, fields[:, :count], table.select_lists(slots[:count])),
                simulation.schema,
                table.find_ids,
                min(lead_ticks / simulation.tick_rate * header.time_scale, 1e6),
            )
        except ValueError as error:
            raise ProtocolError(f"the snapshot is invalid: {error}") from error
        self._actor_slots, self._segments, self._projectiles = slots[:count], segments, projectiles
        self._entity_slots, self._has_uninstalled_records = slots, False
        self._own_id, self._is_stale = create_ids(header.actor_number, OWN_SLOT), False
        players = np.flatnonzero(fields[Column.SEAT, :count])
        seats = (fields[Column.SEAT, players] - 1).tolist()
        simulation.actor_ids = dict(zip(seats, ids[players].tolist(), strict=True))
        simulation.actor_ids[seat] = self._own_id
        simulation.tick = self.confirmed_tick = self.received_tick

    def _predict_ticks(
        self, update: Update, seat: int, target_tick: int, commands: dict[int, Command]
    ) -> None:
        simulation, world = self._simulation, self._world
        while simulation.tick < target_tick:
            simulation.tick += 1
            actor = simulation.get_actor(self._own_id)
            if (command := commands.get(simulation.tick)) and actor.alive:
                player = Player(seat, actor, simulation.quantizer.dequantize_command(command))
                simulation.game.control(world, player)
            for cues in world.predict_step(1 / simulation.tick_rate):
                self._cue_matcher.add_cues(update, simulation.tick, cues, self._own_id, False)

    def _read_own_transform(self) -> Floats | None:
        actor = self._simulation.get_actor(self._own_id)
        if not actor.alive:
            return None
        x, y, z = actor.position
        return np.array([x, z, y, actor.yaw])

    def _show_actors(self, transforms: Floats) -> None:
        self._world.write_transforms(self._actor_slots, transforms[:, : len(self._actor_slots)])

    def _show_entities(self, tick: float) -> None:
        transforms = self._table.interpolate(self._segments, tick)
        self._show_actors(transforms)
        self._world.show_projectiles(self._projectiles, transforms[:, len(self._actor_slots) :])
        self._own_transform = self._read_own_transform()
        if self._own_transform is not None and self._own_error.any():
            displayed = self._own_transform + self._own_error
            self._world.write_transforms(_OWN_SLOTS, displayed[:, None])

    def _add_server_cues(self, update: Update, message: CueRecords) -> None:
        words, width, table = decode_varints(message.payload), CUE_WIDTH + 1, self._table
        end = 1 + width * int(words[0]) if len(words) else 0
        if not 1 < end <= len(words) or (len(words) - end) % 2:
            raise ProtocolError(f"{len(words)} integers are not a whole number of cues")
        columns = words[1:end].reshape(-1, width).T
        numbers = np.unique(columns[CueColumn.ACTOR])
        if not 0 < numbers[0] <= numbers[-1] < PROJECTILE_KEY:
            raise ProtocolError("a cue's actor is out of range")
        # An actor whose first record is still to come needs an id, and so a slot in the world.
        table.reserve_slots(numbers[numbers != table.own_number])
        self._world.extend_id_range(table.max_number, table.slot_count)
        try:
            cues = build_cues(self._world, columns, words[end:].reshape(-1, 2), table.find_ids)
        except ValueError as error:
            raise ProtocolError(str(error)) from error
        for age in np.unique(columns[CUE_WIDTH])[::-1].tolist():
            tick_cues = cues[columns[CUE_WIDTH] == age]
            self._cue_matcher.add_cues(update, message.tick - age, tick_cues, self._own_id, True)

    def _publish_cues(self, update: Update) -> None:
        assert self._own_state is not None
        if not self._has_advanced:
            # Cues that were predicted on an earlier connection will never be confirmed.
            self._has_advanced = True
            self._cue_matcher.withdraw_unconfirmed(update, inf)
        messages, self._cue_messages = self._cue_messages, []
        for message in messages:
            self._add_server_cues(update, message)
            self._cue_message_count += 1
            self._complete_tick = max(self._complete_tick, message.tick)
        if self._cue_message_count >= self._own_state.cue_message_count:
            self._complete_tick = max(self._complete_tick, self._own_state.tick)
        self._cue_matcher.withdraw_unconfirmed(update, self._complete_tick)

    def finish_update(self, update: Update) -> None:
        self._world.publish_cues([batch.cues for batch in update.batches], update.ticks > 0)
