"""Macros as integer boxes on a placement grid, where overlap and legality are exact.

A `boxes` array is (4, boxes) int32, with the rows x0, y0, x1 and y1 in grid steps. Its columns are
the movable nodes, followed by the obstacles.
"""

from typing import NamedTuple

import numpy as np

from chipplace_env.core.design import Placement
from chipplace_env.core.errors import ChipplaceError
from chipplace_env.core.geometry import Array
from chipplace_env.jit.decorators import inline_kernel, sum_kernel
from chipplace_env.macro_legalization.feasibility import (
    describe_canvas_infeasibility,
    describe_shape_infeasibility,
)
from chipplace_env.macro_legalization.fine_grid import build_fine_grid
from chipplace_env.macro_legalization.legalizer import legalize_corners
from chipplace_env.macro_legalization.placement_grid import (
    MacroOrientations,
    PlacementGrid,
    PositionBounds,
)
from chipplace_env.problem.problem import Problem


class FenceKeepouts(NamedTuple):
    """The keepout boxes that fence regions impose on groups of movable nodes.

    Attributes:
        group_index: (movable nodes,) the group of each node.
        keepout_start: (groups + 1,) offsets into `keepout_boxes`.
        keepout_boxes: (keepouts, 4) x0, y0, x1 and y1, in grid steps.
    """

    group_index: Array
    keepout_start: Array
    keepout_boxes: Array


def get_fence_keepouts(position_bounds: PositionBounds) -> FenceKeepouts:
    """Return the keepout arrays of `position_bounds`."""
    return FenceKeepouts(
        position_bounds.class_index, position_bounds.keepout_start, position_bounds.keepout_boxes
    )


def build_free_placement_grid(problem: Problem, orientation: Array | None = None) -> PlacementGrid:
    """Build the fine placement grid on which off-grid agents approximate real coordinates.

    Args:
        problem: Provides the design and the default macro orientations.
        orientation: (macros,) orientations to use instead, where they are allowed and provided that
            the macros then fit.

    Raises:
        ChipplaceError: If the macros do not fit on the canvas.
    """
    design = problem.design
    default_orientations = problem.poses
    if orientation is not None and not design.unit_grid:
        locked = default_orientations.is_flip_locked
        is_allowed = design.rules.is_orientation_allowed(design.macros, orientation) & ~locked
        orientation = np.where(is_allowed, orientation, default_orientations.orientation)
        requested_orientations = MacroOrientations(design, orientation, locked)
        if not describe_canvas_infeasibility(requested_orientations):
            grid = build_fine_grid(requested_orientations)
            if not (design.floorplan.macro_rules and describe_shape_infeasibility(grid)):
                return grid
    if cause := describe_canvas_infeasibility(default_orientations):
        raise ChipplaceError(f"{design.name}: {cause}; enlarge the canvas or reduce the halo")
    return build_fine_grid(default_orientations)


def legalize_placement(grid: PlacementGrid, corners: Array, placement: Placement) -> bool:
    """Move the macros of `placement`, in place, to legal positions on `grid` near `corners`.

    `corners` is (macros, 2) lower-left corners in grid steps.

    Returns:
        Whether legalization succeeded. If not, `placement` is unchanged.
    """
    legal_corners = legalize_corners(grid, corners)
    if legal_corners is not None:
        macros = placement.design.macros
        flips = grid.macro_orientations.compute_nearest_flips(placement.orientation[macros])
        placement.centre[macros] = grid.compute_centres(legal_corners, flips)
    return legal_corners is not None


@sum_kernel
def compute_overlap_cost(
    boxes: Array, penalties: Array, soft_range: tuple[int, int], box_index: int, box_penalty: float
) -> float:
    """Return the sum, over all other boxes, of overlap depth times the two boxes' summed penalties.

    The overlap depth is the shortest move along one axis, in grid steps, that separates two boxes.

    Args:
        boxes: (4, boxes) int32.
        penalties: (boxes,) float32 overlap penalties per grid step.
        soft_range: The half-open index range of the boxes to ignore.
        box_index: The box to evaluate.
        box_penalty: The penalty to use for that box.
    """
    x0, y0 = boxes[0, box_index], boxes[1, box_index]
    x1, y1 = boxes[2, box_index], boxes[3, box_index]
    penalty = np.float32(box_penalty)
    total = np.float32(0)
    zero = np.float32(0)
    for segment in range(2):  # The boxes before `soft_range`, and those after it.
        start, end = (soft_range[1], len(penalties)) if segment else (0, soft_range[0])
        for offset in range(end - start):
            j = np.uint64(start + offset)
            depth_x = min(
                np.float32(np.int32(x1 - boxes[0, j])), np.float32(np.int32(boxes[2, j] - x0))
            )
            depth_y = min(
                np.float32(np.int32(y1 - boxes[1, j])), np.float32(np.int32(boxes[3, j] - y0))
            )
            total += (
                max(min(depth_x, depth_y), zero) * (penalty + penalties[j])
                if start + offset != box_index
                else zero
            )
    return float(total)


@inline_kernel
def compute_fence_violation(fences: FenceKeepouts, boxes: Array, box_index: int) -> float:
    """Return the total depth, in grid steps, of `boxes[:, box_index]` in its `fences` keepouts."""
    total = 0.0
    group = fences.group_index[box_index]
    keepouts = fences.keepout_boxes[fences.keepout_start[group] : fences.keepout_start[group + 1]]
    for keepout in keepouts:
        depth_x = min(boxes[2, box_index] - keepout[0], keepout[2] - boxes[0, box_index])
        depth = min(depth_x, boxes[3, box_index] - keepout[1], keepout[3] - boxes[1, box_index])
        total += max(depth, 0)
    return total


@inline_kernel
def compute_violation_depth(
    boxes: Array,
    fences: FenceKeepouts,
    zero_penalties: Array,
    soft_range: tuple[int, int],
    box_index: int,
) -> float:
    """Return the total depth, in grid steps, of `boxes[:, box_index]` in other boxes and `fences`.

    The boxes in `soft_range` are ignored. `zero_penalties` is (boxes,) float32 zeros, passed in
    because a kernel cannot allocate.
    """
    overlap_depth = compute_overlap_cost(boxes, zero_penalties, soft_range, box_index, 1.0)
    return overlap_depth + compute_fence_violation(fences, boxes, box_index)


def compute_base_penalties(sensitivity: Array) -> Array:
    """Return each node's (nodes,) overlap penalty per unit of length, before any schedule.

    It exceeds the node's `sensitivity`, the cost change per unit of displacement, by the mean of
    all nodes, so that a node without nets has a penalty too.
    """
    return sensitivity + (sensitivity.mean() or 1.0)
