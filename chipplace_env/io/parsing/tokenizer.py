"""Compiled kernels that tokenize text and index tokens by hash, without creating strings."""

from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from ...jit.decorators import inline_kernel, kernel

# The bits of `Tokens.flags`. A number with an exponent or too many digits counts as non-integer.
NEGATIVE_FLAG = 1
NON_INTEGER_FLAG = 2
NUMERIC_FLAG = 4

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 / golden ratio; also the hash's seed
_HASH_SHIFT = np.uint64(29)  # bits; folds the product's high bits into its low bits
_MAX_EXACT_DIGITS = 15  # With at most this many digits, one division gives the nearest float64.

# Bit b is set if `str.split` treats the ASCII code b as whitespace. None is above _SPACE.
_WHITESPACE_MASK = sum(1 << code for code in range(128) if chr(code).isspace())

# ASCII codes.
_LINE_FEED = ord("\n")
_SPACE = ord(" ")
_PLUS = ord("+")
_MINUS = ord("-")
_POINT = ord(".")
_ZERO = ord("0")
_NINE = ord("9")
_LOWERCASE_E = ord("e")
_LOWERCASE_BIT = 32


class Tokens(NamedTuple):
    """The whitespace-separated tokens of a text. A row is a line with at least one token.

    Attributes:
        start: (tokens,) int32, the byte offset of each token.
        end: (tokens,) int32, the byte offset after each token.
        hashes: (tokens,) uint64, the hash of each token's bytes.
        flags: (tokens,) uint8, the `*_FLAG` bits; 0 unless the token is spelled like a number.
        value: (tokens,) float64, a numeric token's value; NaN if it needs a full float parser.
        row_start: (rows + 1,) int32, the index of each row's first token, then the token count.
        line_index: (rows,) int32, the number of line breaks before each row.
    """

    start: Array
    end: Array
    hashes: Array
    flags: Array
    value: Array
    row_start: Array
    line_index: Array


def tokenize_text(text: Array) -> Tokens:
    """Split `text`, a uint8 array that ends with a line break, into tokens."""
    capacity = len(text) // 2 + 1  # Each token has at least one byte and a separator.
    dtypes = np.int32, np.int32, np.uint64, np.uint8, np.float64, np.int32, np.int32
    buffers = Tokens(*(np.empty(capacity, dtype) for dtype in dtypes))
    token_count, row_count = _scan_tokens(text, buffers)
    return Tokens(
        buffers.start[:token_count],
        buffers.end[:token_count],
        buffers.hashes[:token_count],
        buffers.flags[:token_count],
        buffers.value[:token_count],
        buffers.row_start[: row_count + 1],
        buffers.line_index[:row_count],
    )


@inline_kernel
def _update_hash(state: np.uint64, value: np.uint64) -> np.uint64:
    """Return the hash `state` with `value` mixed in."""
    # Without the JIT, the `*` operator would warn of overflow.
    state = np.multiply(state ^ value, _HASH_MULTIPLIER)
    return state ^ state >> _HASH_SHIFT


