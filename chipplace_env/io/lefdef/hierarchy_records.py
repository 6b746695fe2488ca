"""Reading and writing the DEF comments that preserve the hierarchy of a Verilog design.

DEF is flat and gives each net one name, but an SDC may name a module's port or any wire of a net.
The DEF of a Verilog design keeps those in comments, one `HierarchyRecords` entry to a line. Every
tool ignores comments, whereas OpenROAD rejects DEF's own `BEGINEXT` extension.
"""

import re
from pathlib import Path

from ...core.circuit import PORT_DIRECTIONS, HierarchyRecords
from ...core.errors import FormatError

_RECORD_PREFIX = "#chipplace:"
_RECORD = re.compile(rf"{_RECORD_PREFIX}(?<![^\r\n]{_RECORD_PREFIX})([^\r\n]*)\r?\n?")
_FIELD_COUNTS = {"module": 2, "port": 3, "assign": 2, "pin": 3}


def format_hierarchy_records(records: HierarchyRecords) -> str:
    """Return `records` as lines of DEF comments."""
    return "".join(
        f"{_RECORD_PREFIX}{record_type} {' '.join(fields)}\n"
        for record_type, entries in vars(records).items()
        for fields in entries
    )


def read_hierarchy_records(path: Path, text: str) -> HierarchyRecords:
    """Return the records in `text`, the content of the DEF at `path`."""
    records = HierarchyRecords()
    for match in _RECORD.finditer(text):
        record_type, *fields = match[1].split() or [""]
        has_all_fields = len(fields) == _FIELD_COUNTS.get(record_type)
        if not has_all_fields or (record_type == "port" and fields[1] not in PORT_DIRECTIONS):
            line_number = text.count("\n", 0, match.start()) + 1
            raise FormatError.from_location(
                path, line_number, f"malformed hierarchy record {match[1][:80]!r}"
            )
        getattr(records, record_type).append(tuple(fields))
    return records


def remove_hierarchy_records(text: str) -> str:
    """Return the DEF `text` without its hierarchy records."""
    return _RECORD.sub("", text)
