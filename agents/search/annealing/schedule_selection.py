"""Selection of the initial placement and the schedule of a long annealing run, by short runs.

This is used if the objective penalizes density.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from chipplace_env.core.design import Placement

from ...core.run import Run
from ..analytic_starts import generate_analytic_starts
from ..chain import get_chain_count, run_chains
from .box_chain import BoxChain
from .schedules import (
    DENSITY_HIGH_TEMPERATURE_SCHEDULE,
    DENSITY_LOW_TEMPERATURE_SCHEDULE,
    AnnealingSchedule,
)

_MOVES_PER_SECOND = 1e6  # The approximate speed of one compiled chain.
# Successive halving of the initial placements: the run length in each round, and a round's budget.
_ROUND_MOVES_PER_NODE = (200, 1000)
_ROUND_BUDGET_FRACTION = 0.05
# A schedule's trial with fewer moves per node predicts a long run poorly.
_MIN_TRIAL_MOVES_PER_NODE = 4000
_TRIAL_BUDGET_FRACTION = 0.12


class ScheduleSelector(NamedTuple):
    """Ranks analytic placements by successive halving, then compares two schedules on the best.

    Attributes:
        run: The run whose budget pays for the selection.
        make_chain: Creates a chain from a function that returns its initial placement.
    """

    run: Run
    make_chain: Callable[[Callable[[], Placement]], BoxChain]

    def select_starts_and_schedule(self) -> tuple[list[Placement], AnnealingSchedule]:
        """Return an initial placement for each chain, and the schedule for all of them.

        Steps that do not fit in the budget are skipped.
        """
        chain_count = get_chain_count(self.run)
        candidate_counts = [
            chain_count * self._count_runs_in_budget(_ROUND_BUDGET_FRACTION, moves_per_node)
            for moves_per_node in _ROUND_MOVES_PER_NODE
        ]
        starts = generate_analytic_starts(self.run, max(candidate_counts[0], chain_count))
        for candidate_count, moves_per_node in zip(
            candidate_counts, _ROUND_MOVES_PER_NODE, strict=True
        ):
            if min(candidate_count, len(starts)) > chain_count:
                starts = self._run_halving_round(starts[:candidate_count], moves_per_node)
        if not self._count_runs_in_budget(_TRIAL_BUDGET_FRACTION, _MIN_TRIAL_MOVES_PER_NODE):
            return starts[:chain_count], DENSITY_LOW_TEMPERATURE_SCHEDULE
        best_chain = self._compare_schedules(starts[0])
        return [best_chain.incremental.placement] * chain_count, best_chain.schedule

    def _count_runs_in_budget(self, budget_fraction: float, moves_per_node: int) -> int:
        """Return how many runs of `moves_per_node` one chain completes in `budget_fraction`."""
        run = self.run
        netlist = run.problem.netlist
        budget_moves = (run.max_evaluations or 0) / get_chain_count(run)
        if run.max_seconds and run.problem.capabilities.incremental_class.is_compiled:
            budget_moves = run.max_seconds * _MOVES_PER_SECOND
        movable_count = len(netlist.macros) + len(netlist.floating)
        return int(budget_fraction * budget_moves / moves_per_node / movable_count)

    def _run_halving_round(
        self, starts: Sequence[Placement], moves_per_node: int
    ) -> list[Placement]:
        """Anneal each of `starts` for `moves_per_node`, and return the results, best first.

        Their costs predict that of a long run much better than the costs of `starts` do. Those not
        reached within the round's budget are dropped.
        """
        run = self.run
        chain_count = get_chain_count(run)
        end_fraction = min(run.progress + _ROUND_BUDGET_FRACTION, 1)
        results: list[tuple[float, Placement]] = []
        while len(results) < len(starts) and (not results or run.progress < end_fraction):
            next_starts = starts[len(results) : len(results) + chain_count]
            chains = [self.make_chain(start.copy) for start in next_starts]
            for chain in chains:
                chain.max_cycle_moves = moves_per_node * len(chain.movable_nodes)
            run_chains(run, chains, single_cycle=True)
            results += [(chain.best_reported_cost, chain.incremental.placement) for chain in chains]
        return [placement for _, placement in sorted(results, key=lambda result: result[0])]

    def _compare_schedules(self, start: Placement) -> BoxChain:
        """Anneal `start` with each density schedule, and return the chain with the lower cost.

        Most designs gain from the high temperature, but in some it leaves the macros in a poor
        arrangement that they cannot escape.
        """
        run = self.run
        low_temperature_chain = self.make_chain(start.copy)
        low_temperature_chain.schedule = DENSITY_LOW_TEMPERATURE_SCHEDULE
        high_temperature_chain = self.make_chain(start.copy)
        high_temperature_chain.schedule = DENSITY_HIGH_TEMPERATURE_SCHEDULE
        chains = [low_temperature_chain, high_temperature_chain]
        parallel_groups = [chains] if get_chain_count(run) > 1 else [[chain] for chain in chains]
        for group in parallel_groups:
            run_chains(run, group, min(run.progress + _TRIAL_BUDGET_FRACTION, 1))
        return min(chains, key=lambda chain: chain.best_reported_cost)
