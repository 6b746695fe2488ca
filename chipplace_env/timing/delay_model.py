"""A fast model of slack as a function of net lengths, around a placement that OpenSTA has timed.

A net's delay is linear in its half-perimeter wirelength (HPWL). OpenSTA's pin slacks give the time
by which each input of a gate precedes the latest one. The model therefore needs no absolute delays,
and is exact at the reference placement.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from ..core.csr import find_csr_offsets
from ..core.design import Design, Placement
from ..core.geometry import Array, concatenate_ranges
from ..core.hpwl import build_oriented_nets, compute_hpwl_per_net
from ..jit.decorators import kernel
from ..routing.global_router import Routes, route_nets
from .slacks import PinTimes, Slacks, time_routes

_CALIBRATION_WIRE_SCALE = 1.5  # of the second OpenSTA run, to which the slope gain is fitted
_CALIBRATION_ITERATIONS = 4
_CORRECTION_RANGE = (0.25, 4)  # of the measured over the predicted loss of slack
_CORRECTION_EXPONENT = 0.6  # below 1, because the total slack changes faster than the slopes do
# The fraction of a net's load that lies behind its wire is scale * sinks ** exponent: the more a
# net branches, the less it is.
_DOWNSTREAM_LOAD_SCALE = 0.5
_DOWNSTREAM_LOAD_EXPONENT = -0.25
_NANOSECONDS_PER_PICOSECOND = 1e-3  # Kilohms times femtofarads are picoseconds.
_LENGTH_EPSILON = 1e-9  # prevents division by zero


class DelayModel(NamedTuple):
    """A timing graph whose vertices are nets. An arc leads from a gate's input to its output net.

    Times are in nanoseconds, and lengths in the design's units.

    Attributes:
        reference_lengths: (nets,), the HPWLs at which OpenSTA timed the design.
        delay_slope: (nets,), the delay per unit of HPWL.
        topological_order: (nets,), the net indices, each after all of its fanin.
        arc_start: (nets + 1,), the range of arcs into each net.
        arc_source: (arcs,), the input net.
        arc_slack: (arcs,), the time by which the arc precedes the latest arc into the same net.
        endpoint_net: (endpoints,).
        endpoint_slack: (endpoints,), at the reference lengths.
        clock_period: of the fastest clock, or 1 if there is none.
        slope_gain: the factor in `delay_slope` beyond the driver and wire RC. It accounts for a
            slow transition also delaying the next gate.
    """

    reference_lengths: Array
    delay_slope: Array
    topological_order: Array
    arc_start: Array
    arc_source: Array
    arc_slack: Array
    endpoint_net: Array
    endpoint_slack: Array
    clock_period: float
    slope_gain: float

    def compute_arrival_deltas(self, lengths: Array) -> Array:
        """Return the change of the arrival time at each net's sinks, for the HPWLs `lengths`."""
        arrival_delta = self.delay_slope * (lengths - self.reference_lengths)
        _propagate_arrivals(self, arrival_delta)
        return arrival_delta

    def compute_normalized_tns(self, slacks: Array) -> float:
        """Return the magnitude of the total negative `slacks`, per endpoint and clock period."""
        return float(
            np.maximum(-slacks, 0).sum() / (max(len(self.endpoint_net), 1) * self.clock_period)
        )

    def compute_slacks(self, lengths: Array) -> Array:
        """Return the slack of each endpoint for the HPWLs `lengths`, (nets,)."""
        return self.endpoint_slack - self.compute_arrival_deltas(lengths)[self.endpoint_net]

    def compute_gradient(self, lengths: Array, margin: float) -> Array:
        """Return the smoothed derivative of the magnitude of TNS by each of the HPWLs `lengths`.

        An endpoint with a positive slack below `margin`, in nanoseconds, counts in part.
        """
        arrival_delta = self.compute_arrival_deltas(lengths)
        slacks = self.endpoint_slack - arrival_delta[self.endpoint_net]
        endpoint_criticality = np.clip(1 - slacks / margin, 0, 1)
        criticality = np.bincount(self.endpoint_net, endpoint_criticality, len(arrival_delta))
        _backpropagate_criticality(self, arrival_delta, criticality, margin / 2)
        return self.delay_slope * criticality


