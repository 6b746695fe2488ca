"""Kernels that write the dynamic observations: the action mask, the wire map and the occupancy.

The wire map is the wirelength that each cell would add, as in Lai, Mu and Luo, "MaskPlace: Fast
Chip Placement via Reinforced Visual Representation Learning", NeurIPS, 2022.

`arrays` is the stacked designs, `state` is the batch of episodes, and `env_index` selects one.
"""

from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from ...jit.decorators import copy_array, inline_kernel, kernel
from .design_arrays import DesignArrays
from .macro_updates import get_pin_offset_bounds, write_cell_mask
from .state import FAILED, RUNNING, SUCCEEDED, State

_FLIP_COUNT = 4  # N, FN, FS and S.


class ObservationBuffers(NamedTuple):
    """The output arrays of `write_observation`. The field names are observation keys.

    Attributes:
        action_mask: (envs, actions) int8.
        current: (envs, 1) int32 macro to place.
        wire_x: (envs, flips per axis, columns) float32 x component of the wire map.
        wire_y: (envs, flips per axis, rows) float32 y component of the wire map.
        grid: (envs, 1 + flips, rows, columns) float32 occupancy and wire maps, or an empty array
            to skip them.
    """

    action_mask: Array
    current: Array
    wire_x: Array
    wire_y: Array
    grid: Array


@inline_kernel
def get_current_macro(arrays: DesignArrays, state: State, env_index: int) -> int:
    """Return the macro to place next, or the last one placed if the episode has succeeded.

    `arrays`, `state` and `env_index` identify the episode.
    """
    slot = state.slot[env_index]
    step_index = state.step_index[env_index] - (state.status[env_index] == SUCCEEDED)
    macro_count = arrays.macro_count[slot]
    order_index = step_index if step_index < macro_count else step_index % macro_count
    return state.order[env_index, order_index]


@inline_kernel
def get_locked_flip(arrays: DesignArrays, state: State, env_index: int, macro: int) -> int:
    """Return the flip bits of `macro` that the initial placement set and no action can change.

    `arrays`, `state` and `env_index` identify the episode.
    """
    return state.flip[env_index, macro] & ~arrays.allowed_flips[state.slot[env_index], macro]


@inline_kernel
def write_action_mask(arrays: DesignArrays, state: State, env_index: int, mask: Array) -> bool:
    """Write the legal actions to the (actions,) int8 `mask`, and return whether there are any.

    `arrays`, `state` and `env_index` identify the episode. None is legal unless it is running.
    """
    if state.status[env_index] != RUNNING:
        mask[:] = 0
        return False
    slot = state.slot[env_index]
    macro = get_current_macro(arrays, state, env_index)
    cell_count = state.free_run_lengths[env_index].size
    has_legal_cell = write_cell_mask(arrays, state, env_index, macro, mask[:cell_count])
    for flip in range(1, _FLIP_COUNT if len(mask) > cell_count else 1):
        if flip & ~arrays.allowed_flips[slot, macro]:
            mask[flip * cell_count : (flip + 1) * cell_count] = 0
        else:
            copy_array(mask[:cell_count], mask[flip * cell_count : (flip + 1) * cell_count])
    return has_legal_cell


@kernel
def write_action_masks(arrays: DesignArrays, state: State, masks: Array) -> None:
    """Write the masks of all episodes of `state` and `arrays` to the (envs, actions) `masks`."""
    for env_index in range(len(masks)):
        write_action_mask(arrays, state, env_index, masks[env_index])


@inline_kernel
def _add_hinge(hinge_deltas: Array, cell_count: int, threshold: float, slope: float) -> None:
    """Add `slope` * max(0, cell - `threshold`) to `hinge_deltas`, over `cell_count` cells.

    It is stored as a change in slope and intercept at the first cell above `threshold`.
    """
    cell = np.uint64(min(max(threshold + 1.0, 0.0), cell_count))
    hinge_deltas[cell, 0] += slope
    hinge_deltas[cell, 1] -= slope * threshold


