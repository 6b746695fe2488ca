"""The pattern routing of the proxy cost's congestion term, as defined in docs/costs.md.

Routing demand is stored as a difference array along each grid line. A segment of any length is
then two writes, and the parts of a route that a move does not change cancel out.

A grid cell is identified by its packed coordinates, `col << COLUMN_SHIFT | row`.
"""

from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from ...jit.decorators import inline_kernel, kernel
from .delta_map import DeltaMap, add_delta

COLUMN_SHIFT = 16  # Bits for the row in a packed cell.
_ROW_MASK = (1 << COLUMN_SHIFT) - 1
_EMPTY_RANGE_START = 65535  # Above every position on a line. It marks a line with no segment.


class RouteBuffer(NamedTuple):
    """Routing demand that has not been added to the congestion map.

    A line is a row or a column of the grid. The rows are numbered first, and then the columns.

    Attributes:
        row_count: the number of grid rows.
        column_count: the number of grid columns.
        smoothing_radius: the number of parallel lines on each side that share a line's demand.
        capacity: the horizontal and vertical routing tracks per cell.
        differences: (lines, longer side) float64 difference array of each line's demand.
        dirty_ranges: (lines, 2) int32 first and last position written in each line.
        dirty_lines: (lines + 2,) uint32 lines with a segment. The last entry is their count.
        is_visited: (rows * columns,) bool scratch flags, all False between calls.
        distinct_cells: (rows * columns + 1,) int32 scratch for the packed cells of one net.
    """

    row_count: int
    column_count: int
    smoothing_radius: int
    capacity: tuple[float, float]
    differences: Array
    dirty_ranges: Array
    dirty_lines: Array
    is_visited: Array
    distinct_cells: Array


def create_route_buffer(
    row_count: int, column_count: int, smoothing_radius: int, capacity: tuple[float, float]
) -> RouteBuffer:
    """Return an empty buffer for a grid of `row_count` by `column_count` cells.

    `smoothing_radius` and `capacity` are as in RouteBuffer.
    """
    line_count = row_count + column_count
    cell_count = row_count * column_count
    return RouteBuffer(
        row_count,
        column_count,
        smoothing_radius,
        capacity,
        differences=np.zeros((line_count, max(row_count, column_count))),
        dirty_ranges=np.tile(np.array([_EMPTY_RANGE_START, 0], np.int32), (line_count, 1)),
        dirty_lines=np.zeros(line_count + 2, np.uint32),
        is_visited=np.zeros(cell_count, bool),
        distinct_cells=np.zeros(cell_count + 1, np.int32),
    )


@inline_kernel
def _add_segment(routes: RouteBuffer, line: int, start: int, end: int, weight: float) -> None:
    """Add `weight` to `line` of `routes` between positions `start` and `end`, in either order.

    The higher position is excluded.
    """
    line_index = np.uint64(line)
    low = min(start, end)
    high = max(start, end)
    routes.differences[line_index, np.uint64(low)] += weight
    routes.differences[line_index, np.uint64(high)] -= weight
    # Branchless append: the count advances only if the line had no segment.
    count_index = np.uint64(len(routes.dirty_lines) - 1)
    dirty_count = routes.dirty_lines[count_index]
    routes.dirty_lines[dirty_count] = line
    was_empty = routes.dirty_ranges[line_index, 0] == _EMPTY_RANGE_START
    routes.dirty_lines[count_index] = dirty_count + was_empty
    routes.dirty_ranges[line_index, 0] = min(routes.dirty_ranges[line_index, 0], low)
    routes.dirty_ranges[line_index, 1] = max(routes.dirty_ranges[line_index, 1], high)


@inline_kernel
def add_l_route(routes: RouteBuffer, driver: int, sink: int, weight: float) -> None:
    """Add an L-shaped route of `weight` to `routes`, between the packed cells `driver` and `sink`.

    It follows the driver's row, and then the sink's column.
    """
    driver_row = driver & _ROW_MASK
    sink_col = sink >> COLUMN_SHIFT
    _add_segment(routes, driver_row, driver >> COLUMN_SHIFT, sink_col, weight)
    _add_segment(routes, routes.row_count + sink_col, driver_row, sink & _ROW_MASK, weight)


@inline_kernel
def _get_flat_index(routes: RouteBuffer, cell: int) -> np.uint64:
    """Return the index of the packed `cell` in `routes.is_visited`."""
    return np.uint64((cell >> COLUMN_SHIFT) * routes.row_count + (cell & _ROW_MASK))


