"""Every agent satisfies the floorplan rules, checked by reading the saved DEF with KLayout."""

import numpy as np
import pytest
from klayout import db

import chipplace_env as cp
from chipplace_agents import make_agent, place
from support import lefdef_fixtures
from support.lefdef_fixtures import format_def, format_lef, format_master

REGION_BOX = "( 42000 62000 ) ( 104000 104000 )"
TALL_MASTER = format_master("TALL", 10, 90, symmetry="X Y R90")
EAST_IO_PINS = [f"+ FIXED ( 108000 {y} ) N" for y in (97900, 93900, 89900, 85900)]
BUMP_COMPONENTS = [
    f"b{x}{y} BUMP + FIXED ( {x}0000 {y}0000 ) N" for x in (1, 3, 5, 7, 9) for y in (1, 3, 5, 7, 9)
]
# The DEF text and the LEF text of each case. None selects the default library.
RULE_CASES = {
    "fence": (
        format_def(
            regions=[f"island {REGION_BOX} + TYPE FENCE"],
            groups=["held ram0 ram1 u3 + REGION island"],
        ),
        None,
    ),
    "symmetry": (format_def(port_placements=EAST_IO_PINS), format_lef(symmetry="X")),
    "no symmetry": (format_def(port_placements=EAST_IO_PINS), format_lef(symmetry="")),
    "rotated in the input": (
        format_def(["TALL + PLACED ( 4000 4000 ) E", *["RAM"] * 4], row_site_counts=[500] * 35),
        format_lef(TALL_MASTER),
    ),
    "rotation required": (
        format_def(["TALL", *["RAM"] * 4], row_site_counts=[500] * 35),
        format_lef(TALL_MASTER),
    ),
    "halo per macro": (format_def(["RAM + HALO 14000 14000 14000 0", *["RAM"] * 4]), None),
    "IO pins on the core boundary": (
        format_def(
            die="( 4000 0 ) ( 108000 108000 )",
            port_placements=[f"+ FIXED ( 4000 {y}100 ) N" for y in (30, 34, 38, 42)],
            cell_count=0,
        ),
        None,
    ),
    "bumps": (
        format_def(extra_components=BUMP_COMPONENTS),
        format_lef(format_master("BUMP", 8, 8, "COVER BUMP")),
    ),
    "pad ring": (
        format_def(
            die="( -40000 -40000 ) ( 108000 108000 )",
            extra_statements="ROW south io -40000 -40000 N DO 100 BY 1 STEP 1000 0 ;\n",
            port_placements=[f"+ FIXED ( -40000 -{y}000 ) N" for y in (17, 18, 19, 20)],
            extra_components=["pad0 PAD + PLACED ( 0 -40000 ) N"],
        ),
        format_lef(format_master("PAD", 10, 30, "PAD INOUT")),
    ),
    "corner without rows": (
        format_def(row_site_counts=[500] * 25 + [250] * 25, port_placements=EAST_IO_PINS),
        None,
    ),
    "partial blockage": (
        format_def(blockages=["PLACEMENT + PARTIAL 70 RECT ( 4000 4000 ) ( 104000 104000 )"]),
        None,
    ),
    "unplaced IO pins": (format_def(port_placements=[""] * 12), None),
}
MAIN_AGENT_BUDGETS = {"anneal": 20_000, "greedy": 20, "reinforce": 32}
ALL_AGENT_BUDGETS = MAIN_AGENT_BUDGETS | {
    "random": 20,
    "cluster": 1,
    "pretrained": 1,
    "anneal-grid": 5000,
    "alopex": 300,
    "analytic": 2,
    "wiremask-ea": 20,
    "ppo": 16,
}


def place_and_save(directory, agent, evaluations, seed=0, **options):
    """Place the design in `directory`, and return the result and its saved DEF, read back."""
    input_files = {"design": directory / "in.def", "lef": directory / "lib.lef"}
    output_path = directory / "out.def"
    problem = cp.Problem(**input_files, **options)
    result = place(problem, agent, evaluations=evaluations, seed=seed)
    result.placement.save(output_path)
    reloaded_score = cp.evaluate(problem.design, cp.load_placement(problem.design, output_path))
    assert reloaded_score.legal
    assert reloaded_score.wirelength == pytest.approx(result.score.wirelength)
    saved = lefdef_fixtures.SavedDef(output_path, input_files["lef"])
    assert lefdef_fixtures.find_cell_violations(saved) == set()
    assert reloaded_score.cells_legal is not False
    return result, saved


@pytest.mark.parametrize("agent", MAIN_AGENT_BUDGETS)
@pytest.mark.parametrize("case", RULE_CASES)
def test_agent_satisfies_rule_with_default_options(tmp_path, case, agent):
    def_text, lef_text = RULE_CASES[case]
    lefdef_fixtures.write_design_files(tmp_path, def_text, lef_text)
    _, saved = place_and_save(tmp_path, agent, MAIN_AGENT_BUDGETS[agent])
    assert saved.find_violations(check_notches=bool(saved.cells)) == set()
    assert all(line in saved.text for line in def_text.splitlines() if "pad0" in line)


