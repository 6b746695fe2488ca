"""Compilation of kernels that other kernels call, which stops at LLVM IR.

By default numba also optimizes each callee, generates its machine code and wraps it for Python, at
every level of the call graph, although only the copy linked into the outermost kernel ever runs.
Those steps account for most of the compile time on first use.
"""

import gc
from collections.abc import Callable
from typing import Any, ClassVar

import numba
from numba.core import codegen, compiler, compiler_lock, registry, targetconfig, types
from numba.core.types import misc


class _IrOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A code library that holds unoptimized LLVM IR, to be linked into its callers."""

    def _optimize_final_module(self) -> None:
        """Skip the optimization passes."""

    def _finalize_final_module(self) -> None:
        """Mark the library as finalized without generating machine code."""
        self._finalized = True


class _KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    """A numba compiler pipeline whose output does not depend on what was compiled earlier.

    numba compiles a built-in operation such as `**` with the fastmath flags of its first user, and
    reuses that for all others. This pipeline keeps one such cache for each set of flags. `args`
    and `kwargs` are those of numba's pipeline.
    """

    _builtin_caches: ClassVar[dict[frozenset[str], dict[Any, Any]]] = {}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        cache = self._builtin_caches.setdefault(frozenset(self.state.flags.fastmath.flags), {})
        self.state.targetctx = self.state.targetctx.subtarget(cached_internal_func=cache)


class CalleeCompiler(_KernelCompiler):
    """A numba compiler pipeline that produces neither machine code nor a CPython wrapper."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        """Compile `function` to LLVM IR, and register it so that other kernels can call it."""
        state = self.state
        state.library = _IrOnlyLibrary(state.targetctx.codegen(), function.__qualname__)
        state.flags.no_compile = True
        state.flags.no_cpython_wrapper = True
        compile_result = super().compile_extra(function)
        # Callers look a function up by its entry point, which can be any unique built-in function.
        entry_point_key = object().__sizeof__
        state.targetctx.insert_user_function(
            entry_point_key, compile_result.fndesc, [state.library]
        )
        return compile_result._replace(entry_point=entry_point_key)


class _CalleeDispatcher(registry.CPUDispatcher):  # type: ignore[misc]
    """The dispatcher that resolves calls to a kernel from other kernels."""

    def get_call_template(self, argument_types: Any, keyword_types: Any) -> Any:
        """Resolve a call with `argument_types` and `keyword_types`, after widening the former.

        Literals become their base types and signed integers become int64, so that one compiled
        overload serves every constant and integer width.
        """
        widened_types = [
            types.int64 if argument_type in types.signed_domain else argument_type
            for argument_type in map(misc.unliteral, argument_types)
        ]
        return super().get_call_template(tuple(widened_types), keyword_types)


class KernelDispatcher(registry.CPUDispatcher):  # type: ignore[misc]
    """The dispatcher of a kernel `function`, compiled with numba's target `options`.

    A call from Python compiles it to machine code. A call from another kernel resolves to
    a second dispatcher, which compiles it to LLVM IR only.
    """

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        options = {"nopython": True, **options}
        self._callees: dict[frozenset[str], Any] = {}  # by their fastmath flags
        super().__init__(function, targetoptions=options, pipeline_class=_KernelCompiler)

    @compiler_lock.global_compiler_lock  # type: ignore[untyped-decorator]
    def compile(self, signature: Any) -> Any:
        """Compile the kernel for `signature` with the garbage collector disabled.

        The collector would otherwise traverse numba's millions of objects repeatedly.
        """
        was_gc_enabled = gc.isenabled()
        gc.disable()
        try:
            return super().compile(signature)
        finally:
            if not gc.get_freeze_count():
                # Move all objects to the oldest generation, so that no collection becomes due.
                gc.freeze()
                gc.unfreeze()
            if was_gc_enabled:
                gc.enable()

    @property
    def _numba_type_(self) -> Any:
        """The type that numba infers for this kernel inside another kernel.

        A callee without fastmath flags inherits its caller's. It is compiled once for each set of
        flags, or else its rounding would depend on which of its callers was compiled first.
        """
        options = dict(self.targetoptions)
        caller_flags = targetconfig.ConfigStack.top_or_none()
        inherited_flags = caller_flags.fastmath.flags if caller_flags else set()
        fastmath = frozenset(options.get("fastmath", inherited_flags))
        if fastmath not in self._callees:
            options["fastmath"] = set(fastmath)
            self._callees[fastmath] = _CalleeDispatcher(
                self.py_func, targetoptions=options, pipeline_class=CalleeCompiler
            )
        return numba.typeof(self._callees[fastmath])
