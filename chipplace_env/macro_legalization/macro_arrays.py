"""Alignment of identical macros in regular rows and columns, as in a manual memory floorplan."""

import numpy as np

from ..core.geometry import Array
from .fine_grid import is_packable
from .placement_grid import PlacementGrid

_MIN_GROUP_SIZE = 6  # Smaller groups of identical macros are not aligned.


def align_macro_arrays(grid: PlacementGrid, corners: Array) -> PlacementGrid:
    """Return a copy of `grid` that restricts each group of identical macros to a regular array.

    A group is the macros with the same footprint and region. Its array is aligned as closely as
    possible with `corners`, (macros, 2). A group stays unrestricted if the macros would not pack.
    """
    grid = grid.with_array_constraints(None)
    footprints = grid.footprints
    bounds = grid.position_bounds
    # Stride 1 and offset 0 leave a macro unrestricted.
    constraints = np.hstack([np.ones_like(footprints), np.zeros_like(footprints)])
    group_keys = np.column_stack([bounds.class_index, footprints])
    group_index = np.unique(group_keys, axis=0, return_inverse=True)[1].ravel()
    group_areas = np.bincount(group_index, footprints.prod(axis=1))

    for group in np.argsort(-group_areas, kind="stable"):
        members = np.flatnonzero(group_index == group)
        if len(members) < _MIN_GROUP_SIZE:
            continue
        stride = footprints[members[0]]
        low = bounds.low[members[0]]
        high = bounds.high[members[0]]
        for offset in _list_array_offsets(corners[members], stride, low, high):
            trial_constraints = constraints.copy()
            trial_constraints[members] = np.append(stride, offset)
            if is_packable(grid.with_array_constraints(trial_constraints)):
                constraints = trial_constraints
                break
    return grid.with_array_constraints(constraints)


def _list_array_offsets(corners: Array, stride: Array, low: Array, high: Array) -> list[Array]:
    """Return the candidate offsets of one array from `low`, best first.

    Args:
        corners: (members, 2), the current corners of the group's macros.
        stride: (2,), the array's pitch, in cells.
        low: (2,), the minimum corner.
        high: (2,), the maximum corner.
    """
    # The circular mean of the corners modulo the stride.
    mean_angle = np.angle(np.exp(2j * np.pi * (corners - low) / stride).mean(axis=0))
    mean_offset = np.round(mean_angle / (2 * np.pi) * stride) % stride
    # A larger offset would lose an entire row or column of the array.
    max_offset = (high - low) % stride
    wraps_to_zero = mean_offset > (max_offset + stride) / 2
    nearest_offset = np.where(wraps_to_zero, 0, np.minimum(mean_offset, max_offset))
    return [nearest_offset, np.zeros_like(max_offset), max_offset]
