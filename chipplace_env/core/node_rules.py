"""A floorplan's constraints as arrays by node index, for action masks, searches and scoring."""

from functools import cached_property

import numpy as np

from .floorplan import Floorplan, MacroRules
from .geometry import (
    FLIP_X,
    FLIP_Y,
    ORIENTATION_COUNT,
    Array,
    compute_bounding_box,
    compute_oriented_sides,
    expand_boxes,
    subtract_boxes,
)
from .netlist import Kind, Netlist

# The distance from a track or grid line that still counts as aligned, in floorplan tolerances.
_ALIGNMENT_TOLERANCES = 10


class NodeRules:
    """Vectorized queries of the constraints that `floorplan` imposes on the nodes of `netlist`.

    In every method, `nodes` is (n,) node indices and `orientation` is their (n,) orientation codes.
    Per-side results are (n, 4): left, bottom, right, top. A region index is 0 for the nodes that
    belong to no region, and otherwise 1 + the index into `floorplan.regions`.
    """

    def __init__(self, netlist: Netlist, floorplan: Floorplan) -> None:
        self.netlist = netlist
        self.floorplan = floorplan

        # Nodes with equal MacroRules share one entry in the tables below. Entry 0 is the default.
        index_by_rules = {MacroRules(): 0}
        self._rule_index = np.zeros(len(netlist.names), np.int32)
        for name, rules in floorplan.macro_rules.items():
            if name in netlist.index:
                rule_index = index_by_rules.setdefault(rules, len(index_by_rules))
                self._rule_index[netlist.index[name]] = rule_index
        self._unique_rules = unique_rules = list(index_by_rules)

        self._orientation_masks = np.array([rules.orientation_mask for rules in unique_rules])
        self._declared_halos = np.maximum([rules.halo for rules in unique_rules], floorplan.halo)
        blockage_margins = [rules.blockage_margins for rules in unique_rules]
        self._halos = np.maximum(blockage_margins, self._declared_halos)
        self._channel_widths = np.array([rules.channel_widths for rules in unique_rules], float)
        if floorplan.channel is not None:
            pin_counts = [rules.pin_counts for rules in unique_rules]
            clipped_widths = np.minimum(self._channel_widths, floorplan.channel)
            self._channel_widths = np.where(pin_counts, floorplan.channel, clipped_widths)
        # (rules, orientations, axes, 2): the period and the first phase.
        self._alignments = np.array(
            [
                [[(axis.period, axis.phases[0]) for axis in axes] for axes in rules.alignment]
                for rules in unique_rules
            ]
        )

    def get_declared_halos(self, nodes: Array) -> Array:
        """Return the halos of `nodes` as a file declares them: in orientation N, no blockages."""
        return self._declared_halos[self._rule_index[nodes]]

    def get_halos(self, nodes: Array, orientation: Array) -> Array:
        """Return the per-side keepout widths of `nodes` in `orientation`; 0 for non-macros.

        They include attached blockages. No other node may be placed within them.
        """
        is_macro = self.netlist.kind[nodes, None] == Kind.MACRO
        return compute_oriented_sides(self._halos[self._rule_index[nodes]] * is_macro, orientation)

    def get_channel_widths(self, nodes: Array, orientation: Array) -> Array:
        """Return the per-side widths of the pin access channels of `nodes` in `orientation`.

        Channels exclude other macros, but not standard cells.
        """
        return compute_oriented_sides(self._channel_widths[self._rule_index[nodes]], orientation)

    def compute_margins(self, nodes: Array, orientation: Array) -> Array:
        """Return the per-side margins of `nodes` in `orientation`.

        Macros whose margins do not overlap satisfy the halo, channel and sliver rules.
        """
        padded_halos = self.get_halos(nodes, orientation) + self.floorplan.sliver / 2
        return np.maximum(padded_halos, self.get_channel_widths(nodes, orientation))

    def is_orientation_allowed(self, nodes: Array, orientation: Array) -> Array:
        """Return (n,) bool: whether each of `nodes` is allowed to have `orientation`."""
        orientation_masks = self._orientation_masks[self._rule_index[nodes]]
        return ((orientation_masks >> orientation) & 1) == 1

    def compute_flip_masks(self, nodes: Array, orientation: Array) -> Array:
        """Return (n,) int8: the flip bits that each of `nodes` may toggle in `orientation`.

        Every subset of the bits is allowed. If the x and y flips are allowed separately but not
        together, only the x flip is returned.
        """
        allows_x = self.is_orientation_allowed(nodes, orientation ^ FLIP_X)
        allows_y = self.is_orientation_allowed(nodes, orientation ^ FLIP_Y)
        allows_both = self.is_orientation_allowed(nodes, orientation ^ (FLIP_X | FLIP_Y))
        includes_y = allows_y & (allows_both | ~allows_x)
        return (FLIP_X * allows_x + FLIP_Y * includes_y).astype(np.int8)

    def get_track_alignment(self, nodes: Array, orientation: Array) -> tuple[Array, Array]:
        """Return the track periods and phases, each (n, 2), of `nodes` in `orientation`.

        A lower-left corner at phase + k * period, for an integer k, puts the pins on tracks.
        """
        period, phase = self._alignments[self._rule_index[nodes], orientation].transpose(2, 0, 1)
        return period, phase

    def is_on_tracks(self, nodes: Array, orientation: Array, corners: Array) -> Array:
        """Return (n,) bool: whether `nodes` in `orientation` at `corners`, (n, 2), are aligned."""
        is_aligned = np.ones(len(nodes), bool)
        keys = ORIENTATION_COUNT * self._rule_index[nodes] + orientation
        has_rules = keys >= ORIENTATION_COUNT
        for key in np.unique(keys[has_rules]).tolist():
            rule_index, code = divmod(key, ORIENTATION_COUNT)
            for axis, (period, phases) in enumerate(self._unique_rules[rule_index].alignment[code]):
                if period:
                    offsets = corners[keys == key, axis, None] - phases
                    is_aligned[keys == key] &= self.is_multiple_of(offsets, period).any(axis=1)
        return is_aligned

    def is_multiple_of(self, lengths: Array, unit: float) -> Array:
        """Return whether each of `lengths` is an integer multiple of `unit`, within tolerance."""
        error = np.abs(lengths - np.round(lengths / unit) * unit)
        return error <= _ALIGNMENT_TOLERANCES * self.floorplan.tolerance

    @cached_property
    def io_channel_boxes(self) -> Array:
        """(n, 4): the channel boxes around the IO pins that have an input position."""
        die_boundary = self.floorplan.rim
        override_width = self.floorplan.channel
        if die_boundary is None or override_width == 0:
            return np.zeros((0, 4))
        pin_groups = die_boundary.pin_groups
        if override_width is not None:
            return expand_boxes(pin_groups[:, :4], override_width)
        pin_groups = pin_groups[pin_groups[:, 4] > 0]
        return expand_boxes(pin_groups[:, :4], pin_groups[:, 4:])

    @property
    def min_io_channel_width(self) -> float:
        """The channel width of a single IO pin."""
        if self.floorplan.channel is not None:
            return self.floorplan.channel
        die_boundary = self.floorplan.rim
        return die_boundary.min_channel_width if die_boundary else 0.0

    @cached_property
    def region_index(self) -> Array:
        """(nodes,) int32: the region index of each node."""
        region_indices = np.zeros(len(self.netlist.names), np.int32)
        node_index = self.netlist.index
        for region_index, region in enumerate(self.floorplan.regions, 1):
            members = [node_index[name] for name in region.members if name in node_index]
            region_indices[members] = region_index
        return region_indices

    def compute_region_bounds(self, region_index: int) -> Array:
        """Return the bounding box, (4,), of the region `region_index`, clipped to the canvas."""
        canvas = np.array(self.floorplan.canvas)
        box = (
            compute_bounding_box(self.floorplan.regions[region_index - 1].boxes)
            if region_index
            else canvas
        )
        return np.clip(box, np.tile(canvas[:2], 2), np.tile(canvas[2:], 2))

    def compute_keepout_boxes(self, region_index: int, enforce_guides: bool = True) -> Array:
        """Return the boxes, (n, 4), that the members of region `region_index` must stay out of.

        A guide confines its members only if `enforce_guides` is set.
        """
        regions = self.floorplan.regions
        keepouts = [
            other.boxes
            for other_index, other in enumerate(regions, 1)
            if other.kind == "fence" and other_index != region_index
        ]
        if region_index and (enforce_guides or regions[region_index - 1].kind != "guide"):
            region = regions[region_index - 1]
            if region.kind == "fence":  # The members of both fences may use an area they share.
                keepouts = []
            keepouts.append(subtract_boxes(np.array(self.floorplan.canvas), region.boxes))
        return np.vstack([np.zeros((0, 4)), *keepouts])

    def describe_region(self, region_index: int) -> str:
        """Return a description of the region `region_index`, for error messages."""
        if region_index:
            region = self.floorplan.regions[region_index - 1]
            return f"the {region.kind} {region.name!r}"
        has_fences = any(region.kind == "fence" for region in self.floorplan.regions)
        return "the core outside the fences" if has_fences else "the core"
