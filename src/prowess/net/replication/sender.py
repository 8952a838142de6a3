"""The server's side of replication: builds every client's snapshot with array operations."""

import logging
from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Floats, Integers
from prowess.net.messages import (
    Acknowledgement,
    Command,
    Frame,
    Message,
    ObstacleChanges,
    ProtocolError,
    Target,
)
from prowess.net.replication.baselines import KEY_BITS, KEY_MASK, NO_BASELINE, Baselines
from prowess.net.replication.changes import ChangeLog
from prowess.net.replication.channel import HISTORY_LENGTH, Channel
from prowess.net.replication.cue_sender import encode_cues
from prowess.net.replication.lag_compensation import LagCompensator
from prowess.net.replication.payloads import OwnHeader, encode_obstacles, pack_own_header
from prowess.net.replication.records import DELTA, FULL, MOVED, REMOVED, Selection, encode_packets
from prowess.net.replication.relevance import Viewers, find_relevant_pairs
from prowess.net.simulation import Simulation
from prowess.net.transport import Transport
from prowess.world import Table
from prowess.world.replication import (
    POSITION_STEPS,
    PROJECTILE_KEY,
    Access,
    Column,
    Positions,
    find_sorted,
    gather_entities,
    get_clock_time,
    get_numbers,
    pack_owned_states,
    read_positions,
)

_logger = logging.getLogger("prowess.net")

ESTIMATED_RECORD_BYTES = np.array([8, 18, 26, 6])  # by record type
ESTIMATED_ROW_BYTES = 18  # of an effect, a running ability or a playback
_INDEX_BITS = 27  # two indices and a viewer fit in 63 bits
_INDEX_MASK = (1 << _INDEX_BITS) - 1
NEAR_DISTANCE = 8.0  # an entity this far away has half the priority of one at the viewer
PLAYER_PRIORITY = 100.0
CUE_BUDGET_SHARE = 0.5
MAX_BURST_SNAPSHOTS = 3
MIN_RECORD_BYTES = 200  # sent even to a client whose own state and cues use its whole budget
MAX_DEBT_SNAPSHOTS = 30
"""The overspending that a client repays. A record that has waited this long is sent at any size."""


def _fill_budget(
    priorities: Floats, sizes: Integers, is_eligible: NDArray[np.bool], byte_count: float
) -> NDArray[np.bool]:
    """Return a mask of the records of the highest priority that start within `byte_count`."""
    candidates = is_eligible.nonzero()[0]
    max_count = int(byte_count) // int(ESTIMATED_RECORD_BYTES[MOVED]) + 1
    if len(candidates) > max_count:
        candidates = candidates[priorities[candidates].argpartition(-max_count)[-max_count:]]
    candidates = candidates[priorities[candidates].argsort()[::-1]]
    is_kept, sizes = np.zeros(len(priorities), bool), sizes[candidates]
    is_kept[candidates[sizes.cumsum() - sizes < byte_count]] = True
    return is_kept


