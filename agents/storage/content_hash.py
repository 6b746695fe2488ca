"""Content hashes, which tell whether a resumed job has the inputs that it was started with.

A user's function or class is hashed with its code and everything that the code refers to. Those of
installed libraries and of chipplace are hashed by name. chipplace's classes and attributes keep the
names that migrations.py records, so renaming them changes no hash. A dataclass field or a rule of a
Problem is hashed only if it differs from its default, so adding one changes no hash either.
"""

import dataclasses
import functools
import hashlib
import secrets
import sys
import sysconfig
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from chipplace_env.core.design import Design
from chipplace_env.problem.problem import Problem

from .. import migrations

# By `id`, each object visited and its digest. Holding the object keeps its id from being reused.
_Memo = dict[int, tuple[Any, bytes]]

_SCALAR_TYPES = (type(None), bool, int, float, complex, str, bytes)
_CYCLE_DIGEST = b"a cycle"  # of an object that is reached again while it is being hashed
# Entries of a class's namespace that say nothing about its behavior
_IGNORED_CLASS_ATTRIBUTES = {
    "__dict__",
    "__weakref__",
    "__module__",
    "__doc__",
    "_abc_impl",
    "__firstlineno__",
    "__slotnames__",
    "__dataclass_fields__",
}
_PICKLE_PROTOCOL = 4
_STATE_INDEX = 2  # in the result of `__reduce_ex__`


def compute_content_hash(*values: object) -> str:
    """Return the SHA-256 of the content of `values`, as hexadecimal text.

    Values that are nested too deeply to hash get a random digest, which matches no other.
    """
    try:
        return _compute_digest(values, {}).hex()
    except RecursionError:
        return secrets.token_hex(32)


def _compute_digest(value: Any, memo: _Memo) -> bytes:
    """Return the digest of `value`, reading and extending `memo`."""
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) in _SCALAR_TYPES:
        return hashlib.sha256(value if type(value) is bytes else ascii(value).encode()).digest()
    if id(value) not in memo:
        memo[id(value)] = value, _CYCLE_DIGEST
        if isinstance(value, set | frozenset):
            digests = sorted(_compute_digest(member, memo) for member in value)
        else:
            digests = [_compute_digest(part, memo) for part in _iterate_parts(value)]
        memo[id(value)] = value, hashlib.sha256(b"".join(digests)).digest()
    return memo[id(value)][1]


def _iterate_parts(value: Any) -> Iterator[Any]:
    """Yield the objects that make up the content of `value`."""
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):
        value = value.detach().cpu().double().numpy()
    if isinstance(value, np.ndarray):
        yield value.shape
        yield value.tolist() if value.dtype.hasobject else value.tobytes()
    elif isinstance(value, Problem):
        defaults = value.rules._field_defaults
        rules = {
            name: rule for name, rule in value.rules._asdict().items() if rule != defaults.get(name)
        }
        yield from (value.design, value.design.provenance.labels, value.objective, rules)
    elif isinstance(value, Design):
        yield from _iterate_design_parts(value)
    elif isinstance(value, list | tuple):
        # A list of node names is long, so it is hashed as one string.
        is_name_list = value and all(type(item) is str for item in value)
        yield from [ascii(list(value))] if is_name_list else value
    elif isinstance(value, Mapping):
        yield from value.items()
    elif isinstance(value, types.ModuleType):
        yield value.__name__
    elif isinstance(value, types.CodeType):
        yield from (value.co_code, value.co_consts, value.co_names)
    elif isinstance(value, types.FunctionType):
        yield from _iterate_function_parts(value)
    elif isinstance(value, type):
        yield from _iterate_class_parts(value)
    else:
        yield from _iterate_instance_parts(value)


def _iterate_design_parts(design: Design) -> Iterator[Any]:
    """Yield the data of `design` that costs depend on, with the content of its timing files."""
    yield from (design.netlist, design.floorplan, design.given_routing, design.std_cells)
    if setup := design.timing:
        file_contents = [path.read_bytes() for path in (*setup.liberty, setup.sdc)]
        yield file_contents, (setup.resistance, setup.capacitance)
        yield from sorted(setup.black_boxes)


