"""Immutability and argument validation of Design, Netlist and Floorplan."""

from dataclasses import replace

import numpy as np
import pytest

import chipplace_env as cp


def test_design_copies_input_arrays_and_is_read_only():
    design = cp.load_design("planted-4")
    weights = np.ones(len(design.net_weight))
    blockages = np.array([[0, 0, 1, 1, 1.0]])
    design = design.with_netlist(net_weight=weights).with_floorplan(blockages=blockages)
    weights[0] = 2
    blockages[0, 2] = 2
    assert design.net_weight[0] == design.blockages[0, 2] == 1
    with pytest.raises(ValueError, match="read-only"):
        design.net_weight[0] = 3


def test_public_submodules_support_direct_import():
    from chipplace_env.generators import soc
    from chipplace_env.plots import placement_figure
    from chipplace_env.wrappers import FlatObservation

    assert (soc, placement_figure) == (cp.generators.soc, cp.plots.placement_figure)
    assert FlatObservation is cp.wrappers.FlatObservation


@pytest.mark.parametrize(
    ("invalid_call", "expected_message"),
    [
        (
            lambda design: design.with_netlist(pin_node=design.pin_node + 99),
            "pin_node must be in the range 0 to 3",
        ),
        (
            lambda design: design.with_netlist(size=design.size[1:]),
            r"size must have shape \(4, 2\)",
        ),
        (
            lambda design: design.with_netlist(net_start=design.net_start[::-1]),
            "net_start must be non-decreasing",
        ),
        (
            lambda design: design.with_floorplan(blockages=[(0, 0, 1, 1)]),
            r"blockages must have shape \(n, 5\)",
        ),
        (lambda design: design.with_floorplan(screens=[(0, 0, 1, 1)]), r"screens must .*\(n, 5\)"),
        (lambda design: design.with_floorplan(avoided=(0, 0, 1, 1)), r"avoided must .*\(n, 4\)"),
        (
            lambda design: design.with_netlist(pin_direction=[5] * len(design.pin_node)),
            "pin_direction must be in the range 0 to 2, got 5",
        ),
        (
            lambda design: replace(design, given_routing=cp.Routing(4, 4, (1, 1, 1), (0,))),
            "routes must be two positive numbers",
        ),
        (
            lambda design: replace(design, given_routing=cp.Routing(4, 4, (1, 1), (0, -1))),
            "^macro_routes must be",
        ),
        (lambda design: replace(design, std_cells="spread"), "std_cells must be one of"),
        (
            lambda design: replace(design, given_routing=cp.Routing(0, 4, (1, 1), (0, 0))),
            "rows must be",
        ),
        (lambda design: cp.evaluate(design, "a.pl"), "placement must be a Placement"),
        (lambda design: cp.evaluate(design, proxy=cp.Proxy(), objective="proxy"), "not both"),
        (lambda _: cp.load_placement("tutorial", "a.pl"), "design must be a Design"),
        (lambda design: cp.Problem(design, order="size"), "order must be one of"),
        (lambda _: cp.plots.save_figure(None, "a.jpeg"), "extension must be one of"),
        (lambda _: cp.generators.clustered(clusters=0), "clusters must be"),
        (lambda _: cp.generators.soc(clusters=-1), "clusters must be"),
    ],
)
def test_invalid_argument_raises_descriptive_error(invalid_call, expected_message):
    with pytest.raises(cp.ChipplaceError, match=expected_message):
        invalid_call(cp.load_design("planted-4"))
