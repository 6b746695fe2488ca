"""The agent `pretrained`, which combines the two shipped networks."""

import numpy as np
import pytest

import chipplace_agents as ca
import chipplace_env as cp


def test_first_episode_outperforms_planner_alone_on_unseen_designs():
    cost_ratios = []
    for seed in range(30_000, 30_006):
        problem = cp.Problem(f"chip-12-{seed}", std_cells="ignore")
        result = ca.Pretrained().run(problem, seconds=0)
        assert result.evaluations == 1
        assert result.figures["policy_cost"] == pytest.approx(result.cost)
        planner_result = ca.Pretrained(network="planner").run(problem, seconds=0)
        cost_ratios.append(result.cost / planner_result.cost)
    assert np.mean(cost_ratios) < 0.99


def test_larger_budget_adds_episodes_of_planner():
    problem = cp.Problem("chip-12-30000", std_cells="ignore")
    first_cost, planner_cost = (
        ca.Pretrained(network=network).run(problem, seconds=0).cost for network in (None, "planner")
    )
    result = ca.Pretrained().run(problem, evaluations=20)
    assert result.evaluations == 20
    assert result.figures["policy_cost"] == pytest.approx(first_cost)
    assert result.cost <= min(first_cost, planner_cost)


@pytest.mark.parametrize(
    ("problem_options", "seconds"),
    [
        ({"std_cells": "place"}, 0),
        ({"std_cells": "ignore", "orientation": "action"}, 0),
        ({"std_cells": "ignore"}, 0.01),
    ],
)
@pytest.mark.filterwarnings("ignore:.*budget")
def test_planner_runs_alone_with_cells_flips_or_short_budget(problem_options, seconds):
    problem = cp.Problem("chip-42-10016", **problem_options)
    default_result, planner_result = (
        ca.Pretrained(network=network).run(problem, seconds=seconds)
        for network in (None, "planner")
    )
    assert default_result.figures["policy_cost"] == planner_result.figures["policy_cost"]
