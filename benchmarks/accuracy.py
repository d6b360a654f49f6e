"""Measures `stream` beside `svm` on documents that they never trained on. docs/results.md holds the figures.

    python benchmarks/accuracy.py WORKSPACE DATA [EXPERIMENT...]

WORKSPACE has been trained on DATA/archive. DATA also holds tobacco800, archive_nl and archive_rare.
"""

import random
import sys
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import pandas as pd
import pyarrow as pa

from docseam.corpus.cache import scratch_in
from docseam.corpus.corpus import AS_FILED, COPY, ORIGINAL, Corpus
from docseam.corpus.ingest import ingest
from docseam.corpus.reading import Wanted, read_versions
from docseam.corpus.sources import list_source
from docseam.evaluation.metrics import Outcome
from docseam.evaluation.protocols import PROTOCOLS, Examiner, real_bundles
from docseam.models.model import GENERAL_FOLDER, UNKNOWN, Calibration, Card, Model, load_model
from docseam.models.vocabulary import Counts, Vocabulary, word_counts
from docseam.pipeline import data
from docseam.runtime.workers import Workers
from docseam.training.stream.examples import Examples
from docseam.training.stream.fit import fit_stream
from docseam.training.svm import fit_svm
from docseam.training.vectors import sparse_rows
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import params_of

FOLDS, SETS = 5, 10
SHOWN = ("split_accuracy", "page_accuracy", "document_accuracy", "flawless_files", "boundary_f1", "panoptic_quality")
WORKSPACE, DATA = Workspace(sys.argv[1]), Path(sys.argv[2])
PARAMS = params_of(WORKSPACE)
SCRATCH = TemporaryDirectory(prefix="docseam-accuracy-")


@cache
def source(name: str) -> Corpus:
    if name in ("archive", "archive and copies"):
        return data.load_corpus(data.RESCANNED, *([] if name == "archive" else [data.AUGMENTED]), root=WORKSPACE.root)
    with scratch_in(WORKSPACE) as (scratch, pages), Workers() as workers:
        documents = ingest(list_source(DATA / name), scratch, pages, workers)[0].to_pandas()
        jobs = [Wanted(row, AS_FILED) for row in documents.drop_duplicates("id").itertuples()]
        table, _ = read_versions(jobs, PARAMS.reading, PARAMS.seed, pages, workers, name)
    return Corpus(documents.assign(cluster=documents["id"]), table)


@cache
def described(*names: str) -> tuple[Corpus, Examples]:
    documents = pd.concat([source(name).documents for name in names], ignore_index=True)
    corpus = Corpus(documents, pa.concat_tables([source(name).table for name in names]))
    return corpus, Examples.of(corpus, documents.drop_duplicates("id"))


def new_folder(name: str, documents: pd.DataFrame) -> Path:
    folder = Path(mkdtemp(dir=SCRATCH.name))
    Card(name, tuple(sorted(set(documents["type"]) - {""})), PARAMS.reading).save(folder)
    return folder


def stream(examples: Examples, documents: pd.DataFrame) -> Model:
    folder, own = (
        new_folder("stream", documents),
        examples.only(examples.documents["id"].isin(documents["id"]).to_numpy()),
    )
    fit_stream(own, PARAMS.vectorize.min_documents, PARAMS.review.precision, PARAMS.seed, folder)
    return load_model(folder)


def svm(corpus: Corpus, documents: pd.DataFrame) -> Model:
    folder, counts = new_folder("svm", documents), [word_counts(page) for page in corpus.every_page()]
    pages = ([counts[row] for row in corpus.rows[name][ORIGINAL]] for name in documents["id"])
    vocabulary = Vocabulary.fit(pages, PARAMS.vectorize.words, PARAMS.vectorize.min_documents)
    vocabulary.save(folder)
    vectors = sparse_rows(vocabulary.weigh(Counts(counts)))
    fit_svm(Corpus(documents, corpus.table), documents, vectors, PARAMS.svm.c, PARAMS.seed, folder)
    return load_model(folder)


def reading_everything(model: Model) -> Model:
    model = copy(model)
    model.glances = False
    return model


def folds(documents: pd.DataFrame, unit: str = "cluster") -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Training and test documents. Near-duplicates, or a bundle's documents, stay together."""
    units = documents.sample(frac=1, random_state=0).drop_duplicates(unit).sort_values("type", kind="stable")[unit]
    fold = documents[unit].map(dict(zip(units, np.arange(len(units)) % FOLDS, strict=True)))
    for number in range(FOLDS):
        test = documents[fold == number]
        yield documents[~documents["id"].isin(test["id"])], test


