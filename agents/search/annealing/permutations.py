"""Annealing chains for unit-size macros, where a placement is an assignment of macros to slots.

A slot is a free grid cell. SwapChain handles two-pin nets, and RowChain handles one full row.
"""

import math
from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from chipplace_env.core.geometry import Array
from chipplace_env.core.hpwl import compute_total_hpwl
from chipplace_env.costs.incremental import ReorderingCost, commit, propose
from chipplace_env.jit.decorators import kernel, specialize_kernel, sum_kernel
from chipplace_env.jit.metropolis import should_accept_move
from chipplace_env.jit.rng import create_rng_state, sample_integer, sample_uniform
from chipplace_env.problem.problem import Problem

from ...core.run import Run
from ..chain import Chain, interpolate_geometrically
from ..slots import find_free_slots, set_row_order, supports_row_reordering

MAX_SLOT_COUNT = 2500  # The size of the swap tables is quadratic in the slot count.
CURRENT_COST, BEST_COST = range(2)  # Indices into a chain's `costs`.

# The uphill rate is the fraction of all moves that increase the cost and are accepted. After each
# batch, the temperature is multiplied by a power of the smoothed ratio of target to actual rate.
_UPHILL_PSEUDOCOUNT = 10
_TEMPERATURE_GAIN = 0.25
_MIN_TEMPERATURE_FACTOR = 0.7
_MAX_TEMPERATURE_FACTOR = 1.3
_RELATIVE_COST_TOLERANCE = 1e-12  # A swap must improve on the best cost by more than this.

_SWAP_REFERENCE_SLOT_COUNT = 30  # Above this, the initial rate falls and cycles grow faster.
_SWAP_INITIAL_UPHILL_RATE = 0.12
_SWAP_FINAL_UPHILL_COEFFICIENT = 0.3  # The final rate is this over slot_count ** 1.5.
_SWAP_TEMPERATURE_EXPONENT = 0.3  # Of the initial temperature as a power of the initial rate.
SWAP_CYCLE_MOVES_PER_PAIR = 1500
_SWAP_MOVES_PER_BATCH = 1_000_000

_ROW_INITIAL_UPHILL_RATE = 0.1
_ROW_FINAL_SWEEPS_PER_UPHILL_MOVE = 10  # A sweep is one move per macro.
_ROW_TEMPERATURE_FACTOR = 10  # The initial temperature, per unit of rate and of cost per macro.
_ROW_CYCLE_MOVES_PER_PAIR = 300
_ROW_MOVES_PER_BATCH = 100_000
# The moves on a column range: reversal, rotation by one macro, or rotation by a random block.
_ROW_MOVE_TYPE_COUNT = 4
_REVERSE, _ROTATE_LEFT, _ROTATE_RIGHT, _ROTATE_BLOCK = range(_ROW_MOVE_TYPE_COUNT)


class PermutationChain(Chain):
    """Controls the temperature by the uphill rate, which is independent of the cost's scale.

    Args:
        run: Provides the seed and the initial placement, if any.
        problem: The problem, on a grid of unit pitch.
        uphill_rates: The target uphill rates at the start and at the end of a cycle.
    """

    def __init__(self, run: Run, problem: Problem, uphill_rates: tuple[float, float]) -> None:
        self.grid = problem.grid
        self.slots = find_free_slots(problem)
        self.rng = np.random.default_rng(run.random.integers(2**63))
        self.rng_state = create_rng_state(self.rng)
        self.uphill_rates = uphill_rates
        self.costs = np.array([0.0, np.inf])
        self.macro_count = len(problem.netlist.macros)
        self.best_reported_cost = math.inf
        self.temperature = 1.0
        # The slot of each macro, followed by those of dummy macros that fill the unused slots.
        self.assignment = self.rng.permutation(len(self.slots))
        if run.start is not None:
            target_corners = self.grid.compute_corners(run.start.centre[problem.netlist.macros])
            self.assignment = _assign_nearest_slots(target_corners, self.slots)
            # Refine from a lower temperature: half the geometric mean of the two rates.
            self.uphill_rates = math.sqrt(math.prod(uphill_rates)) / 2, uphill_rates[1]
        self.best_assignment = self.assignment.copy()

    @abstractmethod
    def _apply_random_moves(self, move_count: int) -> int:
        """Run `move_count` Metropolis steps, and return the number of accepted uphill moves."""

    def run_moves(self, move_count: int, progress: float, next_progress: float) -> None:
        """Run `move_count` moves, and adapt the temperature to the target rate at `progress`.

        `next_progress` is not used.
        """
        target_count = move_count * interpolate_geometrically(self.uphill_rates, progress)
        uphill_count = self._apply_random_moves(move_count)
        ratio = (target_count + _UPHILL_PSEUDOCOUNT) / (uphill_count + _UPHILL_PSEUDOCOUNT)
        factor = ratio**_TEMPERATURE_GAIN
        self.temperature *= min(max(factor, _MIN_TEMPERATURE_FACTOR), _MAX_TEMPERATURE_FACTOR)

    def report_placement(self, run: Run, progress: float) -> None:
        """Submit the best assignment to `run` if it has improved, regardless of `progress`."""
        if self.costs[BEST_COST] < self.best_reported_cost:
            self.best_reported_cost = self.costs[BEST_COST]
            run.report(
                self.grid.compute_centres(self.slots[self.best_assignment[: self.macro_count]])
            )


