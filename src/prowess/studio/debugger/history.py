"""Snapshots of recent frames, restored into a second world so that the original is unchanged."""

from collections import deque
from collections.abc import Callable, Iterator

from prowess import Catalog, Snapshot, World

MAX_FRAMES = 1200
MAX_BYTES = 256 * 2**20


class History:
    def __init__(self, world: World, create_viewer: Callable[[Catalog], World]) -> None:
        self._world, self._create_viewer = world, create_viewer
        self._snapshots: deque[Snapshot] = deque()
        self._catalogs: dict[str, Catalog] = {}
        """By fingerprint, since a snapshot stays readable after its world is reloaded."""
        self._byte_count = 0
        self._viewer_world: World | None = None
        self._restored_snapshot: Snapshot | None = None

    def __len__(self) -> int:
        return len(self._snapshots)

    @property
    def first_frame(self) -> int:
        return self._snapshots[0].frame if self._snapshots else self._world.frame

    def get_saved_frames(self) -> list[list[int]]:
        """Return the first and last frame of each run of consecutive saved frames."""
        runs: list[list[int]] = []
        for snapshot in self._snapshots:
            if runs and runs[-1][1] + 1 == snapshot.frame:
                runs[-1][1] += 1
            else:
                runs.append([snapshot.frame] * 2)
        return runs

    def save_snapshot(self) -> None:
        snapshots = self._snapshots
        # After a rollback, the game simulates some frames again.
        while snapshots and snapshots[-1].frame >= self._world.frame:
            self._byte_count -= snapshots.pop().nbytes
        # ScriptedWorld.snapshot raises while ability code runs, because that code could not
        # resume. These snapshots are only read, so use the base class's method.
        snapshots.append(World.snapshot(self._world))
        self._byte_count += snapshots[-1].nbytes
        if snapshots[-1].fingerprint not in self._catalogs:
            used = {snapshot.fingerprint for snapshot in snapshots}
            self._catalogs = {key: value for key, value in self._catalogs.items() if key in used}
            self._catalogs[snapshots[-1].fingerprint] = self._world.catalog
        while len(snapshots) > MAX_FRAMES or (self._byte_count > MAX_BYTES and len(snapshots) > 1):
            self._byte_count -= snapshots.popleft().nbytes

    def find_nearest_frame(self, frame: int, later: bool) -> int | None:
        """Return the nearest saved frame at or before `frame`, or with `later` at or after it.

        None denotes the current frame.
        """
        past_frames = [
            snapshot.frame for snapshot in self._snapshots if snapshot.frame < self._world.frame
        ]
        if later or frame >= self._world.frame:
            return next((saved for saved in past_frames if saved >= frame), None)
        oldest_frame = past_frames[0] if past_frames else None
        return next((saved for saved in reversed(past_frames) if saved <= frame), oldest_frame)

    def restore_frame(self, frame: int) -> World:
        """Return a world at the saved frame nearest to `frame`, which may have been evicted."""
        return self._restore_snapshot(
            min(self._snapshots, key=lambda snapshot: abs(snapshot.frame - frame))
        )

    def iterate_worlds(self, max_count: int) -> Iterator[World]:
        """Yield the world at up to `max_count` of the saved frames, oldest first."""
        for snapshot in list(self._snapshots)[:: len(self) // max_count + 1]:
            yield self._restore_snapshot(snapshot)

    def _restore_snapshot(self, snapshot: Snapshot) -> World:
        catalog = self._catalogs[snapshot.fingerprint]
        if self._viewer_world is None or self._viewer_world.catalog is not catalog:
            self._viewer_world = self._create_viewer(catalog)
        if snapshot is not self._restored_snapshot:
            # A snapshot of fights is otherwise valid only in its own world.
            self._viewer_world._engine.fights_token = snapshot._fights_token
            self._viewer_world.restore(snapshot)
            self._restored_snapshot = snapshot
        return self._viewer_world
