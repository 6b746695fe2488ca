"""The results of LayoutNetwork, cached because every step of every episode requests the same."""

import threading

import torch
from cachetools import LRUCache, cached
from torch import Tensor

from .design_graph import DesignGraph, compute_tensor_digest
from .layout_network import LayoutNetwork
from .torch_settings import use_training_settings

_CACHE_BYTES = 2**24
_CACHE: LRUCache[object, Tensor] = LRUCache(_CACHE_BYTES, lambda position: position.nbytes)


def _compute_cache_key(
    network: LayoutNetwork, graph: DesignGraph, grid_size: tuple[int, int]
) -> object:
    """Return a key that identifies `network`, `graph` and `grid_size` by content."""
    digest = compute_tensor_digest([*graph, *network.parameters()])
    return type(network), network.round_count, graph.nodes.device, grid_size, digest


@cached(_CACHE, _compute_cache_key, threading.Lock())
@use_training_settings()  # Training cannot use cached inference tensors.
@torch.no_grad()
def compute_cached_layout(
    network: LayoutNetwork, graph: DesignGraph, grid_size: tuple[int, int]
) -> Tensor:
    """Return `network(graph, grid_size)`, without gradients."""
    return network(graph, grid_size)


def clear_layout_cache() -> None:
    """Discard the layouts that all the networks in this process have cached."""
    _CACHE.clear()
