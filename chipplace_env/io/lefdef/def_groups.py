"""Matching the member patterns of DEF groups to component names. `*` is the only wildcard."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import accumulate

import numpy as np

from ...core.geometry import Array

_MAX_CHARACTER = chr(0x10FFFF)  # the highest Unicode code point
# One substring search of all names costs about as much as testing 1/100 of them individually.
_SUBSTRING_SEARCH_SPEEDUP = 100


class ComponentMatcher:
    """Finds the names in `components` that match a pattern, through prefix and suffix indexes.

    Backslashes in names and patterns are ignored. Each index is built on first use.
    """

    def __init__(self, components: Collection[str]) -> None:
        self._components = components

    @cached_property
    def _names(self) -> list[str]:
        """The component names, in file order."""
        return list(self._components)

    @cached_property
    def _keys(self) -> list[str]:
        """The component names without backslashes."""
        return [name.replace("\\", "") for name in self._names]

    @cached_property
    def _prefix_index(self) -> "_PrefixIndex":
        """The index of `_keys`."""
        return _PrefixIndex(self._keys)

    @cached_property
    def _suffix_index(self) -> "_PrefixIndex":
        """The index of the reversed `_keys`."""
        return _PrefixIndex([key[::-1] for key in self._keys])

    @cached_property
    def _joined_keys(self) -> tuple[str, list[int]]:
        """A text with one key per line, and the offset at which each line ends."""
        return "\n".join(self._keys), list(accumulate(len(key) + 1 for key in self._keys))

    def find_matches(self, pattern: str) -> list[str]:
        """Return the component names that match `pattern`, in file order."""
        if pattern in self._components:
            return [pattern]
        literals = pattern.replace("\\", "").split("*")
        prefix, infixes, suffix = literals[0], literals[1:-1], literals[-1]
        candidates = self._prefix_index.find_indices(prefix)
        if len(candidates) > 1 and suffix:
            candidates = min(candidates, self._suffix_index.find_indices(suffix[::-1]), key=len)
        if any(infixes) and len(candidates) > len(self._keys) / _SUBSTRING_SEARCH_SPEEDUP:
            indices = list(self._find_substring(max(infixes, key=len)))
        else:
            indices = sorted(candidates.tolist())
        return [self._names[index] for index in indices if _is_match(self._keys[index], literals)]

    def _find_substring(self, substring: str) -> Iterator[int]:
        """Yield the index of each key that contains `substring`, in ascending order."""
        text, line_ends = self._joined_keys
        offset = 0
        while (offset := text.find(substring, offset)) >= 0:
            index = bisect_right(line_ends, offset)
            yield index
            offset = line_ends[index]


class _PrefixIndex:
    """A sorted copy of `keys`, for binary search by prefix."""

    def __init__(self, keys: list[str]) -> None:
        order = sorted(range(len(keys)), key=keys.__getitem__)
        self._sorted_keys = [keys[index] for index in order]
        self._order = np.array(order, np.int64)

    def find_indices(self, prefix: str) -> Array:
        """Return the int64 indices of the keys that start with `prefix`."""
        start = bisect_left(self._sorted_keys, prefix)
        end = bisect_left(self._sorted_keys, prefix + _MAX_CHARACTER)
        return self._order[start:end]


def _is_match(name: str, literals: list[str]) -> bool:
    """Return whether `name` consists of `literals`, in order, with any text between them.

    Unlike in `fnmatch`, brackets are literal: they denote bus bits, not character classes.
    """
    if len(literals) == 1:
        return name == literals[0]
    if not name.startswith(literals[0]):
        return False
    offset = len(literals[0])
    for literal in literals[1:-1]:
        start = name.find(literal, offset)
        if start < 0:
            return False
        offset = start + len(literal)
    return offset <= len(name) - len(literals[-1]) and name.endswith(literals[-1])