def compute_net_lengths(placement: Placement) -> Array:
    """Return the unweighted HPWL of each net in `placement`."""
    return compute_hpwl_per_net(
        build_oriented_nets(placement.design, placement.orientation), placement.centre
    )


def calibrate_delay_model(placement: Placement, slope_gain: float | None = None) -> DelayModel:
    """Route and time `placement`, and return the model with it as the reference.

    If `slope_gain` is None, it is fitted to a second, concurrent OpenSTA run with longer wires.
    """
    routes = route_nets(placement, max_iterations=0)
    if slope_gain is not None:
        return _build_model(routes, time_routes(routes, every_pin=True), slope_gain)
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(time_routes, routes, wire_scale=_CALIBRATION_WIRE_SCALE)
        nominal = time_routes(routes, every_pin=True)
        scaled = future.result()
    nominal_sum = nominal.worst + nominal.total
    measured_loss = nominal_sum - scaled.worst - scaled.total
    model = _build_model(routes, nominal, 1.0)
    for _ in range(_CALIBRATION_ITERATIONS):
        slacks = model.compute_slacks(_CALIBRATION_WIRE_SCALE * model.reference_lengths)
        predicted_loss = nominal_sum - slacks.min(initial=np.inf) - np.minimum(slacks, 0).sum()
        if measured_loss > 0 and predicted_loss > 0:
            ratio = float(np.clip(measured_loss / predicted_loss, *_CORRECTION_RANGE))
            correction = ratio**_CORRECTION_EXPONENT
            model = model._replace(
                delay_slope=model.delay_slope * correction, slope_gain=model.slope_gain * correction
            )
    return model


def _build_model(routes: Routes, slacks: Slacks, slope_gain: float) -> DelayModel:
    """Return the model of `routes` with `slope_gain`, from `slacks`, which must have pin data."""
    design = routes.placement.design
    pin_times = slacks.pins
    assert pin_times is not None
    is_constrained = np.isfinite(pin_times.slack)
    is_driver = pin_times.load_capacitance >= 0
    drivers = np.flatnonzero(is_constrained & is_driver)
    inputs = np.flatnonzero(is_constrained & ~is_driver & ~pin_times.is_endpoint)
    endpoints = np.flatnonzero(is_constrained & pin_times.is_endpoint)
    reference_lengths = compute_net_lengths(routes.placement)
    return DelayModel(
        reference_lengths,
        _compute_delay_slopes(routes, pin_times, drivers, reference_lengths, slope_gain),
        *_build_timing_graph(design, pin_times, drivers, inputs),
        design.pin_net[endpoints].astype(np.int64),
        pin_times.slack[endpoints],
        slacks.clock_period or 1.0,
        slope_gain,
    )


def _compute_delay_slopes(
    routes: Routes, pin_times: PinTimes, drivers: Array, lengths: Array, slope_gain: float
) -> Array:
    """Return each net's delay in nanoseconds per unit of HPWL.

    Args:
        routes: give the routed length of each net.
        pin_times: gives each driver's resistance and load.
        drivers: the indices of the driver pins on constrained paths. Other nets get 0.
        lengths: (nets,), the reference HPWLs.
        slope_gain: multiplies the result.
    """
    design = routes.placement.design
    setup = design.timing
    assert setup is not None
    nets = design.pin_net[drivers]
    routed_length = routes.net_lengths[nets]
    sink_count = np.maximum(np.diff(design.net_start)[nets] - 1, 1)
    downstream_fraction = _DOWNSTREAM_LOAD_SCALE * sink_count**_DOWNSTREAM_LOAD_EXPONENT
    load = pin_times.load_capacitance[drivers] + 2 * setup.capacitance * routed_length
    delay_per_length = pin_times.drive_resistance[drivers] * setup.capacitance
    delay_per_length += setup.resistance * downstream_fraction * load
    detour_ratio = np.clip(routed_length / (lengths[nets] + _LENGTH_EPSILON), 1, None)
    slope = np.zeros(len(lengths))
    slope[nets] = _NANOSECONDS_PER_PICOSECOND * slope_gain * delay_per_length * detour_ratio
    return slope


