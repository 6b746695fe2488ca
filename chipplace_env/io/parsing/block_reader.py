"""Vectorized parsing of files with millions of short records, one block of lines at a time.

Lines that differ only in their numbers share a template. A format's row parser is a Python function
of one line's tokens, and it runs once per template, on a line whose numbers are replaced by
sentinel values. The sentinels in its result show which token supplies each output column, so numpy
can gather the values of all the other lines.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import repeat
from pathlib import Path

import numpy as np

from ...core.geometry import Array, concatenate_ranges
from .line_reader import Cursor, RecordError, TextBlock, open_blocks, parse_number
from .tokenizer import NEGATIVE_FLAG, NON_INTEGER_FLAG, HashIndex, hash_templates, tokenize_text

RowParser = Callable[[list[str]], tuple[float, ...]]
HeaderFilter = Callable[[Iterator[list[str]]], Iterator[list[str]]]

_SENTINEL_BASE = 987_654_321_000_000  # A numeric token at position i is replaced by this + i.
_MAX_DIRECTLY_PARSED_ROWS = 4  # A template with at most this many rows is not worth tracing.


class TokenTable:
    """A tokenized block of text. A row is a line with at least one token.

    Attributes:
        row_start: (rows,) int32, the index of each row's first token.
        row_end: (rows,) int32, the index after each row's last token.
        rows: the indices of the data rows, which are those after the file's header.
    """

    def __init__(self, text: str, cursor: Cursor, first_line_number: int = 1) -> None:
        """Tokenize `text`, which starts at `first_line_number` of the file that `cursor` tracks."""
        if not text.isascii():
            text = re.sub(r"[^\S\n]", " ", text)  # The tokenizer handles only ASCII whitespace.
        self._bytes = text.encode("utf-8", "surrogateescape") + b"\n"
        self._byte_array = np.frombuffer(self._bytes, np.uint8)
        self._tokens = tokenize_text(self._byte_array)
        self._cursor = cursor
        self._first_line_number = first_line_number
        self.row_start = self._tokens.row_start[:-1]
        self.row_end = self._tokens.row_start[1:]
        self.rows = np.arange(len(self.row_start))

    def seek_row(self, row: int) -> None:
        """Move the cursor to the line of `row`, so that the next error names that line."""
        self._cursor.position = self._first_line_number + int(self._tokens.line_index[row])

    def read_row(self, row: int) -> list[str]:
        """Move the cursor to `row` and return its tokens."""
        self.seek_row(row)
        start = self._tokens.start[self.row_start[row]]
        end = self._tokens.end[self.row_end[row] - 1]
        return self._bytes[start:end].decode("utf-8", "surrogateescape").split()

    def decode_tokens(self, token_indices: Array) -> list[str]:
        """Return the text of the tokens at `token_indices`."""
        start = self._tokens.start[token_indices]
        length_with_separator = self._tokens.end[token_indices] + 1 - start
        token_bytes = self._byte_array[concatenate_ranges(start, length_with_separator)]
        return token_bytes.tobytes().decode("utf-8", "surrogateescape").split()

    def decode_names(self) -> list[str]:
        """Return the first token of each data row."""
        return self.decode_tokens(self.row_start[self.rows])

    def get_name_hashes(self) -> Array:
        """Return the uint64 hash of the first token of each data row."""
        return self._tokens.hashes[self.row_start[self.rows]]

    def parse_rows(
        self,
        rows: Array,
        parse_row: RowParser,
        column_count: int,
        start_token: int = 1,
        end_token: int = 0,
    ) -> Array:
        """Return the result of `parse_row` for each of `rows`, as (rows, column_count) float64.

        Args:
            rows: the row indices.
            parse_row: maps a row's tokens to its values. It may check a number's sign, or that it
                is an integer, but must return the number unchanged.
            column_count: the number of values that `parse_row` returns.
            start_token: the position in a row of the first token on which the result depends.
            end_token: the position after the last such token, or 0 for the end of the row.
        """
        row_start = self.row_start[rows]
        row_end = self.row_end[rows]
        if end_token:
            row_end = np.minimum(row_end, row_start + end_token)
        template_hashes = np.empty(len(rows), np.uint64)
        tokens = self._tokens
        hash_templates(
            tokens.hashes, tokens.flags, row_start + start_token, row_end, template_hashes
        )
        template_ids = HashIndex(template_hashes).key_ids
        template_values = self._trace_templates(
            rows, template_ids, parse_row, column_count, start_token
        )

        # The position in its row of the token that supplies each value, or -1 for a constant.
        positions = np.floor(np.abs(template_values)) - _SENTINEL_BASE
        positions = np.where(positions >= 0, positions, -1).astype(np.int32)
        positions = positions.take(template_ids, axis=0)
        token_indices = row_start[:, None] + positions
        values = np.where(
            positions < 0, template_values.take(template_ids, axis=0), tokens.value[token_indices]
        )

        if np.isnan(values).any():
            needs_float_parser = np.isnan(values) & (positions >= 0)
            with suppress(RecordError):  # `parse_row` raises it again below, at the correct line.
                texts = self.decode_tokens(token_indices[needs_float_parser])
                values[needs_float_parser] = list(map(parse_number, texts))
            is_unparsed = np.isnan(values).any(axis=1)
            row_values = [parse_row(self.read_row(row)) for row in rows[is_unparsed]]
            values[is_unparsed] = np.reshape(row_values, (-1, column_count))
        return values

    def _trace_templates(
        self,
        rows: Array,
        template_ids: Array,
        parse_row: RowParser,
        column_count: int,
        start_token: int,
    ) -> Array:
        """Run `parse_row` on the sentinel tokens of each frequent template.

        `template_ids` has the template of each of `rows`; `start_token` is as in `parse_rows`.

        Returns:
            (templates, column_count) float64; NaN for a rare template or one that fails to parse.
        """
        first_occurrences = np.flatnonzero(_mark_first_occurrences(template_ids))
        frequent_ids = np.flatnonzero(np.bincount(template_ids) > _MAX_DIRECTLY_PARSED_ROWS)
        example_rows = rows[first_occurrences[frequent_ids]]
        template_values = np.full((len(first_occurrences), column_count), np.nan)
        for template_id, row in zip(frequent_ids.tolist(), example_rows.tolist(), strict=True):
            with suppress(RecordError, IndexError):
                sentinel_tokens = self._make_sentinel_tokens(row, start_token)
                template_values[template_id] = parse_row(sentinel_tokens)
        return template_values

    def _make_sentinel_tokens(self, row: int, start_token: int) -> list[str]:
        """Return the tokens of `row`, with a sentinel for each number from `start_token` on.

        A sentinel has the sign of its number, and is an integer only if the number is.
        """
        tokens = self.read_row(row)
        row_flags = self._tokens.flags[self.row_start[row] : self.row_end[row]].tolist()
        for position in range(start_token, len(tokens)):
            if flags := row_flags[position]:
                sign = "-" if flags & NEGATIVE_FLAG else ""
                fraction = ".5" if flags & NON_INTEGER_FLAG else ""
                tokens[position] = f"{sign}{_SENTINEL_BASE + position}{fraction}"
        return tokens


class NameIndex:
    """A vectorized lookup of node names by their hashes."""

    def __init__(self, index_by_name: Mapping[str, int]) -> None:
        """Hash the keys of `index_by_name`: single tokens that map to 0, 1, 2, ... in order."""
        self._index_by_name = index_by_name
        name_table = TokenTable("\n".join(index_by_name), Cursor(Path()))
        self._hash_index = HashIndex(name_table.get_name_hashes())

    def find_indices(self, table: TokenTable) -> Array:
        """Return the int64 index of the first token of each data row of `table`; -1 if unknown."""
        name_count = len(self._index_by_name)
        has_collision = name_count and self._hash_index.key_ids[-1] != name_count - 1
        if has_collision:
            return find_name_indices(self._index_by_name, table)
        return self._hash_index.find_ids(table.get_name_hashes())


def find_name_indices(index_by_name: Mapping[str, int], table: TokenTable) -> Array:
    """Look up the first token of each data row of `table` in `index_by_name`; -1 if unknown."""
    indices = map(index_by_name.get, table.decode_names(), repeat(-1))
    return np.fromiter(indices, np.int64, len(table.rows))


def mark_duplicates(keys: Array) -> Array:
    """Return a bool mask of the integer `keys` that equal an earlier key."""
    return ~_mark_first_occurrences(HashIndex(keys.astype(np.uint64)).key_ids)


def _mark_first_occurrences(key_ids: Array) -> Array:
    """Return a bool mask of the first occurrence of each of a HashIndex's `key_ids`."""
    return np.diff(np.maximum.accumulate(key_ids), prepend=-1) > 0


