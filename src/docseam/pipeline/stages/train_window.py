from functools import partial

import pandas as pd

from docseam.files import write_json
from docseam.models.vocabulary import Vocabulary
from docseam.pipeline import data
from docseam.pipeline.params import Params
from docseam.training.calibration import calibrate_on_validation
from docseam.training.networks import WindowNetwork
from docseam.training.vectors import load_vectors
from docseam.training.window import Batches, export_network, fit_network, on_device


def run(params: Params, name: str) -> str:
    corpus, vectors, settings = data.load_corpus(data.AUGMENTED), load_vectors(data.VECTORS), params.window
    pages = on_device(corpus.thumbnails(), vectors)
    batches = {
        use: Batches(pages, windows, corpus.types, int(name[-1]), settings.batch_size)
        for use, windows in pd.read_parquet(data.WINDOWS).groupby("use")
    }
    shape = settings.model_dump(exclude={"max_epochs", "batch_size"})
    build = partial(WindowNetwork, name, vectors.shape[1], len(corpus.types), **shape)
    first, history = fit_network(build, batches["selection"], batches["validation"], settings.max_epochs, params.seed)
    final, _ = fit_network(build, batches["final"], None, history.best_epoch, params.seed)
    folders = dict(data.model_folders(name, corpus, params))
    for network, folder in zip((first, final), folders.values(), strict=True):
        Vocabulary.load(data.VECTORS).save(folder)
        export_network(network, folder)
    write_json(data.MODELS / name / "history.json", history.epochs)
    calibrate_on_validation(folders["selection"], folders["final"], corpus, params.review.precision, params.seed)
    size = sum(weights.numel() for weights in final.parameters())
    return f"{len(batches['selection'].rows)} windows in, {size} parameters out, best after epoch {history.best_epoch}"
