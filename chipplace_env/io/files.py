"""Size-limited reading and atomic writing of files, with transparent gzip and xz compression."""

import gzip
import lzma
import os
import secrets
import stat
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any

from ..core import limits
from ..core.errors import ChipplaceError

READ_CHUNK_SIZE = 2**20  # bytes or characters per read, when scanning a file without storing it

_COMPRESSED_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_TEMPORARY_NAME_BYTES = 6  # random bytes in the name of a temporary file


def is_compressed(path: Path) -> bool:
    """Return whether `path` has the suffix `.gz` or `.xz`, in any letter case."""
    return path.suffix.lower() in _COMPRESSED_OPENERS


def strip_compression_suffix(path: Path) -> Path:
    """Return `path` without its compression suffix, if it has one."""
    return path.with_suffix("") if is_compressed(path) else path


def get_extension(path: Path) -> str:
    """Return the lowercase extension of `path`, ignoring compression: ".pl" for "a.PL.gz"."""
    return strip_compression_suffix(path).suffix.lower()


def has_suffix(path: Path, suffixes: str | tuple[str, ...]) -> bool:
    """Return whether `path` ends with one of `suffixes`, ignoring letter case and compression."""
    return strip_compression_suffix(path).name.lower().endswith(suffixes)


def find_files(directory: Path, suffixes: Sequence[str]) -> list[Path]:
    """Return the non-hidden files in `directory` that have the first of `suffixes` to occur."""
    files = sorted(file for file in directory.iterdir() if not file.name.startswith("."))
    for suffix in suffixes:
        if matches := [file for file in files if has_suffix(file, suffix)]:
            return matches
    return []


def find_single_file(directory: Path, suffixes: Sequence[str]) -> Path:
    """Return the one design file that `find_files` finds for `directory` and `suffixes`."""
    files = find_files(directory, suffixes)
    if len(files) != 1:
        file_names = ", ".join(file.name for file in files) or "none"
        raise ChipplaceError(f"expected one design in {directory}, found {file_names}")
    return files[0]


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[IO[str]]:
    """Open `path` as UTF-8 text, decompressing it if needed. `newline` is as in `open`.

    Invalid UTF-8 bytes are decoded as surrogate escapes, so `write_text` restores them.

    Raises:
        ChipplaceError: if the file is unreadable, or over the size limit after decompression.
    """
    open_file = _COMPRESSED_OPENERS.get(path.suffix.lower(), open)
    try:
        limits.check_limit(limits.FILE_BYTES, path.stat().st_size, path)
        if open_file is not open:
            with open_file(path, "rb") as stream:
                while stream.read(READ_CHUNK_SIZE):
                    limits.check_limit(limits.FILE_BYTES, stream.tell(), path)
        with open_file(
            path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline=newline
        ) as stream:
            yield stream
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise ChipplaceError(f"cannot read {path}: {cause}") from error


def read_text(path: Path, newline: str | None = None) -> str:
    """Return the content of `path`, decoded by `open_text`. `newline` is as in `open`."""
    with open_text(path, newline) as stream:
        return stream.read()


def check_writable(path: Path) -> None:
    """Create the parent directory of `path`, and raise ChipplaceError if `path` is not writable.

    Call it before a long computation, so that a bad output path fails early.
    """
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            _check_replaceable(path)
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise ChipplaceError(f"cannot write {path}: {error.strerror}") from error


def _check_replaceable(path: Path) -> None:
    """Raise ChipplaceError unless the existing `path` is a writable regular file.

    The check is explicit because a rename ignores the type and permissions of its target.
    """
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        raise ChipplaceError(f"cannot write {path}: it is a directory")
    if not stat.S_ISREG(mode):
        raise ChipplaceError(f"cannot write {path}: it is not a regular file")
    if not mode & _WRITE_PERMISSIONS or not os.access(path, os.W_OK):
        raise ChipplaceError(f"cannot write {path}: it is write-protected")


def check_not_input(path: Path, input_paths: Iterable[Path]) -> None:
    """Raise ChipplaceError if the output `path` is the same file as any of `input_paths`."""
    if path.exists() and any(file.exists() and file.samefile(path) for file in input_paths):
        raise ChipplaceError(
            f"{path} is one of the input files: choose another output path, or force overwriting"
        )


def write_bytes(path: Path, content: bytes) -> None:
    """Write `content` to `path` atomically, so a killed process leaves the old or the new file.

    The content is compressed if `path` ends with `.gz` or `.xz`. Symbolic links are followed, and
    an existing file keeps its permissions.
    """
    check_writable(path)
    target_path = path.resolve()
    temporary_path = target_path.with_name(f".{secrets.token_hex(_TEMPORARY_NAME_BYTES)}.part")
    try:
        with temporary_path.open("wb") as stream:
            # Copy the mode before writing, so that private content is never readable by others.
            if target_path.exists():
                temporary_path.chmod(target_path.stat().st_mode)
            with _open_compressor(path, stream) as compressor:
                compressor.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        temporary_path.replace(target_path)
    except OSError as error:
        raise ChipplaceError(f"cannot write {path}: {error.strerror}") from error
    finally:
        temporary_path.unlink(missing_ok=True)


def _open_compressor(path: Path, stream: IO[bytes]) -> Any:
    """Return a context manager that writes to `stream`, compressed as the suffix of `path` says."""
    if path.suffix.lower() == ".gz":
        return gzip.GzipFile(path.stem, "wb", fileobj=stream, mtime=0)
    return lzma.open(stream, "wb") if is_compressed(path) else nullcontext(stream)


def write_text(path: Path, text: str) -> None:
    """Write `text` to `path` as UTF-8 with `write_bytes`, restoring any surrogate escapes."""
    write_bytes(path, text.encode("utf-8", "surrogateescape"))
