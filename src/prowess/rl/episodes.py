"""Seeding, restarts and threads for a batch of fights, shared by the environments."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from prowess.arguments import Integers, check_integer
from prowess.assets.loading.loader import ProjectLike
from prowess.bake import Catalog
from prowess.loading import load
from prowess.world import Agents, StepResult, count_usable_cores

MAX_SEED = 2**62 - 1
SEED_STRIDE = 0x278DDE6E5FD29F05  # 2^62 / golden ratio: sequences of nearby seeds never overlap
MIN_FIGHTERS_PER_THREAD = 256  # with fewer, waking a thread costs more than it saves

Mask = NDArray[np.bool_]
Buffers = tuple[NDArray[np.float32], NDArray[np.int8]]


def load_catalog(project: Catalog | ProjectLike) -> Catalog:
    return project if isinstance(project, Catalog) else load(project)


def create_observation_space(feature_count: int) -> spaces.Box:
    return spaces.Box(-Agents.LARGEST, Agents.LARGEST, (feature_count,), np.float32)


def create_action_space(agents: Agents, action_count: int) -> spaces.Space[Any]:
    if not agents.inputs:
        return spaces.Discrete(action_count)
    return spaces.Box(-1.0, 1.0, (len(agents.inputs) + action_count,), np.float32)


def check_seed(seed: Any) -> int:
    """Return `seed` as a Python integer. As in Gymnasium, it may be of any size."""
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"A seed must be None or an integer of at least 0, not {seed!r:.60}.")
    return int(seed)


def reduce_seed(seed: int) -> int:
    """Hash a seed that does not fit a fight's, so that its high bits still count."""
    if seed <= MAX_SEED:
        return seed
    return int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]) & MAX_SEED


