"""Name normalization, and suggestions for misspelled names."""

import unicodedata
from collections.abc import Iterable

_MAX_COMPARED_LENGTH = 200
MAX_COMPARISONS = 200_000
"""Bounds the bake time of a project with many typos: each suggestion compares every known name."""


def normalize_nfc(name: str) -> str:
    """Return `name` with composed accents. macOS may write them decomposed."""
    return unicodedata.normalize("NFC", name)


def _normalize_for_comparison(name: str) -> str:
    return unicodedata.normalize("NFKC", name[:_MAX_COMPARED_LENGTH]).casefold()


def find_closest_name(name: object, known_names: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the most similar of `known_names`, or None if its similarity is below `cutoff`."""
    import difflib  # Deferred to shorten start-up.

    names_by_normal_form = {
        _normalize_for_comparison(known_name): known_name for known_name in known_names
    }
    matches = difflib.get_close_matches(
        _normalize_for_comparison(str(name)), names_by_normal_form, n=1, cutoff=cutoff
    )
    return names_by_normal_form[matches[0]] if matches else None


def quote_value(value: object, max_length: int = 80) -> str:
    """Return `repr(value)` for a message, truncated to `max_length` characters."""
    if isinstance(value, int) and value.bit_length() > 256:
        return f"an integer of {value.bit_length():,} bits"
    text = repr(value)
    return text if len(text) <= max_length else text[: max_length - 3] + "..."


class UnknownName(KeyError, ValueError):
    """The catalog does not define a name."""

    def __init__(self, noun: str, name: object, known_names: Iterable[str] = ()) -> None:
        self.noun = noun
        self.name = name
        self.nearest = find_closest_name(name, known_names)
        super().__init__(noun, name, [self.nearest] if self.nearest else [])

    def __str__(self) -> str:
        hint = f" Did you mean {self.nearest!r}?" if self.nearest else ""
        return f"No {self.noun} is named {quote_value(self.name)}.{hint}"