class Sender:
    def __init__(self, simulation: Simulation, transport: Transport) -> None:
        self._simulation, self._transport = simulation, transport
        self._channels: dict[int, Channel] = {}
        self._baselines = Baselines()
        self._lag_compensator = LagCompensator(simulation)
        self._log: ChangeLog | None = None
        self._cues: list[tuple[int, Table]] = []
        self._reported_effects: set[str] = set()
        self._serial = self._last_send_tick = 0
        self._last_send_time = 0.0
        self._own_pair_keys: Integers = np.empty(0, np.int64)
        self.has_sent = False
        """Whether the current update has sent a snapshot."""

    @property
    def _snapshot_budget(self) -> float:
        simulation = self._simulation
        return simulation.game.byte_budget * simulation.batch_ticks / simulation.tick_rate

    def add_client(self, seat: int, peer: Hashable) -> None:
        channel = self._channels[seat] = Channel(self._transport, peer, self._serial)
        channel.byte_credit = MAX_BURST_SNAPSHOTS * self._snapshot_budget

    def remove_client(self, seat: int) -> None:
        if self._channels.pop(seat, None):
            self._baselines.forget_seat(seat)

    def reset(self) -> None:
        """Call after a reload, when no client is left."""
        self._log, self._cues = None, []

    def handle_message(self, seat: int, message: Message, now: float) -> None:
        if not isinstance(message, Acknowledgement):
            raise ProtocolError(f"a client may not send {type(message).__name__} now")
        self._channels[seat].handle_acknowledgement(message, self._baselines)

    def _resolve_target(self, seat: int, target: Target) -> Target:
        if len(target) != 1:
            return target
        own_id = self._simulation.actor_ids.get(seat, 0)
        if target[0] == get_numbers(own_id):
            return (own_id,)
        actor_id = self._baselines.find_id(seat, target[0]) if target[0] < PROJECTILE_KEY else 0
        return (actor_id,) if actor_id else ()

    def resolve_command(self, seat: int, command: Command) -> Command:
        """Convert actor numbers to ids. An actor that the client cannot see is no target."""
        if len(command.aim) != 1 and not command.requests:
            return command
        return command.map_targets(lambda target: self._resolve_target(seat, target))

    def start_tick(self) -> None:
        rewinds = {seat: channel.rewind for seat, channel in self._channels.items()}
        self._lag_compensator.start_tick(rewinds)

    def finish_tick(self, frame: Frame, cues: list[Table], now: float) -> None:
        if self._channels:
            self._cues += [(self._simulation.tick, table) for table in cues]

    def finish_update(self, tick_count: int, is_paused: bool, now: float) -> None:
        simulation = self._simulation
        interval = simulation.batch_ticks
        self.has_sent = (
            now - self._last_send_time >= interval / simulation.tick_rate
            if is_paused
            else simulation.tick % interval < tick_count
        )
        if self.has_sent:
            # A server that has fallen behind sends one snapshot for several intervals.
            interval_count = max((simulation.tick - self._last_send_tick) / interval, 1)
            self._last_send_time, self._last_send_tick = now, simulation.tick
            if seats := sorted(self._channels.keys() & simulation.actor_ids.keys()):
                self._send_snapshot(seats, interval_count)
            self._cues = []

    def _find_viewers(self, seats: list[int]) -> tuple[Viewers, Integers]:
        """Return the viewers, and the indices of those whose actors are alive."""
        ids = np.array([self._simulation.actor_ids[seat] for seat in seats])
        actors = self._simulation.world.select(ids)
        alive_indices = np.flatnonzero(actors.alive)
        actors = actors[alive_indices]
        columns = (*actors.position.T[::2], actors.zone, actors.team)
        for index, *viewpoint in zip(alive_indices, *map(np.ndarray.tolist, columns), strict=True):
            self._channels[seats[index]].viewpoint = tuple(viewpoint)
        viewpoints = zip(*(self._channels[seat].viewpoint for seat in seats), strict=True)
        return Viewers(np.array(seats), ids, *map(np.array, viewpoints)), alive_indices

    def _is_known(self, pair_keys: Integers) -> Integers:
        is_known = self._baselines.find_access(pair_keys) >= 0
        own_keys = self._own_pair_keys
        return np.asarray(
            is_known | (own_keys.take(own_keys.searchsorted(pair_keys), mode="clip") == pair_keys)
        )

    def _send_snapshot(self, seats: list[int], interval_count: float) -> None:
        simulation = self._simulation
        self._serial += 1
        positions = read_positions(simulation.world)
        viewers, alive_indices = self._find_viewers(seats)
        self._own_pair_keys = viewers.seats << KEY_BITS | get_numbers(viewers.ids)
        budget = self._snapshot_budget
        for seat in seats:
            channel = self._channels[seat]
            channel.add_credit(
                budget * interval_count, MAX_DEBT_SNAPSHOTS * budget, MAX_BURST_SNAPSHOTS * budget
            )
            self._send_obstacles(channel)
        origins = np.zeros((2, seats[-1] + 1), np.int64)
        origins[:, seats] = np.clip([viewers.x, viewers.z], -3e7, 3e7) * POSITION_STEPS
        log, entity_indices, squared_distances = self._update_pairs(positions, viewers)
        if self._cues:
            max_bytes = np.zeros(seats[-1] + 1)
            max_bytes[seats] = [self._channels[seat].budget_scale for seat in seats]
            self._send_cues(log, entity_indices, origins, max_bytes * budget * CUE_BUDGET_SHARE)
        self._send_own_states(viewers, alive_indices)
        selection = self._select_records(log, entity_indices, squared_distances, seats)
        if len(selection.types):
            packets = encode_packets(log, simulation.schema, selection, origins, self._is_known)
            # A congested link drops the last packets, which must not always hold the same actors.
            for seat, pair_keys, payload in packets if self._serial % 2 else [*packets][::-1]:
                self._channels[seat].send_records(self._serial, simulation.tick, pair_keys, payload)

    def _update_pairs(
        self, positions: Positions, viewers: Viewers
    ) -> tuple[ChangeLog, Integers, Floats]:
        """Return the relevant entities, and each pair's index in them and squared distance."""
        simulation = self._simulation
        channels = [self._channels[seat] for seat in viewers.seats.tolist()]
        radii = np.array([channel.relevance_radius for channel in channels])
        pairs, radii = find_relevant_pairs(
            simulation.world, simulation.game, positions, viewers, radii
        )
        for channel, radius in zip(channels, radii.tolist(), strict=True):
            channel.relevance_radius = radius
        is_gathered = np.zeros(len(positions.keys), bool)
        is_gathered[pairs.entities] = True
        gathered = np.flatnonzero(is_gathered)
        gathered = gathered[np.argsort(positions.keys[gathered], kind="stable")]
        keys, log_indices = positions.keys[gathered], np.empty(len(is_gathered), np.int64)
        log_indices[gathered] = np.arange(len(gathered))
        entities = gather_entities(
            simulation.world,
            simulation.schema,
            keys,
            positions.rows[gathered],
            simulation.actor_ids,
            simulation.game.max_effect_instances,
        )
        self._report_truncated_effects(entities.truncated_effects)
        self._log = log = ChangeLog(simulation.schema, self._serial, keys, entities, self._log)

        # Sorting packed (viewer, entity, pair) values is several times faster than `argsort`.
        codes = (pairs.viewers << _INDEX_BITS | log_indices[pairs.entities]) << _INDEX_BITS
        codes |= np.arange(len(codes))
        codes.sort()
        order, indices = codes & _INDEX_MASK, codes >> _INDEX_BITS & _INDEX_MASK
        counts = np.bincount(pairs.viewers, minlength=len(channels))
        teams, own_numbers = viewers.teams.repeat(counts), get_numbers(viewers.ids).repeat(counts)
        access = ((entities.fields[Column.TEAM][indices] == teams) & (teams != 0)).astype(np.int64)
        access[entities.fields[Column.OWNER][indices] == own_numbers] = Access.OWNER
        pair_keys = (viewers.seats << KEY_BITS).repeat(counts) | keys[indices]
        ids = positions.ids[gathered][indices]
        self._baselines.replace_pairs(self._serial, pair_keys, access, ids)
        return log, indices, pairs.squared_distances[order]

    def _report_truncated_effects(self, indices: list[int]) -> None:
        simulation = self._simulation
        for name in {simulation.world.catalog.effects[i] for i in indices} - self._reported_effects:
            self._reported_effects.add(name)
            _logger.warning(
                "An actor has over %d instances of %s, and other players receive only the newest. "
                "Make the effect stack, or raise Game.max_effect_instances.",
                simulation.game.max_effect_instances, name,
            )  # fmt: skip

    def _select_records(
        self, log: ChangeLog, indices: Integers, squared_distances: Floats, seats: list[int]
    ) -> Selection:
        """Select the changed pairs. Over a client's budget, the nearest and stalest come first."""
        baselines = self._baselines
        acknowledged, access = baselines.acknowledged_serials, baselines.access
        types = np.where(
            log.detail_serials.take(access * len(log.keys) + indices) > acknowledged, DELTA, MOVED
        )
        types[acknowledged == NO_BASELINE] = FULL
        is_selected = (types != MOVED) | (log.motion_serials[indices] > acknowledged)
        sizes = ESTIMATED_RECORD_BYTES[types] * is_selected
        sizes += ESTIMATED_ROW_BYTES * log.count_changed_rows(indices, access, acknowledged)
        bounds = baselines.keys.searchsorted(np.array([*seats, seats[-1] + 1]) << KEY_BITS).tolist()
        totals = np.diff(np.append(0, np.cumsum(sizes))[bounds]).tolist()
        all_ages = self._serial + 1 - np.abs(baselines.last_sent_serials)
        weights = np.where(log.entities.fields[Column.SEAT] > 0, PLAYER_PRIORITY, 1.0)
        priorities = all_ages * weights[indices] / (NEAR_DISTANCE + np.sqrt(squared_distances))
        for seat, start, stop, total in zip(seats, bounds, bounds[1:], totals, strict=False):
            channel, span = self._channels[seat], slice(start, stop)
            is_stalled = self._serial - channel.last_acknowledged_serial > HISTORY_LENGTH // 2
            credit = 0 if is_stalled else max(channel.byte_credit, MIN_RECORD_BYTES)
            if total > credit:
                is_eligible = is_selected[span]
                if channel.byte_credit <= 0:
                    is_eligible &= (all_ages[span] > MAX_DEBT_SNAPSHOTS) | (sizes[span] <= credit)
                is_selected[span] = _fill_budget(priorities[span], sizes[span], is_eligible, credit)
        selected = np.flatnonzero(is_selected)
        baselines.last_sent_serials[selected] = self._serial
        columns = [baselines.keys, types, indices, acknowledged, access]
        columns = [column[selected] for column in columns]
        if len(removed_keys := baselines.removed_keys):
            zeros = np.zeros_like(removed_keys)
            removals = (removed_keys, zeros + REMOVED, zeros, zeros, zeros)
            columns = list(map(np.append, columns, removals, strict=True))
            order = np.argsort(columns[0], kind="stable")
            columns = [column[order] for column in columns]
        return Selection(*columns)

    def _send_cues(
        self, log: ChangeLog, entity_indices: Integers, origins: Integers, max_bytes: Floats
    ) -> None:
        """Send the cues of relevant actors, and of those that were until they despawned."""
        simulation, baselines = self._simulation, self._baselines
        numbers = get_numbers(np.concatenate([table.actor.ids for _, table in self._cues]))
        numbers.sort()
        current = np.flatnonzero(find_sorted(numbers, log.keys)[1][entity_indices])
        old_keys, old_access = baselines.dropped_pairs
        is_despawned = find_sorted(numbers, old_keys & KEY_MASK)[1] & ~self._is_known(old_keys)
        if is_despawned.any():
            is_despawned &= ~np.isin(old_keys & KEY_MASK, simulation.world.actors.number)
        own_access = np.full(len(self._own_pair_keys), Access.OWNER)
        keys = np.concatenate(
            [baselines.keys[current], old_keys[is_despawned], self._own_pair_keys]
        )
        access = np.concatenate([baselines.access[current], old_access[is_despawned], own_access])
        tick = simulation.tick
        for seat, payload in encode_cues(
            self._cues, simulation.schema, tick, keys, access, origins, max_bytes, self._is_known
        ):
            self._channels[seat].send_cues(tick, payload)

    def _send_own_states(self, viewers: Viewers, alive_indices: Integers) -> None:
        world, alive_seats = self._simulation.world, viewers.seats[alive_indices]
        states = pack_owned_states(
            world,
            viewers.ids[alive_indices],
            lambda indices, numbers: self._is_known(alive_seats[indices] << KEY_BITS | numbers),
        )
        states_by_seat = dict(zip(alive_seats.tolist(), states, strict=True))
        settings = (
            get_clock_time(world), world.frame, world.time_scale, world.root_motion,
            world.clock == "shared",
        )  # fmt: skip
        numbers = get_numbers(viewers.ids).tolist()
        for seat, number in zip(viewers.seats.tolist(), numbers, strict=True):
            data = pack_own_header(OwnHeader(number, *settings)) + states_by_seat.get(seat, b"")
            self._channels[seat].send_own_state(self._serial, self._simulation.tick, data)

    def _send_obstacles(self, channel: Channel) -> None:
        """Send the changes to the obstacles of the player's zone."""
        obstacles, zone = self._simulation.world.obstacles, channel.viewpoint[2]
        if channel.obstacle_version == (obstacles.revision, zone):
            return
        is_first, columns = channel.obstacle_version is None, obstacles.columns
        is_in_zone = columns["zone"] == zone
        ids, old_ids = columns["id"][is_in_zone], channel.obstacle_ids
        channel.obstacle_version, channel.obstacle_ids = (obstacles.revision, zone), ids
        if is_first or not np.array_equal(ids, old_ids):
            is_added = is_in_zone & ~np.isin(columns["id"], old_ids)
            payload = encode_obstacles(np.setdiff1d(old_ids, ids), columns, is_added)
            credit = channel.byte_credit
            channel.send_message(ObstacleChanges(int(is_first), payload), True)
            channel.byte_credit = credit