def _assign_nearest_slots(target_corners: Array, slots: Array) -> Array:
    """Return the indices of the `slots` nearest to `target_corners`, then the unused indices.

    Both arguments are (n, 2). The assignment minimizes the sum of squared distances.
    """
    from scipy.optimize import linear_sum_assignment

    squared_distances = ((target_corners[:, None] - slots) ** 2).sum(axis=2)
    used_slots = linear_sum_assignment(squared_distances)[1]
    return np.append(used_slots, np.setdiff1d(np.arange(len(slots)), used_slots))


def compute_swap_uphill_rates(slot_count: int) -> tuple[float, float]:
    """Return the initial and the final target uphill rate of swaps among `slot_count` slots."""
    rate_factor = min(1, _SWAP_REFERENCE_SLOT_COUNT / slot_count) ** 0.5
    return _SWAP_INITIAL_UPHILL_RATE * rate_factor, _SWAP_FINAL_UPHILL_COEFFICIENT / slot_count**1.5


class _SwapTables(NamedTuple):
    """Lookup tables for the cost of swaps. A grid line is a column or a row; columns come first.

    Attributes:
        weights: (slots, slots) connection weights between macros, including dummy macros.
        macro_lines: (slots, 2) uint32 line indices of each macro's column and row.
        line_costs: (columns + rows, slots) each macro's wirelength along one axis, if it were on
            that line.
        column_count: The number of grid columns.
        weight_differences: (slots,) scratch array.
    """

    weights: Array
    macro_lines: Array
    line_costs: Array
    column_count: int
    weight_differences: Array


class SwapChain(PermutationChain):
    """Anneals `problem` for `run` by pairwise swaps, if all nets are two-pin nets between macros.

    Wirelength is separable by axis, so a swap's cost takes eight table lookups at any node degree.
    """

    @staticmethod
    def supports_problem(problem: Problem) -> bool:
        """Return whether the swap tables are exact for `problem`, and small enough."""
        nets, macro_count = problem.connectivity.direct_nets
        has_only_macro_pairs = (np.diff(nets.start) == 2).all() and (nets.node < macro_count).all()
        is_small_without_clusters = (
            problem.grid.free_run_lengths.size <= MAX_SLOT_COUNT
            and not problem.clustered_design.cluster_placer
        )
        return bool(
            has_only_macro_pairs
            and is_small_without_clusters
            and not nets.offset.any()
            and problem.capabilities.is_wirelength
        )

    def __init__(self, run: Run, problem: Problem) -> None:
        slot_count = int(np.count_nonzero(problem.grid.free_run_lengths))
        super().__init__(run, problem, compute_swap_uphill_rates(slot_count))
        self.nets = problem.connectivity.direct_nets.nets
        adjacency = problem.connectivity.graph.adjacency
        self.weight = np.zeros((slot_count, slot_count))
        self.weight[: self.macro_count, : self.macro_count] = adjacency.toarray()
        cycle_factor = max(1, slot_count / _SWAP_REFERENCE_SLOT_COUNT) ** 2
        self.max_cycle_moves = SWAP_CYCLE_MOVES_PER_PAIR * slot_count**2 * cycle_factor
        self.moves_per_stretch = _SWAP_MOVES_PER_BATCH
        self.temperature_scale = float(np.sqrt((self.weight**2).sum() / slot_count)) or 1.0

    def start_cycle(self) -> None:
        """Rebuild the tables from the current assignment, and reset the temperature."""
        positions = self.slots[self.assignment]
        column_count = self.grid.cols
        line_distances = [
            np.abs(np.arange(line_count)[:, None] - positions[:, axis])
            for axis, line_count in enumerate((column_count, self.grid.rows))
        ]
        self.tables = _SwapTables(
            weights=self.weight,
            macro_lines=(positions + np.array([0, column_count])).astype(np.uint32),
            line_costs=np.vstack(line_distances) @ self.weight,
            column_count=column_count,
            weight_differences=np.zeros(len(positions)),
        )
        self.costs[CURRENT_COST] = compute_total_hpwl(self.nets, positions.astype(float))
        relative_rate = self.uphill_rates[0] / _SWAP_INITIAL_UPHILL_RATE
        self.temperature = self.temperature_scale * relative_rate**_SWAP_TEMPERATURE_EXPONENT
        if self.costs[CURRENT_COST] < self.costs[BEST_COST]:
            self.costs[BEST_COST] = self.costs[CURRENT_COST]
            self.best_assignment = self.assignment.copy()

    def _apply_random_moves(self, move_count: int) -> int:
        """Try `move_count` swaps, and return the number of accepted uphill moves."""
        return _anneal_swaps(
            self.tables,
            self.assignment,
            self.best_assignment,
            self.costs,
            self.rng_state,
            move_count,
            self.temperature,
        )