def _iterate_class_parts(cls: type) -> Iterator[Any]:
    """Yield the name of `cls`, and its bases and namespace if it is a user's class."""
    yield migrations.get_stored_class_name(cls)
    if _is_user_module(cls.__module__):
        yield cls.__bases__
        namespace = migrations.get_stored_class_namespace(cls).items()
        yield {name: value for name, value in namespace if name not in _IGNORED_CLASS_ATTRIBUTES}


def _iterate_function_parts(function: types.FunctionType) -> Iterator[Any]:
    """Yield the name and closure of `function`, and its code and globals if it is a user's."""
    yield function.__qualname__
    empty_cell = types.CellType()
    for cell in function.__closure__ or ():
        yield cell.cell_contents if cell != empty_cell else None
    if _is_user_module(function.__globals__.get("__name__")):
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        yield from _iterate_referenced_globals(function)


def _iterate_referenced_globals(function: types.FunctionType) -> Iterator[dict[str, Any]]:
    """Yield the globals that `function` names, in its module and in the user's modules it names."""
    code_objects = [function.__code__]
    for code in code_objects:
        code_objects += [const for const in code.co_consts if isinstance(const, types.CodeType)]
    names = sorted({name for code in code_objects for name in code.co_names})
    namespaces = [function.__globals__]
    for namespace in namespaces:
        referenced = {name: namespace[name] for name in names if name in namespace}
        for value in referenced.values():
            is_user_module = isinstance(value, types.ModuleType) and _is_user_module(value.__name__)
            if is_user_module and not any(vars(value) is visited for visited in namespaces):
                namespaces.append(vars(value))
        yield referenced


def _iterate_instance_parts(instance: Any) -> Iterator[Any]:
    """Yield the class and the state of `instance`."""
    yield type(instance)
    if isinstance(instance, property):
        yield instance.fget
    elif isinstance(instance, functools.cached_property):
        yield instance.func
    elif hasattr(instance, "__wrapped__"):  # Static methods, caches and numba's dispatchers
        yield instance.__wrapped__
    elif dataclasses.is_dataclass(instance) and not _is_user_module(type(instance).__module__):
        yield from _iterate_non_default_fields(instance)
    else:
        yield from _iterate_pickle_parts(instance)


def _iterate_non_default_fields(instance: Any) -> Iterator[tuple[str, Any]]:
    """Yield the name and value of each non-default field of the dataclass `instance`."""
    for field in dataclasses.fields(instance):
        value = getattr(instance, field.name)
        make_default = field.default_factory
        default = field.default if make_default is dataclasses.MISSING else make_default()
        if default is dataclasses.MISSING or compute_content_hash(value) != compute_content_hash(
            default
        ):
            yield migrations.get_stored_attribute_name(type(instance), field.name), value


def _iterate_pickle_parts(instance: Any) -> Iterator[Any]:
    """Yield what pickle would store of `instance`."""
    try:
        reduced = instance.__reduce_ex__(_PICKLE_PROTOCOL)
    except Exception:  # A lock or an open file cannot be pickled, and is not a setting.
        return
    for index, part in enumerate(reduced):
        if index == _STATE_INDEX:
            yield migrations.get_stored_state(type(instance), part)
        else:
            yield list(part) if isinstance(part, Iterator) else part


@functools.cache
def _is_user_module(module_name: str | None) -> bool:
    """Return whether `module_name` is neither chipplace's, nor installed, nor standard library."""
    if (module_name or "").partition(".")[0] in ("chipplace_env", "chipplace_agents"):
        return False
    if module_name == "__main__" or module_name not in sys.modules:
        return True
    stdlib_directory = sysconfig.get_path("stdlib")
    path = Path(getattr(sys.modules[module_name], "__file__", None) or stdlib_directory)
    is_installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not (is_installed or path.is_relative_to(stdlib_directory))
