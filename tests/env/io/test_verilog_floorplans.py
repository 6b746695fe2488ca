"""Matching a Verilog netlist with the components and pins of a floorplan DEF."""

import random
import re

import pytest

import chipplace_env as cp
from support.small_chip import LEF, VERILOG, save_def, write_files

TAP = "MACRO TAP\nCLASS CORE WELLTAP ;\nSIZE 0.2 BY 2 ;\nEND TAP\n"
NESTED_ROM = VERILOG.replace("INV u (.A(i), .Y(o));", r"UP \r[0] (.D({3{i}}), .Y(o));")
FIXED_CLAUSE = "+ FIXED ( 20000 20000 ) N"


def format_section(name, records):
    lines = "".join(f"- {record} ;\n" for record in records)
    return f"{name} {len(records)} ;\n{lines}END {name}\n"


def load_with_floorplan(directory, sections, header="", verilog=NESTED_ROM):
    options = write_files(directory, top_v=verilog, cells_lef=LEF + TAP)
    rows = "".join(
        f"ROW r{index} core 0 {2000 * index} N DO 300 BY 1 STEP 200 0 ;\n" for index in range(30)
    )
    (directory / "plan.def").write_text(
        f"{header}DESIGN plan ;\nUNITS DISTANCE MICRONS 1000 ;\nDIEAREA ( 0 0 ) ( 60000 60000 ) ;\n"
        f"{rows}{sections}END DESIGN\n"
    )
    return cp.load_design(**options | {"canvas": None, "floorplan": directory / "plan.def"})


@pytest.mark.parametrize(
    ("header", "component", "pin"),
    [
        ("", r"s/r\[0\]", "a[1]"),
        ("", "s/r[0]", r"a\[1\]"),
        ("", r"s\/r\[0\]", "a[1]"),
        ("", r"s.r\[0\]", "a[1]"),
        ('DIVIDERCHAR "|" ;\nBUSBITCHARS "<>" ;\n', "s|r[0]", "a<1>"),
    ],
)
def test_floorplan_names_match_in_any_spelling(tmp_path, header, component, pin):
    blockage = f"PLACEMENT + COMPONENT {component} RECT ( 18000 18000 ) ( 31000 30000 )"
    sections = format_section("COMPONENTS", [f"{component} UP + PLACED ( 20000 20000 ) N"])
    sections += format_section("PINS", [f"{pin} + NET old + FIXED ( 0 30100 ) N"])
    design = load_with_floorplan(
        tmp_path, sections + format_section("BLOCKAGES", [blockage]), header
    )
    nested_rom, top_rom = design.macros
    assert design.centre[nested_rom].tolist() == [24.5, 24]
    assert design.names[top_rom] == "rom"
    assert design.floorplan.macro_rules[design.names[nested_rom]].blockage_margins == (2, 2, 2, 2)
    assert design.centre[(design.kind == cp.Kind.PORT) & design.fixed].tolist() == [[0, 30.1]]
    assert (design.kind == cp.Kind.PORT).sum() == 5


@pytest.mark.parametrize(
    ("section", "record", "message"),
    [
        ("COMPONENTS", "old INV", "1 of the floorplan's components, such as 'old'"),
        ("COMPONENTS", "old INV + PLACED ( 0 0 ) N", "such as 'old'"),
        ("COMPONENTS", f"s_r0 UP {FIXED_CLAUSE}", "such as 's_r0'"),
        ("PINS", "old + NET n1 + DIRECTION INPUT", "signal pins, such as 'old'"),
    ],
)
def test_floorplan_logic_missing_from_verilog_is_rejected(tmp_path, section, record, message):
    with pytest.raises(cp.ChipplaceError, match=rf"plan.def: the Verilog lacks .*{message}"):
        load_with_floorplan(tmp_path, format_section(section, [record]))


@pytest.mark.parametrize("seed", range(6))
def test_shuffled_sections_preserve_instances_and_taps(tmp_path, seed):
    sections = [
        format_section("COMPONENTS", ["tap TAP + PLACED ( 0 0 ) N", f"rom UP {FIXED_CLAUSE}"]),
        format_section("PINS", ["VDD + NET VDD + SPECIAL + USE POWER", "y + NET y"]),
        format_section("NETS", ["old ( rom Y ) ( PIN y )"]),
        format_section("REGIONS", ["fence ( 40000 40000 ) ( 60000 60000 ) + TYPE FENCE"]),
        format_section("GROUPS", ["group u1 + REGION fence"]),
    ]
    random.Random(seed).shuffle(sections)
    design = load_with_floorplan(tmp_path, "".join(sections[seed % 2 :] + sections[: seed % 2]))
    components = {"u1", "u2", "u3", "rom", r"s/r\[0\]", "tap"}
    assert set(design.names) == components | {"clock", "a[1]", "a[0]", "y", "z"}
    assert len(design.pin_node) == 20
    assert design.floorplan.regions[0].members == ("u1",)


def test_floorplan_error_reports_original_line_number(tmp_path):
    with pytest.raises(cp.FormatError, match=r"plan.def:35: unknown region 'nowhere'"):
        load_with_floorplan(tmp_path, format_section("GROUPS", ["group u1 + REGION nowhere"]))


def test_saved_def_as_floorplan_gets_updated_hierarchy_records(tmp_path):
    options = write_files(tmp_path)
    floorplan = save_def(options)["design"]
    options["design"].write_text(VERILOG.replace("inner", "renamed"))
    design = cp.load_design(**options | {"canvas": None, "floorplan": floorplan})
    design.placement().save(tmp_path / "resaved.def", force=True)
    assert re.findall("#chipplace:module.*", (tmp_path / "resaved.def").read_text()) == [
        "#chipplace:module s renamed"
    ]


@pytest.mark.parametrize(
    "module", ["module inner (input i, inout o);", "(* blackbox *) module inner (input i, o);"]
)
def test_black_box_module_without_lef_is_rejected(tmp_path, module):
    verilog = module + VERILOG[VERILOG.index("endmodule") :]
    with pytest.raises(cp.FormatError, match="'inner' is neither a module with contents"):
        load_with_floorplan(tmp_path, "", verilog=verilog)


@pytest.mark.parametrize(
    "shapes",
    [
        "+ LAYER m2 ( 0 0 ) ( 200 100 ) + LAYER m3 ( 0 900 ) ( 400 1000 ) + FIXED ( 0 5000 ) N",
        "+ LAYER m3 ( 0 900 ) ( 400 1000 ) + LAYER m2 ( 0 0 ) ( 200 100 ) + FIXED ( 0 5000 ) N",
        "+ PORT + LAYER m2 ( 0 0 ) ( 200 100 ) + FIXED ( 0 5000 ) N"
        " + PORT + POLYGON m3 ( 0 0 ) ( 400 0 ) ( 400 100 ) ( 0 100 ) + FIXED ( 400 6000 ) S",
    ],
)
def test_io_pin_position_equals_bounding_box_centre(tmp_path, shapes):
    design = load_with_floorplan(tmp_path, format_section("PINS", [f"y + NET y {shapes}"]))
    assert design.centre[design.index["y"]].tolist() == [0.2, 5.5]
