"""The annealing chain for a small full grid, under an objective without an incremental cost."""

from chipplace_env.costs.incremental import Incremental
from chipplace_env.jit.metropolis import should_accept_move
from chipplace_env.jit.rng import sample_integer
from chipplace_env.problem.problem import Problem

from ...core.run import Run
from ..slots import find_free_slots
from .permutations import (
    BEST_COST,
    CURRENT_COST,
    SWAP_CYCLE_MOVES_PER_PAIR,
    PermutationChain,
    compute_swap_uphill_rates,
)

# From 16 slots on, BoxChain's analytic start and local moves win if short nets lower the cost.
_MAX_SLOT_COUNT = 9


class SmallGridChain(PermutationChain):
    """Anneals `problem` for `run` by random swaps, and evaluates the objective after each.

    BoxChain's schedule is made for small shifts, so on a full grid it freezes early in a cycle, in
    a local minimum. This chain adapts its temperature, and keeps the best of all visited states.
    """

    @staticmethod
    def supports_problem(problem: Problem) -> bool:
        """Return whether the placements of `problem` are the permutations of a few macros."""
        netlist = problem.netlist
        macro_count = len(netlist.macros)
        return (
            problem.capabilities.incremental_class is Incremental
            and 2 <= macro_count <= _MAX_SLOT_COUNT
            and len(find_free_slots(problem)) == macro_count
            and not len(netlist.followers)
            and not netlist.pin_offset.any()  # Flips would matter.
        )

    def __init__(self, run: Run, problem: Problem) -> None:
        macro_count = len(problem.netlist.macros)
        super().__init__(run, problem, compute_swap_uphill_rates(macro_count))
        self.problem = problem
        self.max_cycle_moves = SWAP_CYCLE_MOVES_PER_PAIR * macro_count**2
        self.moves_per_stretch = Incremental.moves_per_stretch

    def start_cycle(self) -> None:
        """Evaluate the current assignment, and reset the temperature to the cost's sensitivity."""
        centres = self.grid.compute_centres(self.slots[self.assignment])
        self.placement = self.problem.clustered_design.complete_placement(centres)
        self._record_cost(self.problem.cost(self.placement))
        sensitivity = self.problem.create_incremental(self.placement).stiffness
        self.temperature = float(sensitivity.mean()) or 1.0

    def _apply_random_moves(self, move_count: int) -> int:
        """Try `move_count` swaps, and return the number of accepted uphill moves."""
        uphill_count = 0
        for _ in range(move_count):
            macro = sample_integer(self.rng_state, self.macro_count)
            offset = 1 + sample_integer(self.rng_state, self.macro_count - 1)
            pair = [macro, (macro + offset) % self.macro_count]
            self._swap_macros(pair)
            cost = self.problem.cost(self.placement)
            cost_delta = cost - self.costs[CURRENT_COST]
            if should_accept_move(cost_delta, self.temperature, self.rng_state):
                self._record_cost(cost)
                uphill_count += int(cost_delta > 0)
            else:
                self._swap_macros(pair)
        return uphill_count

    def _swap_macros(self, pair: list[int]) -> None:
        """Exchange the slots and the centers of the two macros in `pair`."""
        nodes = self.problem.netlist.macros[pair]
        self.assignment[pair] = self.assignment[pair[::-1]]
        self.placement.centre[nodes] = self.placement.centre[nodes[::-1]]

    def _record_cost(self, cost: float) -> None:
        """Make `cost` the current cost, and save the assignment if it is the best so far."""
        self.costs[CURRENT_COST] = cost
        if cost < self.costs[BEST_COST]:
            self.costs[BEST_COST] = cost
            self.best_assignment = self.assignment.copy()