class EpisodeBatch:
    """A batch of fights, divided among `threads` worlds. No result depends on that division."""

    def __init__(
        self,
        catalog: Catalog,
        encounter: str | None,
        fight_count: int,
        *,
        threads: int | None = 1,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode = AutoresetMode.DISABLED,
        **options: Any,
    ) -> None:
        if threads is None:
            fighter_count = len(Agents(catalog, encounter, 1, **options).fights.seats) * fight_count
            threads = min(count_usable_cores(), max(fighter_count // MIN_FIGHTERS_PER_THREAD, 1))
        shard_count = min(check_integer(threads, "threads", 1, 1024), fight_count)
        bounds = [fight_count * index // shard_count for index in range(shard_count + 1)]
        self._spans = [slice(*pair) for pair in pairwise(bounds)]
        self.shards = [
            Agents(catalog, encounter, span.stop - span.start, **options) for span in self._spans
        ]
        self.agents, self.fight_count = self.shards[0], fight_count
        self.autoreset_mode = autoreset_mode
        self.max_episode_steps = (
            None
            if max_episode_steps is None
            else check_integer(max_episode_steps, "max_episode_steps", 1)
        )
        self._executor = ThreadPoolExecutor(shard_count - 1) if shard_count > 1 else None
        self._shape = (fight_count, len(self.agents.names))
        self._seeds: Integers = np.random.default_rng().integers(MAX_SEED, size=fight_count)
        self._step_counts = np.zeros(fight_count, np.int64)
        self.has_ended: Mask = np.zeros(fight_count, bool)
        self.is_started = False
        self.final_observations: NDArray[np.float32] | None = None
        """With SAME_STEP, the last observations of the fights that the last step restarted."""

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown()
            self._executor = None

    def _map_shards[T](self, function: Callable[[Agents, slice], T]) -> list[T]:
        if self._executor is None:
            return list(map(function, self.shards, self._spans, strict=True))
        futures = [
            self._executor.submit(function, *pair)
            for pair in zip(self.shards[1:], self._spans[1:], strict=True)
        ]
        try:
            first_result = function(self.shards[0], self._spans[0])
        finally:
            results = [future.result() for future in futures]
        return [first_result, *results]

    def _allocate_buffers(self) -> Buffers:
        return (
            np.empty((*self._shape, self.agents.width), np.float32),
            np.empty((*self._shape, self.agents.choices), np.int8),
        )

    def _set_seeds(self, seed: Any, selection: Mask) -> None:
        """Seed fight `i` with `seed + i` or `seed[i]`. With None, advance its seed sequence."""
        indices = np.flatnonzero(selection)
        seeds = (self._seeds[indices] + SEED_STRIDE) & MAX_SEED
        if seed is not None and np.ndim(seed) == 0:
            first_seed = check_seed(np.asarray(seed, object)[()])
            seeds[:] = [reduce_seed(first_seed + index) for index in indices.tolist()]
        elif seed is not None:
            seed_list = list(seed)
            if len(seed_list) == self.fight_count * self._shape[1]:
                seed_list = seed_list[:: self._shape[1]]
            if len(seed_list) != self.fight_count:
                raise ValueError(
                    f"Expected {self.fight_count:,} seeds, one for each fight, not {len(seed):,}."
                )
            for position, index in enumerate(indices.tolist()):
                if seed_list[index] is not None:
                    seeds[position] = reduce_seed(check_seed(seed_list[index]))
        self._seeds[indices] = seeds

    def _restart_shard(self, agents: Agents, span: slice, selection: Mask, out: Buffers) -> None:
        indices = np.flatnonzero(selection[span])
        if len(indices):
            agents.reset(indices, self._seeds[span][indices], (out[0][span], out[1][span]))
            self._step_counts[span][indices] = 0

    def reset(
        self, seed: Any = None, selection: Mask | None = None, out: Buffers | None = None
    ) -> Buffers:
        """Restart the selected fights, by default all, and return the observations of all."""
        is_partial = selection is not None and self.is_started
        restarted = (
            selection if is_partial and selection is not None else np.ones(self.fight_count, bool)
        )
        buffers = out or self._allocate_buffers()
        self._set_seeds(seed, restarted)

        def reset_shard(agents: Agents, span: slice) -> None:
            if is_partial:
                agents.observe((buffers[0][span], buffers[1][span]))
            self._restart_shard(agents, span, restarted, buffers)

        self._map_shards(reset_shard)
        self.has_ended &= ~restarted
        self.is_started = True
        return buffers

    def step(self, actions: Any, out: Buffers | None = None) -> StepResult:
        if not self.is_started:
            raise RuntimeError("Call reset() before step().")
        if self.autoreset_mode is AutoresetMode.DISABLED and self.has_ended.any():
            raise RuntimeError("A fight is over. Call reset() before step().")
        buffers, actions = out or self._allocate_buffers(), np.asarray(actions)
        if len(self.shards) > 1:
            actions = self._split_actions(actions)
        is_same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        self.final_observations = np.empty_like(buffers[0]) if is_same_step else None

        def step_shard(agents: Agents, span: slice) -> StepResult:
            shard_actions = actions if len(self.shards) == 1 else actions[span]
            step = agents.step(shard_actions, (buffers[0][span], buffers[1][span]))
            self._end_episodes(agents, span, step, buffers)
            return step

        steps = self._map_shards(step_shard)
        if len(steps) == 1:
            return steps[0]._replace(observations=buffers[0], masks=buffers[1])
        return StepResult(*buffers, *map(np.concatenate, list(zip(*steps, strict=True))[2:]))

    def _split_actions(self, actions: NDArray[Any]) -> NDArray[Any]:
        """Validate the actions before any world steps, and index them by fight."""
        self.agents.check_actions(actions, self._shape[0] * self._shape[1])
        return actions.reshape(self.fight_count, -1, actions.shape[-1] if self.agents.inputs else 1)

    def _end_episodes(self, agents: Agents, span: slice, step: StepResult, out: Buffers) -> None:
        """Truncate long episodes, and restart fights as `autoreset_mode` requires."""
        if self.max_episode_steps is not None:
            self._step_counts[span] += 1
            step.truncated[self._step_counts[span] >= self.max_episode_steps] = True
        has_ended = self.has_ended[span]
        if self.autoreset_mode is AutoresetMode.NEXT_STEP and has_ended.any():
            indices = np.flatnonzero(has_ended)
            for array in step[2:]:
                array[indices] = 0
            self._restart_ended(agents, span, out)
        np.logical_or(step.terminated[:, 0], step.truncated[:, 0], out=has_ended)
        if self.final_observations is not None and has_ended.any():
            self.final_observations[span][has_ended] = step.observations[has_ended]
            self._restart_ended(agents, span, out)

    def _restart_ended(self, agents: Agents, span: slice, out: Buffers) -> None:
        seeds, has_ended = self._seeds[span], self.has_ended[span]
        seeds[has_ended] = (seeds[has_ended] + SEED_STRIDE) & MAX_SEED
        self._restart_shard(agents, span, self.has_ended, out)

    def get_state(self) -> NDArray[np.float32]:
        return np.concatenate([agents.get_state() for agents in self.shards])
