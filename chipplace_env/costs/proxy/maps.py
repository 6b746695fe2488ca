"""The density and congestion maps of the proxy cost, as defined in docs/costs.md.

Nodes and nets are added to the maps with a signed scale, so a move is a removal and an addition.
In this module, a cell is a grid cell.
"""

from typing import NamedTuple

import numpy as np

from ...core.design import Design, Placement
from ...core.geometry import Array
from ...core.hpwl import Nets, compute_pin_position
from ...core.netlist import Kind
from ...jit.decorators import inline_kernel, kernel
from .delta_map import DeltaMap, add_delta, create_delta_map, flush_deltas
from .routes import COLUMN_SHIFT, RouteBuffer, create_route_buffer, flush_routes, route_net

CentreBox = tuple[float, float, float, float]  # Center x, center y, width and height.

# Each term is a mean over the highest 1 / divisor of its map's values: 10% and 5%.
_DENSITY_TOP_DIVISOR = 10
_CONGESTION_TOP_DIVISOR = 20
# In the design's units. A macro that leaves more than this of a cell uncovered covers it partially.
_PARTIAL_OVERLAP_TOLERANCE = 1e-5
_EXCESS_QUANTILE = 0.9  # Congestion above this quantile counts as excess in net weighting.
_MIN_EXCESS_THRESHOLD = 1e-3  # The floor of that quantile's value, which is a divisor.
_EXCESS_BLUR_SIGMA = 1  # In cells: the Gaussian filter applied to the excess.


class ProxyGrid(NamedTuple):
    """A uniform grid over the canvas.

    Attributes:
        row_count: the number of rows.
        column_count: the number of columns.
        origin: the x and y of the lower-left corner.
        cell_size: the width and height of one cell.
    """

    row_count: int
    column_count: int
    origin: tuple[float, float]
    cell_size: tuple[float, float]


class ProxyMaps(NamedTuple):
    """The density and congestion maps of one placement.

    Attributes:
        density_grid: the grid of `density`.
        routing_grid: the grid of `congestion`, which may differ.
        density: the area utilization of each cell, flattened from `[row, col]`.
        congestion: demand over capacity. The horizontal map, flattened from `[col, row]`, is
            followed by the vertical map, flattened from `[row, col]`.
        routes: the demand that has not been added to `congestion`.
        macro_congestion: the horizontal congestion per unit of a macro's height in a cell, and the
            vertical congestion per unit of its width.
    """

    density_grid: ProxyGrid
    routing_grid: ProxyGrid
    density: DeltaMap
    congestion: DeltaMap
    routes: RouteBuffer
    macro_congestion: tuple[float, float]


def _create_grid(design: Design, row_count: int, column_count: int) -> ProxyGrid:
    """Divide the canvas of `design` into `row_count` by `column_count` cells."""
    width, height = (design.extent / (column_count, row_count)).tolist()
    return ProxyGrid(row_count, column_count, design.canvas[:2], (width, height))


def create_empty_maps(design: Design) -> ProxyMaps:
    """Return all-zero maps with the grids and routing capacities of `design`."""
    row_count, column_count, tracks_per_length, macro_tracks, smoothing_radius = design.routing
    routing_grid = _create_grid(design, row_count, column_count)
    density_shape = design.floorplan.density_grid or (row_count, column_count)
    density_grid = _create_grid(design, *density_shape)
    cell_width, cell_height = routing_grid.cell_size
    capacity = cell_height * float(tracks_per_length[0]), cell_width * float(tracks_per_length[1])
    macro_congestion = float(macro_tracks[0]) / capacity[0], float(macro_tracks[1]) / capacity[1]
    return ProxyMaps(
        density_grid,
        routing_grid,
        create_delta_map(density_grid.row_count * density_grid.column_count),
        create_delta_map(2 * row_count * column_count),
        create_route_buffer(row_count, column_count, smoothing_radius, capacity),
        macro_congestion,
    )


def build_proxy_maps(placement: Placement, nets: Nets) -> ProxyMaps:
    """Build the maps of the nodes and blockages of `placement` and of `nets`, drivers first."""
    design = placement.design
    maps = create_empty_maps(design)
    rectilinear_nodes, rectilinear_boxes = design.shaped
    sizes = placement.size * (design.kind != Kind.PORT)[:, None]
    sizes[rectilinear_nodes] = 0  # Their rectangles are added below.
    _add_boxes(maps, placement.centre, sizes, design.kind == Kind.MACRO, np.ones(len(sizes)))
    for boxes, is_macro in ((design.blockages, False), (rectilinear_boxes, True)):
        if len(boxes):
            low, high = boxes[:, :2], boxes[:, 2:4]
            # A blockage's fifth column is its blocked fraction. Without one, the product is 1.
            scale = boxes[:, 4:].prod(axis=1)
            _add_boxes(maps, (low + high) / 2, high - low, np.full(len(scale), is_macro), scale)
    _route_nets(maps.routes, nets, compute_pin_cells(maps.routing_grid, nets, placement.centre))
    flush_routes(maps.routes, maps.congestion)
    flush_deltas(maps.density, 1.0)
    flush_deltas(maps.congestion, 1.0)
    return maps


