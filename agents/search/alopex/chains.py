"""Alopex chains for placement: their variables, restarts and schedules."""

import math
from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from chipplace_env.core.csr import find_csr_offsets
from chipplace_env.core.design import Placement
from chipplace_env.core.geometry import Array
from chipplace_env.core.io_pin_placement import place_io_pins
from chipplace_env.jit.decorators import specialize_kernel
from chipplace_env.jit.rng import create_rng_state
from chipplace_env.macro_legalization.legalizer import build_grid_boxes, legalize_corners
from chipplace_env.macro_legalization.placement_grid import PlacementGrid
from chipplace_env.placers.density_field import build_density_field
from chipplace_env.problem.macro_nets import build_movable_nets
from chipplace_env.problem.problem import Problem

from ...core.run import Run
from ..chain import Chain, interpolate_geometrically
from ..macro_boxes import build_free_placement_grid, compute_base_penalties, get_fence_keepouts
from ..slots import find_free_slots
from .kernels import (
    DensityTerm,
    OverlapTerm,
    PlacementVariables,
    SlotAssignment,
    accumulate_move_costs,
    add_density_costs,
    apply_penalties_and_update,
    assign_slots,
    run_net_length_iterations,
    update_best_assignment,
)
from .update_rule import make_alopex_state


class _AlopexSchedule(NamedTuple):
    """Pairs of values at progress 0 and 1, which are interpolated geometrically.

    Attributes:
        step_size: In typical macro side lengths.
        overlap_weight: Relative to the weight of one macro's nets.
        density_weight: Relative to the weight of all nets.
    """

    step_size: tuple[float, float]
    overlap_weight: tuple[float, float]
    density_weight: tuple[float, float]


_WIRELENGTH_SCHEDULE = _AlopexSchedule(
    step_size=(2.0, 0.01), overlap_weight=(0.02, 3.0), density_weight=(0.5, 500.0)
)
# An objective's own density penalty outweighs the nets, so the spreading weights must be larger.
_DENSITY_SCHEDULE = _AlopexSchedule(
    step_size=(0.5, 0.005), overlap_weight=(0.5, 100.0), density_weight=(50.0, 2000.0)
)
_SHORT_CYCLE_ITERATIONS = 1500  # A shorter cycle uses larger density weights.

# Cycle lengths in iterations, without slots and with them.
_CYCLE_ITERATIONS_PER_MACRO = 3000
_SLOT_CYCLE_ITERATIONS_PER_PAIR = 4
_GLOBAL_COST_CYCLE_FACTOR = 4  # Cycles are this many times longer with the global cost.

# With slots, the probability that a restart perturbs the best assignment, and the range of schedule
# progress that it then starts from.
_WARM_RESTART_PROBABILITY = 0.6
_WARM_RESTART_PROGRESS_RANGE = (0.5, 1)
# The bounds of log2(penalty_scale) and log2(step_scale), which each restart samples.
_MIN_LOG2_SCALES = (-1, -0.5)
_MAX_LOG2_SCALES = (1, 1.2)

# The schedule with slots, at the reference grid size: initial values and final/initial ratios.
_SLOT_REFERENCE_GRID_SIZE = 5
_SLOT_INITIAL_STEP_SIZE = 0.15
_SLOT_STEP_SIZE_RATIO = 0.33
_SLOT_INITIAL_WEIGHT = 0.1
_SLOT_WEIGHT_RATIO = 8

# The work in a batch of NetLengthChain iterations, and in one iteration, in units of one pin.
_WORK_PER_BATCH = 4_000_000
_WORK_PER_MACRO = 20
_MACRO_PAIRS_PER_WORK_UNIT = 8


