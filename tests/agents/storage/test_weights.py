"""Weights files."""

import json
import pickle
import subprocess
import sys

import pytest
import safetensors.torch
import torch

import chipplace_agents as ca
from chipplace_agents.storage.weights import load_checkpoint
from chipplace_env import ChipplaceError


def test_weights_round_trip_and_invalid_files_are_rejected(tmp_path):
    path = tmp_path / "w.safetensors"
    agent = ca.Reinforce()
    result = agent.run("tutorial", evaluations=1000)
    ca.save_weights(agent.network, path)
    reloaded = ca.Pretrained(path).run("tutorial", seconds=0)
    assert reloaded.figures["policy_cost"] == result.figures["policy_cost"]

    with safetensors.safe_open(path, "pt") as file:
        header = json.loads(file.metadata()["chipplace"])
    for change, expected_message in [
        ({"node_features": ["width"]}, "different observation layout"),
        ({"version": 99}, "format version is 99"),
        ({"network": {**header["network"], "width": 10**6}}, "size mismatch"),
    ]:
        metadata = {"chipplace": json.dumps(header | change)}
        safetensors.torch.save_file(agent.network.state_dict(), tmp_path / "other", metadata)
        with pytest.raises(ChipplaceError, match=expected_message):
            ca.load_weights(tmp_path / "other")
    path.write_bytes(pickle.dumps(agent.network.state_dict()))
    with pytest.raises(ChipplaceError, match="not a chipplace weights file"):
        ca.load_weights(path)


def test_user_network_keeps_its_class_and_is_not_imported_implicitly(tmp_path):
    (tmp_path / "user_module.py").write_text(
        "import chipplace_agents as ca\n"
        "class Narrow(ca.PlacementNetwork):\n"
        "    def __init__(self, width=6):\n"
        "        super().__init__(width, layers=1)\n"
    )

    def run_place_command(*options):
        command = [sys.executable, "-m", "chipplace_agents.cli", "place", "soc-8", "--json"]
        return subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)

    network_options = "--network", "user_module:Narrow"
    trained = run_place_command(
        "--agent", "reinforce", "--evaluations", "300", "--save-weights", "w", *network_options
    )
    reloaded = run_place_command(
        "--agent", "pretrained", "--seconds", "0", "--weights", "w", *network_options
    )
    assert json.loads(reloaded.stdout)["cost"] == pytest.approx(
        json.loads(trained.stdout)["policy_cost"]
    )
    with pytest.raises(ChipplaceError, match="user_module:Narrow: import that class"):
        ca.load_weights(tmp_path / "w")


def test_loaded_tensors_do_not_alias_file(tmp_path):
    network, path = ca.PlacementNetwork(), tmp_path / "weights.safetensors"
    ca.save_weights(network, path, extra={"moment": torch.ones(5000)})
    loaded, extra = load_checkpoint(path)
    path.write_bytes(bytes(path.stat().st_size))  # in place, as `cp` does
    torch.testing.assert_close(loaded.state_dict(), network.state_dict(), rtol=0, atol=0)
    assert extra["moment"].sum() == 5000
