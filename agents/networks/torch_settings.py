"""Isolation from the caller's global torch settings. Each context manager is also a decorator."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

_AUTOCAST_DEVICE_TYPES = ("cpu", "cuda")


@contextmanager
def use_default_tensor_types() -> Iterator[None]:
    """Create float32 tensors on the CPU, without autocast, as the numba kernels require."""
    with ExitStack() as stack:
        stack.callback(torch.set_default_dtype, torch.get_default_dtype())
        torch.set_default_dtype(torch.float32)
        # These contexts slow every torch call, or are slow to enter, so enter them only if needed.
        if torch.get_default_device().type != "cpu":
            stack.enter_context(torch.device("cpu"))
        for device_type in filter(torch.is_autocast_enabled, _AUTOCAST_DEVICE_TYPES):
            stack.enter_context(torch.autocast(device_type, enabled=False))
        yield


@contextmanager
def use_training_settings() -> Iterator[None]:
    """Apply `use_default_tensor_types`, enable gradients and disable inference mode."""
    with use_default_tensor_types(), torch.inference_mode(False), torch.enable_grad():
        yield
