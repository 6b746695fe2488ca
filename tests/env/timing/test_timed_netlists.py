"""Names, constants, buses and missing models, from Verilog and from DEF, through OpenSTA."""

import re

import pytest

import chipplace_env as cp
from support import timing_fixtures
from support.random_netlists import format_liberty
from support.small_chip import (
    LEF,
    SDC,
    TEXTS,
    VERILOG,
    get_slacks,
    load_placement,
    save_def,
    time_chip,
    write_files,
)

pytestmark = timing_fixtures.needs_opensta
SUPPLY_PIN = "PIN VDD\nDIRECTION INOUT ;\n{}PORT LAYER m1 ; RECT 0 1.9 2 2 ; END\nEND VDD\n"


def remove_comments(text):
    return re.sub(r"(?m)^#.*\n", "", text)


def add_statements(statements):
    return VERILOG.replace("  INV u3", f"{statements}\n  INV u3")


@pytest.fixture(scope="module")
def base_slacks(tmp_path_factory):
    return time_chip(tmp_path_factory.mktemp("base"))


@pytest.mark.parametrize(
    ("objects", "needs_records"),
    [
        ("-through [get_nets n1]", False),
        ("-through [get_pins s/u/A]", False),
        ("-through [get_pins */*/A]", False),
        ("-through [get_pins {rom/D[0]}]", False),
        ("-through [get_nets s/i]", True),
        ("-through [get_pins s/o]", True),
    ],
)
def test_sdc_finds_same_objects_in_verilog_and_def(tmp_path, objects, needs_records):
    options = write_files(tmp_path, top_sdc=SDC + f"set_max_delay -5 {objects}\n")
    routed = cp.route(load_placement(options))
    routed.save_spef(tmp_path / "top.spef")
    expected = timing_fixtures.run_standalone_opensta(tmp_path, ["cells.lib", "rom.lib"])
    assert expected[0] < -5 and routed.slacks[:2] == pytest.approx(expected)
    assert get_slacks(save_def(options)) == pytest.approx(expected)
    if needs_records:
        with pytest.raises(cp.ChipplaceError, match="not found"):
            get_slacks(save_def(options, remove_comments))
    else:
        assert get_slacks(save_def(options, remove_comments)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("declaration", "constant", "value"),
    [
        ("", "1'b0", 0),
        ("", "1", 1),
        ("", "1'hx", 0),
        ("supply0 k;", "k", 0),
        ("wire [7:0] k = 8'hfb;", "k[2]", 0),
        ("wire [7:0] k = 8'd4;", "k[2]", 1),
        ("wire [3:0] k; assign k = {2{2'b10}};", "k[2]", 0),
    ],
)
def test_constants_block_paths_in_verilog_and_def(tmp_path, declaration, constant, value):
    verilog = add_statements(declaration).replace(".B(a[1])", f".B({constant})")
    options = write_files(
        tmp_path, top_v=verilog, top_sdc=SDC + "set_input_delay 6 -clock clock a[0]\n"
    )
    slacks = get_slacks(options)
    assert (slacks[0] < -5) == value  # A 0 on the NAND blocks the path from a[0].
    assert get_slacks(save_def(options)) == slacks


def test_ties_in_special_nets_block_paths(tmp_path):
    options = write_files(tmp_path, top_v=VERILOG.replace(".B(a[1])", ".B(1'b0)"))

    def move_tie(text):
        special_net = "- VSS ( * VSS ) ( u2 B ) + ROUTED m1 100 ( 0 0 ) ( 900 * ) + USE GROUND ;"
        text = re.sub("- zero_ .*", "- unused ;", text)
        return text.replace("\nNETS", f"\nSPECIALNETS 1 ;\n{special_net}\nEND SPECIALNETS\nNETS")

    assert get_slacks(save_def(options, move_tie)) == get_slacks(options)


