"""LEF and DEF generators for tests, and a legality checker that shares no code with the product.

The checker reads outlines and pin positions with KLayout. Lengths are nanometers, except in LEF
text, where they are microns.
"""

import itertools
import re
from fnmatch import fnmatchcase

from klayout import db

TRACK_PITCH = 200
TRACK_OFFSET = 100
ROW_HEIGHT = 2000
SITE_WIDTH = 200
CORE_ORIGIN = 4000  # x and y of the first row
MANUFACTURING_GRID = 5
MIN_CHANNEL_WIDTH = 5 * TRACK_PITCH
MACRO_PIN_SHAPES = [f"RECT 0 {y}.05 0.2 {y}.15" for y in (3, 5, 7, 9)]


def format_master(
    name, width, height, lef_class="BLOCK", symmetry="X Y", pins=MACRO_PIN_SHAPES, layer="m3"
):
    """Return a LEF MACRO with a pin p0, p1, ... on `layer` for each shape in `pins`."""
    text = f"MACRO {name}\n  CLASS {lef_class} ;\n  SIZE {width} BY {height} ;\n"
    if symmetry:
        text += f"  SYMMETRY {symmetry} ;\n"
    for index, shape in enumerate(pins):
        text += f"  PIN p{index}\n    PORT LAYER {layer} ; {shape} ; END\n  END p{index}\n"
    return f"{text}END {name}\n"


def format_lef(*masters, symmetry="X Y"):
    """Return a LEF with layers m1 to m6, a RAM with `symmetry`, an INV cell, and `masters`."""
    text = "VERSION 5.8 ;\nMANUFACTURINGGRID 0.005 ;\n"
    for level, direction in enumerate(["HORIZONTAL", "VERTICAL"] * 3, 1):
        text += f"LAYER m{level}\n  TYPE ROUTING ;\n  DIRECTION {direction} ;\n"
        text += f"  PITCH 0.2 ;\n  WIDTH 0.1 ;\nEND m{level}\n"
    text += "SITE core\n  CLASS CORE ;\n  SIZE 0.2 BY 2 ;\nEND core\n"
    text += "SITE io\n  CLASS PAD ;\n  SIZE 1 BY 30 ;\nEND io\n"
    text += format_master("RAM", 24, 18, symmetry=symmetry)
    inverter_pins = ["RECT 0 0.45 0.2 0.55", "RECT 0.6 1.45 0.8 1.55"]
    text += format_master("INV", 0.8, 2, "CORE", pins=inverter_pins, layer="m1")
    return text + "".join(masters) + "END LIBRARY\n"


def format_section(name, record_texts):
    """Return the DEF section `name` with `record_texts`, or "" if there are none."""
    lines = "".join(f"- {record} ;\n" for record in record_texts)
    return f"{name} {len(record_texts)} ;\n{lines}END {name}\n" if record_texts else ""


def format_def(
    macros=("RAM",) * 5,
    *,
    die="( 0 0 ) ( 108000 108000 )",
    row_site_counts=(500,) * 50,
    extra_statements="",
    port_placements=tuple(f"+ FIXED ( 0 {y} ) N" for y in (30100, 34100, 38100, 42100)),
    cell_count=12,
    extra_components=(),
    regions=(),
    blockages=(),
    groups=(),
):
    """Return a DEF whose macros form a ring, each connected to a chain of cells and to IO pins.

    Args:
        macros: the master and clauses of ram0, ram1, ...
        die: the points of DIEAREA.
        row_site_counts: the number of sites in each row, from the bottom.
        extra_statements: text to insert before those rows.
        port_placements: the status clause of io0, io1, ...; "" for a pin with no shape or position.
        cell_count: the number of INV cells u0, u1, ...
        extra_components: further records of COMPONENTS, which have no nets.
        regions: the records of REGIONS.
        blockages: the records of BLOCKAGES.
        groups: the records of GROUPS.
    """
    text = f"VERSION 5.8 ;\nDESIGN top ;\nUNITS DISTANCE MICRONS 1000 ;\nDIEAREA {die} ;\n"
    text += extra_statements
    for index, site_count in enumerate(row_site_counts):
        orientation = ("N", "FS")[index % 2]
        position = f"{CORE_ORIGIN} {CORE_ORIGIN + ROW_HEIGHT * index} {orientation}"
        text += f"ROW r{index} core {position} DO {site_count} BY 1 STEP {SITE_WIDTH} 0 ;\n"
    for index in range(6):
        text += f"TRACKS {'YX'[index % 2]} {TRACK_OFFSET} DO 540 "
        text += f"STEP {TRACK_PITCH} LAYER m{index + 1} ;\n"
    components = [f"ram{index} {macro}" for index, macro in enumerate(macros)]
    components += [f"u{index} INV" for index in range(cell_count)]
    pin_records = []
    for index, status in enumerate(port_placements):
        shape = "+ LAYER m3 ( -50 -50 ) ( 50 50 ) " if status else ""
        pin_records.append(f"io{index} + NET io{index} {shape}{status}")
    text += format_section("REGIONS", regions)
    text += format_section("COMPONENTS", [*components, *extra_components])
    text += format_section("PINS", pin_records)
    text += format_section("BLOCKAGES", blockages)
    text += format_section("NETS", _format_ring_nets(len(macros), len(port_placements), cell_count))
    text += format_section("GROUPS", groups)
    return text + "END DESIGN\n"


