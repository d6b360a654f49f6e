"""Trains `stream` on pages that are already read."""

import numpy as np
import pandas as pd
import pyarrow as pa

from docseam.corpus.corpus import ORIGINAL, Corpus
from docseam.models.model import Card, load_model
from docseam.ocr.engine import OcrSettings
from docseam.pages.page import ReadSettings
from docseam.pages.table import to_table
from docseam.training.stream.examples import Examples
from docseam.training.stream.fit import fit_stream

READING = ReadSettings(30, 150, OcrSettings("ppocr", None, "auto", "db_resnet50", "crnn_mobilenet_v3_small"))


def corpus_of(made):
    """`made` maps each document's name to its type and its pages."""
    rows = [(name, label, name, name, "", 1, len(pages)) for name, (label, pages) in made.items()]
    documents = pd.DataFrame(rows, columns=["id", "type", "group", "cluster", "bundle", "first_page", "pages"])
    table = to_table([page for _, pages in made.values() for page in pages])
    table = table.append_column("document", pa.array(np.repeat(documents["id"], documents["pages"]).tolist()))
    return Corpus(documents, table.append_column("version", pa.repeat(ORIGINAL, len(table))))


def stream_of(corpus, documents, folder):
    Card("stream", corpus.types, READING).save(folder)
    fit_stream(Examples.of(corpus, documents), 3, 0.99, 0, folder)
    return load_model(folder)
