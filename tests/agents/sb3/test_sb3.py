"""PlacementPolicy, GNNExtractor and make_ppo under Stable-Baselines3."""

import io
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

import chipplace_agents as ca
from chipplace_env import ChipplaceError
from support import reference_implementation

V0_1_MODEL_PATH = Path(__file__).parents[2] / "stored_data/v0_1/ppo.zip"


def test_gnn_extractor_trains_in_multi_input_policy():
    options = {"policy_kwargs": {"features_extractor_class": ca.GNNExtractor}, "n_steps": 64}
    model = MaskablePPO(
        "MultiInputPolicy", gym.make("MacroPlace-v0", on_illegal="raise"), **options
    )
    layer = model.policy.features_extractor.encoder.layers[0]
    initial_weight = layer.weight.clone()
    model.learn(64)
    assert layer.weight.isfinite().all()
    assert not torch.equal(initial_weight, layer.weight)


def test_placement_policy_transfers_to_larger_grid_and_reloads(tmp_path):
    small = MaskablePPO(ca.PlacementPolicy, gym.make("MacroPlace-v0"), n_steps=64).learn(64)
    large = ca.make_ppo(["soc-12", "soc-20"], grid=224, num_envs=2, seed=0, on_illegal="raise")
    large.policy.load_state_dict(small.policy.state_dict())
    large.learn(1).save(tmp_path / "model.zip")
    loaded = MaskablePPO.load(tmp_path / "model.zip")
    env = gym.make("MacroPlace-v0", design=["soc-12", "soc-20"], grid=224)
    observation, info = env.reset(seed=0)
    expected_action, loaded_action = (
        model.predict(observation, action_masks=info["action_mask"], deterministic=True)[0]
        for model in (large, loaded)
    )
    assert loaded_action == expected_action
    assert info["action_mask"][expected_action]


class LeftBiasedNetwork(ca.PlacementNetwork):
    """A subclass that overrides only `study`, and adds a constructor argument and a parameter."""

    def __init__(self, strength):
        super().__init__(width=8)
        self.strength = torch.nn.Parameter(torch.tensor(strength))

    def study(self, graph, shape, *arguments, **options):
        slope = torch.cat([torch.arange(shape.cols), torch.zeros(shape.rows + 2)])
        encoding = super().study(graph, shape, *arguments, **options)
        return encoding._replace(
            base_parameters=encoding.base_parameters
            - self.strength * slope.to(encoding.base_parameters)
        )


@pytest.mark.parametrize("argument_name", ["weights", "network"])
def test_make_ppo_trains_and_saves_custom_network(tmp_path, argument_name):
    network = LeftBiasedNetwork(500.0)
    model = ca.make_ppo(num_envs=4, seed=0, **{argument_name: network})
    observation, info = gym.make("MacroPlace-v0").reset()
    actions = [model.predict(observation, action_masks=info["action_mask"])[0] for _ in range(20)]
    columns = {int(action) % 4 for action in actions}
    assert columns == {0}
    model.learn(256).save(tmp_path / "model.zip")
    trained = model.policy.network
    assert type(trained) is LeftBiasedNetwork
    assert trained.head.weight.any()
    assert not network.head.weight.any()
    ca.save_weights(trained, tmp_path / "weights.safetensors")
    for loaded in (
        ca.load_weights(tmp_path / "weights.safetensors"),
        ca.load_weights(tmp_path / "model.zip"),
        MaskablePPO.load(tmp_path / "model.zip").policy.network,
    ):
        assert type(loaded) is LeftBiasedNetwork
        torch.testing.assert_close(loaded.state_dict(), trained.state_dict(), check_device=False)


def test_make_ppo_trains_custom_extractor():
    class OccupancyExtractor(BaseFeaturesExtractor):
        def __init__(self, space, width):
            super().__init__(space, width)
            self.layer = torch.nn.Linear(16, width)

        def forward(self, observation):
            return self.layer(observation["grid"][:, 0].flatten(1))

    policy_kwargs = {
        "features_extractor_class": OccupancyExtractor,
        "features_extractor_kwargs": {"width": 5},
    }
    model = ca.make_ppo(num_envs=4, seed=0, ppo_kwargs={"policy_kwargs": policy_kwargs})
    layer = model.policy.features_extractor.layer
    initial_weight = layer.weight.clone()
    model.learn(256)
    assert layer.out_features == 5
    assert not torch.equal(initial_weight, layer.weight)
    observation = model.policy.obs_to_tensor(gym.make("MacroPlace-v0").reset()[0])[0]
    action = torch.tensor([3], device=model.device)
    model.policy.get_distribution(observation).log_prob(action).backward(inputs=[layer.bias])
    assert layer.bias.grad.any()
    with pytest.raises(ChipplaceError, match="does not support net_arch"):
        ca.make_ppo(ppo_kwargs={"policy_kwargs": {"net_arch": [8]}})


def test_ppo_advantages_have_zero_mean_per_macro(monkeypatch):
    monkeypatch.setattr(MaskablePPO, "train", lambda model: None)
    model = ca.make_ppo(num_envs=8, seed=0).learn(1)
    advantages = model.rollout_buffer.advantages.reshape(2, 16, 8)  # episodes, macros, envs
    assert np.abs(advantages.mean(axis=(0, 2))).max() < 1e-3 * advantages.std()


@pytest.mark.parametrize("scale", [1e-3, 1e3])
def test_make_ppo_scales_returns_to_unit_magnitude(scale):
    design = reference_implementation.make_random_design(7, scale=scale)
    model = ca.make_ppo(design, num_envs=4, grid=32, seed=0).learn(1)
    buffer = model.rollout_buffer
    assert -4 < buffer.rewards.sum() / buffer.episode_starts.sum() < -0.4


def load_v0_1_state_dict():
    content = zipfile.ZipFile(V0_1_MODEL_PATH).read("policy.pth")
    return torch.load(io.BytesIO(content), weights_only=True)


def test_v0_1_policy_loads_with_critic_and_trains():
    state_dict = load_v0_1_state_dict()
    model = ca.make_ppo(num_envs=1)
    model.policy.load_state_dict(state_dict)
    network = model.policy.network
    assert torch.equal(network.critic[0].weight.cpu(), state_dict["critic.0.weight"])
    assert torch.equal(network.head.weight.cpu(), state_dict["network.head.weight"])
    model.learn(1)
    assert not torch.equal(network.head.weight.cpu(), state_dict["network.head.weight"])


def test_v0_1_policy_keeps_wire_map_disabled():
    state_dict = load_v0_1_state_dict()
    options = {"policy_kwargs": {"network": {"wire_map": False}}}
    policy = MaskablePPO(ca.PlacementPolicy, gym.make("MacroPlace-v0"), **options).policy
    policy.load_state_dict(state_dict)
    assert policy.network.config["static"]
    assert not policy.network.config["wire_map"]