def _format_ring_nets(macro_count, port_count, cell_count):
    """Return the NETS records of `format_def`."""
    nets = [
        f"io{index} ( PIN io{index} ) ( ram{index % macro_count} p1 )"
        for index in range(port_count)
    ]
    for index in range(macro_count):
        cell_pin = f" ( u{index} p0 )" if index < cell_count else ""
        nets.append(f"bus{index} ( ram{(index + 1) % macro_count} p3 ) ( ram{index} p0 ){cell_pin}")
    return nets + [
        f"n{index} ( u{index - macro_count} p1 ) ( u{index} p0 )"
        for index in range(macro_count, cell_count)
    ]


def write_design_files(directory, def_text, lef_text=None):
    """Write in.def and lib.lef to `directory`, and return the arguments for `load_design`."""
    (directory / "in.def").write_text(def_text)
    (directory / "lib.lef").write_text(lef_text or format_lef())
    return {"design": directory / "in.def", "lef": directory / "lib.lef"}


def parse_records(text, section):
    """Return [first token, remaining text] for each record of `section` in the DEF `text`."""
    body = re.search(rf"(?m)^{section} \d+ ;(.*?)END {section}", text, re.DOTALL)
    return [record.split(None, 2)[1:] for record in body[1].split(";")[:-1]] if body else []


def parse_boxes(text):
    """Return a KLayout box for each two consecutive points in `text`."""
    points = re.findall(r"\( (-?\d+) (-?\d+) \)", text)
    coordinates = [int(value) for point in points for value in point]
    return [db.Box(*coordinates[start : start + 4]) for start in range(0, len(coordinates), 4)]


