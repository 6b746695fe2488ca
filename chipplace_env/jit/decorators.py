"""The decorators that declare numba kernels, and helpers for calling them."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import overload, register_jitable

from .cache import KernelCache
from .callee_compiler import CalleeCompiler, KernelDispatcher

Function = TypeVar("Function", bound=Callable[..., Any])
_CHIPPLACE_PACKAGES = ("chipplace_env", "chipplace_agents")
_BASE_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINE_OPTIONS = {"forceinline": True, "pipeline_class": CalleeCompiler}


def _make_kernel_decorator(**options: Any) -> Callable[[Function], Function]:
    """Return a decorator that declares a cached kernel with these extra numba `options`."""

    def decorate_function(function: Function) -> Function:
        if numba.config.DISABLE_JIT:
            return function
        dispatcher = KernelDispatcher(function, _BASE_OPTIONS | options)
        dispatcher._cache = KernelCache(function)
        return cast(Function, dispatcher)

    return decorate_function


# With `_nrt=False` a kernel cannot allocate arrays. That removes numba's reference counting, which
# would otherwise cost more than the arithmetic wherever a tuple of arrays is passed to a callee.
kernel = _make_kernel_decorator(_nrt=False)
inline_kernel = _make_kernel_decorator(_nrt=False, forceinline=True)
# For reductions that should vectorize, where the order of the additions does not matter.
sum_kernel = _make_kernel_decorator(_nrt=False, fastmath={"reassoc", "nsz", "contract", "nnan"})
allocating_kernel = _make_kernel_decorator(_nrt=True)
int64 = cast(Callable[[Any], int], np.int64)  # In a kernel, `int` does not widen a narrow integer.


def compile_entry_point(function: Function, *arguments: Any) -> Function:
    """Compile the kernel `function` for the types of `arguments`, and return its entry point.

    The entry point bypasses numba's per-call type dispatch, so it must only be called with
    arguments of exactly those types.
    """
    if numba.config.DISABLE_JIT:
        return function
    return cast(Any, function).compile(tuple(map(numba.typeof, arguments)))


def register_kernel_method(function: Function) -> Function:
    """Overload `function(state, ...)` in kernels to call the same-named method of `state`.

    `state` must be a NamedTuple, whose methods numba cannot call directly.
    """

    def resolve_method(state: Any, *arguments: Any) -> Any:
        return getattr(state.instance_class, function.__name__)

    overload(function, jit_options=_BASE_OPTIONS | _INLINE_OPTIONS, strict=False)(resolve_method)
    return function


def make_jitable(function: Function) -> Function:
    """Make `function` callable from kernels. Python still calls it uncompiled, on numpy arrays."""
    return cast(Function, register_jitable(**_INLINE_OPTIONS, error_model="numpy")(function))


def specialize_kernel(function: Function, state: object) -> Function:
    """Return the variant of the kernel `function` that can call the methods of `state`.

    This is the cached kernel for a NamedTuple defined in chipplace, an uncached kernel for a
    user's NamedTuple, and the Python function for any other object.
    """
    python_function = getattr(function, "py_func", function)
    if not isinstance(state, tuple):
        return cast(Function, python_function)
    if type(state).__module__.partition(".")[0] in _CHIPPLACE_PACKAGES:
        return function
    return _compile_without_disk_cache(python_function)


@functools.cache
def _compile_without_disk_cache(python_function: Callable[..., Any]) -> Any:
    """Compile `python_function` in memory: the disk cache cannot detect edits to a user's code."""
    return numba.njit(**_BASE_OPTIONS)(python_function)


@inline_kernel
def copy_array(source: Any, target: Any) -> None:
    """Copy `source` into `target`. numba's `target[:] = source` would allocate a temporary."""
    source = source.reshape(source.size)
    target = target.reshape(target.size)
    for index in range(len(target)):
        target[index] = source[index]
