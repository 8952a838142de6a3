"""Definitions of the rows and tables that the kernel reads and writes. Does not import Numba."""
