"""The distribution of `rollouts.action_distribution` in torch, with a logit for every action."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from ..rollouts.action_distribution import ABUTMENT_WEIGHT_INDEX, WIRELENGTH_WEIGHT_INDEX

MASKED_LOGIT = -1e8  # The logit of an illegal action, as in sb3-contrib.


def compute_masked_logits(
    logit_parameters: Tensor, mask: Tensor, wire_x: Tensor, wire_y: Tensor
) -> Tensor:
    """Return the (batch, actions) logits, with `MASKED_LOGIT` for illegal actions.

    Args:
        logit_parameters: (batch, parameters).
        mask: (batch, actions), 1 where an action is legal and otherwise 0.
        wire_x: (batch, mirror_count, columns), the wire map's x component.
        wire_y: (batch, mirror_count, rows), its y component.
    """
    sample_count, mirror_count, column_count = wire_x.shape
    row_count = wire_y.shape[-1]
    column_parameters, row_parameters = logit_parameters[:, :WIRELENGTH_WEIGHT_INDEX].split(
        [mirror_count * column_count, mirror_count * row_count], dim=1
    )
    wirelength_weight = logit_parameters[:, WIRELENGTH_WEIGHT_INDEX, None, None]
    abutment_weight = logit_parameters[:, ABUTMENT_WEIGHT_INDEX, None, None]
    column_logits = column_parameters.view_as(wire_x) - wirelength_weight * wire_x
    row_logits = row_parameters.view_as(wire_y) - wirelength_weight * wire_y

    legal = mask[:, : row_count * column_count].reshape(sample_count, row_count, column_count)
    legal = pad(legal.float(), (1, 1, 1, 1))
    is_clear_x = legal[:, 1:-1, :-2] * legal[:, 1:-1, 2:]
    is_clear_y = legal[:, :-2, 1:-1] * legal[:, 2:, 1:-1]
    abutment_count = 2 - (is_clear_x + is_clear_y)

    # The shape is (batch, y mirror state, x mirror state, rows, columns).
    logits = row_logits[:, :, None, :, None] + column_logits[:, None, :, None, :]
    logits = logits + (abutment_weight * abutment_count)[:, None, None]
    return torch.where(mask.bool(), logits.flatten(1), MASKED_LOGIT)
