"""A uniform grid of macro positions, with the floorplan's constraints in integer grid cells."""

import copy
import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.csr import compute_csr_offsets
from ..core.design import Design
from ..core.geometry import (
    RELATIVE_TOLERANCE,
    SWAP_XY,
    Array,
    compute_oriented_sizes,
    count_spanned_cells,
    expand_boxes,
    get_mirrored_axes,
)
from ..core.netlist import Kind

# The floating-point error that is ignored when a length is rounded to an integer number of...
_MANUFACTURING_GRID_TOLERANCE = 1e-6  # ...manufacturing grid units,
_TRACK_TOLERANCE = 1e-7  # ...track periods,
_REGION_TOLERANCE = 1e-7  # ...or grid cells, at the boundary of a region.


class MacroOrientations:
    """The macros' base orientations, and the margins and track alignment that follow from them.

    Pairs are (x, y). In `margins`, `track_period` and `track_phase`, index 0 of the first axis is
    for the base orientation, and index 1 for the orientation with all allowed flips applied.

    Args:
        design: the design whose movable macros are oriented.
        orientation: (macros,), the base orientation codes.
        is_flip_locked: (macros,) bool, the macros that must not flip although SYMMETRY allows it.

    Attributes:
        flip_masks: (macros,) int8, the orientation bits that each macro may toggle.
        sizes: (macros, 2), width and height in the base orientation.
        margins: (2, macros, 4), the per-side margins, rounded up to the manufacturing grid.
        track_period: (2, macros, 2), the spacing of track-aligned corners; 0 if unconstrained.
        track_phase: (2, macros, 2), the offset of those corners.
        padded_sizes: (macros, 2), `sizes` plus the margins.
    """

    def __init__(
        self, design: Design, orientation: Array, is_flip_locked: Array | None = None
    ) -> None:
        macros = design.macros
        rules = design.rules
        self.design = design
        self.orientation = orientation
        self.is_flip_locked = (
            np.zeros(len(macros), bool) if is_flip_locked is None else is_flip_locked
        )
        self.flip_masks = rules.compute_flip_masks(macros, orientation) * ~self.is_flip_locked
        self.sizes = compute_oriented_sizes(design.size[macros], orientation)

        variants = (orientation, orientation ^ self.flip_masks)
        self.margins = np.stack([rules.compute_margins(macros, variant) for variant in variants])
        unit = design.floorplan.manufacturing_grid
        if unit:
            self.margins = np.ceil(self.margins / unit - _MANUFACTURING_GRID_TOLERANCE) * unit
        alignments = [rules.get_track_alignment(macros, variant) for variant in variants]
        self.track_period, self.track_phase = np.stack(alignments, axis=1)
        self.padded_sizes = self.sizes + (self.margins[0, :, :2] + self.margins[0, :, 2:])

    def compute_nearest_flips(self, target_orientation: Array) -> Array:
        """Return the allowed flips that bring each macro nearest `target_orientation`, (macros,).

        A macro whose target is rotated by 90 degrees gets no flip.
        """
        differing_bits = target_orientation ^ self.orientation
        is_unrotated = differing_bits < SWAP_XY
        return (differing_bits * is_unrotated) & self.flip_masks

    @cached_property
    def common_track_period(self) -> Array:
        """(2,): the least common multiple of the macros' track periods; 0 if they have none.

        A grid of this pitch keeps every macro aligned.
        """
        unit = self.design.floorplan.manufacturing_grid
        common_period = np.zeros(2)
        for axis in np.flatnonzero(self.track_period.any(axis=(0, 1))):
            periods = (np.unique(self.track_period[..., axis]) / unit).tolist()
            common_period[axis] = unit * math.lcm(*(round(period) for period in periods if period))
        return common_period


