"""Guarantees of `place` for every agent: legality, reproducibility, budgets and signal handling."""

import itertools
import os
import random
import signal
import time
import warnings

import numba
import numpy as np
import pytest
import torch

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.core.agent_names import BUILTIN_AGENTS
from chipplace_env import ChipplaceError, Problem
from support import format_fixtures, reference_implementation

GENERAL_AGENTS = [name for name in BUILTIN_AGENTS if name != "reinforce-tutorial"]


@pytest.mark.parametrize("objective", ["wirelength", "proxy"])
@pytest.mark.parametrize("agent", GENERAL_AGENTS)
def test_agent_result_is_legal_and_reproducible(agent, objective):
    design = reference_implementation.make_random_design(7, cluster_count=3)
    evaluations = 3000 if agent.startswith(("anneal", "alopex")) else 40
    problem = Problem(design, objective=objective, grid=32)
    result = ca.place(problem, agent, evaluations=evaluations, seed=3)
    repeated_result = ca.place(problem, agent, evaluations=evaluations, seed=3)
    assert (result.placement.centre == repeated_result.placement.centre).all()
    assert reference_implementation.count_violations(result.placement) == (0, 0)
    assert (result.placement.centre[design.fixed] == design.centre[design.fixed]).all()
    assert result.cost == pytest.approx(getattr(result.score, objective))
    assert result.evaluations <= evaluations + 2


@pytest.mark.parametrize("agent", GENERAL_AGENTS)
def test_agent_solves_gate_matrix(tmp_path, agent):
    design = cp.load_design(**format_fixtures.write_files(tmp_path, format_fixtures.GATES))
    result = ca.place(design, agent, evaluations=200)
    expected_tracks = reference_implementation.count_tracks(design, result.placement.centre)
    assert result.cost == result.score.tracks == expected_tracks
    if agent.startswith(("anneal", "alopex")):
        x_permutations = np.array(list(itertools.permutations(range(5)))) + 0.5
        assert result.cost == min(
            reference_implementation.count_tracks(design, np.c_[x, np.zeros(5)])
            for x in x_permutations
        )


def test_report_replaces_cluster_positions_and_discards_illegal_placement():
    design = reference_implementation.make_random_design(0, cluster_count=4)
    legal_result = ca.place(design, "greedy", seconds=0)

    class OverlappingAgent(ca.Agent):
        """Reports the legal placement with `nodes` moved onto node 0."""

        def __init__(self, nodes):
            self.nodes = nodes

        def solve(self, run):
            centre = legal_result.placement.centre.copy()
            centre[self.nodes] = centre[0]
            run.report(cp.Placement(run.problem.netlist, centre, design.orientation))

    assert ca.place(design, OverlappingAgent(design.floating)).cost == legal_result.cost
    with pytest.raises(ChipplaceError, match="no legal placement"):
        ca.place(design, OverlappingAgent(design.macros))


def test_time_budget_excludes_compilation():
    class CompilingAgent(ca.Agent):
        def solve(self, run):
            start_time = time.perf_counter()
            numba.njit(lambda x: np.sort(x).sum())(np.ones(3))
            run.figures["charged_fraction"] = run.seconds / (time.perf_counter() - start_time)
            run.report(run.problem.design.placement())

    assert ca.place("planted-4", CompilingAgent()).figures["charged_fraction"] < 0.5


def test_protocol_includes_grid_and_flips():
    problem = Problem(reference_implementation.make_random_design(7), grid=32)
    assert ", grid 32 x 32, no flips," in ca.place(problem, "greedy", seconds=0).protocol
    assert "free positions, flips," in ca.place(problem, "anneal", evaluations=9999).protocol


@pytest.mark.parametrize("agent", GENERAL_AGENTS)
@pytest.mark.parametrize("objective", ["wirelength", "proxy"])
def test_result_cost_does_not_exceed_legal_start(agent, objective):
    problem = Problem(
        reference_implementation.make_random_design(7, cluster_count=3),
        objective=objective,
        grid=32,
    )
    start = ca.place(problem, "anneal", evaluations=20_000, cores=1).placement
    start.centre[problem.design.floating] += 1e-3  # Differ from the cluster placer's positions.
    result = ca.place(problem, agent, evaluations=5, start=start)
    assert result.cost == problem.objective(result.placement) <= problem.objective(start)
    assert result.curve[-1][1] == result.cost
    assert ("not beaten" in result.protocol) == (result.placement.centre == start.centre).all()


