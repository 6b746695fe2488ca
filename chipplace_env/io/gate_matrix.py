"""The reader of gate matrix layout instances: `NETS GATES`, then a row of 0 and 1 per net."""

from dataclasses import replace
from pathlib import Path

from ..core import limits
from ..core.design import Design
from .design_factory import make_design
from .files import strip_compression_suffix
from .parsing.line_reader import RecordError, open_records, parse_count
from .reader_options import ReaderOptions


def read_design(path: Path, _options: ReaderOptions) -> Design:
    """Read the gate matrix `path` as one row of unit macros, with the objective "tracks"."""
    nets = []
    with open_records(path) as records:
        header = next(records, [])
        if len(header) != 2:
            raise RecordError("the first line must be NETS GATES")
        net_count, gate_count = map(parse_count, header)
        limits.check_limit(limits.GRID_SIDE, gate_count, path)
        for tokens in records:
            row = "".join(tokens)
            if len(row) != gate_count or row.strip("01"):
                raise RecordError(f"expected {gate_count} entries of 0 or 1")
            nets.append([gate for gate, entry in enumerate(row) if entry == "1"])
        if len(nets) != net_count or not gate_count:
            raise RecordError(f"expected {net_count} nets on {gate_count} gates, found {len(nets)}")
    design = make_design(
        (gate_count, 1), [(1, 1)] * gate_count, nets, name=strip_compression_suffix(path).stem
    )
    return replace(design, default_objective="tracks").with_provenance(files=(path,))
