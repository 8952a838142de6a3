"""Selects the entities that each client may see, for all clients at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Floats, Integers
from prowess.net.game import Game, overrides_method
from prowess.world import World
from prowess.world.replication import PROJECTILE_KEY, Positions, expand_ranges

GRID_SIZE = 1 << 15  # cells along each axis; entities beyond share the outermost cells
CELLS_PER_RADIUS = 4
MAX_ROW_RANGES = 24
MAX_PAIRS_PER_BATCH = 1 << 15  # few enough to stay in the cache
SEARCH_MARGIN = 1.04


class Viewers(NamedTuple):
    """One entry for each client, sorted by seat. A despawned actor keeps its last viewpoint."""

    seats: Integers
    ids: Integers
    x: Floats
    z: Floats
    zones: Integers
    teams: Integers


class Pairs(NamedTuple):
    viewers: Integers
    entities: Integers
    """Indices in `Positions`."""
    squared_distances: Floats

    def select(self, mask: NDArray[np.bool]) -> Pairs:
        indices = np.flatnonzero(mask)
        return Pairs(self.viewers[indices], self.entities[indices], self.squared_distances[indices])

    def split_by_viewer(self, viewer_count: int) -> list[slice]:
        """The pairs must be sorted by viewer."""
        bounds = self.viewers.searchsorted(np.arange(viewer_count + 1)).tolist()
        return list(map(slice, bounds, bounds[1:], strict=False))


class _Grid:
    """The entities, sorted by zone, row and column."""

    def __init__(self, positions: Positions, radii: Floats) -> None:
        typical_radius = float(np.sort(radii)[(len(radii) - 1) // 2])
        self._cell_size = min(max(typical_radius, 1e-3), 1e9) / CELLS_PER_RADIUS
        rows = positions.zones.astype(np.int64) * GRID_SIZE + self._compute_cells(positions.z)
        cells = rows * GRID_SIZE + self._compute_cells(positions.x)
        self.order = np.argsort(cells)
        self._cells, self.x, self.z, self.ids = (
            column[self.order] for column in (cells, positions.x, positions.z, positions.ids)
        )

    def _compute_cells(self, coordinates: Floats) -> Integers:
        cells = (coordinates / self._cell_size + GRID_SIZE // 2).clip(0, GRID_SIZE - 1)
        return cells.astype(np.int64)

    def find_ranges(self, viewers: Viewers, radii: Floats) -> tuple[Integers, Integers]:
        """Return, by viewer and row, the start and size of each range that covers its square."""
        left, right, top, bottom = (
            self._compute_cells(center + sign * radii)[:, None]
            for center in (viewers.x, viewers.z)
            for sign in (-1, 1)
        )
        row_offsets = np.arange(min(int((bottom - top).max()) + 1, MAX_ROW_RANGES))
        first_rows = last_rows = top + row_offsets
        if len(row_offsets) == MAX_ROW_RANGES:  # the last range has all remaining rows
            last_rows = np.column_stack([first_rows[:, :-1], bottom])
        zone_rows = viewers.zones[:, None].astype(np.int64) * GRID_SIZE
        starts = self._cells.searchsorted((zone_rows + first_rows) * GRID_SIZE + left)
        stops = self._cells.searchsorted((zone_rows + last_rows) * GRID_SIZE + right, "right")
        return starts, (stops - starts) * (first_rows <= bottom)


def _filter_hidden(
    world: World, game: Game, positions: Positions, viewers: Viewers, pairs: Pairs
) -> Pairs:
    """Apply the stealth tag and the line of sight, which hide nothing of the viewer's own team."""
    teams = viewers.teams[pairs.viewers]
    is_ally = (teams == positions.teams[pairs.entities]) & (teams != 0)
    if game.stealth_tag is not None:
        is_stealthy = np.zeros(len(positions.keys), bool)
        actor_ids = positions.ids[positions.keys < PROJECTILE_KEY]
        is_stealthy[: len(actor_ids)] = world.select(actor_ids).has(game.stealth_tag)
        is_visible = is_ally | ~is_stealthy[pairs.entities]
        pairs, is_ally = pairs.select(is_visible), is_ally[is_visible]
    if game.line_of_sight and len(world.obstacles) and len(pairs.viewers):
        starts = np.column_stack([viewers.x, viewers.z])[pairs.viewers]
        ends = np.column_stack([positions.x[pairs.entities], positions.z[pairs.entities]])
        pairs = pairs.select(is_ally | world.can_see(starts, ends, viewers.zones[pairs.viewers]))
    return pairs


