"""The disk cache of the compiler's results. A file is a SHA-256 digest followed by the result."""

import hashlib
import os
import time
import warnings
from collections.abc import Callable
from compression import zlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from prowess.atomic_write import open_atomically

_DIGEST_BYTES = 32
_INTERMEDIATE_LIFETIME_SECONDS = 30 * 24 * 3600


def get_cache_directory() -> Path:
    return Path(os.environ.get("PROWESS_CACHE") or user_cache_path("prowess", appauthor=False))


def compute_cache_key(*inputs: object) -> str:
    """Return a digest of `inputs`, whose `repr` must be the same in every process."""
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:24]


def _read_entry(path: Path) -> bytes | None:
    """Return the result stored at `path`, or None if the file is missing or corrupt."""
    try:
        contents = path.read_bytes()
    except OSError:
        return None
    result = contents[_DIGEST_BYTES:]
    return result if hashlib.sha256(result).digest() == contents[:_DIGEST_BYTES] else None


def _create_entry(result: bytes) -> bytes:
    return hashlib.sha256(result).digest() + result


def load_or_compile(
    name: str, key: str, compile_code: Callable[[], bytes]
) -> tuple[bytes, Path | None]:
    """Return the object code of `name` and its cache file, which is None if it is not writable.

    Call `compile_code` if the file is missing or corrupt.
    """
    path = get_cache_directory() / f"{name}-{key}.bin"
    if (code := _read_entry(path)) is not None:
        return code, path
    code = compile_code()
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with open_atomically(path) as file:
            file.write(_create_entry(code))
    except OSError as error:
        warnings.warn(
            f"Prowess cannot write its cache in {path.parent} ({error.strerror}), so it compiles "
            "at every start. Set PROWESS_CACHE to a writable directory.",
            stacklevel=2,
        )
        return code, None
    return code, path


def load_or_compile_intermediate(key: str, compile_result: Callable[[], bytes]) -> bytes:
    """Return one step's result, which spares a later compile that step if `key` is unchanged."""
    path = get_cache_directory() / "intermediate" / f"{key}.bin"
    if (compressed := _read_entry(path)) is not None:
        return zlib.decompress(compressed)
    result = compile_result()
    # A compile writes hundreds of these, so they are not synced: the digest detects a torn write.
    with suppress(OSError):
        path.parent.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(_create_entry(zlib.compress(result, 1)))
    return result


def remove_expired_intermediates() -> None:
    for path in get_cache_directory().glob("intermediate/*.bin"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _INTERMEDIATE_LIFETIME_SECONDS:
                path.unlink()
