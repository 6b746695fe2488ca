"""Macro legalization: moving macros to non-overlapping grid positions near their current ones."""

import numpy as np

from ..core.geometry import Array
from ..jit.decorators import inline_kernel, kernel
from .placement_grid import PlacementGrid

# The factors by which successive attempts scale the target corners towards the grid's origin.
_COMPACTION_SCALES = (1.0, 0.9, 0.7, 0.4, 0.0)

# Search radii, in multiples of the grid's longer side.
_EXHAUSTIVE_RADIUS_FACTOR = 2  # Beyond this, every candidate row is tried.
_MAX_RADIUS_FACTOR = 4  # Beyond this, legalization fails.
# Below the exhaustive radius, every k-th candidate row is tried among n nearby boxes, where k is
# the smaller of n^2 / _ROW_SCAN_BUDGET and n / _MIN_SAMPLE_DIVISOR, made odd.
_ROW_SCAN_BUDGET = 10_000
_MIN_SAMPLE_DIVISOR = 8
_INFINITE_DISTANCE = 1 << 62

# The constraint table has one row for each box. Column 0 is the node class that the box excludes,
# or -1 for all. For a macro, the other columns are its class and its low, high and stride pairs.
_CONSTRAINT_COLUMN_COUNT = 8


def build_grid_boxes(corners: Array, footprints: Array, grid: PlacementGrid) -> Array:
    """Return (4, boxes) int32 x0, y0, x1, y1: the movable nodes, then the obstacles of `grid`.

    `corners` and `footprints`, each (nodes, 2) in grid cells, give the movable nodes' boxes.
    """
    movable_boxes = np.hstack([corners, corners + footprints])
    return np.vstack([movable_boxes, grid.obstacles]).T.astype(np.int32, "C")


def remove_overlaps(grid: PlacementGrid, corners: Array) -> Array:
    """Round `corners`, (macros, 2), to cells of `grid`, preserving the macros' relative positions.

    Abutting macros overlap once their sizes are rounded up to cells. This shifts their neighbors to
    make space, where `legalize_corners` would move a macro out of the dense area altogether. The
    result can still have overlaps if there is not enough space.
    """
    footprints = grid.footprints
    obstacle_low, obstacle_high = np.split(grid.obstacles, 2, axis=1)
    obstacle_sizes = obstacle_high - obstacle_low
    exact_sizes = np.vstack([grid.macro_orientations.padded_sizes / grid.pitch, obstacle_sizes])
    rounded_sizes = np.vstack([footprints, obstacle_sizes])
    centres = np.vstack([corners, obstacle_low]) + exact_sizes / 2
    macro_count = len(corners)

    def shift_macros(axis: int, direction: int, start_positions: Array) -> Array:
        """Return `start_positions` along `axis`, shifted in `direction` until none overlaps."""
        positions = np.append(start_positions, obstacle_low[:, axis]).astype(float)
        order = np.argsort(centres[:, axis], kind="stable")[::direction].copy()
        lengths = rounded_sizes[:, axis].copy()
        _shift_along_axis(
            centres, exact_sizes, lengths, order, axis, direction, macro_count, positions
        )
        return positions[:macro_count]

    new_corners = np.empty(corners.shape)
    for axis in range(2):
        min_positions = shift_macros(axis, 1, np.zeros(macro_count))
        max_positions = shift_macros(axis, -1, grid.cell_counts[axis] - footprints[:, axis])
        targets = np.clip(corners[:, axis].round(), min_positions, max_positions)
        forward_positions = shift_macros(axis, 1, targets)
        backward_positions = shift_macros(axis, -1, targets)
        new_corners[:, axis] = (forward_positions + backward_positions) // 2
    return new_corners