def test_tie_net_without_value_is_rejected(tmp_path):
    verilog = add_statements("wire k = 1'b0;").replace(".B(a[1])", ".B(k)")
    with pytest.raises(cp.ChipplaceError, match="'k' has USE TIEOFF, but no driver"):
        get_slacks(save_def(write_files(tmp_path, top_v=verilog), remove_comments))


def test_stale_hierarchy_records_are_rejected(tmp_path):
    options = save_def(write_files(tmp_path), lambda text: text.replace("- n1 ", "- s/i "))
    with pytest.raises(cp.ChipplaceError, match=r"contradicts .* delete those comments"):
        get_slacks(options)


@pytest.mark.parametrize(
    "replacements",
    [
        [("- n1 ", "- u2 ")],
        [("- n1 ", "- z2/[x] "), ("- n3 ", "- 42 ")],
        [("- n1 ", "- clock "), ("- clock ( PIN", "- ck ( PIN"), ("NET clock", "NET ck")],
        [("- n1 ", "- a[7] "), ("- n3 ", "- y[-1] ")],
        [(" u1 ", " u2/é ")],
        [('"/"', '"|"'), ("s/u", "s|u"), ('"[]"', '"<>"'), ("[", "<"), ("]", ">")],
    ],
)
def test_unusual_def_names_give_same_slack(tmp_path, base_slacks, replacements):
    def rename_objects(text):
        text = remove_comments(text)
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        return text

    sdc = SDC + "get_pins s/u/A; get_ports {a[1]}\n"
    assert get_slacks(save_def(write_files(tmp_path, top_sdc=sdc), rename_objects)) == base_slacks


@pytest.mark.parametrize(
    "statements",
    [
        "wire [1:0] m; assign { m[1], m[0] } = { n2, n1 };",
        "wire signed [3:-2] m; assign m[-1] = n1;",
        "wire [1:0] m; assign m = {2{n2}}, n1 = n1;",
        "wire m1, m2; assign m1 = m2; assign m2 = m1; defparam u1.P = 1;",
    ],
)
def test_extended_verilog_syntax_gives_same_slack(tmp_path, base_slacks, statements):
    assert time_chip(tmp_path, top_v=add_statements(statements)) == base_slacks


def test_ascending_bus_is_connected_in_declared_order(tmp_path):
    options = write_files(tmp_path)
    untimed_options = timing_fixtures.remove_timing_options(options)
    for liberty in (options["liberty"], ()):
        text = save_def(untimed_options | {"liberty": liberty})["design"].read_text()
        assert re.search(r"- n3 .*\( rom (\S+) \)", text)[1] == ("D[0]" if liberty else "D[2]")
    reversed_design = cp.load_design(**untimed_options)
    assert "bus D of UP" in str(reversed_design.provenance.notes)
    timing = {key: options[key] for key in ("liberty", "sdc", "wire_rc")}
    with pytest.raises(cp.ChipplaceError, match=r"rom.lib declares the bus D of UP as \[0:2\]"):
        cp.Problem(cp.load_design(reversed_design, **timing), objective="timing")


def test_bus_bits_match_across_lef_and_liberty_notations(tmp_path, base_slacks):
    assert time_chip(tmp_path, cells_lef=re.sub(r"D\[(\d)\]", r"D<\1>", LEF)) == base_slacks
    pins = "".join(f'pin ("D[{k}]") {{ direction : input; capacitance : 1; }}\n' for k in range(3))
    scalar_liberty = re.sub(r"bus \(D\).*\n", pins, TEXTS["rom.lib"])
    stub = "module UP (input [0:2] D, output Y); endmodule\n"
    assert time_chip(tmp_path, rom_lib=scalar_liberty, top_v=stub + VERILOG) == base_slacks