def sample_bool(rng, probability=0.5):
    return rng.random() < probability


def sample_master(rng, name):
    """Return a LEF macro with a random size, pins, symmetry and class."""
    width, height = (rng.integers(2200, 3200, 2) * 0.005).round(3)
    first_offset = round(rng.integers(0, 200) * 0.005, 3)
    pin_spans = [
        (round(first_offset + 0.4 * i, 3), round(first_offset + 0.4 * i + 0.1, 3))
        for i in range(rng.integers(4, 24))
    ]
    if sample_bool(rng, 0.3):  # Pins on the top edge instead of the left edge.
        pins = [f"RECT {low} {height - 0.2:.3f} {high} {height}" for low, high in pin_spans]
        layer = "m4"
    else:
        pins = [f"RECT 0 {low} 0.2 {high}" for low, high in pin_spans]
        layer = "m3"
    symmetry = " ".join(token for token in ("X", "Y", "R90") if sample_bool(rng, 0.6))
    macro_class = "CORE" if sample_bool(rng, 0.2) else "BLOCK"
    return format_master(name, width, height, macro_class, symmetry, pins, layer)


def sample_macro_component(rng):
    """Return a DEF component of master M0, M1 or M2, with an optional halo and placement."""
    halo = ""
    if sample_bool(rng, 0.4):
        halo = " + HALO " + " ".join(map(str, rng.integers(0, 3000, 4)))
    orientation = rng.choice(["N", "S", "FN", "E", "FW"])
    component = f"M{rng.integers(3)}{halo}"
    if sample_bool(rng, 0.3):
        component += f" + PLACED ( 9000 9000 ) {orientation}"
    return component


def sample_design(rng):
    """Return DEF text, LEF text and Problem options with a random combination of rules."""
    masters = [sample_master(rng, f"M{index}") for index in range(3)]
    macros = [sample_macro_component(rng) for _ in range(rng.integers(4, 10))]
    regions = []
    groups = []
    if sample_bool(rng, 0.7):
        region_type = rng.choice(["+ TYPE FENCE", "+ TYPE FENCE", "+ TYPE GUIDE", ""])
        second_box = "( 4000 54000 ) ( 26000 70000 )" if sample_bool(rng) else ""
        first_box = f"( 4000 4000 ) ( {rng.integers(48000, 56000)} 54000 )"
        regions.append(f"a {first_box} {second_box} {region_type}")
        groups.append("g ram0 u1* + REGION a")
        if sample_bool(rng):
            macros[2] += " + REGION a"
    blockages = []
    for blockage_type in ("", "+ SOFT", "+ PARTIAL 40", "+ PUSHDOWN"):
        x, y = rng.integers((56000, 4000), 94000)
        if sample_bool(rng, 0.4):
            box = f"( {x} {y} ) ( {x + 9000} {y + 7000} )"
            blockages.append(f"PLACEMENT {blockage_type} RECT {box}")
    ports = [
        f"+ FIXED ( 4000 {track * 200 + 100} ) N" if sample_bool(rng, 0.6) else ""
        for track in rng.choice(400, 8, False) + 30
    ]
    def_text = format_def(
        macros,
        die="( 4000 0 ) ( 108000 108000 )",
        row_site_counts=[500] * 40 + [rng.choice([500, 350])] * 10,
        port_placements=ports,
        regions=regions,
        groups=groups,
        blockages=blockages,
    )
    options = {}
    if sample_bool(rng, 0.3):
        options["halo"] = 0.7
    if sample_bool(rng, 0.3):
        options["orientation"] = "action"
    if sample_bool(rng, 0.2):
        options["objective"] = "proxy"
    return def_text, format_lef(*masters), options


@pytest.mark.parametrize("seed", range(44))
def test_agent_satisfies_random_rule_combination(tmp_path, seed):
    agent, evaluations = list(ALL_AGENT_BUDGETS.items())[seed % len(ALL_AGENT_BUDGETS)]
    def_text, lef_text, options = sample_design(np.random.default_rng(seed))
    lefdef_fixtures.write_design_files(tmp_path, def_text, lef_text)
    _, saved = place_and_save(tmp_path, agent, evaluations, seed, **options)
    assert saved.find_violations() == set()


def test_saved_halo_is_maximum_of_component_halo_and_option(tmp_path):
    lefdef_fixtures.write_design_files(
        tmp_path, format_def(["RAM + HALO SOFT 3000 0 500 2500 + WEIGHT 2", "RAM"])
    )
    _, saved = place_and_save(tmp_path, "greedy", 1, halo=2)
    assert "+ HALO SOFT 3000 2000 2000 2500 + WEIGHT 2" in saved.clauses["ram0"]
    assert "+ HALO 2000 2000 2000 2000" in saved.clauses["ram1"]
    assert not saved.find_violations()


