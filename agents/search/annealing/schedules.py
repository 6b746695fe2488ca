"""The annealing schedules of BoxChain."""

import math
from typing import NamedTuple

import numpy as np


class AnnealingSchedule(NamedTuple):
    """The annealing parameters as functions of progress, from 0 to 1.

    Lengths are multiples of a typical node's side length.

    Attributes:
        temperature: The temperature by progress, in units of the cost of moving a typical node by
            one side length.
        target_overlap: The overlap depth that each macro's penalty is adapted toward, at progress 0
            and at `zero_overlap_progress`.
        shift_range: The smallest range of a shift at progress 0, and the largest range.
        zero_overlap_progress: The progress after which the target overlap of macros is zero.
        jump_range: The scale of the random offset between a jump's target and its destination.
        shift_probability: The fraction of moves that are shifts.
        macro_probability: The fraction of moves reserved for macros.
    """

    temperature: dict[float, float]
    target_overlap: tuple[float, float]
    shift_range: tuple[float, float]
    zero_overlap_progress: float
    jump_range: float = 4.0
    shift_probability: float = 0.6
    macro_probability: float = 0.0

    def compute_temperature(self, progress: float) -> float:
        """Return the temperature at `progress`, by geometric interpolation."""
        breakpoints, temperatures = zip(*self.temperature.items(), strict=True)
        return math.exp(np.interp(progress, breakpoints, np.log(temperatures)))


WIRELENGTH_SCHEDULE = AnnealingSchedule(
    temperature={0: 0.5, 1: 0.008},
    target_overlap=(0.5, 0.004),
    shift_range=(0.02, 1.0),
    zero_overlap_progress=0.93,
)
# The next two are for objectives that penalize density. Legalization at the end would destroy an
# optimized density map, so overfull rows of macros must be resolved while the temperature is high.
DENSITY_LOW_TEMPERATURE_SCHEDULE = AnnealingSchedule(
    temperature={0: 0.1, 0.7: 0.05, 0.97: 0.008, 1: 0.0003},
    target_overlap=(0.25, 0.002),
    shift_range=(0.15, 1.5),
    zero_overlap_progress=0.3,
    jump_range=0.7,
    shift_probability=0.72,
    macro_probability=0.2,
)
DENSITY_HIGH_TEMPERATURE_SCHEDULE = DENSITY_LOW_TEMPERATURE_SCHEDULE._replace(
    temperature={0: 0.4, 0.9: 0.027, 0.985: 0.002, 1: 0.0002}, zero_overlap_progress=0.45
)
