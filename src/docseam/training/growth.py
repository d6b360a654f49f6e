"""Tells whether an archive has grown so little since a model was fitted that a retraining may go on from it."""

from collections.abc import Sequence

from docseam.corpus.corpus import ORIGINAL, Corpus
from docseam.runtime.files import digest

MOST_GROWTH = 0.1  # the share more documents, beyond which a model starts afresh


def marks_of(corpus: Corpus, partitions: Sequence[str]) -> list[str]:
    """Return a digest of each document in these partitions: of its pages as they were read, its type and partition."""
    return [
        digest(document.id, document.type, document.partition, corpus.digest(document.id, ORIGINAL))[:20]
        for document in corpus.part(*partitions).itertuples()
    ]


def grew_little(before: Sequence[str], now: Sequence[str]) -> bool:
    """Return whether only a few marks were added. A document that was removed or relabelled must be forgotten."""
    return len(now) <= (1 + MOST_GROWTH) * len(before) and set(before) <= set(now)