@pytest.mark.parametrize("use", ["USE POWER ;\n", ""])
def test_physical_cells_and_supply_connections_are_timed(tmp_path, base_slacks, use):
    lef = LEF.replace("END INV\n", SUPPLY_PIN.format(use) + "END INV\n")
    for name, subclass in (("TAP", "WELLTAP"), ("FILL", "SPACER")):
        lef += f"MACRO {name}\nCLASS CORE {subclass} ;\nSIZE 2 BY 2 ;\n"
        lef += f"{SUPPLY_PIN.format(use)}END {name}\n"
    verilog = add_statements("TAP tap (.VDD(VDD)); FILL fill (.VDD(VDD));")
    verilog = verilog.replace("u1 (", "u1 (.VDD(VDD), .WELL(VDD), ")
    supplies = "cell (INV) {\npg_pin (VDD) { pg_type : primary_power; } pg_pin (WELL) { }"
    liberty = TEXTS["cells.lib"].replace("cell (INV) {", supplies)
    assert time_chip(tmp_path, cells_lef=lef, top_v=verilog, cells_lib=liberty) == base_slacks


def test_liberty_warnings_do_not_stop_timing(tmp_path, base_slacks):
    unused_cell = (
        'cell (ODD) { pin (Y) { direction : output; timing () { related_pin : "X"; } } }\n'
    )
    liberty = TEXTS["cells.lib"].replace("cell (INV)", unused_cell + "cell (INV)")
    assert time_chip(tmp_path, cells_lib=liberty) == base_slacks


@pytest.mark.parametrize("ending", ["", " /* end */"])
def test_liberty_needs_no_final_line_break(tmp_path, base_slacks, ending):
    assert time_chip(tmp_path, rom_lib=TEXTS["rom.lib"].rstrip() + ending) == base_slacks


def test_unplaced_pad_stays_in_timed_netlist(tmp_path):
    options = write_files(tmp_path, cells_lef=LEF.replace("UP\nCLASS BLOCK", "UP\nCLASS PAD"))
    assert "rom" not in cp.load_design(**options).index
    # With no wires, a[1] reaches y through the arc of D[2] alone.
    assert get_slacks(options | {"wire_rc": (0, 0)})[0] == pytest.approx(0.25 - 0.7, abs=1e-4)


def test_design_without_routed_nets_reports_no_constrained_path(tmp_path):
    verilog = "module top (input clock, a, output y); INV u (); endmodule"
    with pytest.raises(cp.ChipplaceError, match="no constrained path"):
        time_chip(tmp_path, top_v=verilog)


def test_macro_without_liberty_needs_black_box(tmp_path, cli):
    options = write_files(tmp_path)
    false_path = time_chip(tmp_path, top_sdc=SDC + "set_false_path -to y\n")
    write_files(tmp_path, top_sdc=SDC + "get_pins {rom/D[1]}\n")
    options["wire_rc"] = 0, 0.2
    without_model = options | {"liberty": options["liberty"][0]}
    with pytest.raises(cp.ChipplaceError, match=r"defines UP.* --black-box UP"):
        get_slacks(without_model)
    assert get_slacks(without_model | {"black_box": "UP"}) == false_path
    assert get_slacks(options | {"black_box": ["UP"]}) == false_path
    with pytest.raises(cp.ChipplaceError, match="black_box names 'ROM'"):
        cp.load_design(**options, black_box="ROM")
    arguments = ["--lef", options["lef"], "--liberty", options["liberty"][0], "--wire-rc", "0,0.2"]
    arguments += ["--sdc", options["sdc"], "--black-box", "UP"]
    assert cli("route", save_def(options)["design"], *arguments)["worst_slack"] == false_path[0]


def test_contradictory_libraries_are_rejected(tmp_path, base_slacks):
    options = write_files(tmp_path)
    assert get_slacks(options | {"liberty": 2 * options["liberty"]}) == base_slacks
    with pytest.raises(cp.ChipplaceError, match=r"\.lib and .*\.lib define the cell 'INV'"):
        time_chip(tmp_path, rom_lib=format_liberty(["INV", "UP"], "1ps"))
    with pytest.raises(cp.ChipplaceError, match=r"cells.lib: the cell 'NAND' has no pin 'B'"):
        time_chip(tmp_path, cells_lib=re.sub(r"\bB\b", "C", TEXTS["cells.lib"]))
