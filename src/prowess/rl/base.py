"""What all the environments have in common: labels, policies, state, rendering and pickling."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from prowess.rl.episodes import EpisodeBatch, create_observation_space
from prowess.rl.rendering import FightRenderer
from prowess.world import Fights, Policy, PolicyFunction

RENDER_MODES = ["rgb_array"]


def _construct[T](cls: type[T], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> T:
    return cls(*arguments, **keywords)


class FightEnvBase:
    """As with Gymnasium's `EzPickle`, a copy is a new environment with the same arguments."""

    _constructor_arguments: tuple[tuple[Any, ...], dict[str, Any]]
    metadata: dict[str, Any]
    render_mode: str | None

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        instance = super().__new__(cls)
        instance._constructor_arguments = arguments, keywords
        return instance

    def __reduce__(self) -> tuple[Any, ...]:
        return _construct, (type(self), *self._constructor_arguments)

    def _adopt_episodes(self, episodes: EpisodeBatch, render_mode: str | None) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise ValueError(f"render_mode must be None or 'rgb_array', not {render_mode!r:.60}.")
        self._episodes, agents = episodes, episodes.agents
        self.names, self.features, self.actions = agents.names, agents.features, agents.actions
        self.inputs, self.state_features = agents.inputs, agents.state_features
        self.state_space = create_observation_space(len(agents.state_features))
        self.render_mode = render_mode
        self._renderer = FightRenderer(agents.fights) if render_mode else None
        steps_per_second = max(round(1 / (agents.frames * agents.fights.dt)), 1)
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": steps_per_second}

    @property
    def fights(self) -> Fights:
        if len(self._episodes.shards) > 1:
            raise AttributeError(
                "With several threads, `fights` are divided. Use `fights_by_thread`."
            )
        return self._episodes.agents.fights

    @property
    def fights_by_thread(self) -> list[Fights]:
        return [agents.fights for agents in self._episodes.shards]

    def create_policy(self, function: PolicyFunction) -> Policy:
        """Return `function` as a policy that is given this environment's observations anywhere."""
        return self._episodes.agents.create_policy(function)

    def _render_fights(self) -> list[NDArray[np.uint8]]:
        """Return an image of each fight, or with no `render_mode`, an empty list."""
        if self._renderer is None:
            return []
        return [
            self._renderer.render_fight(fights, index)
            for fights in self.fights_by_thread
            for index in range(len(fights))
        ]

    def close(self) -> None:
        self._episodes.close()
