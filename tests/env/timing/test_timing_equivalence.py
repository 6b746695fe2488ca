"""Random netlists have equal slacks from Verilog, DEF, standalone OpenSTA and brute force."""

import random
import re

import numpy as np
import pytest

import chipplace_env as cp
from chipplace_env.core.io_pin_placement import ensure_io_pins_placed
from chipplace_env.timing.slacks import time_routes
from support import random_netlists, timing_fixtures

pytestmark = timing_fixtures.needs_opensta
SDC = timing_fixtures.format_sdc(random_netlists.CLOCK_PERIOD)


def write_inputs(directory, rng, modules, is_basic_syntax, sdc=SDC):
    """Return the options that load the files. The macros' library is in picoseconds."""
    technology, masters = random_netlists.format_lef()
    texts = {
        "top.v": random_netlists.format_verilog(rng, modules, is_basic_syntax),
        "tech.lef": technology,
        "cells.lef": masters,
        "a.lib": random_netlists.format_liberty(["INV", "UP"]),
        "b.lib": random_netlists.format_liberty(["NAND", "DOWN"], "1ps"),
        "top.sdc": "set_units -time ns\n" + sdc,
    }
    for name, text in texts.items():
        (directory / name).write_text(text)
    return {
        "lef": rng.sample([directory / "tech.lef", directory / "cells.lef"], 2),
        "liberty": rng.sample([directory / "a.lib", directory / "b.lib"], 2),
        "sdc": directory / "top.sdc",
        "wire_rc": (0, random_netlists.WIRE_CAPACITANCE),
    }


def route_verilog(directory, options, seed):
    """Route and time random positions, which are also saved as top.def."""
    design = cp.load_design(directory / "top.v", canvas=(4, 4, 64, 64), **options)
    placement = design.placement()
    shape = len(design.floating), 2
    placement.centre[design.floating] = np.random.default_rng(seed).integers(6, 62, shape)
    placement = ensure_io_pins_placed(placement)
    placement.save(directory / "top.def", force=True)
    return cp.route(placement)


def time_def(directory, options, rng, text=None):
    """Time top.def, or `text`, with its sections and the Liberty files in a random order."""
    text = text or (directory / "top.def").read_text()
    sections = r"(?ms)^((?:COMPONENTS|PINS|NETS) .*?^END \w+\n|(?:^ROW [^\n]*\n)+)"
    header, *parts, ending = re.split(sections, text)
    (directory / "shuffled.def").write_text(
        header + "".join(rng.sample(parts, len(parts))) + ending
    )
    options = options | {"liberty": rng.sample(options["liberty"], 2)}
    return cp.route(cp.load_design(directory / "shuffled.def", **options).placement()).slacks


def assert_equal_slacks(slacks, worst, total):
    assert (slacks.worst, slacks.total) == pytest.approx((worst, total), rel=2e-4, abs=2e-4)


@pytest.mark.parametrize("seed", range(12))
def test_verilog_and_saved_def_match_brute_force_slack(tmp_path, seed):
    rng = random.Random(seed)
    modules = random_netlists.make_modules(rng)
    options = write_inputs(tmp_path, rng, modules, is_basic_syntax=False)
    routed = route_verilog(tmp_path, options, seed)
    design = routed.routes.placement.design
    pins = zip(design.pin_node, design.pin_net, design.library_data.circuit.pins, strict=True)
    lengths = {design.names[n]: routed.routes.net_lengths[net] for n, net, p in pins if p == "Y"}
    slacks = random_netlists.compute_slacks(modules[-1], lengths)
    expected = min(slacks), sum(min(slack, 0) for slack in slacks)
    assert_equal_slacks(routed.slacks, *expected)
    assert_equal_slacks(time_def(tmp_path, options, rng), *expected)

    pin_times = time_routes(routed.routes, every_pin=True).pins
    endpoint_slacks = pin_times.slack[pin_times.is_endpoint & np.isfinite(pin_times.slack)]
    assert sorted(endpoint_slacks) == pytest.approx(sorted(slacks), rel=2e-4, abs=2e-4)


def list_hierarchical_objects(module, prefix=""):
    """Return queries for the wires, instances and module ports whose names need no escapes."""
    queries = []
    for statement_type, name, connections in module.statements:
        for bit in (bit for bits in connections.values() for bit in bits if bit not in (0, 1)):
            if re.fullmatch(r"\D\d+", bit[0]):
                index = "" if bit[1] is None else f"[{bit[1]}]"
                queries.append(f"get_nets {{{prefix}{bit[0]}{index}}}")
        if statement_type != "assign" and re.fullmatch(r"\D\d+", name):
            ports = [port for port in connections if re.fullmatch(r"[A-Z]|\D\d+", port)]
            queries += [f"get_pins {prefix}{name}/{port}" for port in ports]
            if isinstance(statement_type, random_netlists.Module):
                queries += list_hierarchical_objects(statement_type, f"{prefix}{name}/")
    return queries


@pytest.mark.parametrize("seed", range(100, 112))
def test_hierarchical_sdc_matches_standalone_opensta(tmp_path, seed):
    rng = random.Random(seed)
    # Standalone OpenSTA before 3.0 cannot constrain an IO pin with a slash in its name.
    names = [name for name in random_netlists.ESCAPED_NAMES if "/" not in name]
    modules = random_netlists.make_modules(rng, top_escaped_names=names)
    queries = list_hierarchical_objects(modules[-1])
    sdc = SDC + "".join(
        f"set_max_delay {rng.random():.3f} -through [{query}]\n"
        for query in rng.sample(queries, min(len(queries), 4))
    )
    options = write_inputs(tmp_path, rng, modules, is_basic_syntax=True, sdc=sdc)
    options["wire_rc"] = 0.02, 0.2
    routed = route_verilog(tmp_path, options, seed)
    routed.save_spef(tmp_path / "top.spef")
    expected = timing_fixtures.run_standalone_opensta(tmp_path, ["a.lib", "b.lib"])
    assert_equal_slacks(routed.slacks, *expected)
    assert_equal_slacks(time_def(tmp_path, options, rng), *expected)


@pytest.mark.parametrize("seed", range(200, 208))
def test_def_without_hierarchy_records_gives_same_slack(tmp_path, seed):
    rng = random.Random(seed)
    options = write_inputs(tmp_path, rng, random_netlists.make_modules(rng), is_basic_syntax=True)
    verilog = (tmp_path / "top.v").read_text()
    # Only the records say which constant a wire has.
    (tmp_path / "top.v").write_text(re.sub("1'b[01]", "floating", verilog))
    options["wire_rc"] = 0.02, 0.2
    expected = route_verilog(tmp_path, options, seed).slacks
    text = re.sub(r"(?m)^#.*\n", "", (tmp_path / "top.def").read_text())
    assert_equal_slacks(time_def(tmp_path, options, rng, text), expected.worst, expected.total)
