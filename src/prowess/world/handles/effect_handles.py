"""Handles on effect instances."""

from typing import Any, NamedTuple

from prowess.arguments import check_integer
from prowess.bake import Catalog
from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.evaluation.effect_lookup import find_instance_by_id
from prowess.kernel.layout.enums import NONE
from prowess.world.runtime.effect_epochs import EffectEpoch

NO_INSTANCE_ID = 0

type EffectOrigin = tuple[Any, int, int, Catalog, EffectEpoch]
"""The `Actor`, the instance id, the effect's index with its catalog, and the epoch of issue."""


class _EffectHandleFields(NamedTuple):
    actor: int
    id: int


class EffectHandle(_EffectHandleFields):
    """Identifies one effect instance on one actor, in the world that issued the handle.

    A pickled handle is not bound to a world, so it works in one that was loaded from a save.
    """

    _origin: EffectOrigin | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return EffectHandle, tuple(self)

    def __copy__(self) -> EffectHandle:
        return self

    def __deepcopy__(self, memo: object) -> EffectHandle:
        return self


def create_effect_handle(origin: EffectOrigin) -> EffectHandle:
    handle = tuple.__new__(EffectHandle, (origin[0].id, origin[1]))
    handle._origin = origin
    return handle


def resolve_instance_id(handle: EffectHandle, actor: Any) -> int:
    """Return the id to remove from `actor`, or NO_INSTANCE_ID if a restore discarded it."""
    if handle.actor != getattr(actor, "id", None):
        raise ValueError(f"{handle!r} refers to an effect on another actor than {actor!r}.")
    if handle._origin is None:
        return check_integer(handle.id, "the handle")
    origin_actor, instance_id, effect_index, catalog, epoch = handle._origin
    engine = actor._engine
    if origin_actor._engine is not engine:
        raise ValueError(
            f"{handle!r} refers to an effect in another world. Use a handle from this actor's "
            "`effects`."
        )
    if epoch is engine.effect_epochs.current:
        return instance_id
    if not (
        origin_actor._generation == actor._generation
        and actor.alive
        and engine.effect_epochs.has_survived(epoch, actor._slot, instance_id)
    ):
        return NO_INSTANCE_ID
    # A state that is not an ancestor of the handle's may have given the id to another effect.
    tables = engine.storage.get_python_view()
    index = find_instance_by_id(tables, actor._get_live_slot(), instance_id)
    if index == NONE or (
        catalog is engine.catalog
        and get_instance(tables, actor._slot, index).effect != effect_index
    ):
        return NO_INSTANCE_ID
    return instance_id
