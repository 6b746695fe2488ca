"""An adapter from a user-defined cost function to an Objective."""

from collections.abc import Callable
from dataclasses import dataclass

from ..core.design import Design, Placement
from .objective import Objective


@dataclass(frozen=True)
class Custom(Objective):
    """An objective that calls a user-defined function.

    Attributes:
        cost: the function, called as `cost(design, placement)`.
        bound: an upper bound on `cost` over all legal placements.
    """

    cost: Callable[[Design, Placement], float]
    bound: float

    def __call__(self, placement: Placement) -> float:
        return float(self.cost(placement.design, placement))

    def upper_bound(self, design: Design) -> float:
        """Return `bound`, which does not depend on `design`."""
        return self.bound
