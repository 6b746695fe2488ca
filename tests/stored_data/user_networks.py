"""Networks of the kinds that users write. The stored files refer to them by this module's name."""

import torch

import chipplace_agents as ca


class EncoderPolicy(ca.Policy):
    """A Policy that contains a GraphEncoder, whose tensors are therefore in its files."""

    observes = ("current", "grid", "nodes", "edge_index", "edge_weight")

    def __init__(self, width=4):
        super().__init__()
        self.encoder = ca.GraphEncoder(4, width, 1)
        self.head = torch.nn.Linear(width, 2)

    def forward(self, observation):
        graph = [observation[key] for key in ("nodes", "edge_index", "edge_weight")]
        embeddings = self.encoder(*graph)
        current = observation["current"].long().flatten()
        wire_weight, value = self.head(embeddings[torch.arange(len(current)), current]).T
        return -wire_weight[:, None] * observation["grid"][:, 1].flatten(1), value


class ScaledNetwork(ca.PlacementNetwork):
    """A subclass of PlacementNetwork with a parameter of its own."""

    def __init__(self, **options):
        super().__init__(**options)
        self.gain = torch.nn.Parameter(torch.ones(()))

    def embed(self, graph):
        return self.gain * super().embed(graph)
