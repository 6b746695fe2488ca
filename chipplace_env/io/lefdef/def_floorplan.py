"""Reader for the floorplan statements of a DEF: die, rows, tracks, blockages and regions."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...core.floorplan import Region, RowCuts
from ...core.geometry import SWAP_XY, Array, compute_bounding_box, decompose_polygon, subtract_boxes
from ...core.library import Library, Shape
from ...core.technology import Tracks
from ..parsing.diagnostics import ParseDiagnostics
from ..parsing.line_reader import RecordError, parse_count, parse_non_negative, parse_number
from .def_groups import ComponentMatcher
from .def_rows import fill_with_rows, parse_row
from .def_text import DefText, Span, find_clause, parse_points
from .row_cuts import CutScale, PlacedMacros, find_cut_area

_MAX_ROWS_PER_STATEMENT = 100_000  # limit on the BY count of one ROW statement
_ROW_HEIGHT_TOLERANCE = 1e-6  # floating-point error, as a fraction of the row height


class PlacementBlockage(NamedTuple):
    """One rectangle of a `- PLACEMENT` record of BLOCKAGES.

    Attributes:
        box: (4,) x0, y0, x1, y1 in microns.
        blocked_fraction: 1 - the PARTIAL density, or None if there is no PARTIAL clause.
        is_soft: whether there is a SOFT clause.
        component: the name in the COMPONENT clause, or "".
    """

    box: Array
    blocked_fraction: float | None
    is_soft: bool
    component: str


class DefFloorplanReader:
    """Accumulates floorplan statements, and converts them to the fields of a `Floorplan`.

    Lengths are microns, except in `tracks`. Call `read_units` before the other `read_*` methods.

    Args:
        text: the DEF. Its cursor must be at the statement that is being read.
        library: the LEF sites and masters.
        diagnostics: receives notes on assumptions and missing data.

    Attributes:
        units: database units per micron; 0 until UNITS is read.
        die_outline: (corners, 2) the DIEAREA polygon; None until it is read.
        rows: the (4,) bounding box of each ROW statement, except for pad rows.
        cell_rows: the horizontal rows, in the format of `Floorplan.rows`.
        row_sites: the site name of each of `cell_rows`.
        row_heights: the heights of the LEF sites that rows use.
        unknown_sites: the sites that rows use and no LEF defines.
        tracks: an ordered set of track patterns, by layer and axis.
        blockages: the placement blockages.
        routing_blockages: the layer blockages that belong to no component.
        attached_blockage_spans: by component, where the shapes of its blockages are in `text`.
        attached_blockage_bounds: the (4,) bounding box of each of those blockages.
        regions: by name, the `Region.kind` and the (n, 4) boxes.
        groups: for each group with a region: member patterns, region name and offset in `text`.
        component_regions: by component with a REGION clause: region name and offset in `text`.
    """

    def __init__(self, text: DefText, library: Library, diagnostics: ParseDiagnostics) -> None:
        self.text = text
        self.library = library
        self.diagnostics = diagnostics
        self.units = 0.0
        self.die_outline: Array | None = None
        self.rows: list[Array] = []
        self.cell_rows: list[tuple[float, ...]] = []
        self.row_sites: list[str] = []
        self.row_heights: set[float] = set()
        self.unknown_sites: set[str] = set()
        self.tracks: dict[tuple[str, int], dict[Tracks, None]] = defaultdict(dict)
        self.blockages: list[PlacementBlockage] = []
        self.routing_blockages: list[Shape] = []
        self.attached_blockage_spans: dict[str, list[Span]] = defaultdict(list)
        self.attached_blockage_bounds: list[Array] = []
        self.regions: dict[str, tuple[str, Array]] = {}
        self.groups: list[tuple[list[str], str, int]] = []
        self.component_regions: dict[str, tuple[str, int]] = {}

    def read_units(self, statement: str) -> None:
        """Read the database units per micron from a UNITS `statement`."""
        units = parse_count(statement.split()[3])
        if not units:
            raise RecordError("UNITS DISTANCE MICRONS must be above 0, got 0")
        if self.units not in (0, units):
            raise RecordError(
                f"a second UNITS statement contradicts the first: {units} after {self.units}"
            )
        self.units = units

    def read_die_area(self, statement: str) -> None:
        """Read a DIEAREA `statement`: two opposite corners, or a rectilinear polygon."""
        points = parse_points(statement) / self.units
        if len(points) > 2:
            outline = _check_rectilinear(points)
        else:
            x0, y0, x1, y1 = compute_bounding_box(points)
            outline = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
        if self.die_outline is not None and not np.array_equal(self.die_outline, outline):
            raise RecordError("a second DIEAREA statement contradicts the first")
        self.die_outline = outline

    def read_row(self, statement: str) -> None:
        """Read a ROW `statement`. Pad rows and rows with no sites are ignored."""
        row = parse_row(statement)
        origin = np.array(row.start) / self.units
        site_counts = np.array(row.site_counts)
        step = None if row.step is None else np.array(row.step) / self.units
        site = self.library.sites.get(row.site)
        if (site and site.class_keywords[0] == "PAD") or not all(row.site_counts):
            return
        if min(row.step or [0]) < 0:
            raise RecordError(f"ROW {row.name} has a negative STEP, {row.step}")
        if row.site_counts[1] > _MAX_ROWS_PER_STATEMENT:
            raise RecordError(
                f"ROW {row.name} is repeated {row.site_counts[1]} times along y; "
                f"the maximum is {_MAX_ROWS_PER_STATEMENT}"
            )
        is_rotated = row.orientation >= SWAP_XY
        if site:
            site_size = np.array(site.size[::-1] if is_rotated else site.size)
            self.row_heights.add(site.size[1])
        else:  # Without the technology LEF: one step wide, and as tall as the shortest master.
            self.unknown_sites.add(row.site)
            site_size = np.array([0.0 if step is None else step[0], self.row_height])
        extent = (site_counts - 1) * (site_size if step is None else step) + site_size
        self.rows.append(np.append(origin, origin + extent))

        pitch = site_size if step is None else np.where(step, step, site_size)
        is_contiguous = site_counts[1] == 1 or abs(pitch[1] - site_size[1]) < 0.5 / self.units
        if not is_rotated and pitch[0] > 0 and is_contiguous:
            left, right = origin[0], origin[0] + extent[0]
            for y in origin[1] + site_size[1] * np.arange(site_counts[1]):
                self.cell_rows.append((left, y, right, y + site_size[1], pitch[0], row.orientation))
                self.row_sites.append(row.site)

    @property
    def row_height(self) -> float:
        """The minimum height of the rows read so far, or `_library_row_height` without any."""
        return min(self.row_heights) if self.row_heights else self._library_row_height

    @cached_property
    def _library_row_height(self) -> float:
        """The minimum height of the non-pad sites, or of the masters if there is no such site."""
        heights = [site.size[1] for site in self.library.list_core_sites()]
        masters = self.library.masters.values()
        return min(heights or [master.size[1] for master in masters], default=0.0)

    def read_tracks(self, statement: str) -> None:
        """Read a TRACKS `statement`. The pattern is assumed to extend over the entire die."""
        tokens = statement.split()
        keywords = [token.upper() for token in tokens]
        step = round(parse_non_negative(tokens[6]))
        if keywords[1] not in ("X", "Y") or not step:
            raise RecordError(
                "expected TRACKS X|Y start DO count STEP space with a space above 0, "
                f"found {' '.join(tokens[:7])[:80]!r}"
            )
        tracks = Tracks(round(parse_number(tokens[2])) % step, step)
        if "LAYER" in keywords:
            axis = "XY".index(keywords[1])
            for layer in tokens[keywords.index("LAYER") + 1 :]:
                self.tracks[layer, axis][tracks] = None

    def read_blockage(self, statement: str) -> None:
        """Read `statement`, a record of BLOCKAGES. Slot and fill blockages are ignored."""
        header, *shapes = re.split(r"\s(?:RECT|POLYGON)\b", statement, flags=re.IGNORECASE)
        component_clause = find_clause(header, "COMPONENT")
        component = component_clause[1].split()[0] if component_clause else ""
        if component:
            offset = self.text.cursor.position
            shapes_span = offset + len(header), offset + len(statement)
            self.attached_blockage_spans[component].append(shapes_span)
            points = parse_points(statement[len(header) :])
            self.attached_blockage_bounds.append(compute_bounding_box(points) / self.units)
        if header.split()[1].upper() == "PLACEMENT":
            self._add_placement_blockage(header, shapes, component)
        elif not find_clause(header, "SLOTS|FILLS") and not component:
            boxes = [compute_bounding_box(parse_points(shape)) / self.units for shape in shapes]
            self.routing_blockages += [Shape(header.split()[2], tuple(box)) for box in boxes]

    def _add_placement_blockage(self, header: str, shapes: list[str], component: str) -> None:
        """Add the rectangles of `shapes`, with the clauses of `header` and owner `component`."""
        is_soft = bool(find_clause(header, "SOFT"))
        blocked_fraction = None
        if partial_clause := find_clause(header, "PARTIAL"):
            density_percent = min(parse_non_negative(partial_clause[1].split()[0]), 100)
            blocked_fraction = 1 - density_percent / 100
        for shape in shapes:
            points = parse_points(shape) / self.units
            boxes = (
                decompose_polygon(_check_rectilinear(points))
                if len(points) > 2
                else [compute_bounding_box(points)]
            )
            self.blockages += [
                PlacementBlockage(box, blocked_fraction, is_soft, component) for box in boxes
            ]

    def read_region(self, statement: str) -> None:
        """Read `statement`, a record of REGIONS."""
        name = statement.split()[1]
        type_clause = find_clause(statement, "TYPE")
        region_type = type_clause[1].strip().lower() if type_clause else "region"
        if type_clause and region_type not in ("fence", "guide"):
            raise RecordError(
                f"the TYPE of region {name!r} must be FENCE or GUIDE, got {region_type[:40]!r}"
            )
        if name in self.regions:
            raise RecordError(f"a second region is named {name!r}")
        self.regions[name] = region_type, self._parse_rectangles(_strip_clauses(statement))

    def _parse_rectangles(self, text: str) -> Array:
        """Return the (n, 4) boxes whose opposite corners are the point pairs in `text`."""
        points = parse_points(text) / self.units
        if len(points) % 2:
            raise RecordError(
                f"a region consists of rectangles of two points each, got {len(points)} points"
            )
        return np.sort(points.reshape(-1, 2, 2), axis=1).reshape(-1, 4)

    def read_region_clause(self, statement: str) -> str | None:
        """Return the region name of `statement`, a group or component, or None if it has none.

        Older DEF versions give a box instead of a name. That defines a new region.
        """
        clause = find_clause(statement, "REGION")
        if not clause:
            return None
        first_argument = clause[1].split()[0]
        if not first_argument.startswith("("):
            return first_argument
        name = f"of {statement.split()[1]}"
        self.regions[name] = "region", self._parse_rectangles(clause[1])
        return name

    def read_group(self, statement: str) -> None:
        """Read `statement`, a record of GROUPS. A group with no region is ignored."""
        if region := self.read_region_clause(statement):
            patterns = _strip_clauses(statement).split()[2:]
            self.groups.append((patterns, region, self.text.cursor.position))

    def resolve_regions(self, components: Collection[str]) -> tuple[Region, ...]:
        """Return the regions, each with its members among `components`.

        The REGION clause of a component overrides that of its group.
        """
        region_by_component = self._match_groups(components)
        for component, (region, offset) in self.component_regions.items():
            self._check_region_exists(region, offset)
            region_by_component[component] = region
        members = defaultdict(list)
        for component, region in region_by_component.items():
            members[region].append(component)
        return tuple(
            Region(name, region_type, boxes, tuple(members[name]))
            for name, (region_type, boxes) in self.regions.items()
        )

    def _match_groups(self, components: Collection[str]) -> dict[str, str]:
        """Return the region name of each of the `components` that a group's pattern matches."""
        matcher = ComponentMatcher(components)
        region_by_component: dict[str, str] = {}
        visited = set()
        for patterns, region, offset in self.groups:
            self._check_region_exists(region, offset)
            for pattern in patterns:
                if (pattern, region) in visited:
                    continue
                visited.add((pattern, region))
                names = matcher.find_matches(pattern)
                if not names:
                    self.diagnostics.record_missing(
                        f"the group member {pattern[:200]!r} matches no component"
                    )
                for name in names:
                    first_region = region_by_component.setdefault(name, region)
                    if first_region != region and name not in self.component_regions:
                        raise RecordError(
                            f"component {name!r} is in groups of both region {first_region!r} "
                            f"and region {region!r}"
                        )
        return region_by_component

    def _check_region_exists(self, region: str, offset: int) -> None:
        """Move the cursor to the statement at `offset`, and raise if `region` is undefined."""
        self.text.cursor.position = offset
        if region not in self.regions:
            raise RecordError(f"unknown region {region[:200]!r}")

    def compute_canvas(self) -> Array:
        """Return the (4,) bounding box of the rows, clipped to the die; the die without rows."""
        if self.die_outline is None:
            raise RecordError("the DIEAREA statement is missing")
        die = compute_bounding_box(self.die_outline)
        core = compute_bounding_box(np.array(self.rows)) if self.rows else die
        return np.clip(core, np.tile(die[:2], 2), np.tile(die[2:], 2))

    def restore_cut_rows(
        self, movable_components: Collection[str], macros: PlacedMacros, min_fragment_size: Array
    ) -> RowCuts | None:
        """Add the rows that were cut for movable macros. Return them, or None if there are none.

        Args:
            movable_components: the components whose blockages move with them.
            macros: the macros that have a position.
            min_fragment_size: (2,) as in `CutScale`.
        """
        if not (self.cell_rows and macros.is_movable.any()):
            return None
        assert self.die_outline is not None
        cell_rows = np.array(self.cell_rows)
        site_size = np.array([cell_rows[:, 4].min(), self.row_height])
        cut_area = find_cut_area(
            np.array(self.rows),
            self._list_hard_blockages(movable_components),
            macros,
            CutScale(site_size, min_fragment_size),
            compute_bounding_box(self.die_outline),
        )
        if not len(cut_area):
            return None
        restored_rows, sites = fill_with_rows(cell_rows, self.row_sites, cut_area)
        self.rows += list(restored_rows[:, :4])
        self.cell_rows += map(tuple, restored_rows.tolist())
        self.row_sites += sites
        return RowCuts(cut_area, restored_rows, sites, ()) if sites else None

    def _list_hard_blockages(self, movable_components: Collection[str]) -> Array:
        """Return (n, 4) die notches and hard blockages, except those of `movable_components`."""
        assert self.die_outline is not None
        die_notches = subtract_boxes(
            compute_bounding_box(self.die_outline), decompose_polygon(self.die_outline)
        )
        hard_boxes = [
            box
            for box, blocked_fraction, is_soft, component in self.blockages
            if blocked_fraction is None and not is_soft and component not in movable_components
        ]
        return np.vstack([die_notches, *hard_boxes])

    def build_floorplan_arguments(self, movable_components: Collection[str]) -> dict[str, Any]:
        """Return the `Floorplan` arguments for the rows and the hard, partial and soft blockages.

        Blockages of `movable_components` are excluded, because they move with their component.
        """
        hard_boxes = self._list_hard_blockages(movable_components)
        row_gaps = self._find_row_gaps(hard_boxes)
        if len(row_gaps):
            self.diagnostics.record_note(
                f"{len(row_gaps)} gaps between rows are treated as blockages"
            )
        fixed_blockages = [
            blockage for blockage in self.blockages if blockage.component not in movable_components
        ]
        partial_blockages = [
            (*box, blocked_fraction or 1.0)
            for box, blocked_fraction, is_soft, _ in fixed_blockages
            if is_soft or blocked_fraction
        ]
        soft_blockages = [blockage.box for blockage in fixed_blockages if blockage.is_soft]
        return {
            "blockages": np.insert(np.vstack([hard_boxes, row_gaps]), 4, 1.0, axis=1),
            "rows": np.reshape(self.cell_rows, (-1, 6)),
            "screens": np.reshape(partial_blockages, (-1, 5)),
            "avoided": np.reshape(soft_blockages, (-1, 4)),
        }

    def _find_row_gaps(self, blocked_boxes: Array) -> Array:
        """Return (n, 4) boxes of the canvas that neither rows nor the (m, 4) `blocked_boxes` cover.

        A box whose width or height is below the row height is omitted.
        """
        if not self.rows:
            return np.zeros((0, 4))
        gaps = subtract_boxes(self.compute_canvas(), np.vstack([self.rows, blocked_boxes]))
        shorter_sides = (gaps[:, 2:] - gaps[:, :2]).min(axis=1)
        return gaps[shorter_sides > self.row_height * (1 - _ROW_HEIGHT_TOLERANCE)]


def _strip_clauses(statement: str) -> str:
    """Return the part of `statement` before its first `+` clause."""
    return re.split(r"\s\+", statement)[0]


def _check_rectilinear(polygon: Array) -> Array:
    """Return the (corners, 2) `polygon`, or raise RecordError if an edge is not axis-parallel."""
    if (polygon != np.roll(polygon, -1, axis=0)).all(axis=1).any():
        raise RecordError("the polygon has a slanted edge; only rectilinear polygons are supported")
    return polygon
