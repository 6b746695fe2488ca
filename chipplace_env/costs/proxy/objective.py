"""The Proxy objective and its incremental evaluator. docs/costs.md defines the cost."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...core.design import Design, Placement
from ...core.errors import ChipplaceError, check_non_negative
from ...core.geometry import Array
from ...core.hpwl import Nets, build_oriented_nets, compute_total_hpwl
from ...core.netlist import Kind
from ..incremental import Incremental
from ..objective import Objective, mark_fast_path
from ..wirelength import IncrementalWirelength, Wirelength
from .maps import (
    build_proxy_maps,
    compute_density_and_congestion,
    compute_net_excess_congestion,
    create_empty_maps,
)
from .move_cost import create_proxy_move_cost, update_hinge_parameters

_NET_WEIGHT_GAIN = 30.0  # The maximum net weight increment per unit of excess congestion.
_MIN_WIRELENGTH_WEIGHT = 1e-3  # The floor of the weight that sets the incremental cost's unit.
_NO_LIPSCHITZ_BOUND = 1e100  # Large enough that no move is rejected by the bound.

# The density weight grows geometrically from this fraction to its full value at this progress.
_INITIAL_DENSITY_FRACTION = 0.18
_FULL_DENSITY_PROGRESS = 0.87
# The smoothing radii of the density and congestion hinges, as fractions of their thresholds. They
# shrink geometrically, by this factor over the search.
_INITIAL_RELATIVE_RADII = 0.002, 0.004
_FINAL_RADIUS_FACTOR = 0.4


def _compute_wirelength_normalizer(design: Design) -> float:
    """Return the total net weight of `design` times the half-perimeter of its canvas."""
    return float((design.net_weight.sum() or 1.0) * design.extent.sum())


class IncrementalProxy(IncrementalWirelength):
    """Compiled incremental proxy cost. `objective` and `start` are as for Incremental.

    The cost is scaled to units of wirelength, or close to them if the wirelength weight is near 0.
    """

    moves_per_stretch = 10_000
    is_routed = True

    def __init__(self, objective: "Proxy", start: Placement) -> None:
        super().__init__(objective, start)
        reference_weight = max(objective.wirelength, _MIN_WIRELENGTH_WEIGHT)
        # The objective's cost per unit of the incremental cost.
        self._cost_scale = reference_weight / _compute_wirelength_normalizer(start.design)
        term_weights = np.array([objective.density / 2, objective.congestion])
        self._term_weights = term_weights / self._cost_scale
        self.proxy_cost = create_proxy_move_cost(
            self.wirelength_cost, objective.wirelength / reference_weight, self.placement
        )
        self.moves = self.proxy_cost
        # Wirelength also adds congestion: about 1 / `track_length` per unit, on a uniform map.
        maps = self.proxy_cost.maps
        grid = maps.routing_grid
        track_length = (
            grid.row_count * grid.column_count * np.dot(grid.cell_size, maps.routes.capacity)
        )
        self.stiffness = self.stiffness * (1 + self._term_weights[1] / track_length)
        self.steepest = np.full(len(self.stiffness), _NO_LIPSCHITZ_BOUND)
        has_density_ramp = objective.capabilities.penalizes_density
        self.initial_density_fraction = _INITIAL_DENSITY_FRACTION if has_density_ramp else 1.0
        self.cool(1.0)

    @property
    def cost(self) -> float:
        """The exact objective of the current placement, in the incremental cost's unit."""
        return self.objective(self.placement) / self._cost_scale

    def cool(self, phase: float) -> None:
        """Update the hinge parameters for the search progress `phase`, from 0 to 1.

        The density weight ramps up, because its full value would immobilize the macros long before
        the wirelength converges.
        """
        remaining_ramp = max(1 - phase / _FULL_DENSITY_PROGRESS, 0)
        density_fraction = self.initial_density_fraction**remaining_ramp
        weights = self._term_weights * (density_fraction, 1)
        relative_radii = np.array(_INITIAL_RELATIVE_RADII) * _FINAL_RADIUS_FACTOR**phase
        update_hinge_parameters(self.proxy_cost, weights, relative_radii)