@inline_kernel
def _collect_distinct_cells(routes: RouteBuffer, cells: Array) -> int:
    """Write the distinct packed `cells` to `routes.distinct_cells`, and return their count."""
    distinct_count = 0
    for pin in range(len(cells)):
        # Branchless append: the count advances only on a cell's first visit.
        routes.distinct_cells[np.uint64(distinct_count)] = cells[pin]
        distinct_count += not routes.is_visited[_get_flat_index(routes, cells[pin])]
        routes.is_visited[_get_flat_index(routes, cells[pin])] = True
    for pin in range(len(cells)):
        routes.is_visited[_get_flat_index(routes, cells[pin])] = False
    return distinct_count


@inline_kernel
def route_net(routes: RouteBuffer, cells: Array, weight: float) -> int:
    """Add one net to `routes`, and return the number of distinct cells that it connects.

    Args:
        routes: the buffer to update.
        cells: (pins,) int32 packed cell of each pin, with the driver first.
        weight: the net's weight, negated to remove the net.
    """
    distinct_count = _collect_distinct_cells(routes, cells)
    if distinct_count == 3:
        _route_three_cell_net(routes, weight)
    else:
        for index in range(1, distinct_count):
            driver = routes.distinct_cells[0]
            add_l_route(routes, driver, routes.distinct_cells[np.uint64(index)], weight)
    return distinct_count


@inline_kernel
def _sort_three(a: int, b: int, c: int) -> tuple[int, int, int]:
    """Return `a`, `b` and `c` in ascending order."""
    low = min(min(a, b), c)
    high = max(max(a, b), c)
    return low, a + b + c - low - high, high


@inline_kernel
def _route_three_cell_net(routes: RouteBuffer, weight: float) -> None:
    """Route a net of `weight` between the first three entries of `routes.distinct_cells`.

    Each of the three cases in docs/costs.md reduces to two L-shaped routes. They form either a
    chain from left to right, or a trunk on the median row, which also needs one vertical stub.
    """
    cells = routes.distinct_cells
    first, second, third = _sort_three(cells[0], cells[1], cells[2])
    x1, x2, x3 = first >> COLUMN_SHIFT, second >> COLUMN_SHIFT, third >> COLUMN_SHIFT
    y1, y2, y3 = first & _ROW_MASK, second & _ROW_MASK, third & _ROW_MASK
    median_row = _sort_three(y1, y2, y3)[1]
    is_l_shape = (x1 < x2) & (x2 == x3) & (y1 < y2)
    is_staircase = (x1 < x2) & (x2 < x3) & (y2 == median_row) & (y1 != y2)
    if is_l_shape | is_staircase | (y2 == y3):
        add_l_route(routes, first, second, weight)
        add_l_route(routes, second, third, weight)
    else:
        steiner_cell = x2 << COLUMN_SHIFT | median_row
        add_l_route(routes, steiner_cell, first, weight)
        add_l_route(routes, steiner_cell, third, weight)
        _add_segment(routes, routes.row_count + x2, median_row, y2, weight)


@kernel
def flush_routes(routes: RouteBuffer, congestion: DeltaMap) -> None:
    """Add the demand in `routes` to the pending deltas of `congestion`, and empty `routes`.

    The demand of each line is the prefix sum of its differences. It is distributed equally over
    the lines within the smoothing radius, and divided by the capacity.
    """
    row_count = routes.row_count
    column_count = routes.column_count
    radius = routes.smoothing_radius
    for index in range(routes.dirty_lines[-1]):
        line = routes.dirty_lines[index]
        is_vertical = line >= row_count
        if is_vertical:
            coordinate = line - row_count
            line_count = column_count
            map_offset = row_count * column_count
        else:
            coordinate = int(line)
            line_count = row_count
            map_offset = 0
        window_start = max(coordinate - radius, 0)
        window_end = min(coordinate + radius + 1, line_count)
        scale = 1 / (routes.capacity[int(is_vertical)] * (window_end - window_start))
        first_position = routes.dirty_ranges[line, 0]
        last_position = routes.dirty_ranges[line, 1]
        demand = 0.0
        for position in range(first_position, last_position):
            demand += routes.differences[line, np.uint64(position)]
            routes.differences[line, np.uint64(position)] = 0
            if demand:
                for neighbor in range(window_start, window_end):
                    cell = map_offset + position * line_count + neighbor
                    add_delta(congestion, cell, demand * scale)
        routes.differences[line, last_position] = 0
        routes.dirty_ranges[line, 0] = _EMPTY_RANGE_START
        routes.dirty_ranges[line, 1] = 0
    routes.dirty_lines[-1] = 0
