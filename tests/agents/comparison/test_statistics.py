"""A comparison's statistics across seeds and designs."""

import itertools

import numpy as np
import pytest

import chipplace_agents as ca
from chipplace_agents.comparison.aggregate import aggregate_scores, compute_normalized_scores


def make_runs(scores):
    """Return one agent's run records from its (designs, seeds) `scores`."""
    return [
        {"agent": "a", "design": design, "score": score}
        for design, design_scores in enumerate(scores)
        for score in design_scores
    ]


def test_normalized_score_is_lowest_cost_divided_by_run_cost():
    cases = [("a", 4, 5), ("a", 4, 8), ("a", 4, None), ("b", None, 3), ("b", None, 6)]
    cases += [("c", None, -2), ("c", None, 0), ("d", None, 0), ("d", None, 1)]
    runs = [
        {"design": design, "best_known": best_known} | ({} if cost is None else {"cost": cost})
        for design, best_known, cost in cases
    ]
    assert compute_normalized_scores(runs) == [0.8, 0.5, 0, 1, 0.5, 1, 0.5, 1, 0]


def test_interval_matches_exhaustive_stratified_bootstrap():
    scores = [[0.1, 0.2, 0.3, 0.5], [0.6, 0.7, 0.9, 1.0]]
    (row,) = aggregate_scores(make_runs(scores))
    resamples = itertools.product(*(itertools.product(stratum, repeat=4) for stratum in scores))
    resampled_iqms = np.sort(np.reshape(list(resamples), (-1, 8)))[:, 2:6].mean(axis=1)
    assert row["iqm"] == pytest.approx((0.3 + 0.5 + 0.6 + 0.7) / 4)
    assert row["interval"] == pytest.approx(np.quantile(resampled_iqms, [0.025, 0.975]), abs=0.026)
    profile = row["profile"]
    assert np.interp([0.1, 0.55, 1], profile["score"], profile["share"]).tolist() == [1, 0.5, 0.125]
    assert profile["interval"][50] == [0.5, 0.5]
    assert profile["interval"][-1][0] == 0


def test_single_seed_resamples_designs():
    (row,) = aggregate_scores(make_runs([[0.5], [0.7], [1.0]]))
    assert row["resampled"] == "designs"
    assert row["interval"] == [0.5, 1.0]


def test_single_run_has_no_interval():
    (row,) = aggregate_scores(make_runs([[1.0]]))
    assert row["iqm"] == 1
    assert row["interval"] is None


def test_compare_command_records_learner_curves_and_weights(cli, tmp_path):
    learner = "reinforce,network=planner,episodes=10,learning_rate=0.01"
    agents = ["greedy", learner, "wiremask-ea", "anneal"]
    options = ["--seeds", 2, "--evaluations", 50, "--out", tmp_path]
    results = cli("compare", "soc-8", "--agents", *agents, *options)
    assert [row["agent"] for row in results["aggregate"]] == agents
    assert [run["order"] for run in results["runs"][::2]] == [*["connected"] * 2, "net-area", None]
    learner_runs = results["runs"][2:4]
    for run in learner_runs:
        steps, best_costs, _ = zip(*run["by_steps"], strict=True)
        # One deterministic episode, 49 sampled ones in batches of ten, and the final policy's.
        assert steps == (8, 88, 168, 248, 328, 400, 408)
        assert best_costs[-1] == pytest.approx(run["cost"])
        reloaded_result = ca.Pretrained(tmp_path / run["weights"]).run("soc-8", seconds=0)
        assert reloaded_result.cost == pytest.approx(run["policy_cost"])
    expected_mean = np.mean([run["policy_cost"] for run in learner_runs])
    assert results["summary"][1]["policy_mean"] == pytest.approx(expected_mean)
    assert "policy_mean" not in results["summary"][0]
    assert not results["runs"][-1]["by_steps"]
    report = (tmp_path / "report.html").read_text()
    assert "Performance profiles" in report
    assert "while training, against steps" in report
    assert "speed" in cli(
        "compare", "soc-8", "--agents", "reinforce,speed=2", *options, expect_error=True
    )
