"""The outcomes of requests on one actor and on many."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from prowess.bake import Catalog
from prowess.kernel.layout import tasks
from prowess.world.handles.coded_arrays import Code, CodedArray, LabelledArray
from prowess.world.handles.effect_handles import EffectHandle, EffectOrigin, create_effect_handle
from prowess.world.handles.target_refusals import TargetRefusal, create_target_refusal
from prowess.world.runtime.engine import Engine
from prowess.world.state.enum_names import OUTCOME_NAMES


class Outcome(str):
    """`activated`, `applied`, or a reason such as `cooldown`. It is true on success."""

    __slots__ = ("_detail", "_origin")
    _origin: EffectOrigin
    _detail: TargetRefusal

    @property
    def detail(self) -> TargetRefusal | None:
        """For the outcome `target`, why the target was refused."""
        return getattr(self, "_detail", None)

    @property
    def handle(self) -> EffectHandle | None:
        """After `apply`, the effect instance that was added or stacked."""
        return create_effect_handle(self._origin) if hasattr(self, "_origin") else None

    def __reduce__(self) -> tuple[Any, ...]:
        """Omit the handle, which refers to a world."""
        return Outcome, (str(self),)

    def __deepcopy__(self, memo: object) -> Outcome:
        return self

    def __bool__(self) -> bool:
        return self in _SUCCESS_OUTCOMES

    @property
    def reason(self) -> str | None:
        """The reason for a refusal, or None."""
        return None if self else str(self)


OUTCOMES = tuple(map(Outcome, OUTCOME_NAMES))
_SUCCESS_OUTCOMES = frozenset(OUTCOMES[: tasks.Outcome.NOTHING])
TARGET = int(tasks.Outcome.TARGET)


def create_target_outcome(catalog: Catalog, refusal_row: Any) -> Outcome:
    outcome = Outcome(OUTCOMES[TARGET])
    outcome._detail = create_target_refusal(catalog, refusal_row)
    return outcome


def attach_detail(engine: Engine, code: int) -> Outcome:
    """Return the outcome `code` of the kernel call that has just returned, with its `detail`."""
    if code != TARGET:
        return OUTCOMES[code]
    return create_target_outcome(engine.catalog, engine.main_partition.target_refusal)


class _OutcomeItem(Code):
    """An item of `Outcomes`: a boolean that also equals its outcome."""

    def __invert__(self) -> bool:
        return not self


class Outcomes(LabelledArray):
    """A boolean mask that is true for each actor whose request succeeded."""

    reasons: CodedArray
    """Each actor's outcome."""
    _refusal_indices: NDArray[Any] | None = None
    _refusals: tuple[Catalog, NDArray[Any]]

    @property
    def details(self) -> list[TargetRefusal | None]:
        """For each actor with the outcome `target`, why its target was refused."""
        if self._refusal_indices is None:
            return [None] * len(self._get_coded_array())
        catalog, rows = self._refusals
        return [
            None if index < 0 else create_target_refusal(catalog, rows[index])
            for index in self._refusal_indices.tolist()
        ]

    def _attach_details(self, catalog: Catalog, rows: NDArray[Any], ids: NDArray[Any]) -> None:
        """`rows` holds the refusals of these requests of `ids` in order, possibly among others."""
        refused = np.flatnonzero(np.asarray(self.reasons) == TARGET)
        row_indices = np.arange(len(rows))
        if len(rows) != len(refused):  # other activations ran too, or old rows were discarded
            last_indices = dict(zip(rows["actor"].tolist(), range(len(rows)), strict=True))
            row_indices = np.array([last_indices.get(key, -1) for key in ids[refused].tolist()])
        self._refusals = catalog, rows.copy().view(np.recarray)
        self._refusal_indices = np.full(len(self), -1)
        self._refusal_indices[refused] = row_indices

    @classmethod
    def from_codes(cls, codes: NDArray[Any]) -> Outcomes:
        outcomes = (codes < int(tasks.Outcome.NOTHING)).view(cls)
        outcomes.reasons = CodedArray.from_codes(codes, OUTCOMES)
        return outcomes

    def _get_coded_array(self) -> CodedArray:
        if not hasattr(self, "reasons"):
            raise TypeError("This copy of `Outcomes` has only booleans. Compare the `reasons`.")
        return self.reasons

    def __getitem__(self, key: Any) -> Any:
        selection = super().__getitem__(key)
        # Other copies and views, such as those that NumPy makes to print, have no `reasons`.
        if not hasattr(self, "reasons"):
            return selection
        if isinstance(selection, Outcomes):
            selection.reasons = self.reasons[key]
            if self._refusal_indices is not None:
                selection._refusals = self._refusals
                selection._refusal_indices = self._refusal_indices[key]
            return selection
        item = _OutcomeItem(selection)
        item.name = self.reasons[key].name
        return item
