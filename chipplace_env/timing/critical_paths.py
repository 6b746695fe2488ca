"""The delay model for a clustered design: sampled critical paths, linear in the net lengths."""

import numpy as np
import scipy.sparse

from ..core.design import Design, Placement
from ..core.geometry import Array, compute_oriented_offsets
from ..core.hpwl import Nets, compute_hpwl_per_net
from ..core.netlist import Kind
from .delay_model import DelayModel

_MAX_ENDPOINTS = 3000
# Paths are traced in three scenarios of net lengths: the reference; the reference times a scale;
# and the reference with each net on a macro extended by the canvas half-perimeter over a divisor.
_SCENARIO_COUNT = 3
_SCENARIO_LENGTH_SCALE = 2
_MACRO_NET_EXTENSION_DIVISOR = 4


class CriticalPaths:
    """The critical path in each scenario, to each of a sample of the violating endpoints.

    Args:
        model: the delay model of the flat design.
        clustered_design: the design whose placements are evaluated.

    Attributes:
        nets: the nets on the paths whose length depends on the placement, with unit weights.
        delay_slopes: sparse (paths, nets), the nanoseconds per unit of each net's HPWL.
        base_slack: (paths,), the slack if all of `nets` had no length.
        sample_weight: the number of violating endpoints that each sampled one represents.
    """

    def __init__(self, model: DelayModel, clustered_design: Design) -> None:
        self.model = model
        flat_design = clustered_design.provenance.flat
        assert flat_design is not None
        scenarios = _build_length_scenarios(model, flat_design)
        worst_slack = np.min([model.compute_slacks(lengths) for lengths in scenarios], axis=0)
        violation_count = max(np.count_nonzero(worst_slack < 0), 1)
        violating = np.argsort(worst_slack, kind="stable")[:violation_count]
        sample = np.unique(np.linspace(0, len(violating) - 1, _MAX_ENDPOINTS).round().astype(int))
        endpoints = violating[sample]
        self.sample_weight = len(violating) / len(endpoints)
        traces = [_trace_critical_paths(model, endpoints, lengths) for lengths in scenarios]
        incidence = scipy.sparse.vstack([path_nets for path_nets, _ in traces], format="csr")
        reference_slack = np.concatenate([slack for _, slack in traces])

        self.nets, net_indices = _build_path_nets(clustered_design, incidence.indices)
        self.offset_pins = np.flatnonzero(self.nets.offset.any(axis=1))
        self.delay_slopes = (incidence[:, net_indices] * model.delay_slope[net_indices]).tocsr()
        self.base_slack = reference_slack + self.delay_slopes @ model.reference_lengths[net_indices]

    def _build_oriented_nets(self, placement: Placement) -> Nets:
        """Return `nets` with the pin offsets for the orientations in `placement`."""
        pins = self.offset_pins
        offset = self.nets.offset.copy()
        offset[pins] = compute_oriented_offsets(
            offset[pins], placement.orientation[self.nets.node[pins]]
        )
        return self.nets._replace(offset=offset)

    def _compute_slacks(self, placement: Placement) -> Array:
        """Return the slack of each path in `placement`, (scenarios, endpoints), in nanoseconds."""
        lengths = compute_hpwl_per_net(self._build_oriented_nets(placement), placement.centre)
        return (self.base_slack - self.delay_slopes @ lengths).reshape(_SCENARIO_COUNT, -1)

    def compute_normalized_tns(self, placement: Placement) -> float:
        """Estimate `DelayModel.compute_normalized_tns` for the clustered `placement`."""
        return self.sample_weight * self.model.compute_normalized_tns(
            self._compute_slacks(placement).min(axis=0)
        )

    def compute_gradient(self, placement: Placement) -> Array:
        """Return the derivative of the normalized TNS at `placement` by each HPWL of `nets`."""
        slacks = self._compute_slacks(placement)
        is_worst = np.arange(_SCENARIO_COUNT)[:, None] == slacks.argmin(axis=0)
        is_active = (slacks < 0) & is_worst
        tns_per_nanosecond = self.sample_weight * self.model.compute_normalized_tns(-np.ones(1))
        return tns_per_nanosecond * (is_active.ravel() @ self.delay_slopes)


def _build_length_scenarios(model: DelayModel, flat_design: Design) -> tuple[Array, ...]:
    """Return the net lengths of `flat_design` in each scenario, from the reference of `model`."""
    reference = model.reference_lengths
    is_macro_pin = flat_design.kind[flat_design.pin_node] == Kind.MACRO
    is_macro_net = np.bincount(flat_design.pin_net, is_macro_pin, len(reference)) > 0
    extension = is_macro_net * flat_design.extent.sum() / _MACRO_NET_EXTENSION_DIVISOR
    return reference, _SCENARIO_LENGTH_SCALE * reference, reference + extension


def _build_path_nets(clustered_design: Design, path_nets: Array) -> tuple[Nets, Array]:
    """Return the flat nets `path_nets` on the nodes of `clustered_design`, and their flat indices.

    A net within one cluster is left out, so it keeps its reference length.
    """
    flat_design, node_of = clustered_design.provenance.flat, clustered_design.provenance.node_of
    assert flat_design is not None
    assert node_of is not None
    node = node_of[flat_design.pin_node]
    offset = flat_design.pin_offset * ~np.isin(node, clustered_design.floating)[:, None]
    # The weights carry each net's flat index through the filtering and sorting.
    net_indices = np.arange(len(flat_design.net_weight), dtype=float)
    nets = Nets(flat_design.net_start, node.astype(np.uint32), offset, net_indices)
    nets = nets.select_pins(np.isin(flat_design.pin_net, path_nets))
    nets = nets.select_pins(nets.compute_unique_pin_mask()).sort_by_degree()
    return nets._replace(weight=np.ones(len(nets.weight))), nets.weight.astype(int)


def _trace_critical_paths(
    model: DelayModel, endpoints: Array, lengths: Array
) -> tuple[scipy.sparse.csr_array, Array]:
    """Trace the critical path of `model` to each of `endpoints`, at the net `lengths`.

    Returns:
        The incidence matrix (endpoints, nets) of the paths, and their slacks at the reference
        lengths.
    """
    arrival_delta = model.compute_arrival_deltas(lengths)
    net_count = len(arrival_delta)
    arc_arrival = arrival_delta[model.arc_source] - model.arc_slack
    arc_target = np.repeat(np.arange(net_count), np.diff(model.arc_start))
    arcs_latest_first = np.lexsort((-arc_arrival, arc_target))

    # All the paths advance together, one net backward per iteration.
    slack = model.endpoint_slack[endpoints].copy()
    path = np.arange(len(endpoints))
    net = model.endpoint_net[endpoints]
    path_levels, net_levels = [], []
    while len(path):
        path_levels.append(path)
        net_levels.append(net)
        has_fanin = model.arc_start[net] < model.arc_start[net + 1]
        path = path[has_fanin]
        arc = arcs_latest_first[model.arc_start[net[has_fanin]]]
        slack[path] += model.arc_slack[arc]
        net = model.arc_source[arc]
    rows, columns = np.concatenate(path_levels), np.concatenate(net_levels)
    shape = len(endpoints), net_count
    return scipy.sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape), slack
