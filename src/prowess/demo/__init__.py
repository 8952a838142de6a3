"""A playable game: heroes against a horde of 20,000. Its rules are the YAML in `rules/`."""

from prowess import extras

extras.require_extra("demo", "numba")
