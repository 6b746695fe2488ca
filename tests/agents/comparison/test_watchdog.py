"""`compare` enforces the same rules on every agent, and isolates each agent's failures."""

import json
import os
import select
import subprocess
import sys
import threading
import time

import cloudpickle
import numpy as np
import pytest

import chipplace_agents as ca
import chipplace_env as cp


class CallbackAgent(ca.Agent):
    """Calls `on_prepare` in `prepare`. `solve` reports a legal placement, then calls `on_solve`."""

    def __init__(self, on_solve, on_prepare=lambda: None):
        self.on_solve = on_solve
        self.on_prepare = on_prepare

    def prepare(self, problem):
        self.on_prepare()

    def solve(self, run):
        run.report(run.problem.grid.compute_centres(run.problem.grid.pack_first_fit(np.arange(8))))
        self.on_solve(run)


def collect_errors(output_directory, behaviors, **budget):
    """Compare `behaviors`, CallbackAgents or `on_solve` functions by label, with greedy.

    Check that greedy succeeds and that failed runs have no statistics. Return each behavior's
    error message, which is empty if its run succeeded.
    """
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    agents = {
        label: behavior if isinstance(behavior, CallbackAgent) else CallbackAgent(behavior)
        for label, behavior in behaviors.items()
    }
    agents["greedy"] = "greedy"
    results = ca.compare(["soc-8"], agents, out=output_directory, seeds=1, **budget)
    *runs, greedy_run = results["runs"]
    assert greedy_run["legal"]
    assert (output_directory / "report.html").exists()
    for run, row in zip(runs, results["summary"], strict=False):
        assert ("error" in run) == ("mean" not in row)
    return {run["agent"]: run.get("error", "") for run in runs}


def test_time_budget_is_enforced(tmp_path):
    def extend_budget(run):
        run.max_seconds = 1e9
        while run.progress < 1:
            run.spend(1)

    behaviors = {
        "sleeps": lambda run: time.sleep(1e6),
        "extends budget": extend_budget,
        "holds GIL": lambda run: 9**9**9,
    }
    errors = collect_errors(tmp_path, behaviors, seconds=0.2)
    assert all("exceeded its budget of 0.2 s" in error for error in errors.values())


def test_evaluation_budget_is_enforced(tmp_path):
    behaviors = {
        "spends": lambda run: [run.spend(1) for _ in range(10**9)],
        "reports": lambda run: [run.report(run.best) for _ in range(10**9)],
        "sleeps in solve": lambda run: time.sleep(1e6),
        "sleeps in prepare": CallbackAgent(None, lambda: time.sleep(1e6)),
    }
    errors = collect_errors(tmp_path, behaviors, evaluations=50, patience=2)
    expected_error = "the agent exceeded its budget of 50 evaluations"
    assert errors["spends"] == errors["reports"] == expected_error
    assert "timed out" in errors["sleeps in solve"]
    assert "`prepare` took over 4 s" in errors["sleeps in prepare"]


def test_rule_violation_fails_only_violating_run(tmp_path):
    def shift_off_grid(run):
        centres = run.best.centre[:8] + 0.01
        run.best_cost = np.inf
        run.report(centres)

    def flip_macro(run):
        run.best.orientation[0] = 1

    def overlap_macros(run):
        run.best.centre[:8] = 99

    behaviors_by_message = {
        "left the grid": shift_off_grid,
        "flipped a macro": flip_macro,
        "run.best must be a Placement": lambda run: setattr(run, "best", 3),
        "run.best is not legal": overlap_macros,
        "run.figures must hold numbers": lambda run: run.figures.update(note="fast"),
        "SystemExit": lambda run: sys.exit(0),
        "process died": lambda run: os.abort(),
        "cannot be sent": CallbackAgent(threading.Lock()),
    }
    errors = collect_errors(tmp_path, behaviors_by_message, seconds=0)
    for expected_message, error in errors.items():
        assert expected_message in error


def test_side_effects_are_tolerated_and_metrics_cannot_be_overwritten(tmp_path):
    def overwrite_metrics(run):
        run.best_cost = 1.0
        run.best_cost_history = []
        run.figures.update(loss=np.float32(0.5), cost=1, wirelength=1, seed=7, error=0)
        run.spend(np.int64(1))

    def cause_side_effects(run):
        os.write(1, b"noise")
        os.chdir("/")
        threading.Thread(target=time.sleep, args=(1e6,)).start()
        assert sys.stdin.read() == ""

    behaviors = {"overwrites": overwrite_metrics, "side effects": cause_side_effects}
    assert collect_errors(tmp_path, behaviors, seconds=0) == {"overwrites": "", "side effects": ""}
    overwriting_run, reference_run, _ = json.loads((tmp_path / "results.json").read_text())["runs"]
    assert overwriting_run["cost"] == overwriting_run["wirelength"] == reference_run["cost"] > 1
    assert (overwriting_run["loss"], overwriting_run["seed"]) == (0.5, 0)


def test_agent_subprocess_is_killed_after_run(tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)

    def start_subprocess(run):
        command = [sys.executable, "-c", "import time; time.sleep(100)"]
        subprocess.Popen(command, stdout=fifo.open("w"))

    errors = collect_errors(tmp_path / "out", {"subprocess": start_subprocess}, seconds=0)
    assert errors == {"subprocess": ""}
    # The reader reaches the end of the FIFO only when the subprocess has exited.
    assert select.select([reader], [], [], 20)[0]
    assert os.read(reader, 1) == b""


def test_compare_exits_without_psutil_or_external_programs(tmp_path):
    code = (
        "import sys; sys.modules['psutil'] = None; import chipplace_agents as ca; "
        "ca.compare(['tutorial'], ['cluster'], out='out', seeds=1, seconds=0)"
    )
    environment = os.environ | {"PATH": ""}
    subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, timeout=300, check=True
    )
    assert (tmp_path / "out/results.csv").exists()


def test_compare_rejects_load_options_with_problem_instance(tmp_path):
    with pytest.raises(cp.ChipplaceError, match="halo cannot be used with an existing Problem"):
        ca.compare([cp.Problem("soc-8")], ["greedy"], out=tmp_path, halo=2)


def test_objective_term_with_reserved_name_gets_prefix(tmp_path):
    class ReservedNameObjective(cp.Wirelength):
        def terms(self, placement):
            return {"score": 7.0, "steps": 0.5}

    objective = ReservedNameObjective()
    ca.compare(["tutorial"], ["greedy"], seeds=1, seconds=0, objective=objective, out=tmp_path)
    (run,) = json.loads((tmp_path / "results.json").read_text())["runs"]
    assert (run["term_score"], run["term_steps"], run["steps"]) == (7, 0.5, 16)
