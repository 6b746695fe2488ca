"""Wrappers that convert the observation to the formats of other RL libraries."""

from .envs.wrappers import (
    FlatObservation,
    RLlibObservation,
    TianshouObservation,
    TorchRLObservation,
)

__all__ = ["FlatObservation", "RLlibObservation", "TianshouObservation", "TorchRLObservation"]
