"""The nets of the Nesterov placer, on the indices of `NesterovState`."""

import numpy as np

from ..core.design import Placement
from ..core.geometry import Array
from ..core.hpwl import Nets, build_oriented_nets, compute_hpwl_per_net
from ..core.io_pin_placement import build_io_pin_nets
from ..core.netlist import Kind
from .nesterov_state import NesterovState, flip_macros
from .net_weighting import NetWeighting


class NesterovNets:
    """A design's nets, with every fixed pin attached to the state's anchor.

    Args:
        placement: gives the orientations, and the positions of the fixed nodes.
        object_node: (objects,), the design's node index of each object, or -1 for a filler.
        macros: the node indices of the movable macros.

    Attributes:
        nets: the nets with two or more pins, sorted by degree.
        net_indices: the design's index of each of `nets`.
        io_pin_nets: the nets of the unplaced IO pins.
    """

    def __init__(self, placement: Placement, object_node: Array, macros: Array) -> None:
        design = placement.design
        node_objects = np.flatnonzero(object_node >= 0)
        io_pin_count = len(design.loose_ports)
        anchor_index = len(object_node) + io_pin_count
        state_index = np.full(len(design.names), anchor_index, np.uint32)
        state_index[object_node[node_objects]] = node_objects
        state_index[design.loose_ports] = len(object_node) + np.arange(io_pin_count)

        def reindex_nets(nets: Nets) -> Nets:
            """Return `nets` on the state's indices. Their offsets are modified in place."""
            is_fixed = state_index[nets.node] == anchor_index
            # A cell's orientation is not known yet, so its pins are at its center.
            nets.offset[~is_fixed & (design.kind[nets.node] == Kind.CELL)] = 0
            nets.offset[is_fixed] += placement.centre[nets.node[is_fixed]]
            return nets._replace(node=state_index[nets.node])

        nets = reindex_nets(build_oriented_nets(design, placement.orientation))
        # The weights carry each net's original index through the filtering and sorting.
        nets = nets._replace(weight=np.arange(len(nets.weight)))
        nets = nets.select_pins(np.ones(len(nets.node), bool)).sort_by_degree(
            break_ties_by_node=True
        )
        self.net_indices = nets.weight
        self.nets = nets._replace(weight=design.net_weight[self.net_indices])
        self.pin_net = self.nets.compute_pin_nets()
        io_pin_nets = build_io_pin_nets(design, placement.orientation)
        self.io_pin_nets = io_pin_nets._replace(
            ports=state_index[io_pin_nets.ports].astype(int), nets=reindex_nets(io_pin_nets.nets)
        )

        macro_objects = state_index[macros]
        pins = np.flatnonzero(np.isin(self.nets.node, macro_objects))
        self.macro_pins = pins[np.argsort(self.nets.node[pins], kind="stable")]
        pin_objects = self.nets.node[self.macro_pins]
        self.macro_pin_start = np.searchsorted(pin_objects, macro_objects, "left")
        self.macro_pin_end = np.searchsorted(pin_objects, macro_objects, "right")

    def sum_pin_weights(self, row_count: int) -> Array:
        """Return `NesterovState.pin_weight_sum`, which has `row_count` entries."""
        sums = np.bincount(self.nets.node, self.nets.weight[self.pin_net], row_count)
        return sums.astype(float)  # With no pins, bincount returns integers.

    def update_weights(self, net_weighting: NetWeighting, state: NesterovState) -> None:
        """Get new net weights from `net_weighting`, for the positions in `state`."""
        lengths = compute_hpwl_per_net(self.nets, state.reference_solution)
        self.nets.weight[:] = net_weighting.weights(self.net_indices, lengths)
        state.pin_weight_sum[:] = self.sum_pin_weights(len(state.pin_weight_sum))

    def update_flips(self, state: NesterovState, flip_bits: Array, orientation: Array) -> None:
        """Toggle the `flip_bits` of each macro's `orientation` that shorten its nets in `state`."""
        pins = self.macro_pins, self.macro_pin_start, self.macro_pin_end
        flip_macros(
            self.nets, state.reference_solution, self.pin_net, *pins, flip_bits, orientation
        )
