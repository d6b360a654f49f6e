from collections.abc import Mapping

from docseam.corpus.corpus import ORIGINAL
from docseam.models.vocabulary import Counts, Vocabulary, word_counts
from docseam.pages.lexicon import words_in
from docseam.pipeline import data
from docseam.training.vectors import save_vectors, sparse_rows
from docseam.workspace.settings import Params


def run(params: Params) -> str:
    """Weigh the words of every page, and return a line for the log."""
    corpus = data.load_corpus(data.AUGMENTED)
    settings = params.vectorize
    counts: list[Mapping[str, float]]
    if settings.counting == "words":  # these need only the text, which spares parsing each page's lines
        counts = list(map(words_in, corpus.table["text"].to_pylist()))
    else:
        counts = [word_counts(page, settings.counting) for page in corpus.every_page()]
    documents = ([counts[row] for row in corpus.rows[name][ORIGINAL]] for name in corpus.part("train")["id"])
    vocabulary = Vocabulary.fit(documents, settings.words, settings.min_documents, settings.counting)
    vocabulary.save(data.VECTORS)
    save_vectors(sparse_rows(vocabulary.weigh(Counts(counts))), data.VECTORS)
    return f"{len(counts)} pages in, as many vectors of {len(vocabulary)} words out"
