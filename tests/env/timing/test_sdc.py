"""SDC files as flows write them, through the real OpenSTA."""

import gzip

import pytest

import chipplace_env as cp
from chipplace_agents import Agent, place
from support import timing_fixtures
from support.random_netlists import format_liberty
from support.small_chip import SDC, get_slacks, load_placement, time_chip, write_files

pytestmark = timing_fixtures.needs_opensta
UNCERTAINTY = "set_clock_uncertainty 0.2 [get_clocks clock]\n"


@pytest.fixture(scope="module")
def base_slacks(tmp_path_factory):
    return time_chip(tmp_path_factory.mktemp("base"))


@pytest.mark.parametrize(
    "inputs",
    [
        "[all_inputs -no_clocks]",
        "[remove_from_collection [all_inputs] [get_ports clock]]",
        "[remove_from_collection [all_inputs] {clk* clock}]",
        "[remove_from_collection -intersect [all_inputs] a]",
        "[add_to_collection [get_ports a[0]] [get_ports {a[1]}]]",
        "[get_ports -filter {name =~ a*}]",
    ],
)
def test_collection_commands_select_data_inputs(tmp_path, base_slacks, inputs):
    sdc = SDC + f"set_input_delay 0.5 -clock clock {inputs}\n"
    sdc += f"if {{[sizeof_collection {inputs}] != 2}} {{ error count }}\n"
    assert time_chip(tmp_path, top_sdc=sdc)[0] == pytest.approx(base_slacks[0] - 0.5, abs=1e-5)


@pytest.mark.parametrize(
    "line",
    [
        "set_units -capacitance 1.0fF -time 1000.0ps -resistance kOhm -power mW",
        "set_dont_use [get_lib_cells */INV]; set_dont_touch [get_cells u1]",
        'puts "Error: optional file not found, skipping"',
        "catch {get_ports optional}; get_pins -quiet optional/*",
        "foreach_in_collection port [all_outputs] { get_ports [get_object_name $port] }",
        "return\nset_false_path -to [all_outputs]",
    ],
)
@pytest.mark.filterwarnings("error")
def test_lines_without_timing_effect_are_accepted(tmp_path, base_slacks, line):
    assert time_chip(tmp_path, top_sdc=SDC + line + "\n") == base_slacks


def test_set_propagated_clock_leaves_clocks_ideal(tmp_path):
    options = cp.generators.write_toy_chip(tmp_path) | {"wire_rc": (0.04, 1.5)}
    expected = get_slacks(options)
    options["sdc"].write_text(options["sdc"].read_text() + "set_propagated_clock [all_clocks]\n")
    assert get_slacks(options) == expected


@pytest.mark.parametrize(
    "line",
    [
        "source extra.sdc",
        "source -echo [file join [file dirname [info script]] extra.sdc]",
        "if {[file exists extra.sdc]} { source extra.sdc }",
        "read_sdc extra.sdc",
        "proc apply_margin {} { set margin 0.2; source local.sdc }; apply_margin",
    ],
)
def test_sdc_resolves_paths_relative_to_its_directory(tmp_path, base_slacks, line):
    directory = tmp_path / "a [b] $c {é"
    directory.mkdir()
    (directory / "extra.sdc").write_text("\ufeff" + UNCERTAINTY, newline="\r\n")
    (directory / "local.sdc").write_text(UNCERTAINTY.replace("0.2", "$margin"))
    worst, _ = time_chip(directory, top_sdc=SDC + line + "\n")
    assert worst == pytest.approx(base_slacks[0] - 0.2, abs=1e-5)


def test_compressed_sdc_with_crlf_gives_same_slack(tmp_path, base_slacks):
    text = "\ufeff" + SDC.replace(" -period", " \\\n -period").replace("\n", "\r\n")
    (tmp_path / "top.sdc.gz").write_bytes(gzip.compress(text.encode()))
    assert get_slacks(write_files(tmp_path) | {"sdc": tmp_path / "top.sdc.gz"}) == base_slacks


