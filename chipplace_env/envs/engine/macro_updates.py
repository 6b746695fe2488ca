"""Kernels that add a macro to an episode's occupancy grid and nets, or remove it.

`arrays` is the stacked designs, `state` is the batch of episodes, and `env_index` selects one.
"""

import numpy as np

from ...core.geometry import Array
from ...jit.decorators import inline_kernel
from ...problem.occupancy import fill_corner_mask, intersect_masks, mark_free, mark_occupied
from .design_arrays import DesignArrays, RefinementArrays
from .features import STATIC_FEATURE_COUNT
from .state import State

# Column indices among the dynamic node features. Each y column follows its x column.
_PLACED_FEATURE = 0
_POSITION_FEATURE = 1
_FLIP_FEATURE = 3


@inline_kernel
def get_pin_offset_bounds(
    pin_groups: Array, group: int, axis: int, is_mirrored: int, mirror_offset: float
) -> tuple[float, float]:
    """Return the minimum and maximum offset on `axis` of `pin_groups[group]`, in cells.

    If `is_mirrored`, each offset is replaced by `mirror_offset` minus that offset.
    """
    if is_mirrored:
        return (
            mirror_offset - pin_groups[group, axis, 1],
            mirror_offset - pin_groups[group, axis, 0],
        )
    return pin_groups[group, axis, 0], pin_groups[group, axis, 1]


@inline_kernel
def _get_pin_bounds(
    arrays: DesignArrays, state: State, env_index: int, macro: int, group: int, axis: int
) -> tuple[float, float]:
    """Return the minimum and maximum coordinate on `axis` of pin group `group`, in cells.

    `macro` has the group. Its position is row `env_index` of `state`, and its pins are in `arrays`.
    """
    slot = state.slot[env_index]
    corner = state.corner[env_index, macro, axis]
    is_mirrored = state.flip[env_index, macro] >> axis & 1
    mirror_offset = arrays.mirror_offset[slot, macro, axis]
    min_offset, max_offset = get_pin_offset_bounds(
        arrays.pin_groups[slot], group, axis, is_mirrored, mirror_offset
    )
    return corner + min_offset, corner + max_offset


@inline_kernel
def occupy_cells(arrays: DesignArrays, state: State, env_index: int, macro: int) -> None:
    """Mark the footprint of `macro` in `arrays` as occupied in row `env_index` of `state`."""
    corner = state.corner[env_index, macro]
    footprint = arrays.footprint[state.slot[env_index], macro]
    mark_occupied(
        state.free_run_lengths[env_index], corner[1], corner[0], footprint[0], footprint[1]
    )


@inline_kernel
def release_cells(arrays: DesignArrays, state: State, env_index: int, macro: int) -> None:
    """Mark the footprint of `macro` in `arrays` as free in row `env_index` of `state`."""
    corner = state.corner[env_index, macro]
    footprint = arrays.footprint[state.slot[env_index], macro]
    mark_free(state.free_run_lengths[env_index], corner[1], corner[0], footprint[0], footprint[1])


@inline_kernel
def write_cell_mask(
    arrays: DesignArrays, state: State, env_index: int, macro: int, mask: Array
) -> bool:
    """Write the legal corner cells of `macro` to the (cells,) int8 `mask`, ignoring flips.

    `arrays`, `state` and `env_index` identify the episode. Return whether any cell is legal.
    """
    slot = state.slot[env_index]
    width = arrays.footprint[slot, macro, 0]
    height = arrays.footprint[slot, macro, 1]
    has_legal_cell = fill_corner_mask(
        state.free_run_lengths[env_index], width, height, state.column_run_lengths, mask
    )
    region = arrays.region_index[slot, macro]
    return (
        has_legal_cell if region < 0 else intersect_masks(mask, arrays.region_masks[slot, region])
    )


@inline_kernel
def add_macro_pins(arrays: DesignArrays, state: State, env_index: int, macro: int) -> float:
    """Extend the net boxes by the pins of `macro`, and update its dynamic node features.

    `arrays`, `state` and `env_index` identify the episode. Return the wirelength that is added.
    """
    slot = state.slot[env_index]
    net_boxes = state.net_boxes[env_index]
    added_wirelength = 0.0
    group_range = arrays.pin_group_start[slot, macro:]
    for group in range(group_range[0], group_range[1]):
        net = arrays.pin_group_net[slot, group]
        for axis in range(2):
            old_low = net_boxes[net, axis, 0]
            old_high = net_boxes[net, axis, 1]
            pin_low, pin_high = _get_pin_bounds(arrays, state, env_index, macro, group, axis)
            new_low = min(old_low, pin_low)
            new_high = max(old_high, pin_high)
            span_increase = (new_high - new_low) - max(old_high - old_low, 0.0)
            added_wirelength += arrays.pin_groups[slot, group, axis, 2] * span_increase
            net_boxes[net, axis, 0] = new_low
            net_boxes[net, axis, 1] = new_high
    if state.nodes.size:
        features = state.nodes[env_index, macro, STATIC_FEATURE_COUNT:]
        features[_PLACED_FEATURE] = 1.0
        for axis in range(2):
            centre = state.corner[env_index, macro, axis] + arrays.footprint[slot, macro, axis] / 2
            features[_POSITION_FEATURE + axis] = centre * arrays.cell_fraction[slot, axis]
            if len(features) > _FLIP_FEATURE:
                is_mirrored = state.flip[env_index, macro] >> axis & 1
                features[_FLIP_FEATURE + axis] = np.float32(is_mirrored)
    return added_wirelength


@inline_kernel
def remove_macro_pins(
    arrays: DesignArrays,
    refinement_arrays: RefinementArrays,
    state: State,
    env_index: int,
    macro: int,
) -> float:
    """Revert `add_macro_pins` for `macro`, but keep its position features.

    All other macros must be placed. `arrays`, `refinement_arrays`, `state` and `env_index` identify
    the episode. Return the wirelength that is removed.
    """
    slot = state.slot[env_index]
    net_boxes = state.net_boxes[env_index]
    net_start = refinement_arrays.net_start
    removed_wirelength = 0.0
    group_range = arrays.pin_group_start[slot, macro:]
    for group in range(group_range[0], group_range[1]):
        net = arrays.pin_group_net[slot, group]
        for axis in range(2):
            old_low = net_boxes[net, axis, 0]
            old_high = net_boxes[net, axis, 1]
            pin_low, pin_high = _get_pin_bounds(arrays, state, env_index, macro, group, axis)
            if old_low < pin_low and pin_high < old_high:
                continue  # Interior pins do not determine the box.
            new_low = arrays.fixed_net_boxes[slot, net, axis, 0]
            new_high = arrays.fixed_net_boxes[slot, net, axis, 1]
            for member in range(net_start[slot, net], net_start[slot, net + 1]):
                member_macro = refinement_arrays.net_members[slot, member, 0]
                member_group = refinement_arrays.net_members[slot, member, 1]
                if member_group != group:
                    pin_low, pin_high = _get_pin_bounds(
                        arrays, state, env_index, member_macro, member_group, axis
                    )
                    new_low = min(new_low, pin_low)
                    new_high = max(new_high, pin_high)
            span_decrease = (old_high - old_low) - max(new_high - new_low, 0.0)
            removed_wirelength += arrays.pin_groups[slot, group, axis, 2] * span_decrease
            net_boxes[net, axis, 0] = new_low
            net_boxes[net, axis, 1] = new_high
    if state.nodes.size:
        state.nodes[env_index, macro, STATIC_FEATURE_COUNT + _PLACED_FEATURE] = 0.0
    return removed_wirelength
