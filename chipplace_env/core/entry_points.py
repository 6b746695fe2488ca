"""Loading of objects from `module:name` strings, in the style of Gymnasium's entry points."""

import inspect
import pkgutil
from collections.abc import Callable
from typing import Any, TypeVar

from .errors import ChipplaceError

Value = TypeVar("Value")
# Methods of Design and Placement that higher layers implement. Resolving them by name at call time
# keeps the import graph acyclic.
_ENTRY_POINTS = {
    "save_placement": "chipplace_env.io.saving:save_placement",
    "draw_design": "chipplace_env.viz.figures:render_design_png",
    "draw_placement": "chipplace_env.viz.figures:render_placement_png",
}


def load_entry_point(name: str) -> Callable[..., Any]:
    """Import and return the function registered in `_ENTRY_POINTS` under `name`."""
    return pkgutil.resolve_name(_ENTRY_POINTS[name])


def import_by_name(qualified_name: str, description: str) -> Any:
    """Import and return the object that `qualified_name`, of the form `module:name`, refers to.

    Raises:
        ChipplaceError: if the import fails. `description`, such as "agent", appears in the message.
    """
    try:
        return pkgutil.resolve_name(qualified_name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ChipplaceError(f"cannot load the {description} {qualified_name}: {error}") from error


def instantiate_with_options(
    factory: Callable[..., Value], description: str, **options: Any
) -> Value:
    """Return `factory(**options)`.

    Raises:
        ChipplaceError: starting with `description`, if `options` do not match the signature.
    """
    try:
        inspect.signature(factory).bind(**options)
    except TypeError as error:
        raise ChipplaceError(f"{description} {error}") from error
    return factory(**options)
