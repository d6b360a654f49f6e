"""The `forecast` subcommand."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from docseam.cli import options
from docseam.cli.common import one_thread, require_training
from docseam.errors import UsageError, require_extra
from docseam.runtime.files import replacing

PLOTS = (".png", ".svg", ".pdf")


@click.command()
@click.option("--keywords", type=int, metavar="N", help="Keywords that tell the classes apart.")
@click.option("--classes", type=int, metavar="M", help="Document types.")
@click.option("--ocr-error", type=float, metavar="RATE", help="Share of keywords read wrongly.")
@click.option("--epsilon", default=0.1, help="Type II: a class's allowance for a wrong keyword.")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Of the simulations.")
@click.option(
    "--plot", type=options.FILE, metavar="FILE", help="Draw the paper's nine simulations, or --workspace's curves."
)
@click.option("--workspace", type=options.FOLDER, metavar="DIR", help="Forecast for this workspace's archive.")
@click.option(
    "--pages", type=options.POSITIVE, default=30, metavar="N", help="Workspace: sample pages to scan and read."
)
@click.option(
    "--engine", "engines", multiple=True, metavar="NAME", help="Workspace: an engine to try. [default: those at hand]"
)
@click.option("--compare-counting", is_flag=True, help="Workspace: compare the ways to count words instead.")
@options.as_json
def forecast(
    keywords: int | None,
    classes: int | None,
    ocr_error: float | None,
    epsilon: float,
    seed: int,
    plot: Path | None,
    workspace: Path | None,
    pages: int,
    engines: Sequence[str],
    compare_counting: bool,
    as_json: bool,
) -> None:
    """Forecast what OCR errors cost a classifier: from three numbers, or for a workspace's archive."""
    missing = [keywords, classes, ocr_error].count(None)
    for_archive = bool(workspace or engines or compare_counting) or (missing == 3 and not plot)
    if for_archive and missing < 3:
        raise UsageError("forecast either for a workspace, or with --keywords, --classes and --ocr-error")
    if compare_counting and (engines or plot):
        raise UsageError(
            "--compare-counting uses the workspace's own engine and draws nothing: drop --engine and --plot"
        )
    if missing in (1, 2):
        raise UsageError("give all three of --keywords, --classes and --ocr-error")
    if plot and plot.suffix.lower() not in PLOTS:
        raise UsageError(f"the name after --plot must end in one of {', '.join(PLOTS)}")
    if plot:
        require_extra("train", "matplotlib")
    one_thread()
    if keywords is not None and classes is not None and ocr_error is not None:
        _print_rates(keywords, classes, ocr_error, epsilon, seed, as_json)
    result = _print_archive(workspace or Path(), pages, list(engines), compare_counting, as_json) if for_archive else {}
    if plot:
        from docseam.forecast.plots import archive_figure, simulations_figure

        with replacing(plot) as draft:
            drawn = archive_figure(result) if for_archive else simulations_figure(seed)
            drawn.savefig(draft, format=plot.suffix[1:].lower())


def _print_rates(keywords: int, classes: int, ocr_error: float, epsilon: float, seed: int, as_json: bool) -> None:
    from docseam.forecast.theory import MOST_SIMULATED_CLASSES, simulate, type_1

    rates: dict[str, float | None] = {"type_1": type_1(keywords, classes, ocr_error), "type_2": None, "type_3": None}
    lines = ["The classifier's error rate", f"  type I    one word        {rates['type_1']:.4g}"]
    if classes <= MOST_SIMULATED_CLASSES:
        run = simulate(keywords, classes, ocr_error, epsilon, seed)
        rates.update(type_2=run.type_2, type_3=run.type_3)
        for name, rate in (("II   word and score", run.type_2), ("III  lattice", run.type_3)):
            lines.append(f"  type {name:21}{rate:.4f} ± {run.interval(rate):.4f}")
    else:
        print(f"types II and III are not simulated beyond {MOST_SIMULATED_CLASSES} classes", file=sys.stderr)
    rounded = {name: rate and float(f"{rate:.10g}") for name, rate in rates.items()}
    print(json.dumps(rounded) if as_json else "\n".join(lines))


def _print_archive(root: Path, pages: int, engines: list[str], compare_counting: bool, as_json: bool) -> dict[str, Any]:
    require_training()
    from docseam.runtime.imports import quickly

    with quickly():
        from docseam.forecast.study import Study
        from docseam.forecast.summary import as_text
        from docseam.workspace.paths import Workspace

    study = Study(Workspace(root), pages)
    result, section = study.compare_countings() if compare_counting else study.forecast(engines)
    print(json.dumps(result) if as_json else as_text(section))
    return result
