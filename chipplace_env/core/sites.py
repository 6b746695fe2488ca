"""A design's placement rows as one grid of sites, and legality checks of its standard cells."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..jit.decorators import kernel
from . import limits
from .cell_rows import COORDINATE_DECIMALS, GridRows, RowChoices, find_row_choices, split_rows
from .design import Design, Placement
from .geometry import FLIP_Y, Array, count_spanned_cells, expand_boxes, make_centred_boxes
from .memoization import cache_on_instance
from .netlist import Kind
from .tap_cells import find_removed_taps, has_restored_rows

# The values of an occupancy array at the sites that hold no cell.
FREE_SITE = -1
BLOCKED_SITE = -2

# Files round positions, so they may be off by this fraction of a site's width or a row's height.
_SITE_TOLERANCE = 1e-3
_CELL_X_TOLERANCE = 10 * _SITE_TOLERANCE  # A legal cell's maximum offset from its site, in sites.
_CELL_WIDTH_TOLERANCE = 1e-6  # The relative excess width that does not need another site.
_BORDER_WIDTH_FACTOR = 4  # The width of the blocked border around the canvas, in canvas sizes.


class RowGeometry(NamedTuple):
    """The geometry of the site grid. Site s of row r starts at (x[r] + s * site_width, y[r]).

    Attributes:
        x: (rows,), the left edge of each row's site 0.
        y: (rows,), the bottom of each row.
        top: (rows,), the top of each row.
        orientation: (cell classes, rows) int8, the orientation of a cell that starts on that row;
            -1 if it must not start there.
        site_width: the width of one site.
        height: the height of the shortest row.
    """

    x: Array
    y: Array
    top: Array
    orientation: Array
    site_width: float
    height: float


def has_cell_rows(design: Design) -> bool:
    """Return whether `design` has placement rows, and standard cells that its files do not fix."""
    return bool(len(design.floorplan.rows) and (design.kind[design.soft] == Kind.CELL).any())


class SiteGrid:
    """The grid of sites on the rows of `design` that `split_rows` selects.

    Attributes:
        design: the design.
        cell_nodes: (cells,), the node indices of the standard cells that the files do not fix.
        cell_class: (cells,) int32. Cells of one class have the same height and rails, and so the
            same legal rows.
        cell_footprints: (cells, 2), the number of sites and of rows that each cell spans.
        can_mirror: (cells,) bool, whether each cell may be mirrored along its row.
        rows: the geometry of the rows.
        shape: the number of rows, and of sites in each row.
    """

    def __init__(self, design: Design) -> None:
        self.design = design
        self.cell_nodes = np.flatnonzero(design.soft & (design.kind == Kind.CELL))

        # Each floorplan row is one segment of a grid row, which is identified by its y.
        segments, other_rows = split_rows(design.floorplan.rows)
        self._segments = segments
        y, first_segment, self._segment_row = np.unique(
            segments[:, 1].round(COORDINATE_DECIMALS), return_index=True, return_inverse=True
        )
        site_width = segments[0, 4]
        heights = segments[first_segment, 3] - segments[first_segment, 1]
        left = max(segments[:, 0].min(), design.canvas[0])
        right = min(segments[:, 2].max(), design.canvas[2])
        segment_x = segments[first_segment, 0]
        x = segment_x - np.floor((segment_x - left) / site_width + _SITE_TOLERANCE) * site_width
        abutting_count = _count_abutting_rows(x, y, heights, site_width)
        row_orientation = segments[first_segment, 5].astype(np.int8)
        self._grid_rows = GridRows(y, heights, abutting_count, row_orientation)

        self.cell_class, self._class_choices = self._classify_cells(other_rows)
        orientation = np.array([choices.orientation for choices in self._class_choices], np.int8)
        self.rows = RowGeometry(
            x, y, y + heights, orientation, float(site_width), float(heights.min())
        )
        self.shape = (len(y), max(int((right - left) / site_width + 1), 1))
        limits.check_limit(limits.SITE_COUNT, self.shape[0] * self.shape[1], design.name)

        row_counts = np.array([choices.row_count for choices in self._class_choices], np.int64)
        cell_widths = design.size[self.cell_nodes, 0]
        site_counts = count_spanned_cells(cell_widths, site_width * (1 + _CELL_WIDTH_TOLERANCE))
        self.cell_footprints = np.column_stack([site_counts, row_counts[self.cell_class]])
        self.can_mirror = _compute_mirror_mask(design)[self.cell_nodes]

    def _classify_cells(self, other_rows: Array) -> tuple[Array, list[RowChoices]]:
        """Return each cell's class, (cells,) int32, and the legal rows of each class.

        `other_rows`, (n, 6), are the rows that `split_rows` excluded from the grid.
        """
        design = self.design
        rails_by_name = design.floorplan.cell_rails
        unique_rails = [None, *dict.fromkeys(rails_by_name.values())]
        node_rail_index = np.zeros(len(design.names), np.int64)
        if rails_by_name:
            for name in rails_by_name.keys() & design.index.keys():
                node_rail_index[design.index[name]] = unique_rails.index(rails_by_name[name])
        heights, cell_height_index = np.unique(design.size[self.cell_nodes, 1], return_inverse=True)
        class_keys, cell_class = np.unique(
            node_rail_index[self.cell_nodes] * len(heights) + cell_height_index, return_inverse=True
        )
        class_choices = []
        for key in class_keys.tolist():
            rail_index, height_index = divmod(key, len(heights))
            choices = find_row_choices(
                self._grid_rows, other_rows, heights[height_index], unique_rails[rail_index]
            )
            class_choices.append(choices)
        return cell_class.astype(np.int32), class_choices

    @cached_property
    def _static_occupancy(self) -> Array:
        """(rows, sites) int8: the occupancy without any movable node."""
        design = self.design
        occupancy = np.full(self.shape, BLOCKED_SITE, np.int8)
        segment_ranges = self._segments[:, [0, 2]] - self.rows.x[self._segment_row, None]
        site_ranges = (segment_ranges / self.rows.site_width).tolist()
        for row, (start, end) in zip(self._segment_row.tolist(), site_ranges, strict=True):
            if abs(start - round(start)) < _SITE_TOLERANCE:
                occupancy[row, max(round(start), 0) : max(int(end + _SITE_TOLERANCE), 0)] = (
                    FREE_SITE
                )

        # A taller row that no cell class fits is not free area.
        is_usable_row = np.isclose(self._grid_rows.height, self.rows.height)
        for choices in self._class_choices:
            for row_offset in range(choices.row_count):
                is_usable_row[np.flatnonzero(choices.fits_height) + row_offset] = True
        occupancy[~is_usable_row] = BLOCKED_SITE

        # Four boxes, one beyond each side of the canvas.
        canvas = np.array(design.canvas)
        border_width = _BORDER_WIDTH_FACTOR * (design.extent.max() + self.rows.height)
        border_boxes = expand_boxes(np.tile(canvas, (4, 1)), border_width)
        sides = np.arange(4)
        border_boxes[sides, sides ^ 2] = canvas
        self.block_boxes(occupancy, np.vstack([design.obstacles, border_boxes]))
        return occupancy

    def block_boxes(self, occupancy: Array, boxes: Array) -> None:
        """Mark every site of `occupancy`, (rows, sites), that overlaps one of `boxes` blocked."""
        _block_sites(self.rows, occupancy, np.ascontiguousarray(boxes[:, :4], float))

    def build_occupancy(self, placement: Placement, macros: Array | None = None) -> Array:
        """Return (rows, sites) int32: FREE_SITE or BLOCKED_SITE, before any cell is placed.

        Args:
            placement: the positions of the macros.
            macros: the node indices of the macros that block sites. By default, all movable ones.
        """
        design = self.design
        occupancy = self._static_occupancy.astype(np.int32)
        if macros is None:
            macros = design.macros
        macro_boxes = make_centred_boxes(placement.centre[macros], placement.size[macros])
        halos = design.rules.get_halos(macros, placement.orientation[macros])
        self.block_boxes(occupancy, expand_boxes(macro_boxes, halos))
        row_cuts = design.floorplan.row_cuts
        if row_cuts:
            tap_nodes = np.setdiff1d(design.removable_cells, find_removed_taps(placement))
            self.block_boxes(
                occupancy, make_centred_boxes(design.centre[tap_nodes], placement.size[tap_nodes])
            )
            if not has_restored_rows(placement):
                self.block_boxes(occupancy, row_cuts.boxes)
        return occupancy

    def find_free_boxes(self, placement: Placement, macros: Array) -> Array:
        """Return the runs of sites that `macros` leave free in `placement`, as (n, 4) boxes.

        Runs that are narrower than every cell are omitted.
        """
        rows = self.rows
        row, start_site, end_site = find_free_runs(
            self.build_occupancy(placement, macros) == FREE_SITE
        )
        left = rows.x[row] + rows.site_width * start_site
        right = rows.x[row] + rows.site_width * end_site
        boxes = np.column_stack([left, rows.y[row], right, rows.top[row]])
        return boxes[end_site - start_site >= self.cell_footprints[:, 0].min()]

    def compute_site_coordinates(self, placement: Placement) -> Array:
        """Return (cells, 2) float64: the unrounded (site, row) of each corner in `placement`."""
        rows = self.rows
        corner = placement.centre[self.cell_nodes] - self.design.size[self.cell_nodes] / 2
        row = np.interp(corner[:, 1], rows.y, np.arange(len(rows.y)))
        site = (corner[:, 0] - rows.x[row.round().astype(int)]) / rows.site_width
        return np.column_stack([site, row])

    def move_cells_to_sites(
        self, placement: Placement, site_positions: Array, is_mirrored: Array
    ) -> None:
        """Move the cells of `placement` to sites, in place, oriented to match the rows' rails.

        Args:
            placement: the placement to update.
            site_positions: (cells, 2) integers, the (site, row) of each lower-left corner.
            is_mirrored: (cells,), whether to mirror each cell along its row, if it may be mirrored.
        """
        rows = self.rows
        site, row = site_positions.T
        corner = np.column_stack([rows.x[row] + site * rows.site_width, rows.y[row]])
        placement.centre[self.cell_nodes] = corner + self.design.size[self.cell_nodes] / 2
        orientation = rows.orientation[self.cell_class, row]
        placement.orientation[self.cell_nodes] = orientation ^ (is_mirrored & self.can_mirror)

    def describe_violations(self, placement: Placement) -> str:
        """Return a description of the illegal cells in `placement`, or "" if all are legal."""
        coordinates = self.compute_site_coordinates(placement)
        site_positions = coordinates.round().astype(np.int64)
        is_off_site = self._find_off_site_cells(placement, coordinates, site_positions)
        is_misoriented = self._find_misoriented_cells(placement, site_positions[:, 1])

        occupancy = self.build_occupancy(placement)
        on_site_cells = np.flatnonzero(~is_off_site)
        is_blocked, is_overlapping = np.zeros((2, len(self.cell_nodes)), bool)
        _mark_site_conflicts(
            occupancy,
            site_positions,
            self.cell_footprints,
            on_site_cells,
            is_blocked,
            is_overlapping,
        )
        violation_masks = {
            "off the sites": is_off_site,
            "overlapping": is_overlapping,
            "on blocked sites": is_blocked,
            "facing against their rows": is_misoriented & ~is_off_site,
            "across a fence": self._find_fence_violations(site_positions, on_site_cells),
        }
        return "; ".join(
            f"{mask.sum()} {description}, as {self.design.names[self.cell_nodes[mask.argmax()]]}"
            for description, mask in violation_masks.items()
            if mask.any()
        )

    def _find_off_site_cells(
        self, placement: Placement, coordinates: Array, site_positions: Array
    ) -> Array:
        """Return (cells,) bool: whether each cell of `placement` is off the sites that fit it.

        `coordinates` is the unrounded (site, row) of each cell, and `site_positions` the rounded.
        """
        site, row = site_positions.T
        bottom = placement.centre[self.cell_nodes, 1] - self.design.size[self.cell_nodes, 1] / 2
        is_off_x = np.abs(coordinates[:, 0] - site) > _CELL_X_TOLERANCE
        is_off_y = np.abs(bottom - self.rows.y[row]) > _SITE_TOLERANCE * self.rows.height
        is_outside_row = (site < 0) | (site + self.cell_footprints[:, 0] > self.shape[1])
        class_fits_height = np.array([choices.fits_height for choices in self._class_choices])
        return is_off_x | is_off_y | is_outside_row | ~class_fits_height[self.cell_class, row]

    def _find_misoriented_cells(self, placement: Placement, row: Array) -> Array:
        """Return (cells,) bool: whether each orientation in `placement` is illegal on its `row`."""
        orientation = placement.orientation[self.cell_nodes]
        class_is_allowed = np.array([choices.is_allowed for choices in self._class_choices])
        matches_rails = class_is_allowed[self.cell_class, row, (orientation // FLIP_Y) & 1]
        # Apart from FLIP_Y, only FLIP_X (1) may differ from the row, and only if `can_mirror`.
        differing_bits = (orientation ^ self._grid_rows.orientation[row]) & ~FLIP_Y
        return (differing_bits > self.can_mirror) | ~matches_rails

    def _find_fence_violations(self, site_positions: Array, cells: Array) -> Array:
        """Return a mask over all cells: whether one of `cells` violates a fence or region.

        `site_positions`, (cells, 2), is the (site, row) of every cell.
        """
        rules = self.design.rules
        is_violation, unused_overlaps = np.zeros((2, len(self.cell_nodes)), bool)
        if not self.design.floorplan.regions:
            return is_violation
        region_indices = rules.region_index[self.cell_nodes]
        for region_index in np.unique(region_indices).tolist():
            occupancy = np.full(self.shape, FREE_SITE, np.int32)
            self.block_boxes(
                occupancy, rules.compute_keepout_boxes(region_index, enforce_guides=False)
            )
            members = cells[region_indices[cells] == region_index]
            _mark_site_conflicts(
                occupancy,
                site_positions,
                self.cell_footprints,
                members,
                is_violation,
                unused_overlaps,
            )
        return is_violation


@cache_on_instance
def get_site_grid(design: Design) -> SiteGrid:
    """Return the site grid of `design`, which is built once."""
    return SiteGrid(design)


def find_free_runs(is_free: Array) -> tuple[Array, Array, Array]:
    """Return the row, first site and exclusive end of each run in `is_free`, (rows, sites) bool."""
    row, site = np.nonzero(np.diff(is_free, axis=1, prepend=False, append=False))
    return row[::2], site[::2].copy(), site[1::2].copy()


def _count_abutting_rows(x: Array, y: Array, heights: Array, site_width: float) -> Array:
    """Return, for each row, how many consecutive rows from it upwards abut with aligned sites.

    `x`, `y` and `heights` are (rows,), in order of y. `site_width` scales the tolerance along x.
    """
    abuts_next = np.abs(np.diff(y) - heights[:-1]) < _SITE_TOLERANCE * heights.min()
    aligns_with_next = np.abs(np.diff(x)) < _SITE_TOLERANCE * site_width
    group_ends = np.append(np.flatnonzero(~(abuts_next & aligns_with_next)) + 1, len(y))
    row_index = np.arange(len(y))
    return group_ends[np.searchsorted(group_ends, row_index, "right")] - row_index


def _compute_mirror_mask(design: Design) -> Array:
    """Return (nodes,) bool: whether each node of `design` may be mirrored along its row."""
    can_mirror = np.ones(len(design.names), bool)
    names = design.floorplan.unmirrored
    can_mirror[[design.index[name] for name in names if name in design.index]] = False
    return can_mirror


@kernel
def _block_sites(rows: RowGeometry, occupancy: Array, boxes: Array) -> None:
    """Set `occupancy` to BLOCKED_SITE at every site of `rows` that overlaps one of `boxes`."""
    for box in boxes:
        first_row = np.searchsorted(rows.top, box[1] + rows.height * _SITE_TOLERANCE)
        end_row = np.searchsorted(rows.y, box[3] - rows.height * _SITE_TOLERANCE)
        for row in range(first_row, end_row):
            left = max((box[0] - rows.x[row]) / rows.site_width + _SITE_TOLERANCE, 0.0)
            right = min(
                (box[2] - rows.x[row]) / rows.site_width - _SITE_TOLERANCE, occupancy.shape[1]
            )
            if left < right:
                occupancy[row, int(left) : int(np.ceil(right))] = BLOCKED_SITE


@kernel
def _mark_site_conflicts(
    occupancy: Array,
    site_positions: Array,
    footprints: Array,
    cells: Array,
    is_blocked: Array,
    is_overlapping: Array,
) -> None:
    """Write cell indices into an occupancy array, and flag the cells that conflict.

    Args:
        occupancy: (rows, sites) int32, updated in place.
        site_positions: (cells, 2), the (site, row) of each cell's lower-left corner.
        footprints: (cells, 2), the number of sites and of rows that each cell spans.
        cells: the indices of the cells to write.
        is_blocked: (cells,) bool output, set for a cell on a blocked site.
        is_overlapping: (cells,) bool output, set for both cells that share a site.
    """
    for cell in cells:
        first_site = site_positions[cell, 0]
        first_row = site_positions[cell, 1]
        for row in range(first_row, first_row + footprints[cell, 1]):
            for site in range(first_site, first_site + footprints[cell, 0]):
                if occupancy[row, site] == BLOCKED_SITE:
                    is_blocked[cell] = True
                    continue
                if occupancy[row, site] != FREE_SITE:
                    is_overlapping[cell] = True
                    is_overlapping[occupancy[row, site]] = True
                occupancy[row, site] = cell
