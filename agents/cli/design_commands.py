"""The commands that inspect or download designs: info, score, route and fetch."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .options import (
    FILE_PATH,
    image_option,
    json_option,
    load_options,
    problem_options,
    scoring_options,
)
from .output import check_image_path, print_fields

if TYPE_CHECKING:
    from chipplace_env.core.design import Design, Placement

# The entries of the score that `route` prints after the routing metrics.
_ROUTE_SCORE_KEYS = ("wirelength", "legal", "cells_legal", "protocol", "missing")


@click.command("info")
@click.argument("design")
@problem_options
@json_option
def show_design_info(design: str, as_json: bool, options: dict[str, Any]) -> None:
    """Print a design's counts, canvas, utilization and grid, and the parser's assumptions."""
    from chipplace_env import load_design
    from chipplace_env.costs.registry import resolve_objective
    from chipplace_env.problem.problem import Rules

    rule_names = options.keys() & {"objective", *Rules._fields}
    rules = {name: options.pop(name) for name in rule_names}
    loaded_design = load_design(design, **options)
    rules["objective"] = resolve_objective(rules.get("objective"), loaded_design)
    print_fields(_describe_design(loaded_design, rules), as_json)


def _describe_design(design: "Design", rules: dict[str, Any]) -> dict[str, Any]:
    """Return the output of `info` for `design`. `rules` holds the arguments of Problem."""
    from chipplace_env import Kind
    from chipplace_env.costs.score import describe_protocol

    node_counts = {f"{kind.name.lower()}s": int((design.kind == kind).sum()) for kind in Kind}
    area_fractions = design.size.prod(axis=1) / design.extent.prod()
    grid_fields = _describe_grid(design, rules)
    routing = design.routing
    density_grid = design.floorplan.density_grid
    fields = {
        "name": design.name,
        **node_counts,
        "movable_macros": len(design.macros),
        "nets": len(design.net_weight),
        "pins": len(design.pin_node),
        "blockages": len(design.blockages),
        "canvas": design.canvas,
        "utilisation": float(area_fractions[design.kind != Kind.PORT].sum()),
        "macro_utilisation": float(area_fractions[design.kind == Kind.MACRO].sum()),
        **grid_fields,
        "objective": rules["objective"].capabilities.label,
        "proxy_grid": (routing.rows, routing.cols),
        **({"density_grid": density_grid} if density_grid else {}),
        "routes_per_unit": routing.routes,
        "routes_used_by_macros": routing.macro_routes,
        "smoothing": routing.smoothing,
        "best_known": design.best_known,
        "protocol": describe_protocol(design),
        "notes": list(design.provenance.notes),
    }
    if design.provenance.ignored:
        fields["nodes_left_out"] = len(design.provenance.ignored)
    return fields


def _describe_grid(design: "Design", rules: dict[str, Any]) -> dict[str, Any]:
    """Return the placement grid of `design` under `rules`, or the error that prevents one."""
    from chipplace_env import ChipplaceError, Problem

    try:
        problem = Problem(design, **rules)
        grid = problem.grid
        fields: dict[str, Any] = {
            "grid": (grid.rows, grid.cols),
            "rounding_adds": grid.area_overhead,
        }
        if "order" in rules:
            fields["order"] = tuple(design.names[design.macros[macro]] for macro in problem.order)
    except ChipplaceError as error:
        return {"grid": None, "grid_fault": str(error)}
    return fields


@click.command("score")
@click.argument("design")
@click.argument("placement", type=FILE_PATH, required=False)
@scoring_options
@image_option
@json_option
def score_placement(
    design: str,
    placement: Path | None,
    image_path: Path | None,
    as_json: bool,
    options: dict[str, Any],
) -> None:
    """Print the costs and legality of any tool's PLACEMENT, by default the one in DESIGN."""
    from chipplace_env import evaluate, load_design
    from chipplace_env.costs.registry import resolve_objective

    check_image_path(image_path, ".png")
    requested_objective = options.pop("objective", None)
    loaded_design = load_design(design, **options)
    objective = resolve_objective(requested_objective, loaded_design)
    loaded_placement = _load_placement_or_default(loaded_design, placement)
    metrics = evaluate(loaded_design, loaded_placement, objective=objective).figures()
    metrics.setdefault(objective.capabilities.label, objective(loaded_placement))
    if image_path:
        from chipplace_env.viz.figures import placement_figure, save_figure

        figure = placement_figure(loaded_placement, maps=objective.capabilities.penalizes_density)
        save_figure(figure, image_path)
    print_fields(metrics, as_json)


@click.command("route")
@click.argument("design")
@click.argument("placement", type=FILE_PATH, required=False)
@load_options
@click.option(
    "--spef", "spef_path", type=FILE_PATH, help="Save the routes' parasitics. Requires --wire-rc."
)
@click.option(
    "--time-limit",
    "timeout_seconds",
    default=600.0,
    show_default=True,
    help="Timeout for OpenSTA, in seconds.",
)
@image_option
@json_option
def route_placement(
    design: str,
    placement: Path | None,
    spef_path: Path | None,
    timeout_seconds: float,
    image_path: Path | None,
    as_json: bool,
    options: dict[str, Any],
) -> None:
    """Route PLACEMENT, by default the one in DESIGN.

    With --liberty, --sdc and --wire-rc, also run static timing analysis.
    """
    import chipplace_env as cp
    from chipplace_env.io.files import check_not_input, check_writable

    check_image_path(image_path, ".png")
    if spef_path and "wire_rc" not in options:
        raise click.UsageError("--spef requires --wire-rc")
    wire_rc = None
    if spef_path and not options.keys() & {"liberty", "sdc"}:
        wire_rc = options.pop("wire_rc")  # Without timing inputs, only the SPEF writer uses it.
    loaded_design = cp.load_design(design, **options)
    if spef_path:
        check_not_input(spef_path, [*loaded_design.provenance.files, *filter(None, [placement])])
        check_writable(spef_path)
    loaded_placement = _load_placement_or_default(loaded_design, placement)
    score_metrics = cp.evaluate(loaded_design, loaded_placement).figures()
    routing_result = cp.route(loaded_placement, timeout_seconds)
    if spef_path:
        routing_result.save_spef(spef_path, wire_rc)
    if image_path:
        cp.plots.save_figure(cp.plots.routes_figure(routing_result), image_path)
    score_fields = {key: score_metrics[key] for key in _ROUTE_SCORE_KEYS if key in score_metrics}
    print_fields(routing_result.figures() | score_fields, as_json)


def _load_placement_or_default(design: "Design", path: Path | None) -> "Placement":
    """Return the placement of `design` in the file `path`, or the design's if `path` is None."""
    from chipplace_env import load_placement

    return load_placement(design, path) if path else design.placement()


@click.command("fetch")
@click.argument("names", nargs=-1)
@click.option("--host", help="The URL of a mirror of raw.githubusercontent.com.")
@json_option
def fetch_designs(names: tuple[str, ...], host: str | None, as_json: bool) -> None:
    """Download public designs into the cache. With no NAMES, list them."""
    from chipplace_env.designs import catalog

    if names:
        host = catalog.PUBLIC_HOST if host is None else host
        print_fields({name: str(catalog.fetch(name, host)) for name in names}, as_json)
    elif host is not None:
        raise click.UsageError("--host requires the NAMES of designs to fetch")
    else:
        generated = ["tutorial, chip-N[-SEED], clustered-N[-SEED], soc-N[-SEED], planted-N[-SEED]"]
        print_fields({"public": list(catalog.DESIGNS), "generated": generated}, as_json)
