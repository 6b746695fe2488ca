"""Training results of the learners, and their components."""

from pathlib import Path

import numpy as np
import pytest

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.networks.prior.mean_field_placer import MeanFieldPlacer
from support import reference_implementation


def make_problem_with_infeasible_greedy_episode():
    """The net attracts the first macro to the center, where the second one then cannot fit."""
    design = cp.make_design((20, 10), [(8, 8)] * 2, [[0, "p"]], ports=[("p", 10, 5)])
    return cp.Problem(design, grid=(10, 20), order=[0, 1])


@pytest.mark.parametrize(("agent_name", "evaluations"), [("reinforce", 6000), ("ppo", 3000)])
def test_training_reduces_policy_cost_of_planner(agent_name, evaluations):
    agent = ca.make_agent(agent_name, network="planner")
    untrained_cost = agent.run("soc-12-3", seconds=0).figures["policy_cost"]
    trained_cost = agent.run("soc-12-3", evaluations=evaluations).figures["policy_cost"]
    assert trained_cost < 0.98 * untrained_cost


@pytest.mark.parametrize("agent_name", ["reinforce", "ppo"])
@pytest.mark.parametrize(("design", "evaluations"), [("tutorial", 100), ("soc-8", 10)])
def test_default_network_is_gnn(agent_name, design, evaluations):
    agent = ca.make_agent(agent_name)
    agent.run(design, evaluations=evaluations)
    assert type(agent.network) is ca.GNNActorCritic


@pytest.mark.parametrize("agent_name", ["reinforce", "ppo"])
def test_training_finds_flip_with_delayed_reward(agent_name):
    # There is no prior, and the port's macro is placed last, so only training flips the first one.
    nets = [[(0, 4, 0), 1], [1, "p"]]
    design = cp.make_design((12, 4), [(8, 4), (4, 4)], nets, ports=[("p", 0, 2)], weights=[1, 9])
    problem = cp.Problem(design, grid=(1, 3), order=[0, 1], orientation="action")
    learner = ca.make_agent(agent_name, network=ca.PlacementNetwork(rounds=0))
    assert learner.run(problem, seconds=0).figures["policy_cost"] > 20
    assert learner.run(problem, evaluations=6000).figures["policy_cost"] == pytest.approx(20)


@pytest.mark.parametrize(("agent_name", "evaluations"), [("reinforce", 4000), ("ppo", 20_000)])
def test_training_makes_infeasible_policy_feasible(agent_name, evaluations):
    problem = make_problem_with_infeasible_greedy_episode()
    # With a prior, the untrained policy would already be feasible.
    learner = ca.make_agent(agent_name, network=ca.PlacementNetwork(rounds=0))
    assert learner.run(problem, seconds=0).figures["policy_cost"] == np.inf
    result = learner.run(problem, evaluations=evaluations)
    assert reference_implementation.count_violations(result.placement) == (0, 0)
    assert result.figures["policy_cost"] < 4


def test_prior_avoids_infeasibility_and_fallback_prior_recovers_from_it(monkeypatch):
    problem = make_problem_with_infeasible_greedy_episode()
    assert ca.place(problem, "mean-field", seconds=0).figures["policy_cost"] <= 4

    original_forward = MeanFieldPlacer.forward

    def compute_prior_without_density_cost(*args):
        prior = original_forward(*args)
        return prior._replace(density_cost=0 * prior.density_cost)

    monkeypatch.setattr(MeanFieldPlacer, "forward", compute_prior_without_density_cost)
    result = ca.place(problem, "mean-field", seconds=0)
    assert result.figures["policy_cost"] == np.inf
    assert result.evaluations == 2
    assert result.cost <= 4


def test_tutorial_reinforce_stops_after_800_episodes_and_reduces_cost():
    result = ca.place("tutorial", "reinforce-tutorial", evaluations=10_000)
    assert result.evaluations == 801
    untrained_result = ca.place("tutorial", "reinforce-tutorial", seconds=0)
    assert result.figures["policy_cost"] < 170 < untrained_result.figures["policy_cost"]


def test_pretrained_policy_outperforms_greedy_and_untrained_on_held_out_designs():
    assert not set(cp.suite("train-v1")) & set(cp.suite("test-v1"))
    weights_path = Path(ca.__file__).with_name("storage") / "pretrained.safetensors"
    assert weights_path.stat().st_size < 2e6
    cost_ratios = []
    for design in cp.suite("test-v1")[:10]:
        pretrained_cost, greedy_cost, untrained_cost = (
            ca.place(design, agent_name, seconds=0).cost
            for agent_name in ("pretrained", "greedy", "mean-field")
        )
        cost_ratios.append((pretrained_cost / greedy_cost, pretrained_cost / untrained_cost))
    ratio_to_greedy, ratio_to_untrained = np.mean(cost_ratios, axis=0)
    assert ratio_to_greedy < 0.95
    assert ratio_to_untrained < 0.995


def test_learner_has_no_trained_weights_before_its_first_run():
    assert ca.Reinforce().trained_weights() is None


def test_prior_tuning_keeps_best_hyperparameters(tmp_path):
    class PriorTuningAgent(ca.Reinforce):
        def train(self, run, episode_spec, network):
            """Do nothing after the tuning, which precedes this method."""

    agent = PriorTuningAgent(network="planner")
    untuned_cost = ca.place("chip-21-3", "mean-field", seconds=0).cost
    result = agent.run("chip-21-3", evaluations=6000)
    assert result.evaluations == 7
    assert result.figures["policy_cost"] == result.cost < untuned_cost
    ca.save_weights(agent.network, tmp_path / "tuned.safetensors")
    reloaded_result = ca.Pretrained(tmp_path / "tuned.safetensors").run("chip-21-3", seconds=0)
    assert reloaded_result.cost == result.cost


@pytest.mark.parametrize("agent_name", ["reinforce", "ppo", "reinforce-tutorial"])
@pytest.mark.parametrize("evaluations", [1, 2, 40])
def test_training_cost_does_not_exceed_zero_budget_cost(agent_name, evaluations):
    design = "tutorial" if agent_name == "reinforce-tutorial" else "soc-30"
    for seed in range(10 if design == "tutorial" else 2):
        untrained_result = ca.place(design, agent_name, seconds=0, seed=seed)
        result = ca.place(design, agent_name, evaluations=evaluations, seed=seed)
        assert result.cost <= untrained_result.cost
        assert result.evaluations <= evaluations + 1


def test_ppo_cost_on_n100_does_not_exceed_zero_budget_cost(public_benchmark):
    problem = cp.Problem(public_benchmark("n100"))
    untrained_result = ca.place(problem, "ppo", seconds=0)
    assert ca.place(problem, "ppo", evaluations=256).cost <= untrained_result.cost
