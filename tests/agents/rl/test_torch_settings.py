"""Global torch settings do not affect the learners' results, and are restored afterward."""

from contextlib import contextmanager
from functools import partial

import gymnasium as gym
import pytest
import torch
from sb3_contrib import MaskablePPO
from test_custom_policies import DESIGN, TabularPolicy

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.networks.prior.mean_field_placer import clear_prior_cache


@contextmanager
def override_global(setter, value, default):
    setter(value)
    try:
        yield
    finally:
        setter(default)


SETTINGS = {
    "float64": partial(override_global, torch.set_default_dtype, torch.float64, torch.float32),
    "bfloat16": partial(override_global, torch.set_default_dtype, torch.bfloat16, torch.float32),
    "default device": partial(override_global, torch.set_default_device, "meta", None),
    "device context": partial(torch.device, "meta"),
    "no_grad": torch.no_grad,
    "inference_mode": torch.inference_mode,
    "deterministic": partial(override_global, torch.use_deterministic_algorithms, True, False),
    "autocast": partial(torch.autocast, "cpu"),
}


def get_settings():
    return (
        torch.get_default_dtype(),
        torch.empty(0).device,
        torch.is_grad_enabled(),
        torch.is_inference_mode_enabled(),
        torch.are_deterministic_algorithms_enabled(),
        torch.is_autocast_enabled("cpu"),
        torch.get_num_threads(),
    )


def run_agent(name, design, _directory, refine=False, **options):
    placement = ca.place(design, "random", seconds=0).placement if refine else None
    agent = ca.make_agent(name, **options)
    result = agent.run(design, evaluations=12 if "tutorial" in name else 150, start=placement)
    return result.cost, result.figures["policy_cost"], agent.trained_weights()


def run_pretraining(directory):
    for updates in (1, 2):
        path = ca.pretrain(["soc-8"], directory, updates=updates, device="cpu")
    return path.read_bytes()


def run_make_ppo(directory):
    ca.make_ppo("soc-8", num_envs=2, seed=0, device="cpu").learn(64).save(directory / "model")
    model = ca.PlacementPPO.load(directory / "model", device="cpu")
    observation = gym.make("MacroPlace-v0", design="soc-8").reset()[0]
    head = ca.load_weights(directory / "model.zip").actor
    return model.predict(observation, deterministic=True)[0], head.weight.tolist()


def run_actor(_directory):
    env = gym.make("MacroPlace-v0", design="soc-8")
    return ca.Actor(env.unwrapped.problem)(env.reset()[0])


WORKLOADS = {
    "reinforce": partial(run_agent, "reinforce", "soc-8", device="cpu"),
    "ppo": partial(run_agent, "ppo", "soc-8", device="cpu"),
    "refine": partial(run_agent, "pretrained", "soc-8", refine=True, device="cpu"),
    "custom network": partial(run_agent, "reinforce", DESIGN, network=TabularPolicy, device="cpu"),
    "tutorial": partial(run_agent, "reinforce-tutorial", "tutorial"),
    "pretrain": run_pretraining,
    "make_ppo": run_make_ppo,
    "actor": run_actor,
}


@pytest.fixture(scope="module", params=WORKLOADS)
def workload_and_expected_result(request, tmp_path_factory):
    workload = WORKLOADS[request.param]
    return workload, workload(tmp_path_factory.mktemp("expected"))


@pytest.mark.parametrize("setting", SETTINGS.values(), ids=SETTINGS)
def test_result_does_not_depend_on_global_settings(tmp_path, setting, workload_and_expected_result):
    workload, expected = workload_and_expected_result
    clear_prior_cache()
    with setting():
        settings_before = get_settings()
        assert workload(tmp_path) == expected
        assert get_settings() == settings_before


@pytest.mark.parametrize("setting", ["float64", "inference_mode"])
@pytest.mark.parametrize("network_class", [TabularPolicy, ca.PlacementNetwork])
def test_network_built_under_global_settings_trains(setting, network_class):
    with SETTINGS[setting]():
        network = network_class()
    agent = ca.Reinforce(network=network, device="cpu")
    agent.run(DESIGN if network_class is TabularPolicy else "soc-8", evaluations=150)
    pairs = list(zip(agent.network.parameters(), network.parameters(), strict=True))
    assert {trained.dtype for trained, _ in pairs} == {torch.float32}
    assert not all(torch.equal(trained, initial.float()) for trained, initial in pairs)


def test_prediction_in_inference_mode_does_not_break_later_training():
    clear_prior_cache()
    env = gym.make("MacroPlace-v0", design=cp.Problem("soc-8", grid=16))
    model = MaskablePPO(ca.PlacementPolicy, env, n_steps=64, n_epochs=1)
    with torch.inference_mode():
        model.predict(env.reset()[0])
    assert model.learn(64).policy.network.actor.weight.any()