@kernel
def _shift_along_axis(
    centres: Array,
    exact_sizes: Array,
    lengths: Array,
    order: Array,
    axis: int,
    direction: int,
    macro_count: int,
    positions: Array,
) -> None:
    """Shift each macro until it clears the preceding boxes that `axis` separates it from.

    A pair of boxes is separated along the axis on which the gap between them is larger.

    Args:
        centres: (boxes, 2), the original centers, in cells.
        exact_sizes: (boxes, 2), the unrounded sizes, in cells.
        lengths: (boxes,), the rounded sizes along `axis`.
        order: (boxes,), the box indices sorted along `direction`.
        axis: 0 for x, 1 for y.
        direction: 1 or -1.
        macro_count: the number of macros, which come before the obstacles.
        positions: (boxes,), the low edges along `axis`, updated in place.
    """
    for rank in range(len(order)):
        i = order[rank]
        predecessor_count = rank if i < macro_count else 0  # Obstacles do not move.
        for j in order[:predecessor_count]:
            gap_x = abs(centres[i, 0] - centres[j, 0]) - (exact_sizes[i, 0] + exact_sizes[j, 0]) / 2
            gap_y = abs(centres[i, 1] - centres[j, 1]) - (exact_sizes[i, 1] + exact_sizes[j, 1]) / 2
            if (gap_y > gap_x) == axis:
                if direction > 0:
                    positions[i] = max(positions[i], positions[j] + lengths[j])
                else:
                    positions[i] = min(positions[i], positions[j] - lengths[i])


def legalize_corners(
    grid: PlacementGrid, corners: Array, macro_subset: Array | None = None
) -> Array | None:
    """Legalize macros greedily: each in turn takes the free position nearest its target.

    Members of regions go first, and within each group the largest go first. If the free area
    becomes too fragmented, it retries with the targets compacted towards the origin.

    Args:
        grid: the placement grid.
        corners: (macros, 2), the target (col, row) of each macro.
        macro_subset: if set, the indices of the only macros to place. The others are ignored.

    Returns:
        The legal corners of the placed macros in index order, (n, 2) int64, or None on failure.
    """
    design = grid.design
    footprints = grid.footprints
    bounds = grid.position_bounds
    has_no_region = design.rules.region_index[design.macros] == 0
    order = np.lexsort((-footprints.prod(axis=1), has_no_region))
    if macro_subset is not None:
        order = order[np.isin(order, macro_subset)]

    fixed_boxes = np.vstack([grid.obstacles, bounds.keepout_boxes])
    fixed_count = len(fixed_boxes)
    constraints = np.full((fixed_count + len(order), _CONSTRAINT_COLUMN_COUNT), -1)
    keepout_classes = np.arange(len(bounds.keepout_start) - 1).repeat(np.diff(bounds.keepout_start))
    constraints[len(grid.obstacles) : fixed_count, 0] = keepout_classes
    macro_constraints = np.column_stack(
        [bounds.class_index, bounds.low, bounds.high, bounds.stride]
    )
    constraints[fixed_count:, 1:] = macro_constraints[order]

    scales = _COMPACTION_SCALES if corners.any() else (0.0,)
    for scale in scales:
        targets = bounds.snap_corners(corners * scale)[order]
        macro_boxes = np.hstack([targets, targets + footprints[order]])
        boxes = np.vstack([fixed_boxes, macro_boxes]).astype(np.int64)
        sorted_by_left, nearby = np.zeros((2, len(boxes)), np.int64)
        if _legalize_boxes(
            boxes, constraints, fixed_count, grid.cell_counts, sorted_by_left, nearby
        ):
            return boxes[fixed_count:, :2][np.argsort(order)]
    return None


