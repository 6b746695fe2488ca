"""The GNN and PlacementNetwork, and the agreement of their compiled and dense evaluation."""

import functools

import gymnasium as gym
import numpy as np
import pytest
import torch
from torch.distributions import Categorical

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.networks.builtin_networks import supports_compiled_rollouts
from chipplace_agents.networks.policy import get_observation_keys
from chipplace_agents.networks.state_encoder import PlacementStateEncoder
from chipplace_agents.rl.policy_rollouts import ModuleRollouts, make_policy_rollouts
from chipplace_agents.rollouts.episode_spec import EpisodeSpec


def run_random_steps(design="soc-20", step_count=5, **env_options):
    """Return four vectorized envs, and their observation and action mask after random steps."""
    env = gym.make_vec("MacroPlace-v0", 4, design=design, grid=40, **env_options)
    rng = np.random.default_rng(0)
    observation, info = env.reset(seed=0)
    for _ in range(step_count):
        mask = info["action_mask"]
        observation, *_, info = env.step((mask * rng.uniform(1, 2, mask.shape)).argmax(axis=1))
    tensors = {key: torch.as_tensor(value) for key, value in observation.items()}
    return env, tensors, info["action_mask"]


def make_randomized_policy(env):
    """Return a PlacementPolicy whose zero-initialized layers have random weights."""
    torch.manual_seed(0)
    policy = ca.PlacementPolicy(
        env.single_observation_space, env.single_action_space, lambda _: 1e-3, network="planner"
    )
    network: ca.PlacementNetwork = policy.network
    for layer in (
        network.head,
        network.board.attention_projection,
        network.board.output_projection,
        network.critic.value_head,
    ):
        torch.nn.init.normal_(layer.weight, std=0.05)
    for parameter in network.refinement_head.parameters():
        torch.nn.init.normal_(parameter, std=0.05)
    return policy


def compute_action_probs(policy, observation, mask):
    return policy.get_distribution(observation, mask).distribution.probs


def test_gnn_is_permutation_equivariant():
    env, observation, mask = run_random_steps()
    permutation = torch.randperm(20, generator=torch.Generator().manual_seed(0))
    inverse_permutation = permutation.argsort()
    permuted_observation = {**observation, "nodes": observation["nodes"][:, permutation]}
    for key in ("edge_index", "current"):
        permuted_observation[key] = inverse_permutation[observation[key].long()].int()
    extractor = ca.GNNExtractor(env.single_observation_space)
    policy = make_randomized_policy(env)

    def embed_nodes(batch):
        return extractor.encoder(batch["nodes"], batch["edge_index"], batch["edge_weight"])

    embedding = embed_nodes(observation)
    torch.testing.assert_close(embed_nodes(permuted_observation), embedding[:, permutation])
    torch.testing.assert_close(extractor(permuted_observation), extractor(observation))
    expected = compute_action_probs(policy, observation, mask)
    actual = compute_action_probs(policy, permuted_observation, mask)
    torch.testing.assert_close(actual, expected, atol=1e-4, rtol=0)
    reweighted_observation = {**observation, "edge_weight": observation["edge_weight"] ** 2}
    assert not torch.allclose(embed_nodes(reweighted_observation), embedding)


