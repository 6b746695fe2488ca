"""Distinguishing row gaps that were cut for macros from gaps that define the core's shape.

A tool that cuts rows clears a macro's box plus one margin per axis, rounded outward to sites. It
also removes row fragments that would be too narrow to use. The margins are measured from the ends
of the remaining rows. Lengths are microns, and sides are ordered left, bottom, right, top.
"""

from typing import NamedTuple

import numpy as np

from ...core.geometry import (
    Array,
    compute_bounding_box,
    compute_overlap_mask,
    drop_empty_boxes,
    expand_boxes,
    subtract_boxes,
)

_SITE_TOLERANCE = 1e-6  # floating-point error, in sites


class PlacedMacros(NamedTuple):
    """Macro rectangles. A rectilinear macro has one entry for each rectangle that tiles it.

    Attributes:
        bodies: (macros, 4) boxes, without halos.
        halos: (macros, 4) the halo on each side.
        is_movable: (macros,) bool.
    """

    bodies: Array
    halos: Array
    is_movable: Array


class CutScale(NamedTuple):
    """The granularity of row cuts.

    Attributes:
        site_size: (2,) the site width and the row height.
        min_fragment_size: (2,) a cut also removes fragments narrower or shorter than this.
    """

    site_size: Array
    min_fragment_size: Array


def find_cut_area(
    rows: Array, blockages: Array, macros: PlacedMacros, scale: CutScale, die: Array
) -> Array:
    """Return (n, 4) boxes that cover the gaps which were cut into the rows for movable macros.

    Args:
        rows: (rows, 4) boxes of the existing rows.
        blockages: (blockages, 4) hard blockages, which are never part of the result.
        macros: all placed macros. Those that overlap a row by more than a site are not cut.
        scale: the granularity of cuts.
        die: (4,) the die's bounding box.
    """
    insets = np.minimum(scale.site_size, (macros.bodies[:, 2:] - macros.bodies[:, :2]) / 4)
    interiors = expand_boxes(macros.bodies, -np.tile(insets, 2))
    is_cut = np.array(
        [not compute_overlap_mask(rows, interior).any() for interior in interiors], bool
    )
    macros = PlacedMacros(*(values[is_cut] for values in macros))
    if not macros.is_movable.any():
        return np.zeros((0, 4))
    cuts = expand_boxes(macros.bodies, _measure_margins(rows, blockages, macros, interiors[is_cut]))
    core = _extend_core(
        compute_bounding_box(rows), np.vstack([cuts, blockages]), macros, scale, die
    )
    core_notches = _find_wide_gaps(
        core, np.vstack([rows, blockages, cuts]), scale.min_fragment_size
    )
    cut_neighborhoods = expand_boxes(cuts[macros.is_movable], np.tile(scale.min_fragment_size, 2))
    fixed_cuts = cuts[~macros.is_movable]
    excluded = [rows, blockages, core_notches, fixed_cuts, subtract_boxes(core, cut_neighborhoods)]
    return subtract_boxes(core, np.vstack(excluded))


def _measure_distances(boxes: Array, macro_box: Array, interior: Array) -> Array:
    """Return the (4,) distances from the sides of `macro_box` to the nearest of (n, 4) `boxes`.

    Only boxes that face the (4,) `interior` of the macro count. Without one, the distance is inf.
    """
    distances = np.zeros(4)
    for axis in range(2):
        cross_axis = 1 - axis
        facing_boxes = boxes[
            (boxes[:, cross_axis] < interior[2 + cross_axis])
            & (boxes[:, 2 + cross_axis] > interior[cross_axis])
        ]
        lower_edges = facing_boxes[facing_boxes[:, 2 + axis] <= interior[axis], 2 + axis]
        upper_edges = facing_boxes[facing_boxes[:, axis] >= interior[2 + axis], axis]
        distances[axis] = macro_box[axis] - lower_edges.max(initial=-np.inf)
        distances[2 + axis] = upper_edges.min(initial=np.inf) - macro_box[2 + axis]
    return np.maximum(distances, 0)


