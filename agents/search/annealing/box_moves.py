"""The Metropolis loop for macros of any size.

Overlap and fence penalties are computed here. The objective's own change comes from a MoveCost.
A box index is a column of `boxes`, which for a movable node is its index in `movable_nodes`.
"""

import math
from typing import NamedTuple

from chipplace_env.core.geometry import Array
from chipplace_env.costs.incremental import MoveCost, accept, propose, reject
from chipplace_env.costs.mutable_placement import Move, MutablePlacement, invert_move
from chipplace_env.jit.decorators import inline_kernel, int64, kernel
from chipplace_env.jit.metropolis import sample_max_cost_delta
from chipplace_env.jit.rng import sample_integer, sample_uniform

from ..macro_boxes import (
    FenceKeepouts,
    compute_fence_violation,
    compute_overlap_cost,
    compute_violation_depth,
)
from .move_sampling import (
    BoxMove,
    MoveDistribution,
    sample_jump,
    sample_neighbor_offset,
    sample_shift,
)

# The fence penalty per grid step for a soft node, which has no overlap penalty to use for it.
_SOFT_NODE_FENCE_PENALTY = 1e9
_JUMP_FLIP_PROBABILITY = 0.5  # The probability that a jump also draws a random flip.


class AnnealingState(NamedTuple):
    """The movable nodes, macros first and then clusters, as boxes on a placement grid.

    Attributes:
        placement: The placement that the incremental cost evaluates.
        movable_nodes: (movable,) node indices in the netlist.
        centre_offsets: (movable, 2, 2) the center of a node whose box is at corner (0, 0), in the
            design's units, by axis and by whether that axis is mirrored.
        boxes: (4, movable + obstacles) int32, as described in `macro_boxes`.
        overlap_penalties: (movable + obstacles,) float32 cost per grid step of overlap depth.
        bounds: (movable, 2, 3) per axis, the lowest corner, the highest corner and the stride.
        fences: The keepout boxes of fence regions.
        flip_masks: (movable,) the orientation bits that each node may toggle.
        lipschitz_bounds: (movable,) the largest possible cost decrease per unit of displacement.
        macro_count: The number of macros.
        hard_node_count: The number of leading nodes that have overlap penalties. The remaining
            movable nodes are soft, and may overlap anything.
        pitch: The grid step along x and y, in the design's units.
    """

    placement: MutablePlacement
    movable_nodes: Array
    centre_offsets: Array
    boxes: Array
    overlap_penalties: Array
    bounds: Array
    fences: FenceKeepouts
    flip_masks: Array
    lipschitz_bounds: Array
    macro_count: int
    hard_node_count: int
    pitch: tuple[float, float]


@inline_kernel
def _set_box_corner(boxes: Array, box_index: int, x: int, y: int) -> None:
    """Translate `boxes[:, box_index]` so that its lower-left corner is (`x`, `y`)."""
    boxes[2, box_index], boxes[3, box_index] = (
        boxes[2, box_index] + x - boxes[0, box_index],
        boxes[3, box_index] + y - boxes[1, box_index],
    )
    boxes[0, box_index], boxes[1, box_index] = x, y


@inline_kernel
def _compute_centre(
    centre_offsets: Array, pitch: tuple[float, float], orientation: int, x: int, y: int
) -> tuple[float, float]:
    """Return the center of a node in `orientation` whose box has the corner (`x`, `y`).

    `centre_offsets` is the node's (2, 2) entry in AnnealingState, and `pitch` is the grid step.
    """
    return (
        centre_offsets[0, orientation & 1] + x * pitch[0],
        centre_offsets[1, orientation >> 1 & 1] + y * pitch[1],
    )


@inline_kernel
def _move_box(
    boxes: Array,
    penalties: Array,
    fences: FenceKeepouts,
    soft_range: tuple[int, int],
    box_index: int,
    x: int,
    y: int,
) -> float:
    """Move `boxes[:, box_index]` to the corner (`x`, `y`), and return the change in penalty cost.

    That covers `fences` and, for a box before `soft_range`, overlaps weighted by `penalties`.
    """
    cost_delta = 0.0
    is_hard = box_index < soft_range[0]
    for sign in range(-1, 2, 2):  # Subtract the cost before the move, then add the cost after it.
        if is_hard:
            cost_delta += sign * compute_overlap_cost(
                boxes, penalties, soft_range, box_index, penalties[box_index]
            )
        if len(fences.keepout_boxes):
            fence_penalty = penalties[box_index] if is_hard else _SOFT_NODE_FENCE_PENALTY
            cost_delta += sign * fence_penalty * compute_fence_violation(fences, boxes, box_index)
        _set_box_corner(boxes, box_index, x, y)
    return cost_delta


