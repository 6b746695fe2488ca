"""Weights, checkpoints and comparisons that version 0.1.0 saved open and compute what they did."""

import json
import shutil
from pathlib import Path

import pytest

import chipplace_agents as ca
import chipplace_env as cp

DIRECTORY = Path(__file__).with_name("v0_1")
WEIGHTS_PATH = DIRECTORY / "weights.safetensors"
TRAINING_DESIGNS = ["tutorial", "soc-8"]


def select_first_cell(observation, mask):
    return mask.argmax()


select_first_cell.__name__ = "first_cell"  # its label in the stored comparison


@pytest.mark.parametrize(
    ("file_name", "design", "expected_cost"),
    [("weights.safetensors", "soc-12", 7244.327273), ("ppo.zip", "tutorial", 115.635462)],
)
def test_weights_reproduce_deterministic_episode(file_name, design, expected_cost):
    result = ca.Pretrained(DIRECTORY / file_name).run(design, seconds=0)
    assert result.cost == pytest.approx(expected_cost)


def test_checkpoint_resumes_to_expected_weights(tmp_path, monkeypatch):
    # These are the values with which 0.1.0 trained.
    monkeypatch.setattr("chipplace_agents.rl.pretraining_stages.TARGET_ENTROPY", 0)
    monkeypatch.setattr("chipplace_agents.rl.pretraining_stages.INFEASIBILITY_WEIGHT", 1)
    output_directory = shutil.copytree(DIRECTORY / "train", tmp_path / "train")
    messages = []
    options = {"weights": WEIGHTS_PATH, "grid": 40, "cores": 1}
    options["on_progress"] = lambda _, message: messages.append(message)
    path = ca.pretrain(TRAINING_DESIGNS, output_directory, updates=6, **options)
    assert messages == ["update 4", "update 5", "update 6"]
    head_weight = ca.load_weights(path).head.weight
    assert head_weight.abs().sum().item() == pytest.approx(1.37675, rel=1e-3)


def test_checkpoint_rejects_other_initial_weights(tmp_path):
    output_directory = shutil.copytree(DIRECTORY / "train", tmp_path / "train")
    other_network = ca.PlacementNetwork(**ca.load_weights(WEIGHTS_PATH).config)
    with pytest.raises(cp.ChipplaceError, match="other starting weights"):
        ca.pretrain(TRAINING_DESIGNS, output_directory, updates=6, weights=other_network, grid=40)


def test_comparison_resumes_without_repeating_runs(tmp_path):
    output_directory = shutil.copytree(DIRECTORY / "comparison", tmp_path / "comparison")
    stored_runs = [json.loads(path.read_text()) for path in output_directory.glob("runs/*.json")]
    designs = ["tutorial", cp.Problem("soc-8", objective="proxy", grid=40)]
    agents = ["cluster", "anneal", select_first_cell]
    results = ca.compare(designs, agents, out=output_directory, seeds=1, evaluations=200)
    stored_costs = {run["seconds"]: run["cost"] for run in stored_runs}
    resumed_costs = {run["seconds"]: run["cost"] for run in results["runs"]}
    assert len(stored_costs) == 6
    assert resumed_costs == pytest.approx(stored_costs)


def test_resumed_comparison_identifies_runs_by_content_hash(tmp_path):
    output_directory = shutil.copytree(DIRECTORY / "comparison", tmp_path / "comparison")
    options = {"out": output_directory, "seeds": 1, "evaluations": 200}

    def select_last_cell(observation, mask):
        return mask.nonzero()[0][-1]

    select_last_cell.__name__ = select_first_cell.__name__
    stored_run, new_run = (
        ca.compare(["tutorial"], [policy], **options)["runs"][0]
        for policy in (select_first_cell, select_last_cell)
    )
    assert "b4362a18c1" in stored_run["placement"]
    assert "b4362a18c1" not in new_run["placement"]


def test_comparison_without_initial_placement_repeats_stored_run(tmp_path):
    output_directory = shutil.copytree(DIRECTORY / "comparison", tmp_path / "comparison")
    options = {"out": output_directory, "seeds": 1, "evaluations": 200, "initial_placement": "none"}
    (run,) = ca.compare(["tutorial"], [select_first_cell], **options)["runs"]
    assert "b4362a18c1" not in run["placement"]
    assert run["protocol"].endswith("no initial placement in the observation")
