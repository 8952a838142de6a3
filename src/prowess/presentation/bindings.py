"""UI bindings: callbacks for changes of attributes, tags, cooldowns and active effects."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isfinite
from typing import Any, NamedTuple

import numpy as np

from prowess.presentation.subscription import (
    Presenter,
    Subscription,
    check_callback,
    get_tag_subtree,
)
from prowess.world import Actor, World

Callback = Callable[[Any], object]


def _compute_remaining_fraction(remaining: float, duration: float) -> float:
    if remaining <= 0:
        return 0.0
    return min(remaining / duration, 1.0) if isfinite(remaining) and duration > 0 else 1.0


class Cooldown(NamedTuple):
    remaining: float
    """Seconds until the cooldown allows the ability."""
    duration: float
    charges: int

    @property
    def fraction(self) -> float:
        """The remaining fraction: 1 at the start, and 0 when ready."""
        return _compute_remaining_fraction(self.remaining, self.duration)


class Buff(NamedTuple):
    effect: str
    stacks: int
    remaining: float
    duration: float
    on: bool

    @property
    def fraction(self) -> float:
        """The remaining fraction of the duration; 1 for an infinite effect."""
        return _compute_remaining_fraction(self.remaining, self.duration)


def cooldown_of(actor: Actor, ability: str) -> Cooldown:
    remaining = duration = actor.cooldown(ability)
    if remaining > 0:
        # With a shared tag the effect may be another ability's, so match by remaining time.
        candidates = [
            instance for instance in actor.effects if abs(instance.remaining - remaining) < 1e-9
        ]
        candidates.sort(
            key=lambda instance: (
                instance.effect != f"{ability}.cooldown",
                not instance.is_cooldown,
            )
        )
        duration = candidates[0].duration if candidates else remaining
    return Cooldown(remaining, duration, actor.charges(ability))


def buffs_of(actor: Actor, tagged: str | None = None) -> tuple[Buff, ...]:
    """Return active non-cooldown effects, oldest first. `tagged` filters by tag or ancestor."""
    effects = [instance for instance in actor.effects if not instance.is_cooldown]
    if tagged is not None:
        tags = set(get_tag_subtree(actor.world, tagged))
        catalog = actor.world.catalog
        tag_indices, ids = {catalog.tags.id(tag) for tag in tags}, catalog.tables["ids"]
        labels = catalog.tables["effects"]["labels"]
        effects = [
            effect
            for effect in effects
            if not tag_indices.isdisjoint(
                ids[slice(*labels[catalog.effects.id(effect.effect)].item())].tolist()
            )
        ]
    return tuple(
        Buff(effect.effect, effect.stacks, effect.remaining, effect.duration, not effect.off)
        for effect in effects
    )


def _values_differ(value: object, other: object) -> bool:
    if isinstance(value, np.ndarray):
        return not (isinstance(other, np.ndarray) and np.array_equal(value, other))
    return isinstance(other, np.ndarray) or value != other


@dataclass
class _Binding:
    actor: Actor
    read: Callable[[Actor], Any]
    callback: Callback
    value: Any


class Bindings(Presenter):
    """Each subscription calls `callback(value)` immediately, and at updates where it has changed.

    A subscription ends when its actor is despawned.
    """

    def __init__(self, world: World, *, auto: bool = True) -> None:
        super().__init__(world, auto=auto)
        self._bindings: dict[Subscription, _Binding] = {}

    def attribute(self, actor: Actor, attribute: str, callback: Callback) -> Subscription:
        """Bind `callback` to the attribute's current value."""
        return self.watch(actor, lambda actor: actor[attribute], callback)

    def tag(self, actor: Actor, tag: str, callback: Callback) -> Subscription:
        """Bind `callback` to whether the actor has `tag` or a descendant."""
        return self.watch(actor, lambda actor: actor.has(tag), callback)

    def cooldown(self, actor: Actor, ability: str, callback: Callback) -> Subscription:
        """Bind `callback` to a `Cooldown`, which changes every step while it runs."""
        return self.watch(actor, lambda actor: cooldown_of(actor, ability), callback)

    def effects(self, actor: Actor, callback: Callback, tagged: str | None = None) -> Subscription:
        """Bind `callback` to a tuple of `Buff`, which changes every step while one is timed."""
        return self.watch(actor, lambda actor: buffs_of(actor, tagged), callback)

    def watch(self, actor: Actor, read: Callable[[Actor], Any], callback: Callback) -> Subscription:
        """Bind `callback` to the value of `read(actor)`."""
        self._check_actor(actor)
        check_callback(callback)
        binding = _Binding(actor, read, callback, read(actor))
        callback(binding.value)
        subscription: Subscription = Subscription(lambda: self._bindings.pop(subscription, None))
        self._bindings[subscription] = binding
        return subscription

    def update(self) -> None:
        for subscription, binding in tuple(self._bindings.items()):
            if not binding.actor.alive:
                subscription.cancel()
            elif subscription.active and _values_differ(
                value := binding.read(binding.actor), binding.value
            ):
                binding.value = value
                binding.callback(value)
