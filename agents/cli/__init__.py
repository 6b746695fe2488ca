"""The `chipplace` command. Subcommands import their dependencies lazily, to keep `--help` fast."""

import sys
import warnings
from pathlib import Path
from typing import Any

import click

from . import design_commands, experiment_commands, place_commands


class _ErrorReportingGroup(click.Group):
    """A command group that prints expected errors as one message, without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        """Run the subcommand of `ctx`, converting expected errors to ClickException."""
        try:
            return super().invoke(ctx)
        except ModuleNotFoundError as error:
            raise click.ClickException(
                f"this command requires the module {error.name}, which is not installed"
            ) from error
        except (ValueError, OSError, MemoryError) as error:
            from chipplace_env.core.errors import ChipplaceError

            is_expected = isinstance(error, ChipplaceError | OSError | MemoryError)
            if isinstance(error, BrokenPipeError) or not is_expected:
                raise
            raise click.ClickException(str(error) or "out of memory") from error


@click.group(cls=_ErrorReportingGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="chipplace")
def main() -> None:
    """Chip macro placement: inspect, place, score, route, train and compare."""
    # `module:name` may refer to a file in the working directory. That directory goes last, so
    # that its files cannot shadow installed modules.
    sys.path.append(str(Path.cwd()))
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"


for _command in (
    design_commands.show_design_info,
    design_commands.score_placement,
    design_commands.route_placement,
    design_commands.fetch_designs,
    place_commands.place_design,
    place_commands.run_demo,
    experiment_commands.train_policy,
    experiment_commands.compare_agents,
    experiment_commands.export_dataset,
):
    main.add_command(_command)
