"""Atomic file replacement: a crash leaves either the old file or the complete new one."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

_RETRY_DELAYS_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)


def replace_file(source: Path, target: Path) -> None:
    """Like `os.replace`, but retry for about a second while another program locks a file.

    On Windows, antivirus scanners and indexers briefly open each new file.
    """
    for delay_seconds in _RETRY_DELAYS_SECONDS:
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(delay_seconds)
    os.replace(source, target)


def _replace_or_keep_file(temporary_path: Path, target: Path) -> None:
    """Replace `target`. If it stays locked, keep the new data beside it, and raise."""
    try:
        replace_file(temporary_path, target)
    except PermissionError as error:
        kept_path = target.with_stem(f"{target.stem[:100]}.new-{os.urandom(2).hex()}")
        try:
            temporary_path.rename(kept_path)
        except OSError:
            kept_path = temporary_path
        message = f"{error.strerror}; is it open in another program? The new data is in {kept_path}"
        raise PermissionError(error.errno, message) from None
    except BaseException:
        temporary_path.unlink(missing_ok=True)
        raise


@contextmanager
def open_temporary_file(target: Path) -> Iterator[tuple[BinaryIO, Path]]:
    """Yield a new hidden file beside `target`, with the same permissions, and its path.

    On success the file is flushed to disk, and the caller must rename or delete it. If the block
    raises, the file is deleted.
    """
    temporary_path = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
    file = open(temporary_path, "xb")
    try:
        with file:
            if target.exists():
                temporary_path.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file, temporary_path
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        temporary_path.unlink(missing_ok=True)
        raise


@contextmanager
def open_atomically(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` when the block succeeds. Symlinks are followed.

    An OSError names `path`, not the temporary file.
    """
    target = Path(os.path.realpath(path))
    try:
        with open_temporary_file(target) as (file, temporary_path):
            yield file
        _replace_or_keep_file(temporary_path, target)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    _sync_directory(target.parent)


def _sync_directory(directory: Path) -> None:
    """Flush the rename to disk. Windows cannot open a directory."""
    if hasattr(os, "O_DIRECTORY"):
        descriptor = os.open(directory, os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