def compute_pin_cells(grid: ProxyGrid, nets: Nets, centre: Array) -> Array:
    """Return the (pins,) int32 packed cells in `grid` of the pins of `nets`.

    `centre` is the (nodes, 2) node centers.
    """
    cells = np.empty(len(nets.node), np.int32)
    _write_pin_cells(grid, nets, centre, cells)
    return cells


def select_top_values(maps: ProxyMaps) -> list[Array]:
    """Return the highest 10% of the density and the highest 5% of the congestion in `maps`.

    Each array has its minimum first.
    """
    top_values = []
    for delta_map, divisor in (
        (maps.density, _DENSITY_TOP_DIVISOR),
        (maps.congestion, _CONGESTION_TOP_DIVISOR),
    ):
        top_count = max(len(delta_map.value) // divisor, 1)
        top_values.append(np.partition(delta_map.value, -top_count)[-top_count:])
    return top_values


def compute_density_and_congestion(maps: ProxyMaps) -> tuple[float, float]:
    """Compute the unweighted density and congestion terms of the proxy cost from `maps`."""
    top_density, top_congestion = select_top_values(maps)
    return float(top_density.mean() / 2), float(top_congestion.mean())


def get_map_planes(maps: ProxyMaps) -> tuple[Array, Array, Array]:
    """Return (rows, columns) views of `maps`: density, horizontal and vertical congestion."""
    horizontal, vertical = np.split(maps.congestion.value, 2)
    routing_shape = maps.routing_grid[:2]
    return (
        maps.density.value.reshape(maps.density_grid[:2]),
        horizontal.reshape(routing_shape[::-1]).T,
        vertical.reshape(routing_shape),
    )


def compute_net_excess_congestion(maps: ProxyMaps, nets: Nets, centre: Array) -> Array:
    """Return the (nets,) mean excess congestion in the bounding box of each of `nets`.

    The excess is the fraction by which the congestion in `maps` exceeds its 90th percentile,
    summed over both directions and blurred. `centre` is the (nodes, 2) node centers.
    """
    from scipy.ndimage import gaussian_filter

    congestion = np.array(get_map_planes(maps)[1:])
    threshold = max(np.quantile(congestion, _EXCESS_QUANTILE), _MIN_EXCESS_THRESHOLD)
    excess = np.maximum(congestion / threshold - 1, 0).sum(axis=0)
    blurred = gaussian_filter(excess, _EXCESS_BLUR_SIGMA)
    summed_area = np.pad(blurred.cumsum(axis=0).cumsum(axis=1), (1, 0))
    packed_cells = compute_pin_cells(maps.routing_grid, nets, centre)
    cells = np.array(np.divmod(packed_cells, 1 << COLUMN_SHIFT))
    x0, y0 = np.minimum.reduceat(cells, nets.start[:-1], axis=1)
    x1, y1 = np.maximum.reduceat(cells, nets.start[:-1], axis=1) + 1
    box_sums = summed_area[y1, x1] - summed_area[y0, x1] - summed_area[y1, x0] + summed_area[y0, x0]
    return box_sums / ((x1 - x0) * (y1 - y0))


@kernel
def _add_boxes(maps: ProxyMaps, centre: Array, size: Array, is_macro: Array, scale: Array) -> None:
    """Add rectangles to the pending deltas of `maps`.

    Args:
        maps: the maps to update.
        centre: (boxes, 2) centers.
        size: (boxes, 2) widths and heights.
        is_macro: (boxes,) bool: whether each also blocks routing tracks.
        scale: (boxes,) factor on each contribution.
    """
    for index in range(len(centre)):
        box = centre[index, 0], centre[index, 1], size[index, 0], size[index, 1]
        add_box_density(maps.density_grid, maps.density, box, scale[index])
        if is_macro[index]:
            add_macro_blockage(
                maps.routing_grid, maps.congestion, maps.macro_congestion, box, scale[index]
            )


@kernel
def _write_pin_cells(grid: ProxyGrid, nets: Nets, centre: Array, cells: Array) -> None:
    """Write the result of `compute_pin_cells(grid, nets, centre)` to `cells`."""
    for pin in range(len(cells)):
        cells[pin] = find_packed_cell(grid, compute_pin_position(nets, centre, pin))


@kernel
def _route_nets(routes: RouteBuffer, nets: Nets, cells: Array) -> None:
    """Add all `nets` to `routes`. `cells` is the (pins,) packed cell of each pin."""
    for net in range(len(nets.weight)):
        route_net(routes, cells[nets.start[net] : nets.start[net + 1]], nets.weight[net])


@inline_kernel
def _find_cell(grid: ProxyGrid, x: float, y: float) -> tuple[int, int]:
    """Return the column and row that contain the point (`x`, `y`), clamped to `grid`."""
    col = (x - grid.origin[0]) / grid.cell_size[0]
    row = (y - grid.origin[1]) / grid.cell_size[1]
    return int(min(max(col, 0.0), grid.column_count - 1)), int(
        min(max(row, 0.0), grid.row_count - 1)
    )


@inline_kernel
def find_packed_cell(grid: ProxyGrid, point: tuple[float, float]) -> int:
    """Return the packed cell that contains `point`, clamped to `grid`."""
    col, row = _find_cell(grid, point[0], point[1])
    return col << COLUMN_SHIFT | row


@inline_kernel
def _compute_overlap(grid: ProxyGrid, axis: int, index: int, centre: float, length: float) -> float:
    """Return the overlap of an interval with cell `index` along `axis` of `grid`.

    The interval has `centre` and `length`. The result is negative if they are disjoint.
    """
    start = grid.origin[axis] + index * grid.cell_size[axis]
    return min(centre + length / 2, start + grid.cell_size[axis]) - max(centre - length / 2, start)


@inline_kernel
def _has_partial_end_cell(
    grid: ProxyGrid, axis: int, first: int, last: int, centre: float, length: float
) -> bool:
    """Return whether an interval spans several cells and covers an end cell only partially.

    The interval has `centre` and `length`, and spans cells `first` to `last` on `axis` of `grid`.
    """
    min_overlap = min(
        _compute_overlap(grid, axis, first, centre, length),
        _compute_overlap(grid, axis, last, centre, length),
    )
    return last > first and grid.cell_size[axis] - min_overlap > _PARTIAL_OVERLAP_TOLERANCE


@kernel
def add_box_density(grid: ProxyGrid, density: DeltaMap, box: CentreBox, scale: float) -> None:
    """Add `scale` times the fraction of each cell of `grid` that `box` covers to `density`."""
    x, y, width, height = box
    first_col, first_row = _find_cell(grid, x - width / 2, y - height / 2)
    last_col, last_row = _find_cell(grid, x + width / 2, y + height / 2)
    density_per_area = scale / (grid.cell_size[0] * grid.cell_size[1])
    for row in range(first_row, last_row + 1):
        density_per_width = density_per_area * max(_compute_overlap(grid, 1, row, y, height), 0.0)
        for col in range(first_col, last_col + 1):
            overlap_x = max(_compute_overlap(grid, 0, col, x, width), 0.0)
            add_delta(density, row * grid.column_count + col, density_per_width * overlap_x)


@kernel
def add_macro_blockage(
    grid: ProxyGrid,
    congestion: DeltaMap,
    macro_congestion: tuple[float, float],
    box: CentreBox,
    scale: float,
) -> None:
    """Add the routing tracks that a macro blocks to the pending deltas of `congestion`.

    A macro with a partially covered end column blocks no horizontal tracks in its last column.
    The same holds for rows and vertical tracks.

    Args:
        grid: the routing grid.
        congestion: the map to update.
        macro_congestion: see ProxyMaps.
        box: the macro's rectangle.
        scale: 1 to add the macro, or -1 to remove it.
    """
    x, y, width, height = box
    first_col, first_row = _find_cell(grid, x - width / 2, y - height / 2)
    last_col, last_row = _find_cell(grid, x + width / 2, y + height / 2)
    skipped_col = last_col if _has_partial_end_cell(grid, 0, first_col, last_col, x, width) else -1
    skipped_row = last_row if _has_partial_end_cell(grid, 1, first_row, last_row, y, height) else -1
    for row in range(first_row, last_row + 1):
        overlap_y = _compute_overlap(grid, 1, row, y, height)
        for col in range(first_col, last_col + 1):
            overlap_x = _compute_overlap(grid, 0, col, x, width)
            if overlap_y > 0 and overlap_x > 0:
                if col != skipped_col:
                    horizontal_cell = col * grid.row_count + row
                    add_delta(congestion, horizontal_cell, scale * overlap_y * macro_congestion[0])
                if row != skipped_row:
                    vertical_cell = (grid.row_count + row) * grid.column_count + col
                    add_delta(congestion, vertical_cell, scale * overlap_x * macro_congestion[1])
