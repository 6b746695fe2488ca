"""The interface by which an objective weights the nets during standard-cell placement."""

from typing import Protocol

from ..core.design import Placement
from ..core.geometry import Array


class NetWeighting(Protocol):
    """A net weighting scheme, such as timing-driven weighting. `Objective.guide` returns one."""

    def weights(self, nets: Array, lengths: Array) -> Array:
        """Return new weights, (n,), for the net indices `nets` with the current HPWLs `lengths`."""

    def refresh(self, placement: Placement) -> None:
        """Recalibrate on the legal `placement`. This may be slow, and may change every `cost`."""

    def cost(self, placement: Placement) -> float:
        """Return the cost of `placement`, by which the best attempt is selected."""