def test_padding_does_not_change_outputs():
    env, observation, mask = run_random_steps()
    _, padded_observation, _ = run_random_steps(max_macros=33)
    extractor = ca.GNNExtractor(env.single_observation_space)
    policy = make_randomized_policy(env)
    torch.testing.assert_close(extractor(padded_observation), extractor(observation))
    expected = compute_action_probs(policy, observation, mask)
    actual = compute_action_probs(policy, padded_observation, mask)
    torch.testing.assert_close(actual, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("orientation", ["N", "action"])
@pytest.mark.parametrize("design", ["soc-20", ["soc-20", "soc-12", "soc-16"]])
def test_log_prob_and_gradient_match_dense_softmax(design, orientation):
    env, observation, mask = run_random_steps(design, orientation=orientation)
    policy = make_randomized_policy(env)
    actions = policy(observation, action_masks=mask)[0]
    assert mask[np.arange(4), actions].all()
    actual = policy.evaluate_actions(observation, actions, torch.as_tensor(mask).float())[1]
    distribution = policy.get_distribution(observation, mask)
    expected = distribution.log_prob(actions)
    torch.testing.assert_close(actual, expected, atol=1e-3, rtol=0)
    assert (policy(observation, True, mask)[0] == distribution.mode()).all()
    head_weight = policy.network.head.weight
    actual_gradient, expected_gradient = (
        torch.autograd.grad(log_prob.sum(), head_weight)[0] for log_prob in (actual, expected)
    )
    torch.testing.assert_close(actual_gradient, expected_gradient, atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize("orientation", ["N", "action"])
@pytest.mark.parametrize("design", ["soc-20", ["soc-20", "soc-12", "soc-16"]])
def test_entropy_and_gradient_match_dense_categorical(design, orientation):
    env, observation, mask = run_random_steps(design, orientation=orientation)
    policy = make_randomized_policy(env)
    network: ca.PlacementNetwork = policy.network
    actions = torch.as_tensor(mask.argmax(axis=1))  # Legal, but improbable.
    actual = policy.evaluate_actions(observation, actions, torch.as_tensor(mask))[2]
    expected = Categorical(logits=network(observation)[0].double()).entropy().float()
    torch.testing.assert_close(actual, expected, atol=1e-3, rtol=0)
    parameters = network.head.weight, network.board.attention_projection.weight
    actual_gradient, expected_gradient = (
        torch.autograd.grad(entropy, parameters, torch.tensor([1.0, -2, 0, 3]))
        for entropy in (actual, expected)
    )
    assert expected_gradient[0].abs().max() > 0.1
    torch.testing.assert_close(actual_gradient, expected_gradient, atol=1e-3, rtol=1e-3)


def test_logits_and_values_depend_on_macro_positions():
    _, observation, _ = run_random_steps(step_count=12)
    torch.manual_seed(0)
    network = ca.PlacementNetwork()
    moved_observation = {**observation, "nodes": observation["nodes"].clone()}
    moved_observation["nodes"][..., 14:] *= 0.7  # Scale x and y, but not the mask or the wire map.
    logits, values = network(observation)
    moved_logits, moved_values = network(moved_observation)
    assert (values != moved_values).all()
    assert (logits != moved_logits).any(dim=1).all()
    assert (logits[observation["action_mask"] == 0] < -1e7).all()


@pytest.mark.parametrize("refining", [False, True])
@pytest.mark.parametrize("orientation", ["N", "action"])
def test_compiled_rollouts_match_module_rollouts(orientation, refining):
    problem = cp.Problem(cp.generators.soc(14, 2, clusters=4), grid=30, orientation=orientation)
    network: ca.PlacementNetwork = make_randomized_policy(run_random_steps()[0]).network
    start_placement = ca.place(problem, "random", seconds=0).placement if refining else None
    episode_spec = EpisodeSpec(problem, start_placement, 2)
    compiled_rollouts = make_policy_rollouts(network, episode_spec, 3)
    module_rollouts = ModuleRollouts(episode_spec, 1, get_observation_keys(network))

    actual = compiled_rollouts.collect_batch(network, np.random.default_rng(0))
    expected = module_rollouts.collect_batch(network, None, replay_actions=actual.action[:, 2])
    assert expected.cost == actual.cost[2]
    torch.testing.assert_close(actual.log_prob[:, 2], expected.log_prob[:, 0], atol=2e-3, rtol=0)
    head = network.refinement_head.head if refining else network.head
    parameters = [
        head.weight,
        network.board.attention_projection.weight,
        network.board.message_projection.weight,
    ]
    actual_gradient, expected_gradient = (
        torch.autograd.grad(batch.log_prob[:, -1].sum(), parameters) for batch in (actual, expected)
    )
    torch.testing.assert_close(actual_gradient, expected_gradient, atol=5e-3, rtol=2e-3)

    actual_actions = compiled_rollouts.collect_batch(network, None).action[:, :1]
    assert (actual_actions == module_rollouts.collect_batch(network, None).action).all()


@pytest.mark.parametrize(
    ("method_name", "expected_support"),
    [("embed", True), ("study", True), ("forward", False), ("preferences", False)],
)
def test_overridden_method_determines_compiled_rollout_support(method_name, expected_support):
    inherited_method = getattr(ca.PlacementNetwork, method_name)

    @functools.wraps(inherited_method)
    def override(*arguments, **options):
        return inherited_method(*arguments, **options)

    subclass = type("Subclass", (ca.PlacementNetwork,), {method_name: override})
    mixin = type("Mixin", (), {method_name: override})
    for bases in ((subclass,), (mixin, ca.PlacementNetwork)):
        assert supports_compiled_rollouts(type("Network", bases, {})()) == expected_support
    assert supports_compiled_rollouts(type("Network", (ca.PlacementNetwork, mixin), {})())


def test_custom_state_encoder_disables_compiled_rollouts():
    class CustomEncoder(PlacementStateEncoder):
        pass

    assert supports_compiled_rollouts(ca.PlacementNetwork(board=False))
    network = ca.PlacementNetwork(width=8)
    network.board = CustomEncoder(8)
    assert not supports_compiled_rollouts(network)
