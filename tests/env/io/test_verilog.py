"""Loading gate-level Verilog as a design: flattening, saving and errors."""

import pytest

import chipplace_env as cp
from chipplace_agents import place
from chipplace_env import ChipplaceError, FormatError
from support import lefdef_fixtures, timing_fixtures


def load_verilog(directory, verilog=timing_fixtures.HIERARCHICAL_VERILOG, **overrides):
    options = timing_fixtures.remove_timing_options(
        timing_fixtures.write_design_files(directory, verilog)
    )
    return cp.load_design(**options | overrides)


def collect_net_terminals(design):
    """Return the set of "node:pin" terminals of each net of `design`, by net name."""
    pins = design.library_data.circuit.pins
    terminals = [
        f"{design.names[node]}:{pin}" for node, pin in zip(design.pin_node, pins, strict=True)
    ]
    starts = design.net_start
    return {
        name: set(terminals[starts[net] : starts[net + 1]])
        for net, name in enumerate(design.net_names)
    }


@pytest.mark.parametrize(
    "transform",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", " // é\r\n"),
        lambda text: text.replace("; INV ", ", "),
    ],
)
def test_flattening_resolves_hierarchy_buses_escapes_and_assigns(tmp_path, transform):
    assert collect_net_terminals(
        load_verilog(tmp_path, transform(timing_fixtures.HIERARCHICAL_VERILOG))
    ) == {
        "bus[2]": {"in[0]:in[0]", "ram:d[0]"},
        "in[1]": {"in[1]:in[1]", r"u/first\[0\]:p0"},
        "u/logic": {r"u/first\[0\]:p1", r"u/a\/b:p0"},
        "bus[3]": {r"u/a\/b:p1", "ram:d[1]"},
        "odd.name": {"ram:q", "last:p0"},
        "copy": {"last:p1", "out:out", "copy:copy"},
        "zero": {"zero:zero"},
    }


def test_verilog_design_saves_complete_def(tmp_path):
    design = load_verilog(
        tmp_path, timing_fixtures.HIERARCHICAL_VERILOG.replace("last", '\\#a"$[b] ')
    )
    result = place(design, evaluations=2000)
    result.placement.save(tmp_path / "out.def")
    saved = lefdef_fixtures.SavedDef(tmp_path / "out.def", tmp_path / "lib.lef")
    assert saved.core.bbox().width() == 100_000
    assert len(saved.ports) == 5
    assert "TRACKS" in saved.text
    reloaded = cp.load_design(tmp_path / "out.def", lef=tmp_path / "lib.lef")
    score = cp.evaluate(reloaded)
    assert collect_net_terminals(reloaded) == collect_net_terminals(design)
    assert score.cells_legal
    assert score.wirelength == pytest.approx(result.score.wirelength)


def test_floorplan_provides_rows_pins_and_rules(tmp_path):
    def_text = lefdef_fixtures.format_def(
        ["MEM + HALO 0 3000 0 0"],
        port_placements=["+ FIXED ( 0 30100 ) N"],
        cell_count=0,
        extra_components=["tap INV + FIXED ( 8000 4000 ) N"],
        regions=["f ( 50000 50000 ) ( 99000 99000 ) + TYPE FENCE"],
        groups=["g ram0 + REGION f"],
    )
    def_text = def_text[: def_text.index("NETS")] + def_text[def_text.index("GROUPS") :]
    (tmp_path / "plan.def").write_text(def_text.replace("ram0", "ram").replace("io0", "in[1]"))
    design = load_verilog(tmp_path, canvas=None, floorplan=tmp_path / "plan.def")
    placement = place(design, evaluations=2000).placement
    assert placement.centre[design.index["in[1]"]].tolist() == [0, 30.1]
    assert "tap" in design.index
    assert (placement.corner[design.index["ram"]] >= 50).all()
    assert len(design.loose_ports) == 4
    assert design.floorplan.macro_rules["ram"].halo == (0, 3, 0, 0)


@pytest.mark.parametrize(
    ("old", "new", "line_number", "message"),
    [
        ("INV last", "NAND last", 15, "'NAND' is neither a module with contents"),
        (".p1(out)", ".p9(out)", 15, "'INV' has no pin 'p9'"),
        ("= in[0];", "= in[0]", 11, "expected ';'"),
        ("= in[0];", "= ~in[0];", 11, "logic, not a wire"),
        ("= in[0];", "= in[2];", 11, "'in' has no bit 2"),
        ("= in[0];", "= in[];", 11, r"expected \[index\] or \[left:right\], got 'in\[\]'"),
        ("wire [3:2]", "wire []", 9, r"expected \[index\] or \[left:right\]"),
        ("wire [3:2]", "wire [*]", 9, r"expected \[index\] or \[left:right\]"),
        ("bus[3]);\n  MEM", "bus[3], out);\n  MEM", 13, "'pair' has 2 ports, got at least 3"),
        ("= in[0];", "= in;", 11, "2 bits are connected to 1"),
        ("wire logic;", "always @(a) ;", 3, "'always' is not allowed"),
        ("wire logic;", "pair again (a, a);", 2, "contains itself"),
        ("MEM ram", "MEM last", 15, "a second instance"),
        ("wire [3:2]", "wire [999999999:2]", 9, "at most"),
        ("out));\nendmodule", "out));", 15, "endmodule"),
    ],
)
def test_invalid_verilog_reports_line_number(tmp_path, old, new, line_number, message):
    with pytest.raises(FormatError, match=rf"top.v:({line_number}|{line_number + 1}): .*{message}"):
        load_verilog(tmp_path, timing_fixtures.HIERARCHICAL_VERILOG.replace(old, new))


def test_top_module_selection_requires_unique_candidate(tmp_path):
    two_tops = (
        timing_fixtures.HIERARCHICAL_VERILOG + "module other (input a); INV i (.p0(a)); endmodule"
    )
    with pytest.raises(ChipplaceError, match="top, other"):
        load_verilog(tmp_path, two_tops)
    assert load_verilog(tmp_path, two_tops, top="other").names == ("i", "a")
    with pytest.raises(FormatError, match="no module with instances"):
        load_verilog(tmp_path, "// nothing yet\n")


def test_exponential_hierarchy_exceeds_size_limit(tmp_path):
    doubling_modules = [
        f"module m{level + 1}; m{level} a (), b (); endmodule" for level in range(40)
    ]
    with pytest.raises(ChipplaceError, match="over the limit"):
        load_verilog(tmp_path, "module m0; INV i (); endmodule\n" + "\n".join(doubling_modules))


@pytest.mark.parametrize(
    ("ports", "message"),
    [("p0, p1", "'INV' has 2 ports, got at least 3"), ("p0, p1, p2", "'INV' has no pin 'p2'")],
)
def test_ordered_connection_to_declared_master_reports_cause(tmp_path, ports, message):
    verilog = f"module INV (input {ports}); endmodule\n"
    verilog += "module top (input a, output z); INV u (a, z, a); endmodule\n"
    with pytest.raises(FormatError, match=f"top.v:2: .*{message}"):
        load_verilog(tmp_path, verilog)
