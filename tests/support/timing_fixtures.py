"""A small synthetic cell library and netlists, whose delays have a closed form.

An inverter takes 0.1 ns, plus 0.01 ns for each femtofarad that it drives. An input is 1 fF.
"""

import shutil
import subprocess

import pytest

from support import lefdef_fixtures

needs_opensta = pytest.mark.skipif(not shutil.which("sta"), reason="OpenSTA is not installed")
BASE_DELAY = 0.1  # nanoseconds
DELAY_PER_FEMTOFARAD = 0.01
_TABLE = 'index_1 ("0, 10"); index_2 ("0, 1000"); values ("{0}, {1}", "{0}, {1}");'
_ARC = "".join(
    f"{name} (load) {{ {_TABLE.format(*values)} }}\n"
    for edge in ("rise", "fall")
    for name, values in ((f"cell_{edge}", (0.1, 10.1)), (f"{edge}_transition", (0.01, 20.01)))
)
LIBERTY = f"""library (ours) {{
delay_model : table_lookup; time_unit : "1ns"; capacitive_load_unit (1, ff);
pulling_resistance_unit : "1kohm"; voltage_unit : "1V"; current_unit : "1mA";
input_threshold_pct_rise : 50; input_threshold_pct_fall : 50;
output_threshold_pct_rise : 50; output_threshold_pct_fall : 50;
slew_lower_threshold_pct_rise : 20; slew_lower_threshold_pct_fall : 20;
slew_upper_threshold_pct_rise : 80; slew_upper_threshold_pct_fall : 80;
lu_table_template (load) {{
variable_1 : input_net_transition; variable_2 : total_output_net_capacitance;
index_1 ("0, 1"); index_2 ("0, 1"); }}
type (two) {{ base_type : array; data_type : bit; bit_width : 2; bit_from : 1; bit_to : 0; }}
cell (INV) {{
pin (p0) {{ direction : input; capacitance : 1; }}
pin (p1) {{ direction : output; function : "!p0";
timing () {{ related_pin : "p0"; timing_sense : negative_unate;
{_ARC} }} }} }}
cell (MEM) {{
bus (d) {{ bus_type : two; direction : input; capacitance : 1; }}
pin (q) {{ direction : output;
timing () {{ related_pin : "d[1]"; timing_sense : positive_unate;
{_ARC} }} }} }}
}}
"""
_MEMORY = lefdef_fixtures.format_master("MEM", 24, 18, pins=lefdef_fixtures.MACRO_PIN_SHAPES[:3])
LEF = lefdef_fixtures.format_lef(
    _MEMORY.replace("p0", "d[0]").replace("p1", "d[1]").replace("p2", "q")
).replace("END MEM", "OBS LAYER m2 ; RECT 0 0 24 18 ; LAYER m3 ; RECT 0.3 0 24 18 ; END\nEND MEM")


def format_sdc(period):
    return (
        f"create_clock -name clock -period {period}\n"
        "set_input_delay 0 -clock clock [all_inputs]\n"
        "set_output_delay 0 -clock clock [all_outputs]\n"
    )


# in[1] -> u/first[0] -> u/a/b -> ram.d[1] -> last -> out, which `copy` repeats.
HIERARCHICAL_VERILOG = r"""`timescale 1ns/1ps
module pair (input a, output \y/z[0] );
  wire logic;
  (* keep *) INV \first[0] (.p0(a), .p1(logic)); INV \a/b (.p0(logic), .p1(\y/z[0] ));
endmodule
module top (in, out, copy, zero);
  input [0:1] in;
  output out, copy, zero;
  wire [3:2] bus;
  wire \odd.name ;
  assign bus[2] = in[0];
  assign copy = out; assign zero = 1'b0;
  pair u (in[1], bus[3]);
  MEM ram (.d({bus[3], bus[2]}), .q(\odd.name ));
  INV last (.p0(\odd.name ), .p1(out));
endmodule
"""


def write_design_files(
    directory, verilog=HIERARCHICAL_VERILOG, period=0.2, wire_rc=(0, 0.2), **replacements
):
    """Return the options that load the timed design. `top_sdc` replaces top.sdc, and so on."""
    texts = {"top.v": verilog, "lib.lef": LEF, "cells.lib": LIBERTY, "top.sdc": format_sdc(period)}
    for name, text in texts.items():
        (directory / name).write_text(replacements.get(name.replace(".", "_"), text))
    timing = {"liberty": directory / "cells.lib", "sdc": directory / "top.sdc", "wire_rc": wire_rc}
    return {
        "design": directory / "top.v",
        "lef": directory / "lib.lef",
        "canvas": (4, 4, 104, 104),
        **timing,
    }


def remove_timing_options(options):
    return {key: options[key] for key in options.keys() - {"liberty", "sdc", "wire_rc"}}


def format_inverter_chain(branch_count, length):
    """Return Verilog for a chain of `length` inverters, with `branch_count` more to the outputs."""
    lines = [
        f"module top (input a, output z, output [{branch_count - 1}:0] y);",
        "wire " + ", ".join(f"n{k}" for k in range(length + 1)) + ";",
        "assign n0 = a;",
    ]
    lines += [f"INV g{k} (.p0(n{k}), .p1(n{k + 1}));" for k in range(length)]
    lines += [f"INV s{k} (.p0(n{k % length}), .p1(y[{k}]));" for k in range(branch_count)]
    lines += [f"MEM ram (.d({{n{length}, a}}), .q(z));"]
    return "\n".join([*lines, "endmodule", ""])


def run_standalone_opensta(directory, liberty=("cells.lib",)):
    """Return OpenSTA's worst and total slack, in ns, from top.v, top.sdc and top.spef."""
    commands = [f"read_liberty {name}" for name in liberty]
    commands += ["read_verilog top.v", "link_design top", "read_sdc top.sdc", "read_spef top.spef"]
    commands += ['puts "slacks [sta::worst_slack_cmd max] [sta::total_negative_slack_cmd max]"']
    (directory / "standalone.tcl").write_text("\n".join(commands) + "\n")
    command = ["sta", "-no_splash", "-no_init", "-exit", "standalone.tcl"]
    output = subprocess.check_output(command, cwd=directory, text=True)
    return [1e9 * float(seconds) for seconds in output.split("slacks ")[1].split()[:2]]