@pytest.mark.parametrize(
    ("line", "expected_message"),
    [
        ("set_false_path -through [get_nets n9]", "top.sdc: line 4: .*'n9' not found"),
        ("set_false_path -to [get_pins s/v/A]", "top.sdc: line 4: .*'s/v/A' not found"),
        ("set_false_path -to nothing", "top.sdc: line 4: .*'nothing' not found"),
        ("set_load -pin_lode 1 [all_outputs]", "top.sdc: line 4: .*-pin_lode"),
        ("set_units -time 1parsec", "top.sdc: line 4: '1parsec' is not a unit of time"),
        ("\nif {1} {", "top.sdc: line 5: missing close-brace"),
        ("exit 0", "top.sdc: line 4: the SDC calls exit"),
        ("source absent.sdc", "top.sdc: line 4: .*absent.sdc"),
        ("source extra.sdc", "extra.sdc: line 2: .*create_clok"),
    ],
)
def test_sdc_error_names_file_line_and_cause(tmp_path, line, expected_message):
    (tmp_path / "extra.sdc").write_text("\ncreate_clok\n")
    with pytest.raises(cp.ChipplaceError, match=expected_message):
        time_chip(tmp_path, top_sdc=SDC + line + "\n")


def test_nonfatal_sdc_warning_becomes_user_warning(tmp_path, base_slacks):
    with pytest.warns(UserWarning, match="top.sdc: current_design for other than top"):
        assert time_chip(tmp_path, top_sdc="current_design other\n" + SDC) == base_slacks


def test_invalid_sdc_is_rejected_before_placement(tmp_path, cli):
    class FailingAgent(Agent):
        def solve(self, run):
            pytest.fail("the agent ran")

    options = write_files(tmp_path, top_sdc=SDC.replace("get_ports clock", "get_ports clk"))
    with pytest.raises(cp.ChipplaceError, match="'clk' not found"):
        place(cp.Problem(**options), FailingAgent())
    arguments = ["place", options["design"], "--lef", options["lef"], "--canvas", "4,4,64,64"]
    arguments += [word for path in options["liberty"] for word in ("--liberty", path)]
    arguments += ["--sdc", options["sdc"], "--wire-rc", "0,1", "--out", tmp_path / "out.def"]
    assert "'clk' not found" in cli(*arguments, expect_error=True)
    assert not (tmp_path / "out.def").exists()


@pytest.mark.parametrize("order", [1, -1])
def test_sdc_uses_units_of_standard_cell_library(tmp_path, base_slacks, order):
    options = write_files(tmp_path, rom_lib=format_liberty(["UP"], "1ps"))
    options["liberty"] = options["liberty"][::order]
    assert get_slacks(options) == pytest.approx(base_slacks, abs=1e-5)

    picosecond_cells = format_liberty(["INV", "NAND"], "1ps")
    write_files(tmp_path, cells_lib=picosecond_cells, top_sdc=SDC.replace("0.25", "250"))
    metrics = cp.route(load_placement(options)).figures()
    assert metrics["worst_slack"] == pytest.approx(base_slacks[0], abs=1e-5)
    assert metrics["clock_period"] == 0.25


@pytest.mark.parametrize("statement", ["set_units -time 1.0ps", "set_time_unit -picoseconds"])
def test_sdc_unit_commands_override_library_units(tmp_path, base_slacks, statement):
    sdc = f"{statement}\n{SDC.replace('0.25', '250')}"
    assert time_chip(tmp_path, top_sdc=sdc) == pytest.approx(base_slacks, abs=1e-5)


def test_standard_cells_with_different_units_need_set_units(tmp_path, base_slacks):
    libraries = {
        "cells_lib": format_liberty(["INV"]),
        "rom_lib": format_liberty(["NAND", "UP"], "1ps"),
    }
    with pytest.raises(
        cp.ChipplaceError, match=r"line 1: .*cells.lib and rom.lib.*set_units -time"
    ):
        time_chip(tmp_path, **libraries)
    slacks = time_chip(tmp_path, top_sdc="set_units -time ns\n" + SDC, **libraries)
    assert slacks == pytest.approx(base_slacks, abs=1e-5)
