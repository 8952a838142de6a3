"""Array-level access to a world for state replication: the server's reads, the client's writes."""

from prowess.world.replication.cues import CUE_WIDTH, CueColumn, CueRows, build_cues, export_cues
from prowess.world.replication.entities import Entities, Positions, gather_entities, read_positions
from prowess.world.replication.lag_compensation import set_rewinds
from prowess.world.replication.owned_state import get_clock_time, pack_owned_states
from prowess.world.replication.replica import ReplicaWorld
from prowess.world.replication.schema import (
    LIST_WIDTHS,
    OWN_SLOT,
    POSITION_STEPS,
    PROJECTILE_KEY,
    SOURCE_COLUMN,
    YAW_STEPS,
    Access,
    Column,
    EntitySchema,
    Visibility,
    create_ids,
    find_sorted,
    get_numbers,
)
from prowess.world.state.columns import expand_ranges

__all__ = [
    "CUE_WIDTH",
    "LIST_WIDTHS",
    "OWN_SLOT",
    "POSITION_STEPS",
    "PROJECTILE_KEY",
    "SOURCE_COLUMN",
    "YAW_STEPS",
    "Access",
    "Column",
    "CueColumn",
    "CueRows",
    "Entities",
    "EntitySchema",
    "Positions",
    "ReplicaWorld",
    "Visibility",
    "build_cues",
    "create_ids",
    "expand_ranges",
    "export_cues",
    "find_sorted",
    "gather_entities",
    "get_clock_time",
    "get_numbers",
    "pack_owned_states",
    "read_positions",
    "set_rewinds",
]
