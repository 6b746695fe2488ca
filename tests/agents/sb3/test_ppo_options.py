"""Stable-Baselines3's options, passed through `ppo_kwargs`."""

import tempfile

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import chipplace_agents as ca


@pytest.mark.parametrize(("evaluations", "update_count"), [(20, 0), (200, 3)])
def test_tensorboard_log_records_updates_and_final_rollout(tmp_path, evaluations, update_count):
    agent = ca.PPO(num_envs=32, ppo_kwargs={"tensorboard_log": str(tmp_path)})
    agent.run("tutorial", evaluations=evaluations)
    log = EventAccumulator(str(tmp_path / "MaskablePPO_1")).Reload()
    assert len(log.Scalars("time/fps")) == update_count + 1
    if update_count:
        assert len(log.Scalars("train/value_loss")) == update_count
        assert all(-300 < event.value < -100 for event in log.Scalars("rollout/ep_rew_mean"))


@pytest.mark.parametrize("verbose", [0, 1])
def test_verbose_controls_output_and_creates_no_log_directory(
    tmp_path, monkeypatch, capsys, verbose
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    ca.PPO(ppo_kwargs={"verbose": verbose}).run("tutorial", evaluations=100)
    assert ("ep_rew_mean" in capsys.readouterr().out) == bool(verbose)
    assert not list(tmp_path.glob("SB3*"))


def test_ppo_kwargs_override_seed_and_device():
    overridden = ca.make_ppo(num_envs=2, seed=0, ppo_kwargs={"seed": 3, "device": "cpu"})
    expected = ca.make_ppo(num_envs=2, seed=3, device="cpu")
    torch.testing.assert_close(overridden.policy.state_dict(), expected.policy.state_dict())
