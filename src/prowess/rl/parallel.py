"""The PettingZoo environment: one fight, with an agent for each controlled fighter."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from prowess.arguments import check_integer
from prowess.assets import UnknownName
from prowess.assets.loading.loader import ProjectLike
from prowess.bake import Catalog
from prowess.rl.base import FightEnvBase
from prowess.rl.episodes import (
    EpisodeBatch,
    create_action_space,
    create_observation_space,
    load_catalog,
)

AgentDict = dict[str, Any]


class ParallelFightEnv(FightEnvBase, ParallelEnv):
    """A PettingZoo environment in which every fighter is an agent by default.

    A defeated agent stays until the fight ends, can only wait, and shares its team's reward. With
    `flat`, all agents have the same spaces, and action masks are in the infos. docs/agents.md
    describes the other options.
    """

    def __init__(
        self,
        project: Catalog | ProjectLike,
        encounter: str | None = None,
        *,
        flat: bool = False,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._adopt_episodes(
            EpisodeBatch(load_catalog(project), encounter, 1, **options), render_mode
        )
        agents = self._episodes.agents
        self.metadata["name"] = "prowess_fight_v0"
        self.possible_agents = list(self.names)
        self.agents: list[str] = []
        self._is_flat = flat
        self._sizes = {
            name: (agents.width, agents.choices)
            if flat
            else (len(self.features[name]), len(self.actions[name]))
            for name in self.names
        }
        self.action_spaces, self.observation_spaces = {}, dict[str, spaces.Space[Any]]()
        for name, (width, choices) in self._sizes.items():
            self.action_spaces[name] = create_action_space(agents, choices)
            box, mask_box = create_observation_space(width), spaces.Box(0, 1, (choices,), np.int8)
            self.observation_spaces[name] = (
                box if flat else spaces.Dict(observation=box, action_mask=mask_box)
            )

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def state(self) -> NDArray[np.float32]:
        return self._episodes.get_state()[0]

    def render(self) -> NDArray[np.uint8] | None:
        return next(iter(self._render_fights()), None)

    def _map_to_agents(self, values: Any) -> AgentDict:
        return dict(zip(self.names, values[0].tolist(), strict=True))

    def _build_observations_and_infos(
        self, all_observations: Any, masks: Any, outcomes: Any
    ) -> tuple[AgentDict, AgentDict]:
        observations, infos = AgentDict(), AgentDict()
        for index, (name, (width, choices)) in enumerate(self._sizes.items()):
            observation, mask = all_observations[0, index, :width], masks[0, index, :choices]
            infos[name] = {"outcome": int(outcomes[0, index])}
            if self._is_flat:
                observations[name], infos[name]["action_mask"] = observation, mask
            else:
                observations[name] = {"observation": observation, "action_mask": mask}
        return observations, infos

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[AgentDict, AgentDict]:
        buffers = self._episodes.reset(seed)
        self.agents = list(self.names)
        return self._build_observations_and_infos(*buffers, np.zeros((1, len(self.names))))

    def _convert_action(self, name: str, action: Any) -> Any:
        """Return the action padded to the batch's size. None waits."""
        choices, wait_index = self._sizes[name][1], self.actions[name].index("wait")
        if not self.inputs:
            index = wait_index if action is None else np.asarray(action)[()]
            return check_integer(index, f"The action of {name}", 0, choices - 1)
        size = len(self.inputs) + choices
        padded = np.zeros(len(self.inputs) + self._episodes.agents.choices)
        if action is None:
            padded[len(self.inputs) + wait_index] = 1
        elif np.shape(action) == (size,):
            padded[:size] = action
        else:
            raise ValueError(
                f"The action of {name} must have shape ({size},), not {np.shape(action)}."
            )
        return padded

    def step(self, actions: Mapping[str, Any]) -> tuple[AgentDict, ...]:
        """Step the fight. An agent that is missing from `actions` waits."""
        if not self.agents:
            if actions:
                raise RuntimeError("No fight is in progress. Call reset().")
            return {}, {}, {}, {}, {}
        for name in actions:
            if name not in self._sizes:
                raise UnknownName("agent", name, self.names)
        step = self._episodes.step([self._convert_action(it, actions.get(it)) for it in self.names])
        if self._episodes.has_ended[0]:
            self.agents = []
        observations, infos = self._build_observations_and_infos(*step[:2], step.outcomes)
        results = map(self._map_to_agents, (step.rewards, step.terminated, step.truncated))
        return observations, *results, infos
