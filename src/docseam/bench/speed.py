"""Times whole `docseam split` commands beside their peers, on the same cores."""

import json
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any

from docseam.bench import learning
from docseam.bench.figures import Figure, Unavailable, figure
from docseam.bench.inputs import DIGITAL, PEERS_DPI, SCANNED, Sample, Supply
from docseam.bench.machine import Run, run_python
from docseam.bench.ocr import read_pictures, spread
from docseam.errors import DocseamError, UsageError
from docseam.models.model import read_card
from docseam.ocr.engine import OcrSettings
from docseam.ocr.tesseract import require_tesseract, run_tesseract
from docseam.pages.page import THUMBNAIL
from docseam.registry.refs import resolve
from docseam.runtime.workers import Workers
from docseam.workspace.paths import Workspace

ROWS = ("tesseract", "rapidocr", "accuracy", "digital", "start", "memory", "retrain")
START_PAGES = 10
PYMUPDF_LOOP = f"""
import sys, pymupdf
for page in pymupdf.open(sys.argv[1]):
    page.get_text("words")
    page.get_pixmap(matrix=pymupdf.Matrix({THUMBNAIL[0]} / page.rect.width, {THUMBNAIL[1]} / page.rect.height))
"""


@dataclass(frozen=True)
class Plan:
    inputs: Sequence[Path]
    workspace: Path
    model: str | None
    f32: bool
    scan_pages: int
    rapidocr_pages: int
    digital_pages: int
    memory_pages: int
    repeats: int
    labelled: Sequence[Path]
    train: Path | None
    train_options: Sequence[str]


