"""Standard cell placement of a flat design, which runs after the agent's budget has ended."""

from contextlib import suppress
from dataclasses import replace

from chipplace_env.core.design import Design, Placement
from chipplace_env.core.errors import ChipplaceError
from chipplace_env.core.legality import check_legality
from chipplace_env.core.sites import get_site_grid, has_cell_rows
from chipplace_env.macro_legalization.feasibility import describe_area_infeasibility
from chipplace_env.placers.cell_flow import CellPlacementFlow, MacroMoveOptions
from chipplace_env.placers.nesterov_placer import initialize_at_centre
from chipplace_env.problem.problem import Problem

from .run import Run

# Time allowed for improving the cell placement after the budget, as a fraction of the budget.
_CELL_BUDGET_FRACTION = 0.6


def has_cells_to_place(problem: Problem) -> bool:
    """Return whether `problem` has movable cells that need row legalization or unclustering."""
    design = problem.design
    return len(design.floating) > 0 and (has_cell_rows(design) or problem.netlist.is_clustered)


def build_flat_placement(run: Run, best: Placement, on_grid: bool) -> Placement:
    """Return the placement of the flat design, with standard cells, that `best` leads to.

    Args:
        run: The finished run.
        best: Its best placement of `run.problem.netlist`.
        on_grid: Whether the macros must not move. Otherwise they are refined together with the
            cells, if the objective is wirelength or provides net weights.
    """
    problem = run.problem
    if not has_cells_to_place(problem):
        return problem.clustered_design.flatten_placement(best)
    start = problem.clustered_design.uncluster_placement(best)
    cell_flow = _make_cell_flow(run, _CELL_BUDGET_FRACTION)
    macro_options = None
    if not on_grid and (problem.capabilities.is_wirelength or cell_flow.net_weighting):
        macro_options = _make_macro_move_options(run, start)
    try_start_cells = _has_no_density_limit(problem.design) and not problem.netlist.is_clustered
    return cell_flow.place_cells(start, macro_options, try_start_cells)


def place_cell_only_design(run: Run, start: Placement | None) -> Placement:
    """Spend the entire budget of `run` on the cells of a design without movable macros.

    If `start` is legal, the returned placement is never worse.

    Raises:
        ChipplaceError: If the cells do not fit.
    """
    design = run.problem.design
    if cause := describe_area_infeasibility(design):
        raise ChipplaceError(f"{design.name} cannot fit: {cause}")
    if start is None or not start.placed.all():
        return _make_cell_flow(run, 1.0).place_cells(
            initialize_at_centre(design.placement(), design.floating)
        )
    start = replace(start.copy(), missing=())
    start.centre[design.pinned] = design.centre[design.pinned]
    start.orientation[design.pinned] = design.orientation[design.pinned]
    is_legal = not (
        check_legality(start).violation_message or get_site_grid(design).describe_violations(start)
    )
    try:
        placement = _make_cell_flow(run, 1.0).place_cells(
            start, try_start_cells=_has_no_density_limit(design)
        )
    except ChipplaceError:  # The legalizer can fail on rows that are nearly full.
        if not is_legal:
            raise
        return start
    return min(placement, start, key=run.problem.objective) if is_legal else placement


def legalize_baseline_cells(run: Run, baseline: Placement) -> Placement | None:
    """Return `baseline` with its cells on legal sites, or None if legalization fails.

    Overlapping cells would give it an unfairly short wirelength against the result of `run`.
    """
    design = baseline.design
    if not (
        has_cell_rows(design)
        and len(design.floating)
        and get_site_grid(design).describe_violations(baseline)
    ):
        return baseline
    with suppress(ChipplaceError):
        cell_flow = _make_cell_flow(run, 0.0)
        return cell_flow.run_detailed_placement(cell_flow.legalize_cells(baseline.copy()))
    return None


def _make_cell_flow(run: Run, budget_fraction: float) -> CellPlacementFlow:
    """Create a cell placement flow limited to `budget_fraction` of the time budget of `run`."""
    problem = run.problem
    seconds = budget_fraction * (run.max_seconds or 0.0)
    net_weighting = problem.capabilities.create_net_weighting(problem.design)
    cost_function = net_weighting.cost if net_weighting else problem.objective
    return CellPlacementFlow(
        seconds,
        run.cores,
        cost_function,
        problem.spreads_cells_evenly,
        run.show_cells,
        lambda: run.seconds,
        net_weighting,
    )


def _make_macro_move_options(run: Run, start: Placement) -> MacroMoveOptions:
    """Return how the agent of `run` allows the macros of `start` to move with the cells."""
    design = run.problem.design
    locked = run.problem.poses.is_flip_locked
    flip_masks = design.rules.compute_flip_masks(design.macros, start.orientation[design.macros])
    return MacroMoveOptions(flip_masks * (run.allow_flips & ~locked), locked, run.align_arrays)


def _has_no_density_limit(design: Design) -> bool:
    """Return whether `design` has neither a target density nor a partial blockage.

    Otherwise the initial cell positions must not compete: they would win by ignoring the limit.
    """
    return design.floorplan.target_density == 1 and not len(design.floorplan.screens)
