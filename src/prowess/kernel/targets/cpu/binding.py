"""Binds the entry point of loaded machine code as a built-in function."""

import ctypes
from collections.abc import Callable
from pathlib import Path

from prowess.kernel.targets.cpu.symbols import C_ENTRY_SYMBOL, ENTRY_SYMBOL

_METH_FASTCALL = 0x80


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class LoadedKernel:
    """Machine code from the file `path`. `get_address` returns the address of a function in it."""

    def __init__(self, get_address: Callable[[str], int], path: Path | None) -> None:
        self.path = path
        self.c_address = get_address(C_ENTRY_SYMBOL)
        """The address of the entry function, with its C signature."""
        self._method = _MethodDefinition(b"enter", get_address(ENTRY_SYMBOL), _METH_FASTCALL, None)

    def bind(self, tables_address: int) -> Callable[..., int]:
        """Return the entry point for one table set as a built-in, which is the fastest to call."""
        prototype = ctypes.PYFUNCTYPE(
            ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
        )
        create_function = prototype(("PyCFunction_NewEx", ctypes.pythonapi))
        return create_function(ctypes.addressof(self._method), tables_address, None)
