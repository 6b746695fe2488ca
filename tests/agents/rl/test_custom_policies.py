"""Training, saving and comparing a user-defined torch module."""

import sys

import cloudpickle
import gymnasium as gym
import pytest
import torch
from sb3_contrib import MaskablePPO

import chipplace_agents as ca
import chipplace_env as cp

DESIGN = cp.generators.planted(6, 1)
UNTRAINED_COST_BOUND = 1.3 * DESIGN.best_known  # Untrained policies are above it, trained below.


class TabularPolicy(torch.nn.Module):
    """One logit per macro and grid cell. It does not apply the action mask."""

    def __init__(self):
        super().__init__()
        self.logits = torch.nn.Parameter(torch.zeros(6, 6))
        self.values = torch.nn.Parameter(torch.zeros(6, 1))

    def forward(self, observation):
        current = observation["current"][:, 0].long()
        return 20 * self.logits[current], self.values[current]


@pytest.mark.parametrize(
    ("learner_class", "options"), [(ca.Reinforce, {"episodes": 16}), (ca.PPO, {})]
)
def test_custom_policy_reaches_optimum_and_reloads(tmp_path, learner_class, options):
    agent = learner_class(network=TabularPolicy, **options)
    assert agent.run(DESIGN, seconds=0).figures["policy_cost"] > UNTRAINED_COST_BOUND
    assert agent.run(DESIGN, evaluations=8000).figures["policy_cost"] == DESIGN.best_known
    weights_path = tmp_path / "table.safetensors"
    ca.save_weights(agent.network, weights_path)
    assert ca.Pretrained(weights_path).run(DESIGN, seconds=0).cost == DESIGN.best_known


def test_custom_policy_trains_with_unmodified_maskable_ppo():
    env = gym.make("MacroPlace-v0", design=DESIGN, reward="dense", on_illegal="raise")
    options = {"gamma": 1, "n_steps": 512, "seed": 0, "policy_kwargs": {"network": TabularPolicy}}
    network = MaskablePPO(ca.PlacementPolicy, env, **options).learn(12_000).policy.network
    assert ca.Pretrained(network).run(DESIGN, seconds=0).cost < UNTRAINED_COST_BOUND


def test_custom_policy_supports_pretrain_and_compare(tmp_path):
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    weights_path = ca.pretrain([DESIGN], tmp_path, updates=60, network=TabularPolicy)
    results = ca.compare(
        [DESIGN], {"table": ca.Pretrained(weights_path)}, out=tmp_path, seeds=1, seconds=0
    )
    assert results["runs"][0]["cost"] < UNTRAINED_COST_BOUND


@pytest.mark.parametrize("make_output", [lambda logits: logits, lambda logits: (logits, None)])
def test_policy_without_values_raises_error(make_output):
    class LogitsOnlyPolicy(TabularPolicy):
        def forward(self, observation):
            return make_output(super().forward(observation)[0])

    expected_message = r"LogitsOnlyPolicy must return logits of shape \(1, 6\)"
    with pytest.raises(cp.ChipplaceError, match=expected_message):
        ca.Reinforce(network=LogitsOnlyPolicy).run(DESIGN, seconds=0)


def test_learners_apply_batch_size_and_learning_rate_options():
    reinforce = ca.Reinforce(network=TabularPolicy, learning_rate=0, episodes=5)
    assert len(reinforce.run(DESIGN, evaluations=50).training) == 11
    assert not reinforce.network.logits.any()
    ppo = ca.PPO(network=TabularPolicy, num_envs=2, ppo_kwargs={"learning_rate": 0})
    assert len(ppo.run(DESIGN, evaluations=50).training) == 26
    assert not ppo.network.logits.any()
