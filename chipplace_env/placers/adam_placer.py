"""Analytic global placement with a fixed, small number of Adam iterations.

It is fast enough to run at the end of every episode. It places clusters, and with movable macros
it is the `analytic` agent. `nesterov_placer` minimizes the same terms, wirelength and density,
until the cells of a flat design have spread.

Adam: Kingma and Ba, "Adam: A Method for Stochastic Optimization", ICLR 2015.
"""

import math
from typing import NamedTuple

import numpy as np

from ..core.design import Design, Placement
from ..core.geometry import Array
from ..core.hpwl import Nets
from ..core.io_pin_placement import IoPinNets, build_io_pin_nets, project_io_pins_to_edges
from ..jit.decorators import kernel
from .density_field import DensityField, add_density_gradient, build_density_field
from .density_gradient import BinGrid, accumulate_densities
from .fence_regions import FenceRegions, build_fence_regions, project_into_region
from .wirelength_gradient import (
    WirelengthWorkspace,
    allocate_wirelength_workspace,
    compute_wirelength_gradient,
)

_SMOOTHING_PER_STEP_SIZE = 1.5  # the wirelength smoothing length, as a multiple of the step size
_MOMENTUM_DECAY = 0.63  # Adam's beta1
_SECOND_MOMENT_DECAY = 0.9  # Adam's beta2
_SECOND_MOMENT_GAIN = 0.05  # (1 - beta2) / 2, as the squares of both axes are added
# Over this final fraction of the iterations, the step size decays by this further factor.
_FINAL_DECAY_FRACTION = 0.44
_FINAL_DECAY_FACTOR = 0.08
# Until this fraction of the iterations, nodes of no region may cross fence regions.
_FENCE_START_FRACTION = 0.7
_EPSILON = 1e-300  # prevents division by zero


class AdamSchedule(NamedTuple):
    """The settings of one run. A pair (first, last) is interpolated geometrically.

    Attributes:
        iteration_count: the number of Adam steps.
        step_size: how far a node may move in one iteration, as a fraction of the canvas side.
        density_weight: the weight of the density gradient relative to the wirelength gradient.
        evenness: 0 only removes overlap; 1 also spreads the nodes over all the free area.
        obstacle_repulsion: the extra density of macros and other obstacles, as a fraction of the
            area that they cover. It pushes nodes away from them.
    """

    iteration_count: int
    step_size: tuple[float, float]
    density_weight: tuple[float, float]
    evenness: float = 0.0
    obstacle_repulsion: float = 0.0


class _AdamWorkspace(NamedTuple):
    """The arrays of one run, which a kernel cannot allocate."""

    gradient: Array  # (nodes, 2)
    moments: Array  # (movable nodes, 3): the first moment in x and in y, and the second moment
    wirelength: WirelengthWorkspace


class AdamPlacer:
    """Places the `movable_nodes`, (n,) indices, of one `design`. It is deterministic."""

    def __init__(self, design: Design, movable_nodes: Array) -> None:
        self.design = design
        self.density_field = build_density_field(design, movable_nodes)
        # numba compiles no fence code for an argument of None.
        self.fence_regions = build_fence_regions(design) if design.floorplan.regions else None
        self.obstacle_nodes = np.append(
            np.setdiff1d(design.macros, movable_nodes), np.flatnonzero(design.soft & design.pinned)
        )

    def place_nodes(
        self, nets: Nets, placement: Placement, size: Array, schedule: AdamSchedule
    ) -> None:
        """Move the movable nodes of `placement`, in place.

        Args:
            nets: the nets to shorten. Each must have two or more pins, and they must be sorted by
                degree.
            placement: the initial positions.
            size: (nodes, 2), the width and height that each node has in the density map.
            schedule: the iteration count, step sizes and density weights.
        """
        design = self.design
        centre = placement.centre
        field = self.density_field.copy()
        if len(self.obstacle_nodes):
            unit_scale = np.ones(len(size))
            for density in field.fixed_density:
                accumulate_densities(
                    field.bins, density, centre, size, unit_scale, self.obstacle_nodes
                )
        io_pin_nets = (
            build_io_pin_nets(design, placement.orientation) if len(design.loose_ports) else None
        )
        movable_area = _sum_sequentially(size[field.movable_nodes].prod(axis=1))
        weight_per_area = _sum_sequentially(2 * nets.weight) / movable_area
        workspace = _AdamWorkspace(
            gradient=np.zeros(centre.shape),
            moments=np.zeros((len(field.movable_nodes), 3)),
            wirelength=allocate_wirelength_workspace(nets, np.float64),
        )
        fences = self.fence_regions
        _run_adam(
            nets, centre, size, field, fences, io_pin_nets, schedule, weight_per_area, workspace
        )


