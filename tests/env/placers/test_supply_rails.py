"""Cells are placed in rows of their height, with their supply pins on the matching rails."""

import re

import numpy as np
import pytest
from klayout import db

import chipplace_env as cp
from chipplace_agents import place
from support import lefdef_fixtures
from support.cell_fixtures import format_def_with_masters

PINS = ["RECT 0 0.45 0.2 0.55", "RECT 0.4 1.45 0.6 1.55"]
# Each master's rails from the bottom up, and its SYMMETRY.
RAILS = {
    "BUF": ("GP", "X Y"),
    "BUF_P": ("PG", "X Y"),
    "TALL_G": ("GPG", "X Y"),
    "TALL_P": ("PGP", "X Y"),
    "NO_FLIP_P": ("PGP", "Y"),
    "TRIPLE": ("PGPG", "X Y"),
    "SIX_ROWS": ("GPGPGPG", "X Y"),
}


def format_cell(name, rails, symmetry="X Y", heights=None, site="core"):
    """Return a LEF master with ground on m1 and power on m2, so that layers identify supplies."""
    levels = np.cumsum([0, *(heights or [2] * (len(rails) - 1))]).round(3)
    text = f"  SITE {site} ;\n"
    for letter, use, layer in (("G", "GROUND", "m1"), ("P", "POWER", "m2")):
        ys = [y for y, rail in zip(levels, rails, strict=True) if rail == letter]
        shapes = "".join(f"RECT 0 {y - 0.1:g} 0.8 {y + 0.1:g} ; " for y in ys)
        text += f"  PIN {letter} USE {use} ; PORT LAYER {layer} ; {shapes}END END {letter}\n"
    master = lefdef_fixtures.format_master(name, 0.8, levels[-1], "CORE", symmetry, PINS, "m3")
    return master.replace(f"END {name}\n", f"{text}END {name}\n")


LIBRARY = lefdef_fixtures.format_lef(
    *(format_cell(name, *rails) for name, rails in RAILS.items()), format_cell("BUF2", "GP")
)


def format_design(masters, **options):
    return format_def_with_masters(["RAM"], masters, **options)


def read_rails(directory):
    """Return the supplies that KLayout finds along each y of the saved DEF, and the DEF."""
    saved = lefdef_fixtures.SavedDef(directory / "out.def", directory / "lib.lef")
    supplies = {}
    for name in saved.cells:
        for layer, centre in saved.pins[name]:
            if layer < 3:
                supplies.setdefault(centre.y, set()).add("GP"[layer - 1])
    bodies = [saved.bodies[name] for name in saved.cells]
    assert db.Region(bodies).merged().area() == sum(body.area() for body in bodies)
    return supplies, saved


def place_and_save(directory, text, library, **options):
    problem = cp.Problem(**lefdef_fixtures.write_design_files(directory, text, library))
    result = place(problem, evaluations=200, **options)
    result.placement.save(directory / "out.def")
    score = cp.evaluate(cp.load_design(directory / "out.def", lef=directory / "lib.lef"))
    assert result.score.cells_legal and score.cells_legal and score.legal
    assert score.wirelength == pytest.approx(result.score.wirelength)


