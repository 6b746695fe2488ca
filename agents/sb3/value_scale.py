"""A learned scale for a critic's values, so that it can predict returns of any magnitude."""

import torch
from torch import Tensor, nn

# Adam changes a parameter by about the learning rate in each step. With this factor and the default
# rate, the scale changes by 3% a step, and so reaches a million within two rollouts.
_LOG_SCALE_GAIN = 100.0


class ValueScale(nn.Module):
    """Multiplies a critic's outputs by a factor that the value loss trains like any other weight.

    Stable-Baselines3 computes that loss in the units of the returns, adds it to the policy loss,
    and clips the gradient of the sum. With returns of a million, nothing of the policy's gradient
    would remain. So `forward` uses a stop-gradient to give the loss of the normalized values,
    (value - return)^2 / scale^2, as PopArt does (van Hasselt et al., "Learning values across many
    orders of magnitude", NeurIPS, 2016).

    Attributes:
        exponent: a scalar parameter, proportional to the logarithm of `scale`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.exponent = nn.Parameter(torch.zeros(()))

    @property
    def scale(self) -> Tensor:
        """The scalar factor from the critic's outputs to the units of the returns."""
        return (_LOG_SCALE_GAIN * self.exponent).exp()

    @staticmethod
    def convert_scale(scale: Tensor) -> Tensor:
        """Return the value of `exponent` that gives `scale`."""
        return scale.log() / _LOG_SCALE_GAIN

    def forward(self, values: Tensor) -> Tensor:
        """Return `values * scale`, with its gradient divided by the square of `scale`."""
        scale = self.scale
        scaled_values = values * scale
        if not scaled_values.requires_grad:
            return scaled_values
        constant_values = scaled_values.detach()
        return constant_values + (scaled_values - constant_values) / scale.detach() / scale.detach()
