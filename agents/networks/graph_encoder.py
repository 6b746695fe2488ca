"""The graph encoder that all learners share: edge-weighted message passing in torch."""

import math

import torch
from torch import Tensor, nn

from .migrating_module import MigratingModule

_WEIGHT_EPSILON = 1e-12  # Prevents division by zero for a node whose edge weights are all 0.
_FREQUENCY_DECADES = 1.3  # log10 of the ratio of the largest Fourier feature scale to the smallest.


def compute_neighbor_mean(hidden: Tensor, edge_index: Tensor, edge_weight: Tensor) -> Tensor:
    """Return each node's weighted mean of its neighbors' rows in `hidden` (nodes, width).

    `edge_index` is (2, edges), the sources and the targets, and `edge_weight` is (edges,).
    """
    source, target = edge_index.long()
    weight_sum = edge_weight.new_full((len(hidden),), _WEIGHT_EPSILON)
    weight_sum = weight_sum.index_add(0, target, edge_weight)
    messages = hidden.index_select(0, source) * (edge_weight / weight_sum[target])[:, None]
    return torch.zeros_like(hidden).index_add(0, target, messages)


def find_neighbors(
    edge_index: Tensor, edge_weight: Tensor, node_count: int, neighbor_count: int
) -> tuple[Tensor, Tensor]:
    """Convert a batch of edge lists to tables of each node's neighbors, by descending weight.

    Args:
        edge_index: (graphs, 2, edges) integers, the sources and the targets.
        edge_weight: (graphs, edges), which is 0 for padding.
        node_count: The number of nodes in each graph, including padding.
        neighbor_count: The maximum number of neighbors to keep for a node.

    Returns:
        The neighbors' indices and the edges' weights, each (graphs, nodes, 1 + `neighbor_count`).
        Entry 0, and every unused entry, is the node itself with a weight of 0.
    """
    # Unused entries look up edge 0, so one more edge of padding lets a graph have no edges.
    source, target = nn.functional.pad(edge_index.long(), (0, 1)).unbind(dim=1)
    edge_weight = nn.functional.pad(edge_weight, (0, 1))
    order = edge_weight.argsort(dim=1, descending=True, stable=True)
    sorted_target, ranks = target.gather(1, order).sort(dim=1, stable=True)
    order = order.gather(1, ranks)  # by target, and then by descending weight

    nodes = torch.arange(node_count, device=target.device).repeat(len(target), 1)
    starts = torch.searchsorted(sorted_target, nodes)[..., None]
    stops = torch.searchsorted(sorted_target, nodes, right=True)[..., None]
    slots = starts + torch.arange(-1, neighbor_count, device=target.device)
    is_used = (starts <= slots) & (slots < stops)
    edges = order.gather(1, (slots * is_used).flatten(1))
    weight = edge_weight.gather(1, edges).view_as(slots) * is_used
    return torch.where(weight > 0, source.gather(1, edges).view_as(slots), nodes[..., None]), weight


class GraphEncoder(MigratingModule):
    """A graph neural network that embeds each macro.

    It is equivariant to permutations of the macros, and padding does not change an embedding.

    Args:
        features: The number of node features to read. Further columns of `nodes` are ignored.
        width: The size of an embedding.
        layers: The number of message-passing layers.
    """

    frequencies: Tensor

    def __init__(self, features: int, width: int = 128, layers: int = 2) -> None:
        super().__init__()
        self.features = features
        self.width = width
        # Random Fourier features, from low to high frequency, distinguish similar macros.
        frequency_count = width // 2
        scales = torch.logspace(0, _FREQUENCY_DECADES, frequency_count)
        scales = scales * 2 * math.pi / math.sqrt(features)
        self.register_buffer("frequencies", torch.randn(features, frequency_count) * scales)
        self.input_projection = nn.Linear(features, width)
        self.fourier_projection = nn.Linear(2 * frequency_count, width, bias=False)
        self.layers = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, nodes: Tensor, edge_index: Tensor, edge_weight: Tensor) -> Tensor:
        """Embed a batch of graphs, in the layout of the observation.

        Args:
            nodes: (graphs, macros, features) float32.
            edge_index: (graphs, 2, edges) integers.
            edge_weight: (graphs, edges) float32.

        Returns:
            (graphs, macros, width) float32.
        """
        graph_count, macro_count, _ = nodes.shape
        inputs = nodes[..., : self.features].flatten(0, 1)
        phases = inputs @ self.frequencies
        hidden = self.input_projection(4 * inputs - 2)  # The features are rescaled to [-2, 2].
        hidden = hidden + self.fourier_projection(torch.cat([phases.sin(), phases.cos()], 1))

        # Merge the batch into one disconnected graph.
        node_offsets = macro_count * torch.arange(graph_count, device=nodes.device)[:, None, None]
        merged_edge_index = (edge_index.long() + node_offsets).transpose(0, 1).flatten(1)
        merged_edge_weight = edge_weight.flatten()
        for layer in self.layers:
            neighbor_mean = compute_neighbor_mean(hidden, merged_edge_index, merged_edge_weight)
            hidden = hidden + torch.relu(layer(torch.cat([hidden, neighbor_mean], dim=1)))
        return self.norm(hidden).unflatten(0, (graph_count, macro_count))


def freeze_fourier_projection(encoder: nn.Module, set_to_zero: bool) -> None:
    """Stop training the weights of the random Fourier features, if `encoder` is a GraphEncoder.

    They distinguish the macros of one design, and so could only overfit when training on many.
    `set_to_zero` also removes the effect of their initial values.
    """
    if isinstance(encoder, GraphEncoder):
        weight = encoder.fourier_projection.weight.requires_grad_(False)
        if set_to_zero:
            weight.zero_()
