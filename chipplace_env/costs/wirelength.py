"""Weighted half-perimeter wirelength (HPWL), with full and incremental evaluation."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from ..core.design import Design, Placement
from ..core.geometry import Array
from ..core.hpwl import (
    compute_hpwl_per_net,
    compute_max_net_extent,
    compute_weighted_net_hpwl,
    compute_wirelength,
)
from ..jit.decorators import inline_kernel
from .incremental import Incremental
from .mutable_placement import Move, MutablePlacement, apply_move
from .objective import Objective, mark_fast_path

# The runtime model of one move, in nanoseconds: a constant, a term in the number of movable nodes
# and a term in the number of pins per movable node.
_MOVE_BASE_NANOSECONDS = 150
_NANOSECONDS_PER_MOVABLE_NODE = 0.25
_NANOSECONDS_PER_PIN = 10


class WirelengthMoveCost(NamedTuple):
    """The MoveCost of HPWL. It recomputes only the nets of the moved nodes.

    Attributes:
        placement: the placement that moves update.
        net_lengths: (nets,) weighted HPWL of each net after the accepted moves.
        affected_nets: (nets + 2,) uint32 nets of the last move. The last entry is their count.
        proposed_lengths: (nets,) weighted HPWL after the last move, parallel to `affected_nets`.
        is_affected: (nets,) bool scratch flags, all False between calls.
    """

    placement: MutablePlacement
    net_lengths: Array
    affected_nets: Array
    proposed_lengths: Array
    is_affected: Array

    def propose(self, move: Move) -> float:
        """Apply `move` and return the change in weighted HPWL."""
        collect_affected_nets(self, move)
        apply_move(self.placement, move)
        return compute_wirelength_delta(self)

    def accept(self) -> None:
        """Commit the net lengths of the last proposed move."""
        for index in range(self.affected_nets[-1]):
            self.net_lengths[self.affected_nets[index]] = self.proposed_lengths[index]

    def reject(self, inverse_move: Move) -> None:
        """Revert the last proposed move by applying `inverse_move`."""
        apply_move(self.placement, inverse_move)


@inline_kernel
def collect_affected_nets(move_cost: WirelengthMoveCost, move: Move) -> int:
    """Write the distinct nets of `move` to `move_cost.affected_nets`, and return their count."""
    placement = move_cost.placement
    net_count = 0
    for node in (move.node, move.partner):
        if node >= 0:
            for index in range(placement.net_start[node], placement.net_start[node + 1]):
                net = placement.net_indices[np.uint64(index)]
                # Branchless append. Only a move of two nodes can have duplicates to flag.
                move_cost.affected_nets[np.uint64(net_count)] = net
                net_count += not move_cost.is_affected[net]
                move_cost.is_affected[net] = move.partner >= 0
    for index in range(net_count if move.partner >= 0 else 0):
        move_cost.is_affected[move_cost.affected_nets[index]] = False
    move_cost.affected_nets[-1] = net_count
    return net_count


@inline_kernel
def compute_wirelength_delta(move_cost: WirelengthMoveCost) -> float:
    """Fill `move_cost.proposed_lengths`, and return the total change over the affected nets."""
    placement = move_cost.placement
    delta = 0.0
    for index in range(move_cost.affected_nets[-1]):
        net = move_cost.affected_nets[index]
        move_cost.proposed_lengths[index] = compute_weighted_net_hpwl(
            placement.nets, placement.centre, net
        )
        delta += move_cost.proposed_lengths[index] - move_cost.net_lengths[net]
    return delta


class IncrementalWirelength(Incremental):
    """Compiled incremental HPWL. `objective` and `start` are as for Incremental."""

    is_compiled = True
    moves_per_stretch = 50_000
    is_routed: ClassVar[bool] = False  # See `create_mutable_placement`.

    def __init__(self, objective: Objective, start: Placement) -> None:
        self.objective = objective
        self._initialize_placement(start, self.is_routed)
        placement = self.mutable_placement
        nets = placement.nets
        node_count = len(start.centre)
        net_count = len(nets.weight)
        self.wirelength_cost = WirelengthMoveCost(
            placement=placement,
            net_lengths=nets.weight * compute_hpwl_per_net(nets, placement.centre),
            affected_nets=np.zeros(net_count + 2, np.uint32),
            proposed_lengths=np.zeros(net_count),
            is_affected=np.zeros(net_count, bool),
        )
        self.moves = self.wirelength_cost
        # No net shortens by more than its pins move, so the total weight of a node's nets is also
        # a Lipschitz bound. Adding 0.0 converts the integers that bincount returns for no nets.
        nodes = np.repeat(np.arange(node_count), np.diff(placement.net_start))
        self.stiffness = np.bincount(nodes, nets.weight[placement.net_indices], node_count) + 0.0
        self.steepest = self.stiffness
        self.flippable = np.diff(placement.pin_start) > 0

    @property
    def cost(self) -> float:
        """The weighted HPWL after all accepted moves."""
        return float(self.wirelength_cost.net_lengths.sum())

    def seconds_per_move(self) -> float:
        """Estimate the seconds per move from the design's size, without timing a move."""
        design = self.placement.design
        movable_count = len(design.macros) + len(design.floating)
        nanoseconds = (
            _MOVE_BASE_NANOSECONDS
            + _NANOSECONDS_PER_MOVABLE_NODE * movable_count
            + _NANOSECONDS_PER_PIN * len(design.pin_node) / movable_count
        )
        return 1e-9 * nanoseconds


@dataclass(frozen=True)
class Wirelength(Objective):
    """Weighted half-perimeter wirelength (HPWL), in the design's units.

    It is the sum over nets of the net's weight times the half-perimeter of its pins' bounding box.
    """

    is_wirelength = mark_fast_path(True)
    led_by_wires = mark_fast_path(True)
    merges_nets = mark_fast_path(True)
    incremental = mark_fast_path(IncrementalWirelength)

    def __call__(self, placement: Placement) -> float:
        return compute_wirelength(placement)

    def upper_bound(self, design: Design) -> float:
        """Return the total net weight of `design` times the maximum possible HPWL of one net."""
        return float((design.net_weight.sum() or 1.0) * compute_max_net_extent(design).sum())

    def per_length(self, design: Design) -> float:
        """Return 1 for any `design`, since the cost is the wirelength."""
        return 1.0