def _build_timing_graph(
    design: Design, pin_times: PinTimes, drivers: Array, inputs: Array
) -> tuple[Array, Array, Array, Array]:
    """Connect each of the pins `inputs` of `design` to each of the `drivers` on the same node.

    Returns:
        The `topological_order`, `arc_start`, `arc_source` and `arc_slack` of `DelayModel`, the last
        from the slacks in `pin_times`.
    """
    pin_net, pin_node = design.pin_net, design.pin_node
    net_count = len(design.net_names)
    drivers = drivers[np.argsort(pin_net[drivers], kind="stable")]
    inputs = inputs[np.argsort(pin_node[inputs], kind="stable")]
    first_input = np.searchsorted(pin_node[inputs], pin_node[drivers], "left")
    input_count = np.searchsorted(pin_node[inputs], pin_node[drivers], "right") - first_input
    source_pins = inputs[concatenate_ranges(first_input, input_count)]
    target_pins = np.repeat(drivers, input_count)
    source_nets = pin_net[source_pins].astype(np.int64)
    target_nets = pin_net[target_pins]

    order = np.zeros(net_count, np.int64)
    arc_start = find_csr_offsets(target_nets, net_count)
    _sort_topologically(arc_start, source_nets, order, *np.zeros((3, net_count), np.int64))
    rank = np.argsort(order)
    is_forward = rank[source_nets] < rank[target_nets]  # The other arcs close loops.
    source_nets, target_nets = source_nets[is_forward], target_nets[is_forward]
    slack_difference = pin_times.slack[source_pins] - pin_times.slack[target_pins]
    arc_slack = np.maximum(slack_difference[is_forward], 0)
    min_arc_slack = np.full(net_count, np.inf)
    np.minimum.at(min_arc_slack, target_nets, arc_slack)
    arc_start = find_csr_offsets(target_nets, net_count)
    return order, arc_start, source_nets, arc_slack - min_arc_slack[target_nets]


@kernel
def _sort_topologically(
    arc_start: Array, arc_source: Array, order: Array, visited: Array, stack: Array, cursor: Array
) -> None:
    """Write to `order` the nets in depth-first postorder over `arc_start` and `arc_source`.

    `visited`, `stack` and `cursor` are zeroed scratch arrays, (nets,).
    """
    sorted_count = 0
    for root in range(len(order)):
        if visited[root]:
            continue
        visited[root] = 1
        stack[0] = root
        depth = 1
        while depth:
            net = stack[depth - 1]
            arc = arc_start[net] + cursor[net]
            if arc == arc_start[net + 1]:
                order[sorted_count] = net
                sorted_count += 1
                depth -= 1
                continue
            fanin_net = arc_source[arc]
            cursor[net] += 1
            if not visited[fanin_net]:
                visited[fanin_net] = 1
                stack[depth] = fanin_net
                depth += 1


@kernel
def _propagate_arrivals(model: DelayModel, arrival_delta: Array) -> None:
    """Add to each net's entry of `arrival_delta` that of its latest arc in `model`."""
    for net in model.topological_order:
        latest = -np.inf if model.arc_start[net] < model.arc_start[net + 1] else 0.0
        for arc in range(model.arc_start[net], model.arc_start[net + 1]):
            latest = max(latest, arrival_delta[model.arc_source[arc]] - model.arc_slack[arc])
        arrival_delta[net] += latest


@kernel
def _backpropagate_criticality(
    model: DelayModel, arrival_delta: Array, criticality: Array, temperature: float
) -> None:
    """Distribute each net's `criticality` over its fanin in `model`, in place.

    The weights are the softmax of the arcs' `arrival_delta`, at `temperature` in nanoseconds.
    """
    for net in model.topological_order[::-1]:
        if not criticality[net]:
            continue
        arcs = range(model.arc_start[net], model.arc_start[net + 1])
        latest = -np.inf
        for arc in arcs:
            latest = max(latest, arrival_delta[model.arc_source[arc]] - model.arc_slack[arc])
        weight_sum = 0.0
        for arc in arcs:
            arrival = arrival_delta[model.arc_source[arc]] - model.arc_slack[arc]
            weight_sum += np.exp((arrival - latest) / temperature)
        for arc in arcs:
            arrival = arrival_delta[model.arc_source[arc]] - model.arc_slack[arc]
            weight = np.exp((arrival - latest) / temperature)
            criticality[model.arc_source[arc]] += criticality[net] * weight / weight_sum
