"""Edits to a DEF's text that restore cut rows and remove the tap cells that became obsolete."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core.design import Placement
from ...core.floorplan import RowCuts
from ...core.geometry import ORIENTATIONS
from ...core.tap_cells import find_removed_taps
from .def_rows import RowStatement, parse_row
from .def_text import DefRoundTripData, DefText, Edit, Span
from .syntax import CONNECTION

_LINE_END = re.compile(r"[ \t]*(?:\r\n|\r|\n)")
_CONNECTION = re.compile(rf"\s*{CONNECTION}", re.IGNORECASE)
_GROUP_MEMBER = re.compile(r"(?<![\s-])\s+(\S+)")
# By section, a pattern for a reference to a component. Group 1 is the component's name.
_COMPONENT_REFERENCES = {"SPECIALNETS": _CONNECTION, "NETS": _CONNECTION, "GROUPS": _GROUP_MEMBER}

_RowKey = tuple[str, int, int]  # site name, y in database units, orientation code


class _RowSegment(NamedTuple):
    """The sites from `left` to `right`, in database units. If restored, `statement` is None."""

    left: int
    right: int
    statement: tuple[Span, str] | None = None


def list_row_edits(placement: Placement, source: DefRoundTripData, cuts: RowCuts) -> list[Edit]:
    """Return edits to `source.text` that restore `cuts` and drop the taps `placement` removes."""
    text = DefText(Path(), source.text)
    statements = defaultdict(list)
    for keyword, statement in text.iterate_statements():
        if keyword in ("ROW", "COMPONENTS"):
            span = text.cursor.position, text.cursor.position + len(statement)
            statements[keyword].append((span, statement))
    removed_taps = {placement.design.names[node] for node in find_removed_taps(placement).tolist()}
    return [
        *_restore_rows(source, statements["ROW"], cuts),
        *_remove_components(text, statements["COMPONENTS"], removed_taps),
    ]


def _remove_statement(text: str, span: Span) -> Edit:
    """Return the edit that deletes the statement at `span` of `text`, including its semicolon.

    If the statement is alone on its line, the edit deletes the line.
    """
    start, end = span[0], span[1] + 1
    if line_end := _LINE_END.match(text, end):
        line_start = start
        while text[line_start - 1] in " \t":
            line_start -= 1
        if text[line_start - 1] in "\r\n":
            start, end = line_start, line_end.end()
    return (start, end), ""


def _restore_rows(
    source: DefRoundTripData, statements: list[tuple[Span, str]], cuts: RowCuts
) -> Iterator[Edit]:
    """Yield the edits to `source.text` that add the rows of `cuts` to its ROW `statements`.

    A restored segment is merged with the abutting rows, which it was cut from.
    """
    rows = [parse_row(statement) for _, statement in statements]
    segments, site_widths = _group_segments(rows, statements, cuts, source.technology.units)
    new_names = _generate_row_names(rows)
    new_statements = []
    for key, row_segments in segments.items():
        site, y, orientation = key
        site_width = site_widths[key]
        for run in _join_segments(row_segments):
            left = run[0].left
            site_count = (run[-1].right - left) // site_width
            geometry = (
                f"{left} {y} {ORIENTATIONS[orientation]} DO {site_count} BY 1 STEP {site_width} 0"
            )
            existing_statements = [segment.statement for segment in run if segment.statement]
            if not existing_statements:
                new_statements.append(f"ROW {next(new_names)} {site} {geometry} ;")
                continue
            span, statement = existing_statements[0]
            properties = "".join(re.split(r"(?<=\s)(\+)", statement, maxsplit=1)[1:])
            yield span, f"ROW {statement.split()[1]} {site} {geometry} {properties}"
            for merged_span, _ in existing_statements[1:]:
                yield _remove_statement(source.text, merged_span)
    if new_statements:  # Insert before the first ROW, so that any edit of that ROW sorts later.
        start = statements[0][0][0]
        while source.text[start - 1].isspace():
            start -= 1
        newline = "\r\n" if "\r\n" in source.text else "\n"
        yield (start, start), "".join(newline + statement for statement in new_statements)


def _group_segments(
    rows: list[RowStatement], statements: list[tuple[Span, str]], cuts: RowCuts, units: float
) -> tuple[dict[_RowKey, list[_RowSegment]], dict[_RowKey, int]]:
    """Return the segments and the site width for each site, y and orientation that was cut.

    Args:
        rows: the existing rows. Those with a BY count above 1 or a different STEP are skipped.
        statements: the span and the text of each of `rows`.
        cuts: the restored rows, in microns.
        units: database units per micron.
    """
    segments: dict[_RowKey, list[_RowSegment]] = defaultdict(list)
    site_widths = {}
    row_lengths = np.round(cuts.rows[:, :5] * units).astype(int).tolist()
    for site, lengths, orientation in zip(
        cuts.site_names, row_lengths, cuts.rows[:, 5], strict=True
    ):
        left, y, right, _, site_width = lengths
        key = site, y, int(orientation)
        segments[key].append(_RowSegment(left, right))
        site_widths[key] = site_width
    for row, statement in zip(rows, statements, strict=True):
        key = row.site, round(row.start[1]), row.orientation
        x_step = row.step[0] if row.step else 0
        if key in site_widths and row.site_counts[1] == 1 and x_step in (0, site_widths[key]):
            left = round(row.start[0])
            right = left + row.site_counts[0] * site_widths[key]
            segments[key].append(_RowSegment(left, right, statement))
    return segments, site_widths


def _generate_row_names(rows: list[RowStatement]) -> Iterator[str]:
    """Yield names for new rows that none of `rows` has."""
    used_names = {row.name for row in rows}
    index = 0
    while True:
        name = f"ROW_RESTORED_{index}"
        if name not in used_names:
            yield name
        index += 1


def _join_segments(segments: list[_RowSegment]) -> list[list[_RowSegment]]:
    """Return the runs of abutting `segments` that include a restored one."""
    runs: list[list[_RowSegment]] = []
    for segment in sorted(segments, key=lambda segment: segment.left):
        if not runs or runs[-1][-1].right != segment.left:
            runs.append([])
        runs[-1].append(segment)
    return [run for run in runs if not all(segment.statement for segment in run)]


def _remove_components(
    text: DefText, statements: list[tuple[Span, str]], names: Collection[str]
) -> Iterator[Edit]:
    """Yield the edits to `text` that delete the components `names` and all references to them.

    `statements` has the span and the text of every record of COMPONENTS.
    """
    if not names:
        return
    start = text.sections["COMPONENTS"][0]
    yield (start, text.text.index(";", start)), f"COMPONENTS {len(statements) - len(names)} "
    for span, statement in statements:
        if statement.split()[1] in names:
            yield _remove_statement(text.text, span)
    for section in _COMPONENT_REFERENCES.keys() & text.sections.keys():
        for match in _COMPONENT_REFERENCES[section].finditer(text.text, *text.sections[section]):
            if match[1] in names:
                yield match.span(), ""
