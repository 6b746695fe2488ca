"""Costs, routing and timing read `Design.library_data`, and nothing in `Provenance.source`."""

import pickle

import numpy as np
import pytest

import chipplace_env as cp
from chipplace_agents.comparison.routing_records import hash_flow_inputs
from chipplace_env.core.io_pin_placement import ensure_io_pins_placed
from support import lefdef_fixtures, timing_fixtures


def remove_source(design):
    return design.with_provenance(source=None)


def load_untimed_verilog(directory):
    options = timing_fixtures.write_design_files(directory)
    return cp.load_design(**timing_fixtures.remove_timing_options(options))


def make_placement(design):
    placement = design.placement()
    placement.centre[design.macros] = 60, 50.1
    placement.centre[design.floating] = np.linspace((5, 40), (45, 8), len(design.floating))
    return ensure_io_pins_placed(placement)


def test_fixed_macro_rules_do_not_depend_on_source(tmp_path):
    corners = "( 50000 50000 ) ( 70000 70000 )"
    def_text = lefdef_fixtures.format_def(
        ["RAM + FIXED ( 20001 20000 ) N", "RAM + FIXED ( 60000 60000 ) N"],
        cell_count=0,
        blockages=[f"PLACEMENT + COMPONENT ram1 RECT {corners}"],
    )
    design = cp.load_design(**lefdef_fixtures.write_design_files(tmp_path, def_text))
    assert cp.evaluate(remove_source(design)).broken == {"manufacturing grid": ["ram0"]}


def test_design_rebuilt_from_its_parts_keeps_library_data(tmp_path):
    design = load_untimed_verilog(tmp_path)
    rebuilt = cp.Design(design.name, design.netlist, design.floorplan, design.provenance)
    assert cp.route(make_placement(rebuilt)).figures() == cp.route(make_placement(design)).figures()


def test_checks_fixed_macros_decides_whether_overlap_is_reported():
    design = cp.make_design((10, 10), [(4, 4), (4, 4)], fixed={0: (0, 0), 1: (1, 1)})
    assert cp.evaluate(design).broken == {"overlap": ["m0", "m1"]}
    assert cp.evaluate(design.with_provenance(checks_fixed_macros=False)).legal


@timing_fixtures.needs_opensta
def test_routing_and_timing_do_not_depend_on_source(tmp_path):
    design = cp.load_design(**timing_fixtures.write_design_files(tmp_path))
    expected = cp.route(make_placement(design))
    actual = cp.route(make_placement(pickle.loads(pickle.dumps(remove_source(design)))))
    assert not actual.routes.gcell_grid.uses_net_weights  # The grid is that of the LEF's layers.
    assert np.array_equal(actual.routes.gcell_grid.capacity, expected.routes.gcell_grid.capacity)
    assert actual.slacks.total == expected.slacks.total < 0


def test_hash_of_flow_inputs_matches_stored_comparisons(tmp_path):
    expected = "f133f3ca9e057b01556bf03015f4736468ffb4b258ca7fb274c9a008e74854d6"
    assert hash_flow_inputs(load_untimed_verilog(tmp_path)) == expected


def test_malformed_hierarchy_record_reports_line_number(tmp_path):
    def_text = "#chipplace:module only_instance\n" + lefdef_fixtures.format_def(["RAM"])
    with pytest.raises(cp.FormatError, match=":1: malformed hierarchy record"):
        cp.load_design(**lefdef_fixtures.write_design_files(tmp_path, def_text))
