from functools import cache
from pathlib import Path

from docseam.corpus.cache import cache_of
from docseam.corpus.corpus import Corpus
from docseam.evaluation.describing import description_table
from docseam.models.model import GENERAL_FOLDER, read_card
from docseam.pipeline import data
from docseam.runtime.files import code_digest, digest, folder_digest
from docseam.runtime.workers import Workers
from docseam.training.growth import marks_of
from docseam.training.stream.basis import Basis, kinds_of
from docseam.training.stream.examples import Examples, taught_versions
from docseam.training.stream.renewal import renew_stream
from docseam.workspace.paths import PRIVATE, Workspace
from docseam.workspace.settings import Params


def run(params: Params, name: str) -> str:
    """Train both fits of `stream` side by side, and return a line for the log."""
    read = data.load_corpus()
    documents, pages = read.part(*data.FITS["final"])["id"].tolist(), len(read.table)
    with Workers() as workers:
        shares = (documents[first :: workers.count] for first in range(workers.count))
        for share in [workers.submit(describe, share, pages=pages) for share in shares if share]:
            share.result()
        folders = data.model_folders(name, read, params)
        fits = {fit: workers.submit(train, fit, folder, params, pages=pages) for fit, folder in folders}
        lines = {fit: started.result() for fit, started in fits.items()}
    return lines["final"]


@cache
def corpus() -> Corpus:
    """Return the corpus with every version, which is loaded once a process."""
    return data.load_corpus(data.RESCANNED, data.AUGMENTED)


def describe(documents: list[str]) -> None:
    """Put the documents' descriptions into the cache, where both fits find them."""
    kept = cache_of(Workspace())
    for name in documents:
        for version in taught_versions(corpus(), name):
            description_table(corpus(), name, version, kept)


def train(fit: str, folder: Path, params: Params) -> str:
    """Return what went in and out of one fit."""
    documents, kept = corpus().part(*data.FITS[fit]), PRIVATE / "networks" / "stream" / fit
    examples = Examples.of(corpus(), documents, cache_of(Workspace()))
    settings = params.model_dump(include={"seed", "rescan", "augment", "vectorize", "review"})
    recipe = digest(code_digest("models", "training"), folder_digest(GENERAL_FOLDER), settings, read_card(folder))
    basis = Basis(recipe, marks_of(corpus(), data.FITS[fit]), kinds_of(documents))
    if earlier := basis.earlier_model(kept):
        renew_stream(examples, params.vectorize.min_documents, earlier, params.seed, folder)
    else:
        from docseam.training.stream.fit import fit_stream  # its libraries are slow to import

        fit_stream(examples, params.vectorize.min_documents, params.review.precision, params.seed, folder)
        basis.keep(folder, kept)
    counts = f"{len(examples.terms)} pages in, with validation and copies; a model of {len(corpus().types)} types out"
    return counts + (", with its earlier cut scorers" if earlier else "")
