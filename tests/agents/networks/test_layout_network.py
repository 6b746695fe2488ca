"""The recurrent stage of GNNActorCritic: its messages, its training and its use in the policy."""

import gymnasium as gym
import numpy as np
import pytest
import torch

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.networks import gnn_actor_critic
from chipplace_agents.networks.design_graph import GRAPH_KEYS, build_graph
from chipplace_agents.networks.layout_network import LayoutGeometry, LayoutNetwork
from chipplace_agents.rl.layout_training import add_layout_gradient, select_layout_problems
from chipplace_agents.rl.optimization import apply_gradients, make_optimizer


def make_randomized_network():
    """Return a GNNActorCritic with a few rounds, whose heads have random weights."""
    torch.manual_seed(0)
    network = ca.GNNActorCritic(width=16, rounds=4)
    for layer in (network.actor, network.layout_network.head):
        torch.nn.init.normal_(layer.weight, std=0.5)
    torch.nn.init.constant_(network.shared_weights, 0.2)
    return network


def observe_designs(designs, keys, **env_options):
    """Return the first observation of each of `designs`, as one batch of tensors."""
    envs = gym.make_vec(
        "MacroPlace-v0", len(designs), design=designs, grid=40, observe=keys, **env_options
    )
    observation, _ = envs.reset(options={"design": list(range(len(designs)))})
    return {key: torch.as_tensor(array) for key, array in observation.items()}


def test_wire_force_is_minus_the_gradient_of_the_wirelength():
    graph = build_graph(cp.Problem("soc-12"))
    geometry = LayoutGeometry(graph)
    position = torch.rand(12, 2, generator=torch.Generator().manual_seed(0), requires_grad=True)
    nets, macros = graph.pin_index
    pins = graph.pin_offset + position[macros] * (macros >= 0)[:, None]
    smoothing = 0.05
    wirelength = 0
    for net in nets.unique():
        scaled_pins = pins[nets == net] / smoothing
        span = smoothing * (scaled_pins.logsumexp(dim=0) + (-scaled_pins).logsumexp(dim=0))
        wirelength += (geometry.pin_weight[nets == net][0, 0] * span).sum()
    (gradient,) = torch.autograd.grad(wirelength, position)
    force = geometry.compute_wire_force(position.detach()[:, None], torch.tensor([[smoothing]]))
    torch.testing.assert_close((force * geometry.degree)[:, 0], -gradient, atol=1e-4, rtol=1e-4)


def test_untrained_round_moves_nothing():
    geometry = LayoutGeometry(build_graph(cp.Problem("soc-12")))
    network = LayoutNetwork(16, 1)
    state = network.make_state(geometry.clamp_position(torch.rand(12, 3, 2)))
    next_state = network.run_round(geometry, state, torch.tensor(0.5))
    assert torch.equal(next_state.position, state.position)
    assert next_state.hidden.any()


def test_rounding_keeps_abutting_macros_apart_in_some_candidate():
    design = cp.make_design((20, 10), [(4, 4), (4, 4)], [[0, 1]])
    geometry = LayoutGeometry(build_graph(cp.Problem(design, grid=(10, 20))))
    # They overlap by 0.1 cells, and their left edges round in opposite directions.
    centers = torch.tensor([[[7.55, 5.0]], [[11.45, 5.0]]]) / torch.tensor([20, 10])
    candidates = geometry.round_position(centers, (20, 10))
    corners = (candidates - geometry.half_size) * torch.tensor([20, 10])
    torch.testing.assert_close(corners, corners.round())
    distances = (corners[1, :, 0] - corners[0, :, 0]).round()
    assert set(distances.tolist()) == {3, 4}
    assert distances[geometry.compute_loss(candidates, 3).argmin()] == 4


def test_shipped_policy_follows_its_layout():
    problem = cp.Problem("chip-16-20005", std_cells="ignore")
    network = ca.load_weights("pretrained", "gnn")
    with torch.no_grad():
        layout = network.layout_network(
            build_graph(problem), (problem.grid.cols, problem.grid.rows)
        )
    placement = ca.Pretrained(network).run(problem, seconds=0).placement
    design = placement.design
    centers = (placement.centre[design.macros] - design.origin) / design.extent
    cell_size = 1 / problem.grid.cols
    assert np.median(np.abs(centers - layout.numpy()).max(axis=1)) < 0.5 * cell_size


def test_training_reduces_loss_on_an_unseen_design():
    problems = [cp.Problem(f"soc-12-{seed}") for seed in range(4)]
    graph = build_graph(cp.Problem("soc-20-9", grid=64))
    torch.manual_seed(0)
    network = LayoutNetwork(16, 30)

    @torch.no_grad()
    def compute_loss():
        return LayoutGeometry(graph).compute_loss(network(graph, (64, 64))[:, None]).item()

    untrained_loss = compute_loss()
    optimizer = make_optimizer(network)
    rng = np.random.default_rng(0)
    for update in range(30):
        add_layout_gradient(network, problems[update % 4], rng)
        apply_gradients(optimizer, 3e-3)
    assert compute_loss() < untrained_loss - 0.1


def test_training_selects_small_designs_or_else_the_smallest():
    small, large, largest = map(cp.Problem, ("soc-12", "soc-80", "soc-90"))
    assert select_layout_problems([large, small]) == [small]
    assert select_layout_problems([largest, large]) == [large]


def test_batch_with_padding_matches_single_designs():
    network = make_randomized_network()
    designs = ["soc-12", "soc-20"]
    keys = [*network.observes, "action_mask"]
    expected = torch.cat([network(observe_designs([design], keys))[0] for design in designs])
    torch.testing.assert_close(
        network(observe_designs(designs, keys))[0], expected, atol=1e-3, rtol=1e-3
    )


def test_rounds_are_skipped_without_pins_or_with_too_many_macros(monkeypatch):
    network = make_randomized_network()
    observation = observe_designs(["soc-12"], [*network.observes, "action_mask"])
    keys = ("current", "wire_x", "wire_y", "action_mask", "fine_sketch", *GRAPH_KEYS)
    observation_without_pins = {key: observation[key] for key in keys}
    skipped_logits = network(observation_without_pins)[0]
    assert not torch.allclose(network(observation)[0], skipped_logits)
    program = torch.export.export(network, (observation_without_pins,)).module()
    torch.testing.assert_close(program(observation_without_pins)[0], skipped_logits)
    monkeypatch.setattr(gnn_actor_critic, "MAX_MACRO_COUNT", 11)
    torch.testing.assert_close(network(observation)[0], skipped_logits)


def test_cached_layout_follows_the_weights():
    network = make_randomized_network()
    observation = observe_designs(["soc-12"], [*network.observes, "action_mask"])
    initial_logits = network(observation)[0]
    torch.nn.init.zeros_(network.layout_network.head.weight)
    assert not torch.allclose(network(observation)[0], initial_logits)


@pytest.mark.parametrize(
    ("macro_count", "nets"), [(1, []), (3, []), (1, [[0, "p"]]), (3, [[0, 1], [2, "p"]])]
)
def test_degenerate_design_is_trained_on_and_placed(tmp_path, macro_count, nets):
    design = cp.make_design((40, 20), [(8, 8)] * macro_count, nets, ports=[("p", 0, 5)])
    weights_path = ca.pretrain([design], tmp_path, updates=2, cores=1)
    assert ca.Pretrained(weights_path).run(design, seconds=0).score.legal