class _AlopexChain(Chain):
    """An Alopex search on node centers. One move of this chain is one iteration.

    Args:
        run: Provides the problem, the seed and the initial placement, if any.
        use_global_cost: Whether every variable is correlated with the total cost.
        movable_nodes: The indices of the macros, followed by those of any clusters to move.
        use_slots: Whether to spread the macros by slot assignment, instead of by density and
            overlap penalties.
    """

    min_batches_per_cycle = 1

    def __init__(
        self, run: Run, use_global_cost: bool, movable_nodes: Array, use_slots: bool
    ) -> None:
        problem = run.problem
        macro_count = len(problem.netlist.macros)
        self.problem = problem
        self.movable_nodes = movable_nodes
        self.initial_placement = run.start
        self.rng = np.random.default_rng(run.random.integers(2**63))
        self.rng_state = create_rng_state(self.rng)
        self.grid = build_free_placement_grid(problem)

        region_low, region_high = _compute_region_bounds(problem, movable_nodes)
        cluster_sizes = problem.netlist.size[movable_nodes[macro_count:]]
        sizes = np.vstack([self.grid.macro_orientations.padded_sizes, cluster_sizes])
        sizes = np.minimum(sizes, region_high - region_low)
        variable_shape = (len(movable_nodes) + 1, 2)
        self.variables = PlacementVariables(
            centre=np.zeros(variable_shape),
            local_costs=np.zeros(variable_shape),
            penalty_weights=np.zeros(macro_count),
            low=(region_low + sizes / 2).ravel(),
            high=(region_high - sizes / 2).ravel(),
            use_global_cost=use_global_cost,
        )

        self.slots = _make_slot_assignment(problem) if use_slots else None
        self.overlap_term = None if use_slots else _make_overlap_term(self.grid)
        # The optimum of an objective that is not wirelength-driven may have the macros anywhere, so
        # they are then only separated, and not spread uniformly.
        is_uniform = problem.spreads_cells_evenly and problem.capabilities.is_wirelength_driven
        self.density_term = (
            None
            if use_slots
            else _make_density_term(problem, movable_nodes, sizes, float(is_uniform))
        )
        self.schedule = _DENSITY_SCHEDULE if is_uniform else _WIRELENGTH_SCHEDULE
        self.typical_side = float(np.sqrt(problem.macro_sizes.prod(axis=1)).mean())

        if use_slots:
            self.max_cycle_moves = _SLOT_CYCLE_ITERATIONS_PER_PAIR * macro_count * macro_count
        else:
            self.max_cycle_moves = _CYCLE_ITERATIONS_PER_MACRO * macro_count
        if use_global_cost:
            self.max_cycle_moves *= _GLOBAL_COST_CYCLE_FACTOR
        self.best_reported_cost = math.inf

    def calibrate_penalties(self, sensitivity: Array) -> None:
        """Scale the penalties to `sensitivity`, each movable node's cost change per unit length."""
        macro_sensitivity = sensitivity[: len(self.variables.penalty_weights)]
        self.variables.penalty_weights[:] = compute_base_penalties(macro_sensitivity)
        canvas_side = self.problem.netlist.extent.prod() ** 0.5
        total_area = self.density_term.size.prod(axis=1).sum() if self.density_term else 1.0
        self.base_density_weight = (sensitivity.sum() or 1.0) / total_area / canvas_side

    def start_cycle(self) -> None:
        """Start from the initial placement once, and later from random or the best positions."""
        variables = self.variables
        self.state = make_alopex_state(variables.centre[:-1].reshape(-1))
        self.state.x[:] = self.rng.uniform(variables.low, variables.high)
        if self.initial_placement is not None:
            initial_centres = self.initial_placement.centre[self.movable_nodes]
            variables.centre[:-1] = initial_centres - self.problem.netlist.origin
            self.initial_placement = None
        self.initial_progress = 0.0
        has_reported = self.best_reported_cost < math.inf
        if self.slots and has_reported and self.rng.random() < _WARM_RESTART_PROBABILITY:
            variables.centre[:-1] = self.slots.best_centres[:-1]
            self.initial_progress = self.rng.uniform(*_WARM_RESTART_PROGRESS_RANGE)
        # Restarts vary how early the macros are spread and, with slots, the step size.
        log2_scales = self.rng.uniform(_MIN_LOG2_SCALES, _MAX_LOG2_SCALES)
        self.penalty_scale, self.step_scale = 2**log2_scales

    def run_moves(self, move_count: int, progress: float, next_progress: float) -> None:
        """Run `move_count` iterations along the schedule, from `progress` to `next_progress`."""
        cycle_progress = np.linspace(progress, next_progress, move_count)
        schedule_progress = self.initial_progress + (1 - self.initial_progress) * cycle_progress
        step_sizes, spreading_weights, density_weights = (
            interpolate_geometrically(endpoints, schedule_progress) for endpoints in self.schedule
        )
        step_sizes *= self.typical_side
        # A short cycle cannot spread a dense region, and legalizing one would overrun the budget.
        cycle_compression = _SHORT_CYCLE_ITERATIONS * (next_progress - progress) / move_count
        density_weights *= max(cycle_compression, 1.0) ** 2
        if self.slots:
            # The step size grows with the grid, and the slot penalty's weight shrinks to match.
            grid_scale = max(self.problem.netlist.extent.max() / _SLOT_REFERENCE_GRID_SIZE, 1.0)
            initial_step_size = _SLOT_INITIAL_STEP_SIZE * self.step_scale * grid_scale
            step_size_ratio = _SLOT_STEP_SIZE_RATIO / grid_scale**0.5
            step_sizes = initial_step_size * step_size_ratio**schedule_progress
            initial_weight = _SLOT_INITIAL_WEIGHT / grid_scale**2
            spreading_weights = initial_weight * _SLOT_WEIGHT_RATIO**schedule_progress
        self.run_iterations(
            step_sizes,
            self.penalty_scale * spreading_weights,
            self.penalty_scale * self.base_density_weight * density_weights,
            progress,
        )

    @abstractmethod
    def run_iterations(
        self, step_sizes: Array, spreading_weights: Array, density_weights: Array, progress: float
    ) -> None:
        """Run one iteration per element of the three (iterations,) arrays.

        Args:
            step_sizes: The step of every variable, in the design's units.
            spreading_weights: The weight of the overlap penalty or the slot penalty.
            density_weights: The weight of the density energy.
            progress: The cycle's progress at the first iteration.
        """

    def report_placement(self, run: Run, progress: float) -> None:
        """Submit to `run` an improved slot assignment or, at `progress` 1, the legalized state."""
        origin = self.problem.netlist.origin
        macro_count = len(self.variables.penalty_weights)
        if self.slots and self.slots.best_cost[0] < self.best_reported_cost:
            self.best_reported_cost = self.slots.best_cost[0]
            run.report(origin + self.slots.best_centres[:-1])
        elif progress == 1 and not (self.slots and run.best):
            centres = origin + self.variables.centre[:-1]
            corners = legalize_corners(self.grid, self.grid.compute_corners(centres[:macro_count]))
            if corners is not None:
                centres[:macro_count] = self.grid.compute_centres(corners)
                run.report(centres[:macro_count])
                if len(centres) > macro_count and self.problem.can_move_clusters:
                    run.report(self.build_placement(centres))

    def build_placement(self, centres: Array) -> Placement:
        """Return a placement with the movable nodes at `centres`, which is (movable, 2).

        If only macros are movable, the cluster placer places the clusters.
        """
        netlist = self.problem.netlist
        clustered = self.problem.clustered_design
        if len(centres) == len(netlist.macros):
            return clustered.complete_placement(centres)
        placement = Placement(netlist, netlist.centre, clustered.orientation).copy()
        placement.centre[self.movable_nodes] = centres
        return place_io_pins(placement)


