"""What PlacementNetwork computes once for each design."""

from typing import NamedTuple

from torch import Tensor

from .refinement_head import DisplacementPenalty
from .state_encoder import MessageIndex


class DesignEncoding(NamedTuple):
    """Everything that the network computes from the design alone.

    Attributes:
        base_parameters: (macros, parameters), the logit parameters before the per-step corrections.
        correction_basis: (CORRECTION_COUNT, parameters), the effect of each correction on them.
        message_index: The state encoder's constant inputs, or None without a state encoder.
        embedding: (macros, width).
        prior_position: (macros, 2), the centers in the prior, in macro sides.
        degree: (macros,), the weighted degrees relative to their mean.
        displacement_penalty: Set only for refinement.
    """

    base_parameters: Tensor
    correction_basis: Tensor
    message_index: MessageIndex | None
    embedding: Tensor
    prior_position: Tensor
    degree: Tensor
    displacement_penalty: DisplacementPenalty | None
