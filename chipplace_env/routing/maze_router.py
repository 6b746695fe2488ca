"""Routing of two-pin segments on the GCell grid: L-shaped patterns, and A* maze routing.

A GCell's index is `row * column_count + column`. An edge joins a GCell to its right (axis 0) or
upper (axis 1) neighbor, and has the index `(axis * row_count + row) * column_count + column`.
Costs are in units of one uncongested edge.
"""

from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..jit.decorators import inline_kernel, kernel

OVERFLOW_TOLERANCE = 1e-9  # tracks; absorbs floating-point error in the usage
_COST_TOLERANCE = 1e-9  # absorbs floating-point error in the cost of a path
_BEND_COST = 1.0
_MAX_OVERFLOW_RATIO = 4.0  # The penalty saturates at this multiple of a segment's demand.
_UTILIZATION_COST = 0.2  # of an edge at full utilization; it is quadratic below that
_PATTERN_OVERFLOW_PENALTY = 2.0


class RoutingGrid(NamedTuple):
    """The state of the edges. Arrays are (edges,).

    Attributes:
        capacity: in tracks.
        usage: in tracks.
        history_cost: the cost that past overflow adds.
        column_count: of GCells.
        row_count: of GCells.
    """

    capacity: Array
    usage: Array
    history_cost: Array
    column_count: int
    row_count: int


class TwoPinSegments(NamedTuple):
    """The branches of the Steiner trees, and their current paths.

    Attributes:
        endpoints: (segments, 4), the column and row of both ends.
        demand: (segments,), in tracks.
        path_start: (segments,), the index in `edges` of each path's first edge.
        path_length: (segments,), the number of edges in each path.
        bend_count: (segments,).
        edges: an append-only buffer of edge indices.
        edge_count: (1,), the number of entries of `edges` in use.
    """

    endpoints: Array
    demand: Array
    path_start: Array
    path_length: Array
    bend_count: Array
    edges: Array
    edge_count: Array


class SearchWorkspace(NamedTuple):
    """Scratch arrays of A*. A state is 2 * GCell + the axis along which the GCell was entered.

    Attributes:
        cost: (states,), the cost of the best known path to each state.
        predecessor: (states,), the previous state on that path, or -1.
        search_id: (states + 1,), the search that last reached each state. The last entry is the
            current search's id, so that no array has to be cleared between searches.
        heap_key: the keys of a binary min-heap: the cost plus the heuristic.
        heap_state: the state of each heap entry.
    """

    cost: Array
    predecessor: Array
    search_id: Array
    heap_key: Array
    heap_state: Array


@inline_kernel
def _compute_edge_cost(
    grid: RoutingGrid, edge: int, demand: float, overflow_penalty: float
) -> float:
    """Return the cost of adding `demand` tracks to `edge` of `grid`, under `overflow_penalty`."""
    usage = grid.usage[edge] + demand
    capacity = grid.capacity[edge]
    overflow_ratio = min(max(usage - capacity, 0.0) / demand, _MAX_OVERFLOW_RATIO)
    utilization = min(usage / (capacity + demand), 1.0)
    congestion_cost = overflow_penalty * overflow_ratio
    return 1 + grid.history_cost[edge] + congestion_cost + _UTILIZATION_COST * utilization**2


@inline_kernel
def _get_edge_index(grid: RoutingGrid, gcell: int, neighbor: int) -> int:
    """Return the index of the edge of `grid` between `gcell` and the adjacent `neighbor`."""
    axis = gcell // grid.column_count != neighbor // grid.column_count
    return min(gcell, neighbor) + axis * grid.row_count * grid.column_count


@inline_kernel
def _update_usage(grid: RoutingGrid, segments: TwoPinSegments, segment: int, sign: int) -> None:
    """Add `sign` times the demand of `segment` in `segments` to the edges of its path in `grid`."""
    path_start = segments.path_start[segment]
    for edge in segments.edges[path_start : path_start + segments.path_length[segment]]:
        grid.usage[edge] += sign * segments.demand[segment]


@kernel
def route_patterns(grid: RoutingGrid, segments: TwoPinSegments) -> None:
    """Route each of `segments`, in order, by the cheaper of its two L shapes on `grid`."""
    column_count = grid.column_count
    edges = segments.edges
    for segment in range(len(segments.demand)):
        x0, y0, x1, y1 = segments.endpoints[segment]
        demand = segments.demand[segment]
        path_start = segments.edge_count[0]
        best_cost, best_pattern = np.inf, 0
        for attempt in range(3):  # Evaluate both patterns, and then write the cheaper one again.
            pattern = attempt if attempt < 2 else best_pattern
            corner_column = x1 if pattern == 0 else x0  # Pattern 0 starts horizontally.
            corner_row = y0 if pattern == 0 else y1
            path_end = path_start
            for x in range(min(x0, x1), max(x0, x1)):
                edges[path_end] = corner_row * column_count + x
                path_end += 1
            for y in range(min(y0, y1), max(y0, y1)):
                edges[path_end] = (grid.row_count + y) * column_count + corner_column
                path_end += 1
            cost = 0.0
            for edge in edges[path_start:path_end]:
                cost += _compute_edge_cost(grid, edge, demand, _PATTERN_OVERFLOW_PENALTY)
            if cost < best_cost:
                best_cost, best_pattern = cost, attempt
        segments.path_start[segment] = path_start
        segments.path_length[segment] = path_end - path_start
        segments.bend_count[segment] = x0 != x1 and y0 != y1
        segments.edge_count[0] = path_end
        _update_usage(grid, segments, segment, 1)


