"""Writable views of the bodies, which become read-only when the table is reallocated.

`np.asarray` of a view is a plain array that cannot be revoked, so a write through it to the old
memory is detected by comparison instead.
"""

from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary, ref

import numpy as np
from numpy.typing import NDArray

from prowess.world.runtime.buffers import Buffer


class LiveView(np.ndarray[Any, Any]):
    """A view that registers itself and the views derived from it."""

    _registry: ExportedArrays | None = None

    def __array_finalize__(self, original: Any) -> None:
        registry = getattr(original, "_registry", None)
        if registry is not None and np.may_share_memory(self, original):
            registry.add_view(self)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if array is self and self._registry is not None:  # an in-place operation
            self._registry.on_write()
        if return_scalar:
            return array[()]
        return array if array is self else np.asarray(array)

    def __setitem__(self, key: Any, value: Any) -> None:
        if self._registry is not None and not self.flags.writeable:
            raise ValueError(
                "This array is read-only. A view of `world.arrays` becomes read-only when the "
                "world reallocates its tables: read `world.arrays` again."
            )
        if self._registry is not None:
            self._registry.on_write()
        super().__setitem__(key, value)


class ExportedArrays:
    """The game's live views of the bodies at one address."""

    def __init__(self, bodies: Buffer, on_write: Callable[[], None]) -> None:
        self.on_write = on_write
        self._views: WeakValueDictionary[int, LiveView] = WeakValueDictionary()
        self.stale_copies: dict[int, tuple[ref[NDArray[np.uint8]], bytes]] = {}
        """By address: old memory that the game still references, and its last contents."""
        self._export_memory(bodies)

    def _export_memory(self, bodies: Buffer) -> None:
        self._address = bodies.address
        # Through a memoryview, so that this array is the `base` of every view derived from it.
        self.memory: NDArray[np.uint8] = np.frombuffer(bodies.bytes.data, np.uint8)

    def add_view(self, array: NDArray[Any]) -> LiveView:
        view = array if isinstance(array, LiveView) else array.view(LiveView)
        view._registry, self._views[id(view)] = self, view
        return view

    def revoke_stale_views(self, bodies: Buffer) -> None:
        """Make every view read-only if `bodies` has moved."""
        if bodies.address == self._address:
            return
        for view in list(self._views.values()):
            view.flags.writeable = False
        self._views.clear()
        old_address, old_memory = self._address, ref(self.memory)
        self._export_memory(bodies)
        self.stale_copies.pop(bodies.address, None)  # a failed reload returns to its old tables
        if (memory := old_memory()) is not None:
            self.stale_copies[old_address] = old_memory, memory.tobytes()

    def check_stale_writes(self) -> None:
        """Raise ValueError, once for each write, if old memory has changed since the last check."""
        for address, (reference, contents) in list(self.stale_copies.items()):
            if (memory := reference()) is None:
                del self.stale_copies[address]
            elif (new_contents := memory.tobytes()) != contents:
                self.stale_copies[address] = reference, new_contents
                raise ValueError(
                    "A write through an array derived from `world.arrays` had no effect, because "
                    "the world has reallocated its tables since: read `world.arrays` again."
                )
