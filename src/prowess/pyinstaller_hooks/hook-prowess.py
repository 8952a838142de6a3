"""Declare the modules that `prowess` imports by name, which PyInstaller cannot follow."""

from prowess import _MODULE_BY_EXPORT

hiddenimports = sorted({f"prowess.{module}" for module in _MODULE_BY_EXPORT.values()})
