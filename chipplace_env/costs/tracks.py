"""The gate matrix cost, the number of wiring tracks, with full and incremental evaluation."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.design import Design, Placement
from ..core.errors import ChipplaceError
from ..core.geometry import Array
from ..core.hpwl import Nets, build_oriented_nets, compute_net_box
from ..jit.decorators import inline_kernel, kernel
from .objective import Objective, mark_fast_path

_WORD_BITS = 64  # Nets per uint64 word of a bitset.
_SURROGATE_EXPONENT = 6  # The surrogate cost is the sum over columns of net count to this power.


@kernel
def _count_column_nets(nets: Nets, centre: Array, origin_x: float, net_counts: Array) -> int:
    """Count the nets that span each unit-width column, end columns included.

    Args:
        nets: the nets.
        centre: (nodes, 2) node centers.
        origin_x: the left edge of column 0.
        net_counts: (columns,) int64 output.

    Returns:
        The maximum of `net_counts`.
    """
    net_counts[:] = 0
    last_column = len(net_counts) - 1
    # Build a difference array, and then take its prefix sum.
    for net in range(len(nets.weight)):
        if nets.start[net + 1] > nets.start[net]:
            min_x, _, max_x, _ = compute_net_box(nets, centre, net)
            net_counts[int(min(max(min_x - origin_x, 0), last_column))] += 1
            if max_x - origin_x < last_column:
                net_counts[int(max(max_x - origin_x, 0)) + 1] -= 1
    max_count = net_counts[0]
    for column in range(1, len(net_counts)):
        net_counts[column] += net_counts[column - 1]
        max_count = max(max_count, net_counts[column])
    return max_count


@inline_kernel
def _count_set_bits(word: np.uint64) -> int:
    """Return the population count of `word`."""
    bit_count = 0
    while word:  # LLVM compiles this loop to one instruction.
        word &= word - np.uint64(1)
        bit_count += 1
    return bit_count


class TrackReorderingCost(NamedTuple):
    """The ReorderingCost of Tracks.

    The track count is constant under almost every move, so the surrogate cost sums a function of
    each column's net count. Sets of nets are bitsets. The nets that span a column are the
    intersection of two unions: the nets of the gates up to it, and those of the gates from it on.

    Where the first axis has length 2, index 0 is the current state and index 1 the proposal.

    Attributes:
        gate_nets: (gates, words) uint64 nets of each gate.
        order: (2, gates) the gate in each column.
        net_unions: (2, 2, gates + 2, words) uint64 prefix unions (index 0 of the second axis) and
            suffix unions (index 1). Column c is at index c + 1, between two empty sentinels.
        net_counts: (2, gates) int64 number of nets that span each column.
        cost_by_net_count: (nets + 1,) the surrogate cost of a column with each net count.
    """

    gate_nets: Array
    order: Array
    net_unions: Array
    net_counts: Array
    cost_by_net_count: Array

    def propose(self, column_range: tuple[int, int]) -> float:
        """Return the surrogate cost delta of the proposed order in the inclusive `column_range`."""
        first_column, last_column = column_range
        gates = self.order[1, first_column : last_column + 1]
        new_counts = self.net_counts[1, first_column : last_column + 1]
        new_counts[:] = 0
        for word in range(self.gate_nets.shape[1]):
            prefix_unions = self.net_unions[1, 0, first_column + 1 :]
            suffix_unions = self.net_unions[1, 1, first_column + 1 :]
            union = self.net_unions[0, 0, first_column, word]
            for offset in range(len(gates)):
                union |= self.gate_nets[np.uint64(gates[offset]), word]
                prefix_unions[offset, word] = union
            union = self.net_unions[0, 1, last_column + 2, word]
            for reverse_offset in range(len(gates)):
                index = np.uint64(len(gates) - 1 - reverse_offset)
                union |= self.gate_nets[np.uint64(gates[index]), word]
                suffix_unions[index, word] = union
                new_counts[index] += _count_set_bits(union & prefix_unions[index, word])
        cost_delta = 0.0
        old_counts = self.net_counts[0, first_column:]
        for offset in range(len(gates)):
            new_cost = self.cost_by_net_count[np.uint64(new_counts[offset])]
            old_cost = self.cost_by_net_count[np.uint64(old_counts[offset])]
            cost_delta += new_cost - old_cost
        return cost_delta

    def commit(self, column_range: tuple[int, int]) -> float:
        """Commit the proposed order in the inclusive `column_range`, and return the track count."""
        unions = self.net_unions
        for column in range(column_range[0], column_range[1] + 1):
            self.order[0, column] = self.order[1, column]
            self.net_counts[0, column] = self.net_counts[1, column]
            for direction in range(2):
                for word in range(self.gate_nets.shape[1]):
                    unions[0, direction, column + 1, word] = unions[1, direction, column + 1, word]
        max_count = 0
        for column in range(self.net_counts.shape[1]):
            max_count = max(max_count, self.net_counts[0, column])
        return float(max_count)


@dataclass(frozen=True)
class Tracks(Objective):
    """The track count of a gate matrix: the maximum number of nets that span one column.

    A net spans the columns from its first gate to its last, inclusive.
    """

    led_by_wires = mark_fast_path(True)

    def __call__(self, placement: Placement) -> float:
        design = placement.design
        nets = build_oriented_nets(design, placement.orientation)
        net_counts = np.empty(int(design.extent[0]), np.int64)
        return float(_count_column_nets(nets, placement.centre, design.canvas[0], net_counts))

    def terms(self, placement: Placement) -> dict[str, float]:
        """Return the track count of `placement` under the key `tracks`."""
        return {"tracks": int(Tracks.__call__(self, placement))}

    def upper_bound(self, design: Design) -> float:
        """Return the number of nets in `design`, or 1 if it has none."""
        return float(max(len(design.net_weight), 1))

    def check(self, design: Design) -> None:
        """Raise ChipplaceError unless `design` consists of unit macros in one row."""
        row_count, _ = design.unit_grid or (0, 0)
        if row_count != 1:
            raise ChipplaceError(
                f"objective 'tracks' needs unit macros in one row, but design {design.name!r} has "
                f"unit_grid={design.unit_grid}"
            )

    def per_length(self, design: Design) -> float:
        """Return 1 / the column count of `design`, which scales total span to nets per column."""
        return 1 / float(design.extent[0])

    @mark_fast_path
    def reordering(self, design: Design, order: Array) -> TrackReorderingCost | None:
        """Return a bitset evaluator for `design`, starting from the (gates,) permutation `order`.

        Return None if some pin is not in the column of a movable gate.
        """
        gate_count = len(design.names)
        net_count = len(design.net_weight)
        max_pin_offset = np.abs(design.pin_offset[:, 0]).max(initial=0)
        if len(design.macros) < gate_count or max_pin_offset >= 0.5:
            return None
        word_count = net_count // _WORD_BITS + 1
        gate_nets = np.zeros((gate_count, word_count), np.uint64)
        pin_bits = np.uint64(1) << (design.pin_net % _WORD_BITS).astype(np.uint64)
        np.bitwise_or.at(gate_nets, (design.pin_node, design.pin_net // _WORD_BITS), pin_bits)
        return TrackReorderingCost(
            gate_nets=gate_nets,
            order=np.tile(order, (2, 1)),
            net_unions=np.zeros((2, 2, gate_count + 2, word_count), np.uint64),
            net_counts=np.zeros((2, gate_count), np.int64),
            cost_by_net_count=np.arange(net_count + 1.0) ** _SURROGATE_EXPONENT,
        )
