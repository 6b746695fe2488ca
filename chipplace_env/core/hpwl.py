"""Weighted half-perimeter wirelength (HPWL) over exact pin positions."""

from typing import NamedTuple

import numpy as np

from ..jit.decorators import inline_kernel, kernel
from .csr import compute_csr_offsets, expand_csr_offsets, find_csr_offsets, select_items
from .design import Design, Placement
from .geometry import FLIP_X, FLIP_Y, Array, concatenate_ranges

# The constants of SplitMix64: an increment, two rounds of (shift, multiplier), and a final shift.
_SPLITMIX_INCREMENT = 0x9E3779B97F4A7C15
_SPLITMIX_ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
_SPLITMIX_FINAL_SHIFT = 31


class Nets(NamedTuple):
    """Nets in the compressed sparse row (CSR) layout that kernels take.

    Attributes:
        start: (nets + 1,). Net i has the pins `start[i]:start[i + 1]`.
        node: (pins,), the node index of each pin.
        offset: (pins, 2), each pin's offset from its node's center, in the node's orientation.
        weight: (nets,), the weight of each net.
    """

    start: Array
    node: Array
    offset: Array
    weight: Array

    def compute_pin_nets(self) -> Array:
        """Return the net index of each pin, (pins,)."""
        return expand_csr_offsets(self.start)

    def select_pins(self, pin_mask: Array) -> "Nets":
        """Return the pins in `pin_mask`, (pins,) bool, without nets left with fewer than two."""
        start, net_mask, pin_mask = select_items(
            self.compute_pin_nets(), len(self.weight), pin_mask, min_count=2
        )
        return Nets(start, self.node[pin_mask], self.offset[pin_mask], self.weight[net_mask])

    def _hash_pins(self) -> Array:
        """Return a hash of each pin's node and offset, (pins,) uint64."""
        hashes = _hash_uint64(self.node.astype(np.uint64))
        for axis in range(2):
            offset_bits = (self.offset[:, axis] + 0.0).view(np.uint64)  # Maps -0.0 to 0.0.
            hashes = _hash_uint64(hashes ^ offset_bits)
        return hashes

    def compute_unique_pin_mask(self) -> Array:
        """Return (pins,) bool: False for a pin that duplicates an earlier pin of the same net."""
        hashes = _hash_uint64(self._hash_pins() + self.compute_pin_nets().astype(np.uint64))
        _, first_pins = np.unique(hashes, return_index=True)
        is_unique = np.zeros(len(hashes), bool)
        is_unique[first_pins] = True
        return is_unique

    def merge_duplicates(self, distinguish_drivers: bool = False) -> "Nets":
        """Return equivalent nets without duplicate pins, and with duplicate nets' weights summed.

        If `distinguish_drivers` is set, as routing requires, nets with different first pins are
        not duplicates.
        """
        nets = self.select_pins(self.compute_unique_pin_mask())
        if not len(nets.weight):
            return nets
        pin_hashes = nets._hash_pins()
        driver_pins = nets.start[:-1]
        net_hashes = np.add.reduceat(pin_hashes, driver_pins)
        if distinguish_drivers:
            net_hashes = net_hashes + _hash_uint64(pin_hashes[driver_pins])
        _, first_net, group_index = np.unique(net_hashes, return_index=True, return_inverse=True)
        weight = np.bincount(first_net[group_index], nets.weight, len(driver_pins))
        return nets._replace(weight=weight).select_pins((weight > 0)[nets.compute_pin_nets()])

    def sort_by_degree(self, break_ties_by_node: bool = False) -> "Nets":
        """Return the nets sorted by pin count, which helps branch prediction in loops over pins.

        If `break_ties_by_node` is set, nets of equal degree are sorted by their first pin's node,
        which improves cache locality.
        """
        degree = np.diff(self.start)
        sort_keys = (self.node[self.start[:-1]], degree) if break_ties_by_node else (degree,)
        order = np.lexsort(sort_keys)
        start = compute_csr_offsets(degree[order])
        pins = concatenate_ranges(self.start[order], degree[order])
        return Nets(start, self.node[pins], self.offset[pins], self.weight[order])

    def index_nets_by_node(self, node_count: int) -> tuple[Array, Array]:
        """Return the CSR index `(start, net_indices)` from the first `node_count` nodes to nets.

        Node i is on the nets `net_indices[start[i]:start[i + 1]]`, each listed once.
        """
        net_count = len(self.weight)
        pair_keys = np.sort(self.node.astype(np.int64) * net_count + self.compute_pin_nets())
        pair_keys = pair_keys[np.diff(pair_keys, prepend=-1) > 0]  # Much faster than np.unique.
        node_indices, net_indices = np.divmod(pair_keys, max(net_count, 1))
        return find_csr_offsets(node_indices, node_count), net_indices


def _hash_uint64(values: Array) -> Array:
    """Return the SplitMix64 hash of each of `values`, a uint64 array."""
    values = values + np.uint64(_SPLITMIX_INCREMENT)
    for shift, multiplier in _SPLITMIX_ROUNDS:
        values = (values ^ (values >> np.uint64(shift))) * np.uint64(multiplier)
    return values ^ (values >> np.uint64(_SPLITMIX_FINAL_SHIFT))


