"""The stages of the density gradient, against KLayout, finite differences and a direct solver."""

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from klayout import db

import chipplace_env as cp
from chipplace_env.core.floorplan import Region
from chipplace_env.core.geometry import make_centred_boxes
from chipplace_env.placers import poisson
from chipplace_env.placers.density_field import add_density_gradient, build_density_field
from chipplace_env.placers.density_gradient import (
    accumulate_densities,
    build_bin_grid,
    smooth_charge,
)
from chipplace_env.placers.fixed_density import build_region_fields, compute_obstacle_density
from chipplace_env.placers.nesterov_placer import DensityWeightSchedule, NesterovPlacer

CANVAS = (60, 40)
FENCE_BOX = (30, 0, 60, 40)
FENCE_MEMBER_COUNT = 30


def make_fenced_design():
    """Return a fixed macro, a half-density blockage, and 90 clusters, the last 30 in a fence."""
    clusters = [(f"c{k}", 1 + k % 9) for k in range(90)]
    design = cp.make_design(CANVAS, [(9, 7)], [[0, "c0"]], clusters=clusters, fixed={0: (2, 3)})
    members = tuple(name for name, _ in clusters[-FENCE_MEMBER_COUNT:])
    return design.with_floorplan(
        blockages=[(13, 31, 22, 38, 0.5)],
        regions=(
            Region("fence", "fence", np.array([FENCE_BOX], float), members),
            Region("region", "region", np.array([(0.0, 0, 30, 40)]), ("c1", "c2")),
        ),
    )


def compute_reference_coverage(bins, boxes, density_scale=None):
    """Return the sum over `boxes` of `density_scale` times the fraction of each bin covered."""
    coverage = np.zeros(bins.shape[::-1])
    density_scale = np.ones(len(boxes)) if density_scale is None else density_scale
    for row, column in np.ndindex(coverage.shape):
        bin_box = db.DBox(*(np.array([column, row, column + 1, row + 1]) * np.tile(bins.pitch, 2)))
        areas = [(bin_box & db.DBox(*map(float, box))).area() for box in boxes]
        coverage[row, column] = np.dot(areas, density_scale) / bin_box.area()
    return coverage


def build_direct_solver(bins):
    """Return a solver of the five-point Poisson equation on `bins`, with Neumann boundaries."""

    def build_second_difference(axis):
        count = bins.shape[axis]
        difference = scipy.sparse.csr_array(np.diff(np.eye(count), axis=0) / bins.pitch[axis])
        return difference.T @ difference

    laplacian = scipy.sparse.kronsum(build_second_difference(0), build_second_difference(1))
    solve_grounded = scipy.sparse.linalg.factorized(laplacian.tocsc()[1:, 1:])

    def solve_poisson(charge):
        potential = np.append(0, solve_grounded((charge - charge.mean()).ravel()[1:]))
        return (potential - potential.mean()).reshape(charge.shape)

    return solve_poisson


def build_series_solver(bins):
    """Return a solver that sums the canvas's cosine eigenfunctions, sampled on `bins`."""
    rows, columns = np.indices(bins.shape[::-1]).reshape(2, -1)
    x, y = (columns + 0.5) * bins.pitch[0], (rows + 0.5) * bins.pitch[1]
    wave_x, wave_y = np.pi * columns[1:] / CANVAS[0], np.pi * rows[1:] / CANVAS[1]
    modes = np.cos(np.outer(x, wave_x)) * np.cos(np.outer(y, wave_y))
    green_function = modes / ((modes**2).sum(axis=0) * (wave_x**2 + wave_y**2)) @ modes.T
    return lambda charge: (green_function @ charge.ravel()).reshape(charge.shape)


def compute_reference_gradient(bins, fixed_density, centre, size, charge):
    """Return central differences, one bin to each side, of the energy of boxes with `charge`."""
    solve_poisson = build_series_solver(bins)
    edges = [
        np.arange(count + 1) * step for count, step in zip(bins.shape, bins.pitch, strict=True)
    ]

    def compute_energy(shifted_centre):
        low, high = shifted_centre - size / 2, shifted_centre + size / 2
        x, y = (np.diff(np.clip(edges[k], low[:, k, None], high[:, k, None])) for k in range(2))
        bin_charge = (y.T * charge / size.prod(axis=1)) @ x + fixed_density * np.prod(bins.pitch)
        return np.sum(bin_charge * solve_poisson(bin_charge / np.prod(bins.pitch))) / 2

    gradient = np.zeros(centre.shape)
    for node, axis in np.ndindex(centre.shape):
        step = np.zeros(centre.shape)
        step[node, axis] = bins.pitch[axis]
        difference = compute_energy(centre + step) - compute_energy(centre - step)
        gradient[node, axis] = difference / (2 * bins.pitch[axis])
    return gradient


def compute_relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


def test_accumulated_density_equals_area_of_selected_boxes_in_each_bin():
    bins = build_bin_grid(make_fenced_design(), 7, 5)
    rng = np.random.default_rng(0)
    centre = rng.uniform(-10, 70, (60, 2))  # Some boxes lie partly or entirely outside the grid.
    size, density_scale = rng.uniform(0, 25, (60, 2)), rng.random(60)
    nodes = rng.permutation(60)[:40]
    density = np.ones((5, 7))
    accumulate_densities(bins, density, centre, size, density_scale, nodes)
    boxes = make_centred_boxes(centre[nodes], size[nodes])
    expected = 1 + compute_reference_coverage(bins, boxes, density_scale[nodes])
    assert density == pytest.approx(expected)