def test_illegal_start_is_refined_or_rejected():
    design = cp.load_design("soc-8")
    overlapping = cp.Placement(design, np.nan_to_num(design.centre, nan=99), design.orientation)
    assert ca.place(design, "anneal", evaluations=5000, start=overlapping).score.legal
    with pytest.raises(ChipplaceError, match=r"start is not legal.*Cluster cannot refine"):
        ca.place(design, "cluster", start=overlapping)
    with pytest.raises(ChipplaceError, match="start must be a Placement"):
        ca.place(design, start="start.pl")


@pytest.mark.parametrize(
    "sample_uniform", [np.random.random, random.random, lambda: torch.rand(1).item()]
)
def test_policy_using_global_rng_is_reproducible(sample_uniform):
    def sample_action(observation, mask):
        return np.flatnonzero(mask)[int(sample_uniform() * mask.sum())]

    initial_rng_state = np.random.get_state()[1].copy()
    cost, same_seed_cost, other_seed_cost = (
        ca.place("tutorial", sample_action, evaluations=2, seed=seed).cost for seed in (1, 1, 2)
    )
    assert cost == same_seed_cost != other_seed_cost
    assert (np.random.get_state()[1] == initial_rng_state).all()


def test_place_restores_signal_handlers_and_respects_ignored_sighup():
    class SighupAgent(ca.Agent):
        def solve(self, run):
            run.report(run.problem.design.placement())
            os.kill(os.getpid(), signal.SIGHUP)

    def get_handlers():
        return [signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)]

    previous_sighup_handler = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    expected_handlers = get_handlers()
    try:
        assert not ca.place("planted-4", SighupAgent()).interrupted
    finally:
        signal.signal(signal.SIGHUP, previous_sighup_handler)
    assert get_handlers() == expected_handlers


@pytest.mark.parametrize("agent", ["anneal", "alopex", "analytic", "greedy"])
@pytest.mark.parametrize(
    ("macro_side", "macros_per_side", "halo"),
    [(333, 2, 0), (333.3, 2, 0), (1 / 3, 3, 0), (np.pi, 2, 0), (331, 2, 1)],
)
def test_agent_places_macros_at_full_utilization(agent, macro_side, macros_per_side, halo):
    canvas = [(macro_side + 2 * halo) * macros_per_side] * 2
    macros = [(macro_side, macro_side)] * macros_per_side**2
    design = cp.make_design(canvas, macros, [[0, 1], [1, 3]], halo=halo)
    result = ca.place(design, agent, evaluations=300)
    assert reference_implementation.count_violations(result.placement) == (0, 0)


def test_short_time_budget_warns_before_solving(monkeypatch):
    monkeypatch.setattr("chipplace_agents.core.agent.measure_cpu_factor", lambda: 1e4)
    progress_calls = []
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        ca.place("soc-30", "greedy", evaluations=1)
        ca.place("soc-30", "greedy", seconds=0)
        with pytest.raises(UserWarning, match=r"needs about \d+ s for soc-30"):
            ca.place("soc-30", "anneal", seconds=1, on_progress=progress_calls.append)
    assert not progress_calls


def test_ppo_skips_episodes_whose_cluster_placement_would_exceed_budget(monkeypatch):
    problem = Problem(reference_implementation.make_random_design(0, cluster_count=4))
    placer_class = type(problem.clustered_design.cluster_placer)
    original_place = placer_class.place_clusters
    _ = problem.upper_bound
    placer_calls = []

    def place_and_count(*arguments):
        placer_calls.append(1)
        return original_place(*arguments)

    monkeypatch.setattr(placer_class, "place_clusters", place_and_count)
    # The fake clock advances by one second per cluster placement.
    monkeypatch.setattr(ca.Run, "seconds", property(lambda run: float(len(placer_calls))))
    assert 25 <= ca.place(problem, ca.PPO(num_envs=64), seconds=30).seconds <= 33


@pytest.mark.parametrize("agent", ["pretrained", "reinforce"])
def test_learner_spends_budget_remainder_on_single_episodes(monkeypatch, agent):
    # The fake clock advances by one second per episode.
    monkeypatch.setattr(ca.Run, "seconds", property(lambda run: float(run.evaluations)))
    assert 1000 * 0.99 <= ca.place("soc-8", agent, seconds=1000, cores=1).seconds <= 1000 * 1.04
