"""The on-disk cache of compiled kernels, shared between processes.

numba's built-in cache executes whatever it reads, so one corrupt file aborts the process, and it
does not detect an edit to a callee in another file. This cache verifies a checksum for each file,
and is keyed on a hash of all of the package's sources.
"""

import functools
import hashlib
import os
import pickle
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize

_CHECKSUM_BYTES = 32  # Length of the SHA-256 digest that starts each cache file.


@functools.cache
def _get_cache_directory(package: str) -> Path:
    """Return the cache directory for the kernels of the top-level `package`.

    Its name is a hash of the Python, numba and numpy versions, and of every source file in
    `package` and in chipplace_env.
    """
    digest = hashlib.sha256(f"{sys.version} {numba.__version__} {np.__version__}".encode())
    for package_name in sorted({__name__.partition(".")[0], package}):
        package_directory = Path(sys.modules[package_name].__path__[0])
        for source_path in sorted(package_directory.rglob("*.py")):
            digest.update(source_path.read_bytes())
    cache_root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("chipplace")
    return Path(cache_root, "kernels", digest.hexdigest()[:16])


def needs_precompilation(package: str, kernel_name: str) -> bool:
    """Return whether `kernel_name` of `package` is not cached yet, and the cache is writable."""
    directory = _get_cache_directory(package)
    with suppress(OSError):
        directory.mkdir(parents=True, exist_ok=True)
        can_cache = os.access(directory, os.W_OK) and not numba.config.DISABLE_JIT
        return can_cache and not any(directory.glob(f"{kernel_name}-*.nbc"))
    return False


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """The cache of one kernel `function`, with one checksummed file for each signature.

    A file that is unreadable or corrupt counts as a cache miss, so the kernel is recompiled.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.module_name = function.__module__
        self.name = function.__qualname__
        self.directory = _get_cache_directory(self.module_name.partition(".")[0])

    def _get_cache_path(self, signature: Any, codegen: Any) -> Path:
        """Return the cache file for `signature` on the CPU that `codegen` targets."""
        key = (self.module_name, tuple(signature), codegen.magic_tuple(), numba.config.BOUNDSCHECK)
        key_hash = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
        return self.directory / f"{self.name}-{key_hash}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the cached result for `signature`, rebuilt in numba's `context`, or None."""
        context.refresh()
        path = self._get_cache_path(signature, context.codegen())
        with suppress(OSError):
            file_content = path.read_bytes()
            saved_checksum = file_content[:_CHECKSUM_BYTES]
            content = file_content[_CHECKSUM_BYTES:]
            if saved_checksum == _compute_checksum(path, content):
                saved_signature, payload = pickle.loads(content)
                if saved_signature == signature:
                    return compiler.CompileResult._rebuild(context, *payload)
        return None

    def save_overload(self, signature: Any, compile_result: Any) -> None:
        """Write `compile_result` for `signature` atomically, unless it has dynamic globals."""
        if compile_result.library.has_dynamic_globals:
            return
        path = self._get_cache_path(signature, compile_result.codegen)
        temporary_path = path.with_suffix(f".{secrets.token_hex(6)}")
        content = serialize.dumps((signature, compile_result._reduce()))
        with suppress(OSError):  # If the directory is not writable, every process recompiles.
            self.directory.mkdir(parents=True, exist_ok=True)
            try:
                temporary_path.write_bytes(_compute_checksum(path, content) + content)
                temporary_path.replace(path)
            finally:
                temporary_path.unlink(missing_ok=True)


def _compute_checksum(path: Path, content: bytes) -> bytes:
    """Return the SHA-256 of the name of `path` and `content`, so that a renamed file is invalid."""
    return hashlib.sha256(path.name.encode() + content).digest()
