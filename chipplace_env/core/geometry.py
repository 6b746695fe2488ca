"""Orientation transforms, and operations on axis-aligned boxes.

A box is (x0, y0, x1, y1). Per-side lengths are (left, bottom, right, top).
"""

import math
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]
Box = tuple[float, float, float, float]
Sides = tuple[float, float, float, float]

# An orientation code is an index into this tuple of DEF names. The transform first swaps x and y if
# SWAP_XY is set, and then negates x if FLIP_X is set and y if FLIP_Y is set.
ORIENTATIONS = ("N", "FN", "FS", "S", "FW", "W", "E", "FE")
ORIENTATION_CODES = {name: code for code, name in enumerate(ORIENTATIONS)}
ORIENTATION_COUNT = len(ORIENTATIONS)
FLIP_X = 1
FLIP_Y = 2
SWAP_XY = 4

# Differences below this fraction of the reference length are floating-point rounding error.
RELATIVE_TOLERANCE = 1e-9
_MAX_DENOMINATOR = 2**20  # Of the rational approximation to a ratio of two lengths.


def compute_oriented_sizes(sizes: Array, orientation: Array) -> Array:
    """Return `sizes`, (n, 2), with width and height swapped where `orientation`, (n,), says so."""
    return np.where((orientation >= SWAP_XY)[:, None], sizes[:, ::-1], sizes)


def compute_oriented_offsets(offsets: Array, orientation: Array) -> Array:
    """Return `offsets` from a node's center, (n, 2), transformed by `orientation`, (n,)."""
    signs = 1 - 2 * get_mirrored_axes(orientation)
    return compute_oriented_sizes(offsets, orientation) * signs


def compute_oriented_sides(sides: Array, orientation: Array) -> Array:
    """Return the per-side lengths `sides`, (n, 4), transformed by `orientation`, (n,)."""
    low = compute_oriented_sizes(sides[:, :2], orientation)
    high = compute_oriented_sizes(sides[:, 2:], orientation)
    is_mirrored = get_mirrored_axes(orientation)
    return np.hstack([np.where(is_mirrored, high, low), np.where(is_mirrored, low, high)])


def get_mirrored_axes(orientation: Array) -> Array:
    """Return (..., 2) integers: 1 where `orientation`, (...), negates x or y, and otherwise 0."""
    return np.stack([orientation & 1, (orientation >> 1) & 1], axis=-1)


def invert_orientation(orientation: Array) -> Array:
    """Return the inverse of each `orientation`. W and E swap; every other is self-inverse."""
    is_rotation = (orientation == ORIENTATION_CODES["W"]) | (orientation == ORIENTATION_CODES["E"])
    return np.where(is_rotation, orientation ^ (FLIP_X | FLIP_Y), orientation)


def make_centred_boxes(centres: Array, sizes: Array) -> Array:
    """Return the boxes, (n, 4), that have these `centres` and `sizes`, each (n, 2)."""
    return np.hstack([centres - sizes / 2, centres + sizes / 2])


def transform_boxes(boxes: ArrayLike, size: Array, centre: Array, orientation: int) -> Array:
    """Transform boxes from a node's local coordinates to design coordinates.

    Args:
        boxes: (n, 4), relative to the node's lower-left corner in orientation N.
        size: (2,), the node's width and height in orientation N.
        centre: (2,), the node's position.
        orientation: the node's orientation code.

    Returns:
        The transformed boxes, (n, 4).
    """
    offsets = np.reshape(boxes, (-1, 2)) - size / 2
    corners = centre + compute_oriented_offsets(offsets, np.full(len(offsets), orientation))
    return np.sort(corners.reshape(-1, 2, 2), axis=1).reshape(-1, 4)


def expand_boxes(boxes: Array, margins: Array | float) -> Array:
    """Return `boxes`, (n, 4), expanded by `margins`: one length, or one for each side."""
    return boxes + margins * np.array([-1, -1, 1, 1])


def compute_bounding_box(points: Array) -> Array:
    """Return the bounding box, (4,), of `points`, (n, 2), or of boxes, (n, 4)."""
    points = np.reshape(points, (-1, 2))
    return np.hstack([points.min(axis=0), points.max(axis=0)])


def compute_total_area(boxes: Array) -> float:
    """Return the sum of the areas of `boxes`, (n, 4)."""
    return float((boxes[:, 2:] - boxes[:, :2]).prod(axis=1).sum())


def drop_empty_boxes(boxes: Array) -> Array:
    """Return the rows of `boxes`, (n, 4 or more), that have a positive width and height."""
    return boxes[(boxes[:, 2:4] > boxes[:, :2]).all(axis=1)]


