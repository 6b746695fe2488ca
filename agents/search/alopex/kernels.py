"""Compiled Alopex iterations for placement: local costs and spreading penalties."""

import math
from typing import NamedTuple

from chipplace_env.core.geometry import Array
from chipplace_env.core.hpwl import Nets, compute_net_box, compute_total_hpwl
from chipplace_env.costs.incremental import MoveCost, ReorderingCost, accept, propose
from chipplace_env.costs.mutable_placement import Move
from chipplace_env.jit.decorators import copy_array, inline_kernel, kernel
from chipplace_env.placers.density_field import DensityField, add_density_gradient

from ..macro_boxes import FenceKeepouts, compute_violation_depth
from ..slots import set_row_order
from .update_rule import TEMPERATURE, AlopexState, update_variables


class PlacementVariables(NamedTuple):
    """The coordinates that Alopex optimizes: two per movable node, macros first.

    Attributes:
        centre: (movable + 1, 2) centers, relative to the canvas origin. The last row stays zero.
            `AlopexState.x` is a flat view of the other rows.
        local_costs: (movable + 1, 2) the cost that each variable is correlated with.
        penalty_weights: (macros,) each macro's scale for the overlap or slot penalty.
        low: (2 * movable,) lower bounds.
        high: (2 * movable,) upper bounds.
        use_global_cost: Whether the total cost replaces the local costs.
    """

    centre: Array
    local_costs: Array
    penalty_weights: Array
    low: Array
    high: Array
    use_global_cost: bool


class SlotAssignment(NamedTuple):
    """An assignment of unit-size macros to grid cells, called slots, by sorting their centers.

    Attributes:
        centres: (macros, 2) slot centers, in row-major order.
        slot_rows: (macros,) the row index of each slot.
        row_start: (rows,) the first slot of each row.
        sorted_macros: (2, macros) macro indices, sorted by x and by y.
        next_slots: (rows,) scratch array for the next unassigned slot of each row.
        macro_rows: (macros,) scratch array for the row index of each macro.
        assigned_centres: (macros + 1, 2) the center of each macro's slot.
        best_centres: (macros + 1, 2) `assigned_centres` of the best assignment so far.
        best_cost: (1,) the cost of that assignment.
    """

    centres: Array
    slot_rows: Array
    row_start: Array
    sorted_macros: Array
    next_slots: Array
    macro_rows: Array
    assigned_centres: Array
    best_centres: Array
    best_cost: Array


class OverlapTerm(NamedTuple):
    """The arrays of the overlap penalty.

    Attributes:
        boxes: (4, macros + obstacles) int32, as described in `macro_boxes`.
        zero_penalties: (macros + obstacles,) float32 zeros, as a kernel cannot allocate them.
        corner_offsets: (macros, 2) the offset from a center to its box's corner, in grid steps.
        pitch: (2,) the grid step, in the design's units.
        fences: The keepout boxes of fence regions.
    """

    boxes: Array
    zero_penalties: Array
    corner_offsets: Array
    pitch: Array
    fences: FenceKeepouts


class DensityTerm(NamedTuple):
    """The arrays of the electrostatic density energy, in which node areas repel at long range.

    Attributes:
        density_field: The density bins and their scratch arrays.
        size: (movable, 2) node sizes.
        uniformity: 1 to spread the nodes over all free area, or 0 to remove only the overflow.
        gradients: (2, movable, 2) the energy's gradient before the last step and after it.
        energy_deltas: (movable, 2) the accumulated energy change caused by each variable's steps,
            which is its part of the cost.
    """

    density_field: DensityField
    size: Array
    uniformity: float
    gradients: Array
    energy_deltas: Array


