"""A five-gate netlist on the library of `random_netlists`, for tests that vary one input."""

import chipplace_env as cp
from chipplace_env.core.io_pin_placement import ensure_io_pins_placed
from support import random_netlists

VERILOG = """module inner (input i, output o);
  INV u (.A(i), .Y(o));
endmodule
module top (clock, a, y, z);
  input clock;
  input [1:0] a;
  output y, z;
  wire n1, n2, n3;
  INV u1 (.A(a[0]), .Y(n1));
  NAND u2 (.A(n1), .B(a[1]), .Y(n2));
  inner s (.i(n2), .o(n3));
  UP rom (.D({n3, a[1], a[1]}), .Y(y));
  INV u3 (.A(a[1]), .Y(z));
endmodule
"""
SDC = """create_clock -name clock -period 0.25 [get_ports clock]
set_input_delay 0 -clock clock [get_ports a*]
set_output_delay 0 -clock clock [all_outputs]
"""
LEF = "".join(random_netlists.format_lef()).replace(
    "UP\nCLASS CORE ;\nSIZE 2 BY 2", "UP\nCLASS BLOCK ;\nSIZE 9 BY 8"
)
TEXTS = {
    "top.v": VERILOG,
    "top.sdc": SDC,
    "cells.lef": LEF,
    "cells.lib": random_netlists.format_liberty(["INV", "NAND"]),
    "rom.lib": random_netlists.format_liberty(["UP"]),
}


def write_files(directory, **replacements):
    """Return the options that load the chip. `top_v` replaces the text of top.v, and so on."""
    for name, text in TEXTS.items():
        (directory / name).write_text(replacements.pop(name.replace(".", "_"), text))
    assert not replacements
    return {
        "design": directory / "top.v",
        "canvas": (4, 4, 64, 64),
        "lef": directory / "cells.lef",
        "liberty": [directory / "cells.lib", directory / "rom.lib"],
        "sdc": directory / "top.sdc",
        "wire_rc": (0, random_netlists.WIRE_CAPACITANCE),
    }


def load_placement(options):
    """Return a placement in which each component's position depends only on its name."""
    design = cp.load_design(**options)
    placement = design.placement()
    for node in (*design.macros, *design.floating):
        name_hash = sum(design.names[node].encode())
        placement.centre[node] = 10 + name_hash * 17 % 45, 11 + 2 * (name_hash * 7 % 22)
    return ensure_io_pins_placed(placement)


def get_slacks(options):
    """Return the worst and the total slack, from the Verilog or from a DEF's own positions."""
    is_def = options["design"].suffix == ".def"
    placement = cp.load_design(**options).placement() if is_def else load_placement(options)
    return cp.route(placement).slacks[:2]


def time_chip(directory, **replacements):
    return get_slacks(write_files(directory, **replacements))


def save_def(options, edit=str):
    """Save the chip as a DEF, apply `edit` to its text, and return the options that load that."""
    path = options["design"].with_name("saved.def")
    load_placement(options).save(path, force=True)
    path.write_text(edit(path.read_text()))
    return options | {"design": path, "canvas": None}
