"""Saved DEF files and Tcl scripts, verified with independent readers: KLayout and tclsh."""

import re
import shutil
import subprocess

import numpy as np
import pytest

import chipplace_env as cp
from chipplace_agents import place
from chipplace_env.core.geometry import ORIENTATIONS
from support import format_fixtures, lefdef_fixtures, reference_implementation

requires_tclsh = pytest.mark.skipif(not shutil.which("tclsh"), reason="tclsh is not installed")


@pytest.fixture
def design(tmp_path):
    return cp.load_design(**format_fixtures.write_files(tmp_path, format_fixtures.LEFDEF))


def read_instance_geometry(path):
    """Return each instance's outline and pin center in microns, as KLayout reads them."""
    layout = lefdef_fixtures.read_layout(path, path.with_name("d.lef"), dbu=0.0005)
    layers = {layout.get_info(layer).name: layer for layer in layout.layer_indexes()}
    return {
        instance.property("name"): (
            instance.dbbox(layers["OUTLINE"]),
            instance.dbbox(layers["m1.PIN"]).center(),
        )
        for instance in layout.cell("top").each_inst()
    }


@pytest.mark.parametrize("orientation", range(8), ids=ORIENTATIONS)
def test_saved_macro_and_pin_positions_match_klayout(tmp_path, design, orientation):
    placement = design.placement()
    rom = design.index["rom"]
    placement.orientation[rom] = orientation
    placement.centre[rom] = placement.size[rom] / 2 + (33.335, 21.005)
    placement.save(tmp_path / "out.def", force=True)
    outline, pin = read_instance_geometry(tmp_path / "out.def")["rom"]
    box = outline.left, outline.bottom, outline.right, outline.top
    assert box == pytest.approx(
        reference_implementation.compute_node_box(
            design, placement.centre, placement.orientation, rom
        )
    )
    _, (_, (expected_pin, _)) = reference_implementation.iterate_net_pins(
        design, placement.centre, placement.orientation
    )
    assert [pin.x, pin.y] == pytest.approx(expected_pin)


@pytest.mark.parametrize("agent", ["random", "greedy", "anneal", "alopex", "analytic"])
def test_def_writer_changes_only_placements_and_halos(tmp_path, agent):
    crlf_files = format_fixtures.write_files(
        tmp_path, format_fixtures.LEFDEF, lambda text: text.replace("\n", " # \udce9\r\n")
    )
    design = cp.load_design(**crlf_files, halo=0.0123)
    result = place(design, agent, evaluations=20)
    result.placement.save(tmp_path / "out.def")
    input_bytes = (tmp_path / "d.def").read_bytes()
    output_bytes = (tmp_path / "out.def").read_bytes()
    output_bytes, halo_count = re.subn(rb" \+ HALO 13 13 13 13 ", b"", output_bytes)
    assert halo_count == 3
    assert output_bytes.count(b"FIXED") == input_bytes.count(b"FIXED") + 2
    status_clause = rb"(?:PLACED|FIXED) \( (\d+) (\d+) \) \w+"
    assert re.sub(status_clause, b"", input_bytes) == re.sub(status_clause, b"", output_bytes)
    assert input_bytes != output_bytes
    assert not (np.array(re.findall(status_clause, output_bytes), int) % 5).any()

    saved = cp.load_placement(design, tmp_path / "out.def")
    assert cp.evaluate(design, saved).wirelength == pytest.approx(result.score.wirelength)
    notch, tap, blockage = (60, 50, 100, 100), (40, 70, 41, 72), (80, 0, 100, 10)
    for node in design.macros:
        box = reference_implementation.compute_node_box(
            design, saved.centre, saved.orientation, node
        )
        assert not any(
            reference_implementation.has_overlap(box, obstacle)
            for obstacle in (notch, tap, blockage)
        )
    assert reference_implementation.count_violations(saved) == (0, 0)


def test_def_writer_adds_positions_to_unplaced_components(tmp_path):
    def remove_positions(text):
        text = text.replace("+ PLACED ( 5000 5000 ) N ", "")
        return text.replace("PLACED ( 40000 20000 ) FE", "UNPLACED")

    files = format_fixtures.write_files(tmp_path, format_fixtures.LEFDEF, remove_positions)
    design = cp.load_design(**files)
    placement = place(design, "greedy", seconds=0).placement
    placement.save(tmp_path / "out.def")
    outline, _ = read_instance_geometry(tmp_path / "out.def")["rom"]
    assert [outline.left, outline.bottom] == pytest.approx(placement.corner[design.index["rom"]])
    assert cp.load_placement(design, tmp_path / "out.def").centre == pytest.approx(placement.centre)


