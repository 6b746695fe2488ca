"""Caching what a higher layer derives from an immutable object, such as a Design or a Problem."""

import functools
from collections.abc import Callable
from typing import TypeVar

Instance = TypeVar("Instance")
Value = TypeVar("Value")


def cache_on_instance(function: Callable[[Instance], Value]) -> Callable[[Instance], Value]:
    """Memoize `function` of one argument, as `functools.cached_property` does a method.

    The result is stored on the argument itself. It may therefore refer to the argument without
    keeping it alive, and is pickled with it.
    """
    attribute_name = f"_{function.__name__}"

    @functools.wraps(function)
    def get_cached_value(instance: Instance) -> Value:
        attributes = vars(instance)
        if attribute_name not in attributes:
            attributes[attribute_name] = function(instance)
        return attributes[attribute_name]

    return get_cached_value