class NetLengthChain(_AlopexChain):
    """A chain for `run` in which a variable's local cost is the length of its nets along its axis.

    With `use_global_cost`, every variable uses the total cost instead.
    """

    def __init__(self, run: Run, use_global_cost: bool) -> None:
        problem = run.problem
        netlist = problem.netlist
        macro_count = len(netlist.macros)
        use_slots = bool(netlist.unit_grid)
        movable_nodes = netlist.macros if use_slots else np.append(netlist.macros, netlist.floating)
        super().__init__(run, use_global_cost, movable_nodes, use_slots)
        if use_slots:
            nets = problem.connectivity.nets_with_cluster_paths.nets
        else:
            nets = build_movable_nets(netlist, problem.clustered_design.orientation, movable_nodes)
        self.nets = nets.sort_by_degree()
        self.reordering = problem.capabilities.create_reordering_cost(
            netlist, np.arange(macro_count)
        )
        pin_weights = nets.weight[nets.compute_pin_nets()]
        self.calibrate_penalties(np.bincount(nets.node, pin_weights, len(movable_nodes) + 1)[:-1])
        work_per_iteration = (
            len(nets.node)
            + _WORK_PER_MACRO * macro_count
            + macro_count**2 // _MACRO_PAIRS_PER_WORK_UNIT
        )
        self.moves_per_stretch = _WORK_PER_BATCH // work_per_iteration + 1

    def run_iterations(
        self, step_sizes: Array, spreading_weights: Array, density_weights: Array, progress: float
    ) -> None:
        """Run one compiled iteration per element of `step_sizes`.

        `spreading_weights` and `density_weights` weight the penalties. `progress` is not used.
        """
        iteration_kernel = specialize_kernel(
            run_net_length_iterations, self.reordering or self.nets
        )
        # In a single row, sorting spreads the gates better than a penalty can, so net lengths are
        # measured between the assigned slots.
        is_single_row = self.problem.netlist.extent.min() == 1
        if self.slots and is_single_row:
            net_centres = self.slots.assigned_centres
        else:
            net_centres = self.variables.centre
        iteration_kernel(
            self.nets,
            self.reordering,
            self.variables,
            self.state,
            net_centres,
            self.slots,
            self.overlap_term,
            self.density_term,
            step_sizes,
            spreading_weights,
            density_weights,
            self.rng_state,
        )


