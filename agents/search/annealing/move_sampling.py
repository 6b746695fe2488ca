"""Sampling of annealing moves for boxes on a placement grid: shifts, jumps and swaps.

`boxes` and `bounds` are the arrays of AnnealingState. Corners and ranges are in grid steps.
"""

import math
from typing import NamedTuple

import numpy as np

from chipplace_env.core.geometry import Array
from chipplace_env.core.hpwl import Nets
from chipplace_env.jit.decorators import inline_kernel, int64, kernel
from chipplace_env.jit.rng import sample_integer, sample_uniform

_NEIGHBOR_JUMP_PROBABILITY = 0.4  # The probability that a jump targets a connected node.
# How two swapped boxes of different sizes are aligned along an axis.
_ALIGNMENT_COUNT = 4
_ALIGN_CENTRES, _ALIGN_LOW_EDGES, _ALIGN_HIGH_EDGES, _ALIGN_OUTER_EDGES = range(_ALIGNMENT_COUNT)


class MoveDistribution(NamedTuple):
    """The temperature and the move parameters at one point of a schedule.

    Attributes:
        temperature: The Metropolis temperature, in the incremental cost's units.
        shift_probability: The fraction of moves that are shifts. The others jump, swap or flip.
        flip_probability: The fraction of a flippable node's moves that only flip it.
        min_shift: The smallest range of a shift.
        max_shift: The largest range of a shift.
        jump_range: The scale of the random offset between a jump's target and its destination.
        macro_probability: The fraction of moves reserved for macros. The others pick any node.
    """

    temperature: float
    shift_probability: float
    flip_probability: float
    min_shift: float
    max_shift: float
    jump_range: float
    macro_probability: float


class BoxMove(NamedTuple):
    """The lower-left corner of a box, and that of its swap partner unless `partner_index` is -1."""

    box_index: int
    x: int
    y: int
    partner_index: int
    partner_x: int
    partner_y: int


@kernel
def _find_box_at(boxes: Array, box_count: int, x: int, y: int) -> int:
    """Return the last of the first `box_count` `boxes` that contains (`x`, `y`), or -1."""
    found_index = np.int32(-1)
    point_x, point_y = np.int32(x), np.int32(y)
    for j in range(box_count):
        is_inside = (
            (boxes[0, j] <= point_x)
            & (point_x < boxes[2, j])
            & (boxes[1, j] <= point_y)
            & (point_y < boxes[3, j])
        )
        found_index = max(found_index, np.int32(j) if is_inside else np.int32(-1))
    return int64(found_index)