@pytest.mark.parametrize("agent", MAIN_AGENT_BUDGETS)
def test_guides_and_soft_blockages_apply_unless_infeasible(tmp_path, agent):
    def place_with_soft_constraints(guide_box, blockage_box):
        def_text = format_def(
            blockages=[f"PLACEMENT + SOFT RECT {blockage_box}"],
            regions=[f"near {guide_box} + TYPE GUIDE"],
            groups=["g ram0 ram1 + REGION near"],
        )
        lefdef_fixtures.write_design_files(tmp_path, def_text)
        return place_and_save(tmp_path, agent, MAIN_AGENT_BUDGETS[agent])

    _, saved = place_with_soft_constraints(REGION_BOX, "( 0 20000 ) ( 40000 50000 )")
    guide = db.Box(42000, 62000, 104000, 104000)
    blockage = db.Box(0, 20000, 40000, 50000)
    assert all(saved.bodies[name].inside(guide) for name in ("ram0", "ram1"))
    assert not any(saved.bodies[name].overlaps(blockage) for name in saved.macros)

    result, saved = place_with_soft_constraints(
        "( 9000 9000 ) ( 19000 19000 )", "( 0 0 ) ( 108000 108000 )"
    )
    notes = "\n".join(result.placement.design.provenance.notes)
    assert not saved.find_violations()
    assert "guide 'near' is ignored" in notes
    assert "soft blockages" in notes


def test_macros_fill_fence_of_exact_size(tmp_path):
    fence = "tight ( 30000 30000 ) ( 78000 48000 ) + TYPE FENCE"
    lefdef_fixtures.write_design_files(
        tmp_path, format_def(regions=[fence], groups=["g ram0 ram1 + REGION tight"])
    )
    _, saved = place_and_save(tmp_path, "anneal", 20_000, channel=0)
    assert saved.bodies["ram0"] + saved.bodies["ram1"] == db.Box(30000, 30000, 78000, 48000)


def test_macros_rotate_when_required_to_fit(tmp_path):
    # In orientation N only two fit, side by side. Rotated by 90 degrees, three fit in a column.
    lef_text = format_lef(format_master("BAR", 16, 38, symmetry="X Y R90"))
    lefdef_fixtures.write_design_files(
        tmp_path, format_def(["BAR"] * 3, row_site_counts=[230] * 31), lef_text
    )
    _, saved = place_and_save(tmp_path, "anneal", 20_000)
    assert not saved.find_violations()
    assert {saved.get_orientation(name) for name in saved.macros} & {"E", "W", "FE", "FW"}


@pytest.mark.parametrize("cell_count", [0, 12])
def test_unplaced_io_pins_are_placed_on_boundary_tracks_near_macros(tmp_path, cell_count):
    lefdef_fixtures.write_design_files(
        tmp_path,
        format_def(["RAM"] * 2, port_placements=["", "+ UNPLACED"] * 10, cell_count=cell_count),
    )
    _, saved = place_and_save(tmp_path, "anneal", 50_000)
    pin_positions = list(saved.ports.values())
    assert len({(point.x, point.y) for point in pin_positions}) == 20
    assert not saved.find_violations(check_notches=False)
    for pin_index, point in enumerate(pin_positions):
        edge_distance, edge_offset = min(
            (min(normal, 108000 - normal), tangent)
            for normal, tangent in ((point.x, point.y), (point.y, point.x))
        )
        assert edge_distance <= 100
        assert edge_offset % lefdef_fixtures.TRACK_PITCH == lefdef_fixtures.TRACK_OFFSET
        assert point.distance(saved.pins[f"ram{pin_index % 2}"][1][1]) < 15000


def test_component_blockage_moves_with_component(tmp_path):
    blockage = "PLACEMENT + COMPONENT ram0 RECT ( 10000 28000 ) ( 28000 36000 )"
    lefdef_fixtures.write_design_files(
        tmp_path,
        format_def(["RAM + PLACED ( 10000 4000 ) W", *["RAM"] * 4], blockages=[blockage]),
        format_lef(symmetry="X Y R90"),
    )
    _, saved = place_and_save(tmp_path, "anneal", 20_000, orientation="N")
    (box,) = lefdef_fixtures.parse_boxes(
        lefdef_fixtures.parse_records(saved.text, "BLOCKAGES")[0][1]
    )
    # In the master's coordinates, the input blockage abuts the right edge.
    assert box.transformed(saved.transforms["ram0"].inverted()) == db.Box(24000, 0, 32000, 18000)
    assert not saved.find_violations()


def test_anneal_aligns_identical_macros_in_arrays(tmp_path):
    lefdef_fixtures.write_design_files(
        tmp_path,
        format_def(["SMALL"] * 20, cell_count=60),
        format_lef(format_master("SMALL", 12, 10)),
    )

    def measure_min_row_spacing(agent):
        _, saved = place_and_save(tmp_path, agent, 50_000)
        assert not saved.find_violations()
        bottom_edges = sorted({saved.bodies[name].bottom for name in saved.macros})
        return np.diff(bottom_edges).min()

    assert measure_min_row_spacing("anneal") >= 10000
    assert measure_min_row_spacing(make_agent("anneal", arrays=False)) < 10000
