"""The annealing chain for macros of any size, with adaptive overlap penalties."""

import math
from collections.abc import Callable

import numpy as np

from chipplace_env.core.design import Placement
from chipplace_env.core.geometry import count_spanned_cells, get_mirrored_axes
from chipplace_env.jit.decorators import specialize_kernel
from chipplace_env.jit.rng import create_rng_state
from chipplace_env.macro_legalization.legalizer import build_grid_boxes
from chipplace_env.macro_legalization.macro_arrays import align_macro_arrays
from chipplace_env.macro_legalization.placement_grid import PlacementGrid

from ...core.run import Run
from ..chain import Chain, get_chain_count, interpolate_geometrically
from ..macro_boxes import compute_base_penalties, get_fence_keepouts, legalize_placement
from .box_moves import AnnealingState, anneal_moves, compute_overlap_depths
from .move_sampling import MoveDistribution
from .schedules import DENSITY_LOW_TEMPERATURE_SCHEDULE, WIRELENGTH_SCHEDULE

# A cycle has this many moves per pair of nodes, counting a limited number of partners per node.
_CYCLE_MOVES_PER_NODE_PAIR = 1e4
_MAX_PARTNERS_PER_NODE = 100
# The schedule fraction is log10(1 + moves per node / scale) / decades, but at least the minimum.
_SCHEDULE_MOVES_PER_NODE_SCALE = 10
_SCHEDULE_DECADES = 3
_MIN_SCHEDULE_FRACTION = 0.2

_FLIP_PROBABILITY = 0.05
_MIN_JUMP_IN_SHIFTS = 4  # The jump range is at least this multiple of the smallest shift range.
_ALL_FLIPS_MASK = 3  # Both mirror bits of an orientation.

# A penalty update multiplies a node's penalty by exp(gain * elapsed rounds * relative error).
_ROUND_MOVES_PER_NODE = 30
_PENALTY_GAIN = 0.05
_MAX_ROUNDS_PER_UPDATE = 5.0
_MIN_ROUNDS_PER_CYCLE = 1500  # A shorter cycle counts as this many rounds.
_MAX_OVERLAP_ERROR = 3.0
# An update waits for this many moves per hard node, or one move per so many pairs if that is fewer.
_UPDATE_MOVES_PER_NODE = 3
_UPDATE_PAIRS_PER_MOVE = 500
# The initial value and the limits of a penalty, relative to the node's base penalty.
_INITIAL_PENALTY_DIVISOR = 4
_MIN_PENALTY_DIVISOR = 100
_MAX_PENALTY_FACTOR = 1e4
_MIN_CLUSTER_OVERLAP = 0.15  # The smallest target overlap depth of a cluster, in its side lengths.

# The progress between reports, which are more frequent late in a cycle.
_REPORT_INTERVAL = 0.1
_LATE_REPORT_INTERVAL = 0.02
_LATE_PROGRESS = 0.85
# A legal state is also reported if it improves by 0.1%: the factors for a positive cost and for a
# negative one.
_POSITIVE_IMPROVEMENT_FACTOR = 0.999
_NEGATIVE_IMPROVEMENT_FACTOR = 1.001


