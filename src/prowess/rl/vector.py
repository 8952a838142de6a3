"""The Gymnasium vector environment: a batch of fights."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from prowess.arguments import check_booleans, check_integer
from prowess.assets.loading.loader import ProjectLike
from prowess.bake import Catalog
from prowess.rl.base import RENDER_MODES, FightEnvBase
from prowess.rl.episodes import (
    Buffers,
    EpisodeBatch,
    create_action_space,
    create_observation_space,
    load_catalog,
)
from prowess.world import Lineup

Array = NDArray[Any]


class VectorFightEnv(FightEnvBase, VectorEnv[Array, Array, Array]):
    """A vector environment of `num_envs` agents, stepped together in one kernel call.

    The agents are the first team by default. The agents of one fight occupy consecutive rows, in
    the order of `names`. docs/agents.md describes the options.
    """

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(
        self,
        project: Catalog | ProjectLike,
        encounter: str | None = None,
        num_envs: int = 1,
        *,
        controlled: Iterable[str] | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        catalog = load_catalog(project)
        lineup = Lineup(catalog, encounter, options.get("lineup"))
        seats = lineup.find_agent_indices(lineup.teams[0] if controlled is None else controlled)
        names = [lineup.seats[index].name for index in seats]
        self.num_envs = check_integer(num_envs, "num_envs", 1)
        fight_count, remainder = divmod(self.num_envs, len(names))
        if remainder:
            raise ValueError(
                f"Each fight has {len(names)} agents ({', '.join(names):.200}), so "
                f"num_envs must be a multiple of that, not {num_envs}."
            )
        mode = AutoresetMode(autoreset_mode)
        episodes = EpisodeBatch(
            catalog, encounter, fight_count, controlled=names, autoreset_mode=mode, **options
        )
        self._adopt_episodes(episodes, render_mode)
        self.metadata["autoreset_mode"] = mode
        self.single_observation_space = create_observation_space(episodes.agents.width)
        self.single_action_space = create_action_space(episodes.agents, episodes.agents.choices)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def _view_buffers(self, out: Buffers | None) -> Buffers | None:
        """Return views of the caller's buffers that are indexed by fight and agent."""
        if out is None:
            return None
        agents, shape = self._episodes.agents, (self._episodes.fight_count, len(self.names), -1)
        agents.check_buffers(out, (self.num_envs,))
        return out[0].reshape(shape), out[1].reshape(shape)

    def _build_info(self, masks: Array, outcomes: Array) -> dict[str, Any]:
        return {
            "action_mask": masks.reshape(self.num_envs, -1),
            "_action_mask": np.ones(self.num_envs, bool),
            "outcome": outcomes.reshape(-1).astype(np.int64),
            "_outcome": np.ones(self.num_envs, bool),
        }

    def _select_fights(self, reset_mask: Any) -> Array:
        rows = check_booleans(reset_mask, self.num_envs, "reset_mask")
        rows = np.broadcast_to(rows, self.num_envs).reshape(-1, len(self.names))
        if (rows != rows[:, :1]).any():
            raise ValueError(
                f"reset_mask must be equal for the {len(self.names)} agents of a fight."
            )
        return rows[:, 0]

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None, out: Buffers | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """`out` is a pair of arrays that receive the observations and the action masks."""
        reset_mask = (options or {}).get("reset_mask")
        selection = None if reset_mask is None else self._select_fights(reset_mask)
        observations, masks = self._episodes.reset(seed, selection, self._view_buffers(out))
        super().reset(seed=None if seed is None else int(self.fights_by_thread[0].seeds[0]))
        info = self._build_info(masks, np.zeros(self.num_envs))
        return observations.reshape(self.num_envs, -1), info

    def step(
        self, actions: Array, *, out: Buffers | None = None
    ) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        step = self._episodes.step(actions, self._view_buffers(out))
        terminated, truncated = step.terminated.reshape(-1), step.truncated.reshape(-1)
        info = self._build_info(step.masks, step.outcomes)
        final_observations = self._episodes.final_observations
        if final_observations is not None and (has_ended := terminated | truncated).any():
            rows = final_observations.reshape(self.num_envs, -1)
            info["final_obs"] = np.full(self.num_envs, None, object)
            for index in np.flatnonzero(has_ended):
                info["final_obs"][index] = rows[index]
            info["final_info"] = {"outcome": info["outcome"], "_outcome": has_ended}
            info["_final_obs"] = info["_final_info"] = has_ended
        observations = step.observations.reshape(self.num_envs, -1)
        return observations, step.rewards.reshape(-1), terminated, truncated, info

    def state(self) -> NDArray[np.float32]:
        """Return the global state, with one row for each fight."""
        return self._episodes.get_state()

    def render(self) -> tuple[Any, ...] | None:
        """Return an image for each of the `num_envs`. The agents of a fight share one."""
        return tuple(image for image in self._render_fights() for _ in self.names) or None

    def close(self, **kwargs: Any) -> None:
        FightEnvBase.close(self)
        VectorEnv.close(self, **kwargs)
