"""The workload of `prowess run`: actors on a disc, and requests for kinds with no casters."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from prowess.trigonometry import cos, sin

if TYPE_CHECKING:
    from prowess import Actors, Catalog, World


def allocate_counts(total: int, shares: Mapping[str, float]) -> dict[str, int]:
    """Divide `total` into integers proportional to `shares`, omitting kinds with a count of 0."""
    cumulative = np.cumsum(list(shares.values()))
    counts = np.diff(np.ceil(cumulative / cumulative[-1] * total - 1e-6), prepend=0)
    return {kind: int(count) for kind, count in zip(shares, counts, strict=True) if count}


def spawn_actor_groups(
    world: World, counts: Mapping[str, int], spacing: float
) -> dict[str, Actors]:
    """Spawn each kind evenly along one spiral.

    This interleaves the kinds: actors at the same fraction of their groups are neighbours.
    """
    total = sum(counts.values())
    groups = {}
    for index, (kind, count) in enumerate(counts.items()):
        distances = (np.arange(count) + (index + 0.5) / len(counts)) * total / count
        groups[kind] = world.spawn_many(
            kind, count, position=_compute_spiral_points(distances) * spacing
        )
    return groups


def _compute_spiral_points(distances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the points at `distances` along a spiral whose turns are one unit apart."""
    radius = np.sqrt(distances / math.pi)
    angle = math.tau * radius
    return np.column_stack([radius * sin(angle), radius * cos(angle)])


def casts_automatically(catalog: Catalog, kind: str) -> bool:
    """Return True if `kind` has priorities, or a caster that is not bound to a button."""
    asset = catalog.project.actors[kind]
    has_priorities = bool(asset.priorities or asset.opener)
    return has_priorities or any(caster.input is None for caster in asset.casters)


class RequestGenerator:
    """Requests each ability on a neighbour, for every actor that does not cast automatically.

    The requests are spread evenly over `period_frames`.
    """

    def __init__(self, catalog: Catalog, groups: Mapping[str, Actors], period_frames: int) -> None:
        self.kinds = [kind for kind in groups if not casts_automatically(catalog, kind)]
        self._requests: list[list[tuple[Actors, str, Actors]]] = [[] for _ in range(period_frames)]
        kinds = list(groups)
        for kind in self.kinds:
            group = groups[kind]
            target_group = groups[kinds[(kinds.index(kind) + 1) % len(kinds)]]
            neighbour_indices = np.arange(len(group)) * len(target_group) // len(group)
            targets = target_group[
                np.roll(neighbour_indices, -1) if target_group is group else neighbour_indices
            ]
            abilities = list(group[0].abilities)
            for ability_index, ability in enumerate(abilities):
                for phase in range(min(period_frames, len(group))):
                    frame = (
                        phase + ability_index * period_frames // len(abilities)
                    ) % period_frames
                    request = (group[phase::period_frames], ability, targets[phase::period_frames])
                    self._requests[frame].append(request)

    def submit_requests(self, frame: int) -> None:
        for actors, ability, targets in self._requests[frame % len(self._requests)]:
            actors.activate(ability, target=targets)
