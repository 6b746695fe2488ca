"""Timing analysis and the timing objective, through the real OpenSTA."""

import gzip
import json
import subprocess

import gymnasium as gym
import numpy as np
import pytest
from click.testing import CliRunner

import chipplace_env as cp
from chipplace_agents import compare, place
from chipplace_agents.cli import main
from chipplace_env import ChipplaceError
from chipplace_env.core.io_pin_placement import ensure_io_pins_placed
from chipplace_env.timing.delay_model import calibrate_delay_model, compute_net_lengths
from support import reference_implementation, timing_fixtures
from support.timing_fixtures import BASE_DELAY, DELAY_PER_FEMTOFARAD, format_inverter_chain

pytestmark = timing_fixtures.needs_opensta


def make_random_placement(design, seed=0):
    placement = design.placement()
    rng = np.random.default_rng(seed)
    placement.centre[design.macros] = 60, 50.1
    placement.centre[design.floating] = rng.uniform(5, 45, (len(design.floating), 2))
    return ensure_io_pins_placed(placement)


def compute_expected_slack(placement, period=0.2):
    """Return the slack of `out` from the HPWLs, which suffice as no net has over three pins."""
    lengths = dict(zip(placement.design.net_names, compute_net_lengths(placement), strict=True))
    path_length = sum(lengths[net] for net in ("u/logic", "bus[3]", "odd.name", "copy"))
    return period - 4 * BASE_DELAY - DELAY_PER_FEMTOFARAD * (3 + 0.2 * path_length)


def test_slack_matches_closed_form_for_verilog_and_def(tmp_path):
    options = timing_fixtures.write_design_files(tmp_path)
    design = cp.load_design(**options)
    placement = make_random_placement(design)
    routed = cp.route(placement)
    expected_slack = compute_expected_slack(placement)
    assert routed.figures()["wns"] == pytest.approx(expected_slack, abs=2e-3)
    assert routed.figures()["tns"] == pytest.approx(2 * expected_slack, abs=4e-3)
    _, path_pins = routed.slacks.paths[0]
    path_nodes = list(dict.fromkeys(design.names[node] for node in design.pin_node[path_pins]))
    assert path_nodes[:5] == ["in[1]", r"u/first\[0\]", r"u/a\/b", "ram", "last"]

    placement.save(tmp_path / "out.def", force=True)
    def_design = cp.load_design(**options | {"design": tmp_path / "out.def", "canvas": None})
    def_metrics = cp.route(def_design.placement()).figures()
    assert def_metrics["tns"] == pytest.approx(2 * expected_slack, abs=4e-3)


def test_wns_and_tns_are_zero_when_timing_is_met(tmp_path):
    placement = make_random_placement(
        cp.load_design(**timing_fixtures.write_design_files(tmp_path, period=5))
    )
    metrics = cp.route(placement).figures()
    assert metrics["wns"] == metrics["tns"] == 0
    assert metrics["worst_slack"] == pytest.approx(compute_expected_slack(placement, 5), abs=2e-3)


def test_saved_spef_gives_same_tns_in_standalone_opensta(tmp_path):
    directory = tmp_path / "a [b] $c"
    directory.mkdir()
    options = timing_fixtures.write_design_files(directory, wire_rc=(0.05, 0.2))
    make_random_placement(cp.load_design(**options)).save(directory / "out.def", force=True)
    (directory / "cells.lib.gz").write_bytes(gzip.compress(timing_fixtures.LIBERTY.encode()))
    file_options = {
        "lef": "lib.lef",
        "liberty": "cells.lib.gz",
        "sdc": "top.sdc",
        "spef": "out.spef",
        "picture": "out.png",
    }
    arguments = ["route", str(directory / "top.v"), str(directory / "out.def")]
    for option, name in file_options.items():
        arguments += [f"--{option}", str(directory / name)]
    arguments += ["--canvas", "4,4,104,104", "--wire-rc", "0.05,0.2", "--json"]
    result = CliRunner().invoke(main, arguments)
    (directory / "standalone.tcl").write_text(
        "read_liberty cells.lib\nread_verilog top.v\nlink_design top\nread_sdc top.sdc\n"
        "read_spef out.spef\nreport_tns -digits 5\n"
    )
    command = ["sta", "-no_splash", "-exit", "standalone.tcl"]
    report = subprocess.check_output(command, cwd=directory, text=True).split()
    assert report[0] == "tns"
    assert (directory / "out.png").stat().st_size
    assert json.loads(result.stdout)["tns"] == pytest.approx(float(report[-1]), abs=1e-4)


