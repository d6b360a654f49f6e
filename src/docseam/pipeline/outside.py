"""Work on sources that leaves the pipeline alone: checking them, and scoring a model on them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import pandas as pd

from docseam.corpus.cache import Cache
from docseam.corpus.corpus import GLANCE, ORIGINAL, Corpus, empty_pages
from docseam.corpus.dedupe import dedupe
from docseam.corpus.ingest import SCHEMA, ingest
from docseam.corpus.partition import extend_ledger, read_ledger
from docseam.corpus.reading import Job, read_versions
from docseam.corpus.sources import list_source
from docseam.errors import CheckFailed
from docseam.evaluation.protocols import THESIS, Examiner, real_bundles
from docseam.evaluation.scores import examine, flattened
from docseam.models.model import load_model
from docseam.pipeline import data
from docseam.pipeline.workspace import Workspace
from docseam.workers import Workers

SAMPLE_PAGES = 40


def validate(sources: Sequence[Path], workspace: Workspace) -> list[dict[str, Any]]:
    """The checks of a training run on the sources together, reading only a sample. A result for each source."""
    from docseam.pipeline.checks import run_checks
    from docseam.pipeline.suites import document_checks

    params = workspace.params_file().checked()
    results, tables = [], []
    with _bench(workspace) as (scratch, cache, workers):
        for source in sources:
            try:
                table, unreadable = ingest(list_source(source), scratch, cache, workers)
                failures = [] if len(table) else ["it holds no readable document"]
            except CheckFailed as error:
                table, unreadable, failures = SCHEMA.empty_table(), [], [str(error)]
            tables.append(found := table.to_pandas())
            counts = {
                "documents": len(found),
                "pages": int(found["pages"].sum()),
                "types": len(set(found["type"]) - {""}),
            }
            results.append(
                {"file": str(source), "status": "", **counts, "unreadable": unreadable, "failures": failures}
            )
        if any(map(len, tables)):
            documents, conflicts = dedupe(pd.concat(tables, ignore_index=True))
            short = documents[documents["pages"] <= max(SAMPLE_PAGES // 4, documents["pages"].min())]
            sample = short[short["pages"].cumsum() - short["pages"] < SAMPLE_PAGES]
            jobs = [Job(row, [ORIGINAL]) for row in sample.itertuples()]
            pages, _ = read_versions(jobs, params.reading, params.seed, cache, workers, "sample")
            types = dict(zip(documents["id"], documents["type"], strict=True))
            ledger = extend_ledger(
                read_ledger(workspace.root / data.LEDGER), types, [], params.partition.shares, params.seed
            )
            site = (workspace.reports / "data_docs" if workspace.private.exists() else Path(mkdtemp())) / "validate"
            failed = run_checks(
                document_checks(documents.merge(ledger, on="id"), empty_pages(pages), params.checks), site
            )
            for result, found in zip(results, tables, strict=True):
                own = tuple(found["origin"])
                mine = (
                    failure._replace(culprits=[name for name in failure.culprits if name.startswith(own)])
                    for failure in failed
                )
                result["failures"] += [
                    str(part) for part, whole in zip(mine, failed, strict=True) if part.culprits or not whole.culprits
                ]
                result["conflicts"] = conflicts.loc[conflicts["origin"].isin(own), "origin"].tolist()
                result["data_docs"] = (site / "index.html").as_uri()
    return [result | {"status": "failed" if result["failures"] else "ok"} for result in results]


def evaluate(sources: Sequence[Path], folder: Path, workspace: Workspace) -> Iterator[dict[str, Any]]:
    """Score a model on each source: on labelled bundles as they are, and on loose documents by the protocols."""
    model, params = load_model(folder), workspace.params_file().checked()
    versions = [ORIGINAL, GLANCE] if model.glances else [ORIGINAL]
    with _bench(workspace) as (scratch, cache, workers):
        for source in sources:
            table, unreadable = ingest(list_source(source), scratch, cache, workers)
            documents = table.to_pandas()
            jobs = [Job(row, versions) for row in documents.drop_duplicates("id").itertuples()]
            pages, unread = read_versions(jobs, model.card.reading, params.seed, cache, workers)
            corpus = Corpus(documents, pages)
            documents = documents[documents["id"].isin(list(corpus.rows))]
            if documents.empty:
                yield {"file": str(source), "status": "refused", "error": "holds no readable document"}
                continue
            examiner = Examiner(model, corpus)
            if bundles := real_bundles(documents):
                outcomes = {THESIS: examiner.on_files(documents, bundles)}
            else:
                outcomes = examine(examiner, dedupe(documents)[0], params.evaluate.sets, params.seed)
            head = {
                "file": str(source),
                "status": "ok",
                "model": model.card.name,
                "documents": len(documents),
            }
            yield head | {"unreadable": unreadable + unread} | flattened(outcomes)


@contextmanager
def _bench(workspace: Workspace) -> Iterator[tuple[Path, Cache, Workers]]:
    """Outside a workspace, nothing of the documents is kept."""
    with TemporaryDirectory(prefix="docseam-") as scratch, Workers() as workers:
        yield (
            Path(scratch),
            workspace.cache if workspace.private.exists() else Cache(Path(scratch, "cache")),
            workers,
        )
