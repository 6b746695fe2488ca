"""Necessary conditions for a design to have a legal placement.

Each `describe_*` function returns the cause of an infeasibility with its numbers, or "" if it finds
none. An empty result does not prove that the design is feasible.
"""

import numpy as np

from ..core.design import Design
from ..core.geometry import RELATIVE_TOLERANCE, Array, compute_total_area, subtract_boxes
from .legalizer import legalize_corners
from .placement_grid import MacroOrientations, PlacementGrid


def describe_canvas_infeasibility(macro_orientations: MacroOrientations) -> str:
    """Check that the padded macros of `macro_orientations` fit the canvas, singly and in area."""
    design = macro_orientations.design
    padded_sizes = macro_orientations.padded_sizes
    canvas_size = design.extent + design.floorplan.tolerance
    is_too_large = (padded_sizes > canvas_size).any(axis=1)
    if is_too_large.any():
        return f"macro {design.names[design.macros[is_too_large.argmax()]]!r} fits nowhere"
    utilization = padded_sizes.prod(axis=1).sum() / canvas_size.prod()
    return f"the macros need {utilization:.0%} of the canvas" if utilization > 1 else ""


def describe_area_infeasibility(design: Design) -> str:
    """Check that the core of `design`, and then each region, has the free area for its nodes."""
    rules = design.rules
    regions = design.floorplan.regions
    halos = rules.get_halos(design.macros, np.zeros(len(design.macros), np.int8))
    macro_sizes = design.size[design.macros]
    padded_sizes = macro_sizes + halos[:, :2] + halos[:, 2:]
    all_nodes = np.ones(len(design.names), bool)
    cause = _describe_area_deficit(design, "the core", np.zeros((0, 4)), all_nodes, padded_sizes)
    if cause or not regions:
        return cause

    is_fence = np.array([False, *(region.kind == "fence" for region in regions)])
    for region_index in range(len(is_fence)):
        # The area outside the fences must hold every node that is not a member of one.
        is_member = (
            rules.region_index == region_index if region_index else ~is_fence[rules.region_index]
        )
        description = rules.describe_region(region_index)
        keepouts = rules.compute_keepout_boxes(region_index)
        cause = _describe_area_deficit(design, description, keepouts, is_member, macro_sizes)
        if cause:
            return cause
    return ""


def _describe_area_deficit(
    design: Design, description: str, keepouts: Array, is_member: Array, macro_sizes: Array
) -> str:
    """Check that one part of the core has the free area for its macros and cells.

    Args:
        design: the design.
        description: the name of the part, for the message.
        keepouts: (n, 4), the boxes that are outside the part.
        is_member: (nodes,) bool, the nodes that it must hold.
        macro_sizes: (macros, 2), the size to count for each movable macro.
    """
    blocked_boxes = np.vstack([design.obstacles, keepouts])
    free_area = compute_total_area(subtract_boxes(np.array(design.canvas), blocked_boxes))
    macro_area = macro_sizes[is_member[design.macros]].prod(axis=1).sum()
    cell_area = design.size[design.floating[is_member[design.floating]]].prod(axis=1).sum()
    required_area = macro_area + cell_area
    if required_area > free_area * (1 + RELATIVE_TOLERANCE):
        utilization = f" ({required_area / free_area:.1%} utilization)" if free_area else ""
        return (
            f"{description} has a free area of {free_area:.10g}, and needs {required_area:.10g}"
            f"{utilization}: {macro_area:.10g} for macros and {cell_area:.10g} for cells"
        )
    return ""


def find_unplaceable_macros(grid: PlacementGrid) -> Array:
    """Return (macros,) bool: whether each macro has no legal position on `grid`, even alone."""
    group_keys = np.column_stack([grid.position_bounds.class_index, grid.footprints])
    _, first_macros, group_index = np.unique(
        group_keys, axis=0, return_index=True, return_inverse=True
    )
    target_corners = np.zeros(grid.sizes.shape)
    is_unplaceable = [
        legalize_corners(grid, target_corners, macro[None]) is None for macro in first_macros
    ]
    return np.array(is_unplaceable)[group_index.ravel()]


def describe_shape_infeasibility(grid: PlacementGrid) -> str:
    """Check that each macro fits on `grid`, and that each region can hold all macros of a size."""
    design = grid.design
    bounds = grid.position_bounds
    footprints = grid.footprints
    region_indices = design.rules.region_index[design.macros]

    is_unplaceable = find_unplaceable_macros(grid)
    if is_unplaceable.any():
        macro = int(is_unplaceable.argmax())
        region = _format_region(design, region_indices[macro])
        return f"macro {_format_macro(grid, macro)} fits nowhere in {region}"

    group_keys = np.column_stack([region_indices, footprints])
    for macro in np.unique(group_keys, axis=0, return_index=True)[1]:
        # The macros of this region that are at least as wide and as tall as this one.
        is_counted = region_indices == region_indices[macro]
        is_counted &= (footprints >= footprints[macro]).all(axis=1)
        low = bounds.low[is_counted].min(axis=0)
        high = (bounds.high + footprints)[is_counted].max(axis=0)
        capacity = ((high - low) // footprints[macro]).prod()
        if is_counted.sum() > capacity:
            return (
                f"{_format_region(design, region_indices[macro])} can hold only {capacity} of the "
                f"{is_counted.sum()} macros that are as large as {_format_macro(grid, macro)}"
            )
    return ""


def _format_macro(grid: PlacementGrid, macro: int) -> str:
    """Return the name, size and padded size of the macro with index `macro` on `grid`."""
    name = grid.design.names[grid.design.macros[macro]]
    width, height = grid.sizes[macro]
    padded_width, padded_height = grid.macro_orientations.padded_sizes[macro]
    return (
        f"{name!r} ({width:g} x {height:g}, "
        f"or {padded_width:g} x {padded_height:g} with halo and channels)"
    )


def _format_region(design: Design, region_index: int) -> str:
    """Return the name and bounding size of the region `region_index` of `design`."""
    x0, y0, x1, y1 = design.rules.compute_region_bounds(region_index)
    return f"{design.rules.describe_region(region_index)} ({x1 - x0:g} x {y1 - y0:g})"