@sum_kernel
def _anneal_swaps(
    tables: _SwapTables,
    assignment: Array,
    best_assignment: Array,
    costs: Array,
    rng_state: Array,
    move_count: int,
    temperature: float,
) -> int:
    """Try `move_count` swaps at `temperature`, and return the number of accepted uphill moves.

    `tables`, `assignment`, `best_assignment`, `costs` and `rng_state` are those of a SwapChain, and
    are updated in place.
    """
    weights, macro_lines, line_costs, column_count, weight_differences = tables
    slot_count = len(assignment)
    uphill_count = 0
    i = sample_integer(rng_state, slot_count)
    j = sample_integer(rng_state, slot_count)
    for _ in range(move_count):
        # Sequential pairs give better results than random pairs, and need no random numbers.
        j += 1
        if j >= slot_count:
            i = i + 1 if i + 1 < slot_count else 0
            j = 0
        macro_a, macro_b = np.uint64(i), np.uint64(j)
        cost_delta = 0.0
        for axis in range(2):
            line_a, line_b = macro_lines[macro_a, axis], macro_lines[macro_b, axis]
            cost_delta += (
                line_costs[line_b, macro_a]
                - line_costs[line_a, macro_a]
                + line_costs[line_a, macro_b]
                - line_costs[line_b, macro_b]
            )
            # The lookups count the net between the two as vanishing, but it keeps its length.
            cost_delta += 2 * weights[macro_a, macro_b] * abs(np.int64(line_a) - np.int64(line_b))
        if i == j or not should_accept_move(cost_delta, temperature, rng_state):
            continue

        for macro in range(slot_count):
            weight_differences[macro] = weights[macro_a, macro] - weights[macro_b, macro]
        for line in range(len(line_costs)):
            axis = int(line >= column_count)
            distance_b = abs(line - np.int64(macro_lines[macro_b, axis]))
            distance_delta = distance_b - abs(line - np.int64(macro_lines[macro_a, axis]))
            for macro in range(slot_count if distance_delta else 0):
                line_costs[line, macro] += distance_delta * weight_differences[macro]
        for axis in range(2):
            macro_lines[macro_a, axis], macro_lines[macro_b, axis] = (
                macro_lines[macro_b, axis],
                macro_lines[macro_a, axis],
            )
        assignment[macro_a], assignment[macro_b] = assignment[macro_b], assignment[macro_a]
        if cost_delta > 0:
            uphill_count += 1
        costs[CURRENT_COST] += cost_delta
        if costs[CURRENT_COST] < costs[BEST_COST] * (1 - _RELATIVE_COST_TOLERANCE):
            costs[BEST_COST] = costs[CURRENT_COST]
            for macro in range(slot_count):
                best_assignment[macro] = assignment[macro]
    return uphill_count


