"""The content of a LEF library: routing layers, sites and masters. Lengths are microns.

The `repr` of `Layer` and `Shape` is hashed into the routing records of a comparison, so renaming
them or their fields invalidates saved records.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .geometry import Array, Box, decompose_polygon, subtract_boxes
from .hierarchical_names import normalize_pin_name
from .netlist import PinDirection

_PHYSICAL_CLASSES = frozenset(("COVER", "ENDCAP", "WELLTAP", "SPACER", "ANTENNACELL", "POWER"))


class Layer(NamedTuple):
    """A routing layer.

    Attributes:
        axis: the axis that its tracks are spaced along: 0 if they are vertical, 1 if they are
            horizontal, otherwise None.
        pitch: the track spacing along x and y; 0 if the LEF has no PITCH.
        offset: from the die's corner to the first track, along x and y.
        width: the default wire width; 0 if the LEF has no WIDTH.
    """

    axis: int | None
    pitch: tuple[float, float]
    offset: tuple[float, float]
    width: float


class Shape(NamedTuple):
    """A rectangle on `layer`. In a `Master`, `box` is relative to its lower-left corner."""

    layer: str
    box: Box


@dataclass
class Master:
    """A LEF MACRO or SITE.

    Attributes:
        name: as the LEF spells it.
        class_keywords: the uppercase arguments of CLASS, such as ("CORE", "WELLTAP").
        size: width and height.
        symmetry: the arguments of SYMMETRY: any of "X", "Y" and "R90".
        pins: by pin, (dx, dy, direction). The offset is from the master's center to the center of
            the bounding box of the pin's shapes.
        signal_shapes: by pin, for the pins that have shapes and are not supplies.
        supply_pins: the pins with USE POWER or USE GROUND.
        obstructions: the bounding box of each OBS shape.
        supply_shapes: the shapes of the supply pins, by USE.
        polygons: the (n, 2) vertices of each OBS polygon, by index into `obstructions`.
        site: the name in a macro's first SITE statement, or "".
        row_pattern: for a hybrid site, the site names and orientation codes of its ROWPATTERN.
    """

    name: str = ""
    class_keywords: tuple[str, ...] = ("CORE",)
    size: tuple[float, float] = (0.0, 0.0)
    symmetry: frozenset[str] = frozenset()
    pins: dict[str, tuple[float, float, PinDirection]] = field(default_factory=dict)
    signal_shapes: dict[str, list[Shape]] = field(default_factory=dict)
    supply_pins: set[str] = field(default_factory=set)
    obstructions: list[Shape] = field(default_factory=list)
    supply_shapes: dict[str, list[Shape]] = field(default_factory=dict)
    polygons: dict[int, Array] = field(default_factory=dict)
    site: str = ""
    row_pattern: tuple[tuple[str, int], ...] = ()

    @cached_property
    def normalized_pins(self) -> dict[str, str]:
        """The keys of `pins`, by `normalize_pin_name`. Read it only once `pins` is complete."""
        return {normalize_pin_name(pin): pin for pin in self.pins}

    def find_pin(self, name: str) -> str | None:
        """Return the LEF's spelling of the pin `name`, or None. Escapes and brackets may differ."""
        return name if name in self.pins else self.normalized_pins.get(normalize_pin_name(name))

    @property
    def has_signal_pins(self) -> bool:
        """Whether any pin is not a supply pin."""
        return not self.pins.keys() <= self.supply_pins

    @property
    def is_physical_only(self) -> bool:
        """Whether it has no logic function, like a tap, a filler, a diode or a bump."""
        return not (self.has_signal_pins and _PHYSICAL_CLASSES.isdisjoint(self.class_keywords))


@dataclass
class Library:
    """The merged definitions of one or more LEF files.

    Attributes:
        masters: the MACRO definitions, by name.
        sites: the SITE definitions, by name.
        layers: the routing layers by name, from lowest to highest.
        manufacturing_grid: 0 if no file states it.
        units: database units per micron; 0 if no file states it.
        file_names: the comma-separated names of the files, for messages.
        overlap_layers: the layers of TYPE OVERLAP. Obstructions on them define a master's outline.
    """

    masters: dict[str, Master] = field(default_factory=dict)
    sites: dict[str, Master] = field(default_factory=dict)
    layers: dict[str, Layer] = field(default_factory=dict)
    manufacturing_grid: float = 0.0
    units: int = 0
    file_names: str = ""
    overlap_layers: frozenset[str] = frozenset()

    def list_core_sites(self) -> list[Master]:
        """Return the sites that standard cell rows can use: all but those of CLASS PAD."""
        return [site for site in self.sites.values() if site.class_keywords[0] != "PAD"]

    def tile_outline(self, master: Master) -> Array:
        """Return disjoint (n, 4) boxes that cover `master`, which need not be a rectangle."""
        bounding_box = np.array([0, 0, *master.size])
        boxes = [
            decompose_polygon(master.polygons[index]) if index in master.polygons else box
            for index, (layer, box) in enumerate(master.obstructions)
            if layer in self.overlap_layers
        ]
        if not boxes:
            return bounding_box[None]
        return subtract_boxes(bounding_box, subtract_boxes(bounding_box, np.vstack(boxes)))