@kernel
def _scan_tokens(text: Array, buffers: Tokens) -> tuple[int, int]:
    """Fill `buffers` with the tokens of `text`, and return the token count and the row count."""
    start, end, hashes, flags, value, row_start, line_index = buffers
    offset = token_count = row_count = line_break_count = 0
    while offset < len(text):
        byte = np.int64(text[np.uint64(offset)])
        if byte <= _SPACE and (_WHITESPACE_MASK >> byte) & 1 == 1:
            offset += 1
            if byte == _LINE_FEED:
                line_break_count += 1
            continue
        if not row_count or line_index[row_count - 1] != line_break_count:
            row_start[row_count] = token_count
            line_index[row_count] = line_break_count
            row_count += 1

        start[token_count] = offset
        is_negative = byte == _MINUS
        leading_sign_count = 1 if is_negative or byte == _PLUS else 0
        token_hash = _HASH_MULTIPLIER
        mantissa = 0.0
        divisor = 1.0
        digit_count = point_count = sign_or_exponent_count = non_numeric_count = 0
        while not (byte <= _SPACE and (_WHITESPACE_MASK >> byte) & 1 == 1):
            token_hash = _update_hash(token_hash, np.uint64(byte))
            if _ZERO <= byte <= _NINE:
                mantissa = mantissa * 10 + (byte - _ZERO)
                digit_count += 1
                divisor *= 10.0 if point_count else 1.0
            elif byte == _POINT:
                point_count += 1
            elif byte == _MINUS or byte == _PLUS or byte | _LOWERCASE_BIT == _LOWERCASE_E:  # noqa: SIM109
                sign_or_exponent_count += 1
            else:
                non_numeric_count += 1
            offset += 1
            byte = np.int64(text[np.uint64(offset)])

        is_exact_decimal = (
            sign_or_exponent_count == leading_sign_count
            and point_count < 2
            and digit_count <= _MAX_EXACT_DIGITS
        )
        number_flags = NUMERIC_FLAG
        if is_negative:
            number_flags += NEGATIVE_FLAG
            mantissa = -mantissa
        if point_count > 0 or not is_exact_decimal:
            number_flags += NON_INTEGER_FLAG
        end[token_count] = offset
        hashes[token_count] = token_hash
        flags[token_count] = number_flags if digit_count and not non_numeric_count else 0
        value[token_count] = mantissa / divisor if is_exact_decimal else np.nan
        token_count += 1
    row_start[row_count] = token_count
    return token_count, row_count


@kernel
def hash_templates(
    hashes: Array, flags: Array, start: Array, end: Array, template_hashes: Array
) -> None:
    """Hash ranges of tokens so that numeric tokens with equal flags are interchangeable.

    Args:
        hashes: (tokens,) uint64, `Tokens.hashes`.
        flags: (tokens,) uint8, `Tokens.flags`.
        start: (rows,) the index of each range's first token.
        end: (rows,) the index after each range's last token.
        template_hashes: (rows,) uint64, the output.
    """
    for row in range(len(template_hashes)):
        state = _HASH_MULTIPLIER
        for token in range(start[row], end[row]):
            state = _update_hash(state, np.uint64(flags[token]) if flags[token] else hashes[token])
        template_hashes[row] = state


class HashIndex:
    """An open-addressing hash table that gives distinct keys IDs from 0, in order of appearance.

    Attributes:
        key_ids: (keys,) int64, the ID of each key passed to the constructor.
    """

    def __init__(self, keys: Array) -> None:
        """Insert `keys`, (keys,) uint64, which may contain duplicates."""
        slot_count = 1 << (2 * len(keys)).bit_length()  # a power of two; the load stays below 0.5
        self._slots = np.zeros((slot_count, 2), np.uint64)
        self.key_ids = self._probe_keys(keys, insert=True)

    def find_ids(self, keys: Array) -> Array:
        """Return the int64 ID of each of `keys`, or -1 for a key that is not in the table."""
        return self._probe_keys(keys, insert=False)

    def _probe_keys(self, keys: Array, insert: bool) -> Array:
        """Return the ID of each of `keys`. A new key is added if `insert`, and otherwise is -1."""
        key_ids = np.empty(len(keys), np.int64)
        _probe_slots(self._slots, keys, insert, key_ids)
        return key_ids


@kernel
def _probe_slots(slots: Array, keys: Array, insert: bool, key_ids: Array) -> None:
    """Write the ID of each of `keys` to `key_ids`, by linear probing; `insert` adds new keys.

    A row of `slots`, (slots, 2) uint64, holds a key and its ID plus one, so 0 marks an empty slot.
    """
    mask = np.uint64(len(slots) - 1)
    inserted_count = 0
    for i in range(len(keys)):
        slot = _update_hash(keys[i], mask) & mask
        while slots[slot, 1] and slots[slot, 0] != keys[i]:
            slot = (slot + np.uint64(1)) & mask
        if insert and not slots[slot, 1]:
            inserted_count += 1
            slots[slot, 0] = keys[i]
            slots[slot, 1] = inserted_count
        key_ids[i] = np.int64(slots[slot, 1]) - 1
