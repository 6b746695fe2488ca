"""The entropy of the compiled action distribution, against torch's dense Categorical."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from torch.distributions import Categorical

import chipplace_agents as ca
from chipplace_agents.networks.dense_distribution import compute_masked_logits
from chipplace_agents.networks.entropy import compute_entropy_gradient
from chipplace_agents.sb3 import compiled_distribution


@pytest.mark.parametrize("logit_scale", [0.01, 1, 30, 1e4])
@pytest.mark.parametrize("allowed_flips", [(1,), (1, 1, 1, 1), (1, 1, 0, 0), (1, 0, 1, 0)])
def test_gradient_kernel_matches_autograd(allowed_flips, logit_scale):
    rng = np.random.default_rng(0)
    mirror_count = min(len(allowed_flips), 2)
    free_cells = rng.random((50, 1, 5 * 7)) < np.linspace(0, 1, 50)[:, None, None]
    mask = (free_cells * np.array(allowed_flips)[:, None]).reshape(50, -1).astype(np.int8)
    logit_parameters = rng.normal(size=(50, mirror_count * (7 + 5) + 2))
    logit_parameters[:, :-1] *= logit_scale
    wires = [rng.random((50, mirror_count, count)) for count in (7, 5)]
    actual = compute_entropy_gradient(logit_parameters, mask, *wires)

    tensor = torch.tensor(logit_parameters, requires_grad=True)
    logits = compute_masked_logits(tensor, *map(torch.from_numpy, (mask, *wires)))
    Categorical(logits=logits).entropy().sum().backward()
    np.testing.assert_allclose(actual, tensor.grad, atol=1e-4)


def make_maskable_ppo(**options):
    options["learning_rate"] = 1e-3
    env = gym.make("MacroPlace-v0", design="soc-8", grid=16, reward="dense")
    return MaskablePPO(
        ca.PlacementPolicy,
        env,
        gamma=1,
        n_steps=128,
        seed=0,
        policy_kwargs={"network": "planner"},
        **options,
    )


def make_placement_ppo(**options):
    options["learning_rate"] = 1e-2
    return ca.make_ppo("soc-8", grid=16, num_envs=2, seed=0, network="planner", ppo_kwargs=options)


@pytest.mark.parametrize("make_model", [make_maskable_ppo, make_placement_ppo])
def test_ent_coef_increases_entropy(make_model):
    """The network is the planner, because the untrained GNN has the maximum entropy already."""
    observation = gym.make_vec("MacroPlace-v0", design="soc-8", grid=16).reset()[0]

    def train_and_measure_entropy(ent_coef):
        network = make_model(ent_coef=ent_coef).learn(384).policy.network.cpu()
        logits = network({key: torch.as_tensor(rows) for key, rows in observation.items()})[0]
        return Categorical(logits=logits).entropy().item()

    assert train_and_measure_entropy(10.0) > train_and_measure_entropy(0.0) + 0.5


def test_zero_ent_coef_skips_gradient_kernel(monkeypatch):
    monkeypatch.setattr(compiled_distribution, "compute_entropy_gradient", lambda *_: 1 / 0)
    make_placement_ppo(ent_coef=0.0).learn(1)
    with pytest.raises(ZeroDivisionError):
        make_placement_ppo(ent_coef=0.1).learn(1)
