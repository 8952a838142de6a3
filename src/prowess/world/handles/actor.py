"""A handle on one actor."""

from __future__ import annotations

from itertools import starmap
from typing import Any

from prowess.arguments import (
    MAX_COORDINATE,
    MAX_INTEGER,
    check_ground_point,
    check_integer,
    check_level,
    check_number,
)
from prowess.kernel.layout.commands import DESPAWNED_RESULT, ActorOperation, Command
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.limits import MAX_SECONDS
from prowess.kernel.layout.state import SLOT_BITS, SLOT_MASK, ActorFlag
from prowess.kernel.layout.tasks import Outcome as OutcomeCode
from prowess.world.errors import GoneError
from prowess.world.handles import inspection
from prowess.world.handles.active_effects import ActiveEffect, read_effects
from prowess.world.handles.body_fields import create_scalar_property
from prowess.world.handles.descriptions import (
    AbilityDescription,
    read_description,
    read_effect_numbers,
)
from prowess.world.handles.montage_players import MontagePlayer, RootMotion
from prowess.world.handles.moves import ACTOR_HEIGHT, ACTOR_MOVE
from prowess.world.handles.outcomes import OUTCOMES, TARGET, Outcome, attach_detail
from prowess.world.handles.previews import Preview, preview_ability, preview_effect
from prowess.world.handles.requests import (
    ACTIVATE,
    APPLY,
    CallerValues,
    RequestMethods,
    create_no_source_error,
    encode_level,
)
from prowess.world.handles.world_protocol import WorldProtocol
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.interrupts import hold_lock

DIRECT_REQUEST, ACTOR_OPERATION = int(Command.DIRECT_REQUEST), int(Command.ACTOR_OPERATION)
# Plain integers, because reading an enum member costs a tenth of a read.
HAS_TAG, GET_STACKS, GET_REMAINING, GET_COOLDOWN, GET_CHARGES, IS_RUNNING = (
    int(ActorOperation[name])
    for name in (
        "HAS_TAG", "GET_STACKS", "GET_REMAINING", "GET_COOLDOWN", "GET_CHARGES", "IS_RUNNING",
    )
)  # fmt: skip
SET_AIM, SET_AIM_X, SET_AIM_Z, ADVANCE_CLOCK, DESPAWN = (
    ACTOR_OPERATION + int(ActorOperation[name])
    for name in ("SET_AIM", "SET_AIM_X", "SET_AIM_Z", "ADVANCE_CLOCK", "DESPAWN")
)
MAX_LEVEL = MAX_INTEGER
_new_object = object.__new__


