"""Text formatting. It has no imports, so any package can use it at no cost."""


def escape_control_characters(text: str) -> str:
    """Escape control characters, so that a name cannot inject terminal escape sequences."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_source_location(file: object, line: int | None) -> str:
    """Return a prefix such as `game.yaml:12: `, omitting unknown parts."""
    return "".join(f"{part}:" for part in (file, line) if part) + (" " if file or line else "")


def format_cell_address(sheet: str | None, line: int, column_index: int) -> str:
    """Return an address such as `Weapons!C7`."""
    letters, number = "", column_index + 1
    while number:
        number, remainder = divmod(number - 1, 26)
        letters = chr(ord("A") + remainder) + letters
    return f"{sheet}!{letters}{line}" if sheet else f"{letters}{line}"
