"""Weights, checkpoints and comparisons that version 0.2.0 saved open and compute what they did."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import stored_files
import torch
from user_objectives import OBJECTIVES

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.storage.content_hash import compute_content_hash

DIRECTORY = Path(__file__).with_name("v0_2")
EXPECTED = json.loads((DIRECTORY / "expected.json").read_text())
OBSERVATIONS = dict(np.load(DIRECTORY / "observations.npz"))


def assert_network_outputs(network, expected):
    outputs = stored_files.compute_network_outputs(network, OBSERVATIONS)
    assert outputs == pytest.approx(expected, rel=2e-3, abs=1e-3)


@pytest.mark.parametrize("name", EXPECTED["weights"])
def test_weights_file_restores_class_and_outputs(name):
    network = ca.load_weights(DIRECTORY / f"weights/{name}.safetensors")
    assert type(network) is type(stored_files.make_networks()[name])
    assert_network_outputs(network, EXPECTED["weights"][name])


@pytest.mark.parametrize("name", EXPECTED["weights"])
def test_load_state_dict_accepts_stored_tensor_names(name):
    network = stored_files.make_networks()[name]
    network.load_state_dict(safetensors.torch.load_file(DIRECTORY / f"weights/{name}.safetensors"))
    assert_network_outputs(network, EXPECTED["weights"][name])


def test_weights_file_fills_compiled_submodule():
    template = stored_files.make_networks()["user_policy"]
    template.encoder = torch.compile(template.encoder, backend="eager")
    network = ca.load_weights(DIRECTORY / "weights/user_policy.safetensors", template)
    assert_network_outputs(network, EXPECTED["weights"]["user_policy"])


@pytest.mark.parametrize("name", EXPECTED["checkpoints"])
def test_checkpoint_restores_network_and_optimizer_state(name, tmp_path):
    output_directory = shutil.copytree(DIRECTORY / "checkpoints" / name, tmp_path / name)
    update_count = stored_files.SAVED_UPDATE_COUNT
    path = stored_files.run_pretraining(DIRECTORY, name, output_directory, update_count)
    assert_network_outputs(ca.load_weights(path), EXPECTED["checkpoints"][name])

    stored_files.run_pretraining(DIRECTORY, name, output_directory, update_count + 1)
    stored, resumed = (
        safetensors.torch.load_file(directory / "checkpoint.safetensors")
        for directory in (DIRECTORY / "checkpoints" / name, output_directory)
    )
    # Adam's state is stored by parameter index, so a change of order shows as a change of shape.
    optimizer_keys = [key for key in stored if key.startswith("extra.")]
    assert optimizer_keys
    for key in optimizer_keys:
        assert resumed[key].shape == stored[key].shape
        if key.endswith(".step"):
            assert resumed[key] == stored[key] + 1


def test_checkpoint_rejects_changed_seed(tmp_path):
    output_directory = shutil.copytree(DIRECTORY / "checkpoints/placing", tmp_path / "placing")
    with pytest.raises(cp.ChipplaceError, match="saved with another seed:"):
        stored_files.run_pretraining(DIRECTORY, "placing", output_directory, 3, seed=1)


def test_comparisons_resume_without_repeating_runs(tmp_path):
    """This pins the content hashes of every agent, of objectives and of floorplans."""
    output_directory = shutil.copytree(DIRECTORY / "comparisons", tmp_path / "comparisons")
    stored_runs = [
        run
        for name in ("agents", "problems")
        for run in json.loads((output_directory / name / "results.json").read_text())["runs"]
    ]
    resumed_runs = stored_files.run_comparisons(DIRECTORY, output_directory)
    for stored, resumed in zip(stored_runs, resumed_runs, strict=True):
        assert resumed["placement"] == stored["placement"]
        assert resumed["seconds"] == stored["seconds"]
        assert resumed["cost"] == pytest.approx(stored["cost"])
        assert resumed.keys() >= stored.keys()


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the hashes cover Python 3.11 bytecode")
def test_user_objectives_keep_their_content_hashes():
    expected = json.loads((DIRECTORY / "objective_hashes.json").read_text())
    assert [compute_content_hash(objective) for objective in OBJECTIVES] == expected
