"""Analytic global placement that runs until the cells of a flat design have spread.

It follows Lu et al., "ePlace: Electrostatics-Based Placement Using Fast Fourier Transform and
Nesterov's Method", ACM TODAES, 2015. Fillers occupy the whitespace, Nesterov's method minimizes
wirelength plus weighted density energy, and the density weight grows until the overflow is small.
"""

import math
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.design import Placement
from ..core.geometry import Array
from ..core.io_pin_placement import project_io_pins_to_edges
from .density_gradient import (
    accumulate_densities,
    add_node_gradients,
    compute_coverage,
    compute_padded_sizes,
    differentiate_potential,
    smooth_charge,
)
from .fence_regions import build_fence_regions, project_into_regions
from .fixed_density import build_region_fields
from .nesterov_fields import (
    ElectrostaticField,
    allocate_whitespace,
    compute_blocked_density,
    sample_filler_centres,
    select_bin_grid,
)
from .nesterov_nets import NesterovNets
from .nesterov_state import (
    NesterovState,
    apply_nesterov_step,
    compute_total_overflow,
    precondition_gradient,
)
from .net_weighting import NetWeighting
from .poisson import solve_poisson_by_fft
from .wirelength_gradient import allocate_wirelength_workspace, compute_wirelength_gradient

_OBJECTS_PER_THREAD = 5000
_INITIAL_POSITION_STD = 0.002  # fraction of the canvas
_MIN_MEAN_CELL_AREA = 1e-9  # fraction of the canvas area
_MIN_OBJECT_SIZE = math.sqrt(2)  # in bins; smaller objects are stretched in the density map
_SORT_TILE_SIZE = 16  # in bins
_MIN_FILLER_LIMIT = 1000  # A field may have this many fillers, or as many as it has nodes.
_MACRO_AREA_WEIGHT = 0.2  # in the total area by which the overflow is normalized

# The wirelength smoothing, in bin half-perimeters, is scale * 10 ** (slope * (overflow - offset)).
_SMOOTHING_SCALE = 0.4
_SMOOTHING_SLOPE = 20 / 9
_SMOOTHING_OVERFLOW_OFFSET = 0.1
_INITIAL_DISPLACEMENT = 0.05  # the mean of the first step, in bin half-perimeters
_MAX_STEP_GROWTH = 1.05  # per iteration; a step size that grew freely could diverge
_LAST_UNLIMITED_ITERATION = 2  # Up to this iteration, the step size may grow freely.
# The nets are reweighted and the macros flipped every so many iterations, below these overflows.
_REWEIGHT_INTERVAL = 5
_REWEIGHT_MAX_OVERFLOW = 0.7
_FLIP_INTERVAL = 20
_FLIP_MAX_OVERFLOW = 0.9

_MIN_ITERATIONS = 20
_MAX_ITERATIONS = 3000
_MAX_STALLED_ITERATIONS = 40
# An overflow below this multiple of the best iterate's counts as an improvement.
_OVERFLOW_IMPROVEMENT_RATIO = 0.97
# Stall detection starts below this multiple of the target overflow, or once the weighted density
# gradient exceeds this multiple of the wirelength gradient. Beyond that ratio, a higher density
# weight adds more wirelength than it removes overflow.
_STALL_OVERFLOW_RATIO = 2
_STALL_GRADIENT_RATIO = 30
_GRADIENT_SAMPLE_SIZE = 500  # the objects on which that ratio is measured
_MIN_REPORTED_OVERFLOW = 1e-9  # keeps its logarithm finite


class DensityWeightSchedule(NamedTuple):
    """The schedule of the density weight.

    Attributes:
        initial_ratio: the initial norm of the weighted density gradient, relative to the norm of
            the wirelength gradient.
        growth_factor: multiplies the density weight at each iteration.
        target_overflow: the overflow at which to stop, as a fraction of the movable area.
    """

    initial_ratio: float = 1e-3
    growth_factor: float = 1.04
    target_overflow: float = 0.1


