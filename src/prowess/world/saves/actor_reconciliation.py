"""Applies a changed catalog to actors that have been installed, using kernel commands."""

from collections.abc import Container, Iterable

import numpy as np

from prowess.kernel.layout.commands import ActorOperation
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.tasks import TaskType
from prowess.world.runtime.commands import HandleArray
from prowess.world.runtime.engine import Engine
from prowess.world.saves.kind_defaults import KindChanges
from prowess.world.saves.validation import get_actor_times
from prowess.world.state.columns import pack_owner_keys
from prowess.world.state.install import run_operation_until_done
from prowess.world.state.schema import Array, State


def _run_direct_requests(engine: Engine, request_type: TaskType, ids: Array, argument: int) -> None:
    engine.run_direct_requests(request_type, HandleArray(ids), argument, 0, NONE, {}, ())


def end_instances(engine: Engine, instances: Iterable[tuple[int, int]], cancelled: bool) -> None:
    """End the running abilities with these (actor id, instance id) pairs."""
    for actor_id, instance_id in instances:
        actors, columns = HandleArray(np.array([actor_id])), {"amount": np.array(float(cancelled))}
        engine.run_direct_requests(TaskType.END_INSTANCE, actors, instance_id, 0, NONE, columns, ())


def end_idle_abilities(engine: Engine, state: State, scripted: Container[tuple[int, int]]) -> None:
    """End each committed ability that has no waits or code, because nothing else would end it."""
    instances, abilities = state["runs"], engine.shared["abilities"].used_rows
    has_no_waits = abilities["waits"]["start"] == abilities["waits"]["stop"]
    is_idle = (has_no_waits & ~abilities["stay_active"])[instances["ability"]] & instances[
        "committed"
    ]
    is_idle &= ~np.isin(pack_owner_keys(instances, "id"), pack_owner_keys(state["waits"], "run"))
    actor_ids = state["actors"]["id"][instances["owner"][is_idle]].tolist()
    keys = zip(actor_ids, instances["id"][is_idle].tolist(), strict=True)
    end_instances(engine, (key for key in keys if key not in scripted), cancelled=False)


def _apply_kind_effect(engine: Engine, state: State, effect: int, ids: Array) -> None:
    """A disabled actor refuses requests, so it is enabled for this one."""
    actors = state["actors"]
    disabled_ids = np.intersect1d(ids, actors["id"][actors["disabled"]])
    engine.run_actor_operation_batch(ActorOperation.SET_ENABLED, disabled_ids, amounts=1.0)
    engine.run_direct_requests(TaskType.APPLY, HandleArray(np.sort(ids)), effect, 0, 1, {}, ())
    engine.run_actor_operation_batch(ActorOperation.SET_ENABLED, disabled_ids, amounts=0.0)


def reconcile_actors(
    engine: Engine, state: State, dropped_actor_ids: Array, kind_changes: KindChanges
) -> None:
    """Despawn `dropped_actor_ids`, and recompute the other actors under the engine's catalog."""
    engine.run_actor_operation_batch(ActorOperation.DESPAWN, dropped_actor_ids)
    ids = state["actors"]["id"]
    is_alive = (ids > 0) & ~np.isin(ids, dropped_actor_ids)
    ids, times = ids[is_alive], get_actor_times(state)[is_alive]
    order = np.argsort(times, kind="stable")
    times, group_starts = np.unique(times[order], return_index=True)
    groups = np.split(ids[order], group_starts[1:])
    world_time = engine.clock.now
    try:
        # A disabled actor is reconciled at the time at which its clock stopped.
        for actor_time, group_ids in zip(times.tolist(), groups, strict=False):
            engine.clock.now = actor_time
            run_operation_until_done(engine, ActorOperation.RECONCILE, group_ids)
            _run_direct_requests(engine, TaskType.PROPAGATE, np.sort(group_ids), 0)
    finally:
        engine.clock.now = world_time
    end_instances(engine, kind_changes.revoked_instances, cancelled=True)
    for effect, actor_ids in kind_changes.added_effects:
        _apply_kind_effect(engine, state, effect, actor_ids)
