"""A trained policy, with everything that determines its observations and actions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

PolicyFunction = Callable[[NDArray[np.float32], NDArray[np.int8]], Any]
"""Maps observations and action masks, with one row for each agent, to an action for each."""


@dataclass(frozen=True, eq=False)
class Policy:
    """The result of an environment's `create_policy`. It can be pickled if `function` can."""

    function: PolicyFunction
    encounter: str
    lineup: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    controlled: tuple[str, ...] = ()
    """The seats that it was trained in."""
    aligned: tuple[str, ...] = ()
    """The seats whose allies and enemies its observations have blocks for."""
    attribute_scales: Mapping[str, float] = field(default_factory=dict)
    observation_size: int = 0
    action_count: int = 0

    def __call__(self, observations: NDArray[np.float32], masks: NDArray[np.int8]) -> Any:
        return self.function(observations, masks)
