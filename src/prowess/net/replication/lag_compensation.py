"""Decides how far each player's targets are rewound, from the delay that its client reports."""

from dataclasses import dataclass

from prowess.net.simulation import Simulation
from prowess.world.replication import set_rewinds

TELEPORT_SPEED = 200.0
"""Units per second above which an entity is neither interpolated nor rewound."""
MAX_SLEW_RATE = 0.1
"""Seconds per second by which a rewind changes, so that a client cannot choose one for a shot."""


@dataclass(slots=True)
class Rewind:
    """One connection's rewind. `requested_ticks` is untrusted."""

    requested_ticks: int = 0
    applied_ticks: float | None = None

    def advance_tick(self, max_ticks: int) -> int:
        """Move the applied rewind toward the request, and return it. The first applies at once."""
        target_ticks = min(self.requested_ticks, max_ticks)
        if self.applied_ticks is None:
            self.applied_ticks = target_ticks or None
            return target_ticks
        difference = target_ticks - self.applied_ticks
        self.applied_ticks += max(-MAX_SLEW_RATE, min(MAX_SLEW_RATE, difference))
        return round(self.applied_ticks)


class LagCompensator:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._max_ticks = int(simulation.game.max_rewind * simulation.tick_rate + 1e-9)
        self._is_active = False

    def start_tick(self, rewinds: dict[int, Rewind]) -> None:
        """Pass the connected seats' `rewinds` to the world. With none, it keeps no history."""
        simulation, actor_ids = self._simulation, self._simulation.actor_ids
        tick_counts = {}
        if self._max_ticks and simulation.world.catalog.delivery_names:
            tick_counts = {
                actor_ids[seat]: rewind.advance_tick(self._max_ticks)
                for seat, rewind in rewinds.items()
                if seat in actor_ids
            }
        if tick_counts or self._is_active:
            max_distance = TELEPORT_SPEED / simulation.tick_rate
            set_rewinds(simulation.world, tick_counts, self._max_ticks, max_distance)
        self._is_active = bool(tick_counts)
