"""The lexical rules of line-based formats, number parsing, and errors that name the file and line.

Tokens are what `str.split` separates, and comments are what `blank_comments` removes. `open_blocks`
alone reads the file. `open_records` turns its blocks into lists of strings, and `block_reader` into
arrays, which pays off only for files with very many lines.
"""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from ...core import limits
from ...core.errors import ChipplaceError, FormatError
from ...core.geometry import ORIENTATION_CODES
from ..files import READ_CHUNK_SIZE, is_compressed, open_text

# The most characters of a token, a node name and a file's last line that a message quotes.
MAX_QUOTED_TOKEN_LENGTH = 40
MAX_QUOTED_NAME_LENGTH = 200
_MAX_QUOTED_LINE_LENGTH = 60

_BLOCK_SIZE = 2**20  # characters
_MAX_MAGNITUDE = limits.LIMITS[limits.MAGNITUDE]
_MIN_RECORD_BYTES = 2  # one character and a line break
_COMMENT_OR_STRING = re.compile(r'"[^"\r\n]*"|(#(?<![^\s;{}"]#)[^\r\n]*)')
_LINE_END = re.compile(r"[\r\n]|\Z")


class RecordError(ChipplaceError):
    """An error in the record being parsed. `Cursor.locate_errors` adds the file and line."""


def parse_number(token: str) -> float:
    """Parse `token` as a finite float within the magnitude limit, or raise RecordError."""
    try:
        value = float(token)
    except ValueError:
        raise RecordError(f"expected a number, found {token[:MAX_QUOTED_TOKEN_LENGTH]!r}") from None
    if not -_MAX_MAGNITUDE <= value <= _MAX_MAGNITUDE:
        raise RecordError(
            f"{token[:MAX_QUOTED_TOKEN_LENGTH]!r} is not a finite number "
            f"of magnitude at most {_MAX_MAGNITUDE:g}"
        )
    return value


def parse_non_negative(token: str) -> float:
    """Parse `token` as a non-negative float, such as a size or weight, or raise RecordError."""
    value = parse_number(token)
    if value < 0:
        raise RecordError(f"{token} is negative; a size or weight must be at least 0")
    return value


def parse_count(token: str) -> int:
    """Parse `token` as a non-negative integer, or raise RecordError."""
    value = parse_non_negative(token)
    if value != int(value):
        raise RecordError(f"expected an integer, found {token!r}")
    return int(value)


def parse_orientation(token: str) -> int:
    """Return the code, 0 to 7, of the case-insensitive orientation name `token`, such as "FN"."""
    if token.upper() not in ORIENTATION_CODES:
        raise RecordError(f"unknown orientation {token[:MAX_QUOTED_TOKEN_LENGTH]!r}")
    return ORIENTATION_CODES[token.upper()]


@dataclass
class Cursor:
    """The position of a parser in its file, for error messages.

    Attributes:
        path: the file being parsed.
        text: the file's content, if the parser tracks character offsets.
        position: a character offset into `text`, or a 1-based line number if `text` is None.
    """

    path: Path
    text: str | None = None
    position: int = 0

    @property
    def line_number(self) -> int:
        """The 1-based line number. As in an editor, CR, LF and CRLF end a line; FF does not."""
        if self.text is None:
            return max(self.position, 1)
        lf_count, cr_count, crlf_count = (
            self.text.count(ending, 0, self.position) for ending in ("\n", "\r", "\r\n")
        )
        return 1 + lf_count + cr_count - crlf_count

    @contextmanager
    def locate_errors(self) -> Iterator[None]:
        """Re-raise a RecordError or IndexError as a FormatError with the file and current line.

        An IndexError means that the parser indexed past the last token of a record.
        """
        try:
            yield
        except (RecordError, IndexError) as error:
            message = str(error) if isinstance(error, RecordError) else "the record is truncated"
            raise FormatError.from_location(self.path, self.line_number, message) from None


@contextmanager
def add_path_to_errors(*paths: Path | None) -> Iterator[None]:
    """Re-raise a ChipplaceError as a FormatError that names `paths`, skipping any that is None.

    Use it for errors that the files' content causes but that belong to no single line.
    """
    try:
        yield
    except ChipplaceError as error:
        raise FormatError(f"{', '.join(str(path) for path in paths if path)}: {error}") from error


class TextBlock(NamedTuple):
    """Consecutive complete lines of a file.

    Attributes:
        text: the lines, separated by LF, with their comments blanked.
        first_line_number: the 1-based number in the file of the first line.
        cursor: the file's cursor. Set its position to a line's number before parsing that line.
    """

    text: str
    first_line_number: int
    cursor: Cursor


