"""The parts of PlacementNetwork for refinement, where all macros are placed and have no prior."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ..rollouts.action_distribution import ActionGridShape
from .design_graph import DesignGraph
from .migrating_module import MigratingModule
from .state_encoder import CORRECTION_COUNT

_CELL_PRESENCE_INPUT_SCALE = 10  # Multiplies `cell_presence` as an input of the head.
# The wire map ignores standard cells, so with them the displacement penalty is multiplied by
# 1 + this x `cell_presence`.
_CELL_PENALTY_GAIN = 50.0


class RefinementHead(MigratingModule):
    """Replaces the network's head during refinement. Untrained, it is nearly greedy in wirelength.

    Args:
        width: The size of a macro's embedding.
        output_count: The number of outputs for each macro.

    Attributes:
        correction_gain: (CORRECTION_COUNT, 1), the factors of the state encoder's corrections.
    """

    def __init__(self, width: int, output_count: int) -> None:
        super().__init__()
        self.head = nn.Linear(width + 1, output_count)
        self.correction_gain = nn.Parameter(torch.empty(CORRECTION_COUNT, 1))
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, embedding: Tensor, graph: DesignGraph) -> Tensor:
        """Map the (macros, width) `embedding` of `graph` to the (macros, outputs) outputs."""
        cell_input = (_CELL_PRESENCE_INPUT_SCALE * graph.cell_presence).expand(len(embedding), 1)
        return self.head(torch.cat([embedding, cell_input], dim=1))


class DisplacementPenalty(NamedTuple):
    """An L1 penalty on the distance of a macro from its previous position plus a learned shift.

    The fields are either all tensors or all arrays. Positions are fractions of the canvas.

    Attributes:
        weight: (macros, 1), in logits per unit of distance.
        offset: (macros, 2), from a macro's previous center to its target lower-left corner.
        axis_selector: (2, parameters), 1 where a logit parameter is that of a line on that axis.
        line_position: (parameters,), the coordinate of that line.
    """

    weight: Any
    offset: Any
    axis_selector: Any
    line_position: Any

    def compute_logit_offsets(self, macro: Any, previous_centre: Any) -> Any:
        """Return the (..., parameters) terms to add for the indices `macro`.

        `previous_centre` (..., 2) holds the centers of those macros before the step.
        """
        target_corner = previous_centre + self.offset[macro]
        return -self.weight[macro] * abs(self.line_position - target_corner @ self.axis_selector)


def build_displacement_penalty(
    weight: Tensor, shift: Tensor, graph: DesignGraph, shape: ActionGridShape
) -> DisplacementPenalty:
    """Return the displacement penalty for the macros of `graph` on a grid of `shape`.

    `weight` (macros, 1) is the penalty's weight for a design without standard cells. `shift`
    (macros, 2) is each macro's target displacement, as a fraction of the canvas.
    """
    # The logit parameters are the column logits, the row logits and two weights.
    section_sizes = torch.tensor(
        [shape.mirror_count * shape.cols, shape.mirror_count * shape.rows, 2]
    )
    axis_selector = torch.eye(2, 3).repeat_interleave(section_sizes, 1)
    axis_positions = [
        (torch.arange(line_count) / line_count).repeat(shape.mirror_count)
        for line_count in (shape.cols, shape.rows)
    ]
    line_position = torch.cat([*axis_positions, torch.zeros(2)])
    weight = weight * (1 + _CELL_PENALTY_GAIN * graph.cell_presence)
    size = graph.get_features("width", "height")
    return DisplacementPenalty(
        weight, shift - size / 2, axis_selector.to(size.device), line_position.to(size.device)
    )