@kernel
def add_density_costs(
    variables: PlacementVariables,
    state: AlopexState,
    density_term: DensityTerm,
    density_weight: float,
) -> float:
    """Add each variable's accumulated energy change to `variables.local_costs`; return their sum.

    The last step in `state` is integrated into `density_term` by the trapezoidal rule. The new
    gradient is scaled by `density_weight`.
    """
    density_field, sizes, uniformity, gradients, energy_deltas = density_term
    for i in range(len(energy_deltas)):
        for axis in range(2):
            gradients[0, i, axis] = gradients[1, i, axis]
            gradients[1, i, axis] = 0.0
    add_density_gradient(
        density_field, variables.centre, sizes, uniformity, 1.0, density_weight, gradients[1]
    )
    total_cost = 0.0
    local_costs = variables.local_costs
    last_step = state.last_step
    for i in range(len(energy_deltas)):
        for axis in range(2):
            mean_gradient = (gradients[0, i, axis] + gradients[1, i, axis]) / 2
            energy_deltas[i, axis] += mean_gradient * last_step[2 * i + axis]
            local_costs[i, axis] += energy_deltas[i, axis]
            total_cost += energy_deltas[i, axis]
    return total_cost


@inline_kernel
def _compute_net_costs(nets: Nets, centres: Array, local_costs: Array) -> float:
    """Return the weighted HPWL of `nets`, with the nodes at the (nodes, 2) `centres`.

    `local_costs`, of the same shape, receives the length of each node's nets along each axis.
    """
    total_cost = 0.0
    local_costs.reshape(local_costs.size)[:] = 0
    for net in range(len(nets.weight)):
        x0, y0, x1, y1 = compute_net_box(nets, centres, net)
        width, height = nets.weight[net] * (x1 - x0), nets.weight[net] * (y1 - y0)
        total_cost += width + height
        for node in nets.node[nets.start[net] : nets.start[net + 1]]:
            local_costs[node, 0] += width
            local_costs[node, 1] += height
    return total_cost


@kernel
def accumulate_move_costs(
    move_cost: MoveCost, centres: Array, nodes: Array, target_centres: Array, cost_deltas: Array
) -> None:
    """Move `nodes` to `target_centres` one coordinate at a time, and record each cost change.

    Args:
        move_cost: The incremental cost, which applies the moves.
        centres: (netlist nodes, 2) the current centers in the placement of `move_cost`.
        nodes: (movable,) node indices.
        target_centres: The new centers, with a row for each of `nodes`.
        cost_deltas: Accumulates each coordinate's cost change, with a row for each of `nodes`.
    """
    for i in range(len(nodes)):
        for axis in range(2):
            y = target_centres[i, 1] if axis else centres[nodes[i], 1]
            move = Move(int(nodes[i]), target_centres[i, 0], y, 0, -1, 0.0, 0.0, math.inf)
            cost_deltas[i, axis] += propose(move_cost, move)
            accept(move_cost)


@kernel
def assign_slots(centres: Array, slots: SlotAssignment) -> None:
    """Update `slots` by sorting the macros' `centres` into rows by y, and within each row by x."""
    for axis in range(2):
        # Insertion sort, because the order from the previous call is nearly correct.
        sorted_macros = slots.sorted_macros[axis]
        for i in range(1, len(sorted_macros)):
            macro = sorted_macros[i]
            rank = i
            while rank and centres[sorted_macros[rank - 1], axis] > centres[macro, axis]:
                sorted_macros[rank] = sorted_macros[rank - 1]
                rank -= 1
            sorted_macros[rank] = macro
    for slot in range(len(slots.slot_rows)):
        row = slots.slot_rows[slot]
        slots.macro_rows[slots.sorted_macros[1, slot]] = row
        slots.next_slots[row] = slots.row_start[row]
    for macro in slots.sorted_macros[0]:
        row = slots.macro_rows[macro]
        for axis in range(2):
            slots.assigned_centres[macro, axis] = slots.centres[slots.next_slots[row], axis]
        slots.next_slots[row] += 1


@inline_kernel
def update_best_assignment(slots: SlotAssignment, cost: float) -> None:
    """Save the current assignment of `slots` if its `cost` is the lowest so far."""
    if cost < slots.best_cost[0]:
        slots.best_cost[0] = cost
        copy_array(slots.assigned_centres, slots.best_centres)


