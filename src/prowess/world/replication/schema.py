"""The quantised fields of a replicated entity (an actor or a projectile), and who may read each."""

from collections.abc import Mapping
from enum import IntEnum, auto
from typing import Any, Literal

import numpy as np

from prowess.assets import UnknownName
from prowess.bake import Catalog
from prowess.bake.catalog import Names
from prowess.kernel.layout.enums import FLICKS_PER_SECOND, NONE
from prowess.kernel.layout.state import REPLICA_OWN_SLOT, SLOT_BITS
from prowess.world.state.schema import Array

Visibility = Literal["public", "team", "owner"]

OWN_SLOT = REPLICA_OWN_SLOT
POSITION_STEPS = 64
YAW_STEPS = 1024
_MAX_FLOAT32 = float(np.finfo(np.float32).max)
FLICKS_PER_MILLISECOND = FLICKS_PER_SECOND // 1000
PROJECTILE_KEY = 1 << 36
"""An actor's key is its `number`. A projectile's is this plus its id."""
LIST_WIDTHS = (8, 5, 8, 2)
"""The integers in a row of each list: effects, running abilities, playbacks and tag counts."""
SOURCE_COLUMN = 2  # of an effect row


class Access(IntEnum):
    """A viewer reads each field whose access is at most the viewer's own for that entity."""

    PUBLIC = 0
    TEAM = 1
    OWNER = 2


class Column(IntEnum):
    """The fixed fields. Attributes and tags follow them."""

    KIND = 0  # plus 1; for a projectile, its delivery
    Y = auto()
    TEAM = auto()
    ZONE = auto()
    RADIUS = auto()
    DISABLED = auto()
    SEAT = auto()  # plus 1
    OWNER = auto()  # an actor's number; for a projectile, its source's
    AIMS_AT_POINT = auto()
    AIM_X = auto()
    AIM_Z = auto()
    ABILITY = auto()  # this and the next two: projectiles only
    SPEED = auto()
    RANGE = auto()


def get_numbers(ids: Any) -> Any:
    """Return the spawn number of each actor id. Unlike ids, numbers match on every machine."""
    return ids >> SLOT_BITS


def create_ids(numbers: Any, slots: Any) -> Any:
    return numbers << SLOT_BITS | slots


def find_sorted(sorted_keys: Array, keys: Array) -> tuple[Array, Array]:
    """Return an index in `sorted_keys` for each of `keys`, and a mask of those that were found."""
    if len(sorted_keys) == 0:
        return np.zeros(len(keys), np.intp), np.zeros(len(keys), bool)
    indices = np.minimum(sorted_keys.searchsorted(keys), len(sorted_keys) - 1)
    return indices, sorted_keys[indices] == keys


def encode_floats(values: Array) -> Array:
    """Round finite `values` to 32 bits, and return those. Reversed bytes make most codes small."""
    try:
        with np.errstate(over="raise"):
            rounded = values.astype(np.float32)
    except FloatingPointError:
        rounded = values.clip(-_MAX_FLOAT32, _MAX_FLOAT32).astype(np.float32)
    return rounded.view(np.int32).byteswap(inplace=True)


def decode_floats(codes: Array) -> Array:
    with np.errstate(invalid="ignore"):  # a signalling NaN, which validation rejects
        return codes.astype("<i4").view(">f4").astype(float)


def quantize_positions(values: Array) -> Array:
    steps: Array = np.rint(values.clip(-3e7, 3e7) * POSITION_STEPS).astype(np.int32)
    return steps


def _parse_access(name: str, visibility: Any) -> Access:
    choices = [access.name.lower() for access in Access]
    if visibility not in choices:
        raise UnknownName(f"visibility of {name}", visibility, choices)
    return Access[visibility.upper()]


def _read_access(names: Names, visibilities: Mapping[str, Visibility], access: Array) -> Array:
    for name, visibility in visibilities.items():
        access[names.id(name)] = _parse_access(name, visibility)
    return access


class EntitySchema:
    """The columns of an entity under one catalog, and the access that each name requires.

    Cooldowns are owner-only by default. A tag defaults to the access of the effects that grant it,
    and a listed tag covers its children.
    """

    def __init__(
        self,
        catalog: Catalog,
        attributes: Mapping[str, Visibility],
        tags: Mapping[str, Visibility],
        effects: Mapping[str, Visibility],
    ) -> None:
        self.catalog = catalog
        tables, attribute_count = catalog.tables, len(catalog.attributes)
        self.attribute_access = _read_access(
            catalog.attributes, attributes, np.zeros(attribute_count, np.int8)
        )
        # The last entry of this and of `tag_access` is for the index NONE.
        effect_access = np.zeros(len(catalog.effects) + 1, np.int8)
        cooldowns = tables["abilities"]["cooldown"]
        effect_access[cooldowns[cooldowns != NONE]] = Access.OWNER
        self.effect_access = _read_access(catalog.effects, effects, effect_access)
        self.tag_access = self._compute_tag_access(tags)

        self.tag_word_count = -(-(len(catalog.tags) + len(catalog.states)) // 32)
        self.current_columns = slice(len(Column), len(Column) + attribute_count)
        self.base_columns = slice(len(Column) + attribute_count, len(Column) + 2 * attribute_count)
        self.first_tag_column = self.base_columns.stop
        bit_access = np.full(32 * self.tag_word_count, NONE)
        state_access = self.tag_access[
            [catalog.tags.ids.get(name, NONE) for name in catalog.states]
        ]
        bit_access[: len(catalog.tags) + len(state_access)] = [*self.tag_access[:-1], *state_access]
        self.tag_masks = np.array(
            [np.packbits(bit_access == access, bitorder="little").view("<i4") for access in Access]
        )
        """For each access, the words of the tag bits that require exactly that access."""
        fixed_access = np.zeros(len(Column), np.int8)
        fixed_access[Column.AIMS_AT_POINT : Column.AIM_Z + 1] = Access.TEAM
        tag_word_access = np.repeat(np.arange(len(Access), dtype=np.int8), self.tag_word_count)
        self.column_access = np.concatenate(
            [fixed_access, self.attribute_access, self.attribute_access, tag_word_access]
        )
        self.column_count = len(self.column_access)

        kinds = tables["kinds"]
        values = tables["numbers"][kinds["first_base_value"][:, None] + np.arange(attribute_count)]
        self.default_codes = encode_floats(np.vstack([tables["attributes"]["default"], values]))
        """By `Column.KIND`, the attributes' defaults. A current value is sent XOR its default."""

    def _compute_tag_access(self, visibilities: Mapping[str, Visibility]) -> Array:
        catalog = self.catalog
        access = np.full(len(catalog.tags) + 1, len(Access), np.int8)
        grant_ranges = catalog.tables["effects"]["grant_tags"].tolist()
        for effect_access, (start, stop) in zip(self.effect_access, grant_ranges, strict=False):
            np.minimum.at(access, catalog.tables["ids"][start:stop], effect_access)
        access[access == len(Access)] = Access.PUBLIC
        for name in sorted(visibilities, key=len):
            catalog.tags.id(name)
            is_covered = [f"{tag}.".startswith(f"{name}.") for tag in catalog.tags]
            access[:-1][is_covered] = _parse_access(name, visibilities[name])
        return access
