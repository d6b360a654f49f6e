from pathlib import Path

from docseam.pipeline import data
from docseam.runtime.workers import Workers
from docseam.training.stream.examples import Examples
from docseam.training.stream.fit import fit_stream
from docseam.workspace.settings import Params


def run(params: Params, name: str) -> str:
    """Train both fits of `stream` side by side, and return a line for the log."""
    corpus = data.load_corpus()
    with Workers() as workers:
        folders = data.model_folders(name, corpus, params)
        fits = [workers.submit(train, fit, folder, params, pages=len(corpus.table)) for fit, folder in folders]
        pages = max(fit.result() for fit in fits)
    return f"{pages} pages in, with validation and copies; a model of {len(corpus.types)} types out"


def train(fit: str, folder: Path, params: Params) -> int:
    """Return the number of pages that one fit has learnt from."""
    corpus = data.load_corpus(data.RESCANNED, data.AUGMENTED)
    examples = Examples.of(corpus, corpus.part(*data.FITS[fit]))
    fit_stream(examples, params.vectorize.min_documents, params.review.precision, params.seed, folder)
    return len(examples.terms)
