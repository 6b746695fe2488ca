"""Incremental evaluation of the proxy cost, in units of wirelength."""

from typing import NamedTuple

import numpy as np

from ...core.csr import group_by_row
from ...core.design import Placement
from ...core.geometry import Array
from ...core.hpwl import Nets, compute_pin_position
from ...jit.decorators import inline_kernel, kernel
from ..incremental import accept
from ..mutable_placement import Move, MutablePlacement, apply_move
from ..wirelength import WirelengthMoveCost, collect_affected_nets, compute_wirelength_delta
from .delta_map import DeltaMap, compute_excess_delta, flush_deltas
from .maps import (
    ProxyGrid,
    ProxyMaps,
    add_box_density,
    add_macro_blockage,
    build_proxy_maps,
    compute_pin_cells,
    find_packed_cell,
    select_top_values,
)
from .routes import RouteBuffer, add_l_route, flush_routes, route_net

_NET_GAIN_DECAY = 0.99  # Factor on a node's `max_net_gain` per fully evaluated move of that node.
_MIN_RADIUS_BASE = 1e-3  # The floor of the threshold that scales a smoothing radius, a divisor.
_NET_SHIFT = 32  # Bits for the packed cell in a (net, cell) key.


class PinCells(NamedTuple):
    """The routing grid cell of each pin, with an index by node and an undo log.

    Attributes:
        cell: (pins,) int32 packed cell of each pin, in the nets' pin order.
        node_start: (nodes + 1,) offsets into `pin_indices` and `net_indices`.
        pin_indices: (pins,) uint32 pins, sorted by node.
        net_indices: (pins,) uint32 net of each entry of `pin_indices`.
        distinct_counts: (nets,) int32 number of distinct cells of each net.
        undo_log: (pins + 1, 4) int32. For each pin that the last move changed: the pin, its old
            cell, its net and the net's old distinct count. `undo_log[-1, 0]` is the entry count.
    """

    cell: Array
    node_start: Array
    pin_indices: Array
    net_indices: Array
    distinct_counts: Array
    undo_log: Array


class ProxyMoveCost(NamedTuple):
    """The MoveCost of Proxy.

    Density and congestion are each the mean of the top k values x of a map. That mean equals
    t + sum(max(0, x - t)) / k, where t is the k-th largest value (Rockafellar and Uryasev,
    "Optimization of conditional value-at-risk", Journal of Risk, 2000). Holding t constant between
    calls of `update_hinge_parameters` makes it a sum over cells. Smoothing the hinge gives a small
    cost to cells just below t.

    Attributes:
        wirelength_cost: the wirelength term, which also holds the placement.
        wirelength_weight: the weight of that term.
        maps: the density and congestion maps.
        pins: the cell of each pin.
        max_net_gain: (nodes,) decaying maximum of the cost reduction that moving each node has
            achieved through its nets.
        hinge_parameters: (2, 3) the threshold t, smoothing radius and weight, for density and then
            for congestion.
    """

    wirelength_cost: WirelengthMoveCost
    wirelength_weight: float
    maps: ProxyMaps
    pins: PinCells
    max_net_gain: Array
    hinge_parameters: Array

    def propose(self, move: Move) -> float:
        """Apply `move` and return the cost delta, or infinity if it is rejected early."""
        placement = self.wirelength_cost.placement
        maps = self.maps
        hinges = self.hinge_parameters
        _add_moved_nodes(placement, maps, move, -1.0)
        apply_move(placement, move)
        _add_moved_nodes(placement, maps, move, 1.0)
        blockage_delta = _compute_term_delta(maps.congestion, hinges[1])
        area_delta = _compute_term_delta(maps.density, hinges[0]) + blockage_delta
        # The nets take most of the time, and rarely offset a large increase in the area terms.
        if area_delta - self.max_net_gain[move.node] > move.max_cost_delta:
            return np.inf
        for node in (move.node, move.partner):
            if node >= 0:
                _reroute_node(placement, maps.routing_grid, maps.routes, self.pins, node)
        flush_routes(maps.routes, maps.congestion)
        collect_affected_nets(self.wirelength_cost, move)
        net_delta = _compute_term_delta(maps.congestion, hinges[1]) - blockage_delta
        net_delta += self.wirelength_weight * compute_wirelength_delta(self.wirelength_cost)
        decayed_gain = _NET_GAIN_DECAY * self.max_net_gain[move.node]
        self.max_net_gain[move.node] = max(decayed_gain, -net_delta)
        return area_delta + net_delta

    def accept(self) -> None:
        """Commit the last proposed move."""
        accept(self.wirelength_cost)
        flush_deltas(self.maps.density, 1.0)
        flush_deltas(self.maps.congestion, 1.0)
        self.pins.undo_log[-1, 0] = 0

    def reject(self, inverse_move: Move) -> None:
        """Revert the last proposed move by applying `inverse_move` and the undo log in reverse."""
        apply_move(self.wirelength_cost.placement, inverse_move)
        flush_deltas(self.maps.density, 0.0)
        flush_deltas(self.maps.congestion, 0.0)
        pins = self.pins
        for reverse_index in range(pins.undo_log[-1, 0]):
            entry_index = np.uint64(pins.undo_log[-1, 0] - 1 - reverse_index)
            pin, cell, net, distinct_count = pins.undo_log[entry_index]
            pins.cell[np.uint64(pin)] = cell
            pins.distinct_counts[np.uint64(net)] = distinct_count
        pins.undo_log[-1, 0] = 0


