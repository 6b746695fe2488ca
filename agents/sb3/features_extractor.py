"""The graph encoder as a Stable-Baselines3 features extractor."""

import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d

from chipplace_env.core.errors import ChipplaceError, check_count

from ..networks.design_graph import GRAPH_KEYS
from ..networks.graph_encoder import GraphEncoder
from ..networks.migrating_module import MigratingModule
from ..networks.observation_validation import check_not_rescaled, check_observation_space


class GNNExtractor(MigratingModule, BaseFeaturesExtractor):
    """Concatenates the current macro's embedding, the mean embedding and the pooled grid.

    The result is invariant to the order of the macros and to padding.

    Args:
        observation_space: the environment's. If it has no `grid`, that part is omitted.
        width: the size of a macro's embedding.
        layers: the number of message-passing layers.
        features: the number of leading node features to read; all by default.
        patches: the maximum number of rows and of columns after average pooling of the grid.
    """

    def __init__(
        self,
        observation_space: spaces.Dict,
        width: int = 64,
        layers: int = 2,
        features: int | None = None,
        patches: int = 8,
    ) -> None:
        check_observation_space(observation_space)
        shapes = {key: space.shape or () for key, space in observation_space.spaces.items()}
        node_feature_count = shapes["nodes"][1]
        features = node_feature_count if features is None else check_count("features", features)
        if features > node_feature_count:
            raise ChipplaceError(
                f"features must be at most {node_feature_count}, the number of node features, "
                f"got {features}"
            )
        channel_count, row_count, column_count = shapes.get("grid", (0, 0, 0))
        pooled_rows = min(row_count, patches)
        pooled_columns = min(column_count, patches)
        features_dim = 2 * width + channel_count * pooled_rows * pooled_columns
        super().__init__(observation_space, features_dim)
        self.encoder = GraphEncoder(features, width, layers)
        self.pooled_shape = (pooled_rows, pooled_columns)

    def forward(self, observations: dict[str, Tensor]) -> Tensor:
        """Return the (batch, `features_dim`) float32 features of a batch of `observations`."""
        check_not_rescaled(observations)
        nodes, node_mask, edge_index, edge_weight = (observations[key] for key in GRAPH_KEYS)
        embeddings = self.encoder(nodes, edge_index, edge_weight)
        node_mask = node_mask[..., None]
        current_macro = observations["current"].long().flatten()
        current_embedding = embeddings[torch.arange(len(nodes), device=nodes.device), current_macro]
        mean_embedding = (embeddings * node_mask).sum(dim=1) / node_mask.sum(dim=1).clamp(min=1)
        features = [current_embedding, mean_embedding]
        if "grid" in observations:
            features.append(adaptive_avg_pool2d(observations["grid"], self.pooled_shape).flatten(1))
        return torch.cat(features, dim=1)
