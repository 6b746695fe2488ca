"""Complete Stable-Baselines3 archives of every release load, compute what they did, and train."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import stored_files
import torch
from sb3_contrib import MaskablePPO
from user_networks import EncoderPolicy

import chipplace_agents as ca

DIRECTORY = Path(__file__).parent
OBSERVATIONS = dict(np.load(DIRECTORY / "v0_2/observations.npz"))
ARCHIVES = sorted(DIRECTORY.glob("v*/sb3/*.zip"))
ARCHIVES_WITHOUT_EXTRACTOR = [
    path for path in ARCHIVES if path.stem not in ("stock_policy", "make_ppo_extractor")
]
# Their optimizers list the critic and the heads' biases last.
ARCHIVES_WITH_TWO_PARAMETER_GROUPS = ("v0_2-default_network", "v0_2-network_arguments")


def format_archive_id(path):
    return f"{path.parents[1].name}-{path.stem}"


def read_expected(path):
    return json.loads((path.parents[1] / "expected.json").read_text())["sb3"][path.stem]


def assert_policy_outputs(policy, path):
    outputs = stored_files.compute_policy_outputs(policy, OBSERVATIONS)
    assert outputs == pytest.approx(read_expected(path)["outputs"], rel=2e-3, abs=1e-3)


@pytest.mark.parametrize("algorithm", [MaskablePPO, ca.PlacementPPO])
@pytest.mark.parametrize("path", ARCHIVES, ids=format_archive_id)
def test_archive_restores_outputs_and_optimizer_state(path, algorithm):
    policy = algorithm.load(path).policy
    assert_policy_outputs(policy, path)
    names = [name for name, _ in policy.named_parameters()]
    moments_by_name = dict(
        zip(names, stored_files.sum_optimizer_moments(policy.optimizer), strict=True)
    )
    assert not moments_by_name.pop("value_scale.exponent", 0)  # No release had this parameter.
    if format_archive_id(path) in ARCHIVES_WITH_TWO_PARAMETER_GROUPS:
        critic_names = [name for name in names if name.startswith("network.critic.")]
        for name in ("network.head.bias", *critic_names, "network.refinement_head.head.bias"):
            moments_by_name[name] = moments_by_name.pop(name)
    moments = list(moments_by_name.values())
    assert moments == pytest.approx(read_expected(path)["moments"], rel=1e-4)


@pytest.mark.parametrize("path", ARCHIVES, ids=format_archive_id)
def test_archive_resumes_training_and_saves_again(path, tmp_path):
    if path.stem.startswith("make_ppo"):
        observation_keys = list(MaskablePPO.load(path).observation_space.spaces)
        env = ca.make_sb3_vec_env(stored_files.DESIGN, 2, reward="dense", observe=observation_keys)
        model = ca.PlacementPPO.load(path, env)
    else:
        model = MaskablePPO.load(path, stored_files.make_env())
    initial_outputs = stored_files.compute_policy_outputs(model.policy, OBSERVATIONS)
    model.learn(32).save(tmp_path / "model.zip")
    trained_outputs = stored_files.compute_policy_outputs(model.policy, OBSERVATIONS)
    assert trained_outputs != pytest.approx(initial_outputs)
    reloaded_policy = type(model).load(tmp_path / "model.zip").policy
    reloaded_outputs = stored_files.compute_policy_outputs(reloaded_policy, OBSERVATIONS)
    assert reloaded_outputs == pytest.approx(trained_outputs, rel=1e-4)
    if path.parents[1].name == "v0_1" and path in ARCHIVES_WITHOUT_EXTRACTOR:
        assert ca.load_weights(tmp_path / "model.zip").config == model.policy.network.config


@pytest.mark.parametrize("path", ARCHIVES_WITHOUT_EXTRACTOR, ids=format_archive_id)
def test_load_weights_reads_network_from_archive(path):
    template = EncoderPolicy() if path.stem == "network_class" else None
    network = ca.load_weights(path, template)
    expected_network = MaskablePPO.load(path, device="cpu").policy.network
    torch.testing.assert_close(network.state_dict(), expected_network.state_dict(), rtol=0, atol=0)


def test_version_1_archive_loads_with_custom_objects():
    """This is the upgrade step that the changelog gives for 0.2.0."""
    path = DIRECTORY / "v0_1/sb3/make_ppo.zip"
    custom_objects = {"policy_class": ca.PlacementPolicy, "rollout_buffer_class": None}
    assert_policy_outputs(ca.PlacementPPO.load(path, custom_objects=custom_objects).policy, path)


def test_policy_file_restores_outputs():
    path = DIRECTORY / "v0_2/sb3/make_ppo.pth"
    assert_policy_outputs(ca.PlacementPolicy.load(str(path)), path)


def test_stock_load_resolves_pickled_modules_in_new_process():
    path = DIRECTORY / "v0_2/sb3/make_ppo.zip"
    code = f"import sb3_contrib; print(sb3_contrib.MaskablePPO.load({str(path)!r}).policy_class)"
    output = subprocess.check_output([sys.executable, "-W", "error::UserWarning", "-c", code])
    assert repr(ca.PlacementPolicy) in output.decode()
