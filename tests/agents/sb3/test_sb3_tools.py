"""Compatibility with Stable-Baselines3's wrappers, saving, callbacks and evaluation."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common import callbacks, vec_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

import chipplace_agents as ca
from chipplace_agents.networks.design_graph import GRAPH_KEYS
from chipplace_env import ChipplaceError

ENV_ID = "chipplace_env:MacroPlace-v0"
POLICIES = {
    "placement_policy": {"policy": ca.PlacementPolicy},
    "multi_input_policy": {
        "policy": "MultiInputPolicy",
        "policy_kwargs": {"features_extractor_class": ca.GNNExtractor},
    },
}
parametrize_policy = pytest.mark.parametrize("policy", POLICIES.values(), ids=POLICIES)


def make_strict_env(env_count=2):
    """Return a VecEnv that raises an error on an illegal action."""
    return ca.make_sb3_vec_env(num_envs=env_count, on_illegal="raise")


@parametrize_policy
@pytest.mark.parametrize(
    ("wrap_env", "expected_hint"),
    [
        (vec_env.VecNormalize, "norm_obs=False"),
        (lambda env: vec_env.VecNormalize(env, norm_obs_keys=["edge_index"]), "norm_obs=False"),
        (lambda env: vec_env.VecFrameStack(env, 2), "do not stack frames"),
    ],
)
def test_wrapper_that_corrupts_graph_is_rejected(policy, wrap_env, expected_hint):
    with pytest.raises(ChipplaceError, match=expected_hint):
        MaskablePPO(env=wrap_env(make_strict_env()), n_steps=32, **policy).learn(1)


@parametrize_policy
@pytest.mark.parametrize(
    "make_env",
    [
        lambda: vec_env.VecNormalize(make_strict_env(), norm_obs=False),
        lambda: vec_env.VecCheckNan(make_strict_env(), raise_exception=True),
        lambda: make_vec_env(ENV_ID, 2, env_kwargs={"on_illegal": "raise"}),
    ],
)
def test_policy_trains_under_compatible_wrappers(policy, make_env):
    model = MaskablePPO(env=make_env(), n_steps=32, n_epochs=1, **policy).learn(64)
    assert [episode["l"] for episode in model.ep_info_buffer] == [16] * 4
    assert all(parameter.isfinite().all() for parameter in model.policy.parameters())


@pytest.mark.parametrize("model_class", [MaskablePPO, ca.PlacementPPO])
def test_saved_model_resumes_training_on_single_env(tmp_path, model_class):
    original = ca.make_ppo(num_envs=4, seed=0).learn(256)
    original.save(tmp_path / "model")
    model = model_class.load(tmp_path / "model", env=gym.make(ENV_ID, on_illegal="raise"))
    torch.testing.assert_close(model.policy.state_dict(), original.policy.state_dict())
    trained_weight = model.learn(128).policy.network.actor.weight
    assert trained_weight.isfinite().all()
    assert not torch.equal(trained_weight, original.policy.network.actor.weight)


@pytest.mark.parametrize("reset", [True, False])
def test_entropy_schedule_restarts_on_each_learn_call(tmp_path, monkeypatch, reset):
    ca.make_ppo(num_envs=4, seed=0).learn(256).save(tmp_path / "model")
    model = ca.PlacementPPO.load(tmp_path / "model", env=make_strict_env(4))
    targets = []

    def record_target(_entropy, target_entropy, *_):
        targets.append(target_entropy / model.initial_entropy)
        return 0

    monkeypatch.setattr("chipplace_agents.rl.advantages.compute_entropy_coefficient", record_target)
    model.learn(512, reset_num_timesteps=reset)
    assert targets == pytest.approx([0.75, 0.5, 0.25, 0])


def test_callbacks_and_evaluation_respect_action_mask(tmp_path):
    model = ca.make_ppo(num_envs=4, seed=0, ppo_kwargs={"tensorboard_log": str(tmp_path)})
    options = {"eval_freq": 32, "n_eval_episodes": 1, "verbose": 0}
    eval_callbacks = [
        callback_class(make_strict_env(1), **options)
        for callback_class in (callbacks.EvalCallback, MaskableEvalCallback)
    ]
    model.learn(128, [*eval_callbacks, callbacks.CheckpointCallback(32, str(tmp_path))])
    assert eval_callbacks[0].last_mean_reward == eval_callbacks[1].last_mean_reward < -100
    assert ca.load_weights(tmp_path / "rl_model_128_steps.zip")
    assert list(tmp_path.rglob("*tfevents*"))
    assert evaluate_policy(model, make_strict_env(1), 1)[0] < -100
    with pytest.raises(ChipplaceError, match="predict needs action_masks"):
        maskless_model = ca.make_ppo(num_envs=1, observe=["current", "grid", *GRAPH_KEYS])
        evaluate_policy(maskless_model, maskless_model.get_env())


def test_policy_saves_and_loads_without_model(tmp_path):
    policy = ca.make_ppo(num_envs=4, seed=0).learn(128).policy
    policy.save(tmp_path / "policy")
    loaded = ca.PlacementPolicy.load(tmp_path / "policy")
    torch.testing.assert_close(loaded.state_dict(), policy.state_dict())


def test_reset_options_apply_per_environment():
    env = ca.make_sb3_vec_env(["planted-4", "planted-9"], 3, seed=0)
    for design_indices in ([0, 1, 1], [1, 0, 0]):
        env.set_options([{"design": index} for index in design_indices])
        macro_counts = env.reset()["node_mask"].sum(axis=1)
        assert macro_counts.tolist() == np.take([4, 9], design_indices).tolist()
    env.set_options([{}, {"desing": 1}, {}])
    with pytest.raises(ChipplaceError, match="'desing'"):
        env.reset()
    with pytest.raises(ChipplaceError, match="shared by all sub-environments"):
        env.set_attr("render_mode", None, indices=0)


def test_video_recorder_writes_video(tmp_path):
    env = ca.make_sb3_vec_env(num_envs=2, render_mode="rgb_array")
    env = vec_env.VecVideoRecorder(env, str(tmp_path), lambda step: step == 0, video_length=3)
    env.reset()
    for action in range(5):
        env.step(np.full(2, action))
    env.close()
    assert next(tmp_path.glob("*.mp4")).stat().st_size > 1000