def bench_speed(plan: Plan, rows: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Yield the hardware, and then each figure. A row that was named must run; another is skipped if it cannot."""
    for row in set(rows) - set(ROWS):
        raise UsageError(f"{row!r} is no row: choose from {', '.join(ROWS)}")
    with TemporaryDirectory(prefix="docseam-") as scratch, Workers() as workers:
        timer = Timer(plan, Path(scratch), workers)
        for row in dict.fromkeys(rows or ROWS):
            try:
                for found in getattr(timer, row)():
                    yield {"row": row, "status": "ok"} | found
            except Unavailable as reason:
                if rows:
                    raise UsageError(f"the row {row} cannot run: {reason}") from None
                yield {"row": row, "status": "skipped", "reason": str(reason)}


class Timer:
    """A method for each row."""

    def __init__(self, plan: Plan, scratch: Path, workers: Workers) -> None:
        self.plan, self.scratch, self.workers = plan, scratch, workers

    def tesseract(self) -> Iterator[Figure]:
        """Yield the rate of splitting scans, beside that at which Tesseract reads them."""
        try:
            require_tesseract()
        except UsageError as error:
            raise Unavailable(error) from None
        pictures = self._supply.pictures(self._scans.source, range(self.plan.scan_pages))
        cores = min(self.workers.count, len(pictures))
        with ThreadPoolExecutor(cores) as threads:
            seconds = sum(threads.map(_tesseract_seconds, [pictures[first::cores] for first in range(cores)]))
        yield self._scans_against(f"Tesseract only reading them at {PEERS_DPI} dpi", seconds / len(pictures))

    def rapidocr(self) -> Iterator[Figure]:
        """Yield the rates of splitting and of reading scans, beside that at which RapidOCR reads them."""
        sample = spread(range(self.plan.scan_pages), self.plan.rapidocr_pages)
        pictures = self._supply.pictures(self._scans.source, sample)
        own, stock = (_reading_seconds(engine, pictures) for engine in (read_card(self._model).reading.ocr, None))
        yield self._scans_against(f"stock RapidOCR only reading {len(sample):,} of them", stock)
        work, cores = f"OCR alone, every line of those {len(sample):,}", self.workers.count
        yield figure(work, "pages a second", cores / own, "stock RapidOCR", cores / stock)

    def accuracy(self) -> Iterator[Figure]:
        """Yield what glancing costs in accuracy."""
        return learning.accuracy(self.plan.labelled, self._model, self.scratch)

    def digital(self) -> Iterator[Figure]:
        """Yield the time to split digital pages, beside that of a bare loop over them."""
        bundle = self._supply.bundle(DIGITAL, self.plan.digital_pages)
        own, theirs = self._in_turn(bundle, lambda: run_python("-c", PYMUPDF_LOOP, bundle.source.pdf))
        work = f"{bundle.source.pages:,} digital pages"
        yield figure(work, "seconds", own, "a one-process PyMuPDF loop", theirs, **self._scaled(bundle, own))

    def start(self) -> Iterator[Figure]:
        """Yield the time of a small split from a cold start, beside that of importing torch."""
        if not find_spec("torch"):
            raise Unavailable("its peer, torch, is not installed")
        own, theirs = self._in_turn(self._supply.bundle(DIGITAL, START_PAGES), lambda: run_python("-c", "import torch"))
        yield figure(f"{START_PAGES} digital pages from a cold start", "seconds", own, "importing torch", theirs)

    def memory(self) -> Iterator[Figure]:
        """Yield the peak memory on a long file, beside that on a tenth of it."""
        many, few = self.plan.memory_pages, self.plan.memory_pages // 10
        large, small = (self._split(self._supply.bundle(DIGITAL, pages), watch=True) for pages in (many, few))
        for who, key in (("a worker", "worker_bytes"), ("all processes", "total_bytes")):
            own, theirs = (getattr(run, key) / 1e6 for run in (large, small))
            yield figure(f"Peak memory of {who} at {many:,} digital pages", "MB", own, f"{few:,} pages", theirs)
        try:
            scans = self._scans
        except Unavailable:
            return
        own = self._split(scans, watch=True).worker_bytes / 1e6
        work = f"Peak memory of a worker at {scans.source.pages:,} scanned pages"
        yield figure(work, "MB", own, f"{few:,} digital pages", small.worker_bytes / 1e6)

    def retrain(self) -> Iterator[Figure]:
        """Yield the time to retrain, beside that of the first training."""
        return learning.retraining(self.plan.train, self.plan.train_options, self.scratch)

    @cached_property
    def _model(self) -> Path:
        """`split` is given a folder: by name, a model would add the benchmark's bundles to its drift figures."""
        folder = resolve(self.plan.model, Workspace(self.plan.workspace))
        if self.plan.f32:
            card, folder = read_card(folder), Path(shutil.copytree(folder, self.scratch / "f32"))
            replace(card, reading=replace(card.reading, ocr=replace(card.reading.ocr, precision="f32"))).save(folder)
        return folder

    @cached_property
    def _supply(self) -> Supply:
        return Supply(self.plan.inputs, read_card(self._model).reading, self.scratch, self.workers)

    @cached_property
    def _scans(self) -> Sample:
        self._split(self._supply.bundle(SCANNED, 1))  # the OCR networks are tuned once for each machine
        return self._supply.bundle(SCANNED, self.plan.scan_pages)

    @cached_property
    def _scan_seconds(self) -> float:
        return self._split(self._scans).seconds

    def _scans_against(self, peer: str, seconds_a_page: float) -> Figure:
        """The peer's time is one busy core's, so it loses nothing to cores that idle at the end."""
        pages, seconds = self.plan.scan_pages, self._scan_seconds
        theirs, more = self.workers.count / seconds_a_page, self._scaled(self._scans, seconds)
        return figure(f"{pages:,} scanned pages", "pages a second", pages / seconds, peer, theirs, **more)

    def _scaled(self, bundle: Sample, seconds: float) -> dict[str, float]:
        hours = seconds / bundle.source.pages * 1e6 / 3600
        return {
            "distinct_pages": bundle.distinct_pages,
            "hours_a_million_pages": hours,
            "core_hours_a_million_pages": hours * self.workers.count,
        }

    def _in_turn(self, bundle: Sample, peer: Callable[[], Run]) -> tuple[float, float]:
        """Median seconds. Taking turns spreads any disturbance over both."""
        own, theirs = zip(
            *((self._split(bundle).seconds, peer().seconds) for _ in range(self.plan.repeats)), strict=True
        )
        return median(own), median(theirs)

    def _split(self, bundle: Sample, watch: bool = False) -> Run:
        command = "-m", "docseam", "split", bundle.source.pdf, "--model", self._model, "--json"
        with TemporaryDirectory(dir=self.scratch) as out:
            run = run_python(*command, "--out", out, watch=watch)
        if (result := json.loads(run.output))["status"] != "ok":
            raise DocseamError(f"the bundle made of the inputs' pages {result['error']}")
        return run


def _reading_seconds(engine: OcrSettings | None, pictures: Sequence[Path]) -> float:
    """A page's mean time, with a new process on every core."""
    with Workers() as pool:
        return mean(reading.seconds for reading in read_pictures(pool, engine, pictures, False))


def _tesseract_seconds(pictures: Sequence[Path]) -> float:
    """One process for all of them, so that it loads its model only once."""
    listing = pictures[0].with_suffix(".txt")
    listing.write_text("".join(f"{picture}\n" for picture in pictures))
    start = time.perf_counter()
    run_tesseract(str(listing), "--dpi", str(PEERS_DPI))
    return time.perf_counter() - start
