"""Targeting from code: collectors, filters and target indicators."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from math import atan2, cos, hypot, inf, radians, sin
from typing import Any, NamedTuple

from prowess.arguments import check_ground_point, check_integer, check_number
from prowess.scripted.tasks import Task, TaskOwner
from prowess.world.handles.actor import Actor
from prowess.world.handles.actors import Actors
from prowess.world.handles.spatial_queries import find_actors_near
from prowess.world.runtime.hooks import UNLIMITED_RANGE

FULL_CIRCLE_COSINE = -2.0  # a minimum cosine that accepts every direction

Point = tuple[float, float]
Filter = Callable[[Actor], object]


def with_tag(tag: str) -> Filter:
    return lambda actor: actor.has(tag)


def without_tag(tag: str) -> Filter:
    return lambda actor: not actor.has(tag)


def _get_ground_position(aim: Any) -> Point:
    return check_ground_point(aim.position if isinstance(aim, Actor) else aim, "The aim")


@dataclass(frozen=True, kw_only=True)
class Collector:
    """A callable that returns the targets for an actor and an optional aim (actor or point)."""

    affects: str = "enemies"
    """`enemies`, `allies` or `all`, as for a delivery."""
    include_self: bool = False
    where: Filter | Sequence[Filter] = ()
    """Predicates of an actor, all of which must be true."""
    count: int | None = None
    """The maximum number of targets, after filtering."""

    def __post_init__(self) -> None:
        if not (isinstance(self._filters, Collection) and all(map(callable, self._filters))):
            raise TypeError(
                f'`where` takes functions of an actor, such as with_tag("State.Burning"), '
                f"not {self.where!r:.60}."
            )

    @property
    def _filters(self) -> Sequence[Filter]:
        return [self.where] if callable(self.where) else self.where

    def __call__(self, actor: Actor, aim: Any = None) -> Actors:
        if not isinstance(actor, Actor):
            raise TypeError(f"A collector takes an actor, and then any aim, not {actor!r:.60}.")
        max_count = None if self.count is None else check_integer(self.count, "count")
        filters = self._filters
        targets = self._find_targets(
            actor,
            None if aim is None else _get_ground_position(aim),
            None if filters else max_count,
        )
        if filters:
            targets = targets[
                [index for index, item in enumerate(targets) if all(f(item) for f in filters)]
            ]
        return targets[:max_count]

    def _find_targets(self, actor: Actor, point: Point | None, max_count: int | None) -> Actors:
        raise NotImplementedError

    def _run_spatial_query(
        self,
        actor: Actor,
        centre: Point | None,
        radius: float,
        max_count: int | None,
        **shape: float,
    ) -> Actors:
        """Run the query that deliveries use, so that both agree at the boundaries."""
        if centre is not None:
            shape["x"], shape["z"] = centre
        shape["include_self"] = shape["ignores_teams"] = bool(self.include_self)
        shape["include_untargetable"] = False
        return find_actors_near(actor.world, actor, radius, max_count, self.affects, 0, 0, **shape)


def _compute_heading(actor: Actor, point: Point | None) -> dict[str, float]:
    x, z = _get_ground_position(actor)
    yaw = actor.yaw if point is None or point == (x, z) else atan2(point[0] - x, point[1] - z)
    return {"heading_x": sin(yaw), "heading_z": cos(yaw)}


@dataclass(frozen=True)
class Circle(Collector):
    """Actors within `radius` of the aim, or else of the actor. Nearest first."""

    radius: float

    def _find_targets(self, actor: Actor, point: Point | None, max_count: int | None) -> Actors:
        return self._run_spatial_query(actor, point, self.radius, max_count)


@dataclass(frozen=True)
class Arc(Collector):
    """Actors within `radius` and `angle` degrees, centred on the aim or the actor's yaw."""

    radius: float
    angle: float

    def _find_targets(self, actor: Actor, point: Point | None, max_count: int | None) -> Actors:
        angle = check_number(self.angle, "angle", 0)
        min_cosine = cos(radians(angle) / 2) if angle < 360 else FULL_CIRCLE_COSINE
        heading = _compute_heading(actor, point)
        return self._run_spatial_query(
            actor, None, self.radius, max_count, min_cosine=min_cosine, **heading
        )


