"""Runs the OCR forecast on a workspace, and keeps the result in its reports and in MLflow."""

from collections.abc import Sequence
from contextlib import chdir
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, get_args, get_type_hints

import pandas as pd

from docseam.corpus.cache import cache_of
from docseam.errors import UsageError
from docseam.evaluation.report import sections
from docseam.forecast.archive import forecast_archive
from docseam.forecast.classifier import CrossValidated, Recipe, typed_pages
from docseam.forecast.counting import compare_countings
from docseam.forecast.scans import OFFICE, POOR, Reading, read_sample, with_good_layer
from docseam.forecast.summary import counting_section, forecast_section
from docseam.ocr.engine import OcrSettings, load_engine
from docseam.pages.page import Page, ReadSettings
from docseam.pipeline import data
from docseam.pipeline.mishaps import alone_in
from docseam.runtime.files import read_json, write_json, write_text
from docseam.runtime.workers import Workers
from docseam.workspace.ownership import Ownership, refuse, study_files
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import params_of

ENGINES = get_args(get_type_hints(OcrSettings)["engine"])
DOWNLOADS = ("doctr",)  # tried only when asked for, as they may fetch their weights
Result = tuple[dict[str, Any], sections.Section]


class Study:
    def __init__(self, workspace: Workspace, sample: int) -> None:
        if not all((workspace.root / path).exists() for path in (data.DOCUMENTS, data.PAGES, data.RESCANNED)):
            raise UsageError(
                f"{workspace.root} has no read pages: run `docseam train`, name another --workspace, "
                "or give --keywords, --classes and --ocr-error"
            )
        self.workspace, self.sample = workspace, sample
        self.params = params = params_of(workspace)
        self.recipe = Recipe(params.vectorize.words, params.vectorize.min_documents, params.svm.c, params.seed)
        self.pages = typed_pages(data.load_corpus(data.RESCANNED, root=workspace.root), params.seed)
        self.poor = [Reading(params.reading, scan) for scan in POOR]

    def forecast(self, engines: Sequence[str] = ()) -> Result:
        """Return the forecast and its section.

        Every engine reads office scans, and the workspace's own also poor ones: whole and at a glance.
        """
        self._require_room("forecast")
        own, *others = (Reading(settings, OFFICE) for settings in self._engines(engines))
        classifier = CrossValidated(self.pages, self.recipe)
        sample = with_good_layer(self.pages, self.workspace.root, self.sample)
        with Workers() as workers:
            read = self._read(sample, [*others, own, *self.poor], workers)
            # Some engines cannot glance, and have read it all already.
            partial = [reading for reading, pages in read.items() if any(page.glanced for page in pages)]
            read = self._read(sample, [reading._replace(whole=True) for reading in partial], workers) | read
        result = forecast_archive(classifier, self.pages, sample, read, self.params.seed)
        values = {key: value for key, value in result.items() if key not in ("curve", "readings")}
        for row in result["readings"]:
            values[f"{row['engine']} {row['budget']} {row['scan']}"] = row
        return self._keep("forecast", result, forecast_section(result), values)

    def compare_countings(self) -> Result:
        """Return how well each way to count words does on poor scans, and the section that says so."""
        self._require_room("counting")
        sample = self.pages.head(self.sample)
        with Workers() as workers:
            poor = {reading.scan: pages for reading, pages in self._read(sample, self.poor, workers).items()}
        result = compare_countings(self.pages, sample, poor, self.recipe)
        values = {row["scan"]: row for row in result["accuracy"]} | {"cpu_ms_a_page": result["cpu_ms_a_page"]}
        return self._keep("counting", result, counting_section(result), values)

    def _require_room(self, name: str) -> None:
        refuse(self.workspace.root, Ownership(self.workspace).foreign(study_files(name)))

    def _engines(self, asked: Sequence[str]) -> list[ReadSettings]:
        own = self.params.reading
        for name in set(asked) - set(ENGINES):
            raise UsageError(f"there is no engine {name!r}: choose from {', '.join(ENGINES)}")
        found = [own]
        for name in ENGINES:
            if name != own.ocr.engine and (name in asked if asked else name not in DOWNLOADS):
                other = replace(own.ocr, engine=name, weights=None)
                try:
                    load_engine(other)
                    found.append(replace(own, ocr=other))
                except UsageError as error:
                    if asked:
                        raise
                    data.say(f"{name} is left out: {error}")
        return found

    def _read(self, sample: pd.DataFrame, readings: Sequence[Reading], workers: Workers) -> dict[Reading, list[Page]]:
        return read_sample(sample, readings, self.workspace.root, self.params.seed, cache_of(self.workspace), workers)

    def _keep(self, name: str, result: dict[str, Any], section: sections.Section, values: dict[str, Any]) -> Result:
        from docseam.registry.client import Registry

        dated = [*section.paragraphs, f"Measured by docseam forecast on {date.today()}: training does not renew it."]
        replace(section, paragraphs=dated).save(name, self.workspace.root / sections.FOLDER)
        files = [self.workspace.root / path for path in study_files(name)[: 2 if section.figure else 1]]
        write_json(files[0], result)
        if section.figure:
            write_text(files[1], section.figure)
        files += self._renewed_report()
        flat = pd.json_normalize({name: values}, sep="/").select_dtypes("number").iloc[0]
        Registry(self.workspace).log_study(name, {key.replace(" ", "_"): value for key, value in flat.items()}, files)
        data.say(f"Saved and logged to MLflow: {', '.join(map(str, files))}")
        return result, section

    def _renewed_report(self) -> list[Path]:
        from docseam.pipeline.stages.report import write_main_page

        try:
            with alone_in(self.workspace), chdir(self.workspace.root):
                gate_failed = read_json(data.PROMOTION).get("gate_failed", False)
                write_main_page(self.params, read_json(data.REGISTERED), gate_failed)
        except UsageError, FileNotFoundError:  # training is under way, or stopped before its report
            data.say("The report will show this once a training run has ended.")
            return []
        return [self.workspace.root / data.REPORT]
