"""Tests of the observation against brute-force computations of its documented contents."""

import itertools

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import data_equivalence

import chipplace_env as cp
from chipplace_env.envs.engine.features import NODE_FEATURES
from support import reference_implementation

ENV_ID = "chipplace_env:MacroPlace-v0"


def compute_adjacency(design):
    """Return (macros, macros + 1) clique-model weights. The last column is all fixed pins."""
    macro_count = len(design.macros)
    adjacency = np.zeros((macro_count + 1, macro_count + 1))
    nodes_by_net = np.split(design.pin_node, design.net_start[1:-1])
    for weight, pin_nodes in zip(design.net_weight, nodes_by_net, strict=True):
        nodes = set(np.minimum(pin_nodes, macro_count))
        for pair in itertools.permutations(nodes, 2):
            adjacency[pair] += weight / (len(nodes) - 1)
    return adjacency[:macro_count]


@pytest.fixture(params=range(3))
def env(request):
    design = cp.generators.soc(30, request.param, ports=6, utilisation=0.3)
    return gym.make("MacroPlace-v0", design=design, grid=(40, 50)).unwrapped


def test_edges_contain_top_eight_weights_per_macro(env):
    observation, _ = env.reset()
    adjacency = compute_adjacency(env.problem.design)[:, :-1]
    source, target = observation["edge_index"]
    assert observation["edge_weight"] == pytest.approx(adjacency[source, target] / adjacency.max())
    assert np.count_nonzero(adjacency, axis=1).max() > 8
    for macro, weights in enumerate(adjacency):
        expected = np.sort(weights[weights > 0])[-8:]
        assert np.sort(weights[source[target == macro]]) == pytest.approx(expected)


def test_static_node_features_match_definitions(env):
    features = dict(zip(NODE_FEATURES, env.reset()[0]["nodes"].T, strict=True))
    problem = env.problem
    adjacency = compute_adjacency(problem.design)
    order_positions = np.argsort(problem.order)
    degree = adjacency.sum(axis=1)
    is_connected = degree > 0
    unplaced_adjacency = adjacency[:, :-1] * (order_positions > order_positions[:, None])
    unplaced_weight = unplaced_adjacency.sum(axis=1)
    width, height = np.ceil(problem.macro_sizes / problem.design.extent * (50, 40) - 1e-9).T

    expected_size = np.array([width / 50, height / 40])
    assert [features["width"], features["height"]] == pytest.approx(expected_size)
    assert features["area"] == pytest.approx(1 / (1 + np.mean(width * height) / (width * height)))
    assert features["degree"] == pytest.approx(degree / (degree + degree.mean()))
    assert features["anchored"][is_connected] == pytest.approx(
        adjacency[is_connected, -1] / degree[is_connected]
    )
    assert features["turn"] == pytest.approx((order_positions + 0.5) / 30)
    assert features["waiting"][is_connected] == pytest.approx(
        unplaced_weight[is_connected] / degree[is_connected]
    )
    assert features["waiting_x"] * unplaced_weight == pytest.approx(
        unplaced_adjacency @ features["sketch_x"]
    )


def test_step_updates_occupancy_and_dynamic_features(env):
    (macro,) = env.reset()[0]["current"]
    width, height = env.problem.grid.footprints[macro]
    observation = env.step(3 * 50 + 7)[0]

    expected_occupancy = np.zeros((40, 50))
    expected_occupancy[3 : 3 + height, 7 : 7 + width] = 1
    assert (observation["grid"][0] == expected_occupancy).all()
    expected_features = np.zeros((30, 3))
    expected_features[macro] = 1, (7 + width / 2) / 50, (3 + height / 2) / 40
    assert observation["nodes"][:, -3:] == pytest.approx(expected_features)


def test_pin_observation_determines_wirelength_up_to_scale(env):
    keys = ["pin_index", "pin_offset", "pin_weight"]
    observation = gym.make("MacroPlace-v0", design=env.problem, observe=keys).reset()[0]
    pin_nets, pin_macros = observation["pin_index"]
    design = env.problem.design
    ratios = []
    for seed in range(3):
        relative_centres = np.random.default_rng(seed).random((30, 2))
        placement = design.placement()
        placement.centre[design.macros] = relative_centres * design.extent
        # A fixed pin has macro index -1, which selects the appended origin.
        positions = np.vstack([relative_centres, [0, 0]])[pin_macros] + observation["pin_offset"]
        positions = positions * observation["pin_weight"]
        wirelength = sum(np.ptp(positions[pin_nets == net], axis=0).sum() for net in set(pin_nets))
        ratios.append(wirelength / cp.evaluate(design, placement).wirelength)
    assert ratios == pytest.approx([ratios[0]] * 3, rel=1e-4)


def test_density_map_contains_blockages_and_cells():
    design = cp.make_design((64, 64), [(4, 4)], blockages=[(0, 0, 5, 2)], clusters=[("c", 100)])
    observation, _ = gym.make("MacroPlace-v0", design=design, observe=["room"]).reset()
    blockage_density, cell_density = observation["room"]
    assert blockage_density[0, :4].tolist() == [1, 1, 0.5, 0]
    assert blockage_density.sum() == 2.5
    assert cell_density.sum() == pytest.approx(100 / 4)


def test_padding_preserves_observations_and_rewards():
    small_design = reference_implementation.make_random_design(2)
    large_design = cp.load_design("soc-20")
    unpadded_env = gym.make(ENV_ID, design=small_design, grid=30)
    padded_env = gym.make(ENV_ID, design=[large_design, small_design], grid=30, max_macros=25)
    expected, info = unpadded_env.reset()
    padded, _ = padded_env.reset(options={"design": 1})
    macro_count = len(small_design.macros)
    edge_count = len(expected["edge_weight"])
    assert padded["node_mask"].tolist() == [1] * macro_count + [0] * (25 - macro_count)
    assert not padded["edge_weight"][edge_count:].any()

    terminated = False
    while not terminated:
        assert (padded["nodes"][:macro_count] == expected["nodes"]).all()
        assert (padded["grid"] == expected["grid"]).all()
        action = info["action_mask"].argmax()
        expected, expected_reward, terminated, _, info = unpadded_env.step(action)
        padded, reward, *_ = padded_env.step(action)
        assert reward == expected_reward


def test_observation_is_invariant_to_labels_and_length_unit():
    def get_initial_observation(design):
        return gym.make(ENV_ID, design=design, grid=16).reset()[0]

    labeled_design = cp.load_design("tutorial")
    unlabeled_design = labeled_design.with_provenance(labels=None)
    assert data_equivalence(
        get_initial_observation(labeled_design),
        get_initial_observation(unlabeled_design),
        exact=True,
    )
    assert data_equivalence(
        get_initial_observation(reference_implementation.make_random_design(4, scale=1)),
        get_initial_observation(reference_implementation.make_random_design(4, scale=1024)),
    )


def test_pooled_buffer_is_not_reused_while_view_exists():
    env = gym.make(ENV_ID, design="soc-40", grid=400)
    env.reset()
    views_and_copies = []
    for step_index in range(30):
        observation, *_, info = env.step(env.unwrapped.action_masks().argmax())
        views = [
            observation["grid"][0, ::3],
            torch.as_tensor(observation["action_mask"]),
            info["action_mask"].data,
        ]
        if step_index % 4:
            view = views[step_index % 3]
            views_and_copies.append((view, np.asarray(view).copy()))
    assert all((np.asarray(view) == expected).all() for view, expected in views_and_copies)
