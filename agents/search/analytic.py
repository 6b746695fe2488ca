"""The analytic agent: mixed-size global placement, followed by macro legalization."""

from chipplace_env.problem.problem import Problem

from ..core.agent import Agent
from ..core.run import Run
from ..core.runtime_estimates import estimate_min_analytic_seconds
from .analytic_starts import report_analytic_placement
from .annealing.descent import run_greedy_descent
from .macro_boxes import build_free_placement_grid


class Analytic(Agent):
    """Analytic placement of macros and clusters, with restarts. An evaluation is one placement.

    If the objective is not wirelength-driven, greedy descent replaces the restarts.
    """

    on_grid = False
    ignores = ("grid", "order")

    def prepare(self, problem: Problem) -> None:
        """Build the cached analytic placers of `problem`."""
        _ = problem.clustered_design.cluster_placer
        _ = problem.clustered_design.mixed_size_placer

    def least_seconds(self, problem: Problem) -> float:
        """Estimate the seconds for one analytic placement of `problem` and its legalization."""
        return estimate_min_analytic_seconds(problem)

    def solve(self, run: Run) -> None:
        """Place until the budget of `run` ends. Only the first placement uses `run.start`."""
        grid = build_free_placement_grid(run.problem)
        while not run.evaluations or run.progress < 1:
            report_analytic_placement(run, grid, None if run.evaluations else run.start)
            run.spend(1)
            if not run.problem.capabilities.is_wirelength_driven:
                run_greedy_descent(run, grid)