class SavedDef:
    """The saved DEF at `def_path`, as KLayout reads it with the LEF at `lef_path`.

    Attributes:
        text: the content of the DEF.
        lef_text: the content of the LEF.
        clauses: by component, the text of its record after its name.
        bodies: by component, the bounding box of its outline.
        transforms: by component, from master to die coordinates.
        pins: by component, the metal level and the center of each pin shape.
        macros: the components whose names start with "ram".
        cells: the components u0, u1, ...
        ports: by IO pin, its position.
        core: the region that the rows cover.
    """

    def __init__(self, def_path, lef_path):
        self.text = def_path.read_text()
        self.lef_text = lef_path.read_text()
        self.layout = read_layout(def_path, lef_path, dbu=0.001)
        layers = {self.layout.get_info(index).name: index for index in self.layout.layer_indexes()}
        self.clauses = dict(parse_records(self.text, "COMPONENTS"))
        self.bodies, self.pins, self.transforms = {}, {}, {}
        for instance in self.layout.cell("top").each_inst():
            name = instance.property("name")
            self.bodies[name] = instance.bbox(layers["OUTLINE"])
            self.transforms[name] = instance.trans
            self.pins[name] = [
                (int(layer[1]), shape.bbox().transformed(instance.trans).center())
                for layer in layers
                if layer.endswith(".PIN")
                for shape in instance.cell.each_shape(layers[layer])
            ]
        self.macros = [name for name in self.bodies if name.startswith("ram")]
        self.cells = [name for name in self.bodies if re.fullmatch(r"u\d+", name)]
        self.ports = {}
        for name, clauses in parse_records(self.text, "PINS"):
            x, y = re.search(r"(?:FIXED|PLACED) \( (\S+) (\S+) \)", clauses).groups()
            self.ports[name] = db.Point(int(x), int(y))
        self.core = db.Region()
        for row in re.findall(r"ROW \S+ core (\d+) (\d+) \S+ DO (\d+)", self.text):
            x, y, site_count = map(int, row)
            self.core.insert(db.Box(x, y, x + site_count * SITE_WIDTH, y + ROW_HEIGHT))

    def get_orientation(self, name):
        """Return the DEF orientation of the component `name`, such as "FS"."""
        return re.search(r"(?:FIXED|PLACED) \( \S+ \S+ \) (\w+)", self.clauses[name])[1]

    def compute_halo_box(self, name):
        """Return the box of the component `name`, including its halo."""
        halo = re.search(r"HALO (?:SOFT )?(\d+) (\d+) (\d+) (\d+)", self.clauses[name])
        left, bottom, right, top = map(int, halo.groups()) if halo else (0,) * 4
        box = self.bodies[name].transformed(self.transforms[name].inverted())
        halo_box = db.Box(box.left - left, box.bottom - bottom, box.right + right, box.top + top)
        return halo_box.transformed(self.transforms[name])

    def list_allowed_orientations(self, name):
        """Return the set of orientations that the master of the component `name` allows."""
        master_name = self.clauses[name].split()[0]
        header = re.search(rf"MACRO {master_name}\n(.*?)PIN", self.lef_text, re.DOTALL)[1]
        tokens = set(header.split())
        orientations = {"N"}
        if "X" in tokens:
            orientations.add("FS")
        if "Y" in tokens:
            orientations.add("FN")
        if {"X", "Y"} <= tokens:
            orientations.add("S")
        if "R90" in tokens:
            orientations |= {"E", "W", "FE", "FW"}
        return orientations

    def find_region(self, name):
        """Return the name of the region of the component `name`, or None."""
        if region_clause := re.search(r"REGION (\S+)", self.clauses[name]):
            return region_clause[1]
        for _, clauses in parse_records(self.text, "GROUPS"):
            patterns, region = clauses.split("+ REGION")
            if any(fnmatchcase(name, pattern) for pattern in patterns.split()):
                return region.strip()
        return None

    def find_violations(self, check_notches=True):
        """Return the names of the violated rules; "sliver" only if `check_notches` is true."""
        violations = set()
        for name in self.macros + self.cells:
            violations.update(self._find_region_violations(name))
        for name in self.macros:
            violations.update(self._find_macro_violations(name, check_notches))
        return violations

    def _find_region_violations(self, name):
        """Yield "fence" if the component `name` is outside its region, or in another's fence."""
        outline = db.Region(self.bodies[name])
        for region, clauses in parse_records(self.text, "REGIONS"):
            area = db.Region(parse_boxes(clauses))
            is_member = self.find_region(name) == region
            if is_member and "GUIDE" not in clauses and not (outline - area).is_empty():
                yield "fence"
            if not is_member and "FENCE" in clauses and not (outline & area).is_empty():
                yield "fence"

    def _find_macro_violations(self, name, check_notches):
        """Yield the rules, other than regions, that the macro `name` violates."""
        box = self.bodies[name]
        halo_box = self.compute_halo_box(name)
        other_macros = [macro for macro in self.macros if macro != name]
        other_halo_boxes = [self.compute_halo_box(macro) for macro in other_macros]
        hard_blockages = [
            blockage
            for blockage_type, clauses in parse_records(self.text, "BLOCKAGES")
            if blockage_type == "PLACEMENT"
            and not re.search(rf"SOFT|PARTIAL|COMPONENT {name} ", clauses)
            for blockage in parse_boxes(clauses)
        ]
        is_violated = {
            "status": "+ FIXED" not in self.clauses[name],
            "core": not self._is_in_core(halo_box),
            "halo": any(halo_box.overlaps(other_box) for other_box in other_halo_boxes),
            "blockage": any(halo_box.overlaps(blockage) for blockage in hard_blockages),
            "orientation": self.get_orientation(name) not in self.list_allowed_orientations(name),
            "grid": box.left % MANUFACTURING_GRID or box.bottom % MANUFACTURING_GRID,
            "tracks": any(
                ((point.x, point.y)[level % 2] - TRACK_OFFSET) % TRACK_PITCH
                for level, point in self.pins[name]
            ),
            "channel": any(
                _is_within_channel_width(point, self.bodies[macro])
                for _, point in self.pins[name]
                for macro in other_macros
            ),
            "IO channel": any(
                _is_within_channel_width(point, box) for point in self.ports.values()
            ),
            "sliver": check_notches and self._has_notch(halo_box, other_halo_boxes),
        }
        yield from itertools.compress(is_violated, is_violated.values())

    def _is_in_core(self, box):
        """Return whether the rows cover `box`."""
        return (db.Region(box) - self.core).is_empty()

    def _has_notch(self, halo_box, other_halo_boxes):
        """Return whether a gap beside `halo_box` is wider than a track and narrower than a row."""
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            near_box, far_box = (
                halo_box.moved(dx * step, dy * step) for step in (TRACK_PITCH + 1, ROW_HEIGHT - 1)
            )
            if self._is_in_core(near_box) and not self._is_in_core(far_box):
                return True
            if any(
                far_box.overlaps(box) and not near_box.overlaps(box) for box in other_halo_boxes
            ):
                return True
        return False


