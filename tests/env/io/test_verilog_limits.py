"""Verilog that would expand beyond a size limit is rejected before memory is allocated."""

import tracemalloc

import pytest

import chipplace_env as cp
from support.small_chip import LEF, write_files

WIDE_PINS = "".join(f"PIN D[{bit}]\nEND D[{bit}]\n" for bit in range(1024))
WIDE_MASTER = f"MACRO WIDE\nCLASS CORE ;\nSIZE 1 BY 2 ;\n{WIDE_PINS}END WIDE\n"


def format_hierarchy(leaf_body, level_count, instance_names=("s", "t")):
    text = f"module m0 (input i); {leaf_body} endmodule\n"
    for level in range(level_count):
        instances = "".join(f"m{level} {name} (.i(i));" for name in instance_names)
        text += f"module m{level + 1} (input i); {instances} endmodule\n"
    return text


# Keys are the expected fragment of the error message.
OVERSIZED_NETLISTS = {
    "pins": format_hierarchy("WIDE u (.D({1024{i}}));", 16),
    "bits in a netlist": format_hierarchy("wire [999999:0] w; INV u (.A(i));", 6),
    "bits in a netlist's": format_hierarchy(
        "INV u (.A(i)); wire [999999:0] " + ", ".join(f"w{index}" for index in range(1000)) + ";", 0
    ),
    "characters": format_hierarchy("INV u (.A(i));", 16, ("s" * 9999, "t" * 9999)),
    "levels": format_hierarchy("INV u (.A(i));", 2000, ("s",)),
    "levels of hierarchy or of nested": format_hierarchy(
        f"INV u (.A({'{' * 300}i{'}' * 300}));", 0
    ),
    "a bus may have": format_hierarchy("INV u (.A({99999{{99999{i}}}}));", 0),
}


@pytest.mark.parametrize("limit", OVERSIZED_NETLISTS)
def test_oversized_netlist_is_rejected_with_bounded_memory(tmp_path, limit):
    options = write_files(tmp_path, top_v=OVERSIZED_NETLISTS[limit], cells_lef=LEF + WIDE_MASTER)
    tracemalloc.start()
    try:
        with pytest.raises(cp.ChipplaceError, match=f"top.v.*over the limit.*{limit}"):
            cp.load_design(**options)
        assert tracemalloc.get_traced_memory()[1] < 100 * 2**20
    finally:
        tracemalloc.stop()
