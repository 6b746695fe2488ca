"""Readers apply what files define beyond nodes and nets, and report the data that files omit."""

import gzip
import math
import re
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

import chipplace_env as cp
from chipplace_env import ChipplaceError
from chipplace_env.core import limits
from chipplace_env.core.geometry import subtract_boxes
from chipplace_env.core.hpwl import build_oriented_nets
from chipplace_env.costs.proxy.maps import build_proxy_maps
from chipplace_env.io.design_builder import DesignBuilder
from support import format_fixtures, reference_implementation


def load_sample(directory, files, replacements=None, **load_options):
    """Write `files` to `directory` with the text `replacements` applied in order, and load them."""

    def apply_replacements(text):
        for old, new in (replacements or {}).items():
            text = text.replace(old, new)
        return text

    file_options = format_fixtures.write_files(directory, files, apply_replacements)
    return cp.load_design(**file_options, **load_options)


def test_macro_only_placement_reports_cells_taken_from_design(tmp_path, cli):
    format_fixtures.write_files(tmp_path, format_fixtures.BOOKSHELF)
    (tmp_path / "a.pl").write_text("ram 10 10 : N\nrom 50 40 : E\n")
    score = cli("score", tmp_path / "s.aux", tmp_path / "a.pl")
    assert score["legal"]
    assert score["wirelength"] == format_fixtures.BOOKSHELF_WIRELENGTH
    assert "cells from the design" in score["protocol"]
    assert any("a.pl places no cell" in message for message in score["missing"])


def test_load_placement_rejects_missing_macro_unless_partial(tmp_path):
    design = load_sample(tmp_path, format_fixtures.BOOKSHELF)
    (tmp_path / "a.pl").write_text("ram 10 10 : N\n")
    with pytest.raises(ChipplaceError, match=r"a.pl lacks 1 of the 2 movable macros"):
        cp.load_placement(design, tmp_path / "a.pl")
    placement = cp.load_placement(design, tmp_path / "a.pl", partial=True)
    assert placement.placed.tolist() == [True, False, True, True, True, True]


def test_aux_that_omits_sibling_scl_is_rejected(tmp_path):
    with pytest.raises(ChipplaceError, match=r"s.aux does not list s.scl"):
        load_sample(tmp_path, format_fixtures.BOOKSHELF, {" s.scl": ""})


def test_cluster_centre_must_be_inside_canvas(tmp_path):
    design = load_sample(tmp_path, format_fixtures.CIRCUIT_TRAINING)
    placement = design.placement()
    for centre, expected_message in (((0, 90), ""), ((-500, -500), "1 outside the canvas: Grp_0")):
        placement.centre[design.floating] = centre
        assert cp.evaluate(design, placement).fault == expected_message


def test_netlist_without_plc_uses_canvas_option(tmp_path, cli):
    netlist_path = tmp_path / "netlist.pb.txt"
    netlist_path.write_text(format_fixtures.CIRCUIT_TRAINING["netlist.pb.txt"])
    assert "no canvas" in cli("info", tmp_path, expect_error=True)
    (tmp_path / "a.plc").write_text("1 30 30 N 0\n4 1100 60 N 0\n6 50 70 N 0\n")
    score = cli("score", netlist_path, tmp_path / "a.plc", "--canvas", "1200x1200")
    assert score["legal"]
    assert "canvas 1200 x 1200" in score["protocol"]


def test_separate_congestion_grid_is_applied_and_round_trips(tmp_path):
    grid_line = "# Congestion Columns : 9  Congestion Rows : 7\n"
    files = format_fixtures.CIRCUIT_TRAINING
    baseline = load_sample(tmp_path / "baseline", files)
    design = load_sample(tmp_path, files, {"# Width": grid_line + "# Width"})
    fine_grid_design = replace(baseline, given_routing=baseline.routing._replace(rows=7, cols=9))
    density, coarse_congestion = reference_implementation.compute_density_and_congestion(
        baseline.placement()
    )
    _, congestion = reference_implementation.compute_density_and_congestion(
        fine_grid_design.placement()
    )

    saved_path = tmp_path / "saved.plc"
    design.placement().save(saved_path)
    for score in map(cp.evaluate, (design, cp.load_design(saved_path))):
        assert (score.density, score.congestion) == pytest.approx((density, congestion))
    assert congestion != pytest.approx(coarse_congestion)
    assert "another congestion_grid" in cp.load_placement(baseline, saved_path).missing[0]


