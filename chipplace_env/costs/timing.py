"""The timing objective: the proxy cost plus normalized total negative slack (TNS).

Normalized TNS is the magnitude of the TNS divided by the endpoint count and the clock period.
docs/timing.md describes the delay model.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.cpu import count_available_cores
from ..core.design import Design, Placement
from ..core.errors import check_non_negative
from ..core.geometry import Array
from ..core.hpwl import compute_max_net_extent
from ..core.io_pin_placement import place_io_pins
from ..core.memoization import cache_on_instance
from ..placers.nesterov_placer import DensityWeightSchedule, NesterovPlacer, initialize_at_centre
from ..timing.critical_paths import CriticalPaths
from ..timing.delay_model import DelayModel, calibrate_delay_model, compute_net_lengths
from ..timing.slacks import check_timing
from .incremental import accept, propose, reject
from .mutable_placement import Move
from .objective import mark_fast_path
from .proxy.move_cost import ProxyMoveCost
from .proxy.objective import IncrementalProxy, Proxy
from .wirelength import IncrementalWirelength, WirelengthMoveCost

# Settings of the coarse global placement on which the delay model is calibrated.
_CALIBRATION_TARGET_DENSITY = 0.9
_CALIBRATION_BINS_PER_NODE = 2
_CALIBRATION_DENSITY_WEIGHT_GROWTH = 1.06  # Factor per iteration.

# As a fraction of the clock period. Paths with less positive slack than this are still weighted.
_SLACK_MARGIN = 0.05
_WEIGHT_MOMENTUM = 0.9  # The fraction of its weight increment that a net retains per update.
_WEIGHT_BUDGET = 0.3  # The wirelength that the increments add, as a fraction of the total.
_MAX_WEIGHT_INCREMENT = 40.0
_PEAK_DECAY = 0.98  # Factor per update on the peak gradient-weighted wirelength.
_MIN_PEAK_FRACTION = 0.3  # The floor of the gradient's normalizer, as a fraction of that peak.


@cache_on_instance
def get_delay_model(design: Design) -> DelayModel:
    """Return the cached delay model of `design`, calibrated on a coarse flat placement."""
    if design.provenance.flat:
        return get_delay_model(design.provenance.flat)
    placement = initialize_at_centre(design.placement(), np.append(design.macros, design.floating))
    if len(design.floating):
        allowed_flips = np.zeros(len(design.macros), np.int8)
        placer = NesterovPlacer(
            placement,
            _CALIBRATION_TARGET_DENSITY,
            allowed_flips,
            max_bins_per_node=_CALIBRATION_BINS_PER_NODE,
        )
        placer.run_global_placement(
            DensityWeightSchedule(growth_factor=_CALIBRATION_DENSITY_WEIGHT_GROWTH),
            count_available_cores(),
        )
    return calibrate_delay_model(place_io_pins(placement))


@cache_on_instance
def get_critical_paths(clustered_design: Design) -> CriticalPaths:
    """Return the cached sample of the critical paths of `clustered_design`."""
    return CriticalPaths(get_delay_model(clustered_design), clustered_design)


def compute_normalized_tns(placement: Placement) -> float:
    """Compute the normalized TNS that the delay model predicts for `placement`."""
    if placement.design.is_clustered:
        return get_critical_paths(placement.design).compute_normalized_tns(placement)
    model = get_delay_model(placement.design)
    return model.compute_normalized_tns(model.compute_slacks(compute_net_lengths(placement)))


class TimingMoveCost(NamedTuple):
    """The MoveCost of Timing.

    Attributes:
        proxy_cost: the proxy cost.
        critical_net_cost: the timing term, linearized at the initial placement: HPWL with each
            net weighted by the gradient of the term with respect to its length.
    """

    proxy_cost: ProxyMoveCost
    critical_net_cost: WirelengthMoveCost

    def propose(self, move: Move) -> float:
        """Apply `move` and return the sum of the two cost deltas."""
        timing_delta = propose(self.critical_net_cost, move)
        node, x, y, flip, partner, partner_x, partner_y, max_delta = move
        proxy_move = Move(node, x, y, flip, partner, partner_x, partner_y, max_delta - timing_delta)
        return timing_delta + propose(self.proxy_cost, proxy_move)

    def accept(self) -> None:
        """Commit the last proposed move."""
        accept(self.proxy_cost)
        accept(self.critical_net_cost)

    def reject(self, inverse_move: Move) -> None:
        """Revert the last proposed move by applying `inverse_move`."""
        reject(self.proxy_cost, inverse_move)
        reject(self.critical_net_cost, inverse_move)


class IncrementalTiming(IncrementalProxy):
    """Compiled incremental timing cost. `objective` and `start` are as for Incremental."""

    def __init__(self, objective: "Timing", start: Placement) -> None:
        super().__init__(objective, start)
        design, gradient = _linearize_timing(start)
        design = design.with_netlist(net_weight=gradient * objective.timing / self._cost_scale)
        critical_wirelength = IncrementalWirelength(objective, start.of(design))
        self.moves = TimingMoveCost(self.proxy_cost, critical_wirelength.wirelength_cost)
        self.stiffness = self.stiffness + critical_wirelength.stiffness
        self.flippable = self.flippable | critical_wirelength.flippable


def _linearize_timing(placement: Placement) -> tuple[Design, Array]:
    """Linearize the normalized TNS in the net lengths at `placement`.

    Returns:
        A design, and the (nets,) gradient with respect to the lengths of its nets. The nets of a
        clustered design are replaced by those on its critical paths.
    """
    design = placement.design
    if design.is_clustered:
        paths = get_critical_paths(design)
        gradient = paths.compute_gradient(placement)
        critical_net_design = design.with_netlist(
            net_names=("",) * len(gradient),
            net_start=paths.nets.start,
            net_weight=gradient,
            pin_node=paths.nets.node,
            pin_offset=paths.nets.offset,
            pin_direction=[],
        )
        return critical_net_design, gradient
    model = get_delay_model(design)
    cost_per_nanosecond = model.compute_normalized_tns(-np.ones(1))
    tns_gradient = model.compute_gradient(
        compute_net_lengths(placement), _SLACK_MARGIN * model.clock_period
    )
    return design, cost_per_nanosecond * tns_gradient


class TimingNetWeighting:
    """Timing-driven net weighting: a moving average of the TNS gradient is added to each weight.

    Args:
        objective: supplies the weights of the wirelength and timing terms.
        design: the flat design whose cells are being placed.
    """

    def __init__(self, objective: "Timing", design: Design) -> None:
        self.objective = objective
        self.design = design
        self.model = get_delay_model(design)
        self.net_lengths = self.model.reference_lengths.copy()
        self.weight_increments = np.zeros(len(design.net_weight))
        self.peak_weighted_length = 0.0

    def weights(self, net_indices: Array, net_lengths: Array) -> Array:
        """Record `net_lengths`, the HPWL of `net_indices`, and return those nets' new weights."""
        self.net_lengths[net_indices] = net_lengths
        gradient = self.model.compute_gradient(
            self.net_lengths, _SLACK_MARGIN * self.model.clock_period
        )
        weighted_length = float(gradient @ self.net_lengths)
        self.peak_weighted_length = max(_PEAK_DECAY * self.peak_weighted_length, weighted_length)
        # As timing closes, the floor lets the increments decay, but only in part.
        normalizer = max(weighted_length, _MIN_PEAK_FRACTION * self.peak_weighted_length) or 1.0
        scale = _WEIGHT_BUDGET * self.objective.timing * self.net_lengths.sum() / normalizer
        target_increments = np.minimum(scale * gradient, _MAX_WEIGHT_INCREMENT)
        self.weight_increments = (
            _WEIGHT_MOMENTUM * self.weight_increments + (1 - _WEIGHT_MOMENTUM) * target_increments
        )
        return (self.design.net_weight + self.weight_increments)[net_indices]

    def refresh(self, placement: Placement) -> None:
        """Recalibrate the delay model on the legal `placement`."""
        self.model = calibrate_delay_model(placement, self.model.slope_gain)

    def cost(self, placement: Placement) -> float:
        """Compute the wirelength and timing terms of `placement`, to rank placement attempts.

        Density and congestion are omitted, because attempts differ in them only by noise.
        """
        net_lengths = compute_net_lengths(placement)
        normalized_tns = self.model.compute_normalized_tns(self.model.compute_slacks(net_lengths))
        return float(
            self.objective.per_length(self.design) * (self.design.net_weight @ net_lengths)
            + self.objective.timing * normalized_tns
        )