class Actor(RequestMethods[Any, "Actor"]):
    """A handle on one actor. Requests are queued for the next step; `now` runs them immediately."""

    __slots__ = ("_engine", "_generation", "_slot", "_value_offset", "_view_cache", "id", "world")
    _base_command = 0

    def __init__(self, world: WorldProtocol, handle: int) -> None:
        self.world: Any = world
        """The `World` that contains the actor."""
        self.id = handle
        """A number that is unique in this world. Ids ascend in spawn order."""
        self._engine = engine = world._engine
        self._view_cache = view_cache = engine.view_cache
        self._slot = slot = handle & SLOT_MASK
        self._value_offset = 2 * slot * engine.storage.attribute_count
        self._generation = view_cache.generation and view_cache.bodies[slot].generation

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Actor)
            and (self.id, self._generation) == (other.id, other._generation)
            and self.world is other.world
        )

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"<{(self.kind or 'Actor') if self.alive else 'Gone'} #{self.id >> SLOT_BITS}>"

    def _is_current_generation(self) -> bool:
        """Return False if a restore discarded the actor. Otherwise refresh a stale view cache."""
        engine = self._engine
        if self._view_cache.is_stale:
            if self.id >> SLOT_BITS > engine.clock.spawn_count:
                return False
            occupies_slot = abs(engine.view_cache.handles[self._slot]) == self.id
            if not occupies_slot and self._slot >= engine.shared["handles"].header.count:
                return False
            if (
                occupies_slot
                and engine.shared["bodies"].rows["generation"][self._slot] != self._generation
            ):
                return False
            self._view_cache = engine.view_cache
            self._value_offset = 2 * self._slot * engine.storage.attribute_count
        return True

    def _get_handle(self, engine: Engine) -> int:
        """Return the id for a request on `engine`. The actor may have been despawned."""
        if engine is not self._engine:
            raise ValueError(f"{self!r} is an actor of another world.")
        if not self._is_current_generation():
            raise GoneError(
                f"Actor #{self.id >> SLOT_BITS} was discarded by a restore. Check `alive` first."
            )
        return self.id

    def _get_live_slot(self) -> int:
        """Return the slot for a read or write, or raise GoneError."""
        engine = self._engine
        engine.check_not_busy()
        if self._view_cache.is_stale:
            self._get_handle(engine)
        if self.id != engine.view_cache.handles[self._slot]:
            raise GoneError(f"Actor #{self.id >> SLOT_BITS} was despawned. Check `alive` first.")
        return self._slot

    def _get_other_handle(self, other: Any) -> int:
        if not isinstance(other, Actor):
            raise TypeError(f"A source, target or instigator must be an Actor, not {other!r:.60}.")
        return other._get_handle(self._engine)

    def _split_point(self, point: Any) -> tuple[float, float]:
        return check_ground_point(point, "point")

    def _check_variables(self, values: CallerValues, point: Any = None) -> list[tuple[int, float]]:
        variables = self._build_variables(values, point)
        return [(key, check_number(value, "A caller value")) for key, value in variables]

    def _submit_request(
        self,
        request_type: int,
        asset_index: int,
        other: Any = None,
        level: Any = None,
        amount: Any = None,
        variables: list[tuple[int, Any]] | None = None,
    ) -> Any:
        engine = self._engine
        view_cache = engine.view_cache
        if self._view_cache is not view_cache:
            self._get_handle(engine)
        if other is None:
            other = 0
        elif isinstance(other, Actor) and other._view_cache is view_cache and other.id:
            other = other.id
        elif not (other := self._get_other_handle(other)) and request_type == APPLY:
            raise create_no_source_error()
        if level is None:
            level = NONE
        elif type(level) is not int or not 0 <= level <= MAX_LEVEL:
            level = encode_level(request_type, check_level(level))
        amount = 0.0 if amount is None else check_number(amount, "The value")
        base_command = self._base_command
        command = base_command + request_type
        try:
            if variables:
                engine.stage_variables(
                    [(key, check_number(value, "A caller value")) for key, value in variables]
                )
            # Inlined, because a method of the engine would add a call to the hottest path.
            result = engine.call_kernel(command, self.id, asset_index, other, level, amount)
            if result < 0:
                result = engine.retry_direct_request(
                    result, command, self.id, asset_index, other, level, amount
                )
        except BaseException:
            try:
                engine.finish_interrupted_request()
            finally:  # a second pending signal raises on entry to the first call
                engine.finish_interrupted_request()
            raise
        if not base_command:
            return None
        if request_type != APPLY or not (instance_id := engine.main_partition.applied_instance_id):
            return OUTCOMES[result] if result != TARGET else attach_detail(engine, result)
        outcome = Outcome("applied")
        outcome._origin = (
            self, instance_id, asset_index, engine.catalog, engine.effect_epochs.current,
        )  # fmt: skip
        return outcome

    @property
    def now(self) -> DirectActor:
        """A handle whose requests run immediately and return their `Outcome`."""
        direct = _new_object(DirectActor)
        direct.world, direct.id, direct._engine = self.world, self.id, self._engine
        direct._view_cache, direct._slot = self._view_cache, self._slot
        direct._value_offset, direct._generation = self._value_offset, self._generation
        return direct

    @property
    def number(self) -> int:
        """The position in spawn order, from 1: a short identifier for display."""
        return self.id >> SLOT_BITS

    @property
    def alive(self) -> bool:
        if self._view_cache.is_stale and not self._is_current_generation():
            return False
        is_alive: bool = self._engine.view_cache.handles[self._slot] == self.id
        return is_alive

    def __getitem__(self, attribute: str) -> float:
        """Return the current value of `attribute`."""
        view_cache = self._view_cache
        try:
            if view_cache.handles[self._slot] == self.id:
                return view_cache.values[
                    self._value_offset + view_cache.current_value_offsets[attribute]
                ]
        except LookupError, TypeError:
            pass
        return self._read_attribute(attribute, 1)

    def base(self, attribute: str) -> float:
        return self._read_attribute(attribute, 0)

    def _read_attribute(self, attribute: str, field_offset: int) -> float:
        index = self._engine.catalog.attributes.id(attribute)
        self._prepare_read()
        return float(self._engine.view_cache.values[self._value_offset + 2 * index + field_offset])

    def _prepare_read(self) -> int:
        engine, view_cache = self._engine, self._view_cache
        if engine.before_read:
            engine.before_read(self)
        elif not (
            view_cache.is_stale or engine.frame_state.owner_thread or engine.frame_state.is_busy
        ):
            if view_cache.handles[self._slot] == self.id:  # `_get_live_slot`, without its calls
                return self._slot
        return self._get_live_slot()

    def _run_operation(
        self, operation: int, asset_index: int = 0, other: int = 0, amount: float = 0.0
    ) -> float:
        engine = self._engine
        if engine.before_read or self._view_cache.is_stale:
            self._prepare_read()
        # `Engine.run_actor_operation`, inlined to save two calls in every read.
        command = ACTOR_OPERATION + operation
        if status := engine.call_kernel(command, self.id, asset_index, other, NONE, amount):
            engine.handle_capacity_status(status)
        result: float = engine.frame_state.command_result
        if result == DESPAWNED_RESULT:
            self._get_live_slot()
        return result

    def has(self, tag: str) -> bool:
        """Return True if the actor has `tag` or one of its descendants."""
        return self._run_operation(HAS_TAG, self._engine.catalog.tags.id(tag)) != 0

    def stacks(self, effect: str) -> int:
        effect_index = self._engine.catalog.effects.id(effect)
        return int(self._run_operation(GET_STACKS, effect_index))

    def absorb(self, attribute: str) -> float:
        """Return the total that is left in the active absorb pools of `attribute`."""
        attribute_index = self._engine.catalog.attributes.id(attribute)
        return self._run_operation(ActorOperation.GET_ABSORB, attribute_index)

    def remaining(self, effect: str) -> float:
        """Return the longest time left of any instance of `effect`: 0 with none, possibly inf."""
        effect_index = self._engine.catalog.effects.id(effect)
        return self._run_operation(GET_REMAINING, effect_index)

    def cooldown(self, ability: str) -> float:
        """Return the seconds until the cooldown allows `ability`."""
        ability_index = self._engine.catalog.abilities.id(ability)
        return self._run_operation(GET_COOLDOWN, ability_index)

    def charges(self, ability: str) -> int:
        ability_index = self._engine.catalog.abilities.id(ability)
        return int(self._run_operation(GET_CHARGES, ability_index))

    def is_running(self, ability: str) -> bool:
        ability_index = self._engine.catalog.abilities.id(ability)
        return self._run_operation(IS_RUNNING, ability_index) != 0

    def can_activate(
        self,
        ability: str,
        target: Actor | None = None,
        point: Any = None,
        level: int | None = None,
        values: CallerValues = None,
    ) -> Outcome:
        """Return the outcome that `now.activate` would have, without changing any state."""
        engine = self._engine
        asset_index = engine.catalog.abilities.id(ability)
        other = 0 if target is None else self._get_other_handle(target)
        level = NONE if level is None else encode_level(ACTIVATE, check_level(level))
        variables = [] if values is None and point is None else self._check_variables(values, point)
        if not self.alive:
            return OUTCOMES[OutcomeCode.GONE]
        self._prepare_read()
        return attach_detail(
            engine, engine.check_activation(self.id, asset_index, other, level, variables)
        )

    def describe(
        self,
        ability: str,
        level: int | None = None,
        target: Actor | None = None,
        values: CallerValues = None,
    ) -> AbilityDescription[Actor]:
        """Return the ability's numbers as they are now, and their modifiers. Nothing changes."""
        engine = self._engine
        asset_index = engine.catalog.abilities.id(ability)
        other = 0 if target is None else self._get_other_handle(target)
        level = NONE if level is None else encode_level(ACTIVATE, check_level(level))
        variables = [] if values is None else self._check_variables(values)
        if engine.before_read and target is not None and target.alive:
            target._prepare_read()
        self._prepare_read()
        data = read_description(engine, self.id, asset_index, other, level, variables)
        return AbilityDescription(
            engine.catalog, asset_index, data, self.world._create_actor_handle
        )

    def describe_effect(
        self,
        effect: str,
        level: int | None = None,
        values: CallerValues = None,
        stacks: int | None = None,
        *,
        new: bool = False,
    ) -> dict[str, float]:
        """Return the effect's numbers by name, as if the actor applied it to itself.

        Unless `new`, the actor's newest instance of it supplies the source and the defaults.
        """
        engine = self._engine
        asset_index = engine.catalog.effects.id(effect)
        level = NONE if level is None else encode_level(ACTIVATE, check_level(level))
        stacks = 0 if stacks is None else check_integer(stacks, "stacks", 1)
        variables = [] if values is None else self._check_variables(values)
        self._prepare_read()
        stacks = -max(stacks, 1) if new else stacks
        return read_effect_numbers(engine, self.id, asset_index, stacks, level, variables)

    def explain(self, attribute: str) -> Any:
        """Return how `attribute` is computed, as an `Explanation`: base, modifiers and clamp.

        For the name of an ability, return its `AbilityDescription`.
        """
        catalog = self._engine.catalog
        if attribute not in catalog.attributes and attribute in catalog.abilities:
            return self.describe(attribute)
        attribute_index = self._engine.catalog.attributes.id(attribute)
        return inspection.explain_attribute(
            self._engine, self._prepare_read(), attribute_index, self.world._create_actor_handle
        )

    def preview(
        self,
        effect: str,
        source: Actor | None = None,
        level: int | None = None,
        values: CallerValues = None,
        *,
        target: Actor | None = None,
        point: Any = None,
        random: float = 0.5,
    ) -> Preview:
        """Return what an effect or ability from `source` would change on `target`.

        Both default to this actor. No state changes, and every random draw returns `random`.
        """
        engine, catalog = self._engine, self._engine.catalog
        is_ability = effect in catalog.abilities and (
            effect not in catalog.effects or target is not None or point is not None
        )
        asset_index = (catalog.abilities if is_ability else catalog.effects).id(effect)
        random = check_number(random, "random", 0, 1)
        variables = self._check_variables(values, point)
        caster, receiver = self if source is None else source, self if target is None else target
        source_handle, target_handle = map(self._get_other_handle, (caster, receiver))
        receiver._prepare_read()
        if is_ability:
            caster._prepare_read()
            level = NONE if level is None else encode_level(ACTIVATE, check_level(level))
            target_handle *= source is not None or target is not None
            return preview_ability(
                engine, source_handle, asset_index, target_handle, level, variables, random
            )
        if abs(engine.view_cache.handles[caster._slot]) != source_handle:
            raise GoneError(
                f"The source {source!r} was despawned and its slot was reused. Use a living source."
            )
        level = 1 if level is None else check_level(level)
        return preview_effect(
            engine, target_handle, asset_index, source_handle, level, variables, random
        )

    @property
    def attributes(self) -> dict[str, float]:
        return {name: self[name] for name in self._engine.catalog.attributes}

    @property
    def tags(self) -> dict[str, int]:
        """The count of each tag that the actor has, excluding implied ancestors."""
        return inspection.read_tags(self._engine, self._prepare_read())

    @property
    def effects(self) -> list[ActiveEffect[Actor]]:
        """The active effects, including cooldowns, oldest first."""
        return read_effects(self, self._prepare_read())

    @property
    def abilities(self) -> dict[str, int]:
        """The level of each granted ability."""
        return inspection.read_abilities(self._engine, self._prepare_read())

    @property
    def running(self) -> list[inspection.RunningAbility[Actor]]:
        """The running abilities with their pending waits, oldest first."""
        slot = self._prepare_read()
        return inspection.read_running_abilities(self._engine, slot, self._get_actor_or_none)

    def montage(self, slot: str | None = None) -> MontagePlayer:
        """Return the montage player of `slot`, or by default that of the newest montage."""
        return MontagePlayer(self, self.world.select([self]).montage(slot))

    @property
    def montages(self) -> list[MontagePlayer]:
        """The player of each slot in which a montage is playing."""
        players = (self.montage(slot) for slot in self._engine.catalog.slots)
        return [player for player in players if player.name is not None]

    @property
    def root_motion(self) -> RootMotion:
        """The displacement from montages and pushes in the last step."""
        delta, delta_yaw, active = self.world.select([self]).root_motion
        return RootMotion(tuple(delta[0].tolist()), float(delta_yaw[0]), bool(active[0]))

    def press(self, button: str) -> None:
        button_index = self._engine.catalog.buttons.id(button)
        self._run_operation(ActorOperation.SET_BUTTON, button_index, 0, 1.0)

    def release(self, button: str) -> None:
        button_index = self._engine.catalog.buttons.id(button)
        self._run_operation(ActorOperation.SET_BUTTON, button_index, 0, 0.0)

    def is_down(self, button: str) -> bool:
        button_index = self._engine.catalog.buttons.id(button)
        return self._run_operation(ActorOperation.GET_BUTTON, button_index) != 0

    @property
    def aim(self) -> Actor | tuple[float, float] | None:
        """The actor or (x, z) point that casters and `deliver` actions aim at."""
        controls = inspection.read_controls(self._engine, self._prepare_read())
        if controls.aims_at_point:
            return controls.aim_x, controls.aim_z
        return self._get_actor_or_none(controls.aim)

    @aim.setter
    def aim(self, aim: Any) -> None:
        if aim is None or isinstance(aim, Actor):
            self._run_operation(
                ActorOperation.SET_AIM, 0, 0 if aim is None else self._get_other_handle(aim)
            )
            return
        x, z = check_ground_point(aim, "aim")
        engine, handle = self._engine, self.id
        if engine.before_read or not self.alive:
            self._prepare_read()
        commands = (
            (SET_AIM, handle, 1),
            (SET_AIM_X, handle, 0, 0, NONE, x),
            (SET_AIM_Z, handle, 0, 0, NONE, z),
        )
        # `starmap` runs no bytecode between the calls, so no handler or thread runs there either.
        if status := min(starmap(engine.call_kernel, commands)):
            engine.handle_capacity_status(status)

    @property
    def owner(self) -> Actor | None:
        """The actor whose `spawn` action created this one."""
        controls = inspection.read_controls(self._engine, self._prepare_read())
        return self._get_actor_or_none(controls.owner)

    def _get_actor_or_none(self, handle: int) -> Actor | None:
        return self.world._create_actor_handle(handle) if handle else None

    @property
    def kind(self) -> str | None:
        kind = self._get_body().kind
        return None if kind == NONE else self._engine.catalog.kinds[kind]

    def _get_body(self) -> Any:
        view_cache = self._view_cache
        if not view_cache.is_stale and view_cache.handles[self._slot] == self.id:
            return view_cache.bodies[self._slot]
        slot = self._get_live_slot()
        return self._view_cache.bodies[slot]

    @property
    def position(self) -> tuple[float, float, float]:
        """The position (x, y, z). Assign (x, y, z) or (x, z)."""
        body = self._get_body()
        return body.x, body.y, body.z

    @position.setter
    def position(self, position: Any) -> None:
        self.move_to(position)

    def move_to(self, position: Any) -> None:
        x, z = check_ground_point(position, "position")
        body = self._get_body()
        self._engine.mark_body_changed(self._slot)  # first: a signal handler can raise
        if len(position) == 3:
            body.y = check_number(position[1], "position", -MAX_COORDINATE, MAX_COORDINATE)
        body.x, body.z = x, z

    move = ACTOR_MOVE
    height = ACTOR_HEIGHT
    yaw = create_scalar_property("yaw", "The heading, in radians from +z toward +x.")
    radius = create_scalar_property("radius", "The radius of the actor's body.")
    team = create_scalar_property("team", "The team. 0 is no team: an enemy of all other actors.")
    zone = create_scalar_property("zone", "Deliveries and queries find only actors of one zone.")

    @property
    def enabled(self) -> bool:
        """False for a template: every stage skips it, and its clock is paused."""
        flags = self._engine.shared["actor_flags"].rows[self._get_live_slot()]
        return not flags & int(ActorFlag.DISABLED)

    @enabled.setter
    def enabled(self, enabled: bool) -> None:
        self._run_operation(ActorOperation.SET_ENABLED, 0, 0, float(bool(enabled)))

    @hold_lock
    def advance(self, seconds: float) -> None:
        """With `clock="per_actor"`, run a frame in which only this actor's clock advances."""
        seconds = check_number(seconds, "seconds", 0, MAX_SECONDS)
        self.world._check_can_advance(seconds)
        engine = self._engine
        if engine.before_read or not self.alive:
            self._prepare_read()
        frame = engine.clock.frame
        try:
            if status := engine.call_kernel(ADVANCE_CLOCK, self.id, 0, 0, NONE, seconds):
                engine.handle_capacity_status(status)
        finally:
            try:
                self.world.step(0.0)
            except BaseException:
                if engine.clock.frame == frame:  # the clock has advanced, so the frame must run
                    self.world.step(0.0)
                raise

    def despawn(self) -> None:
        """Remove the actor immediately. Do nothing if it is already despawned."""
        engine = self._engine
        if self.alive and (status := engine.call_kernel(DESPAWN, self.id)):
            engine.handle_capacity_status(status)


class DirectActor(Actor):
    """An actor handle whose requests run immediately and return an `Outcome`."""

    __slots__ = ()
    _base_command = DIRECT_REQUEST
