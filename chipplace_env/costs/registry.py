"""Resolution of the `objective` argument to an Objective instance."""

import inspect
from collections.abc import Callable
from typing import Any

from ..core.design import Design, Placement
from ..core.entry_points import import_by_name, instantiate_with_options
from ..core.errors import ChipplaceError, check_choice
from .custom import Custom
from .objective import Objective
from .proxy.objective import Proxy
from .timing import Timing
from .tracks import Tracks
from .wirelength import Wirelength

ObjectiveLike = str | Objective | Callable[[Design, Placement], float] | None
BUILTIN_OBJECTIVES = {
    objective_class.name: objective_class for objective_class in (Wirelength, Proxy, Timing, Tracks)
}


def resolve_objective(
    objective: ObjectiveLike, design: Design, upper_bound: float | None = None
) -> Objective:
    """Convert `objective` to an Objective instance, and check that it supports `design`.

    Args:
        objective: a built-in name in any case, a `module:name` reference, an Objective instance
            or subclass, a function `(design, placement)`, or None for the design's default.
        design: the design to be placed.
        upper_bound: the maximum cost. Required for a function, and not allowed otherwise.
    """
    resolved: Any = design.default_objective if objective is None else objective
    if isinstance(resolved, str) and ":" in resolved:
        resolved = import_by_name(resolved, "objective")
    elif not callable(resolved):
        name = resolved.lower() if isinstance(resolved, str) else resolved
        check_choice("objective", name, BUILTIN_OBJECTIVES)
        resolved = BUILTIN_OBJECTIVES[name]
    if inspect.isclass(resolved) and issubclass(resolved, Objective):
        resolved = instantiate_with_options(resolved, f"the objective {resolved.name}")
    if not isinstance(resolved, Objective):
        if upper_bound is None:
            raise ChipplaceError(
                "a callable objective needs upper_bound, the maximum cost of a legal placement; "
                f"got objective={objective!r:.80} and upper_bound=None"
            )
        resolved = Custom(resolved, upper_bound)
    elif upper_bound is not None:
        raise ChipplaceError(
            f"upper_bound={upper_bound!r} applies only to a callable objective; "
            f"the Objective {resolved.name!r} defines its bound"
        )
    resolved.check(design)
    return resolved
