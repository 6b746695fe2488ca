"""The scanner for LEF text: tokens, statements and blocks."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...core.geometry import Box
from ..files import read_text
from ..parsing.line_reader import Cursor, RecordError, parse_number
from .lef_grammar import Grammar
from .syntax import NUMBER_START, STRING

_COMMENT = r"#[^\r\n]*+"
_NEXT_TOKEN = re.compile(rf"(?:\s++|{_COMMENT})*+({STRING}|;|[^\s;]++)", re.DOTALL)
_ARGUMENTS = re.compile(rf'((?:[^;"#]++|{STRING}|(?<![\s"])#|{_COMMENT})*+);', re.DOTALL)
_DECIMAL = r"\s++-?\d{1,9}+(?:\.\d++)?+"
# Consecutive `RECT x0 y0 x1 y1 ;` statements with no mask, parentheses, exponent or comment.
_SIMPLE_RECTANGLES = re.compile(rf"(?:\s*+RECT{_DECIMAL * 4}\s*+;){{1,4096}}+")


class LefText:
    """Scans the LEF file at `path`. `cursor` is at the start of the current statement."""

    def __init__(self, path: Path) -> None:
        self.text = read_text(path).rstrip()
        self.cursor = Cursor(path, self.text)
        self._offset = 0

    def read_keyword(self) -> str | None:
        """Return the first token of the next statement in uppercase, or None at end of file."""
        while match := _NEXT_TOKEN.match(self.text, self._offset):
            self.cursor.position, self._offset = match.span(1)
            if match[1] != ";":
                return match[1].upper()
        return None

    def read_name(self) -> str:
        """Return the next token, with its case preserved."""
        match = _NEXT_TOKEN.match(self.text, self._offset)
        if not match:
            raise RecordError("the file ends inside a definition")
        self._offset = match.end()
        return match[1]

    def read_arguments(self, keyword: str, grammar: Grammar) -> list[str]:
        """Return the tokens between `keyword` and its semicolon, checked against `grammar`."""
        if keyword not in grammar:
            raise RecordError(f"unknown or misplaced keyword {keyword[:40]!r}")
        match = _ARGUMENTS.match(self.text, self._offset)
        if not match:
            raise RecordError(f"the file ends inside a {keyword} statement, which lacks its ';'")
        if "#" in match[1] or '"' in match[1]:
            arguments = _NEXT_TOKEN.findall(match[0])[:-1]
            tokens = ['""' if token.startswith('"') else token for token in arguments]
        else:
            tokens = arguments = match[1].split()
        normalized = " ".join([*tokens, ""]).upper()
        if not grammar[keyword].fullmatch(normalized):
            # Retry with parentheses as separate tokens.
            normalized = " ".join([*re.findall(r"[()]|[^\s()]+", normalized), ""])
            if not grammar[keyword].fullmatch(normalized):
                raise self._diagnose_arguments(keyword, grammar, match.end() - 1)
            arguments = normalized.split()
        self._offset = match.end()
        return arguments

    def read_rectangles(self) -> Iterator[Box]:
        """Yield the boxes of the simple RECT statements that come next.

        They are parsed in bulk, because a RAM can have a million.
        """
        while match := _SIMPLE_RECTANGLES.match(self.text, self._offset):
            self._offset = match.end()
            values = map(float, match[0].replace("RECT", "").replace(";", " ").split())
            for x0, y0, x1, y1 in zip(values, values, values, values, strict=True):
                if x0 <= x1 and y0 <= y1:
                    yield x0, y0, x1, y1
                else:
                    yield min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

    def _diagnose_arguments(self, keyword: str, grammar: Grammar, end: int) -> RecordError:
        """Return the error for arguments of `keyword`, up to offset `end`, that fail `grammar`."""
        normalized = ""
        for token in _NEXT_TOKEN.finditer(self.text, self._offset, end):
            is_line_start = "\n" in token[0][: -len(token[1])]
            is_keyword = token[1].upper() in (*grammar, "END", "PIN", "PORT", "OBS")
            if is_line_start and is_keyword and grammar[keyword].fullmatch(normalized):
                return RecordError(f"the {keyword} statement lacks its ';' before {token[1]}")
            if keyword in ("RECT", "POLYGON", "PATH") and re.match(NUMBER_START, token[1]):
                # An invalid number raises here, with the cursor on the token's line.
                statement_offset = self.cursor.position
                self.cursor.position = token.start(1)
                parse_number(token[1])
                self.cursor.position = statement_offset
            normalized += ('""' if token[1].startswith('"') else token[1].upper()) + " "
        statement = " ".join(self.text[self.cursor.position : end].split())
        return RecordError(f"malformed {keyword} statement, or a missing ';': {statement[:80]!r}")

    def iterate_block(self, name: str | None = None) -> Iterator[str]:
        """Yield each statement's keyword up to `END name`, or up to END if `name` is None."""
        while (keyword := self.read_keyword()) != "END":
            if keyword is None:
                raise RecordError("the file ends inside a definition")
            yield keyword
        if name is not None:
            end_name = self.read_name()
            if end_name.upper() != name.upper():
                raise RecordError(f"expected END {name}, found END {end_name[:40]}")

    def skip_block(self, *terminator: str) -> None:
        """Skip past the tokens `terminator`, leaving `cursor` at the start of the block."""
        expected = [token.upper() for token in terminator]
        last_tokens = [""] * len(terminator)
        for token in _NEXT_TOKEN.finditer(self.text, self._offset):
            last_tokens = [*last_tokens[1:], token[1].upper()]
            if last_tokens == expected:
                self._offset = token.end()
                return
        raise RecordError(f"the file ends inside a definition: there is no {' '.join(terminator)}")
