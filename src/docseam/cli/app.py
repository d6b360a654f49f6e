"""The list of subcommands."""

import typer

from docseam.cli import bench, demo, forecast, registry, serve, splitting, training

app = typer.Typer(
    help="Learn an archive's document types, then cut any bundle into its documents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, which hold page text
    rich_markup_mode=None,
)
app.command()(demo.demo)
app.command()(training.train)
app.command()(training.validate)
app.command()(training.evaluate)
app.command()(splitting.split)
app.command()(splitting.read)
app.command()(splitting.export)
app.command()(serve.serve)
app.command()(registry.versions)
app.command()(registry.rollback)
app.command()(registry.ui)
app.command()(forecast.forecast)
app.add_typer(bench.app, name="bench")
