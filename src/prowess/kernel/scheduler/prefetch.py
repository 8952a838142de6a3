"""Prefetch hints for upcoming jobs. They do not affect results.

Above a few thousand actors, memory latency is most of the cost of a pass.
"""

from prowess.kernel.core.actor_rows import get_activity
from prowess.kernel.core.tags import get_tag_word_index
from prowess.kernel.intrinsics import expect_false, inline_function, outlined_function, prefetch
from prowess.kernel.layout.runtime import Job, Pass
from prowess.kernel.layout.state import CELL_WORDS, PLAYBACK_WORDS, SLOT_MASK, VARIABLE_WORDS
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Request, Task, TaskType
from prowess.kernel.layout.terrain import Blocks
from prowess.kernel.scheduler.job_lists import PROJECTILE_QUEUE
from prowess.kernel.spatial.bvh import PROXIES_PER_LEAF
from prowess.kernel.spatial.obstacle_grid import prefetch_obstacles

MAX_PREFETCHED_EFFECTS = 12
PREFETCH_HEAP_WORDS = 1 << 20  # fewer actors with long lists exceed the caches too
PREFETCH_ACTOR_THRESHOLD = 2048  # about the number that a core's own cache holds
DENSE_PREFETCH_ACTOR_THRESHOLD = 16_384  # for passes that often visit consecutive slots
FAR_PREFETCH_DISTANCE = 12  # in jobs, for an actor's dense rows
NEAR_PREFETCH_DISTANCE = 6  # for its heap lists, whose offsets are in the rows prefetched earlier
SWEEP_PREFETCH_DISTANCE = 2
PREFETCHED_BVH_LEVELS = 4  # counted from the leaves


@inline_function
def find_prefetch_end_index(tables: Tables, task: Task, actor_threshold: int) -> int:
    """Return the index of the first job that prefetches nothing. Earlier ones may look ahead."""
    is_large = (
        tables.handles.header.count > actor_threshold
        or tables.heap.header.count > PREFETCH_HEAP_WORDS
    )
    return task.end_index - FAR_PREFETCH_DISTANCE if is_large else 0


@inline_function
def prefetch_values(tables: Tables, actor_slot: int) -> None:
    first_index = actor_slot * tables.catalog_info.attribute_count
    prefetch(tables.values, first_index)
    prefetch(tables.values, first_index + 4)


@inline_function
def prefetch_effects(tables: Tables, actor_slot: int) -> None:
    first_index = tables.actor_headers[actor_slot].effects.start
    prefetch(tables.instances, first_index)
    prefetch(tables.instances, first_index + 1)
    prefetch(tables.instances, first_index + 2)
    prefetch(tables.instances, first_index + 3)
    effect_count = tables.actor_headers[actor_slot].effects.count
    if expect_false(effect_count > 4):
        for index in range(4, min(effect_count, MAX_PREFETCHED_EFFECTS)):
            prefetch(tables.instances, first_index + index)


