"""The list of subcommands."""

import signal
from typing import Any

import click

from docseam.cli import bench, demo, forecast, registry, serve, splitting, training

COMMANDS = [
    demo.demo,
    training.train,
    training.validate,
    training.evaluate,
    splitting.split,
    splitting.read,
    splitting.export,
    serve.serve,
    registry.versions,
    registry.promote,
    registry.rollback,
    registry.ui,
    forecast.forecast,
    bench.bench,
]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Click would exit with 1, which means a failed check
            ctx.exit(128 + signal.SIGINT)


@click.group(cls=_Commands, commands=COMMANDS, context_settings={"show_default": True})
@click.version_option(package_name="docseam", message="docseam %(version)s", help="Print the version.")
def app() -> None:
    """Cut any bundle into its documents, and learn an archive's types to name them."""
