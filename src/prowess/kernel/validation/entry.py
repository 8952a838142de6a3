"""The entry point of validation."""

from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.validation.allocation import validate_heap, validate_slots
from prowess.kernel.validation.dirty_flags import (
    validate_actor_flags,
    validate_body,
    validate_lists,
    validate_timers,
)
from prowess.kernel.validation.grants import validate_ability_grants, validate_tags
from prowess.kernel.validation.segment_trees import validate_segment_trees
from prowess.kernel.validation.values import validate_values
from prowess.kernel.validation.violations import ValidationContext


@kernel_function
def validate_state(context: ValidationContext, shared_words: int) -> int:
    """Return the number of violations. The first `shared_words` of the heap belong to no actor."""
    tables = context.tables
    task = context.task
    task.actor_slot = 0
    task.level = task.stacks = 1
    task.start_time = tables.clock.now
    task.variable_start = tables.scratch.header.count
    context.violations.header.count = 0
    validate_slots(context)
    validate_heap(context, shared_words)
    if context.violations.header.count > 0:
        return context.violations.header.count  # the actors' lists are not safe to read
    for actor_slot in range(1, tables.handles.header.count):
        if tables.handles[actor_slot] > 0:
            task.actor_slot = actor_slot
            validate_lists(context, actor_slot)
            validate_tags(context, actor_slot)
            validate_ability_grants(context, actor_slot)
            validate_values(context, actor_slot)
            validate_segment_trees(context, actor_slot)
            validate_body(context, actor_slot)
            validate_actor_flags(context, actor_slot)
            validate_timers(context, actor_slot)
    return context.violations.header.count
