"""Wait rows for ability code, appended after the catalog's in one world's `waits` table."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from prowess.kernel.layout.catalog import Wait
from prowess.kernel.layout.enums import QUERY_TRUE
from prowess.world.runtime.engine import Engine

MIN_GROWTH_ROWS = 64


class WaitDefinition(NamedTuple):
    wait_type: int
    asset_index: int
    amount: float
    repeats: bool
    description: str


class WaitPool:
    """Allocates wait rows, and maps each row in use to its callback."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._buffer = engine.shared["waits"]
        self._descriptions = engine.wait_descriptions = list(engine.catalog.wait_descriptions)
        self._free_indices: list[int] = []
        self._rows: Sequence[Wait] = ()
        self.callbacks: dict[int, Callable[[int], None]] = {}

    def _grow_table(self) -> None:
        old_count, buffer = len(self._descriptions), self._buffer
        self._descriptions += [""] * (old_count + MIN_GROWTH_ROWS)
        new_count = len(self._descriptions)
        self._free_indices += reversed(range(old_count, new_count))
        buffer.resize(new_count, old_count)
        buffer.rows["require"][old_count:] = QUERY_TRUE
        self._rows = (buffer.item_type * new_count).from_buffer(buffer.bytes)
        self._engine.storage.update_table_pointers()

    def allocate_row(
        self,
        callback: Callable[[int], None],
        wait_type: int,
        asset_index: int,
        amount: float,
        repeats: bool,
        description: str,
    ) -> int:
        """Define a wait, and return its row index. `callback` receives that index."""
        if not self._free_indices:
            self._grow_table()
        wait_index = self._free_indices.pop()
        self.callbacks[wait_index], self._descriptions[wait_index] = callback, description
        row = self._rows[wait_index]
        row.kind, row.asset_index, row.repeat = wait_type, asset_index, repeats
        row.amount.constant = amount
        return wait_index

    def free_row(self, wait_index: int) -> None:
        del self.callbacks[wait_index]
        self._free_indices.append(wait_index)

    def get_definition(self, wait_index: int) -> WaitDefinition:
        row = self._rows[wait_index]
        return WaitDefinition(
            row.kind,
            row.asset_index,
            row.amount.constant,
            row.repeat,
            self._descriptions[wait_index],
        )

    def enable_repeat(self, wait_index: int) -> None:
        self._rows[wait_index].repeat = True
