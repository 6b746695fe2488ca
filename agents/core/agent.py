"""The `Agent` base class, shared by learners, search algorithms and user-defined methods."""

import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from numba.core import event
from threadpoolctl import threadpool_limits

from chipplace_env.core.design import Placement
from chipplace_env.core.errors import ChipplaceError, check_count, check_type
from chipplace_env.core.legality import check_legality
from chipplace_env.envs.engine.design_arrays import build_design_arrays
from chipplace_env.problem.problem import Problem, as_problem

from .result import Result, build_cell_only_result, build_result
from .run import COMPILE_EVENT, Run, check_budget, check_cores
from .runtime_estimates import estimate_first_episode_seconds, measure_cpu_factor
from .seeding import seed_global_generators
from .signal_handling import handle_stop_signals

# A runtime estimate below this gives no warning, however short the budget is.
_MIN_WARNING_SECONDS = 0.9


class Agent(ABC):
    """Base class of macro placement algorithms. A subclass must implement only `solve`.

    Attributes:
        on_grid: Whether the agent is restricted to the environment's grid and orientations.
        ignores: The unsupported options, out of "start", "grid" and "order".
        own_order: The default macro ordering rule, used unless the problem specifies one.
    """

    on_grid = True
    ignores: tuple[str, ...] = ()
    own_order: str | None = None

    def prepare(self, problem: Problem) -> None:
        """Load or precompute the data needed for `problem`. The budget excludes this time."""
        if self.on_grid:
            build_design_arrays(problem)
            _ = problem.connectivity.edges

    def least_seconds(self, problem: Problem) -> float:
        """Estimate the minimum seconds to a first placement of `problem`, on a fast core.

        `run` warns if the time budget is shorter.
        """
        return estimate_first_episode_seconds(problem) if self.on_grid else 0.0

    @abstractmethod
    def solve(self, run: Run) -> None:
        """Optimize `run.problem` until `run.progress` reaches 1.

        Submit placements with `run.report`, and record evaluations with `run.spend`.
        """

    def trained_weights(self) -> bytes | None:
        """Return the content of a weights file for the network of the last run, or None.

        `compare` saves it.
        """
        return None

    def run(
        self,
        problem: Any = "tutorial",
        *,
        seconds: float | None = None,
        evaluations: int | None = None,
        seed: int = 0,
        start: Placement | None = None,
        cores: int | None = None,
        on_progress: Callable[[Run], None] | None = None,
    ) -> Result:
        """Solve `problem` within a budget of `seconds` or `evaluations`, and return the result.

        All arguments, including `seed`, `start`, `cores` and `on_progress`, are as in `place`.
        """
        seconds, evaluations = check_budget(seconds, evaluations)
        seed = check_count("seed", seed, minimum=0)
        cores = check_cores(cores)
        problem = as_problem(problem)
        if not len(problem.design.macros):
            run = Run(problem, seconds, evaluations, seed, cores, on_progress)
            return _place_cells_only(run, start)

        _ = problem.upper_bound  # Cluster the cells now, so that the budget excludes it.
        problem, order_name = self._resolve_order(problem)
        baseline = None if start is None else self._build_baseline(problem, start)
        self._warn_if_budget_too_short(problem, seconds)
        self.prepare(problem)
        clustered_start = start and problem.clustered_design.cluster_placement(start)
        # Agents start their own threads, and BLAS threads would compete with them for the cores.
        with threadpool_limits(1, user_api="blas"), seed_global_generators(seed):
            run = Run(problem, seconds, evaluations, seed, cores, on_progress)
            run.start = clustered_start
            with event.install_listener(COMPILE_EVENT, run.compile_timer):
                self._solve_until_interrupted(run)
        with (
            handle_stop_signals(run.interrupt),
            event.install_listener(COMPILE_EVENT, run.compile_timer),
        ):
            return build_result(run, self.on_grid, order_name, baseline)

    def _resolve_order(self, problem: Problem) -> tuple[Problem, str | None]:
        """Return `problem` with the macro order that this agent uses, and that order's name.

        The name is None if the agent does not place macros sequentially.
        """
        supports_order = self.on_grid and "order" not in self.ignores
        if self.own_order and not (supports_order and problem.rules.order is not None):
            problem = problem.varied(order=self.own_order)
        order_name = problem.order_name if supports_order or self.own_order else None
        return problem, order_name

    def _warn_if_budget_too_short(self, problem: Problem, seconds: float | None) -> None:
        """Warn if a first placement of `problem` is estimated to take longer than `seconds`."""
        if not seconds:
            return
        required_seconds = measure_cpu_factor() * self.least_seconds(problem)
        if required_seconds > max(seconds, _MIN_WARNING_SECONDS):
            warnings.warn(
                f"this agent needs about {math.ceil(required_seconds)} s for "
                f"{problem.design.name}, so it may overrun its budget of {seconds:g} s",
                stacklevel=4,
            )

    def _solve_until_interrupted(self, run: Run) -> None:
        """Call `solve`, and turn a signal or KeyboardInterrupt into an interruption of `run`."""
        try:
            with handle_stop_signals(run.interrupt, force_after_timeout=True):
                if run.start and not self.on_grid:
                    run.report(run.start)
                self.solve(run)
        except KeyboardInterrupt:
            run.interrupt()

    def _build_baseline(self, problem: Problem, start: Placement) -> Placement | None:
        """Return a legal copy of `start` that the result must improve on, or None.

        If `start` is illegal or has no cell positions, the cells of `problem` are placed again.
        The return value is None if it is still illegal after that.

        Raises:
            ChipplaceError: If `start` is illegal and this agent cannot refine it.
        """
        start = check_type("start", start, Placement).of(problem.design)
        clustered = problem.clustered_design
        if not start.own_cells or check_legality(start).violation_message:
            start = clustered.flatten_placement(
                clustered.cluster_placement(replace(start, own_cells=False))
            )
        violation = check_legality(start).violation_message
        if violation and "start" in self.ignores:
            raise ChipplaceError(
                f"start is not legal ({violation}), and {type(self).__name__} cannot refine a "
                "placement: use the agent anneal"
            )
        return None if violation else replace(start.copy(), missing=())


def _place_cells_only(run: Run, start: Placement | None) -> Result:
    """Complete `run` on a design without movable macros, from the placement `start` if any."""
    with (
        handle_stop_signals(run.interrupt),
        event.install_listener(COMPILE_EVENT, run.compile_timer),
    ):
        start = start and check_type("start", start, Placement).of(run.problem.design)
        return build_cell_only_result(run, start)
