"""LEF/DEF floorplan constraints in the loaded design, the action mask, the score and errors."""

import gymnasium as gym
import numpy as np
import pytest

import chipplace_env as cp
from chipplace_env import ChipplaceError, FormatError, Kind
from support import lefdef_fixtures
from support.lefdef_fixtures import format_def, format_lef, format_master

FENCE_SECTIONS = {
    "regions": ["island ( 42000 62000 ) ( 104000 104000 ) + TYPE FENCE"],
    "groups": ["held ram0 + REGION island"],
}


def load_def(directory, def_text, lef_text=None, **load_options):
    return cp.load_design(
        **lefdef_fixtures.write_design_files(directory, def_text, lef_text), **load_options
    )


@pytest.mark.parametrize(
    ("position", "expected_rule", "expected_names"),
    [
        ("( 20000 20000 ) N", None, None),
        ("( 4000 4000 ) FN", None, None),
        ("( 50000 50000 ) N", "fence", ["ram1"]),
        ("( 70000 24000 ) N", "overlap", ["ram1", "ram2"]),
        ("( 74000 39000 ) N", "halo", ["ram1", "ram2"]),
        ("( 10000 80000 ) N", "blockage", ["ram1"]),
        ("( 2000 4000 ) FN", "canvas", ["ram1"]),
        ("( 49500 20000 ) N", "channel", ["ram1", "ram2"]),
        ("( 4000 40000 ) FN", "IO channel", ["ram1"]),
        ("( 74000 42000 ) N", "sliver", ["ram1", "ram2"]),
        ("( 5500 4000 ) FN", "sliver", ["ram1"]),
        ("( 20000 20000 ) S", "orientation", ["ram1"]),
        ("( 20000 20100 ) N", "tracks", ["ram1"]),
        ("( 20003 20000 ) N", "manufacturing grid", ["ram1"]),
    ],
)
def test_score_reports_violated_rule_and_nodes(tmp_path, position, expected_rule, expected_names):
    macros = [
        "RAM + PLACED ( 60000 70000 ) N",
        f"RAM + PLACED {position}",
        "RAM + PLACED ( 74000 20000 ) N + HALO 0 0 0 3000",
    ]
    def_text = format_def(
        macros,
        die="( 4000 0 ) ( 108000 108000 )",
        port_placements=["+ FIXED ( 4000 50100 ) N"],
        cell_count=0,
        extra_components=["u0 INV + PLACED ( 6000 100000 ) N"],
        blockages=["PLACEMENT RECT ( 20000 90000 ) ( 22000 92000 )"],
        **FENCE_SECTIONS,
    )
    score = cp.evaluate(load_def(tmp_path, def_text, format_lef(symmetry="Y")))
    expected_violations = {expected_rule: expected_names} if expected_rule else {}
    if expected_rule in ("channel", "overlap"):  # These positions violate other rules too.
        assert score.broken[expected_rule] == expected_names
    else:
        assert score.broken == expected_violations
        assert score.figures().get("broken", {}) == expected_violations
    assert score.legal == (expected_rule is None)
    assert all(name in score.fault for name in expected_names or ())


@pytest.mark.parametrize("env_id", ["MacroPlace-v0", "MacroRefine-v0"])
@pytest.mark.parametrize("grid", [None, 37, (700, 90)])
def test_random_episodes_are_legal_and_rewards_match_wirelength(tmp_path, env_id, grid):
    macros = ["RAM + HALO 3000 0 0 1000", "RAM", "ODD", "ODD + HALO 0 4000 0 0"]
    lef_text = format_lef(format_master("ODD", 13.015, 11.33, symmetry="X"))
    files = lefdef_fixtures.write_design_files(
        tmp_path, format_def(macros, cell_count=0, **FENCE_SECTIONS), lef_text
    )
    env = gym.make(env_id, **files, grid=grid, orientation="action", reward="dense").unwrapped
    rng = np.random.default_rng(0)
    for episode in range(6):
        _, info = env.reset(seed=episode)
        episode_return = 0.0
        terminated = False
        while not terminated:
            # Odd episodes ignore the mask, so the environment snaps their illegal actions.
            actions = np.flatnonzero(info["action_mask"] | episode % 2)
            _, reward, terminated, _, info = env.step(rng.choice(actions))
            episode_return += reward
        env.placement().save(tmp_path / "out.def")
        saved_def = lefdef_fixtures.SavedDef(tmp_path / "out.def", files["lef"])
        assert saved_def.find_violations(check_notches=False) == set()
        expected_wirelength = cp.evaluate(env.problem.design, env.placement()).wirelength
        assert info.get("start_cost", 0) - episode_return == pytest.approx(expected_wirelength)