@requires_tclsh
def test_tcl_script_escapes_special_characters_in_names(tmp_path):
    names = [
        r"u/ram\[0\]",
        "[exit 3]",
        "$x",
        "a{b",
        "c}\\",
        'q";exit 4',
        "two words\nexit 5",
        "é存",
    ]
    design = cp.make_design((80, 10), [(name, 2, 3) for name in names])
    corners = np.column_stack([np.arange(8) * 5.125, np.ones(8)])
    design = design.with_netlist(orientation=np.arange(8))
    placement = design.placement()
    placement.centre[:] = corners + placement.size / 2
    placement.save(tmp_path / "macros.tcl")
    (tmp_path / "record.tcl").write_text(
        "proc place_macro {-macro_name name -location xy -orientation orient args} {\n"
        '  puts "[binary encode hex [encoding convertto utf-8 $name]] $xy $orient $args"\n'
        "}\nsource macros.tcl\n"
    )
    output = subprocess.check_output(["tclsh", "record.tcl"], cwd=tmp_path, text=True)
    calls = [line.split() for line in output.splitlines()]
    assert [bytes.fromhex(call[0]).decode() for call in calls] == names
    assert [[float(call[1]), float(call[2])] for call in calls] == corners.tolist()
    opendb_names = {"N": "R0", "W": "R90", "S": "R180", "E": "R270", "FN": "MY", "FS": "MX"}
    opendb_names |= {"FW": "MXR90", "FE": "MYR90"}
    flags = ["-exact", "-allow_overlap"]
    assert [call[3:] for call in calls] == [[opendb_names[name], *flags] for name in ORIENTATIONS]


# A mock of OpenROAD's API. As in its source, a locked instance cannot move and has one halo.
OPENROAD_MOCK = r"""
namespace eval ord {
  proc get_db_block {} { return block }
  proc microns_to_dbu {length} { expr {round($length * 1000)} }
}
namespace eval odb {
  proc dbBox_destroy {name} { unset ::halo($name) }
  proc dbBox_create {name args} { if {![info exists ::halo($name)]} { set ::halo($name) $args } }
}
proc block {findInst name} { interp alias {} $name {} instance $name; return $name }
proc instance {name method args} {
  switch $method {
    setPlacementStatus { set ::status($name) $args }
    getHalo { expr {[info exists ::halo($name)] ? $name : "NULL"} }
    setSoft { lappend ::halo($name) soft }
    setOrient - setLocation {
      if {$::status($name) eq "LOCKED"} { error ODB-0359 }
      set ::calls($name,$method) $args
    }
  }
}
proc place_macro {-macro_name name args} {
  if {$name ni {ram0 ram1}} { error MPL-0021 }
  if {$::status($name) eq "LOCKED"} { error ODB-0359 }
  set ::status($name) LOCKED
}
array set status {ram0 LOCKED ram1 PLACED}
set halo(ram0) {3000 0 0 0}
source macros.tcl
source macros.tcl
puts "$halo(ram0), $halo(ram1), $status(ram1)"
"""


@requires_tclsh
def test_tcl_script_moves_locked_macros_and_sets_halos(tmp_path):
    def_text = lefdef_fixtures.format_def(["RAM + HALO 3000 0 0 0", "RAM"])
    design = cp.load_design(**lefdef_fixtures.write_design_files(tmp_path, def_text), halo=2)
    place(design, "greedy", seconds=0).placement.save(tmp_path / "macros.tcl")
    (tmp_path / "openroad.tcl").write_text(OPENROAD_MOCK)
    output = subprocess.check_output(["tclsh", "openroad.tcl"], cwd=tmp_path, text=True)
    assert output == "3000 2000 2000 2000, 2000 2000 2000 2000, LOCKED\n"


@requires_tclsh
@pytest.mark.parametrize("master_class", ["RING", "CORE"])
def test_tcl_script_places_non_block_classes_and_keeps_soft_halos(tmp_path, master_class):
    macros = ["RAM + HALO SOFT 3000 0 0 0", "RAM + HALO 0 1000 0 0", "OTHER"]
    lef_text = lefdef_fixtures.format_lef(
        lefdef_fixtures.format_master("OTHER", 24, 18, master_class)
    )
    files = lefdef_fixtures.write_design_files(
        tmp_path, lefdef_fixtures.format_def(macros), lef_text
    )
    placement = place(cp.load_design(**files), "greedy", seconds=0).placement
    for name in ("macros.tcl", "out.def"):
        placement.save(tmp_path / name)
    report = 'puts "$calls(ram2,setLocation) $calls(ram2,setOrient) $status(ram2)"'
    (tmp_path / "openroad.tcl").write_text(OPENROAD_MOCK + report)
    output = subprocess.check_output(["tclsh", "openroad.tcl"], cwd=tmp_path, text=True)
    macro_box = lefdef_fixtures.SavedDef(tmp_path / "out.def", files["lef"]).bodies["ram2"]
    assert output.splitlines() == [
        "3000 0 0 0 soft, 0 1000 0 0, LOCKED",
        f"{macro_box.left} {macro_box.bottom} R0 LOCKED",
    ]
