"""The exceptions that chipplace raises for invalid input, and shared argument checks."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from os import PathLike
from typing import TypeVar

StrPath = str | PathLike[str]
Value = TypeVar("Value")


class ChipplaceError(ValueError):
    """An invalid option, file or design. The message names the cause."""


class FormatError(ChipplaceError):
    """A malformed input file. The message has the form `file:line: cause`."""

    @classmethod
    def from_location(cls, path: StrPath, line_number: int, message: str) -> "FormatError":
        # Internal, so omitted from the API reference. `line_number` is 1-based.
        return cls(f"{path}:{line_number}: {message}")


def check_choice(argument_name: str, value: object, choices: Collection[str]) -> None:
    """Raise ChipplaceError, naming `argument_name`, unless `value` is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ChipplaceError(
            f"{argument_name} must be one of {', '.join(map(repr, choices))}, got {value!r}"
        )


def check_count(argument_name: str, value: object, minimum: int = 1) -> int:
    """Return `value` as an int.

    Raises:
        ChipplaceError: naming `argument_name`, if `value` is a bool, is not an integer, or is
            less than `minimum`.
    """
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < minimum:
        raise ChipplaceError(
            f"{argument_name} must be an integer of at least {minimum}, got {value!r}"
        )
    return int(value)


def check_non_negative(argument_name: str, value: object) -> float:
    """Return `value` as a float.

    Raises:
        ChipplaceError: naming `argument_name`, unless `value` is a finite, non-negative number.
    """
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise ChipplaceError(
            f"{argument_name} must be a finite number of at least 0, got {value!r}"
        )
    return float(value)


def check_type(argument_name: str, value: object, expected_type: type[Value]) -> Value:
    """Return `value`, or raise ChipplaceError naming `argument_name` if not an `expected_type`."""
    if not isinstance(value, expected_type):
        raise ChipplaceError(
            f"{argument_name} must be a {expected_type.__name__}, got {value!r:.80}"
        )
    return value
