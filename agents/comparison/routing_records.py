"""Routing and timing metrics in a comparison's records, and the inputs that they depend on."""

from chipplace_env.core.design import Design
from chipplace_env.io.lefdef.def_text import DefRoundTripData
from chipplace_env.timing.opensta import prepare_inputs
from chipplace_env.timing.slacks import check_timing

from ..storage.content_hash import compute_content_hash
from .summary import ROUTING_COLUMN_TITLES, Record

_ROUTING_METRICS = frozenset((*ROUTING_COLUMN_TITLES, "worst_slack", "clock_period"))


def hash_flow_inputs(design: Design) -> str:
    """Return a hash of the routing and timing inputs that the content hash of `design` omits.

    Raises:
        ChipplaceError: if `design` has timing inputs, and OpenSTA rejects them.
    """
    parts: list[object] = []
    source = design.provenance.source
    if library_data := design.library_data:
        # The DEF's text stands for its tracks, routing blockages and logical netlist.
        def_text = source.text if isinstance(source, DefRoundTripData) else ""
        masters = {master.name: master for master in library_data.masters.values()}
        geometry = [(name, master.pins, master.obstructions) for name, master in masters.items()]
        parts += [def_text, repr(geometry), repr(library_data.library.layers)]
    if design.timing:
        timing_check = check_timing(design)
        # The slacks reflect the SDC's external inputs, such as environment variables.
        slacks = timing_check.slacks
        parts += [timing_check.opensta_version, slacks.worst, slacks.total]
        parts += [prepare_inputs(design).verilog]
        parts += [path.read_bytes() for path in timing_check.sourced_files if path.is_file()]
    return compute_content_hash(*parts)


def remove_routing_metrics(record: Record) -> Record:
    """Return `record` without the metrics that `route` adds."""
    if "routed_wirelength" not in record:
        return record
    return {name: value for name, value in record.items() if name not in _ROUTING_METRICS}
