"""The `Chain` interface of simulated annealing and Alopex, and the loop that runs the chains."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from chipplace_env.core.geometry import Array

from ..core.run import Run
from ..core.runtime_estimates import (
    compute_planned_deadline,
    estimate_legalization_seconds,
    measure_cpu_factor,
)

FloatOrArray = TypeVar("FloatOrArray", float, Array)

# The largest fraction of a time budget that is spent on reports in the middle of a cycle.
_MAX_REPORT_BUDGET_FRACTION = 0.15
# A budget of evaluations is split into at least about this many move batches per chain.
_MIN_BATCHES_PER_EVALUATION_BUDGET = 200
# With a time budget, the batch size adapts toward this many batches, of at most this duration.
_BATCHES_PER_TIME_BUDGET = 400
_MAX_BATCH_SECONDS = 0.02
_MAX_BATCH_GROWTH = 2.0  # The largest ratio of one batch size to the previous one.


class Chain(ABC):
    """One stochastic search. A cycle runs its schedule from progress 0 to progress 1.

    Attributes:
        max_cycle_moves: The cycle length beyond which a second cycle gains more than a longer one.
        moves_per_stretch: The initial batch size, which takes about 10 ms.
        min_batches_per_cycle: The minimum number of move batches that a cycle is split into.
    """

    max_cycle_moves: float
    moves_per_stretch: int
    min_batches_per_cycle = 100

    @abstractmethod
    def start_cycle(self) -> None:
        """Initialize the state for a new cycle."""

    @abstractmethod
    def run_moves(self, move_count: int, progress: float, next_progress: float) -> None:
        """Run `move_count` moves, which take the cycle from `progress` to `next_progress`.

        This may run on a worker thread, so it must not access the Run.
        """

    @abstractmethod
    def report_placement(self, run: Run, progress: float) -> None:
        """Submit a placement to `run` if that is useful. `progress` is 1 at the end of a cycle."""


def interpolate_geometrically(
    endpoints: tuple[float, float], progress: FloatOrArray
) -> FloatOrArray:
    """Interpolate geometrically between `endpoints`, the values at `progress` 0 and 1."""
    return endpoints[0] * (endpoints[1] / endpoints[0]) ** progress


def get_chain_count(run: Run) -> int:
    """Return `run.cores`, or 1 if the incremental cost runs as Python and so holds the GIL."""
    return run.cores if run.problem.capabilities.incremental_class.is_compiled else 1


class _ReportScheduler:
    """Limits the time that `chains` spend reporting to `run`, which is slow on large designs."""

    def __init__(self, run: Run, chains: Sequence[Chain]) -> None:
        self.run = run
        self.chains = chains
        self.total_seconds = 0.0
        self.seconds_per_report = measure_cpu_factor() * estimate_legalization_seconds(run.problem)
        run.reserve = self.seconds_per_report

    def report_chains(self, progress: float) -> None:
        """Let the chains report at the cycle's `progress`, as far as a time budget allows.

        At the end of a cycle the first chain always reports, as do the others until the run has a
        legal placement.
        """
        run = self.run
        for chain in self.chains:
            start_seconds = run.seconds
            is_required = progress == 1 and (chain is self.chains[0] or not run.best)
            if run.max_seconds and not is_required:
                deadline_seconds = compute_planned_deadline(run.max_seconds)
                if start_seconds + self.seconds_per_report > deadline_seconds:
                    return
                allowed_seconds = _MAX_REPORT_BUDGET_FRACTION * run.max_seconds
                if progress < 1 and self.total_seconds + self.seconds_per_report > allowed_seconds:
                    return
            chain.report_placement(run, progress)
            self.total_seconds += run.seconds - start_seconds
            self.seconds_per_report = max(self.seconds_per_report, run.seconds - start_seconds)
            run.reserve = self.seconds_per_report
        # Restart the iteration timer, so that the next estimate excludes these reports.
        run.expect(run.next_iteration_seconds)


def run_chains(
    run: Run, chains: Sequence[Chain], end_fraction: float = 1.0, single_cycle: bool = False
) -> None:
    """Run cycles of all chains in lockstep, one thread per chain.

    A cycle's progress is the larger of the fractions used of its moves and of the remaining budget.

    Args:
        run: Provides the budget and receives the placements.
        chains: The chains. The first one determines the cycle length and the batch size.
        end_fraction: The value of `run.progress` at which the last cycle ends.
        single_cycle: Whether to run only one cycle, and report only at its end.
    """
    chain_count = len(chains)
    cycle_moves = chains[0].max_cycle_moves
    max_batch_size = cycle_moves / chains[0].min_batches_per_cycle + 1
    report_scheduler = _ReportScheduler(run, chains)
    batch_size = chains[0].moves_per_stretch
    if run.max_evaluations is not None:
        min_batch_count = _MIN_BATCHES_PER_EVALUATION_BUDGET * chain_count
        batch_size = min(batch_size, run.max_evaluations // min_batch_count + 1)
    with ThreadPoolExecutor(chain_count) as pool:
        while True:
            for chain in chains:
                chain.start_cycle()
            run.expect(0.0)
            start_fraction = run.progress
            completed_moves = 0
            progress = 0.0
            progress_step = 0.0
            while progress < 1 and run.progress < end_fraction:
                move_count = max(run.affordable(batch_size * chain_count) // chain_count, 1)
                move_count = int(min(move_count, max_batch_size))
                next_progress = min(progress + (progress_step or move_count / cycle_moves), 1.0)
                start_time = time.perf_counter()
                _run_move_batch(pool, chains, move_count, progress, next_progress)
                if run.max_seconds:
                    batch_seconds = time.perf_counter() - start_time
                    batch_size = _adapt_batch_size(move_count, batch_seconds, run.max_seconds)
                run.spend(move_count * chain_count)
                completed_moves += move_count
                budget_progress = (run.progress - start_fraction) / (end_fraction - start_fraction)
                unclamped_progress = max(completed_moves / cycle_moves, budget_progress)
                progress_step = unclamped_progress - progress
                progress = min(unclamped_progress, 1.0)
                if progress < 1 and not single_cycle:
                    report_scheduler.report_chains(progress)
            report_scheduler.report_chains(1.0)
            if single_cycle or run.progress >= end_fraction:
                return


def _run_move_batch(
    pool: ThreadPoolExecutor,
    chains: Sequence[Chain],
    move_count: int,
    progress: float,
    next_progress: float,
) -> None:
    """Run `move_count` moves on each of `chains`, from `progress` to `next_progress`.

    The first chain runs on the calling thread and the others on `pool`.
    """
    futures = [
        pool.submit(chain.run_moves, move_count, progress, next_progress) for chain in chains[1:]
    ]
    chains[0].run_moves(move_count, progress, next_progress)
    for future in futures:
        future.result()


def _adapt_batch_size(move_count: int, batch_seconds: float, budget_seconds: float) -> int:
    """Return the next batch size for `budget_seconds`, if `move_count` took `batch_seconds`."""
    target_seconds = min(budget_seconds / _BATCHES_PER_TIME_BUDGET, _MAX_BATCH_SECONDS)
    return int(move_count * min(target_seconds / batch_seconds, _MAX_BATCH_GROWTH)) + 1
