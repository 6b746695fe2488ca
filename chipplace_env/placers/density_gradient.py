"""The stages of the electrostatic density gradient, in which a node's area is its charge.

Every analytic placer computes it in these steps, for each field of `fixed_density`:

1. `smooth_charge` stretches each small node to a box at least as large as a bin.
2. `accumulate_densities` adds the boxes to the field's fixed density.
3. A solver of `poisson` turns that into a potential.
4. `differentiate_potential` gives the potential's gradient in each bin.
5. `add_node_gradients` averages that over each box.

Lu et al., "ePlace: Electrostatics-Based Placement Using Fast Fourier Transform and Nesterov's
Method", ACM TODAES, 2015. Maps are indexed [row, column], and lengths are in the design's units.
"""

from typing import Any, NamedTuple

import numpy as np

from ..core.design import Design, Placement
from ..core.geometry import Array
from ..jit.decorators import inline_kernel, kernel, make_jitable
from .poisson import compute_inverse_laplacian

_EDGE_TOLERANCE = 1e-9  # in bins; keeps the index of the grid's far edge in range


class BinGrid(NamedTuple):
    """A uniform grid of density bins.

    Attributes:
        origin: x and y of the lower-left corner.
        pitch: the width and height of a bin.
        shape: the column count and the row count.
        inverse_laplacian: (rows, columns) float32, the potential of a unit charge at each DCT
            frequency.
    """

    origin: tuple[float, float]
    pitch: tuple[float, float]
    shape: tuple[int, int]
    inverse_laplacian: Array


def build_bin_grid(design: Design, column_count: int, row_count: int) -> BinGrid:
    """Return a grid of `column_count` x `row_count` bins over the canvas of `design`."""
    width, height = (design.extent / (column_count, row_count)).tolist()
    shape, pitch = (column_count, row_count), (width, height)
    return BinGrid(design.canvas[:2], pitch, shape, compute_inverse_laplacian(shape, pitch))


def compute_padded_sizes(placement: Placement, macros: Array) -> Array:
    """Return the sizes, (nodes, 2), in `placement`, with the spacing margins of `macros` added."""
    size = placement.size
    margins = placement.design.rules.compute_margins(macros, placement.orientation[macros])
    size[macros] += margins[:, :2] + margins[:, 2:]
    return size


def compute_coverage(bins: BinGrid, boxes: Array) -> Array:
    """Return the fraction of each of `bins` that `boxes` cover, counting overlaps repeatedly.

    `boxes` is (n, 4): x0, y0, x1, y1. An optional fifth column scales each box's density.
    """
    coverage = np.zeros(bins.inverse_laplacian.shape)
    if len(boxes):
        centre = (boxes[:, :2] + boxes[:, 2:4]) / 2
        size = boxes[:, 2:4] - boxes[:, :2]
        density_scale = boxes[:, 4:].prod(axis=1)  # 1 without a fifth column
        accumulate_densities(bins, coverage, centre, size, density_scale, np.arange(len(boxes)))
    return coverage


@make_jitable
def smooth_charge(
    width: Any, height: Any, charge: Any, min_size: tuple[float, float]
) -> tuple[Any, Any, Any]:
    """Spread `charge` over a box of `width` x `height`, stretched to at least `min_size`.

    A box smaller than a bin would have a discontinuous gradient. The first three arguments are
    scalars, or outside a kernel also (n,) arrays.

    Returns:
        The box's width, its height, and its density scale: the charge per unit of area.
    """
    box_width, box_height = np.maximum(width, min_size[0]), np.maximum(height, min_size[1])
    return box_width, box_height, charge / (box_width * box_height)


@inline_kernel
def _compute_bin_range(
    bins: BinGrid, axis: int, centre: float, length: float
) -> tuple[float, float]:
    """Return the interval of `length` around `centre` on `axis`, in bins and clipped to `bins`."""
    low = (centre - length / 2 - bins.origin[axis]) / bins.pitch[axis]
    return max(low, 0.0), min(low + length / bins.pitch[axis], bins.shape[axis] - _EDGE_TOLERANCE)


@kernel
def accumulate_densities(
    bins: BinGrid, density: Array, centre: Array, size: Array, density_scale: Array, nodes: Array
) -> None:
    """Add the fraction of each bin under a node's box, times its density scale, to `density`.

    Args:
        bins: the grid. The part of a box outside it is dropped.
        density: (rows, columns), updated in place.
        centre: (nodes, 2).
        size: (nodes, 2), of the boxes.
        density_scale: (nodes,).
        nodes: (n,), the indices of the nodes to add.
    """
    for node in nodes:
        x0, x1 = _compute_bin_range(bins, 0, centre[node, 0], size[node, 0])
        y0, y1 = _compute_bin_range(bins, 1, centre[node, 1], size[node, 1])
        scale = density_scale[node]
        if x0 < x1 and y0 < y1:
            for row in range(int(y0), int(y1) + 1):
                scaled_overlap_y = scale * (min(y1, row + 1) - max(y0, row))
                for column in range(int(x0), int(x1) + 1):
                    overlap_x = min(x1, column + 1) - max(x0, column)
                    density[np.uint64(row), np.uint64(column)] += scaled_overlap_y * overlap_x


@kernel
def differentiate_potential(bins: BinGrid, potential: Array, gradient: Array) -> None:
    """Write the central differences of `potential` on `bins` to `gradient`, (rows, columns, 2).

    The boundary values are repeated outside the grid.
    """
    last_row, last_column = len(potential) - 1, potential.shape[1] - 1
    scale_x, scale_y = 0.5 / bins.pitch[0], 0.5 / bins.pitch[1]
    for row in range(last_row + 1):
        current = potential[row]
        above = potential[min(row + 1, last_row)]
        below = potential[max(row - 1, 0)]
        for column in range(last_column + 1):
            right = current[np.uint64(min(column + 1, last_column))]
            left = current[np.uint64(max(column - 1, 0))]
            difference_y = above[column] - below[column]
            gradient[row, column, 0] = (right - left) * scale_x
            gradient[row, column, 1] = difference_y * scale_y


@kernel
def add_node_gradients(
    bins: BinGrid,
    potential_gradient: Array,
    centre: Array,
    size: Array,
    charge: Array,
    gradient: Array,
    nodes: Array,
) -> None:
    """Add each node's charge times the mean potential gradient over its box to `gradient`.

    Args:
        bins: the grid, which every box must overlap.
        potential_gradient: (rows, columns, 2).
        centre: (nodes, 2).
        size: (nodes, 2), of the boxes.
        charge: (nodes,).
        gradient: (nodes, 2), updated in place.
        nodes: (n,), the indices of the nodes to update.
    """
    for node in nodes:
        x0, x1 = _compute_bin_range(bins, 0, centre[node, 0], size[node, 0])
        y0, y1 = _compute_bin_range(bins, 1, centre[node, 1], size[node, 1])
        sum_x = sum_y = 0.0
        for row in range(int(y0), int(y1) + 1):
            overlap_y = min(y1, row + 1) - max(y0, row)
            for column in range(int(x0), int(x1) + 1):
                overlap = overlap_y * (min(x1, column + 1) - max(x0, column))
                sum_x += overlap * potential_gradient[np.uint64(row), np.uint64(column), 0]
                sum_y += overlap * potential_gradient[np.uint64(row), np.uint64(column), 1]
        area = (x1 - x0) * (y1 - y0)
        gradient[node, 0] += charge[node] * (sum_x / area)
        gradient[node, 1] += charge[node] * (sum_y / area)
