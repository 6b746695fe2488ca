r"""Hierarchical names, as DEF spells them.

In the standard spelling `/` separates the levels of the hierarchy, a trailing `[3]` selects a bit
of a bus, and a backslash makes the next character literal: `u/a\/b` is `a/b` inside `u`.
"""

import re
from typing import NamedTuple

# A name that starts with one of `-+()` could be parsed as the punctuation of a DEF statement.
_SPECIAL_CHARACTER = re.compile(r'[\\/\[\]#";*]|^[-+()]')
_CHARACTER = re.compile(r"(\\?)(.)")
_ESCAPE = re.compile(r"\\(.)")
_PATH_COMPONENT = re.compile(r"(?:[^\\/]++|\\.?)++")
_BUS_INDEX = re.compile(r"-?\d{1,9}\]")
_ANY_BUS_BIT = re.compile(r"(.+)[\[<({](-?\d+)[\]>)}]")


class NameSyntax(NamedTuple):
    """A DEF's `DIVIDERCHAR` and `BUSBITCHARS`."""

    divider: str = "/"
    bus_brackets: str = "[]"


STANDARD_SYNTAX = NameSyntax()


def translate_name(name: str, source: NameSyntax, target: NameSyntax) -> str:
    """Return `name`, which is spelled in the `source` syntax, in the `target` syntax."""
    if source == target:
        return name
    replacements = dict(zip("".join(source), "".join(target), strict=True))

    def translate_character(match: re.Match[str]) -> str:
        """Return the `target` spelling of `match`, one character with its optional escape."""
        escape, character = match.groups()
        if not escape and character in replacements:
            return replacements[character]
        return "\\" + character if character in "".join(target) else match[0]

    return _CHARACTER.sub(translate_character, name)


def escape_identifier(identifier: str) -> str:
    """Return the standard spelling of `identifier`, in which every character is literal."""
    if identifier.isidentifier():
        return identifier
    return _SPECIAL_CHARACTER.sub(r"\\\g<0>", identifier)


def unescape_name(name: str) -> str:
    """Return `name` without its escaping backslashes."""
    return _ESCAPE.sub(r"\1", name) if "\\" in name else name


def split_path(name: str) -> list[str]:
    """Return the levels of `name`, still escaped. A name with an empty level is one level."""
    components = _PATH_COMPONENT.findall(name) if "\\" in name else name.split("/")
    return components if all(components) and "/".join(components) == name else [name]


def split_bus_bit(name: str) -> tuple[str, int | None]:
    """Return (bus, index) if `name` is a bus bit such as `data[3]`, otherwise (`name`, None)."""
    bus, _, index = name.rpartition("[")
    is_bit = bus and _BUS_INDEX.fullmatch(index) and not _has_trailing_escape(bus)
    return (bus, int(index[:-1])) if is_bit else (name, None)


def _has_trailing_escape(text: str) -> bool:
    """Return whether the character that follows `text` is escaped."""
    return (len(text) - len(text.rstrip("\\"))) % 2 == 1


def normalize_pin_name(name: str) -> str:
    """Return a master's pin `name` unescaped, with a LEF, DEF or Liberty bus bit as `data[3]`."""
    name = unescape_name(name)
    match = _ANY_BUS_BIT.fullmatch(name)
    return f"{match[1]}[{match[2]}]" if match else name


def make_index_range(first: int, last: int) -> range:
    """Return the indices of a bus declared `[first:last]`, from left to right."""
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)
