"""A network client's world simulates only its own actor. The other actors are the server's."""

from prowess.kernel.intrinsics import cold_function, copy_row
from prowess.kernel.layout.state import REPLICA_OWN_SLOT, SLOT_MASK
from prowess.kernel.layout.tables import QUEUES_PER_PARTITION, TRIGGER_QUEUE, Tables


@cold_function
def cancel_remote_requests(tables: Tables) -> None:
    """Clear the spawn number of each other receiver, so that it counts as despawned."""
    for queue_index in range(TRIGGER_QUEUE + QUEUES_PER_PARTITION):
        rows = tables.queues[queue_index].rows
        for row_index in range(rows.header.count):
            if rows[row_index].actor_handle & SLOT_MASK != REPLICA_OWN_SLOT:
                rows[row_index].actor_handle &= SLOT_MASK


@cold_function
def keep_own_colliders(tables: Tables) -> None:
    """Keep the own actor, which is the first if it collides, and the colliders that touch it."""
    colliders = tables.colliders
    own = colliders[0]
    kept_count = 0
    if colliders.header.count > 0 and own.actor_slot == REPLICA_OWN_SLOT:
        for index in range(colliders.header.count):
            other = colliders[index]
            if max(abs(other.x - own.x), abs(other.z - own.z)) <= own.radius + other.radius:
                copy_row(colliders[kept_count], other)
                kept_count += 1
    colliders.header.count = kept_count
