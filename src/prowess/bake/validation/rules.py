"""The rules that a catalog field can be declared with. Each returns a mask of the valid values."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from prowess.bake.catalog import Catalog
from prowess.kernel.layout.enums import NONE

Array = NDArray[Any]


class Rule(Protocol):
    def find_valid(self, values: Array, rows: Array, catalog: Catalog) -> Array: ...


def count_items(catalog: Catalog, name: str) -> int:
    """Return the length of the table or, failing that, the name list `name`."""
    return len(catalog.tables[name] if name in catalog.tables else getattr(catalog, name))


@dataclass(frozen=True)
class Between:
    low: float = -math.inf
    high: float = math.inf

    def find_valid(self, values: Array, rows: Array, catalog: Catalog) -> Array:
        return (values >= self.low) & (values <= self.high)


@dataclass(frozen=True)
class Member:
    enum: type[IntEnum]

    def find_valid(self, values: Array, rows: Array, catalog: Catalog) -> Array:
        return np.isin(values, list(self.enum))


@dataclass(frozen=True)
class Index:
    """An index into `table`. With `optional`, NONE is valid too; `low` allows other sentinels."""

    table: str
    optional: bool = False
    low: int = 0

    def find_valid(self, values: Array, rows: Array, catalog: Catalog) -> Array:
        low = NONE if self.optional else self.low
        return (values >= low) & (values < count_items(catalog, self.table))


@dataclass(frozen=True)
class Key:
    """A variable key: a caller value, or with `allows_term` a term."""

    allows_term: bool = False

    def find_valid(self, values: Array, rows: Array, catalog: Catalog) -> Array:
        stop = len(catalog.tables["terms"]) if self.allows_term else 0
        return (values >= -len(catalog.values)) & (values < stop)


@dataclass(frozen=True)
class FirstRow:
    """The first of `size` rows of `table`. `size` is a count, or a table whose length is used."""

    table: str
    size: int | str

    def find_valid(self, values: Array, rows: Array, catalog: Catalog) -> Array:
        size = count_items(catalog, self.size) if isinstance(self.size, str) else self.size
        return (values >= 0) & (values <= count_items(catalog, self.table) - size)


@dataclass(frozen=True)
class Rows:
    """A range of `table`, whose rows are all valid by `item` if that is set."""

    table: str
    item: Rule | None = None

    def find_valid(self, values: Array, rows: Array, catalog: Catalog) -> Array:
        table, starts, stops = catalog.tables[self.table], values["start"], values["stop"]
        is_valid: Array = (starts >= 0) & (starts <= stops) & (stops <= len(table))
        if self.item is None or not is_valid.all():
            return is_valid
        invalid_counts = np.append(0, np.cumsum(~self.item.find_valid(table, table, catalog)))
        return invalid_counts[starts] == invalid_counts[stops]


class Ids(Rows):
    def __init__(self, item: Rule) -> None:
        super().__init__("ids", item)


@dataclass(frozen=True)
class ByKind:
    """The rule depends on the row's `field`. With no rule, the kernel does not read the value."""

    field: str
    rules: dict[Any, Rule | None]

    def find_valid(self, values: Array, rows: Array, catalog: Catalog) -> Array:
        is_valid = np.zeros(len(rows), bool)
        for kind, rule in self.rules.items():
            if (mask := rows[self.field] == kind).any():
                is_valid[mask] = rule is None or rule.find_valid(values[mask], rows[mask], catalog)
        return is_valid
