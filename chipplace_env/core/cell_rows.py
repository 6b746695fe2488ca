"""The rows and orientations that a standard cell may take, given its height and supply rails."""

from typing import NamedTuple

import numpy as np

from .floorplan import CellRails
from .geometry import FLIP_Y, Array, count_spanned_cells

COORDINATE_DECIMALS = 9  # Row heights and coordinates are rounded to this many decimals to group.
_HEIGHT_TOLERANCE = 1e-6  # As a fraction of the height of a row or cell.


class GridRows(NamedTuple):
    """The non-overlapping rows of the site grid, from bottom to top. Every array is (rows,).

    Attributes:
        y: the bottom coordinate of each row.
        height: the height of each row.
        abutting_count: the number of consecutive rows, from this one upwards, that abut and have
            aligned sites.
        orientation: the orientation code of each row.
    """

    y: Array
    height: Array
    abutting_count: Array
    orientation: Array


class RowChoices(NamedTuple):
    """The legal rows for one class of cell. Arrays are indexed by the cell's bottom row.

    Attributes:
        row_count: the number of rows that the cell spans.
        fits_height: (rows,) bool, whether the rows from there upwards match the cell's height.
        is_allowed: (rows, 2) bool, whether the cell is legal there unflipped, and flipped in y.
        orientation: (rows,) int8, the orientation assigned there; -1 if the row is not legal.
    """

    row_count: int
    fits_height: Array
    is_allowed: Array
    orientation: Array


def split_rows(rows: Array) -> tuple[Array, Array]:
    """Split the Floorplan's `rows`, (n, 6), into those that form the site grid, and the rest.

    The grid contains the shortest rows, and taller rows that overlap no row already in it, which
    excludes hybrid rows. All have the site width that is most common among the shortest rows.
    """
    heights = rows[:, 3] - rows[:, 1]
    tolerance = _HEIGHT_TOLERANCE * heights.min()
    is_shortest = np.isclose(heights, heights.min())
    site_widths, row_counts = np.unique(rows[is_shortest, 4], return_counts=True)
    has_common_width = rows[:, 4] == site_widths[row_counts.argmax()]
    is_in_grid = is_shortest & has_common_width
    for height in np.unique(heights[~is_shortest].round(COORDINATE_DECIMALS)).tolist():
        bottoms, tops = np.sort(rows[is_in_grid][:, [1, 3]], axis=0).T
        # A row is disjoint if every grid row that starts below its top also ends below its bottom.
        started_counts = np.searchsorted(bottoms, rows[:, 3] - tolerance)
        ended_counts = np.searchsorted(tops, rows[:, 1] + tolerance)
        is_disjoint = started_counts == ended_counts
        is_in_grid |= is_disjoint & has_common_width & np.isclose(heights, height)
    return rows[is_in_grid], rows[~is_in_grid]