def build_oriented_nets(design: Design, orientation: Array, drivers_first: bool = False) -> Nets:
    """Return the nets of `design`, with pin offsets transformed by `orientation`, (nodes,).

    If `drivers_first` is set, as routing requires, each net's first pin is its driver.
    """
    pin_order = design.netlist.drivers_first if drivers_first else slice(None)
    nets = Nets(
        design.net_start.copy(),
        design.pin_node[pin_order].astype(np.uint32),
        np.array(design.pin_offset[pin_order]),
        design.net_weight.copy(),
    )
    _orient_pin_offsets(nets, orientation.copy())
    return nets


@kernel
def _orient_pin_offsets(nets: Nets, orientation: Array) -> None:
    """Transform the pin offsets of `nets` in place by their nodes' `orientation`, (nodes,).

    It equals `geometry.compute_oriented_offsets`, without that function's (pins, 2) temporaries.
    """
    for pin in range(len(nets.node)):
        code = orientation[nets.node[pin]]
        if code:
            x_axis = code >> 2  # 1 if the orientation swaps x and y.
            x = nets.offset[pin, x_axis]
            y = nets.offset[pin, 1 - x_axis]
            nets.offset[pin, 0] = -x if code & FLIP_X else x
            nets.offset[pin, 1] = -y if code & FLIP_Y else y


@inline_kernel
def compute_pin_position(nets: Nets, centre: Array, pin: int) -> tuple[float, float]:
    """Return the (x, y) of `pin` in `nets`, for the node positions `centre`, (nodes, 2)."""
    pin_index = np.uint64(pin)  # An unsigned index avoids numba's check for negative indices.
    node = nets.node[pin_index]
    return centre[node, 0] + nets.offset[pin_index, 0], centre[node, 1] + nets.offset[pin_index, 1]


@inline_kernel
def compute_net_box(nets: Nets, centre: Array, net: int) -> tuple[float, float, float, float]:
    """Return the bounding box of `net` in `nets` for the positions `centre`. It must have a pin."""
    x0, y0 = compute_pin_position(nets, centre, nets.start[net])
    x1, y1 = x0, y0
    for pin in range(nets.start[net] + 1, nets.start[net + 1]):
        x, y = compute_pin_position(nets, centre, pin)
        x0 = x if x < x0 else x0
        x1 = x if x > x1 else x1
        y0 = y if y < y0 else y0
        y1 = y if y > y1 else y1
    return x0, y0, x1, y1


@inline_kernel
def compute_weighted_net_hpwl(nets: Nets, centre: Array, net: int) -> float:
    """Return the weighted HPWL of `net` in `nets` for the positions `centre`, (nodes, 2)."""
    x0, y0, x1, y1 = compute_net_box(nets, centre, net)
    return nets.weight[net] * ((x1 - x0) + (y1 - y0))


@kernel
def compute_total_hpwl(nets: Nets, centre: Array) -> float:
    """Return the total weighted HPWL of `nets` for the positions `centre`, (nodes, 2)."""
    total = 0.0
    for net in range(len(nets.weight)):
        if nets.start[net + 1] - nets.start[net] > 1:
            total += compute_weighted_net_hpwl(nets, centre, net)
    return total


def compute_hpwl_per_net(nets: Nets, centre: Array) -> Array:
    """Return the unweighted HPWL of each of `nets`, (nets,), for the positions `centre`."""
    hpwl = np.zeros(len(nets.weight))
    _fill_hpwl_per_net(nets, centre, hpwl)
    return hpwl


@kernel
def _fill_hpwl_per_net(nets: Nets, centre: Array, hpwl: Array) -> None:
    """Write the unweighted HPWL of `nets` at `centre` to `hpwl`. Skip nets of under two pins."""
    for net in range(len(hpwl)):
        if nets.start[net + 1] - nets.start[net] > 1:
            x0, y0, x1, y1 = compute_net_box(nets, centre, net)
            hpwl[net] = (x1 - x0) + (y1 - y0)


def compute_wirelength(placement: Placement) -> float:
    """Return the total weighted HPWL of `placement`, in the design's units."""
    return compute_total_hpwl(
        build_oriented_nets(placement.design, placement.orientation), placement.centre
    )


def compute_max_net_extent(design: Design) -> Array:
    """Return an upper bound, (2,), on the width and height of any net's bounding box in `design`.

    It holds in any orientation, provided that the movable nodes are inside the canvas.
    """
    pin_radius = np.abs(design.pin_offset).max(axis=1, initial=0.0)
    is_movable_node = np.zeros(len(design.names), bool)
    is_movable_node[design.macros] = True
    is_movable_node[design.followers] = True
    is_movable_pin = is_movable_node[design.pin_node]

    # A movable pin can be outside the canvas only if it is outside its node's box.
    is_inside_node = (np.abs(design.pin_offset) <= design.size[design.pin_node] / 2).all(axis=1)
    overhang = pin_radius[is_movable_pin & ~is_inside_node].max(initial=0.0)

    fixed_points = design.centre[design.pin_node[~is_movable_pin]]
    fixed_radius = pin_radius[~is_movable_pin, None]
    die_boundary = design.floorplan.rim
    if len(design.loose_ports) and die_boundary:
        fixed_points = np.vstack([fixed_points, die_boundary.outline])
        fixed_radius = np.vstack([fixed_radius, np.zeros((len(die_boundary.outline), 1))])
    fixed_low = (fixed_points - fixed_radius).min(axis=0, initial=np.inf)
    fixed_high = (fixed_points + fixed_radius).max(axis=0, initial=-np.inf)

    low = np.minimum(fixed_low, design.origin - overhang)
    high = np.maximum(fixed_high, design.canvas[2:] + overhang)
    return high - low