def test_saved_plc_has_node_counts_required_by_tilos_evaluator(public_benchmark, tmp_path):
    def read_node_counts(path):
        return dict(re.findall(r"# (HARD_\w+|SOFT_\w+|PORTs|STDCELLs) *: *(\d+)", path.read_text()))

    published_path = public_benchmark("circuit_training/ariane133_ng45/legalized.plc")
    saved_path = tmp_path / "a.plc"
    cp.load_design(published_path).placement().save(saved_path)
    assert len(read_node_counts(published_path)) == 6
    assert read_node_counts(saved_path) == read_node_counts(published_path)
    # The evaluator reads any line with both of these words as the placement grid.
    assert len(re.findall("Columns.*Rows", saved_path.read_text())) == 1


@pytest.mark.parametrize(
    "name", ["a#1", "#a", "a;#1", 'a"#', '"a#"', "{#", "a b", "UCLA", "a:b", "/FIXED", ""]
)
def test_pl_node_name_round_trips_or_is_rejected(tmp_path, name):
    design = cp.make_design((9, 9), [(name, 2, 2), ("other", 1, 1)])
    placement = cp.Placement(design, [(2, 3), (7, 7)], [1, 0])
    try:
        placement.save(tmp_path / "a.pl")
    except ChipplaceError as error:
        assert "cannot represent the node name" in str(error)
        assert name not in ("a#1", "UCLA", "a:b")
    else:
        assert (cp.load_placement(design, tmp_path / "a.pl").centre == placement.centre).all()


def test_gzip_header_stores_final_file_name(tmp_path):
    cp.load_design("planted-4").placement().save(tmp_path / "final.pl.gz")
    content = (tmp_path / "final.pl.gz").read_bytes()
    assert content[10:].startswith(b"final.pl\0")  # The name follows the 10-byte fixed header.
    assert gzip.decompress(content).startswith(b"UCLA")


def test_fixed_ni_node_allows_overlap_and_round_trips(tmp_path):
    design = load_sample(tmp_path, format_fixtures.BOOKSHELF, {"12 terminal_NI": "12 terminal"})
    assert cp.evaluate(design).legal  # The macro "ram" overlaps the terminal "bump".
    design.placement().save(tmp_path / "s.pl", force=True)
    assert cp.evaluate(cp.load_design(tmp_path)).legal


def test_rectilinear_fixed_macro_blocks_only_its_shapes(tmp_path):
    design = load_sample(tmp_path, format_fixtures.BOOKSHELF)
    placement = design.placement()
    for corner, expected_overlap_count in (((68, 9), 0), ((69, 9), 1), ((68, 8), 1)):
        placement.centre[0] = np.add(corner, (10, 15))
        placement.centre[1] = 20, 60
        assert cp.evaluate(design, placement).overlaps == expected_overlap_count

    def sum_density(design):
        nets = build_oriented_nets(design, design.orientation)
        return build_proxy_maps(design.placement(), nets).density.value.sum()

    density_difference = sum_density(design.with_floorplan(shapes={})) - sum_density(design)
    bin_area = 100 * 80 / math.prod(design.routing[:2])
    assert density_difference * bin_area == pytest.approx(8 * 8)


def test_row_gaps_become_blockages(tmp_path):
    full_row = "Coordinate : 60\nHeight : 10\nSitespacing : 2\nSubrowOrigin : 0 NumSites : 50\n"
    split_row = full_row.replace("50\n", "10\nSubrowOrigin : 40 NumSites : 30\n")
    replacements = {full_row: split_row, "Coordinate : 70": "Coordinate : 90"}
    design = load_sample(tmp_path, format_fixtures.BOOKSHELF, replacements)
    assert design.blockages.tolist() == [[20, 60, 40, 70, 1], [0, 70, 100, 90, 1]]
    observation, _ = gym.make("MacroPlace-v0", design=design, grid=10).reset()
    assert observation["grid"][0, 6].nonzero()[0].tolist() == [2, 3]
    assert observation["grid"][0, 7:9].all()


