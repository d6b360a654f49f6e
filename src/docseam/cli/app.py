"""The list of subcommands."""

from typing import Annotated

import typer

from docseam.cli import bench, demo, forecast, registry, serve, splitting, training

app = typer.Typer(
    help="Cut any bundle into its documents, and learn an archive's types to name them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, which hold page text
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"docseam {version('docseam')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


app.command()(demo.demo)
app.command()(training.train)
app.command()(training.validate)
app.command()(training.evaluate)
app.command()(splitting.split)
app.command()(splitting.read)
app.command()(splitting.export)
app.command()(serve.serve)
app.command()(registry.versions)
app.command()(registry.promote)
app.command()(registry.rollback)
app.command()(registry.ui)
app.command()(forecast.forecast)
app.add_typer(bench.app, name="bench")
