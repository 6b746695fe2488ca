"""Allocation of observation arrays that reuses the memory of unreferenced earlier ones."""

import math
import weakref
from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from ...core.geometry import Array

# The C library may return a freed block of this size to the operating system. The page faults on
# its next use then cost more than filling it.
_MIN_POOLED_BYTES = 2**17
_CACHE_LINE_BYTES = 64
_POOL_CAPACITY = 4  # The number of buffers that one allocator tracks for reuse.


def create_allocator(shape: tuple[int, ...], dtype: DTypeLike) -> Callable[[], Array]:
    """Return a function equivalent to `np.empty(shape, dtype)` that pools large buffers.

    A buffer is reused only after its array and all views of that array have been released.
    """
    byte_count = math.prod(shape) * np.dtype(dtype).itemsize
    if byte_count < _MIN_POOLED_BYTES:
        return partial(np.empty, shape, dtype)
    pool: deque[tuple[weakref.ref[Array], bytearray, int]] = deque(maxlen=_POOL_CAPACITY)

    def allocate_array() -> Array:
        """Return an uninitialized array that is aligned to a cache line."""
        for index, (array_reference, _, _) in enumerate(pool):
            if array_reference() is None:
                _, buffer, offset = pool[index]
                del pool[index]
                break
        else:
            buffer = bytearray(byte_count + _CACHE_LINE_BYTES)
            offset = -np.frombuffer(buffer, np.uint8).ctypes.data % _CACHE_LINE_BYTES
        # The base of this array is not an ndarray, so every view of it holds a reference to it.
        array = np.ndarray(shape, dtype, buffer, offset)
        pool.append((weakref.ref(array), buffer, offset))
        return array

    return allocate_array


def create_copier(source: Array) -> Callable[[], Array]:
    """Return a function equivalent to `source.copy` that pools large buffers."""
    if source.nbytes < _MIN_POOLED_BYTES:
        return source.copy
    allocate_array = create_allocator(source.shape, source.dtype)

    def copy_source() -> Array:
        """Return a copy of the current contents of `source`."""
        array = allocate_array()
        array[:] = source
        return array

    return copy_source