@dataclass(frozen=True)
class Timing(Proxy):
    """The proxy cost plus a penalty for negative slack.

    The design must be loaded with `liberty`, `sdc` and `wire_rc`.

    Attributes:
        timing: the weight of the normalized total negative slack (TNS), which is the mean timing
            violation over all endpoints, in clock periods.
    """

    charges_crowding = False
    uses_timing_inputs = True
    incremental = mark_fast_path(IncrementalTiming)
    _retained_fast_paths = ("cost_and_terms", "led_by_wires", "merges_nets")
    _total_term = "timing"
    timing: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_non_negative("the timing weight", self.timing)

    def terms(self, placement: Placement) -> dict[str, float]:
        """Return the proxy terms of `placement`, plus `lateness` and `timing`.

        `lateness` is the normalized TNS, and `timing` is the total cost.
        """
        terms = super().terms(placement)
        normalized_tns = compute_normalized_tns(placement)
        total = terms["proxy"] + self.timing * normalized_tns
        return terms | {"lateness": normalized_tns, "timing": total}

    def check(self, design: Design) -> None:
        """Raise ChipplaceError if OpenSTA cannot time `design`."""
        check_timing(design.provenance.flat or design)

    def upper_bound(self, design: Design) -> float:
        """Return the proxy bound of `design` plus the worst case of the timing term.

        In that case, every net has its maximum length and every endpoint has the worst slack.
        """
        model = get_delay_model(design)
        max_net_lengths = np.maximum(model.reference_lengths, compute_max_net_extent(design).sum())
        worst_slack = model.compute_slacks(max_net_lengths).min(initial=0)
        max_normalized_tns = model.compute_normalized_tns(
            worst_slack * np.ones(len(model.endpoint_net))
        )
        return super().upper_bound(design) + self.timing * max_normalized_tns

    @mark_fast_path
    def guide(self, design: Design) -> TimingNetWeighting:
        """Return timing-driven net weighting for the cells of the flat `design`."""
        return TimingNetWeighting(self, design)
