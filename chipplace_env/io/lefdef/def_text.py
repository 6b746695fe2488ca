"""Splitting DEF text into statements, finding their clauses, and applying edits to it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core import limits
from ...core.design import RoundTripData
from ...core.geometry import Array
from ...core.technology import Technology
from ..files import read_text
from ..parsing.line_reader import Cursor, RecordError, blank_comments, parse_count, parse_number
from .def_grammar import check_record, check_section_heading, check_statement
from .syntax import DEF_SECTIONS, STRING

_STATEMENT = re.compile(
    r"\s*+(END\s++\w++|BEGINEXT\s.*?ENDEXT|PROPERTYDEFINITIONS|HISTORY\s[^;]*+;|"
    rf'(?:[^;"]++|(?<=\\)[;"]|{STRING}|;(?=\S))*+;|\S)',
    re.IGNORECASE | re.DOTALL,
)
_STATUS_CLAUSE = re.compile(
    rf"(?<!\S){STRING}|"
    r"\+\s*(?:(UNPLACED)|(PLACED|FIXED|COVER)\b(?:\s*\(\s*(\S+)\s+([^\s)]+)\s*\)\s*(\w+))?)",
    re.IGNORECASE | re.DOTALL,
)
POINT = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)")
_PARSED_SECTIONS = ("COMPONENTS", "PINS", "NETS", "BLOCKAGES", "REGIONS", "GROUPS")
# A lower bound on the length of a COMPONENTS record. A shorter file cannot exceed the node limit.
_MIN_RECORD_LENGTH = 4

Span = tuple[int, int]  # start and end offsets in a text
Edit = tuple[Span, str]  # a span and its replacement


@dataclass(frozen=True, eq=False, repr=False)
class DefRoundTripData(RoundTripData):
    """The `Provenance.source` of a DEF or Verilog design, to read and write its placements.

    Spans are offsets in `text`. A span is empty where the clause is absent and can be inserted.

    Attributes:
        text: the complete DEF.
        technology: the database units, grid, layers and LEF library that `text` refers to.
        status_spans: the placement status clause of each component and each unplaced IO pin.
        halo_spans: the HALO clause of each macro.
        attached_blockage_spans: by component, the shapes of the blockages that move with it.
        unplaced_pin_offsets: by unplaced IO pin that has shapes, their (2,) center relative to the
            pin's origin, in database units.
        fillers: the filler cells that are not nodes of the design.
    """

    text: str
    technology: Technology
    status_spans: dict[str, Span]
    halo_spans: dict[str, Span]
    attached_blockage_spans: dict[str, list[Span]]
    unplaced_pin_offsets: dict[str, Array]
    fillers: list[str]

    def has_soft_halo(self, macro: str) -> bool:
        """Return whether the component `macro` has a `+ HALO SOFT` clause."""
        return "SOFT" in self.text[slice(*self.halo_spans[macro])].upper()


class DefText:
    """A scanner for one DEF. `iterate_statements` fills in the sections and counts.

    Args:
        path: the file to read, and to name in errors.
        text: the content; None to read it from `path`, with its line endings preserved.

    Attributes:
        cursor: at the start of the current statement.
        declared_counts: by lowercase section name, the record count in the section's heading.
        record_counts: by lowercase section name, the number of records read.
        sections: the span of each section in the file. The key "" is for `END DESIGN`.
    """

    def __init__(self, path: Path, text: str | None = None) -> None:
        self.path = path
        self.text = read_text(path, newline="") if text is None else text
        self.cursor = Cursor(path, self.text)
        self.declared_counts: dict[str, int] = {}
        self.record_counts = dict.fromkeys(map(str.lower, _PARSED_SECTIONS), 0)
        self.sections: dict[str, Span] = {}

    def get_clause_span(self, statement: str, clause: re.Match[str] | None) -> Span:
        """Return the span in `text` of `clause`, a match in the current `statement`.

        If `clause` is None, return the empty span at the end of `statement`.
        """
        start, end = clause.span() if clause else (len(statement), len(statement))
        return self.cursor.position + start, self.cursor.position + end

    def iterate_statements(self) -> Iterator[tuple[str, str]]:
        """Yield (keyword, statement without its semicolon), after checking the statement's syntax.

        The keyword of a record is its section. Only records of `_PARSED_SECTIONS` are yielded.
        """
        section = ""
        for match in _STATEMENT.finditer(blank_comments(self.text).rstrip()):
            self.cursor.position = match.start(1)
            statement = match[1].removesuffix(";")
            # Nearly every statement is a record, which needs no further splitting here.
            tokens = ["-"] if statement[:2] == "- " else statement.upper().split(None, 2) or [""]
            keyword = tokens[0]
            if keyword == "END" and len(tokens) == 2:
                self._close_section(section, tokens[1], match)
                if not section:
                    return
                section = ""
            elif len(match[1]) == 1 and statement:
                raise RecordError(
                    "the file ends inside a statement, or the statement lacks its ';'"
                )
            elif not statement or section == "PROPERTYDEFINITIONS":
                continue
            elif section:
                if keyword != "-":
                    raise RecordError(f"expected '-' or END {section}, found {keyword[:40]!r}")
                check_record(self.cursor, section, statement)
                if section in _PARSED_SECTIONS:
                    self.record_counts[section.lower()] += 1
                    yield section, statement
            elif keyword in DEF_SECTIONS:
                section = keyword
                self.sections[section] = match.span(1)
                if section != "PROPERTYDEFINITIONS":
                    check_section_heading(self.cursor, section, statement)
                if section in _PARSED_SECTIONS:
                    self.declared_counts[section.lower()] = parse_count(tokens[1])
                    self._check_node_limit(section)
            elif keyword == "-":
                raise RecordError("a '-' record is outside any section")
            else:
                check_statement(self.cursor, keyword, statement)
                yield keyword, statement
        raise RecordError(f"the file ends before END {section or 'DESIGN'}")

    def _close_section(self, section: str, end_name: str, match: re.Match[str]) -> None:
        """Extend the span of the open `section` to `match`, the statement `END end_name`."""
        expected_name = section or "DESIGN"
        if end_name != expected_name:
            self._check_unterminated_record(section)
            raise RecordError(f"expected END {expected_name}, found END {end_name}")
        start = self.sections.get(section, match.span(1))[0]
        self.sections[section] = start, match.end()

    def _check_unterminated_record(self, section: str) -> None:
        """Raise RecordError at the last record of `section` if `END` was read as part of it."""
        pattern = re.compile(rf"\S\s++END\s++{section}\b", re.IGNORECASE)
        start = self.sections[section][1] if section else self.cursor.position
        if match := pattern.search(blank_comments(self.text), start, self.cursor.position):
            self.cursor.position = match.start()
            raise RecordError(f"a {section} statement lacks its ';' before 'END'")

    def _check_node_limit(self, section: str) -> None:
        """Check the record count of a COMPONENTS `section` against the node limit.

        Counting semicolons is much faster than parsing the records.
        """
        max_node_count = limits.LIMITS[limits.NODE_COUNT]
        if section == "COMPONENTS" and len(self.text) > _MIN_RECORD_LENGTH * max_node_count:
            end = max(self.text.find("END COMPONENTS", self.cursor.position), 0)
            record_count = self.text.count(";", self.cursor.position, end) - 1
            limits.check_limit(limits.NODE_COUNT, record_count, self.path)


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Return `text` with the spans of `edits` replaced. Equal spans keep their order."""
    fragments = []
    offset = 0
    for (start, end), replacement in sorted(edits, key=lambda edit: edit[0]):
        fragments += [text[offset:start], replacement]
        offset = end
    return "".join([*fragments, text[offset:]])


