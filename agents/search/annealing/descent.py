"""Greedy descent, which refines a wirelength-driven placement under a different objective."""

from chipplace_env.macro_legalization.placement_grid import PlacementGrid

from ...core.run import Run
from .box_chain import BoxChain

_SWEEP_MOVES_PER_MACRO = 20  # One sweep is one evaluation.
_OVERLAP_PENALTY_FACTOR = 1e9  # Relative to the base penalty, so that no overlap is accepted.
_MAX_SHIFT_GRID_DIVISOR = 4  # Shifts range up to at least the grid's longer side divided by this.
_JUMP_RANGE_IN_SHIFTS = 4


def run_greedy_descent(run: Run, grid: PlacementGrid) -> None:
    """Refine `run.best`, if any, with legal moves on `grid` that do not increase the cost.

    This uses the rest of the budget.
    """
    best = run.best
    if best is None:
        return
    chain = BoxChain(
        run, grid, allow_flips=run.problem.mirrors > 1, get_initial_placement=lambda: best
    )
    chain.start_cycle()
    macro_count = chain.state.macro_count
    chain.state.overlap_penalties[:macro_count] = (
        _OVERLAP_PENALTY_FACTOR * chain.base_penalties[:macro_count]
    )
    distribution = chain.make_move_distribution(schedule_progress=0.0)
    max_shift = max(distribution.max_shift, grid.cell_counts.max() / _MAX_SHIFT_GRID_DIVISOR)
    distribution = distribution._replace(
        temperature=0.0, max_shift=max_shift, jump_range=_JUMP_RANGE_IN_SHIFTS * max_shift
    )
    while run.progress < 1:
        for _ in range(macro_count):
            if run.progress < 1:
                chain.apply_random_moves(distribution, _SWEEP_MOVES_PER_MACRO)
        chain.report_placement(run, 1.0)
        run.spend(1)