@inline_kernel
def _snap_corner(bounds: Array, box_index: int, axis: int, corner: int) -> int:
    """Clamp `corner` to `bounds[box_index, axis]`, and round it to that entry's stride."""
    low = bounds[box_index, axis, 0]
    high = bounds[box_index, axis, 1]
    stride = bounds[box_index, axis, 2]
    corner = max(min(corner, high), low)
    return corner if stride == 1 else low + (corner - low + stride // 2) // stride * stride


@inline_kernel
def _compute_swap_corners(
    boxes: Array, bounds: Array, box_index: int, partner_index: int, axis: int, alignment: int
) -> tuple[int, int]:
    """Return the corners along `axis` of `box_index` and `partner_index` after they swap.

    `alignment` selects what the two `boxes` exchange: their centers, low edges, high edges or outer
    edges. The corners are snapped to `bounds`.
    """
    corner = int64(boxes[axis, box_index])
    partner_corner = int64(boxes[axis, partner_index])
    partner_size = boxes[2 + axis, partner_index] - partner_corner
    size_difference = partner_size - (boxes[2 + axis, box_index] - corner)
    offset = 0
    partner_offset = 0
    if alignment == _ALIGN_CENTRES:
        offset = partner_offset = size_difference // 2
    elif alignment == _ALIGN_HIGH_EDGES:
        offset = partner_offset = size_difference
    elif alignment == _ALIGN_OUTER_EDGES:
        if corner < partner_corner:
            offset = size_difference
        else:
            partner_offset = size_difference
    return (
        _snap_corner(bounds, box_index, axis, partner_corner + offset),
        _snap_corner(bounds, partner_index, axis, corner - partner_offset),
    )


@inline_kernel
def sample_neighbor_offset(
    nets: Nets, node_nets: Array, centre: Array, node: int, rng_state: Array
) -> tuple[float, float]:
    """Return the offset from `node` to a random node on one of its nets or, more often, zero.

    `node_nets` holds the node's indices into `nets`. The offset is in the units of `centre`, which
    is (nodes, 2). `rng_state` is advanced.
    """
    if not (len(node_nets) and sample_uniform(rng_state) < _NEIGHBOR_JUMP_PROBABILITY):
        return 0.0, 0.0
    net = node_nets[sample_integer(rng_state, len(node_nets))]
    pin = nets.start[net] + sample_integer(rng_state, nets.start[net + 1] - nets.start[net])
    neighbor = nets.node[pin]
    return centre[neighbor, 0] - centre[node, 0], centre[neighbor, 1] - centre[node, 1]


@inline_kernel
def sample_shift(
    boxes: Array, bounds: Array, box_index: int, distribution: MoveDistribution, rng_state: Array
) -> BoxMove:
    """Sample a shift of `boxes[:, box_index]` along x, y or both, within `bounds`.

    Its range is log-uniform between the limits in `distribution`. `rng_state` is advanced.
    """
    log_ratio = math.log(distribution.max_shift / distribution.min_shift)
    shift_range = distribution.min_shift * math.exp(sample_uniform(rng_state) * log_ratio)
    axis_mask = 1 + sample_integer(rng_state, 3)
    dx = round(shift_range * (2 * sample_uniform(rng_state) - 1)) if axis_mask & 1 else 0
    dy = round(shift_range * (2 * sample_uniform(rng_state) - 1)) if axis_mask & 2 else 0
    x = _snap_corner(bounds, box_index, 0, boxes[0, box_index] + dx)
    y = _snap_corner(bounds, box_index, 1, boxes[1, box_index] + dy)
    return BoxMove(box_index, x, y, -1, 0, 0)


@inline_kernel
def sample_jump(
    boxes: Array,
    bounds: Array,
    box_index: int,
    hard_count: int,
    offset: tuple[float, float],
    jump_range: float,
    rng_state: Array,
) -> BoxMove:
    """Sample a jump of `boxes[:, box_index]` by `offset` plus noise, within `bounds`.

    If its center lands in another movable box, and the two are both hard or both soft, they swap.
    The first `hard_count` boxes are hard. `jump_range` scales the noise. `rng_state` is advanced.
    """
    # From 1 to 4 times `jump_range`, and usually near 1.
    noise_range = jump_range * (1 + 3 * sample_uniform(rng_state) ** 4)
    centre_x = (boxes[0, box_index] + boxes[2, box_index]) / 2
    target_x = int(centre_x + offset[0] + noise_range * (sample_uniform(rng_state) - 0.5))
    centre_y = (boxes[1, box_index] + boxes[3, box_index]) / 2
    target_y = int(centre_y + offset[1] + noise_range * (sample_uniform(rng_state) - 0.5))
    partner_index = _find_box_at(boxes, len(bounds), target_x, target_y)
    if (
        partner_index >= 0
        and partner_index != box_index
        and (box_index < hard_count) == (partner_index < hard_count)
    ):
        alignment_x = sample_integer(rng_state, _ALIGNMENT_COUNT)
        x, partner_x = _compute_swap_corners(
            boxes, bounds, box_index, partner_index, 0, alignment_x
        )
        alignment_y = sample_integer(rng_state, _ALIGNMENT_COUNT)
        y, partner_y = _compute_swap_corners(
            boxes, bounds, box_index, partner_index, 1, alignment_y
        )
        return BoxMove(box_index, x, y, partner_index, partner_x, partner_y)
    width = boxes[2, box_index] - boxes[0, box_index]
    height = boxes[3, box_index] - boxes[1, box_index]
    x = _snap_corner(bounds, box_index, 0, target_x - width // 2)
    y = _snap_corner(bounds, box_index, 1, target_y - height // 2)
    return BoxMove(box_index, x, y, -1, 0, 0)
