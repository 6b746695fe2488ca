"""Subprocesses and their temporary files end with the job that started them."""

import os
import signal
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

import chipplace_agents as ca
from chipplace_agents.cli import precompilation
from chipplace_agents.comparison.workers import run_tasks_on_ray

COMPARISON_SCRIPT = """
import os, signal, sys, tempfile, time
import chipplace_agents as ca

signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal_number = int(sys.argv[1])

class TemporaryFileAgent(ca.Agent):
    def solve(self, run):
        tempfile.mkstemp(prefix="netlist")
        print("created", flush=True)
        if signal_number:
            os.kill(os.getppid(), signal_number)
        time.sleep(1000)

seconds = 1000 if signal_number else 0.1
ca.compare(["tutorial"], [TemporaryFileAgent], out="out", seeds=1, seconds=seconds)
"""


@pytest.mark.parametrize("signal_number", [0, signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_killed_worker_leaves_no_temporary_file(tmp_path, signal_number):
    """With no signal, the worker is killed for exceeding its budget."""
    temporary_directory = tmp_path / "temporary"
    temporary_directory.mkdir()
    result = subprocess.run(  # It returns when the worker, which shares stderr, has ended too.
        [sys.executable, "-c", COMPARISON_SCRIPT, str(int(signal_number))],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(temporary_directory)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert "created" in result.stderr
    assert not list(temporary_directory.iterdir())


def test_closing_ray_outcomes_cancels_unfinished_tasks(monkeypatch):
    ray = MagicMock()
    ray.nodes.return_value = [{"Resources": {"CPU": 1}}]
    ray.remote.return_value = lambda _: SimpleNamespace(remote=lambda task, cores: task)
    ray.wait.return_value = ["second"], []
    monkeypatch.setitem(sys.modules, "ray", ray)
    outcomes = run_tasks_on_ray(["first", "second", "third"], "address", cores=1)
    assert next(outcomes)[0] == 1
    outcomes.close()
    assert [call.args for call in ray.cancel.call_args_list] == [("first",), ("third",)]


def test_precompilation_subprocess_exits_when_stdin_closes():
    code = f"""
import time, {precompilation.__name__} as precompilation
precompilation.compile_annealing_kernels = lambda objective: time.sleep(1000)
precompilation.run_subprocess("wirelength")
"""
    result = subprocess.run(
        [sys.executable, "-c", code], input=b"", capture_output=True, timeout=600
    )
    assert (result.returncode, result.stderr) == (1, b"")


def test_empty_ray_address_is_recorded_as_cluster(tmp_path, monkeypatch):
    def fail_tasks(tasks, address, cores):
        yield from enumerate([{"error": "failed"}] * len(tasks))

    monkeypatch.setattr("chipplace_agents.comparison.runner.run_tasks_on_ray", fail_tasks)
    results = ca.compare(["tutorial"], ["greedy"], seeds=1, seconds=0, out=tmp_path, ray="")
    assert results["settings"]["machine"] == "a Ray cluster"
