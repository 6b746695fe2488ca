"""Exclusive use of an output directory, so that concurrent jobs cannot overwrite each other."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..core.errors import ChipplaceError

LOCK_FILE_NAME = ".chipplace.lock"


@contextmanager
def lock_output_directory(path: Path) -> Iterator[None]:
    """Create the directory `path` and hold an exclusive lock on it.

    The operating system releases the lock when the process ends, so the lock file that a
    killed job leaves in `path` never blocks a later one.

    Raises:
        ChipplaceError: without waiting, if another job holds the lock or `path` is not writable.
    """
    lock = FileLock(path / LOCK_FILE_NAME, timeout=0)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise ChipplaceError(
            f"the output directory {path} is in use by another job: "
            "wait for that job to finish, or use another directory"
        ) from error
    except OSError as error:
        raise ChipplaceError(f"cannot write {path}: {error.strerror}") from error
    try:
        yield
    finally:
        # filelock notices a file that is unlinked while locked. On Windows it unlinks it itself.
        with suppress(OSError):
            (path / LOCK_FILE_NAME).unlink()
        lock.release()
