"""The trace: effects, reactions and deliveries in the order that they happen, for debuggers.

Callers test `tables.config.records_trace` first, so that a world without it makes no call.
"""

from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.intrinsics import cold_function, kernel_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.results import TraceKind, TraceResult
from prowess.kernel.layout.state import EffectInstance
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task


@cold_function
def add_trace_row(
    tables: Tables, actor_slot: int, source_handle: int, kind: int, effect_index: int, amount: float
) -> TraceResult:
    result = tables.trace[allocate_row(tables, tables.trace.header)]
    result.actor = abs(tables.handles[actor_slot])
    result.batch = tables.frame_state.batch
    result.source = source_handle
    result.target = 0
    result.amount = amount
    result.effect = effect_index
    result.cause_effect = NONE
    result.attribute = NONE
    result.delivery = NONE
    result.depth = 0
    result.kind = kind
    return result


@kernel_function
def trace_instance(
    tables: Tables, actor_slot: int, instance: EffectInstance, kind: int, stack_count: int
) -> None:
    add_trace_row(tables, actor_slot, instance.source, kind, instance.effect, float(stack_count))


@kernel_function
def trace_task(
    tables: Tables, task: Task, kind: int, effect_index: int, amount: float
) -> TraceResult:
    result = add_trace_row(tables, task.actor_slot, task.source_handle, kind, effect_index, amount)
    result.depth = task.chain_depth
    return result


@kernel_function
def trace_application(
    tables: Tables, task: Task, effect_index: int, stack_index: int, stack_count: int
) -> None:
    kind = TraceKind.APPLIED if stack_index == NONE else TraceKind.STACKED
    trace_task(tables, task, kind, effect_index, float(stack_count))


@kernel_function
def trace_delivery(tables: Tables, task: Task, kind: int, target_handle: int, reach: float) -> None:
    result = trace_task(tables, task, kind, NONE, reach)
    result.target = target_handle
    result.delivery = task.asset_index