@kernel
def _legalize_boxes(
    boxes: Array,
    constraints: Array,
    fixed_count: int,
    cell_counts: Array,
    sorted_by_left: Array,
    nearby: Array,
) -> bool:
    """Move each box in turn to the nearest position clear of earlier boxes. Return success.

    Args:
        boxes: (boxes, 4) int64 in cells, updated in place.
        constraints: (boxes, 8), the constraint table.
        fixed_count: the number of leading boxes that do not move.
        cell_counts: (2,), the grid's columns and rows.
        sorted_by_left: (boxes,) scratch space, for the placed boxes sorted by left edge.
        nearby: (boxes,) scratch space for `_find_nearest_free_corner`.
    """
    for index in range(len(boxes)):
        width = boxes[index, 2] - boxes[index, 0]
        height = boxes[index, 3] - boxes[index, 1]
        x = boxes[index, 0] if index < fixed_count else -1
        y = boxes[index, 1]
        radius = 0
        while x < 0:
            if radius > _MAX_RADIUS_FACTOR * max(cell_counts[0], cell_counts[1]):
                return False
            x, y = _find_nearest_free_corner(
                boxes, constraints, index, cell_counts, radius, sorted_by_left, nearby
            )
            radius = 2 * radius if radius else max(min(width, height) // 2, 1)
        boxes[index, 0] = x
        boxes[index, 1] = y
        boxes[index, 2] = x + width
        boxes[index, 3] = y + height

        rank = index  # One step of an insertion sort.
        while rank and boxes[sorted_by_left[rank - 1], 0] > x:
            sorted_by_left[rank] = sorted_by_left[rank - 1]
            rank -= 1
        sorted_by_left[rank] = index
    return True


@inline_kernel
def _find_nearest_free_corner(
    boxes: Array,
    constraints: Array,
    index: int,
    cell_counts: Array,
    radius: int,
    sorted_by_left: Array,
    nearby: Array,
) -> tuple[int, int]:
    """Return the nearest (col, row) at which a box overlaps no earlier box, or (-1, -1).

    Args:
        boxes: (boxes, 4) int64 in cells.
        constraints: (boxes, 8), the constraint table.
        index: the box to place. Its current position is the target.
        cell_counts: (2,), the grid's columns and rows.
        radius: the maximum displacement along each axis, in cells.
        sorted_by_left: the indices of the earlier boxes, sorted by left edge.
        nearby: (boxes,) scratch space, for the boxes that intersect the search window.
    """
    x = boxes[index, 0]
    y = boxes[index, 1]
    width = boxes[index, 2] - x
    height = boxes[index, 3] - y
    class_index, min_x, min_y, max_x, max_y, stride_x, stride_y = constraints[index, 1:]
    left = max(x - radius, min_x)
    right = min(x + radius, max_x)
    bottom = max(y - radius, min_y)
    top = min(y + radius, max_y)

    nearby_count = 0
    for other in sorted_by_left[:index]:
        if boxes[other, 0] >= right + width:
            break
        applies_to_class = constraints[other, 0] < 0 or constraints[other, 0] == class_index
        if (
            applies_to_class
            and boxes[other, 2] > left
            and boxes[other, 3] > bottom
            and boxes[other, 1] < top + height
        ):
            nearby[nearby_count] = other
            nearby_count += 1

    # In a dense area, trying every candidate row would take cubic time in total, so rows are
    # sampled until the last attempt. An odd step alternates between top and bottom edges.
    if radius > _EXHAUSTIVE_RADIUS_FACTOR * max(cell_counts[0], cell_counts[1]):
        candidate_step = 1
    else:
        candidate_step = (nearby_count * nearby_count // _ROW_SCAN_BUDGET) | 1
    candidate_step = min(candidate_step, (nearby_count // _MIN_SAMPLE_DIVISOR) | 1)

    best_corner = (-1, -1)
    best_squared_distance = _INFINITE_DISTANCE
    for candidate in range(-1, 2 * nearby_count, candidate_step):
        # The target row itself, and then the rows that abut each nearby box from below and above.
        box = boxes[nearby[max(candidate, 0) // 2]]
        if candidate < 0:
            row = y
        elif candidate & 1:
            row = box[3]
            row += (y - row) % stride_y
        else:
            row = box[1] - height
            row -= (row - y) % stride_y
        if not bottom <= row <= top or (row - y) ** 2 >= best_squared_distance:
            continue

        # Scan the free intervals of corners along this row, from left to right.
        interval_start = left
        for rank in range(nearby_count + 1):
            box = boxes[nearby[min(rank, len(nearby) - 1)]]
            if rank == nearby_count or (box[1] < row + height and box[3] > row):
                interval_end = right if rank == nearby_count else min(box[0] - width, right)
                first_col = interval_start + (x - interval_start) % stride_x
                last_col = interval_end - (interval_end - x) % stride_x
                col = min(max(x, first_col), last_col)
                if interval_start <= col:
                    squared_distance = (col - x) ** 2 + (row - y) ** 2
                    if squared_distance < best_squared_distance:
                        best_corner = (col, row)
                        best_squared_distance = squared_distance
                interval_start = max(interval_start, box[2])
    return best_corner