@dataclass(frozen=True)
class Proxy(Objective):
    """AlphaChip's dimensionless proxy cost: a weighted sum of three terms.

    Attributes:
        wirelength: the weight of the wirelength, which is normalized by the total net weight times
            the half-perimeter of the canvas.
        density: the weight of half the mean density of the densest 10% of grid cells.
        congestion: the weight of the mean of the highest 5% of congestion values.
    """

    charges_crowding = True
    merges_nets = mark_fast_path(True)
    incremental: ClassVar[type[Incremental]] = mark_fast_path(IncrementalProxy)
    _total_term: ClassVar[str] = "proxy"  # The key of the cost in `terms`.
    wirelength: float = 1.0
    density: float = 0.5
    congestion: float = 0.5

    def __post_init__(self) -> None:
        weights = [
            check_non_negative(f"the proxy weight {name!r}", getattr(self, name))
            for name in ("wirelength", "density", "congestion")
        ]
        if not sum(weights):
            raise ChipplaceError(f"at least one proxy weight must be positive, got {self!r}")

    def __call__(self, placement: Placement) -> float:
        return self.terms(placement)[self._total_term]

    def terms(self, placement: Placement) -> dict[str, float]:
        """Return `wirelength`, `density`, `congestion` and the total, `proxy`, of `placement`.

        The first three are unweighted, and `wirelength` is in the design's units.
        """
        nets = build_oriented_nets(placement.design, placement.orientation, drivers_first=True)
        hpwl = compute_total_hpwl(nets, placement.centre)
        density, congestion = compute_density_and_congestion(build_proxy_maps(placement, nets))
        total = self.wirelength / _compute_wirelength_normalizer(placement.design) * hpwl
        total += self.density * density + self.congestion * congestion
        return {"wirelength": hpwl, "density": density, "congestion": congestion, "proxy": total}

    @mark_fast_path
    def cost_and_terms(self, placement: Placement) -> tuple[float, dict[str, float]]:
        """Return the cost and the terms of `placement` from one evaluation."""
        terms = self.terms(placement)
        return terms[self._total_term], terms

    def upper_bound(self, design: Design) -> float:
        """Return the cost if all nodes of `design` were in one grid cell that all routes cross."""
        maps = create_empty_maps(design)
        longer_side = design.size[design.kind != Kind.PORT].max(axis=1, keepdims=True)
        node_density = np.minimum(longer_side / maps.density_grid.cell_size, 1).prod(axis=1).sum()
        blockage_density = design.blockages[:, 4].sum()
        net_congestion = design.net_weight @ np.diff(design.net_start) / min(maps.routes.capacity)
        blocked_fraction = max(np.divide(design.routing.macro_routes, design.routing.routes))
        macro_congestion = blocked_fraction * (design.kind == Kind.MACRO).sum()
        return float(
            self.per_length(design) * Wirelength().upper_bound(design)
            + self.density * (node_density + blockage_density) / 2
            + self.congestion * (net_congestion + macro_congestion)
        )

    def per_length(self, design: Design) -> float:
        """Return the wirelength weight divided by the wirelength normalizer of `design`."""
        return self.wirelength / _compute_wirelength_normalizer(design)

    @mark_fast_path
    def surcharges(self, placement: Placement, nets: Nets) -> Array | None:
        """Compute (nets,) weight increments for `nets` from the congestion of `placement`.

        Each is proportional to the mean excess of congestion over its 90th percentile in the net's
        bounding box. Return None if the congestion weight is 0 or there are no nets.
        """
        if not (self.congestion and len(nets.weight)):
            return None
        routed_nets = build_oriented_nets(
            placement.design, placement.orientation, drivers_first=True
        )
        maps = build_proxy_maps(placement, routed_nets)
        excess = compute_net_excess_congestion(maps, nets, placement.centre)
        return _NET_WEIGHT_GAIN * self.congestion / max(self.wirelength, self.congestion) * excess

    @mark_fast_path  # type: ignore[prop-decorator]
    @property
    def led_by_wires(self) -> bool:
        """Whether the wirelength weight is positive."""
        return self.wirelength > 0
