"""The request methods that `Actor` and `Actors` share, queued and direct."""

from collections.abc import Iterable, Mapping, Sized
from typing import Any

import numpy as np

from prowess.arguments import MAX_COORDINATE, check_integer, check_number, check_numbers
from prowess.kernel.core.math import COUNT_EPSILON, convert_to_count
from prowess.kernel.layout.enums import UNLIMITED, StackBy, VariableKey
from prowess.kernel.layout.tasks import TaskType
from prowess.world.errors import GoneError, LimitError
from prowess.world.handles.effect_handles import EffectHandle, resolve_instance_id
from prowess.world.runtime.capacity import MAX_VALUES
from prowess.world.runtime.engine import Engine

CallerValues = Mapping[str, Any] | None

# Plain integers, because reading an enum member costs as much as the rest of a request.
ACTIVATE, APPLY = int(TaskType.ACTIVATE), int(TaskType.APPLY)


def encode_level(request_type: int, level: Any) -> Any:
    """Shift negative activation levels down by 1, since NONE (-1) means the granted level."""
    return level - (level < 0) if request_type == ACTIVATE else level


def create_no_source_error() -> GoneError:
    """The kernel reads the null handle as "no source given", which means the actor itself."""
    return GoneError(
        "`source` contains a query result that found no actor. Select the entries where "
        "`source.alive` is true."
    )


