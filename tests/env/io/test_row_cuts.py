"""Rows that were cut for a macro are restored when it moves. Notches in the core are not."""

import re

import numpy as np
import pytest
from klayout import db

import chipplace_env as cp
from chipplace_agents import place
from support import lefdef_fixtures

CORE = db.Box(4000, 4000, 104000, 104000)
LIBRARY = lefdef_fixtures.format_lef(
    lefdef_fixtures.format_master("TAP", 0.4, 2, "CORE WELLTAP", pins=())
)


def list_row_fragments(cuts, y):
    """Return (left, right) of the usable parts of the row at `y` outside the region `cuts`."""
    row_box = db.Box(4000, y, 104000, y + 2000)
    cut_boxes = [polygon.bbox() for polygon in (cuts & row_box).each()]
    removed = db.Region([db.Box(box.left, y, box.right, y + 2000) for box in cut_boxes])
    free_boxes = [polygon.bbox() for polygon in (db.Region(row_box) - removed).each()]
    fragments = []
    for box in sorted(free_boxes, key=lambda box: box.left):
        left = -(-box.left // 200) * 200
        right = box.right // 200 * 200
        if right - left >= 1200:
            fragments.append((left, right))
    return fragments


def format_cut_floorplan(
    corners, margin, notch=None, fixed_indices=(), has_taps=False, cell_count=12
):
    """Return a DEF whose rows are cut as OpenROAD's `tapcell` cuts them.

    Args:
        corners: the lower-left corners of 24 x 18 micron RAMs.
        margin: (x, y) distances around each RAM that have no rows.
        notch: a further box with no rows.
        fixed_indices: the RAMs that are FIXED.
        has_taps: whether to add an endcap at both ends of each row, and tap cells in odd rows.
        cell_count: the number of movable standard cells.
    """
    cuts = db.Region([db.Box(x, y, x + 24000, y + 18000).enlarged(*margin) for x, y in corners])
    cuts += db.Region(notch or db.Box())
    row_statements = ""
    taps = []
    for index, y in enumerate(range(4000, 104000, 2000)):
        orientation = ("N", "FS")[index % 2]
        for left, right in list_row_fragments(cuts, y):
            repetition = f"DO {(right - left) // 200} BY 1 STEP 200 0"
            row_statements += f"ROW r{index}_{left} core {left} {y} {orientation} {repetition} ;\n"
            if has_taps:
                inner_xs = range(left + 6000, right - 800, 12000) if index % 2 else ()
                for x in (left, *inner_xs, right - 400):
                    taps.append(f"tap{index}_{x} TAP + FIXED ( {x} {y} ) {orientation}")
    macros = [
        f"RAM + {'FIXED' if index in fixed_indices else 'PLACED'} ( {x} {y} ) N"
        for index, (x, y) in enumerate(corners)
    ]
    return lefdef_fixtures.format_def(
        macros,
        row_site_counts=(),
        extra_statements=row_statements,
        extra_components=taps,
        cell_count=cell_count,
    )


def place_and_reload(directory, text):
    """Place the DEF `text`, save it in `directory`, check its legality, and return it."""
    files = lefdef_fixtures.write_design_files(directory, text, LIBRARY)
    result = place(cp.Problem(**files), "greedy", evaluations=4)
    result.placement.save(directory / "out.def")
    saved = lefdef_fixtures.SavedDef(directory / "out.def", files["lef"])
    assert lefdef_fixtures.find_cell_violations(saved) == set()
    design = result.placement.design
    for score in (
        cp.evaluate(cp.load_design(directory / "out.def", lef=files["lef"])),
        cp.evaluate(design, cp.load_placement(design, directory / "out.def")),
    ):
        assert score.legal
        assert score.cells_legal
        assert score.missing == ()
    return saved


@pytest.mark.parametrize(
    ("corners", "margin"),
    [
        ([(40000, 40000)], (0, 0)),
        ([(40000, 40000)], (2000, 2000)),
        ([(40100, 41300)], (25000, 19000)),
        ([(6900, 9000)], (2000, 2000)),  # The fragments at the corner are too narrow for a row.
        ([(20000, 40000), (48900, 44000)], (2000, 2000)),  # So are those between the macros.
        (
            [(4000 + 25000 * index, 4000) for index in range(4)],
            (1000, 1000),
        ),  # The lowest rows are removed.
        ([(4000 + 25000 * index, 40000) for index in range(4)], (1000, 1000)),
        ([(80000, 4000 + 20000 * index) for index in range(5)], (1000, 1000)),
    ],
)
def test_saved_def_restores_all_cut_rows(tmp_path, corners, margin):
    saved = place_and_reload(tmp_path, format_cut_floorplan(corners, margin))
    rows = re.findall(r"ROW (\S+) core (\d+) (\d+) (\S+) DO (\d+)", saved.text)
    expected = [(4000, 4000 + 2000 * index, ("N", "FS")[index % 2], 500) for index in range(50)]
    actual = [(int(x), int(y), orientation, int(count)) for _, x, y, orientation, count in rows]
    assert sorted(actual) == expected
    assert len({row[0] for row in rows}) == 50
    assert saved.find_violations() == set()


def test_restoration_preserves_notch_and_fixed_macro_cut(tmp_path):
    notch = db.Box(64000, 64000, 104000, 104000)
    corners = [(38000, 70000), (10000, 10000)]
    saved = place_and_reload(tmp_path, format_cut_floorplan(corners, (2000, 2000), notch, [1]))
    expected = db.Region(CORE) - notch - db.Box(8000, 8000, 36000, 30000)
    assert (saved.core ^ expected).is_empty()


def test_rowless_channel_between_two_macros_is_restored(tmp_path):
    channel = db.Box(34000, 38000, 50000, 60000)
    corners = [(10000, 40000), (50000, 40000)]
    saved = place_and_reload(tmp_path, format_cut_floorplan(corners, (2000, 2000), channel))
    assert (saved.core ^ db.Region(CORE)).is_empty()


def test_cut_around_rectilinear_macro_is_restored(tmp_path):
    outline = "OBS LAYER edge ; RECT 0 0 24 18 ; RECT 0 18 10 38 ; END\nEND ELL"
    master_text = lefdef_fixtures.format_master("ELL", 24, 38).replace("END ELL", outline)
    lef_text = lefdef_fixtures.format_lef("LAYER edge TYPE OVERLAP ; END edge\n", master_text)
    text = format_cut_floorplan([(40000, 40000)], (2000, 2000), db.Box(38000, 58000, 52000, 80000))
    design = cp.load_design(
        **lefdef_fixtures.write_design_files(tmp_path, text.replace("RAM +", "ELL +"), lef_text)
    )
    assert not len(design.blockages)
    assert len(design.floorplan.row_cuts.rows) == 21


def test_cell_placement_uses_restored_rows(tmp_path):
    text = format_cut_floorplan([(40000, 44000)], (25000, 29000), has_taps=True, cell_count=3500)
    assert len(place_and_reload(tmp_path, text).cells) == 3500


def test_restoration_removes_only_taps_at_cuts_or_under_macros(tmp_path):
    text = format_cut_floorplan([(70000, 70000)], (2000, 2000), has_taps=True)
    taps = {
        name: (int(x), int(y)) for name, x, y in re.findall(r"(tap\S+) TAP.*\( (\d+) (\d+)", text)
    }
    connections = "".join(f" ( {name} VDD )" for name in taps)
    text = text.replace(
        "END NETS\n", f"END NETS\nSPECIALNETS 1 ;\n- VDD{connections} ;\nEND SPECIALNETS\n"
    )
    saved = place_and_reload(tmp_path, text)
    cut = db.Box(68000, 68000, 96000, 90000)
    macro = saved.compute_halo_box("ram0")
    boxes = {name: db.Box(x, y, x + 400, y + 2000) for name, (x, y) in taps.items()}
    expected = {
        name for name, box in boxes.items() if not (box.touches(cut) or box.overlaps(macro))
    }
    assert any(box.overlaps(macro) for box in boxes.values())
    assert {name for name in saved.bodies if name in taps} == expected
    assert set(re.findall(r"\( (tap\S+) VDD \)", saved.text)) == expected


@pytest.mark.parametrize("macros", ["place", "fixed"])
def test_rows_and_taps_are_unchanged_if_no_macro_moves(tmp_path, macros):
    text = format_cut_floorplan([(14000, 30000)], (6000, 6000), has_taps=True, cell_count=300)
    design = cp.load_design(
        **lefdef_fixtures.write_design_files(tmp_path, text, LIBRARY), macros=macros
    )
    cp.place_cells(design.placement()).save(tmp_path / "out.def")
    saved = lefdef_fixtures.SavedDef(tmp_path / "out.def", tmp_path / "lib.lef")
    assert lefdef_fixtures.find_cell_violations(saved) == set()
    assert re.findall("(?:ROW|- tap).*", saved.text) == re.findall("(?:ROW|- tap).*", text)


@pytest.mark.parametrize("seed", range(20))
def test_random_cuts_leave_no_blockage(tmp_path, seed):
    rng = np.random.default_rng(seed)
    slots = rng.choice(12, rng.integers(1, 7), replace=False)
    corners = [
        (
            int(4000 + 33000 * (slot % 3) + rng.integers(9000)),
            int(4000 + 25000 * (slot // 3) + rng.integers(7000)),
        )
        for slot in slots
    ]
    text = format_cut_floorplan(corners, rng.integers(0, 6000, 2).tolist())
    design = cp.load_design(**lefdef_fixtures.write_design_files(tmp_path, text, LIBRARY))
    rows = db.Region([db.Box(*map(round, row[:4] * 1000)) for row in design.floorplan.rows])
    assert not len(design.blockages)
    assert (db.Region(rows.bbox()) - rows).is_empty()