@pytest.mark.parametrize("seed", range(20))
def test_gap_boxes_tile_uncovered_area_exactly(seed):
    corners = np.sort(np.random.default_rng(seed).integers(-2, 14, (6, 2, 2)), axis=1)
    boxes = corners.reshape(6, 4).astype(float)
    canvas = np.array([0.0, 0, 12, 10])
    box_coverage, gap_coverage = np.zeros((2, 10, 12), int)
    for coverage, rectangles in (
        (box_coverage, boxes),
        (gap_coverage, subtract_boxes(canvas, boxes)),
    ):
        for x0, y0, x1, y1 in np.maximum(rectangles, 0).astype(int):
            coverage[y0:y1, x0:x1] += 1
    assert (gap_coverage == (box_coverage == 0)).all()


@pytest.mark.parametrize("pins", ["all", "first"])
def test_bookshelf_output_pin_drives_net(tmp_path, pins):
    driver = "ram O : 5 -2.5e0\n"
    sink = "rom I : -1 1\n"
    extra_sink = {"3 data": "4 data", "nand I\n": "nand I\npad I\n"}
    driver_first = load_sample(tmp_path / "a", format_fixtures.BOOKSHELF, extra_sink, pins=pins)
    files = {name: (tmp_path / "a" / name).read_text() for name in format_fixtures.BOOKSHELF}
    driver_second = load_sample(tmp_path / "b", files, {driver + sink: sink + driver}, pins=pins)
    # Without directions, a net's first pin is its driver.
    expected, wrong_driver_congestion = (
        cp.evaluate(design.with_netlist(pin_direction=[])).congestion
        for design in (driver_first, driver_second)
    )
    actual = cp.evaluate(driver_second).congestion
    assert actual == pytest.approx(expected) != wrong_driver_congestion


@pytest.mark.parametrize(
    ("replacements", "driver"),
    [
        ({"+ NET a": "+ NET a + DIRECTION INPUT"}, "( PIN pad )"),
        (
            {"+ NET a": "+ NET a + DIRECTION OUTPUT", "PIN A\n": "PIN A\nDIRECTION OUTPUT ;\n"},
            "( nand A )",
        ),
    ],
)
def test_def_output_pin_drives_net(tmp_path, replacements, driver):
    original_pins = r"( PIN pad ) ( u/ram\[0\] d[0] ) ( nand A )"
    sinks = " ".join(["( rom d[0] )", "( analog d[0] )", original_pins.replace(driver, "")])
    driver_first, driver_last = (
        load_sample(tmp_path, format_fixtures.LEFDEF, {**replacements, original_pins: pins})
        for pins in (f"{driver} {sinks}", f"{sinks} {driver}")
    )
    expected = cp.evaluate(driver_first).congestion
    assert cp.evaluate(driver_last).congestion == pytest.approx(expected)
    without_directions = driver_last.with_netlist(pin_direction=[])
    assert cp.evaluate(without_directions).congestion != pytest.approx(expected)


@pytest.mark.parametrize("sample", ["bookshelf", "blocks", "circuit_training", "lefdef"])
def test_node_limit_is_checked_before_parsing(tmp_path, monkeypatch, sample):
    monkeypatch.setitem(limits.LIMITS, limits.NODE_COUNT, 3)
    monkeypatch.setattr(DesignBuilder, "add_node", None)
    with pytest.raises(ChipplaceError, match="over the limit of 3 nodes"):
        load_sample(tmp_path, format_fixtures.SAMPLES[sample])


def test_file_at_node_limit_is_accepted(tmp_path, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, limits.NODE_COUNT, 6)
    design = load_sample(tmp_path, format_fixtures.BOOKSHELF, {"ram 20": "# comment\n\nram 20"})
    assert len(design.names) == 6