class IncrementalCostChain(_AlopexChain):
    """A chain for `run` in which a variable's local cost is the summed cost change of its moves.

    It supports any objective. With `use_global_cost`, every variable uses the total cost instead.
    """

    def __init__(self, run: Run, use_global_cost: bool) -> None:
        problem = run.problem
        netlist = problem.netlist
        clusters = netlist.floating if problem.can_move_clusters else netlist.floating[:0]
        movable_nodes = np.append(netlist.macros, clusters)
        fills_all_slots = netlist.unit_grid and (
            len(find_free_slots(problem.varied(grid=None))) == len(netlist.macros)
        )
        use_slots = bool(fills_all_slots and not len(clusters))
        super().__init__(run, use_global_cost, movable_nodes, use_slots)
        variable_count = 2 * len(movable_nodes)
        self.moves_per_stretch = (
            problem.capabilities.incremental_class.moves_per_stretch // variable_count + 1
        )

    def start_cycle(self) -> None:
        """Choose new positions, and rebuild the incremental cost from them."""
        super().start_cycle()
        start = self.build_placement(self.problem.netlist.origin + self.variables.centre[:-1])
        self.incremental = self.problem.create_incremental(start)
        self.calibrate_penalties(self.incremental.stiffness[self.movable_nodes])
        self.cost_deltas = np.zeros(self.variables.local_costs.shape)
        self.evaluated_placement = start.copy()

    def run_iterations(
        self, step_sizes: Array, spreading_weights: Array, density_weights: Array, progress: float
    ) -> None:
        """Run one iteration per element of `step_sizes`, with the incremental cost at `progress`.

        `spreading_weights` and `density_weights` weight the penalties.
        """
        variables = self.variables
        origin = self.problem.netlist.origin
        move_cost = self.incremental.moves
        current_centres = self.incremental.mutable_placement.centre
        move_kernel = specialize_kernel(accumulate_move_costs, move_cost)
        self.incremental.cool(progress)
        for step_size, spreading_weight, density_weight in zip(
            step_sizes, spreading_weights, density_weights, strict=True
        ):
            target_centres = origin + variables.centre
            move_kernel(
                move_cost, current_centres, self.movable_nodes, target_centres, self.cost_deltas
            )
            variables.local_costs[:] = self.cost_deltas
            total_cost = self.cost_deltas.sum()
            if self.density_term:
                total_cost += add_density_costs(
                    variables, self.state, self.density_term, density_weight
                )
            if self.slots:
                self._evaluate_slot_assignment(self.slots)
            apply_penalties_and_update(
                variables,
                total_cost,
                self.state,
                self.slots,
                self.overlap_term,
                step_size,
                spreading_weight,
                self.rng_state,
            )

    def _evaluate_slot_assignment(self, slots: SlotAssignment) -> None:
        """Assign the macros to `slots`, and evaluate the objective if the assignment changed."""
        assign_slots(self.variables.centre, slots)
        centres = self.problem.netlist.origin + slots.assigned_centres[:-1]
        if (self.evaluated_placement.centre[self.movable_nodes] != centres).any():
            self.evaluated_placement.centre[self.movable_nodes] = centres
            update_best_assignment(slots, float(self.problem.objective(self.evaluated_placement)))


