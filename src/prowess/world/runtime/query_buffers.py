"""Preallocated arguments and results of single spatial queries."""

from functools import partial
from struct import Struct

import numpy as np

from prowess.kernel.layout.terrain import CONTACT_FLOATS, MAX_FAST_MATCHES, RAY_FLOATS

_RAY_FORMAT = Struct(f"{RAY_FLOATS}d")
_CONTACT_FORMAT = Struct(f"{CONTACT_FLOATS}d")


class QueryBuffers:
    __slots__ = ("_ray", "matches", "matches_address", "ray_address", "read_contact", "write_ray")

    def __init__(self) -> None:
        self._ray, self.matches = np.zeros(RAY_FLOATS), np.zeros(2 * MAX_FAST_MATCHES, np.int64)
        self.ray_address, self.matches_address = self._ray.ctypes.data, self.matches.ctypes.data
        self.write_ray = partial(_RAY_FORMAT.pack_into, self._ray.data, 0)
        self.read_contact = partial(_CONTACT_FORMAT.unpack_from, self.matches.data)
