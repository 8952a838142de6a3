"""Actor handles whose requests are synchronous."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Protocol, cast

import numpy as np

from prowess.arguments import Integers
from prowess.scripted.engine import ScriptedEngine
from prowess.scripted.targeting import Indicator
from prowess.world import World
from prowess.world.errors import LimitError
from prowess.world.handles.actor import HAS_TAG, Actor, DirectActor
from prowess.world.handles.actors import Actors, DirectActors
from prowess.world.handles.requests import APPLY, CallerValues, RequestMethods
from prowess.world.runtime.capacity import MAX_VALUES
from prowess.world.runtime.hooks import DESPAWNED_RESULT, evaluate_tag_filters, has_tag_in_slot

Tags = str | Iterable[str] | None


class RunRegistry(Protocol):
    """What handles need from the registry of running ability code."""

    def find_indicator(self, actor_handle: int) -> Indicator | None: ...
    def has_runs(self, actor_handle: int) -> bool: ...
    def despawn_actors(self, actor_handles: Integers) -> None: ...


def _get_registry(world: Any) -> RunRegistry:
    return world._registry


class ScriptedRequests(RequestMethods[Any]):
    __slots__ = ()

    def apply(
        self,
        effect: str,
        source: Actor | Actors | None = None,
        level: Any = 1,
        values: CallerValues = None,
        stacks: Any = None,
        *,
        source_tags: Tags = None,
        target_tags: Tags = None,
    ) -> Any:
        """Apply an effect. Its filters test `source_tags` and `target_tags`, if given."""
        engine = self._engine
        asset_index = engine.catalog.effects.id(effect)
        variables = None
        if values is not None or source_tags is not None or target_tags is not None:
            variables = self._build_variables(values)
            for tags, is_source in ((source_tags, True), (target_tags, False)):
                if tags is not None:
                    tag_indices = map(
                        engine.catalog.tags.id, [tags] if isinstance(tags, str) else tags
                    )
                    variables += evaluate_tag_filters(engine, asset_index, tag_indices, is_source)
            if len(variables) > MAX_VALUES:
                raise LimitError(
                    f"The request has {len(variables)} values and tag filters; the limit is "
                    f"{MAX_VALUES}. Pass fewer `values`."
                )
        amount = None if stacks is None else self._count_extra_stacks(asset_index, stacks)
        return self._submit_request(
            APPLY, asset_index, source, 1 if level is None else level, amount, variables
        )


class ScriptedActor(ScriptedRequests, DirectActor):
    """One actor of a scripted world. Its requests are synchronous, and return an `Outcome`."""

    __slots__ = ()

    @property
    def now(self) -> ScriptedActor:
        return self

    @property
    def indicator(self) -> Indicator | None:
        """The newest target indicator that one of its abilities awaits."""
        return _get_registry(self.world).find_indicator(self.id)

    def despawn(self) -> None:
        """Cancel its ability code, while the actor is still readable, and then despawn it."""
        registry = _get_registry(self.world)
        if not registry.has_runs(self.id):
            super().despawn()
        elif self.alive:
            registry.despawn_actors(np.array([self.id]))


class DespawnedActorView(ScriptedActor):
    """The handle that user code receives. After a despawn, it returns the last values and tags."""

    __slots__ = ()

    def _get_live_slot(self) -> int:
        if self._engine.view_cache.handles[self._slot] == -self._get_handle(self._engine):
            return self._slot
        return super()._get_live_slot()

    def _run_operation(
        self, operation: int, asset_index: int = 0, other_handle: int = 0, amount: float = 0.0
    ) -> float:
        result = super()._run_operation(operation, asset_index, other_handle, amount)
        if result != DESPAWNED_RESULT:
            return result
        return float(
            operation == HAS_TAG and has_tag_in_slot(self._engine, self._slot, asset_index)
        )


def get_actor_view(world: World, actor_handle: int) -> ScriptedActor | None:
    return DespawnedActorView(world, actor_handle) if actor_handle else None


class ScriptedActors(ScriptedRequests, DirectActors):
    """Actors of a scripted world. Their requests are synchronous, and run in order."""

    __slots__ = ()

    @property
    def now(self) -> ScriptedActors:
        return self

    def _run_direct_requests(self, *args: Any, **options: Any) -> Any:
        return cast(ScriptedEngine, self._engine).call_with_deferred_exceptions(
            super()._run_direct_requests, *args, **options
        )

    def despawn(self) -> None:
        _get_registry(self.world).despawn_actors(self.ids[self.alive])
