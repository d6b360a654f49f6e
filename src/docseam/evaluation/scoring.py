"""`docseam evaluate`: scores a model on labelled sources, and leaves the pipeline alone."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from docseam.corpus.cache import scratch_in
from docseam.corpus.corpus import AS_FILED, ORIGINAL, Corpus
from docseam.corpus.dedupe import dedupe
from docseam.corpus.ingest import ingest
from docseam.corpus.naming import new_name, renamed
from docseam.corpus.reading import Wanted, read_versions
from docseam.corpus.sources import list_source, unlabelled
from docseam.errors import CheckFailed
from docseam.evaluation.protocols import THESIS, Examiner, real_bundles
from docseam.evaluation.scores import examine, flattened
from docseam.models.model import load_model
from docseam.runtime.workers import Workers
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import params_of


def evaluate(
    sources: Sequence[Path], folder: Path, workspace: Workspace, read_everything: bool = False
) -> Iterator[dict[str, Any]]:
    """Yield a model's scores on each source: on labelled bundles as they are, and else by the protocols."""
    model, params = load_model(folder), params_of(workspace)
    model.glances = model.glances and not read_everything
    versions = AS_FILED if model.glances else (ORIGINAL,)
    with scratch_in(workspace) as (scratch, cache), Workers() as workers:
        for source in sources:
            try:
                items = list_source(source)
                table, unreadable = ingest(items, scratch, cache, workers)
            except CheckFailed as error:  # in its labels; the other sources go on
                yield {"file": str(source), "status": "failed", "failures": [str(error)]}
                continue
            documents = renamed(table.to_pandas(), params.rename)
            jobs = [Wanted(row, versions) for row in documents.drop_duplicates("id").itertuples()]
            pages, unread = read_versions(jobs, model.card.reading, params.seed, cache, workers)
            corpus = Corpus(documents, pages)
            documents = documents[documents["id"].isin(list(corpus.rows))]
            if documents.empty:
                yield {"file": str(source), "status": "refused", "error": "holds no readable document"}
                continue
            # A model that was trained before a rename still has the old name.
            older = set(model.card.types) - set(params.rename.values())
            examiner = Examiner(model, corpus, {kind: new_name(kind, params.rename) for kind in older})
            if bundles := real_bundles(documents):
                loose = [[row] for row, bundle in enumerate(documents["bundle"]) if not bundle]
                outcomes = {THESIS: examiner.on_files(documents, bundles + loose)}
            else:
                outcomes = examine(examiner, dedupe(documents)[0], params.evaluate.sets, params.seed)
            head = {
                "file": str(source),
                "status": "ok",
                "model": model.card.name,
                "documents": len(documents),
            }
            yield head | {"unreadable": unreadable + unread, "unused": unlabelled(source, items)} | flattened(outcomes)
