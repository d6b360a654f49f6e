"""`docseam bench`: docseam beside its peers."""

from pathlib import Path
from typing import Annotated

import typer

from docseam.cli.common import Line, ModelOption, WorkersOption, WorkspaceOption, report, require_training

app = typer.Typer(help="Measure docseam beside its peers, on your own files.", no_args_is_help=True)
AsJson = Annotated[bool, typer.Option("--json", help="Print a JSON line for the hardware, then one for each result.")]
SCORES = {"recall": "recall", "precision": "precision", "position_free_recall": "position-free recall"}


@app.command()
def ocr(
    folders: Annotated[list[Path], typer.Argument(metavar="FOLDER...", help="Laid out as FUNSD, CORD or SROIE is.")],
    engines: Annotated[
        str,
        typer.Option(
            metavar="NAME,...",
            help="ppocr, ppocr:f32, tesseract, rapidocr, doctr or doctr:DETECTOR+RECOGNISER. [default: all available]",
            show_default=False,
        ),
    ] = "",
    weights: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder with docTR's weights.", exists=True, file_okay=False)
    ] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Read only so many pages, evenly spaced.")] = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="Leave out less certain words.")] = 0,
    workers: WorkersOption = None,
    as_json: AsJson = False,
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


@app.command()
def speed(
    inputs: Annotated[
        list[Path] | None, typer.Argument(metavar="INPUT...", help="Files or folders whose pages make the bundles.")
    ] = None,
    workspace: WorkspaceOption = Path(),
    model: ModelOption = None,
    rows: Annotated[
        str,
        typer.Option(
            metavar="NAME,...",
            help="tesseract, rapidocr, accuracy, digital, start, memory or retrain. [default: all that can run]",
            show_default=False,
        ),
    ] = "",
    f32: Annotated[bool, typer.Option("--f32", help="Read as a processor without bf16 and int8 does.")] = False,
    scan_pages: Annotated[int, typer.Option(min=1, help="Scanned pages, for tesseract and rapidocr.")] = 300,
    rapidocr_pages: Annotated[int, typer.Option(min=1, help="How many of those RapidOCR reads.")] = 30,
    digital_pages: Annotated[int, typer.Option(min=1, help="Pages for digital.")] = 2000,
    memory_pages: Annotated[int, typer.Option(min=10, help="Pages for memory, against a tenth of them.")] = 10_000,
    repeats: Annotated[int, typer.Option(min=1, help="Runs of digital and start; the median counts.")] = 3,
    labelled: Annotated[
        list[Path] | None,
        typer.Option(metavar="SOURCE", help="Unseen documents, for accuracy.", exists=True, file_okay=False),
    ] = None,
    train: Annotated[
        Path | None,
        typer.Option(metavar="SOURCE", help="A subfolder for each type, for retrain.", exists=True, file_okay=False),
    ] = None,
    models: Annotated[str | None, typer.Option(metavar="NAME,...", help="The models that retrain trains.")] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting for retrain.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Time whole commands beside their peers, on every core."""
    from docseam.bench.speed import Plan, bench_speed

    if labelled or train:
        require_training()
    options = [*([f"--models={models}"] if models else []), *(f"--set={pair}" for pair in assignments or [])]
    sizes = scan_pages, rapidocr_pages, digital_pages, memory_pages, repeats
    plan = Plan(inputs or [], workspace, model, f32, *sizes, labelled or [], train, options)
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


def _listed(names: str) -> list[str]:
    return names.replace(",", " ").split()
