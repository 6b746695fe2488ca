"""Mean-field iteration over macro positions, with wirelength and density costs.

Each macro has, for each axis, a distribution over its position bin and mirror state. An iteration
computes the expected cost of each position: wirelength from the neighbors' distributions, and
density from those of all macros. It then moves the distribution toward the softmax of minus that
cost. The distributions start broad and sharpen as the temperature falls, so macros can pass through
one another, which points in a force-directed placer cannot.

Costs are computed from spectral coefficients, of shape (candidates, macros, mirror states, axis,
coefficients). A candidate is one set of hyperparameters. The first `bin_count` coefficients are in
a cosine basis, in which convolution with a macro's footprint is a product. The others are the real
and imaginary parts of those of `fourier_wirelength`. Positions are fractions of the canvas.
"""

import math

import numpy as np
import torch
from torch import Tensor

from chipplace_env.core.geometry import Array

from ...rollouts.action_distribution import ActionGridShape
from ..design_graph import DesignGraph
from .fourier_wirelength import FourierWirelengthOperator, build_pin_pairs

# Raises the cost of taking a later macro's area, per fraction of the free area that it will need.
_SCARCITY_WEIGHT = 50.0
_DEGREE_OFFSET = 0.1  # Added to relative degrees, so that an unconnected macro has a nonzero one.
_MIN_RELATIVE_LOGIT = -40  # Smaller probabilities are negligible, and slow to compute with.

# Offsets and scales that normalize the features. Trained weights depend on their values.
_REFERENCE_MACRO_COUNT = 30
_REFERENCE_UTILIZATION = 0.45
_UTILIZATION_FEATURE_SCALE = 2.5
_MACRO_FEATURE_SCALE = 0.3
_LOG_AREA_RANGE = (-2, 3)
_LOG_DEGREE_OFFSET = 0.05
_OVERLAP_FEATURE_SCALE = 3
_ANCHOR_DISTANCE_FEATURE_UNIT = 4  # In macro sides.


