"""Records and token tables have the same tokens, comments, line numbers and truncation warnings."""

import warnings

import numpy as np
import pytest

from chipplace_env import ChipplaceError, FormatError
from chipplace_env.core import limits
from chipplace_env.io.parsing.block_reader import open_tables
from chipplace_env.io.parsing.line_reader import RecordError, open_records

SEPARATORS = [chr(code) for code in range(0x3001) if chr(code).isspace() and code not in (10, 13)]
TOKENS = ["a", "-1.5", "b#c", "é", "\x01", "x\x1by", "\x7f", '"#"']


def read_records(path, on_record):
    with open_records(path, is_complete=lambda tokens: False) as records:
        for tokens in records:
            on_record(tokens)
        on_record(None)


def read_tables(path, on_record):
    with open_tables(path, lambda records: records, is_complete=lambda tokens: False) as tables:
        for table in tables:
            for row in table.rows:
                table.seek_row(row)
                on_record(table.decode_tokens(np.arange(table.row_start[row], table.row_end[row])))
        on_record(None)


@pytest.fixture(params=[read_records, read_tables])
def read_file(request):
    """A function that passes the tokens of each record, and finally None, to a callback."""
    return request.param


@pytest.fixture(autouse=True, params=[1, 7, 2**20])
def _set_block_size(request, monkeypatch):
    monkeypatch.setattr("chipplace_env.io.parsing.line_reader._BLOCK_SIZE", request.param)


def test_tokens_match_those_that_were_written(tmp_path, read_file):
    rng = np.random.default_rng(0)
    lines = [rng.choice(TOKENS, rng.integers(4)).tolist() for _ in range(300)]
    endings = ["\n", "\r\n", "\r", " # a comment\n"]
    text = "".join(
        "".join(token + rng.choice(SEPARATORS) for token in tokens) + rng.choice(endings)
        for tokens in lines
    )
    (tmp_path / "a").write_bytes(text.encode())
    records = []
    read_file(tmp_path / "a", records.append)
    assert records == [*filter(None, lines), None]


@pytest.mark.parametrize(("invalid_record", "line_number"), [(["b", "2"], 4), (None, 6)])
def test_error_names_line_of_record_or_last_line(tmp_path, read_file, invalid_record, line_number):
    def check_record(tokens):
        if tokens == invalid_record:
            raise RecordError("invalid")

    (tmp_path / "a").write_text("a 1\n\n# comment\nb 2\nc 3\n\n")
    with pytest.raises(FormatError, match=f"a:{line_number}: invalid"):
        read_file(tmp_path / "a", check_record)


@pytest.mark.parametrize(
    ("last_line", "warning_count"),
    [("b 2\n", 0), ("b 2 # note", 0), ("  ", 0), ("b 2", 1), ("b#c 2", 1)],
)
def test_unterminated_last_line_warns(tmp_path, read_file, last_line, warning_count):
    (tmp_path / "a").write_text("a 1\n" + last_line)
    with warnings.catch_warnings(record=True) as caught_warnings:
        warnings.simplefilter("always")
        read_file(tmp_path / "a", lambda tokens: None)
    assert sum("truncated" in str(warning.message) for warning in caught_warnings) == warning_count


def test_line_over_length_limit_is_rejected(tmp_path, monkeypatch, read_file):
    monkeypatch.setitem(limits.LIMITS, limits.LINE_LENGTH, 10)
    (tmp_path / "a").write_text("a 1\nb 2\nc 3 4 5 6 7 8\nd 9\n")
    with pytest.raises(ChipplaceError, match="a:3: over the limit of 10 characters"):
        read_file(tmp_path / "a", lambda tokens: None)