def show(title: str, outcomes: Sequence[Outcome]) -> None:
    """Pooled, each score with the half width of its 95% interval."""
    truths = [
        truth._replace(units=truth.units + number * 10**6)
        for number, own in enumerate(outcomes)
        for truth in own.truths
    ]
    pooled = Outcome(truths, [verdict for own in outcomes for verdict in own.verdicts], Calibration())
    files = pooled.files.dropna(axis=1, how="all")
    cells = [f"{name} {files[name].mean():.1%} ± {pooled.interval(files[name]):.1%}" for name in SHOWN if name in files]
    unflagged = np.concatenate([own.unflagged for own in outcomes])
    confidence = np.concatenate([own.calibration(own.evidence) for own in outcomes])
    gap = np.abs(np.bincount((confidence * 10).astype(int), confidence - pooled.right)).sum() / len(confidence)
    unknown = np.concatenate([verdict.page_types for verdict in pooled.verdicts]) == UNKNOWN
    new = np.concatenate([np.repeat(truth.types, truth.lengths) for truth in truths]) == UNKNOWN
    kinds = {"trained": ~new, "untrained": new}
    cells += [f"pages of {name} types unknown {unknown[own].mean():.1%}" for name, own in kinds.items() if own.any()]
    cells += [f"unflagged {unflagged.mean():.1%}", f"{pooled.right[unflagged].sum()} of {unflagged.sum()} right"]
    print(f"{title}: {', '.join(cells)}, calibration error {gap:.1%}", flush=True)


def by_protocols(title: str, corpus: Corpus, fitted: Iterable[tuple[Model, pd.DataFrame]], sets: int = SETS) -> None:
    examiners = [(Examiner(model, corpus), test) for model, test in fitted]
    for name, protocol in PROTOCOLS.items():
        outcomes = [own for examiner, test in examiners if (own := examiner.by_protocol(test, protocol, sets, 1))]
        if outcomes:
            show(f"{title}, {name}", outcomes)


def five_folds(title: str, name: str) -> None:
    corpus, examples = described(name)
    by_protocols(title, corpus, ((stream(examples, train), test) for train, test in folds(corpus.documents)))


def on_real_bundles(title: str, corpus: Corpus, fitted: Sequence[tuple[Model, pd.DataFrame]]) -> None:
    for way, changed in ((title, copy), ("  reading everything", reading_everything)):
        show(way, [Examiner(changed(model), corpus).on_files(test, real_bundles(test)) for model, test in fitted])


def archive() -> None:
    five_folds("stream", "archive")


def baseline() -> None:
    corpus = source("archive")
    by_protocols("svm", corpus, ((svm(corpus, train), test) for train, test in folds(corpus.documents)))


def copies() -> None:
    """Only the training partition has augmented copies."""
    corpus, examples = described("archive and copies")
    fitted = [(stream(examples, train), test) for train, test in folds(corpus.documents)]
    by_protocols(f"stream with each {COPY}", corpus, fitted)
    by_protocols("the same, reading everything", corpus, ((reading_everything(model), test) for model, test in fitted))


def dutch() -> None:
    five_folds("archive_nl", "archive_nl")


def few() -> None:
    corpus, examples = described("archive")
    fitted = (
        (stream(examples, train.groupby("type").sample(5, random_state=0)), test)
        for train, test in folds(corpus.documents)
    )
    by_protocols("five documents a type", corpus, fitted)


def strangers() -> None:
    """A fifth of the types at a time is left out of training, and tested among known documents."""
    corpus, examples = described("archive")
    types, fitted = random.Random(0).sample(corpus.types, len(corpus.types)), []
    for number, (train, test) in enumerate(folds(corpus.documents)):
        model = stream(examples, train[~train["type"].isin(types[number::FOLDS])])
        fitted.append((model, test))
    by_protocols("with untrained types", corpus, fitted)
    for title, name in (("untrained types", "archive"), ("archive_rare", "archive_rare")):
        outcomes = []
        for model, _ in fitted:
            documents = source(name).documents
            documents = documents[~documents["type"].isin(model.card.types)]
            outcomes.append(Examiner(model, source(name)).on_files(documents, [[at] for at in range(len(documents))]))
        show(f"{title}, each alone", outcomes)


def issuers() -> None:
    """Each type is tested on issuers from which it has no training document. Types with one issuer are not tested."""
    corpus, examples = described("archive")
    documents = corpus.documents.assign(issuer=corpus.documents["type"] + "/" + corpus.documents["group"])
    alone = documents.groupby("type")["group"].transform("nunique") == 1
    parts = folds(documents[~alone], "issuer")
    fitted = ((stream(examples, pd.concat([train, documents[alone]])), test) for train, test in parts)
    by_protocols("new issuers", corpus, fitted)


def real() -> None:
    """`general` has learnt from `bundles` and `offices`, so its own command gives its scores on those."""
    corpus, examples = described("archive")
    models = {"general": load_model(GENERAL_FOLDER), "stream": stream(examples, corpus.documents)}
    streams = source("tobacco800")
    for name, model in models.items():
        on_real_bundles(f"{name}, tobacco800", streams, [(model, streams.documents)])


def tobacco() -> None:
    corpus, examples = described("tobacco800")
    fitted = [(stream(examples, train), test) for train, test in folds(corpus.documents, "bundle")]
    on_real_bundles("trained on tobacco800", corpus, fitted)


EXPERIMENTS = (archive, baseline, real, tobacco, strangers, issuers, few, dutch, copies)

if __name__ == "__main__":
    for experiment in EXPERIMENTS:
        if experiment.__name__ in sys.argv[3:] or len(sys.argv) == 3:
            experiment()
