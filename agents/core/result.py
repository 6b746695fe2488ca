"""The `Result` of a run: its best placement, scored on the flat design."""

import math
from dataclasses import dataclass
from typing import Any

from chipplace_env.core.design import Placement
from chipplace_env.core.errors import ChipplaceError, check_type
from chipplace_env.core.hpwl import compute_wirelength
from chipplace_env.core.legality import check_legality
from chipplace_env.costs.score import Score, evaluate
from chipplace_env.problem.grid_projection import compute_flips

from .cell_placement import (
    build_flat_placement,
    has_cells_to_place,
    legalize_baseline_cells,
    place_cell_only_design,
)
from .run import Run

_SUMMARY_FIELDS = ("cost", "protocol", "order", "seconds", "evaluations", "steps", "interrupted")


@dataclass(frozen=True, repr=False)
class Result:
    """The outcome of a run. Costs are in the objective's units.

    Attributes:
        placement: The placement of the flat design. It is legal, unless the design's fixed macros
            are not.
        score: The score of `placement`.
        cost: The objective's value on the netlist that was searched, which may be clustered.
        protocol: A description of the metric and of the moves that the agent was allowed.
        order: The name of the macro order, if the agent follows one.
        seconds: The time charged to the budget.
        evaluations: The number of episodes or moves, as the agent counts them.
        steps: The number of environment steps.
        curve: The best cost history, as (seconds, best cost so far).
        training: The mean cost history, as (seconds, mean cost of the latest episodes).
        by_steps: The history by environment step, as (steps, best cost, mean cost).
        figures: Additional metrics from the agent, such as `policy_cost`.
        interrupted: Whether a signal ended the run early.
        on_grid: Whether all macros are on the grid, in orientations that the problem allows.
    """

    placement: Placement
    score: Score
    cost: float
    protocol: str
    order: str | None
    seconds: float
    evaluations: int
    steps: int
    curve: list[tuple[float, float]]
    training: list[tuple[float, float]]
    by_steps: list[tuple[int, float, float]]
    figures: dict[str, float]
    interrupted: bool
    on_grid: bool

    def summary(self) -> dict[str, Any]:
        """Return the metrics by name, as JSON-serializable values.

        An agent's metric is None if it is not finite, as `policy_cost` is after a learner's last
        episode fails.
        """
        agent_metrics = {
            name: value if math.isfinite(value) else None for name, value in self.figures.items()
        }
        score_metrics = self.score.figures()
        run_fields = {name: getattr(self, name) for name in _SUMMARY_FIELDS}
        # The agent's metrics follow the score's in key order, but must not override them.
        return {**score_metrics, **agent_metrics, **score_metrics, **run_fields}

    def __repr__(self) -> str:
        return f"<Result: cost {self.cost:.6g} in {self.seconds:.1f} s; {self.protocol}>"


def build_result(
    run: Run, on_grid: bool, order_name: str | None, baseline: Placement | None = None
) -> Result:
    """Place the standard cells around the best placement of `run`, and score the outcome.

    Args:
        run: The finished run.
        on_grid: Whether the agent declares that it is restricted to the grid.
        order_name: The name of the macro order that the agent followed, if any.
        baseline: A legal initial placement of the flat design, used unless the run improves on it.

    Raises:
        ChipplaceError: If there is no legal placement.
        KeyboardInterrupt: If the run was interrupted before it found one.
    """
    problem = run.problem
    objective = problem.objective
    search_seconds = run.seconds
    best = _validate_best_placement(run)
    best_cost_history = list(run.best_cost_history)
    placement = best and build_flat_placement(run, best, on_grid)
    baseline = baseline and legalize_baseline_cells(run, baseline)
    if baseline and not (placement and objective(placement) < objective(baseline)):
        placement = baseline
        on_grid = False
        move_label = "the start, which was not beaten"
        best = run.admitted(baseline) if problem.netlist.is_clustered else baseline
        best_cost_history = [(0.0, float(objective(best)))]
    elif best and placement:
        on_grid, move_label = _classify_macro_moves(run, placement, on_grid)
    elif run.interrupted:
        raise KeyboardInterrupt
    else:
        remedy = "a finer grid, or the agent anneal" if on_grid else "or a larger canvas"
        raise ChipplaceError(
            f"found no legal placement of {problem.design.name} in {run.evaluations} "
            f"evaluations: try a larger budget, {remedy}"
        )
    metrics = _validate_agent_metrics(run)
    if problem.netlist.is_clustered:
        metrics["clustered_wirelength"] = compute_wirelength(best)
    if has_cells_to_place(problem):
        metrics["cell_seconds"] = run.seconds - search_seconds
    # An unclustered netlist is the design itself, so its cost is that of the final placement.
    cost = objective(best if problem.netlist.is_clustered else placement)
    return _assemble_result(
        run,
        placement,
        cost=cost,
        search_seconds=search_seconds,
        move_label=move_label,
        order_name=order_name,
        best_cost_history=best_cost_history,
        metrics=metrics,
        on_grid=on_grid,
    )