@pytest.mark.parametrize(
    ("replacements", "expected_message"),
    [
        ({"cells_lib": timing_fixtures.LIBERTY[:900]}, "cells.lib: .*line 16"),
        ({"cells_lib": ""}, "cells.lib: "),
        (
            {"cells_lib": timing_fixtures.LIBERTY.replace("(MEM)", "(ROM)")},
            "MEM.*Liberty file missing",
        ),
        ({"top_sdc": "create_clok -period 1\n"}, "top.sdc: .*create_clok"),
        ({"top_sdc": "create_clock -name c -period 1 [get_ports nothing]\n"}, "top.sdc: .*nothing"),
        ({"top_sdc": "\n"}, "no constrained path.*top.sdc"),
        ({"top_sdc": "while 1 {}\n"}, "time limit of 1 s"),
    ],
)
def test_opensta_failure_raises_error(tmp_path, replacements, expected_message):
    options = timing_fixtures.write_design_files(tmp_path, **replacements)
    with pytest.raises(ChipplaceError, match=expected_message):
        cp.route(make_random_placement(cp.load_design(**options)), time_limit=1)


def test_missing_opensta_error_names_install_command(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    options = timing_fixtures.write_design_files(tmp_path)
    with pytest.raises(ChipplaceError, match="apt install opensta"):
        cp.Problem(**options, objective="timing")
    untimed_design = cp.load_design(**timing_fixtures.remove_timing_options(options))
    assert cp.route(make_random_placement(untimed_design)).routes.overflow == 0


def test_delay_model_is_exact_at_reference_and_accurate_elsewhere(tmp_path):
    options = timing_fixtures.write_design_files(
        tmp_path, format_inverter_chain(40, 20), period=1.5
    )
    design = cp.load_design(**options)
    model = calibrate_delay_model(make_random_placement(design))
    for seed, tolerance in ((0, 1e-4), (1, 0.1), (2, 0.1)):
        placement = make_random_placement(design, seed)
        predicted_tns = np.minimum(model.compute_slacks(compute_net_lengths(placement)), 0).sum()
        assert predicted_tns == pytest.approx(cp.route(placement).slacks.total, rel=tolerance)


def test_timing_objective_improves_tns_over_wirelength_objective(tmp_path):
    verilog = format_inverter_chain(150, 30)
    options = timing_fixtures.write_design_files(tmp_path, verilog, period=5.2, wire_rc=(0, 1))
    baseline = place(cp.Problem(**options, objective="wirelength"), evaluations=5000)
    result = place(cp.Problem(**options, objective="timing"), evaluations=5000)
    assert 0.9 * cp.route(baseline.placement).slacks.total < cp.route(result.placement).slacks.total
    terms = result.score.terms
    assert terms["timing"] == pytest.approx(result.score.proxy + terms["lateness"])


@pytest.mark.parametrize(
    ("cell_count", "agents"), [(10, ("anneal", "alopex", "greedy")), (2100, ("anneal",))]
)
def test_environment_and_agents_accept_timing_objective(tmp_path, cell_count, agents):
    options = timing_fixtures.write_design_files(
        tmp_path, format_inverter_chain(5, cell_count), period=0.5
    )
    problem = cp.Problem(**options, objective=cp.Timing(timing=2))
    _, info = reference_implementation.run_random_episode(gym.make("MacroPlace-v0", design=problem))
    assert info["cost"] == pytest.approx(info["proxy"] + 2 * info["lateness"])
    assert info["lateness"] > 0
    for agent in agents:
        assert place(problem, agent, evaluations=50).score.cells_legal


def test_compare_routes_and_times_each_result(tmp_path):
    options = timing_fixtures.write_design_files(tmp_path)
    output_directory = tmp_path / "out"
    settings = {"out": output_directory, "seeds": 1, "evaluations": 5}
    results = compare([cp.Problem(**options)], ["greedy"], route=True, **settings)
    (run,) = results["runs"]
    placement = cp.load_placement(cp.load_design(**options), output_directory / run["placement"])
    metrics = cp.route(placement).figures()
    assert metrics.items() <= run.items()
    assert results["summary"][0]["tns"] == metrics["tns"] < 0
    assert "routed length" in (output_directory / "report.html").read_text()