class BoxChain(Chain):
    """Anneals with overlaps allowed, and adapts each macro's penalty so that its overlap vanishes.

    Clusters move too. If the objective penalizes density, that term separates them. Otherwise they
    have overlap penalties as well, and `Run.report` places them again with the cluster placer.

    Args:
        run: Provides the problem, the budget and the seed.
        grid: The placement grid that the nodes move on.
        allow_flips: Whether moves may flip nodes.
        get_initial_placement: Returns the placement that a cycle starts from.
        schedule_fraction: The largest final fraction of the schedule to run. A small budget runs
            less of it.
        cycle_move_limit: The maximum number of moves in a cycle.
        align_arrays: Whether to keep identical macros aligned in rows and columns.
    """

    def __init__(
        self,
        run: Run,
        grid: PlacementGrid,
        allow_flips: bool,
        get_initial_placement: Callable[[], Placement],
        schedule_fraction: float = 1.0,
        cycle_move_limit: float = math.inf,
        align_arrays: bool = False,
    ) -> None:
        self.grid = grid
        self.allow_flips = allow_flips
        self.get_initial_placement = get_initial_placement
        self.schedule_fraction = schedule_fraction
        self.align_arrays = align_arrays
        self.problem = problem = run.problem
        self.budget_seconds = run.max_seconds
        self.budget_moves = run.max_evaluations and run.max_evaluations / get_chain_count(run)
        if problem.is_start_sensitive:
            self.schedule = DENSITY_LOW_TEMPERATURE_SCHEDULE
        else:
            self.schedule = WIRELENGTH_SCHEDULE
        self.rng_state = create_rng_state(run.random)
        netlist = problem.netlist
        self.movable_nodes = np.append(netlist.macros, netlist.floating)
        self.has_unit_footprints = bool((grid.footprints == 1).all())
        node_count = len(self.movable_nodes)
        partner_count = min(node_count, _MAX_PARTNERS_PER_NODE)
        self.max_cycle_moves = min(
            _CYCLE_MOVES_PER_NODE_PAIR * node_count * partner_count, cycle_move_limit
        )
        self.moves_per_stretch = problem.capabilities.incremental_class.moves_per_stretch
        self.best_reported_cost = math.inf

    def start_cycle(self) -> None:
        """Load the next initial placement, and reset the penalties and the temperature scale."""
        self._build_state(self.get_initial_placement().copy())
        hard_count = self.state.hard_node_count
        hard_boxes = self.state.boxes[:, :hard_count]
        pitch = float(self.grid.pitch.mean())
        self.side_lengths = np.sqrt((hard_boxes[2:] - hard_boxes[:2]).prod(axis=0, dtype=float))
        self.typical_side = float(np.exp(np.log(self.side_lengths).mean()))

        sensitivity = self.incremental.stiffness[self.movable_nodes]
        self.base_penalties = compute_base_penalties(sensitivity[:hard_count]) * pitch
        self.state.overlap_penalties[:hard_count] = self.base_penalties / _INITIAL_PENALTY_DIVISOR
        # The cost of moving a typical node by a typical side length.
        self.temperature_scale = (float(np.median(sensitivity)) or 1.0) * self.typical_side * pitch

        self.overlap_depths = np.ones(hard_count)
        self.next_report_progress = 0.0
        self.best_cost = math.inf
        self.moves_since_update = 0
        self.rounds_since_update = 0.0
        self._limit_schedule_fraction()

    def _limit_schedule_fraction(self) -> None:
        """Skip the high temperatures if the budget is too small to recover from them."""
        budget_moves = self.budget_moves
        if not budget_moves:
            budget_moves = (self.budget_seconds or 0) / self.incremental.seconds_per_move()
        moves_per_node = budget_moves / len(self.movable_nodes)
        decades = math.log10(moves_per_node / _SCHEDULE_MOVES_PER_NODE_SCALE + 1)
        max_fraction = max(decades / _SCHEDULE_DECADES, _MIN_SCHEDULE_FRACTION)
        self.schedule_fraction = min(max_fraction, self.schedule_fraction)

    def _build_state(self, start: Placement) -> None:
        """Snap `start` to the grid, in place, and build the state from it with zero penalties."""
        nodes = self.movable_nodes
        macro_count = len(self.grid.footprints)
        macros = nodes[:macro_count]
        clusters = nodes[macro_count:]
        orientations = self.grid.macro_orientations
        flips = orientations.compute_nearest_flips(start.orientation[macros])
        start.orientation[macros] = orientations.orientation ^ flips
        if self.align_arrays:
            self.grid = align_macro_arrays(
                self.grid, self.grid.compute_corners(start.centre[macros], flips)
            )
        grid = self.grid

        cluster_sizes = start.size[clusters]
        footprints = np.vstack([grid.footprints, count_spanned_cells(cluster_sizes, grid.pitch)])
        bounds = grid.compute_position_bounds(
            start.design.rules.region_index[clusters], cluster_sizes
        )
        # Offsets are (2, nodes, 2): unmirrored and mirrored relative to orientation N.
        macro_offsets = np.where(
            get_mirrored_axes(orientations.orientation),
            grid.centre_offsets[::-1],
            grid.centre_offsets,
        )
        cluster_offsets = [cluster_sizes / 2] * 2
        centre_offsets = grid.origin + np.concatenate([macro_offsets, cluster_offsets], axis=1)
        current_offsets = np.where(
            get_mirrored_axes(start.orientation[nodes]), centre_offsets[1], centre_offsets[0]
        )
        corners = bounds.snap_corners((start.centre[nodes] - current_offsets) / grid.pitch)
        boxes = build_grid_boxes(corners, footprints, grid)
        start.centre[nodes] = current_offsets + corners * grid.pitch

        self.incremental = self.problem.create_incremental(start)
        flip_masks = np.append(orientations.flip_masks, [_ALL_FLIPS_MASK] * len(clusters)).astype(
            int
        )
        self.state = AnnealingState(
            placement=self.incremental.mutable_placement,
            movable_nodes=nodes,
            centre_offsets=centre_offsets.transpose(1, 2, 0).copy(),
            boxes=boxes,
            overlap_penalties=np.zeros(boxes.shape[1], np.float32),
            bounds=np.stack([bounds.low, bounds.high, bounds.stride], axis=2, dtype=np.int64),
            fences=get_fence_keepouts(bounds),
            flip_masks=flip_masks * self.incremental.flippable[nodes],
            lipschitz_bounds=self.incremental.steepest[nodes],
            macro_count=macro_count,
            hard_node_count=macro_count if self.problem.can_move_clusters else len(nodes),
            pitch=(float(grid.pitch[0]), float(grid.pitch[1])),
        )

    def make_move_distribution(self, schedule_progress: float) -> MoveDistribution:
        """Return the temperature and the move parameters at `schedule_progress`, from 0 to 1."""
        schedule = self.schedule
        min_shift = max(1.0, schedule.shift_range[0] * self.typical_side * (1 - schedule_progress))
        return MoveDistribution(
            temperature=self.temperature_scale * schedule.compute_temperature(schedule_progress),
            shift_probability=0.0 if self.has_unit_footprints else schedule.shift_probability,
            flip_probability=_FLIP_PROBABILITY if self.allow_flips else 0.0,
            min_shift=min_shift,
            max_shift=max(schedule.shift_range[1] * self.typical_side, min_shift),
            jump_range=max(
                schedule.jump_range * self.typical_side, _MIN_JUMP_IN_SHIFTS * min_shift
            ),
            macro_probability=schedule.macro_probability,
        )

    def apply_random_moves(self, distribution: MoveDistribution, move_count: int) -> None:
        """Run `move_count` Metropolis steps from `distribution`, with constant penalties."""
        move_cost = self.incremental.moves
        move_kernel = specialize_kernel(anneal_moves, move_cost)
        move_kernel(self.state, move_cost, distribution, self.rng_state, move_count)

    def run_moves(self, move_count: int, progress: float, next_progress: float) -> None:
        """Run `move_count` moves from `progress` to `next_progress`, and adapt the penalties."""
        # A cycle covers only the final `schedule_fraction` of the schedule.
        schedule_progress = 1 - (1 - progress) * self.schedule_fraction
        full_round_moves = _ROUND_MOVES_PER_NODE * len(self.movable_nodes)
        round_count = max(move_count // full_round_moves, 1)
        # Penalties adapt per move, but must keep up with the schedule if there are few moves.
        min_round_weight = _MIN_ROUNDS_PER_CYCLE * (next_progress - progress) / round_count
        # An update takes quadratic time, so with thousands of macros it waits for enough moves.
        hard_count = self.state.hard_node_count
        moves_per_update = min(
            _UPDATE_MOVES_PER_NODE * hard_count, hard_count**2 // _UPDATE_PAIRS_PER_MOVE
        )
        for round_index in range(round_count):
            self.incremental.cool(schedule_progress)
            round_moves = (move_count + round_index) // round_count
            self.apply_random_moves(self.make_move_distribution(schedule_progress), round_moves)
            self.moves_since_update += round_moves
            self.rounds_since_update += max(round_moves / full_round_moves, min_round_weight)
            if self.moves_since_update >= moves_per_update:
                step_size = _PENALTY_GAIN * min(self.rounds_since_update, _MAX_ROUNDS_PER_UPDATE)
                self._update_penalties(schedule_progress, step_size)
                self.moves_since_update = 0
                self.rounds_since_update = 0.0

    def _update_penalties(self, schedule_progress: float, step_size: float) -> None:
        """Adjust each hard node's penalty toward its target overlap depth at `schedule_progress`.

        The log penalty changes by `step_size` times the clipped relative error of the depth.
        """
        state = self.state
        schedule = self.schedule
        macro_count = state.macro_count
        hard_count = state.hard_node_count
        zero_penalties = np.zeros_like(state.overlap_penalties)
        compute_overlap_depths(
            state.boxes, state.fences, zero_penalties, len(self.movable_nodes), self.overlap_depths
        )
        relative_target = interpolate_geometrically(
            schedule.target_overlap, schedule_progress / schedule.zero_overlap_progress
        )
        target_depths = relative_target * np.sqrt(self.side_lengths * self.typical_side)
        target_depths[macro_count:] = np.maximum(
            target_depths[macro_count:], _MIN_CLUSTER_OVERLAP * self.side_lengths[macro_count:]
        )
        errors = np.clip(self.overlap_depths / target_depths - 1, -1, _MAX_OVERLAP_ERROR)
        if schedule_progress > schedule.zero_overlap_progress or self.has_unit_footprints:
            has_overlap = self.overlap_depths[:macro_count] > 0
            errors[:macro_count] = np.where(has_overlap, _MAX_OVERLAP_ERROR, 0.0)
        state.overlap_penalties[:hard_count] = np.clip(
            state.overlap_penalties[:hard_count] * np.exp(step_size * errors),
            self.base_penalties / _MIN_PENALTY_DIVISOR,
            self.base_penalties * _MAX_PENALTY_FACTOR,
        )

    def report_placement(self, run: Run, progress: float) -> None:
        """Legalize the state and submit it to `run`, if it improved or is due at `progress`."""
        macro_count = self.state.macro_count
        has_clusters = macro_count < len(self.movable_nodes)
        cost = math.inf
        penalizes_density = self.problem.capabilities.penalizes_density
        if not (penalizes_density or has_clusters or self.overlap_depths.any()):
            cost = self.incremental.cost  # The state is legal, and this is its exact cost.
        has_improved = cost < min(
            _POSITIVE_IMPROVEMENT_FACTOR * self.best_cost,
            _NEGATIVE_IMPROVEMENT_FACTOR * self.best_cost,
        )
        if not (has_improved or progress >= self.next_report_progress or progress == 1):
            return
        interval = _LATE_REPORT_INTERVAL if progress > _LATE_PROGRESS else _REPORT_INTERVAL
        self.next_report_progress = progress + interval
        placement = self.incremental.placement.copy()
        if legalize_placement(self.grid, self.state.boxes[:2, :macro_count].T, placement):
            self.best_reported_cost = min(self.best_reported_cost, run.report(placement))
            if cost < math.inf:
                self.best_cost = cost