def _sum_sequentially(values: Array) -> float:
    """Return `_EPSILON` plus the sum of `values`, added from first to last.

    `np.sum` adds in another order. The last bit changes the initial placement, which stored
    policies were trained on.
    """
    return np.append(_EPSILON, values).cumsum()[-1]


@kernel
def _apply_adam_step(
    bins: BinGrid,
    centre: Array,
    size: Array,
    nodes: Array,
    gradient: Array,
    moments: Array,
    step_size: float,
    iteration: int,
) -> None:
    """Take one Adam step. Both axes share one second moment, which preserves the direction.

    Args:
        bins: the grid whose bounds the nodes are clamped to.
        centre: (nodes, 2), updated in place.
        size: (nodes, 2).
        nodes: (n,), the indices of the nodes to move.
        gradient: (nodes, 2).
        moments: (n, 3), updated in place.
        step_size: in the design's units.
        iteration: counted from 0, for the bias correction.
    """
    bias_correction = 1 / (1 - _SECOND_MOMENT_DECAY ** (iteration + 1))
    for k in range(len(nodes)):
        node = nodes[k]
        node_gradient = gradient[node, 0], gradient[node, 1]
        squared_norm = node_gradient[0] * node_gradient[0] + node_gradient[1] * node_gradient[1]
        moments[k, 2] = _SECOND_MOMENT_DECAY * moments[k, 2] + _SECOND_MOMENT_GAIN * squared_norm
        rate = step_size / math.sqrt(moments[k, 2] * bias_correction + _EPSILON)
        for axis in range(2):
            moments[k, axis] = (
                _MOMENTUM_DECAY * moments[k, axis] + (1 - _MOMENTUM_DECAY) * node_gradient[axis]
            )
            canvas_length = bins.shape[axis] * bins.pitch[axis]
            margin = min(size[node, axis], canvas_length) / 2
            low = bins.origin[axis] + margin
            high = bins.origin[axis] + canvas_length - margin
            centre[node, axis] = min(max(centre[node, axis] - rate * moments[k, axis], low), high)


@kernel
def _run_adam(
    nets: Nets,
    centre: Array,
    size: Array,
    field: DensityField,
    fences: FenceRegions | None,
    io_pin_nets: IoPinNets | None,
    schedule: AdamSchedule,
    weight_per_area: float,
    workspace: _AdamWorkspace,
) -> None:
    """Minimize wirelength plus density energy for all iterations of `schedule`.

    Args:
        nets: sorted by degree.
        centre: (nodes, 2), updated in place.
        size: (nodes, 2).
        field: the movable nodes, and the density of everything else.
        fences: the placement regions, or None if the design has none.
        io_pin_nets: the nets of the unplaced IO pins, or None if the design has none.
        schedule: the iteration count, step sizes and density weights.
        weight_per_area: twice the total net weight, divided by the movable area. It makes the
            density weight independent of the design's scale.
        workspace: with zero moments.
    """
    bins = field.bins
    movable_nodes = field.movable_nodes
    gradient, moments, wirelength_workspace = workspace
    canvas_side = bins.shape[0] * math.sqrt(bins.pitch[0] * bins.pitch[1])
    first_step_size, last_step_size = schedule.step_size
    first_weight, last_weight = schedule.density_weight
    for iteration in range(schedule.iteration_count):
        progress = iteration / max(schedule.iteration_count - 1, 1)
        remaining = 1 - progress
        step_size = canvas_side * first_step_size**remaining * last_step_size**progress
        density_weight = first_weight**remaining * last_weight**progress
        density_weight *= weight_per_area / canvas_side
        if io_pin_nets is not None:
            project_io_pins_to_edges(io_pin_nets, centre)
        smoothing = _SMOOTHING_PER_STEP_SIZE * step_size
        compute_wirelength_gradient(
            nets, centre, (0.0, 0.0), smoothing, gradient, wirelength_workspace, None
        )
        step_size *= _FINAL_DECAY_FACTOR ** max(1 - remaining / _FINAL_DECAY_FRACTION, 0.0)

        # Once the nodes have left the macros, repulsion only adds wirelength, so it decays.
        repulsion = schedule.obstacle_repulsion * max(schedule.evenness, remaining * remaining)
        add_density_gradient(
            field, centre, size, schedule.evenness, 1 + repulsion, density_weight, gradient
        )
        _apply_adam_step(bins, centre, size, movable_nodes, gradient, moments, step_size, iteration)
        if fences is not None:
            for node in movable_nodes:
                if fences.node_region[node] or progress > _FENCE_START_FRACTION:
                    project_into_region(fences, centre, size, node)
    if io_pin_nets is not None:
        project_io_pins_to_edges(io_pin_nets, centre)
