"""`docseam validate`: a training run's checks on sources, without the training."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import pandas as pd

from docseam.checks.running import Check, run_checks
from docseam.checks.suites import document_checks
from docseam.corpus.cache import Cache, scratch_in
from docseam.corpus.corpus import ORIGINAL, empty_pages
from docseam.corpus.dedupe import dedupe
from docseam.corpus.ingest import ingest
from docseam.corpus.partition import extend_ledger, read_ledger
from docseam.corpus.reading import Wanted, read_versions
from docseam.corpus.sources import list_source
from docseam.errors import CheckFailed
from docseam.runtime.workers import Workers
from docseam.workspace.paths import LEDGER, REVIEWED, Workspace
from docseam.workspace.settings import Params, params_of

SAMPLE_PAGES = 40
Line = dict[str, Any]


def validate(sources: Sequence[Path], workspace: Workspace) -> list[Line]:
    """The sources are checked together, as they would be trained on. Each gets the failures that concern it."""
    params, found = params_of(workspace), []
    with scratch_in(workspace) as (scratch, cache), Workers() as workers:
        for source in sources:
            line, documents = _ingested(source, scratch, cache, workers)
            found.append((line, documents.assign(reviewed=source.resolve() == workspace.root / REVIEWED)))
        readable = [(line, documents) for line, documents in found if len(documents)]
        if readable:
            unique, conflicts = dedupe(pd.concat([documents for _, documents in readable], ignore_index=True))
            checks = _checks(unique, workspace, params, cache, workers)
            _report(checks, readable, conflicts, workspace)
    return [line | {"status": "failed" if line["failures"] else "ok"} for line, _ in found]


def _ingested(source: Path, scratch: Path, cache: Cache, workers: Workers) -> tuple[Line, pd.DataFrame]:
    try:
        items, failure = list_source(source), "it holds no readable document"
        table, unreadable = ingest(items, scratch, cache, workers)
    except CheckFailed as error:
        (table, unreadable), failure = ingest([], scratch, cache, workers), str(error)
    documents = table.to_pandas()
    line = {
        "file": str(source),
        "status": "",
        "documents": len(documents),
        "pages": int(documents["pages"].sum()),
        "types": len(set(documents["type"]) - {""}),
        "unreadable": unreadable,
        "conflicts": [],
        "failures": [] if len(documents) else [failure],
    }
    return line, documents


def _checks(
    documents: pd.DataFrame, workspace: Workspace, params: Params, cache: Cache, workers: Workers
) -> list[Check]:
    """Only a sample is read, so near-duplicates that are not in the ledger yet go unnoticed."""
    short = documents[documents["pages"] <= max(SAMPLE_PAGES // 4, documents["pages"].min())]
    sample = short[short["pages"].cumsum() - short["pages"] < SAMPLE_PAGES]
    jobs = [Wanted(row, [ORIGINAL]) for row in sample.itertuples()]
    pages, _ = read_versions(jobs, params.reading, params.seed, cache, workers, "sample")
    types = dict(zip(documents["id"], documents["type"], strict=True))
    ledger = extend_ledger(read_ledger(workspace.root / LEDGER), types, [], params.partition.shares, params.seed)
    return document_checks(documents.merge(ledger, on="id"), empty_pages(pages), params.checks)


def _report(
    checks: list[Check], sources: list[tuple[Line, pd.DataFrame]], conflicts: pd.DataFrame, workspace: Workspace
) -> None:
    kept = workspace.private.exists()
    site = (workspace.reports / "data_docs" if kept else Path(mkdtemp(prefix="docseam-"))) / "validate"
    failures = run_checks(checks, site)
    everyone = tuple(origin for _, documents in sources for origin in documents["origin"])
    for line, documents in sources:
        own = tuple(documents["origin"])
        for failure in failures:
            if mine := [name for name in failure.culprits if name.startswith(own)]:
                line["failures"].append(str(failure._replace(culprits=mine)))
            elif not any(name.startswith(everyone) for name in failure.culprits):  # no document's fault
                line["failures"].append(str(failure))
        line["conflicts"] = conflicts.loc[conflicts["origin"].isin(own), "origin"].tolist()
        if kept or failures:
            line["data_docs"] = (site / "index.html").as_uri()
    if not kept and not failures:
        shutil.rmtree(site.parent)
