"""The Minari dataset that version 0.2.0 saved opens, and its environment replays it."""

from pathlib import Path

import minari
import numpy as np
import pytest

DATASETS_DIRECTORY = Path(__file__).parents[1] / "stored_data/v0_2/datasets"


def test_recovered_environment_replays_stored_episode(monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(DATASETS_DIRECTORY))
    dataset = minari.load_dataset("stored/soc-v0")
    (episode,) = dataset
    env = dataset.recover_environment()
    assert env.observation_space == dataset.observation_space
    env.reset()
    for step_index, action in enumerate(episode.actions):
        observation, reward, terminated, _, info = env.step(action)
        assert reward == pytest.approx(episode.rewards[step_index])
        for key in ("action_mask", "current", "grid"):
            np.testing.assert_allclose(
                observation[key], episode.observations[key][step_index + 1], atol=1e-6
            )
    assert terminated
    assert info.keys() >= episode.infos.keys()