class MeanFieldState:
    """The position distributions of all the macros of one design.

    Args:
        graph: The design, on the CPU.
        mirror_count: The number of mirror states per axis, 1 or 2.
        bin_count: The number of position bins per axis.

    Attributes:
        basis: (bins, coefficients), the basis functions at the bin centers.
        macro_features: (macros, 4), the inputs of the per-macro gates.
        distribution: (candidates, macros, mirror states, axis, bins), set by `run_updates`.
    """

    def __init__(self, graph: DesignGraph, mirror_count: int, bin_count: int) -> None:
        self.graph = graph
        self.mirror_count = mirror_count
        self.bin_count = bin_count
        self.macro_side = float(graph.macro_side)
        self.size = size = graph.get_features("width", "height")
        self.area = size.prod(dim=1)
        self.inverse_mean_area = 1 / self.area.mean()

        self.density_frequencies = math.pi * torch.arange(bin_count)
        self.wirelength_frequencies = self.density_frequencies[1 : bin_count // 2 : 2]
        self.bin_centres = (torch.arange(bin_count) + 0.5) / bin_count
        self.basis = self.evaluate_basis(self.bin_centres)
        # (macros, axis, bins): the factors that convolve a distribution with a macro's footprint.
        self.footprint_filter = size[..., None] * torch.sinc(
            size[..., None] * self.density_frequencies / (2 * math.pi)
        )
        self.wirelength_operator = FourierWirelengthOperator(
            build_pin_pairs(graph),
            len(size),
            mirror_count,
            self.wirelength_frequencies.numpy(),
            self.macro_side,
        )
        self.degree = torch.from_numpy(self.wirelength_operator.degree).float()

        density_maps = torch.zeros(2, 1, 1) if graph.room is None else graph.room
        self.blockage_density, self.cell_density = self._transform_density_maps(density_maps)
        self.design_features = self._compute_design_features(density_maps[0].mean())
        self.macro_features = self._compute_macro_features()

    def evaluate_basis(self, position: Tensor) -> Tensor:
        """Return the values (*`position.shape`, coefficients) of the basis functions."""
        cosines = math.sqrt(2) * torch.cos(position[..., None] * self.density_frequencies)
        cosines[..., 0] = 1
        phase = position[..., None] * self.wirelength_frequencies
        exponentials = torch.stack([phase.cos(), -phase.sin()], -1).flatten(-2)
        return torch.cat([cosines, exponentials], -1)

    def _transform_density_maps(self, density_maps: Tensor) -> Tensor:
        """Return the cosine coefficients (maps, bins, bins) of `density_maps` (maps, y, x).

        The x frequency comes first, as in every density of this class.
        """
        tile_count = len(density_maps[0])
        tile_centres = (torch.arange(tile_count) + 0.5) / tile_count
        cosines = self.evaluate_basis(tile_centres)[:, : self.bin_count]
        is_resolved = torch.arange(self.bin_count) < tile_count
        cosines = cosines * is_resolved / tile_count
        return cosines.T @ density_maps.mT @ cosines

    def _compute_design_features(self, blocked_fraction: Tensor) -> Tensor:
        """Return four features of the design, of whose canvas `blocked_fraction` is blocked."""
        utilization = self.area.sum() + blocked_fraction
        return torch.tensor(
            [
                math.log(len(self.area) / _REFERENCE_MACRO_COUNT) / 2,
                (utilization - _REFERENCE_UTILIZATION) * _UTILIZATION_FEATURE_SCALE,
                2 * self.graph.cell_presence,
                self.graph.room is None,
            ]
        )

    def _compute_macro_features(self) -> Tensor:
        """Return (macros, 4): log area, log degree, fixed pin fraction and order position."""
        log_area = (self.area * self.inverse_mean_area).log().clamp(*_LOG_AREA_RANGE)
        log_degree = (self.degree + _LOG_DEGREE_OFFSET).log()
        fractions = 2 * self.graph.get_features("anchored", "turn") - torch.tensor([0.5, 1])
        return _MACRO_FEATURE_SCALE * torch.stack([log_area, log_degree, *fractions.T], dim=1)

    def run_updates(self, schedules: Tensor, gates: Tensor, constants: Tensor) -> None:
        """Initialize the distributions, and run the mean-field iterations.

        `mean_field_placer` lists and describes the hyperparameters.

        Args:
            schedules: (iterations, schedules, candidates).
            gates: (gates, candidates, macros).
            constants: (constants, candidates).
        """
        initial_sharpness, boundary_weight, cell_density_weight, cell_anchor_gain = constants
        temperature_scale, overlap_scale, anchor_scale = gates[..., None, None, None]
        fixed_pin_coefficients = torch.from_numpy(self.wirelength_operator.fixed_pin_coefficients)
        fixed_pin_cost = torch.view_as_real(fixed_pin_coefficients).flatten(-2)
        boundary_cost = self._compute_boundary_cost() * boundary_weight.view(-1, 1, 1, 1, 1)
        # Only the initial placement accounts for the standard cells' nets and area, so it has more
        # weight in a design with cells.
        cell_anchor_factor = 1 + cell_anchor_gain * self.graph.cell_presence
        anchor_scale = anchor_scale * cell_anchor_factor.view(-1, 1, 1, 1, 1)
        anchor_distance = (self.bin_centres - self.graph.initial_position[:, None, :, None]).abs()
        degree = (self.degree + _DEGREE_OFFSET).view(-1, 1, 1, 1)
        anchor_cost = anchor_distance * degree / self.macro_side * anchor_scale
        self.background_density = (
            self.blockage_density + cell_density_weight.view(-1, 1, 1) * self.cell_density
        )

        initial_logits = -anchor_distance * initial_sharpness.view(-1, 1, 1, 1, 1)
        self.distribution = _compute_softmax(
            initial_logits.expand(-1, -1, self.mirror_count, -1, -1)
        )
        coefficients = self.distribution @ self.basis
        # The Lagrange multipliers of the density constraints, as cosine coefficients.
        multipliers = torch.zeros(len(initial_sharpness), self.bin_count, self.bin_count)
        for values in schedules[..., None, None, None, None]:
            temperature, overlap_weight, dual_step_size, update_rate, capacity, anchor_weight = (
                values
            )
            occupancy = self._compute_occupancy(coefficients)
            density = occupancy[:, :, 0].mT @ occupancy[:, :, 1] + self.background_density
            potential = multipliers + overlap_weight[..., 0, 0] * density
            density_cost = _integrate_potential(potential, occupancy)
            # Remove each macro's overlap with itself.
            other_axis_norm = occupancy.square().sum(-1, keepdim=True).flip(2)
            density_cost -= overlap_weight[..., 0] * occupancy * other_axis_norm
            density_cost = density_cost * (self.footprint_filter * self.inverse_mean_area)
            density_cost = density_cost[:, :, None] * overlap_scale
            density_cost = density_cost.expand(-1, -1, self.mirror_count, -1, -1)
            wirelength_cost = self._compute_wirelength_cost(coefficients) + fixed_pin_cost

            cost = torch.cat([density_cost, wirelength_cost], dim=-1) @ self.basis.T
            cost.addcmul_(boundary_cost, overlap_weight).addcmul_(anchor_cost, anchor_weight)
            logits = cost.div_(-temperature * temperature_scale)
            self.distribution.lerp_(_compute_softmax(logits), update_rate.clamp(max=1))
            coefficients = self.distribution @ self.basis
            multipliers = self._update_multipliers(
                multipliers, density, dual_step_size[..., 0, 0], capacity[..., 0, 0]
            )
        self.final_multipliers = multipliers
        self.final_overlap_weight = overlap_weight[..., 0, 0]
        self.final_anchor_weight = (anchor_weight * anchor_scale)[..., 0, 0]

    def _compute_boundary_cost(self) -> Tensor:
        """Return (macros, 1, axis, bins), the unweighted cost of extending beyond the canvas."""
        boundary_distance = torch.minimum(self.bin_centres, 1 - self.bin_centres)
        overhang = (self.size[..., None] / 2 - boundary_distance).relu()
        overhang = overhang * (self.area * self.inverse_mean_area).sqrt()[:, None, None]
        return overhang[:, None] / self.macro_side

    def _compute_occupancy(self, coefficients: Tensor) -> Tensor:
        """Convolve the distributions, given as `coefficients`, with the macros' footprints.

        The result is the cosine coefficients (candidates, macros, axis, bins).
        """
        return coefficients[..., : self.bin_count].sum(dim=2) * self.footprint_filter

    def _compute_wirelength_cost(
        self, coefficients: Tensor, edge_mask: Array | None = None
    ) -> Tensor:
        """Apply the wirelength operator to `coefficients`, on the edges in `edge_mask` if given."""
        inputs = coefficients[..., self.bin_count :].contiguous().numpy().view(np.complex64)
        return torch.from_numpy(
            self.wirelength_operator.compute_wirelength_coefficients(inputs, edge_mask).view(
                np.float32
            )
        )

    def _update_multipliers(
        self, multipliers: Tensor, density: Tensor, step_size: Tensor, capacity: Tensor
    ) -> Tensor:
        """Return max(`multipliers` + `step_size` x (`density` - `capacity`), 0), taken bin by bin.

        `multipliers`, `density` and the result are cosine coefficients (candidates, bins, bins).
        """
        cosines = self.basis[:, : self.bin_count]
        by_bin = cosines @ (multipliers + step_size * density) @ cosines.T - step_size * capacity
        return cosines.T @ by_bin.relu_() @ cosines / self.bin_count**2

    def compute_prior_fields(self, shape: ActionGridShape) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return the fields of a PlacementPrior for a grid of `shape`, each batched by candidate.

        Call it after `run_updates`.
        """
        coefficients = self.distribution @ self.basis
        order_position = self.graph.get_features("turn")[:, 0]
        degree = (self.degree + _DEGREE_OFFSET)[:, None]

        operator = self.wirelength_operator
        is_source_later = order_position[operator.source] > order_position[operator.target]
        wirelength_coefficients = self._compute_wirelength_cost(
            coefficients, is_source_later.numpy()
        ).view(torch.complex64)
        wirelength_cost = self._evaluate_on_grid(
            wirelength_coefficients, self.wirelength_frequencies, shape
        )
        anchor_cost = self.final_anchor_weight * compute_anchor_distances(self.graph, shape)

        occupancy = self._compute_occupancy(coefficients)
        axis_occupancy = occupancy.transpose(1, 2)
        pair_overlap = axis_occupancy @ axis_occupancy.mT  # (candidates, axis, macros, macros)
        density_coefficients = self._compute_final_density_cost(
            occupancy, pair_overlap, order_position
        )
        density_cost = self._evaluate_on_grid(density_coefficients, self.density_frequencies, shape)

        position_probs = self.distribution.sum(dim=2)
        centre = position_probs @ self.bin_centres
        features = self._compute_prior_features(position_probs, centre, occupancy, pair_overlap)
        return centre, wirelength_cost / degree + anchor_cost, density_cost / degree, features

    def _compute_final_density_cost(
        self, occupancy: Tensor, pair_overlap: Tensor, order_position: Tensor
    ) -> Tensor:
        """Return the amplitudes of cos(frequency x position) in each macro's density cost.

        The cost covers the later macros, the standard cells and the multipliers. Earlier macros and
        blockages are omitted, because the action mask excludes them.

        Args:
            occupancy: From `_compute_occupancy`.
            pair_overlap: (candidates, axis, macros, macros), the expected overlap on each axis.
            order_position: (macros,), increasing along the placement order.
        """
        weighted_overlap = pair_overlap * self._compute_reservation_weights(order_position)
        cost = weighted_overlap.flip(1) @ occupancy.transpose(1, 2)
        cost = self.final_overlap_weight[..., None] * cost.transpose(1, 2)
        weighted_cell_density = self.background_density - self.blockage_density
        potential = self.final_multipliers + self.final_overlap_weight * weighted_cell_density
        cost += _integrate_potential(potential, occupancy)
        cost = cost * self.footprint_filter * self.inverse_mean_area
        cost = cost[:, :, None].expand(-1, -1, self.mirror_count, -1, -1)
        return cost * self.evaluate_basis(torch.zeros(()))[: self.bin_count]

    def _compute_reservation_weights(self, order_position: Tensor) -> Tensor:
        """Return (macros, macros), the weight for macro i of overlapping macro j.

        It is 0 unless j is later in `order_position`. It is larger if j needs much of the area that
        will be free at its step, and so risks making the episode infeasible.
        """
        is_later = order_position > order_position[:, None]
        free_area = 1 - self.blockage_density[0, 0] - self.area @ is_later.float()
        return is_later * (1 + _SCARCITY_WEIGHT * self.area / free_area.clamp(min=self.area))

    def _compute_prior_features(
        self, position_probs: Tensor, centre: Tensor, occupancy: Tensor, pair_overlap: Tensor
    ) -> Tensor:
        """Return the (candidates, macros, PRIOR_FEATURE_COUNT) features, from 0 to 1.

        `position_probs` is (candidates, macros, axis, bins), and `centre` is its mean. `occupancy`
        and `pair_overlap` are as in `_compute_final_density_cost`.
        """
        deviations = position_probs * (self.bin_centres - centre[..., None]).abs()
        position_deviation = deviations.sum(dim=(2, 3)) / self.macro_side
        overlap_area = pair_overlap.prod(dim=1)
        overlap_fraction = (overlap_area.sum(dim=2) - overlap_area.diagonal(0, 1, 2)) / self.area
        multiplier_cost = (occupancy[:, :, 0] @ self.final_multipliers * occupancy[:, :, 1]).sum(
            dim=2
        )
        multiplier_cost = multiplier_cost * self.inverse_mean_area
        boundary_gap = (torch.minimum(centre, 1 - centre) - self.size / 2).amin(dim=2)
        anchor_distance = (centre - self.graph.initial_position).abs().sum(dim=2) / self.macro_side
        macro_features = torch.stack(
            [
                position_deviation,
                _OVERLAP_FEATURE_SCALE * overlap_fraction,
                multiplier_cost / (self.degree + _DEGREE_OFFSET),
                boundary_gap / self.macro_side,
                anchor_distance / _ANCHOR_DISTANCE_FEATURE_UNIT,
            ],
            dim=2,
        )
        design_features = (2 * self.design_features).sigmoid().expand(*macro_features.shape[:2], -1)
        return torch.cat([macro_features.relu().tanh(), design_features], dim=2)

    def _evaluate_on_grid(
        self, coefficients: Tensor, frequencies: Tensor, shape: ActionGridShape
    ) -> Tensor:
        """Evaluate a cost with the macro's lower-left corner in each column and row of `shape`.

        `coefficients` (candidates, macros, mirror states, axis, `frequencies`) gives the cost as a
        function of the center. The result is (candidates, macros, parameters - 2), in the order of
        the logit parameters, with a minimum of 0 on each axis.
        """
        coefficients = coefficients * torch.exp(0.5j * self.size[:, None, :, None] * frequencies)
        axis_costs = []
        for axis, line_count in enumerate((shape.cols, shape.rows)):
            line_phases = torch.exp(
                1j * frequencies[:, None] * torch.arange(line_count) / line_count
            )
            cost = (coefficients[:, :, :, axis] @ line_phases).real.flatten(2)
            axis_costs.append(cost - cost.amin(dim=2, keepdim=True))
        return torch.cat(axis_costs, dim=2)


def _compute_softmax(logits: Tensor) -> Tensor:
    """Return the softmax of `logits` over the mirror states and the bins, for each axis."""
    logits = logits - logits.amax(dim=(2, 4), keepdim=True)
    weights = logits.clamp_(min=_MIN_RELATIVE_LOGIT).exp_()
    return weights.div_(weights.sum(dim=(2, 4), keepdim=True))


def _integrate_potential(potential: Tensor, occupancy: Tensor) -> Tensor:
    """For each macro and axis, integrate `potential` against its `occupancy` on the other axis.

    `potential` is (candidates, bins, bins). `occupancy` and the result are (candidates, macros,
    axis, bins). All are cosine coefficients.
    """
    return torch.stack([occupancy[:, :, 1] @ potential.mT, occupancy[:, :, 0] @ potential], dim=2)


def compute_anchor_distances(graph: DesignGraph, shape: ActionGridShape) -> Tensor:
    """Return the distance of each column and row of `shape` from each macro's initial position.

    The result is (macros, parameters - 2), in units of `graph.macro_side`.
    """
    corner = graph.initial_position - graph.get_features("width", "height") / 2
    axis_distances = []
    for axis, line_count in enumerate((shape.cols, shape.rows)):
        distance = (torch.arange(line_count) / line_count - corner[:, axis, None]).abs()
        axis_distances.append(distance.repeat(1, shape.mirror_count))
    return torch.cat(axis_distances, dim=1) / graph.macro_side