@contextmanager
def open_blocks(
    path: Path, is_complete: Callable[[list[str]], bool]
) -> Iterator[Iterator[TextBlock]]:
    """Open `path` as an iterator over blocks of lines.

    A RecordError raised in the `with` block becomes a FormatError that names the cursor's line, or
    the file's last line once every block has been read.

    Args:
        path: the text file, which may be compressed.
        is_complete: given the tokens of a last line that has no line break, returns whether they
            are certainly complete. Otherwise a truncation warning is issued.
    """
    cursor = Cursor(path)
    unterminated_tokens: list[str] = []

    def read_blocks(stream: IO[str]) -> Iterator[TextBlock]:
        max_line_length = limits.LIMITS[limits.LINE_LENGTH]
        line_number = 1
        # A chunk is no longer than the limit, so only the line that it ends in can exceed it.
        while chunk := stream.read(min(_BLOCK_SIZE, max_line_length)):
            remainder = stream.readline(max_line_length + 1)
            text = chunk + remainder
            last_line = chunk[chunk.rfind("\n") + 1 :] + remainder
            last_line_number = line_number + chunk.count("\n")
            limits.check_limit(limits.LINE_LENGTH, len(last_line), f"{path}:{last_line_number}")
            yield TextBlock(blank_comments(text), line_number, cursor)

            tokens = _split_unterminated_line(last_line)
            if tokens and not is_complete(tokens):
                unterminated_tokens.extend(tokens)
            cursor.position = last_line_number if last_line else last_line_number - 1
            line_number = last_line_number + 1

    with open_text(path) as stream, cursor.locate_errors():
        yield read_blocks(stream)
    if unterminated_tokens:
        ending = " ".join(unterminated_tokens)[-_MAX_QUOTED_LINE_LENGTH:]
        warnings.warn(
            f"{path} ends at {ending!r} with no line break; the file may be truncated", stacklevel=2
        )


def _split_unterminated_line(line: str) -> list[str]:
    """Return the tokens of `line`, or none if a line break or a comment shows where they end."""
    return [] if line.endswith("\n") or blank_comments(line) != line else line.split()


@contextmanager
def open_records(
    path: Path, is_complete: Callable[[list[str]], bool] = lambda tokens: True
) -> Iterator[Iterator[list[str]]]:
    """Open `path` as an iterator over the tokens of each non-blank line, without comments.

    Errors name the line that was yielded last. `is_complete` is as in `open_blocks`.
    """

    def split_lines(blocks: Iterator[TextBlock]) -> Iterator[list[str]]:
        for text, first_line_number, cursor in blocks:
            for line_number, line in enumerate(text.split("\n"), first_line_number):
                if tokens := line.split():
                    cursor.position = line_number
                    yield tokens

    with open_blocks(path, is_complete) as blocks:
        yield split_lines(blocks)


def check_record_count(path: Path, limit_name: str, *, header_pattern: str) -> None:
    """Reject a file with too many data lines, much sooner than parsing them would.

    Args:
        path: the text file, which may be compressed.
        limit_name: the key in `limits.LIMITS` of the maximum number of data lines.
        header_pattern: a case-insensitive regular expression for the start of a line that is not
            data. Blank lines and comments are not data either.
    """
    max_count = limits.LIMITS[limit_name]
    if is_compressed(path) or path.stat().st_size > _MIN_RECORD_BYTES * max_count:
        with open_text(path) as stream:
            chunks = iter(partial(stream.read, READ_CHUNK_SIZE), "")
            line_count = sum(chunk.count("\n") for chunk in chunks)
            stream.seek(0)
            non_data_line = re.compile(rf"\n[ \t]*+(?=[\n#]|{header_pattern})", re.IGNORECASE)
            while line_count > max_count:
                chunk = stream.read(READ_CHUNK_SIZE) + stream.readline(READ_CHUNK_SIZE)
                if not chunk:
                    break
                line_count -= len(non_data_line.findall("\n" + chunk))
        limits.check_limit(limit_name, line_count, path)


def blank_comments(text: str) -> str:
    """Return `text` with each `#` comment overwritten by spaces, which preserves offsets.

    A `#` inside a name or a quoted string does not start a comment.
    """
    last_comment_end = _LINE_END.search(text, text.rfind("#") + 1) if "#" in text else None
    scan_end = last_comment_end.end() if last_comment_end else 0
    segments = []
    copied_end = 0
    for match in _COMMENT_OR_STRING.finditer(text, 0, scan_end):
        if match.group(1):
            segments += [text[copied_end : match.start(1)], " " * len(match.group(1))]
            copied_end = match.end()
    return "".join([*segments, text[copied_end:]])
