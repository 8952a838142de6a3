"""Predictive coding of writes to a body field: steady movement leaves residuals near zero."""

import numpy as np

from prowess.world.state.schema import Array


class DeltaCodec:
    """Predicts that a slot's value changes as it did in its previous write.

    The arithmetic wraps on the 64 bits of each float, so it is lossless on every machine.
    """

    def __init__(self) -> None:
        self._values = np.zeros(0, np.int64)
        self._deltas = np.zeros(0, np.int64)

    def _select_slots(self, slots: Array) -> Array | slice:
        """Reserve rows for the ascending `slots`, and return the fastest index for them."""
        if (shortfall := slots[-1] + 1 - len(self._values)) > 0:
            padding = (0, max(shortfall, len(self._values)))
            self._values = np.pad(self._values, padding)
            self._deltas = np.pad(self._deltas, padding)
        return slice(slots[0], slots[-1] + 1) if slots[-1] - slots[0] < len(slots) else slots

    def encode_values(self, slots: Array, values: Array) -> Array:
        selection, bits = self._select_slots(slots), values.astype(float).view(np.int64)
        deltas = bits - self._values[selection]
        residuals = deltas - self._deltas[selection]
        self._values[selection], self._deltas[selection] = bits, deltas
        # Zigzag coding gives small negative residuals leading zero bytes too.
        return (residuals << 1) ^ (residuals >> 63)

    def decode_values(self, slots: Array, codes: Array) -> Array:
        selection = self._select_slots(slots)
        self._deltas[selection] += (codes.view(np.uint64) >> 1).view(np.int64) ^ -(codes & 1)
        self._values[selection] += self._deltas[selection]
        return self._values[selection].copy().view(float)
