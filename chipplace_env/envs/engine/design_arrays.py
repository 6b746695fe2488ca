"""The static per-design input of the kernels, as arrays that are zero-padded and stacked.

The shapes below are those of one design. In an engine, each array has a leading axis of slots, with
one design per slot.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.csr import find_csr_offsets
from ...core.geometry import Array
from ...core.memoization import cache_on_instance
from ...problem.problem import Problem
from .features import NODE_FEATURES


class DesignArrays(NamedTuple):
    """The macros, nets and grid of a design. Positions and offsets are in grid cells.

    A pin group is the set of one macro's pins on one net. Offsets are measured from the lower-left
    corner of the macro's footprint. An axis of length 2 is x and y, unless stated otherwise.

    Attributes:
        macro_count: () the number of movable macros.
        order: (macros,) uint32 default placement order.
        footprint: (macros, 2) width and height.
        allowed_flips: (macros,) the orientation bits that an action may set.
        region_index: (macros,) the row of `region_masks` that constrains each macro, or -1.
        region_masks: (regions, cells) int8 corner cells that the fence constraints allow.
        mirror_offset: (macros, 2). A flip maps a pin offset to this value minus the offset.
        pin_group_start: (macros + 1,) uint32 index of each macro's first pin group.
        pin_group_net: (pin groups,) uint32 net of each pin group.
        pin_groups: (pin groups, 2, 3). Per axis: the minimum offset, the maximum offset and the
            weighted wirelength per cell.
        fixed_net_boxes: (nets, 2, 2). Per axis: the minimum and maximum of the fixed pins, or
            (inf, -inf) for a net with none.
        fixed_wirelength: () the weighted wirelength of the fixed pins alone.
        wire_map_scale: (macros,) the reciprocal of the maximum wirelength that a macro can add.
        cell_fraction: (2,) the size of a cell as a fraction of the canvas.
        free_run_lengths: (rows, columns) int16 occupancy of the grid before any macro is placed.
            See problem/occupancy.py.
        nodes: (macros, features) float32 initial node features. Empty unless they are observed.
    """

    macro_count: Array
    order: Array
    footprint: Array
    allowed_flips: Array
    region_index: Array
    region_masks: Array
    mirror_offset: Array
    pin_group_start: Array
    pin_group_net: Array
    pin_groups: Array
    fixed_net_boxes: Array
    fixed_wirelength: Array
    wire_map_scale: Array
    cell_fraction: Array
    free_run_lengths: Array
    nodes: Array


class RefinementArrays(NamedTuple):
    """The additional per-design input of refinement episodes.

    Attributes:
        pass_count: () the number of times that an episode moves each macro.
        net_start: (nets + 1,) offsets into `net_members`.
        net_members: (pin groups, 2) uint32 macro and pin group, sorted by net.
        initial_corner: (macros, 2) int32 column and row in the default initial placement.
        initial_flip: (macros,) orientation bits in the default initial placement.
        is_shuffled: () whether each episode randomizes the default initial placement.
        swap_groups: (macros, 2) the macros, sorted by footprint and region, each with the row at
            which its group of interchangeable macros starts.
        has_free_cells: () whether any cell is free when all macros are placed.
    """

    pass_count: Array
    net_start: Array
    net_members: Array
    initial_corner: Array
    initial_flip: Array
    is_shuffled: Array
    swap_groups: Array
    has_free_cells: Array


@cache_on_instance
def build_design_arrays(problem: Problem) -> DesignArrays:
    """Build the kernels' arrays for `problem`, with `nodes` empty. The result is cached."""
    nets, macro_count = problem.connectivity.direct_nets
    grid = problem.grid
    pin_nets = nets.compute_pin_nets()
    net_count = len(nets.weight)

    # Node `macro_count` holds all fixed pins, whose offsets are from the design's origin.
    corner_to_centre = np.vstack([grid.centre_offsets[0], grid.design.origin - grid.origin])
    pin_offsets = (corner_to_centre[nets.node] + nets.offset) / grid.pitch
    pin_keys = nets.node.astype(np.int64) * net_count + pin_nets
    group_keys, group_indices = np.unique(pin_keys, return_inverse=True)
    group_bounds = np.tile([np.inf, -np.inf], (len(group_keys), 2, 1))
    np.minimum.at(group_bounds[..., 0], group_indices, pin_offsets)
    np.maximum.at(group_bounds[..., 1], group_indices, pin_offsets)
    group_nodes, group_nets = np.divmod(group_keys, max(net_count, 1))
    cost_per_cell = nets.weight[group_nets, None] * grid.pitch
    group_wirelengths = cost_per_cell * (group_bounds[..., 1] - group_bounds[..., 0])

    is_movable = group_nodes < macro_count
    fixed_net_boxes = np.tile([np.inf, -np.inf], (net_count, 2, 1))
    fixed_net_boxes[group_nets[~is_movable]] = group_bounds[~is_movable]

    arrays = DesignArrays(
        macro_count=np.array(macro_count),
        order=problem.order.astype(np.uint32),
        footprint=grid.footprints,
        allowed_flips=problem.flips,
        region_index=grid.region_mask_index,
        region_masks=grid.region_masks,
        mirror_offset=grid.centre_offsets.sum(axis=0) / grid.pitch,
        pin_group_start=find_csr_offsets(group_nodes, macro_count).astype(np.uint32),
        pin_group_net=group_nets[is_movable].astype(np.uint32),
        pin_groups=np.dstack([group_bounds, cost_per_cell])[is_movable],
        fixed_net_boxes=fixed_net_boxes,
        fixed_wirelength=group_wirelengths[~is_movable].sum(),
        wire_map_scale=1 / problem.wire_scale,
        cell_fraction=1 / np.array([grid.cols, grid.rows]),
        free_run_lengths=grid.free_run_lengths,
        nodes=np.zeros((0, len(NODE_FEATURES)), np.float32),
    )
    return DesignArrays(*map(np.asarray, arrays))


def _write_slot(stack: Array, slot: int, array: Array) -> None:
    """Copy `array` into the leading entries of `stack[slot]` on each axis."""
    stack[(slice(slot, slot + 1), *(slice(length) for length in array.shape))] = array


def stack_padded(arrays: Sequence[Array], min_shape: Sequence[int] = ()) -> Array:
    """Stack `arrays`, each zero-padded to the maximum of their shapes and `min_shape`."""
    shapes = [array.shape for array in arrays] + [tuple(min_shape) or arrays[0].shape]
    padded_shape = np.max(shapes, axis=0).astype(int)
    stack = np.zeros((len(arrays), *padded_shape), arrays[0].dtype)
    for slot, array in enumerate(arrays):
        _write_slot(stack, slot, array)
    return stack


def replace_slot(stack: Array, slot: int, array: Array) -> Array:
    """Set `stack[slot]` to the zero-padded `array`.

    Returns:
        `stack`, modified in place, or an enlarged copy if `array` does not fit in it.
    """
    if np.greater(array.shape, stack.shape[1:]).any():
        stack = stack_padded(list(stack), array.shape)
    stack[slot] = 0
    _write_slot(stack, slot, array)
    return stack