@inline_kernel
def _write_wire_map(
    arrays: DesignArrays, state: State, env_index: int, axis: int, is_mirrored: int, output: Array
) -> None:
    """Write the normalized wirelength that the current macro would add at each column or row.

    Each net contributes a piecewise linear function, so this takes O(nets + cells) time.

    Args:
        arrays: the stacked designs.
        state: the episodes.
        env_index: the episode. The output is zero unless it is running.
        axis: 0 for columns, or 1 for rows.
        is_mirrored: 1 to mirror the macro on `axis`, or 0.
        output: (columns,) or (rows,) float32.
    """
    slot = state.slot[env_index]
    macro = get_current_macro(arrays, state, env_index)
    hinge_deltas = state.hinge_deltas
    cell_count = len(output)
    mirror_offset = arrays.mirror_offset[slot, macro, axis]
    pin_groups = arrays.pin_groups[slot]
    net_boxes = state.net_boxes[env_index]
    group_range = arrays.pin_group_start[slot, macro:]
    is_mirrored |= get_locked_flip(arrays, state, env_index, macro) >> axis & 1
    slope = 0.0
    intercept = 0.0
    group_end = group_range[1] if state.status[env_index] == RUNNING else group_range[0]
    for group in range(group_range[0], group_end):
        net = arrays.pin_group_net[slot, group]
        cost_per_cell = pin_groups[group, axis, 2]
        net_low = net_boxes[net, axis, 0]
        net_high = net_boxes[net, axis, 1]
        min_offset, max_offset = get_pin_offset_bounds(
            pin_groups, group, axis, is_mirrored, mirror_offset
        )
        if net_low > net_high:  # The net has no other fixed or placed pin.
            intercept += cost_per_cell * (max_offset - min_offset)
        else:
            # max(0, threshold - cell) = (threshold - cell) + max(0, cell - threshold)
            threshold = net_low - min_offset
            slope -= cost_per_cell
            intercept += cost_per_cell * threshold
            _add_hinge(hinge_deltas, cell_count, threshold, cost_per_cell)
            _add_hinge(hinge_deltas, cell_count, net_high - max_offset, cost_per_cell)
    scale = arrays.wire_map_scale[slot, macro]
    for cell in range(cell_count):
        slope += hinge_deltas[cell, 0]
        intercept += hinge_deltas[cell, 1]
        hinge_deltas[cell, 0] = hinge_deltas[cell, 1] = 0.0
        output[cell] = min(max((slope * cell + intercept) * scale, 0.0), 1.0)
    hinge_deltas[cell_count, 0] = hinge_deltas[cell_count, 1] = 0.0


@inline_kernel
def write_observation(
    arrays: DesignArrays, state: State, env_index: int, buffers: ObservationBuffers
) -> None:
    """Write row `env_index` of `buffers` from `arrays` and `state`.

    A running episode with no legal action is marked as FAILED.
    """
    has_legal_action = write_action_mask(arrays, state, env_index, buffers.action_mask[env_index])
    if not has_legal_action and state.status[env_index] == RUNNING:
        state.status[env_index] = FAILED
    buffers.current[env_index, 0] = get_current_macro(arrays, state, env_index)
    wire_x = buffers.wire_x[env_index]
    wire_y = buffers.wire_y[env_index]
    free_runs = state.free_run_lengths[env_index]
    for axis in range(2):
        for is_mirrored in range(len(wire_x)):
            output = (wire_y if axis else wire_x)[is_mirrored]
            _write_wire_map(arrays, state, env_index, axis, is_mirrored, output)
    if buffers.grid.size:
        occupancy = buffers.grid[env_index, 0].reshape(free_runs.size)
        flat_free_runs = free_runs.reshape(free_runs.size)
        for cell in range(len(flat_free_runs)):
            occupancy[cell] = np.float32(flat_free_runs[cell] == 0)
        for flip in range(buffers.grid.shape[1] - 1):
            wire_map = buffers.grid[env_index, 1 + flip]
            column_costs = wire_x[flip & 1]
            for row in range(len(wire_map)):
                row_cost = wire_y[flip >> 1, row]
                for col in range(len(column_costs)):
                    wire_map[row, col] = min(column_costs[col] + row_cost, np.float32(1))
