"""`docseam validate`: a training run's checks on sources, without the training."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import pandas as pd

from docseam.checks.running import Check, run_checks
from docseam.checks.suites import document_checks, small_types
from docseam.corpus.cache import Cache, scratch_in
from docseam.corpus.corpus import ORIGINAL, empty_pages
from docseam.corpus.dedupe import dedupe
from docseam.corpus.ingest import ingest
from docseam.corpus.ledger import identified, read_ledger
from docseam.corpus.naming import renamed
from docseam.corpus.partition import extend_ledger
from docseam.corpus.reading import Wanted, read_versions
from docseam.corpus.sources import list_source, unlabelled
from docseam.errors import CheckFailed
from docseam.runtime.workers import Workers
from docseam.workspace.paths import LEDGER, Workspace
from docseam.workspace.settings import Params, params_of

SAMPLE_PAGES = 40
Line = dict[str, Any]


def validate(sources: Sequence[Path], workspace: Workspace) -> list[Line]:
    """Return a line for each source, with the failures that concern it. They are checked together, as in training."""
    params, ledger = params_of(workspace), read_ledger(workspace.root / LEDGER)
    with scratch_in(workspace) as (scratch, cache), Workers() as workers:
        found = [_ingested(source, params, scratch, cache, workers) for source in sources]
        readable = [(line, documents) for line, documents in found if len(documents)]
        if readable:
            every = pd.concat([documents for _, documents in readable], ignore_index=True)
            unique, conflicts = dedupe(identified(every, ledger))
            placed = _placed(unique, ledger, params)
            for line, documents in readable:
                own = placed["type"].str.casefold().isin(documents["type"].str.casefold())
                line["small_types"] = small_types(placed[own], params.checks)
            checks = document_checks(placed, _sample(placed, params, cache, workers), params.checks)
            _report(checks, readable, conflicts, workspace)
    return [line | {"status": "failed" if line["failures"] else "ok"} for line, _ in found]


def _ingested(source: Path, params: Params, scratch: Path, cache: Cache, workers: Workers) -> tuple[Line, pd.DataFrame]:
    unused = []
    try:
        items, failure = list_source(source), "it holds no readable document"
        unused = unlabelled(source, items)
        table, unreadable = ingest(items, scratch, cache, workers)
    except CheckFailed as error:
        (table, unreadable), failure = ingest([], scratch, cache, workers), str(error)
    documents = renamed(table.to_pandas(), params.rename)
    line = {
        "file": str(source),
        "status": "",
        "documents": len(documents),
        "pages": int(documents["pages"].sum()),
        "types": len(set(documents["type"]) - {""}),
        "unreadable": unreadable,
        "unused": unused,
        "conflicts": [],
        "small_types": [],
        "failures": [] if len(documents) else [failure],
    }
    return line, documents


def _placed(documents: pd.DataFrame, ledger: pd.DataFrame, params: Params) -> pd.DataFrame:
    """Only a sample is read, so near-duplicates that are not in the ledger yet go unnoticed."""
    types = dict(zip(documents["id"], documents["type"], strict=True))
    ledger = extend_ledger(ledger, types, [], params.partition.shares, params.seed)
    return documents.merge(ledger.drop(columns="marks"), on="id")


def _sample(documents: pd.DataFrame, params: Params, cache: Cache, workers: Workers) -> pd.DataFrame:
    short = documents[documents["pages"] <= max(SAMPLE_PAGES // 4, documents["pages"].min())]
    sample = short[short["pages"].cumsum() - short["pages"] < SAMPLE_PAGES]
    jobs = [Wanted(row, [ORIGINAL]) for row in sample.itertuples()]
    pages, _ = read_versions(jobs, params.reading, params.seed, cache, workers, "sample")
    return empty_pages(pages)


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
