"""Tests of `initial_placement="none"`, which leaves analytic placements out of the observation."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.storage.content_hash import compute_content_hash
from chipplace_env.envs.engine.features import NODE_FEATURES
from chipplace_env.envs.engine.observation_spec import DEFAULT_OBSERVATION_KEYS
from chipplace_env.placers.cluster_placers import MixedSizePlacer
from chipplace_env.problem.grid import ActionGrid
from support import reference_implementation

ENV_IDS = ["MacroPlace-v0", "MacroRefine-v0"]
OBSERVATION_KEYS = [*DEFAULT_OBSERVATION_KEYS, "wire_x", "wire_y", "room", "fine_sketch"]
POSITION_COLUMNS = [
    NODE_FEATURES.index(name) for name in ("sketch_x", "sketch_y", "waiting_x", "waiting_y")
]
DESIGN = reference_implementation.make_random_design(3, cluster_count=4)
DESIGN_OPTIONS = {
    "single": {"design": DESIGN},
    "list": {"design": [DESIGN, "soc-5"]},
    "sampler": {"design": lambda _rng: DESIGN, "max_macros": 9},
}


@pytest.fixture
def disabled_analytic_placer(monkeypatch):
    def fail_test(*_arguments):
        pytest.fail("the analytic placer was called")

    monkeypatch.setattr(MixedSizePlacer, "place_nodes", fail_test)


def make_env(env_id="MacroPlace-v0", **options):
    defaults = {"design": DESIGN, "grid": 20, "objective": "proxy", "observe": OBSERVATION_KEYS}
    return gym.make(env_id, **defaults | options).unwrapped


def record_episode(env, **reset_options):
    """Return the result of the reset and of each step, for the first legal actions."""
    results = [env.reset(seed=0, options=reset_options)]
    for _ in env.problem.order:
        results.append(env.step(env.action_masks().argmax()))
    return results


def assert_neutral(observation):
    is_macro = observation["node_mask"] > 0
    assert (observation["nodes"][is_macro][:, POSITION_COLUMNS] == 0.5).all()
    assert (observation["fine_sketch"][is_macro] == 0.5).all()
    assert not observation["room"][1].any()


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_none_changes_only_the_analytic_features(env_id):
    analytic_env = make_env(env_id, reward="dense")
    neutral_env = make_env(env_id, reward="dense", initial_placement="none")
    assert neutral_env.observation_space == analytic_env.observation_space
    expected_results = record_episode(analytic_env)
    for observation, *_ in expected_results:
        assert observation["room"][1].any()
        observation["nodes"][:, POSITION_COLUMNS] = 0.5
        observation["fine_sketch"][:] = 0.5
        observation["room"][1] = 0
    assert data_equivalence(record_episode(neutral_env), expected_results, exact=True)


@pytest.mark.parametrize("env_id", ENV_IDS)
@pytest.mark.parametrize("initial_placement", ["analytic", "none"])
def test_only_analytic_episodes_depend_on_the_placer(monkeypatch, env_id, initial_placement):
    original_results = record_episode(make_env(env_id, initial_placement=initial_placement))
    compute_positions = MixedSizePlacer.compute_initial_placement
    monkeypatch.setattr(
        MixedSizePlacer,
        "compute_initial_placement",
        lambda *arguments: 1 - compute_positions(*arguments),
    )
    perturbed_results = record_episode(make_env(env_id, initial_placement=initial_placement))
    is_unchanged = data_equivalence(original_results, perturbed_results, exact=True)
    assert is_unchanged == (initial_placement == "none")


@pytest.mark.usefixtures("disabled_analytic_placer")
@pytest.mark.parametrize("env_id", ENV_IDS)
@pytest.mark.parametrize("options", DESIGN_OPTIONS.values(), ids=DESIGN_OPTIONS)
def test_none_never_calls_the_analytic_placer(env_id, options):
    env = make_env(env_id, initial_placement="none", **options)
    for reset_options in ({}, {"order": "area"}):
        for observation, *_ in record_episode(env, **reset_options):
            assert_neutral(observation)
        assert env.problem.rules.initial_placement == "none"


@pytest.mark.usefixtures("disabled_analytic_placer")
def test_refinement_start_is_not_analytic_when_packing_fails(monkeypatch):
    monkeypatch.setattr(ActionGrid, "pack_largest_first", lambda _grid: None)
    env = make_env("MacroRefine-v0", initial_placement="none")
    record_episode(env)
    assert cp.evaluate(DESIGN, env.placement()).legal


def test_copies_keep_the_option():
    env = make_env(initial_placement="none")
    for env_copy in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        assert_neutral(env_copy.reset(options={"order": "area"})[0])


@pytest.mark.parametrize("options", DESIGN_OPTIONS.values(), ids=DESIGN_OPTIONS)
def test_snapshot_is_restored_only_with_the_same_option(options):
    source_env, target_env = (make_env(initial_placement="none", **options) for _ in range(2))
    source_env.reset(seed=0)
    target_env.set_state(pickle.loads(pickle.dumps(source_env.get_state())))
    assert_neutral(target_env.observe())
    analytic_env = make_env(**options)
    analytic_env.reset(seed=0)
    with pytest.raises(cp.ChipplaceError, match="other designs or rules"):
        target_env.set_state(analytic_env.get_state())


@pytest.mark.parametrize("value", [None, "None", "random", False])
def test_invalid_value_is_rejected(value):
    with pytest.raises(cp.ChipplaceError, match=f"initial_placement must be .* got {value!r}"):
        cp.Problem(initial_placement=value)


def test_option_is_rejected_with_an_existing_problem():
    with pytest.raises(cp.ChipplaceError, match="initial_placement cannot be used with an exist"):
        gym.make("MacroPlace-v0", design=cp.Problem(), initial_placement="none")


@pytest.mark.usefixtures("disabled_analytic_placer")
def test_reinforce_trains_without_the_analytic_placer():
    problem = cp.Problem(DESIGN, grid=20, initial_placement="none")
    result = ca.place(problem, "reinforce", evaluations=100, cores=1)
    assert np.isfinite(result.cost)
    assert result.training


def test_content_hash_distinguishes_none_from_the_default():
    default_hash, analytic_hash, none_hash = (
        compute_content_hash(cp.Problem(**options))
        for options in ({}, {"initial_placement": "analytic"}, {"initial_placement": "none"})
    )
    assert default_hash == analytic_hash != none_hash


def test_command_line_option_appears_in_the_protocol(cli):
    command = ["place", "tutorial", "--agent", "greedy", "--evaluations", 1]
    default_protocol = cli(*command)["protocol"]
    protocol = cli(*command, "--initial-placement", "none")["protocol"]
    assert protocol == f"{default_protocol}, no initial placement in the observation"
    assert cli("info", "tutorial", "--initial-placement", "none") == cli("info", "tutorial")