@dataclass(frozen=True)
class Line(Collector):
    """Actors that a projectile of `width` would touch on its way to the aim, in that order."""

    length: float
    width: float = 0.0

    def _find_targets(self, actor: Actor, point: Point | None, max_count: int | None) -> Actors:
        length = check_number(self.length, "length", 0, UNLIMITED_RANGE)
        radius = check_number(self.width, "width", 0) / 2
        return self._run_spatial_query(
            actor, None, radius, max_count, sweep_length=length, **_compute_heading(actor, point)
        )


@dataclass(frozen=True)
class Nearest(Collector):
    """The `count` actors nearest to the aim, or else to the actor."""

    range: float = inf
    count: int | None = 1

    def _find_targets(self, actor: Actor, point: Point | None, max_count: int | None) -> Actors:
        return self._run_spatial_query(actor, point, self.range, max_count)


@dataclass(frozen=True)
class Custom(Collector):
    """The game's own `function(actor, point)`. Only `where` and `count` filter its result."""

    function: Callable[[Actor, Point | None], Iterable[Actor]]

    def _find_targets(self, actor: Actor, point: Point | None, max_count: int | None) -> Actors:
        targets = actor.world.select(self.function(actor, point))
        return targets[targets.alive]


class Choice(NamedTuple):
    targets: Actors
    point: Point


class Indicator(Task[Choice | None]):
    """A target selection in progress. The game aims it, draws it, and confirms or cancels it."""

    def __init__(
        self, owner: TaskOwner, collector: Collector | Callable[..., Any], max_range: float | None
    ) -> None:
        if not callable(collector) or isinstance(collector, type):
            raise TypeError(
                f"Expected a collector such as Circle(3), or a function, not {collector!r:.60}."
            )
        self.collector = collector if isinstance(collector, Collector) else Custom(collector)
        self.range = inf if max_range is None else check_number(max_range, "range", 0)
        super().__init__(owner)
        self.actor, self.ability = owner.actor, owner.name
        self.aim: Any = None
        """The actor or point to aim at. With None, it follows the actor's own `aim`."""

    @property
    def state(self) -> str:
        """`aiming`, `confirmed` or `cancelled`."""
        return "aiming" if not self.done else "cancelled" if self.result is None else "confirmed"

    def _get_aim_point(self) -> Point | None:
        aim = self.actor.aim if self.aim is None else self.aim
        if aim is None or (isinstance(aim, Actor) and not aim.alive):
            return None
        (x, z), (from_x, from_z) = _get_ground_position(aim), _get_ground_position(self.actor)
        distance = hypot(x - from_x, z - from_z)
        if distance <= self.range:
            return x, z
        fraction = self.range / distance
        return from_x + (x - from_x) * fraction, from_z + (z - from_z) * fraction

    @property
    def point(self) -> Point:
        """The (x, z) of its aim, clamped to `range`; with no aim, the actor's position."""
        return self._get_aim_point() or _get_ground_position(self.actor)

    @property
    def targets(self) -> Actors:
        """The actors that `confirm` would select now."""
        return self.collector(self.actor, self._get_aim_point())

    def confirm(self) -> bool:
        """Resume the code with a `Choice` synchronously. Return False if it is not aiming."""
        if self.done:
            return False
        self._owner._engine.call_and_raise_pending(
            self._set_result, Choice(self.targets, self.point)
        )
        return True

    def cancel(self) -> None:
        """Resume the code with None, synchronously."""
        self._owner._engine.call_and_raise_pending(self._set_result, None)