def test_design_list_preserves_action_mask_of_fenced_design(tmp_path):
    design = load_def(tmp_path, format_def(**FENCE_SECTIONS))
    multi_design_env = gym.make("MacroPlace-v0", design=["soc-6", design]).unwrapped
    grid_side = multi_design_env.problem.grid.rows
    single_design_env = gym.make("MacroPlace-v0", design=design, grid=grid_side).unwrapped
    mask = multi_design_env.reset(options={"design": 1})[1]["action_mask"]
    assert (mask == single_design_env.reset()[1]["action_mask"]).all()
    assert 0 < mask.mean() < 0.15


@pytest.mark.parametrize(
    ("lef_class", "height", "is_placed", "expected_kind", "expected_fixed"),
    [
        ("BLOCK BLACKBOX", 12, True, Kind.MACRO, False),
        ("RING", 12, True, Kind.MACRO, False),
        ("CORE", 12, True, Kind.MACRO, False),
        ("CORE", 4, True, Kind.CELL, False),
        ("BLOCK", 2, True, Kind.CELL, False),
        ("COVER", 12, True, Kind.PORT, True),
        ("PAD AREAIO", 12, True, Kind.MACRO, True),
        ("PAD AREAIO", 12, False, Kind.MACRO, False),
        ("PAD INPUT", 12, True, Kind.MACRO, True),
        ("ENDCAP TOPLEFT", 12, True, Kind.MACRO, True),
        ("ENDCAP PRE", 2, True, Kind.CELL, True),
        ("core welltap", 2, True, Kind.CELL, True),
        ("PAD INPUT", 12, False, None, None),
        ("COVER BUMP", 12, False, None, None),
        ("CORE SPACER", 2, True, None, None),
    ],
)
def test_master_class_and_height_determine_node_kind(
    tmp_path, lef_class, height, is_placed, expected_kind, expected_fixed
):
    component = "it IT + PLACED ( 50000 50000 ) N" if is_placed else "it IT"
    lef_text = format_lef(format_master("IT", 10, height, lef_class, pins=()))
    design = load_def(tmp_path, format_def(extra_components=[component]), lef_text)
    node = design.index.get("it")
    actual = (design.kind[node], design.fixed[node]) if node else (None, None)
    assert actual == (expected_kind, expected_fixed)


def test_channel_width_follows_pin_count_unless_overridden(tmp_path):
    pins = [f"RECT {x / 5:.2f} 17.8 {x / 5 + 0.1:.2f} 18" for x in range(10, 100)]
    def_text = format_def(["RAM", "WIDE"])
    lef_text = format_lef(format_master("WIDE", 24, 18, pins=pins, layer="m4"))

    def load_channel_widths(**load_options):
        design = load_def(tmp_path, def_text, lef_text, **load_options)
        return design.rules.get_channel_widths(design.macros, np.array([0, 5])).tolist()

    # A channel is five tracks, plus one for every two pins on each of three layers.
    # Orientation W (code 5) rotates the top side to the left.
    assert load_channel_widths() == [[1.2, 0, 0, 0], [4.0, 0, 0, 0]]
    assert load_channel_widths(channel=2.5) == [[2.5, 0, 0, 0]] * 2
    assert not np.any(load_channel_widths(channel=0))
    with pytest.raises(ChipplaceError, match="channel does not apply"):
        cp.load_design("soc-5", channel=1)


def test_tracks_default_to_lef_pitch_and_offset(tmp_path):
    def_text = format_def(["RAM + PLACED ( 20000 20040 ) N"], cell_count=0)
    def_text = "".join(line for line in def_text.splitlines(True) if "TRACKS" not in line)
    assert cp.evaluate(load_def(tmp_path, def_text)).broken == {"tracks": ["ram0"]}
    lef_with_offset = format_lef().replace("WIDTH", "OFFSET 0.14 ; WIDTH")
    assert cp.evaluate(load_def(tmp_path, def_text, lef_with_offset)).legal


def test_io_pin_net_attribute_connects_pin_absent_from_nets_section(tmp_path):
    def_text = format_def(["RAM + PLACED ( 20000 20000 ) N"], cell_count=0)
    expected_wirelength = cp.evaluate(load_def(tmp_path, def_text)).wirelength
    design = load_def(tmp_path, def_text.replace("( PIN io2 ) ", ""))
    assert cp.evaluate(design).wirelength == expected_wirelength


def test_unplaced_io_pin_adds_distance_to_nearest_edge(tmp_path):
    def evaluate_wirelength(ports):
        def_text = format_def(
            ["RAM + PLACED ( 70000 20000 ) FN"], cell_count=0, port_placements=ports
        )
        return cp.evaluate(load_def(tmp_path, def_text)).wirelength

    added_wirelength = evaluate_wirelength(("",)) - evaluate_wirelength(())
    assert added_wirelength == pytest.approx(108 - 93.9, abs=0.35)