@inline_kernel
def _propose_box_move(
    state: AnnealingState, distribution: MoveDistribution, rng_state: Array
) -> tuple[Move, Move, bool, BoxMove]:
    """Sample a move from `distribution` with `rng_state`, and apply it to `state.boxes` only.

    Returns:
        The move, whose `limit` is the largest objective change to accept; its inverse; whether the
        Lipschitz bounds allow the objective to meet that limit; and the boxes' previous corners.
    """
    (
        placement,
        movable_nodes,
        centre_offsets,
        boxes,
        penalties,
        bounds,
        fences,
        flip_masks,
        lipschitz_bounds,
        macro_count,
        hard_count,
        pitch,
    ) = state
    nets, centre, orientation, size, _, net_start, net_list, _, _ = placement

    # Sample a node, and then a flip, a shift or a jump for it.
    if (
        distribution.macro_probability
        and sample_uniform(rng_state) < distribution.macro_probability
    ):
        candidate_count = macro_count
    else:
        candidate_count = len(movable_nodes)
    index = sample_integer(rng_state, candidate_count)
    node = int64(movable_nodes[index])
    move_type_sample = sample_uniform(rng_state)
    flip = 0
    x, y = int64(boxes[0, index]), int64(boxes[1, index])
    can_flip = distribution.flip_probability > 0 and flip_masks[index] > 0
    if can_flip and move_type_sample > 1 - distribution.flip_probability:
        target = BoxMove(index, x, y, -1, 0, 0)
        flip = (1 + sample_integer(rng_state, 3)) & flip_masks[index]
    elif move_type_sample < distribution.shift_probability:
        target = sample_shift(boxes, bounds, index, distribution, rng_state)
    else:
        node_nets = net_list[net_start[node] : net_start[node + 1]]
        dx, dy = sample_neighbor_offset(nets, node_nets, centre, node, rng_state)
        offset = (dx / pitch[0], dy / pitch[1])
        target = sample_jump(
            boxes, bounds, index, hard_count, offset, distribution.jump_range, rng_state
        )
        if can_flip and sample_uniform(rng_state) < _JUMP_FLIP_PROBABILITY:
            flip = sample_integer(rng_state, 4) & flip_masks[index]

    partner_index = target.partner_index
    clamped_index = max(partner_index, 0)  # Without a partner, its saved corner is not used.
    previous = BoxMove(
        index, x, y, partner_index, int64(boxes[0, clamped_index]), int64(boxes[1, clamped_index])
    )
    has_moved = target.x != x or target.y != y

    # Draw the Metropolis threshold first, and subtract the change in penalty cost from it.
    if has_moved or flip:
        max_delta = sample_max_cost_delta(distribution.temperature, rng_state)
    else:
        max_delta = -math.inf
    soft_range = (hard_count, len(movable_nodes))
    if has_moved:
        max_delta -= _move_box(boxes, penalties, fences, soft_range, index, target.x, target.y)
    new_centre = _compute_centre(
        centre_offsets[index], pitch, orientation[node] ^ flip, target.x, target.y
    )
    displacement = abs(new_centre[0] - centre[node, 0]) + abs(new_centre[1] - centre[node, 1])
    pin_displacement = size[node, 0] + size[node, 1] if flip else 0.0
    max_decrease = lipschitz_bounds[index] * (displacement + pin_displacement)

    partner = -1
    partner_centre = new_centre
    if partner_index >= 0:
        partner = int64(movable_nodes[partner_index])
        partner_x, partner_y = target.partner_x, target.partner_y
        max_delta -= _move_box(
            boxes, penalties, fences, soft_range, partner_index, partner_x, partner_y
        )
        partner_centre = _compute_centre(
            centre_offsets[partner_index], pitch, orientation[partner], partner_x, partner_y
        )
        max_decrease += lipschitz_bounds[partner_index] * (
            abs(partner_centre[0] - centre[partner, 0])
            + abs(partner_centre[1] - centre[partner, 1])
        )
    move = Move(
        node,
        new_centre[0],
        new_centre[1],
        flip,
        partner,
        partner_centre[0],
        partner_centre[1],
        max_delta,
    )
    return move, invert_move(centre, move), max_delta + max_decrease >= 0, previous


@kernel
def anneal_moves(
    state: AnnealingState,
    move_cost: MoveCost,
    distribution: MoveDistribution,
    rng_state: Array,
    move_count: int,
) -> None:
    """Run `move_count` Metropolis steps, updating `state` and `move_cost` in place.

    The moves are sampled from `distribution` with `rng_state`.
    """
    boxes = state.boxes
    for _ in range(move_count):
        move, inverse_move, can_accept, previous = _propose_box_move(state, distribution, rng_state)
        if can_accept:
            if propose(move_cost, move) <= move.max_cost_delta:
                accept(move_cost)
                continue
            reject(move_cost, inverse_move)
        _set_box_corner(boxes, previous.box_index, previous.x, previous.y)
        if previous.partner_index >= 0:
            _set_box_corner(boxes, previous.partner_index, previous.partner_x, previous.partner_y)


@kernel
def compute_overlap_depths(
    boxes: Array, fences: FenceKeepouts, zero_penalties: Array, movable_count: int, depths: Array
) -> None:
    """Compute each hard node's total depth in other boxes and in keepouts, in grid steps.

    Args:
        boxes: (4, boxes) int32.
        fences: The keepout boxes of fence regions.
        zero_penalties: (boxes,) float32 zeros, passed in because a kernel cannot allocate.
        movable_count: The number of hard and soft nodes.
        depths: (hard nodes,) output.
    """
    soft_range = (len(depths), movable_count)
    for index in range(len(depths)):
        depths[index] = compute_violation_depth(boxes, fences, zero_penalties, soft_range, index)
