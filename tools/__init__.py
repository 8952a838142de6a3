"""Generators of checked-in files. Run them with `python -m tools.NAME`."""