def test_row_cut_under_movable_macro_creates_no_blockage(tmp_path):
    def load_blockages(position):
        def_text = format_def([f"RAM + {position} N"], row_site_counts=[500] * 39 + [360] * 11)
        return load_def(tmp_path, def_text).blockages[:, :4].tolist()

    assert load_blockages("PLACED ( 78000 84000 )") == []
    assert load_blockages("PLACED ( 8000 8000 )") == [pytest.approx([76, 82, 104, 104])]


def test_group_pattern_matches_brackets_literally_and_component_region_overrides_it(tmp_path):
    components = [rf"top/m\[{index}\]/ram RAM" for index in range(3)]
    components.append(r"top/m\[1\]/rom RAM + REGION b")
    regions = ["a ( 0 0 ) ( 50000 50000 )", "b ( 99000 99000 ) ( 50000 50000 )"]
    def_text = format_def(
        extra_components=components, regions=regions, groups=["g top/m[1]* + REGION a"]
    )
    design = load_def(tmp_path, def_text)
    members = [region.members for region in design.floorplan.regions]
    assert members == [(r"top/m\[1\]/ram",), (r"top/m\[1\]/rom",)]


def test_terminals_free_makes_fixed_macros_movable(tmp_path):
    def_text = format_def(["RAM + FIXED ( 20000 20000 ) N"])
    assert len(load_def(tmp_path, def_text, terminals="fixed").macros) == 0
    assert len(load_def(tmp_path, def_text, terminals="free").macros) == 1


@pytest.mark.parametrize(
    ("sections", "expected_message"),
    [
        ({"groups": ["g ram0 + REGION nowhere"]}, "unknown region 'nowhere'"),
        ({"regions": ["a ( 0 0 ) ( 1 1 ) ( 2 2 )"]}, "rectangles"),
        ({"regions": ["a ( 0 0 ) ( 1 1 ) + TYPE WALL"]}, "FENCE or GUIDE"),
        ({"macros": ["RAM + HALO 1 2 3"]}, "four lengths"),
        (
            {
                "regions": ["a ( 0 0 ) ( 1 1 )", "b ( 0 0 ) ( 1 1 )"],
                "groups": ["g ram* + REGION a", "h ram1 + REGION b"],
            },
            "'ram1' is in groups of both",
        ),
    ],
)
def test_malformed_constraint_raises_format_error_with_line(tmp_path, sections, expected_message):
    with pytest.raises(FormatError, match=rf"in.def:\d+: .*{expected_message}"):
        load_def(tmp_path, format_def(**sections))


def make_fence_sections(width, height, members):
    """Return the DEF sections for a fence of `width` x `height` microns with these `members`."""
    corners = f"( 30000 30000 ) ( {30 + width}000 {30 + height}000 )"
    return {"regions": [f"f {corners} + TYPE FENCE"], "groups": [f"g {members} + REGION f"]}


@pytest.mark.parametrize(
    ("sections", "expected_message"),
    [
        (
            {"cell_count": 5000},
            r"free area of 10000, and needs 10160 \(101.6% .*2160 for macros and 8000",
        ),
        (
            make_fence_sections(30, 25, "ram0 ram1"),
            "the fence 'f' has a free area of 750, and needs 864",
        ),
        (
            make_fence_sections(20, 70, "ram0"),
            r"'ram0' \(24 x 18.*fits nowhere in the fence 'f' \(20 x 70\)",
        ),
        (
            make_fence_sections(44, 33, "ram0 ram1"),
            r"'f' \(44 x 33\) can hold only 1 of the 2 macros",
        ),
        ({"macros": ["RAM"] * 21}, "the core .* can hold only 15 of the 21"),
    ],
)
def test_infeasible_design_error_reports_capacity_and_demand(tmp_path, sections, expected_message):
    files = lefdef_fixtures.write_design_files(tmp_path, format_def(**sections))
    with pytest.raises(ChipplaceError, match=expected_message):
        gym.make("MacroPlace-v0", **files)


def test_placement_figure_draws_fences_halos_and_channels(tmp_path):
    def_text = format_def(["RAM + PLACED ( 60000 70000 ) N"], **FENCE_SECTIONS)
    design = load_def(tmp_path, def_text, halo=2)
    (axes,) = cp.plots.placement_figure(design.placement()).axes
    assert [text.get_text() for text in axes.get_legend().texts] == ["halo", "channel", "fence"]
    drawn_boxes = {
        tuple(path.get_extents().extents)
        for collection in axes.collections
        for path in collection.get_paths()
    }
    assert {(42, 62, 104, 104), (58, 68, 86, 90), (58.8, 70, 60, 88)} <= drawn_boxes
