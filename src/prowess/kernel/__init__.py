"""Every game rule, once, as Python that Numba compiles."""
