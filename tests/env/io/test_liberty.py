"""The Liberty reader: units, buses and pins."""

from pathlib import Path

import pytest

from chipplace_env.io.liberty import parse_liberty

LIBRARY = """/* cell (RAM) { pin (OLD) { } } */ library ("x") {
  comment : "see lib/*.txt"; time_unit : "100ps" ; capacitive_load_unit(1.0, pF);
  type ("word") { base_type : array; bit_from : 0; bit_to : 3; }
  type (address) { bit_from : 9; bit_to : 0; }
  cell ("RAM") \\
  {
    type (address) { bit_from : 2; bit_to : 1; }
    pg_pin (VDD) { } // pin (GONE) { }
    bus (D) { bus_type : "word"; pin (D[3:0]) { } }
    bus ("A") { bus_type : address }
    bundle (Q) { members (Q0, "Q1"); }
    pin (CK, "E<0>") { timing () { related_pin : "D"; } }
    test_cell () { }
  }
  cell (OTHER) { pin (Z) { } }
}
"""


@pytest.mark.parametrize("text", [LIBRARY, LIBRARY.replace("  ", "\t")])
def test_parse_liberty_reads_units_buses_and_pins(text):
    library = parse_liberty(Path("x.lib"), text, {"RAM", "ABSENT"})
    (cell,) = library.cells.values()
    assert library.units == {"time": 1e-10, "capacitance": 1e-12}
    assert {name: list(indices) for name, indices in cell.buses.items()} == {
        "D": [0, 1, 2, 3],
        "A": [2, 1],
    }
    assert {"CK", "Q0", "Q1"} <= cell.pins.keys()
    assert cell.pins["E[0]"] == "E<0>"
    assert cell.pins.keys().isdisjoint({"OLD", "GONE", "Z", "VDD"})
    assert cell.supply_pins == {"VDD"}
