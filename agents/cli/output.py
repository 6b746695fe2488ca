"""Command output: name-value lists and tables on stdout, and progress bars on stderr."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ..core.run import Run

_BAR_FORMAT = "{desc} {percentage:3.0f}% |{bar:30}| {elapsed}<{remaining}{postfix}"


def _format_for_terminal(value: object) -> str:
    """Return `value` as text, with unprintable characters escaped."""
    from ..comparison.summary import format_value

    return "".join(
        character if character.isprintable() else ascii(character)[1:-1]
        for character in format_value(value)
    )


def print_fields(fields: Mapping[str, Any], as_json: bool) -> None:
    """Print `fields` as one JSON object if `as_json`, or else as aligned names and values.

    In text, a list takes one line per item, and empty strings are omitted.
    """
    if as_json:
        click.echo(json.dumps(fields, allow_nan=False))
        return
    name_width = max(map(len, fields))
    for name, value in fields.items():
        if name == "broken":  # the names of the violating nodes, by rule
            value = [f"{rule}: {' '.join(node_names)}" for rule, node_names in value.items()]
        items = value if isinstance(value, list) else [value]
        for item in items:
            if item != "":
                click.echo(f"{name.replace('_', ' '):{name_width}}  {_format_for_terminal(item)}")


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """Print `rows` in aligned columns, with the keys of the first row as the header."""
    header = list(rows[0])
    body = [[_format_for_terminal(value) for value in row.values()] for row in rows]
    column_widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    for line in (header, *body):
        click.echo("  ".join(map(str.ljust, line, column_widths)).rstrip())


@contextmanager
def open_progress_bar(label: str) -> Iterator[Callable[[float, str], None]]:
    """Show a progress bar named `label`, if stderr is a terminal.

    Yields:
        A function that takes the progress, from 0 to 1, and a status message.
    """
    from tqdm import tqdm

    with tqdm(
        total=1.0, desc=label, bar_format=_BAR_FORMAT, disable=None, leave=False, miniters=0
    ) as bar:

        def update_bar(progress: float, status: str) -> None:
            if not bar.disable:
                bar.set_postfix_str(status, refresh=False)
                bar.update(max(min(progress, 1.0) - bar.n, 0.0))

        yield update_bar


@contextmanager
def open_run_progress_bar(label: str) -> Iterator[Callable[["Run"], None]]:
    """Show a bar named `label` for a run's budget, then one for any standard cell placement.

    Yields:
        The `on_progress` callback for `Agent.run`.
    """
    with ExitStack() as stack:
        update_bar = stack.enter_context(open_progress_bar(label))
        is_placing_cells = False

        def show_progress(run: "Run") -> None:
            nonlocal update_bar, is_placing_cells
            if run.cell_progress is None:
                update_bar(run.progress, f"best {run.best_cost:.6g}")
                return
            if not is_placing_cells:
                stack.close()
                update_bar = stack.enter_context(open_progress_bar("cells"))
                is_placing_cells = True
            update_bar(run.cell_progress, "")

        yield show_progress


def check_image_path(path: Path | None, extension: str) -> None:
    """Raise an error unless `path` is None, or is writable and ends in `extension`."""
    from chipplace_env.io.files import check_writable

    if path:
        if path.suffix.lower() != extension:
            raise click.UsageError(f"{path} must end in {extension}")
        check_writable(path)
