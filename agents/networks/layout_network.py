"""The recurrent stage of GNNActorCritic, which computes a position for each macro of a design.

It is a learned optimizer. In each round a macro receives messages over the netlist and from the
macros that overlap it, updates its hidden state, and outputs the gains of a few direction vectors.
Their weighted sum is its displacement. The untrained network outputs zeros, and moves nothing.
The rounds find a local optimum, so they are restarted from perturbations of the best one so far.

Positions are centers, as fractions of the canvas. Several starts run in parallel, so their shape is
(macros, starts, 2). Pairwise tensors are (starts, 2, macros, macros), so the time is quadratic.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .design_graph import DesignGraph
from .graph_encoder import compute_neighbor_mean

MAX_MACRO_COUNT = 1000  # Larger designs would take too long.

_DIRECTION_COUNT = 9
_OUTPUT_COUNT = _DIRECTION_COUNT + 3  # Also the logarithms of two smoothing lengths and a charge.
_FEATURE_COUNT = _DIRECTION_COUNT + 15
_MAX_OUTPUT = 3.0
_MAX_GENERATION_COUNT = 3  # A generation is a batch of starts.
_MAX_START_COUNT = 96  # In all generations.
_MAX_START_MACROS = 1200  # The limit on starts x macros in all generations.
_MAX_START_NOISE = 0.7  # The standard deviation of a start's perturbation, in macro sides.
_ROUNDING_OFFSETS = (-1 / 3, 0, 1 / 3)  # In grid cells.
_SELECTION_OVERLAP_WEIGHT = 3.0  # On the grid, any overlap displaces the later macro.
_ANCHOR_WEIGHT = 2.0  # In the loss: of the distance from the initial position, relative to a net.
_EPSILON = 1e-9


class LayoutState(NamedTuple):
    """The recurrent state. Each field is (macros, starts, ...). `velocity` is in macro sides."""

    position: Tensor
    velocity: Tensor
    hidden: Tensor
    output: Tensor


def _sum_by_index(values: Tensor, index: Tensor, row_count: int) -> Tensor:
    """Return `row_count` rows, of which row i is the sum of the `values` whose `index` is i."""
    return values.new_zeros(row_count, *values.shape[1:]).index_add(0, index, values)


class LayoutGeometry:
    """The geometric messages and the loss on one `graph`, which must have its pins."""

    def __init__(self, graph: DesignGraph) -> None:
        assert graph.pin_index is not None and graph.pin_offset is not None
        assert graph.pin_weight is not None
        size = graph.get_features("width", "height")
        self.graph = graph
        self.macro_count = len(size)
        self.macro_side = graph.macro_side
        self.half_size = size[:, None] / 2
        self.area = size.prod(dim=1)
        self.initial_position = graph.initial_position[:, None]
        # From 0 to 1. Only the initial placement accounts for standard cells and blockages.
        occupancy = size.new_zeros(()) if graph.room is None else graph.room.sum(dim=0).mean()
        self.anchoring = (10 * occupancy).clamp(max=1)

        nets, self.pin_net = graph.pin_index[0].unique(return_inverse=True)
        self.net_count = len(nets)
        self.pin_macro = graph.pin_index[1] % (self.macro_count + 1)  # Fixed pins: an extra row.
        self.pin_offset = graph.pin_offset[:, None]
        self.net_size = self._sum_over_net(torch.ones_like(graph.pin_weight))[:, None]
        degree = self._sum_by_macro(graph.pin_weight[:, None] * (2 / self.net_size).sqrt())
        mean_degree = degree.mean() + _EPSILON
        self.degree = degree.mean(dim=2, keepdim=True) / mean_degree + 0.05
        self.pin_weight = graph.pin_weight[:, None] / mean_degree

        self.is_other = 1 - torch.eye(self.macro_count, device=size.device)
        self.contact_distance = (size.T[:, :, None] + size.T[:, None]) / 2
        self.max_overlap = torch.minimum(size.T[:, :, None], size.T[:, None])
        self.pair_area = self.area[:, None] + self.area
        features = torch.broadcast_tensors(
            (self.area.sqrt() / self.macro_side).log(),
            3 * self.area.sqrt(),
            self.degree.log().flatten(),
            (size[:, 0] / size[:, 1]).log().abs(),
            *graph.get_features("anchored", "turn").T,
            4 * self.area.sum() - 2,
            self.anchoring,
        )
        self.features = torch.stack(features, dim=1)[:, None]

    def _sum_by_macro(self, pin_values: Tensor) -> Tensor:
        """Return the sum of `pin_values` over each macro's pins."""
        return _sum_by_index(pin_values, self.pin_macro, self.macro_count + 1)[:-1]

    def _sum_over_net(self, pin_values: Tensor) -> Tensor:
        """Return, for each pin, the sum of `pin_values` over its net."""
        return _sum_by_index(pin_values, self.pin_net, self.net_count).index_select(0, self.pin_net)

    def _locate_pins(self, position: Tensor) -> tuple[Tensor, Tensor]:
        """Return (x, y, -x, -y) of each pin at `position`, and the maxima of these over its net."""
        pins = functional.pad(position, (0, 0, 0, 0, 0, 1)).index_select(0, self.pin_macro)
        pins = torch.cat([pins + self.pin_offset, -pins - self.pin_offset], dim=2)
        index = self.pin_net[:, None, None].expand_as(pins)
        maxima = pins.new_full((self.net_count, *pins.shape[1:]), -2)
        return pins, maxima.scatter_reduce(0, index, pins, "amax").index_select(0, self.pin_net)

    def _compute_pair_offsets(self, position: Tensor) -> tuple[Tensor, Tensor]:
        """Return each pair's offset and penetration depth at `position`. A gap is negative."""
        coordinates = position.permute(1, 2, 0).contiguous()
        offset = coordinates[..., None] - coordinates[..., None, :]
        return offset, self.contact_distance - offset.abs()

    def clamp_position(self, position: Tensor) -> Tensor:
        """Return the nearest `position` at which each macro is inside the canvas."""
        return position.clamp(self.half_size, 1 - self.half_size)

    def perturb_position(self, position: Tensor, noise: Tensor) -> Tensor:
        """Return `position` plus `noise`, which is in macro sides and is reduced by `anchoring`."""
        return self.clamp_position(position + noise * self.macro_side * (1 - self.anchoring))

    def round_position(self, position: Tensor, grid_size: tuple[int, int]) -> Tensor:
        """Return nine roundings of each start in `position` to a grid of `grid_size` (x, y) cells.

        Abutting macros that round in opposite directions overlap, so each adds another offset.
        """
        cell_count = position.new_tensor(grid_size)
        offsets = torch.cartesian_prod(*position.new_tensor([_ROUNDING_OFFSETS] * 2))
        corner = ((position - self.half_size) * cell_count)[:, :, None] + offsets
        return self.clamp_position(corner.flatten(1, 2).round() / cell_count + self.half_size)

    def compute_wire_force(self, position: Tensor, smoothing: Tensor) -> Tensor:
        """Return minus the gradient of the log-sum-exp HPWL at `position`, over the degree.

        `smoothing` (starts, 1) is the length scale of the log-sum-exp.
        """
        pins, maxima = self._locate_pins(position)
        weights = ((pins - maxima.detach()) / smoothing).clamp(min=-20).exp()
        upper, lower = (weights / self._sum_over_net(weights)).chunk(2, dim=2)
        return self._sum_by_macro((lower - upper) * self.pin_weight) / self.degree

    def compute_repulsions(
        self, position: Tensor, smoothing: Tensor, charge: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return four repulsions (macros, starts, 4, 2) and the pairs' overlaps at `position`.

        `smoothing` blurs each macro's outline, and `charge` scales how much it repels the others.
        Both are (starts, macros). An overlap is a fraction of the first macro's area.
        """
        offset, depth = self._compute_pair_offsets(position)
        blur = (smoothing[:, :, None] + smoothing[:, None])[:, None]
        direction = functional.hardtanh(offset / blur)
        contact = (depth / blur).clamp(-15, 15)
        overlap = torch.minimum(functional.softplus(contact) * blur, self.max_overlap)
        # Minus the gradient of the overlap area, which also acts on a macro inside another.
        area_force = direction * contact.sigmoid() * overlap.flip(1) * charge[:, None, None]
        # The shortest translation that separates a pair, of which the smaller macro takes more.
        is_shallower = functional.hardsigmoid(3 * (depth.flip(1) - depth) / blur)
        separation = direction * is_shallower * depth.relu() * (depth.flip(1) > 0)
        # An electrostatic field against a uniform background, and a field of shorter range.
        distance_squared = offset.square().sum(dim=1, keepdim=True) + self.pair_area / 4
        field = offset / distance_squared
        background = math.pi * self.area.sum() * (0.5 - position.permute(1, 2, 0))
        repulsions = [
            area_force.sum(dim=3) / self.area.sqrt(),
            (separation / self.pair_area) @ self.area * (4 / self.macro_side),
            field @ self.area + background,
            (field / distance_squared) @ self.area * self.area.sqrt(),
        ]
        overlap_fraction = overlap[:, 0] * overlap[:, 1] * (self.is_other / self.area[:, None])
        return torch.stack(repulsions).permute(3, 1, 0, 2), overlap_fraction

    def compute_loss(self, position: Tensor, overlap_weight: float = 1.0) -> Tensor:
        """Return the (starts,) log HPWL plus `overlap_weight` x overlap at `position`."""
        spans = self._locate_pins(position)[1].unflatten(2, (2, 2)).sum(dim=2)
        drift = self.anchoring * self.degree * (position - self.initial_position).abs()
        length = (spans * self.pin_weight / self.net_size).sum(dim=(0, 2))
        length = length + _ANCHOR_WEIGHT * drift.sum(dim=(0, 2))
        depth = self._compute_pair_offsets(position)[1].relu() * self.is_other
        extent = torch.minimum(depth, self.max_overlap)
        overlap_area = (extent[:, 0] * extent[:, 1]).sum(dim=(1, 2)) / self.area.sum()
        # Unlike the area, the depth has a gradient for a small macro inside a large one.
        penetration = depth.amin(dim=1) * self.max_overlap.prod(dim=0).sqrt() / self.macro_side**2
        log_length = (length / self.macro_count / self.macro_side + 0.02).log()
        overlap = overlap_area + penetration.sum(dim=(1, 2)) / self.macro_count
        return log_length + overlap_weight * overlap


def count_starts(macro_count: int) -> tuple[int, int]:
    """Return the number of generations for `macro_count` macros, and of the starts in each."""
    total_count = max(1, min(_MAX_START_COUNT, _MAX_START_MACROS // macro_count))
    generation_count = min(_MAX_GENERATION_COUNT, total_count)
    return generation_count, total_count // generation_count


class LayoutNetwork(nn.Module):
    """Computes positions with `round_count` rounds of a GNN that has `width` hidden units."""

    def __init__(self, width: int, round_count: int) -> None:
        super().__init__()
        self.width = width
        self.round_count = round_count
        self.update = nn.Sequential(
            nn.Linear(_FEATURE_COUNT + 4 * width, width), nn.SiLU(), nn.Linear(width, 2 * width)
        )
        self.head = nn.Linear(width, _OUTPUT_COUNT)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, graph: DesignGraph, grid_size: tuple[int, int]) -> Tensor:
        """Return the (macros, 2) centers for `graph`, on a grid of `grid_size` (x, y) cells.

        They are those with the lowest loss, over all the starts and their roundings.
        """
        geometry = LayoutGeometry(graph)
        device = graph.nodes.device
        macro_count = geometry.macro_count
        is_anchored = geometry.anchoring == 1  # Then all starts would be equal.
        generation_count, start_count = (1, 1) if is_anchored else count_starts(macro_count)
        generator = torch.Generator().manual_seed(0)
        noise = torch.randn(generation_count, macro_count, start_count, 2, generator=generator)
        noise_stds = torch.linspace(_MAX_START_NOISE, 0, start_count + 1)[:-1, None]
        noise[0, :, 0] = 0  # One start is the initial placement itself.
        best_position = geometry.initial_position
        for generation, start_noise in enumerate((noise * noise_stds).to(device)):
            state = self.make_state(geometry.perturb_position(best_position, start_noise))
            for progress in torch.linspace(0, 1, self.round_count, device=device):
                state = self.run_round(geometry, state, progress)
            candidates = geometry.round_position(state.position, grid_size)
            if generation:
                candidates = torch.cat([best_position, candidates], dim=1)
            losses = geometry.compute_loss(candidates, _SELECTION_OVERLAP_WEIGHT)
            best_position = candidates[:, losses.argmin(dim=0, keepdim=True)]
        return best_position[:, 0]

    def make_state(self, position: Tensor) -> LayoutState:
        """Return the state before the first round, with the macros at `position`."""
        sizes = 2, self.width, _OUTPUT_COUNT
        return LayoutState(position, *(position.new_zeros(*position.shape[:2], n) for n in sizes))

    def run_round(
        self, geometry: LayoutGeometry, state: LayoutState, progress: Tensor
    ) -> LayoutState:
        """Return the state after `state` on `geometry`. `progress` runs from 0 to 1."""
        position, velocity, hidden, output = state
        side = geometry.macro_side

        # The messages. Their constant factors only bring each to a magnitude of about 1.
        wire_smoothing, outline_smoothing, charge = output[..., _DIRECTION_COUNT:].unbind(dim=2)
        wire_force = geometry.compute_wire_force(
            position, 0.3 * side * wire_smoothing.mean(dim=0).exp()[:, None]
        )
        repulsions, overlap = geometry.compute_repulsions(
            position, 0.1 * side * outline_smoothing.T.exp(), charge.T.exp()
        )
        sent = torch.cat([position, velocity, hidden], dim=2)
        graph = geometry.graph
        received = compute_neighbor_mean(sent.flatten(1), graph.edge_index, graph.edge_weight)
        neighbor_position, neighbor_velocity, neighbor_hidden = received.view_as(sent).split(
            [2, 2, self.width], dim=2
        )
        total_overlap = overlap.sum(dim=2).T[..., None]
        overlap_hidden = (overlap @ hidden.transpose(0, 1)).transpose(0, 1) / (total_overlap + 0.2)
        attractions = [
            wire_force,
            4 * velocity,
            4 * neighbor_velocity,
            ((neighbor_position - position) / side / 2).tanh(),
            ((geometry.initial_position - position) / side * 4).tanh() * geometry.anchoring,
        ]
        directions = torch.cat([torch.stack(attractions, dim=2), repulsions], dim=2)

        # A gated update. Lengths and dot products are invariant to mirroring and transposition.
        area_force = repulsions[:, :, 0]
        products = [wire_force * area_force, 4 * velocity * wire_force, 4 * velocity * area_force]
        margin = (0.5 - geometry.half_size - (position - 0.5).abs()).amin(dim=2, keepdim=True)
        invariants = [
            directions.norm(dim=3),
            2 * torch.stack(products, dim=2).sum(dim=3),
            total_overlap,
            margin / side,
        ]
        inputs = [
            geometry.features,
            torch.stack([4 * progress - 2, 2 * progress**8]),
            (3 * torch.cat(invariants, dim=2).detach()).asinh(),
            hidden,
            hidden.mean(dim=0),
            neighbor_hidden,
            overlap_hidden,
        ]
        inputs = [tensor.expand(*position.shape[:2], -1) for tensor in inputs]
        gate, candidate = self.update(torch.cat(inputs, dim=2)).chunk(2, dim=2)
        hidden = torch.lerp(hidden, candidate.tanh(), gate.sigmoid())

        # The move, of at most one macro side.
        output = _MAX_OUTPUT * (self.head(hidden) / _MAX_OUTPUT).tanh()
        step = (output[..., :_DIRECTION_COUNT, None].sinh() * directions).sum(dim=2)
        next_position = geometry.clamp_position(position + side * (step / 4).tanh())
        return LayoutState(next_position, (next_position - position) / side, hidden, output)