def _apply_game_filter(
    world: World, game: Game, positions: Positions, viewers: Viewers, pairs: Pairs
) -> Pairs:
    is_kept = positions.keys[pairs.entities] >= PROJECTILE_KEY
    for index, span in enumerate(pairs.split_by_viewer(len(viewers.seats))):
        is_actor = ~is_kept[span]
        if is_actor.any():
            actors = world.select(positions.ids[pairs.entities[span][is_actor]])
            viewer = world.actor(int(viewers.ids[index]))
            mask = np.asarray(game.is_relevant(world, int(viewers.seats[index]), viewer, actors))
            if mask.dtype != bool or mask.shape not in ((), (len(actors),)):
                raise TypeError(
                    f"is_relevant() must return {len(actors)} booleans, one for each actor, not "
                    f"{mask.dtype} of the shape {mask.shape}."
                )
            is_kept[span][is_actor] = mask
    return pairs.select(is_kept)


def _keep_nearest(pairs: Pairs, radii: Floats, max_count: int) -> Pairs:
    """Keep each viewer's nearest. For a viewer with enough, write their distance to `radii`."""
    if len(pairs.viewers) < max_count:
        return pairs
    is_kept, is_truncated = np.ones(len(pairs.viewers), bool), False
    for index, span in enumerate(pairs.split_by_viewer(len(radii))):
        if span.stop - span.start >= max_count:
            squared_distances = pairs.squared_distances[span]
            order = squared_distances.argpartition(max_count - 1)
            is_kept[span][order[max_count:]], is_truncated = False, True
            radii[index] = squared_distances[order[max_count - 1]] ** 0.5
    return pairs.select(is_kept) if is_truncated else pairs


def _find_pairs_within(
    world: World, game: Game, positions: Positions, grid: _Grid, viewers: Viewers, radii: Floats
) -> tuple[Pairs, Floats]:
    """Also return the distance of each viewer's farthest pair, or infinity if it has too few."""
    starts, counts = grid.find_ranges(viewers, radii)
    totals, full_radii = counts.sum(axis=1), np.full(len(radii), np.inf)
    batch_numbers, batches = totals.cumsum() // MAX_PAIRS_PER_BATCH, []
    bounds = np.flatnonzero(np.diff(batch_numbers, prepend=-1, append=-1)).tolist()
    for batch in map(slice, bounds, bounds[1:], strict=False):
        candidates = expand_ranges(starts[batch].ravel(), counts[batch].ravel())
        x = grid.x[candidates] - viewers.x[batch].repeat(totals[batch])
        z = grid.z[candidates] - viewers.z[batch].repeat(totals[batch])
        viewer_indices = np.arange(len(totals))[batch].repeat(totals[batch])
        pairs = Pairs(viewer_indices, candidates, x * x + z * z)
        is_near = pairs.squared_distances <= np.square(radii[batch]).repeat(totals[batch])
        is_near &= grid.ids[candidates] != viewers.ids[batch].repeat(totals[batch])
        pairs = pairs.select(is_near)
        pairs = pairs._replace(entities=grid.order[pairs.entities])
        if game.stealth_tag is not None or game.line_of_sight:
            pairs = _filter_hidden(world, game, positions, viewers, pairs)
        if overrides_method(game, "is_relevant"):
            pairs = _apply_game_filter(world, game, positions, viewers, pairs)
        batches.append(_keep_nearest(pairs, full_radii, game.max_relevant))
    return Pairs(*map(np.concatenate, zip(*batches, strict=True))), full_radii


def find_relevant_pairs(
    world: World, game: Game, positions: Positions, viewers: Viewers, previous_radii: Floats
) -> tuple[Pairs, Floats]:
    """Return each viewer's entities, except its own actor and projectiles, which it predicts.

    Also return the radius that holds each viewer's `max_relevant`, or infinity. The next call
    searches just beyond those `previous_radii` first. They do not affect the result.
    """
    distance = np.inf if game.view_distance is None else game.view_distance
    radii = np.minimum(previous_radii * SEARCH_MARGIN, distance)
    grid = _Grid(positions, radii)
    pairs, full_radii = _find_pairs_within(world, game, positions, grid, viewers, radii)
    is_incomplete = np.isinf(full_radii) & (radii < distance)
    if len(indices := np.flatnonzero(is_incomplete)):
        others = Viewers._make(column[indices] for column in viewers)
        extra, full_radii[indices] = _find_pairs_within(
            world, game, positions, grid, others, np.full(len(indices), distance)
        )
        parts = pairs.select(~is_incomplete[pairs.viewers]), (indices[extra.viewers], *extra[1:])
        pairs = Pairs._make(map(np.concatenate, zip(*parts, strict=True)))
    return pairs, full_radii
