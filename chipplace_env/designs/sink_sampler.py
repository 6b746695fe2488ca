"""Sampling of a net's sinks, with probabilities that decay with the distance from its driver."""

import math

import numpy as np

from ..core.geometry import Array

_MIN_BLOCK_SIZE = 256  # candidates; above its square, a block has sqrt(candidates) of them


class SinkSampler:
    """Samples sinks without replacement, with weights `base_weights` * distance ** -`locality`.

    The distance is the Manhattan distance from the driver plus 1 / sqrt(candidates). Each driver's
    weights are summed per block of candidates once, so a sample evaluates only one block.

    Args:
        positions: (nodes, 2) float64, in the unit square.
        candidates: (candidates,) the indices of the nodes that can be sinks.
        base_weights: (candidates,) float64, each candidate's weight before the distance decay.
        locality: the exponent of the distance decay.
    """

    def __init__(
        self, positions: Array, candidates: Array, base_weights: Array, locality: float
    ) -> None:
        self.positions = positions
        self.candidates = candidates
        self.base_weights = base_weights
        self.locality = locality
        self.x, self.y = positions[candidates].T.copy()
        self.candidate_index = {node: index for index, node in enumerate(candidates.tolist())}
        self.block_size = max(math.isqrt(len(candidates)), _MIN_BLOCK_SIZE)
        self.block_sums_by_driver: dict[int, Array] = {}

    def _compute_weights(self, driver: int, start: int, end: int, excluded: list[int]) -> Array:
        """Return the weights of candidates `start` to `end` for `driver`; 0 for the `excluded`."""
        x, y = self.positions[driver].tolist()
        distances = np.abs(self.x[start:end] - x)
        distances += np.abs(self.y[start:end] - y)
        distances += len(self.candidates) ** -0.5
        weights = np.power(distances, -self.locality, out=distances)
        weights *= self.base_weights[start:end]
        for index in excluded:
            if start <= index < end:
                weights[index - start] = 0
        return weights

    def _compute_block_weights(self, driver: int, block: int, excluded: list[int]) -> Array:
        """Return the weights of the candidates in `block` for `driver`; 0 for the `excluded`."""
        start = block * self.block_size
        return self._compute_weights(driver, start, start + self.block_size, excluded)

    def sample_sinks(self, rng: np.random.Generator, driver: int, sink_count: int) -> list[int]:
        """Sample up to `sink_count` distinct nodes other than `driver`, using `rng`."""
        candidate_count = len(self.candidates)
        driver_indices = [self.candidate_index[driver]] if driver in self.candidate_index else []
        if driver not in self.block_sums_by_driver:
            weights = self._compute_weights(driver, 0, candidate_count, driver_indices)
            block_starts = np.arange(0, candidate_count, self.block_size)
            self.block_sums_by_driver[driver] = np.add.reduceat(weights, block_starts)
        block_sums = self.block_sums_by_driver[driver].copy()

        sink_count = min(sink_count, candidate_count - len(driver_indices))
        sampled: list[int] = []
        while remaining_count := sink_count - len(sampled):
            excluded = driver_indices + sampled
            for block in {index // self.block_size for index in sampled}:
                block_sums[block] = self._compute_block_weights(driver, block, excluded).sum()
            # Inverse transform sampling, first of a block and then of a candidate within it.
            cumulative_sums = block_sums.cumsum()
            for threshold in (rng.random(remaining_count) * cumulative_sums[-1]).tolist():
                block = int(cumulative_sums.searchsorted(threshold, "right"))
                cumulative_weights = self._compute_block_weights(driver, block, excluded).cumsum()
                block_threshold = threshold - (cumulative_sums[block - 1] if block else 0.0)
                offset = int(cumulative_weights[:-1].searchsorted(block_threshold, "right"))
                index = block * self.block_size + offset
                if index not in sampled:
                    sampled.append(index)
        return self.candidates[sampled].tolist()