def _drop_header_rows(table: TokenTable, skip_header: HeaderFilter) -> bool:
    """Remove the rows that `skip_header` consumes from `table.rows`; return whether any remain."""
    unread_rows = iter(range(len(table.rows)))
    has_data = next(skip_header(map(table.read_row, unread_rows)), None) is not None
    read_count = next(unread_rows, len(table.rows))
    header_row_count = read_count - 1 if has_data else read_count
    table.rows = table.rows[header_row_count:]
    return has_data


@contextmanager
def open_tables(
    path: Path, skip_header: HeaderFilter, is_complete: Callable[[list[str]], bool]
) -> Iterator[Iterator[TokenTable]]:
    """Open `path` as an iterator over token tables: the vectorized form of `open_records`.

    Args:
        path: the text file, which may be compressed.
        skip_header: consumes the header from an iterator of records and yields the other records.
        is_complete: as in `open_blocks`.
    """

    def tokenize_blocks(blocks: Iterator[TextBlock]) -> Iterator[TokenTable]:
        is_past_header = False
        for block in blocks:
            table = TokenTable(block.text, block.cursor, block.first_line_number)
            if not is_past_header:
                is_past_header = _drop_header_rows(table, skip_header)
            if len(table.rows):
                yield table

    with open_blocks(path, is_complete) as blocks:
        yield tokenize_blocks(blocks)
