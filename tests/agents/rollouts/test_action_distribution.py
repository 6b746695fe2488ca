"""The sample frequencies of the compiled action distribution."""

import numpy as np
import pytest
import torch

from chipplace_agents.networks.dense_distribution import compute_masked_logits
from chipplace_agents.rollouts.action_distribution import (
    WIRELENGTH_WEIGHT_INDEX,
    allocate_action_sample,
    sample_actions,
)


@pytest.mark.parametrize("wirelength_weight", [0.0, 3.0, 1e5])
def test_sample_frequencies_match_log_probs(wirelength_weight):
    sample_count = 20_000
    logit_parameters = np.random.default_rng(0).normal(size=4 + 3 + 2)
    logit_parameters[WIRELENGTH_WEIGHT_INDEX] = wirelength_weight
    wire_x = np.linspace(0, 1, 4)
    wire_y = np.zeros(3)
    # The column with the minimum wirelength is entirely illegal.
    mask = np.array([0, 1, 1, 1, 0, 0, 1, 1, 0, 1, 0, 1], np.int8)
    batch_parameters, *batch_wires = (
        np.tile(row, (sample_count, 1)).astype(np.float32)
        for row in (logit_parameters, wire_x, wire_y)
    )
    uniform = (np.arange(sample_count) + 0.5) / sample_count
    sample = allocate_action_sample(sample_count, parameter_count=9)
    sample_actions(
        batch_parameters, np.tile(mask, (sample_count, 1)), *batch_wires, uniform, sample
    )
    frequencies = np.bincount(sample.action, minlength=12) / sample_count
    assert not frequencies[mask == 0].any()
    assert frequencies[sample.action] == pytest.approx(np.exp(sample.log_prob), abs=1e-3)


@pytest.mark.parametrize("allowed_flips", [(1, 1, 1, 1), (1, 1, 0, 0), (1, 0, 1, 0), (1, 0, 0, 0)])
def test_flip_frequencies_match_dense_softmax(allowed_flips):
    rng = np.random.default_rng(1)
    sample_count = 200_000
    legal_cells = rng.random(20) < 0.7
    mask = (np.array(allowed_flips)[:, None] * legal_cells).astype(np.int8).reshape(1, 80)
    logit_parameters = rng.normal(size=(1, 2 * (5 + 4) + 2)).astype(np.float32)
    wire_x = rng.random((1, 2, 5)).astype(np.float32)
    wire_y = rng.random((1, 2, 4)).astype(np.float32)
    inputs = logit_parameters, mask, wire_x, wire_y
    expected = compute_masked_logits(*map(torch.from_numpy, inputs)).softmax(dim=1)[0].numpy()

    batch = [array.repeat(sample_count, axis=0) for array in inputs]
    sample = sample_actions(
        *batch, rng.random(sample_count), allocate_action_sample(sample_count, parameter_count=20)
    )
    frequencies = np.bincount(sample.action, minlength=80) / sample_count
    assert frequencies == pytest.approx(expected, abs=4e-3)
    assert np.exp(sample.log_prob) == pytest.approx(expected[sample.action], rel=1e-4)
