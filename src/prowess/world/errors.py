"""The exceptions of the world API."""


class GoneError(LookupError):
    """The actor was despawned, or was discarded by a restore."""


class LimitError(ValueError):
    """A documented limit was exceeded."""


class SaveError(ValueError):
    """A save or a replay was rejected. The message states the reason."""

    missing: tuple[str, ...] = ()
    """The names that the file uses and the catalog lacks, if that is the reason."""