class RowChain(PermutationChain):
    """Anneals `problem` for `run` by reversing and rotating column ranges of one full row.

    The current cost is the smooth surrogate of the objective's ReorderingCost, and the best cost is
    the exact one.
    """

    @staticmethod
    def supports_problem(problem: Problem) -> bool:
        """Return whether `problem` is one full row and its objective provides a ReorderingCost."""
        return supports_row_reordering(problem)

    def __init__(self, run: Run, problem: Problem) -> None:
        macro_count = len(problem.netlist.macros)
        final_rate = 1 / (_ROW_FINAL_SWEEPS_PER_UPHILL_MOVE * macro_count)
        super().__init__(run, problem, (_ROW_INITIAL_UPHILL_RATE, final_rate))
        self.problem = problem
        self.order = np.argsort(self.assignment)
        self.max_cycle_moves = _ROW_CYCLE_MOVES_PER_PAIR * macro_count**2
        self.moves_per_stretch = _ROW_MOVES_PER_BATCH

    def start_cycle(self) -> None:
        """Rebuild the ReorderingCost from the current order, and reset the temperature."""
        create_reordering_cost = self.problem.capabilities.create_reordering_cost
        reordering = create_reordering_cost(self.problem.netlist, self.order)
        assert reordering is not None  # `supports_problem` has checked it.
        self.reordering = reordering
        self.order = self.reordering.order[0]
        smooth_cost, cost = specialize_kernel(set_row_order, self.reordering)(
            self.reordering, self.order
        )
        self.costs[CURRENT_COST] = smooth_cost
        if cost < self.costs[BEST_COST]:
            self.costs[BEST_COST] = cost
            self.best_assignment = np.argsort(self.order)
        cost_per_macro = max(self.costs[CURRENT_COST] / self.macro_count, 1.0)
        self.temperature = cost_per_macro * _ROW_TEMPERATURE_FACTOR * self.uphill_rates[0]

    def _apply_random_moves(self, move_count: int) -> int:
        """Try `move_count` reorderings, and return the number of accepted uphill moves."""
        move_kernel = specialize_kernel(_anneal_row, self.reordering)
        return move_kernel(
            self.reordering,
            self.best_assignment,
            self.costs,
            self.rng_state,
            move_count,
            self.temperature,
        )


@kernel
def _anneal_row(
    reordering: ReorderingCost,
    best_assignment: Array,
    costs: Array,
    rng_state: Array,
    move_count: int,
    temperature: float,
) -> int:
    """Try `move_count` moves at `temperature`, and return the number of accepted uphill moves.

    `reordering`, `best_assignment`, `costs` and `rng_state` are those of a RowChain, and are
    updated in place.
    """
    column_count = len(best_assignment)
    uphill_count = 0
    for _ in range(move_count if column_count > 1 else 0):
        # Short ranges are more likely than long ones.
        length = 2 + int((column_count - 1) * sample_uniform(rng_state) ** 2)
        first_column = sample_integer(rng_state, column_count + length // 4) - length // 2
        first_column = min(max(first_column, 0), column_count - length)
        current_order = reordering.order[0, first_column:]
        proposed_order = reordering.order[1, first_column:]
        move_type = sample_integer(rng_state, _ROW_MOVE_TYPE_COUNT)
        if move_type == _ROTATE_LEFT:
            rotation = 1
        elif move_type == _ROTATE_RIGHT:
            rotation = length - 1
        else:  # A reversal also draws this, and ignores it.
            rotation = 1 + sample_integer(rng_state, length - 1)
        for offset in range(length):
            if move_type == _REVERSE:
                source = length - 1 - offset
            else:
                source = offset + rotation - (length if offset + rotation >= length else 0)
            proposed_order[offset] = current_order[np.uint64(source)]
        column_range = (first_column, first_column + length - 1)
        cost_delta = propose(reordering, column_range)
        if should_accept_move(cost_delta, temperature, rng_state):
            cost = commit(reordering, column_range)
            if cost < costs[BEST_COST]:
                costs[BEST_COST] = cost
                for column in range(column_count):
                    best_assignment[reordering.order[0, column]] = column
            costs[CURRENT_COST] += cost_delta
            if cost_delta > 0:
                uphill_count += 1
    return uphill_count
