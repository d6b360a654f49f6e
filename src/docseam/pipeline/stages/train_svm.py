from docseam.models.vocabulary import Vocabulary
from docseam.pipeline import data
from docseam.training.calibration import calibrate_on_validation
from docseam.training.svm import fit_svm
from docseam.training.vectors import load_vectors
from docseam.workspace.settings import Params


def run(params: Params, name: str) -> str:
    """Train both fits of `svm`, and return a line for the log."""
    corpus, vectors = data.load_corpus(data.AUGMENTED), load_vectors(data.VECTORS)
    folders, pages = dict(data.model_folders(name, corpus, params)), {}
    for fit, folder in folders.items():
        Vocabulary.load(data.VECTORS).save(folder)
        pages[fit] = fit_svm(corpus, corpus.part(*data.FITS[fit]), vectors, params.svm.c, params.seed, folder)
    calibrate_on_validation(folders["selection"], folders["final"], corpus, params.review.precision, params.seed)
    return f"{pages['selection']} pages in ({pages['final']} with validation), a model of {len(corpus.types)} types out"
