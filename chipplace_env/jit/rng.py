"""A random number generator for kernels, with one 64-bit state for each search or episode."""

import numpy as np
from numpy.typing import NDArray

from .decorators import inline_kernel

# Knuth's 64-bit linear congruential generator (LCG).
_LCG_MULTIPLIER = np.uint64(6364136223846793005)
_LCG_INCREMENT = np.uint64(1442695040888963407)
# Only word 0 is used. The padding keeps two threads' states on different cache lines.
_STATE_WORD_COUNT = 16


def create_rng_state(rng: np.random.Generator) -> NDArray[np.uint64]:
    """Return a new generator state for kernels, seeded from the numpy generator `rng`."""
    return rng.integers(1, 2**63, _STATE_WORD_COUNT, np.uint64)


@inline_kernel
def sample_uniform(rng_state: NDArray[np.uint64]) -> float:
    """Advance `rng_state`, and return its top 53 bits as a uniform sample from [0, 1)."""
    # With the JIT disabled, `*` and `+` would warn about the intended overflow. The ufuncs do not.
    rng_state[0] = np.add(np.multiply(rng_state[0], _LCG_MULTIPLIER), _LCG_INCREMENT)
    return np.int64(rng_state[0] >> np.uint64(11)) * 2.0**-53


@inline_kernel
def sample_integer(rng_state: NDArray[np.uint64], count: int) -> int:
    """Advance `rng_state`, and return a uniform integer from 0 to `count` - 1."""
    return int(sample_uniform(rng_state) * count)