class RequestMethods[Result, Other = Any]:
    """On many actors, each argument except the name is a scalar or has one value per actor.

    `Other` is the type of a target, source or instigator.
    """

    __slots__ = ()
    _engine: Engine

    def _submit_request(
        self,
        request_type: int,
        asset_index: int,
        other: Any = None,
        level: Any = None,
        amount: Any = None,
        variables: list[tuple[int, Any]] | None = None,
    ) -> Result:
        raise NotImplementedError

    def _split_point(self, point: Any) -> tuple[Any, Any]:
        raise NotImplementedError

    def _build_variables(self, values: CallerValues, point: Any = None) -> list[tuple[int, Any]]:
        variables: list[tuple[int, Any]] = []
        if values is not None:
            if not isinstance(values, Mapping):
                raise TypeError(
                    f"values must be a mapping of names to numbers, not {values!r:.60}."
                )
            if len(values) > MAX_VALUES - 2:
                raise LimitError(
                    f"values has {len(values)} entries; a request takes at most {MAX_VALUES - 2}."
                )
            variables = [
                (self._engine.get_value_key(name), value) for name, value in values.items()
            ]
        if point is not None:
            variables += zip(
                (VariableKey.POINT_X, VariableKey.POINT_Z), self._split_point(point), strict=True
            )
            if self._engine.point_y_key and np.shape(point)[-1] == 3:
                y = np.asarray(point, float)[..., 1]
                check_numbers(y, y.size, "point", -MAX_COORDINATE, MAX_COORDINATE)
                variables.append((self._engine.point_y_key, y if y.ndim else float(y)))
        return variables

    def activate(
        self,
        ability: str,
        target: Other | None = None,
        point: Any = None,
        level: Any = None,
        values: CallerValues = None,
    ) -> Result:
        """Request an activation of `ability`. `level` defaults to the granted level."""
        variables = (
            None if values is None and point is None else self._build_variables(values, point)
        )
        try:  # `Names.id`, inlined in the two most frequent requests
            asset_index = self._engine.catalog.abilities.ids[ability]
        except KeyError, TypeError:
            asset_index = self._engine.catalog.abilities.id(ability)
        return self._submit_request(ACTIVATE, asset_index, target, level, None, variables)

    def commit(self, ability: str) -> Result:
        """Commit the oldest running instance that has not yet committed."""
        return self._submit_request(TaskType.COMMIT, self._engine.catalog.abilities.id(ability))

    def end(self, ability: str) -> Result:
        return self._submit_request(TaskType.END, self._engine.catalog.abilities.id(ability))

    def cancel(self, ability: str) -> Result:
        return self._submit_request(TaskType.CANCEL, self._engine.catalog.abilities.id(ability))

    def grant(self, ability: str, level: Any = 1) -> Result:
        return self._submit_request(
            TaskType.GRANT, self._engine.catalog.abilities.id(ability), None, level
        )

    def revoke(self, ability: str) -> Result:
        """Remove every grant of the ability that no effect holds."""
        return self._submit_request(TaskType.REVOKE, self._engine.catalog.abilities.id(ability))

    def apply(
        self,
        effect: str,
        source: Other | None = None,
        level: Any = 1,
        values: CallerValues = None,
        stacks: Any = None,
    ) -> Result:
        """Apply `effect`. `source` defaults to the actor itself.

        `stacks` is rounded down and added in one application. Below 1, nothing is applied.
        """
        variables = None if values is None else self._build_variables(values)
        try:
            asset_index = self._engine.catalog.effects.ids[effect]
        except KeyError, TypeError:
            asset_index = self._engine.catalog.effects.id(effect)
        amount = None if stacks is None else self._count_extra_stacks(asset_index, stacks)
        return self._submit_request(
            APPLY, asset_index, source, 1 if level is None else level, amount, variables
        )

    def _count_extra_stacks(self, effect_index: int, stacks: Any) -> Any:
        """Return the amount of an APPLY request: the number of stacks beyond the first."""
        catalog = self._engine.catalog
        if catalog.tables["effects"]["stack_by"].item(effect_index) == StackBy.INSTANCE:
            raise ValueError(
                f"stacks requires an effect with `stacking`; {catalog.effects[effect_index]!r} has "
                "none. Add `stacking` to it, or apply it several times."
            )
        if isinstance(self, Sized):
            counts = check_numbers(stacks, len(self), "stacks")
            return np.floor(np.clip(counts + COUNT_EPSILON, 0, UNLIMITED)) - 1
        return convert_to_count(check_number(stacks, "stacks")) - 1

    def remove(self, effect: str | EffectHandle, stacks: int | None = None) -> Result:
        """Remove all instances of an effect, or the one of a handle; with `stacks`, that many."""
        amount = UNLIMITED if stacks is None else check_integer(stacks, "stacks", 1)
        if not isinstance(effect, EffectHandle):
            asset_index = self._engine.catalog.effects.id(effect)
            return self._submit_request(TaskType.REMOVE, asset_index, amount=amount)
        instance_id = resolve_instance_id(effect, self)
        return self._submit_request(TaskType.REMOVE_INSTANCE, instance_id, amount=amount)

    def remove_tagged(
        self, tags: str | Iterable[str], stacks: int | None = None, count: int | None = None
    ) -> Result:
        """Remove the effects whose `tags` or `grant_tags` match: all, or the newest `count`."""
        names = [tags] if isinstance(tags, str) else list(tags)
        if len(names) > MAX_VALUES:
            raise LimitError(
                f"tags has {len(names)} entries; a request takes {MAX_VALUES} tags at most."
            )
        return self._submit_request(
            TaskType.REMOVE_TAGGED,
            UNLIMITED if count is None else check_integer(count, "count"),
            amount=UNLIMITED if stacks is None else check_integer(stacks, "stacks", 1),
            variables=[(VariableKey.ITEM, self._engine.catalog.tags.id(name)) for name in names],
        )

    def add_tag(self, tag: str) -> Result:
        return self._submit_request(TaskType.ADD_TAG, self._engine.catalog.tags.id(tag))

    def remove_tag(self, tag: str) -> Result:
        """Remove one count of a starting or added tag. A granted tag lasts as long as its grant."""
        return self._submit_request(TaskType.REMOVE_TAG, self._engine.catalog.tags.id(tag))

    def send(self, tag: str, instigator: Other | None = None, magnitude: Any = 0.0) -> Result:
        """Send the actor a gameplay event."""
        asset_index = self._engine.catalog.tags.id(tag)
        return self._submit_request(TaskType.SEND_EVENT, asset_index, instigator, amount=magnitude)

    def set_base(self, attribute: str, value: Any) -> Result:
        asset_index = self._engine.catalog.attributes.id(attribute)
        if self._engine.catalog.tables["attributes"]["derived"][asset_index]:
            raise ValueError(f"{attribute} is derived: set the attributes that it depends on.")
        if value is None:
            raise TypeError(f"The base of {attribute} must be a number, not None.")
        return self._submit_request(TaskType.SET_BASE, asset_index, amount=value)