def _measure_margins(
    rows: Array, blockages: Array, macros: PlacedMacros, interiors: Array
) -> Array:
    """Return the (macros, 4) distances from each side of `macros` up to which `rows` were cut.

    `rows` and `blockages` are (n, 4) boxes. `interiors` are the (macros, 4) inset macro boxes.
    """

    def measure_macro_distances(boxes: Array) -> Array:
        """Return the (macros, 4) distances from each side of each macro to `boxes`."""
        return np.array(
            [
                _measure_distances(boxes, macro_box, interior)
                for macro_box, interior in zip(macros.bodies, interiors, strict=True)
            ]
        )

    row_distances = measure_macro_distances(rows)
    macro_distances = measure_macro_distances(macros.bodies)
    is_facing_row = row_distances < np.minimum(macro_distances, measure_macro_distances(blockages))
    measured_margins = np.where(is_facing_row, row_distances, np.inf)
    # A side that faces no row has the margin of the opposite side, of other macros, or of the
    # other axis.
    axis_margins = np.minimum(measured_margins[:, :2], measured_margins[:, 2:])
    for column in axis_margins.T:
        is_measured = np.isfinite(column)
        if is_measured.any():
            column[~is_measured] = np.median(column[is_measured])
    axis_margins = np.where(np.isinf(axis_margins), axis_margins[:, ::-1], axis_margins)
    axis_margins = np.nan_to_num(axis_margins, posinf=0)
    estimated_margins = np.maximum(np.tile(axis_margins, 2), macros.halos)
    is_enclosed = np.isfinite(measured_margins).all(axis=1, keepdims=True)
    margins = np.where(is_enclosed, measured_margins, estimated_margins)
    # A channel between two macros that has no rows, and is narrower than they are, was cut too.
    sizes = np.tile(macros.bodies[:, 2:] - macros.bodies[:, :2], 2)
    is_channel = (macro_distances < np.minimum(row_distances, sizes)) & macros.is_movable[:, None]
    return np.where(is_channel, np.maximum(macro_distances, margins), margins)


def _find_wide_gaps(area: Array, boxes: Array, minimum_size: Array) -> Array:
    """Return boxes for the parts of `area` outside `boxes` in which `minimum_size` fits.

    This is a morphological opening. `area` is (4,), `boxes` is (n, 4), and `minimum_size` is (2,).
    """
    radius = np.tile(minimum_size, 2) / 2
    eroded_area = drop_empty_boxes(expand_boxes(area, -radius)[None])
    if not len(eroded_area):
        return eroded_area
    return expand_boxes(subtract_boxes(eroded_area[0], expand_boxes(boxes, radius)), radius)


def _extend_core(
    core: Array, rowless_boxes: Array, macros: PlacedMacros, scale: CutScale, die: Array
) -> Array:
    """Return `core`, extended over movable macros that line an entire edge and leave no row there.

    Args:
        core: (4,) the bounding box of the rows.
        rowless_boxes: (n, 4) cuts and blockages. A side is extended only if they cover the added
            strip, apart from narrow fragments.
        macros: the macros whose rows were cut.
        scale: the core grows by multiples of its `site_size`.
        die: (4,) the limit of the extension.
    """
    macro_bounds = compute_bounding_box(
        expand_boxes(macros.bodies, macros.halos)[macros.is_movable]
    )
    for side, sign in enumerate((-1, -1, 1, 1)):
        step = scale.site_size[side % 2]
        required_steps = sign * (macro_bounds[side] - core[side]) / step
        available_steps = sign * (die[side] - core[side]) / step
        step_count = min(
            np.ceil(required_steps - _SITE_TOLERANCE), np.floor(available_steps + _SITE_TOLERANCE)
        )
        if step_count > 0:
            opposite_side = side ^ 2
            strip = core.copy()
            strip[side] = core[side] + sign * step * step_count
            strip[opposite_side] = core[side]
            min_gap_size = np.minimum(scale.min_fragment_size, (strip[2:] - strip[:2]) / 2)
            if not len(_find_wide_gaps(strip, rowless_boxes, min_gap_size)):
                core = compute_bounding_box(np.vstack([core, strip]))
    return core
