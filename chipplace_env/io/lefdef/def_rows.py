"""Parsing of DEF ROW statements, and generation of rows that fill the gaps between them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array, compute_bounding_box, compute_overlap_mask, subtract_boxes
from ..parsing.line_reader import parse_count, parse_number, parse_orientation

_TOLERANCE = 1e-6  # floating-point error in a length in microns, or in a site or row count


class RowStatement(NamedTuple):
    """`ROW name site x y orientation [DO columns BY rows [STEP dx dy]]`, in database units.

    Attributes:
        name: the row's name.
        site: the name of its LEF site.
        start: (x, y) of the first site.
        orientation: an index into `ORIENTATIONS`.
        site_counts: (columns, rows).
        step: (dx, dy), or None if there is no STEP.
    """

    name: str
    site: str
    start: tuple[float, float]
    orientation: int
    site_counts: tuple[int, int]
    step: tuple[float, float] | None


def parse_row(statement: str) -> RowStatement:
    """Return the fields of a ROW `statement` whose syntax has been checked."""
    tokens = statement.split()
    keywords = [token.upper() for token in tokens]
    has_counts = keywords[6:7] == ["DO"]
    has_step = has_counts and keywords[10:11] == ["STEP"]
    return RowStatement(
        tokens[1],
        tokens[2],
        (parse_number(tokens[3]), parse_number(tokens[4])),
        parse_orientation(tokens[5]),
        (parse_count(tokens[7]), parse_count(tokens[9])) if has_counts else (1, 1),
        (parse_number(tokens[11]), parse_number(tokens[12])) if has_step else None,
    )


def fill_with_rows(rows: Array, sites: Sequence[str], area: Array) -> tuple[Array, tuple[str, ...]]:
    """Return new rows that continue the pattern of `rows` across `area`, and their site names.

    Args:
        rows: (n, 6) x0, y0, x1, y1, site width and orientation, as in `Floorplan.rows`.
        sites: the site name of each of `rows`.
        area: (m, 4) boxes to fill, in microns.
    """
    core_boxes = np.vstack([rows[:, :4], area])
    core = compute_bounding_box(core_boxes)
    core_gaps = subtract_boxes(core, core_boxes)
    site_names = np.array(sites)
    new_rows, new_sites = [], []
    for site in dict.fromkeys(sites):
        site_rows = rows[site_names == site]
        occupied = np.vstack([core_gaps, site_rows[:, :4]])
        is_only_site = len(site_rows) == len(rows)
        for template in _iterate_row_templates(site_rows, core, is_only_site):
            origin, bottom, _, top, site_width, orientation = template
            for left, right in _find_free_intervals(template, core, area, occupied):
                first_site = np.ceil((left - origin) / site_width - _TOLERANCE)
                end_site = np.floor((right - origin) / site_width + _TOLERANCE)
                if first_site < end_site:
                    x0 = origin + first_site * site_width
                    x1 = origin + end_site * site_width
                    new_rows.append((x0, bottom, x1, top, site_width, orientation))
                    new_sites.append(site)
                    occupied = np.vstack([occupied, new_rows[-1][:4]])
    return np.reshape(new_rows, (-1, 6)), tuple(new_sites)


def _iterate_row_templates(rows: Array, core: Array, is_only_site: bool) -> Iterator[Array]:
    """Yield a (6,) row for each y of the row pattern: one of `rows`, or a shifted copy of one.

    Args:
        rows: (n, 6) rows of one site.
        core: (4,) the box whose height the pattern spans.
        is_only_site: whether the design has no rows of another site. If so, rows of one
            orientation repeat at least every two row heights.
    """
    rows_by_orientation = defaultdict(list)
    for row in rows[np.unique(rows[:, 1].round(9), return_index=True)[1]]:
        rows_by_orientation[row[5]].append(row)
    for templates in rows_by_orientation.values():
        height = templates[0][3] - templates[0][1]
        periods = [upper[1] - lower[1] for lower, upper in pairwise(templates)]
        if is_only_site or not periods:
            periods.append(2 * height)
        period = min(periods)
        upper_limits = [row[1] for row in templates[1:]] + [core[3]]
        for row, upper_limit in zip(templates, upper_limits, strict=True):
            # Only the lowest row is also repeated downward.
            first_index = (
                -int((row[1] - core[1]) / period + _TOLERANCE) if row is templates[0] else 0
            )
            last_index = int((upper_limit - row[3]) / period + _TOLERANCE)
            for index in range(first_index, last_index + 1):
                yield row + index * period * np.array([0, 1, 0, 1, 0, 0])


def _find_free_intervals(
    row: Array, core: Array, area: Array, occupied: Array
) -> list[list[float]]:
    """Return the x intervals in which the y range of `row` overlaps `area` but not `occupied`.

    `row` is (6,), `area` and `occupied` are (n, 4) boxes, and the (4,) `core` bounds the result.
    """
    band = np.array([core[0], row[1] + _TOLERANCE, core[2], row[3] - _TOLERANCE])

    def project_boxes(boxes: Array) -> Array:
        """Return the `boxes` that overlap the band, resized to its y range."""
        boxes = boxes[compute_overlap_mask(boxes, band)]
        boxes[:, 1::2] = band[1::2]
        return boxes

    area_in_band = project_boxes(area)
    if not len(area_in_band):
        return []
    excluded = np.vstack([subtract_boxes(band, area_in_band), project_boxes(occupied)])
    return list(subtract_boxes(band, excluded)[:, ::2].tolist())