def compute_overlap_mask(boxes: Array, box: Array) -> Array:
    """Return (n,) bool: whether each of `boxes` overlaps `box`. Abutment does not count."""
    return np.asarray(((boxes[:, :2] < box[2:]) & (boxes[:, 2:4] > box[:2])).all(axis=1))


def decompose_polygon(polygon: Array) -> Array:
    """Decompose a rectilinear `polygon`, (vertices, 2), into disjoint boxes, (n, 4)."""
    next_vertices = np.roll(polygon, -1, axis=0)
    boxes = []
    for bottom, top in pairwise(np.unique(polygon[:, 1])):
        crosses_band = (polygon[:, 1] <= bottom) != (next_vertices[:, 1] <= bottom)
        edge_x = np.sort(polygon[crosses_band, 0])
        boxes += [(left, bottom, right, top) for left, right in edge_x.reshape(-1, 2)]
    return np.reshape(boxes, (-1, 4))


def count_spanned_cells(lengths: Array, pitch: Array | float) -> Array:
    """Return ceil(`lengths` / `pitch`) as int64, at least 1, ignoring rounding error."""
    return np.maximum(np.ceil(lengths / pitch - RELATIVE_TOLERANCE), 1).astype(np.int64)


def make_read_only_array(values: ArrayLike, dtype: DTypeLike) -> Array:
    """Return `values` as a read-only C-contiguous array of `dtype`.

    A writable array or a view is copied, so the caller can neither modify the result through its
    own array, nor finds that array made read-only.
    """
    array = np.asarray(values, dtype, order="C")
    if array.flags.writeable or not array.flags.owndata:
        array = array.copy()
    array.flags.writeable = False
    return array


def subtract_boxes(outer_box: Array, boxes: Array) -> Array:
    """Return disjoint boxes, (m, 4), that tile `outer_box`, (4,), minus `boxes`, (n, 4).

    A sweep line moves upwards through the horizontal bands between the boxes' edges. Gaps that are
    no larger than rounding error are omitted.
    """
    tolerance = RELATIVE_TOLERANCE * (outer_box[2:] - outer_box[:2]).max()
    boxes = boxes[np.argsort(boxes[:, 1])]
    boxes = np.clip(boxes, np.tile(outer_box[:2], 2), np.tile(outer_box[2:], 2))
    band_edges = np.unique(np.append(boxes[:, 1::2], outer_box[1::2]))
    started_counts = np.searchsorted(boxes[:, 1], band_edges[:-1] + tolerance).tolist()
    active_boxes = boxes[:0]  # The boxes that cross the current band.
    added_count = 0
    gaps: list[list[float]] = []
    previous_gaps: dict[tuple[float, float], list[float]] = {}  # Keyed by (left, right).
    bands = pairwise(band_edges.tolist())
    for (bottom, top), started_count in zip(bands, started_counts, strict=True):
        if top - bottom > tolerance:
            active_boxes = np.concatenate([active_boxes, boxes[added_count:started_count]])
            added_count = started_count
            active_boxes = active_boxes[active_boxes[:, 3] > top - tolerance]
            active_boxes = active_boxes[active_boxes[:, 0].argsort(kind="stable")]
            gap_lefts = np.maximum.accumulate(np.append(outer_box[0], active_boxes[:, 2]))
            gap_rights = np.append(active_boxes[:, 0], outer_box[2])
            intervals = np.column_stack([gap_lefts, gap_rights])
            current_gaps = {}
            for left, right in intervals[intervals[:, 1] - intervals[:, 0] > tolerance].tolist():
                if (left, right) not in previous_gaps:
                    gaps.append([left, bottom, right, top])
                # A gap with the same interval in the band below is extended upwards.
                gap = previous_gaps.get((left, right)) or gaps[-1]
                gap[3] = top
                current_gaps[left, right] = gap
            previous_gaps = current_gaps
    return np.reshape(gaps, (-1, 4))


def find_common_unit(lengths: Array, min_unit: float) -> float:
    """Return the greatest common divisor of the real `lengths`, or `min_unit` if that is larger."""
    max_length = float(lengths.max())
    common_denominator = 1
    for ratio in np.unique(lengths / max_length).tolist():
        fraction = Fraction(ratio).limit_denominator(_MAX_DENOMINATOR)
        common_denominator = math.lcm(common_denominator, fraction.denominator)
        if max_length / common_denominator < min_unit:
            return min_unit
    return max_length / common_denominator


def concatenate_ranges(starts: Array, lengths: Array) -> Array:
    """Return the concatenation of `range(start, start + length)` over `starts` and `lengths`."""
    output_ends = np.cumsum(lengths)
    total_length = output_ends[-1] if len(output_ends) else 0
    return np.arange(total_length) + np.repeat(starts + lengths - output_ends, lengths)
