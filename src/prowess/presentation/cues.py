"""Dispatch the gameplay cues that effects raise to a game's handlers."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prowess.assets import UnknownName
from prowess.presentation.subscription import (
    Presenter,
    Subscription,
    check_callback,
    get_tag_subtree,
    is_in_subtree,
)
from prowess.world import Actor, CueFeed, Table, World

Handler = Callable[[Any], object]
CUE_KINDS = ("added", "executed", "removed")


@dataclass(eq=False)
class _Listener:
    handler: Handler
    tag: str
    kind: str | None
    actor: Actor | None
    batch: bool
    tag_mask: NDArray[np.bool_]
    active: bool = True

    def compute_match_mask(self, cues: Table) -> NDArray[np.bool_]:
        mask: NDArray[np.bool_] = self.tag_mask[np.asarray(cues.cue)]
        if self.kind:
            mask &= np.asarray(cues.kind) == CUE_KINDS.index(self.kind)
        if self.actor is not None:
            mask &= cues.actor.ids == self.actor.id
        return mask


class CueManager(Presenter):
    """Delivers each cue once to every handler of its tag or of an ancestor tag."""

    def __init__(self, world: World, *, auto: bool = True) -> None:
        super().__init__(world, auto=auto)
        self._feed = CueFeed(world)
        self._catalog = world.catalog
        self._listeners: list[_Listener] = []
        self._pending_calls: deque[Iterator[tuple[_Listener, Any]]] = deque()
        self._is_updating = False

    def on(
        self,
        tag: str,
        handler: Handler | None = None,
        *,
        kind: str | None = None,
        actor: Actor | None = None,
        batch: bool = False,
    ) -> Any:
        """Call `handler(cue)` for each cue raised from now on, and return a `Subscription`.

        `kind` and `actor` filter the cues. With `batch`, the handler receives a table of cues, and
        no records are created. With no handler, this is a decorator.
        """
        if kind is not None and kind not in CUE_KINDS:
            raise UnknownName("kind of cue", kind, CUE_KINDS)
        if actor is not None:
            self._check_actor(actor)
        self._follow_catalog()
        get_tag_subtree(self.world, tag)  # raises for an unknown tag
        if handler is None:

            def decorate(function: Handler) -> Handler:
                self.on(tag, function, kind=kind, actor=actor, batch=batch)
                return function

            return decorate
        check_callback(handler)
        listener = _Listener(handler, tag, kind, actor, batch, self._compute_tag_mask(tag))
        self._set_listeners([*self._listeners, listener])

        def cancel() -> None:
            listener.active = False
            self._set_listeners([other for other in self._listeners if other.active])

        return Subscription(cancel)

    def _compute_tag_mask(self, tag: str) -> NDArray[np.bool_]:
        return np.array([is_in_subtree(name, tag) for name in self.world.catalog.tags], bool)

    def _follow_catalog(self) -> None:
        """After a reload, tags have other indices. Like a restore, it drops undelivered cues."""
        if self._catalog is not self.world.catalog:
            self._catalog = self.world.catalog
            self._pending_calls.clear()
            for listener in self._listeners:
                listener.tag_mask = self._compute_tag_mask(listener.tag)
            self._set_listeners(self._listeners)

    def _set_listeners(self, listeners: list[_Listener]) -> None:
        self._enqueue_new_cues()
        self._listeners = listeners
        tags = {listener.tag for listener in listeners if listener.tag in self._catalog.tags}
        self._feed.follow(tags, descendants=True)

    def _enqueue_new_cues(self) -> None:
        self._follow_catalog()
        self._pending_calls.extend(
            _iterate_handler_calls(cues, self._listeners) for cues in self._feed.take()
        )

    def update(self) -> None:
        """Deliver every cue raised so far. Those that handlers raise wait for the next update.

        If a handler raises an exception, the next update makes the remaining calls.
        """
        if self._is_updating:
            return
        self._enqueue_new_cues()
        self._is_updating = True
        try:
            for calls in tuple(self._pending_calls):
                for listener, cue in calls:
                    if listener.active:
                        listener.handler(cue)
                if self._pending_calls and self._pending_calls[0] is calls:
                    self._pending_calls.popleft()
        finally:
            self._is_updating = False

    def play(self, cues: Table) -> None:
        """Deliver `cues` immediately, such as a batch from a network session's `Update`."""
        self._follow_catalog()
        for listener, cue in _iterate_handler_calls(cues, self._listeners):
            if listener.active:
                listener.handler(cue)

    def discard(self) -> None:
        """Drop undelivered cues, such as those of frames resimulated after a rollback."""
        self._feed.take()
        self._pending_calls.clear()

    def close(self) -> None:
        super().close()
        for listener in self._listeners:
            listener.active = False
        self._listeners = []
        self._pending_calls.clear()
        self._feed.close()


def _iterate_handler_calls(
    cues: Table, listeners: list[_Listener]
) -> Iterator[tuple[_Listener, Any]]:
    """Yield (listener, argument): batches first, then each cue in handler registration order."""
    for listener in listeners:
        if listener.batch and (mask := listener.compute_match_mask(cues)).any():
            yield listener, cues if mask.all() else cues[mask]
    record_listeners = [listener for listener in listeners if not listener.batch]
    if not record_listeners:
        return
    masks = np.array([listener.compute_match_mask(cues) for listener in record_listeners])
    matched = masks.any(axis=0)
    records = list(cues[matched])
    for row, listener_index in np.argwhere(masks[:, matched].T).tolist():
        yield record_listeners[listener_index], records[row]
