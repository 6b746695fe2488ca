"""The stages of `density_gradient` as one kernel, for up to a few thousand nodes.

The Adam placer and Alopex call it. Where the Nesterov placer fills the whitespace with fillers,
this scales the negative charge of the free area, which needs no further objects.
"""

import math
from typing import NamedTuple

import numpy as np

from ..core.design import Design
from ..core.geometry import Array
from ..jit.decorators import inline_kernel, kernel, sum_kernel
from .density_gradient import (
    BinGrid,
    accumulate_densities,
    add_node_gradients,
    build_bin_grid,
    compute_coverage,
    differentiate_potential,
    smooth_charge,
)
from .fixed_density import build_region_fields, compute_obstacle_density
from .poisson import build_dct_matrices, solve_poisson_by_matrices

# The bins per side are this multiple of sqrt(movable nodes), rounded up and then clamped.
_BINS_PER_SQRT_NODE = 1.6
_BIN_COUNT_MULTIPLE = 8
_MIN_BINS_PER_SIDE = 16
_MAX_BINS_PER_SIDE = 512
_EPSILON = 1e-12  # prevents division by zero


class DensityField(NamedTuple):
    """Electrostatic fields on one grid of n x n bins. Only nodes of one field repel each other.

    Attributes:
        bins: the grid.
        dct_matrices: (2, n, n) float32, the discrete cosine transform and its inverse.
        movable_nodes: the node indices, grouped by field.
        field_start: (fields + 1,), indices into `movable_nodes`.
        fixed_density: (fields, n, n), the fraction of each bin that a field's nodes cannot use.
        scratch_maps: (2, n, n) float32.
        potential_gradient: (n, n, 2), scratch.
        box_size: (nodes, 2), scratch: the sizes after smoothing.
        density_scale: (nodes,), scratch.
        weighted_charge: (nodes,), scratch.
    """

    bins: BinGrid
    dct_matrices: Array
    movable_nodes: Array
    field_start: Array
    fixed_density: Array
    scratch_maps: Array
    potential_gradient: Array
    box_size: Array
    density_scale: Array
    weighted_charge: Array

    def copy(self) -> "DensityField":
        """Return a copy for use by one thread. It shares the arrays that are never written."""
        return self._replace(
            fixed_density=self.fixed_density.copy(),
            scratch_maps=self.scratch_maps.copy(),
            potential_gradient=self.potential_gradient.copy(),
            box_size=self.box_size.copy(),
            density_scale=self.density_scale.copy(),
            weighted_charge=self.weighted_charge.copy(),
        )


def build_density_field(design: Design, movable_nodes: Array) -> DensityField:
    """Return the fields of `movable_nodes`, (n,) indices, among the obstacles of `design`."""
    side = _BINS_PER_SQRT_NODE * math.sqrt(len(movable_nodes))
    side = _BIN_COUNT_MULTIPLE * math.ceil(side / _BIN_COUNT_MULTIPLE)
    bin_count = int(np.clip(side, _MIN_BINS_PER_SIDE, _MAX_BINS_PER_SIDE))
    bins = build_bin_grid(design, bin_count, bin_count)
    partial_density = compute_coverage(bins, design.floorplan.screens)
    blocked_density = compute_obstacle_density(design, bins) + partial_density
    fields = build_region_fields(design, bins, movable_nodes, blocked_density)
    node_count = len(design.names)
    return DensityField(
        bins,
        build_dct_matrices(bin_count),
        fields.nodes,
        fields.field_start,
        fields.fixed_density,
        scratch_maps=np.zeros((2, bin_count, bin_count), np.float32),
        potential_gradient=np.zeros((bin_count, bin_count, 2)),
        box_size=np.zeros((node_count, 2)),
        density_scale=np.zeros(node_count),
        weighted_charge=np.zeros(node_count),
    )


@sum_kernel
def _convert_density_to_charge(density: Array, evenness: float) -> None:
    """Replace `density`, (bins,), by a charge: positive for overflow and negative for free area.

    With `evenness` 0 the negative charge at most balances the positive. With 1 it is unscaled.
    """
    overflow = free_area = _EPSILON
    for i in range(len(density)):
        overflow += max(density[i] - 1.0, 0.0)
        free_area += max(1.0 - density[i], 0.0)
    free_area_scale = evenness + (1 - evenness) * min(overflow / free_area, 1.0)
    for i in range(len(density)):
        density[i] = (density[i] - 1) * (1.0 if density[i] > 1 else free_area_scale)


@kernel
def _update_charges(field: DensityField, size: Array, density_weight: float) -> None:
    """Set the boxes and charges of `field` from `size`, (nodes, 2), and `density_weight`."""
    for node in field.movable_nodes:
        width, height = size[node, 0], size[node, 1]
        field.box_size[node, 0], field.box_size[node, 1], field.density_scale[node] = smooth_charge(
            width, height, width * height, field.bins.pitch
        )
        field.weighted_charge[node] = density_weight * width * height


@inline_kernel
def add_density_gradient(
    field: DensityField,
    centre: Array,
    size: Array,
    evenness: float,
    fixed_density_scale: float,
    density_weight: float,
    gradient: Array,
) -> None:
    """Add the gradient of the electrostatic energy to `gradient`.

    Args:
        field: the movable nodes and the fixed density. Its scratch arrays are overwritten.
        centre: (nodes, 2).
        size: (nodes, 2).
        evenness: 0 only removes overlap; 1 also spreads the nodes over all the free area.
        fixed_density_scale: multiplies the fixed density, after that is clamped to 1.
        density_weight: multiplies the energy.
        gradient: (nodes, 2), updated in place.
    """
    bins, box_size, potential_gradient = field.bins, field.box_size, field.potential_gradient
    bin_map = field.scratch_maps[0]  # holds the density, then the charge, then the potential
    scratch_map = field.scratch_maps[1]
    flat_map = bin_map.reshape(bin_map.size)
    _update_charges(field, size, density_weight)
    for index in range(len(field.fixed_density)):
        flat_fixed_density = field.fixed_density[index].reshape(len(flat_map))
        nodes = field.movable_nodes[field.field_start[index] : field.field_start[index + 1]]
        for i in range(len(flat_map)):
            flat_map[i] = min(flat_fixed_density[i], 1.0) * fixed_density_scale
        accumulate_densities(bins, bin_map, centre, box_size, field.density_scale, nodes)
        _convert_density_to_charge(flat_map, evenness)
        solve_poisson_by_matrices(bins.inverse_laplacian, bin_map, field.dct_matrices, scratch_map)
        differentiate_potential(bins, bin_map, potential_gradient)
        add_node_gradients(
            bins, potential_gradient, centre, box_size, field.weighted_charge, gradient, nodes
        )
