"""Initial placements for the search algorithms, from the analytic mixed-size placer."""

from concurrent.futures import ThreadPoolExecutor

from chipplace_env.core.design import Placement
from chipplace_env.macro_legalization.macro_arrays import align_macro_arrays
from chipplace_env.macro_legalization.placement_grid import PlacementGrid

from ..core.run import Run
from .chain import get_chain_count
from .macro_boxes import legalize_placement

_START_BUDGET_FRACTION = 0.06  # The fraction of the budget for generating initial placements.
# The approximate cost of one analytic placement, for a budget that counts annealing moves.
_START_MOVES_PER_NODE = 40
_MAX_START_COUNT = 100


def report_analytic_placement(
    run: Run, grid: PlacementGrid, start: Placement | None = None, align_arrays: bool = False
) -> None:
    """Run the analytic placer, legalize the macros, and report the placement if that succeeds.

    Args:
        run: Provides the problem and the random number generator, and receives the placement.
        grid: The placement grid to legalize on.
        start: The placer's initial placement, if any.
        align_arrays: Whether to align identical macros in rows and columns.
    """
    problem = run.problem
    macros = problem.netlist.macros
    placer = problem.clustered_design.mixed_size_placer
    placement = placer.place_nodes(run.random, start)
    if problem.relieves_congestion:
        placer.relieve_congestion(placement, problem.capabilities.compute_net_weight_increments)
    placement.orientation[macros] = grid.macro_orientations.orientation
    if align_arrays:
        grid = align_macro_arrays(grid, grid.compute_corners(placement.centre[macros]))
    if legalize_placement(grid, grid.compute_corners(placement.centre[macros]), placement):
        run.report(placement)
        if problem.can_move_clusters:
            # Placing the clusters again, around the legalized macros, may lower the cost.
            run.report(placement.centre[macros])


def generate_analytic_starts(run: Run, max_count: int) -> list[Placement]:
    """Return at most `max_count` analytic placements, not legalized, by increasing wirelength.

    They are generated in parallel, at least one per chain. If the objective penalizes density,
    annealing cannot move large macros across the canvas, so the initial placement matters. In that
    case `_START_BUDGET_FRACTION` of the budget of `run` is spent on more candidates, and the
    congestion of the selected ones is reduced.
    """
    problem = run.problem
    placer = problem.clustered_design.mixed_size_placer
    candidate_limit = _MAX_START_COUNT if problem.is_start_sensitive else 0
    end_progress = run.progress + _START_BUDGET_FRACTION
    if run.max_evaluations:
        moves_per_start = _START_MOVES_PER_NODE * len(placer.movable_nodes)
        budget_limit = int(_START_BUDGET_FRACTION * run.max_evaluations / moves_per_start)
        candidate_limit = min(candidate_limit, budget_limit)
    candidates: list[Placement] = []
    thread_count = get_chain_count(run)
    with ThreadPoolExecutor(thread_count) as pool:
        while not candidates or (
            len(candidates) < candidate_limit and run.progress < min(end_progress, 1)
        ):
            candidates += pool.map(placer.place_nodes, run.random.spawn(thread_count))
        starts = sorted(candidates, key=placer.compute_wirelength)[:max_count]
        # Skip congestion reduction if the candidates took three times their budget.
        cutoff_progress = min(end_progress + 2 * _START_BUDGET_FRACTION, 1)
        if problem.relieves_congestion and run.progress < cutoff_progress:
            compute_increments = problem.capabilities.compute_net_weight_increments
            list(pool.map(placer.relieve_congestion, starts, [compute_increments] * len(starts)))
    return starts