def read_layout(def_path, lef_path, dbu):
    """Read a DEF with KLayout at `dbu` microns per unit. Instances get the property "name"."""
    options = db.LoadLayoutOptions()
    config = options.lefdef_config
    config.lef_files = [str(lef_path)]
    config.read_lef_with_def = False
    config.instance_property_name = "name"
    config.dbu = dbu
    layout = db.Layout()
    layout.read(str(def_path), options)
    return layout


def _is_within_channel_width(point, box):
    """Return whether `point` is closer to `box` than `MIN_CHANNEL_WIDTH` along both axes."""
    return db.Box(point, point).enlarged(MIN_CHANNEL_WIDTH, MIN_CHANNEL_WIDTH).overlaps(box)


def find_cell_violations(saved):
    """Return the names of the standard cell rules that `saved`, a `SavedDef`, violates."""
    rows = re.findall(r"ROW \S+ core \d+ (\d+) (\S+)", saved.text)
    row_orientations = {int(y): orientation for y, orientation in rows}
    cell_boxes = [saved.bodies[name] for name in saved.cells]
    obstacles = [saved.compute_halo_box(name) for name in saved.bodies if re.match("ram|tap", name)]
    for blockage_type, clauses in parse_records(saved.text, "BLOCKAGES"):
        if blockage_type == "PLACEMENT" and not re.search("SOFT|PARTIAL", clauses):
            obstacles += parse_boxes(clauses)
    violations = set()
    for name, box in zip(saved.cells, cell_boxes, strict=True):
        row_orientation = row_orientations.get(box.bottom)
        if row_orientation is None or (box.left - CORE_ORIGIN) % SITE_WIDTH:
            violations.add("sites")
        allowed_orientations = [row_orientation]
        if "FN" in saved.list_allowed_orientations(name):
            allowed_orientations.append({"N": "FN", "FS": "S"}.get(row_orientation))
        has_rail_mismatch = box.height() == 2 * ROW_HEIGHT and row_orientation != "N"
        if saved.get_orientation(name) not in allowed_orientations or has_rail_mismatch:
            violations.add("orientation")
    cell_region = db.Region(cell_boxes)
    is_violated = {
        "core": not (cell_region - saved.core).is_empty(),
        "overlap": cell_region.merged().area() != sum(box.area() for box in cell_boxes),
        "blocked": not (cell_region & db.Region(obstacles)).is_empty(),
    }
    return violations | set(itertools.compress(is_violated, is_violated.values()))
