"""Upper limits on input sizes. Each is checked before the corresponding memory is allocated."""

import numpy as np

from .errors import ChipplaceError

# The keys of LIMITS. Each is also the description of its unit in error messages.
FILE_BYTES = "bytes in one file, after decompression"
LINE_LENGTH = "characters in one line"
NODE_COUNT = "nodes"
PIN_COUNT = "pins"
MACRO_COUNT = "movable macros"
GRID_SIDE = "rows or columns of a grid"
BATCH_BYTES = "bytes of state and observation in one environment batch"
CORE_COUNT = "cores for one run"
SITE_COUNT = "sites in the rows"
MAGNITUDE = "units in a coordinate, size or weight"
WIRE_BIT_COUNT = "bits in a netlist's wires and connections"
TOTAL_NAME_LENGTH = "characters in a flattened netlist's names"
NESTING_DEPTH = "levels of hierarchy or of nested concatenation"

LIMITS = {
    FILE_BYTES: 2 * 2**30,
    LINE_LENGTH: 2**24,
    NODE_COUNT: 10_000_000,
    PIN_COUNT: 50_000_000,
    MACRO_COUNT: 20_000,
    GRID_SIDE: 2048,
    BATCH_BYTES: 4 * 2**30,
    CORE_COUNT: 1024,
    SITE_COUNT: 10**9,
    MAGNITUDE: 10**15,
    WIRE_BIT_COUNT: 50_000_000,
    TOTAL_NAME_LENGTH: 2 * 2**30,
    NESTING_DEPTH: 256,
}


def describe_limit(limit_key: str) -> str:
    """Return `LIMITS[limit_key]` for a message, such as "the limit of 1,024 cores for one run"."""
    return f"the limit of {LIMITS[limit_key]:,} {limit_key}"


def check_limit(limit_key: str, value: float, context: object) -> None:
    """Raise ChipplaceError if `value` exceeds `LIMITS[limit_key]`.

    `context`, such as a path or a design's name, starts the message.
    """
    if value > LIMITS[limit_key]:
        raise ChipplaceError(f"{context}: over {describe_limit(limit_key)}")


def check_magnitudes(instance: object, *field_names: str) -> None:
    """Raise ChipplaceError if one of the `field_names` of `instance` is NaN or over the limit."""
    limit = LIMITS[MAGNITUDE]
    for field_name in field_names:
        values = getattr(instance, field_name)
        if not (np.max(values, initial=0) <= limit and np.min(values, initial=0) >= -limit):
            raise ChipplaceError(f"a value of {field_name} is NaN or over {limit:g} in magnitude")
