from docseam.pipeline import data
from docseam.training.stream.examples import Examples
from docseam.training.stream.fit import fit_stream
from docseam.workspace.settings import Params


def run(params: Params, name: str) -> str:
    """Train both fits of `stream`, and return a line for the log."""
    corpus = data.load_corpus(data.RESCANNED, data.AUGMENTED)
    examples = Examples.of(corpus, corpus.part(*data.FITS["final"]))
    for fit, folder in data.model_folders(name, corpus, params):
        own = examples.only(examples.documents["partition"].isin(data.FITS[fit]).to_numpy())
        fit_stream(own, params.vectorize.min_documents, params.review.precision, params.seed, folder)
    return f"{len(examples.terms)} pages in, with validation and copies; a model of {len(corpus.types)} types out"
