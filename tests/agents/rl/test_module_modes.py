"""Evaluation mode for rollouts, and training mode for gradients."""

import copy

import gymnasium as gym
import pytest
import torch
from torch import nn

import chipplace_agents as ca
import chipplace_env as cp


class NoisyPolicy(ca.Policy):
    observes = ("grid",)

    def __init__(self):
        super().__init__()
        layers = nn.Flatten(), nn.Linear(32, 32), nn.BatchNorm1d(32), nn.Dropout(0.5)
        self.layers = nn.Sequential(*layers, nn.Linear(32, 16))

    def forward(self, observation):
        assert self.training == torch.is_grad_enabled()
        logits = self.layers(observation["grid"])
        return logits, logits.mean(dim=1)


class NoisyPlacementNetwork(ca.PlacementNetwork):
    def __init__(self):
        super().__init__(width=16)
        nn.init.normal_(self.head.weight, std=0.1)
        self.noise = nn.Sequential(nn.BatchNorm1d(16), nn.Dropout(0.5))

    def embed(self, graph):
        return self.noise(super().embed(graph))


parametrize_network_class = pytest.mark.parametrize(
    "network_class", [NoisyPolicy, NoisyPlacementNetwork]
)


@torch.no_grad()
def run_reference_episode(network):
    """Return the actions and the cost of the deterministic episode, without using the learners."""
    network = copy.deepcopy(network).cpu().eval()
    env = gym.make("MacroPlace-v0", observe=[*network.observes, "action_mask"])
    observation, info = env.reset()
    actions = []
    terminated = False
    while not terminated:
        logits = network({key: torch.as_tensor(rows[None]) for key, rows in observation.items()})[0]
        logits[0, info["action_mask"] == 0] = -torch.inf
        actions.append(logits.argmax().item())
        observation, _, terminated, _, info = env.step(actions[-1])
    return actions, info["cost"]


@parametrize_network_class
@pytest.mark.parametrize("learner_class", [ca.Pretrained, ca.Reinforce, ca.PPO])
def test_deterministic_episode_uses_evaluation_mode(learner_class, network_class):
    network = network_class()
    expected_cost = run_reference_episode(network)[1]
    for seed in range(3):
        cost = learner_class(network).run("tutorial", seconds=0, seed=seed).cost
        assert cost == pytest.approx(expected_cost)
    assert network.training


@parametrize_network_class
@pytest.mark.parametrize("learner_class", [ca.Reinforce, ca.PPO])
def test_updates_use_training_mode(learner_class, network_class):
    agent = learner_class(network_class().eval())
    result = agent.run("tutorial", evaluations=200)
    (batch_norm,) = (
        module for module in agent.network.modules() if isinstance(module, nn.BatchNorm1d)
    )
    assert batch_norm.num_batches_tracked > 0
    assert result.figures["policy_cost"] == pytest.approx(run_reference_episode(agent.network)[1])


def test_sampling_leaves_batch_statistics_unchanged():
    agent = ca.Pretrained(NoisyPolicy())
    agent.run("tutorial", evaluations=300)
    assert agent.network.layers[2].num_batches_tracked == 0


def test_actor_uses_evaluation_mode():
    network = NoisyPlacementNetwork()
    actor = ca.Actor(cp.Problem("tutorial"), network)
    env = gym.make("MacroPlace-v0")
    observation = env.reset()[0]
    for expected_action in run_reference_episode(network)[0]:
        assert actor(observation) == expected_action
        observation = env.step(expected_action)[0]
    assert network.training


def test_module_as_policy_function_uses_evaluation_mode():
    class FirstLegalCell(nn.Module):
        def forward(self, observation, mask):
            assert not self.training
            return mask.argmax()

    policy = FirstLegalCell()
    policy.frozen = nn.Dropout().eval()
    ca.place("tutorial", policy, seconds=0)
    assert policy.training
    assert not policy.frozen.training


@parametrize_network_class
def test_pretraining_with_dropout_resumes_to_same_weights(tmp_path, monkeypatch, network_class):
    def interrupt_halfway(progress, _):
        if progress == 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr("chipplace_agents.rl.pretraining.CHECKPOINT_SECONDS", 0)
    options = {"updates": 4, "network": network_class, "device": "cpu"}
    expected = ca.pretrain(["tutorial"], tmp_path / "a", **options)
    with pytest.raises(KeyboardInterrupt):
        ca.pretrain(["tutorial"], tmp_path / "b", on_progress=interrupt_halfway, **options)
    resumed = ca.pretrain(["tutorial"], tmp_path / "b", **options)
    assert resumed.read_bytes() == expected.read_bytes()