def create_proxy_move_cost(
    wirelength_cost: WirelengthMoveCost, wirelength_weight: float, placement: Placement
) -> ProxyMoveCost:
    """Build the move cost for `placement`. Call `update_hinge_parameters` before the first move.

    `wirelength_cost` and `wirelength_weight` are as in ProxyMoveCost.
    """
    nets = wirelength_cost.placement.nets
    node_count = len(placement.centre)
    maps = build_proxy_maps(placement, nets)
    node_start, pins_by_node = group_by_row(nets.node, node_count)
    pin_cells = compute_pin_cells(maps.routing_grid, nets, placement.centre)
    pin_nets = nets.compute_pin_nets()
    net_cell_keys = np.unique(pin_nets << _NET_SHIFT | pin_cells)
    pins = PinCells(
        cell=pin_cells,
        node_start=node_start,
        pin_indices=pins_by_node.astype(np.uint32),
        net_indices=pin_nets[pins_by_node].astype(np.uint32),
        distinct_counts=np.bincount(net_cell_keys >> _NET_SHIFT).astype(np.int32),
        undo_log=np.zeros((len(pin_cells) + 1, 4), np.int32),
    )
    return ProxyMoveCost(
        wirelength_cost, wirelength_weight, maps, pins, np.zeros(node_count), np.ones((2, 3))
    )


def update_hinge_parameters(
    move_cost: ProxyMoveCost, weights: Array, relative_radii: Array
) -> None:
    """Reset each hinge threshold of `move_cost` to the current k-th largest value of its map.

    Args:
        move_cost: the move cost to update.
        weights: (2,) weights of the top-k means of density and congestion.
        relative_radii: (2,) smoothing radii, as fractions of the thresholds.
    """
    for term, top_values in enumerate(select_top_values(move_cost.maps)):
        threshold = top_values[0]
        smoothing_radius = max(threshold, _MIN_RADIUS_BASE) * relative_radii[term]
        move_cost.hinge_parameters[term] = (
            threshold,
            smoothing_radius,
            weights[term] / len(top_values),
        )


@inline_kernel
def _compute_term_delta(delta_map: DeltaMap, hinge: Array) -> float:
    """Return the cost of the pending deltas of `delta_map`, for one `hinge` parameter row."""
    return hinge[2] * compute_excess_delta(delta_map, hinge[0], hinge[1])


