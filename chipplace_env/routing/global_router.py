"""Global routing: Steiner trees, pattern routing, and negotiation-based rip-up and reroute.

The negotiation follows McMurchie and Ebeling, "PathFinder: A Negotiation-Based Performance-Driven
Router for FPGAs", FPGA 1995.
"""

from dataclasses import dataclass

import numpy as np

from ..core.csr import compute_csr_offsets
from ..core.design import Placement
from ..core.errors import ChipplaceError
from ..core.geometry import Array, concatenate_ranges
from .gcell_grid import GCellGrid, build_gcell_grid
from .maze_router import (
    OVERFLOW_TOLERANCE,
    RoutingGrid,
    SearchWorkspace,
    TwoPinSegments,
    reroute_segments,
    route_patterns,
)
from .steiner_tree import SteinerTrees, build_steiner_trees

_MAX_ITERATIONS = 40
# Negotiation stops after this many iterations in which the overflow stays above this multiple of
# the lowest so far.
_MAX_STALLED_ITERATIONS = 4
_OVERFLOW_IMPROVEMENT_RATIO = 0.97
_HISTORY_COST_INCREMENT = 0.5  # for each iteration in which an edge overflows
# The cost of overflow grows geometrically over the iterations, and the search window linearly.
_INITIAL_OVERFLOW_PENALTY = 2
_OVERFLOW_PENALTY_GROWTH = 1.3
_INITIAL_SEARCH_MARGIN = 6  # GCells
_SEARCH_MARGIN_GROWTH = 3
_MIN_DEMAND = 1e-9  # tracks; the edge cost divides by the demand
_OVERFLOW_DECIMALS = 6  # to which the reported overflow is rounded


@dataclass(frozen=True, eq=False, repr=False)
class Routes:
    """The global routes of a placement. Lengths are in the design's units.

    Attributes:
        placement: the placement that was routed.
        gcell_grid: the GCells and the edge capacities.
        trees: the Steiner tree of each net.
        usage: (2, rows, columns), the tracks in use on each edge.
        branch_lengths: (tree nodes,), the wire from each node to its parent, including detours.
        routed_wirelength: as OpenROAD measures it: from GCell to GCell, plus one GCell for each
            straight run.
    """

    placement: Placement
    gcell_grid: GCellGrid
    trees: SteinerTrees
    usage: Array
    branch_lengths: Array
    routed_wirelength: float

    @property
    def overflow(self) -> float:
        """The usage in excess of capacity, in tracks, summed over all edges."""
        excess = np.maximum(self.usage - self.gcell_grid.capacity, 0)
        return float(excess.sum().round(_OVERFLOW_DECIMALS))

    @property
    def stub_lengths(self) -> Array:
        """(pins,): the Manhattan distance from each pin to its tree node."""
        trees = self.trees
        return np.abs(trees.pin_position - trees.node_position[trees.pin_node]).sum(axis=1)

    @property
    def net_lengths(self) -> Array:
        """(nets,): the total wire of each net, including the stubs to its pins."""
        cumulative_length = np.append(0, self.branch_lengths.cumsum())
        tree_lengths = cumulative_length[self.trees.end] - cumulative_length[self.trees.start]
        pin_net = self.placement.design.pin_net
        return tree_lengths + np.bincount(pin_net, self.stub_lengths, len(tree_lengths))


def route_nets(placement: Placement, max_iterations: int = _MAX_ITERATIONS) -> Routes:
    """Route all nets of `placement`, with at most `max_iterations` of rip-up and reroute.

    Raises:
        ChipplaceError: if a node has no position.
    """
    design = placement.design
    if not placement.placed.all():
        name = design.names[placement.placed.argmin()]
        raise ChipplaceError(f"cannot route {design.name}: {name!r} has no position")
    gcells = build_gcell_grid(placement)
    trees = build_steiner_trees(placement, gcells)
    _, row_count, column_count = gcells.capacity.shape

    # Each tree node that has a parent gives one segment. Short segments have the fewest
    # alternative paths, so they are routed first.
    nodes = np.flatnonzero(trees.parent != np.arange(len(trees.parent)))
    endpoints = np.hstack([trees.gcell[nodes], trees.gcell[trees.parent[nodes]]]).astype(np.int64)
    spans = np.abs(endpoints[:, :2] - endpoints[:, 2:])
    order = np.argsort(spans.sum(axis=1), kind="stable")
    nodes, endpoints, spans = nodes[order], endpoints[order], spans[order]
    if gcells.uses_net_weights:
        segment_net = np.searchsorted(trees.start, nodes, "right") - 1
        demand = np.maximum(design.net_weight[segment_net], _MIN_DEMAND)
    else:
        demand = np.ones(len(nodes))

    capacity = gcells.capacity.ravel()
    grid = RoutingGrid(capacity, 0 * capacity, 0 * capacity, column_count, row_count)
    path_start, path_length, bend_count = np.zeros((3, len(nodes)), np.int64)
    edges = np.zeros(spans.sum(), np.int32)
    segments = TwoPinSegments(
        endpoints, demand, path_start, path_length, bend_count, edges, np.zeros(1, np.int64)
    )
    route_patterns(grid, segments)
    segments = _negotiate_congestion(grid, segments, max_iterations)

    edge_counts = _count_edges_by_axis(grid, segments)
    branch_lengths = np.abs(trees.node_position - trees.node_position[trees.parent]).sum(axis=1)
    branch_lengths[nodes] += (edge_counts - spans) @ gcells.size  # the detours
    segment_lengths = edge_counts @ gcells.size + (segments.bend_count + 1) * gcells.size.mean()
    usage = grid.usage.reshape(2, row_count, column_count)
    return Routes(placement, gcells, trees, usage, branch_lengths, float(demand @ segment_lengths))


