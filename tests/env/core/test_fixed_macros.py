"""Violations by fixed macros: they are reported, but prevent neither placement nor saving."""

import pytest

import chipplace_env as cp
from chipplace_agents import place
from support import lefdef_fixtures

FIRST_MACRO = "RAM + FIXED ( 20000 20000 ) N"
LIBRARY = lefdef_fixtures.format_lef(
    lefdef_fixtures.format_master("RIGID", 24, 18, symmetry="X"),
    lefdef_fixtures.format_master("PAD", 10, 30, "PAD INOUT"),
)
CORNERS = "( 50000 50000 ) ( 70000 70000 )"


def evaluate_def(directory, def_text, **load_options):
    files = lefdef_fixtures.write_design_files(directory, def_text, LIBRARY)
    return cp.evaluate(cp.load_design(**files, **load_options))


@pytest.mark.parametrize(
    ("second_macro", "sections", "expected_rule"),
    [
        ("RAM + FIXED ( 20000 20000 ) N", {}, "overlap"),
        (
            "RAM + FIXED ( 60000 60000 ) N",
            {"extra_components": ["t INV + FIXED ( 61000 62000 ) N"]},
            "overlap",
        ),
        ("RAM + FIXED ( 500000 20000 ) N", {}, "canvas"),
        ("RAM + FIXED ( 82000 60000 ) N", {}, "canvas"),
        ("RAM + FIXED ( 50000 20000 ) N + HALO 7000 0 0 0", {}, "halo"),
        ("RAM + FIXED ( 60000 60000 ) N", {"blockages": [f"PLACEMENT RECT {CORNERS}"]}, "blockage"),
        ("RAM + FIXED ( 60000 60000 ) N", {"regions": [f"f {CORNERS} + TYPE FENCE"]}, "fence"),
        ("RIGID + FIXED ( 60000 60000 ) FN", {}, "orientation"),
        ("RAM + FIXED ( 60001 60000 ) N", {}, "manufacturing grid"),
    ],
)
def test_fixed_macro_violates_same_rule_as_movable_macro(
    tmp_path, second_macro, sections, expected_rule
):
    def_text = lefdef_fixtures.format_def([FIRST_MACRO, second_macro], cell_count=0, **sections)
    fixed_score = evaluate_def(tmp_path, def_text, terminals="fixed")
    movable_score = evaluate_def(tmp_path, def_text, terminals="free")
    assert not fixed_score.legal
    assert list(fixed_score.broken) == [expected_rule]
    assert "ram1" in fixed_score.broken[expected_rule]
    assert fixed_score.broken[expected_rule] == movable_score.broken[expected_rule]
    assert fixed_score.overlaps == movable_score.overlaps


@pytest.mark.parametrize(
    "options",
    [
        {"row_site_counts": [500] * 25 + [250] * 25},  # The rows are cut around the second macro.
        {"row_site_counts": [500] * 25},  # The second macro is outside the core.
        {"blockages": [f"PLACEMENT + COMPONENT ram1 RECT {CORNERS}"]},
        {
            "extra_components": [
                f"pad{index} PAD + FIXED ( 90000 {4000 + index} ) N" for index in range(2)
            ]
        },
    ],
)
def test_typical_floorplans_with_fixed_macros_are_legal(tmp_path, options):
    macros = [FIRST_MACRO, "RAM + FIXED ( 60000 60000 ) N"]
    def_text = lefdef_fixtures.format_def(macros, cell_count=0, **options)
    assert evaluate_def(tmp_path, def_text).fault == ""


@pytest.mark.parametrize(
    ("corner", "expected_rule"), [("30000 30000", ""), ("29000 30000", "overlap")]
)
def test_overlap_check_uses_rectilinear_macro_outline(tmp_path, corner, expected_rule):
    outline = "OBS LAYER edge ; POLYGON 0 0 40 0 40 10 10 10 10 40 0 40 ; END\nEND ELL"
    library = lefdef_fixtures.format_lef(
        "LAYER edge TYPE OVERLAP ; END edge\n",
        lefdef_fixtures.format_master("ELL", 40, 40).replace("END ELL", outline),
    )
    def_text = lefdef_fixtures.format_def(
        ["ELL + FIXED ( 20000 20000 ) N", f"RAM + FIXED ( {corner} ) N"], cell_count=0
    )
    score = cp.evaluate(
        cp.load_design(**lefdef_fixtures.write_design_files(tmp_path, def_text, library))
    )
    assert "".join(score.broken) == expected_rule


def test_place_and_save_succeed_with_overlapping_fixed_macros(tmp_path):
    def_text = lefdef_fixtures.format_def([FIRST_MACRO, FIRST_MACRO, "RAM"])
    files = lefdef_fixtures.write_design_files(tmp_path, def_text)
    result = place(cp.Problem(**files), "greedy", evaluations=2)
    result.placement.save(tmp_path / "out.def")
    assert result.score.broken == {"overlap": ["ram0", "ram1"]}
    assert result.score.overlaps == 1


def test_overlapping_bookshelf_terminals_are_legal(tmp_path):
    text_by_suffix = {
        "nodes": "UCLA nodes 1.0\na 4 4 terminal\nb 4 4 terminal\nc 4 4\nd 1 1\n",
        "nets": "UCLA nets 1.0\nNetDegree : 3\na B\nc B\nd B\n",
        "pl": "UCLA pl 1.0\na 0 0 : N /FIXED\nb 1 1 : N /FIXED\nc 10 10 : N\nd 16 3 : N\n",
        "scl": "UCLA scl 1.0\n"
        + "".join(
            f"CoreRow Horizontal\nCoordinate : {y}\nHeight : 1\n"
            "SubrowOrigin : 0 NumSites : 20\nEnd\n"
            for y in range(20)
        ),
        "aux": "RowBasedPlacement : t.nodes t.nets t.pl t.scl\n",
    }
    for suffix, text in text_by_suffix.items():
        (tmp_path / f"t.{suffix}").write_text(text)
    design = cp.load_design(tmp_path / "t.aux")
    assert len(design.fixed_solids[1]) == 2
    assert cp.evaluate(design).legal
