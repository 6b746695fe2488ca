"""The density model of the Nesterov placer: its bins, fixed density and fillers."""

import math
from typing import NamedTuple

import numpy as np
import scipy.fft

from ..core.design import Design, Placement
from ..core.geometry import Array, expand_boxes, make_centred_boxes
from ..core.sites import get_site_grid, has_cell_rows
from .density_gradient import BinGrid, build_bin_grid, compute_coverage
from .fixed_density import compute_obstacle_density

_BIN_AREA = 0.8  # in mean cell areas
_MIN_BIN_LIMIT = 64**2  # A caller's limit on the bin count is raised to this.
_MAX_BIN_COUNT = 1_500_000
_MIN_BINS_PER_SIDE = 8
_MAX_BINS_PER_SIDE = 2048
# Partial blockages apply only if they leave more than this multiple of the cell area free.
_MIN_FREE_AREA_RATIO = 1.05
# These prevent division by zero.
_MIN_TARGET_DENSITY = 1e-9
_MIN_CELL_AREA = 1e-300


class ElectrostaticField(NamedTuple):
    """One field's fixed density, and the indices of its objects in `NesterovState`.

    Attributes:
        fixed_density: (rows, columns) float32, the fraction of each bin that the field cannot use.
        objects: consecutive indices: those of its nodes, and then those of its fillers.
        node_count: the number of its nodes.
    """

    fixed_density: Array
    objects: Array
    node_count: int


def select_bin_grid(design: Design, cell_area: float, bin_limit: int) -> BinGrid:
    """Return near-square bins over `design`, for cells with a mean area of `cell_area`.

    There are at most about `bin_limit` bins. The count on each side is a fast FFT length.
    """
    canvas_area = design.extent.prod()
    bin_count = min(
        canvas_area / (_BIN_AREA * cell_area), max(bin_limit, _MIN_BIN_LIMIT), _MAX_BIN_COUNT
    )
    sides = np.clip(
        design.extent * math.sqrt(bin_count / canvas_area), _MIN_BINS_PER_SIDE, _MAX_BINS_PER_SIDE
    )
    column_count, row_count = (scipy.fft.next_fast_len(int(side), True) for side in sides)
    return build_bin_grid(design, column_count, row_count)


def compute_blocked_density(placement: Placement, bins: BinGrid, include_macros: bool) -> Array:
    """Return the fraction of each of `bins` that no cell can use.

    If `include_macros`, the movable macros of `placement` and their halos count as obstacles.
    A design with rows also loses the area that has no complete site, where no cell is legal.
    """
    design = placement.design
    macros = design.macros if include_macros else design.macros[:0]
    if has_cell_rows(design):
        free_boxes = get_site_grid(design).find_free_boxes(placement, macros)
        return np.clip(1 - compute_coverage(bins, free_boxes), 0, 1)
    macro_boxes = make_centred_boxes(placement.centre[macros], placement.size[macros])
    halo_boxes = expand_boxes(
        macro_boxes, design.rules.get_halos(macros, placement.orientation[macros])
    )
    return compute_obstacle_density(design, bins, halo_boxes)


def allocate_whitespace(
    bins: BinGrid,
    blocked_density: Array,
    partial_density: Array,
    area: Array,
    is_cell: Array,
    target_density: float,
) -> tuple[Array, float, float]:
    """Divide a field's whitespace among partial blockages, cell inflation and fillers.

    Args:
        bins: the grid of the two maps.
        blocked_density: the fraction of each bin that the field cannot use.
        partial_density: the fraction of each bin that partial blockages keep empty.
        area: (nodes,), the area of each node of the field.
        is_cell: (nodes,) bool, false for a macro.
        target_density: the fraction of the free area that cells should fill.

    Returns:
        The fixed density, which includes the partial blockages if they leave enough free area; the
        factor by which cell areas are inflated; and the area that remains for fillers.
    """
    cell_area = area[is_cell].sum()
    for fixed_density in (np.minimum(blocked_density + partial_density, 1), blocked_density):
        free_area = (1 - fixed_density).sum() * math.prod(bins.pitch) - area[~is_cell].sum()
        if free_area > _MIN_FREE_AREA_RATIO * cell_area:
            break
    target_inflation = 1 / max(target_density, _MIN_TARGET_DENSITY)
    max_inflation = free_area / max(cell_area, _MIN_CELL_AREA)
    area_inflation = max(min(target_inflation, max_inflation), 1.0)
    return fixed_density, area_inflation, max(free_area - cell_area * area_inflation, 0.0)


def sample_filler_centres(bins: BinGrid, fixed_density: Array, filler_count: int) -> Array:
    """Return (`filler_count`, 2) points in the area of `bins` that `fixed_density` leaves free.

    The sampling is stratified over the bins in row-major order, with a fixed seed.
    """
    rng = np.random.default_rng(0)
    cumulative_area = (1 - fixed_density).cumsum(dtype=float)
    strata = np.arange(filler_count) + rng.random(filler_count)
    bin_index = np.searchsorted(
        cumulative_area, strata * cumulative_area[-1] / max(filler_count, 1)
    )
    row, column = np.divmod(bin_index, bins.shape[0])
    position_in_bins = np.column_stack([column, row]) + rng.random((filler_count, 2))
    return bins.origin + position_in_bins * bins.pitch