class PositionBounds(NamedTuple):
    """The grid cells where each movable node's lower-left corner may lie, ignoring other nodes.

    Attributes:
        low: (nodes, 2), the minimum (col, row).
        high: (nodes, 2), the maximum (col, row), inclusive.
        stride: (nodes, 2). A corner's offset from `low` must be a multiple of this.
        class_index: (nodes,). If the design has regions, the nodes of one class have the same
            footprint and keepout boxes.
        keepout_start: (classes + 1,), CSR offsets into `keepout_boxes`.
        keepout_boxes: (boxes, 4), which the footprint must not overlap. A box can have a negative
            width or height, because the margins in a footprint may overhang a keepout.
    """

    low: Array
    high: Array
    stride: Array
    class_index: Array
    keepout_start: Array
    keepout_boxes: Array

    def snap_corners(self, corners: Array) -> Array:
        """Round `corners`, (nodes, 2), to the stride, and clip them to the bounds."""
        stride_counts = np.round((corners - self.low) / self.stride)
        max_stride_counts = np.maximum(self.high - self.low, 0) // self.stride
        return self.low + np.clip(stride_counts, 0, max_stride_counts) * self.stride


class PlacementGrid:
    """A uniform grid on which each macro occupies a rectangle of cells, its footprint.

    A footprint contains the macro, its margins and its shift onto tracks, for every allowed flip.
    A corner is the (col, row) of a footprint's lower-left cell.

    Args:
        macro_orientations: the macros' base orientations and allowed flips.
        pitch: (2,), the cell size. It is rounded down to a multiple of the manufacturing grid.

    Attributes:
        origin: (2,), the lower-left corner of cell (0, 0), in the design's units.
        cell_counts: (2,), the number of columns and of rows.
        sizes: (macros, 2), the macros' widths and heights.
        padded_sizes: (macros, 2), `sizes` plus the margins and the maximum shift onto tracks.
        footprints: (macros, 2) int64, `padded_sizes` rounded up to cells.
    """

    def __init__(self, macro_orientations: MacroOrientations, pitch: Array) -> None:
        self.macro_orientations = macro_orientations
        self.design = macro_orientations.design
        self.sizes = macro_orientations.sizes

        floorplan = self.design.floorplan
        usable_box = expand_boxes(np.array(floorplan.canvas), -floorplan.sliver / 2)
        self.origin = usable_box[:2]
        self.pitch = pitch
        unit = floorplan.manufacturing_grid
        if unit:
            self.origin = np.ceil(self.origin / unit - _MANUFACTURING_GRID_TOLERANCE) * unit
            units_per_cell = np.floor(pitch / unit + _MANUFACTURING_GRID_TOLERANCE)
            self.pitch = np.maximum(units_per_cell, 1) * unit
        cell_counts = np.floor((usable_box[2:] - self.origin) / self.pitch + RELATIVE_TOLERANCE)
        self.cell_counts = np.maximum(cell_counts, 0).astype(int)

        # The range of the offset from a footprint's corner to the macro's, each (2, macros, 2).
        low_margins = macro_orientations.margins[..., :2]
        self._min_offsets = self._max_offsets = low_margins
        self.padded_sizes = macro_orientations.padded_sizes
        if macro_orientations.track_period.any():
            self._min_offsets, self._max_offsets = self._compute_aligned_offsets(low_margins)
            max_shift = (self._max_offsets - low_margins).max(axis=0)
            self.padded_sizes = macro_orientations.padded_sizes + max_shift
        self.footprints = count_spanned_cells(self.padded_sizes, self.pitch)
        self._array_constraints: Array | None = None

    def _compute_aligned_offsets(self, low_margins: Array) -> tuple[Array, Array]:
        """Return the minimum and maximum offset from a cell's corner to a track-aligned macro's.

        `low_margins` are the left and bottom margins. All three arrays are (2, macros, 2).
        """
        unit = self.design.floorplan.manufacturing_grid
        relative_phase = self.macro_orientations.track_phase - self.origin - low_margins
        period, pitch, phase = (
            np.round(length / unit).astype(np.int64)
            for length in (self.macro_orientations.track_period, self.pitch, relative_phase)
        )
        # From cell to cell, the shift onto tracks changes by multiples of gcd(period, pitch).
        shift_step = np.gcd(np.maximum(period, 1), pitch)
        min_offsets = low_margins + phase % shift_step * unit
        return min_offsets, min_offsets + np.maximum(period - shift_step, 0) * unit

    def with_array_constraints(self, array_constraints: Array | None) -> "PlacementGrid":
        """Return a copy in which each macro is restricted to the positions of a regular array.

        Args:
            array_constraints: (macros, 4), in cells: the stride along x and y, and the array's
                offset from the macro's lowest corner. None removes the restriction.
        """
        grid = copy.copy(self)
        grid._array_constraints = array_constraints
        vars(grid).pop("position_bounds", None)  # Invalidate the cached property.
        return grid

    @property
    def has_constant_offsets(self) -> bool:
        """Whether each macro's offset within its footprint is the same at every corner."""
        return np.array_equal(self._min_offsets, self._max_offsets)

    @cached_property
    def centre_offsets(self) -> Array:
        """(2, macros, 2): from a footprint's corner to the macro's center, unflipped and flipped.

        Unless `has_constant_offsets`, this is the midrange, and is off by up to half a track.
        """
        return (self._min_offsets + self._max_offsets) / 2 + self.sizes / 2

    def _select_by_flip(self, variants: Array, flips: Array | int) -> Array:
        """Return, per axis, `variants[1]` where `flips` mirrors that axis, else `variants[0]`."""
        return np.where(get_mirrored_axes(np.asarray(flips)), variants[1], variants[0])

    def compute_centres(self, corners: Array, flips: Array | int = 0) -> Array:
        """Return the centers, (macros, 2), of macros that have these `corners` and `flips`."""
        offsets = self._select_by_flip(self._min_offsets, flips)
        lower_left = self.origin + corners * self.pitch + offsets
        if not self.has_constant_offsets:
            period = self._select_by_flip(self.macro_orientations.track_period, flips)
            phase = self._select_by_flip(self.macro_orientations.track_phase, flips)
            nonzero_period = np.where(period, period, 1)
            period_counts = np.ceil((lower_left - phase) / nonzero_period - _TRACK_TOLERANCE)
            lower_left = np.where(period, phase + period_counts * period, lower_left)
        return lower_left + self.sizes / 2

    def compute_corners(self, centres: Array, flips: Array | int = 0) -> Array:
        """Return the unrounded corners, (macros, 2), of macros with these `centres` and `flips`."""
        offsets = self._select_by_flip((self._min_offsets + self._max_offsets) / 2, flips)
        return (centres - self.sizes / 2 - offsets - self.origin) / self.pitch

    @cached_property
    def obstacles(self) -> Array:
        """(n, 4) int64 col0, row0, col1, row1: the cells that no footprint may overlap."""
        obstacle_boxes = _compute_obstacle_boxes(self.design)
        box_corners = (obstacle_boxes.reshape(-1, 2, 2) - self.origin) / self.pitch
        low = np.clip(np.floor(box_corners[:, 0] + RELATIVE_TOLERANCE), 0, self.cell_counts)
        high = np.clip(np.ceil(box_corners[:, 1] - RELATIVE_TOLERANCE), 0, self.cell_counts)
        return np.hstack([low, high]).astype(np.int64)[(low < high).all(axis=1)]

    @cached_property
    def position_bounds(self) -> PositionBounds:
        """The position bounds of the macros."""
        return self.compute_position_bounds(np.zeros(0, int), np.zeros((0, 2)))

    def compute_position_bounds(
        self, soft_region_indices: Array, soft_sizes: Array
    ) -> PositionBounds:
        """Return the position bounds of the macros, followed by those of some soft nodes.

        Args:
            soft_region_indices: (n,), the region that must contain each soft node's center.
            soft_sizes: (n, 2), the soft nodes' widths and heights, in the design's units.
        """
        design = self.design
        footprints = np.vstack([self.footprints, count_spanned_cells(soft_sizes, self.pitch)])
        low = np.zeros_like(footprints)
        high = self.cell_counts - footprints
        class_index = np.zeros(len(low), np.int64)
        keepouts_by_class = [np.zeros((0, 4), np.int64)]

        if design.floorplan.regions:
            # The part of each footprint that must be inside the region, relative to its corner.
            macro_boxes = np.hstack(
                [self._min_offsets.min(axis=0), self._max_offsets.max(axis=0) + self.sizes]
            )
            inner_boxes = np.vstack([macro_boxes, np.tile(soft_sizes / 2, 2)])
            region_indices = np.append(
                design.rules.region_index[design.macros], soft_region_indices
            )
            class_keys = np.column_stack([region_indices, inner_boxes, footprints])
            _, first_nodes, class_index = np.unique(
                class_keys, axis=0, return_index=True, return_inverse=True
            )
            class_index = class_index.ravel()
            keepouts_by_class = []
            for index, node in enumerate(first_nodes):
                corner_range, illegal_corners = self._compute_region_corners(
                    region_indices[node], inner_boxes[node], high[node]
                )
                low[class_index == index] = corner_range[:2]
                high[class_index == index] = corner_range[2:]
                # Convert ranges of illegal corners to boxes that the footprint must not overlap.
                keepouts_by_class.append(illegal_corners + np.append(footprints[node] - 1, (0, 0)))

        keepout_start = compute_csr_offsets([len(boxes) for boxes in keepouts_by_class])
        stride = np.ones_like(low)
        if self._array_constraints is not None:
            macro_count = len(self._array_constraints)
            stride[:macro_count] = self._array_constraints[:, :2]
            low[:macro_count] += self._array_constraints[:, 2:]
        high = high - (high - low) % stride
        return PositionBounds(
            low, high, stride, class_index, keepout_start, np.vstack(keepouts_by_class)
        )

    def _compute_region_corners(
        self, region_index: int, inner_box: Array, max_corner: Array
    ) -> tuple[Array, Array]:
        """Find the corners at which a node satisfies the constraints of its region.

        Args:
            region_index: the node's region, or 0.
            inner_box: (4,), the box that must be inside the region, relative to the corner.
            max_corner: (2,), the maximum corner at which the footprint is inside the grid.

        Returns:
            The inclusive range of corners, (4,) int64, and the half-open ranges of illegal corners
            within it, (n, 4) int64.
        """
        rules = self.design.rules
        origin = np.tile(self.origin, 2)
        pitch = np.tile(self.pitch, 2)
        corner_range = (rules.compute_region_bounds(region_index) - origin - inner_box) / pitch
        low = np.maximum(np.ceil(corner_range[:2] - _REGION_TOLERANCE), 0)
        high = np.minimum(np.floor(corner_range[2:] + _REGION_TOLERANCE), max_corner)

        illegal_ranges = (
            rules.compute_keepout_boxes(region_index) - origin - np.roll(inner_box, 2)
        ) / pitch
        start = np.maximum(np.floor(illegal_ranges[:, :2] + _REGION_TOLERANCE) + 1, low)
        end = np.minimum(np.ceil(illegal_ranges[:, 2:] - _REGION_TOLERANCE), high + 1)
        illegal_corners = np.hstack([start, end])[(start < end).all(axis=1)]
        return np.append(low, high).astype(np.int64), illegal_corners.astype(np.int64)


def _compute_obstacle_boxes(design: Design) -> Array:
    """Return the boxes, (n, 4), that the margins of a movable macro of `design` must avoid."""
    floorplan = design.floorplan
    if not floorplan.macro_rules:
        return design.obstacles
    fixed_boxes, nodes = design.fixed_solids
    is_macro = design.kind[nodes, None] == Kind.MACRO
    margins = is_macro * design.rules.compute_margins(nodes, design.orientation[nodes])
    blockages = expand_boxes(design.blockages[:, :4], floorplan.sliver / 2)
    return np.vstack(
        [
            expand_boxes(fixed_boxes, margins),
            blockages,
            floorplan.avoided,
            design.rules.io_channel_boxes,
        ]
    )
