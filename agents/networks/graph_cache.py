"""Deduplication of the design graphs that batches of observations repeat."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from chipplace_env.core.geometry import Array
from chipplace_env.envs.engine.features import STATIC_FEATURE_COUNT
from chipplace_env.jit.decorators import inline_kernel, kernel

from .design_graph import GRAPH_KEYS, DesignGraph, extract_graph


class GraphCache:
    """Stores each distinct design graph once.

    Attributes:
        graphs: The graphs, in the order in which they first appeared.
    """

    def __init__(self) -> None:
        self.graphs: list[DesignGraph] = []
        # One padded array per key in GRAPH_KEYS, with a row per graph.
        self._stacked_fields: list[Array] = []

    def register_graphs(self, observation: Mapping[str, Any]) -> Array:
        """Return the index in `graphs` of each row of `observation`, adding any new graphs."""
        batch_fields = [
            np.ascontiguousarray(torch.as_tensor(observation[key]).numpy(force=True))
            for key in GRAPH_KEYS
        ]
        cached_fields = self._stacked_fields or [field[:0] for field in batch_fields]
        self._stacked_fields = [
            cached.astype(field.dtype, copy=False)
            for cached, field in zip(cached_fields, batch_fields, strict=True)
        ]
        graph_indices = np.full(len(batch_fields[0]), -1)
        while (
            row := _match_graphs(tuple(batch_fields), tuple(self._stacked_fields), graph_indices)
        ) >= 0:
            self._stacked_fields = [
                np.concatenate([cached, field[row : row + 1]])
                for cached, field in zip(self._stacked_fields, batch_fields, strict=True)
            ]
            row_observation = {key: values[row] for key, values in observation.items()}
            self.graphs.append(extract_graph(row_observation))
        return graph_indices


@inline_kernel
def _has_difference(first: Array, second: Array) -> bool:
    """Return whether the contiguous arrays `first` and `second`, of one size, differ anywhere."""
    first = first.reshape(first.size)
    second = second.reshape(second.size)
    difference_count = 0
    for i in range(len(first)):
        difference_count += first[i] != second[i]
    return difference_count > 0


@kernel
def _match_graphs(
    batch_fields: tuple[Array, ...], cached_fields: tuple[Array, ...], graph_indices: Array
) -> int:
    """Replace each -1 in `graph_indices` by the index of the cached graph that equals that row.

    `batch_fields` and `cached_fields` hold one array per key in GRAPH_KEYS. Stop at the first row
    that matches no cached graph and return its index, or return -1 if all rows match.
    """
    nodes, node_mask, edge_index, edge_weight = batch_fields
    cached_nodes, cached_node_mask, cached_edge_index, cached_edge_weight = cached_fields
    for row in range(len(graph_indices)):
        for graph in range(len(cached_nodes) if graph_indices[row] < 0 else 0):
            if _has_difference(edge_weight[row], cached_edge_weight[graph]):
                continue
            differs = _has_difference(edge_index[row], cached_edge_index[graph])
            differs |= _has_difference(node_mask[row], cached_node_mask[graph])
            for macro in range(nodes.shape[1]):
                for feature in range(STATIC_FEATURE_COUNT):
                    differs |= nodes[row, macro, feature] != cached_nodes[graph, macro, feature]
            if not differs:
                graph_indices[row] = graph
                break
        if graph_indices[row] < 0:
            return row
    return -1
