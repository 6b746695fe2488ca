"""The design generators and the suites built from them."""

from itertools import permutations

import numpy as np
import pytest

import chipplace_env as cp
from chipplace_env.designs.sink_sampler import SinkSampler
from support import reference_implementation


def test_planted_optimum_matches_exhaustive_search():
    design = cp.generators.planted(6, seed=1)
    costs = [
        reference_implementation.compute_wirelength(
            design, design.centre[list(order)], design.orientation
        )
        for order in permutations(range(6))
    ]
    assert min(costs) == costs[0] == design.best_known < max(costs)


def test_suite_designs_match_recorded_checksums():
    designs = [cp.load_design(name) for name in cp.suite("test-v0")[:8]]
    pin_count = sum(len(design.pin_node) for design in designs)
    geometry_sum = sum(design.pin_offset.sum() + design.size.sum() for design in designs)
    assert [pin_count, geometry_sum] == pytest.approx([8806, 37829.1])


def test_chip_suite_is_deterministic_and_feasible_with_high_utilization_and_size_variance():
    designs = [cp.load_design(name) for name in cp.suite("test-v1")]
    assert (designs[0].pin_node == cp.generators.chip(9, 10_010).pin_node).all()
    area_fractions = [
        design.size[design.macros].prod(axis=1) / design.extent.prod() for design in designs
    ]
    assert max(fractions.sum() for fractions in area_fractions) > 0.65
    assert max(fractions.max() / fractions.mean() for fractions in area_fractions) > 20
    assert all(cp.Problem(design).grid.is_packable() for design in designs)


def test_sink_sampler_matches_numpy_choice():
    rng = np.random.default_rng(0)
    positions = rng.random((700, 2))
    base_weights = rng.random(690)
    candidates = np.arange(10, 700)
    sampler = SinkSampler(positions, candidates, base_weights, locality=4.0)
    sampler_rng = np.random.default_rng(1)
    reference_rng = np.random.default_rng(1)
    for driver, sink_count in rng.integers((0, 1), (700, 9), (300, 2)).tolist():
        distances = np.abs(positions[candidates] - positions[driver]).sum(axis=1) + 690**-0.5
        weights = (candidates != driver) * base_weights * distances**-4.0
        probabilities = weights / weights.sum()
        expected = reference_rng.choice(candidates, sink_count, replace=False, p=probabilities)
        assert sampler.sample_sinks(sampler_rng, driver, sink_count) == expected.tolist()


def test_write_toy_chip_is_loadable_and_preserves_edited_files(tmp_path):
    options = cp.generators.write_toy_chip(tmp_path / "chip")
    design = cp.load_design(**cp.generators.write_toy_chip(tmp_path / "chip"))
    assert (len(design.macros), len(design.floating)) == (6, 1248)
    assert not design.provenance.missing
    options["sdc"].write_text("edited")
    with pytest.raises(cp.ChipplaceError, match=r"toy\.sdc already exists"):
        cp.generators.write_toy_chip(tmp_path / "chip")
    assert options["sdc"].read_text() == "edited"


@pytest.mark.parametrize("name", ["soc-2-6", "soc-2-11", "soc-3-12", "soc-4-0"])
def test_soc_canvas_fits_few_large_macros(name):
    assert cp.Problem(name).grid.is_packable()
