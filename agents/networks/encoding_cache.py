"""Evaluation of a network on batches of observations that repeat a few designs."""

from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from ..rollouts.action_distribution import ActionGridShape, get_observation_grid_shape
from .design_graph import DesignGraph, get_placement_state
from .graph_cache import GraphCache
from .policy import ObservationBatch


class DesignEvaluator(Protocol):
    """A network's forward pass in two parts: one for a design, and one for its states."""

    def encode_design(self, graph: DesignGraph, shape: ActionGridShape, refining: bool) -> Any:
        """Encode `graph`, from any device, for the grid `shape`; for refinement if `refining`."""

    def evaluate_states(
        self, encoding: Any, current: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the logit parameters (batch, parameters) and the values (batch,) of one design.

        Args:
            encoding: From `encode_design`.
            current: (batch,) int64, the index of the macro to place.
            state: (batch, macros, 3) float32: `placed`, x and y.
        """


class DesignEncodingCache:
    """Evaluates a network on batches of observations, encoding each distinct design only once.

    While gradients are disabled, the encodings are also reused across calls, so create a new cache
    after the weights change.

    Args:
        evaluator: The network's DesignEvaluator.
        graph_cache: The designs that observations refer to by index. By default a new, empty one.
    """

    def __init__(self, evaluator: DesignEvaluator, graph_cache: GraphCache | None = None) -> None:
        self.evaluator = evaluator
        self.graph_cache = graph_cache or GraphCache()
        self.encodings: dict[tuple[int, bool], Any] = {}  # By (graph index, refining).

    def compute_logit_parameters(
        self, observation: ObservationBatch, refining: bool
    ) -> tuple[Tensor, Tensor]:
        """Return the logit parameters (batch, parameters) and the values (batch,).

        In place of the graph keys, `observation` may hold `graph`, the index in the graph cache,
        and `board`, the placement state. `refining` is whether it is from refinement episodes.
        """
        shape = get_observation_grid_shape(observation)
        if "graph" in observation:
            graph_indices = observation["graph"].numpy(force=True).ravel().astype(np.int64)
        else:
            graph_indices = self.graph_cache.register_graphs(observation)
        placement_state = get_placement_state(observation)
        current = observation["current"].flatten().long()

        def evaluate_rows(graph_index: int, rows: Tensor | slice) -> tuple[Tensor, Tensor]:
            encoding = self._encode_design(graph_index, shape, refining)
            state = placement_state[rows, : len(self.graph_cache.graphs[graph_index].nodes)]
            return self.evaluator.evaluate_states(encoding, current[rows], state)

        distinct_indices = sorted(set(graph_indices.tolist()))
        if len(distinct_indices) == 1:
            return evaluate_rows(distinct_indices[0], slice(None))
        row_graphs = torch.from_numpy(graph_indices).to(current.device)
        outputs = [evaluate_rows(index, row_graphs == index) for index in distinct_indices]
        inverse_order = row_graphs.argsort(stable=True).argsort()
        logit_parameters, values = (
            torch.cat(tensors)[inverse_order] for tensors in zip(*outputs, strict=True)
        )
        return logit_parameters, values

    def _encode_design(self, graph_index: int, shape: ActionGridShape, refining: bool) -> Any:
        """Return the encoding of graph `graph_index`, which is cached if gradients are disabled.

        `shape` and `refining` are as in `DesignEvaluator.encode_design`.
        """
        key = graph_index, refining
        use_cache = not torch.is_grad_enabled()
        if use_cache and key in self.encodings:
            return self.encodings[key]
        graph = self.graph_cache.graphs[graph_index]
        encoding = self.evaluator.encode_design(graph, shape, refining)
        if use_cache:
            self.encodings[key] = encoding
        return encoding
