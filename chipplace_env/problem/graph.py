"""The macro graph: the connection weights between macros, and from macros to fixed pins."""

from functools import cached_property

import numpy as np

from ..core.geometry import Array
from ..core.hpwl import compute_max_net_extent
from ..placers.cluster_placers import build_clique_graph
from ..placers.clustered_design import ClusteredDesign
from .macro_nets import MacroNets, add_cluster_paths, build_direct_nets

EDGES_PER_MACRO = 8  # The maximum number of incoming edges of a macro in the sparsified graph.


class MacroGraph:
    """The clique expansion of `macro_nets`.

    Attributes:
        adjacency: (macros, macros) symmetric CSR array of edge weights.
        fixed_pin_weight: (macros,), the weight of each macro's edge to the fixed pins.
        degree: (macros,), each macro's total edge weight, including `fixed_pin_weight`.
    """

    def __init__(self, macro_nets: MacroNets) -> None:
        nets, macro_count = macro_nets
        full_adjacency = build_clique_graph(nets, macro_count + 1)
        self.adjacency = full_adjacency[:macro_count, :macro_count]
        self.fixed_pin_weight = full_adjacency[[macro_count], :macro_count].toarray()[0]
        self.degree = self.adjacency.sum(axis=1) + self.fixed_pin_weight

    def select_strongest_edges(self) -> tuple[Array, Array]:
        """Select the `EDGES_PER_MACRO` incoming edges of highest weight for each macro.

        Returns:
            The (source, target) indices, (2, edges) int32, and the weights divided by their
            maximum, (edges,) float32. A graph with no edges gives one edge of weight 0.
        """
        entries = self.adjacency.tocoo()
        if not entries.nnz:
            return np.zeros((2, 1), np.int32), np.zeros(1, np.float32)
        order = np.lexsort((entries.col, -entries.data, entries.row))
        rank_in_row = np.arange(entries.nnz) - self.adjacency.indptr[entries.row[order]]
        selected = order[rank_in_row < EDGES_PER_MACRO]
        edge_index = np.stack([entries.col[selected], entries.row[selected]]).astype(np.int32)
        return edge_index, (entries.data[selected] / entries.data.max()).astype(np.float32)


class MacroConnectivity:
    """The nets and graphs between the macros of `clustered_design`, for any grid and order.

    Attributes:
        direct_nets: the design's nets, restricted to macros and fixed pins.
    """

    def __init__(self, clustered_design: ClusteredDesign) -> None:
        self.clustered_design = clustered_design
        self.direct_nets = build_direct_nets(
            clustered_design.clustered_design, clustered_design.orientation
        )

    @cached_property
    def nets_with_cluster_paths(self) -> MacroNets:
        """`direct_nets`, and two-pin nets that estimate the paths through clusters."""
        return add_cluster_paths(self.direct_nets, self.clustered_design.cluster_placer)

    @cached_property
    def graph(self) -> MacroGraph:
        """The graph of `nets_with_cluster_paths`."""
        return MacroGraph(self.nets_with_cluster_paths)

    @cached_property
    def direct_graph(self) -> MacroGraph:
        """The graph of `direct_nets`."""
        return (
            self.graph
            if self.nets_with_cluster_paths is self.direct_nets
            else MacroGraph(self.direct_nets)
        )

    @cached_property
    def edges(self) -> tuple[Array, Array]:
        """The edge index and edge weights of the strongest edges of `graph`."""
        return self.graph.select_strongest_edges()

    @cached_property
    def max_added_wirelength(self) -> Array:
        """(macros,): a positive upper bound on the wirelength that placing each macro adds."""
        nets, macro_count = self.direct_nets
        start, net_indices = nets.index_nets_by_node(macro_count)
        macro_indices = np.repeat(np.arange(macro_count), np.diff(start))
        net_weights = nets.weight[net_indices[: len(macro_indices)]]
        total_weight = np.bincount(macro_indices, net_weights, macro_count)
        max_net_hpwl = compute_max_net_extent(self.clustered_design.clustered_design).sum()
        return np.where(total_weight > 0, total_weight, 1.0) * max_net_hpwl