def parse_points(text: str) -> Array:
    """Return the (n, 2) points `( x y )` in `text`, n >= 2. A `*` repeats the previous value."""
    points: list[list[float]] = []
    for tokens in POINT.findall(text):
        if not points and "*" in tokens:
            raise RecordError("the first point of a shape has a '*', but no point precedes it")
        points.append(
            [
                points[-1][axis] if tokens[axis] == "*" else parse_number(tokens[axis])
                for axis in (0, 1)
            ]
        )
    if len(points) < 2:
        raise RecordError(f"a shape needs at least two points, got {len(points)}")
    return np.array(points)


def find_status_clause(statement: str) -> re.Match[str] | None:
    """Return the placement status clause of `statement`, or None.

    Either group 1 is UNPLACED, or groups 2 to 5 are the status, x, y and orientation.
    """
    start = 0 if '"' in statement else max(statement.find("+"), 0)
    match = _STATUS_CLAUSE.search(statement, start)
    while match and not match.lastindex:  # Skip quoted strings.
        match = _STATUS_CLAUSE.search(statement, match.end())
    if match and match[2] and not match[5]:
        raise RecordError(f"{match[2]} needs a point and an orientation")
    return match


def find_clause(statement: str, keyword: str) -> re.Match[str] | None:
    """Return the first `+ keyword` clause of `statement` outside quoted strings, or None.

    `keyword` is a regular expression. Group 1 is the text between it and the next clause.
    """
    pattern = rf'(?<!\S){STRING}|\+\s*(?:{keyword})\b((?:\s+[^\s+"]\S*)*)'
    matches = re.finditer(pattern, statement, re.IGNORECASE | re.DOTALL)
    return next((match for match in matches if match.lastindex), None)
