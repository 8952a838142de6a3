"""The Gymnasium environment of one agent in one fight."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from prowess.assets.loading.loader import ProjectLike
from prowess.bake import Catalog
from prowess.rl.base import RENDER_MODES, FightEnvBase
from prowess.rl.episodes import (
    EpisodeBatch,
    check_seed,
    create_action_space,
    create_observation_space,
    load_catalog,
)
from prowess.world import Lineup

Array = NDArray[Any]


class FightEnv(FightEnvBase, gymnasium.Env[Array, Any]):
    """One agent in one fight, by default the encounter's first fighter."""

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(
        self,
        project: Catalog | ProjectLike,
        encounter: str | None = None,
        *,
        controlled: str | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        catalog = load_catalog(project)
        if controlled is None:
            controlled = Lineup(catalog, encounter, options.get("lineup")).seats[0].name
        episodes = EpisodeBatch(catalog, encounter, 1, controlled=controlled, **options)
        self._adopt_episodes(episodes, render_mode)
        self._agents = agents = episodes.agents
        if len(agents.names) > 1:
            raise ValueError(
                f"FightEnv controls one fighter, not {len(agents.names)}. "
                f"Choose from {', '.join(agents.names):.200}, "
                "or use ParallelFightEnv or VectorFightEnv."
            )
        self.observation_space = create_observation_space(agents.width)
        self.action_space = create_action_space(agents, agents.choices)
        self._mask: NDArray[np.int8] = agents.observe().masks[0, 0]
        self._steps_left: float = 0  # in the current episode

    def action_masks(self) -> NDArray[np.bool_]:
        """Return the current action mask. Maskable learners look for a method of this name."""
        return self._mask.astype(bool)

    def state(self) -> NDArray[np.float32]:
        return self._episodes.get_state()[0]

    def render(self) -> Any:
        return next(iter(self._render_fights()), None)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=None if seed is None else check_seed(seed))
        observations, masks = self._episodes.reset(seed)
        self._mask, self._steps_left = masks[0, 0], self._episodes.max_episode_steps or np.inf
        return observations[0, 0], {"action_mask": self._mask, "outcome": 0}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not self._steps_left:
            raise RuntimeError("No fight is in progress. Call reset().")
        observation, mask, reward, terminated, truncated, outcome = self._agents.step_single(action)
        self._mask, self._steps_left = mask, self._steps_left - 1
        truncated = truncated or not self._steps_left
        if terminated or truncated:
            self._steps_left = 0
        return observation, reward, terminated, truncated, {"action_mask": mask, "outcome": outcome}
