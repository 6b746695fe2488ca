"""The action grid of a design: its size, its initial occupancy, and whether the macros fit it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..core import limits
from ..core.errors import ChipplaceError, check_count
from ..core.geometry import Array
from ..macro_legalization.feasibility import describe_shape_infeasibility
from ..macro_legalization.placement_grid import MacroOrientations, PlacementGrid
from .occupancy import mark_boxes_occupied, pack_footprints

GridLike = int | Sequence[int] | None

_AUTOMATIC_GRID_SIDES = range(64, 257)
_MAX_AREA_OVERHEAD = 0.1  # An automatic grid adds at most this fraction of macro area, if it can.
_FALLBACK_GRID_SIDES = (384, 512, 768, 1024)  # Tried only for the suggestion in an error message.
_ON_GRID_TOLERANCES = 100  # The offset that still counts as on the grid, in floorplan tolerances.
_KEY_FIELD_BITS = 20  # The bits for each of width, height and mask index in a macro's class key.


class ActionGrid(PlacementGrid):
    """The placement grid whose cells are an environment's actions.

    Args:
        macro_orientations: the macros' base orientations and allowed flips.
        rows: the number of rows.
        cols: the number of columns.
    """

    def __init__(self, macro_orientations: MacroOrientations, rows: int, cols: int) -> None:
        design = macro_orientations.design
        limits.check_limit(limits.GRID_SIDE, max(rows, cols), design.name)
        pitch = (design.extent - design.floorplan.sliver) / (cols, rows)
        super().__init__(macro_orientations, pitch)
        self.rows = rows
        self.cols = cols
        self.cell_counts = np.minimum(self.cell_counts, (cols, rows))

    @cached_property
    def free_run_lengths(self) -> Array:
        """(rows, cols) int16: the run lengths of free cells before any macro is placed."""
        column_count, row_count = self.cell_counts
        run_lengths = np.zeros((self.rows, self.cols), np.int16)
        run_lengths[:row_count, :column_count] = np.arange(column_count, 0, -1)
        mark_boxes_occupied(run_lengths, self.obstacles)
        return run_lengths

    @cached_property
    def region_mask_index(self) -> Array:
        """(macros,): each macro's index into `region_masks`; -1 if the design has no regions."""
        return (
            self.position_bounds.class_index
            if self.design.floorplan.regions
            else np.full(len(self.sizes), -1)
        )

    @cached_property
    def region_masks(self) -> Array:
        """(masks, rows * cols) int8: the corners at which a macro satisfies fences and regions."""
        bounds = self.position_bounds
        mask_indices, first_macros = np.unique(self.region_mask_index, return_index=True)
        mask_count = mask_indices.max() + 1
        shape = (mask_count, self.rows, self.cols)
        limits.check_limit(limits.BATCH_BYTES, np.prod(shape), self.design.name)
        masks = np.zeros(shape, np.int8)
        for mask_index, macro in enumerate(first_macros[:mask_count]):
            left, bottom = bounds.low[macro]
            right, top = np.maximum(bounds.high[macro] + 1, 0)
            masks[mask_index, bottom:top, left:right] = 1
            start, end = bounds.keepout_start[mask_index : mask_index + 2]
            for box in bounds.keepout_boxes[start:end]:
                left, bottom = box[:2] - self.footprints[macro] + 1
                masks[mask_index, bottom : box[3], left : box[2]] = 0
        return masks.reshape(mask_count, self.rows * self.cols)

    @cached_property
    def _class_index(self) -> Array:
        """(macros,): an index shared by the macros with the same footprint and region mask."""
        footprint_keys = self.footprints @ (1, 2**_KEY_FIELD_BITS)
        mask_keys = self.region_mask_index.astype(np.int64) << (2 * _KEY_FIELD_BITS)
        return np.unique(footprint_keys + mask_keys, return_inverse=True)[1]

    def is_on_grid(self, centres: Array, flips: Array | int = 0) -> bool:
        """Return whether all macros with `centres`, (macros, 2), and `flips` are at grid cells."""
        snapped_centres = self.compute_centres(self.compute_corners(centres, flips).round(), flips)
        tolerance = _ON_GRID_TOLERANCES * self.design.floorplan.tolerance
        return bool((np.abs(snapped_centres - centres) <= tolerance).all())

    @property
    def area_overhead(self) -> float:
        """The fraction by which rounding up to cells increases the macros' padded area."""
        footprint_area = (self.footprints * self.pitch).prod(axis=1).sum()
        return float(footprint_area / self.macro_orientations.padded_sizes.prod(axis=1).sum() - 1)

    def pack_first_fit(self, macro_order: Array) -> Array | None:
        """Place the macros in `macro_order` one by one, each at the first cell where it fits.

        Returns:
            Their corners (col, row), (n, 2) int64, sorted by macro index; None if one does not fit.
        """
        corners = np.zeros((len(macro_order), 2), np.int64)
        last_cell_by_class = np.zeros(len(self._class_index), np.int64)
        is_packed = pack_footprints(
            self.free_run_lengths.copy(),
            self.footprints[macro_order],
            self.region_masks,
            self.region_mask_index[macro_order],
            self._class_index[macro_order],
            last_cell_by_class,
            corners,
        )
        return corners[np.argsort(macro_order)] if is_packed else None

    def pack_largest_first(self) -> Array | None:
        """Return the corners of a first-fit packing by decreasing area, or None if it fails.

        Members of regions are placed before the other macros.
        """
        width, height = self.footprints.T
        if (width * height).sum() > np.count_nonzero(self.free_run_lengths):
            return None
        has_no_region = self.design.rules.region_index[self.design.macros] == 0
        return self.pack_first_fit(np.lexsort((-width, -width * height, has_no_region)))

    def is_packable(self) -> bool:
        """Return whether `pack_largest_first` succeeds."""
        return self.pack_largest_first() is not None

    def describe_infeasibility(self) -> str:
        """Return the reason why no episode can succeed on this grid, or "" if none is found."""
        design = self.design
        cause = describe_shape_infeasibility(self) if design.floorplan.macro_rules else ""
        if cause:
            return cause
        for macro in np.unique(self.footprints, axis=0, return_index=True)[1]:
            if self.pack_first_fit(np.array([macro])) is None:
                name = design.names[design.macros[macro]]
                width, height = self.sizes[macro]
                return f"macro {name!r} ({width:g} x {height:g}) fits nowhere"
        required_count = self.footprints.prod(axis=1).sum()
        free_count = np.count_nonzero(self.free_run_lengths)
        if required_count > free_count:
            return f"the macros need {required_count} cells and only {free_count} are free"
        return ""


