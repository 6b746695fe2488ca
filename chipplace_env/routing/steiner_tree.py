"""Rectilinear Steiner trees over the GCells in which each net has pins."""

from typing import NamedTuple

import numpy as np

from ..core.csr import find_csr_offsets
from ..core.design import Placement
from ..core.geometry import Array
from ..core.hpwl import build_oriented_nets
from ..jit.decorators import inline_kernel, kernel
from .gcell_grid import GCellGrid

# In GCells. Pins often lie on a GCell boundary, where the rounding error of a saved placement must
# not decide their GCell.
_BOUNDARY_TOLERANCE = 1e-9
_INFINITE_DISTANCE = 1 << 60


class SteinerTrees(NamedTuple):
    """One tree per net. A terminal is a tree node for all of the net's pins in one GCell.

    Attributes:
        start: (nets,). Net i has the nodes start[i]:end[i]: its terminals, then its Steiner nodes.
        end: (nets,).
        gcell: (nodes, 2) int32, the column and row of each node.
        node_position: (nodes, 2), the exact position of each node, in the design's units.
        parent: (nodes,). A root is its own parent, and so is an unused node.
        pin_node: (pins,), the terminal of each pin.
        pin_position: (pins, 2), in the design's units.
    """

    start: Array
    end: Array
    gcell: Array
    node_position: Array
    parent: Array
    pin_node: Array
    pin_position: Array


def build_steiner_trees(placement: Placement, gcells: GCellGrid) -> SteinerTrees:
    """Return the trees of the nets of `placement` on the grid `gcells`."""
    nets = build_oriented_nets(placement.design, placement.orientation)
    _, row_count, column_count = gcells.capacity.shape
    pin_position = placement.centre[nets.node] + nets.offset
    pin_gcell = np.floor((pin_position - gcells.origin) / gcells.size + _BOUNDARY_TOLERANCE)
    column, row = np.clip(pin_gcell, 0, (column_count - 1, row_count - 1)).astype(np.int64).T
    pin_keys = (nets.compute_pin_nets() * row_count + row) * column_count + column
    keys, pin_terminal = np.unique(pin_keys, return_inverse=True)
    terminal_net = keys // (row_count * column_count)
    terminal_start = find_csr_offsets(terminal_net, len(nets.weight))

    # Each net reserves twice as many nodes as it has terminals, to have space for Steiner nodes.
    node_count = 2 * len(keys)
    terminal_node = np.arange(len(keys)) + terminal_start[terminal_net]
    gcell = np.zeros((node_count, 2), np.int32)
    gcell[terminal_node] = np.column_stack([keys % column_count, keys // column_count % row_count])
    position_sums = np.column_stack(
        [np.bincount(pin_terminal, coordinate) for coordinate in pin_position.T]
    )
    node_position = np.zeros((node_count, 2))
    node_position[terminal_node] = position_sums / np.bincount(pin_terminal)[:, None]
    start = 2 * terminal_start[:-1]
    end = terminal_start[:-1] + terminal_start[1:]
    parent = np.arange(node_count)
    trees = SteinerTrees(
        start, end, gcell, node_position, parent, terminal_node[pin_terminal], pin_position
    )
    _connect_terminals(trees, *np.zeros((3, node_count), np.int64))
    return trees


@inline_kernel
def _compute_branch_distance(trees: SteinerTrees, terminal: int, node: int) -> int:
    """Return the GCell distance from `terminal` to the box of `node` and its parent in `trees`."""
    gcell = trees.gcell
    parent = trees.parent[node]
    distance = 0
    for axis in range(2):
        a, b = gcell[node, axis], gcell[parent, axis]
        coordinate = gcell[terminal, axis]
        distance += max(min(a, b) - coordinate, coordinate - max(a, b), 0)
    return distance


@kernel
def _connect_terminals(
    trees: SteinerTrees, distance: Array, nearest_branch: Array, pending: Array
) -> None:
    """Grow each tree by Prim's algorithm, joining a terminal to the nearest branch's bounding box.

    A branch is identified by its child node.

    Args:
        trees: has only unconnected terminals. It receives the parents and the Steiner nodes.
        distance: scratch, the distance from each of `pending` to its nearest branch.
        nearest_branch: scratch, that branch.
        pending: scratch, the terminals that are not yet connected.
    """
    gcell, position, parent = trees.gcell, trees.node_position, trees.parent
    for net in range(len(trees.start)):
        root = trees.start[net]
        pending_count = max(trees.end[net] - root - 1, 0)
        for k in range(pending_count):
            pending[k] = root + 1 + k
            distance[k] = _compute_branch_distance(trees, root + 1 + k, root)
            nearest_branch[k] = root
        while pending_count:
            k = int(distance[:pending_count].argmin())
            terminal, branch = pending[k], nearest_branch[k]
            pending_count -= 1
            pending[k] = pending[pending_count]
            distance[k] = distance[pending_count]
            nearest_branch[k] = nearest_branch[pending_count]

            # The junction is the point of the branch's box that is nearest to the terminal. It is
            # a new Steiner node, unless one of the three nodes is in the same GCell.
            junction = trees.end[net]
            branch_parent = parent[branch]
            for axis in range(2):
                a, b = gcell[branch, axis], gcell[branch_parent, axis]
                gcell[junction, axis] = min(max(gcell[terminal, axis], min(a, b)), max(a, b))
                a, b = position[branch, axis], position[branch_parent, axis]
                position[junction, axis] = min(max(position[terminal, axis], min(a, b)), max(a, b))
            for node in (terminal, branch, branch_parent):
                if gcell[node, 0] == gcell[junction, 0] and gcell[node, 1] == gcell[junction, 1]:
                    junction = node
            parent[terminal] = junction
            is_split = junction != branch and junction != branch_parent
            if is_split:
                parent[junction] = branch_parent
                parent[branch] = junction
                if junction != terminal:
                    trees.end[net] += 1

            for k in range(pending_count):
                if is_split and nearest_branch[k] == branch:
                    # That branch's box has shrunk, so search all the branches again.
                    distance[k] = _INFINITE_DISTANCE
                    for node in range(root, trees.end[net]):
                        if node == root or parent[node] != node:
                            new_distance = _compute_branch_distance(trees, pending[k], node)
                            if new_distance < distance[k]:
                                distance[k], nearest_branch[k] = new_distance, node
                else:
                    new_distance = _compute_branch_distance(trees, pending[k], terminal)
                    if new_distance < distance[k]:
                        distance[k], nearest_branch[k] = new_distance, terminal
