"""The mapping in which resumable ability code keeps its progress."""

from collections import UserDict
from typing import Any

import numpy as np


class SavedNumbers(UserDict[str, Any]):
    """Each assignment is validated, so that an invalid value cannot make a later save fail."""

    def __setitem__(self, key: str, value: Any) -> None:
        if isinstance(value, np.number | np.bool_):
            value = value.item()
        if not isinstance(key, str) or not isinstance(value, int | float):
            raise TypeError(
                f"run.state maps strings to numbers, not {key!r:.40} to {value!r:.60}. "
                "For an actor, store its id."
            )
        if isinstance(value, int) and value.bit_length() > 64:
            raise ValueError(
                f"run.state[{key!r:.40}] has {value.bit_length()} bits; the limit is 64."
            )
        self.data[key] = value

    def __ior__(self, other: Any) -> SavedNumbers:  # type: ignore[misc, override]
        self.update(other)
        return self