@inline_kernel
def _push_heap(workspace: SearchWorkspace, size: int, key: float, state: int) -> None:
    """Insert `state` with `key` into the heap of `workspace`, which has `size` entries before."""
    keys, states = workspace.heap_key, workspace.heap_state
    index = size
    while index and keys[(index - 1) // 2] > key:
        parent = (index - 1) // 2
        keys[index], states[index] = keys[parent], states[parent]
        index = parent
    keys[index], states[index] = key, state


@inline_kernel
def _pop_heap(workspace: SearchWorkspace, size: int) -> None:
    """Remove the root of the heap of `workspace`, which has `size` entries afterward."""
    keys, states = workspace.heap_key, workspace.heap_state
    index = 0
    while 2 * index + 1 < size:
        left = 2 * index + 1
        child = left + (left + 1 < size and keys[left + 1] < keys[left])  # the smaller, branchless
        if keys[child] >= keys[size]:
            break
        keys[index], states[index] = keys[child], states[child]
        index = child
    keys[index], states[index] = keys[size], states[size]


@inline_kernel
def _find_cheapest_path(
    grid: RoutingGrid,
    workspace: SearchWorkspace,
    endpoints: Array,
    demand: float,
    overflow_penalty: float,
    margin: int,
) -> int:
    """Run A* with the Manhattan distance as its heuristic, and return the path's last state.

    Args:
        grid: the edges' usage and history.
        workspace: receives the path, in `predecessor`.
        endpoints: (4,), the column and row of the source and of the target.
        demand: in tracks.
        overflow_penalty: the cost of an edge that overflows by `demand`.
        margin: the GCells by which the search window exceeds the bounding box of `endpoints`.
    """
    x0, y0, x1, y1 = endpoints
    column_count = grid.column_count
    left, right = max(min(x0, x1) - margin, 0), min(max(x0, x1) + margin, column_count - 1)
    bottom, top = max(min(y0, y1) - margin, 0), min(max(y0, y1) + margin, grid.row_count - 1)
    workspace.search_id[-1] += 1
    search_id = workspace.search_id[-1]
    for axis in range(2):
        state = 2 * (y0 * column_count + x0) + axis
        workspace.cost[state] = 0.0
        workspace.predecessor[state] = -1
        workspace.search_id[state] = search_id
        _push_heap(workspace, axis, float(abs(x1 - x0) + abs(y1 - y0)), state)
    heap_size = 2
    while True:
        key, state = workspace.heap_key[0], workspace.heap_state[0]
        heap_size -= 1
        _pop_heap(workspace, heap_size)
        x, y = state // 2 % column_count, state // 2 // column_count
        if x == x1 and y == y1:
            return state
        if key > workspace.cost[state] + abs(x1 - x) + abs(y1 - y) + _COST_TOLERANCE:
            continue  # a stale entry
        for direction in range(4):
            axis = direction & 1
            step = (direction & 2) - 1
            next_x, next_y = x + step * (1 - axis), y + step * axis
            if left <= next_x <= right and bottom <= next_y <= top:
                edge = (axis * grid.row_count + min(y, next_y)) * column_count + min(x, next_x)
                cost = (
                    workspace.cost[state]
                    + _compute_edge_cost(grid, edge, demand, overflow_penalty)
                    + _BEND_COST * (axis != state & 1)
                )
                next_state = 2 * (next_y * column_count + next_x) + axis
                is_unvisited = workspace.search_id[next_state] != search_id
                if is_unvisited or cost < workspace.cost[next_state] - _COST_TOLERANCE:
                    workspace.cost[next_state] = cost
                    workspace.predecessor[next_state] = state
                    workspace.search_id[next_state] = search_id
                    next_key = cost + abs(x1 - next_x) + abs(y1 - next_y)
                    _push_heap(workspace, heap_size, next_key, next_state)
                    heap_size += 1


@kernel
def reroute_segments(
    grid: RoutingGrid,
    segments: TwoPinSegments,
    workspace: SearchWorkspace,
    first_segment: int,
    overflow_penalty: float,
    margin: int,
) -> int:
    """Rip up and reroute each segment that uses an overflowing edge.

    Args:
        grid: its usage is updated.
        segments: their paths are updated.
        workspace: scratch.
        first_segment: the index at which to start.
        overflow_penalty: see `_find_cheapest_path`.
        margin: see `_find_cheapest_path`.

    Returns:
        The index of the first segment that was not processed because `segments.edges` is full, or
        else the number of segments.
    """
    for segment in range(first_segment, len(segments.demand)):
        path_start = segments.path_start[segment]
        has_overflow = False
        for edge in segments.edges[path_start : path_start + segments.path_length[segment]]:
            has_overflow |= grid.usage[edge] > grid.capacity[edge] + OVERFLOW_TOLERANCE
        if not has_overflow:
            continue
        if segments.edge_count[0] + len(workspace.cost) > len(segments.edges):
            return segment
        _update_usage(grid, segments, segment, -1)
        endpoints, demand = segments.endpoints[segment], segments.demand[segment]
        state = _find_cheapest_path(grid, workspace, endpoints, demand, overflow_penalty, margin)
        path_start = segments.edge_count[0]
        path_length = bend_count = 0
        while workspace.predecessor[state] >= 0:
            previous_state = workspace.predecessor[state]
            edge = _get_edge_index(grid, state // 2, previous_state // 2)
            segments.edges[path_start + path_length] = edge
            path_length += 1
            bend_count += previous_state & 1 != state & 1
            state = previous_state
        segments.path_start[segment] = path_start
        segments.path_length[segment] = path_length
        segments.bend_count[segment] = bend_count
        segments.edge_count[0] += path_length
        _update_usage(grid, segments, segment, 1)
    return len(segments.demand)
