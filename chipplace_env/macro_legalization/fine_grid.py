"""Selection of a placement grid that is fine enough to approximate continuous coordinates."""

import math

import numpy as np

from ..core.geometry import RELATIVE_TOLERANCE, find_common_unit
from .legalizer import legalize_corners
from .placement_grid import MacroOrientations, PlacementGrid

_CELLS_PER_MACRO_SIDE = 128  # The target resolution, along the side of a macro of mean size.
_MAX_CELLS_PER_CANVAS_SIDE = 2**20
# The pitch follows the tracks only if a macro of mean size spans more than this many track periods.
_MIN_PERIODS_PER_MACRO_SIDE = 16
# If more macros than this fit side by side, losing one position to rounding is negligible.
_MAX_CRITICAL_MACROS_PER_SIDE = 12


def build_fine_grid(macro_orientations: MacroOrientations) -> PlacementGrid:
    """Return a fine placement grid for the macros in `macro_orientations`.

    If rounding sizes up to cells would waste space that the design needs, the pitch divides the
    sizes exactly.
    """
    design = macro_orientations.design
    if design.unit_grid:
        return PlacementGrid(macro_orientations, np.ones(2))

    mean_side = np.sqrt(macro_orientations.sizes.prod(axis=1)).mean()
    min_pitch = design.extent.max() / _MAX_CELLS_PER_CANVAS_SIDE
    target_pitch = max(mean_side / _CELLS_PER_MACRO_SIDE, min_pitch)
    pitch = 2.0 ** math.floor(math.log2(target_pitch))

    period = macro_orientations.common_track_period
    follows_tracks = (period > min_pitch) & (period < mean_side / _MIN_PERIODS_PER_MACRO_SIDE)
    periods_per_cell = np.maximum(pitch // np.where(follows_tracks, period, 1), 1)
    grid = PlacementGrid(
        macro_orientations, np.where(follows_tracks, periods_per_cell * period, pitch)
    )
    if not _has_significant_rounding_loss(grid):
        return grid

    obstacle_coordinates = (design.obstacles.reshape(-1, 2) - design.origin).ravel()
    macro_lengths = macro_orientations.padded_sizes.ravel()
    lengths = np.concatenate([macro_lengths, np.maximum(obstacle_coordinates, 0)])
    unit = design.floorplan.manufacturing_grid or find_common_unit(lengths, min_pitch)
    exact_pitch = max(unit / math.ceil(unit / pitch), min_pitch)
    return PlacementGrid(macro_orientations, np.where(follows_tracks, period, exact_pitch))


def _has_significant_rounding_loss(grid: PlacementGrid) -> bool:
    """Return whether `grid` reduces how many macros fit side by side, or cannot be packed.

    The packing is only tried for designs with few macros.
    """
    design = grid.design
    sizes = grid.macro_orientations.padded_sizes
    exact_counts = np.floor((design.extent - design.floorplan.sliver) / sizes + RELATIVE_TOLERANCE)
    grid_counts = grid.cell_counts // grid.footprints
    if ((grid_counts < exact_counts) & (exact_counts <= _MAX_CRITICAL_MACROS_PER_SIDE)).any():
        return True
    return len(sizes) <= _MAX_CRITICAL_MACROS_PER_SIDE**2 and not is_packable(grid)


def is_packable(grid: PlacementGrid) -> bool:
    """Return whether greedy packing from the origin of `grid` places every macro."""
    return legalize_corners(grid, np.zeros(grid.sizes.shape)) is not None
