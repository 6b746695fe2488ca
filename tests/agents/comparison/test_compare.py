"""`compare`: its results, output files, custom agents and resumption."""

import csv
import json
import os
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

import chipplace_env as cp
from chipplace_agents import Agent, compare
from chipplace_agents.search.annealing.agents import Anneal


def test_results_match_saved_placements_and_resume(tmp_path):
    options = {"out": tmp_path, "seeds": 2, "evaluations": 500}
    results = compare(["tutorial", "soc-8"], ["cluster", "anneal"], **options)
    assert results == json.loads((tmp_path / "results.json").read_text())
    for run in results["runs"]:
        design = cp.load_design(run["design"].removesuffix("-0"))
        score = cp.evaluate(design, cp.load_placement(design, tmp_path / run["placement"]))
        assert score.legal
        assert score.wirelength == run["cost"]
    assert results["summary"][0]["gap"] == pytest.approx(152.991474 / 109.194254 - 1)
    low, high = sorted(run["cost"] for run in results["runs"][-2:])
    statistics = [results["summary"][-1][key] for key in ("mean", "spread", "best")]
    assert low < high
    assert statistics == pytest.approx([(low + high) / 2, (high - low) / 2**0.5, low])

    (tmp_path / results["runs"][3]["placement"]).unlink()
    resumed = compare(["tutorial", "soc-8"], ["cluster", "anneal"], **options)
    run_pairs = list(zip(results["runs"], resumed["runs"], strict=True))
    assert [index for index, (old, new) in enumerate(run_pairs) if old != new] == [3]
    assert all(old["cost"] == new["cost"] for old, new in run_pairs)
    changed_grid_results = compare(["soc-8"], ["cluster"], grid=40, **options)
    assert "grid 40 x 40" in changed_grid_results["runs"][0]["protocol"]


def test_agent_crash_does_not_affect_other_runs(tmp_path):
    class ExitingAgent(Agent):
        def solve(self, run):
            os._exit(9)

    agents = {
        "exits": ExitingAgent(),
        "raises": lambda observation, mask: 1 / 0,
        "first": lambda observation, mask: mask.argmax(),
    }
    results = compare(["tutorial"], agents, out=tmp_path, seeds=1, seconds=0, jobs=1)
    exit_run, exception_run, successful_run = results["runs"]
    assert "process died" in exit_run["error"]
    assert "ZeroDivisionError" in exception_run["error"]
    assert successful_run["legal"]


def test_compare_command_imports_policy_from_working_directory(cli, tmp_path, monkeypatch):
    code = """
def select_last_action(observation, mask):
    print("debug output")
    return mask.nonzero()[0][-1]
"""
    (tmp_path / "custom_policies.py").write_text(code)
    monkeypatch.chdir(tmp_path)
    agent = "custom_policies:select_last_action"
    options = ["--seeds", 1, "--seconds", 0, "--out", "out"]
    results = cli("compare", "tutorial", "--agents", "greedy", agent, *options)
    assert [run["agent"] for run in results["runs"]] == ["greedy", agent]
    expected_cost = cli("place", "tutorial", "--agent", agent, "--seconds", 0)["cost"]
    assert results["runs"][1]["cost"] == expected_cost


def test_names_are_escaped_in_paths_html_and_csv(tmp_path):
    names = ["<script>alert(1)</script>", "=1+1", r"$x$ $\nonsense{$", "../up"]
    design = cp.make_design((4, 4), [(r"$\x{$", 1, 1), ("<b>", 1, 1)], [[0, 1]])
    designs = [replace(design, name=name) for name in names]
    output_directory = tmp_path / "out"
    compare(designs, dict.fromkeys(names[:3], "cluster"), out=output_directory, seeds=1, seconds=0)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]

    tags = []
    texts = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((output_directory / "report.html").read_text(encoding="utf-8"))
    assert "script" not in dict(tags)
    assert set(names) <= set(map(str.strip, texts))
    sources = [attributes["src"] for _, attributes in tags if "src" in attributes]
    assert len(sources) == 9
    assert all(source.startswith("data:image/png") for source in sources)
    with (output_directory / "results.csv").open(newline="") as stream:
        assert {row["agent"] for row in csv.DictReader(stream)} == {names[0], "'=1+1", names[2]}


def test_compare_runs_agent_from_script_without_main_guard(tmp_path):
    script = """
import chipplace_agents as ca, chipplace_env as cp
class ScriptAgent(ca.Agent):
    def solve(self, run):
        run.report(ca.place(cp.load_design("tutorial"), "cluster", seconds=0).placement)
print(ca.compare(["tutorial"], [ScriptAgent()], out="out", seeds=1, seconds=0)["runs"][0]["cost"])
"""
    (tmp_path / "script.py").write_text(script)
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path)
    assert float(output) == pytest.approx(152.991474)


def test_changed_agent_with_same_label_is_rerun(tmp_path):
    def make_policy(index):
        return lambda observation, mask: mask.nonzero()[0][index % mask.sum()]

    def run_agent(agent):
        results = compare(["tutorial"], {"custom": agent}, out=tmp_path, seeds=1, seconds=0)
        return results["runs"][0]

    original_run = run_agent(make_policy(0))
    changed_run = run_agent(make_policy(5))
    assert original_run["cost"] != changed_run["cost"]
    assert run_agent(make_policy(0)) == original_run
    grid_run = run_agent(Anneal(on_grid=True))
    continuous_run = run_agent(Anneal(on_grid=False))
    assert grid_run["protocol"] != continuous_run["protocol"]


@pytest.mark.parametrize("suffix", [".pl", ".json"])
def test_run_with_truncated_file_is_repeated(tmp_path, suffix):
    design = cp.generators.soc(5, clusters=3, ports=0)
    design = design.with_netlist(centre=np.ones((8, 2)))
    options = {"out": tmp_path, "seeds": 1, "seconds": 0}
    (original_run,) = compare([design], ["greedy"], **options)["runs"]
    path = (tmp_path / original_run["placement"]).with_suffix(suffix)
    text = path.read_text()
    truncation_index = text.index("c0" if suffix == ".pl" else "curve")
    path.write_text(text[:truncation_index])
    (repeated_run,) = compare([design], ["greedy"], **options)["runs"]
    assert repeated_run["cost"] == original_run["cost"]
    assert repeated_run["seconds"] != original_run["seconds"]
