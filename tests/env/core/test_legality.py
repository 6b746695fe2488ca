"""Legality and wirelength, compared with the brute-force reference implementation."""

import numpy as np
import pytest

import chipplace_env as cp
from support import format_fixtures, reference_implementation


@pytest.mark.parametrize("seed", range(30))
def test_legality_and_wirelength_match_brute_force(seed):
    design = reference_implementation.make_random_design(seed)
    rng = np.random.default_rng(seed)
    placement = design.placement()
    macro_count = len(design.macros)
    placement.centre[design.macros] = design.origin + rng.random((macro_count, 2)) * design.extent
    placement.orientation[design.macros] = rng.integers(8, size=macro_count)
    score = cp.evaluate(design, placement)

    overlap_count, outside_count = reference_implementation.count_violations(placement)
    fixed_macro_box = reference_implementation.compute_node_box(
        design, placement.centre, placement.orientation, design.fixed.argmax()
    )
    if not reference_implementation.is_inside(fixed_macro_box, design.canvas):
        outside_count += 1
    assert score.overlaps == overlap_count
    assert score.legal == (not overlap_count and not outside_count)
    expected_wirelength = reference_implementation.compute_wirelength(
        design, placement.centre, placement.orientation
    )
    assert score.wirelength == pytest.approx(expected_wirelength)


def test_evaluate_reports_moved_or_reoriented_fixed_nodes():
    design = cp.make_design((9, 9), [(2, 2)] * 2, fixed={0: (0, 0), 1: (5, 5)})
    placement = design.placement()
    placement.orientation[0] = 1
    assert cp.evaluate(design, placement).fault == "1 fixed nodes moved: m0"
    placement.centre[1] += 0.01
    assert cp.evaluate(design, placement).fault == "2 fixed nodes moved: m0, m1"


def test_overlap_count_includes_fixed_cells_and_excludes_movable_cells(tmp_path):
    design = cp.load_design(**format_fixtures.write_files(tmp_path, format_fixtures.LEFDEF))
    placement = design.placement()
    ram_node = design.macros[0]
    for cell_name, expected_overlap_count in (("tap", 1), ("nand", 0)):
        placement.centre[ram_node] = design.centre[design.index[cell_name]]
        assert cp.evaluate(design, placement).overlaps == expected_overlap_count