def _compute_region_bounds(problem: Problem, nodes: Array) -> tuple[Array, Array]:
    """Return the lower-left and upper-right corners of the region of each of `nodes`.

    Both are (nodes, 2), relative to the canvas origin of `problem`.
    """
    netlist = problem.netlist
    region_count = len(netlist.floorplan.regions) + 1
    region_boxes = np.array(
        [netlist.rules.compute_region_bounds(region) for region in range(region_count)]
    )
    node_boxes = region_boxes[netlist.rules.region_index[nodes]]
    return node_boxes[:, :2] - netlist.origin, node_boxes[:, 2:] - netlist.origin


def _make_overlap_term(grid: PlacementGrid) -> OverlapTerm:
    """Allocate the overlap penalty's arrays for the macros on `grid`."""
    boxes = build_grid_boxes(np.zeros(grid.footprints.shape), grid.footprints, grid)
    return OverlapTerm(
        boxes=boxes,
        zero_penalties=np.zeros(boxes.shape[1], np.float32),
        corner_offsets=grid.compute_corners(grid.design.origin),
        pitch=grid.pitch,
        fences=get_fence_keepouts(grid.position_bounds),
    )


def _make_density_term(
    problem: Problem, movable_nodes: Array, sizes: Array, uniformity: float
) -> DensityTerm:
    """Allocate the density energy's arrays for the `movable_nodes` of `problem`.

    `sizes` and `uniformity` are stored in the DensityTerm.
    """
    density_field = build_density_field(problem.netlist, movable_nodes)
    # The variables are indexed by movable node and measured from the canvas origin.
    movable_indices = np.zeros(len(problem.netlist.names), int)
    movable_indices[movable_nodes] = np.arange(len(movable_nodes))
    density_field = density_field._replace(
        bins=density_field.bins._replace(origin=(0.0, 0.0)),
        movable_nodes=movable_indices[density_field.movable_nodes],
    )
    gradients = np.zeros((2, len(movable_nodes), 2))
    energy_deltas = np.zeros((len(movable_nodes), 2))
    return DensityTerm(density_field, sizes, uniformity, gradients, energy_deltas)


def _make_slot_assignment(problem: Problem) -> SlotAssignment:
    """Allocate an assignment of the macros of `problem` to as many free cells, row by row."""
    macro_count = len(problem.netlist.macros)
    slot_corners = find_free_slots(problem.varied(grid=None))[:macro_count]
    rows, slot_rows = np.unique(slot_corners[:, 1], return_inverse=True)
    return SlotAssignment(
        centres=slot_corners + 0.5,
        slot_rows=slot_rows,
        row_start=find_csr_offsets(slot_rows, len(rows))[:-1],
        sorted_macros=np.tile(np.arange(macro_count), (2, 1)),
        next_slots=np.zeros(len(rows), np.int64),
        macro_rows=np.zeros(macro_count, np.int64),
        assigned_centres=np.zeros((macro_count + 1, 2)),
        best_centres=np.zeros((macro_count + 1, 2)),
        best_cost=np.array([math.inf]),
    )
