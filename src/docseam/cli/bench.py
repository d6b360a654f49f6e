"""`docseam bench`: docseam beside its peers."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from docseam.cli import options
from docseam.cli.common import Line, report, require_training

_as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print a JSON line for the hardware, then one for each result."
)
_count = partial(click.option, type=options.POSITIVE, metavar="N")
SCORES = {"recall": "recall", "precision": "precision", "position_free_recall": "position-free recall"}


@click.group()
def bench() -> None:
    """Measure docseam beside its peers, on your own files."""


@bench.command(epilog="A FOLDER is laid out as FUNSD, CORD or SROIE is.")
@click.argument("folders", nargs=-1, required=True, type=options.PATH, metavar="FOLDER...")
@click.option(
    "--engines",
    metavar="NAME,...",
    help="ppocr, ppocr:f32, tesseract, rapidocr, doctr or doctr:DETECTOR+RECOGNISER. [default: all available]",
)
@click.option("--weights", type=options.EXISTING_FOLDER, metavar="DIR", help="A folder with docTR's weights.")
@_count("--sample", help="Read only so many pages, evenly spaced.")
@click.option("--min-confidence", type=options.Amount(0, 1), default=0, help="Leave out less certain words.")
@options.workers
@_as_json
def ocr(
    folders: Sequence[Path],
    engines: str | None,
    weights: Path | None,
    sample: int | None,
    min_confidence: float,
    workers: int | None,
    as_json: bool,
) -> None:
    """Score and time OCR engines on labelled pictures."""
    from docseam.bench.ocr import bench_ocr

    def describe(line: Line) -> str:
        if line["status"] == "skipped":
            return "{engine}: skipped; {reason}".format(**line)
        scores = (
            f"{title} {100 * line[key]:.1f} ± {100 * line[f'{key}_sd']:.1f}"
            for key, title in SCORES.items()
            if key in line
        )
        return (
            "{engine} on {folder} ({pages} pages, {device})\n  {}\n"
            "  a page: {seconds:.2f} ± {seconds_sd:.2f} s, {cpu_seconds:.2f} CPU s"
        ).format(", ".join(scores), **line)

    _report_hardware(as_json)
    report(bench_ocr(folders, _listed(engines), weights, sample, min_confidence, workers), as_json, describe)


@bench.command(epilog="An INPUT is a file or a folder whose pages make the bundles.")
@click.argument("inputs", nargs=-1, type=options.PATH, metavar="[INPUT]...")
@options.workspace
@options.model
@click.option(
    "--rows",
    metavar="NAME,...",
    help="tesseract, rapidocr, accuracy, digital, start, memory or retrain. [default: all that can run]",
)
@click.option("--f32", is_flag=True, help="Read as a processor without bf16 and int8 does.")
@_count("--scan-pages", default=300, help="Scanned pages, for tesseract and rapidocr.")
@_count("--rapidocr-pages", default=30, help="How many of those RapidOCR reads.")
@_count("--digital-pages", default=2000, help="Pages for digital.")
@_count(
    "--memory-pages", type=click.IntRange(min=10), default=10_000, help="Pages for memory, against a tenth of them."
)
@_count("--repeats", default=3, help="Runs of digital and start; the median counts.")
@click.option(
    "--labelled", type=options.EXISTING_FOLDER, multiple=True, metavar="SOURCE", help="Unseen documents, for accuracy."
)
@click.option("--train", type=options.EXISTING_FOLDER, metavar="SOURCE", help="A subfolder for each type, for retrain.")
@click.option("--models", metavar="NAME,...", help="The models that retrain trains.")
@click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="A setting for retrain.")
@_as_json
def speed(
    inputs: Sequence[Path],
    workspace: Path,
    model: str | None,
    rows: str | None,
    f32: bool,
    scan_pages: int,
    rapidocr_pages: int,
    digital_pages: int,
    memory_pages: int,
    repeats: int,
    labelled: Sequence[Path],
    train: Path | None,
    models: str | None,
    assignments: Sequence[str],
    as_json: bool,
) -> None:
    """Time whole commands beside their peers, on every core."""
    from docseam.bench.speed import Plan, bench_speed

    if labelled or train:
        require_training()
    training = [*([f"--models={models}"] if models else []), *(f"--set={pair}" for pair in assignments)]
    sizes = scan_pages, rapidocr_pages, digital_pages, memory_pages, repeats
    plan = Plan(list(inputs), workspace, model, f32, *sizes, list(labelled), train, training)
    _report_hardware(as_json)
    report(bench_speed(plan, _listed(rows)), as_json, _describe_speed)


def _describe_speed(line: Line) -> str:
    if line["status"] == "skipped":
        return "{row}: skipped; {reason}".format(**line)
    text = "{work}\n  {docseam:,.2f} {unit}, against {peer:,.2f} for {peer_name}"
    if "points" in line:
        text += ": {points:+.2f} points"
    elif line["ratio"] is not None:
        text += ": {ratio:.2f}×"
    if "distinct_pages" in line:
        text += "\n  {distinct_pages:,} distinct pages; a million would take {hours_a_million_pages:,.1f} hours here"
        text += ", or {core_hours_a_million_pages:,.1f} core hours"
    return text.format(**line)


def _report_hardware(as_json: bool) -> None:
    from docseam.bench.machine import hardware

    def describe(line: Line) -> str:
        return "{processor}, {cores} cores, {memory_gb} GB, {}".format(line["gpu"] or "no GPU", **line)

    report([{"row": "hardware", "status": "ok"} | hardware()], as_json, describe)


def _listed(names: str | None) -> list[str]:
    return (names or "").replace(",", " ").split()
