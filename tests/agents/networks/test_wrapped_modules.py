"""Weights of compiled, data-parallel and weight-tied networks."""

import json

import gymnasium as gym
import pytest
import safetensors.torch
import torch
from sb3_contrib import MaskablePPO

import chipplace_agents as ca
from chipplace_env import ChipplaceError
from chipplace_env.envs.engine.features import NODE_FEATURES


class TiedPolicy(ca.Policy):
    observes = ("grid",)

    def __init__(self, gain=1.0, compile_layer=False):
        super().__init__()
        first = torch.nn.Linear(16, 16)
        self.second = torch.nn.Linear(16, 16)
        self.second.weight = first.weight
        self.gain = gain
        self.first = compile_eagerly(first) if compile_layer else first

    def forward(self, observation):
        logits = self.gain * self.second(self.first(observation["grid"][:, 1].flatten(1)))
        return logits, logits.mean(dim=1)


def compile_eagerly(module):
    return torch.compile(module, backend="eager")


def assert_same_parameters(actual, expected):
    torch.testing.assert_close(
        list(actual.parameters()), list(expected.parameters()), rtol=0, atol=0, check_device=False
    )


NETWORK_FACTORIES = {
    "unwrapped": lambda: TiedPolicy(2.0),
    "compiled": lambda: compile_eagerly(TiedPolicy(2.0)),
    "compiled layer": lambda: TiedPolicy(2.0, compile_layer=True),
    "data parallel": lambda: torch.nn.DataParallel(compile_eagerly(TiedPolicy(2.0))),
}


@pytest.mark.parametrize("make_network", NETWORK_FACTORIES.values(), ids=NETWORK_FACTORIES)
def test_weights_load_into_any_wrapper_and_stay_tied(tmp_path, make_network):
    saved = make_network()
    path = tmp_path / "weights.safetensors"
    ca.save_weights(saved, path)
    loaded = ca.load_weights(path)
    assert type(loaded) is TiedPolicy
    assert loaded.gain == 2
    assert loaded.first.weight is loaded.second.weight
    for target in (None, TiedPolicy, *(factory() for factory in NETWORK_FACTORIES.values())):
        assert_same_parameters(ca.load_weights(path, target), saved)


@pytest.mark.parametrize("learner_class", [ca.Reinforce, ca.PPO])
def test_compiled_network_trains_like_unwrapped_network(tmp_path, learner_class):
    network = TiedPolicy()
    unwrapped = learner_class(network=network)
    compiled = learner_class(network=compile_eagerly(network))
    for agent in (unwrapped, compiled):
        agent.run("tutorial", evaluations=160)
    ca.save_weights(compiled.network, tmp_path / "weights.safetensors")
    assert not torch.equal(unwrapped.network.first.weight.cpu(), network.first.weight)
    assert_same_parameters(ca.load_weights(tmp_path / "weights.safetensors"), unwrapped.network)


def test_compiled_placement_network_uses_compiled_rollouts():
    network = ca.PlacementNetwork(width=8)
    unwrapped, compiled = (
        ca.Reinforce(weights, "cpu").run("soc-8", evaluations=200, cores=1)
        for weights in (network, compile_eagerly(network))
    )
    assert [cost for _, cost in compiled.training] == [cost for _, cost in unwrapped.training]


def test_archive_of_compiled_sb3_policy_loads(tmp_path):
    model = MaskablePPO(ca.PlacementPolicy, gym.make("MacroPlace-v0"))
    policy = model.policy
    model.policy = compile_eagerly(policy)
    model.save(tmp_path / "model.zip")
    assert_same_parameters(MaskablePPO.load(tmp_path / "model.zip").policy, policy)
    assert_same_parameters(ca.load_weights(tmp_path / "model.zip"), policy.network)


def test_file_with_wrapper_names_from_earlier_version_loads(tmp_path):
    saved = compile_eagerly(TiedPolicy(2.0))
    path = tmp_path / "weights.safetensors"
    header = {"version": 2, "module": "torch._dynamo.eval_frame", "name": "OptimizedModule"}
    header.update(arguments=[2.0], network={}, node_features=NODE_FEATURES, notes={})
    tensors = {name: tensor.clone() for name, tensor in saved.state_dict().items()}
    safetensors.torch.save_file(tensors, path, {"chipplace": json.dumps(header)})
    assert_same_parameters(ca.load_weights(path, TiedPolicy), saved)
    with pytest.raises(ChipplaceError, match="was compiled: give that network's class"):
        ca.load_weights(path)


def test_tied_parameters_with_different_saved_values_both_load(tmp_path):
    saved = TiedPolicy()
    path = tmp_path / "weights.safetensors"
    saved.second.weight = torch.nn.Parameter(torch.ones(16, 16))
    ca.save_weights(saved, path)
    torch.testing.assert_close(ca.load_weights(path).state_dict(), saved.state_dict())
