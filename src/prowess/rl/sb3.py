"""A Stable-Baselines3 `VecEnv` over one batch of fights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from prowess.assets.loading.loader import ProjectLike
from prowess.bake import Catalog
from prowess.rl.vector import VectorFightEnv

try:
    from stable_baselines3.common.vec_env import VecEnv
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "FightVecEnv needs Stable-Baselines3: pip install stable-baselines3", name=error.name
    ) from error

Array = NDArray[Any]


class FightVecEnv(VecEnv):
    """Takes the arguments of `VectorFightEnv`, which is its attribute `envs`.

    sb3-contrib's `MaskablePPO` reads its action masks.
    """

    def __init__(
        self,
        project: Catalog | ProjectLike,
        encounter: str | None = None,
        num_envs: int = 1,
        **options: Any,
    ) -> None:
        self.envs = envs = VectorFightEnv(
            project, encounter, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options
        )
        self.create_policy = envs.create_policy
        super().__init__(num_envs, envs.single_observation_space, envs.single_action_space)
        self._masks: Array = np.zeros((num_envs, 0), np.int8)
        self._actions: Array = np.zeros(0)

    def reset(self) -> Array:
        observations, info = self.envs.reset(seed=self._seeds)
        self._masks = info["action_mask"]
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        self._masks, dones = info["action_mask"], terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for index in np.flatnonzero(dones):
            infos[index] = {
                "terminal_observation": info["final_obs"][index],
                "TimeLimit.truncated": bool(truncated[index] and not terminated[index]),
                "outcome": int(info["outcome"][index]),
                "is_success": bool(info["outcome"][index] == 1),
            }
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> NDArray[np.bool_]:
        return self._masks.astype(bool)

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[Array | None]:
        return self.envs.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        value = getattr(self if attr_name == "action_masks" else self.envs, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Set an attribute of the batch, which all the `num_envs` share."""
        setattr(self.envs, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any
    ) -> list[Any]:
        """Call a method of the batch once. `action_masks` returns each agent's own row."""
        if method_name == "action_masks":
            return list(self.action_masks()[list(self._get_indices(indices))])
        result = getattr(self.envs, method_name)(*arguments, **keywords)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
