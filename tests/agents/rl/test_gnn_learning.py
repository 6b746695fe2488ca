"""The GNN learns from scratch. Each test also shows that its frozen control does not pass."""

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import chipplace_agents as ca
import chipplace_env as cp

DESIGN = "soc-12-3"


def make_learner(agent_name, is_frozen=False):
    """Return the agent with its default settings, but a learning rate of 0 if `is_frozen`."""
    if not is_frozen:
        return ca.make_agent(agent_name)
    if agent_name == "reinforce":
        return ca.Reinforce(learning_rate=0)
    return ca.PPO(ppo_kwargs={"learning_rate": 0})


def train_with_control(agent_name, problem, evaluations, start=None):
    """Return the final policy's cost after training, and that of the frozen control."""
    return [
        make_learner(agent_name, is_frozen)
        .run(problem, evaluations=evaluations, start=start, cores=1)
        .figures["policy_cost"]
        for is_frozen in (False, True)
    ]


def evaluate_model(model, problem):
    """Return the cost of the deterministic episode of the Stable-Baselines3 `model`."""

    def select_action(observation, mask):
        return model.predict(observation, action_masks=mask, deterministic=True)[0]

    return ca.place(problem, select_action, seconds=0).cost


@pytest.mark.parametrize("agent_name", ["reinforce", "ppo"])
def test_frozen_policy_samples_like_random_agent(agent_name):
    problem = cp.Problem(DESIGN, grid=32)
    frozen_result, random_result = (
        agent.run(problem, evaluations=600, cores=1)
        for agent in (make_learner(agent_name, is_frozen=True), ca.make_agent("random"))
    )
    frozen_mean, random_mean = (
        np.mean([cost for _, cost in result.training[:-1]])
        for result in (frozen_result, random_result)
    )
    assert frozen_mean == pytest.approx(random_mean, rel=0.05)


@pytest.mark.parametrize("initial_placement", ["analytic", "none"])
@pytest.mark.parametrize(("agent_name", "evaluations"), [("reinforce", 8000), ("ppo", 4000)])
def test_learner_outperforms_greedy_episode(agent_name, evaluations, initial_placement):
    problem = cp.Problem(DESIGN, grid=32, initial_placement=initial_placement)
    trained_cost, frozen_cost = train_with_control(agent_name, problem, evaluations)
    assert trained_cost < 0.95 * ca.place(problem, "greedy", seconds=0).cost < frozen_cost


@pytest.mark.parametrize("reward", ["dense", "terminal"])
def test_unmodified_maskable_ppo_outperforms_greedy_episode(reward):
    problem = cp.Problem(DESIGN, grid=32)
    env = ca.make_sb3_vec_env(problem, 16, reward=reward)
    trained_cost, frozen_cost = (
        evaluate_model(
            MaskablePPO(
                ca.PlacementPolicy, env, gamma=1, n_steps=24, n_epochs=epochs, seed=0, **options
            ).learn(384 * 45),
            problem,
        )
        for epochs, options in ((10, {}), (1, {"learning_rate": 0}))
    )
    assert trained_cost < ca.place(problem, "greedy", seconds=0).cost < frozen_cost


@pytest.mark.parametrize("agent_name", ["reinforce", "ppo"])
def test_learner_finds_flip_with_delayed_reward(agent_name):
    # The port's macro is placed last, so the wire map cannot show that the first one should flip.
    nets = [[(0, 4, 0), 1], [1, "p"]]
    design = cp.make_design((12, 4), [(8, 4), (4, 4)], nets, ports=[("p", 0, 2)], weights=[1, 9])
    problem = cp.Problem(design, grid=(1, 3), order=[0, 1], orientation="action")
    trained_cost, frozen_cost = train_with_control(agent_name, problem, 6000)
    assert trained_cost == pytest.approx(20)
    assert frozen_cost > 21


@pytest.mark.parametrize("agent_name", ["reinforce", "ppo"])
def test_learner_refines_random_start(agent_name):
    problem = cp.Problem(DESIGN, grid=32)
    start = ca.place(problem, "random", seconds=0).placement
    trained_cost, frozen_cost = train_with_control(agent_name, problem, 3000, start)
    assert trained_cost < ca.place(problem, "greedy", seconds=0, start=start).cost < frozen_cost


def test_pretraining_transfers_to_unseen_designs(tmp_path):
    training_designs = [f"soc-12-{seed}" for seed in range(10, 18)]
    torch.manual_seed(0)
    options = {"network": ca.GNNActorCritic(), "updates": 100, "cores": 1, "grid": 32}
    weights_path = ca.pretrain(training_designs, tmp_path, **options)
    unseen_problems = [cp.Problem(f"soc-20-{seed}", grid=40) for seed in range(4)]

    def compute_mean_cost(agent):
        return np.mean([agent.run(problem, seconds=0).cost for problem in unseen_problems])

    trained_cost = compute_mean_cost(ca.Pretrained(weights_path))
    untrained_cost = compute_mean_cost(ca.Pretrained(ca.GNNActorCritic()))
    assert trained_cost < compute_mean_cost(ca.make_agent("greedy")) < untrained_cost


def test_shipped_gnn_outperforms_greedy_and_its_untrained_rounds_on_unseen_designs():
    untrained_rounds_network = ca.load_weights("pretrained", "gnn")
    for parameter in untrained_rounds_network.layout_network.head.parameters():
        torch.nn.init.zeros_(parameter)
    agents = [
        ca.Pretrained(network="gnn"),
        ca.Pretrained(untrained_rounds_network),
        ca.make_agent("greedy"),
    ]
    problems = map(cp.Problem, cp.suite("test-v1")[:8])
    costs = np.array([[agent.run(each, seconds=0).cost for agent in agents] for each in problems])
    _, ratio_to_untrained_rounds, ratio_to_greedy = (costs[:, :1] / costs).mean(axis=0)
    assert ratio_to_greedy < 0.95
    assert ratio_to_untrained_rounds < 0.98


def test_scaled_rewards_train_gnn_extractor_in_stock_policy():
    env = ca.make_sb3_vec_env("tutorial", 16, reward="dense", reward_scale="auto")
    options = {"policy_kwargs": {"features_extractor_class": ca.GNNExtractor}, "n_steps": 32}
    trained_cost, frozen_cost = (
        evaluate_model(
            MaskablePPO(
                "MultiInputPolicy", env, gamma=1, n_epochs=epochs, seed=0, **options, **rate
            ).learn(512 * 20),
            "tutorial",
        )
        for epochs, rate in ((10, {}), (1, {"learning_rate": 0}))
    )
    assert trained_cost < 160 < frozen_cost
