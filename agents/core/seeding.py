"""Seeding of the global random number generators, which user-defined agents and policies use."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np


@contextmanager
def seed_global_generators(seed: int) -> Iterator[None]:
    """Seed the global generators with `seed`, and restore their states on exit.

    These are the generators of `random`, of numpy and, if it is already imported, of torch.
    """
    with ExitStack() as exit_stack:
        exit_stack.callback(random.setstate, random.getstate())
        exit_stack.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if torch := sys.modules.get("torch"):
            device_count = torch.cuda.device_count() if torch.cuda.is_initialized() else 0
            exit_stack.enter_context(torch.random.fork_rng(devices=range(device_count)))
            for generator in (torch.default_generator, *torch.cuda.default_generators):
                generator.manual_seed(seed % 2**64)
        yield