@kernel
def apply_penalties_and_update(
    variables: PlacementVariables,
    total_cost: float,
    state: AlopexState,
    slots: SlotAssignment | None,
    overlap_term: OverlapTerm | None,
    step_size: float,
    spreading_weight: float,
    rng_state: Array,
) -> None:
    """Add each macro's overlap or slot penalty to the costs, and apply one Alopex update.

    Args:
        variables: The coordinates, with their local costs so far.
        total_cost: The global cost so far.
        state: The update rule's state.
        slots: If set, the penalty is the squared distance to the assigned slot.
        overlap_term: If set instead, the penalty is the depth in other boxes and in keepouts.
        step_size: The step of every variable, in the design's units.
        spreading_weight: The weight of the penalty.
        rng_state: The state of the random number generator.
    """
    centres = variables.centre
    local_costs = variables.local_costs
    macro_count = len(variables.penalty_weights)
    if overlap_term is not None:
        for i in range(macro_count):
            for axis in range(2):
                grid_position = centres[i, axis] / overlap_term.pitch[axis]
                corner = round(grid_position + overlap_term.corner_offsets[i, axis])
                overlap_term.boxes[2 + axis, i] += corner - overlap_term.boxes[axis, i]
                overlap_term.boxes[axis, i] = corner
    for i in range(macro_count):
        weight = spreading_weight * variables.penalty_weights[i]
        depth = 0.0
        if overlap_term is not None:
            depth = overlap_term.pitch[0] * compute_violation_depth(
                overlap_term.boxes, overlap_term.fences, overlap_term.zero_penalties, (0, 0), i
            )
        for axis in range(2):
            penalty = weight * depth
            if slots is not None:
                penalty = weight * (centres[i, axis] - slots.assigned_centres[i, axis]) ** 2
            local_costs[i, axis] += penalty
            total_cost += penalty
    costs = local_costs.reshape(local_costs.size)[: len(state.x)]
    if variables.use_global_cost:
        costs[:] = total_cost
    update_variables(state, costs, step_size, TEMPERATURE, variables.low, variables.high, rng_state)


@kernel
def run_net_length_iterations(
    nets: Nets,
    reordering: ReorderingCost | None,
    variables: PlacementVariables,
    state: AlopexState,
    net_centres: Array,
    slots: SlotAssignment | None,
    overlap_term: OverlapTerm | None,
    density_term: DensityTerm | None,
    step_sizes: Array,
    spreading_weights: Array,
    density_weights: Array,
    rng_state: Array,
) -> None:
    """Run Alopex iterations with net lengths as the local costs.

    Args:
        nets: The nets, with nodes indexed as in `variables`.
        reordering: If set, it evaluates slot assignments instead of the wirelength.
        variables: The coordinates to optimize.
        state: The update rule's state.
        net_centres: (movable + 1, 2) the positions that net lengths are measured between.
        slots: The slot assignment, for unit-size macros.
        overlap_term: The overlap penalty, if there are no slots.
        density_term: The density energy, if there are no slots.
        step_sizes: (iterations,) steps, in the design's units.
        spreading_weights: (iterations,) weights of the overlap or slot penalty.
        density_weights: (iterations,) weights of the density energy.
        rng_state: The state of the random number generator.
    """
    for iteration in range(len(step_sizes)):
        if slots is not None:
            assign_slots(variables.centre, slots)
            if reordering is None:
                update_best_assignment(slots, compute_total_hpwl(nets, slots.assigned_centres))
            else:
                update_best_assignment(slots, set_row_order(reordering, slots.sorted_macros[0])[1])
        total_cost = _compute_net_costs(nets, net_centres, variables.local_costs)
        if density_term is not None:
            total_cost += add_density_costs(
                variables, state, density_term, density_weights[iteration]
            )
        apply_penalties_and_update(
            variables,
            total_cost,
            state,
            slots,
            overlap_term,
            step_sizes[iteration],
            spreading_weights[iteration],
            rng_state,
        )
