"""The simulated annealing agents, which run one chain per core."""

import math
from collections.abc import Sequence
from functools import partial

from chipplace_env.core.design import Placement
from chipplace_env.problem.grid_projection import compute_flips
from chipplace_env.problem.problem import Problem

from ...core.agent import Agent
from ...core.run import Run
from ...core.runtime_estimates import estimate_min_annealing_seconds
from ..analytic_starts import generate_analytic_starts, report_analytic_placement
from ..chain import Chain, get_chain_count, run_chains
from ..macro_boxes import build_free_placement_grid
from .box_chain import BoxChain
from .permutations import MAX_SLOT_COUNT, RowChain, SwapChain
from .schedule_selection import ScheduleSelector
from .small_grid_chain import SmallGridChain

# The final fraction of the schedule that is run when refining an initial placement.
_REFINEMENT_SCHEDULE_FRACTION = 0.5
# Limits of the short cycles that alternate with the cluster placer.
_SHORT_CYCLE_SCHEDULE_FRACTION = 0.7
_SHORT_CYCLE_MOVES_PER_NODE = 500
_ANALYTIC_PLACEMENTS_PER_SHORT_CYCLE = 2


class Anneal(Agent):
    """Simulated annealing in real coordinates, with flips. An evaluation is one move.

    Args:
        on_grid: Whether to use only the environment's grid and orientations, as the learners must.
        flips: Whether macros may be flipped. On the grid, this also needs `orientation="action"`.
        arrays: Whether to align identical macros in rows and columns. By default they are aligned
            in a LEF/DEF design, unless `on_grid` is set.
    """

    def __init__(
        self, on_grid: bool = False, flips: bool = True, arrays: bool | None = None
    ) -> None:
        # The content hash of an agent depends on the order of these assignments.
        self.flips = flips
        self.arrays = arrays
        self.on_grid = on_grid
        self.ignores = ("order",) if on_grid else ("grid", "order")

    def prepare(self, problem: Problem) -> None:
        """Build the cached analytic placers of `problem`, and its grid if that is used."""
        _ = problem.clustered_design.cluster_placer
        if self.on_grid:
            _ = problem.grid
        _ = problem.clustered_design.mixed_size_placer

    def least_seconds(self, problem: Problem) -> float:
        """Estimate the seconds to place `problem` analytically, set up a chain and legalize."""
        return estimate_min_annealing_seconds(problem)

    def solve(self, run: Run) -> None:
        """Anneal until the budget of `run` ends."""
        run_chains(run, prepare_chains(run, self.on_grid, self.flips, self.arrays))


class AnnealOnGrid(Anneal):
    """`Anneal(on_grid=True, flips=flips)`, as a separate class so that comparisons can name it."""

    def __init__(self, flips: bool = True) -> None:
        super().__init__(True, flips)


def prepare_chains(
    run: Run, on_grid: bool, allow_flips: bool = True, align_arrays: bool | None = None
) -> Sequence[Chain]:
    """Create chains of the fastest class that supports `run.problem`, one per usable core.

    If the objective penalizes density, selecting their initial placements and their schedule uses
    part of the budget. `on_grid`, `allow_flips` and `align_arrays` are the arguments of `Anneal`.
    """
    problem = run.problem
    netlist = problem.netlist
    is_permutation_problem = netlist.unit_grid and not netlist.floorplan.regions
    if is_permutation_problem and (on_grid or netlist.extent.prod() <= MAX_SLOT_COUNT):
        grid_problem = problem if on_grid else problem.varied(grid=None)
        has_unit_pitch = grid_problem.grid.pitch.tolist() == [1, 1]
        for chain_class in (RowChain, SwapChain):
            if has_unit_pitch and chain_class.supports_problem(grid_problem):
                return [chain_class(run, grid_problem) for _ in range(run.cores)]
        if has_unit_pitch and SmallGridChain.supports_problem(grid_problem):
            return [SmallGridChain(run, grid_problem)]  # The objective holds the GIL.
    allow_flips = allow_flips and (not on_grid or problem.mirrors > 1)
    if align_arrays is None:
        align_arrays = bool(problem.design.floorplan.macro_rules) and not on_grid
    run.allow_flips = allow_flips
    run.align_arrays = align_arrays
    return _prepare_box_chains(run, on_grid, allow_flips, align_arrays)


def _prepare_box_chains(
    run: Run, on_grid: bool, allow_flips: bool, align_arrays: bool
) -> list[BoxChain]:
    """Create the BoxChains for `run`, with `on_grid`, `allow_flips` and `align_arrays` resolved."""
    problem = run.problem
    netlist = problem.netlist
    start = run.start
    if start is not None and on_grid:
        start = _restrict_orientations(problem, start)
    orientation = start.orientation[start.design.macros] if start else None
    grid = problem.grid if on_grid else build_free_placement_grid(problem, orientation)

    schedule_fraction = 1.0 if start is None else _REFINEMENT_SCHEDULE_FRACTION
    cycle_move_limit = math.inf
    # If `Run.report` places the clusters again, that undoes part of the gain of a long cycle. Short
    # low-temperature cycles, each from the best reported placement, give better results.
    use_short_cycles = len(netlist.followers) > 0 and not problem.can_move_clusters
    if use_short_cycles:
        movable_count = len(netlist.macros) + len(netlist.floating)
        schedule_fraction = min(schedule_fraction, _SHORT_CYCLE_SCHEDULE_FRACTION)
        cycle_move_limit = _SHORT_CYCLE_MOVES_PER_NODE * movable_count

    pending_starts: list[Placement] = []

    def get_initial_placement() -> Placement:
        """Return the initial placement for a chain's next cycle."""
        if start is not None:
            return run.best if use_short_cycles and run.best else start
        if not use_short_cycles:
            if not pending_starts:
                pending_starts.extend(generate_analytic_starts(run, get_chain_count(run)))
            return pending_starts.pop(0)
        for _ in range(_ANALYTIC_PLACEMENTS_PER_SHORT_CYCLE):
            if not run.best or run.progress < 1:
                report_analytic_placement(run, grid, align_arrays=align_arrays)
        return run.best or problem.clustered_design.mixed_size_placer.place_nodes(run.random)

    make_chain = partial(
        BoxChain,
        run,
        grid,
        allow_flips,
        schedule_fraction=schedule_fraction,
        cycle_move_limit=cycle_move_limit,
        align_arrays=align_arrays,
    )
    chains = [make_chain(get_initial_placement) for _ in range(get_chain_count(run))]
    if problem.is_start_sensitive and start is None:
        selected_starts, schedule = ScheduleSelector(run, make_chain).select_starts_and_schedule()
        pending_starts[:] = selected_starts
        for chain in chains:
            chain.schedule = schedule
    return chains


def _restrict_orientations(problem: Problem, start: Placement) -> Placement:
    """Return `start` with only the flips that the action space of `problem` allows."""
    orientation = problem.clustered_design.orientation.copy()
    orientation[start.design.macros] ^= compute_flips(problem, start) & problem.flips
    return Placement(start.design, start.centre, orientation)