def build_cell_only_result(run: Run, start: Placement | None) -> Result:
    """Place and score the cells of a design without movable macros, within the budget of `run`.

    A legal `start` is returned unless the new placement is at least as good.
    """
    placement = place_cell_only_design(run, start)
    cost = run.problem.objective(placement)
    return _assemble_result(
        run,
        placement,
        cost=cost,
        search_seconds=0.0,
        move_label="cells only",
        order_name=None,
        best_cost_history=[(0.0, cost)],
        metrics={"cell_seconds": run.seconds},
        on_grid=True,
    )


def _classify_macro_moves(run: Run, placement: Placement, on_grid: bool) -> tuple[bool, str]:
    """Return whether the macros of `placement` are on the grid, and the protocol's label for that.

    `on_grid` is the agent's declaration, which is verified. Flips that the initial placement of
    `run` already had count as allowed.
    """
    problem = run.problem
    macros = problem.design.macros
    flips = placement.orientation[macros] ^ problem.poses.orientation
    start_flips = compute_flips(problem, run.start) if run.start else 0
    has_allowed_flips = not (flips & ~(problem.flips | start_flips)).any()
    on_grid = (
        on_grid and has_allowed_flips and problem.grid.is_on_grid(placement.centre[macros], flips)
    )
    move_label = f"grid {problem.grid.rows} x {problem.grid.cols}" if on_grid else "free positions"
    move_label += ", flips" if flips.any() else ", no flips"
    return on_grid, move_label


def _assemble_result(
    run: Run,
    placement: Placement,
    *,
    cost: float,
    search_seconds: float,
    move_label: str,
    order_name: str | None,
    best_cost_history: list[tuple[float, float]],
    metrics: dict[str, float],
    on_grid: bool,
) -> Result:
    """Score `placement`, and combine it with the counters and histories of `run`.

    `move_label` and `order_name` complete the protocol string. `cost`, `search_seconds`,
    `best_cost_history`, `metrics` and `on_grid` become the corresponding fields.
    """
    score = evaluate(run.problem.design, placement, objective=run.problem.objective)
    order_label = f"order {order_name}" if order_name else "no order"
    protocol = f"{score.protocol}, {move_label}, {order_label}"
    if not run.problem.observes_initial_placement:
        protocol += ", no initial placement in the observation"
    return Result(
        placement=placement,
        score=score,
        cost=float(cost),
        protocol=protocol,
        order=order_name,
        seconds=search_seconds,
        evaluations=int(run.evaluations),
        steps=int(run.steps),
        curve=best_cost_history,
        training=run.mean_cost_history,
        by_steps=run.step_history,
        figures=metrics,
        interrupted=run.interrupted,
        on_grid=on_grid,
    )


def _validate_best_placement(run: Run) -> Placement | None:
    """Return `run.best`, normalized and checked again because the agent may have modified it."""
    if run.best is None:
        return None
    best = run.admitted(check_type("run.best", run.best, Placement))
    if violation := check_legality(best).violation_message:
        raise ChipplaceError(
            f"run.best is not legal ({violation}): submit placements with run.report"
        )
    return best


def _validate_agent_metrics(run: Run) -> dict[str, float]:
    """Return a copy of `run.figures` with str keys and float values, or raise ChipplaceError."""
    try:
        return {str(name): float(value) for name, value in run.figures.items()}
    except (TypeError, ValueError) as error:
        raise ChipplaceError(f"run.figures must hold numbers: {error}") from error
