"""The list of subcommands."""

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


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrder, commands=COMMANDS, context_settings={"show_default": True})
@click.version_option(package_name="docseam", message="docseam %(version)s", help="Print the version.")
def app() -> None:
    """Cut any bundle into its documents, and learn an archive's types to name them."""