@dataclass
class _BestIterate:
    """The solution to return, and the number of iterations since it was recorded."""

    centre: Array
    macro_orientation: Array
    cost: float = math.inf
    overflow: float = math.inf
    age: int = 0  # 0 until stall detection starts


class NesterovPlacer:
    """Spreads the cells of a placement, and optionally its macros.

    Args:
        placement: the initial positions. `run_global_placement` updates it in place.
        target_density: the fraction of the free area that cells should fill. It is raised if they
            need more.
        flip_bits: (macros,), the orientation bits that each macro may toggle; or None to keep the
            macros fixed.
        net_weighting: updates the net weights during the run.
        filler_source: an earlier placer, whose fillers this one continues from.
        max_bins_per_node: limits the bin count, relative to the number of movable nodes.

    Attributes:
        density_weight: the current weight of the density energy.
        overflow: the area in excess of the bins' capacity, as a fraction of the movable area.
    """

    def __init__(
        self,
        placement: Placement,
        target_density: float,
        flip_bits: Array | None = None,
        net_weighting: NetWeighting | None = None,
        filler_source: "NesterovPlacer | None" = None,
        max_bins_per_node: int = 4,
    ) -> None:
        design = placement.design
        self.placement = placement
        self.net_weighting = net_weighting
        self.macros = design.macros[:0] if flip_bits is None else design.macros
        self.flip_bits = np.zeros(0, np.int8) if flip_bits is None else flip_bits
        self.density_weight = 0.0
        self.overflow = 1.0

        nodes = np.append(self.macros, design.floating)
        size = compute_padded_sizes(placement, self.macros)
        self.mean_cell_area = max(
            size[design.floating].prod(axis=1).mean(), _MIN_MEAN_CELL_AREA * design.extent.prod()
        )
        self.bins = select_bin_grid(design, self.mean_cell_area, max_bins_per_node * len(nodes))
        blocked_density = compute_blocked_density(placement, self.bins, flip_bits is None)
        self.fields: dict[int, ElectrostaticField] = {}  # by region index
        self.movable_area = 0.0  # in bin areas
        # `object_node` is the design's node index of each object, or -1 for a filler.
        self.object_node, centre, size, charge = self._build_fields(
            nodes, size, blocked_density, target_density, filler_source
        )
        self.node_objects = np.flatnonzero(self.object_node >= 0)
        object_region = design.rules.region_index[self.object_node]
        self.fences = build_fence_regions(design)._replace(node_region=object_region)
        self.region_objects = self.node_objects[object_region[self.node_objects] > 0]
        self.connectivity = NesterovNets(placement, self.object_node, self.macros)
        self.workspace = allocate_wirelength_workspace(self.connectivity.nets, np.float32)
        self.state = self._build_state(centre, size, charge)

    def _build_fields(
        self,
        nodes: Array,
        size: Array,
        blocked_density: Array,
        target_density: float,
        filler_source: "NesterovPlacer | None",
    ) -> tuple[Array, ...]:
        """Set `fields` and `movable_area`, and create the fillers.

        Args:
            nodes: the indices of the movable nodes.
            size: (nodes, 2), including the macros' margins.
            blocked_density: the fraction of each bin that no cell can use.
            target_density: as in the constructor.
            filler_source: as in the constructor.

        Returns:
            The node index, center, size and charge of each object.
        """
        placement, bins = self.placement, self.bins
        design = placement.design
        # Sorting by position keeps neighbors close in memory.
        tile = (placement.centre[nodes] - design.origin) // bins.pitch // _SORT_TILE_SIZE
        fields = build_region_fields(design, bins, nodes[np.lexsort(tile.T)], blocked_density)
        partial_density = compute_coverage(bins, design.floorplan.screens)
        groups: list[tuple[Array, ...]] = []
        object_count = 0
        for index, region in enumerate(fields.regions.tolist()):
            members = fields.nodes[fields.field_start[index] : fields.field_start[index + 1]]
            is_cell = design.soft[members]
            area = size[members].prod(axis=1)
            fixed_density, area_inflation, filler_area = allocate_whitespace(
                bins, fields.fixed_density[index], partial_density, area, is_cell, target_density
            )
            charge = area * np.where(is_cell, area_inflation, 1.0)
            groups.append((members, placement.centre[members], size[members], charge))
            area_weight = np.where(is_cell, 1, _MACRO_AREA_WEIGHT)
            self.movable_area += charge @ area_weight / math.prod(bins.pitch)

            if filler_source:
                filler_centre = filler_source.get_filler_centres(region)
            else:
                filler_limit = max(len(members), _MIN_FILLER_LIMIT)
                count = int(min(filler_area / self.mean_cell_area / area_inflation, filler_limit))
                filler_centre = sample_filler_centres(bins, fixed_density, count)
            filler_count = len(filler_centre)
            filler_side = math.sqrt(filler_area / max(filler_count, 1))
            filler_size = np.full(filler_centre.shape, filler_side)
            groups.append(
                (np.full(filler_count, -1), filler_centre, filler_size, filler_size.prod(axis=1))
            )

            objects = object_count + np.arange(len(members) + filler_count)
            object_count += len(objects)
            self.fields[region] = ElectrostaticField(
                fixed_density.astype(np.float32), objects, len(members)
            )
        return tuple(map(np.concatenate, zip(*groups, strict=True)))

    def get_filler_centres(self, region: int) -> Array:
        """Return the centers, (fillers, 2), of the fillers in the field of `region`."""
        field = self.fields[region]
        return self.state.major_solution[field.objects[field.node_count :]]

    def _build_state(self, centre: Array, size: Array, charge: Array) -> NesterovState:
        """Return the initial state for objects with this `centre`, `size` and `charge`."""
        design = self.placement.design
        pitch_x, pitch_y = self.bins.pitch
        min_size = _MIN_OBJECT_SIZE * pitch_x, _MIN_OBJECT_SIZE * pitch_y
        size = np.minimum(size, design.extent)
        width, height, density_scale = smooth_charge(size[:, 0], size[:, 1], charge, min_size)
        size = np.column_stack([width, height])
        centre = np.clip(centre, design.origin + size / 2, design.canvas[2:] - size / 2)
        reference = np.vstack([centre, np.zeros((len(design.loose_ports) + 1, 2))])
        return NesterovState(
            reference,
            major_solution=centre,
            previous_reference=centre.copy(),
            size=size,
            density_scale=density_scale,
            charge=density_scale * width * height,
            pin_weight_sum=self.connectivity.sum_pin_weights(len(reference)),
            wirelength_gradient=np.zeros(reference.shape),
            density_gradient=np.zeros(centre.shape),
            preconditioned_gradient=np.zeros(centre.shape),
        )

    def run_global_placement(
        self,
        schedule: DensityWeightSchedule,
        cores: int,
        on_progress: Callable[[float], None] = lambda progress: None,
        initial_weight: float = 0.0,
    ) -> None:
        """Iterate until the overflow reaches its target or stalls, and update the placement.

        Args:
            schedule: the density weight's schedule, and the target overflow.
            cores: the maximum number of threads.
            on_progress: called at each iteration with the progress, which is at most 1.
            initial_weight: the initial density weight. If 0, `schedule.initial_ratio` sets it.
        """
        self.density_weight = initial_weight
        cores = min(cores, len(self.object_node) // _OBJECTS_PER_THREAD + 1)
        with ThreadPoolExecutor(max(cores - 1, 1)) as pool:
            best = self._run_iterations(schedule, pool, cores, on_progress)
        solution = self.state.major_solution
        solution[:] = best.centre
        objects = self.node_objects
        has_regions = bool(self.placement.design.floorplan.regions)
        projected_objects = objects if has_regions else objects[:0]
        project_into_regions(self.fences, solution, self.state.size, projected_objects)
        self.placement.centre[self.object_node[objects]] = solution[objects]
        self.placement.orientation[self.macros] = best.macro_orientation

    def _run_iterations(
        self,
        schedule: DensityWeightSchedule,
        pool: Executor,
        cores: int,
        on_progress: Callable[[float], None],
    ) -> _BestIterate:
        """Run Nesterov's method under `schedule`, calling `on_progress`; return the best iterate.

        Of the `cores` threads, all but this one are in `pool`.
        """
        state = self.state
        design = self.placement.design
        canvas = np.array(design.canvas)
        bin_span = sum(self.bins.pitch)
        orientation = self.placement.orientation[self.macros]
        best = _BestIterate(state.major_solution, orientation)  # aliases the current iterate
        step_size = 0.0
        momentum_parameter = 1.0  # a_k in the paper
        potential_gradient = np.zeros((*self.bins.inverse_laplacian.shape, 2), np.float32)
        self._update_density_gradient(potential_gradient, pool, cores)
        for iteration in range(_MAX_ITERATIONS):
            project_io_pins_to_edges(self.connectivity.io_pin_nets, state.reference_solution)
            exponent = _SMOOTHING_SLOPE * (min(self.overflow, 1) - _SMOOTHING_OVERFLOW_OFFSET)
            smoothing = _SMOOTHING_SCALE * bin_span * 10**exponent
            hpwl = self._update_gradients(smoothing, potential_gradient, pool, cores)
            cost = hpwl * (1 + self.overflow)
            if not self.density_weight:
                self.density_weight = self._compute_initial_weight(schedule.initial_ratio)

            estimate = precondition_gradient(
                state, self.density_weight, bin_span / smoothing, bin_span
            )
            step_size = self._select_step_size(iteration, step_size, estimate)
            previous_parameter = momentum_parameter
            momentum_parameter = (1 + math.sqrt(4 * previous_parameter**2 + 1)) / 2
            momentum = (previous_parameter - 1) / momentum_parameter
            apply_nesterov_step(state, step_size, momentum, canvas)
            if design.floorplan.regions:  # The smoothed size keeps all the charge in the region.
                for solution in (state.reference_solution, state.major_solution):
                    project_into_regions(self.fences, solution, state.size, self.region_objects)

            self.density_weight *= schedule.growth_factor
            self._update_nets(iteration, orientation)
            log_overflow = math.log(max(self.overflow, _MIN_REPORTED_OVERFLOW))
            on_progress(min(log_overflow / math.log(schedule.target_overflow), 1))

            if iteration < _MIN_ITERATIONS:
                continue
            if self.overflow < schedule.target_overflow:
                return _BestIterate(state.major_solution, orientation)
            if best.age or self._is_near_convergence(schedule.target_overflow):
                if cost < best.cost or self.overflow < _OVERFLOW_IMPROVEMENT_RATIO * best.overflow:
                    centre = state.major_solution.copy()
                    best = _BestIterate(centre, orientation.copy(), cost, self.overflow)
                best.age += 1
                if best.age > _MAX_STALLED_ITERATIONS:
                    break
        return best

    def _compute_initial_weight(self, ratio: float) -> float:
        """Return the density weight that gives the two gradients' L1 norms this `ratio`."""
        wirelength_norm = np.abs(self.state.wirelength_gradient[self.node_objects]).sum()
        density_norm = np.abs(self.state.density_gradient[self.node_objects]).sum()
        return ratio * (wirelength_norm or 1.0) / (density_norm or 1.0)

    def _select_step_size(self, iteration: int, previous: float, estimate: float) -> float:
        """Return the step size of `iteration` from the `previous` one and the new `estimate`."""
        if iteration == 0:
            mean_gradient = np.abs(self.state.preconditioned_gradient).mean()
            return _INITIAL_DISPLACEMENT * sum(self.bins.pitch) / (mean_gradient or 1.0)
        if not 0 < estimate < math.inf:
            return previous
        if iteration > _LAST_UNLIMITED_ITERATION:
            return min(estimate, _MAX_STEP_GROWTH * previous)
        return estimate

    def _is_near_convergence(self, target_overflow: float) -> bool:
        """Return whether the overflow is near `target_overflow`, or the density term dominates."""
        if self.overflow < _STALL_OVERFLOW_RATIO * target_overflow:
            return True
        density_norm = np.abs(self.state.density_gradient[:_GRADIENT_SAMPLE_SIZE]).sum()
        wirelength_norm = np.abs(self.state.wirelength_gradient[:_GRADIENT_SAMPLE_SIZE]).sum()
        return self.density_weight * density_norm > _STALL_GRADIENT_RATIO * wirelength_norm

    def _update_nets(self, iteration: int, orientation: Array) -> None:
        """Reweight the nets and flip the macros' `orientation`, if either is due at `iteration`."""
        if (
            self.net_weighting
            and iteration % _REWEIGHT_INTERVAL == 0
            and self.overflow < _REWEIGHT_MAX_OVERFLOW
        ):
            self.connectivity.update_weights(self.net_weighting, self.state)
        if (
            len(self.macros)
            and iteration % _FLIP_INTERVAL == 0
            and self.overflow < _FLIP_MAX_OVERFLOW
        ):
            self.connectivity.update_flips(self.state, self.flip_bits, orientation)

    def _update_gradients(
        self, smoothing: float, potential_gradient: Array, pool: Executor, cores: int
    ) -> float:
        """Update both gradients and the overflow, and return the HPWL.

        `smoothing` is the wirelength model's. If `cores` exceeds 1, the wirelength gradient runs
        concurrently in `pool`. `potential_gradient` is scratch.
        """
        wirelength_task = partial(
            compute_wirelength_gradient,
            self.connectivity.nets,
            self.state.reference_solution,
            self.bins.origin,
            smoothing,
            self.state.wirelength_gradient,
            self.workspace,
            True,
        )
        future = pool.submit(wirelength_task) if cores > 1 else None
        self._update_density_gradient(potential_gradient, pool, cores)
        return future.result() if future else wirelength_task()

    def _update_density_gradient(
        self, potential_gradient: Array, pool: Executor, cores: int
    ) -> None:
        """Update the density gradient and the overflow, on `cores` threads: this one and `pool`.

        `potential_gradient` is scratch, (rows, columns, 2) float32.
        """
        state, bins = self.state, self.bins
        boxes = state.reference_solution, state.size
        add_gradients = partial(
            add_node_gradients,
            bins,
            potential_gradient,
            *boxes,
            state.charge,
            state.density_gradient,
        )
        state.density_gradient.fill(0)
        total_overflow = 0.0
        for fixed_density, objects, node_count in self.fields.values():
            density = fixed_density.copy()
            accumulate_densities(bins, density, *boxes, state.density_scale, objects[:node_count])
            total_overflow += compute_total_overflow(density.ravel())  # without the fillers
            accumulate_densities(bins, density, *boxes, state.density_scale, objects[node_count:])
            potential = solve_poisson_by_fft(bins.inverse_laplacian, density, cores)
            differentiate_potential(bins, potential, potential_gradient)

            first_chunk, *other_chunks = np.array_split(objects, cores)
            pending_chunks = pool.map(add_gradients, other_chunks)
            add_gradients(first_chunk)
            list(pending_chunks)
        self.overflow = total_overflow / (self.movable_area or 1.0)


def initialize_at_centre(placement: Placement, nodes: Array, seed: int = 0) -> Placement:
    """Return a copy of `placement` with `nodes` at the canvas center, plus noise from `seed`."""
    design = placement.design
    result = placement.copy()
    rng = np.random.default_rng(seed)
    normalized_centres = rng.normal(0.5, _INITIAL_POSITION_STD, (len(nodes), 2))
    result.centre[nodes] = design.origin + normalized_centres * design.extent
    return result