@inline_kernel
def _add_moved_nodes(placement: MutablePlacement, maps: ProxyMaps, move: Move, sign: float) -> None:
    """Add (`sign` 1) or remove (-1) the nodes of `move` in `maps`, at their `placement` boxes."""
    for node in (move.node, move.partner):
        if node >= 0:
            centre = placement.centre[node]
            size = placement.size[node]
            box = centre[0], centre[1], size[0], size[1]
            add_box_density(maps.density_grid, maps.density, box, sign)
            if placement.is_macro[node]:
                add_macro_blockage(
                    maps.routing_grid, maps.congestion, maps.macro_congestion, box, sign
                )


@kernel
def _reroute_node(
    placement: MutablePlacement, grid: ProxyGrid, routes: RouteBuffer, pins: PinCells, node: int
) -> None:
    """Update `routes` and `pins` for each pin of `node` that has changed its cell in `grid`.

    `placement` already has the node's new position. The changes are appended to the undo log.
    """
    start = pins.node_start[node]
    end = pins.node_start[node + 1]
    nets = placement.nets
    has_only_centre_pins = placement.pin_start[node] == placement.pin_start[node + 1]
    cell = find_packed_cell(grid, (placement.centre[node, 0], placement.centre[node, 1]))
    if start == end or (has_only_centre_pins and cell == pins.cell[pins.pin_indices[start]]):
        return
    entry_count = pins.undo_log[-1, 0]
    for index in range(start, end):
        pin = pins.pin_indices[np.uint64(index)]
        net = pins.net_indices[np.uint64(index)]
        if not has_only_centre_pins:
            cell = find_packed_cell(grid, compute_pin_position(nets, placement.centre, pin))
        if cell != pins.cell[pin]:
            old_cell = pins.cell[pin]
            old_count = pins.distinct_counts[net]
            entry = pins.undo_log[np.uint64(entry_count)]
            entry[0], entry[1], entry[2], entry[3] = pin, old_cell, net, old_count
            entry_count += 1
            _move_pin(routes, nets, pins, net, pin, cell)
    pins.undo_log[-1, 0] = entry_count


@inline_kernel
def _move_pin(
    routes: RouteBuffer, nets: Nets, pins: PinCells, net: int, pin: int, new_cell: int
) -> None:
    """Move `pin` of `net` in `nets` to the packed `new_cell`, updating `routes` and `pins`."""
    driver_pin = np.uint64(nets.start[net])
    end = np.uint64(nets.start[net + 1])
    cells = pins.cell[driver_pin:end]
    weight = nets.weight[net]
    old_cell = pins.cell[pin]
    if len(cells) == 2:
        add_l_route(routes, cells[0], cells[1], -weight)
        pins.cell[pin] = new_cell
        add_l_route(routes, cells[0], cells[1], weight)
        return
    if pin != driver_pin and pins.distinct_counts[net] != 3:
        old_cell_pin_count = 0
        new_cell_pin_count = 0
        for index in range(len(cells)):
            old_cell_pin_count += cells[index] == old_cell
            new_cell_pin_count += cells[index] == new_cell
        # These flags are used as 0 or 1, to avoid branches.
        is_cell_removed = old_cell_pin_count == 1
        is_cell_added = new_cell_pin_count == 0
        distinct_count = pins.distinct_counts[net] - is_cell_removed + is_cell_added
        if distinct_count != 3:  # The topology remains a star, with one route per sink cell.
            add_l_route(routes, cells[0], old_cell, -weight * is_cell_removed)
            add_l_route(routes, cells[0], new_cell, weight * is_cell_added)
            pins.cell[pin] = new_cell
            pins.distinct_counts[net] = distinct_count
            return
    route_net(routes, cells, -weight)
    pins.cell[pin] = new_cell
    pins.distinct_counts[net] = route_net(routes, cells, weight)
