"""Tests of the proxy and track costs against published values and a reference implementation."""

from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

import chipplace_env as cp
from chipplace_env import Proxy, Routing
from support import format_fixtures, reference_implementation


def load_ariane(public_benchmark, plc_name="legalized.plc"):
    return cp.load_design(public_benchmark(f"circuit_training/ariane133_ng45/{plc_name}"))


def test_ariane_score_matches_reference_values(public_benchmark):
    design = load_ariane(public_benchmark)
    score = cp.evaluate(design)
    normalized_wirelength = cp.evaluate(design, proxy=Proxy(1, 0, 0)).proxy
    expected = pytest.approx([0.0735682236, 0.4988179062, 0.7259148899], abs=1e-8)
    assert [normalized_wirelength, score.density, score.congestion] == expected
    assert score.legal
    assert score.wirelength == pytest.approx(4763107.117, abs=1e-3)
    assert score.proxy == pytest.approx(0.68593, abs=1e-5)

    smoothed_design = replace(design, given_routing=design.routing._replace(smoothing=2))
    assert cp.evaluate(smoothed_design).congestion == pytest.approx(0.7210523955, abs=1e-8)

    initial_score = cp.evaluate(load_ariane(public_benchmark, "initial.plc"))
    assert not initial_score.legal
    assert initial_score.congestion == pytest.approx(0.7156734485, abs=1e-8)


@pytest.mark.parametrize("seed", range(25))
def test_density_and_congestion_match_reference_implementation(seed):
    rng = np.random.default_rng(seed)
    row_count, column_count, smoothing = rng.integers((1, 1, 0), (12, 12, 4)).tolist()
    routing = Routing(row_count, column_count, (0.9, 1.3), (0.5, 0.3), smoothing)
    design = reference_implementation.make_random_design(seed, cluster_count=6)
    design = replace(design, given_routing=routing)
    placement = design.placement()
    is_movable = ~design.fixed
    placement.centre[is_movable] = design.origin + rng.random((is_movable.sum(), 2)) * design.extent
    placement.orientation[design.macros] = rng.integers(8, size=len(design.macros))

    score = cp.evaluate(design, placement)
    expected = reference_implementation.compute_density_and_congestion(placement)
    assert (score.density, score.congestion) == pytest.approx(expected)
    assert score.proxy <= Proxy().upper_bound(design)


@pytest.mark.parametrize("seed", range(5))
def test_track_count_matches_reference_implementation(tmp_path, seed):
    env = gym.make("MacroPlace-v0", **format_fixtures.write_files(tmp_path, format_fixtures.GATES))
    rewards, _ = reference_implementation.run_random_episode(env, seed)
    placement = env.unwrapped.placement()
    assert -rewards[-1] == reference_implementation.count_tracks(placement.design, placement.centre)


def test_proxy_weights_apply_to_corresponding_terms():
    design = cp.load_design("planted-12")
    score = cp.evaluate(design, proxy=Proxy(2, 3, 5))
    normalized_wirelength = score.wirelength / (design.net_weight.sum() * (4 + 3))
    expected = 2 * normalized_wirelength + 3 * score.density + 5 * score.congestion
    assert score.proxy == pytest.approx(expected)


def test_default_routing_matches_documentation():
    design = cp.make_design((200, 100), [(5, 5)] * 2, [[0, 1]] * 2, weights=[2, 3])
    row_count, column_count, tracks, macro_tracks, smoothing = design.routing
    assert (row_count, column_count, smoothing) == (16, 32, 0)
    assert [tracks[0] * 100, tracks[1] * 200] == pytest.approx([4 * 5] * 2)
    assert np.divide(macro_tracks, tracks) == pytest.approx([0.6] * 2)


def test_dense_track_reward_equals_negative_span_per_gate():
    design = cp.make_design((4, 1), [(1, 1)] * 4, [[0, 1]])
    options = {"objective": "tracks", "reward": "dense", "order": [0, 1, 2, 3]}
    env = gym.make("MacroPlace-v0", design=design, **options)
    env.reset()
    assert [env.step(action)[1] for action in (0, 3, 1, 2)] == [0, -3 / 4, 0, -1 / 4]
