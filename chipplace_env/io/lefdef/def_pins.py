"""The geometry of a DEF's IO pins. Lengths are database units."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array, compute_bounding_box, compute_oriented_offsets
from ..parsing.line_reader import parse_number, parse_orientation
from .def_text import POINT, find_clause, find_status_clause, parse_points

_PORT = re.compile(r"\+\s*PORT\b", re.IGNORECASE)


class PinGeometry(NamedTuple):
    """All the shapes of one pin.

    Attributes:
        is_placed: whether it has a position. If not, coordinates are relative to its origin.
        boxes: the layer and the (4,) bounding box of each port's shapes on that layer. A port with
            no shape is a point on the layer "".
    """

    is_placed: bool
    boxes: list[tuple[str, Array]]

    @property
    def centre(self) -> Array:
        """(2,) the center of the bounding box of all the shapes."""
        return (
            compute_bounding_box(np.array([box for _, box in self.boxes]))
            .reshape(2, 2)
            .mean(axis=0)
        )

    @property
    def has_shape(self) -> bool:
        """Whether the pin has a rectangle or polygon on some layer."""
        return any(layer for layer, _ in self.boxes)


def read_pin_geometry(statement: str) -> PinGeometry:
    """Read `statement`, a record of PINS. Each `+ PORT` group has separate shapes and position."""
    placed_boxes, unplaced_boxes = [], []
    for port in _PORT.split(statement):
        points_by_layer = _read_points(port)
        status = find_status_clause(port)
        if status and status[2]:
            origin = np.array([parse_number(status[3]), parse_number(status[4])])
            orientation = parse_orientation(status[5])
            for layer, points in (points_by_layer or {"": np.zeros((1, 2))}).items():
                offsets = compute_oriented_offsets(points, np.full(len(points), orientation))
                placed_boxes.append((layer, compute_bounding_box(origin + offsets)))
        else:
            unplaced_boxes += [
                (layer, compute_bounding_box(points)) for layer, points in points_by_layer.items()
            ]
    return PinGeometry(bool(placed_boxes), placed_boxes or unplaced_boxes)


def _read_points(port: str) -> dict[str, Array]:
    """Return the (n, 2) vertices of the shapes of `port`, by layer. A via is on the layer ""."""
    points: dict[str, list[Array]] = defaultdict(list)
    while clause := find_clause(port, "LAYER|POLYGON|VIA"):
        if clause[0].lstrip("+ \t\r\n").upper().startswith("VIA"):
            points[""] += [
                np.array([[parse_number(x), parse_number(y)]]) for x, y in POINT.findall(clause[1])
            ]
        else:
            points[clause[1].split()[0]].append(parse_points(clause[1]))
        port = port[clause.end() :]
    return {layer: np.vstack(shapes) for layer, shapes in points.items() if shapes}
