"""Standard cells in rows: global placement, legalization, detailed placement and legality."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from klayout import db

import chipplace_env as cp
from chipplace_agents import place
from chipplace_env import ChipplaceError, Kind
from chipplace_env.core.floorplan import generate_rows
from chipplace_env.core.hpwl import compute_wirelength
from chipplace_env.placers import cell_flow
from chipplace_env.placers.cell_flow import CellPlacementFlow, MacroMoveOptions
from support import format_fixtures, lefdef_fixtures
from support.cell_fixtures import format_def_with_masters, make_mesh_design
from support.lefdef_fixtures import format_def, format_lef, format_master

PINS = ["RECT 0 0.45 0.2 0.55", "RECT 0.4 1.45 0.6 1.55"]
# The width, height and SYMMETRY of each master that is added to the library's own INV.
EXTRA_MASTERS = {
    "WIDE": (3.4, 2, "X Y"),
    "NO_MIRROR": (1.4, 2, "X"),
    "FLOP": (2.2, 4, "X Y"),
    "TRIPLE": (1, 6, "Y"),
}
LIBRARY = format_lef(
    *(
        format_master(name, width, height, "CORE", symmetry, PINS, "m1")
        for name, (width, height, symmetry) in EXTRA_MASTERS.items()
    )
)


def format_mixed_height_def(
    rng, cell_count, macros=("RAM + HALO 1000 0 2500 500", "RAM"), **options
):
    """Return a DEF with `cell_count` cells, whose masters are drawn from `rng`."""
    masters = rng.choice(["INV", *EXTRA_MASTERS], cell_count, p=[0.45, 0.2, 0.15, 0.15, 0.05])
    return format_def_with_masters(macros, masters, **options)


def save_and_read_def(directory, placement):
    placement.save(directory / "out.def")
    return lefdef_fixtures.SavedDef(directory / "out.def", directory / "lib.lef")


def compute_peak_density(saved, window, bin_side=16000):
    """Return the highest cell density of any square bin in `window`, in database units."""
    cells = db.Region([saved.bodies[name] for name in saved.cells])
    corners = itertools.product(
        *(range(low, high - bin_side + 1, bin_side) for low, high in window)
    )
    areas = ((cells & db.Box(x, y, x + bin_side, y + bin_side)).area() for x, y in corners)
    return max(areas) / bin_side**2


def make_single_row_design(widths, nets, site_count):
    """Return one row with a fixed macro on its first site, and cells of these `widths`."""
    cells = [(f"c{k}", 1) for k in range(len(widths))]
    design = cp.make_design((site_count, 1), [(1, 1)], nets, clusters=cells, fixed={0: (0, 0)})
    design = design.with_netlist(
        kind=[Kind.MACRO, *[Kind.CELL] * len(widths)],
        size=[(1, 1), *((width, 1) for width in widths)],
    )
    return design.with_floorplan(rows=generate_rows(design.canvas, 1, 1, False))


@pytest.mark.parametrize(("seed", "cell_count"), list(enumerate([60, 400, 1200, 1650, 1800])))
def test_multi_row_cells_are_legal_up_to_high_utilization(tmp_path, seed, cell_count):
    constraints = {
        "regions": ["f ( 60100 4000 ) ( 104000 30500 ) + TYPE FENCE"],
        "groups": ["g " + " ".join(f"u{k}" for k in range(cell_count // 9)) + " + REGION f"],
        "blockages": ["PLACEMENT RECT ( 20050 50300 ) ( 29990 57100 )"],
        "extra_components": [
            f"tap{k} INV + FIXED ( 50000 {4000 + 4000 * k} ) N" for k in range(20)
        ],
    }
    rng = np.random.default_rng(seed)
    def_text = format_mixed_height_def(
        rng, cell_count, row_site_counts=[500] * 44 + [400] * 6, **constraints
    )
    problem = cp.Problem(**lefdef_fixtures.write_design_files(tmp_path, def_text, LIBRARY))
    result = place(problem, "anneal", evaluations=2000)
    saved = save_and_read_def(tmp_path, result.placement)
    assert lefdef_fixtures.find_cell_violations(saved) == set()
    assert saved.find_violations() == set()
    assert result.score.cells_legal
    assert "cells legal" in result.protocol


@pytest.mark.parametrize(
    ("cell", "expected_violation"),
    [
        ("INV + PLACED ( 9000 6000 ) S", ""),
        ("INV + PLACED ( 9100 6000 ) FS", "1 off the sites, as u1"),
        ("INV + PLACED ( 9000 6500 ) FS", "1 off the sites, as u1"),
        ("INV + PLACED ( 4600 4000 ) N", "2 overlapping, as u0"),
        ("INV + PLACED ( 29000 32000 ) N", "1 on blocked sites, as u1"),
        ("INV + PLACED ( 9000 6000 ) N", "1 facing against their rows, as u1"),
        ("NO_MIRROR + PLACED ( 9000 4000 ) FN", "1 facing against their rows, as u1"),
        ("FLOP + PLACED ( 9000 6000 ) FS", "1 facing against their rows, as u1"),
        ("INV + PLACED ( 89600 92000 ) N", "1 across a fence, as u1"),
    ],
)
def test_score_reports_cell_violations_separately_from_macros(tmp_path, cell, expected_violation):
    def_text = format_def(
        ["RAM + PLACED ( 30000 30000 ) N + HALO 1000 0 0 0"],
        cell_count=0,
        extra_components=["u0 INV + PLACED ( 4000 4000 ) N", f"u1 {cell}"],
        regions=["f ( 90000 90000 ) ( 99000 99000 ) + TYPE FENCE"],
    )
    score = cp.evaluate(
        cp.load_design(**lefdef_fixtures.write_design_files(tmp_path, def_text, LIBRARY))
    )
    assert score.legal
    assert score.cell_fault == expected_violation
    assert score.cells_legal == (not expected_violation)


def test_cells_respect_target_density_and_partial_blockages(tmp_path):
    def measure_peak_density(blockages=(), **options):
        def_text = format_def(["RAM"], cell_count=1500, blockages=blockages)
        problem = cp.Problem(**lefdef_fixtures.write_design_files(tmp_path, def_text), **options)
        saved = save_and_read_def(tmp_path, place(problem, evaluations=1).placement)
        return compute_peak_density(saved, [(4000, 104000)] * 2)

    # These cells form a chain, whose wirelength does not depend on how tightly it is folded. The
    # test on a mesh has the lower bound; this one only shows that the limits below are binding.
    assert measure_peak_density() > 0.7
    assert measure_peak_density(target_density=0.5) < 0.6
    assert measure_peak_density(["PLACEMENT + PARTIAL 40 RECT ( 0 0 ) ( 108000 108000 )"]) < 0.5


@pytest.mark.parametrize(
    ("floorplan_options", "expected_density"),
    [
        ({}, 0.95),  # The flow leaves some whitespace for legalization.
        ({"target_density": 0.8}, 0.8),
        ({"target_density": 0.6}, 0.6),
        ({"target_density": 0.4}, 0.4),
        ({"screens": [(0, 0, 96, 96, 0.5)]}, 0.5),
    ],
)
def test_mesh_is_packed_at_density_limit(floorplan_options, expected_density):
    design = make_mesh_design(39).with_floorplan(**floorplan_options)
    result = place(design, evaluations=1)
    assert result.score.cells_legal
    cell_counts, _, _ = np.histogram2d(
        *result.placement.centre[design.floating].T, 6, [(0, 96)] * 2
    )
    density = np.sort(cell_counts, axis=None) * (0.8 * 2) / 16**2
    # Even at the highest density the mesh has three bins in its interior.
    assert density[-3:] == pytest.approx(expected_density, abs=0.045)


def test_net_weighting_receives_lengths_of_nets_with_zero_weight():
    design = make_mesh_design(6)
    start = place(design, evaluations=1).placement
    received_lengths = []

    def get_weights(nets, lengths):
        received_lengths.append(lengths[nets > 0])  # Net 0 has a pin on the macro.
        return nets % 2.0

    flow = CellPlacementFlow(net_weighting=SimpleNamespace(weights=get_weights))
    flow.run_detailed_placement(start)
    assert len(received_lengths) > 1
    assert np.min(received_lengths) > 0.79  # Two cells' centers are at least a width apart.


@pytest.mark.parametrize("seed", range(5))
def test_full_row_reaches_brute_force_optimum(seed):
    rng = np.random.default_rng(seed)
    widths = rng.integers(1, 4, 6)
    nets = [rng.choice(7, 2, False).tolist() for _ in range(10)]
    design = make_single_row_design(widths, nets, 1 + widths.sum())
    placement = cp.place_cells(design.placement(), seconds=0.3)

    def compute_order_length(order):
        ordered_widths = widths[list(order)]
        centre = np.full(7, 0.5)
        centre[1 + np.array(order)] = 1 + ordered_widths.cumsum() - ordered_widths / 2
        return sum(abs(centre[a] - centre[b]) for a, b in nets)

    expected = min(map(compute_order_length, itertools.permutations(range(6))))
    assert compute_wirelength(placement) == pytest.approx(expected)


def test_legalization_minimizes_squared_displacement():
    placement = make_single_row_design([2, 2, 2], [], 21).placement()
    placement.centre[1:] = (9.9, 0.5), (10, 0.5), (10.1, 0.5)
    assert CellPlacementFlow().legalize_cells(placement).centre[1:, 0].tolist() == [8, 10, 12]


def test_place_cells_rejects_cell_wider_than_every_gap():
    design = make_single_row_design([4], [], 8).with_floorplan(blockages=[(4, 0, 5, 1, 1)])
    with pytest.raises(ChipplaceError, match=r"cannot legalize the cells.* 4 sites.* leave 6"):
        cp.place_cells(design.placement())


def test_cell_flow_moves_macros_only_for_off_grid_agents(tmp_path):
    def_text = format_mixed_height_def(np.random.default_rng(0), 300, ["RAM"] * 3)
    problem = cp.Problem(**lefdef_fixtures.write_design_files(tmp_path, def_text, LIBRARY))
    macros = problem.design.macros
    for agent, keeps_macros in (("greedy", True), ("alopex", False)):
        runs = []
        result = place(problem, agent, evaluations=1, on_progress=runs.append)
        is_unchanged = (result.placement.centre[macros] == runs[0].best.centre[macros]).all()
        assert is_unchanged == keeps_macros
        assert runs[0].cell_progress == 1
        assert result.figures["cell_seconds"] > 0


def test_result_is_legal_and_no_worse_than_legal_start(tmp_path):
    problem = cp.Problem(**lefdef_fixtures.write_design_files(tmp_path, format_def(cell_count=80)))
    start = place(problem, "anneal", evaluations=50_000).placement
    result = place(problem, "random", evaluations=1, start=start)
    assert result.score.wirelength <= compute_wirelength(start)
    # Overlapping cells have a shorter wirelength, but must not be returned.
    cells = problem.design.floating
    start.centre[cells] = start.centre[cells[0]]
    assert place(problem, "random", evaluations=1, start=start).score.cells_legal


def test_bookshelf_rows_define_sites_and_orientations(tmp_path):
    def flip_rows(text):
        return text.replace("Sitespacing : 2", "Sitespacing : 2\nSiteorient : FS\nSitesymmetry : X")

    files = format_fixtures.write_files(tmp_path, format_fixtures.BOOKSHELF, flip_rows)
    design = cp.load_design(**files, macros="fixed")
    placement = place(design, evaluations=1).placement
    nand = design.index["nand"]
    assert (placement.centre[:2] == design.centre[:2]).all()
    assert not (placement.corner[nand] % (2, 10)).any()
    assert placement.orientation[nand] == 2


@pytest.mark.parametrize(("max_ratio", "keeps_macros"), [(0.1, True), (10, False)])
def test_cell_flow_retries_original_macros_if_wirelength_degrades(
    tmp_path, monkeypatch, max_ratio, keeps_macros
):
    problem = cp.Problem(**lefdef_fixtures.write_design_files(tmp_path, format_def(cell_count=300)))
    start = place(problem, evaluations=20_000).placement
    macros = problem.design.macros

    def permute_macros(placement, macro_options):
        placement.centre[macros] = start.centre[np.roll(macros, 2)]
        return True

    monkeypatch.setattr(cell_flow, "_legalize_macros", permute_macros)
    monkeypatch.setattr(cell_flow, "_MAX_RESUMED_WIRELENGTH_RATIO", max_ratio)
    no_flips = np.zeros(len(macros), int)
    placement = CellPlacementFlow().place_cells(
        start, MacroMoveOptions(no_flips, no_flips > 0, align_arrays=False)
    )
    assert np.array_equal(placement.centre[macros], start.centre[macros]) == keeps_macros
