import atexit
import gc
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from docseam.corpus import merge
from docseam.corpus.corpus import Corpus
from docseam.models.vocabulary import Vocabulary
from docseam.ocr.device import tried_gpu, warn_of_gpu
from docseam.pipeline import data
from docseam.runtime.files import digest, file_digest, folder_digest, write_json
from docseam.runtime.processes import die_with_parent
from docseam.training import batches, distortion, networks, window
from docseam.training.basis import Basis
from docseam.training.calibration import calibrate_on_validation
from docseam.training.growth import MOST_GROWTH, grew_little, marks_of
from docseam.training.vectors import load_vectors
from docseam.workspace.paths import PRIVATE
from docseam.workspace.settings import Params


def run(params: Params, name: str) -> str:
    """Return what went in and out, after training on a GPU if there is one that works, and else on the CPU."""
    atexit.register(gc.unfreeze)  # or triton, which torch imports, lists its frozen objects as leaks
    try:
        if gpu := tried_gpu():
            return train(params, name, gpu)
    except RuntimeError as error:
        warn_of_gpu(error)
        # Torch's optimizers call on any card that they can see, so only a process that sees none is safe from it.
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
        with ProcessPoolExecutor(1, get_context("spawn"), die_with_parent) as process:
            return process.submit(train, params, name, "cpu").result()
    return train(params, name, "cpu")


def train(params: Params, name: str, device: str) -> str:
    """Return what went in and out, after training the network on the device and saving it."""
    corpus, windows = data.load_networks_corpus(params), pd.read_parquet(data.WINDOWS)
    pages = batches.on_device(corpus.thumbnails(), load_vectors(data.VECTORS)[: len(corpus.table)], device)
    lessons = window.Lessons(name, pages, windows, corpus.types, params.window.model_dump())
    trained, how = fitted(lessons, corpus, params)
    save(name, trained, corpus, params)
    size = sum(weights.numel() for weights in trained.networks["final"].parameters())
    return f"{(windows['use'] == 'selection').sum()} windows in, {size} parameters out, {how}"


def fitted(lessons: window.Lessons, corpus: Corpus, params: Params) -> tuple[window.Trained, str]:
    """Return the networks, and in a few words how they were made."""
    device, kept = lessons.pages.words.device.type, PRIVATE / "networks" / f"{lessons.name}.safetensors"
    settings = params.model_dump(include={"seed", "augment", "vectorize", "merge", "window"})
    recipe, documents = digest(_code(), settings, corpus.types, device), marks_of(corpus, data.FITS["final"])
    words, basis = list(Vocabulary.load(data.VECTORS).terms), Basis.load(kept)
    if basis and basis.recipe == recipe and grew_little(basis.documents, documents):
        earlier = {fit: lessons.network(weights) for fit, weights in basis.for_words(words).items()}
        if added := len(documents) - len(basis.documents):
            window.go_on(lessons, earlier, added / len(basis.documents) / MOST_GROWTH, params.seed)
        return window.Trained(earlier, basis.histories), f"from an earlier network and {added} more documents"
    trained = window.train_window(lessons, params.seed, checkpoints(lessons.name, params, device))
    weights = {fit: network.state_dict() for fit, network in trained.networks.items()}
    Basis(recipe, documents, words, trained.histories, weights).save(kept)
    return trained, f"best after epoch {window.best_epoch(trained.histories[0])['epoch']}"


def save(name: str, trained: window.Trained, corpus: Corpus, params: Params) -> None:
    folders = dict(data.model_folders(name, corpus, params))
    for fit, folder in folders.items():
        Vocabulary.load(data.VECTORS).save(folder)
        networks.save_network(trained.networks[fit], folder)
    write_json(data.MODELS / name / "history.json", trained.histories[0])
    write_json(data.MODELS / name / "other_seeds.json", trained.histories[1:])
    calibrate_on_validation(folders["selection"], folders["final"], corpus, params.review.precision, params.seed)


def checkpoints(name: str, params: Params, device: str) -> Path:
    """Return a folder for just this data, code and settings, which DVC leaves alone. Stale ones are removed."""
    inputs = [*map(file_digest, (data.PAGES, data.AUGMENTED, data.WINDOWS)), *_code()]
    settings = params.window.model_dump(exclude={"repeats"})
    folder = PRIVATE / "checkpoints" / name / digest(inputs, folder_digest(data.VECTORS), settings, device)[:16]
    for stale in set(folder.parent.glob("*")) - {folder}:
        shutil.rmtree(stale)
    return folder


def _code() -> list[str]:
    return [file_digest(Path(str(module.__file__))) for module in (merge, batches, distortion, networks, window)]
