"""`compare(route=True)` reports the routes and slacks of the current inputs."""

import json

import pytest

import chipplace_env as cp
from chipplace_agents import compare
from chipplace_agents.comparison import run_records
from chipplace_env.io.locking import lock_output_directory
from support import timing_fixtures
from support.small_chip import LEF, SDC, VERILOG, save_def, write_files

pytestmark = timing_fixtures.needs_opensta


def run_comparison(options, output_directory, route=True):
    settings = {"seeds": 1, "evaluations": 1, "jobs": 1, "route": route}
    return compare([cp.Problem(**options)], ["greedy"], out=output_directory, **settings)["runs"][0]


def test_routing_metrics_are_reused_until_inputs_change(tmp_path, monkeypatch):
    routed_placements = []

    def record_route_call(placement):
        routed_placements.append(placement)
        return cp.route(placement)

    monkeypatch.setattr(run_records, "route", record_route_call)
    files = {"top_sdc": SDC + "source extra.sdc\n"}
    options = write_files(tmp_path, **files)
    output_directory = tmp_path / "out"
    (tmp_path / "extra.sdc").write_text("")
    first = run_comparison(options, output_directory)
    assert run_comparison(options, output_directory) == first
    assert len(routed_placements) == 1

    (tmp_path / "extra.sdc").write_text("set_clock_uncertainty 0.5 clock\n")
    second = run_comparison(options, output_directory)
    assert second["wns"] == pytest.approx(first["wns"] - 0.5, abs=1e-5)

    # A whitespace change does not invalidate the metrics.
    write_files(tmp_path, **files, top_v=VERILOG.replace("INV u3 (.A(a[1])", "INV u3 (.A(a[1] )"))
    assert run_comparison(options, output_directory) == second
    assert len(routed_placements) == 2

    obstruction = "OBS LAYER m2 ; RECT 0 0 9 8 ; END\nEND UP\n"
    write_files(tmp_path, **files, cells_lef=LEF.replace("END UP\n", obstruction))
    third = run_comparison(options, output_directory)
    assert len(routed_placements) == 3
    assert third["seconds"] == first["seconds"]


def test_slack_is_recomputed_after_master_change(tmp_path):
    slow_master = LEF[LEF.index("MACRO INV") : LEF.index("MACRO NAND")].replace("INV", "SLOW")
    options = write_files(tmp_path, cells_lef=LEF + slow_master)
    liberty = options["liberty"][0].read_text().replace("INV", "SLOW").replace('"0.1, ', '"3.1, ')
    (tmp_path / "slow.lib").write_text(liberty.replace("NAND", "UNUSED"))
    options["liberty"].append(tmp_path / "slow.lib")
    before = run_comparison(options, tmp_path / "out")
    options["design"].write_text(VERILOG.replace("INV u3", "SLOW u3"))
    after = run_comparison(options, tmp_path / "out")
    assert after["seconds"] == before["seconds"]
    assert after["wns"] < -2.8 < before["wns"]


def test_invalid_sdc_is_rejected_before_any_run(tmp_path):
    options = write_files(tmp_path, top_sdc=SDC.replace("get_ports clock", "get_ports clk"))
    with pytest.raises(cp.ChipplaceError, match="'clk' not found"):
        run_comparison(options, tmp_path / "out")
    assert not list((tmp_path / "out").glob("runs/*"))


def test_timing_failure_preserves_placement_cost(tmp_path, monkeypatch):
    monkeypatch.setattr(run_records, "route", lambda placement: cp.route(placement, time_limit=0))
    run = run_comparison(write_files(tmp_path), tmp_path / "out")
    assert "time limit" in run["error"]
    assert run["cost"] > 0
    assert json.loads((tmp_path / "out/results.json").read_text())["runs"] == [run]


def test_fixed_macro_violation_does_not_fail_run(tmp_path):
    def add_macro_outside_die(text):
        text = text.replace("+ FIXED", "+ PLACED")
        return text.replace("COMPONENTS 5 ;", "COMPONENTS 6 ;\n- far UP + FIXED ( 900000 0 ) N ;")

    run = run_comparison(save_def(write_files(tmp_path), add_macro_outside_die), tmp_path / "out")
    assert "error" not in run
    assert run["legal"] is False


def test_compare_rejects_locked_output_directory(tmp_path):
    with (
        lock_output_directory(tmp_path / "out"),
        pytest.raises(cp.ChipplaceError, match="in use by another job"),
    ):
        run_comparison(write_files(tmp_path), tmp_path / "out", route=False)
