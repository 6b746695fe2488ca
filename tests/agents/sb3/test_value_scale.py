"""The learned value scale, under unmodified MaskablePPO."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from torch.nn.functional import mse_loss

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.sb3.value_scale import ValueScale


class ConstantCritic(ca.Policy):
    observes = ("grid",)

    def __init__(self, value):
        super().__init__()
        self.value = torch.nn.Parameter(torch.tensor(value))

    def forward(self, observation):
        logits = -5 * observation["grid"][:, 1].flatten(1)
        return logits, self.value.expand(len(logits))


def make_model(problem, value, reward_scale=1.0, **options):
    env = gym.make(
        "MacroPlace-v0", design=problem, reward="dense", observe=["grid"], reward_scale=reward_scale
    )
    options["policy_kwargs"] = {"network": ConstantCritic(value)}
    return MaskablePPO(ca.PlacementPolicy, env, gamma=1, n_steps=128, seed=0, **options)


@pytest.mark.parametrize(
    ("reward_scale", "vf_coef"), [(1e-5, 0.5), (1.0, 0.01), (1.0, 20.0), (1e7, 0.5)]
)
def test_values_reach_returns_of_any_magnitude(reward_scale, vf_coef):
    options = {"vf_coef": vf_coef, "gae_lambda": 1.0, "batch_size": 16, "n_epochs": 20}
    buffer = make_model("tutorial", -0.5, reward_scale, **options).learn(128 * 8).rollout_buffer
    assert buffer.values.mean() == pytest.approx(buffer.returns.mean(), rel=0.25)


@pytest.mark.parametrize("value", [-1.0, -1000.0])
@pytest.mark.parametrize("gae_lambda", [0.0, 0.95])
def test_bootstrapping_from_frozen_critic_does_not_diverge(value, gae_lambda):
    problem = cp.Problem("planted-64")
    options = {"vf_coef": 0.0, "gae_lambda": gae_lambda, "batch_size": 8, "n_epochs": 1}
    buffer = make_model(problem, value, **options).learn(128 * 20).rollout_buffer
    assert np.abs(buffer.values).max() < 2 * problem.upper_bound


@pytest.mark.parametrize("scale", [1e-12, 5e4, 1e12])
def test_gradient_matches_normalized_loss(scale):
    value_scale = ValueScale()
    value_scale.exponent.data = ValueScale.convert_scale(torch.tensor(scale))
    values = torch.tensor([-0.2, -0.5], requires_grad=True)
    normalized_returns = torch.tensor([-0.6, -0.8])
    scaled_values = value_scale(values)
    torch.testing.assert_close(scaled_values, scale * values, rtol=1e-5, atol=0)
    actual = torch.autograd.grad(mse_loss(scale * normalized_returns, scaled_values), values)
    expected = torch.autograd.grad(mse_loss(normalized_returns, values), values)
    torch.testing.assert_close(actual, expected, rtol=1e-4, atol=0)


def test_policy_has_a_plain_optimizer_with_one_learning_rate():
    env = gym.make("MacroPlace-v0", design="soc-12", reward="dense")
    policy = MaskablePPO(ca.PlacementPolicy, env, gamma=1, n_steps=64, n_epochs=1).learn(64).policy
    assert type(policy.optimizer) is torch.optim.Adam
    (group,) = policy.optimizer.param_groups
    assert len(group["params"]) == len(list(policy.parameters()))
    assert group["lr"] == 3e-4
    assert not policy.optimizer._optimizer_step_pre_hooks
    assert not any(parameter._backward_hooks for parameter in policy.parameters())


def test_make_ppo_trains_critic_without_changing_the_value_scale(tmp_path):
    model = ca.make_ppo("soc-12", num_envs=4, seed=0, grid=32).learn(300)
    model.save(tmp_path / "model")
    model = type(model).load(tmp_path / "model", env=model.env).learn(300)
    assert model.policy.network.critic.weight.any()
    assert model.policy.value_scale.scale == 1
