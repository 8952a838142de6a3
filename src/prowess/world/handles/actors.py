"""A handle on many actors."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import (
    MAX_INTEGER,
    Floats,
    Integers,
    check_booleans,
    check_integers,
    check_length,
    check_level,
    check_not_masked,
    check_number,
    check_numbers,
    check_points,
)
from prowess.kernel.layout.commands import ActorOperation, Command
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.limits import MAX_SECONDS
from prowess.kernel.layout.state import SLOT_BITS, SLOT_MASK, ActorFlag
from prowess.kernel.layout.tasks import Outcome as OutcomeCode
from prowess.world.errors import GoneError
from prowess.world.handles.actor import Actor
from prowess.world.handles.body_fields import create_array_property
from prowess.world.handles.coded_arrays import CodedArray
from prowess.world.handles.descriptions import read_description_columns
from prowess.world.handles.montage_players import MontagePlayers, RootMotion, get_root_motions
from prowess.world.handles.moves import ACTORS_HEIGHT, ACTORS_MOVE
from prowess.world.handles.outcomes import Outcomes
from prowess.world.handles.requests import (
    ACTIVATE,
    APPLY,
    CallerValues,
    RequestMethods,
    create_no_source_error,
    encode_level,
)
from prowess.world.handles.world_protocol import WorldProtocol
from prowess.world.runtime.commands import HandleArray
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.interrupts import run_atomically

Mask = NDArray[np.bool_]


class Actors(RequestMethods[Any, "Actor | Actors"]):
    """An ordered array of actors, with indexing, slicing, masking and vectorised requests."""

    __slots__ = (
        "_checked_despawn_count",
        "_engine",
        "_generations",
        "_handle_array",
        "_slot_index",
        "_view_cache",
        "ids",
        "world",
    )
    _base_command = 0

    def __init__(self, world: WorldProtocol, ids: Integers, generations: Any = None) -> None:
        self.world: Any = world
        """The `World` that contains the actors."""
        self.ids = ids = np.ascontiguousarray(ids)
        """Each actor's `id`."""
        # Read-only. A keyword argument or `ids.flags` would double the cost.
        ids.setflags(False)  # type: ignore[call-arg]
        self._engine = engine = world._engine
        self._view_cache: Any = engine.view_cache
        self._handle_array: HandleArray | None = None
        self._slot_index: Any = None
        self._checked_despawn_count = -1
        if generations is None and engine.view_cache.generation:
            generations = engine.shared["bodies"].rows["generation"][ids & SLOT_MASK]
        self._generations = generations

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<{len(self):,} actors>"

    def __iter__(self) -> Iterator[Actor]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, actor: object) -> bool:
        return isinstance(actor, Actor) and any(
            candidate == actor for candidate in self[self.ids == actor.id]
        )

    @overload
    def __getitem__(self, key: str) -> Floats: ...
    @overload
    def __getitem__(self, key: int) -> Actor: ...
    @overload
    def __getitem__(self, key: slice | NDArray[Any] | list[int]) -> Actors: ...
    def __getitem__(self, key: Any) -> Any:
        """Return the current values of the attribute `key`, or one actor, or a selection."""
        if isinstance(key, str):
            return self._read_attribute(key, "current")
        if type(key) is not int:
            check_not_masked(key, "The index")
        ids = self.ids[key]
        generations = None if self._generations is None else self._generations[key]
        selection: Any
        if ids.ndim == 0:
            selection = self.world._create_actor_handle(int(ids))
            selection._generation = 0 if generations is None else int(generations)
        elif ids.ndim == 1:
            selection = self.world._create_actors_handle(ids, generations)
            selection._generations = generations
        else:
            raise IndexError(
                f"Expected an index, slice, mask or flat array of indices, not {key!r:.60}."
            )
        selection._view_cache = self._view_cache
        return selection

    def _get_current_generation_mask(self) -> Mask:
        engine, slots = self._engine, self.ids & SLOT_MASK
        occupies_slot = np.abs(engine.shared["handles"].rows[slots]) == self.ids
        slot_generations = engine.shared["bodies"].rows["generation"][slots]
        is_same_generation = slot_generations == (
            0 if self._generations is None else self._generations
        )
        was_spawned = self.ids >> SLOT_BITS <= engine.clock.spawn_count
        return np.where(
            occupies_slot,
            is_same_generation,
            was_spawned & (slots < engine.shared["handles"].header.count),
        )

    def _check_handles(self, engine: Engine) -> HandleArray:
        """Return the handles for a request on `engine`. The actors may have been despawned."""
        if engine is not self._engine:
            raise ValueError(f"{self!r} are actors of another world.")
        if self._view_cache.is_stale:
            if not self._get_current_generation_mask().all():
                raise GoneError(
                    f"Some of {self!r} were discarded by a restore. Use `actors[actors.alive]`."
                )
            self._view_cache, self._checked_despawn_count = engine.view_cache, -1
        if self._handle_array is None:
            self._handle_array = HandleArray(self.ids)
        return self._handle_array

    def _get_live_slots(self) -> Any:
        """Return the slots, as a slice if they are contiguous. Raise GoneError for a despawn."""
        engine = self._engine
        engine.check_not_busy()
        self._check_handles(engine)
        despawn_count = engine.clock.spawn_count - engine.clock.alive_count
        if self._checked_despawn_count != despawn_count:
            if self._slot_index is None:
                slots = self.ids & SLOT_MASK
                is_contiguous = len(slots) > 0 and bool((np.diff(slots) == 1).all())
                self._slot_index = (
                    slice(int(slots[0]), int(slots[-1]) + 1) if is_contiguous else slots
                )
            despawned_count = np.count_nonzero(
                engine.shared["handles"].rows[self._slot_index] != self.ids
            )
            if despawned_count:
                raise GoneError(
                    f"{despawned_count:,} of {len(self):,} actors were despawned. "
                    "Use `actors[actors.alive]`."
                )
            self._checked_despawn_count = despawn_count
        return self._slot_index

    def _gather_column(self, column: NDArray[Any]) -> NDArray[Any]:
        index = self._get_live_slots()
        return column[index].copy() if isinstance(index, slice) else column[index]

    def _get_other_handles(self, other: Any) -> int | Integers:
        if other is None:
            return 0
        if isinstance(other, Actor):
            return other._get_handle(self._engine)
        if not isinstance(other, Actors):
            other = self.world.select(other)
        others: Actors = other
        others._check_handles(self._engine)
        check_length(others.ids.shape, len(self.ids), "A source, target or instigator")
        return others.ids

    def _split_point(self, point: Any) -> tuple[Floats, Floats]:
        points = check_points(point, len(self), "point")
        return points[..., 0], points[..., -1]

    def _submit_request(
        self,
        request_type: int,
        asset_index: int,
        other: Any = None,
        level: Any = None,
        amount: Any = None,
        variables: list[tuple[int, Any]] | None = None,
    ) -> Any:
        engine, handles = self._engine, self._handle_array
        if handles is None or self._view_cache.is_stale:
            handles = self._check_handles(engine)
        count = handles.count
        has_source = request_type == APPLY and other is not None
        if other is None:
            other = 0
        elif type(other) is Actors and len(other.ids) == count:
            is_checked = other._handle_array and other._view_cache is engine.view_cache
            other = other._handle_array if is_checked else other._check_handles(engine)
        elif not isinstance(other := self._get_other_handles(other), int):
            other = HandleArray(other)
        if has_source and (other == 0 if isinstance(other, int) else other.has_null_handle()):
            raise create_no_source_error()
        columns: dict[str, Any] = {}
        if level is None:
            level = NONE
        elif type(level) is int:
            level = encode_level(request_type, check_level(level))
        else:
            levels = check_integers(level, count, "level", -MAX_INTEGER)
            columns["level"], level = encode_level(request_type, levels), 0
        if amount is not None:
            columns["amount"] = check_numbers(amount, count, "The value")
        if not (variables or columns or self._base_command):
            engine.queue_uniform_requests(request_type, handles, asset_index, other, level)
            return None
        variable_columns = [
            (key, check_numbers(value, count, "A caller value")) for key, value in variables or ()
        ]
        arguments = (request_type, handles, asset_index, other, level, columns, variable_columns)
        if self._base_command:
            return self._run_direct_requests(*arguments)
        engine.queue_requests(*arguments)
        return None

    @run_atomically
    def _run_direct_requests(self, *arguments: Any) -> Outcomes:
        refusals = self._engine.storage.partitions[0]["target_refusals"]
        first_row = refusals.header.count
        outcomes = Outcomes.from_codes(self._engine.run_direct_requests(*arguments))
        if arguments[0] == ACTIVATE and refusals.header.count > first_row:
            outcomes._attach_details(self._engine.catalog, refusals.used_rows[first_row:], self.ids)
        return outcomes

    @property
    def now(self) -> DirectActors:
        """A handle whose requests run immediately, actor by actor, and return `Outcomes`."""
        direct = DirectActors(self.world, self.ids, self._generations)
        direct._view_cache, direct._generations = self._view_cache, self._generations
        return direct

    @property
    def number(self) -> Integers:
        return self.ids >> SLOT_BITS

    @property
    def alive(self) -> Mask:
        alive: Mask = self._engine.shared["handles"].rows[self.ids & SLOT_MASK] == self.ids
        return alive & self._get_current_generation_mask() if self._view_cache.is_stale else alive

    @property
    def slots(self) -> Integers:
        """Each actor's row in `world.arrays`."""
        self._get_live_slots()
        return self.ids & SLOT_MASK

    def _prepare_read(self) -> None:
        if self._engine.before_read:
            self._engine.before_read(self)
        self._get_live_slots()

    def _read_attribute(self, attribute: str, field: str) -> Floats:
        engine = self._engine
        index = engine.catalog.attributes.id(attribute)
        self._prepare_read()
        return self._gather_column(
            engine.shared["values"].rows[field][index :: len(engine.catalog.attributes)]
        )

    def base(self, attribute: str) -> Floats:
        return self._read_attribute(attribute, "base")

    def _run_operation(
        self, operation: int, asset_index: int = 0, other: Any = 0, amounts: Any = 0.0
    ) -> Floats:
        self._prepare_read()
        return self._engine.run_actor_operation_batch(
            operation, self.ids, asset_index, other, amounts
        )

    def has(self, tag: str) -> Mask:
        tag_index = self._engine.catalog.tags.id(tag)
        return self._run_operation(ActorOperation.HAS_TAG, tag_index).astype(bool)

    def stacks(self, effect: str) -> Integers:
        effect_index = self._engine.catalog.effects.id(effect)
        return self._run_operation(ActorOperation.GET_STACKS, effect_index).astype(np.int64)

    def absorb(self, attribute: str) -> Floats:
        """Return the total that is left in the active absorb pools of `attribute`."""
        attribute_index = self._engine.catalog.attributes.id(attribute)
        return self._run_operation(ActorOperation.GET_ABSORB, attribute_index)

    def remaining(self, effect: str) -> Floats:
        effect_index = self._engine.catalog.effects.id(effect)
        return self._run_operation(ActorOperation.GET_REMAINING, effect_index)

    def cooldown(self, ability: str) -> Floats:
        ability_index = self._engine.catalog.abilities.id(ability)
        return self._run_operation(ActorOperation.GET_COOLDOWN, ability_index)

    def charges(self, ability: str) -> Integers:
        ability_index = self._engine.catalog.abilities.id(ability)
        return self._run_operation(ActorOperation.GET_CHARGES, ability_index).astype(np.int64)

    def is_running(self, ability: str) -> Mask:
        ability_index = self._engine.catalog.abilities.id(ability)
        return self._run_operation(ActorOperation.IS_RUNNING, ability_index).astype(bool)

    def can_activate(
        self,
        ability: str,
        target: Actor | Actors | None = None,
        point: Any = None,
        level: int | None = None,
        values: CallerValues = None,
    ) -> Outcomes:
        """Return the outcomes that `now.activate` would have. Only `target` may be per actor."""
        engine = self._engine
        asset_index, other = engine.catalog.abilities.id(ability), self._get_other_handles(target)
        level = NONE if level is None else encode_level(ACTIVATE, check_level(level))
        scalars = [
            (key, np.asarray(value)[()]) for key, value in self._build_variables(values, point)
        ]
        variables = [(key, check_number(value, "Each value and point")) for key, value in scalars]
        self._check_handles(engine)
        if engine.before_read:
            engine.before_read(self)
        refusals = engine.storage.partitions[0]["target_refusals"]
        first_row = refusals.header.count
        try:
            codes = engine.check_activation_batch(self.ids, asset_index, other, level, variables)
            codes = np.where(codes < 0, OutcomeCode.GONE, codes)
            outcomes = Outcomes.from_codes(codes.astype(np.int8))
            if refusals.header.count > first_row:
                outcomes._attach_details(engine.catalog, refusals.used_rows[first_row:], self.ids)
        finally:
            refusals.header.count = first_row
        return outcomes

    def describe(
        self,
        ability: str,
        level: int | None = None,
        target: Actor | Actors | None = None,
        values: CallerValues = None,
    ) -> dict[str, NDArray[np.float64]]:
        """Return each of the ability's current numbers by property, with one value per actor."""
        engine = self._engine
        asset_index, other = engine.catalog.abilities.id(ability), self._get_other_handles(target)
        level = NONE if level is None else encode_level(ACTIVATE, check_level(level))
        variables = [
            (key, check_number(value, "Each value")) for key, value in self._build_variables(values)
        ]
        if engine.before_read:
            engine.before_read(self)
        self._get_live_slots()
        return read_description_columns(engine, self.ids, asset_index, other, level, variables)

    def montage(self, slot: str | None = None) -> MontagePlayers:
        """Return the montage players of `slot`, or by default of each actor's newest montage."""
        return MontagePlayers(self, slot)

    @property
    def root_motion(self) -> RootMotion:
        """The displacement of each actor from montages and pushes in the last step, as arrays."""
        self._get_live_slots()
        return get_root_motions(self.world.results.root_motion._rows, self.ids)

    def press(self, button: str) -> None:
        self.set_button(button, True)

    def release(self, button: str) -> None:
        self.set_button(button, False)

    def set_button(self, button: str, down: Any) -> None:
        down = check_booleans(down, len(self), "down")
        button_index = self._engine.catalog.buttons.id(button)
        self._run_operation(ActorOperation.SET_BUTTON, button_index, 0, down)

    def is_down(self, button: str) -> Mask:
        button_index = self._engine.catalog.buttons.id(button)
        return self._run_operation(ActorOperation.GET_BUTTON, button_index).astype(bool)

    @run_atomically
    def _set_aim(self, aim: Any) -> None:
        if aim is None or isinstance(aim, Actor | Actors):
            self._run_operation(ActorOperation.SET_AIM, 0, self._get_other_handles(aim))
            return
        x, z = self._split_point(aim)
        self._run_operation(ActorOperation.SET_AIM, 1)
        self._run_operation(ActorOperation.SET_AIM_X, 0, 0, x)
        self._run_operation(ActorOperation.SET_AIM_Z, 0, 0, z)

    aim = property(None, _set_aim, doc="Write-only: None, or one or many actors or points.")
    position = create_array_property("position")
    move = ACTORS_MOVE
    height = ACTORS_HEIGHT
    yaw = create_array_property("yaw")
    radius = create_array_property("radius")
    team = create_array_property("team")
    zone = create_array_property("zone")

    def move_to(self, position: Any) -> None:
        self.position = position

    @property
    def kind(self) -> CodedArray:
        kinds = self._gather_column(self._engine.shared["bodies"].rows["kind"])
        return CodedArray.from_codes(kinds, self._engine.catalog.kinds)

    @property
    def enabled(self) -> Mask:
        flags = self._gather_column(self._engine.shared["actor_flags"].rows)
        enabled: Mask = flags & int(ActorFlag.DISABLED) == 0
        return enabled

    @enabled.setter
    def enabled(self, enabled: Any) -> None:
        enabled = check_booleans(enabled, len(self), "enabled")
        self._run_operation(ActorOperation.SET_ENABLED, 0, 0, enabled)

    def reseed(self, seeds: Any, streams: Any = 0) -> None:
        """Reset each actor's random stream to depend only on its entry in `seeds` and `streams`."""
        seeds = check_integers(seeds, len(self), "seeds", 0, 2**63 - 1)
        streams = check_integers(streams, len(self), "streams")
        actor_seeds = np.ascontiguousarray(np.broadcast_to(seeds, len(self)), np.int64)
        self._run_operation(ActorOperation.RESEED, 0, actor_seeds, streams)

    @run_atomically
    def advance(self, seconds: Any) -> None:
        """With `clock="per_actor"`, run a frame in which only these actors' clocks advance."""
        seconds = check_numbers(seconds, len(self), "seconds", 0, MAX_SECONDS)
        self.world._check_can_advance(float(seconds.max(initial=0)))
        self._run_operation(ActorOperation.ADVANCE_CLOCK, 0, 0, seconds)
        self.world.step(0)

    def despawn(self) -> None:
        """Remove the actors immediately, skipping those that are already despawned."""
        self._engine.run_actor_operation_batch(ActorOperation.DESPAWN, self.ids[self.alive])


class DirectActors(Actors):
    """An `Actors` handle whose requests run immediately and return `Outcomes`."""

    __slots__ = ()
    _base_command = int(Command.DIRECT_REQUEST)