def _count_edges_by_axis(grid: RoutingGrid, segments: TwoPinSegments) -> Array:
    """Return (segments, 2): the horizontal and vertical edges of `grid` in each of `segments`."""
    is_vertical = segments.edges >= grid.row_count * grid.column_count
    cumulative_count = np.append(0, is_vertical.cumsum())
    path_end = segments.path_start + segments.path_length
    vertical_count = cumulative_count[path_end] - cumulative_count[segments.path_start]
    return np.column_stack([segments.path_length - vertical_count, vertical_count])


def _negotiate_congestion(
    grid: RoutingGrid, segments: TwoPinSegments, max_iterations: int
) -> TwoPinSegments:
    """Reroute the `segments` on overflowing edges, at rising costs, up to `max_iterations` times.

    Returns the segments of the iteration with the least overflow, and leaves its usage in `grid`.
    """
    state_count = len(grid.usage)
    heap_capacity = 4 * state_count + 2  # four neighbors per state, and the two source states
    workspace = SearchWorkspace(
        np.zeros(state_count),
        predecessor=np.zeros(state_count, int),
        search_id=np.zeros(state_count + 1, int),
        heap_key=np.zeros(heap_capacity),
        heap_state=np.zeros(heap_capacity, int),
    )
    best_overflow = np.inf
    best_segments, best_usage = segments, grid.usage
    stalled_iterations = 0
    for iteration in range(max_iterations + 1):
        edge_overflow = np.maximum(grid.usage - grid.capacity - OVERFLOW_TOLERANCE, 0)
        overflow = edge_overflow.sum()
        has_improved = overflow < _OVERFLOW_IMPROVEMENT_RATIO * best_overflow
        stalled_iterations = 0 if has_improved else stalled_iterations + 1
        if overflow < best_overflow:
            best_overflow = overflow
            best_segments, best_usage = segments, grid.usage.copy()
        is_stalled = stalled_iterations == _MAX_STALLED_ITERATIONS
        if not best_overflow or is_stalled or iteration == max_iterations:
            break
        grid.history_cost[edge_overflow > 0] += _HISTORY_COST_INCREMENT
        penalty = _INITIAL_OVERFLOW_PENALTY * _OVERFLOW_PENALTY_GROWTH**iteration
        margin = _INITIAL_SEARCH_MARGIN + _SEARCH_MARGIN_GROWTH * iteration
        next_segment = 0
        while next_segment < len(segments.demand):
            segments = _compact_segments(segments, state_count)
            next_segment = reroute_segments(
                grid, segments, workspace, next_segment, penalty, margin
            )
    grid.usage[:] = best_usage
    return best_segments


def _compact_segments(segments: TwoPinSegments, max_path_length: int) -> TwoPinSegments:
    """Return a copy of `segments` without the edges of ripped-up paths.

    The copy has space for as many edges again, plus one path of `max_path_length` edges.
    """
    path_length = segments.path_length
    edge_count = path_length.sum()
    live_edges = segments.edges[concatenate_ranges(segments.path_start, path_length)]
    return TwoPinSegments(
        segments.endpoints,
        segments.demand,
        compute_csr_offsets(path_length)[:-1],
        path_length.copy(),
        segments.bend_count.copy(),
        np.append(live_edges, np.zeros(edge_count + max_path_length, np.int32)),
        np.array([edge_count]),
    )
