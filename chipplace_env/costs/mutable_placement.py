"""A placement that kernels update in place, one or two nodes at a time."""

from typing import NamedTuple

import numpy as np

from ..core.csr import group_by_row
from ..core.design import Placement
from ..core.geometry import Array
from ..core.hpwl import Nets, build_oriented_nets
from ..core.netlist import Kind
from ..jit.decorators import inline_kernel

# In pins. A larger net spans the chip wherever any one node is, so moves ignore it.
_MAX_NET_DEGREE = 512


class Move(NamedTuple):
    """A local search move of one or two nodes.

    Attributes:
        node: the index of the node to move.
        x: its new center x.
        y: its new center y.
        flip: its orientation bits to toggle. Bit 0 mirrors x, and bit 1 mirrors y.
        partner: the index of a second node to move, or -1.
        partner_x: the partner's new center x.
        partner_y: the partner's new center y.
        max_cost_delta: the acceptance threshold. A larger delta is rejected, so a MoveCost may
            stop early and return infinity.
    """

    node: int
    x: float
    y: float
    flip: int
    partner: int
    partner_x: float
    partner_y: float
    max_cost_delta: float


class MutablePlacement(NamedTuple):
    """Node positions, with compressed sparse row (CSR) indices of each node's nets and pins.

    Attributes:
        nets: the merged nets. Flips update their pin offsets.
        centre: (nodes, 2) node centers.
        orientation: (nodes,) orientation codes.
        size: (nodes, 2) oriented widths and heights.
        is_macro: (nodes,) bool.
        net_start: (nodes + 1,) offsets into `net_indices`.
        net_indices: uint32 nets of each node.
        pin_start: (nodes + 1,) offsets into `pin_indices`.
        pin_indices: uint32 off-center pins of each node, which are the pins that a flip moves.
    """

    nets: Nets
    centre: Array
    orientation: Array
    size: Array
    is_macro: Array
    net_start: Array
    net_indices: Array
    pin_start: Array
    pin_indices: Array


def create_mutable_placement(placement: Placement, is_routed: bool = False) -> MutablePlacement:
    """Return a mutable copy of `placement`, with duplicate nets merged.

    If `is_routed`, each net's first pin is its driver, and nets with different drivers are not
    merged.
    """
    node_count = len(placement.centre)
    nets = build_oriented_nets(placement.design, placement.orientation, is_routed).merge_duplicates(
        is_routed
    )
    is_small_net = np.diff(nets.start) <= _MAX_NET_DEGREE
    nets = nets.select_pins(is_small_net[nets.compute_pin_nets()]).sort_by_degree()
    net_start, net_indices = nets.index_nets_by_node(node_count)
    off_centre_pins = np.flatnonzero(nets.offset.any(axis=1))
    pin_start, pin_order = group_by_row(nets.node[off_centre_pins], node_count)
    pin_indices = off_centre_pins[pin_order]
    return MutablePlacement(
        nets=nets,
        centre=placement.centre.copy(),
        orientation=placement.orientation.copy(),
        size=placement.size,
        is_macro=placement.design.kind == Kind.MACRO,
        net_start=net_start,
        net_indices=net_indices.astype(np.uint32),
        pin_start=pin_start,
        pin_indices=pin_indices.astype(np.uint32),
    )


@inline_kernel
def invert_move(centre: Array, move: Move) -> Move:
    """Return the inverse of `move`, from the (nodes, 2) `centre` before `move` is applied."""
    node_centre = centre[np.uint64(move.node)]
    partner_centre = centre[np.uint64(max(move.partner, 0))]
    return Move(
        move.node,
        node_centre[0],
        node_centre[1],
        move.flip,
        move.partner,
        partner_centre[0],
        partner_centre[1],
        np.inf,
    )


@inline_kernel
def apply_move(placement: MutablePlacement, move: Move) -> None:
    """Apply `move` to the centers, orientations and pin offsets of `placement`."""
    node = np.uint64(move.node)
    placement.centre[node, 0] = move.x
    placement.centre[node, 1] = move.y
    if move.partner >= 0:
        placement.centre[move.partner, 0] = move.partner_x
        placement.centre[move.partner, 1] = move.partner_y
    if move.flip:
        placement.orientation[node] ^= move.flip
        pin_start = placement.pin_start
        for pin in placement.pin_indices[pin_start[node] : pin_start[move.node + 1]]:
            # Each factor is -1 if the axis is mirrored, and otherwise 1.
            placement.nets.offset[pin, 0] *= 1 - 2 * (move.flip & 1)
            placement.nets.offset[pin, 1] *= 1 - (move.flip & 2)
