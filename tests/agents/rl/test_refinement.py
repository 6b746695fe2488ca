"""Refinement of a start placement by the learners and the greedy agent."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.networks.design_graph import infer_refining
from support import reference_implementation


@pytest.mark.parametrize("agent_name", ["greedy", "pretrained", "reinforce", "ppo"])
def test_refinement_reduces_wirelength_and_preserves_flips(agent_name, tmp_path, cli):
    start = ca.place("soc-12", "random", seconds=0).placement
    macros = start.design.macros
    start.orientation[macros] = np.arange(12) % 4
    start.centre[macros[0]] = start.centre[macros[1]] + 0.1  # Make two macros overlap.
    start.save(tmp_path / "start.pl", force=True)
    options = ["--agent", agent_name, "--evaluations", 40, "--out", tmp_path / "end.pl"]
    if agent_name in ("reinforce", "ppo"):  # test_gnn_learning.py has the budget that a GNN needs.
        options += ["--network", "planner"]
    metrics = cli("place", "soc-12", "--from", tmp_path / "start.pl", *options)
    refined = cp.load_placement(start.design, tmp_path / "end.pl")
    start_wirelength, refined_wirelength = (
        reference_implementation.compute_wirelength(
            placement.design, placement.centre, placement.orientation
        )
        for placement in (start, refined)
    )
    assert reference_implementation.count_violations(refined) == (0, 0)
    assert (refined.orientation == start.orientation).all()
    assert metrics["cost"] == pytest.approx(refined_wirelength)
    assert refined_wirelength < 0.8 * start_wirelength
    assert metrics["steps"] == 24 * metrics["evaluations"]
    assert "grid" in metrics["protocol"]


@pytest.mark.parametrize("learner_class", [ca.Reinforce, ca.PPO])
@pytest.mark.parametrize("network", ["gnn", "planner"])
def test_learners_escape_local_minimum_of_single_moves(learner_class, network):
    # m0 is next to port p, where m1 would save more. No single move reduces the cost.
    nets = [[0, "p"], [0, "q"], [1, "p"]]
    ports = [("p", 0, 1), ("q", 6, 1)]
    design = cp.make_design((6, 2), [(2, 2)] * 2, nets, ports=ports, weights=[11, 10, 5])
    problem = cp.Problem(design, grid=(1, 3), order=[0, 1])
    start = design.placement()
    start.centre[:2] = (1, 1), (3, 1)
    assert ca.place(problem, "greedy", seconds=0, start=start).cost == 76
    learner = learner_class(network=network)
    assert learner.run(problem, seconds=0, start=start).figures["policy_cost"] == 76
    result = learner.run(problem, evaluations=20_000, start=start)
    assert result.figures["policy_cost"] == 68


def test_refinement_pretraining_improves_only_refinement(tmp_path):
    design = cp.load_design("soc-12")
    initial_network = ca.PlacementNetwork()
    weights_path = ca.pretrain(
        [design], tmp_path, updates=60, weights=initial_network, refine="random", cores=1
    )
    start = ca.place(design, "random", seconds=0).placement
    initial_cost, trained_cost = (
        ca.Pretrained(weights).run(design, seconds=0, start=start).figures["policy_cost"]
        for weights in (initial_network, weights_path)
    )
    assert trained_cost < 0.99 * initial_cost
    initial_placement_cost = ca.Pretrained(initial_network).run(design, seconds=0).cost
    assert ca.Pretrained(weights_path).run(design, seconds=0).cost == initial_placement_cost
    with pytest.raises(cp.ChipplaceError, match="another `refine`"):
        ca.pretrain([design], tmp_path, updates=61, weights=initial_network)


def test_refinement_pretraining_warns_if_start_agent_fails(tmp_path):
    with pytest.warns(UserWarning, match="failed on planted-6.* needs cluster labels"):
        ca.pretrain(["planted-6"], tmp_path, updates=1, refine="reinforce-tutorial", cores=1)


@pytest.mark.parametrize("env_id", ["MacroPlace-v0", "MacroRefine-v0"])
def test_mode_is_inferred_from_every_observation(env_id):
    envs = gym.make_vec(env_id, 3, design=["soc-8", "soc-12"], grid=16)
    observation, _ = envs.reset(seed=0)
    for _ in range(60):  # This includes terminal observations, resets and padded macros.
        for index in np.flatnonzero(observation["action_mask"].any(axis=1)):
            row = {key: array[index : index + 1] for key, array in observation.items()}
            assert infer_refining(row) == (env_id == "MacroRefine-v0")
        assert env_id == "MacroRefine-v0" or not infer_refining(observation)
        observation = envs.step(observation["action_mask"].argmax(axis=1))[0]


def test_unmodified_maskable_ppo_trains_refinement_head():
    env = gym.make("MacroRefine-v0", design="soc-8", grid=24, on_illegal="raise")
    model = MaskablePPO(
        ca.PlacementPolicy, env, gamma=1, n_steps=128, seed=0, policy_kwargs={"network": "planner"}
    ).learn(128)
    network: ca.PlacementNetwork = model.policy.network
    assert network.refinement_head.head.weight.any()
    assert not network.head.weight.any()


@pytest.mark.parametrize("env_id", ["MacroPlace-v0", "MacroRefine-v0"])
def test_actor_selects_argmax_of_network_logits(env_id):
    problem = cp.Problem("soc-12", grid=40, orientation="action")
    network = ca.load_weights()
    envs = gym.make_vec(env_id, 4, design=problem, observe=[*network.observes, "action_mask"])
    actor = ca.Actor(problem)
    observation, _ = envs.reset(seed=0)
    for step in range(10):
        tensors = {key: torch.as_tensor(array) for key, array in observation.items()}
        logits = network(tensors)[0].detach()
        assert logits[range(4), actor(observation)] == pytest.approx(logits.amax(dim=1), abs=1e-3)
        single_observation = {key: array[1] for key, array in observation.items()}
        assert actor(single_observation) == actor(observation)[1]
        observation = envs.step(actor(observation, np.random.default_rng(step)))[0]
        if step == 3:  # From here on, the batch has two different current macros.
            observation = envs.reset(options={"reset_mask": np.arange(4) < 2})[0]
    with pytest.raises(cp.ChipplaceError, match="observation does not match soc-12"):
        actor(gym.make(env_id).reset()[0])