def parse_grid_shape(grid: int | Sequence[int]) -> tuple[int, int]:
    """Validate the option `grid`, an integer or a pair, and return it as (rows, cols)."""
    shape = tuple(grid) if isinstance(grid, list | tuple | np.ndarray) else (grid, grid)
    if len(shape) != 2:
        raise ChipplaceError(f"grid must be an integer or (rows, cols), got {grid!r}")
    return check_count("grid", shape[0]), check_count("grid", shape[1])


def build_action_grid(macro_orientations: MacroOrientations, grid: GridLike) -> ActionGrid:
    """Return the action grid of shape `grid` for `macro_orientations`; automatic if it is None.

    Raises:
        ChipplaceError: if the macros cannot fit. The message suggests a grid on which they do.
    """
    if grid is None:
        action_grid = _choose_automatic_grid(macro_orientations)
    else:
        action_grid = ActionGrid(macro_orientations, *parse_grid_shape(grid))
    cause = action_grid.describe_infeasibility()
    if cause:
        raise ChipplaceError(
            f"{macro_orientations.design.name} does not fit a {action_grid.rows} x "
            f"{action_grid.cols} grid: {cause}; {_suggest_grid(macro_orientations)}"
        )
    return action_grid


def _suggest_grid(macro_orientations: MacroOrientations) -> str:
    """Return advice for an error message: a grid on which `macro_orientations` can be packed."""
    candidates = [_choose_automatic_grid(macro_orientations)]
    candidates += [ActionGrid(macro_orientations, side, side) for side in _FALLBACK_GRID_SIDES]
    for grid in candidates:
        if grid.is_packable():
            shape = grid.rows if grid.rows == grid.cols else (grid.rows, grid.cols)
            return f"grid={shape} is feasible"
    return "no grid is feasible: enlarge the canvas or reduce the halo"


def _choose_automatic_grid(macro_orientations: MacroOrientations) -> ActionGrid:
    """Return the smallest packable square grid with a low area overhead for `macro_orientations`.

    If there is none, return the packable grid with the lowest overhead, or else the grid with the
    lowest overhead. A design of unit macros gets its `unit_grid`.
    """
    design = macro_orientations.design
    if design.unit_grid:
        return ActionGrid(macro_orientations, *design.unit_grid)
    grids = [ActionGrid(macro_orientations, side, side) for side in _AUTOMATIC_GRID_SIDES]
    # The sort is stable, so the grids within the overhead limit stay in order of size.
    grids.sort(key=lambda grid: max(grid.area_overhead, _MAX_AREA_OVERHEAD))
    for grid in grids:
        if grid.is_packable():
            return grid
    return min(grids, key=lambda grid: grid.area_overhead)