@inline_function
def prefetch_side_rows(tables: Tables, job_index: int) -> None:
    """Prefetch the body and the activity, and for a nearer job its instances' variables."""
    if tables.catalog_flags.has_side_rows:
        near_slot = tables.jobs[job_index + NEAR_PREFETCH_DISTANCE].actor_slot
        prefetch(tables.activities, tables.actor_headers[near_slot].activity)
        prefetch(tables.bodies, near_slot)
        nearest_slot = tables.jobs[job_index + NEAR_PREFETCH_DISTANCE // 3].actor_slot
        effects = tables.actor_headers[nearest_slot].effects
        for index in range(min(effects.count, MAX_PREFETCHED_EFFECTS)):
            prefetch(tables.variables, tables.instances[effects.start + index].variable_start)


@inline_function
def prefetch_capture_source(tables: Tables, actor_slot: int) -> None:
    instance = tables.instances[tables.actor_headers[actor_slot].effects.start]
    prefetch(tables.variables, instance.variable_start)
    prefetch(tables.handles, instance.source & SLOT_MASK)
    prefetch(tables.values, (instance.source & SLOT_MASK) * tables.catalog_info.attribute_count)


@inline_function
def prefetch_timer_rows(tables: Tables, job_index: int) -> None:
    far_slot = tables.jobs[job_index + FAR_PREFETCH_DISTANCE].actor_slot
    prefetch(tables.actor_headers, far_slot)
    prefetch(tables.next_timer_times, far_slot)
    prefetch(tables.tag_bits, far_slot * tables.catalog_flags.tag_word_count)
    prefetch_values(tables, far_slot)
    prefetch_effects(tables, tables.jobs[job_index + NEAR_PREFETCH_DISTANCE].actor_slot)
    prefetch_side_rows(tables, job_index)


@inline_function
def prefetch_flagged_actor_rows(tables: Tables, job_index: int, current_pass: int) -> None:
    prefetch(tables.actor_headers, tables.jobs[job_index + FAR_PREFETCH_DISTANCE].actor_slot)
    near_slot = tables.jobs[job_index + NEAR_PREFETCH_DISTANCE].actor_slot
    if current_pass == Pass.READ_CAPTURES:
        prefetch(tables.instances, tables.actor_headers[near_slot].effects.start)
        prefetch_capture_source(
            tables, tables.jobs[job_index + NEAR_PREFETCH_DISTANCE // 2].actor_slot
        )
    elif current_pass != Pass.APPLY_CAPTURES:
        prefetch(tables.activities, tables.actor_headers[near_slot].activity)
        activity = get_activity(
            tables, tables.jobs[job_index + NEAR_PREFETCH_DISTANCE // 2].actor_slot
        )
        prefetch(tables.playbacks, activity.playbacks.start)
        prefetch(
            tables.variables,
            activity.playbacks.start * PLAYBACK_WORDS // VARIABLE_WORDS
            + CELL_WORDS // VARIABLE_WORDS,
        )
        prefetch(tables.pending_waits, activity.waits.start)
        prefetch(tables.pending_waits, activity.waits.start + 2)
        if current_pass == Pass.WAITS:
            prefetch_values(tables, near_slot)
            prefetch_effects(tables, near_slot)
        prefetch(tables.notifications, activity.notifications.start)
        prefetch(tables.ability_instances, activity.ability_instances.start)


@outlined_function
def prefetch_projectile_obstacles(tables: Tables, job_index: int) -> None:
    for depth in range(3):
        job = tables.jobs[job_index + SWEEP_PREFETCH_DISTANCE * (3 - depth) - 1]
        if job.queue_index == PROJECTILE_QUEUE:
            projectile = tables.projectiles[job.row_index]
            prefetch_obstacles(tables, projectile.zone, projectile.x, projectile.z, depth)


@inline_function
def prefetch_projectile_rows(tables: Tables, job_index: int) -> None:
    """Prefetch the BVH path of the previous sweep, since a projectile moves little per frame."""
    far_job = tables.jobs[job_index + NEAR_PREFETCH_DISTANCE]
    prefetch(tables.projectiles, far_job.row_index)
    prefetch(tables.handles, far_job.actor_slot)
    if tables.terrain.blocks & Blocks.PROJECTILES:
        prefetch_projectile_obstacles(tables, job_index)
    near_job = tables.jobs[job_index + SWEEP_PREFETCH_DISTANCE]
    if near_job.queue_index != PROJECTILE_QUEUE:
        return
    node = tables.projectiles[near_job.row_index].node
    leaf = node - (tables.bvh_state.leaf_count - 1) // 3
    if leaf >= 0:
        for index in range(leaf * PROXIES_PER_LEAF, (leaf + 1) * PROXIES_PER_LEAF):
            prefetch(tables.bvh_proxies, index)
    for _ in range(PREFETCHED_BVH_LEVELS):
        prefetch(tables.bvh_nodes, node)
        node = (node - 1) >> 2
        prefetch(tables.bvh_child_bounds, 16 * node)
        prefetch(tables.bvh_child_bounds, 16 * node + 8)


@inline_function
def get_job_request(tables: Tables, job: Job) -> Request:
    return tables.queues[job.queue_index].rows[job.row_index]


@inline_function
def prefetch_liveness(tables: Tables, actor_slot: int) -> None:
    prefetch(tables.handles, actor_slot)
    prefetch(tables.actor_flags, actor_slot)


@inline_function
def prefetch_header_and_tags(tables: Tables, actor_slot: int) -> None:
    prefetch(tables.actor_headers, actor_slot)
    prefetch(tables.tag_bits, get_tag_word_index(tables, actor_slot, 0))


@inline_function
def prefetch_ability_rows(tables: Tables, job_index: int) -> None:
    far_slot = tables.jobs[job_index + FAR_PREFETCH_DISTANCE].actor_slot
    prefetch_liveness(tables, far_slot)
    prefetch_header_and_tags(tables, far_slot)
    near_job = tables.jobs[job_index + NEAR_PREFETCH_DISTANCE]
    request = get_job_request(tables, near_job)
    if tables.catalog_flags.has_side_rows:
        prefetch(tables.activities, tables.actor_headers[near_job.actor_slot].activity)
    if request.task_type == TaskType.ACTIVATE:
        # A cooldown refuses most requests, and a refusal reads no further rows.
        query = tables.abilities[request.asset_index].cooldown_query
        if query >= 0:
            test = tables.tag_tests[query]
            word_index = get_tag_word_index(tables, near_job.actor_slot, test.word)
            if tables.tag_bits[word_index] & test.mask:
                return
    prefetch(tables.next_timer_times, near_job.actor_slot)
    prefetch_values(tables, near_job.actor_slot)
    prefetch_effects(tables, near_job.actor_slot)
    prefetch_liveness(tables, request.other_handle & SLOT_MASK)


@inline_function
def prefetch_delivery_rows(tables: Tables, job_index: int) -> None:
    far_job = tables.jobs[job_index + FAR_PREFETCH_DISTANCE]
    if tables.jobs[job_index].queue_index == PROJECTILE_QUEUE:
        prefetch_projectile_rows(tables, job_index)
    else:  # projectiles come first, so `far_job` has a request
        prefetch(tables.handles, far_job.actor_slot)
        prefetch_values(tables, far_job.actor_slot)
        prefetch_liveness(tables, get_job_request(tables, far_job).other_handle & SLOT_MASK)


@inline_function
def prefetch_effect_rows(tables: Tables, job_index: int) -> None:
    far_job = tables.jobs[job_index + FAR_PREFETCH_DISTANCE]
    prefetch(tables.queues[far_job.queue_index].rows, far_job.row_index)
    prefetch_liveness(tables, far_job.actor_slot)
    prefetch_header_and_tags(tables, far_job.actor_slot)
    near_job = tables.jobs[job_index + NEAR_PREFETCH_DISTANCE]
    request = get_job_request(tables, near_job)
    prefetch(tables.queues[near_job.queue_index].variables, request.variable_start)
    prefetch(tables.next_timer_times, near_job.actor_slot)
    prefetch_values(tables, near_job.actor_slot)
    prefetch_effects(tables, near_job.actor_slot)
    prefetch_side_rows(tables, job_index)
    if request.task_type != TaskType.HIT:
        prefetch_liveness(tables, request.other_handle & SLOT_MASK)


@inline_function
def prefetch_target_rows(tables: Tables, job_index: int) -> None:
    request = get_job_request(tables, tables.jobs[job_index + FAR_PREFETCH_DISTANCE])
    target_slot = request.other_handle & SLOT_MASK
    prefetch_liveness(tables, target_slot)
    prefetch(tables.tag_bits, target_slot * tables.catalog_flags.tag_word_count)
