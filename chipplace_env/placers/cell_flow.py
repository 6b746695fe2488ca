"""The standard-cell flow: global placement, legalization and detailed placement."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..core.cpu import count_available_cores
from ..core.design import Design, Placement
from ..core.errors import ChipplaceError, check_non_negative, check_type
from ..core.geometry import Array
from ..core.hpwl import compute_wirelength
from ..core.io_pin_placement import place_io_pins
from ..core.legality import check_legality
from ..core.sites import get_site_grid, has_cell_rows
from ..macro_legalization.fine_grid import build_fine_grid
from ..macro_legalization.legalizer import legalize_corners, remove_overlaps
from ..macro_legalization.macro_arrays import align_macro_arrays
from ..macro_legalization.placement_grid import MacroOrientations, PlacementGrid
from .abacus_legalizer import compute_legal_positions
from .detailed.placer import DetailedPlacer
from .fence_regions import build_fence_regions, project_into_regions
from .nesterov_placer import DensityWeightSchedule, NesterovPlacer, initialize_at_centre
from .net_weighting import NetWeighting

# The range of detailed placement moves per cell. Within it, the time budget decides.
_MIN_MOVES_PER_CELL = 160
_MAX_MOVES_PER_CELL = 20_000
# Optional global placement attempts may use this fraction of the time budget.
_GLOBAL_TIME_FRACTION = 0.55
# The fractions of the reported progress that the two stages cover.
_GLOBAL_PROGRESS_FRACTION = 0.7
_DETAILED_PROGRESS_FRACTION = 0.3
_MAX_FAILED_ATTEMPTS = 4  # before the first legal result
_MAX_MIXED_SIZE_RESTARTS = 24

# A warm start continues from existing positions; a cold start begins at the canvas center.
_WARM_START_SCHEDULE = DensityWeightSchedule(initial_ratio=0.01)
_COLD_START_SCHEDULE = DensityWeightSchedule(growth_factor=1.02)
# Every third mixed-size restart is warm, each with a lower initial density weight than the last.
_WARM_RESTART_INTERVAL = 3
_WARM_RESTART_INITIAL_RATIO = 0.1
_WARM_RESTART_DIVISOR = 3
_COLD_RESTART_INITIAL_RATIO = 0.001
_RESTART_GROWTH_FACTOR = 1.025
# After macro legalization, the cells resume at this fraction of the final density weight.
_RESUMED_WEIGHT_FRACTION = 0.05
# If resuming multiplies the wirelength by more than this, the original macros are tried too.
_MAX_RESUMED_WIRELENGTH_RATIO = 1.08

# Legalization displaces cells far where there is no whitespace, and more so with multi-row cells.
# The density limit therefore falls with their fraction of the cell area, down to a bound.
_MAX_TARGET_DENSITY = 0.95
_MULTI_ROW_DENSITY_SLOPE = 0.15
_MAX_MULTI_ROW_DENSITY_REDUCTION = 0.1


@dataclass(frozen=True)
class MacroMoveOptions:
    """How the macros may change when they are placed together with the cells.

    Attributes:
        flip_bits: (macros,), the orientation bits that each macro may toggle.
        flip_locked_mask: (macros,) bool, the macros that must not flip though their masters could.
        align_arrays: whether macro legalization keeps the macros in arrays.
    """

    flip_bits: Array
    flip_locked_mask: Array
    align_arrays: bool


@dataclass
class CellPlacementFlow:
    """Runs the flow once, however long that takes, and then improves it until `seconds` elapse.

    Attributes:
        seconds: the time budget, counted from construction. With 0, no optional work is done.
        cores: the maximum number of threads.
        cost_function: selects the best attempt.
        spread_evenly: whether to spread the cells over all the free area.
        on_progress: called with the progress, from 0 to 1. Once it returns true, no optional work
            is done.
        clock: returns the time in seconds.
        net_weighting: sets the net weights. It is refreshed after the first attempt, so there are
            then at least two attempts.
    """

    seconds: float = 0.0
    cores: int = 1
    cost_function: Callable[[Placement], float] = compute_wirelength
    spread_evenly: bool = False
    on_progress: Callable[[float], bool | None] = lambda progress: None
    clock: Callable[[], float] = time.perf_counter
    net_weighting: NetWeighting | None = None

    def __post_init__(self) -> None:
        self._start_time = self.clock()
        self._progress = 0.0
        self._is_interrupted = False
        self._needs_fixed_macro_retry = False

    def _get_time_fraction(self) -> float:
        """Return the elapsed fraction of the time budget; 1 without a budget or if interrupted."""
        elapsed = self.clock() - self._start_time
        return elapsed / self.seconds if self.seconds and not self._is_interrupted else 1.0

    def _report_progress(self, work_fraction: float) -> None:
        """Report the smaller of `work_fraction` and the time fraction. Progress never decreases."""
        time_fraction = self._get_time_fraction() if self.seconds else 1.0
        self._progress = max(self._progress, min(work_fraction, time_fraction, 1.0))
        self._is_interrupted |= bool(self.on_progress(self._progress))

    def _report_global_progress(self, progress: float) -> None:
        """Report the `progress`, from 0 to 1, of one global placement."""
        self._report_progress(_GLOBAL_PROGRESS_FRACTION * progress)

    def place_cells(
        self,
        start: Placement,
        macro_options: MacroMoveOptions | None = None,
        try_start_cells: bool = False,
    ) -> Placement:
        """Return the best of several legalized global placements, after detailed placement.

        Args:
            start: the initial positions of all nodes. It is not modified.
            macro_options: how the macros may move, or None to keep them where they are.
            try_start_cells: whether the first attempt legalizes the cells where `start` has them.

        Raises:
            ChipplaceError: if no attempt can be legalized.
        """
        best, best_cost = None, np.inf
        last_error = None
        max_duration = 0.0  # of one attempt, as a fraction of the time budget
        for index, attempt in enumerate(
            self._generate_attempts(start, macro_options, try_start_cells)
        ):
            start_fraction = self._get_time_fraction()
            last_required_index = sum(
                [try_start_cells, bool(self.net_weighting), self._needs_fixed_macro_retry]
            )
            is_required = index <= last_required_index
            if best and not is_required and start_fraction + max_duration > _GLOBAL_TIME_FRACTION:
                break
            try:
                placement = attempt()
                if placement:
                    placement = self.legalize_cells(placement)
            except ChipplaceError as error:  # Other macro or cell positions may be legalizable.
                placement = None
                last_error = error
            if placement:
                is_start_attempt = try_start_cells and index == 0
                if self.net_weighting and not is_start_attempt and not self._is_interrupted:
                    self.net_weighting.refresh(placement)
                    if best:  # The refresh may have changed the cost function.
                        best_cost = self.cost_function(best)
                cost = self.cost_function(placement)
                if cost < best_cost:
                    best, best_cost = placement, cost
            max_duration = max(max_duration, self._get_time_fraction() - start_fraction)
            if not best and index + 1 >= _MAX_FAILED_ATTEMPTS:
                break
        if best is None:
            raise last_error or ChipplaceError(
                f"{start.design.name}: cannot legalize the cells: no attempt gave a legal placement"
            )
        return self.run_detailed_placement(best)

    def _generate_attempts(
        self, start: Placement, macro_options: MacroMoveOptions | None, try_start_cells: bool
    ) -> Iterator[Callable[[], Placement | None]]:
        """Yield functions that each compute one global placement, or None if they fail.

        `start`, `macro_options` and `try_start_cells` are as in `place_cells`.
        """
        design = start.design
        if try_start_cells:
            yield start.copy
        if macro_options:
            warm_start = partial(self._place_mixed_size, start, macro_options, _WARM_START_SCHEDULE)
            yield warm_start
            if self.net_weighting:  # The same start again, with the refreshed net weights.
                yield warm_start
        yield partial(self.spread_cells, start)
        if not macro_options:
            yield lambda: self.spread_cells(
                initialize_at_centre(start, design.floating), _COLD_START_SCHEDULE
            )
            return
        nodes = np.append(design.macros, design.floating)
        for seed in range(_MAX_MIXED_SIZE_RESTARTS):
            if seed % _WARM_RESTART_INTERVAL:
                restart = initialize_at_centre(start, nodes, seed)
                initial_ratio = _COLD_RESTART_INITIAL_RATIO
            else:
                restart = start
                warm_index = seed // _WARM_RESTART_INTERVAL
                initial_ratio = _WARM_RESTART_INITIAL_RATIO / _WARM_RESTART_DIVISOR**warm_index
            schedule = DensityWeightSchedule(initial_ratio, _RESTART_GROWTH_FACTOR)
            yield partial(self._place_mixed_size, restart, macro_options, schedule)

    def _compute_target_density(self, design: Design) -> float:
        """Return the target density for the global placement of `design`; 0 spreads evenly."""
        multi_row_fraction = 0.0
        if has_cell_rows(design):
            size = get_site_grid(design).cell_footprints
            multi_row_fraction = size[size[:, 1] > 1].prod(axis=1).sum() / size.prod(axis=1).sum()
        if self.spread_evenly:
            return 0.0
        reduction = min(
            _MULTI_ROW_DENSITY_SLOPE * multi_row_fraction, _MAX_MULTI_ROW_DENSITY_REDUCTION
        )
        return min(design.floorplan.target_density, _MAX_TARGET_DENSITY - reduction)

    def spread_cells(
        self, start: Placement, schedule: DensityWeightSchedule = _WARM_START_SCHEDULE
    ) -> Placement:
        """Return a copy of `start` after global placement of its cells under `schedule`."""
        placement = start.copy()
        target_density = self._compute_target_density(start.design)
        placer = NesterovPlacer(placement, target_density, net_weighting=self.net_weighting)
        placer.run_global_placement(schedule, self.cores, self._report_global_progress)
        return placement

    def _place_mixed_size(
        self, start: Placement, macro_options: MacroMoveOptions, schedule: DensityWeightSchedule
    ) -> Placement | None:
        """Place macros and cells together, legalize the macros, and spread the cells again.

        Both global placements follow `schedule`, on a copy of `start`. Returns None if the macros
        cannot be legalized within `macro_options`.
        """
        placement = start.copy()
        target_density = self._compute_target_density(start.design)
        mixed_placer = NesterovPlacer(
            placement, target_density, macro_options.flip_bits, self.net_weighting
        )
        mixed_placer.run_global_placement(schedule, self.cores, self._report_global_progress)
        if not _legalize_macros(placement, macro_options):
            return None
        max_wirelength = _MAX_RESUMED_WIRELENGTH_RATIO * compute_wirelength(placement)
        cell_placer = NesterovPlacer(
            placement, target_density, net_weighting=self.net_weighting, filler_source=mixed_placer
        )
        resumed_weight = _RESUMED_WEIGHT_FRACTION * mixed_placer.density_weight
        cell_placer.run_global_placement(
            schedule, self.cores, self._report_global_progress, resumed_weight
        )
        # At high utilization, legalized macros overlap cells and push them out on the wrong side.
        # The attempt with the original macros then runs too, regardless of the time budget.
        if not self._is_interrupted and compute_wirelength(placement) > max_wirelength:
            self._needs_fixed_macro_retry = True
        return placement if not check_legality(place_io_pins(placement)).violation_message else None

    def legalize_cells(self, placement: Placement) -> Placement:
        """Move the cells of `placement` to the nearest free sites, in place, and return it.

        If the design has no rows, only round them to the manufacturing grid.
        """
        if not has_cell_rows(placement.design):
            return snap_to_manufacturing_grid(placement)
        sites = get_site_grid(placement.design)
        mirrored = placement.orientation[sites.cell_nodes] & 1
        sites.move_cells_to_sites(
            placement, compute_legal_positions(sites, placement).position, mirrored
        )
        return place_io_pins(placement)

    def run_detailed_placement(self, legal_placement: Placement) -> Placement:
        """Return a copy of `legal_placement` after detailed placement.

        Returns `legal_placement` itself if that has a lower cost, or the design has no rows.
        """
        design = legal_placement.design
        if not has_cell_rows(design):
            return legal_placement
        placement = legal_placement.copy()
        target_density = 0.0 if self.spread_evenly else design.floorplan.target_density
        placer = DetailedPlacer(placement, target_density, self.cores)
        start_fraction = self._get_time_fraction()

        def update_progress(moves_per_cell: int) -> float:
            """Report and return the progress of annealing after `moves_per_cell` moves."""
            progress = 1.0
            if start_fraction < 1:
                progress = (self._get_time_fraction() - start_fraction) / (1 - start_fraction)
            progress = min(progress, moves_per_cell / _MIN_MOVES_PER_CELL)
            progress = min(max(progress, moves_per_cell / _MAX_MOVES_PER_CELL), 1)
            self._report_progress(
                _GLOBAL_PROGRESS_FRACTION + _DETAILED_PROGRESS_FRACTION * progress
            )
            return progress

        placer.anneal_cells(update_progress, self.net_weighting)
        placer.write_positions(placement)
        return min(place_io_pins(placement), legal_placement, key=self.cost_function)


def snap_to_manufacturing_grid(placement: Placement) -> Placement:
    """Round the cell corners of `placement` to the manufacturing grid, in place, and return it.

    This is for cells that are not on sites. It also moves the cells into their regions and
    positions the unplaced IO pins.
    """
    design = placement.design
    cells = design.floating
    if pitch := design.floorplan.manufacturing_grid:
        corner = placement.corner[cells]
        placement.centre[cells] += np.round(corner / pitch) * pitch - corner
    if design.floorplan.regions:
        project_into_regions(build_fence_regions(design), placement.centre, placement.size, cells)
    return place_io_pins(placement)


def _legalize_macros(placement: Placement, macro_options: MacroMoveOptions) -> bool:
    """Move the macros of `placement` to nearby legal positions, in place; return success.

    Macros with no track alignment rules are aligned to the rows if possible. `macro_options` gives
    the flip locks and whether to keep arrays.
    """
    design = placement.design
    macros = design.macros
    orientations = MacroOrientations(
        design, placement.orientation[macros], macro_options.flip_locked_mask
    )
    grids = [build_fine_grid(orientations)]
    if has_cell_rows(design) and not design.floorplan.macro_rules:
        rows = get_site_grid(design).rows
        grids.insert(0, PlacementGrid(orientations, np.array([rows.site_width, rows.height])))
    for grid in grids:
        corners = grid.compute_corners(placement.centre[macros])
        if macro_options.align_arrays:
            grid = align_macro_arrays(grid, corners)
        legal_corners = legalize_corners(grid, remove_overlaps(grid, corners))
        if legal_corners is not None:
            placement.centre[macros] = grid.compute_centres(legal_corners)
            return True
    return False


def check_macros_placed(name: str, placement: Placement) -> None:
    """Raise ChipplaceError, which calls `placement` `name`, if a movable macro has no position."""
    design = placement.design
    is_placed = placement.placed[design.macros]
    if not is_placed.all():
        macro_name = design.names[design.macros[is_placed.argmin()]]
        raise ChipplaceError(f"{name} has macros without a position, such as {macro_name!r}")


def place_cells(placement: Placement, seconds: float = 0.0) -> Placement:
    """Place the standard cells from scratch around fixed macros, legally if the design has rows.

    Args:
        placement: gives the macro positions. It is not modified.
        seconds: the time budget for improving the result. One complete pass runs in any case.

    Returns:
        A new placement of the same design.

    Raises:
        ChipplaceError: if a macro has no position, or the cells cannot be legalized.
    """
    design = check_type("placement", placement, Placement).design
    check_macros_placed("placement", placement)
    if not len(design.floating):
        return place_io_pins(placement.copy())
    flow = CellPlacementFlow(check_non_negative("seconds", seconds), count_available_cores())
    start = replace(initialize_at_centre(placement, design.floating), missing=(), own_cells=True)
    return flow.place_cells(start)
