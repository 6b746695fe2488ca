"""Fixtures for the agents' tests."""

import pytest
import torch


@pytest.fixture(autouse=True)
def torch_seed():
    """Seed torch's global generator, which initializes the networks that tests construct."""
    torch.manual_seed(0)
