"""Pre-training on many designs, and resuming from a checkpoint."""

import os
import shutil
import signal

import pytest

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_env import ChipplaceError
from support import format_fixtures


def test_resumed_pretraining_matches_uninterrupted_weights(tmp_path, monkeypatch):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    def interrupt_each_stage(progress, _):
        if progress in (2 / 12, 11 / 12):
            raise KeyboardInterrupt

    monkeypatch.setattr("chipplace_agents.rl.pretraining.CHECKPOINT_SECONDS", 0)
    designs = ["tutorial", "soc-8"]
    uninterrupted_path = ca.pretrain(designs, tmp_path / "a", updates=12)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            ca.pretrain(designs, tmp_path / "b", updates=12, on_progress=interrupt_each_stage)
    resumed_path = ca.pretrain(designs, tmp_path / "b", updates=12)
    assert resumed_path.read_bytes() == uninterrupted_path.read_bytes()
    assert ca.load_weights(resumed_path).actor.weight.any()
    assert ca.load_weights(resumed_path).layout_network.head.weight.any()
    events = EventAccumulator(str(tmp_path / "b/logs")).Reload()
    assert [event.step for event in events.Scalars("train/layout_loss")] == list(range(1, 11))
    assert [event.step for event in events.Scalars("train/entropy")] == [11, 12]
    with pytest.raises(ChipplaceError, match="other designs"):
        ca.pretrain(["tutorial"], tmp_path / "b", updates=12)


def test_pretraining_reduces_cost_with_fourier_coefficients_frozen(tmp_path):
    initial_network = ca.PlacementNetwork(rounds=0)
    weights_path = ca.pretrain(["soc-12"], tmp_path, updates=150, cores=1, network=initial_network)
    initial_cost = ca.Pretrained(initial_network).run("soc-12", seconds=0).cost
    trained_cost = ca.Pretrained(weights_path).run("soc-12", seconds=0).cost
    assert trained_cost < 0.97 * initial_cost
    trained_network: ca.PlacementNetwork = ca.load_weights(weights_path)
    assert not trained_network.head.weight[trained_network.fourier_coefficient_slice].any()


def test_checkpoint_of_planner_resumes_without_naming_the_network(tmp_path):
    """The planner was the default network when version 0.2.0 saved its checkpoints."""
    ca.pretrain(["tutorial"], tmp_path, updates=1, network="planner")
    resumed_path = ca.pretrain(["tutorial"], tmp_path, updates=2)
    assert type(ca.load_weights(resumed_path)) is ca.PlacementNetwork
    with pytest.raises(ChipplaceError, match="another network"):
        ca.pretrain(["tutorial"], tmp_path, updates=3, network="gnn")


def test_resume_compares_inputs_by_content(tmp_path):
    design_path = format_fixtures.write_files(tmp_path / "one", format_fixtures.BLOCKS)["design"]
    output_directory = tmp_path / "out"
    weights_path = tmp_path / "w.safetensors"
    ca.save_weights(ca.PlacementNetwork(width=8), weights_path)
    policy_path = ca.pretrain([design_path], output_directory, updates=2, weights=weights_path)
    policy_content = policy_path.read_bytes()

    # The same path with different content is rejected.
    edited_files = format_fixtures.write_files(
        tmp_path / "one", format_fixtures.BLOCKS, lambda text: text.replace("60", "61")
    )
    with pytest.raises(ChipplaceError, match="other designs"):
        ca.pretrain([edited_files["design"]], output_directory, updates=3, weights=weights_path)

    # A different path with the same content is accepted, unless another argument has changed.
    moved_design = format_fixtures.write_files(tmp_path / "two", format_fixtures.BLOCKS)["design"]
    copied_weights = shutil.copy(weights_path, tmp_path / "copy.safetensors")
    ca.save_weights(ca.PlacementNetwork(width=8), weights_path)
    valid_options = {"updates": 3, "weights": copied_weights}
    for changed_options, expected_message in (
        ({"weights": weights_path}, "other starting weights"),
        ({"weights": None}, "other starting weights"),
        ({"seed": 1}, "another seed"),
        ({"halo": 1}, "other designs or options"),
        ({"updates": 1}, "2 updates already"),
    ):
        with pytest.raises(ChipplaceError, match=expected_message):
            ca.pretrain([moved_design], output_directory, **{**valid_options, **changed_options})
    assert (output_directory / "policy.safetensors").read_bytes() == policy_content
    resumed_path = ca.pretrain([moved_design], output_directory, **valid_options)
    assert resumed_path.read_bytes() != policy_content

    (output_directory / "checkpoint.safetensors").unlink()
    with pytest.raises(ChipplaceError, match="no checkpoint to resume"):
        ca.pretrain([moved_design], output_directory, updates=3)
    with pytest.raises(ChipplaceError, match="halo cannot be used with an existing Problem"):
        ca.pretrain([cp.Problem(moved_design)], tmp_path / "new", halo=1)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_signal_saves_all_completed_updates(tmp_path, signal_number):
    def send_signal_after_update_3(_, message):
        if message == "update 3":
            os.kill(os.getpid(), signal_number)

    with pytest.raises(KeyboardInterrupt):
        ca.pretrain(["tutorial"], tmp_path, updates=6, on_progress=send_signal_after_update_3)
    messages = []
    ca.pretrain(
        ["tutorial"], tmp_path, updates=6, on_progress=lambda _, message: messages.append(message)
    )
    assert messages == ["update 5", "update 6"]