@pytest.mark.parametrize(("seed", "cell_count"), [(0, 60), (1, 600)])
def test_placed_cells_have_one_supply_per_rail(tmp_path, seed, cell_count):
    masters = np.random.default_rng(seed).choice([*RAILS, "BUF2"], cell_count)
    place_and_save(tmp_path, format_design(masters, row_site_counts=[250] * 30), LIBRARY)
    supplies, saved = read_rails(tmp_path)
    assert supplies == {y: {"GP"[(y - 4000) // 2000 % 2]} for y in supplies}
    unflippable = [name for name in saved.cells if saved.clauses[name].startswith("NO_FLIP_P")]
    assert unflippable
    assert {saved.get_orientation(name) for name in unflippable} <= {"N", "FN"}


@pytest.mark.parametrize(
    ("master", "row", "orientation", "is_legal"),
    [
        ("TALL_G", 0, "N", True),
        ("TALL_G", 0, "FS", True),
        ("TALL_G", 1, "FS", False),
        ("TALL_P", 0, "N", False),
        ("TALL_P", 1, "N", True),
        ("NO_FLIP_P", 1, "FS", False),
        ("BUF_P", 0, "N", False),
        ("BUF_P", 0, "FS", True),
        ("TRIPLE", 1, "N", True),
        ("TRIPLE", 1, "FS", False),
    ],
)
def test_score_checks_supply_rails(tmp_path, master, row, orientation, is_legal):
    cells = [f"b{k} BUF{k or ''} + PLACED ( {4000 + 1000 * k} 4000 ) N" for k in (0, 2)]
    cells.append(f"u {master} + PLACED ( 9000 {4000 + 2000 * row} ) {orientation}")
    text = lefdef_fixtures.format_def(
        ["RAM + PLACED ( 30000 30000 ) N"], cell_count=0, extra_components=cells
    )
    design = cp.load_design(**lefdef_fixtures.write_design_files(tmp_path, text, LIBRARY))
    assert cp.evaluate(design).cells_legal == is_legal


def test_legalization_rejects_cell_with_no_matching_row(tmp_path):
    library = lefdef_fixtures.format_lef(
        format_cell("BUF", "GP"), format_cell("ODD", "GP", heights=[4])
    )
    with pytest.raises(cp.ChipplaceError, match=r"no row matches .* rails of 'u1'"):
        place_and_save(tmp_path, format_design(["BUF", "ODD"]), library)


def test_hybrid_rows_accept_only_cells_of_matching_height(tmp_path):
    sites = "SITE high SIZE 0.2 BY 2.6 ; END high\n"
    sites += "SITE both SIZE 0.2 BY 4.6 ; ROWPATTERN core N high FS ; END both\n"
    library = lefdef_fixtures.format_lef(
        sites,
        format_cell("LOW", "GP"),
        format_cell("HIGH", "GP", heights=[2.6], site="high"),
        format_cell("BOTH", "GPG", heights=[2, 2.6], site="both"),
    )
    rows = "".join(
        f"ROW {site}{k} {site} 4000 {4000 + 4600 * k + dy} {orientation} DO 200 BY 1 STEP 200 0 ;\n"
        for k in range(10)
        for site, dy, orientation in (("core", 0, "N"), ("high", 2000, "FS"), ("both", 0, "N"))
    )
    masters = ["LOW", "HIGH", "HIGH", "LOW", "BOTH"] * 70
    place_and_save(
        tmp_path, format_design(masters, row_site_counts=(), extra_statements=rows), library
    )
    supplies, saved = read_rails(tmp_path)
    assert supplies == {y: {"P" if (y - 4000) % 4600 else "G"} for y in supplies}
    starts = {
        (saved.bodies[n].height(), (saved.bodies[n].bottom - 4000) % 4600) for n in saved.cells
    }
    assert starts == {(2000, 0), (2600, 2000), (4600, 0)}


@pytest.mark.parametrize("seed", range(3))
def test_macro_rules_are_independent_of_pin_shape_order(tmp_path, seed):
    shapes = ["RECT 0 3.05 0.2 3.15", "RECT 23.8 3.05 24 3.15", "RECT 9 8.1 11 8.2"]
    pin = " ; ".join(np.random.default_rng(seed).permutation(shapes))
    library = lefdef_fixtures.format_lef(
        lefdef_fixtures.format_master(
            "THRU", 24, 18, pins=[pin, *lefdef_fixtures.MACRO_PIN_SHAPES[1:]]
        )
    )
    design = cp.load_design(
        **lefdef_fixtures.write_design_files(
            tmp_path, lefdef_fixtures.format_def(["THRU"]), library
        )
    )
    rules = design.floorplan.macro_rules["ram0"]
    assert rules.pin_counts == (4, 0, 1, 0)
    assert rules.channel_widths == pytest.approx((1.2, 0, 1.2, 0))
    assert rules.alignment[0][1] == (0.2, (0.0,))


def test_cells_only_result_is_no_worse_than_legal_start(tmp_path):
    text = re.sub("ram0 RAM", "ram0 RAM + FIXED ( 30000 30000 ) N", format_design(["INV"] * 200))
    files = lefdef_fixtures.write_design_files(tmp_path, text)
    dense_result = place(cp.Problem(**files), evaluations=1)
    problem = cp.Problem(**files, target_density=0.2)
    assert place(problem, evaluations=1).cost > dense_result.cost
    result = place(problem, evaluations=1, start=dense_result.placement)
    assert result.cost <= dense_result.cost and result.score.cells_legal
