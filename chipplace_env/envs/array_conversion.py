"""Support for Gymnasium's array conversion wrappers, such as NumpyToTorch.

They convert every value of `info`, of the reset options and of a rendered frame. Without these
converters they corrupt a string, such as `info["design"]`, and raise on an array of objects.
"""

import functools
from typing import Any

import numpy as np
from gymnasium.error import DependencyNotInstalled

from ..core.design import Placement
from ..core.geometry import Array


@functools.cache
def register_array_conversions() -> None:
    """Register converters that pass through strings and Placements, and map over object arrays."""
    try:
        from gymnasium.wrappers.array_conversion import array_conversion
    except (ImportError, DependencyNotInstalled):  # The wrappers need optional packages.
        return

    convert_numeric_array = array_conversion.dispatch(np.ndarray)

    def convert_array(array: Array, xp: Any, device: Any = None) -> Any:
        """Convert `array` to the array namespace `xp` on `device`, elementwise for objects."""
        if array.dtype != object:
            return convert_numeric_array(array, xp, device)
        items = (array_conversion(item, xp, device) for item in array.flat)
        return np.fromiter(items, object, array.size).reshape(array.shape)

    array_conversion.register(np.ndarray, convert_array)
    for opaque_type in (str, Placement):
        array_conversion.register(opaque_type, lambda value, xp, device=None: value)
