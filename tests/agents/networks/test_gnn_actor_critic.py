"""GNNActorCritic: its invariances, its untrained distribution, and its fast paths."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.networks.builtin_networks import supports_compiled_rollouts
from chipplace_agents.networks.graph_encoder import find_neighbors
from chipplace_agents.networks.policy import get_observation_keys
from chipplace_agents.rl.policy_rollouts import ModuleRollouts, make_policy_rollouts
from chipplace_agents.rollouts.episode_spec import EpisodeSpec

ENV_IDS = ["MacroPlace-v0", "MacroRefine-v0"]
DESIGNS = ["soc-20", "soc-12", "soc-16"]


def run_random_steps(env_id="MacroPlace-v0", design="soc-20", step_count=8, **env_options):
    """Return four vectorized envs, and their observation as tensors after random steps."""
    env = gym.make_vec(env_id, 4, design=design, grid=40, **env_options)
    rng = np.random.default_rng(0)
    observation, _ = env.reset(seed=0)
    for _ in range(step_count):
        mask = observation["action_mask"]
        observation = env.step((mask * rng.uniform(1, 2, mask.shape)).argmax(axis=1))[0]
    return env, {key: torch.as_tensor(value) for key, value in observation.items()}


def make_randomized_network(**arguments):
    """Return a GNNActorCritic whose heads, which start at zero, have random weights."""
    torch.manual_seed(0)
    network = ca.GNNActorCritic(**arguments)
    for layer in (network.actor, network.critic):
        torch.nn.init.normal_(layer.weight, std=0.5)
        torch.nn.init.normal_(layer.bias, std=0.1)
    network.shared_weights.data = torch.tensor([0.4, 0.3, 0.1, -0.1])
    return network


def assert_outputs_close(actual, expected):
    torch.testing.assert_close(actual, expected, atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize("env_id", ENV_IDS)
@pytest.mark.parametrize("orientation", ["N", "action"])
def test_untrained_policy_is_uniform_over_legal_actions(env_id, orientation):
    _, observation = run_random_steps(env_id, orientation=orientation)
    mask = observation["action_mask"].float()
    probs = ca.GNNActorCritic()(observation)[0].softmax(dim=1)
    torch.testing.assert_close(probs, mask / mask.sum(dim=1, keepdim=True))


def test_outputs_are_invariant_to_macro_order_and_padding():
    network = make_randomized_network()
    _, observation = run_random_steps()
    permutation = torch.randperm(20, generator=torch.Generator().manual_seed(0))
    permuted_observation = {**observation, "nodes": observation["nodes"][:, permutation]}
    for key in ("edge_index", "current"):
        permuted_observation[key] = permutation.argsort()[observation[key].long()].int()
    assert_outputs_close(network(permuted_observation), network(observation))
    assert_outputs_close(network(run_random_steps(max_macros=33)[1]), network(observation))


def test_outputs_depend_on_edges_and_on_positions_of_placed_macros():
    network = make_randomized_network()
    _, observation = run_random_steps(step_count=12)
    logits, values = network(observation)
    moved_nodes = observation["nodes"].clone()
    moved_nodes[..., 14:] *= 0.7  # Scale x and y, but not the mask or the wire map.
    for change in ({"nodes": moved_nodes}, {"edge_weight": observation["edge_weight"] ** 2}):
        changed_logits, changed_values = network(observation | change)
        assert ((logits - changed_logits).abs().amax(dim=1) > 1e-3).all()
        assert (values != changed_values).all()


def test_forward_creates_every_tensor_on_the_device_of_its_input():
    _, observation = run_random_steps(orientation="action")
    meta_observation = {key: tensor.to("meta") for key, tensor in observation.items()}
    logits, values = ca.GNNActorCritic().to("meta")(meta_observation)
    assert logits.is_meta and values.is_meta


def test_neighbor_table_matches_brute_force():
    generator = torch.Generator().manual_seed(0)
    edge_index = torch.randint(7, (3, 2, 30), generator=generator)
    edge_weight = torch.rand(3, 30, generator=generator)
    edge_weight[edge_weight < 0.2] = 0  # padding
    neighbors, weights = find_neighbors(edge_index, edge_weight, 8, 3)
    for graph in range(3):
        edges = list(zip(edge_weight[graph].tolist(), *edge_index[graph].tolist(), strict=True))
        for node in range(8):
            incoming = [(weight, source) for weight, source, target in edges if target == node]
            strongest = [edge for edge in sorted(incoming, reverse=True) if edge[0]][:3]
            expected = [(0, node), *strongest, *[(0, node)] * (3 - len(strongest))]
            actual = zip(
                weights[graph, node].tolist(), neighbors[graph, node].tolist(), strict=True
            )
            assert list(actual) == expected


@pytest.mark.parametrize("orientation", ["N", "action"])
def test_exported_program_matches_network_on_other_designs(orientation):
    network = make_randomized_network()
    _, example = run_random_steps(design=DESIGNS, orientation=orientation)
    program = torch.export.export(network, (example,)).module()
    for env_id in ENV_IDS:
        _, observation = run_random_steps(env_id, DESIGNS[::-1], 5, orientation=orientation)
        assert_outputs_close(program(observation), network(observation))


@pytest.mark.parametrize("env_id", ENV_IDS)
@pytest.mark.parametrize("orientation", ["N", "action"])
@pytest.mark.parametrize("design", ["soc-20", DESIGNS])
def test_placement_policy_matches_forward(env_id, design, orientation):
    env, observation = run_random_steps(env_id, design, orientation=orientation)
    spaces = env.single_observation_space, env.single_action_space
    policy = ca.PlacementPolicy(*spaces, lambda _: 1e-3, network=make_randomized_network())
    mask = observation["action_mask"]
    with torch.no_grad():
        actions, sampled_values, sampled_log_prob = policy(observation, action_masks=mask.numpy())
    values, log_prob, entropy = policy.evaluate_actions(observation, actions, mask)
    logits, expected_values = policy.network(observation)
    distribution = torch.distributions.Categorical(logits=logits)
    expected = expected_values, distribution.log_prob(actions), distribution.entropy()
    assert_outputs_close((values[:, 0], log_prob, entropy), expected)
    assert_outputs_close((sampled_values[:, 0], sampled_log_prob), expected[:2])

    parameters = list(policy.network.parameters())
    actual_gradient = torch.autograd.grad((values[:, 0] + log_prob + entropy).sum(), parameters)
    expected_gradient = torch.autograd.grad(sum(expected).sum(), parameters)
    torch.testing.assert_close(actual_gradient, expected_gradient, atol=1e-2, rtol=1e-2)


@pytest.mark.parametrize("refining", [False, True])
@pytest.mark.parametrize("orientation", ["N", "action"])
def test_compiled_rollouts_match_module_rollouts(orientation, refining):
    problem = cp.Problem(cp.generators.soc(14, 2, clusters=4), grid=30, orientation=orientation)
    network = make_randomized_network()
    start_placement = ca.place(problem, "random", seconds=0).placement if refining else None
    episode_spec = EpisodeSpec(problem, start_placement, 2)
    compiled_rollouts = make_policy_rollouts(network, episode_spec, 4, cores=2)
    module_rollouts = ModuleRollouts(episode_spec, 1, get_observation_keys(network))

    actual = compiled_rollouts.collect_batch(network, np.random.default_rng(0))
    expected = module_rollouts.collect_batch(network, None, replay_actions=actual.action[:, -1])
    assert expected.cost == actual.cost[-1] < np.inf
    assert_outputs_close(actual.log_prob[:, -1], expected.log_prob[:, 0])
    parameters = network.actor.weight, network.encoder.layers[0].weight
    actual_gradient, expected_gradient = (
        torch.autograd.grad(batch.log_prob[:, -1].sum(), parameters) for batch in (actual, expected)
    )
    torch.testing.assert_close(actual_gradient, expected_gradient, atol=5e-3, rtol=2e-3)


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_actor_selects_argmax_of_logits(env_id):
    problem = cp.Problem("soc-12", grid=40, orientation="action")
    network = make_randomized_network()
    envs = gym.make_vec(env_id, 4, design=problem, observe=[*network.observes, "action_mask"])
    actor = ca.Actor(problem, network)
    observation, _ = envs.reset(seed=0)
    for step in range(6):
        logits = network({key: torch.as_tensor(rows) for key, rows in observation.items()})[0]
        selected_logits = logits[range(4), actor(observation)]
        assert selected_logits.tolist() == pytest.approx(logits.amax(dim=1).tolist(), abs=1e-3)
        observation = envs.step(actor(observation, np.random.default_rng(step)))[0]


def test_subclass_that_overrides_forward_is_called_at_every_step():
    class FirstCellNetwork(ca.GNNActorCritic):
        def forward(self, observation):
            logits, values = super().forward(observation)
            return logits + torch.arange(logits.shape[1]), values

    assert not supports_compiled_rollouts(FirstCellNetwork())
    default_result, overridden_result = (
        ca.Reinforce(network=network).run("soc-8", seconds=0)
        for network in ("gnn", FirstCellNetwork)
    )
    assert default_result.cost != overridden_result.cost


@pytest.mark.parametrize(
    ("policy_kwargs", "expected_class", "expected_width"),
    [
        ({}, ca.GNNActorCritic, 64),
        ({"network_kwargs": {"width": 8}}, ca.GNNActorCritic, 8),
        ({"network": "gnn", "network_kwargs": {"width": 8}}, ca.GNNActorCritic, 8),
        ({"network": ca.GNNActorCritic, "network_kwargs": {"width": 8}}, ca.GNNActorCritic, 8),
        ({"network": "planner", "network_kwargs": {"width": 8}}, ca.PlacementNetwork, 8),
        ({"network": {"width": 8}}, ca.PlacementNetwork, 8),
    ],
)
def test_policy_kwargs_select_network_that_archive_restores(
    tmp_path, policy_kwargs, expected_class, expected_width
):
    model = MaskablePPO(ca.PlacementPolicy, gym.make("MacroPlace-v0"), policy_kwargs=policy_kwargs)
    path = tmp_path / "model.zip"
    model.save(path)
    for network in (ca.load_weights(path), MaskablePPO.load(path, device="cpu").policy.network):
        assert (type(network), network.encoder.width) == (expected_class, expected_width)
        expected = model.policy.network.state_dict()
        torch.testing.assert_close(network.state_dict(), expected, check_device=False)


@pytest.mark.parametrize(
    ("policy_kwargs", "expected_message"),
    [
        ({"network": "gcn"}, "unknown network 'gcn': use gnn, planner or module:name"),
        ({"network": "os:getcwd"}, "must be a torch module"),
        ({"network_kwargs": {"depth": 3}}, "unexpected keyword argument 'depth'"),
        ({"network": ca.GNNActorCritic(), "network_kwargs": {"width": 8}}, "takes no network_kw"),
    ],
)
def test_invalid_network_is_rejected(policy_kwargs, expected_message):
    with pytest.raises(cp.ChipplaceError, match=expected_message):
        MaskablePPO(ca.PlacementPolicy, gym.make("MacroPlace-v0"), policy_kwargs=policy_kwargs)
