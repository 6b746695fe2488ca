"""Count the design SDCs of OpenROAD-flow-scripts that use only commands that chipplace accepts.

    python benchmarks/sdc_commands.py FLOW_DIRECTORY

Most of those designs have no netlist in that repository. So each SDC runs on the toy chip: a query
is run as written, and if it finds nothing, it returns an object of the toy chip. This checks every
command and option that the SDC executes, but not the names of its objects.
"""

import os
import sys
import tempfile
import warnings
from pathlib import Path

import chipplace_env as cp
from chipplace_env.io.tcl import quote_tcl_word
from chipplace_env.timing.slacks import check_timing

# Tcl that redirects object queries and library references to the toy chip.
COMMAND_STUBS = """
foreach {query pattern} {get_ports in[0] get_pins u1/Y get_cells u1 get_nets w1} {
  rename $query real_$query
  proc $query {args} [string map [list QUERY real_$query PATTERN [list $pattern]] {
    set objects [QUERY -quiet {*}$args]
    expr {[llength $objects] ? $objects : [QUERY PATTERN]}
  }]
}
rename sta::get_ports_or_pins sta::real_get_ports_or_pins
proc sta::get_ports_or_pins {pattern} {
  set objects [real_get_ports_or_pins $pattern]
  expr {[llength $objects] ? $objects : [real_get_ports_or_pins {in[0]}]}
}
rename create_clock real_create_clock
proc create_clock {args} {
  real_create_clock {*}[expr {"-name" in $args && [llength $args] % 2 ? "-add" : ""}] {*}$args
}
rename get_port {}
interp alias {} get_port {} get_ports
foreach {command replacements} {
  set_driving_cell {-lib_cell INV -pin Y} set_disable_timing {-from A -to Y}
} {
  rename $command real_$command
  proc $command {args} [string map [list COMMAND real_$command PAIRS [list $replacements]] {
    foreach {option value} PAIRS {
      if {[set index [lsearch $args $option]] >= 0} { lset args $index+1 $value }
    }
    COMMAND {*}$args
  }]
}
"""


def find_error(sdc, toy_options):
    """Return the error that `sdc` causes on the toy chip loaded with `toy_options`, or None."""
    # The toy chip's own constraints come last, so that there is a constrained path.
    script = f"{COMMAND_STUBS}\ncd {quote_tcl_word(str(sdc.parent))}\n"
    script += f"source {quote_tcl_word(str(sdc))}\n"
    wrapper = toy_options["sdc"].with_name("wrapper.sdc")
    wrapper.write_text(script + toy_options["sdc"].read_text())
    try:
        check_timing(cp.load_design(**toy_options | {"sdc": wrapper}))
    except cp.ChipplaceError as error:
        return str(error)
    return None


if __name__ == "__main__":
    flow_directory = Path(sys.argv[1]).absolute()
    accepted_count = 0
    sdc_files = sorted((flow_directory / "designs").rglob("*.sdc"))
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as directory:
        options = cp.generators.write_toy_chip(directory)
        for path in sdc_files:
            platform = path.relative_to(flow_directory / "designs").parts[0]
            os.environ["PLATFORM_DIR"] = str(flow_directory / "platforms" / platform)
            if message := find_error(path, options):
                print(message)
            else:
                accepted_count += 1
    print(f"{accepted_count} of {len(sdc_files)} accepted")
