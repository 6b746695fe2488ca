"""Dataset export, tested against the installed Minari: `make test-integrations`."""

import os
import re
import resource
import signal
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import minari
import numpy as np
import pytest

import chipplace_agents as ca
import chipplace_env as cp
from support import format_fixtures, reference_implementation


@pytest.fixture(autouse=True)
def datasets_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("env_id", ["MacroPlace-v0", "MacroRefine-v0"])
def test_data_collector_records_infos(env_id):
    env = gym.make(env_id, design="soc-8", objective="proxy")
    env = minari.DataCollector(env, record_infos=True)
    final_infos = [reference_implementation.run_random_episode(env, seed)[1] for seed in range(2)]
    env.reset(options={"minari_autoseed": False})
    for episode, info in zip(env.create_dataset("custom/random-v0"), final_infos, strict=True):
        assert episode.infos["action_mask"][np.arange(8), episode.actions].all()
        assert episode.infos["density"][-1] == info["density"] < np.inf


def test_dataset_replays_in_recovered_environment(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = format_fixtures.write_files(tmp_path / "design", format_fixtures.BLOCKS)
    relative_path = Path(files["design"]).relative_to(tmp_path)
    command = ["dataset", "soc-8", relative_path]
    command += ["--agents", "anneal", "greedy", "--name", "custom/two-v0"]
    assert cli(*command, "--seeds", "2", "--evaluations", "300")["episodes"] == 8
    assert "exists" in cli(*command, expect_error=True)
    monkeypatch.chdir("/")
    dataset = minari.load_dataset("custom/two-v0")
    env = dataset.recover_environment()
    episode_metadata = list(dataset.storage.get_episode_metadata(range(8)))
    agent_labels = [metadata["agent"] for metadata in episode_metadata]
    assert agent_labels == ["anneal", "anneal", "greedy", "greedy"] * 2
    for episode, metadata in zip(dataset, episode_metadata, strict=True):
        assert env.reset(options=metadata["options"])[1]["design"] == metadata["design"]
        assert [env.step(action)[1] for action in episode.actions] == episode.rewards.tolist()
        placement = env.unwrapped.placement()
        expected_wirelength = reference_implementation.compute_wirelength(
            placement.design, placement.centre, placement.orientation
        )
        assert not episode.infos["illegal_actions"].any()
        assert episode.terminations[-1]
        assert episode.infos["wirelength"][-1] == pytest.approx(expected_wirelength)


def test_grid_placement_with_flips_is_recorded_exactly():
    problem = cp.Problem("soc-12", orientation="action")
    budget = {"evaluations": 5000, "cores": 1}
    (episode,) = ca.make_dataset([problem], ["anneal-grid"], "flips-v0", seeds=1, **budget)
    expected_cost = ca.place(problem, "anneal-grid", **budget).cost
    assert episode.infos["cost"][-1] == pytest.approx(expected_cost)
    with pytest.raises(cp.ChipplaceError, match="name must have the form"):
        ca.make_dataset([problem], ["greedy"], "../elsewhere")


def test_cloned_policy_outperforms_greedy():
    example = Path(__file__).parents[2] / "examples/integrations/minari_cloning.py"
    output = subprocess.check_output([sys.executable, example], text=True)
    print(output)
    greedy, untrained, cloned, _ = map(float, re.findall(r"\d+", output))
    assert cloned < 0.97 * min(greedy, untrained)


DATASET_COMMAND = [sys.executable, "-m", "chipplace_agents.cli", "dataset", "soc-10"]
DATASET_COMMAND += ["--agents", "greedy", "--evaluations", "1", "--name", "custom/retry-v0"]


def make_small_dataset(**options):
    return ca.make_dataset(["soc-8"], ["greedy"], "custom/retry-v0", seeds=2, seconds=0, **options)


@pytest.mark.parametrize("max_file_bytes", [100, 400_000, 1_000_000])
def test_failed_write_leaves_no_files(tmp_path, max_file_bytes):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    result = subprocess.run(
        [*DATASET_COMMAND, "--seeds", "6"],
        capture_output=True,
        text=True,
        preexec_fn=limit_file_size,
    )
    assert result.returncode == 1
    assert "cannot write the dataset custom/retry-v0" in result.stderr
    assert "File too large" in result.stderr
    assert not list((tmp_path / "datasets").iterdir())
    assert make_small_dataset().total_episodes == 2


def test_make_dataset_rejects_reserved_name_before_any_run():
    def start_second_job(*_):
        with pytest.raises(cp.ChipplaceError, match="in use by another job"):
            make_small_dataset(on_progress=lambda *_: 1 / 0)

    assert make_small_dataset(on_progress=start_second_job).total_episodes == 2
    assert list(minari.list_local_datasets()) == ["custom/retry-v0"]


def test_sigterm_while_writing_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "chipplace_agents.minari_export._record_episode",
        lambda *_: os.kill(os.getpid(), signal.SIGTERM),
    )
    with pytest.raises(KeyboardInterrupt):
        make_small_dataset()
    assert not list((tmp_path / "datasets").iterdir())


def test_dataset_name_is_reusable_after_sigkill(tmp_path):
    code = """
import os, chipplace_agents as ca, chipplace_agents.minari_export as minari_export
minari_export._record_episode = lambda *_: os.kill(os.getpid(), 9)
ca.make_dataset(["soc-8"], ["greedy"], "custom/retry-v0", seconds=0)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    assert not minari.list_local_datasets()
    assert make_small_dataset().total_episodes == 2
    assert [path.name for path in (tmp_path / "datasets").iterdir()] == ["custom"]
