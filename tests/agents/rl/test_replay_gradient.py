"""REINFORCE's gradient for a user's module, which is computed one minibatch at a time."""

import numpy as np
import pytest
import torch

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.rl import policy_rollouts
from chipplace_agents.rollouts.episode_spec import EpisodeSpec


class ConvolutionalPolicy(ca.Policy):
    observes = ("grid",)

    def __init__(self):
        super().__init__()
        self.first = torch.nn.Conv2d(2, 8, 3, padding=1)
        self.second = torch.nn.Conv2d(8, 1, 1)
        self.unused = torch.nn.Parameter(torch.zeros(1))

    def forward(self, observation):
        logits = self.second(self.first(observation["grid"]).tanh()).flatten(1)
        return logits, logits.new_zeros(len(logits))


def make_scenario_spec(scenario) -> EpisodeSpec:
    if scenario == "place":
        return EpisodeSpec(cp.Problem("tutorial"))
    problem = cp.Problem("soc-8", grid=16)  # On this grid, random episodes can be infeasible.
    start = ca.place(problem, "random", seconds=0).placement if scenario == "refine" else None
    return EpisodeSpec(problem, start, passes=2)


@pytest.mark.parametrize("minibatch_rows", [1, 18, 2048])
@pytest.mark.parametrize("scenario", ["place", "refine", "infeasible"])
def test_gradient_matches_single_autograd_graph_over_all_steps(
    monkeypatch, scenario, minibatch_rows
):
    monkeypatch.setattr(policy_rollouts, "_MAX_MINIBATCH_ROWS", minibatch_rows)
    episode_spec = make_scenario_spec(scenario)
    policy = ConvolutionalPolicy()
    rollouts = policy_rollouts.make_policy_rollouts(policy, episode_spec, 6)
    batch = rollouts.collect_batch(policy, np.random.default_rng(0))
    assert np.isinf(batch.cost).any() == (scenario == "infeasible")

    env = episode_spec.make_envs(6, ["grid"])
    observation, info = episode_spec.reset_envs(env)
    log_probs = []
    for actions in batch.action:
        logits = policy({"grid": torch.as_tensor(observation["grid"])})[0]
        logits = logits.masked_fill(torch.as_tensor(info["action_mask"] == 0), -1e8)
        log_probs.append(logits.log_softmax(dim=1)[range(6), actions])
        observation, *_, info = env.step(actions)
    expected = torch.stack(log_probs)
    advantages = torch.randn(batch.action.shape)
    torch.testing.assert_close(batch.log_prob, expected)
    actual_gradient, expected_gradient = (
        torch.autograd.grad(log_prob, list(policy.parameters()), advantages, allow_unused=True)
        for log_prob in (batch.log_prob, expected)
    )
    torch.testing.assert_close(actual_gradient, expected_gradient, atol=1e-4, rtol=1e-4)


class ActivationCounter:
    """Measures the peak size in bytes of the tensors that autograd saves."""

    def __init__(self):
        self.live_bytes = self.peak_bytes = 0

    def pack_tensor(self, tensor):
        self.live_bytes += tensor.nbytes
        self.peak_bytes = max(self.peak_bytes, self.live_bytes)
        return SavedTensor(self, tensor.detach())


class SavedTensor:
    def __init__(self, counter, tensor):
        self.counter = counter
        self.tensor = tensor

    def __del__(self):
        self.counter.live_bytes -= self.tensor.nbytes


@pytest.mark.parametrize("learner", ["reinforce", "pretrain"])
def test_activation_memory_does_not_grow_with_episode_length(tmp_path, learner):
    def measure_peak_bytes(design):
        problem = cp.Problem(design, grid=96)
        counter = ActivationCounter()
        with torch.autograd.graph.saved_tensors_hooks(
            counter.pack_tensor, lambda saved: saved.tensor
        ):
            if learner == "reinforce":
                ca.Reinforce(network=ConvolutionalPolicy, episodes=12).run(problem, evaluations=12)
            else:
                ca.pretrain([problem], tmp_path / design, updates=1, network=ConvolutionalPolicy)
        return counter.peak_bytes

    assert 1e6 < measure_peak_bytes("soc-32") < 1.1 * measure_peak_bytes("soc-8")