def test_smoothing_stretches_only_short_sides_and_conserves_charge():
    charge = np.array([1.0, 7, 30])
    width, height, scale = smooth_charge(np.array([1, 5, 5]), np.array([1, 1, 6]), charge, (2, 3))
    assert (width.tolist(), height.tolist()) == ([2, 5, 5], [3, 3, 6])
    assert scale * width * height == pytest.approx(charge)


def test_each_fence_has_a_field_that_is_blocked_outside_it():
    design = make_fenced_design()
    bins = build_bin_grid(design, 7, 5)
    macro_box = (40, 10, 47, 21)
    blocked_density = compute_obstacle_density(design, bins, np.array([macro_box], float))
    expected_blocked = compute_reference_coverage(
        bins, [(2, 3, 11, 10), (13, 31, 22, 38), macro_box], [1, 0.5, 1]
    )
    assert blocked_density == pytest.approx(expected_blocked)

    nodes = design.floating[::-1]
    fields = build_region_fields(design, bins, nodes, blocked_density)
    assert fields.regions.tolist() == [0, 1]
    assert fields.field_start.tolist() == [0, 60, 90]
    assert fields.nodes.tolist() == np.roll(nodes, -FENCE_MEMBER_COUNT).tolist()
    fence_coverage = compute_reference_coverage(bins, [FENCE_BOX])
    expected = np.minimum(expected_blocked + np.array([fence_coverage, 1 - fence_coverage]), 1)
    assert fields.fixed_density == pytest.approx(expected)


@pytest.mark.parametrize("shape", [(48, 48), (64, 30)])
def test_fft_solver_matches_direct_solver_on_smooth_charge(shape):
    bins = build_bin_grid(make_fenced_design(), *shape)
    y, x = np.indices(shape[::-1]) * np.reshape(bins.pitch[::-1], (2, 1, 1))
    charge = np.exp(-((x - 20) ** 2 + (y - 28) ** 2) / 30)
    potential = poisson.solve_poisson_by_fft(bins.inverse_laplacian, np.float32(charge), 2)
    # The tolerance is the discretization error of the five-point stencil.
    assert compute_relative_error(potential, build_direct_solver(bins)(charge)) < 0.002


def test_matrix_solver_matches_fft_solver_at_all_frequencies():
    bins = build_bin_grid(make_fenced_design(), 24, 24)
    charge = np.random.default_rng(0).random((24, 24), np.float32)
    expected = poisson.solve_poisson_by_fft(bins.inverse_laplacian, charge.copy(), 1)
    matrices = poisson.build_dct_matrices(24)
    poisson.solve_poisson_by_matrices(bins.inverse_laplacian, charge, matrices, charge.copy())
    assert compute_relative_error(charge, expected) < 1e-4


def test_kernel_adds_weighted_gradient_of_each_fields_energy():
    design = make_fenced_design()
    field = build_density_field(design, design.floating)
    centre = np.random.default_rng(0).uniform(0.15, 0.85, design.size.shape) * CANVAS
    size = design.placement().size
    gradient = np.ones(centre.shape)
    add_density_gradient(field, centre, size, 1.0, 1.0, 3.0, gradient)
    assert (gradient[0] == 1).all()  # the fixed macro
    field_nodes = np.split(design.floating, [-FENCE_MEMBER_COUNT])
    for fixed_density, nodes in zip(field.fixed_density, field_nodes, strict=True):
        box_size = np.maximum(size[nodes], field.bins.pitch)
        expected = compute_reference_gradient(
            field.bins, fixed_density, centre[nodes], box_size, size[nodes].prod(axis=1)
        )
        assert compute_relative_error((gradient[nodes] - 1) / 3, expected) < 0.002


@pytest.mark.parametrize("cores", [1, 2])
def test_nesterov_placer_uses_gradient_of_each_fields_energy(monkeypatch, cores):
    monkeypatch.setattr("chipplace_env.placers.nesterov_placer._MAX_ITERATIONS", 1)
    monkeypatch.setattr("chipplace_env.placers.nesterov_placer._OBJECTS_PER_THREAD", 10)
    design = make_fenced_design()
    placement = design.placement()
    placement.centre[1:] = np.random.default_rng(0).uniform(0.15, 0.85, (90, 2)) * CANVAS
    placer = NesterovPlacer(placement, target_density=0.8)
    state = placer.state
    centre = state.reference_solution.copy()
    placer.run_global_placement(DensityWeightSchedule(), cores)
    for fixed_density, objects, node_count in placer.fields.values():
        nodes = objects[:node_count]
        area = design.size[placer.object_node[nodes]].prod(axis=1)
        assert state.charge[nodes] == pytest.approx(area / 0.8)
        expected = compute_reference_gradient(
            placer.bins, fixed_density, centre[objects], state.size[objects], state.charge[objects]
        )
        # A shifted filler may leave the grid, which would remove charge.
        actual = state.density_gradient[nodes]
        assert compute_relative_error(actual, expected[:node_count]) < 0.002