def find_row_choices(
    grid_rows: GridRows, other_rows: Array, cell_height: float, rails: CellRails | None
) -> RowChoices:
    """Return the legal rows and orientations for one class of cell.

    If rows of the cell's exact height overlay the shorter rows, the cell is restricted to them.

    Args:
        grid_rows: the rows of the site grid.
        other_rows: (n, 6), the rows that `split_rows` excluded from the grid.
        cell_height: the cell's height, in the design's units.
        rails: the cell's supply rails, if known.
    """
    row_count, fits_height, is_exact_fit = _find_fitting_rows(grid_rows, cell_height)
    native_rows = other_rows[np.isclose(other_rows[:, 3] - other_rows[:, 1], cell_height)]
    if len(native_rows) and not is_exact_fit:  # Its rows are outside the grid, at another pitch.
        fits_height[:] = False
    native_orientation = _map_row_orientations(grid_rows, native_rows)
    is_native = fits_height & (native_orientation >= 0)

    preferred_orientation = grid_rows.orientation
    is_allowed = _match_rails(grid_rows, row_count, rails) & fits_height[:, None]
    if is_native.any() and row_count % 2 == 0 and not (rails and is_allowed.any()):
        # The rails do not determine the flip, so the cell takes that of its native rows.
        preferred_orientation = np.where(is_native, native_orientation, preferred_orientation)
        matches_flip = (preferred_orientation[:, None] & FLIP_Y) == (0, FLIP_Y)
        is_allowed = is_native[:, None] & matches_flip
    elif is_allowed[is_native].any():
        fits_height = is_native
        is_allowed &= is_native[:, None]

    is_preferred_allowed = is_allowed[np.arange(len(is_allowed)), preferred_orientation // FLIP_Y]
    orientation = preferred_orientation ^ np.where(is_preferred_allowed, 0, FLIP_Y)
    orientation = np.where(is_allowed.any(axis=1), orientation, -1)
    return RowChoices(row_count, fits_height, is_allowed, orientation.astype(np.int8))


def _find_fitting_rows(grid_rows: GridRows, cell_height: float) -> tuple[int, Array, bool]:
    """Find the `grid_rows` on which a cell of `cell_height` can start.

    Returns:
        The number of rows that the cell spans; (rows,) bool, whether it can start on each row; and
        whether it fills the rows exactly. Exact fits, if there are any, exclude the others.
    """
    tolerance = _HEIGHT_TOLERANCE * cell_height
    row_tops = grid_rows.height.cumsum()
    cell_tops = row_tops - grid_rows.height + cell_height
    last_row = np.searchsorted(row_tops, cell_tops - tolerance)
    row_counts = last_row + 1 - np.arange(len(row_tops))
    fits_height = row_counts <= grid_rows.abutting_count
    last_row_tops = row_tops[np.minimum(last_row, len(row_tops) - 1)]
    fits_exactly = fits_height & (last_row_tops < cell_tops + tolerance)
    if fits_exactly.any():
        fits_height = fits_exactly
    if not fits_height.any():
        row_count = int(
            count_spanned_cells(np.array(cell_height - tolerance), grid_rows.height.min())
        )
        return row_count, fits_height, False
    row_count = int(np.bincount(row_counts[fits_height]).argmax())
    return row_count, fits_height & (row_counts == row_count), bool(fits_exactly.any())


def _map_row_orientations(grid_rows: GridRows, rows: Array) -> Array:
    """Return, for each of `grid_rows`, the orientation of one of `rows` at the same y, or -1."""
    tolerance = _HEIGHT_TOLERANCE * grid_rows.height.min()
    orientation = np.full(len(grid_rows.y), -1, np.int8)
    grid_row = np.searchsorted(grid_rows.y, rows[:, 1] - tolerance)
    grid_row = np.minimum(grid_row, len(grid_rows.y) - 1)
    is_aligned = np.abs(grid_rows.y[grid_row] - rows[:, 1]) < tolerance
    orientation[grid_row[is_aligned]] = rows[is_aligned, 5]
    return orientation


def _match_rails(grid_rows: GridRows, row_count: int, rails: CellRails | None) -> Array:
    """Return (rows, 2) bool: whether a cell's `rails` match `grid_rows`, unflipped and flipped.

    `row_count` is the number of rows that the cell spans.
    """
    bottom_rail = grid_rows.orientation // FLIP_Y
    matches_row_flip = bottom_rail[:, None] == (0, 1)
    if rails is None:
        can_start = (bottom_rail == 0) | bottom_rail.all() | (row_count % 2 == 1)
        return np.asarray(matches_row_flip & can_start[:, None])
    top_rail = 1 - np.roll(bottom_rail, 1 - row_count)
    # Rows that all have one orientation do not share rails, so only the bottom rail is compared.
    row_rails = [bottom_rail] if bottom_rail.min() == bottom_rail.max() else [bottom_rail, top_rail]
    is_match = np.ones((len(bottom_rail), 2), bool)
    for flip, cell_rails in enumerate([(rails.bottom, rails.top), (rails.top, rails.bottom)]):
        for cell_rail, row_rail in zip(cell_rails, row_rails, strict=False):
            is_match[:, flip] &= cell_rail is None or row_rail == cell_rail
    if not rails.can_flip:
        # The cell still flips with a flipped row, if it is not legal there unflipped.
        is_match[:, 1] &= matches_row_flip[:, 1] & ~is_match[:, 0]
    return is_match
