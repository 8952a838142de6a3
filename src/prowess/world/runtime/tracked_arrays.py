"""A game's own arrays, which are copied, hashed and saved with the world."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ARRAY_COLUMN_PREFIX = "arrays."


class StoredArray(NamedTuple):
    signature: str  # the array's dtype and shape. It is compared and displayed, never parsed
    bytes: NDArray[np.uint8]


def _get_signature(array: NDArray[Any]) -> str:
    return f"{array.dtype.descr if array.dtype.names else array.dtype.str} {array.shape}"


def _view_as_raw_items(array: NDArray[Any]) -> NDArray[np.void]:
    """View the items as raw bytes. A copy of records would leave their padding uninitialised."""
    return array.view(f"V{array.itemsize}")


def _copy_into(array: NDArray[Any], stored_array: StoredArray) -> None:
    items = _view_as_raw_items(array)
    items[...] = stored_array.bytes.view(items.dtype).reshape(array.shape)


def _check_compatibility(name: str, array: NDArray[Any], stored: StoredArray) -> None:
    if stored.signature != _get_signature(array) or len(stored.bytes) != array.nbytes:
        raise ValueError(
            f"The tracked array {name!r} was stored as {stored.signature!r:.80}, but is now "
            f"{_get_signature(array)!r}. Give it the same type and shape, or untrack it."
        )
    if not array.flags.writeable:
        raise ValueError(f"The array {name!r} is read-only, so it cannot be restored.")


class TrackedArrays:
    """The tracked arrays. A loaded array counts as state even before the game calls `track`."""

    def __init__(self) -> None:
        self.arrays: dict[str, NDArray[Any]] = {}
        self._unclaimed_arrays: dict[str, StoredArray] = {}

    def add_array(self, name: str, array: NDArray[Any]) -> None:
        if not isinstance(name, str) or not name or not name.isprintable():
            raise TypeError(f"A tracked array's name must be a printable string, not {name!r:.60}.")
        if not isinstance(array, np.ndarray) or array.dtype.hasobject or not array.itemsize:
            raise TypeError(f"track() takes a NumPy array without objects, not {array!r:.60}.")
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError(f"{name!r} is a masked array. Track its `data` and `mask` separately.")
        array = np.asarray(array)
        if not array.flags.writeable:
            raise ValueError(f"The array {name!r} is read-only, so it could not be restored.")
        if name in self._unclaimed_arrays:
            _check_compatibility(name, array, self._unclaimed_arrays[name])
            _copy_into(array, self._unclaimed_arrays.pop(name))
        self.arrays[name] = array

    def remove_array(self, name: str) -> None:
        if self.arrays.pop(name, None) is None and self._unclaimed_arrays.pop(name, None) is None:
            raise ValueError(f"No array named {name!r} is tracked.")

    def copy_arrays(self) -> dict[str, StoredArray]:
        return self._unclaimed_arrays | {
            name: StoredArray(
                _get_signature(array), _view_as_raw_items(array).flatten().view(np.uint8)
            )
            for name, array in self.arrays.items()
        }

    def export_columns(self) -> dict[str, NDArray[Any]]:
        return {
            ARRAY_COLUMN_PREFIX + name: stored_array.bytes
            for name, stored_array in self.copy_arrays().items()
        }

    def get_signatures(self) -> dict[str, str]:
        unclaimed = {
            name: stored_array.signature for name, stored_array in self._unclaimed_arrays.items()
        }
        return unclaimed | {name: _get_signature(array) for name, array in self.arrays.items()}

    def check_compatibility(self, stored: dict[str, StoredArray]) -> None:
        for name in stored.keys() & self.arrays.keys():
            _check_compatibility(name, self.arrays[name], stored[name])

    def restore_arrays(self, stored: dict[str, StoredArray]) -> None:
        """Call after `check_compatibility`. Arrays that are not in `stored` are left unchanged."""
        self._unclaimed_arrays = {}
        for name, stored_array in stored.items():
            if name in self.arrays:
                _copy_into(self.arrays[name], stored_array)
            else:
                self._unclaimed_arrays[name] = stored_array
