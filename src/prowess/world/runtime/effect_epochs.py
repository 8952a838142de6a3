"""Tracks which effect handles survive a restore, after which instance ids are issued again."""

from typing import NamedTuple
from weakref import ref

import numpy as np
from numpy.typing import NDArray

from prowess.world.runtime.storage import Storage

LastIds = NDArray[np.int32]
"""For each slot, the highest instance id that still means the same instance."""


class EffectEpoch:
    """The time between two restores. Each effect handle keeps its epoch alive."""

    __slots__ = ("__weakref__", "key")

    def __init__(self) -> None:
        self.key = object()  # identifies the epoch without keeping it alive


class EpochState(NamedTuple):
    """What a snapshot stores of `EffectEpochs`."""

    current_key: object
    last_ids: dict[object, LastIds]


class EffectEpochs:
    def __init__(self) -> None:
        self.current = EffectEpoch()
        self._past_epochs: list[ref[EffectEpoch]] = []
        self.state = EpochState(self.current.key, {})

    def begin_epoch(self, storage: Storage, snapshot_state: EpochState | None = None) -> None:
        """Call after the state was replaced by a snapshot with `snapshot_state`, or by a save."""
        references = [*self._past_epochs, ref(self.current)]
        self.current = EffectEpoch()
        live_epochs = [epoch for reference in references if (epoch := reference())]
        self._past_epochs = list(map(ref, live_epochs))
        last_ids: dict[object, LastIds] = {}
        if live_epochs:
            slot_count = storage.shared["handles"].header.count
            restored_ids = storage.shared["actor_headers"].rows["next_id"][:slot_count].copy()
            snapshot_key, snapshot_ids = snapshot_state or (None, {})
            for key in [epoch.key for epoch in live_epochs]:
                previous_ids = self.state.last_ids.get(key)
                if key in snapshot_ids:
                    last_ids[key] = snapshot_ids[key]
                elif key is snapshot_key or previous_ids is None:
                    last_ids[key] = restored_ids
                else:
                    common = slice(min(slot_count, len(previous_ids)))
                    last_ids[key] = np.minimum(previous_ids[common], restored_ids[common])
        self.state = EpochState(self.current.key, last_ids)

    def has_survived(self, epoch: EffectEpoch, slot: int, instance_id: int) -> bool:
        """Return False if a restore discarded the instance that had this id in a past `epoch`."""
        last_ids = self.state.last_ids[epoch.key]
        return slot < len(last_ids) and bool(instance_id <= last_ids[slot])
